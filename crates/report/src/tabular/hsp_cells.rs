//! The cells of a table that describe one HSP.

use super::field::HspField;
use super::subject_cells::ABSENT;
use crate::content::{AlignedHsp, QueryView, ReportedHsp, Row, Subject, printed};
use crate::print::{number, put};
use karlin_core::Frame;
use karlin_search::{Program, filter};
use std::cell::OnceCell;

/// What several cells share is worked out once, and only if asked for.
pub struct HspCells<'a> {
    view: &'a QueryView<'a>,
    aligned: AlignedHsp<'a>,
    identities: OnceCell<usize>,
    rows: OnceCell<(Row, Row)>,
}

impl<'a> HspCells<'a> {
    pub fn new(view: &'a QueryView<'a>, subject: &Subject, alignment: &'a ReportedHsp) -> Self {
        Self {
            view,
            aligned: view.aligned(subject.length, alignment),
            identities: OnceCell::new(),
            rows: OnceCell::new(),
        }
    }

    fn identities(&self) -> usize {
        *self.identities.get_or_init(|| self.aligned.identities())
    }

    fn positives(&self) -> usize {
        self.aligned.positives(&self.view.context.positives)
    }

    /// The value of a field that a table rounds. Panics for any other field.
    pub fn real(&self, field: HspField) -> f64 {
        let percent = |part: usize| part as f64 / self.aligned.length().max(1) as f64 * 100.0;
        match field {
            HspField::Evalue => self.aligned.alignment.evalue(),
            HspField::Bits => self.aligned.alignment.hsp.bits,
            HspField::PercentIdentical => percent(self.identities()),
            HspField::PercentPositive => percent(self.positives()),
            _ => panic!("{field:?} is not rounded"),
        }
    }

    pub fn write(&self, field: HspField, out: &mut String) {
        use HspField::*;
        let (aligned, view) = (&self.aligned, self.view);
        let hsp = &aligned.alignment.hsp;
        let (query, subject) = aligned.spans();
        let rows = || self.rows.get_or_init(|| aligned.rows());
        let frame = |frame| frame_number(view, frame);
        let count = match field {
            QueryStart => aligned.ends()[0].0,
            QueryEnd => aligned.ends()[0].1,
            SubjectStart => aligned.ends()[1].0,
            SubjectEnd => aligned.ends()[1].1,
            Length => aligned.length(),
            Identities => self.identities(),
            Mismatches => aligned.length() - self.identities() - aligned.gaps().1,
            Positives => self.positives(),
            GapOpenings => aligned.gaps().0,
            GapColumns => aligned.gaps().1,
            // This is the value that `-qcov_hsp_perc` tests.
            QueryCoverage => {
                let letters = view.options().searched_letters(&query, view.length());
                filter::coverage(query.length(), letters) as usize
            }
            SubjectCoverage => filter::span_coverage(subject, aligned.subject_length) as usize,
            QueryLetters => return *out += &printed(&rows().0.letters),
            SubjectLetters => return *out += &printed(&rows().1.letters),
            Evalue => return number::evalue(out, aligned.alignment.evalue(), 2),
            Bits => return number::bits(out, hsp.bits),
            Score => return put!(out, "{}", hsp.score),
            PercentIdentical => return number::fixed(out, self.real(field), 3),
            PercentPositive => return number::fixed(out, self.real(field), 2),
            Frames => return put!(out, "{}/{}", frame(query.frame), frame(subject.frame)),
            QueryFrame => return put!(out, "{}", frame(query.frame)),
            SubjectFrame => return put!(out, "{}", frame(subject.frame)),
            Pam if aligned.alignment.pam.is_empty() => return *out += ABSENT,
            Pam => return *out += &aligned.molecule.decode(&aligned.alignment.pam),
            Btop => return write_btop(&rows().0, &rows().1, out),
            Strand => return *out += strand(subject.frame),
        };
        number::integer(out, count as u64);
    }
}

pub fn frame_number(view: &QueryView, frame: Frame) -> i8 {
    match view.options().program() {
        Program::Blastp | Program::Rpsblast => 1,
        _ => frame.number(),
    }
}

fn strand(frame: Frame) -> &'static str {
    match frame {
        Frame::Protein => "N/A",
        frame if frame.is_reverse() => "minus",
        _ => "plus",
    }
}

/// BTOP: the lengths of identical runs, and both letters of every other column.
fn write_btop(query: &Row, subject: &Row, out: &mut String) {
    let mut identical = 0;
    for (&a, &b) in query.letters.iter().zip(&subject.letters) {
        if a == b {
            identical += 1;
            continue;
        }
        if identical > 0 {
            number::integer(out, std::mem::take(&mut identical));
        }
        *out += &printed(&[a, b]);
    }
    if identical > 0 {
        number::integer(out, identical);
    }
}
