//! From promising hits to seeds: X-drop extension without gaps, and the two-hit rule.

use super::pieces::{Locator, same_piece};
use super::rule::{Rule, Word, WordHit};
use super::segment::ARM;
use crate::batch::{Batch, Context};
use crate::block::{Block, Section};
use crate::cache::prefetch;
use crate::extend::climb;
use crate::method::Seed;
use crate::options::LONGEST_WORD;
use karlin_core::alphabet::CODES;
use karlin_core::scoring::Row;
use std::hint::select_unpredictable;
use std::ops::Range;

/// A gap-free alignment, by its positions in the batch.
struct Segment {
    range: Range<usize>,
    score: i32,
    /// The position at which the extension to the right gave up.
    explored: usize,
}

/// One diagonal of a context and a section, addressed by positions in the batch.
struct Diagonal<'a> {
    rule: &'a Rule<'a>,
    letters: &'a [u8],
    /// Wraps a position in the batch to one in the block.
    shift: usize,
    context: &'a Context,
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
        let (before, score, _) = climb(leftwards.map(pair), 0, xdrop, i32::MIN);
        let reached = origin - before <= reach;
        let (after, score, explored) = match reached {
            true => climb(
                query.1.iter().map(row).zip(subject.1).map(pair),
                score,
                xdrop,
                0,
            ),
            false => (0, score, 0),
        };
        let (range, explored) = (origin - before..origin + after, origin + explored);
        (
            Segment {
                range,
                score,
                explored,
            },
            reached,
        )
    }

    /// The positions at which both sequences have a letter.
    fn within(&self, section: &Section) -> Range<usize> {
        let position =
            |subject: usize| subject.wrapping_sub(self.shift).cast_signed().max(0) as usize;
        let range = &self.context.range;
        range.start.max(position(section.range.start))..range.end.min(position(section.range.end))
    }

    /// Which of the [`Hits::SPAN`] words from `first` on hit, as bits.
    fn hit_bits(&self, word: Word, first: usize) -> u32 {
        let (rule, columns) = (self.rule, Hits::SPAN + word.size - 1);
        let query = &rule.profile.letters[first..][..columns];
        let subject = &self.letters[self.subject(first)..][..columns];
        let mut sums = [0; Hits::SPAN + LONGEST_WORD];
        let (mut sum, mut unequal) = (0, 0_u64);
        for (index, (total, (&own, &letter))) in sums[1..]
            .iter_mut()
            .zip(query.iter().zip(subject))
            .enumerate()
        {
            let key = if rule.profile.by_position {
                first + index
            } else {
                own.into()
            };
            sum += i32::from(rule.profile.rows[key][usize::from(letter) % CODES]);
            *total = sum;
            unequal |= u64::from(own != letter) << index;
        }
        let equal = (0..word.size).fold(u64::MAX, |equal, offset| equal & !unequal >> offset);
        let (before, after) = (&sums[..Hits::SPAN], &sums[word.size..][..Hits::SPAN]);
        (0..Hits::SPAN).fold(equal as u32, |bits, index| {
            bits | u32::from(after[index] - before[index] >= word.threshold) << index
        })
    }

    /// Where the user's words may start, on or about a segment.
    fn word_starts(
        &self,
        section: &Section,
        margin: usize,
        segment: &Range<usize>,
    ) -> Range<usize> {
        let within = self.within(section);
        let end = (within.end + 1).saturating_sub(self.rule.word.size);
        within.start.max(segment.start.saturating_sub(margin))..end.min(segment.end + margin)
    }

    /// Whether two of the words that start here hit, and are near but do not overlap.
    fn has_two_hits(&self, section: &Section, starts: Range<usize>) -> bool {
        const NEAR: usize = 40;
        let (mut hits, mut last) = (Hits::new(self, section, self.rule.indexed), None);
        let mut from = starts.start;
        while let Some(start) = hits.first_in(from..starts.end) {
            let first = last.filter(|&last| start < last + NEAR).unwrap_or(start);
            if start >= first + self.rule.indexed.size {
                return true;
            }
            (last, from) = (Some(first), start + 1);
        }
        false
    }

    /// Plays BLAST's two-hit rule over a segment, from the last place at which the rule had
    /// nothing to remember, but not from before `played`. Returns how far it got.
    fn two_hits(
        &self,
        section: &Section,
        window: usize,
        segment: &Range<usize>,
        played: usize,
        mut found: impl FnMut(&Segment, usize),
    ) -> usize {
        let size = self.rule.word.size;
        let starts = self.word_starts(section, usize::MAX / 2, segment);
        let earliest = starts.start.max(played);
        let mut hits = Hits::new(self, section, self.rule.word);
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
struct Hits<'a> {
    diagonal: &'a Diagonal<'a>,
    section: &'a Section,
    word: Word,
    /// The start of the last span, and its bits.
    known: Option<(usize, u32)>,
}

impl<'a> Hits<'a> {
    const SPAN: usize = 32;

    fn new(diagonal: &'a Diagonal, section: &'a Section, word: Word) -> Self {
        Self {
            diagonal,
            section,
            word,
            known: None,
        }
    }

    /// The first hit that starts here and touches no mask.
    fn first_in(&mut self, mut starts: Range<usize>) -> Option<usize> {
        while !starts.is_empty() {
            let covers =
                |&(first, _): &(usize, u32)| (first..first + Self::SPAN).contains(&starts.start);
            let find = || {
                (
                    starts.start,
                    self.diagonal.hit_bits(self.word, starts.start),
                )
            };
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
        let starts = &rule.bars[position..=position + self.word.size - rule.indexed.size];
        !starts.contains(&0) && is_unmasked(self.section, subject..subject + self.word.size)
    }
}

#[inline]
fn is_unmasked(section: &Section, word: Range<usize>) -> bool {
    let (start, end) = (
        word.start - section.range.start,
        word.end - section.range.start,
    );
    let next = section.masks.partition_point(|mask| mask.end <= start);
    section.masks.get(next).is_none_or(|mask| mask.start >= end)
}

pub(super) struct Extension<'a> {
    pub rule: &'a Rule<'a>,
    pub batch: &'a Batch<'a>,
    pub contexts: &'a Locator,
    pub block: &'a Block<'a>,
    pub sections: &'a Locator,
}

impl Extension<'_> {
    /// Appends the seeds of `hits`, which are in order and come from one of the finders.
    pub fn seeds(&self, hits: &[WordHit], seeds: &mut Vec<Seed>) {
        let window = self.batch.plan.options.two_hit_window();
        let (rule, letters, size) = (self.rule, &self.block.letters[..], self.rule.indexed.size);
        // The last hit that was extended, and on its diagonal the positions before which all
        // seeds are made, and before which words lie in a segment that proved too weak.
        let mut done = (WordHit::new(0, 0), 0, 0);
        for (index, &hit) in hits.iter().enumerate() {
            if let Some(later) = hits.get(index + 8) {
                prefetch(letters, later.subject() - ARM);
                prefetch(letters, later.subject() + ARM);
            }
            let (position, subject) = (hit.query(), hit.subject());
            let context_index = self.contexts.index(position);
            let context = &self.batch.contexts[context_index];
            let section_index = self.sections.index(subject);
            let section = &self.block.sections[section_index];
            // What one piece found is never carried into another, which may be another job's.
            let follows = hit.diagonal() == done.0.diagonal()
                && same_piece(&context.range, done.0.query(), position)
                && same_piece(&section.range, done.0.subject(), subject);
            let (played, failed) = if follows { (done.1, done.2) } else { (0, 0) };
            if position < played.max(failed) || !is_unmasked(section, subject..subject + size) {
                continue;
            }
            let shift = subject.wrapping_sub(position);
            let diagonal = Diagonal {
                rule,
                letters,
                shift,
                context,
            };
            let (segment, _) = diagonal.extend(position..position + size, usize::MAX);
            if segment.score < context.cutoffs.ungapped {
                done = (hit, played, (segment.range.end + 1).saturating_sub(size));
                continue;
            }
            let mut keep = |segment: &Segment, word: usize, lone: bool| {
                let cutoffs = &context.cutoffs;
                if segment.score >= if lone { cutoffs.lone } else { cutoffs.ungapped } {
                    seeds.push(Seed {
                        section: section_index as u32,
                        context: context_index as u32,
                        query_start: (segment.range.start - context.range.start) as u32,
                        subject_start: (diagonal.subject(segment.range.start) - section.range.start)
                            as u32,
                        length: segment.range.len() as u32,
                        score: segment.score,
                        word: (word - context.range.start) as u32,
                        lone,
                    });
                }
            };
            if window > 0 {
                let keep = |segment: &Segment, word| keep(segment, word, false);
                done = (
                    hit,
                    diagonal.two_hits(section, window, &segment.range, played, keep),
                    0,
                );
                continue;
            }
            let starts = diagonal.word_starts(section, rule.word.size, &segment.range);
            if rule.word.size == rule.indexed.size
                || Hits::new(&diagonal, section, rule.word)
                    .first_in(starts.clone())
                    .is_some()
            {
                keep(&segment, position, !diagonal.has_two_hits(section, starts));
            }
            done = (hit, (segment.explored + 1).saturating_sub(size), 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::with_relatives;
    use super::*;

    #[test]
    fn hits_are_the_unmasked_words_that_reach_the_threshold() {
        let check = |batch: &Batch, block: &Block| {
            let (rule, mut count) = (&Rule::new(batch), 0);
            let size = rule.word.size;
            for (section, context) in block.sections.iter().zip(batch.contexts.iter().cycle()) {
                let shift = section.range.start.wrapping_sub(context.range.start);
                let diagonal = Diagonal {
                    rule,
                    letters: &block.letters,
                    shift,
                    context,
                };
                let starts = diagonal.word_starts(section, 0, &context.range);
                let is_hit = |&start: &usize| {
                    let offset = start - context.range.start;
                    let holds =
                        |part: &Range<usize>| part.start <= offset && offset + size <= part.end;
                    context.seedable.iter().any(holds)
                        && rule.word.hits(
                            &rule.profile,
                            start,
                            &block.letters[diagonal.subject(start)..],
                        )
                };
                let mut hits = Hits::new(&diagonal, section, rule.word);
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
