//! Fronts for affine gap costs, with a furthest point for each way that a path can end.
//!
//! A diagonal is a query offset minus a subject offset; a front holds subject offsets.

use super::rays::RayPair;
use super::{Half, Pruning, Scores, UNREACHED};
use crate::{Column, Path};

#[derive(Clone, Copy)]
struct Cell {
    /// After any column, and the matches that follow it.
    pair: i32,
    query_only: i32,
    subject_only: i32,
}

const EMPTY_CELL: Cell = Cell {
    pair: UNREACHED,
    query_only: UNREACHED,
    subject_only: UNREACHED,
};

/// The live diagonals of one cost, and where its diagonal 0 would be among the cells.
#[derive(Clone, Copy)]
struct Front {
    low: i32,
    high: i32,
    zero: isize,
}

const EMPTY_FRONT: Front = Front {
    low: i32::MAX / 2,
    high: i32::MIN / 2,
    zero: 0,
};

/// The cost of each step, in the largest unit that divides them all.
#[derive(Clone, Copy)]
struct Steps {
    mismatch: usize,
    open: usize,
    extend: usize,
}

impl Steps {
    /// The steps and their unit. Costs count from a score of half a match for each letter.
    fn of(scores: Scores) -> (Self, i32) {
        fn gcd(one: i32, other: i32) -> i32 {
            if other == 0 {
                one
            } else {
                gcd(other, one % other)
            }
        }
        let scale = scores.scale();
        let mismatch = (scores.reward - scores.penalty) * scale;
        let extend = scores.gaps.extend * scale + scores.reward * scale / 2;
        let open = scores.gaps.open * scale + extend;
        let unit = gcd(mismatch, gcd(open, extend));
        let [mismatch, open, extend] = [mismatch, open, extend].map(|cost| (cost / unit) as usize);
        let steps = Self {
            mismatch,
            open,
            extend,
        };
        (steps, unit)
    }
}

#[derive(Default)]
pub struct Fronts {
    cells: Vec<Cell>,
    fronts: Vec<Front>,
    best_by_cost: Vec<i32>,
}

impl Fronts {
    pub fn extend(
        &mut self,
        pair: &mut RayPair,
        start: Half,
        scores: Scores,
        xdrop: i32,
        path: Option<&mut Path>,
    ) -> Half {
        let (steps, unit) = Steps::of(scores);
        let pruning = Pruning::new(scores.reward * scores.scale() / 2, unit, xdrop);
        let memory = steps.mismatch.max(steps.open);
        self.begin(start);
        let (mut best, mut best_cost, mut last_live) = (start, 0, 0);
        // A sequence's end bars the diagonals on its side.
        let (mut lowest, mut highest) = pair.band;
        let mut furthest = start.query + start.subject;
        for cost in 1.. {
            if cost > last_live + memory {
                break;
            }
            if path.is_none() {
                self.forget_before(cost.saturating_sub(memory));
            }
            let [mismatched, opened, extended] =
                [steps.mismatch, steps.open, steps.extend].map(|step| self.front(cost, step));
            let first = (opened.low.min(extended.low) - 1).min(mismatched.low);
            let last = (opened.high.max(extended.high) + 1).max(mismatched.high);
            let (first, last) = (first.max(lowest), last.min(highest));
            let mut front = Front {
                low: first,
                high: last,
                zero: self.cells.len() as isize - first as isize,
            };
            if first <= last {
                pair.load(furthest + 2, (first, last));
            }
            let least = pruning.least_progress(&self.best_by_cost);
            let (mut progress, mut leader) = (0, 0);
            for diagonal in first..=last {
                let (above, below) = (diagonal + 1, diagonal - 1);
                let from_above =
                    (self.cell(opened, above).pair).max(self.cell(extended, above).subject_only);
                let mut cell = Cell {
                    pair: UNREACHED,
                    query_only: (self.cell(opened, below).pair)
                        .max(self.cell(extended, below).query_only),
                    subject_only: from_above + i32::from(from_above != UNREACHED),
                };
                let subject = (self.cell(mismatched, diagonal).pair + 1)
                    .max(cell.query_only.max(cell.subject_only));
                let query = subject + diagonal;
                let outside = query > pair.query_length || subject > pair.subject_length;
                if subject < 0 || query + subject < least || outside {
                    front.low += i32::from(diagonal == front.low);
                    self.cells.push(if outside { EMPTY_CELL } else { cell });
                    continue;
                }
                front.high = diagonal;
                let length = pair.run(query, subject);
                best.longest.consider(query, subject, length);
                let (query, subject) = (query + length, subject + length);
                cell.pair = subject;
                self.cells.push(cell);
                if query + subject > progress {
                    (progress, leader) = (query + subject, diagonal);
                }
                if query == pair.query_length {
                    highest = diagonal - 1;
                }
                if subject == pair.subject_length {
                    (front.low, lowest) = (diagonal, diagonal + 1);
                }
            }
            // A gap goes on from a pruned point too, one letter at each cost.
            furthest = (furthest + 1).max(progress);
            let score = pruning.score(progress, cost);
            if score > best.score {
                (best.score, best_cost) = (score, cost);
                best.subject = (progress - leader) / 2;
                best.query = best.subject + leader;
            }
            self.best_by_cost.push(best.score);
            if front.low <= front.high {
                last_live = cost;
                self.fronts.push(front);
            } else {
                self.fronts.push(EMPTY_FRONT);
            }
        }
        if let Some(path) = path {
            self.walk_back(best, best_cost, steps, path);
        }
        best
    }

    fn begin(&mut self, start: Half) {
        self.cells.clear();
        self.cells.push(Cell {
            pair: start.subject,
            ..EMPTY_CELL
        });
        self.fronts.clear();
        self.fronts.push(Front {
            low: 0,
            high: 0,
            zero: 0,
        });
        self.best_by_cost.clear();
        self.best_by_cost.push(start.score);
    }

    /// Now and then, frees the cells of the fronts below `cost`.
    fn forget_before(&mut self, cost: usize) {
        if cost % 256 != 255 {
            return;
        }
        let kept = &mut self.fronts[cost..];
        if let Some(front) = kept.iter().find(|front| front.low <= front.high) {
            let dropped = front.zero + front.low as isize;
            self.cells.drain(..dropped as usize);
            kept.iter_mut().for_each(|front| front.zero -= dropped);
        }
    }

    /// The front one `step` cheaper than `cost`.
    #[inline]
    fn front(&self, cost: usize, step: usize) -> Front {
        let earlier = cost.checked_sub(step);
        earlier.map_or(EMPTY_FRONT, |cost| self.fronts[cost])
    }

    #[inline]
    fn cell(&self, front: Front, diagonal: i32) -> Cell {
        if (front.low..=front.high).contains(&diagonal) {
            self.cells[(front.zero + diagonal as isize) as usize]
        } else {
            EMPTY_CELL
        }
    }

    fn walk_back(&self, end: Half, mut cost: usize, steps: Steps, path: &mut Path) {
        let (mut diagonal, mut subject) = (end.query - end.subject, end.subject);
        let mut column = Column::Pair;
        while cost > 0 {
            if column == Column::Pair {
                let cell = self.cell(self.fronts[cost], diagonal);
                let mismatched = self.cell(self.front(cost, steps.mismatch), diagonal).pair;
                let from;
                if mismatched >= cell.query_only.max(cell.subject_only) {
                    (from, cost) = (mismatched, cost - steps.mismatch);
                } else if cell.query_only > cell.subject_only {
                    (from, column) = (cell.query_only, Column::QueryOnly);
                } else {
                    (from, column) = (cell.subject_only, Column::SubjectOnly);
                }
                path.push(Column::Pair, (subject - from) as usize);
                subject = from;
                continue;
            }
            path.push(column, 1);
            let extended = self.front(cost, steps.extend);
            let in_gap = if column == Column::QueryOnly {
                diagonal -= 1;
                self.cell(extended, diagonal).query_only
            } else {
                (diagonal, subject) = (diagonal + 1, subject - 1);
                self.cell(extended, diagonal).subject_only
            };
            if self.cell(self.front(cost, steps.open), diagonal).pair > in_gap {
                (column, cost) = (Column::Pair, cost - steps.open);
            } else {
                cost -= steps.extend;
            }
        }
        path.push(Column::Pair, subject as usize);
    }
}
