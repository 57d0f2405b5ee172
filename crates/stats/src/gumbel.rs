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

    /// The lowest score whose E-value in `space` cells is at most `evalue`; at least 1.
    pub fn cutoff(&self, evalue: f64, space: f64) -> i32 {
        let nats = libm::log(self.k * space) - libm::log(evalue.max(1e-297));
        ((nats / self.lambda).ceil() as i32).max(1)
    }

    /// The raw score that is worth `bits`.
    pub fn score_of_bits(&self, bits: f64) -> f64 {
        (bits * LN_2 + libm::log(self.k)) / self.lambda
    }
}

/// The chance of at least one hit, when `evalue` are expected.
pub fn pvalue(evalue: f64) -> f64 {
    -libm::expm1(-evalue)
}
