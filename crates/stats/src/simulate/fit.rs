//! Turns counted islands into λ, K and the length of chance alignments (Altschul et al. 2001). The
//! peaks of islands fall off geometrically, which gives λ; their number gives K.

use super::islands::{self, Island, JOB_AREA};
use super::{Estimate, Regression, Simulator, importance};
use crate::{Gapped, Gumbel, MeanLength, Spouge, reward_and_penalty};
use karlin_core::{Error, Molecule, Result};

/// Islands count from this many nats; lower ones would bias λ upwards.
const LEAST_NATS: f64 = 8.0;
const FEWEST_ISLANDS: usize = 100;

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

impl Simulator {
    /// The step between the peaks of islands. In DNA they bunch on multiples of the match score.
    fn peak_step(&self) -> i32 {
        match (self.molecule, reward_and_penalty(&self.matrix)) {
            (Molecule::Dna, Some((reward, _))) => reward,
            _ => self.step(),
        }
    }

    pub(super) fn least_peak(&self, lambda: f64) -> i32 {
        let step = self.peak_step();
        (LEAST_NATS / lambda / f64::from(step)).ceil() as i32 * step
    }

    /// λ and the rest from the islands in about `area` cells.
    pub fn by_islands(&self, seed: u64, area: f64) -> Result<Fit> {
        let jobs = (area / JOB_AREA).ceil() as usize;
        let least = self.least_peak(self.ungapped_lambda);
        self.fit_peaks(islands::count(self, seed, jobs, least), jobs, least)
    }

    /// The same from the islands of so many jobs that peak at `least` or more.
    pub(super) fn fit_peaks(
        &self,
        mut islands: Vec<Island>,
        jobs: usize,
        mut least: i32,
    ) -> Result<Fit> {
        let step = self.peak_step();
        loop {
            let count = enough(&islands)?;
            let steps_up = islands
                .iter()
                .map(|island| f64::from((island.peak - least) / step));
            let value = libm::log1p(count / steps_up.sum::<f64>()) / f64::from(step);
            if self.least_peak(value) <= least {
                let lambda = Estimate::new(value, value / count.sqrt());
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

    pub(super) fn fit(
        &self,
        lambda: Estimate,
        islands: &[Island],
        jobs: usize,
        least: i32,
    ) -> Result<Fit> {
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
            k: Estimate::new(k, k * libm::hypot(lambda.error * least, 1.0 / count.sqrt())),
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
        let gumbel = Gumbel {
            lambda,
            k: fit.k.value,
            h: lambda / mean.slope,
        };
        let spouge = Spouge {
            gumbel,
            mean,
            variance: fit.lengths.variance.line_no_flatter_than(alpha),
            covariance: fit.lengths.covariance.line_no_flatter_than(alpha),
        };
        Gapped {
            gumbel,
            length: MeanLength {
                a: mean.slope,
                b: mean.intercept,
            },
            spouge: (self.molecule == Molecule::Protein).then_some(spouge),
        }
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
