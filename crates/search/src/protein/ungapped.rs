//! From promising hits to seeds: X-drop extension without gaps, and the two-hit rule.

use super::pieces::{Locator, same_piece};
use super::rule::{LEAD, Rule, WINDOW, WordHit};
use crate::batch::{Batch, Context};
use crate::block::{Block, Section};
use crate::extend::climb;
use crate::memory::prefetch;
use crate::method::Seed;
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

    #[inline]
    fn is_hit(&self, section: &Section, position: usize) -> bool {
        let subject = self.subject(position);
        self.rule.is_hit(position, self.letters, subject)
            && is_unmasked(section, subject..subject + self.rule.word.size)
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
    fn has_two_hits(&self, starts: Range<usize>) -> bool {
        const NEAR: usize = 40;
        let is_hit = |&start: &usize| {
            self.rule
                .is_indexed_hit(start, self.letters, self.subject(start))
        };
        let mut last = None;
        starts.filter(is_hit).any(|start| {
            let first = last.filter(|&last| start < last + NEAR).unwrap_or(start);
            last = Some(first);
            start >= first + self.rule.indexed.size
        })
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
        let (mut position, mut first_hit) = (segment.start.max(earliest), segment.start);
        while position > earliest && position + window > first_hit {
            position -= 1;
            if self.is_hit(section, position) {
                first_hit = position;
            }
        }
        position = first_hit.max(earliest);
        let mut last_hit = None;
        let remembers =
            |last_hit: Option<usize>, position| last_hit.filter(|&last| position < last + window);
        while position < starts.end
            && (position < segment.end || remembers(last_hit, position).is_some())
        {
            let hit = position;
            position += 1;
            if !self.is_hit(section, hit) {
                continue;
            }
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
        position
    }
}

/// Whether the whole window of a word lies within its sequence.
#[inline]
fn has_window(sequence: &Range<usize>, word: usize) -> bool {
    sequence.start + LEAD <= word && word + WINDOW - LEAD <= sequence.end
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
            if let Some(later) = hits.get(index + 4) {
                prefetch(letters, later.subject() - LEAD);
                prefetch(letters, later.subject() + LEAD);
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
            let is_inside =
                has_window(&context.range, position) && has_window(&section.range, subject);
            if !is_inside && !rule.is_promising(position, letters, subject) {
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
                || starts.clone().any(|start| diagonal.is_hit(section, start))
            {
                keep(&segment, position, !diagonal.has_two_hits(starts));
            }
            done = (hit, (segment.explored + 1).saturating_sub(size), 0);
        }
    }
}
