//! Extends a DNA word without gaps. It takes strides of eight bases while the X-drop cannot end it,
//! and then goes from mismatch to mismatch.

use super::strides::{STRIDE, STRIDES, Strides};
use crate::prepare::packed::Point;
use crate::prepare::packed::{Grid, LOW_BITS, SPAN, nonzero};
use karlin_core::scoring::Matrix;
use std::hint::select_unpredictable;

/// The scores of a batch's letters against packed bases.
pub(super) struct Scorer<'a> {
    pub letters: &'a [u8],
    pub matrix: &'a Matrix,
    pub reward: i32,
    pub penalty: i32,
    pub strides: Strides,
}

/// How many pairs of letters lie before a point on its diagonal, and from it on.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub left: usize,
    pub right: usize,
}

/// The score of an extension, and the pairs that it takes in on either side of its origin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Stretch {
    pub score: i32,
    pub left: usize,
    pub right: usize,
}

/// A walk away from the origin, and its best point so far.
#[derive(Default)]
struct Walk {
    steps: usize,
    sum: i32,
    best_steps: usize,
    best: i32,
}

impl Walk {
    #[inline(always)]
    fn advance(&mut self, steps: usize, score: i32) {
        self.steps += steps;
        self.sum += score;
        if self.sum > self.best {
            (self.best, self.best_steps) = (self.sum, self.steps);
        }
    }
}

impl Scorer<'_> {
    /// Extends to the left and then to the right, each until the score is more than `xdrop` below
    /// its best. Once the right side has gained, it also ends where the total turns negative.
    #[inline(always)]
    pub fn extend(&self, grid: Grid, origin: Point, room: Room, xdrop: i32) -> Stretch {
        let left = self.walk::<true>(grid, origin, room.left, |_| xdrop);
        let allowed = |best| {
            if best > 0 {
                xdrop.min(left.best + best)
            } else {
                xdrop
            }
        };
        let right = self.walk::<false>(grid, origin, room.right, allowed);
        Stretch {
            score: left.best + right.best,
            left: left.best_steps,
            right: right.best_steps,
        }
    }

    #[inline(always)]
    fn walk<const LEFT: bool>(
        &self,
        grid: Grid,
        origin: Point,
        room: usize,
        allowed_drop: impl Fn(i32) -> i32,
    ) -> Walk {
        let mut walk = Walk::default();
        while walk.steps < room {
            self.stride::<LEFT>(&mut walk, grid, origin, room, &allowed_drop);
            let (first, count) = (walk.steps, SPAN.min(room - walk.steps));
            let (difference, marks, wanted) = if LEFT {
                let at = origin.back(first);
                let marks = grid.marks.word_before(at.query);
                (
                    grid.difference_before(at),
                    marks,
                    !(u64::MAX << (2 * count)),
                )
            } else {
                let at = origin.ahead(first);
                let marks = grid.marks.word_at(at.query);
                (grid.difference_at(at), marks, !(u64::MAX >> (2 * count)))
            };
            let ambiguous = marks >> 1 & LOW_BITS;
            let mut events = (nonzero(difference) | ambiguous) & wanted;
            while events != 0 {
                let bit = if LEFT {
                    events.trailing_zeros()
                } else {
                    events.ilog2()
                };
                events ^= 1 << bit;
                let step = first + (if LEFT { bit } else { 62 - bit }) as usize / 2;
                walk.advance(step - walk.steps, (step - walk.steps) as i32 * self.reward);
                if ambiguous >> bit & 1 == 0 {
                    walk.steps += 1;
                    walk.sum += self.penalty;
                } else {
                    let at = if LEFT {
                        origin.back(step + 1)
                    } else {
                        origin.ahead(step)
                    };
                    let row = &self.matrix.rows[usize::from(self.letters[at.query])];
                    walk.advance(1, row[usize::from(grid.subject.base(at.subject))].into());
                }
                if walk.best - walk.sum > allowed_drop(walk.best) {
                    return walk;
                }
            }
            let matches = first + count - walk.steps;
            walk.advance(matches, matches as i32 * self.reward);
        }
        walk
    }

    /// Takes a walk on by whole strides, for as long as it is sure to survive them.
    #[inline(always)]
    fn stride<const LEFT: bool>(
        &self,
        walk: &mut Walk,
        grid: Grid,
        origin: Point,
        room: usize,
        allowed_drop: impl Fn(i32) -> i32,
    ) {
        while walk.steps + STRIDES * STRIDE < room {
            let at = if LEFT {
                origin.back(walk.steps)
            } else {
                origin.ahead(walk.steps)
            };
            let marks = if LEFT {
                grid.marks.word_before(at.query)
            } else {
                grid.marks.word_at(at.query)
            };
            if marks & !LOW_BITS != 0 {
                return;
            }
            // It never shrinks once the walk has gained.
            let allowed = allowed_drop(walk.best.max(1));
            for stride in self.strides.at::<LEFT>(grid, at) {
                if stride.fall.max(walk.best - walk.sum - stride.trough) > allowed {
                    return;
                }
                let (peak, peak_steps) = (
                    walk.sum + stride.peak,
                    walk.steps + stride.peak_steps as usize,
                );
                walk.best_steps =
                    select_unpredictable(peak > walk.best, peak_steps, walk.best_steps);
                walk.best = walk.best.max(peak);
                (walk.sum, walk.steps) = (walk.sum + stride.total, walk.steps + STRIDE);
            }
        }
    }

    /// Whether an extension by whole bytes of the subject reaches `least`. BLAST+ tries this first
    /// on words of 11 and more, and so passes over a few HSPs. Letters past an end mismatch.
    #[inline(always)]
    pub fn reaches_by_bytes(
        &self,
        grid: Grid,
        origin: Point,
        room: Room,
        xdrop: i32,
        least: i32,
    ) -> bool {
        let shift = origin.subject.wrapping_neg() % 4;
        let border = origin.ahead(shift);
        let mut total = 0;
        for (leftwards, room) in [(false, room.right - shift), (true, room.left + shift)] {
            let mut walk = Walk::default();
            while walk.steps < room && walk.best - walk.sum <= xdrop {
                let inside = 2 * (room - walk.steps).min(4);
                let (at, outside) = match leftwards {
                    true => (border.back(walk.steps + 4), 0xff << inside & 0xff),
                    false => (border.ahead(walk.steps), 0xff >> inside),
                };
                let mismatches =
                    nonzero(grid.difference_at(at) >> 56 | outside).count_ones() as i32;
                walk.advance(
                    4,
                    (4 - mismatches) * self.reward + mismatches * self.penalty,
                );
                if total + walk.best >= least {
                    return true;
                }
            }
            total += walk.best;
        }
        false
    }
}
