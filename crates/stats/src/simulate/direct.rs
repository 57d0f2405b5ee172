//! The direct method: align many random or shuffled pairs, and fit a Gumbel distribution to their
//! best scores by maximum likelihood. It is slow, but assumes the least.

use super::estimate::bisect;
use super::{Estimate, Simulator};
use crate::random::{Letters, Random};
use karlin_align::optimal::{Aligner, Mode, Problem};
use karlin_core::scoring::Profile;
use karlin_core::{Error, Result};
use rayon::prelude::*;

/// A simulation of more cells than this would take many minutes.
const MOST_CELLS: f64 = 1e12;

/// Gumbel parameters fitted to the best local scores of pairs of two given lengths. They hold
/// for those lengths only.
#[derive(Clone, Debug, PartialEq)]
pub struct Shuffled {
    pub lambda: Estimate,
    pub k: Estimate,
    /// The scores themselves.
    pub scores: Vec<f64>,
    pub lengths: [usize; 2],
}

impl Shuffled {
    /// The expected number of hits that score this much between one such pair.
    pub fn evalue(&self, score: f64) -> Estimate {
        let cells = self.lengths[0] as f64 * self.lengths[1] as f64;
        let nats = libm::log(self.k.value * cells) - self.lambda.value * score;
        let value = libm::exp(nats);
        Estimate::new(value, value * log_error(nats, self.scores.len()))
    }
}

/// The standard error of a fitted ln E, from the information matrix of the Gumbel distribution.
fn log_error(log_evalue: f64, pairs: usize) -> f64 {
    ((1.109 - 0.514 * log_evalue + 0.608 * log_evalue * log_evalue) / pairs as f64).sqrt()
}

/// The λ of the likeliest Gumbel distribution for these scores; none if they are all the same.
pub fn gumbel_lambda(scores: &[f64]) -> Option<f64> {
    let lowest = scores.iter().copied().fold(f64::INFINITY, f64::min);
    let excess = Estimate::mean(scores.iter().map(|score| score - lowest)).value;
    // The likelihood peaks where 1/λ is the mean score less the weighted mean.
    let [_, high] = bisect([0.0, excess], 40, |scale| {
        let (weights, moments) = scores.iter().fold((0.0, 0.0), |(weights, moments), score| {
            let weight = libm::exp(-(score - lowest) / scale);
            (weights + weight, moments + weight * (score - lowest))
        });
        scale < excess - moments / weights
    });
    (excess > 0.0).then(|| 1.0 / high)
}

impl Simulator {
    fn score(&self, aligner: &mut Aligner, mode: Mode, x: &[u8], y: &[u8]) -> Result<f64> {
        let profile = Profile::of_sequence(x, &self.matrix);
        let problem = Problem {
            profile,
            subject: y,
            mode,
            gaps: self.gaps,
        };
        Ok(f64::from(aligner.score(&problem)?) / self.fineness)
    }

    /// What `measure` gives for each of `count` streams of random numbers.
    fn sample(
        &self,
        seed: u64,
        count: usize,
        measure: impl Fn(&mut Aligner, &mut Random) -> Result<f64> + Sync,
    ) -> Result<Vec<f64>> {
        let one = |aligner: &mut Aligner, index: usize| {
            measure(aligner, &mut Random::new(seed, index as u64)).inspect(|_| self.steps.take())
        };
        self.steps.begin(count);
        (0..count)
            .into_par_iter()
            .map_init(|| Aligner::new(self.level), one)
            .collect()
    }

    /// The best local score of two sequences.
    pub fn local_score(&self, x: &[u8], y: &[u8]) -> Result<f64> {
        self.score(&mut Aligner::new(self.level), Mode::Local, x, y)
    }

    /// Refuses a scheme under which random sequences score in proportion to their length, and
    /// else gives what they gain per letter when aligned from end to end.
    pub fn check_phase(&self, seed: u64) -> Result<Estimate> {
        let slope = self.global_slope(seed)?;
        if slope.value + 3.0 * slope.error < 0.0 {
            return Ok(slope);
        }
        Err(Error::input(format!(
            "the scheme is in the linear phase or on its edge, so E-values do not exist: unrelated sequences gain {:+.3} ± {:.3} a letter; raise -gapopen or -gapextend",
            slope.value, slope.error
        )))
    }

    /// What a global alignment of random sequences gains per letter.
    pub(crate) fn global_slope(&self, seed: u64) -> Result<Estimate> {
        const PAIRS: usize = 30;
        const HALF: usize = 1000;
        let letters = Letters::new(&self.background);
        let slopes = self.sample(seed, PAIRS, |aligner, random| {
            let [x, y] = [(); 2].map(|()| letters.sequence(random, 2 * HALF));
            let whole = self.score(aligner, Mode::Global, &x, &y)?;
            let half = self.score(aligner, Mode::Global, &x[..HALF], &y[..HALF])?;
            Ok((whole - half) / HALF as f64)
        })?;
        Ok(Estimate::mean(slopes.into_iter()))
    }

    /// Fits the scores of random pairs of these lengths.
    pub fn by_random_pairs(
        &self,
        seed: u64,
        pairs: usize,
        lengths: [usize; 2],
    ) -> Result<Shuffled> {
        let letters = Letters::new(&self.background);
        self.fit_scores(seed, pairs, lengths, |random| {
            lengths.map(|length| letters.sequence(random, length))
        })
    }

    /// Fits the scores of two sequences whose letters are shuffled.
    pub fn by_shuffling(&self, seed: u64, pairs: usize, sequences: [&[u8]; 2]) -> Result<Shuffled> {
        let shuffle = |random: &mut Random, sequence: &[u8]| {
            let mut letters = sequence.to_vec();
            random.shuffle(&mut letters);
            letters
        };
        let draw = |random: &mut Random| sequences.map(|sequence| shuffle(random, sequence));
        self.fit_scores(seed, pairs, sequences.map(<[u8]>::len), draw)
    }

    fn fit_scores(
        &self,
        seed: u64,
        pairs: usize,
        lengths: [usize; 2],
        draw: impl Fn(&mut Random) -> [Vec<u8>; 2] + Sync,
    ) -> Result<Shuffled> {
        let cells = lengths[0] as f64 * lengths[1] as f64;
        if cells * pairs as f64 > MOST_CELLS {
            let [m, n] = lengths;
            return Err(Error::input(format!(
                "{pairs} pairs of {m} by {n} letters are over the limit of {MOST_CELLS:e} cells: take fewer or shorter ones"
            )));
        }
        let scores = self.sample(seed, pairs, |aligner, random| {
            let [x, y] = draw(random);
            self.score(aligner, Mode::Local, &x, &y)
        })?;
        let lambda = gumbel_lambda(&scores).ok_or_else(|| {
            Error::input("every random pair has the same score, so no Gumbel parameters can be fitted: the sequences are too short or too plain")
        })?;
        let (lowest, count) = (
            scores.iter().copied().fold(f64::INFINITY, f64::min),
            pairs as f64,
        );
        let weights: f64 = scores
            .iter()
            .map(|score| libm::exp(-lambda * (score - lowest)))
            .sum();
        // Scores are discrete, so each is moved up by half a step as a continuity correction.
        let shift = lowest + f64::from(self.step()) / self.fineness / 2.0;
        let log_hits = libm::log(count / weights) + lambda * shift;
        let k = libm::exp(log_hits) / cells;
        Ok(Shuffled {
            lambda: Estimate::new(lambda, 0.78 * lambda / count.sqrt()),
            k: Estimate::new(k, k * log_error(log_hits, pairs)),
            scores,
            lengths,
        })
    }
}
