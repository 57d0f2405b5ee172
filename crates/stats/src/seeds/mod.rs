//! What seeding misses, and what it costs (Altschul et al. 1990, 1997).
//!
//! A true alignment is taken to have no gaps, and its pairs to be drawn one by one from a table
//! of pair frequencies. One with gaps is missed only if each of its gap-free pieces is.

mod exact;
mod pairs;
mod rule;
mod walks;

pub use pairs::{PairDistribution, Work};
pub use rule::SeedRule;

use crate::Frequencies;
use crate::simulate::{Estimate, StepCounter};
use karlin_core::scoring::Matrix;
use karlin_core::{Error, Molecule, Result};

impl PairDistribution {
    /// The chance that `length` pairs hold no seed. It is exact, with no error, unless the rule
    /// has too many states for that.
    pub fn miss_at_length(&self, rule: &SeedRule, length: usize, seed: u64) -> Estimate {
        match exact::miss(self, rule, length) {
            Some(value) => Estimate::exact(value),
            None => walks::miss_at_length(self, rule, length, seed),
        }
    }

    /// The chance that an alignment holds no seed by the time it reaches `score`.
    pub fn miss_at_score(&self, rule: &SeedRule, score: i32, seed: u64) -> Result<Estimate> {
        if self.mean_score() <= 0.0 {
            return Err(Error::input(format!(
                "at {:.0}% identity the mean score of a pair is not positive, so alignments do not grow to a score",
                100.0 * self.identity()
            )));
        }
        Ok(walks::miss_at_score(self, rule, score, seed))
    }

    /// Scores with their chances of a miss, until past `score` and nearly nothing is missed.
    pub fn miss_curve(
        &self,
        rule: &SeedRule,
        score: i32,
        seed: u64,
        steps: &StepCounter,
    ) -> Result<Vec<[f64; 2]>> {
        const POINTS: i32 = 20;
        const FEW_MISSES: f64 = 0.01;
        const WIDEST_STEP: i32 = 32;
        let miss = |score| self.miss_at_score(rule, score, seed).map(|miss| miss.value);
        let mut step = score / POINTS + 1;
        while step < WIDEST_STEP && miss(step * POINTS)? > FEW_MISSES {
            step += (step / 2).max(1);
        }
        steps.begin(POINTS as usize);
        let point = |score: i32| Ok([score.into(), miss(score).inspect(|_| steps.take())?]);
        (1..=POINTS).map(|place| point(place * step)).collect()
    }
}

/// A rule that was picked, and its chance of missing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choice {
    pub rule: SeedRule,
    pub miss: Estimate,
}

/// The rule with the fewest chance hits that misses no more than `limit` of the alignments of
/// this score, allowing for two standard errors. Protein words have two or three letters, as a
/// search finds longer ones through their triplets.
pub fn cheapest(
    molecule: Molecule,
    matrix: &Matrix,
    window: Option<usize>,
    score: i32,
    limit: f64,
    seed: u64,
) -> Result<Choice> {
    let background = Frequencies::standard(molecule);
    let related = PairDistribution::implied(molecule, matrix, background)?;
    let unrelated = PairDistribution::unrelated(molecule, matrix, background);
    let rule = |word_size, threshold| SeedRule {
        word_size,
        threshold,
        equal_words: true,
        window,
    };
    let top = related.top_score();
    let thresholds = |size: usize| {
        (1..=top * size as i32)
            .map(|least| rule(size, Some(least)))
            .collect()
    };
    // Along each series, rules get cheaper and miss more, so a binary search finds the best.
    let all_series: Vec<Vec<SeedRule>> = match molecule {
        Molecule::Protein => vec![thresholds(2), thresholds(3)],
        Molecule::Dna => vec![(4..=100).map(|size| rule(size, None)).collect()],
    };
    let judge = |rule: &SeedRule| Choice {
        rule: *rule,
        miss: walks::miss_at_score(&related, rule, score, seed),
    };
    let meets = |choice: &Choice| choice.miss.value + 2.0 * choice.miss.error <= limit;
    let last_to_meet = |series: &Vec<SeedRule>| {
        let meeting = series.partition_point(|rule| meets(&judge(rule)));
        Some(judge(series[..meeting].last()?))
    };
    let hits = |choice: &Choice| unrelated.work(&choice.rule).hits;
    let best = all_series
        .iter()
        .filter_map(last_to_meet)
        .min_by(|a, b| hits(a).total_cmp(&hits(b)));
    best.ok_or_else(|| {
        Error::input(format!(
            "no seeds miss as few as {limit} of the alignments that score {score}: allow more, or use one-hit seeds or a lower E-value"
        ))
    })
}
