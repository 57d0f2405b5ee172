//! The transition probabilities of a pair HMM, from gap costs or from a profile HMM.

use crate::Column;
use karlin_core::input::Transitions;
use karlin_core::scoring::GapCosts;
use karlin_core::{Error, Result};

/// The chances of the steps out of one query position. A deletion leaves out query
/// positions, and an insertion adds subject letters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Steps {
    pub pair_to_pair: f64,
    pub pair_to_insertion: f64,
    pub pair_to_deletion: f64,
    pub insertion_to_pair: f64,
    pub insertion_to_insertion: f64,
    pub deletion_to_pair: f64,
    pub deletion_to_deletion: f64,
}

impl From<Transitions> for Steps {
    fn from(steps: Transitions) -> Self {
        Self {
            pair_to_pair: steps[0],
            pair_to_insertion: steps[1],
            pair_to_deletion: steps[2],
            insertion_to_pair: steps[3],
            insertion_to_insertion: steps[4],
            deletion_to_pair: steps[5],
            deletion_to_deletion: steps[6],
        }
    }
}

impl Steps {
    /// Gap costs as chances, on the scale of scores whose λ without gaps is `lambda`.
    pub fn of_costs(gaps: GapCosts, lambda: f64) -> Result<Self> {
        let extend = libm::exp(-lambda * f64::from(gaps.extend));
        let open = libm::exp(-lambda * f64::from(gaps.open)) * extend;
        if 2.0 * open >= 1.0 || extend >= 1.0 {
            return Err(Error::input(
                "gaps are too cheap to be read as probabilities: raise -gapopen or -gapextend",
            ));
        }
        Ok(Self::affine(open, extend))
    }

    /// The chance that one kind of column follows another.
    pub fn between(&self, first: Column, second: Column) -> f64 {
        match (first, second) {
            (Column::Pair, Column::Pair) => self.pair_to_pair,
            (Column::Pair, Column::SubjectOnly) => self.pair_to_insertion,
            (Column::Pair, Column::QueryOnly) => self.pair_to_deletion,
            (Column::SubjectOnly, Column::Pair) => self.insertion_to_pair,
            (Column::SubjectOnly, Column::SubjectOnly) => self.insertion_to_insertion,
            (Column::QueryOnly, Column::Pair) => self.deletion_to_pair,
            (Column::QueryOnly, Column::QueryOnly) => self.deletion_to_deletion,
            _ => 0.0,
        }
    }

    /// The same for both kinds of gap.
    pub fn affine(open: f64, extend: f64) -> Self {
        Self {
            pair_to_pair: 1.0 - 2.0 * open,
            pair_to_insertion: open,
            pair_to_deletion: open,
            insertion_to_pair: 1.0 - extend,
            insertion_to_insertion: extend,
            deletion_to_pair: 1.0 - extend,
            deletion_to_deletion: extend,
        }
    }
}
