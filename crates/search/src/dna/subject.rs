//! A packed subject, unpacked only where it is read.

use crate::block::{Block, Subject};
use karlin_align::greedy::Letters;
use karlin_core::alphabet::dna::UNKNOWN;
use karlin_db::UNPACKED;
use std::ops::Range;

#[derive(Clone, Copy)]
pub(super) struct SubjectLetters<'a> {
    subject: &'a Subject<'a>,
    /// What reads as N.
    hidden: &'a [Range<usize>],
    /// Whether ambiguity codes are restored, or read as the bases that stand in for them.
    ambiguities: bool,
}

impl<'a> SubjectLetters<'a> {
    pub fn new(block: &'a Block<'a>, section: usize, hard_masks: bool) -> Self {
        let section = &block.sections[section];
        Self {
            subject: &block.subjects[section.subject],
            hidden: if hard_masks { &section.masks } else { &[] },
            ambiguities: true,
        }
    }

    /// As the stages before traceback see it.
    pub fn as_packed(self) -> Self {
        Self {
            ambiguities: false,
            ..self
        }
    }

    pub fn read(&self, range: Range<usize>) -> Vec<u8> {
        let mut codes = vec![0; range.len()];
        self.copy(range.start, &mut codes);
        codes
    }
}

impl Letters for SubjectLetters<'_> {
    fn length(&self) -> usize {
        self.subject.window.length()
    }

    fn copy(&self, start: usize, codes: &mut [u8]) {
        let (bases, end) = (&self.subject.bases, start + codes.len());
        let (head, rest) = codes.split_at_mut((start.wrapping_neg() % 4).min(end - start));
        let (quads, tail) = rest.as_chunks_mut::<4>();
        for (quad, &byte) in quads.iter_mut().zip(&bases[start.div_ceil(4)..]) {
            *quad = UNPACKED[usize::from(byte)];
        }
        let tail_start = end - tail.len();
        for (code, at) in (head.iter_mut().zip(start..)).chain(tail.iter_mut().zip(tail_start..)) {
            *code = super::bases::Bases(bases).base(at);
        }
        if let Some(packed) = self.subject.packed.filter(|_| self.ambiguities) {
            let first = self.subject.window.range.start + start;
            for (run, code) in packed.ambiguities_in(first..first + codes.len()) {
                codes[run.start - first..run.end - first].fill(code);
            }
        }
        let hidden = &self.hidden[self.hidden.partition_point(|mask| mask.end <= start)..];
        for mask in hidden.iter().take_while(|mask| mask.start < end) {
            codes[mask.start.max(start) - start..mask.end.min(end) - start].fill(UNKNOWN);
        }
    }
}
