//! The subjects as rows under the query, in aligned FASTA.
//!
//! The columns are the query's letters. What subjects insert between those was never aligned with
//! each other, so it is left out.

use super::write_record;
use crate::content::{GAP, Needs, Query, QueryView, ReportedHsp, Subject, printed};
use crate::print::UniqueNames;
use crate::writer::Writer;
use karlin_core::{Error, Result};
use karlin_search::Program;
use std::ops::Range;
use std::path::Path;

pub struct Msa;

impl Writer for Msa {
    fn needs(&self) -> Needs {
        Needs {
            last_round: true,
            own_file: true,
            ..Needs::default()
        }
    }

    fn check(&self, program: Program) -> Result<()> {
        match program.translates_query() {
            true => Err(Error::input(
                "-outfmt msa needs a query with one frame: translate it and use blastp or tblastn, \
                 or take the subjects with -outfmt fasta",
            )),
            false => Ok(()),
        }
    }

    fn write(&self, mut query: Query, out: &mut String) -> Result<()> {
        let (view, subjects) = &query.arranged();
        let columns = view.options().query_range(view.length());
        let (mut names, mut count) = (UniqueNames::default(), 0);
        let mut write_row = |id: &str, place: String, letters: &[u8]| {
            // These characters have a meaning in a Newick tree.
            let id = id.replace(|letter| "()[]':;, ".contains(letter), "_");
            count += 1;
            let id = names.add(count, || id + &place).unwrap_or_default();
            // Tree programs know no stops.
            let letters = printed(&letters[columns.clone()]).replace('*', "X");
            write_record(id, letters.as_bytes(), view.context.layout.line_length, out);
        };
        let name = view.name();
        write_row(
            &name.plain_id(),
            String::new(),
            name.molecule.decode(view.residues).as_bytes(),
        );
        for subject in *subjects {
            let (mut id, rows) = (view.first_name(subject).plain_id(), rows(view, subject));
            if let Some(file) = view.context.origin.file_among_several(subject.oid) {
                id = format!("{}|{id}", stem(&file));
            }
            for row in &rows {
                let place = if rows.len() > 1 {
                    place(row)
                } else {
                    String::new()
                };
                write_row(&id, place, &letters(view, subject, row));
            }
        }
        Ok(())
    }
}

/// A file's name without its folder, its extension and that of its compression.
fn stem(file: &str) -> String {
    let mut endings = [".gz", ".bgz", ".bz2", ".xz", ".zst"].into_iter();
    let plain = endings.find_map(|ending| file.strip_suffix(ending));
    let stem = Path::new(plain.unwrap_or(file)).file_stem();
    stem.unwrap_or_default().display().to_string()
}

/// An HSP with its places on the stored sequences.
struct Piece<'a> {
    alignment: &'a ReportedHsp,
    on_query: Range<usize>,
    on_subject: Range<usize>,
}

/// Groups a subject's HSPs into rows, so that a gene in pieces is one row and two copies are two.
/// Each row has its best piece first.
fn rows<'a>(view: &QueryView, subject: &'a Subject) -> Vec<Vec<Piece<'a>>> {
    let options = view.options();
    let step = if options.program().translates_subject() {
        3
    } else {
        1
    };
    let reach = (step * view.length()).saturating_add(options.max_intron_length);
    let mut rows: Vec<Vec<Piece>> = Vec::new();
    for alignment in subject.placed_hsps() {
        let piece = Piece {
            alignment,
            on_query: alignment.on_query(view.length()),
            on_subject: alignment.on_subject(subject.length),
        };
        let takes_it = |row: &&mut Vec<Piece>| {
            row.iter().any(|other| piece.distance(other) <= reach)
                && row
                    .iter()
                    .all(|other| piece.leads_to(other) || other.leads_to(&piece))
        };
        match rows.iter_mut().find(takes_it) {
            Some(row) => row.push(piece),
            None => rows.push(vec![piece]),
        }
    }
    rows
}

impl Piece<'_> {
    /// The letters of the subject between the two.
    fn distance(&self, other: &Self) -> usize {
        let (own, other) = (&self.on_subject, &other.on_subject);
        own.start
            .max(other.start)
            .saturating_sub(own.end.min(other.end))
    }

    /// Whether `next` follows this on both sequences.
    fn leads_to(&self, next: &Self) -> bool {
        // Neighbouring HSPs often run a little into each other.
        let precedes = |a: &Range<usize>, b: &Range<usize>| {
            2 * a.end.saturating_sub(b.start) < a.len().min(b.len())
        };
        precedes(&self.on_query, &next.on_query)
            && match (self.alignment.is_reverse(), next.alignment.is_reverse()) {
                (false, false) => precedes(&self.on_subject, &next.on_subject),
                (true, true) => precedes(&next.on_subject, &self.on_subject),
                _ => false,
            }
    }
}

/// Where a row lies on its subject, as `/start-end` in the direction of reading.
fn place(row: &[Piece]) -> String {
    let starts = row.iter().map(|piece| piece.on_subject.start + 1);
    let ends = row.iter().map(|piece| piece.on_subject.end);
    let (first, last) = (starts.min().unwrap_or(0), ends.max().unwrap_or(0));
    match row[0].alignment.is_reverse() {
        true => format!("/{last}-{first}"),
        false => format!("/{first}-{last}"),
    }
}

/// A letter or a gap for each letter of the query. Where pieces overlap, the better one counts.
fn letters(view: &QueryView, subject: &Subject, row: &[Piece]) -> Vec<u8> {
    let mut letters = vec![GAP; view.length()];
    for piece in row.iter().rev() {
        let (query, subject) = view.aligned(subject.length, piece.alignment).rows();
        let columns = query.letters.iter().zip(subject.letters);
        let under_query = columns.filter(|(above, _)| **above != GAP);
        for (cell, (_, letter)) in letters[query.span.range()].iter_mut().zip(under_query) {
            *cell = letter;
        }
    }
    letters
}
