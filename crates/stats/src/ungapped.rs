//! λ, K and H without gaps (Karlin and Altschul 1990). The running score along a diagonal is a
//! random walk, so all three follow from the distribution of the score of one random pair.

use crate::{Frequencies, Gumbel};
use karlin_core::scoring::{FORBIDDEN, Matrix, Row};
use karlin_core::{Error, Result};
use std::f64::consts::TAU;

/// Where the series for K ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Series {
    /// After a term below 10⁻⁴, or 100 terms, as in BLAST+. Searches stop here.
    Short,
    /// After a term below 10⁻¹².
    Converged,
}

/// The chance of each score for a random pair of letters.
#[derive(Clone, Debug, PartialEq)]
pub struct ScoreDistribution {
    /// The greatest common divisor of the scores that occur.
    step: i32,
    /// The lowest score, in steps.
    low: i32,
    /// The chances of `low`, `low + 1`, … steps.
    chances: Vec<f64>,
}

pub(crate) fn gcd(a: i32, b: i32) -> i32 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

fn mean_near_zero() -> Error {
    Error::input("the expected score of a random pair is almost 0, so K cannot be computed")
}

impl ScoreDistribution {
    /// From scores and their weights, which need not sum to 1.
    pub fn from_weights(weighted: impl Iterator<Item = (i32, f64)> + Clone) -> Self {
        let weighted = weighted.filter(|&(_, weight)| weight > 0.0);
        let widen = |(low, high): (i32, i32), (score, _)| (low.min(score), high.max(score));
        let (low, high) = weighted.clone().fold((0, 0), widen);
        let mut weights = vec![0.0; (high - low + 1) as usize];
        weighted.for_each(|(score, weight)| weights[(score - low) as usize] += weight);
        let occurring = (low..).zip(&weights).filter(|&(_, &weight)| weight > 0.0);
        let step = occurring
            .fold(0, |step, (score, _)| gcd(step, score))
            .max(1);
        let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let on_steps = weights.iter().step_by(step as usize);
        Self {
            step,
            low: low / step,
            chances: on_steps.map(|weight| weight / total).collect(),
        }
    }

    /// For rows of scores, each with a weight, against random letters. Give every position of
    /// a profile the weight 1.
    pub fn of_rows<'a>(
        rows: impl Iterator<Item = (&'a Row, f64)> + Clone,
        subject: &Frequencies,
    ) -> Self {
        let letters: Vec<(usize, f64)> = subject.present().collect();
        let pairs = rows.flat_map(|(row, weight)| {
            let allowed = letters.iter().filter(|&&(code, _)| row[code] != FORBIDDEN);
            allowed.map(move |&(code, chance)| (i32::from(row[code]), weight * chance))
        });
        Self::from_weights(pairs)
    }

    pub fn of_matrix(matrix: &Matrix, query: &Frequencies, subject: &Frequencies) -> Self {
        let row = |(code, chance): (usize, f64)| (&matrix.rows[code], chance);
        Self::of_rows(query.present().map(row), subject)
    }

    /// The greatest common divisor of the scores that occur.
    pub fn step(&self) -> i32 {
        self.step
    }

    /// The scores that occur, rising, each with its chance.
    pub fn scores(&self) -> impl Iterator<Item = (i32, f64)> + Clone + '_ {
        let all = (self.low..).zip(&self.chances);
        all.map(|(steps, &chance)| (steps * self.step, chance))
            .filter(|&(_, chance)| chance > 0.0)
    }

    pub fn mean(&self) -> f64 {
        self.scores().map(|(s, p)| f64::from(s) * p).sum()
    }

    pub fn variance(&self) -> f64 {
        let mean = self.mean();
        let square = |(s, p): (i32, f64)| (f64::from(s) - mean) * (f64::from(s) - mean) * p;
        self.scores().map(square).sum()
    }

    /// Aldous's rough estimate of K, which comes out 2 to 8 times too high.
    pub fn clumping_k(&self) -> f64 {
        2.0 * self.mean() * self.mean() / self.variance()
    }

    /// How the mean and the variance of a chance alignment's length grow with its score: a and α.
    pub fn length_slopes(&self, lambda: f64) -> [f64; 2] {
        let step = f64::from(self.step);
        let moment = |power: fn(f64) -> f64| -> f64 {
            let term = |(steps, chance): (f64, f64)| power(steps * step) * chance;
            self.tilted(lambda * step).map(term).sum()
        };
        let (mean, square) = (moment(|score| score), moment(|score| score * score));
        [1.0 / mean, (square - mean * mean) / (mean * mean * mean)]
    }

    fn high(&self) -> i32 {
        self.low + self.chances.len() as i32 - 1
    }

    /// Each chance times `exp(rate * steps)`.
    fn tilted(&self, rate: f64) -> impl Iterator<Item = (f64, f64)> + '_ {
        // From the top down, so that only negligible terms can underflow.
        let ratio = libm::exp(-rate);
        let mut factor = libm::exp(rate * f64::from(self.high()));
        let falling = (self.low..=self.high())
            .rev()
            .zip(self.chances.iter().rev());
        falling.map(move |(steps, chance)| {
            let weight = chance * factor;
            factor *= ratio;
            (f64::from(steps), weight)
        })
    }

    /// The mean of `exp(rate * steps)`, and its derivative.
    fn moments(&self, rate: f64) -> (f64, f64) {
        let add = |(sum, slope), (steps, weight)| (sum + weight, slope + steps * weight);
        self.tilted(rate).fold((0.0, 0.0), add)
    }

    /// The positive root of Σ P(s)·exp(λs) = 1.
    pub fn lambda(&self) -> Result<f64> {
        if self.high() <= 0 {
            return Err(Error::input("no pair of letters has a positive score"));
        }
        let mean = self.mean();
        if mean >= -1e-12 {
            return Err(Error::input(format!(
                "the expected score of a random pair is {mean:.3}, and local alignment needs it to be negative"
            )));
        }
        // The top score alone makes the sum 1 here. The sum's logarithm is convex, so Newton's
        // steps fall to the root without passing it.
        let top = self.chances[self.chances.len() - 1];
        let mut rate = -libm::log(top) / f64::from(self.high());
        for _ in 0..100 {
            let (sum, slope) = self.moments(rate);
            let fall = libm::log(sum) * sum / slope;
            rate -= fall;
            if fall < 1e-9 * rate {
                break;
            }
        }
        Ok(rate / f64::from(self.step))
    }

    pub fn gumbel(&self, series: Series) -> Result<Gumbel> {
        self.gumbel_at(self.lambda()?, series)
    }

    /// The same as [`Self::gumbel`], for a caller that has λ already.
    pub(crate) fn gumbel_at(&self, lambda: f64, series: Series) -> Result<Gumbel> {
        let rate = lambda * f64::from(self.step);
        let drift = self.moments(rate).1;
        let lattice = -libm::expm1(-rate);
        // A walk that cannot jump over a level, upwards or downwards, has K in closed form.
        let k = if self.high() == 1 {
            drift * lattice
        } else if self.low == -1 {
            let mean = self.mean() / f64::from(self.step);
            mean * mean / drift * lattice
        } else {
            libm::exp(-2.0 * self.sigma(rate, series)?) / (drift * lattice)
        };
        let h = rate * drift;
        Ok(Gumbel { lambda, k, h })
    }

    /// Σ E[min(1, exp(λ·S_k))] / k.
    ///
    /// With the chances tilted by λ/2, a term is their k-fold convolution summed against
    /// exp(−λ|S|/2). In Fourier space that is a k-th power summed against Poisson's kernel, so
    /// every term costs the same few multiplications. Sampling at n angles errs by exp(−λn/2).
    fn sigma(&self, rate: f64, series: Series) -> Result<f64> {
        const LANES: usize = 8;
        let (smallest, most_terms, nats) = match series {
            Series::Short => (1e-4, 100, 25.0),
            Series::Converged => (1e-12, 10_000, 36.0),
        };
        if rate < 1e-4 {
            return Err(mean_near_zero());
        }
        // Angles come in conjugate pairs, so half of them are enough.
        let count = ((nats / rate) as usize + 1).next_multiple_of(LANES);
        let spacing = TAU / (2 * count) as f64;
        let decay = libm::exp(-rate / 2.0);
        let turned = |multiple: f64| circle(spacing * multiple, count);
        let (cos, sin) = turned(1.0);
        let (mut base_re, mut base_im) = (vec![0.0; count], vec![0.0; count]);
        for (_, weight) in self.tilted(rate / 2.0) {
            multiply(&mut base_re, &mut base_im, &cos, &sin);
            base_re.iter_mut().for_each(|re| *re += weight);
        }
        let (low_cos, low_sin) = turned(f64::from(self.low));
        multiply(&mut base_re, &mut base_im, &low_cos, &low_sin);

        let kernel = |cos: &f64| {
            (1.0 - decay * decay) / ((1.0 - 2.0 * decay * cos + decay * decay) * count as f64)
        };
        let (mut re, mut im) = (cos.iter().map(kernel).collect::<Vec<_>>(), vec![0.0; count]);
        let mut sigma = 0.0;
        for length in 1..=most_terms {
            multiply(&mut re, &mut im, &base_re, &base_im);
            let add = |sums: [f64; LANES], chunk: &[f64; LANES]| {
                std::array::from_fn(|lane| sums[lane] + chunk[lane])
            };
            let sums = re.as_chunks().0.iter().fold([0.0; LANES], add);
            let term = sums.iter().sum::<f64>() / f64::from(length);
            sigma += term;
            if term <= smallest {
                return Ok(sigma);
            }
        }
        match series {
            Series::Short => Ok(sigma),
            Series::Converged => Err(mean_near_zero()),
        }
    }
}

/// The cosines and sines of `angle` times ½, 1½, 2½, …
fn circle(angle: f64, count: usize) -> (Vec<f64>, Vec<f64>) {
    let (turn_sin, turn_cos) = libm::sincos(angle);
    let (mut sin, mut cos) = libm::sincos(angle / 2.0);
    let next = |_| {
        let point = (cos, sin);
        (cos, sin) = (
            cos * turn_cos - sin * turn_sin,
            cos * turn_sin + sin * turn_cos,
        );
        point
    };
    (0..count).map(next).unzip()
}

/// Multiplies complex numbers in place, element by element.
fn multiply(re: &mut [f64], im: &mut [f64], by_re: &[f64], by_im: &[f64]) {
    for (((re, im), by_re), by_im) in re.iter_mut().zip(im).zip(by_re).zip(by_im) {
        (*re, *im) = (*re * by_re - *im * by_im, *re * by_im + *im * by_re);
    }
}
