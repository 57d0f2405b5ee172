//! Subject letters merged into sixteen classes, so that one byte shuffle looks up their scores.
//!
//! A class scores about the log of its members' mean odds, so its scores keep the matrix's λ and
//! lose only a few percent of its information.

use crate::plan::Plan;
use karlin_core::alphabet::CODES;
use karlin_core::alphabet::protein::{LETTERS, STOP};
use karlin_core::scoring::Row;

pub(super) const CLASSES: usize = 16;

/// A query position's score against each class. The sum of any two fits a byte.
pub(super) type ClassRow = [i8; CLASSES];

/// The best score of a class, so that those of a word add up to a byte.
const HIGHEST: f64 = 31.0;

pub(super) struct Classes {
    pub of_letter: [u8; CODES],
    /// The share of the matrix's information that merging loses.
    pub loss: f64,
    /// The points of the matrix to one of a class's score; 1, but for finely scaled matrices.
    pub unit: f64,
    /// Each letter's share of its class.
    weights: [f64; CODES],
    lambda: f64,
}

/// Some subject letters: their share of all, and their share of related pairs with each query letter.
struct Group {
    letters: Vec<usize>,
    share: f64,
    pairs: [f64; CODES],
}

impl Group {
    fn with(&self, other: &Self) -> Self {
        Self {
            letters: [&self.letters[..], &other.letters].concat(),
            share: self.share + other.share,
            pairs: std::array::from_fn(|query| self.pairs[query] + other.pairs[query]),
        }
    }

    fn information(&self, background: &[f64]) -> f64 {
        let terms = self
            .pairs
            .iter()
            .zip(background)
            .filter(|(pair, _)| **pair > 0.0);
        terms
            .map(|(pair, query)| pair * libm::log(pair / (query * self.share)))
            .sum()
    }
}

impl Classes {
    /// Merges, again and again, the two groups whose merging loses the least information.
    pub fn new(plan: &Plan) -> Self {
        let (background, lambda) = (plan.scheme.background().0, plan.scheme.ideal.lambda);
        let mut shares = background.map(|share| share.max(1e-6));
        if plan.program.translates_subject() {
            shares[usize::from(STOP)] = 3.0 / 64.0;
        }
        let alone = |letter: usize| {
            let odds =
                |query: usize| libm::exp(lambda * f64::from(plan.matrix.rows[query][letter]));
            Group {
                letters: vec![letter],
                share: shares[letter],
                pairs: std::array::from_fn(|query| {
                    background[query] * shares[letter] * odds(query)
                }),
            }
        };
        let rated = |group: Group| (group.information(&background), group);
        let mut groups: Vec<_> = (0..LETTERS.len()).map(alone).map(rated).collect();
        let total = |groups: &[(f64, Group)]| groups.iter().map(|group| group.0).sum::<f64>();
        let before = total(&groups);
        while groups.len() > CLASSES {
            let loss = |(first, second): (usize, usize)| {
                let ((one_has, one), (other_has, other)) = (&groups[first], &groups[second]);
                (
                    one_has + other_has - one.with(other).information(&background),
                    first,
                    second,
                )
            };
            let pairs =
                (0..groups.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
            let (_, first, second) = pairs
                .map(loss)
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .unwrap_or_default();
            let (_, merged) = groups.remove(second);
            groups[first] = rated(groups[first].1.with(&merged));
        }
        let highest = plan
            .matrix
            .rows
            .iter()
            .flatten()
            .fold(0, |highest, &score| score.max(highest));
        let mut classes = Self {
            unit: (f64::from(highest) / HIGHEST).max(1.0),
            of_letter: [0; CODES],
            loss: 1.0 - total(&groups) / before,
            weights: [0.0; CODES],
            lambda,
        };
        for (class, (_, group)) in groups.iter().enumerate() {
            for &letter in &group.letters {
                classes.of_letter[letter] = class as u8;
                classes.weights[letter] = shares[letter] / group.share;
            }
        }
        classes
    }

    pub fn scores(&self, row: &Row) -> ClassRow {
        let (mut odds, mut best) = ([0.0; CLASSES], [0.0_f64; CLASSES]);
        for (letter, &score) in row[..LETTERS.len()].iter().enumerate() {
            let class = usize::from(self.of_letter[letter]);
            let own = libm::exp(self.lambda * f64::from(score));
            odds[class] += self.weights[letter] * own;
            // X and its like have next to no weight.
            if self.weights[letter] > 0.01 {
                best[class] = best[class].max(own);
            }
        }
        // No amino acid loses more than a bit, or HSPs of rare letters would never pass.
        std::array::from_fn(|class| {
            let score = libm::log(odds[class].max(best[class] / 2.0)) / self.lambda;
            (score / self.unit).round().clamp(-64.0, 63.0) as i8
        })
    }
}
