//! From word hits to ungapped HSPs. The two-hit rule is played only along the few
//! [diagonals](super::diagonal) where a hit has passed the prefilters.

use super::diagonal::{Diagonal, DiagonalHits, Segment, is_unmasked};
use super::pieces::{Locator, piece_end};
use super::rule::{ProteinRule, WordHit};
use crate::pair::UngappedHsp;
use crate::prepare::batch::Batch;
use crate::prepare::block::Block;
use crate::runtime::cache::prefetch;
use crate::tuning::{SEGMENT_FLANK, SURELY_TWO_HITS};
use std::cell::Cell;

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
