//! The loose bound: a subject in each bit of a vector.
//!
//! With linear gaps, a score is half a match for each letter passed, less one unit for each
//! edit. Edit distances of neighbouring cells differ by at most 1, so a cell is a few logical
//! operations. Scores themselves are only summed up on every [`BLOCK`]th row, where alignments
//! may start and end. The bound adds what one can gain by starting and ending in between.

use super::planes::{PLANES, Planes};
use super::{Aligned, Band, SWEEP, frame};
use crate::greedy::Scores;
use fearless_simd::{Simd, prelude::*};

const BLOCK: usize = 16;
/// A row's scores, in units, are signed numbers of this many bits.
const SCORE_BITS: usize = 6;
/// A lane whose score passes this is moved down. One block adds at most 8 to it.
const TOP: i32 = 23;
const SHIFT_BITS: usize = 20;

/// A number in each bit of a vector, lowest digit first.
#[derive(Clone, Copy)]
struct Counter<S: Simd, const BITS: usize>([S::u8s; BITS]);

impl<S: Simd, const BITS: usize> Counter<S, BITS> {
    /// Adds 1 in the lanes of `up` and takes 1 in those of `down`; none is in both.
    #[inline(always)]
    fn step(&mut self, up: S::u8s, down: S::u8s) {
        let mut carry = up | down;
        for digit in &mut self.0 {
            (*digit, carry) = (*digit ^ carry, carry & (*digit ^ down));
        }
    }

    #[inline(always)]
    fn negative(&self) -> S::u8s {
        self.0[BITS - 1]
    }
}

/// The lanes in which the edit distance rises from one cell to the next, and those in which it
/// falls.
#[derive(Clone, Copy)]
struct Slope<S: Simd> {
    rises: S::u8s,
    falls: S::u8s,
}

impl<S: Simd> Slope<S> {
    #[inline(always)]
    fn load(simd: S, bytes: &[u8]) -> Self {
        let (rises, falls) = bytes.split_at(S::u8s::LEN);
        Self {
            rises: S::u8s::from_slice(simd, rises),
            falls: S::u8s::from_slice(simd, falls),
        }
    }

    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        let (rises, falls) = bytes.split_at_mut(S::u8s::LEN);
        self.rises.store_slice(rises);
        self.falls.store_slice(falls);
    }

    /// The slope along the far side of a cell, from that into this one along the other axis.
    /// The distance grows along the cell's diagonal in the lanes of `grows`.
    #[inline(always)]
    fn turned(self, grows: S::u8s) -> Self {
        Self {
            rises: self.falls | (grows & !self.rises),
            falls: self.rises & !grows,
        }
    }
}

pub struct Kernel {
    scale: i32,
    half_match: usize,
    unit: usize,
    /// What the result may fall short of the true best by, scaled.
    slack: i32,
    planes: Planes,
    slopes: Aligned,
}

impl Kernel {
    /// None if a match earns more than a mismatch costs.
    pub fn new(scores: Scores) -> Option<Self> {
        let scale = scores.scale();
        let (reward, unit) = (
            scores.reward * scale,
            (scores.reward - scores.penalty) * scale,
        );
        // An end is cut back to a block's border, or carried on to the next through mismatches.
        let moved = |rows: i32| (rows * reward).min((BLOCK as i32 - rows) * (unit - reward));
        (2 * reward <= unit).then(|| Self {
            scale,
            half_match: reward as usize / 2,
            unit: unit as usize,
            slack: 2 * (0..BLOCK as i32).map(moved).max().unwrap_or(0) + unit - 1,
            planes: Planes::default(),
            slopes: Aligned::default(),
        })
    }

    /// Bounds for the bands, but for any last few that would leave most lanes empty.
    #[inline(always)]
    pub fn scores<S: Simd>(&mut self, simd: S, query: &[u8], bands: &[Band]) -> Vec<i32> {
        let (lanes, mut scores) = (8 * S::u8s::LEN, Vec::with_capacity(bands.len()));
        for group in bands
            .chunks(lanes)
            .filter(|group| 8 * group.len() > 3 * lanes)
        {
            let (rows, width) = frame(group, query.len());
            let width = width + Planes::WIDER + BLOCK;
            let columns = rows.len() + width + BLOCK;
            self.planes.lay_out(simd, group, rows.start, columns);
            let shifts = self.fill(simd, &query[rows], width, columns);
            for lane in 0..group.len() {
                let digit =
                    |digit: &S::u8s| i32::from(digit.as_slice()[lane / 8] >> (lane % 8) & 1);
                let shift = shifts
                    .0
                    .iter()
                    .rev()
                    .fold(0, |sum, one| 2 * sum + digit(one));
                scores.push(((TOP + 2 * shift) * self.unit as i32 + self.slack) / self.scale);
            }
        }
        scores
    }

    /// Returns half of what each lane was moved down by. A block covers `width` columns.
    #[inline(always)]
    fn fill<S: Simd>(
        &mut self,
        simd: S,
        query: &[u8],
        width: usize,
        columns: usize,
    ) -> Counter<S, SHIFT_BITS> {
        let (bytes, none) = (S::u8s::LEN, S::u8s::splat(simd, 0));
        let (planes, slopes) = (
            self.planes.by_letter(),
            self.slopes.bytes(2 * bytes * columns),
        );
        // The edits that a score of 0 stands for, where row and column add up to `progress`.
        let (half_match, unit) = (self.half_match, self.unit);
        let floor = |progress: usize| progress * half_match / unit;
        let mut corner = Counter::<S, SCORE_BITS>([none; SCORE_BITS]);
        let mut shifts = Counter([none; SHIFT_BITS]);
        let mut fresh = 0;
        for (block, letters) in query.chunks(BLOCK).enumerate() {
            let first = block * BLOCK;
            let row = &mut slopes[2 * bytes * first..][..2 * bytes * width];
            let mut fraction = (2 * first + fresh) * half_match % unit;
            for slope in row[2 * bytes * fresh..].chunks_exact_mut(2 * bytes) {
                fraction += half_match;
                let rises = if fraction >= unit { !none } else { none };
                fraction -= if fraction >= unit { unit } else { 0 };
                Slope::<S> { rises, falls: none }.store(slope);
            }
            fresh = width - BLOCK;
            for rows in (0..BLOCK).step_by(SWEEP) {
                // The band of these rows.
                let columns = rows..rows + width - BLOCK + SWEEP;
                let differs = std::array::from_fn(|row| {
                    // Rows past the query's end may have any letter.
                    let code = letters.get(rows + row).map_or(0, |&code| usize::from(code));
                    &planes[code.min(PLANES - 1)][(first + rows) * bytes..][..columns.len() * bytes]
                });
                sweep(
                    simd,
                    &mut row[2 * bytes * columns.start..2 * bytes * columns.end],
                    differs,
                );
            }
            let progress = 2 * first + BLOCK;
            for _ in floor(progress) - floor(2 * first)..BLOCK {
                corner.step(none, !none);
            }
            let fraction = (progress * half_match % unit, half_match, unit);
            for excess in sum_up(simd, row, &mut corner, fraction) {
                corner.step(none, excess);
                corner.step(none, excess);
                shifts.step(excess, none);
            }
        }
        shifts
    }
}

/// Takes the slopes along a row [`SWEEP`] rows further down.
#[inline(always)]
fn sweep<S: Simd>(simd: S, row: &mut [u8], differs: [&[u8]; SWEEP]) {
    let (bytes, none) = (S::u8s::LEN, S::u8s::splat(simd, 0));
    let mut downwards = [Slope::<S> {
        rises: !none,
        falls: none,
    }; SWEEP];
    let [a, b, c, d] = differs.map(|plane| plane.chunks_exact(bytes));
    for (slope, ((a, b), (c, d))) in row.chunks_exact_mut(2 * bytes).zip(a.zip(b).zip(c.zip(d))) {
        let mut across = Slope::load(simd, slope);
        for (down, differs) in downwards.iter_mut().zip([a, b, c, d]) {
            let grows = S::u8s::from_slice(simd, differs) & !down.falls & !across.falls;
            (*down, across) = (across.turned(grows), down.turned(grows));
        }
        across.store(slope);
    }
}

/// Adds up the scores along a row from that at `corner`, and raises those below 0. Leaves in
/// `corner` the score where the next block starts, and returns the lanes that pass [`TOP`] by at
/// least 1, 3, 5 and 7. Each column adds `gain` to `fraction`, and each `unit` of that is 1.
#[inline(always)]
fn sum_up<S: Simd>(
    simd: S,
    row: &mut [u8],
    corner: &mut Counter<S, SCORE_BITS>,
    (mut fraction, gain, unit): (usize, usize, usize),
) -> [S::u8s; 4] {
    let none = S::u8s::splat(simd, 0);
    let (mut score, mut excess) = (*corner, [none; 4]);
    let (before, after) = row.split_at_mut(2 * S::u8s::LEN * BLOCK);
    // The work is done in two parts, so that the corner takes no registers meanwhile.
    for (is_before, part) in [(true, before), (false, after)] {
        for bytes in part.chunks_exact_mut(2 * S::u8s::LEN) {
            let (mut slope, was_negative) = (Slope::load(simd, bytes), score.negative());
            score.step(slope.falls, slope.rises);
            let raised = was_negative | score.negative();
            (slope.rises, slope.falls) = (slope.rises & !raised, slope.falls & !raised);
            fraction += gain;
            if fraction >= unit {
                fraction -= unit;
                slope.rises |= score.negative();
                score.step(!none, none);
            }
            slope.store(bytes);
            let [_, twos, fours, eights, sixteens, negative] = score.0;
            let high = eights & sixteens & !negative;
            let reached = [high, high & twos, high & fours, high & fours & twos];
            for (excess, reached) in excess.iter_mut().zip(reached) {
                *excess |= reached;
            }
        }
        if is_before {
            for (digit, own) in corner.0.iter_mut().zip(score.0) {
                *digit = own & !score.negative();
            }
        }
    }
    excess
}
