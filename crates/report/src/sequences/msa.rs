//! The subjects as rows under the query, in aligned FASTA.
//!
//! The columns are the query's letters. What subjects insert between those was never aligned with
//! each other, so it is left out.

use super::write_record;
use crate::content::{GAP, Name, Needs, Query, QueryView, ReportedHsp, Subject, printed};
use crate::print::UniqueNames;
use crate::writer::Writer;
use karlin_core::{Error, Result};
use karlin_search::Program;
use std::ops::Range;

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
        let mut write_row = |name: &Name, place: String, letters: &[u8]| {
            // These characters have a meaning in a Newick tree.
            let id = name
                .plain_id()
                .replace(|letter| "()[]':;,".contains(letter), "_");
            count += 1;
            let id = names.add(count, || id + &place).unwrap_or_default();
            // Tree programs know no stops.
            let letters = printed(&letters[columns.clone()]).replace('*', "X");
            write_record(id, letters.as_bytes(), out);
        };
        let name = view.name();
        write_row(
            &name,
            String::new(),
            name.molecule.decode(view.residues).as_bytes(),
        );
        for subject in *subjects {
            let (name, copies) = (view.first_name(subject), copies(view, subject));
            for copy in &copies {
                let Range { start, end } = copy.on_subject;
                let place = match copy.hsps[0].is_reverse() {
                    _ if copies.len() == 1 => String::new(),
                    true => format!("/{end}-{}", start + 1),
                    false => format!("/{}-{end}", start + 1),
                };
                write_row(&name, place, &copy.letters(view, subject));
            }
        }
        Ok(())
    }
}

/// The HSPs of one copy of the query in a subject, best first, and the stretches that they span.
struct Match<'a> {
    hsps: Vec<&'a ReportedHsp>,
    on_query: Range<usize>,
    on_subject: Range<usize>,
}

/// Groups a subject's HSPs into rows, so that a gene in pieces is one row and two copies are two.
fn copies<'a>(view: &QueryView, subject: &'a Subject) -> Vec<Match<'a>> {
    let options = view.options();
    let step = if options.program().translates_subject() {
        3
    } else {
        1
    };
    let reach = (step * view.length()).saturating_add(options.max_intron_length);
    let mut copies: Vec<Match> = Vec::new();
    for alignment in &subject.hsps {
        let piece = Match {
            hsps: vec![alignment],
            on_query: alignment.on_query(view.length()),
            on_subject: alignment.on_subject(subject.length),
        };
        match copies.iter_mut().find(|copy| copy.goes_with(&piece, reach)) {
            Some(copy) => copy.join(piece),
            None => copies.push(piece),
        }
    }
    copies
}

impl Match<'_> {
    /// Whether the two lie in the same order on both sequences, within `reach` on the subject.
    fn goes_with(&self, other: &Self, reach: usize) -> bool {
        let is_reverse = self.hsps[0].is_reverse();
        // Neighbouring HSPs often run a little into each other.
        let precedes = |a: &Range<usize>, b: &Range<usize>| {
            2 * a.end.saturating_sub(b.start) < a.len().min(b.len())
        };
        let leads_to = |first: &Self, second: &Self| {
            let (left, right) = match is_reverse {
                true => (&second.on_subject, &first.on_subject),
                false => (&first.on_subject, &second.on_subject),
            };
            precedes(&first.on_query, &second.on_query)
                && precedes(left, right)
                && right.start.saturating_sub(left.end) <= reach
        };
        is_reverse == other.hsps[0].is_reverse() && (leads_to(self, other) || leads_to(other, self))
    }

    fn join(&mut self, other: Self) {
        let span = |a: &Range<usize>, b: Range<usize>| a.start.min(b.start)..a.end.max(b.end);
        self.on_query = span(&self.on_query, other.on_query);
        self.on_subject = span(&self.on_subject, other.on_subject);
        self.hsps.extend(other.hsps);
    }

    /// A letter or a gap for each letter of the query. Where HSPs overlap, the better one counts.
    fn letters(&self, view: &QueryView, subject: &Subject) -> Vec<u8> {
        let mut letters = vec![GAP; view.length()];
        for alignment in self.hsps.iter().rev() {
            let (query, subject) = view.aligned(subject.length, alignment).rows();
            let columns = query.letters.iter().zip(subject.letters);
            let under_query = columns.filter(|(above, _)| **above != GAP);
            for (cell, (_, letter)) in letters[query.span.range()].iter_mut().zip(under_query) {
                *cell = letter;
            }
        }
        letters
    }
}
