//! The vector kernel: a stretch of rows within one window of diagonals.
//!
//! The window is striped: with `depth` vectors to a row, its diagonal `x` is lane `x / depth`
//! of vector `x % depth`. What runs along a row, the rightward gap and the running best, then
//! takes one pass down the vectors, a single scan across the lanes, and a second pass.
//! Cells are held relative to the best score so far, and 0 is dead. No branch depends on
//! the scores but the one that ends the stretch.

use super::table::Table;
use crate::lanes::{Cell, Scan, ScoreTable, signed_greater, signed_max};
use fearless_simd::{Simd, prelude::*};

/// Where scores lie in a lane.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    /// The lowest live value. A dead cell with a pair's score added must stay below it.
    pub floor: i32,
    /// The value of the best score so far. Two pairs' scores must fit above it.
    pub best: i32,
}

impl Scale {
    pub fn new<C: Cell>(xdrop: i32) -> Self {
        let floor = (C::LIMIT - xdrop - 1) / 3 + 1;
        let best = floor + xdrop;
        Self { floor, best }
    }

    /// Whether lanes hold a pair's score whose top byte is this.
    pub fn holds<C: Cell>(self, top_byte: i8) -> bool {
        (i32::from(top_byte) + 1) << (8 * (C::BYTES - 1)) <= self.floor
    }
}

/// A row of the window, and what the next row needs of it.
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
    /// By how much the last row raised `best`; its cells are relative to the best before.
    pub gain: i32,
}

pub(super) enum Stop {
    /// No cell is left alive.
    Dead,
    /// A gap leaves the window; the rightward one does so with this value.
    Edge(i32),
    /// The rows asked for are filled.
    Done,
    /// A pair scores too much for the lanes, and the rows filled are void.
    Overflow,
}

/// Where the rows go: their cells, and the best score before each.
pub(super) struct Sink<'a, C> {
    pub cells: &'a mut [C],
    pub bases: &'a mut [i32],
}

/// Fills a row for each of `sink.bases`, or until the window no longer serves.
#[inline(always)]
pub(super) fn sweep<S: Simd, C: Cell>(
    simd: S,
    table: &Table,
    first_diagonal: isize,
    front: Front<C::Vector<S>>,
    progress: &mut Progress,
    sink: Sink<C>,
) -> Stop {
    let lanes = C::Vector::<S>::LEN;
    let scores = front.scores;
    let depth = scores.len();
    let (downward, letters) = (&mut front.downward[..depth], &mut front.letters[..depth]);

    let scale = Scale::new::<C>(table.xdrop);
    let zero = C::splat(simd, 0);
    let extend = C::splat(simd, table.gaps.extend);
    let open_extend = C::splat(simd, table.gaps.open + table.gaps.extend);
    let level = C::splat(simd, scale.best);
    let fatal_drop = C::splat(simd, table.xdrop + 1);
    let scan = Scan::<S, C>::new(simd, table.gaps.extend * depth as i32);
    let first_lane = C::Vector::<S>::from_fn(simd, |lane| C::of(-i32::from(lane == 0)));
    let last_lane = C::Vector::<S>::from_fn(simd, |lane| C::of(-i32::from(lane == lanes - 1)));

    let mut now = *progress;
    let mut gain = C::splat(simd, now.gain);
    let mut peaks = S::i8s::splat(simd, i8::MIN);
    let mut stop = Stop::Done;
    let mut cells = sink.cells;
    for base in sink.bases {
        now.row += 1;
        let pairs = ScoreTable::new::<C>(simd, table.scores(now.row));
        peaks = peaks.max(pairs.high.peaks());

        let newest = now.row as isize + first_diagonal + (depth * lanes) as isize;
        let newest = C::Vector::<S>::splat(simd, table.lane_letters::<C>(newest));
        let wrapped_letters = letters[0].slide::<1>(newest);
        let wrapped_downward = downward[0].slide::<1>(zero);
        let fall = extend + gain;
        let (mut rightward, mut highest) = (zero, zero);
        for group in 0..depth / C::BYTES {
            let paired = pairs.look_up::<C>(letters[group * C::BYTES]);
            for (part, &paired) in paired[..C::BYTES].iter().enumerate() {
                let k = group * C::BYTES + part;
                let from_above;
                (from_above, letters[k]) = if k + 1 < depth {
                    (downward[k + 1], letters[k + 1])
                } else {
                    (wrapped_downward, wrapped_letters)
                };
                let score = signed_max(scores[k] + paired, from_above).saturating_sub(gain);
                let opened = score.saturating_sub(open_extend);
                scores[k] = score.max(rightward);
                highest = highest.max(score);
                rightward = rightward.saturating_sub(extend).max(opened);
                // A gap to the right and then down scores the same as down and then right.
                downward[k] = from_above.saturating_sub(fall).max(opened);
            }
        }

        let mut from_left = scan.before(rightward);
        let (running, highest) = scan.unfaded(highest);
        let mut running = running.max(level);
        gain = highest.saturating_sub(level);
        let row;
        (row, cells) = std::mem::take(&mut cells).split_at_mut(depth * lanes);
        for (cell, kept) in scores.iter_mut().zip(row.chunks_exact_mut(lanes)) {
            let score = cell.max(from_left);
            let live = signed_greater(score, running - fatal_drop);
            running = running.max(*cell);
            from_left = from_left.saturating_sub(extend);
            *cell = live.select(score, zero);
            cell.store_slice(kept);
        }

        *base = now.best;
        let highest: i32 = highest[0].into();
        now.gain = (highest - scale.best).max(0);
        now.best = now.best.wrapping_add(now.gain);
        now.best_row = std::hint::select_unpredictable(now.gain > 0, now.row, now.best_row);
        if highest < scale.floor {
            stop = Stop::Dead;
            break;
        }
        let rightward = rightward.max(from_left);
        let leaving = downward[0] & first_lane | rightward & last_lane;
        if signed_greater(leaving, level - fatal_drop).any_true() {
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
