//! The part of a hybrid score that any protein's local structure would explain.
//!
//! Helices and strands alternate buried and exposed letters, so the letters before a position
//! partly predict the next. Two unrelated proteins whose patterns are in phase gain from that at
//! every pair. Dividing each pair's odds by their predicted mean brings λ back to 1.

use crate::{Frequencies, data};
use karlin_core::alphabet::CODES;
use karlin_core::alphabet::protein::STANDARD;
use std::sync::LazyLock;

const LAGS: usize = 14;

/// A property of amino acids, such as hydrophobicity.
struct Trait {
    values: [f64; 20],
    /// Between letters 1, 2, … apart.
    correlations: [f64; LAGS],
}

static TRAITS: LazyLock<Vec<Trait>> = LazyLock::new(|| {
    let read = |fields: Vec<&str>| Trait {
        values: std::array::from_fn(|index| data::number(fields[index])),
        correlations: std::array::from_fn(|lag| data::number(fields[20 + lag])),
    };
    data::lines(include_str!("../data/neighbours.tsv"))
        .map(read)
        .collect()
});

/// Predicts a letter from those before it, in proteins of one composition.
pub struct Neighbours<'a> {
    composition: &'a Frequencies,
    /// Each trait of each code, less its mean; 0 but for the twenty amino acids.
    centred: Vec<[f64; CODES]>,
}

impl<'a> Neighbours<'a> {
    pub fn new(composition: &'a Frequencies) -> Self {
        let centre = |one: &Trait| {
            let values = || STANDARD.map(usize::from).into_iter().zip(one.values);
            let weighted = values().map(|(code, value)| composition.0[code] * value);
            let (mean, mut centred) = (weighted.sum::<f64>(), [0.0; CODES]);
            values().for_each(|(code, value)| centred[code] = value - mean);
            centred
        };
        Self {
            composition,
            centred: TRAITS.iter().map(centre).collect(),
        }
    }

    /// The log of the mean of `odds` for the letter that follows `before`. Over the composition
    /// alone, they must average 1.
    pub fn expected_nats(&self, odds: &[f64; CODES], before: &[u8]) -> f64 {
        // The prediction is linear, so a run of one letter could make a chance negative.
        const LOWEST: f64 = -0.5;
        let rise = |(one, centred): (&Trait, &[f64; CODES])| {
            let earlier = before.iter().rev().zip(one.correlations);
            let prediction =
                earlier.map(|(&code, weight)| weight * centred[usize::from(code) % CODES]);
            let covariance =
                (0..CODES).map(|code| self.composition.0[code] * odds[code] * centred[code]);
            prediction.sum::<f64>() * covariance.sum::<f64>()
        };
        let rise: f64 = TRAITS.iter().zip(&self.centred).map(rise).sum();
        libm::log1p(rise.max(LOWEST))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use karlin_core::Molecule;

    #[test]
    fn buried_and_exposed_letters_are_expected_to_take_turns() {
        let background = Frequencies::standard(Molecule::Protein);
        let only = |letter: u8| {
            let (code, mut odds) = (Molecule::Protein.code(letter).unwrap(), [0.0; CODES]);
            odds[usize::from(code)] = 1.0 / background.0[usize::from(code)];
            odds
        };
        let expected = |before: &[u8], letter| {
            let before = Molecule::Protein.encode(before);
            Neighbours::new(&background).expected_nats(&only(letter), &before)
        };
        assert!(expected(b"DDXXDD", b'I') > 0.2 && expected(b"IIXXII", b'I') < -0.2);
        assert_eq!(expected(b"XXXX", b'I'), 0.0);
    }
}
