//! Composition-based statistics (Schäffer et al. 2001; Yu and Altschul 2005). Two proteins that are
//! rich in the same letters score well by chance, so the matrix is rescaled or adjusted to the
//! compositions of each pair before the final alignment.

mod exponential;
mod lanes;
mod letters;
#[cfg(test)]
mod reference;
mod target;

pub use letters::Composition;

use crate::{frequency_ratios, is_builtin, joint_probabilities};
use exponential::Exponential;
use fearless_simd::{Level, Simd, dispatch};
use karlin_core::alphabet::{CODES, protein};
use karlin_core::scoring::{FORBIDDEN, Matrix, Row};
use karlin_core::{Error, Result};
use lanes::{J, Lanes, STANDARD, Square, Values, WIDTH, X};
use letters::{CYSTEINE, SELENOCYSTEINE};

/// Fitted scores are this many times finer than the matrix's. Gap costs must be scaled to match.
pub const SCALE: i32 = 32;

const STOP: usize = protein::STOP as usize;
const PYRROLYSINE: usize = 26;
const J_CODE: usize = 27;

/// The values 1, 2 and 3 of `-comp_based_stats`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Rescale,
    Conditional,
    Adjust,
}

/// What was done to the matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    Rescaled,
    Adjusted,
}

/// The unrounded frequencies that adjustment needs, which only NCBI's matrices have.
#[derive(Clone, Debug)]
struct Target {
    background: Values,
    odds: Exponential,
}

/// Fits one matrix to any number of pairs. Threads share it.
#[derive(Clone, Debug)]
pub struct Adjuster {
    level: Level,
    /// The matrix's unrounded scores on the fine scale.
    exact: Square,
    /// The rounded scores, at the λ of that scale.
    rounded: Exponential,
    /// The stop's scores, as query and as subject, which no composition changes.
    stop_row: Row,
    stop_column: Row,
    target: Option<Target>,
}

fn square(value: impl Fn(usize, usize) -> f64) -> Square {
    let code = |lane: usize| if lane == J { J_CODE } else { lane };
    std::array::from_fn(|a| Values(std::array::from_fn(|b| value(code(a), code(b)))))
}

fn standard_square(value: impl Fn(usize, usize) -> f64) -> Square {
    let standard = |a, b| STANDARD.contains(&a) && STANDARD.contains(&b);
    square(|a, b| if standard(a, b) { value(a, b) } else { 0.0 })
}

impl Adjuster {
    /// `lambda` is the matrix's ideal one without gaps. A matrix without published pair
    /// frequencies is rescaled in every mode.
    pub fn new(level: Level, matrix: &Matrix, lambda: f64) -> Result<Self> {
        let lambda = lambda / f64::from(SCALE);
        let published = is_builtin(matrix).then_some(&matrix.name);
        let ratios = published.and_then(|name| frequency_ratios(name));
        let exact = |a: usize, b: usize| match &ratios {
            Some(ratios) => libm::log(ratios[a][b]) / lambda,
            None => f64::from(SCALE) * f64::from(matrix.rows[a][b]),
        };
        let letters = || 1..protein::LETTERS.len();
        if letters().any(|a| letters().any(|b| exact(a, b).abs() > 1000.0 * f64::from(SCALE))) {
            return Err(Error::input(format!(
                "matrix {} has scores beyond ±1000, too large to rescale: add -comp_based_stats 0",
                matrix.name
            )));
        }
        let rounded = |a: usize, b: usize| match letters().contains(&a) && letters().contains(&b) {
            true => exact(a, b).round() as i16,
            false => FORBIDDEN,
        };
        let joint = published.and_then(|name| joint_probabilities(name));
        let target = joint.map(|joint| {
            let background = Values(std::array::from_fn(|a| joint[a].iter().sum()));
            let chance = |a: usize, b: usize| background.0[a] * background.0[b];
            let scores = standard_square(|a, b| libm::log(joint[a][b] / chance(a, b)));
            let odds = Exponential::new(scores, 1.0);
            Target { background, odds }
        });
        let mut adjuster = Self {
            level,
            exact: square(exact),
            rounded: Exponential::new(standard_square(|a, b| exact(a, b).round()), lambda),
            stop_row: std::array::from_fn(|b| rounded(STOP, b)),
            stop_column: std::array::from_fn(|a| rounded(a, STOP)),
            target,
        };
        if let Some(target) = &mut adjuster.target {
            dispatch!(level, simd => target.start_at_usual_rate(simd));
        }
        Ok(adjuster)
    }

    /// Writes the matrix for this pair, at [`SCALE`], as `rows[query][subject]`. Writes nothing
    /// and gives none if either sequence is without amino acids.
    pub fn adjust(
        &self,
        mode: Mode,
        query: &Composition,
        subject: &Composition,
        rows: &mut [Row; CODES],
    ) -> Option<Rule> {
        if query.counted == 0 || subject.counted == 0 {
            return None;
        }
        Some(dispatch!(self.level, simd => self.fit(simd, mode, query, subject, rows)))
    }

    #[inline(always)]
    fn fit<S: Simd>(
        &self,
        simd: S,
        mode: Mode,
        query: &Composition,
        subject: &Composition,
        rows: &mut [Row; CODES],
    ) -> Rule {
        let mut scores = [Values::default(); WIDTH];
        if let Some(Target { background, odds }) = &self.target
            && mode != Mode::Rescale
            && (mode == Mode::Adjust || !query.is_unlike(simd, subject, background))
        {
            let (query, subject) = (
                query.blended(simd, background),
                subject.blended(simd, background),
            );
            let mut weights = odds.weights;
            if let Some(solution) = target::solve(simd, odds, &mut weights, query, subject) {
                let shares = [&query.values(), &subject.values()];
                solution.scores(
                    simd,
                    odds,
                    &weights,
                    shares,
                    1.0 / self.rounded.rate,
                    &mut scores,
                );
                self.complete(simd, &mut scores, query, subject, rows);
                return Rule::Adjusted;
            }
        }
        let (query, subject) = (
            Lanes::load(simd, &query.shares),
            Lanes::load(simd, &subject.shares),
        );
        let ratio = self.lambda_ratio(simd, query, subject);
        for (scaled, exact) in scores.iter_mut().zip(&self.exact) {
            *scaled = (Lanes::load(simd, exact) * ratio).values();
        }
        self.complete(simd, &mut scores, query, subject, rows);
        Rule::Rescaled
    }

    /// The ratio of λ under these compositions to the standard λ, clamped to [½, 1].
    #[inline(always)]
    fn lambda_ratio<S: Simd>(&self, simd: S, query: Lanes<S>, subject: Lanes<S>) -> f64 {
        let usual = self.rounded.rate;
        let (mut lambda, mut weights) = (usual, self.rounded.weights);
        loop {
            let sum = (query.weigh_rows(simd, &weights) * subject).sum();
            if sum <= 1.0 {
                return lambda / usual;
            }
            // The sum's logarithm is convex, so Newton's steps fall to the root without passing it.
            let slope = self.rounded.weighted_score(simd, &weights, query, subject);
            let fall = libm::log(sum) * sum / slope;
            lambda -= fall;
            if slope <= 0.0 || lambda <= usual / 2.0 {
                return 0.5;
            }
            if fall < 2e-5 * usual {
                return lambda / usual;
            }
            self.rounded.advance(simd, &mut weights, -fall);
        }
    }

    /// Rounds the scores, and adds those of X (a letter's mean, at most −1), U, O and the stop.
    #[inline(always)]
    fn complete<S: Simd>(
        &self,
        simd: S,
        scores: &mut Square,
        query: Lanes<S>,
        subject: Lanes<S>,
        rows: &mut [Row; CODES],
    ) {
        scores[X] = query.weigh_rows(simd, scores).values();
        for (lane, scores) in scores.iter().enumerate() {
            let scores = Lanes::load(simd, scores);
            let mean = (scores * subject).sum();
            let code = if lane == J { J_CODE } else { lane };
            let row = &mut rows[code];
            if lane == X {
                scores.at_most(-1.0)
            } else {
                scores
            }
            .round_into(row);
            let unknown = (mean.min(-1.0) - 0.5) as i16;
            let (cysteine, j) = (row[CYSTEINE], row[J]);
            row[WIDTH..].fill(FORBIDDEN);
            (row[X], row[PYRROLYSINE], row[SELENOCYSTEINE]) = (unknown, unknown, cysteine);
            (row[J_CODE], row[STOP]) = (j, self.stop_column[code]);
            row[usize::from(protein::GAP)] = FORBIDDEN;
        }
        for (copy, original) in [(SELENOCYSTEINE, CYSTEINE), (PYRROLYSINE, X)] {
            rows[copy] = rows[original];
            rows[copy][STOP] = self.stop_column[copy];
        }
        rows[STOP] = self.stop_row;
        rows[usize::from(protein::GAP)] = [FORBIDDEN; CODES];
        rows[protein::LETTERS.len()..].fill([FORBIDDEN; CODES]);
    }
}

impl Target {
    /// Real pairs have rates near that of two sequences of the background's composition.
    #[inline(always)]
    fn start_at_usual_rate<S: Simd>(&mut self, simd: S) {
        let (background, mut weights) = (Lanes::load(simd, &self.background), self.odds.weights);
        if let Some(usual) = target::solve(simd, &self.odds, &mut weights, background, background) {
            self.odds = Exponential::new(self.odds.scores, usual.rate);
        }
    }
}
