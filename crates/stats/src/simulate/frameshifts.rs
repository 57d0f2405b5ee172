//! The island method for alignments with frameshifts (Sheetlin et al. 2014). They may leave a frame
//! that has turned bad for a fresh one, so chance scores are higher than with gaps alone.
//!
//! An amino acid of the background is drawn for the codon at each base. K therefore counts the
//! cells of one frame, as it does without frameshifts, and a prohibitive cost gives the usual constants.

use super::islands::{BORDER, Island, IslandMap, LANES, Labelled, SIDE, note_peaks, score_profile};
use super::{Fit, Simulator};
use crate::random::{Letters, Random};
use fearless_simd::{Simd, dispatch, i32x8, prelude::*};
use karlin_core::{Error, Result};
use rayon::prelude::*;

/// Nats, by the λ without gaps. An island this high means that chance alignments grow without end.
const RUNAWAY_NATS: f64 = 60.0;

/// Nats. Chance alignments of this score must fit into half the border, or their islands are cut short.
const TYPICAL_NATS: f64 = 10.0;

/// Enough for an error of about 1% in λ.
const JOBS: usize = 4;

impl Simulator {
    /// The constants when a frameshift has this cost. `usual_lambda` is the λ with gaps alone.
    ///
    /// Islands low enough to be common give a λ that is some 3% too high. So the same sequences are
    /// also aligned without frameshifts, and only the ratio of the two estimates is used.
    pub fn with_frameshifts(&self, cost: i32, usual_lambda: f64, seed: u64) -> Result<Fit> {
        let fit = || {
            let least = self.least_peak(self.ungapped_lambda);
            let estimate = |islands: &[Island]| self.fit_peaks(islands.into(), JOBS, least).ok();
            let mut islands = self.islands_at(cost, seed, least)?;
            let with = estimate(&islands)?.lambda;
            let without = estimate(&self.islands_at(i16::MAX.into(), seed, least)?)?.lambda;
            let lambda = with.times(usual_lambda / without.value);
            let least = self.least_peak(lambda.value).max(least);
            islands.retain(|island| island.peak >= least);
            let fit = self.fit(lambda, &islands, JOBS, least).ok()?;
            let typical_length = fit.lengths.mean.line().at(TYPICAL_NATS / lambda.value);
            (typical_length < BORDER as f64 / 2.0).then_some(fit)
        };
        fit().ok_or_else(|| {
            Error::input(format!(
                "-frameshift {cost} is so cheap that unrelated sequences align at length, and E-values do not exist: raise it, or -gapopen"
            ))
        })
    }

    /// The islands that peak at `least` or more, with their lengths in codons. None if scores run away.
    fn islands_at(&self, cost: i32, seed: u64, least: i32) -> Option<Vec<Island>> {
        let letters = Letters::new(&self.background);
        let job = |index: usize| {
            let mut random = Random::new(seed, index as u64);
            let protein = letters.sequence(&mut random, SIDE + 2 * BORDER);
            let codons = std::array::from_fn(|_| letters.sequence(&mut random, SIDE + 4 * BORDER));
            let islands = dispatch!(self.level, simd => find_islands(simd, self, cost, &protein, &codons, least));
            // A codon has three columns, so the far border is three times as wide.
            let is_central = |start: &[i32; 2]| {
                (start.iter()).all(|&place| (BORDER..BORDER + SIDE).contains(&(place as usize)))
            };
            let central = islands?
                .into_iter()
                .filter(|((_, start), _)| is_central(start));
            let in_codons = |(_, Island { peak, lengths })| Island {
                peak,
                lengths: [lengths[0], (lengths[1] + 3) / 3],
            };
            Some(Vec::from_iter(central.map(in_codons)))
        };
        let islands: Option<Vec<_>> = (0..JOBS).into_par_iter().map(job).collect();
        Some(islands?.concat())
    }
}

/// `codons` has, for each lane, the amino acid that starts at each base. None if scores run away.
#[inline(always)]
fn find_islands<S: Simd>(
    simd: S,
    model: &Simulator,
    cost: i32,
    protein: &[u8],
    codons: &[Vec<u8>; LANES],
    least: i32,
) -> Option<IslandMap> {
    /// The columns before the first, which steps back land in.
    const MARGIN: usize = 4;
    let (width, profile) = (codons[0].len(), score_profile(model, codons));
    let (first_cost, next_cost) = (model.gaps.open + model.gaps.extend, model.gaps.extend);
    let runaway = (RUNAWAY_NATS / model.ungapped_lambda) as i32;
    let zero = i32x8::splat(simd, 0);
    let empty = Labelled {
        score: zero,
        start: zero,
    };
    let (mut above, mut row) = (vec![empty; MARGIN + width], vec![empty; MARGIN + width]);
    let mut downs = vec![empty; width];
    let mut islands = IslandMap::new();
    for (i, &letter) in (0..).zip(protein) {
        let mut here = i32x8::splat(simd, i << 16);
        // The gaps that pass over codons into this column, and into the next two.
        let mut across = [empty; 3];
        let cells = row[MARGIN..].iter_mut().zip(&mut downs);
        let columns = above.array_windows().zip(&profile[usize::from(letter)]);
        for ((best, down), ([skipped, in_frame, reread, _, over], scores)) in cells.zip(columns) {
            *down = over.less(first_cost).or_better(down.less(next_cost));
            let before = in_frame.or_better(skipped.or_better(*reread).less(cost));
            let paired = Labelled {
                score: (before.score + i32x8::load_array_ref(simd, scores)).max(zero),
                start: before.score.simd_gt(zero).select(before.start, here),
            };
            let not_across = paired.or_better(*down);
            *best = not_across.or_better(across[0]);
            let onward = not_across
                .less(first_cost)
                .or_better(across[0].less(next_cost));
            across = [across[1], across[2], onward];
            if paired.score.simd_gt(least - 1).any_true() {
                if paired.score.simd_gt(runaway).any_true() {
                    return None;
                }
                let (scores, starts) = (paired.score.to_array(), paired.start.to_array());
                note_peaks(&mut islands, scores, starts, here[0], least);
            }
            here += i32x8::splat(simd, 1);
        }
        std::mem::swap(&mut above, &mut row);
    }
    Some(islands)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Gapped;
    use crate::tests::{assert_within, builtin, costs, model};

    const COST: i32 = 12;

    /// The best score of a local alignment with frameshifts, one cell at a time.
    fn best_score(model: &Simulator, protein: &[u8], codons: &[u8]) -> i32 {
        let (first, next) = (model.gaps.open + model.gaps.extend, model.gaps.extend);
        // For each cell, the best score of all, of those that end down, and across.
        let mut table = vec![vec![[0; 3]; codons.len() + 4]; protein.len() + 1];
        for (i, j) in (0..protein.len()).flat_map(|i| (0..codons.len()).map(move |j| (i, j))) {
            let pair = model.matrix.rows[usize::from(protein[i])][usize::from(codons[j])];
            let (above, left) = (&table[i][j..], table[i + 1][j + 1]);
            let before = above[1][0].max(above[0][0].max(above[2][0]) - COST);
            let down = (above[4][0] - first).max(above[4][1] - next);
            let across = (left[0] - first).max(left[2] - next);
            let best = (before + i32::from(pair)).max(down).max(across).max(0);
            table[i + 1][j + 4] = [best, down, across];
        }
        table.iter().flatten().map(|cell| cell[0]).max().unwrap()
    }

    #[test]
    fn every_level_finds_the_best_score_as_its_highest_island() {
        let model = model(builtin("BLOSUM62"), costs(7, 2));
        let (letters, mut random) = (Letters::new(&model.background), Random::new(1, 0));
        let protein = letters.sequence(&mut random, 200);
        let codons = std::array::from_fn(|_| letters.sequence(&mut random, 500));
        let expected = codons
            .each_ref()
            .map(|codons| best_score(&model, &protein, codons));
        for (_, level) in karlin_core::simd::available() {
            let islands =
                dispatch!(level, simd => find_islands(simd, &model, COST, &protein, &codons, 15));
            let mut highest = [0; LANES];
            for ((lane, _), island) in islands.unwrap() {
                highest[lane] = highest[lane].max(island.peak);
            }
            assert_eq!(highest, expected);
        }
    }

    #[test]
    fn the_table_holds_what_the_simulation_finds() {
        let (matrix, gaps) = (builtin("BLOSUM62"), costs(11, 1));
        let model = model(matrix, gaps);
        let found = model.constants(&model.with_frameshifts(15, 0.267, 1).unwrap());
        let tabled = crate::tables::frameshifts("BLOSUM62", gaps, 15).unwrap();
        for score in [40.0, 70.0, 100.0] {
            let evalue = |constants: Gapped| constants.spouge.unwrap().evalue(score, 300, 300, 300);
            assert_within(evalue(tabled) / evalue(found), 1.0, 0.02);
        }
    }
}
