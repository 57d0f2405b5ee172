//! Passes lists of word hits through the [prefilters](super::prefilters), the cheapest first.

use super::DnaSeeder;
use super::rule::SubjectStretch;
use crate::prepare::packed::{Bases, Grid, Point, SPAN, clear_at_end, clear_at_start};
use crate::runtime::cache::LOOKAHEAD;
use std::ops::Range;

impl DnaSeeder<'_> {
    /// Drops hits that cannot give an HSP, and moves exact ones to the starts of their runs.
    #[inline(always)]
    pub(super) fn filter_hits(
        &self,
        subject_stretch: &SubjectStretch,
        starts: &Range<usize>,
        hits: &mut Vec<Point>,
        flags: &mut Vec<bool>,
    ) {
        let (grid, period) = (subject_stretch.grid, self.keys.period());
        let sure = self.rule.word.length.min(SPAN);
        if self.rule.word.is_exact() && period > 1 {
            keep(
                hits,
                flags,
                [grid.query],
                #[inline(always)]
                |hit| {
                    clear_at_end(grid.difference_before(*hit))
                        + clear_at_start(grid.difference_at(*hit))
                        >= sure
                },
            );
            self.keep_run_starts(subject_stretch, starts, hits, flags);
        }
        self.keep_by_flanks::<1>(grid, hits, flags);
        if self.rule.word.is_exact() && period == 1 {
            self.keep_run_starts(subject_stretch, starts, hits, flags);
        }
        self.keep_by_flanks::<2>(grid, hits, flags);
        if let Some(second_hits) = &self.second_hits {
            flags.clear();
            flags.resize(hits.len(), false);
            let reach = self.rule.off_diagonals;
            for shift in 0..=2 * reach {
                let (on_query, on_subject) =
                    (reach.saturating_sub(shift), shift.saturating_sub(reach));
                second_hits.flag(grid, hits, (on_query, on_subject), flags);
            }
            keep_flagged(hits, flags);
        }
    }

    #[inline(always)]
    fn keep_by_flanks<const WORDS: usize>(
        &self,
        grid: Grid,
        hits: &mut Vec<Point>,
        flags: &mut Vec<bool>,
    ) {
        match &self.flanks {
            Some(flanks) if self.ambiguous => keep(
                hits,
                flags,
                [grid.query, grid.marks],
                #[inline(always)]
                |hit| flanks.passes::<true, WORDS>(&self.rule.scorer.strides, grid, *hit),
            ),
            Some(flanks) => keep(
                hits,
                flags,
                [grid.query],
                #[inline(always)]
                |hit| flanks.passes::<false, WORDS>(&self.rule.scorer.strides, grid, *hit),
            ),
            None => {}
        }
    }

    /// Keeps the first hit of each run of matches that may hold a word, moved to the run's start.
    #[inline(always)]
    fn keep_run_starts(
        &self,
        subject_stretch: &SubjectStretch,
        starts: &Range<usize>,
        hits: &mut Vec<Point>,
        flags: &mut Vec<bool>,
    ) {
        let (grid, period, sure) = (
            subject_stretch.grid,
            self.keys.period(),
            self.rule.word.length.min(SPAN),
        );
        keep(
            hits,
            flags,
            [grid.marks],
            #[inline(always)]
            |hit| {
                let before = grid
                    .run_before(*hit)
                    .min(hit.subject - subject_stretch.seedable.start);
                let after = grid.run_at(*hit);
                *hit = hit.back(before);
                let in_piece = hit.subject.wrapping_sub(starts.start) < starts.len();
                (before < period) & (before + after >= sure) & in_piece
            },
        );
    }
}

/// `Vec::retain_mut` without a branch on the outcome, which no processor could predict. The test
/// reads the `tracks` of the batch.
#[inline(always)]
fn keep<const N: usize>(
    hits: &mut Vec<Point>,
    flags: &mut Vec<bool>,
    tracks: [Bases; N],
    passes: impl Fn(&mut Point) -> bool,
) {
    flags.resize(hits.len(), false);
    let points = &mut hits[..];
    for early in points.iter().take(LOOKAHEAD) {
        tracks.iter().for_each(|track| track.prefetch(early.query));
    }
    for (index, flag) in flags.iter_mut().enumerate() {
        if let Some(coming) = points.get(index + LOOKAHEAD) {
            tracks.iter().for_each(|track| track.prefetch(coming.query));
        }
        *flag = passes(&mut points[index]);
    }
    keep_flagged(hits, flags);
}

#[inline(always)]
fn keep_flagged(hits: &mut Vec<Point>, flags: &[bool]) {
    let (mut kept, points) = (0, &mut hits[..]);
    for (index, &flag) in flags.iter().enumerate() {
        points[kept] = points[index];
        kept += usize::from(flag);
    }
    hits.truncate(kept);
}
