//! A query as a position-specific model, and its exact hybrid score against one subject.

use super::{Chances, Sums, log_sum};
use crate::pair_hmm::{PairHmm, Steps};
use crate::scale::{Scale, flushed};
use karlin_core::alphabet::{CODES, protein};
use karlin_core::input::{Hmm, Transitions};
use karlin_core::scoring::{Profile, Row};

/// One query position.
#[derive(Clone, Debug)]
pub struct Node {
    /// How much likelier each subject code is here than by chance.
    pub odds: [f64; CODES],
    pub steps: Steps,
}

impl Node {
    pub const STOP_ODDS: f64 = 0.02;
    /// Just under 1, so that no alignment runs on through unknown letters.
    const UNKNOWN_ODDS: f64 = 0.75;

    /// From odds of the twenty amino acids, which are scaled to average 1 over the background.
    pub fn new(standard: [f64; 20], background: &[f64; CODES], steps: Steps) -> Self {
        let mut odds = [0.0; CODES];
        odds[..protein::LETTERS.len()].fill(Self::UNKNOWN_ODDS);
        odds[usize::from(protein::STOP)] = Self::STOP_ODDS;
        odds[usize::from(protein::GAP)] = 0.0;
        let coded = || protein::STANDARD.map(usize::from).into_iter().zip(standard);
        let mean: f64 = coded().map(|(code, own)| own * background[code]).sum();
        coded().for_each(|(code, own)| odds[code] = own / mean.max(f64::MIN_POSITIVE));
        Self { odds, steps }
    }

    /// The odds of a letter, divided by their mean over the letters that were `expected` there.
    #[inline]
    pub fn odds_of(&self, letter: u8, expected: Option<&Chances>) -> f64 {
        let mean = |chances: &Chances| -> f64 {
            let terms = protein::STANDARD.iter().zip(chances);
            terms
                .map(|(&code, &chance)| self.odds[usize::from(code)] * f64::from(chance))
                .sum()
        };
        let odds = self.odds[usize::from(letter) % CODES];
        expected.map_or(odds, |chances| odds / mean(chances).max(f64::MIN_POSITIVE))
    }
}

#[derive(Clone, Debug)]
pub struct Model {
    /// The steps before the first position.
    pub start: Steps,
    pub nodes: Vec<Node>,
}

/// The best cell: its score in nats, and the letters of each sequence up to it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Peak {
    pub score: f64,
    pub query_end: usize,
    pub subject_end: usize,
}

impl Model {
    pub fn of_sequence(hmm: &PairHmm, query: &[u8]) -> Self {
        let steps = Steps::affine(hmm.open, hmm.extend);
        let node = |&letter: &u8| Node {
            odds: hmm.odds[usize::from(letter) % CODES],
            steps,
        };
        Self {
            start: steps,
            nodes: query.iter().map(node).collect(),
        }
    }

    /// From scores whose λ without gaps is `lambda`.
    pub fn of_profile(profile: Profile, lambda: f64, steps: Steps) -> Self {
        let node = |row: &Row| Node {
            odds: row.map(|score| libm::exp(lambda * f64::from(score))),
            steps,
        };
        let by_key: Vec<_> = profile.rows.iter().map(node).collect();
        let nodes = (0..profile.length()).map(|position| by_key[profile.key(position)].clone());
        Self {
            start: steps,
            nodes: nodes.collect(),
        }
    }

    pub fn of_hmm(hmm: &Hmm, background: &[f64; CODES]) -> Self {
        let node = |&(emissions, steps): &([f64; CODES], Transitions)| {
            let odds = |code: u8| emissions[usize::from(code)] / background[usize::from(code)];
            Node::new(protein::STANDARD.map(odds), background, steps.into())
        };
        Self {
            start: hmm.start.into(),
            nodes: hmm.nodes.iter().map(node).collect(),
        }
    }

    /// Makes the odds at each position average 1 over letters with these chances, which gives
    /// λ = 1 against such sequences.
    pub fn normalised(mut self, chances: &[f64; CODES]) -> Self {
        for Node { odds, .. } in &mut self.nodes {
            let mean: f64 = odds
                .iter()
                .zip(chances)
                .map(|(odds, chance)| odds * chance)
                .sum();
            let factor = if mean > 0.0 { mean.recip() } else { 1.0 };
            odds.iter_mut().for_each(|odds| *odds *= factor);
        }
        self
    }

    /// The mean relative entropy of a position, in nats, if the odds average 1 over these chances.
    pub fn entropy(&self, chances: &[f64; CODES]) -> f64 {
        let terms = self
            .nodes
            .iter()
            .flat_map(|node| node.odds.iter().zip(chances));
        let terms = terms.filter(|&(odds, chance)| odds * chance > 0.0);
        let nats = terms.map(|(&odds, chance)| chance * odds * f64::from(libm::logf(odds as f32)));
        nats.sum::<f64>() / self.nodes.len().max(1) as f64
    }

    pub fn peak(&self, subject: &[u8]) -> Peak {
        self.sums(subject, None).peak
    }

    /// With the letters that are `expected` at each place of the subject, if any are.
    pub fn sums(&self, subject: &[u8], expected: Option<&[Chances]>) -> Sums {
        // For each column, the weight that goes on to a pair, and into a deletion.
        let onward = |steps: &Steps, pair: f64, deletion: f64, insertion: f64| {
            let gaps = steps.deletion_to_pair * deletion + steps.insertion_to_pair * insertion;
            let deleting = steps.pair_to_deletion * pair + steps.deletion_to_deletion * deletion;
            [steps.pair_to_pair * pair + gaps, deleting]
        };
        let mut cells = vec![onward(&self.start, 1.0, 0.0, 0.0); subject.len()];
        let mut above = &self.start;
        let mut scale = Scale::default();
        let (mut peak, mut total) = (Peak::default(), f64::NEG_INFINITY);
        // The peak's cell on the present scale.
        let mut to_beat = 1.0;
        for (row, node @ Node { steps, .. }) in self.nodes.iter().enumerate() {
            let mut diagonal = above.pair_to_pair * scale.one;
            let mut insertion = steps.pair_to_insertion * scale.one;
            let (mut largest, mut largest_column, mut of_row) = (0.0, 0, 0.0);
            for (column, (cell, &letter)) in cells.iter_mut().zip(subject).enumerate() {
                let matched = node.odds_of(letter, expected.map(|all| &all[column])) * diagonal;
                let pair = scale.one + matched;
                of_row += matched;
                diagonal = cell[0];
                *cell = onward(steps, pair, cell[1], insertion);
                insertion =
                    steps.pair_to_insertion * pair + steps.insertion_to_insertion * insertion;
                if scale.one == 0.0 {
                    (cell[1], insertion) = (flushed(cell[1]), flushed(insertion));
                }
                if pair > largest {
                    (largest, largest_column) = (pair, column);
                }
            }
            total = log_sum(total, libm::log(of_row) + scale.offset);
            if largest > to_beat {
                to_beat = largest;
                peak = Peak {
                    score: libm::log(largest) + scale.offset,
                    query_end: row + 1,
                    subject_end: largest_column + 1,
                };
            }
            if let Some(factor) = scale.follow(largest) {
                cells
                    .as_flattened_mut()
                    .iter_mut()
                    .for_each(|weight| *weight *= factor);
                to_beat = libm::exp(peak.score - scale.offset);
            }
            above = steps;
        }
        Sums { peak, total }
    }
}
