//! The pair frequencies that suit two compositions (Yu and Altschul 2005).
//!
//! Of all tables with the given row sums, column sums and relative entropy, the nearest to the
//! matrix's own has the odds `row[a] * column[b] * exp(rate * score[a][b])`. For a trial rate,
//! rows and columns are scaled in turn until the sums fit; the secant method finds the rate.

use super::exponential::Exponential;
use super::lanes::{EITHER, Lanes, STANDARD, Square, Values};
use fearless_simd::Simd;

/// The relative entropy of every adjusted matrix, in nats.
pub const ENTROPY: f64 = 0.44;
/// Scaling a little too far each time halves the number of sweeps.
const OVERSHOOT: f64 = 1.08;
const TIGHTEST: f64 = 1e-6;
/// Past these limits there is no solution: one sequence is nearly a single letter.
const MOST_SWEEPS: usize = 4000;
const HIGHEST_RATE: f64 = 30.0;

pub struct Solution<S: Simd> {
    pub rate: f64,
    rows: Lanes<S>,
    columns: Lanes<S>,
}

/// The factor that moves a scale towards making `sums` 1, overshooting but staying positive.
#[inline(always)]
fn correction<S: Simd>(simd: S, sums: Lanes<S>) -> Lanes<S> {
    (Lanes::splat(simd, OVERSHOOT) / sums - (OVERSHOOT - 1.0)).at_least(0.1)
}

/// `weights` starts as those of `odds`, whose scores are symmetric, and ends at the solution's rate.
#[inline(always)]
pub fn solve<S: Simd>(
    simd: S,
    odds: &Exponential,
    weights: &mut Square,
    query: Lanes<S>,
    subject: Lanes<S>,
) -> Option<Solution<S>> {
    let one = Lanes::splat(simd, 1.0);
    let (mut rate, mut rows, mut columns) = (odds.rate, one, one);
    // The square root of the entropy is nearly proportional to the rate.
    let (mut last_step, mut last_root, mut slope) = (rate, 0.0, 1.0);
    let (mut last_rows, mut last_columns) = (one, one);
    let mut tolerance = 1e-2;
    let mut first = true;
    for _ in 0..MOST_SWEEPS {
        rows = rows * correction(simd, (subject * columns).weigh_rows(simd, weights) * rows);
        let column_sums = (query * rows).weigh_rows(simd, weights) * columns;
        if (column_sums - 1.0).largest_magnitude() > tolerance {
            columns = columns * correction(simd, column_sums);
            continue;
        }
        columns = columns / column_sums;
        let mean_score = odds.weighted_score(simd, weights, query * rows, subject * columns);
        let entropy = rate * mean_score + (query * rows.ln() + subject * columns.ln()).sum();
        let root = entropy.max(1e-9).sqrt();
        let secant = (root - last_root) / last_step;
        if secant > 0.0 && last_step.abs() > 10.0 * TIGHTEST {
            slope = secant;
        }
        let step = ((ENTROPY.sqrt() - root) / slope).clamp(-rate / 2.0, rate);
        if step.abs() < TIGHTEST / 10.0 && tolerance <= TIGHTEST {
            return Some(Solution {
                rate,
                rows,
                columns,
            });
        }
        rate += step;
        if !(0.0..HIGHEST_RATE).contains(&rate) {
            return None;
        }
        odds.advance(simd, weights, step);
        // The next scales are extrapolated from the last step.
        let onward = if first || step.abs() >= last_step.abs() {
            0.0
        } else {
            step / last_step
        };
        let drifted_rows = ((one - last_rows / rows) * onward + 1.0).at_least(0.5);
        let drifted_columns = ((one - last_columns / columns) * onward + 1.0).at_least(0.5);
        (last_rows, last_columns) = (rows, columns);
        (rows, columns) = (rows * drifted_rows, columns * drifted_columns);
        tolerance = (0.1 * (step * last_step).abs()).clamp(TIGHTEST, tolerance);
        (last_step, last_root, first) = (step, root, false);
    }
    None
}

/// The odds of the mix of two letters, in the proportions of `shares`.
#[inline(always)]
fn mixed<S: Simd>(
    simd: S,
    weights: &Square,
    letters: [usize; 2],
    shares: &Values,
    scales: &Values,
) -> Lanes<S> {
    let [a, b] = letters;
    let total = shares.0[a] + shares.0[b];
    Lanes::load(simd, &weights[a]) * (shares.0[a] * scales.0[a] / total)
        + Lanes::load(simd, &weights[b]) * (shares.0[b] * scales.0[b] / total)
}

impl<S: Simd> Solution<S> {
    /// The log odds of every pair of letters but X, times `scale`.
    #[inline(always)]
    pub fn scores(
        &self,
        simd: S,
        odds: &Exponential,
        weights: &Square,
        [query, subject]: [&Values; 2],
        scale: f64,
        scores: &mut Square,
    ) {
        let (row_terms, column_terms) =
            ((self.rows.ln() * scale).values(), self.columns.ln() * scale);
        for letter in STANDARD {
            let own = Lanes::load(simd, &odds.scores[letter]) * (self.rate * scale);
            scores[letter] = (own + column_terms + row_terms.0[letter]).values();
        }
        let (rows, columns) = (self.rows.values(), self.columns.values());
        for [either, a, b] in EITHER {
            let down = mixed(simd, weights, [a, b], subject, &columns) * self.rows;
            let down = (down.ln() * scale).values();
            for letter in STANDARD {
                scores[letter].0[either] = down.0[letter];
            }
            let mut across = (mixed(simd, weights, [a, b], query, &rows) * self.columns).values();
            for [other, c, d] in EITHER {
                let (first, second) = (subject.0[c], subject.0[d]);
                across.0[other] = (across.0[c] * first + across.0[d] * second) / (first + second);
            }
            scores[either] = (Lanes::load(simd, &across).ln() * scale).values();
        }
    }
}
