//! The law of the best local score between unrelated sequences.

use serde::{Deserialize, Serialize};
use std::f64::consts::LN_2;

/// Karlin and Altschul's parameters of a scoring scheme.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gumbel {
    pub lambda: f64,
    pub k: f64,
    /// Relative entropy, in nats per aligned pair.
    pub h: f64,
}

impl Gumbel {
    pub fn bits(&self, score: f64) -> f64 {
        (self.lambda * score - libm::log(self.k)) / LN_2
    }

    /// The expected number of chance hits with this score or more in `space` cells.
    pub fn evalue(&self, score: f64, space: f64) -> f64 {
        space * libm::exp(libm::log(self.k) - self.lambda * score)
    }
}
