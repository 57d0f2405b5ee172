//! DELTA-BLAST (Boratyn et al. 2012): rounds whose first PSSM comes from the domains of the query.

use super::query::ProfileQuery;
use super::rounds::{History, Rounds};
use crate::hsp::{Hit, Hsp, QueryResult, Round};
use crate::pipeline::Search;
use karlin_core::alphabet::protein::UNKNOWN;
use karlin_core::{Record, Result};
use karlin_stats::pssm::{PooledCounts, PssmMaker};
use rayon::prelude::*;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Range;
use std::time::Instant;

impl Search<'_> {
    /// As [`Self::run_rounds`], where the first round's scores are made from the hits of `domains`,
    /// a search of profiles. `sink` gets those hits too, as round [`Round::OF_DOMAINS`].
    pub fn run_rounds_from_domains(
        &self,
        domains: &Search,
        queries: impl Iterator<Item = Result<Record>>,
        rounds: &Rounds,
        mut sink: impl FnMut(QueryResult, History) -> Result<()>,
    ) -> Result<()> {
        let (mut queries, maker) = (queries.fuse(), self.plan.pssm_maker());
        let size = domains.batch_size(domains.most_subjects(), true);
        // The domains of a query wait here until its rounds are over.
        let waiting = RefCell::new(VecDeque::new());
        let mut next_batch = || -> Result<Vec<_>> {
            let records = size.take(&mut queries, |record| record.residues.len())?;
            if records.is_empty() {
                return Ok(Vec::new());
            }
            let found = domains.search(domains.plan, records, &[], &[], Instant::now())?;
            let starts = found.par_iter().map(|one| domains.start_from(one, &maker));
            let starts = starts.collect();
            waiting.borrow_mut().extend(found);
            Ok(starts)
        };
        let mut starts = Vec::new().into_iter();
        let starts = std::iter::from_fn(|| {
            if starts.len() == 0 {
                starts = next_batch().unwrap_or_else(|e| vec![Err(e)]).into_iter();
            }
            starts.next()
        });
        self.run_rounds_of(starts, rounds, |mut history| {
            let found = waiting.borrow_mut().pop_front();
            let mut found = found.expect("each query was searched for domains");
            for result in &mut history.rounds {
                result.query = found.query.clone();
            }
            // Without its domains the query has not had the search that was asked for.
            if let Some(refusal) = found.refusal.clone() {
                history.rounds.truncate(1);
                history.scores.clear();
                (history.rounds[0].hits, history.rounds[0].refusal) = (Vec::new(), Some(refusal));
            }
            found.round = history.rounds[0].round.as_ref().map(|first| Round {
                query: first.query,
                number: Round::OF_DOMAINS,
                included_before: Vec::new(),
                converged: false,
                has_next: true,
            });
            sink(found, history)
        })
    }

    /// A query with the scores that its domains give it. What was masked for their search is X.
    fn start_from(
        &self,
        found: &QueryResult,
        maker: &PssmMaker,
    ) -> Result<(Record, Option<ProfileQuery>)> {
        let (options, profiles) = (&self.plan.options, self.scope.database.profiles()?);
        let mut record = found.query.clone();
        for mask in found.masks.iter().filter(|_| !options.soft_masking) {
            record.residues[mask.range()].fill(UNKNOWN);
        }
        let mut pooled = PooledCounts::new(record.residues.clone());
        for hit in &found.hits {
            let counts = profiles.counts(hit.oid)?;
            for piece in counted_pieces(hit, options.evalue) {
                for (position, seen) in piece.on_query().zip(&counts[piece.on_domain()]) {
                    pooled.add(position, &seen.shares, seen.observations);
                }
            }
        }
        let profile = ProfileQuery {
            title: record.title.clone(),
            ids: Vec::new(),
            pssm: maker.from_domains(pooled),
            bases: Vec::new(),
        };
        Ok((record, Some(profile)))
    }
}

/// A part of an alignment without gaps, by its starts.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Piece {
    query: usize,
    domain: usize,
    length: usize,
}

impl Piece {
    fn on_query(&self) -> Range<usize> {
        self.query..self.query + self.length
    }

    fn on_domain(&self) -> Range<usize> {
        self.domain..self.domain + self.length
    }

    /// What it has in this part of the query.
    fn within(&self, part: Range<usize>) -> Option<Self> {
        let (start, end) = (
            self.query.max(part.start),
            self.on_query().end.min(part.end),
        );
        (start < end).then(|| Self {
            query: start,
            domain: self.domain + start - self.query,
            length: end - start,
        })
    }
}

/// The parts of a domain's alignments that count. In a run of repeats, alignments lie over each other
/// in both the domain and the query, and there only the better one counts.
fn counted_pieces(hit: &Hit, inclusion: f64) -> Vec<Piece> {
    let pieces_of = |hsp: &Hsp| {
        Vec::from_iter(hsp.path.pieces().map(|(query, domain, length)| Piece {
            query: hsp.query.start + query,
            domain: hsp.subject.start + domain,
            length,
        }))
    };
    let mut kept: Vec<Vec<Piece>> = Vec::new();
    for hsp in hit.hsps.iter().filter(|hsp| hsp.evalue < inclusion) {
        let mut pieces = pieces_of(hsp);
        for better in kept.iter().rev() {
            if let Some(taken) = shared_part(better, &pieces) {
                pieces = without(&pieces, taken);
            }
        }
        kept.push(pieces);
    }
    kept.concat()
}

/// The part of the query in which `better` has positions of the domain that `others` have too.
///
/// As in BLAST+, a piece of `others` that ends a partial overlap is not held against later pieces,
/// and pieces that touch at the start count as overlapping.
fn shared_part(better: &[Piece], others: &[Piece]) -> Option<Range<usize>> {
    let mut others = others.iter().map(Piece::on_domain).peekable();
    let mut shared: Option<Range<usize>> = None;
    for piece in better {
        let own = piece.on_domain();
        let mut add = |other: &Range<usize>| {
            let [start, end] = [own.start.max(other.start), own.end.min(other.end)]
                .map(|place| place - piece.domain + piece.query);
            shared = Some(shared.as_ref().map_or(start, |earlier| earlier.start)..end);
        };
        while others.next_if(|other| other.end < own.start).is_some() {}
        match others.peek() {
            Some(other) if other.start <= own.start && own.end <= other.end => add(other),
            _ => std::iter::from_fn(|| others.next_if(|other| other.start < own.end))
                .for_each(|other| add(&other)),
        }
    }
    shared
}

/// The pieces without a part of the query. Where that part ends in a gap after it has cut a piece,
/// the piece that follows the gap goes too, as in BLAST+.
fn without(pieces: &[Piece], taken: Range<usize>) -> Vec<Piece> {
    let ending_by = |place: usize| pieces.partition_point(|piece| piece.on_query().end <= place);
    let (first, mut last) = (ending_by(taken.start), ending_by(taken.end));
    if first < last && pieces.get(last).is_some_and(|next| next.query >= taken.end) {
        last += 1;
    }
    let before = (pieces.iter()).filter_map(|piece| piece.within(0..taken.start));
    let after = (pieces[last..].iter()).filter_map(|piece| piece.within(taken.end..usize::MAX));
    before.chain(after).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces(all: &[(usize, usize, usize)]) -> Vec<Piece> {
        Vec::from_iter(all.iter().map(|&(query, domain, length)| Piece {
            query,
            domain,
            length,
        }))
    }

    #[test]
    fn a_shifted_alignment_of_repeats_counts_only_where_it_adds_something() {
        let (better, shifted) = (pieces(&[(10, 0, 60)]), pieces(&[(30, 0, 50), (85, 50, 10)]));
        let taken = shared_part(&better, &shifted).unwrap();
        assert_eq!(taken, 10..70);
        assert_eq!(
            without(&shifted, taken),
            pieces(&[(70, 40, 10), (85, 50, 10)])
        );
        assert_eq!(shared_part(&better, &pieces(&[(20, 70, 30)])), None);
    }

    #[test]
    fn gaps_end_an_overlap_where_they_do_in_blast() {
        let gapped = pieces(&[(0, 0, 10), (12, 10, 20), (35, 30, 10)]);
        assert_eq!(shared_part(&gapped, &pieces(&[(50, 5, 20)])), Some(5..10));
        assert_eq!(without(&gapped, 5..11), pieces(&[(0, 0, 5), (35, 30, 10)]));
        assert_eq!(without(&gapped, 10..11), gapped);
    }
}
