//! `-cut_ga`: the gathering thresholds of a profile HMM decide which of its HSPs are reported.

use karlin_core::input::{Gathering, Hmm};
use karlin_core::{Error, Result};

/// A model's thresholds, which it must have.
pub(crate) fn of(hmm: &Hmm) -> Result<Gathering> {
    hmm.gathering.ok_or_else(|| {
        Error::input(format!(
            "-cut_ga: the model {:.60} has no line GA with two thresholds",
            hmm.name()
        ))
    })
}

/// A bound on the chance that an unrelated protein reaches the lower threshold. On HMMER's scale,
/// x bits have a chance well below 2^−x. It is a power of ten, so that most models share it.
pub(crate) fn largest_chance(thresholds: Gathering) -> f64 {
    let bits = thresholds.domain.min(thresholds.sequence);
    let power = (-bits * std::f64::consts::LOG10_2).ceil();
    libm::pow(10.0, power.clamp(-4.0, 1.0))
}

/// Keeps the HSPs of one pair that reach the threshold of a domain, if all of them together reach
/// that of a sequence.
pub(crate) fn keep<T>(thresholds: Gathering, hsps: &mut Vec<T>, bits: impl Fn(&T) -> f64) {
    let sum: f64 = hsps.iter().map(|hsp| bits(hsp).max(0.0)).sum();
    hsps.retain(|hsp| sum >= thresholds.sequence && bits(hsp) >= thresholds.domain);
}
