//! The law of gapped scores for any scheme, by simulation.
//!
//! Each result depends on the seed alone, not on the threads of the current rayon pool.

mod direct;
mod estimate;
mod importance;
mod islands;
mod steps;

pub use direct::{Shuffled, gumbel_lambda};
pub use estimate::{Estimate, Regression};
pub use steps::Steps;

use crate::ungapped::gcd;
use crate::{
    Frequencies, Gapped, Gumbel, MeanLength, ScoreDistribution, Spouge, reward_and_penalty,
};
use fearless_simd::Level;
use islands::{Island, JOB_AREA};
use karlin_core::scoring::{GapCosts, Matrix};
use karlin_core::{Error, Molecule, Result};
use std::sync::Arc;

/// No gap is worth this much to random sequences. A dearer one changes nothing, but might overflow.
const DEAREST_GAP_NATS: f64 = 60.0;

/// Islands count from this many nats; lower ones would bias λ upwards.
const LEAST_NATS: f64 = 8.0;
const FEWEST_ISLANDS: usize = 100;

/// A scoring scheme, and the letters of the random sequences that it scores.
#[derive(Clone, Debug)]
pub struct Model {
    level: Level,
    molecule: Molecule,
    background: Frequencies,
    /// Scores and costs are `fineness` times the user's, which makes them whole numbers.
    matrix: Matrix,
    gaps: GapCosts,
    is_solvable: bool,
    fineness: f64,
    scores: ScoreDistribution,
    ungapped_lambda: f64,
    steps: Arc<Steps>,
}

/// How the lengths of a chance alignment in its two sequences grow with its score.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lengths {
    pub mean: Regression,
    pub variance: Regression,
    pub covariance: Regression,
}

/// The constants that a simulation found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fit {
    pub lambda: Estimate,
    pub k: Estimate,
    pub lengths: Lengths,
    /// How many islands K and the lengths rest on.
    pub islands: usize,
}

impl Fit {
    pub fn h(&self) -> Estimate {
        let slope = self.lengths.mean.slope;
        let value = self.lambda.value / slope.value;
        let error = value * libm::hypot(self.lambda.relative_error(), slope.relative_error());
        Estimate { value, error }
    }
}

impl Model {
    /// `gaps` is None without gaps, and 0/0 for the linear costs of greedy DNA extension.
    pub fn new(
        level: Level,
        molecule: Molecule,
        matrix: &Matrix,
        gaps: Option<GapCosts>,
        background: Frequencies,
    ) -> Result<Self> {
        let GapCosts { open, extend } = gaps.unwrap_or(GapCosts {
            open: i32::MAX,
            extend: i32::MAX,
        });
        let mut matrix = matrix.clone();
        let (fineness, gaps) = match reward_and_penalty(&matrix) {
            Some((reward, penalty)) if molecule == Molecule::Dna && (open, extend) == (0, 0) => {
                matrix.rows = matrix
                    .rows
                    .map(|row| row.map(|score| score.saturating_mul(2)));
                (
                    2.0,
                    GapCosts {
                        open,
                        extend: reward - 2 * penalty,
                    },
                )
            }
            _ if open < 0 || extend <= 0 => {
                return Err(Error::input(
                    "-gapopen must be 0 or more, and -gapextend above 0",
                ));
            }
            _ => (1.0, GapCosts { open, extend }),
        };
        let scores = ScoreDistribution::of_matrix(&matrix, &background, &background);
        let ungapped_lambda = scores.lambda()?;
        let dearest =
            (DEAREST_GAP_NATS / ungapped_lambda).min(1e5) as i32 / scores.step() * scores.step();
        let halves_mismatch =
            |(_, penalty): (i32, i32)| gaps.open == 0 && gaps.extend.saturating_mul(2) == -penalty;
        let is_solvable =
            molecule == Molecule::Dna && reward_and_penalty(&matrix).is_some_and(halves_mismatch);
        let capped = GapCosts {
            open: gaps.open.min(dearest),
            extend: gaps.extend.min(dearest),
        };
        Ok(Self {
            level,
            molecule,
            background,
            matrix,
            gaps: capped,
            is_solvable,
            fineness,
            scores,
            ungapped_lambda,
            steps: Arc::default(),
        })
    }

    /// Counts the work of its simulations in `steps`.
    pub fn watch(self, steps: Arc<Steps>) -> Self {
        Self { steps, ..self }
    }

    /// The step between the scores that alignments can have.
    fn step(&self) -> i32 {
        gcd(self.scores.step(), gcd(self.gaps.open, self.gaps.extend))
    }

    /// The step between the peaks of islands. In DNA they bunch on multiples of the match score.
    fn peak_step(&self) -> i32 {
        match (self.molecule, reward_and_penalty(&self.matrix)) {
            (Molecule::Dna, Some((reward, _))) => reward,
            _ => self.step(),
        }
    }

    fn least_peak(&self, lambda: f64) -> i32 {
        let step = self.peak_step();
        (LEAST_NATS / lambda / f64::from(step)).ceil() as i32 * step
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

    /// λ and the rest from the islands in about `area` cells.
    pub fn by_islands(&self, seed: u64, area: f64) -> Result<Fit> {
        let jobs = (area / JOB_AREA).ceil() as usize;
        let mut least = self.least_peak(self.ungapped_lambda);
        let mut islands = islands::count(self, seed, jobs, least);
        let step = self.peak_step();
        loop {
            let count = enough(&islands)?;
            let steps_up = islands
                .iter()
                .map(|island| f64::from((island.peak - least) / step));
            let value = libm::log1p(count / steps_up.sum::<f64>()) / f64::from(step);
            if self.least_peak(value) <= least {
                let lambda = Estimate {
                    value,
                    error: value / count.sqrt(),
                };
                return self.fit(lambda, &islands, jobs, least);
            }
            least += step;
            islands.retain(|island| island.peak >= least);
        }
    }

    /// λ by importance sampling, in `repeats` repeats or as many as an error of 0.2% takes.
    /// The rest comes from islands, which are far steadier once λ is known.
    pub fn by_importance(&self, seed: u64, repeats: Option<usize>) -> Result<Fit> {
        self.islands_for(seed, importance::lambda(self, seed, repeats)?)
    }

    /// The rest of the constants, from islands, for a λ that is known exactly.
    pub fn with_lambda(&self, seed: u64, lambda: f64) -> Result<Fit> {
        self.islands_for(seed, Estimate::exact(lambda / self.fineness))
    }

    fn islands_for(&self, seed: u64, lambda: Estimate) -> Result<Fit> {
        const JOBS: usize = 3;
        let least = self.least_peak(lambda.value);
        self.fit(
            lambda,
            &islands::count(self, !seed, JOBS, least),
            JOBS,
            least,
        )
    }

    fn fit(&self, lambda: Estimate, islands: &[Island], jobs: usize, least: i32) -> Result<Fit> {
        let (count, least) = (enough(islands)?, f64::from(least));
        let k = count * libm::exp(lambda.value * least) / (jobs as f64 * JOB_AREA);
        let peak = |island: &Island| f64::from(island.peak) / self.fineness;
        let regress = |value: &dyn Fn(f64, [f64; 2]) -> f64| {
            let point = |island| {
                (
                    peak(island),
                    value(peak(island), island.lengths.map(f64::from)),
                )
            };
            Regression::through(islands.iter().map(point))
        };
        let mean = regress(&|_, [x, y]| x.midpoint(y));
        let off =
            |peak: f64, lengths: [f64; 2]| lengths.map(|length| length - mean.line().at(peak));
        Ok(Fit {
            lambda: lambda.times(self.fineness),
            k: Estimate {
                value: k,
                error: k * libm::hypot(lambda.error * least, 1.0 / count.sqrt()),
            },
            lengths: Lengths {
                mean,
                variance: regress(&|peak, lengths| {
                    off(peak, lengths).iter().map(|off| off * off / 2.0).sum()
                }),
                covariance: regress(&|peak, lengths| off(peak, lengths).iter().product()),
            },
            islands: islands.len(),
        })
    }

    /// A fit as a search uses it. Gaps only lengthen and spread alignments, so no slope is let
    /// fall below its value without them.
    pub fn constants(&self, fit: &Fit) -> Gapped {
        let [a, alpha] = self
            .scores
            .length_slopes(self.ungapped_lambda)
            .map(|slope| slope * self.fineness);
        let mean = fit.lengths.mean.line_no_flatter_than(a);
        let lambda = fit.lambda.value;
        let law = Gumbel {
            lambda,
            k: fit.k.value,
            h: lambda / mean.slope,
        };
        let spouge = Spouge {
            law,
            mean,
            variance: fit.lengths.variance.line_no_flatter_than(alpha),
            covariance: fit.lengths.covariance.line_no_flatter_than(alpha),
        };
        Gapped {
            law,
            length: MeanLength {
                a: mean.slope,
                b: mean.intercept,
            },
            spouge: (self.molecule == Molecule::Protein).then_some(spouge),
        }
    }

    /// λ in closed form (Bundschuh 2002), where a gap of one letter costs half a mismatch, and
    /// opening one nothing. None for any other scheme.
    pub fn solvable_lambda(&self) -> Option<Result<f64>> {
        let (reward, penalty) = reward_and_penalty(&self.matrix).filter(|_| self.is_solvable)?;
        let mismatch = f64::from(-penalty) / f64::from(reward);
        let root = self
            .background
            .present()
            .map(|(_, p)| p * p)
            .sum::<f64>()
            .sqrt();
        if mismatch <= 2.0 * root / (1.0 - root) {
            let message =
                "the scheme is in the linear phase, so E-values do not exist: lower -penalty";
            return Some(Err(Error::input(message)));
        }
        // The closed form, rearranged so that nothing overflows.
        let is_above = |lambda: f64| {
            let up = libm::exp(-lambda * mismatch / 2.0) + root * libm::exp(lambda / 2.0);
            up > 1.0 + root * libm::exp(-lambda * (1.0 + mismatch) / 2.0)
        };
        let (mut low, mut high) = (0.0, -2.0 * libm::log(root));
        for _ in 0..60 {
            let middle = f64::midpoint(low, high);
            *if is_above(middle) {
                &mut high
            } else {
                &mut low
            } = middle;
        }
        Some(Ok(low / f64::from(reward) * self.fineness))
    }
}

fn enough(islands: &[Island]) -> Result<f64> {
    let varied = islands.iter().any(|island| island.peak != islands[0].peak);
    if islands.len() < FEWEST_ISLANDS || !varied {
        return Err(Error::input(
            "random sequences gave too few high-scoring islands to estimate K: the expected score is too near 0, or gaps are too cheap",
        ));
    }
    Ok(islands.len() as f64)
}
