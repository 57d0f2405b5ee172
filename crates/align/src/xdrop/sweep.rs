//! The vector kernel: a stretch of rows within one window of diagonals.
//!
//! The window is striped: with `depth` vectors to a row, its diagonal `x` is lane `x / depth`
//! of vector `x % depth`. What runs along a row, the rightward gap and the running best, then
//! takes one pass down the vectors, a single scan across the lanes, and a second pass.
//! Cells are held relative to the best score so far, and 0 is dead.

use super::quadrant::Quadrant;
use crate::lanes::{Cell, Scan, ScoreTable, signed_greater, signed_max};
use fearless_simd::{Simd, prelude::*};

/// Where scores lie in a lane.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    /// The lowest live value. A dead cell with a pair's score added must stay below it.
    pub floor: i32,
    /// The value of the best score so far. A pair's score must fit above it.
    pub best: i32,
}

impl Scale {
    pub fn new<C: Cell>(xdrop: i32) -> Self {
        let floor = (C::LIMIT - xdrop - 1) / 2 + 1;
        let best = floor + xdrop;
        Self { floor, best }
    }

    /// Whether lanes hold a pair's score whose top byte is this.
    pub fn holds<C: Cell>(self, top_byte: i8) -> bool {
        (i32::from(top_byte) + 1) << (8 * (C::BYTES - 1)) <= self.floor
    }
}

/// A row of the window, and what the next row needs of it. The last two have a spare vector.
pub(super) struct Front<'a, V> {
    pub scores: &'a mut [V],
    /// The score with which a gap leaves each cell downwards.
    pub downward: &'a mut [V],
    /// The next row's letters. A 16-bit lane also holds its successor's, in the high byte.
    pub letters: &'a mut [V],
}

/// How far the extension has come.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    /// The last row filled.
    pub row: usize,
    pub best: i32,
    pub best_row: usize,
}

pub(super) enum Stop {
    /// No cell is left alive; the last row is not kept.
    Dead,
    /// A gap leaves the window; the rightward one does so with this value.
    Edge(i32),
    /// The rows asked for are filled.
    Done,
    /// A pair scores too much for the lanes, and the rows filled are void.
    Overflow,
}

/// Where the rows go: their cells, and the best score after each.
pub(super) struct Sink<'a, C> {
    pub cells: &'a mut [C],
    pub bases: &'a mut [i32],
}

/// Fills a row for each of `sink.bases`, or until the window no longer serves.
#[inline(always)]
pub(super) fn sweep<S: Simd, C: Cell>(
    simd: S,
    quadrant: &Quadrant,
    first_diagonal: isize,
    front: Front<C::Vector<S>>,
    progress: &mut Progress,
    sink: Sink<C>,
) -> Stop {
    let lanes = C::Vector::<S>::LEN;
    let scores = front.scores;
    let depth = scores.len();
    let (downward, letters) = (
        &mut front.downward[..depth + 1],
        &mut front.letters[..depth + 1],
    );

    let scale = Scale::new::<C>(quadrant.xdrop);
    let zero = C::splat(simd, 0);
    let extend = C::splat(simd, quadrant.gaps.extend);
    let open_extend = C::splat(simd, quadrant.gaps.open + quadrant.gaps.extend);
    let level = C::splat(simd, scale.best);
    let dead = C::splat(simd, scale.floor - 1);
    let fatal_drop = C::splat(simd, quadrant.xdrop + 1);
    let scan = Scan::<S, C>::new(simd, quadrant.gaps.extend * depth as i32);
    let first_lane = C::Vector::<S>::from_fn(simd, |lane| C::of(-i32::from(lane == 0)));
    let last_lane = C::Vector::<S>::from_fn(simd, |lane| C::of(-i32::from(lane == lanes - 1)));

    // Copies, which the stores below cannot alias.
    let (quadrant, mut now) = (*quadrant, *progress);
    let mut peaks = S::i8s::splat(simd, i8::MIN);
    let mut stop = Stop::Done;
    let mut cells = sink.cells;
    for base in sink.bases {
        now.row += 1;
        let pairs = ScoreTable::new::<C>(simd, quadrant.scores(now.row));
        peaks = peaks.max(pairs.high.peaks());

        let newest = now.row as isize + first_diagonal + (depth * lanes) as isize;
        let newest = C::Vector::<S>::splat(simd, quadrant.lane_letters::<C>(newest));
        letters[depth] = letters[0].slide::<1>(newest);
        downward[depth] = downward[0].slide::<1>(zero);
        let (mut rightward, mut highest) = (zero, zero);
        let mut k = 0;
        while k + C::BYTES <= depth {
            let paired = pairs.look_up::<C>(letters[k]);
            for &paired in &paired[..C::BYTES] {
                letters[k] = letters[k + 1];
                let from_above = downward[k + 1];
                let score = signed_max(scores[k] + paired, from_above);
                let opened = score.saturating_sub(open_extend);
                scores[k] = score.max(rightward);
                highest = highest.max(score);
                rightward = rightward.saturating_sub(extend).max(opened);
                // A gap to the right and then down scores the same as down and then right.
                downward[k] = from_above.saturating_sub(extend).max(opened);
                k += 1;
            }
        }

        let mut from_left = scan.before(rightward);
        let row;
        (row, cells) = std::mem::take(&mut cells).split_at_mut(depth * lanes);
        let row = scores.iter_mut().zip(row.chunks_exact_mut(lanes));
        if signed_greater(highest, level).any_true() {
            let (running, highest) = scan.unfaded(highest);
            let mut running = running.max(level);
            let gain = highest - level;
            for ((cell, kept), downward) in row.zip(&mut *downward) {
                let score = cell.max(from_left);
                let live = signed_greater(score, running - fatal_drop);
                running = running.max(*cell);
                from_left = from_left.saturating_sub(extend);
                *cell = live.select(score - gain, zero);
                cell.store_slice(kept);
                *downward = downward.saturating_sub(gain);
            }
            rightward = rightward.max(from_left).saturating_sub(gain);
            now.best = now.best.wrapping_add(gain[0].into());
            now.best_row = now.row;
        } else if signed_greater(highest, dead).any_true() {
            for (cell, kept) in row {
                let score = cell.max(from_left);
                from_left = from_left.saturating_sub(extend);
                *cell = signed_greater(score, dead).select(score, zero);
                cell.store_slice(kept);
            }
            rightward = rightward.max(from_left);
        } else {
            stop = Stop::Dead;
            break;
        }

        *base = now.best;
        let leaving = downward[0] & first_lane | rightward & last_lane;
        if signed_greater(leaving, dead).any_true() {
            stop = Stop::Edge(rightward[lanes - 1].into());
            break;
        }
    }
    *progress = now;
    if scale.holds::<C>(peaks.reduce_max()) {
        stop
    } else {
        Stop::Overflow
    }
}
