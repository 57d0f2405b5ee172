//! What `stats` finds out about a scheme, and its rendering as an answer.

use super::request::Method;
use crate::tools::answer::Answer;
use karlin_core::scoring::GapCosts;
use karlin_stats::simulate::{Estimate, Shuffled};
use karlin_stats::{chance_of_at_least, chance_of_exactly, pvalue};
use serde_json::Value;

/// A field is `None` where the method does not give it, or the request does not ask for it.
#[derive(Clone, Debug, Default)]
pub struct Statistics {
    /// The name of the scores.
    pub scores: String,
    pub gaps: Option<GapCosts>,
    pub method: Method,
    pub seed: Option<u64>,
    /// What a global alignment of random sequences gains per letter.
    pub phase_slope: Option<Estimate>,
    pub islands: Option<usize>,
    pub lambda: Estimate,
    pub k: Estimate,
    pub h: Option<Estimate>,
    /// A chance alignment of score S has a mean length of `a * S + b`.
    pub a: Option<Estimate>,
    pub b: Option<Estimate>,
    /// How the variance and the covariance of its lengths grow with S.
    pub alpha: Option<Estimate>,
    pub sigma: Option<Estimate>,
    pub clumping_k: Option<Estimate>,
    pub expected_score: Option<Estimate>,
    /// The scores of the random or shuffled pairs.
    pub shuffled: Option<Shuffled>,
    /// The best local score of the request's `pair`.
    pub pair_score: Option<f64>,
    /// The letters that were counted with their shares, and their entropy in bits.
    pub background: Option<(Vec<(char, f64)>, f64)>,
    /// The letters of the request's `db`.
    pub dbsize: Option<usize>,
    /// The length that was assumed, where the request gave none.
    pub subject_length: Option<usize>,
    pub score: Option<f64>,
    pub bits: Option<f64>,
    pub evalue: Option<Estimate>,
    /// The number of hits whose chance is asked for.
    pub hits: Option<u32>,
    /// The scores of `shuffled` with their fit, as SVG.
    pub plot: Option<String>,
}

impl Statistics {
    /// The chance of one or more hits.
    pub fn pvalue(&self) -> Option<Estimate> {
        let evalue = self.evalue?;
        let value = pvalue(evalue.value);
        let error = evalue.error * (1.0 - value);
        Some(Estimate { value, error })
    }

    pub(super) fn gap_costs(&self) -> Option<String> {
        (self.gaps).map(|gaps| format!("{}/{}", gaps.open, gaps.extend))
    }

    pub fn answer(&self) -> Answer {
        let mut answer = Answer::default();
        answer.fact("scores", "scores", &self.scores[..]);
        answer.line("gap costs", self.gap_costs().unwrap_or("no gaps".into()));
        answer.field("gapopen", self.gaps.map(|gaps| gaps.open));
        answer.field("gapextend", self.gaps.map(|gaps| gaps.extend));
        answer.fact("method", "method", self.method.name());
        if let Some(seed) = self.seed {
            answer.fact("seed", "seed", seed);
        }
        answer.estimate("phase_slope", "global score a letter", self.phase_slope);
        if let Some(islands) = self.islands {
            answer.fact("islands", "islands counted", islands);
        }
        if let Some(fit) = &self.shuffled {
            let (pairs, [m, n]) = (fit.scores.len(), fit.lengths);
            answer.line("pairs", format!("{pairs} of {m} by {n} letters"));
            answer.field("pairs", pairs);
            answer.field("lengths", vec![m, n]);
        }
        answer.estimate("lambda", "lambda (nats a unit of score)", self.lambda);
        answer.estimate("k", "K", self.k);
        answer.estimate("h", "H (nats an aligned pair)", self.h);
        answer.estimate("a", "a (length a unit of score)", self.a);
        answer.estimate("b", "b (length at score 0)", self.b);
        answer.estimate("alpha", "alpha (variance of length)", self.alpha);
        answer.estimate("sigma", "sigma (covariance of lengths)", self.sigma);
        let (rough_k, mean) = (self.clumping_k, self.expected_score);
        answer.estimate("clumping_k", "K by Poisson clumping (rough)", rough_k);
        answer.estimate("expected_score", "mean score of a random pair", mean);
        if let Some((fit, own)) = self.shuffled.as_ref().zip(self.pair_score) {
            let as_high = fit.scores.iter().filter(|&&score| score >= own).count();
            answer.fact("shuffles_as_high", "shuffles that score as high", as_high);
        }
        if let Some((shares, entropy)) = &self.background {
            let label = "background entropy (bits a letter)";
            answer.number("background_entropy", label, *entropy);
            answer.field("background", Value::from_iter(shares.iter().copied()));
        }
        if let Some(letters) = self.dbsize {
            answer.fact("dbsize", "letters in the database", letters);
        }
        if let Some(length) = self.subject_length {
            answer.fact("subject_length", "assumed subject length", length);
        }
        answer.estimate("score", "raw score", self.score.map(Estimate::exact));
        answer.estimate("bits", "bit score", self.bits.map(Estimate::exact));
        answer.estimate("evalue", "E (chance hits expected)", self.evalue);
        answer.estimate("pvalue", "P (of one or more)", self.pvalue());
        if let Some((hits, Estimate { value, .. })) = self.hits.zip(self.evalue) {
            let label = format!("chance of exactly {hits}");
            answer.number("chance_of_exactly", &label, chance_of_exactly(hits, value));
            let label = format!("chance of {hits} or more");
            answer.number(
                "chance_of_at_least",
                &label,
                chance_of_at_least(hits, value),
            );
        }
        answer
    }
}
