//! Turns an HSP into the fields of a SAM line: its position, CIGAR, letters and tags.

use super::names::Sequence;
use crate::content::{AlignedHsp, GAP, QueryView, Subject, printed};
use crate::print::{number, put};
use karlin_align::Column;
use karlin_core::alphabet::dna;
use karlin_core::{Error, Molecule, Result};
use karlin_search::Span;
use std::cmp::Reverse;
use std::ops::Range;

const REVERSE: u16 = 0x10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sam {
    pub with_letters: bool,
    pub subject_is_reference: bool,
}

/// One alignment, but for the names and flags that depend on the other lines.
pub struct Line {
    pub read: Sequence,
    pub reference: Sequence,
    pub flags: u16,
    pub position: usize,
    /// Its place on the read as that is stored.
    pub on_read: Range<usize>,
    /// The best alignment sorts first.
    pub rank: (u64, Reverse<i32>),
    /// The fields from the CIGAR on.
    pub rest: String,
}

impl Sam {
    /// `words` are those after `17` in `-outfmt`.
    pub(crate) fn new(words: Vec<&str>) -> Result<Self> {
        if let Some(word) = words.iter().find(|word| !["SQ", "SR"].contains(word)) {
            return Err(Error::input(format!("SAM takes SQ and SR, and not {word}")));
        }
        Ok(Self {
            with_letters: words.contains(&"SQ"),
            subject_is_reference: words.contains(&"SR"),
        })
    }

    pub(crate) fn lines(self, view: &QueryView, subjects: &[Subject]) -> Vec<Line> {
        let query = Sequence::new(view.number, &view.name(), view.length());
        let mut lines = Vec::new();
        for subject in subjects {
            let name = view.first_name(subject);
            let target = Sequence::new(subject.oid as usize, &name, subject.length);
            for alignment in &subject.hsps {
                let aligned = view.aligned(subject.length, alignment);
                lines.push(self.line(&aligned, query.clone(), target.clone()));
            }
        }
        lines
    }

    /// SAM shows every alignment in the direction of the reference.
    fn line(self, aligned: &AlignedHsp, query: Sequence, subject: Sequence) -> Line {
        let (alignment, hsp) = (aligned.alignment, &aligned.alignment.hsp);
        let on_query = alignment.on_query(query.length);
        let on_subject = alignment.on_subject(subject.length);
        let (read, reference, on_read, on_reference) = match self.subject_is_reference {
            true => (query, subject, on_query, on_subject),
            false => (subject, query, on_subject, on_query),
        };
        let (span, letters) = match self.subject_is_reference {
            true => (hsp.query, Molecule::Dna.decode(&aligned.query_codes)),
            false => {
                let (_, mut row) = aligned.rows();
                row.letters.retain(|&letter| letter != GAP);
                (row.span, printed(&row.letters).into())
            }
        };
        let mut rest = self.cigar(aligned, span, read.length) + "\t*\t0\t0\t";
        match self.with_letters {
            true => rest += &letters.replace('-', "N"),
            false => rest.push('*'),
        }
        rest += "\t*";
        write_tags(aligned, &mut rest);
        Line {
            read,
            reference,
            flags: if aligned.is_flipped() { REVERSE } else { 0 },
            position: on_reference.start + 1,
            on_read,
            rank: (alignment.evalue().to_bits(), Reverse(hsp.score)),
            rest,
        }
    }

    fn cigar(self, aligned: &AlignedHsp, on_read: Span, read_length: usize) -> String {
        let operation = |column| match column {
            Column::Pair => 'M',
            _ if (column == Column::QueryOnly) == self.subject_is_reference => 'I',
            _ => 'D',
        };
        let runs = aligned.alignment.hsp.path.runs().iter();
        let mut cigar: Vec<_> = runs
            .map(|run| (run.length as usize, operation(run.column)))
            .collect();
        if aligned.is_flipped() && !self.subject_is_reference {
            cigar.reverse();
        }
        cigar.insert(0, (on_read.start, 'H'));
        cigar.push((read_length - on_read.end, 'H'));
        cigar.retain(|&(length, _)| length > 0);
        String::from_iter(cigar.iter().map(|(n, operation)| format!("{n}{operation}")))
    }
}

fn write_tags(aligned: &AlignedHsp, out: &mut String) {
    let hsp = &aligned.alignment.hsp;
    let [evalue, bits] = [aligned.alignment.evalue(), hsp.bits].map(|v| number::general(v, 6));
    let (identities, paired) = (aligned.identities(), aligned.length() - aligned.gaps().1);
    let identity = match identities == paired {
        true => 100.0,
        false => (100.0 * identities as f64 / paired as f64).min(99.99),
    };
    // As samtools counts them, N matches nothing, not even N.
    let matches = aligned.count(|a, b| a == b && a != dna::UNKNOWN && a != dna::GAP);
    let (score, edits) = (hsp.score, aligned.length() - matches);
    put!(out, "\tAS:i:{score}\tEV:f:{evalue}\tNM:i:{edits}");
    put!(out, "\tPI:f:{identity:.2}\tBS:f:{bits}");
}
