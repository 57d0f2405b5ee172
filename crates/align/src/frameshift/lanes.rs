//! Fills the table of one side. Each frame has vectors of its own, with a diagonal in each lane, so
//! a pair stays in its lane and a frameshift is nearly always a step to the same lane of another vector.

use super::side::Side;
use super::table::{Block, Cell, LANES, Stage, Table};
use super::{MOST_SCORE, MOST_XDROP, STAGE};
use fearless_simd::{Simd, i16x32, prelude::*, u8x32};
use karlin_core::scoring::Row;

const DEAD: i16 = i16::MIN;

/// The amino acids of each frame are read this many at a time.
const CODONS_PER_READ: usize = 128;

/// A row of the band, as `[frame][block]`.
type BandRow<S, const BLOCKS: usize> = [[i16x32<S>; BLOCKS]; 3];

struct Costs<S: Simd> {
    frameshift: i16x32<S>,
    first: i16x32<S>,
    /// Of 1, 2, 4, 8 and 16 further letters of a gap.
    further: [i16x32<S>; 5],
}

/// The last row's scores, and the best of those that end with a letter of the protein against a gap.
struct Front<S: Simd, const BLOCKS: usize> {
    scores: BandRow<S, BLOCKS>,
    down: BandRow<S, BLOCKS>,
}

#[inline(always)]
fn splat<S: Simd>(simd: S, value: i32) -> i16x32<S> {
    i16x32::splat(simd, value.min(i16::MAX.into()) as i16)
}

#[inline(always)]
pub(super) fn fill<S: Simd, const BLOCKS: usize>(simd: S, side: Side, table: &mut Table) {
    let (problem, middle) = (side.problem, BLOCKS * LANES / 2);
    let (gaps, xdrop) = (problem.gaps, problem.xdrop.min(MOST_XDROP));
    let mut costs = Costs {
        frameshift: splat(simd, problem.frameshift),
        first: splat(simd, gaps.open + gaps.extend),
        further: [splat(simd, 0); 5],
    };
    for (power, cost) in costs.further.iter_mut().enumerate() {
        *cost = splat(simd, gaps.extend << power);
    }
    let dead = i16x32::splat(simd, DEAD);
    let mut front = Front {
        scores: [[dead; BLOCKS]; 3],
        down: [[dead; BLOCKS]; 3],
    };
    let mut first_row = [[DEAD; LANES]; BLOCKS];
    first_row.as_flattened_mut()[middle] = 0;
    for (block, lanes) in front.scores[0].iter_mut().zip(first_row) {
        *block = i16x32::load_array(simd, lanes);
    }
    add_gaps_along(&mut front.scores[0], &costs);

    table.width = BLOCKS;
    table.blocks.clear();
    table.stages.clear();
    table.codons.iter_mut().for_each(Vec::clear);
    let mut stage = Stage {
        diagonal: -(middle as isize),
        score: 0,
    };
    let mut best_stage = None;
    for done in (0..side.height()).step_by(STAGE) {
        // The codon of the first lane, in `table.codons`.
        let first = (done + middle + 1).wrapping_add_signed(stage.diagonal);
        read_codons(side, table, first + STAGE + 2 * middle, middle + 1);
        let mut peaks = [dead; BLOCKS];
        for (row, first) in (done + 1..=side.height().min(done + STAGE)).zip(first..) {
            front.advance(simd, side.scores(row), (&table.codons, first), &costs);
            for (block, peak) in peaks.iter_mut().enumerate() {
                let [zero, one, two] = &front.scores;
                let (zero, one, two) = (zero[block], one[block], two[block]);
                *peak = zero.max(one).max(two).max(*peak);
                (table.blocks).push(Block([zero.to_array(), one.to_array(), two.to_array()]));
            }
        }
        table.stages.push(stage);

        let gain = highest(&peaks).max(0);
        let is_alive = front.keep_within(simd, gain, xdrop);
        if gain > 0 {
            let by = first_lane(&peaks, gain).unwrap_or(middle) as isize - middle as isize;
            front.move_band(simd, by);
            best_stage = Some(done / STAGE);
            stage.diagonal += by;
            stage.score += i32::from(gain);
        }
        if !is_alive {
            break;
        }
    }
    table.best = match best_stage {
        Some(index) => first_cell::<S, BLOCKS>(simd, table, index, stage.score),
        None => Cell::default(),
    };
}

/// Makes each frame of the table hold `count` codons, of which `before` lie behind the anchor.
#[inline(always)]
fn read_codons(side: Side, table: &mut Table, count: usize, before: usize) {
    for (frame, codons) in table.codons.iter_mut().enumerate() {
        let held = codons.len();
        if held < count {
            codons.resize(count + CODONS_PER_READ, 0);
            let bases = 3 * (held as isize - before as isize) + frame as isize;
            side.read_codons(bases, &mut codons[held..]);
        }
    }
}

#[inline(always)]
fn highest<S: Simd>(blocks: &[i16x32<S>]) -> i16 {
    let mut all = blocks[0];
    for &block in &blocks[1..] {
        all = all.max(block);
    }
    all.reduce_max()
}

#[inline(always)]
fn first_lane<S: Simd>(blocks: &[i16x32<S>], score: i16) -> Option<usize> {
    for (index, block) in blocks.iter().enumerate() {
        let equal = block.simd_eq(score).to_bitmask();
        if equal != 0 {
            return Some(index * LANES + equal.trailing_zeros() as usize);
        }
    }
    None
}

/// The cell of a stage that has this score: the one in the earliest row, after the fewest bases.
#[inline(always)]
fn first_cell<S: Simd, const BLOCKS: usize>(
    simd: S,
    table: &Table,
    stage: usize,
    score: i32,
) -> Cell {
    let Stage {
        diagonal,
        score: zero,
    } = table.stages[stage];
    for (index, block) in table.blocks.iter().enumerate().skip(stage * STAGE * BLOCKS) {
        let mut first = usize::MAX;
        for (frame, lanes) in block.0.iter().enumerate() {
            let lanes = [i16x32::load_array_ref(simd, lanes)];
            if let Some(lane) = first_lane(&lanes, (score - zero) as i16) {
                first = first.min(3 * lane + frame);
            }
        }
        if first != usize::MAX {
            let row = index / BLOCKS + 1;
            let codons = (row + index % BLOCKS * LANES) as isize + diagonal;
            let bases = first.wrapping_add_signed(3 * codons);
            return Cell { score, row, bases };
        }
    }
    unreachable!("the stage holds its own best score")
}

/// Raises the scores of one frame by the gaps that pass over codons.
#[inline(always)]
fn add_gaps_along<S: Simd>(blocks: &mut [i16x32<S>], costs: &Costs<S>) {
    let dead = i16x32::splat(costs.first.token(), DEAD);
    // The best gap that goes on from each lane of the block before.
    let mut leaving = dead;
    for scores in blocks {
        let opened = scores.saturating_sub(costs.first);
        let mut gaps = leaving.slide::<{ LANES - 1 }>(opened);
        macro_rules! reach {
            ($($power:literal)+) => {$(
                let moved = dead.slide::<{ LANES - (1 << $power) }>(gaps);
                gaps = gaps.max(moved.saturating_sub(costs.further[$power]));
            )+};
        }
        reach!(0 1 2 3 4);
        leaving = opened.max(gaps.saturating_sub(costs.further[0]));
        *scores = gaps.max(*scores);
    }
}

impl<S: Simd, const BLOCKS: usize> Front<S, BLOCKS> {
    /// Makes the next row, whose first lane ends with the `first` of each frame's codons.
    #[inline(always)]
    fn advance(
        &mut self,
        simd: S,
        row: &Row,
        (codons, first): (&[Vec<u8>; 3], usize),
        costs: &Costs<S>,
    ) {
        let dead = i16x32::splat(simd, DEAD);
        let row = i16x32::load_array_ref(simd, row).min(splat(simd, MOST_SCORE));
        let halves = row.to_bytes().split();
        let (low, high) = halves.0.deinterleave(halves.1);
        let above = self.scores;
        // Each frame spelled out, so that the compiler keeps the band in registers.
        macro_rules! frames {
            ($($frame:literal)+) => {$(
                let own = &codons[$frame][first..][..BLOCKS * LANES];
                let down = &mut self.down[$frame];
                for block in 0..BLOCKS {
                    let opened = above[$frame][block].saturating_sub(costs.first);
                    down[block] = opened.max(down[block].saturating_sub(costs.further[0]));
                }
                for block in 0..BLOCKS {
                    down[block] = next_lanes(down, block, dead);
                    let one_less = match $frame {
                        0 => previous_lanes(&above[2], block, dead),
                        _ => above[($frame + 2) % 3][block],
                    };
                    let one_more = match $frame {
                        2 => next_lanes(&above[0], block, dead),
                        _ => above[($frame + 1) % 3][block],
                    };
                    let shifted = one_less.max(one_more).saturating_sub(costs.frameshift);
                    let letters = u8x32::from_slice(simd, &own[block * LANES..][..LANES]);
                    let bytes = low.swizzle_dyn(letters).interleave(high.swizzle_dyn(letters));
                    let pairs: i16x32<S> = bytes.0.combine(bytes.1).bitcast();
                    let paired = above[$frame][block].max(shifted).saturating_add(pairs);
                    self.scores[$frame][block] = paired.max(down[block]);
                }
                add_gaps_along(&mut self.scores[$frame], costs);
            )+};
        }
        frames!(0 1 2);
    }

    /// Counts from a best score that is `gain` higher, drops the cells that are more than `xdrop`
    /// below it, and says whether any is left.
    #[inline(always)]
    fn keep_within(&mut self, simd: S, gain: i16, xdrop: i32) -> bool {
        let (dead, least) = (i16x32::splat(simd, DEAD), splat(simd, -xdrop));
        let mut best = dead;
        for rows in [&mut self.scores, &mut self.down] {
            for cells in rows.as_flattened_mut() {
                let lowered = cells.saturating_sub(gain);
                *cells = lowered.simd_lt(least).select(dead, lowered);
                best = best.max(lowered);
            }
        }
        best.simd_ge(least).any_true()
    }

    /// Moves the band up by some diagonals, at most half its width either way.
    #[inline(always)]
    fn move_band(&mut self, simd: S, by: isize) {
        if by == 0 {
            return;
        }
        let mut padded = [[[DEAD; LANES]; BLOCKS]; 3];
        let first = (BLOCKS * LANES).wrapping_add_signed(by);
        for rows in [&mut self.scores, &mut self.down] {
            for frame in rows {
                for (lanes, block) in padded[1].iter_mut().zip(&*frame) {
                    *lanes = block.to_array();
                }
                let moved = &padded.as_flattened().as_flattened()[first..];
                for (block, lanes) in frame.iter_mut().zip(moved.chunks_exact(LANES)) {
                    *block = i16x32::from_slice(simd, lanes);
                }
            }
        }
    }
}

/// For each lane of a block, the cell on the next diagonal.
#[inline(always)]
fn next_lanes<S: Simd>(blocks: &[i16x32<S>], block: usize, dead: i16x32<S>) -> i16x32<S> {
    blocks[block].slide::<1>(*blocks.get(block + 1).unwrap_or(&dead))
}

#[inline(always)]
fn previous_lanes<S: Simd>(blocks: &[i16x32<S>], block: usize, dead: i16x32<S>) -> i16x32<S> {
    let before = *blocks.get(block.wrapping_sub(1)).unwrap_or(&dead);
    before.slide::<{ LANES - 1 }>(blocks[block])
}
