//! Greedy extension of DNA (Zhang, Schwartz, Wagner and Miller 2000).
//!
//! For each cost in turn, a front holds the furthest point that this cost reaches on each
//! diagonal. Matches are free, so the work grows with the differences, not with the length.
//! Only A, C, G and T match. The pruning and the ties are those of BLAST+.

mod affine;
mod checkpoints;
mod front;
mod linear;
mod rays;
#[cfg(test)]
pub(crate) mod tests;
mod tidy;

use crate::Path;
use crate::xdrop::{Direction, Extension};

use fearless_simd::{Level, dispatch};
use karlin_core::scoring::GapCosts;
pub use rays::Letters;
use rays::Rays;
use std::ops::RangeInclusive;
pub use tidy::tidy_gaps;

/// Marks a diagonal that a front does not reach. It is far behind any real point.
const UNREACHED: i32 = i32::MIN / 4;

/// Match and mismatch scores, and gap costs.
///
/// Gap costs of 0 and 0 stand for the linear cost `reward / 2 - penalty` per letter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scores {
    pub reward: i32,
    pub penalty: i32,
    pub gaps: GapCosts,
}

impl Scores {
    pub fn is_linear(&self) -> bool {
        self.gaps.open == 0 && self.gaps.extend == 0
    }

    /// The factor that makes half a match a whole number.
    pub(crate) fn scale(&self) -> i32 {
        1 + self.reward % 2
    }
}

/// What ends an extension.
#[derive(Clone, Debug)]
pub struct Limits {
    /// How far the score may fall below its best.
    pub xdrop: i32,
    /// The diagonals, as query minus subject position, that it keeps to. The origin's is one.
    pub diagonals: RangeInclusive<isize>,
}

/// A run of matches, by its distances from the origin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct MatchRun {
    query: i32,
    subject: i32,
    length: i32,
}

impl MatchRun {
    /// Becomes the given run if that is longer.
    #[inline(always)]
    fn consider(&mut self, query: i32, subject: i32, length: i32) {
        if length > self.length {
            *self = Self {
                query,
                subject,
                length,
            };
        }
    }
}

/// An extension in one direction. Its score is in scaled units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Half {
    score: i32,
    query: i32,
    subject: i32,
    /// The first of the longest runs that any front crossed.
    longest: MatchRun,
}

impl Half {
    /// The half that only follows `length` matches from the origin.
    fn of_matches(length: i32, scaled_reward: i32) -> Self {
        Self {
            score: length * scaled_reward,
            query: length,
            subject: length,
            longest: MatchRun {
                length,
                ..MatchRun::default()
            },
        }
    }

    /// The first half of the longest run, as far as it lies within this extension.
    fn half_of_longest(&self) -> MatchRun {
        let run = self.longest;
        let room = (self.query - run.query).min(self.subject - run.subject);
        if room <= 0 {
            return MatchRun::default();
        }
        let length = run.length.min(room) / 2;
        MatchRun { length, ..run }
    }
}

/// Scratch memory for greedy extensions.
pub struct Greedy {
    /// Without an instruction set, every front is computed by the plain twin.
    level: Option<Level>,
    rays: Rays,
    linear: linear::Fronts,
    affine: affine::Fronts,
}

impl Greedy {
    pub fn new(level: Level) -> Self {
        Self {
            level: Some(level),
            rays: Rays::default(),
            linear: linear::Fronts::default(),
            affine: affine::Fronts::default(),
        }
    }

    /// Names the query and the subject of the next calls of [`Self::score`], which then share work
    /// with earlier calls under the same names. Those must have had the same scores and limits.
    pub fn share_work(&mut self, sequences: Option<(u32, u32)>) {
        self.linear.checkpoints.set_sequences(sequences);
    }

    /// Extends both ways from `origin`, a point between letters. Also returns the middle of the
    /// longest run of matches, which is a safer origin for [`Self::trace`].
    pub fn score(
        &mut self,
        sequences: (&dyn Letters, &dyn Letters),
        origin: (usize, usize),
        scores: Scores,
        limits: &Limits,
    ) -> (Extension, (usize, usize)) {
        let [left, right] = [Direction::Left, Direction::Right]
            .map(|direction| self.half(sequences, origin, direction, scores, limits, None));
        let (before, after) = (left.half_of_longest(), right.half_of_longest());
        let middle = if after.length > before.length {
            (
                origin.0 + (after.query + after.length) as usize,
                origin.1 + (after.subject + after.length) as usize,
            )
        } else {
            (
                origin.0 - (before.query + before.length) as usize,
                origin.1 - (before.subject + before.length) as usize,
            )
        };
        (join(origin, left, right, scores), middle)
    }

    /// Extends both ways from `origin`, with the path.
    pub fn trace(
        &mut self,
        sequences: (&dyn Letters, &dyn Letters),
        origin: (usize, usize),
        scores: Scores,
        limits: &Limits,
    ) -> (Extension, Path) {
        let [(left, mut path), (right, inwards)] =
            [Direction::Left, Direction::Right].map(|direction| {
                let mut path = Path::default();
                let half = self.half(
                    sequences,
                    origin,
                    direction,
                    scores,
                    limits,
                    Some(&mut path),
                );
                (half, path)
            });
        path.extend(inwards.runs().iter().rev().copied());
        (join(origin, left, right, scores), path)
    }

    /// One direction; `path` gets the columns from the far end back to the origin.
    fn half(
        &mut self,
        sequences: (&dyn Letters, &dyn Letters),
        origin: (usize, usize),
        direction: Direction,
        scores: Scores,
        limits: &Limits,
        path: Option<&mut Path>,
    ) -> Half {
        let mut pair = self
            .rays
            .aim(sequences, origin, direction, &limits.diagonals);
        let start = Half::of_matches(pair.long_run(0, 0), scores.reward * scores.scale());
        if start.query == pair.query_length || start.subject == pair.subject_length {
            if let Some(path) = path {
                *path = Path::ungapped(start.query as usize);
            }
            return start;
        }
        let xdrop = limits.xdrop.saturating_mul(scores.scale());
        if scores.is_linear() {
            let (fronts, wide) = (&mut self.linear, self.level.is_some());
            dispatch!(self.level.unwrap_or(Level::baseline()), simd => {
                fronts.extend(wide.then_some(simd), &mut pair, start, scores, xdrop, path)
            })
        } else {
            self.affine.extend(&mut pair, start, scores, xdrop, path)
        }
    }
}

fn join(origin: (usize, usize), left: Half, right: Half, scores: Scores) -> Extension {
    Extension {
        score: (left.score + right.score) / scores.scale(),
        query: origin.0 - left.query as usize..origin.0 + right.query as usize,
        subject: origin.1 - left.subject as usize..origin.1 + right.subject as usize,
    }
}

/// The X-drop rule, in terms of how far a point has come: its query and subject offsets summed.
struct Pruning {
    /// What each letter passed adds to the score.
    half_match: i32,
    /// What each unit of cost takes from it.
    unit: i32,
    xdrop: i32,
    /// A front is held against the best of those that cost this much less.
    lag: usize,
}

impl Pruning {
    fn new(half_match: i32, unit: i32, xdrop: i32) -> Self {
        let lag = (xdrop.saturating_add(half_match) / unit) as usize + 1;
        Self {
            half_match,
            unit,
            xdrop,
            lag,
        }
    }

    /// The least progress of a live point, given the best score so far at each lower cost.
    #[inline]
    fn least_progress(&self, best_by_cost: &[i32]) -> i32 {
        let cost = best_by_cost.len();
        let best = cost.checked_sub(self.lag).map_or(0, |at| best_by_cost[at]);
        let needed = (best + self.unit * cost as i32 - self.xdrop).max(0);
        match self.half_match {
            1 => needed,
            step => (needed + step - 1) / step,
        }
    }

    #[inline]
    fn score(&self, progress: i32, cost: usize) -> i32 {
        progress * self.half_match - cost as i32 * self.unit
    }
}
