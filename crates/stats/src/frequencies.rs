//! Letter frequencies: the background of random sequences, and the composition of a query.

use crate::data;
use karlin_core::Molecule;
use karlin_core::alphabet::{CODES, protein};

/// The chance of each code. They sum to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frequencies(pub [f64; CODES]);

/// The codes of the twenty amino acids or the four bases, in the order of published tables.
pub fn standard_codes(molecule: Molecule) -> &'static [u8] {
    match molecule {
        Molecule::Protein => &protein::STANDARD,
        Molecule::Dna => &[0, 1, 2, 3],
    }
}

/// The same codes, as indices of tables.
pub(crate) fn standard_indices(molecule: Molecule) -> impl Iterator<Item = usize> + Clone {
    standard_codes(molecule).iter().map(|&code| code.into())
}

/// Every pair of standard codes, as indices of tables.
pub fn standard_pairs(molecule: Molecule) -> impl Iterator<Item = (usize, usize)> {
    standard_indices(molecule).flat_map(move |a| standard_indices(molecule).map(move |b| (a, b)))
}

/// How often each code occurs in `sequence`.
pub fn count_codes(sequence: &[u8]) -> [u64; CODES] {
    let mut counts = [0; CODES];
    for &code in sequence {
        counts[usize::from(code) % CODES] += 1;
    }
    counts
}

impl Frequencies {
    /// The background of a search: Robinson and Robinson's amino acids, or equally common bases.
    pub fn standard(molecule: Molecule) -> Self {
        let mut frequencies = [0.0; CODES];
        match molecule {
            Molecule::Dna => frequencies[..4].fill(0.25),
            Molecule::Protein => {
                for fields in data::lines(include_str!("../data/robinson.tsv")) {
                    let code = usize::from(molecule.encode(fields[0])[0]);
                    frequencies[code] = data::number(fields[1]) / 1000.0;
                }
            }
        }
        Self(frequencies)
    }

    /// The weights as shares of their sum; none if that is 0.
    pub fn from_weights(weights: [f64; CODES]) -> Option<Self> {
        let total: f64 = weights.iter().sum();
        (total > 0.0).then(|| Self(weights.map(|weight| weight / total)))
    }

    /// The composition of a query: every letter counts but N, or X and O, which BLAST+ reads as X.
    pub fn of_query(molecule: Molecule, query: &[u8]) -> Option<Self> {
        let mut counts = count_codes(query);
        for unknown in [molecule.unknown()].into_iter().chain(molecule.code(b'O')) {
            counts[usize::from(unknown)] = 0;
        }
        Self::from_weights(counts.map(|count| count as f64))
    }

    /// The codes that occur, each with its chance.
    pub fn present(&self) -> impl Iterator<Item = (usize, f64)> + Clone + '_ {
        let chances = self.0.iter().copied().enumerate();
        chances.filter(|&(_, chance)| chance > 0.0)
    }

    /// Shannon's entropy, in bits per letter.
    pub fn entropy_bits(&self) -> f64 {
        let surprise = |(_, chance): (usize, f64)| -chance * libm::log2(chance);
        self.present().map(surprise).sum()
    }
}
