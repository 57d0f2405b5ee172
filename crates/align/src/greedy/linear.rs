//! Fronts for linear gap costs, where a mismatch and a gap letter each cost one difference.
//!
//! A diagonal is a query offset minus a subject offset; a front holds subject offsets.

use super::rays::Pair;
use super::{Half, MatchRun, Pruning, Scores, UNREACHED};
use crate::{Column, Path};

/// Unreached cells on either side of a front, so that the next one reads without tests.
const MARGIN: usize = 2;

#[derive(Default)]
pub struct Fronts {
    cells: Vec<i32>,
    /// For each front, where its diagonal 0 would be in `cells`.
    zeros: Vec<isize>,
    best_by_cost: Vec<i32>,
}

impl Fronts {
    pub fn extend(
        &mut self,
        pair: &mut Pair,
        start: Half,
        scores: Scores,
        xdrop: i32,
        path: Option<&mut Path>,
    ) -> Half {
        let scale = scores.scale();
        let difference = (scores.reward - scores.penalty) * scale;
        let pruning = Pruning::new(scores.reward * scale / 2, difference, xdrop);
        self.cells.clear();
        self.cells.extend([UNREACHED; 2 * MARGIN + 1]);
        self.cells[MARGIN] = start.subject;
        self.zeros.clear();
        self.zeros.push(MARGIN as isize);
        self.best_by_cost.clear();
        self.best_by_cost.push(start.score);

        let (mut best, mut best_cost) = (start, 0);
        let (mut low, mut high) = (-1, 1);
        // A sequence's end stops the growth of the fronts on its side.
        let (mut low_step, mut high_step) = (1, 1);
        let mut progress = start.query + start.subject;
        loop {
            let cost = self.best_by_cost.len();
            let least = pruning.least_progress(&self.best_by_cost);
            let width = (high - low + 1) as usize;
            pair.load(progress + 2, (low, high));
            let (before, front) = self.open_front(low, width, path.is_some());
            let mut leader = 0;
            progress = 0;
            for ((cell, from), diagonal) in front.iter_mut().zip(before.windows(3)).zip(low..) {
                let subject = from[0].max(from[1].max(from[2]) + 1);
                let query = subject + diagonal;
                let outside = query > pair.query_length || subject > pair.subject_length;
                if subject < 0 || query + subject < least || outside {
                    low += i32::from(diagonal == low);
                    continue;
                }
                high = diagonal;
                let length = pair.run(query, subject);
                if length > best.longest.length {
                    best.longest = MatchRun {
                        query,
                        subject,
                        length,
                    };
                }
                let (query, subject) = (query + length, subject + length);
                *cell = subject;
                if query + subject > progress {
                    (progress, leader) = (query + subject, diagonal);
                }
                if subject == pair.subject_length {
                    (low, low_step) = (diagonal + 1, 0);
                }
                if query == pair.query_length {
                    (high, high_step) = (diagonal - 1, 0);
                }
            }
            let score = pruning.score(progress, cost);
            if score >= best.score {
                (best.score, best_cost) = (score, cost);
                best.subject = (progress - leader) / 2;
                best.query = best.subject + leader;
            }
            self.best_by_cost.push(best.score);
            if low > high {
                break;
            }
            (low, high) = (low - low_step, high + high_step);
        }
        if let Some(path) = path {
            self.walk_back(best, best_cost, path);
        }
        best
    }

    /// Adds an unreached front of `width` diagonals from `low` on. Also returns the cells of the
    /// front before that feed it, which are those strictly inside the new range.
    #[inline]
    fn open_front(&mut self, low: i32, width: usize, keep: bool) -> (&[i32], &mut [i32]) {
        const KEPT_ANYWAY: usize = 1 << 12;
        let zero = self.zeros[self.zeros.len() - 1];
        let mut first = (zero + low as isize - 1) as usize;
        if !keep && self.cells.len() > KEPT_ANYWAY {
            self.cells.drain(..first);
            self.zeros.clear();
            first = 0;
        }
        let end = self.cells.len();
        self.cells.resize(end + width + 2 * MARGIN, UNREACHED);
        self.zeros.push((end + MARGIN) as isize - low as isize);
        let (old, new) = self.cells.split_at_mut(end);
        let before = &mut old[first..first + width + 2];
        before[..2].fill(UNREACHED);
        before[width..].fill(UNREACHED);
        (before, &mut new[MARGIN..MARGIN + width])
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
