//! Format 17. As in BLAST+, the query is the reference unless `SR` says otherwise.

use crate::alignment::{GAP, Pair};
use crate::view::{QueryView, put};
use crate::{Origin, Subject, number};
use karlin_align::Column;
use karlin_core::Molecule;
use karlin_search::Span;
use std::collections::HashSet;

const REVERSE_FLAG: u8 = 16;

/// A reference sequence's id and length.
pub type Reference = (String, usize);

pub fn header(origin: &Origin, subject_is_reference: bool, references: &[Reference]) -> String {
    let mut text = String::from(match subject_is_reference {
        true => "@HD\tVN:1.2\tGO:query\n",
        false => "@HD\tVN:1.2\tSO:coordinate\tGO:reference\n",
    });
    let mut seen = HashSet::new();
    for (id, length) in references.iter().filter(|(id, _)| seen.insert(id)) {
        put!(&mut text, "@SQ\tSN:{id}\tLN:{length}\n");
    }
    let command = origin.command_line.replace(char::is_control, " ");
    text + &format!(
        "@PG\tID:0\tVN:{}\tCL:{command}\tPN:blastn\n",
        crate::BLAST_VERSION
    )
}

/// Writes a query's lines, and returns the references that they name.
pub fn write(
    view: &QueryView,
    subjects: &[Subject],
    with_letters: bool,
    subject_is_reference: bool,
    out: &mut String,
) -> Vec<Reference> {
    let query = (view.name().best().accession_version(), view.length());
    let reference = |s: &Subject| (view.first_name(s).best().accession_version(), s.length);
    let targets: Vec<_> = subjects.iter().map(reference).collect();
    let mut lines = Vec::new();
    for (subject, target) in subjects.iter().zip(&targets) {
        lines.extend(
            subject
                .alignments
                .iter()
                .map(|alignment| (alignment, target)),
        );
    }
    if !subject_is_reference {
        lines.sort_by_key(|(a, _)| (a.on_query(view.length()).start, a.evalue().to_bits()));
    }
    for (alignment, subject) in lines {
        let pair = view.pair(alignment);
        let line = match subject_is_reference {
            true => Line::of_query(&pair, &query, subject),
            false => Line::of_subject(&pair, &query, subject),
        };
        line.write(&pair, with_letters, out);
    }
    match subject_is_reference {
        true => targets,
        false => Vec::from_iter((!subjects.is_empty()).then_some(query)),
    }
}

/// An alignment as a read against a reference, in the reference's direction.
struct Line<'a> {
    read: &'a Reference,
    reference: &'a Reference,
    read_span: Span,
    reference_start: usize,
    operations: Vec<(u32, char)>,
    letters: String,
}

impl<'a> Line<'a> {
    fn of_query(pair: &Pair, query: &'a Reference, subject: &'a Reference) -> Self {
        let hsp = &pair.alignment.hsp;
        Self {
            read: query,
            reference: subject,
            read_span: hsp.query,
            reference_start: hsp.subject.start,
            operations: operations(pair, Column::QueryOnly),
            letters: Molecule::Dna.decode(&pair.query_codes),
        }
    }

    fn of_subject(pair: &Pair, query: &'a Reference, subject: &'a Reference) -> Self {
        let (query_row, subject_row) = pair.rows(subject.1);
        let mut operations = operations(pair, Column::SubjectOnly);
        if pair.is_flipped() {
            operations.reverse();
        }
        let letters = subject_row.letters.iter().filter(|&&letter| letter != GAP);
        Self {
            read: subject,
            reference: query,
            read_span: subject_row.span,
            reference_start: query_row.span.start,
            operations,
            letters: letters.map(|&letter| char::from(letter)).collect(),
        }
    }

    fn write(&self, pair: &Pair, with_letters: bool, out: &mut String) {
        let hsp = &pair.alignment.hsp;
        let flag = if pair.is_flipped() { REVERSE_FLAG } else { 0 };
        let position = self.reference_start + 1;
        put!(
            out,
            "{}\t{flag}\t{}\t{position}\t255\t",
            self.read.0,
            self.reference.0
        );
        let clip = |length: usize| (length > 0).then_some((length as u32, 'H'));
        let cigar = clip(self.read_span.start)
            .into_iter()
            .chain(self.operations.iter().copied());
        for (length, operation) in cigar.chain(clip(self.read.1 - self.read_span.end)) {
            put!(out, "{length}{operation}");
        }
        let letters = if with_letters { &self.letters } else { "*" };
        let [evalue, bits] = [pair.alignment.evalue(), hsp.bits].map(|v| number::general(v, 6));
        let gaps = pair.gaps().1;
        let (identities, paired) = (pair.identities(), pair.length() - gaps);
        let identity = match identities == paired {
            true => 100.0,
            false => (100.0 * identities as f64 / paired as f64).min(99.99),
        };
        put!(
            out,
            "\t*\t0\t0\t{letters}\t*\tAS:i:{}\tEV:f:{evalue}",
            hsp.score
        );
        put!(out, "\tNM:i:{gaps}\tPI:f:{identity:.2}\tBS:f:{bits}\n");
    }
}

/// `inserted` is the kind of column in which only the read has a letter.
fn operations(pair: &Pair, inserted: Column) -> Vec<(u32, char)> {
    let letter = |column| match column {
        Column::Pair => 'M',
        _ if column == inserted => 'I',
        _ => 'D',
    };
    let runs = pair.alignment.hsp.path.runs().iter();
    runs.map(|run| (run.length, letter(run.column))).collect()
}
