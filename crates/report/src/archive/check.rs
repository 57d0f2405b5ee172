//! Checks what the formats take for granted about findings. A checksum vouches only for the bytes
//! of an archive, which another program may have written.

use crate::content::{Findings, ReportedHsp, Subject};
use crate::print::has_byte;
use karlin_align::Column;
use karlin_core::input::LONGEST_SEQUENCE;
use karlin_core::{Frame, Molecule};
use karlin_search::{Frameshift, Program, Span, net_shift};

/// Whether every code is a letter, and every span lies within its sequence and fits its path.
pub fn is_consistent(findings: &Findings, program: Program) -> bool {
    let query = Side {
        molecule: program.query_molecule(),
        is_translated: program.translates_query(),
        length: findings.residues.len(),
    };
    let sound = |subject: &Subject| {
        let side = Side {
            molecule: program.subject_molecule(),
            is_translated: program.translates_subject(),
            length: subject.length,
        };
        let fitting = |alignment: &ReportedHsp| {
            are_letters(&alignment.subject_codes, program.aligned_molecule())
                && fits(alignment, &query, &side)
        };
        subject.length <= LONGEST_SEQUENCE
            && !subject.deflines.is_empty()
            && !subject.hsps.is_empty()
            && subject.hsps.iter().all(fitting)
    };
    are_letters(&findings.residues, query.molecule)
        && findings.masks.iter().all(|mask| query.holds(mask))
        && findings
            .candidates
            .iter()
            .all(|one| query.holds(&one.query))
        && findings.subjects.iter().all(sound)
}

struct Side {
    molecule: Molecule,
    is_translated: bool,
    length: usize,
}

impl Side {
    fn holds(&self, span: &Span) -> bool {
        let has_frame = match span.frame {
            Frame::Protein => self.molecule == Molecule::Protein,
            Frame::Plus | Frame::Minus => self.molecule == Molecule::Dna && !self.is_translated,
            Frame::Translated(number) => {
                self.is_translated && (1..=3).contains(&number.unsigned_abs())
            }
        };
        has_frame && span.start <= span.end && span.end <= span.frame.length(self.length)
    }

    /// Whether a span that it holds is that of so many letters, with frameshifts between them.
    fn is_spanned(&self, span: &Span, letters: usize, frameshifts: &[Frameshift]) -> bool {
        let frameshifts = span.own(frameshifts);
        let is_inner = |one: &Frameshift| {
            one.bases.unsigned_abs() == 1 && (1..letters).contains(&(one.codons as usize))
        };
        let (net, phase) = (
            net_shift(frameshifts),
            span.frame.number().unsigned_abs().saturating_sub(1),
        );
        let last_base = 3 * span.end + usize::from(phase) + net.rem_euclid(3) as usize;
        letters.checked_add_signed(net.div_euclid(3)) == Some(span.length())
            && frameshifts.iter().all(is_inner)
            && frameshifts.is_sorted_by(|one, next| one.codons < next.codons)
            && (frameshifts.is_empty() || last_base <= self.length)
    }
}

fn are_letters(codes: &[u8], molecule: Molecule) -> bool {
    let count = molecule.letters().len() as u8;
    !has_byte(codes, |code| code >= count)
}

fn fits(alignment: &ReportedHsp, query: &Side, subject: &Side) -> bool {
    let hsp = &alignment.hsp;
    let letters = |absent: Column| -> usize {
        let runs = hsp.path.runs().iter().filter(|run| run.column != absent);
        runs.map(|run| run.length as usize).sum()
    };
    let mut masks = alignment.subject_masks.iter();
    query.holds(&hsp.query)
        && subject.holds(&hsp.subject)
        && query.is_spanned(&hsp.query, letters(Column::SubjectOnly), &hsp.frameshifts)
        && subject.is_spanned(&hsp.subject, letters(Column::QueryOnly), &hsp.frameshifts)
        && (hsp.frameshifts.is_empty() || query.is_translated != subject.is_translated)
        && alignment.subject_codes.len() == letters(Column::QueryOnly)
        && masks.all(|mask| mask.start <= mask.end && mask.end <= subject.length)
}
