//! Work along one diagonal: X-drop extension without gaps, the word hits there, and the two-hit
//! rule (Altschul et al. 1997).

use super::rule::ProteinRule;
use super::segment::FarExtension;
use crate::plan::options::LONGEST_WORD;
use crate::prepare::batch::Context;
use crate::prepare::block::SubjectFrame;
use crate::seed::xdrop::xdrop_ungapped;
use crate::tuning::SEGMENT_FLANK;
use karlin_core::alphabet::CODES;
use karlin_core::scoring::Row;
use std::cell::Cell;
use std::hint::select_unpredictable;
use std::ops::Range;

/// A gap-free alignment, by its positions in the batch.
pub(super) struct Segment {
    pub range: Range<usize>,
    pub score: i32,
    /// The position at which the extension to the right gave up.
    pub explored: usize,
}

/// One diagonal of a context and a frame, addressed by positions in the batch.
pub(super) struct Diagonal<'a> {
    pub rule: &'a ProteinRule<'a>,
    pub letters: &'a [u8],
    /// Wraps a position in the batch to one in the block.
    pub shift: usize,
    pub context: &'a Context,
    /// The last long extension, which a later one may join.
    pub known: Cell<Option<FarExtension>>,
}

impl Diagonal<'_> {
    #[inline]
    pub fn subject(&self, position: usize) -> usize {
        position.wrapping_add(self.shift)
    }

    #[inline]
    fn score(&self, position: usize) -> i32 {
        self.rule
            .profile
            .score(position, self.letters[self.subject(position)])
    }

    /// Extends leftwards from the best prefix of a word, and then, if that gets as far as
    /// `reach`, rightwards. Borders score low enough to stop both.
    #[inline]
    pub fn extend(&self, word: Range<usize>, reach: usize) -> (Segment, bool) {
        let (mut sum, mut best, mut end) = (0, 0, word.start);
        for position in word {
            sum += self.score(position);
            end = select_unpredictable(sum > best, position + 1, end);
            best = best.max(sum);
        }
        let profile = &self.rule.profile;
        if profile.by_position {
            self.extend_from(end, reach, profile.rows, |row| row)
        } else {
            let rows = &profile.rows[..CODES];
            self.extend_from(end, reach, profile.letters, |&letter| {
                &rows[usize::from(letter) % CODES]
            })
        }
    }

    #[inline(always)]
    fn extend_from<'r, Key>(
        &self,
        origin: usize,
        reach: usize,
        keys: &'r [Key],
        row: impl Fn(&'r Key) -> &'r Row + Copy,
    ) -> (Segment, bool) {
        let xdrop = self.context.cutoffs.xdrop_ungapped.min(i16::MAX.into());
        let (query, subject) = (
            keys.split_at(origin),
            self.letters.split_at(self.subject(origin)),
        );
        let leftwards = query.0.iter().rev().map(row).zip(subject.0.iter().rev());
        let pair = |(row, &letter): (&Row, &u8)| i32::from(row[usize::from(letter) % CODES]);
        let (before, score, _) = xdrop_ungapped(leftwards.map(pair), 0, xdrop, i32::MIN);
        let reached = origin - before <= reach;
        let rightwards = query.1.iter().map(row).zip(subject.1).map(pair);
        let (end, score, explored) = match reached
            .then(|| xdrop_ungapped(rightwards.clone().take(2 * SEGMENT_FLANK), score, xdrop, 0))
        {
            None => (origin, score, origin),
            Some((after, score, Some(stop))) => (origin + after, score, origin + stop),
            // From here on the sum cannot fall to 0 before the X-drop ends the extension.
            Some((after, best, None)) if best >= xdrop => {
                let far = self.extend_far(origin + after, xdrop);
                let gain = best - score + far.gain;
                self.known.set(Some(FarExtension {
                    origin,
                    gain,
                    ..far
                }));
                (far.end, score + gain, far.explored)
            }
            Some(_) => {
                let (after, score, stop) = xdrop_ungapped(rightwards, score, xdrop, 0);
                (origin + after, score, origin + stop.unwrap_or(after))
            }
        };
        let range = origin - before..end;
        (
            Segment {
                range,
                score,
                explored,
            },
            reached,
        )
    }

    /// An extension that starts within an earlier one drops no further than that did, so it ends
    /// in the same place.
    fn extend_far(&self, origin: usize, xdrop: i32) -> FarExtension {
        match self
            .known
            .get()
            .filter(|known| (known.origin..known.end).contains(&origin))
        {
            Some(known) => {
                let skipped: i32 = (known.origin..origin).map(|at| self.score(at)).sum();
                let gain = known.gain - skipped;
                FarExtension {
                    origin,
                    gain,
                    ..known
                }
            }
            None => {
                (self.rule.segments).extend_far(origin, self.letters, self.subject(origin), xdrop)
            }
        }
    }

    /// The positions at which both sequences have a letter.
    fn within(&self, subject_frame: &SubjectFrame) -> Range<usize> {
        let position =
            |subject: usize| subject.wrapping_sub(self.shift).cast_signed().max(0) as usize;
        let range = &self.context.range;
        range.start.max(position(subject_frame.range.start))
            ..range.end.min(position(subject_frame.range.end))
    }

    /// Which of the user's words hit, of the [`DiagonalHits::SPAN`] from `first` on, as bits.
    fn hit_bits(&self, first: usize) -> u32 {
        let (word, profile) = (self.rule.word, &self.rule.profile);
        let score =
            |row: usize, letter: u8| i32::from(profile.rows[row][usize::from(letter) % CODES]);
        match &self.rule.reduced {
            Some(reduced) => self.hit_bits_by(first, reduced.threshold, |_, own, letter| {
                reduced.compare(own, letter)
            }),
            None if profile.by_position => {
                self.hit_bits_by(first, word.threshold, |at, own, letter| {
                    (score(at, letter), own == letter)
                })
            }
            None => self.hit_bits_by(first, word.threshold, |_, own, letter| {
                (score(own.into(), letter), own == letter)
            }),
        }
    }

    /// `compare` takes a position and its two letters, and gives their score and whether they are equal.
    #[inline(always)]
    fn hit_bits_by(
        &self,
        first: usize,
        threshold: i32,
        compare: impl Fn(usize, u8, u8) -> (i32, bool),
    ) -> u32 {
        let size = self.rule.word.size;
        let query = &self.rule.profile.letters[first..][..DiagonalHits::SPAN + size - 1];
        let subject = &self.letters[self.subject(first)..][..query.len()];
        let mut sums = [0; DiagonalHits::SPAN + LONGEST_WORD];
        let (mut sum, mut unequal) = (0, 0_u64);
        for (index, (total, (&own, &letter))) in sums[1..]
            .iter_mut()
            .zip(query.iter().zip(subject))
            .enumerate()
        {
            let (score, is_equal) = compare(first + index, own, letter);
            sum += score;
            *total = sum;
            unequal |= u64::from(!is_equal) << index;
        }
        let equal = (0..size).fold(u64::MAX, |equal, offset| equal & !unequal >> offset);
        let (before, after) = (
            &sums[..DiagonalHits::SPAN],
            &sums[size..][..DiagonalHits::SPAN],
        );
        (0..DiagonalHits::SPAN).fold(equal as u32, |bits, index| {
            bits | u32::from(after[index] - before[index] >= threshold) << index
        })
    }

    /// Where the user's words may start, on or about a segment.
    pub fn word_starts(
        &self,
        subject_frame: &SubjectFrame,
        margin: usize,
        segment: &Range<usize>,
    ) -> Range<usize> {
        let within = self.within(subject_frame);
        let end = (within.end + 1).saturating_sub(self.rule.word.size);
        within.start.max(segment.start.saturating_sub(margin))..end.min(segment.end + margin)
    }

    /// Plays BLAST's two-hit rule over a segment, from the last place at which the rule had
    /// nothing to remember, but not from before `played`. Returns how far it got.
    pub fn two_hits(
        &self,
        subject_frame: &SubjectFrame,
        window: usize,
        segment: &Range<usize>,
        played: usize,
        mut found: impl FnMut(&Segment, usize),
    ) -> usize {
        let size = self.rule.word.size;
        let starts = self.word_starts(subject_frame, usize::MAX / 2, segment);
        let earliest = starts.start.max(played);
        let mut hits = DiagonalHits::new(self, subject_frame);
        let mut position = segment.start.max(earliest);
        while let Some(hit) = hits.first_in(position.saturating_sub(window).max(earliest)..position)
        {
            position = hit;
        }
        let mut last_hit = None;
        let remembers =
            |last_hit: Option<usize>, position| last_hit.filter(|&last| position < last + window);
        loop {
            let end = last_hit
                .map_or(0, |last| last + window)
                .max(segment.end)
                .min(starts.end);
            let Some(hit) = hits.first_in(position..end) else {
                return position.max(end);
            };
            position = hit + 1;
            match remembers(last_hit, hit) {
                None => last_hit = Some(hit),
                Some(last) if hit < last + size => {}
                Some(last) => {
                    let (extended, reached) = self.extend(hit..hit + size, last + size);
                    found(&extended, hit);
                    last_hit = (!reached).then_some(hit);
                    if reached {
                        position = position.max((extended.explored + 1).saturating_sub(size));
                    }
                }
            }
        }
    }
}

/// The hits of a word along a diagonal, found a span at a time.
pub(super) struct DiagonalHits<'a> {
    diagonal: &'a Diagonal<'a>,
    subject_frame: &'a SubjectFrame,
    /// The start of the last span, and its bits.
    known: Option<(usize, u32)>,
}

impl<'a> DiagonalHits<'a> {
    const SPAN: usize = 32;

    pub fn new(diagonal: &'a Diagonal, subject_frame: &'a SubjectFrame) -> Self {
        Self {
            diagonal,
            subject_frame,
            known: None,
        }
    }

    /// The first hit that starts here and touches no mask.
    pub fn first_in(&mut self, mut starts: Range<usize>) -> Option<usize> {
        while !starts.is_empty() {
            let covers =
                |&(first, _): &(usize, u32)| (first..first + Self::SPAN).contains(&starts.start);
            let find = || (starts.start, self.diagonal.hit_bits(starts.start));
            let (first, bits) = *self
                .known
                .insert(self.known.filter(covers).unwrap_or_else(find));
            let hit = starts.start + (bits >> (starts.start - first)).trailing_zeros() as usize;
            if hit < starts.end.min(first + Self::SPAN) && self.is_unmasked(hit) {
                return Some(hit);
            }
            starts.start = (hit + 1).min(first + Self::SPAN);
        }
        None
    }

    fn is_unmasked(&self, position: usize) -> bool {
        let (rule, subject) = (self.diagonal.rule, self.diagonal.subject(position));
        let starts = &rule.window_cutoffs[position..=position + rule.word.size - rule.indexed.size];
        !starts.contains(&0) && is_unmasked(self.subject_frame, subject..subject + rule.word.size)
    }
}

#[inline]
pub(crate) fn is_unmasked(subject_frame: &SubjectFrame, word: Range<usize>) -> bool {
    let (start, end) = (
        word.start - subject_frame.range.start,
        word.end - subject_frame.range.start,
    );
    let next = subject_frame
        .masks
        .partition_point(|mask| mask.end <= start);
    subject_frame
        .masks
        .get(next)
        .is_none_or(|mask| mask.start >= end)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prepare::batch::Batch;
    use crate::prepare::block::Block;
    use crate::seed::protein::tests::with_relatives;

    #[test]
    fn hits_are_the_unmasked_words_that_reach_the_threshold() {
        let check = |batch: &Batch, block: &Block| {
            let (rule, mut count) = (&ProteinRule::new(batch), 0);
            let size = rule.word.size;
            for (subject_frame, context) in block.frames.iter().zip(batch.contexts.iter().cycle()) {
                let shift = subject_frame.range.start.wrapping_sub(context.range.start);
                let diagonal = Diagonal {
                    rule,
                    letters: &block.letters,
                    shift,
                    context,
                    known: Cell::new(None),
                };
                let starts = diagonal.word_starts(subject_frame, 0, &context.range);
                let is_hit = |&start: &usize| {
                    let offset = start - context.range.start;
                    let holds =
                        |part: &Range<usize>| part.start <= offset && offset + size <= part.end;
                    let subject = &block.letters[diagonal.subject(start)..];
                    let hits = match &rule.reduced {
                        None => rule.word.hits(&rule.profile, start, subject),
                        Some(reduced) => {
                            let column =
                                |at: usize| reduced.compare(batch.letters[start + at], subject[at]);
                            (0..size).all(|at| column(at).1)
                                || (0..size).map(|at| column(at).0).sum::<i32>()
                                    >= reduced.threshold
                        }
                    };
                    hits && context.seedable.iter().any(holds)
                };
                let mut hits = DiagonalHits::new(&diagonal, subject_frame);
                for from in starts.clone().step_by(5) {
                    let plain = (from..starts.end).find(is_hit);
                    assert_eq!(hits.first_in(from..starts.end), plain);
                    count += usize::from(plain.is_some());
                }
            }
            assert!(count > 50);
        };
        with_relatives((1, 6), (9, 400), |_| {}, check);
        with_relatives((2, 4), (9, 400), |options| options.set_word_size(7), check);
    }
}
