//! The aligned pairs of letters as seeding sees them: by their score, and by whether they are
//! equal. Merging the pairs that look alike keeps the calculations small.

use super::rule::{ScoredPair, SeedRule};
use crate::random::Urn;
use crate::{Frequencies, PairFrequencies, standard_pairs};
use karlin_core::scoring::Matrix;
use karlin_core::{Molecule, Result};
use std::collections::BTreeMap;

/// The chance of each kind of aligned pair.
#[derive(Clone, Debug)]
pub struct PairDistribution(pub(super) Vec<(ScoredPair, f64)>);

/// The work of seeding unrelated sequences, for each pair of positions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Work {
    pub hits: f64,
    pub extensions: f64,
}

impl PairDistribution {
    pub fn new(matrix: &Matrix, frequencies: &PairFrequencies) -> Self {
        let mut chances = BTreeMap::new();
        for (a, b) in standard_pairs(frequencies.molecule) {
            let pair = ScoredPair {
                score: matrix.rows[a][b].into(),
                equal: a == b,
            };
            *chances.entry(pair).or_default() += frequencies.pairs[a][b];
        }
        chances.retain(|_, chance| *chance > 0.0);
        Self(chances.into_iter().collect())
    }

    pub fn unrelated(molecule: Molecule, matrix: &Matrix, background: Frequencies) -> Self {
        let pairs = PairFrequencies::tilted(molecule, matrix, background, 0.0);
        Self::new(matrix, &pairs)
    }

    /// The pairs of the alignments that the matrix is best at finding.
    pub fn implied(molecule: Molecule, matrix: &Matrix, background: Frequencies) -> Result<Self> {
        let (pairs, _) = PairFrequencies::implied(molecule, matrix, background)?;
        Ok(Self::new(matrix, &pairs))
    }

    /// The same, with equal letters made more or less common until they are this share.
    pub fn at_identity(&self, identity: f64) -> Self {
        let own = self.identity();
        let factor = |equal: bool| match equal {
            true => identity / own,
            false => (1.0 - identity) / (1.0 - own),
        };
        let pairs = (self.0.iter()).map(|&(pair, chance)| (pair, chance * factor(pair.equal)));
        Self(pairs.filter(|&(_, chance)| chance > 0.0).collect())
    }

    pub fn identity(&self) -> f64 {
        let equal = self.0.iter().filter(|(pair, _)| pair.equal);
        equal.map(|(_, chance)| chance).sum()
    }

    pub(super) fn mean_score(&self) -> f64 {
        let term = |(pair, chance): &(ScoredPair, f64)| f64::from(pair.score) * chance;
        self.0.iter().map(term).sum()
    }

    pub(super) fn top_score(&self) -> i32 {
        self.0.iter().map(|(pair, _)| pair.score).max().unwrap_or(0)
    }

    pub(super) fn urn(&self) -> Urn<ScoredPair> {
        Urn::from_weights(self.0.iter().copied())
    }

    /// The chance hits and extensions of `rule`, given the pairs of unrelated sequences.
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
}
