//! The island method (Olsen, Bundschuh and Hwa 1999; Altschul et al. 2001). An island is a group of
//! cells whose best local paths start in the same place. One large random comparison holds many
//! islands, so it says far more than its best score alone.

use super::Simulator;
use crate::random::{Letters, Random};
use fearless_simd::{Simd, dispatch, i32x8, prelude::*};
use karlin_core::alphabet::CODES;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::BTreeMap;

pub(super) const LANES: usize = 8;
/// The columns that are filled together. Their scores stay in the first-level cache.
const STRIP: usize = 96;
/// Islands count if they start in a square of this side, inside a border that a long one fits in.
pub(super) const SIDE: usize = 4000;
pub(super) const BORDER: usize = 300;
/// The central area of one job: a sequence against eight others.
pub const JOB_AREA: f64 = (SIDE * SIDE * LANES) as f64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Island {
    pub peak: i32,
    /// From its start to its peak, in each sequence.
    pub lengths: [i32; 2],
}

/// The islands of one problem, by their lane and starting cell.
pub(super) type IslandMap = BTreeMap<(usize, [i32; 2]), Island>;

fn note(islands: &mut IslandMap, lane: usize, start: [i32; 2], cell: [i32; 2], peak: i32) {
    let found = Island {
        peak,
        lengths: [0, 1].map(|side| cell[side] - start[side] + 1),
    };
    let known = islands.entry((lane, start)).or_insert(found);
    // Of equal peaks, the first counts.
    if (peak, Reverse(found.lengths)) > (known.peak, Reverse(known.lengths)) {
        *known = found;
    }
}

/// Scores with the starts of their paths, as `row << 16 | column`.
#[derive(Clone, Copy)]
pub(super) struct Labelled<S: Simd> {
    pub score: i32x8<S>,
    pub start: i32x8<S>,
}

impl<S: Simd> Labelled<S> {
    #[inline(always)]
    pub fn less(self, cost: i32) -> Self {
        Self {
            score: self.score - cost,
            ..self
        }
    }

    /// Of equals, the first.
    #[inline(always)]
    pub fn or_better(self, other: Self) -> Self {
        Self {
            score: self.score.max(other.score),
            start: other
                .score
                .simd_gt(self.score)
                .select(other.start, self.start),
        }
    }
}

/// For each letter, its scores against each column of the sequences in the lanes.
pub(super) fn score_profile(
    model: &Simulator,
    others: &[Vec<u8>; LANES],
) -> Vec<Vec<[i32; LANES]>> {
    let mut profile = vec![Vec::new(); CODES];
    for (letter, _) in model.background.present() {
        let row = &model.matrix.rows[letter];
        let scores = |j: usize| others.each_ref().map(|y| i32::from(row[usize::from(y[j])]));
        profile[letter] = (0..others[0].len()).map(scores).collect();
    }
    profile
}

#[inline(always)]
fn find_islands<S: Simd>(
    simd: S,
    model: &Simulator,
    x: &[u8],
    others: &[Vec<u8>; LANES],
    least: i32,
) -> IslandMap {
    let (width, profile) = (others[0].len(), score_profile(model, others));
    let (first_cost, next_cost) = (model.gaps.open + model.gaps.extend, model.gaps.extend);
    let zero = i32x8::splat(simd, 0);
    let empty = Labelled {
        score: zero,
        start: zero,
    };
    // For each row, the best of the last strip's last column, and the gap that leaves it.
    let mut edges = vec![(empty, empty); x.len()];
    let mut islands = IslandMap::new();
    for first in (0..width).step_by(STRIP) {
        let columns = first..width.min(first + STRIP);
        // Each column's best, and its best that ends in a gap from above.
        let mut row = vec![(empty, empty); columns.len()];
        let mut corner = empty;
        for ((i, &letter), edge) in (0..).zip(x).zip(&mut edges) {
            let (mut diagonal, mut across) = (std::mem::replace(&mut corner, edge.0), edge.1);
            let mut here = i32x8::splat(simd, i << 16 | first as i32);
            let scores = &profile[usize::from(letter)][columns.clone()];
            for ((best, down), scores) in row.iter_mut().zip(scores) {
                *down = best.less(first_cost).or_better(down.less(next_cost));
                let paired = Labelled {
                    score: (diagonal.score + i32x8::load_array_ref(simd, scores)).max(zero),
                    start: diagonal.score.simd_gt(zero).select(diagonal.start, here),
                };
                diagonal = *best;
                let not_across = paired.or_better(*down);
                *best = not_across.or_better(across);
                across = not_across
                    .less(first_cost)
                    .or_better(across.less(next_cost));
                // A peak is always a pair of letters.
                if paired.score.simd_gt(least - 1).any_true() {
                    note_peaks(
                        &mut islands,
                        paired.score.to_array(),
                        paired.start.to_array(),
                        here[0],
                        least,
                    );
                }
                here += i32x8::splat(simd, 1);
            }
            *edge = (row[columns.len() - 1].0, across);
        }
    }
    islands
}

#[cold]
pub(super) fn note_peaks(
    islands: &mut IslandMap,
    scores: [i32; LANES],
    starts: [i32; LANES],
    here: i32,
    least: i32,
) {
    let cell = |label: i32| [label >> 16, label & 0xffff];
    for lane in (0..LANES).filter(|&lane| scores[lane] >= least) {
        note(islands, lane, cell(starts[lane]), cell(here), scores[lane]);
    }
}

/// The islands that peak at `least` or more in the area of `jobs` jobs.
pub fn count(model: &Simulator, seed: u64, jobs: usize, least: i32) -> Vec<Island> {
    let letters = Letters::new(&model.background);
    let job = |index: usize| {
        let mut random = Random::new(seed, index as u64);
        let mut draw = || letters.sequence(&mut random, SIDE + 2 * BORDER);
        let (x, others) = (draw(), std::array::from_fn(|_| draw()));
        let islands = dispatch!(model.level, simd => find_islands(simd, model, &x, &others, least));
        model.steps.take();
        let is_central = |place: &i32| (BORDER..BORDER + SIDE).contains(&(*place as usize));
        let central = islands
            .into_iter()
            .filter(move |((_, start), _)| start.iter().all(is_central));
        central.map(|(_, island)| island)
    };
    model.steps.begin(jobs);
    (0..jobs).into_par_iter().flat_map_iter(job).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::{builtin, costs, model};

    fn plain(
        model: &Simulator,
        x: &[u8],
        y: &[u8],
        lane: usize,
        least: i32,
        islands: &mut IslandMap,
    ) {
        type Path = (i32, [i32; 2]);
        let first_best = |a: Path, b: Path| if b.0 > a.0 { b } else { a };
        let less = |(score, start): Path, cost: i32| (score - cost, start);
        let (first, next) = (model.gaps.open + model.gaps.extend, model.gaps.extend);
        // For each cell, the best path of all, of those that end down, across, and not across.
        let mut table = vec![vec![[(0, [0, 0]); 4]; y.len() + 1]; x.len() + 1];
        for (i, j) in (0..x.len()).flat_map(|i| (0..y.len()).map(move |j| (i, j))) {
            let (cell, (before, start)) = ([i as i32, j as i32], table[i][j][0]);
            let score = i32::from(model.matrix.rows[usize::from(x[i])][usize::from(y[j])]);
            let paired = (
                (before + score).max(0),
                if before > 0 { start } else { cell },
            );
            let (above, left) = (table[i][j + 1], table[i + 1][j]);
            let down = first_best(less(above[0], first), less(above[1], next));
            let across = first_best(less(left[3], first), less(left[2], next));
            let not_across = first_best(paired, down);
            table[i + 1][j + 1] = [first_best(not_across, across), down, across, not_across];
            if paired.0 >= least {
                note(islands, lane, paired.1, cell, paired.0);
            }
        }
    }

    #[test]
    fn every_level_finds_the_islands_of_the_scalar_reference() {
        let model = model(builtin("BLOSUM62"), costs(7, 2));
        let (letters, mut random) = (Letters::new(&model.background), Random::new(1, 0));
        let x = letters.sequence(&mut random, 150);
        let others = std::array::from_fn(|_| letters.sequence(&mut random, 130));
        let mut expected = IslandMap::new();
        (0..LANES).for_each(|lane| plain(&model, &x, &others[lane], lane, 15, &mut expected));
        assert!(
            expected
                .values()
                .any(|island| island.lengths[0] != island.lengths[1])
        );
        for (_, level) in karlin_core::simd::available() {
            assert_eq!(
                dispatch!(level, simd => find_islands(simd, &model, &x, &others, 15)),
                expected
            );
        }
    }
}
