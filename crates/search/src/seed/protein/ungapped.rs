//! From word hits to ungapped HSPs: X-drop extension without gaps, and the two-hit rule (Altschul
//! et al. 1997). The rule is played only along the few diagonals where a hit has passed the
//! prefilters.

use super::pieces::{Locator, piece_end};
use super::rule::{ProteinRule, WordHit};
use super::segment::FarExtension;
use crate::pair::UngappedHsp;
use crate::plan::options::LONGEST_WORD;
use crate::prepare::batch::{Batch, Context};
use crate::prepare::block::{Block, SubjectFrame};
use crate::runtime::cache::prefetch;
use crate::seed::xdrop::xdrop_ungapped;
use crate::tuning::{SEGMENT_FLANK, SURELY_TWO_HITS};
use karlin_core::alphabet::CODES;
use karlin_core::scoring::Row;
use std::cell::Cell;
use std::hint::select_unpredictable;
use std::ops::Range;

/// A gap-free alignment, by its positions in the batch.
struct Segment {
    range: Range<usize>,
    score: i32,
    /// The position at which the extension to the right gave up.
    explored: usize,
}

/// One diagonal of a context and a frame, addressed by positions in the batch.
struct Diagonal<'a> {
    rule: &'a ProteinRule<'a>,
    letters: &'a [u8],
    /// Wraps a position in the batch to one in the block.
    shift: usize,
    context: &'a Context,
    /// The last long extension, which a later one may join.
    known: Cell<Option<FarExtension>>,
}

impl Diagonal<'_> {
    #[inline]
    fn subject(&self, position: usize) -> usize {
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
    fn extend(&self, word: Range<usize>, reach: usize) -> (Segment, bool) {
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
    fn word_starts(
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
    fn two_hits(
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
struct DiagonalHits<'a> {
    diagonal: &'a Diagonal<'a>,
    subject_frame: &'a SubjectFrame,
    /// The start of the last span, and its bits.
    known: Option<(usize, u32)>,
}

impl<'a> DiagonalHits<'a> {
    const SPAN: usize = 32;

    fn new(diagonal: &'a Diagonal, subject_frame: &'a SubjectFrame) -> Self {
        Self {
            diagonal,
            subject_frame,
            known: None,
        }
    }

    /// The first hit that starts here and touches no mask.
    fn first_in(&mut self, mut starts: Range<usize>) -> Option<usize> {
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
fn is_unmasked(subject_frame: &SubjectFrame, word: Range<usize>) -> bool {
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

pub(super) struct UngappedExtension<'a> {
    pub rule: &'a ProteinRule<'a>,
    pub batch: &'a Batch<'a>,
    pub contexts: &'a Locator,
    pub block: &'a Block<'a>,
    pub frames: &'a Locator,
    /// The reach of the two-hit rule; 0 where BLAST+ needs one hit too.
    pub window: usize,
}

/// How far the hits of one diagonal have been dealt with, in positions of the batch.
#[derive(Clone, Copy, Default)]
pub(super) struct DiagonalProgress {
    diagonal: u32,
    /// Hits before this lie in a segment that has been extended.
    pub extended: u32,
    /// The two-hit rule has been played up to here.
    played: u32,
    /// Nothing is carried past the end of a piece, since the next may be another job's.
    piece_end: u32,
}

impl DiagonalProgress {
    #[inline]
    pub fn has_passed(&self, hit: WordHit) -> bool {
        (hit.diagonal() == self.diagonal) & (hit.query() < self.extended as usize)
    }
}

impl UngappedExtension<'_> {
    /// Appends the HSPs of `hits`, which are in order and come from one of the finders.
    pub fn hsps(&self, hits: &[WordHit], hsps: &mut Vec<UngappedHsp>) {
        let mut progress = DiagonalProgress::default();
        for (index, &hit) in hits.iter().enumerate() {
            if let Some(later) = hits.get(index + 8) {
                prefetch(&self.block.letters, later.subject() - SEGMENT_FLANK);
                prefetch(&self.block.letters, later.subject() + SEGMENT_FLANK);
            }
            if !progress.has_passed(hit) {
                self.extend(hit, &mut progress, hsps);
            }
        }
    }

    /// Extends a hit that has passed the prefilters. If the segment scores enough, BLAST+'s two-hit
    /// rule is played over it, to get the very HSPs that BLAST+ has. The segment itself is kept as
    /// a one-hit HSP if none of those is as good.
    pub fn extend(
        &self,
        hit: WordHit,
        progress: &mut DiagonalProgress,
        hsps: &mut Vec<UngappedHsp>,
    ) {
        let (rule, size) = (self.rule, self.rule.indexed.size);
        let (position, subject) = (hit.query(), hit.subject());
        let context_index = self.contexts.index(position);
        let context = &self.batch.contexts[context_index];
        let frame_index = self.frames.index(subject);
        let subject_frame = &self.block.frames[frame_index];
        if !is_unmasked(subject_frame, subject..subject + size) {
            return;
        }
        if hit.diagonal() != progress.diagonal || position >= progress.piece_end as usize {
            let room = piece_end(&subject_frame.range, subject) - subject;
            *progress = DiagonalProgress {
                diagonal: hit.diagonal(),
                piece_end: piece_end(&context.range, position).min(position + room) as u32,
                ..DiagonalProgress::default()
            };
        }
        let diagonal = Diagonal {
            rule,
            letters: &self.block.letters,
            shift: subject.wrapping_sub(position),
            context,
            known: Cell::new(None),
        };
        let piece_end = progress.piece_end;
        let before = |end: usize| ((end + 1).saturating_sub(size) as u32).min(piece_end);
        let (segment, _) = diagonal.extend(position..position + size, usize::MAX);
        let cutoffs = &context.cutoffs;
        if segment.score < cutoffs.ungapped {
            progress.extended = before(segment.range.end);
            return;
        }
        progress.extended = before(segment.explored);
        let mut keep = |segment: &Segment, word: usize, one_hit: bool| {
            hsps.push(UngappedHsp {
                subject_frame: frame_index as u32,
                context: context_index as u32,
                query_start: (segment.range.start - context.range.start) as u32,
                subject_start: (diagonal.subject(segment.range.start) - subject_frame.range.start)
                    as u32,
                length: segment.range.len() as u32,
                score: segment.score,
                word: (word - context.range.start) as u32,
                one_hit,
            });
        };
        let (options, mut best) = (&self.batch.plan.options, 0);
        // So long a segment all but surely holds two hits, and in repeats looking for them is slow.
        let is_sure = options.takes_one_hit_hsps() && segment.range.len() >= SURELY_TWO_HITS;
        let window = if is_sure { 0 } else { self.window };
        if window > 0 {
            let found = |found: &Segment, word| {
                if found.score >= cutoffs.ungapped {
                    keep(found, word, false);
                    if found.range.end > segment.range.start {
                        best = best.max(found.score);
                        progress.extended = progress.extended.max(before(found.range.end));
                    }
                }
            };
            let played = progress.played as usize;
            progress.played =
                diagonal.two_hits(subject_frame, window, &segment.range, played, found) as u32;
        }
        let is_one_hit = window > 0;
        let is_wanted = !is_one_hit
            || options.takes_one_hit_hsps()
                && segment.score >= cutoffs.one_hit
                && segment.score > best;
        let holds_word = || {
            let starts = diagonal.word_starts(subject_frame, rule.word.size, &segment.range);
            DiagonalHits::new(&diagonal, subject_frame)
                .first_in(starts)
                .is_some()
        };
        if is_wanted && (rule.word.size == size || holds_word()) {
            keep(&segment, position, is_one_hit);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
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
