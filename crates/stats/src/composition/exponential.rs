//! The weights exp(rate · score) of all pairs of amino acids, as a solver moves the rate.

use super::lanes::{Lanes, STANDARD, Square, Values};
use fearless_simd::Simd;

/// Scores, with their weights at the rate from which every solution sets out.
#[derive(Clone, Debug)]
pub struct Exponential {
    pub scores: Square,
    pub rate: f64,
    pub weights: Square,
    largest_score: f64,
}

impl Exponential {
    pub fn new(scores: Square, rate: f64) -> Self {
        let weigh = |row: Values| Values(row.0.map(|score| libm::exp(rate * score)));
        let all = scores.iter().flat_map(|row| row.0);
        Self {
            scores,
            rate,
            weights: scores.map(weigh),
            largest_score: all.fold(0.0, |largest, score| score.abs().max(largest)),
        }
    }

    /// Raises the rate of `weights` by `step`. Steps shrink fast, and so does the Taylor
    /// series that each needs.
    #[inline(always)]
    pub fn advance<S: Simd>(&self, simd: S, weights: &mut Square, step: f64) {
        let reach = step.abs() * self.largest_score;
        if reach < 4e-5 {
            self.multiply::<S, 1>(simd, weights, step);
        } else if reach < 1e-2 {
            self.multiply::<S, 3>(simd, weights, step);
        } else if reach < 0.1 {
            self.multiply::<S, 5>(simd, weights, step);
        } else {
            let parts = (reach / 0.4).ceil();
            for _ in 0..parts as usize {
                self.multiply::<S, 8>(simd, weights, step / parts);
            }
        }
    }

    #[inline(always)]
    fn multiply<S: Simd, const DEGREE: usize>(&self, simd: S, weights: &mut Square, step: f64) {
        let (mut coefficients, mut term) = ([0.0; DEGREE], 1.0);
        for (power, coefficient) in coefficients.iter_mut().enumerate() {
            *coefficient = term;
            term *= step * (1.0 / (power + 1) as f64);
        }
        for letter in STANDARD {
            let scores = Lanes::load(simd, &self.scores[letter]);
            let mut series = Lanes::splat(simd, term);
            for &coefficient in coefficients.iter().rev() {
                series = series * scores + coefficient;
            }
            weights[letter] = (Lanes::load(simd, &weights[letter]) * series).values();
        }
    }

    /// Σ rows[a] · columns[b] · weights[a][b] · scores[a][b].
    #[inline(always)]
    pub fn weighted_score<S: Simd>(
        &self,
        simd: S,
        weights: &Square,
        rows: Lanes<S>,
        columns: Lanes<S>,
    ) -> f64 {
        let rows = rows.values().0;
        let mut sum = Lanes::splat(simd, 0.0);
        for letter in STANDARD {
            let scores = Lanes::load(simd, &self.scores[letter]);
            sum = sum + Lanes::load(simd, &weights[letter]) * scores * rows[letter];
        }
        (sum * columns).sum()
    }
}
