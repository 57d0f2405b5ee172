//! The steps between the flank filter and the rule, on lists of word hits.

use super::DnaSeeder;
use super::rule::SubjectStretch;
use crate::prepare::packed::{Point, SPAN};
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
        flags.clear();
        flags.resize(hits.len(), false);
        if self.rule.word.is_exact() {
            self.flag_run_starts(subject_stretch, starts, hits, flags);
        } else if let Some(second_hits) = &self.second_hits {
            let reach = self.rule.off_diagonals;
            for shift in 0..=2 * reach {
                let shift = (reach.saturating_sub(shift), shift.saturating_sub(reach));
                second_hits.flag(subject_stretch.grid, hits, shift, flags);
            }
        } else {
            return;
        }
        // No branch depends on a flag, since no processor could predict it.
        let (mut kept, points) = (0, &mut hits[..]);
        for (index, &flag) in flags.iter().enumerate() {
            points[kept] = points[index];
            kept += usize::from(flag);
        }
        hits.truncate(kept);
    }

    /// Flags the first hit of each run of matches that may hold a word, and moves it to the run's start.
    #[inline(always)]
    fn flag_run_starts(
        &self,
        subject_stretch: &SubjectStretch,
        starts: &Range<usize>,
        hits: &mut [Point],
        flags: &mut [bool],
    ) {
        let (grid, period) = (subject_stretch.grid, self.keys.period());
        let sure = self.rule.word.length.min(SPAN);
        hits.iter().for_each(|hit| grid.marks.prefetch(hit.query));
        for (hit, flag) in hits.iter_mut().zip(flags) {
            let room = hit.subject - subject_stretch.seedable.start;
            let (before, after) = (grid.run_before(*hit).min(room), grid.run_at(*hit));
            *hit = hit.back(before);
            let in_piece = hit.subject.wrapping_sub(starts.start) < starts.len();
            *flag = (before < period) & (before + after >= sure) & in_piece;
        }
    }
}
