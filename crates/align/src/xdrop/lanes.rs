//! The vector extension: keeps a window of diagonals over the live cells, and has it swept.

use super::quadrant::{Quadrant, Reach};
use super::record::{Record, Stretch, Window};
use super::sweep::{Front, Progress, Scale, Sink, Stop, sweep};
use crate::Path;
use crate::lanes::{Cell, signed_greater};
use fearless_simd::{Simd, prelude::*};
use karlin_core::scoring::GapCosts;
use std::ops::Range;

/// Rows to a sweep. Without a path, no more than these are kept.
const STRETCH_ROWS: usize = 128;

/// Scratch memory for lanes of type `C`.
#[derive(Default)]
pub(super) struct DiagonalWindow<C> {
    /// The parts of a [`Front`], between sweeps.
    scores: Vec<C>,
    downward: Vec<C>,
    letters: Vec<C>,
    /// The cost of reaching each cell of row 0, and the gap costs and depth that it is for.
    first_row: Vec<C>,
    first_row_key: Option<(GapCosts, usize)>,
    /// Scores and downward gaps in the order of their diagonals, while the depth changes.
    unstriped: Vec<[C; 2]>,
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

impl<C: Cell> DiagonalWindow<C> {
    /// As the plain `fill`, or `None` if the scores do not fit the lanes.
    #[inline(always)]
    pub fn fill<S: Simd>(
        &mut self,
        simd: S,
        quadrant: &Quadrant,
        path: Option<&mut Path>,
    ) -> Option<Reach> {
        let scale = Scale::new::<C>(quadrant.xdrop);
        if !scale.holds::<C>(1) {
            return None;
        }
        let mut window = self.start(simd, quadrant, scale);
        let mut progress = Progress::default();
        let mut best = Reach::default();
        let mut used = 0;
        self.record.stretches.clear();
        at_least(&mut self.record.bases, 1)[0] = 0;
        loop {
            let first_row = progress.row;
            let rows = STRETCH_ROWS.min(quadrant.height - first_row);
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
                quadrant,
                stretch,
                first_base..first_base + rows,
                &mut progress,
            );
            if matches!(stop, Stop::Overflow) {
                return None;
            }
            if progress.best_row > first_row {
                best = Reach {
                    score: progress.best,
                    query: progress.best_row,
                    subject: self.first_column_with(simd, stretch, progress.best_row, scale.best),
                };
            }
            if path.is_some() {
                self.record.stretches.push(stretch);
                used = start + (progress.row - first_row + 1) * window.width();
            }
            window = match stop {
                _ if progress.row == quadrant.height => break,
                Stop::Edge(rightward) => {
                    self.follow(simd, quadrant, window, progress.row, Some(rightward))
                }
                Stop::Done => self.follow(simd, quadrant, window, progress.row, None),
                _ => break,
            };
        }
        if let Some(path) = path {
            self.record.walk_back(quadrant, scale.best, best, path);
        }
        Some(best)
    }

    /// Lays out row 0, with the corner in the middle of a window that any one gap stays in.
    #[inline(always)]
    fn start<S: Simd>(&mut self, simd: S, quadrant: &Quadrant, scale: Scale) -> Window {
        let lanes = C::Vector::<S>::LEN;
        let gaps = quadrant.gaps;
        let depth = depth_for::<C>(2 * quadrant.longest_gap() + 2, lanes);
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
        self.load_letters(quadrant, window, 1, lanes / 2 + 1 - C::BYTES..lanes);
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

    /// Loads the letters of `row` into some of the lanes.
    #[inline(always)]
    fn load_letters(
        &mut self,
        quadrant: &Quadrant,
        window: Window,
        row: usize,
        lanes: Range<usize>,
    ) {
        let letters = at_least(&mut self.letters, window.width());
        for (k, vector) in letters.chunks_exact_mut(window.lanes).enumerate() {
            let mut column =
                window.first_diagonal + (row + k + lanes.start * window.depth) as isize;
            for lane in &mut vector[lanes.clone()] {
                *lane = quadrant.lane_letters::<C>(column);
                column += window.depth as isize;
            }
        }
    }

    /// Narrow windows get a kernel of their own depth, which keeps them in registers.
    #[inline(always)]
    fn sweep<S: Simd>(
        &mut self,
        simd: S,
        quadrant: &Quadrant,
        stretch: Stretch,
        bases: Range<usize>,
        progress: &mut Progress,
    ) -> Stop {
        // Each costs compile time, so only windows of up to 128 diagonals, the usual ones, do.
        macro_rules! at_depths {
            ($($depth:literal: $when:expr),+) => {
                match stretch.window.depth {
                    $($depth if const { $depth * C::Vector::<S>::LEN <= 128 && $when } => {
                        self.sweep_at::<S, $depth>(simd, quadrant, stretch, bases, progress)
                    })+
                    _ => self.sweep_at::<S, 0>(simd, quadrant, stretch, bases, progress),
                }
            };
        }
        at_depths!(1: C::BYTES == 1, 2: C::BYTES == 1, 3: C::BYTES == 1, 4: C::BYTES == 1, 8: C::Vector::<S>::LEN == 16 && C::BYTES == 2)
    }

    /// A `DEPTH` of 0 stands for any.
    #[inline(never)]
    fn sweep_at<S: Simd, const DEPTH: usize>(
        &mut self,
        simd: S,
        quadrant: &Quadrant,
        stretch: Stretch,
        bases: Range<usize>,
        progress: &mut Progress,
    ) -> Stop {
        simd.vectorize(
            #[inline(always)]
            || {
                let lanes = C::Vector::<S>::LEN;
                let zero = C::splat(simd, 0);
                let (mut fixed, mut any);
                let (depth, vectors): (_, &mut [_]) = if DEPTH > 0 {
                    fixed = [[zero; DEPTH]; 5];
                    (DEPTH, fixed.as_flattened_mut())
                } else {
                    any = vec![zero; 3 * stretch.window.depth + 2];
                    (stretch.window.depth, &mut any)
                };
                let (scores, rest) = vectors.split_at_mut(depth);
                let (downward, letters) = rest.split_at_mut(depth + 1);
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
                    quadrant,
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

    /// The first and the last live diagonal, counted from the window's first.
    #[inline(always)]
    fn live_span<S: Simd>(&self, simd: S, window: Window) -> (usize, usize) {
        let (mut first, mut last) = (usize::MAX, 0);
        let vectors = self.scores[..window.width()].chunks_exact(C::Vector::<S>::LEN);
        for (k, vector) in vectors.enumerate() {
            let scores = C::Vector::<S>::from_slice(simd, vector);
            let live = signed_greater(scores, C::splat(simd, 0)).to_bitmask();
            first = first.min(live.trailing_zeros() as usize * window.depth + k);
            last = last.max((live | 1).ilog2() as usize * window.depth + k);
        }
        (first, last)
    }

    /// Centres the window on the live cells of `row`. After a stop at the edge it only grows,
    /// and takes in the rest of the gap that left it with the value `rightward`.
    #[inline(always)]
    fn follow<S: Simd>(
        &mut self,
        simd: S,
        quadrant: &Quadrant,
        old: Window,
        row: usize,
        rightward: Option<i32>,
    ) -> Window {
        let floor = Scale::new::<C>(quadrant.xdrop).floor;
        let (first, mut last) = self.live_span(simd, old);
        let tail = (floor..=rightward.unwrap_or(0))
            .rev()
            .step_by(quadrant.gaps.extend as usize);
        if !(floor..=rightward.unwrap_or(0)).is_empty() {
            last = old.width() + tail.clone().count() - 1;
        }
        let span = last + 1 - first;
        // With less room to spare, the window would soon have to move again.
        let needed = depth_for::<C>(span + 4 + 2 * old.depth, C::Vector::<S>::LEN);
        let depth = needed.max(if rightward.is_some() { old.depth } else { 0 });
        let shift = first as isize - ((depth * old.lanes - span) / 2) as isize;
        let new = if depth == old.depth {
            self.slide(
                simd,
                quadrant,
                old,
                row,
                (shift + depth as isize / 2).div_euclid(depth as isize),
            )
        } else {
            self.restripe(quadrant, old, row, depth, shift)
        };
        for (diagonal, value) in (old.first_diagonal + old.width() as isize..).zip(tail) {
            let place = new.place(diagonal).expect("the window spans the gap");
            self.scores[place] = C::of(value);
        }
        new
    }

    /// Moves the window by whole lanes.
    #[inline(always)]
    fn slide<S: Simd>(
        &mut self,
        simd: S,
        quadrant: &Quadrant,
        old: Window,
        row: usize,
        by: isize,
    ) -> Window {
        let lanes = C::Vector::<S>::LEN;
        let by = by.clamp(-(lanes as isize), lanes as isize);
        let sources = S::u8s::from_fn(simd, |byte| byte as u8) + (by * C::BYTES as isize) as u8;
        for part in [&mut self.scores, &mut self.downward, &mut self.letters] {
            for vector in part[..old.width()].chunks_exact_mut(lanes) {
                let moved = C::Vector::<S>::from_slice(simd, vector).swizzle_dyn_precise(sources);
                moved.store_slice(vector);
            }
        }
        let first_diagonal = old.first_diagonal + by * old.depth as isize;
        let new = Window {
            first_diagonal,
            ..old
        };
        let count = by.unsigned_abs();
        let fresh = if by < 0 {
            0..count
        } else {
            lanes - count..lanes
        };
        self.load_letters(quadrant, new, row + 1, fresh);
        new
    }

    fn restripe(
        &mut self,
        quadrant: &Quadrant,
        old: Window,
        row: usize,
        depth: usize,
        shift: isize,
    ) -> Window {
        let first_diagonal = old.first_diagonal + shift;
        let new = Window {
            first_diagonal,
            depth,
            ..old
        };
        let flat = at_least(&mut self.unstriped, old.width());
        let vectors = self
            .scores
            .chunks_exact(old.lanes)
            .zip(self.downward.chunks_exact(old.lanes));
        for (k, (scores, downward)) in vectors.take(old.depth).enumerate() {
            for (lane, (&score, &gap)) in scores.iter().zip(downward).enumerate() {
                flat[lane * old.depth + k] = [score, gap];
            }
        }
        let scores = at_least(&mut self.scores, new.width()).chunks_exact_mut(new.lanes);
        let downward = at_least(&mut self.downward, new.width()).chunks_exact_mut(new.lanes);
        for (k, (scores, downward)) in scores.zip(downward).enumerate() {
            for (lane, (score, gap)) in scores.iter_mut().zip(downward).enumerate() {
                let offset = (lane * depth + k).wrapping_add_signed(shift);
                [*score, *gap] = flat.get(offset).copied().unwrap_or_default();
            }
        }
        self.load_letters(quadrant, new, row + 1, 0..new.lanes);
        new
    }
}
