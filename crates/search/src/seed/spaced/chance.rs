//! What the words of the rapid tasks miss, and how often they hit by chance. Both are estimated
//! from random gap-free alignments, as for the words of the other tasks.

use super::words::{LONGEST_SPAN, SHAPES, WordRule};
use crate::plan::task::Task;
use karlin_core::Molecule::Protein;
use karlin_core::scoring::Matrix;
use karlin_core::{Error, Result};
use karlin_stats::random::{Random, Urn};
use karlin_stats::simulate::Estimate;
use karlin_stats::{Frequencies, PairFrequencies, standard_codes, standard_pairs};
use rayon::prelude::*;

const TRIALS: u64 = 20_000;
/// An alignment is followed for at most this many pairs.
const LONGEST: usize = 10_000;

/// The words of a rapid task, and the alignments that they should find.
pub struct SpacedSeeds {
    rule: WordRule,
    /// Two letters and their score.
    pairs: Urn<(u8, u8, i32)>,
    identity: f64,
    mean_score: f64,
}

impl SpacedSeeds {
    /// The alignments have the pairs that the matrix implies, with equal letters made more or less
    /// common until they are the share `identity`.
    pub fn new(task: Task, matrix: &Matrix, identity: Option<f64>) -> Result<Self> {
        let (implied, _) =
            PairFrequencies::implied(Protein, matrix, Frequencies::standard(Protein))?;
        let equal = standard_pairs(Protein).filter(|(a, b)| a == b);
        let own: f64 = equal.map(|(a, b)| implied.pairs[a][b]).sum();
        let identity = identity.unwrap_or(own);
        let weighted = |(a, b): (usize, usize)| {
            let factor = match a == b {
                true => identity / own,
                false => (1.0 - identity) / (1.0 - own),
            };
            let pair = (a as u8, b as u8, i32::from(matrix.rows[a][b]));
            (pair, factor * implied.pairs[a][b])
        };
        let pairs = || standard_pairs(Protein).map(weighted);
        Ok(Self {
            rule: WordRule::new(task.program()),
            pairs: Urn::from_weights(pairs()),
            identity,
            mean_score: pairs()
                .map(|(pair, chance)| f64::from(pair.2) * chance)
                .sum(),
        })
    }

    pub fn identity(&self) -> f64 {
        self.identity
    }

    /// The chance hits for each pair of positions of unrelated sequences.
    pub fn hits_per_cell(&self, seed: u64) -> f64 {
        let (rule, background) = (&self.rule, Frequencies::standard(Protein).0);
        let letters = || {
            standard_codes(Protein)
                .iter()
                .map(|&a| (a, background[usize::from(a)]))
        };
        let of_class = |letter: u8| -> f64 {
            let alike = letters().filter(|other| rule.class(other.0) == rule.class(letter));
            alike.map(|other| other.1).sum()
        };
        let (urn, mut random, mut sum) = (Urn::from_weights(letters()), Random::new(seed, 0), 0.0);
        for _ in 0..TRIALS {
            let query: [_; LONGEST_SPAN] = std::array::from_fn(|_| urn.draw(&mut random));
            for offsets in (0..SHAPES).filter_map(|shape| rule.word_at(shape, &query)) {
                sum += offsets
                    .iter()
                    .map(|&at| of_class(query[at]))
                    .product::<f64>();
            }
        }
        sum / TRIALS as f64
    }

    /// The chance that `length` pairs hold no word hit.
    pub fn miss_at_length(&self, length: usize, seed: u64) -> Estimate {
        self.miss(seed, |pairs, _| Some(pairs >= length))
    }

    /// The chance that an alignment holds no word hit by the time it reaches `score`.
    pub fn miss_at_score(&self, score: i32, seed: u64) -> Result<Estimate> {
        if self.mean_score <= 0.0 {
            return Err(Error::input(
                "-identity is so low that the mean score of a pair is not positive, so alignments do not grow to a score",
            ));
        }
        Ok(self.miss(seed, |_, sum| (sum > 0).then_some(sum >= score)))
    }

    /// From an alignment's length and score, `is_whole` says whether it ends, or none if it is void.
    fn miss(&self, seed: u64, is_whole: impl Fn(usize, i32) -> Option<bool> + Sync) -> Estimate {
        let trial = |stream: u64| {
            let mut random = Random::new(seed, stream);
            let (mut query, mut subject, mut sum) = (Vec::new(), Vec::new(), 0);
            while query.len() < LONGEST {
                let (a, b, score) = self.pairs.draw(&mut random);
                query.push(a);
                subject.push(b);
                sum += score;
                match is_whole(query.len(), sum) {
                    None => (query, subject, sum) = (Vec::new(), Vec::new(), 0),
                    Some(true) => break,
                    Some(false) => {}
                }
            }
            let is_hit = |start| self.rule.is_hit(&query[start..], &subject[start..]);
            f64::from(!(0..query.len()).any(is_hit))
        };
        let missed: Vec<_> = (0..TRIALS).into_par_iter().map(trial).collect();
        Estimate::mean(missed.into_iter())
    }
}
