//! The vector extension: keeps a window of diagonals over the live cells, and has it swept.

use super::record::{Record, Stretch, Window};
use super::sweep::{Front, Progress, Scale, Sink, Stop, sweep};
use super::{Reach, table::Table};
use crate::Path;
use crate::lanes::{Cell, signed_greater};
use fearless_simd::{Simd, prelude::*};
use karlin_core::scoring::GapCosts;

/// Rows to a sweep. Without a path, no more than these are kept.
const STRETCH_ROWS: usize = 128;

/// Spare diagonals in a new window, so that the live cells take a while to leave it.
const MARGIN: usize = 16;

/// Scratch memory for lanes of type `C`.
#[derive(Default)]
pub(super) struct Band<C> {
    /// The parts of a [`Front`], between sweeps.
    scores: Vec<C>,
    downward: Vec<C>,
    letters: Vec<C>,
    /// The cost of reaching each cell of row 0, and the gap costs and depth that it is for.
    first_row: Vec<C>,
    first_row_key: Option<(GapCosts, usize)>,
    /// Scores and downward gaps in the order of their diagonals, while the window moves.
    unstriped: [Vec<C>; 2],
    record: Record<C>,
}

fn at_least<T: Copy + Default>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    if buffer.len() < length {
        buffer.resize(length, T::default());
    }
    &mut buffer[..length]
}

/// 16-bit lanes look their scores up two vectors at a time.
fn depth_for<C: Cell>(diagonals: usize, lanes: usize) -> usize {
    diagonals.div_ceil(lanes).next_multiple_of(C::BYTES)
}

impl<C: Cell> Band<C> {
    /// As the plain `fill`, or `None` if the scores do not fit the lanes.
    #[inline(always)]
    pub fn fill<S: Simd>(
        &mut self,
        simd: S,
        table: &Table,
        path: Option<&mut Path>,
    ) -> Option<Reach> {
        let scale = Scale::new::<C>(table.xdrop);
        if !scale.holds::<C>(1) {
            return None;
        }
        let mut window = self.start(simd, table, scale);
        let mut progress = Progress::default();
        let mut best = Reach::default();
        let mut used = 0;
        self.record.stretches.clear();
        at_least(&mut self.record.bases, 1)[0] = 0;
        loop {
            let first_row = progress.row;
            let rows = STRETCH_ROWS.min(table.height - first_row);
            let size = (rows + 1) * window.width();
            let cells = &mut at_least(&mut self.record.cells, used + size + window.lanes)[used..];
            let start = used + cells.as_ptr().align_offset(S::u8s::LEN) % window.lanes;
            let stretch = Stretch {
                window,
                first_row,
                start,
            };
            let first_base = if path.is_some() { first_row + 1 } else { 0 };
            at_least(&mut self.record.bases, first_base + rows);

            let stop = self.sweep(
                simd,
                table,
                stretch,
                first_base..first_base + rows,
                &mut progress,
            );
            if matches!(stop, Stop::Overflow) {
                return None;
            }
            if progress.best_row > first_row {
                let base = self.record.bases[first_base + progress.best_row - first_row - 1];
                let value = scale.best + progress.best - base;
                best = Reach {
                    score: progress.best,
                    query: progress.best_row,
                    subject: self.first_column_with(simd, stretch, progress.best_row, value),
                };
            }
            if path.is_some() {
                self.record.stretches.push(stretch);
                used = start + (progress.row - first_row + 1) * window.width();
            }
            window = match stop {
                _ if progress.row == table.height => break,
                Stop::Edge(rightward) => self.moved(table, window, progress, rightward),
                Stop::Done if self.is_loose(simd, window) => self.moved(table, window, progress, 0),
                Stop::Done => window,
                _ => break,
            };
        }
        if let Some(path) = path {
            self.record.walk_back(table, scale.best, best, path);
        }
        Some(best)
    }

    /// Lays out row 0, with the corner in the middle of a window that any one gap stays in.
    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, table: &Table, scale: Scale) -> Window {
        let lanes = C::Vector::<S>::LEN;
        let gaps = table.gaps;
        let depth = depth_for::<C>(2 * table.longest_gap() + 2, lanes);
        let window = Window {
            first_diagonal: -((depth * lanes / 2) as isize),
            depth,
            lanes,
        };
        if self.first_row_key != Some((gaps, depth)) {
            self.price_first_row(gaps, window);
        }
        let width = window.width();
        let scores = at_least(&mut self.scores, width).chunks_exact_mut(lanes);
        let downward = at_least(&mut self.downward, width).chunks_exact_mut(lanes);
        for ((cost, scores), downward) in
            self.first_row.chunks_exact(lanes).zip(scores).zip(downward)
        {
            let score =
                C::splat(simd, scale.best).saturating_sub(C::Vector::<S>::from_slice(simd, cost));
            let live = signed_greater(score, C::splat(simd, scale.floor + gaps.extend - 1));
            let score = live.select(score, C::splat(simd, 0));
            score.store_slice(scores);
            score
                .saturating_sub(C::splat(simd, gaps.open + gaps.extend))
                .store_slice(downward);
        }
        self.load_letters(table, window, 1, lanes / 2 + 1 - C::BYTES);
        window
    }

    #[cold]
    fn price_first_row(&mut self, gaps: GapCosts, window: Window) {
        self.first_row_key = Some((gaps, window.depth));
        self.first_row.clear();
        self.first_row.extend((0..window.width()).map(|place| {
            let offset = place % window.lanes * window.depth + place / window.lanes;
            C::of(match offset as i32 + window.first_diagonal as i32 {
                ..0 => C::LIMIT,
                0 => 0,
                column => (gaps.open + column * gaps.extend).min(C::LIMIT),
            })
        }));
    }

    /// Loads the letters of `row`, from `first_lane` on.
    #[inline(always)]
    fn load_letters(&mut self, table: &Table, window: Window, row: usize, first_lane: usize) {
        let letters = at_least(&mut self.letters, window.width());
        for (k, vector) in letters.chunks_exact_mut(window.lanes).enumerate() {
            let mut column = window.first_diagonal + (row + k + first_lane * window.depth) as isize;
            for lane in &mut vector[first_lane..] {
                *lane = table.lane_letters::<C>(column);
                column += window.depth as isize;
            }
        }
    }

    /// Narrow windows get a kernel of their own depth, which keeps them in registers.
    #[inline(always)]
    fn sweep<S: Simd>(
        &mut self,
        simd: S,
        table: &Table,
        stretch: Stretch,
        bases: std::ops::Range<usize>,
        progress: &mut Progress,
    ) -> Stop {
        match (C::BYTES, stretch.window.depth) {
            (1, 1) => self.sweep_at::<S, 1>(simd, table, stretch, bases, progress),
            (1, 2) => self.sweep_at::<S, 2>(simd, table, stretch, bases, progress),
            (1, 3) => self.sweep_at::<S, 3>(simd, table, stretch, bases, progress),
            (1, 4) => self.sweep_at::<S, 4>(simd, table, stretch, bases, progress),
            _ => self.sweep_at::<S, 0>(simd, table, stretch, bases, progress),
        }
    }

    /// A `DEPTH` of 0 stands for any.
    #[inline(never)]
    fn sweep_at<S: Simd, const DEPTH: usize>(
        &mut self,
        simd: S,
        table: &Table,
        stretch: Stretch,
        bases: std::ops::Range<usize>,
        progress: &mut Progress,
    ) -> Stop {
        simd.vectorize(
            #[inline(always)]
            || {
                let lanes = C::Vector::<S>::LEN;
                let zero = C::splat(simd, 0);
                let (mut fixed, mut any);
                let (depth, vectors): (_, &mut [_]) = if DEPTH > 0 {
                    fixed = [[zero; DEPTH]; 3];
                    (DEPTH, fixed.as_flattened_mut())
                } else {
                    any = vec![zero; 3 * stretch.window.depth];
                    (stretch.window.depth, &mut any)
                };
                let (scores, rest) = vectors.split_at_mut(depth);
                let (downward, letters) = rest.split_at_mut(depth);
                let (copy, cells) = self.record.cells[stretch.start..].split_at_mut(depth * lanes);
                for k in 0..depth {
                    let part = k * lanes..(k + 1) * lanes;
                    scores[k] = SimdBase::from_slice(simd, &self.scores[part.clone()]);
                    downward[k] = SimdBase::from_slice(simd, &self.downward[part.clone()]);
                    letters[k] = SimdBase::from_slice(simd, &self.letters[part.clone()]);
                    scores[k].store_slice(&mut copy[part]);
                }
                let front = Front {
                    scores,
                    downward,
                    letters,
                };
                let bases = &mut self.record.bases[bases];
                let first_diagonal = stretch.window.first_diagonal;
                let stop = sweep::<S, C>(
                    simd,
                    table,
                    first_diagonal,
                    front,
                    progress,
                    Sink { cells, bases },
                );
                for k in 0..depth {
                    let part = k * lanes..(k + 1) * lanes;
                    scores[k].store_slice(&mut self.scores[part.clone()]);
                    downward[k].store_slice(&mut self.downward[part.clone()]);
                    letters[k].store_slice(&mut self.letters[part]);
                }
                stop
            },
        )
    }

    #[inline(always)]
    fn first_column_with<S: Simd>(
        &self,
        simd: S,
        stretch: Stretch,
        row: usize,
        value: i32,
    ) -> usize {
        let window = stretch.window;
        let start = stretch.start + (row - stretch.first_row) * window.width();
        let cells = &self.record.cells[start..start + window.width()];
        let mut offset = usize::MAX;
        for (k, vector) in cells.chunks_exact(C::Vector::<S>::LEN).enumerate() {
            let equal = C::Vector::<S>::from_slice(simd, vector).simd_eq(C::splat(simd, value));
            offset = offset.min(equal.to_bitmask().trailing_zeros() as usize * window.depth + k);
        }
        (row + offset).wrapping_add_signed(window.first_diagonal)
    }

    /// Whether the live cells would fit a window of less depth.
    #[inline(always)]
    fn is_loose<S: Simd>(&self, simd: S, window: Window) -> bool {
        let mut any = C::splat(simd, 0);
        for vector in self.scores[..window.width()].chunks_exact(C::Vector::<S>::LEN) {
            any |= C::Vector::<S>::from_slice(simd, vector);
        }
        let live = signed_greater(any, C::splat(simd, 0)).to_bitmask();
        let span = (u64::BITS - live.leading_zeros() - live.trailing_zeros()) as usize;
        depth_for::<C>(span * window.depth + MARGIN, window.lanes) < window.depth
    }

    /// Centres a new window on the live cells, with those of a gap that left the old one.
    fn moved(&mut self, table: &Table, old: Window, progress: Progress, rightward: i32) -> Window {
        let floor = Scale::new::<C>(table.xdrop).floor + progress.gain;
        for (flat, striped) in self
            .unstriped
            .iter_mut()
            .zip([&self.scores, &self.downward])
        {
            flat.resize(old.width(), C::default());
            for (k, vector) in striped[..old.width()].chunks_exact(old.lanes).enumerate() {
                for (cell, &value) in flat[k..].iter_mut().step_by(old.depth).zip(vector) {
                    *cell = value;
                }
            }
        }
        let tail = (floor..=rightward)
            .rev()
            .step_by(table.gaps.extend as usize);
        self.unstriped[0].extend(tail.map(C::of));

        let live = |cell: &C| *cell != C::default();
        let first = self.unstriped[0].iter().position(live).unwrap_or(0);
        let span = self.unstriped[0].iter().rposition(live).unwrap_or(0) + 1 - first;
        let depth = depth_for::<C>(span + MARGIN, old.lanes);
        let shift = first as isize - ((depth * old.lanes - span) / 2) as isize;
        let new = Window {
            first_diagonal: old.first_diagonal + shift,
            depth,
            ..old
        };
        for (flat, striped) in self
            .unstriped
            .iter()
            .zip([&mut self.scores, &mut self.downward])
        {
            for (k, vector) in at_least(striped, new.width())
                .chunks_exact_mut(new.lanes)
                .enumerate()
            {
                for (lane, cell) in vector.iter_mut().enumerate() {
                    let offset = (lane * depth + k).wrapping_add_signed(shift);
                    *cell = flat.get(offset).copied().unwrap_or_default();
                }
            }
        }
        self.load_letters(table, new, progress.row + 1, 0);
        new
    }
}
