//! Scores of profile HMMs on the scale of HMMER 3 (Eddy 2008, 2011), in which a model's file states
//! its thresholds and its statistics. A domain's score is the Forward sum over all its local paths,
//! with the chances of starting anywhere in the model and in a subject of that length.

use crate::{Frequencies, data};
use karlin_align::Path;
use karlin_align::hybrid::{Node, log_sum};
use karlin_core::Molecule;
use karlin_core::alphabet::CODES;
use karlin_core::alphabet::protein::STANDARD;
use std::f64::consts::LN_2;
use std::sync::LazyLock;

pub static BACKGROUND: LazyLock<Frequencies> = LazyLock::new(|| {
    let mut shares = [0.0; CODES];
    for fields in data::lines(include_str!("../data/hmmer_background.tsv")) {
        shares[usize::from(Molecule::Protein.encode(fields[0])[0])] = data::number(fields[1]);
    }
    Frequencies(shares)
});

/// Chance reaches x bits with a probability of exp(−λ(x − τ)).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ForwardTail {
    tau: f64,
    lambda: f64,
}

impl ForwardTail {
    /// Without a stated τ and λ, it is the bound that holds for any odds: 2^−x.
    pub fn new(stated: Option<(f64, f64)>) -> Self {
        let (tau, lambda) = stated.unwrap_or((0.0, LN_2));
        Self { tau, lambda }
    }

    pub fn chance(&self, nats: f64) -> f64 {
        libm::exp(-self.lambda * (nats / LN_2 - self.tau)).min(1.0)
    }
}

/// The nats that turn the log of the summed paths into a domain's score, for a model of `positions`
/// that matches `matched` letters of a subject of `length`.
pub fn placement(positions: usize, matched: usize, length: usize) -> f64 {
    let [positions, matched, length] = [positions, matched, length].map(|count| count as f64);
    let starts = 2.0 / (positions * (positions + 1.0)) * (2.0 / (length + 2.0)).powi(2);
    let flanks = (length - matched) * libm::log(length / (length + 3.0));
    let null = length * libm::log(length / (length + 1.0)) - libm::log(length + 1.0);
    libm::log(starts) + flanks - null
}

/// The same before the path is known, in a part of the subject with so many `letters`.
pub fn rough_placement(positions: usize, letters: usize, length: usize) -> f64 {
    placement(positions, positions.min(letters / 3), length)
}

/// The score of a subject that has one more domain. The domain adds little if it is weak.
pub fn with_domain(nats: f64, domain: f64) -> f64 {
    /// A further domain needs no flanks of its own, which its score has paid for.
    const SAVED: f64 = 1.0;
    nats + log_sum(0.0, domain + SAVED)
}

/// The nats of a domain's score that its composition explains. The rival is a null model with the
/// mean odds of the positions on the path, at a prior of 1 in 256.
pub fn bias(nodes: &[Node], letters: &[u8], path: &Path) -> f64 {
    let (mut sums, mut paired) = ([0.0; CODES], 0);
    for (first, _, length) in path.pieces() {
        for node in &nodes[first..first + length] {
            (sums.iter_mut().zip(&node.odds)).for_each(|(sum, odds)| *sum += odds);
        }
        paired += length;
    }
    let (inserted, mut nats) = ((letters.len() - paired) as f64, 0.0);
    let counts = crate::count_codes(letters);
    for code in STANDARD
        .map(usize::from)
        .into_iter()
        .filter(|&code| counts[code] > 0)
    {
        nats += counts[code] as f64 * libm::log((sums[code] + inserted) / letters.len() as f64);
    }
    log_sum(0.0, nats - 8.0 * LN_2)
}
