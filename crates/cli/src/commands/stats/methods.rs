//! The five ways to a scheme's constants.

use super::Flags;
use super::convert::{Edges, Law};
use crate::answer::Answer;
use crate::flags::Chosen;
use karlin_core::scoring::GapCosts;
use karlin_core::{Error, Result, simd};
use karlin_stats::simulate::{Fit, Simulator, StepCounter};
use karlin_stats::{Frequencies, Gapped, Gumbel, MeanLength, Scheme, ScoreDistribution, Series};
use std::sync::Arc;

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq)]
pub enum Method {
    Table,
    Exact,
    Shuffle,
    Island,
    Importance,
}

const LAMBDA: &str = "lambda (nats a unit of score)";
const H: &str = "H (nats an aligned pair)";
const A: &str = "a (length a unit of score)";
const B: &str = "b (length at score 0)";
const ALPHA: &str = "alpha (variance of length)";
const SIGMA: &str = "sigma (covariance of lengths)";

pub struct Study<'a> {
    pub flags: &'a Flags,
    pub chosen: Chosen,
    pub background: Frequencies,
    pub sequences: Option<[Vec<u8>; 2]>,
    pub lengths: Option<[usize; 2]>,
    pub steps: Arc<StepCounter>,
}

impl Study<'_> {
    /// The formulas are for no gaps, unless the user names gap costs.
    fn gaps(&self) -> Option<GapCosts> {
        let (flags, scoring) = (self.flags, &self.flags.scheme.scoring);
        let by_default = scoring.gapopen.is_none() && scoring.gapextend.is_none();
        let ungapped = flags.ungapped || flags.method == Some(Method::Exact) && by_default;
        (!ungapped).then_some(self.chosen.gaps)
    }

    pub fn scheme(&self) -> String {
        let costs = |gaps: GapCosts| format!("gap costs {}/{}", gaps.open, gaps.extend);
        let gaps = self.gaps().map_or("no gaps".into(), costs);
        format!("{}, {gaps}", self.chosen.scores_name())
    }

    fn tabulated(&self) -> Result<Option<Scheme>> {
        match self.flags.background {
            Some(_) => Ok(None),
            None => Scheme::tabulated(self.chosen.molecule, &self.chosen.matrix, self.gaps()),
        }
    }

    fn method(&self) -> Result<Method> {
        let flags = self.flags;
        let needs = [
            (
                self.sequences.is_some(),
                "two sequences go",
                Method::Shuffle,
            ),
            (flags.pairs.is_some(), "-pairs goes", Method::Shuffle),
            (flags.plot.is_some(), "-plot goes", Method::Shuffle),
            (flags.area.is_some(), "-area goes", Method::Island),
            (flags.repeats.is_some(), "-repeats goes", Method::Importance),
        ];
        let mut needs = needs.into_iter().filter(|need| need.0).peekable();
        let method = match flags.method.or(needs.peek().map(|need| need.2)) {
            Some(method) => method,
            None if self.gaps().is_none() => Method::Exact,
            None if self.tabulated()?.is_some() => Method::Table,
            None => Method::Importance,
        };
        match needs.find(|need| need.2 != method) {
            Some((_, what, other)) => Err(Error::input(format!(
                "{what} with -method {} only",
                name(other)
            ))),
            None => Ok(method),
        }
    }

    /// Tells the constants. Gives their law, and the score of the two sequences if there are any.
    pub fn run(&self, answer: &mut Answer) -> Result<(Law, Option<f64>)> {
        let (method, seed) = (self.method()?, self.flags.seed);
        answer.fact("scores", "scores", self.chosen.scores_name());
        answer.line(
            "gap costs",
            self.gaps().map_or("no gaps".into(), |gaps| {
                format!("{}/{}", gaps.open, gaps.extend)
            }),
        );
        answer.field("gapopen", self.gaps().map(|gaps| gaps.open));
        answer.field("gapextend", self.gaps().map(|gaps| gaps.extend));
        answer.fact("method", "method", name(method));
        let Chosen {
            molecule, matrix, ..
        } = &self.chosen;
        let model = || {
            Simulator::new(
                simd::chosen()?,
                *molecule,
                matrix,
                self.gaps(),
                self.background,
            )
            .map(|model| model.watch(self.steps.clone()))
        };
        let (model, fit) = match method {
            Method::Table => return Ok((self.table(answer)?, None)),
            Method::Exact if self.gaps().is_none() => return Ok((self.formulas(answer)?, None)),
            Method::Shuffle => return self.shuffle(&self.checked(model()?, answer)?, answer),
            Method::Exact => {
                let model = model()?;
                let lambda = model.solvable_lambda().ok_or_else(|| {
                    Error::input("-method exact needs -ungapped, or DNA with -gapopen 0 and a -gapextend of half the penalty")
                })??;
                answer.fact("seed", "seed", seed);
                let fit = model.with_lambda(seed, lambda)?;
                (model, fit)
            }
            Method::Island => {
                let model = self.checked(model()?, answer)?;
                let fit =
                    model.by_islands(seed, 1e6 * f64::from(self.flags.area.unwrap_or(2000)))?;
                (model, fit)
            }
            Method::Importance => {
                let model = self.checked(model()?, answer)?;
                let fit = model
                    .by_importance(seed, self.flags.repeats.map(|repeats| repeats as usize))?;
                (model, fit)
            }
        };
        tell_fit(&fit, answer);
        Ok((Law::of_gapped(model.constants(&fit)), None))
    }

    fn checked(&self, model: Simulator, answer: &mut Answer) -> Result<Simulator> {
        answer.fact("seed", "seed", self.flags.seed);
        if self.gaps().is_some() {
            answer.estimate(
                "phase_slope",
                "global score a letter",
                model.check_phase(self.flags.seed)?,
            );
        }
        Ok(model)
    }

    fn table(&self, answer: &mut Answer) -> Result<Law> {
        let scheme = self.tabulated()?.ok_or_else(|| {
            Error::input("NCBI's tables lack this scheme or background: leave out -method, and it is estimated")
        })?;
        let (gumbel, length) = (
            scheme.gumbel(&scheme.ideal),
            scheme.mean_length(&scheme.ideal),
        );
        tell_constants(gumbel, length, answer);
        let spouge = scheme.spouge().copied();
        if let Some(spouge) = spouge {
            answer.number("alpha", ALPHA, spouge.variance.slope);
            answer.number("sigma", SIGMA, spouge.covariance.slope);
        }
        let even_scores = scheme.score_for_evalue(1) == 0;
        Ok(Law {
            even_scores,
            ..Law::of_gapped(Gapped {
                gumbel,
                length,
                spouge,
            })
        })
    }

    fn formulas(&self, answer: &mut Answer) -> Result<Law> {
        let scores =
            ScoreDistribution::of_matrix(&self.chosen.matrix, &self.background, &self.background);
        let law = scores.gumbel(Series::Converged)?;
        let [a, alpha] = scores.length_slopes(law.lambda);
        let b = self
            .tabulated()?
            .map_or(0.0, |scheme| scheme.mean_length(&law).b);
        let length = MeanLength { a, b };
        tell_constants(law, length, answer);
        answer.number("alpha", ALPHA, alpha);
        answer.number(
            "clumping_k",
            "K by Poisson clumping (rough)",
            scores.clumping_k(),
        );
        answer.number(
            "expected_score",
            "mean score of a random pair",
            scores.mean(),
        );
        Ok(Law::of_gapped(Gapped {
            gumbel: law,
            length,
            spouge: None,
        }))
    }

    fn shuffle(&self, model: &Simulator, answer: &mut Answer) -> Result<(Law, Option<f64>)> {
        let (seed, pairs) = (self.flags.seed, self.flags.pairs.unwrap_or(10_000) as usize);
        let lengths = self.lengths.unwrap_or([400; 2]);
        let fit = match &self.sequences {
            Some([x, y]) => model.by_shuffling(seed, pairs, [x, y])?,
            None => model.by_random_pairs(seed, pairs, lengths)?,
        };
        answer.line(
            "pairs",
            format!("{pairs} of {} by {} letters", lengths[0], lengths[1]),
        );
        answer.field("pairs", pairs);
        answer.field("lengths", lengths.to_vec());
        answer.estimate("lambda", LAMBDA, fit.lambda);
        answer.estimate("k", "K", fit.k);
        let own_score = self
            .sequences
            .as_ref()
            .map(|[x, y]| model.local_score(x, y))
            .transpose()?;
        if let Some(own) = own_score {
            let as_high = fit.scores.iter().filter(|&&score| score >= own).count();
            answer.fact("shuffles_as_high", "shuffles that score as high", as_high);
        }
        // Pairs of one size say nothing of H, and no conversion needs it.
        let gumbel = Gumbel {
            lambda: fit.lambda.value,
            k: fit.k.value,
            h: f64::NAN,
        };
        Ok((
            Law {
                gumbel,
                edges: Edges::Fitted(fit),
                even_scores: false,
            },
            own_score,
        ))
    }
}

fn name(method: Method) -> String {
    format!("{method:?}").to_lowercase()
}

fn tell_constants(law: Gumbel, length: MeanLength, answer: &mut Answer) {
    answer.number("lambda", LAMBDA, law.lambda);
    answer.number("k", "K", law.k);
    answer.number("h", H, law.h);
    answer.number("a", A, length.a);
    answer.number("b", B, length.b);
}

fn tell_fit(fit: &Fit, answer: &mut Answer) {
    answer.fact("islands", "islands counted", fit.islands);
    answer.estimate("lambda", LAMBDA, fit.lambda);
    answer.estimate("k", "K", fit.k);
    answer.estimate("h", H, fit.h());
    answer.estimate("a", A, fit.lengths.mean.slope);
    answer.estimate("b", B, fit.lengths.mean.intercept);
    answer.estimate("alpha", ALPHA, fit.lengths.variance.slope);
    answer.estimate("sigma", SIGMA, fit.lengths.covariance.slope);
}
