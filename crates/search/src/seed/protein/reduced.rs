//! Words of five letters or more, which BLAST+ matches over a reduced alphabet.
//!
//! A subject letter counts only by its class, and scores the log of its class's mean odds against
//! the query letter. A word also hits any word of the same classes, whatever the threshold.
//! Shiryev, Papadopoulos, Schäffer and Agarwala (2007) give the method and the two alphabets.

use crate::plan::Plan;
use karlin_core::Molecule::Protein;
use karlin_core::alphabet::CODES;
use karlin_stats::{frequency_ratios, is_builtin};

const FIFTEEN_CLASSES: &str = "ST IJV LM KR EQZ A G BD P N F Y H C W";
const TEN_CLASSES: &str = "IJLMV AST BDENZ KQR G FY P H C W";

/// Scores are kept in hundredths, since thresholds such as 19.3 are not whole.
const SCALE: f64 = 100.0;
/// The score of a letter without a class, such as X. It rules out any word that holds it.
const NO_CLASS: i32 = -(1 << 24);

pub(super) struct ReducedAlphabet {
    /// For a query letter and a subject letter, their score and whether they share a class.
    pairs: Box<[[(i32, bool); CODES]; CODES]>,
    pub threshold: i32,
}

impl ReducedAlphabet {
    /// None where words are short, and are matched letter by letter.
    pub fn new(plan: &Plan) -> Option<Self> {
        let classes = match plan.options.word_size {
            ..5 => return None,
            5 | 6 => FIFTEEN_CLASSES,
            _ => TEN_CLASSES,
        };
        let codes = |class| Protein.encode(class).into_iter().map(usize::from).collect();
        let classes: Vec<Vec<usize>> = classes.split(' ').map(codes).collect();
        let (shares, lambda) = (plan.scheme.background().0, plan.scheme.ideal.lambda);
        let published = frequency_ratios(&plan.matrix.name).filter(|_| is_builtin(&plan.matrix));
        let odds = |query: usize, subject: usize| match &published {
            Some(ratios) if ratios[query][subject] > 0.0 => ratios[query][subject],
            _ => libm::exp(lambda * f64::from(plan.matrix.rows[query][subject])),
        };
        let mut pairs = Box::new([[(NO_CLASS, false); CODES]; CODES]);
        for &query in classes.iter().flatten() {
            for class in &classes {
                let share: f64 = class.iter().map(|&letter| shares[letter]).sum();
                let weighted = |&letter: &usize| odds(query, letter) * shares[letter] / share;
                let score = SCALE * libm::log(class.iter().map(weighted).sum()) / lambda;
                for &subject in class {
                    pairs[query][subject] =
                        ((score.round() as i32).max(NO_CLASS), class.contains(&query));
                }
            }
        }
        let threshold = (SCALE * plan.options.threshold) as i32;
        Some(Self { pairs, threshold })
    }

    /// The score of two letters, and whether they count as equal.
    #[inline(always)]
    pub fn compare(&self, query: u8, subject: u8) -> (i32, bool) {
        self.pairs[usize::from(query) % CODES][usize::from(subject) % CODES]
    }
}
