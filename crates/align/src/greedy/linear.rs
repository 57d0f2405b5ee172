//! Fronts for linear gap costs, where a mismatch and a gap letter each cost one difference.
//!
//! A diagonal is a query offset minus a subject offset; a front holds subject offsets.

use super::checkpoints::{Checkpoints, Front};
use super::front::{MOST_LANES, Outcome, Task, advance, advance_plainly, leader};
use super::rays::RayPair;
use super::{Half, Pruning, Scores, UNREACHED};
use crate::{Column, Path};
use fearless_simd::Simd;

/// Spare cells before a front, for the next one to read. As many follow it, and a vector more.
const MARGIN: usize = 2;

#[derive(Default)]
pub struct Fronts {
    cells: Vec<i32>,
    used: usize,
    /// For each front, where its diagonal 0 would be in `cells`.
    zeros: Vec<isize>,
    best_by_cost: Vec<i32>,
    pub checkpoints: Checkpoints,
}

impl Fronts {
    /// Without `simd`, every front takes the plain way.
    #[inline(always)]
    pub fn extend<S: Simd>(
        &mut self,
        simd: Option<S>,
        pair: &mut RayPair,
        start: Half,
        scores: Scores,
        xdrop: i32,
        path: Option<&mut Path>,
    ) -> Half {
        let scale = scores.scale();
        let difference = (scores.reward - scores.penalty) * scale;
        let pruning = Pruning::new(scores.reward * scale / 2, difference, xdrop);
        self.begin(start);
        let (mut best, mut best_cost) = (start, 0);
        let mut last = Outcome {
            low: 0,
            high: 0,
            progress: start.query + start.subject,
            query_ended: false,
            subject_ended: false,
        };
        // A sequence's end stops the growth of the fronts on its side.
        let (mut low_step, mut high_step) = (1, 1);
        while last.low <= last.high {
            let cost = self.best_by_cost.len();
            let task = Task {
                low: (last.low - low_step).max(pair.band.0),
                high: (last.high + high_step).min(pair.band.1),
                least: pruning.least_progress(&self.best_by_cost),
                most: last.progress + 2,
            };
            // Near the ends, no later front may be able to equal the best.
            let most = (2 * i64::from(pair.query_length) - i64::from(task.low))
                .min(2 * i64::from(pair.subject_length) + i64::from(task.high));
            if path.is_some()
                && most * i64::from(pruning.half_match)
                    < i64::from(best.score + difference * cost as i32)
            {
                break;
            }
            let clear_of_ends = pair.load(task.most, (task.low, task.high));
            let (before, front) = self.open_front(task, path.is_some());
            let (longest, earlier) = (&mut best.longest, last.progress);
            let quickly = match simd {
                Some(simd) if clear_of_ends => advance(simd, pair, task, before, front, longest),
                _ => None,
            };
            last = quickly.unwrap_or_else(|| advance_plainly(pair, task, before, front, longest));
            low_step &= i32::from(!last.subject_ended);
            high_step &= i32::from(!last.query_ended);

            let score = pruning.score(last.progress, cost);
            if score >= best.score {
                let leader = leader(simd, front, task, last.progress);
                (best.score, best_cost) = (score, cost);
                best.subject = (last.progress - leader) / 2;
                best.query = best.subject + leader;
            }
            self.best_by_cost.push(best.score);
            if path.is_none()
                && self.checkpoints.is_due(pair, earlier..last.progress)
                && last.low <= last.high
                && let Some(lagging) = self.best_by_cost.len().checked_sub(pruning.lag)
            {
                let zero = self.zeros[self.zeros.len() - 1];
                let cell = |diagonal: i32| (zero + diagonal as isize) as usize;
                let front = Front {
                    cost,
                    score,
                    progress: last.progress,
                    low: last.low,
                    cells: &self.cells[cell(last.low)..=cell(last.high)],
                    steps: (low_step, high_step),
                    bests: &self.best_by_cost[lagging..],
                };
                if self
                    .checkpoints
                    .pass(pair, front, &mut best, &mut best_cost)
                {
                    break;
                }
            }
        }
        match path {
            Some(path) => self.walk_back(best, best_cost, path),
            None => self.checkpoints.finish(pair, &mut best, best_cost),
        }
        best
    }

    fn begin(&mut self, start: Half) {
        self.used = 0;
        let first = self.allot(1);
        self.cells[first] = start.subject;
        self.zeros.clear();
        self.zeros.push(first as isize);
        self.best_by_cost.clear();
        self.best_by_cost.push(start.score);
    }

    /// Makes room for a front, and returns its first cell.
    #[inline(always)]
    fn allot(&mut self, width: usize) -> usize {
        let first = self.used + MARGIN;
        self.used = first + width + MARGIN + MOST_LANES;
        if self.used > self.cells.len() {
            self.cells.resize(self.used + (1 << 12), UNREACHED);
        }
        first
    }

    /// Adds a front. Also returns the one before, from one diagonal lower on; of that, only the
    /// cells strictly inside the new range are left live.
    #[inline(always)]
    fn open_front(&mut self, task: Task, keep: bool) -> (&[i32], &mut [i32]) {
        const KEPT_ANYWAY: usize = 1 << 12;
        let width = (task.high - task.low + 1) as usize;
        let zero = self.zeros[self.zeros.len() - 1];
        let mut from = (zero + task.low as isize - 1) as usize;
        if !keep && self.used > KEPT_ANYWAY {
            self.cells.copy_within(from..self.used, 0);
            self.zeros.clear();
            (from, self.used) = (0, self.used - from);
        }
        let first = self.allot(width);
        self.zeros.push(first as isize - task.low as isize);
        let (old, new) = self.cells.split_at_mut(first);
        let padded = width.next_multiple_of(MOST_LANES);
        let before = &mut old[from..from + padded + 2];
        before[..2].fill(UNREACHED);
        before[width..width + 2].fill(UNREACHED);
        (before, &mut new[..padded])
    }

    fn walk_back(&self, end: Half, cost: usize, path: &mut Path) {
        let (mut diagonal, mut subject) = ((end.query - end.subject) as isize, end.subject);
        for zero in self.zeros[..cost].iter().rev() {
            let [below, same, above] =
                [-1, 0, 1].map(|step| self.cells[(zero + diagonal + step) as usize]);
            if below > same.max(above) {
                path.push(Column::Pair, (subject - below) as usize);
                path.push(Column::QueryOnly, 1);
                (diagonal, subject) = (diagonal - 1, below);
            } else if same > above {
                path.push(Column::Pair, (subject - same) as usize);
                subject = same;
            } else {
                path.push(Column::Pair, (subject - above - 1) as usize);
                path.push(Column::SubjectOnly, 1);
                (diagonal, subject) = (diagonal + 1, above);
            }
        }
        path.push(Column::Pair, subject as usize);
    }
}
