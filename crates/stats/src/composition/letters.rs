//! The composition of a protein, and the test of whether two differ too much for adjustment.

use super::lanes::{Lanes, STANDARD, Values};
use crate::count_codes;
use fearless_simd::Simd;
use karlin_core::alphabet::protein::STOP;
use std::ops::Range;

pub(super) const CYSTEINE: usize = 3;
pub(super) const SELENOCYSTEINE: usize = 24;
/// The pseudocounts that pull a composition towards the background before adjustment.
const PSEUDOCOUNTS: f64 = 20.0;

/// The shares of the twenty amino acids in a sequence. U counts as C.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Composition {
    pub(super) shares: Values,
    /// How many letters the shares were taken from.
    pub(super) counted: u64,
    /// The length by which the conditional mode compares two sequences.
    pub length: usize,
}

impl Composition {
    pub fn of(sequence: &[u8]) -> Self {
        let mut counts = count_codes(sequence);
        counts[CYSTEINE] += counts[SELENOCYSTEINE];
        let counted: u64 = STANDARD.iter().map(|&letter| counts[letter]).sum();
        let mut shares = Values::default();
        for letter in STANDARD {
            shares.0[letter] = counts[letter] as f64 / counted.max(1) as f64;
        }
        let length = sequence.len();
        Self {
            shares,
            counted,
            length,
        }
    }

    /// The composition of the frame round an alignment in translated DNA. It reaches to the
    /// window's ends, but no nearer than 20 letters to a stop.
    pub fn around(window: &[u8], alignment: Range<usize>) -> Self {
        const MARGIN: usize = 20;
        let is_stop = |&code: &u8| code == STOP;
        let before = window[..alignment.start].iter().rposition(is_stop);
        let after = window[alignment.end..].iter().position(is_stop);
        let start = before.map_or(0, |stop| alignment.start.min(stop + 1 + MARGIN));
        let end = after.map_or(window.len(), |gap| {
            alignment.end + gap.saturating_sub(MARGIN)
        });
        Self {
            length: window.len(),
            ..Self::of(&window[start..end])
        }
    }

    pub(crate) fn share(&self, code: usize) -> f64 {
        self.shares.0[code]
    }

    pub(crate) fn counted(&self) -> u64 {
        self.counted
    }

    #[inline(always)]
    pub(super) fn blended<S: Simd>(&self, simd: S, background: &Values) -> Lanes<S> {
        let weight = PSEUDOCOUNTS / (self.counted as f64 + PSEUDOCOUNTS);
        Lanes::load(simd, &self.shares) * (1.0 - weight) + Lanes::load(simd, background) * weight
    }

    fn is_ruled_by_two_letters(&self) -> bool {
        let top_two = |(first, second): (f64, f64), &share: &f64| {
            (first.max(share), second.max(first.min(share)))
        };
        let (first, second) = self.shares.0.iter().fold((0.0, 0.0), top_two);
        self.length > 50 && first + second > 0.4
    }

    /// Whether the two differ in length and lean away from the background in different ways,
    /// so that adjustment would do harm (Altschul et al. 2005).
    #[inline(always)]
    pub(super) fn is_unlike<S: Simd>(&self, simd: S, other: &Self, background: &Values) -> bool {
        const COS_70_DEGREES: f64 = 0.342_020_143_325_668_8;
        if self.length.max(other.length) <= 3 * self.length.min(other.length) {
            return false;
        }
        let (own, others) = (
            Lanes::load(simd, &self.shares),
            Lanes::load(simd, &other.shares),
        );
        let between = divergence(own, others);
        if between <= 0.16 * 0.16
            || self.is_ruled_by_two_letters()
            || other.is_ruled_by_two_letters()
        {
            return false;
        }
        let background = Lanes::load(simd, background);
        let (left, right) = (divergence(own, background), divergence(others, background));
        left + right - between < 2.0 * (left * right).sqrt() * COS_70_DEGREES
    }
}

/// Jensen and Shannon's divergence, which is the square of a distance.
#[inline(always)]
fn divergence<S: Simd>(a: Lanes<S>, b: Lanes<S>) -> f64 {
    let mean = (a + b) * 0.5;
    ((a * a.ln() + b * b.ln()) * 0.5 - mean * mean.ln())
        .sum()
        .max(0.0)
}
