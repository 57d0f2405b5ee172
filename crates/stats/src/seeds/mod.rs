//! What seeding misses, and what it costs (Altschul et al. 1990, 1997).
//!
//! A true alignment is taken to have no gaps, and its pairs to be drawn one by one from a table
//! of pair frequencies. One with gaps is missed only if each of its gap-free pieces is.

mod exact;
mod walks;

use crate::random::Urn;
use crate::simulate::Estimate;
use crate::{Frequencies, PairFrequencies};
use karlin_core::scoring::Matrix;
use karlin_core::{Error, Molecule, Result};
use std::collections::BTreeMap;

/// What starts an extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SeedRule {
    pub word_size: usize,
    /// Words that score this much against each other are a hit.
    pub threshold: Option<i32>,
    /// Equal words are a hit whatever they score, as in a search.
    pub equal_words: bool,
    /// For the two-hit rule: a second hit must lie less than this far past the first.
    pub window: Option<usize>,
}

/// All that seeding sees of an aligned pair of letters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Pair {
    score: i32,
    equal: bool,
}

impl SeedRule {
    fn is_hit(&self, score: i32, all_equal: bool) -> bool {
        self.threshold.is_some_and(|least| score >= least) || self.equal_words && all_equal
    }

    /// The distance at which a remembered hit no longer counts.
    fn forgotten(&self) -> usize {
        self.window.unwrap_or(0)
    }

    /// The distance to the remembered hit after one more pair; none if that starts an extension.
    #[inline]
    fn advance(&self, distance: usize, is_hit: bool) -> Option<usize> {
        let distance = (distance + 1).min(self.forgotten());
        match self.window {
            _ if !is_hit => Some(distance),
            Some(window) if distance == window => Some(0),
            Some(_) if distance < self.word_size => Some(distance),
            _ => None,
        }
    }

    /// The words of standard letters that hit `word`, with their scores, best first. None if
    /// there are more than `most`.
    pub fn neighbours(
        &self,
        molecule: Molecule,
        matrix: &Matrix,
        word: &[u8],
        most: usize,
    ) -> Option<Vec<(Vec<u8>, i32)>> {
        let letters = crate::standard_codes(molecule);
        let score = |a: u8, b: u8| i32::from(matrix.rows[usize::from(a)][usize::from(b)]);
        let best = |&a: &u8| letters.iter().map(|&b| score(a, b)).max().unwrap_or(0);
        let mut found = vec![(Vec::new(), 0)];
        for (place, &own) in word.iter().enumerate() {
            let best_after: i32 = word[place + 1..].iter().map(best).sum();
            let longer = found.iter().flat_map(|(start, sum): &(Vec<u8>, i32)| {
                letters
                    .iter()
                    .map(move |&next| ([start, &[next][..]].concat(), sum + score(own, next)))
            });
            let hopeful = longer
                .filter(|(start, sum)| self.is_hit(sum + best_after, word.starts_with(start)));
            found = hopeful.take(most + 1).collect();
            if found.len() > most {
                return None;
            }
        }
        found.sort_by_key(|&(_, sum)| -sum);
        Some(found)
    }
}

/// A source of aligned pairs.
#[derive(Clone, Debug)]
pub struct Pairs(Vec<(Pair, f64)>);

/// The work of seeding unrelated sequences, for each pair of positions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Work {
    pub hits: f64,
    pub extensions: f64,
}

impl Pairs {
    pub fn new(matrix: &Matrix, frequencies: &PairFrequencies) -> Self {
        let mut chances = BTreeMap::new();
        for (a, b) in frequencies.letter_pairs() {
            let pair = Pair {
                score: matrix.rows[a][b].into(),
                equal: a == b,
            };
            *chances.entry(pair).or_default() += frequencies.pairs[a][b];
        }
        Self(
            chances
                .into_iter()
                .filter(|&(_, chance)| chance > 0.0)
                .collect(),
        )
    }

    pub fn unrelated(molecule: Molecule, matrix: &Matrix, background: Frequencies) -> Self {
        Self::new(
            matrix,
            &PairFrequencies::tilted(molecule, matrix, background, 0.0),
        )
    }

    /// Those of the alignments that the matrix is best at finding.
    pub fn implied(molecule: Molecule, matrix: &Matrix, background: Frequencies) -> Result<Self> {
        Ok(Self::new(
            matrix,
            &PairFrequencies::implied(molecule, matrix, background)?.0,
        ))
    }

    /// The same, with equal letters made more or less common until they are this share.
    pub fn at_identity(&self, identity: f64) -> Self {
        let own = self.identity();
        let factor = |equal: bool| {
            if equal {
                identity / own
            } else {
                (1.0 - identity) / (1.0 - own)
            }
        };
        let pairs = self
            .0
            .iter()
            .map(|&(pair, chance)| (pair, chance * factor(pair.equal)));
        Self(pairs.filter(|&(_, chance)| chance > 0.0).collect())
    }

    pub fn identity(&self) -> f64 {
        self.0
            .iter()
            .filter(|(pair, _)| pair.equal)
            .map(|(_, chance)| chance)
            .sum()
    }

    fn mean_score(&self) -> f64 {
        self.0
            .iter()
            .map(|(pair, chance)| f64::from(pair.score) * chance)
            .sum()
    }

    fn urn(&self) -> Urn<Pair> {
        Urn::from_weights(self.0.iter().copied())
    }

    /// If these are the pairs of unrelated sequences.
    pub fn work(&self, rule: &SeedRule) -> Work {
        let mut words = BTreeMap::from([((0, true), 1.0)]);
        for _ in 0..rule.word_size {
            for ((score, equal), chance) in std::mem::take(&mut words) {
                for (pair, weight) in &self.0 {
                    let score = rule.threshold.map_or(0, |_| score + pair.score);
                    *words.entry((score, equal && pair.equal)).or_default() += chance * weight;
                }
            }
        }
        let hitting = words
            .into_iter()
            .filter(|&((score, equal), _)| rule.is_hit(score, equal));
        let hits = hitting.fold(0.0, |sum, (_, chance)| sum + chance);
        let second_hit =
            |window: usize| (window.saturating_sub(rule.word_size) as f64 * hits).min(1.0);
        Work {
            hits,
            extensions: hits * rule.window.map_or(1.0, second_hit),
        }
    }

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
    let related = Pairs::implied(molecule, matrix, background)?;
    let unrelated = Pairs::unrelated(molecule, matrix, background);
    let rule = |word_size, threshold| SeedRule {
        word_size,
        threshold,
        equal_words: true,
        window,
    };
    let top = related
        .0
        .iter()
        .map(|(pair, _)| pair.score)
        .max()
        .unwrap_or(0);
    let thresholds = |size: usize| {
        (1..=top * size as i32)
            .map(|least| rule(size, Some(least)))
            .collect()
    };
    // Along each ladder, rules get cheaper and miss more.
    let ladders: Vec<Vec<SeedRule>> = match molecule {
        Molecule::Protein => vec![thresholds(2), thresholds(3)],
        Molecule::Dna => vec![(4..=100).map(|size| rule(size, None)).collect()],
    };
    let judge = |rule: &SeedRule| Choice {
        rule: *rule,
        miss: walks::miss_at_score(&related, rule, score, seed),
    };
    let meets = |choice: &Choice| choice.miss.value + 2.0 * choice.miss.error <= limit;
    let last_to_meet = |ladder: &Vec<SeedRule>| {
        let meeting = ladder.partition_point(|rule| meets(&judge(rule)));
        Some(judge(ladder[..meeting].last()?))
    };
    let hits = |choice: &Choice| unrelated.work(&choice.rule).hits;
    let best = ladders
        .iter()
        .filter_map(last_to_meet)
        .min_by(|a, b| hits(a).total_cmp(&hits(b)));
    best.ok_or_else(|| {
        Error::input(format!(
            "no seeds miss as few as {limit} of the alignments that score {score}: allow more, or use one-hit seeds or a lower E-value"
        ))
    })
}
