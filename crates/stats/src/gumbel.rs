//! The Gumbel parameters of the best local score between unrelated sequences, and the bits,
//! E-values and P-values that follow from them (Karlin and Altschul 1990).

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

/// The chance of exactly this many hits, when `evalue` are expected (a Poisson distribution).
pub fn chance_of_exactly(hits: u32, evalue: f64) -> f64 {
    let count = f64::from(hits);
    let power = if hits == 0 {
        0.0
    } else {
        count * libm::log(evalue)
    };
    libm::exp(power - evalue - libm::lgamma(count + 1.0))
}

/// The chance of this many hits or more.
pub fn chance_of_at_least(hits: u32, evalue: f64) -> f64 {
    let term = |hits: u32| chance_of_exactly(hits, evalue);
    if f64::from(hits) <= evalue {
        return 1.0 - (0..hits).map(term).sum::<f64>();
    }
    // Summing the tail itself keeps the digits of a small chance.
    let negligible = 1e-18 * term(hits);
    (hits..)
        .map(term)
        .take_while(|&chance| chance > negligible)
        .fold(0.0, |sum, chance| sum + chance)
}
