//! Finds the alignments to train on, by a search with a sample of the queries.

use crate::Watch;
use karlin_core::alphabet::dna;
use karlin_core::mask::{Dust, Seg};
use karlin_core::{Molecule, Record, Result};
use karlin_db::Database;
use karlin_search::{Hsp, Plan, QueryResult, Search};
use karlin_stats::training::Example;
use std::ops::Range;

/// The queries are sampled in pieces of this many letters.
const PIECE: usize = 2000;

pub fn find(
    plan: &Plan,
    queries: &[Record],
    letters: usize,
    database: &Database,
    watch: &Watch,
) -> Result<Vec<Example>> {
    let pieces = sample(queries, letters);
    let cut = |(query, range): &(&Record, Range<usize>)| {
        Ok(Record::new("", query.residues[range.clone()].to_vec()))
    };
    let (mut examples, mut sources) = (Vec::new(), pieces.iter());
    Search::new(plan, database)?.run(pieces.iter().map(cut), |result| {
        let (source, _) = sources.next().expect("a result for each piece");
        watch.progress().check()?;
        if result.refusal.is_some() {
            let name = source.id();
            watch.warn(format!("a piece of '{name}' is too repetitive to train on"));
        }
        add_examples(&mut examples, source, result, database)
    })?;
    Ok(examples)
}

/// Evenly spaced pieces of the queries, about `letters` in all.
fn sample(queries: &[Record], letters: usize) -> Vec<(&Record, Range<usize>)> {
    let total: usize = queries.iter().map(|query| query.residues.len()).sum();
    let share = letters as f64 / total as f64;
    let (mut pieces, mut passed, mut taken) = (Vec::new(), 0, 0);
    for query in queries {
        for start in (0..query.residues.len()).step_by(PIECE) {
            let range = start..query.residues.len().min(start + PIECE);
            passed += range.len();
            if (taken as f64) < passed as f64 * share {
                taken += range.len();
                pieces.push((query, range));
            }
        }
    }
    pieces
}

/// Takes the best alignment of each stretch of a piece, so that repeats and gene families do
/// not outweigh the rest. A sequence that is in both files does not count against itself.
fn add_examples(
    examples: &mut Vec<Example>,
    source: &Record,
    result: QueryResult,
    database: &Database,
) -> Result<()> {
    let (molecule, mut query) = (database.molecule(), result.query.residues);
    let masks = match molecule {
        Molecule::Protein => Seg::default().mask(&query),
        Molecule::Dna => Dust::default().mask(&query),
    };
    masks
        .into_iter()
        .for_each(|mask| query[mask].fill(molecule.unknown()));

    let mut found: Vec<(u32, Hsp)> = Vec::new();
    for hit in result.hits {
        let is_itself = database.length(hit.oid)? == source.residues.len()
            && database
                .deflines(hit.oid)?
                .iter()
                .any(|defline| defline.title == source.title)
            && database.residues(hit.oid, 0..source.residues.len())? == source.residues;
        if !is_itself {
            found.extend(hit.hsps.into_iter().map(|hsp| (hit.oid, hsp)));
        }
    }
    found.sort_by_key(|(_, hsp)| std::cmp::Reverse(hsp.score));
    let mut is_used = vec![false; query.len()];
    for (oid, hsp) in found {
        let is_used = &mut is_used[hsp.query.frame.on_sequence(hsp.query.range(), query.len())];
        if 10 * is_used.iter().filter(|&&used| used).count() > is_used.len() {
            continue;
        }
        is_used.fill(true);
        let around = hsp.subject.start.saturating_sub(Example::REACH)
            ..database.length(oid)?.min(hsp.subject.end + Example::REACH);
        let start = (hsp.query.start, hsp.subject.start - around.start);
        let reverse = (hsp.query.frame.is_reverse()).then(|| dna::reverse_complement(&query));
        let strand = reverse.as_ref().unwrap_or(&query);
        let subject = database.residues(oid, around)?;
        examples.push(Example::around(strand, &subject, start, &hsp.path));
    }
    Ok(())
}
