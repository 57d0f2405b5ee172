//! A packed subject, unpacked only where it is read.

use crate::pair::Pair;
use crate::prepare::block::{Stored, Subject};
use crate::prepare::packed::Bases;
use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x16};
use karlin_align::greedy::Letters;
use karlin_core::alphabet::dna::UNKNOWN;

use std::ops::Range;

#[derive(Clone, Copy)]
pub(super) struct SubjectLetters<'a> {
    level: Level,
    subject: &'a Subject<'a>,
    /// What reads as N.
    hidden: &'a [Range<usize>],
    /// Whether ambiguity codes are restored, or read as the bases that stand in for them.
    ambiguities: bool,
}

impl<'a> SubjectLetters<'a> {
    pub fn of(pair: &Pair<'a>) -> Self {
        let masks = &pair.block.frames[pair.hsps[0].subject_frame as usize].masks;
        Self {
            level: pair.plan.level,
            subject: pair.subject,
            hidden: if pair.plan.options.subject_hard_mask.is_some() {
                masks
            } else {
                &[]
            },
            ambiguities: true,
        }
    }

    /// The letters as the stages before traceback see them: ambiguous ones read as their packed
    /// bases.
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

    /// The stretches of `range` that do not read as they are packed, each with its code.
    fn each_ambiguity(
        &self,
        Range { start, end }: Range<usize>,
        mut each: impl FnMut(Range<usize>, u8),
    ) {
        if self.ambiguities
            && let Stored::Dna(packed) = self.subject.stored
        {
            let shift = self.subject.window.range.start;
            for (run, code) in packed.ambiguities_in(shift + start..shift + end) {
                each(run.start - shift..run.end - shift, code);
            }
        }
        let hidden = &self.hidden[self.hidden.partition_point(|mask| mask.end <= start)..];
        for mask in hidden.iter().take_while(|mask| mask.start < end) {
            each(mask.start.max(start)..mask.end.min(end), UNKNOWN);
        }
    }
}

impl Letters for SubjectLetters<'_> {
    fn length(&self) -> usize {
        self.subject.window.length()
    }

    fn copy(&self, start: usize, codes: &mut [u8]) {
        dispatch!(self.level, simd => unpack(simd, Bases(&self.subject.bases), start, codes));
        self.each_ambiguity(start..start + codes.len(), |run, code| {
            codes[run.start - start..run.end - start].fill(code)
        });
    }

    fn pack(&self, range: Range<usize>, bytes: &mut [u8], ambiguous: &mut Vec<Range<usize>>) {
        bytes.copy_from_slice(&self.subject.bases[range.start / 4..range.end.div_ceil(4)]);
        self.each_ambiguity(range, |run, _| ambiguous.push(run));
    }
}

/// Fills `codes` with the bases from `start` on.
#[inline(always)]
fn unpack<S: Simd>(simd: S, bases: Bases, start: usize, codes: &mut [u8]) {
    const BYTES: usize = 16;
    let (mut position, mut rest) = (start, codes);
    while !rest.is_empty() {
        let (from, skipped) = (&bases.0[position / 4..], position % 4);
        let bytes = from.first_chunk().copied().unwrap_or_else(|| {
            std::array::from_fn::<_, BYTES, _>(|index| from.get(index).copied().unwrap_or(0))
        });
        let packed = u8x16::simd_from(simd, bytes);
        let evens = (packed >> 6).interleave((packed >> 2) & 3);
        let odds = ((packed >> 4) & 3).interleave(packed & 3);
        let (first, second) = (evens.0.interleave(odds.0), evens.1.interleave(odds.1));
        let unpacked = [first.0, first.1, second.0, second.1].map(|quarter| quarter.to_array());
        let count = rest.len().min(4 * BYTES - skipped);
        let (filled, after) = rest.split_at_mut(count);
        match filled.first_chunk_mut::<{ 4 * BYTES }>() {
            Some(whole) => whole.copy_from_slice(unpacked.as_flattened()),
            None => filled.copy_from_slice(&unpacked.as_flattened()[skipped..skipped + count]),
        }
        (position, rest) = (position + count, after);
    }
}
