//! Scores every diagonal between a profile and a batch of queries, to find the few that can hold an
//! ungapped HSP. That is quicker than following the database's word hits, and misses none.
//!
//! The queries' letters are taken as a ring, so each diagonal runs the whole length of the profile.
//! A lane of a vector takes the diagonals that start in one arc of the ring. The letters are laid
//! out so that those of a step are one load, and a shuffle looks up their scores.

use crate::seed::protein::rule::biased;
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, Simd, dispatch, i8x16, i8x32, i16x16, i32x8, prelude::*};
use karlin_core::alphabet::CODES;
use karlin_core::alphabet::protein::GAP;
use karlin_core::simd::byte_lanes;
use karlin_db::StoredRows;
use std::ops::Range;

/// The vectors of diagonals that share the load of a row.
const DEPTH: usize = 4;
/// The steps that share a vector of cutoffs.
const STRIDE: usize = 32;
const WIDEST: usize = 64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([i8; WIDEST]);

/// The part of a diagonal that lies within one context.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Stretch {
    pub queries: Range<usize>,
    /// The position of the profile that faces the first of those letters.
    pub position: usize,
}

/// A profile's scores in bytes. A spare row follows, since the widest vectors load two.
#[derive(Default)]
pub(super) struct Scratch(Vec<[i8; CODES]>);

pub(super) struct Sweep<'a> {
    level: Level,
    letters: &'a [u8],
    /// The score that an HSP needs at each of the letters.
    cutoffs: Vec<i32>,
    /// Scores lose this many bits, rounding up, so that a cutoff about fits a byte.
    shift: u32,
    /// The diagonals of a lane, and those of all lanes, which is the length of the ring.
    arc: usize,
    ring: usize,
    /// For each step, a vector whose lane `l` is the letter at `l * arc + step` of the ring.
    steps: Vec<Line>,
    /// For each [`STRIDE`] steps, the lowest cutoff that each lane meets, biased.
    lowest: Vec<Line>,
}

impl<'a> Sweep<'a> {
    /// `letters` are contexts, each followed by a border. The profiles have at most `longest`
    /// positions, and scores on this `scale`.
    pub fn new(
        level: Level,
        letters: &'a [u8],
        cutoffs: Vec<i32>,
        (longest, scale): (usize, i32),
    ) -> Self {
        let lanes = byte_lanes(level);
        let arc = letters.len().max(1).div_ceil(lanes).next_multiple_of(DEPTH);
        let mut sweep = Self {
            level,
            letters,
            cutoffs,
            shift: scale.ilog2().saturating_sub(2),
            arc,
            ring: arc * lanes,
            steps: Vec::new(),
            lowest: Vec::new(),
        };
        let count = arc + longest;
        let lines =
            |vectors: usize, fill| vec![Line([fill; _]); (vectors * lanes).div_ceil(WIDEST)];
        let (mut steps, mut lowest) = (
            lines(count, GAP as i8),
            lines(count.div_ceil(STRIDE), i8::MAX),
        );
        let step_bytes: &mut [i8] = bytemuck::cast_slice_mut(&mut steps);
        let lowest_bytes: &mut [i8] = bytemuck::cast_slice_mut(&mut lowest);
        for lane in 0..lanes {
            let places = (lane * arc..sweep.ring).chain((0..sweep.ring).cycle());
            for (step, place) in (0..count).zip(places).filter(|pair| pair.1 < letters.len()) {
                step_bytes[step * lanes + lane] = letters[place] as i8;
                let lowest = &mut lowest_bytes[step / STRIDE * lanes + lane];
                *lowest = sweep.byte_cutoff(place).min(*lowest);
            }
        }
        (sweep.steps, sweep.lowest) = (steps, lowest);
        sweep
    }

    fn byte_cutoff(&self, place: usize) -> i8 {
        biased((self.cutoffs[place] >> self.shift).min(255) as u8)
    }

    /// Stretches among which is every one with a gap-free segment that reaches its cutoff.
    pub fn find(&self, rows: StoredRows, scratch: &mut Scratch) -> Vec<Stretch> {
        let mut diagonals = Vec::new();
        let ceiling =
            dispatch!(self.level, simd => self.diagonals(simd, rows, scratch, &mut diagonals));
        let mut stretches = Vec::new();
        for (first, best) in diagonals {
            let (mut place, mut position) = (first, 0);
            while position < rows.length() {
                let rest = self.letters.get(place..).unwrap_or_default();
                let rest = &rest[..rest.len().min(rows.length() - position)];
                let length = rest.iter().take_while(|&&letter| letter != GAP).count();
                if length > 0 && best >= self.byte_cutoff(place).min(ceiling) {
                    stretches.push(Stretch {
                        queries: place..place + length,
                        position,
                    });
                }
                let passed = if rest.is_empty() {
                    self.ring - place
                } else {
                    length + 1
                };
                (place, position) = ((place + passed) % self.ring, position + passed);
            }
        }
        stretches
    }

    /// Rounds the scores up to bytes. Returns the highest cutoff that may be asked of them, which
    /// is low enough for a single score to reach if any has saturated.
    #[inline(always)]
    fn narrow<S: Simd>(&self, simd: S, rows: StoredRows, bytes: &mut Vec<[i8; CODES]>) -> i8 {
        let is_letter = |code: usize| code != usize::from(GAP) && code < rows.width;
        let limits: [i8; CODES] =
            std::array::from_fn(|code| if is_letter(code) { i8::MAX } else { i8::MIN });
        let limits = i8x32::from_slice(simd, &limits);
        let mut highest = i8x32::splat(simd, i8::MIN);
        let rounding = i16x16::splat(simd, (1 << self.shift) - 1);
        bytes.resize(rows.length() + 1, [0; _]);
        for (position, row) in bytes[..rows.length()].iter_mut().enumerate() {
            let stored = &rows.numbers[position * rows.width..][..CODES];
            let stored: [i32; CODES] = std::array::from_fn(|code| i32::from_le_bytes(stored[code]));
            let mut halves = [rounding; 2];
            for (half, stored) in halves.iter_mut().zip(stored.as_chunks::<16>().0) {
                let (low, high) = (
                    i32x8::from_slice(simd, &stored[..8]),
                    i32x8::from_slice(simd, &stored[8..]),
                );
                *half = low.saturating_narrow(high).saturating_add(rounding) >> self.shift;
            }
            let narrow = halves[0].saturating_narrow(halves[1]).min(limits);
            highest = highest.max(narrow);
            narrow.store_slice(row);
        }
        match highest.reduce_max() {
            i8::MAX => biased(i8::MAX as u8),
            _ => i8::MAX,
        }
    }

    /// Appends the start on the ring, and the best biased score, of each diagonal that reaches the
    /// lowest cutoff near it. Returns what [`Self::narrow`] does.
    #[inline(always)]
    fn diagonals<S: Simd>(
        &self,
        simd: S,
        rows: StoredRows,
        Scratch(bytes): &mut Scratch,
        found: &mut Vec<(usize, i8)>,
    ) -> i8 {
        let (ceiling, length, lanes) = (self.narrow(simd, rows, bytes), rows.length(), S::i8s::LEN);
        let (steps, lowest): (&[u8], &[i8]) = (
            bytemuck::cast_slice(&self.steps),
            bytemuck::cast_slice(&self.lowest),
        );
        let mut best = [Line::zeroed(); DEPTH];
        for first in (0..self.arc).step_by(DEPTH) {
            let steps = &steps[first * lanes..(first + length + DEPTH) * lanes];
            let strides = first / STRIDE..(first + length + DEPTH).div_ceil(STRIDE);
            let mut cutoffs = S::i8s::splat(simd, ceiling);
            for stride in lowest[strides.start * lanes..strides.end * lanes].chunks_exact(lanes) {
                cutoffs = cutoffs.min(S::i8s::from_slice(simd, stride));
            }
            let reached = best_segments(simd, (bytes.as_flattened(), steps), cutoffs, &mut best);
            for ((start, best), mut reached) in (first..).zip(&best).zip(reached) {
                while reached != 0 {
                    let lane = reached.trailing_zeros() as usize;
                    found.push((lane * self.arc + start, best.0[lane]));
                    reached &= reached - 1;
                }
            }
        }
        ceiling
    }
}

/// Writes the best gap-free segment of each diagonal that starts in the first [`DEPTH`] steps,
/// biased, and returns the lanes that reach their `cutoffs`.
#[inline(always)]
fn best_segments<S: Simd>(
    simd: S,
    (mut rows, mut steps): (&[i8], &[u8]),
    cutoffs: S::i8s,
    scores: &mut [Line; DEPTH],
) -> [u64; DEPTH] {
    let (floor, lanes) = (S::i8s::splat(simd, biased(0)), S::i8s::LEN);
    let (mut sums, mut best) = ([floor; DEPTH], [floor; DEPTH]);
    while rows.len() >= 2 * CODES && steps.len() >= DEPTH * lanes {
        for vector in 0..DEPTH {
            let letters = S::u8s::from_slice(simd, &steps[vector * lanes..][..lanes]);
            sums[vector] = sums[vector].saturating_add(look_up(simd, rows, letters));
            best[vector] = best[vector].max(sums[vector]);
        }
        (rows, steps) = (&rows[CODES..], &steps[lanes..]);
    }
    // A vector that is later indexed by lane would be kept in memory throughout, so these are copied.
    let mut reached = [0; DEPTH];
    for vector in 0..DEPTH {
        reached[vector] = best[vector].simd_ge(cutoffs).to_bitmask();
        if reached[vector] != 0 {
            best[vector].store_slice(&mut scores[vector].0[..lanes]);
        }
    }
    reached
}

/// The scores of the letters in the first of `rows`.
#[inline(always)]
fn look_up<S: Simd>(simd: S, rows: &[i8], letters: S::u8s) -> S::i8s {
    // Only the widest instruction set can shuffle more than sixteen bytes in one step.
    if S::i8s::LEN == WIDEST {
        return S::i8s::from_slice(simd, &rows[..S::i8s::LEN]).swizzle_dyn(letters);
    }
    let low = S::i8s::block_splat(i8x16::from_slice(simd, &rows[..16]));
    let high = S::i8s::block_splat(i8x16::from_slice(simd, &rows[16..CODES]));
    let (is_high, index) = (letters.cast_signed().simd_gt(15), letters & 15);
    is_high.select(
        high.swizzle_dyn_within_blocks(index),
        low.swizzle_dyn_within_blocks(index),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domains::score;
    use rand_xoshiro::Xoshiro256PlusPlus;
    use rand_xoshiro::rand_core::{RngCore, SeedableRng};

    /// The plain twin: each stretch of each diagonal, with the score of its best segment.
    fn plain(letters: &[u8], rows: StoredRows) -> Vec<(Stretch, i32)> {
        let starts =
            (0..letters.len()).flat_map(|place| (0..rows.length()).map(move |at| (place, at)));
        let is_first = |&(place, position): &(usize, usize)| {
            letters[place] != GAP && (place == 0 || position == 0 || letters[place - 1] == GAP)
        };
        let stretch = |(place, position): (usize, usize)| {
            let own = letters[place..].iter().take_while(|&&letter| letter != GAP);
            let (mut end, mut sum, mut best) = (place, 0, 0);
            for (&letter, at) in own.zip(position..rows.length()) {
                sum = (sum + i32::from(score(&rows, at, letter))).max(0);
                (end, best) = (end + 1, best.max(sum));
            }
            let queries = place..end;
            (Stretch { queries, position }, best)
        };
        starts.filter(is_first).map(stretch).collect()
    }

    #[test]
    fn every_level_finds_the_stretches_that_reach_their_cutoffs() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut below = |limit: usize| random.next_u32() as usize % limit;
        let (mut reaching, mut needless) = (0, 0);
        for trial in 0..40 {
            let (scale, width) = ([1, 100][trial % 2], [28, 26][trial / 2 % 2]);
            let (mut letters, mut cutoffs) = (Vec::new(), Vec::new());
            for _ in 0..1 + below(6) {
                letters.extend((0..1 + below(150)).map(|_| 1 + below(27) as u8));
                letters.push(GAP);
                cutoffs.resize(letters.len(), (14 + below(20) as i32) * scale);
            }
            let mut numbers: Vec<_> = (0..width * (2 + below(300)))
                .map(|_| (below(15 * scale as usize) as i32 - 9 * scale).to_le_bytes())
                .collect();
            // A score that does not fit a byte must still be found.
            let has_outlier = trial % 5 == 0;
            if has_outlier {
                numbers[usize::from(letters[0].min(25))] = (200 * scale).to_le_bytes();
            }
            let rows = StoredRows {
                numbers: &numbers,
                width,
            };
            let all = plain(&letters, rows);
            for (name, level) in karlin_core::simd::available() {
                let sweep = Sweep::new(level, &letters, cutoffs.clone(), (rows.length(), scale));
                let found = sweep.find(rows, &mut Scratch::default());
                let mut met = 0;
                for (stretch, best) in &all {
                    let (is_found, reaches) = (
                        found.contains(stretch),
                        *best >= cutoffs[stretch.queries.start],
                    );
                    assert!(
                        is_found || !reaches,
                        "{name} misses {stretch:?} in trial {trial}"
                    );
                    met += usize::from(is_found);
                    reaching += usize::from(reaches);
                    needless += usize::from(is_found && !reaches && !has_outlier);
                }
                assert_eq!(met, found.len(), "{name}, trial {trial}");
            }
        }
        assert!(
            reaching > 1000 && needless < 4 * reaching,
            "{reaching} {needless}"
        );
    }
}
