//! The melting temperature of a primer on its template, by SantaLucia's nearest-neighbour model.
//!
//! The enthalpy and the entropy of a duplex are sums over its neighbouring base pairs, with a term
//! for each end. The model has values for single mismatches only, so two neighbouring mismatches
//! add nothing between them, and mismatches at an end count as unpaired.

use crate::data;
use karlin_core::Molecule;
use karlin_core::alphabet::dna::{BASE_SET, COMPLEMENT};
use std::sync::LazyLock;

/// An enthalpy in kcal/mol, and an entropy in cal/(K mol).
type Energy = [f64; 2];

const END_AT: Energy = [2.3, 4.1];
const END_GC: Energy = [0.1, -2.8];
/// The entropy that each phosphate gains with the logarithm of the molar salt (SantaLucia 1998).
const SALT_ENTROPY: f64 = 0.368;
/// Magnesium acts as this much sodium times the root of its own millimolarity (von Ahsen et al. 2001).
const MAGNESIUM_WEIGHT: f64 = 120.0;
const GAS_CONSTANT: f64 = 1.987;
const FREEZING: f64 = 273.15;

/// The energy of each two columns. A column is four times the top base, plus the bottom one.
static NEIGHBOURS: LazyLock<[[Energy; 16]; 16]> = LazyLock::new(|| {
    let mut table = [[[0.0; 2]; 16]; 16];
    for fields in data::lines(include_str!("../data/nearest_neighbours.tsv")) {
        let [top, bottom] = [0, 1].map(|strand| Molecule::Dna.encode(fields[strand]));
        let column = |top: u8, bottom: u8| usize::from(4 * top + bottom);
        let energy = [2, 3].map(|field| data::number(fields[field]));
        table[column(top[0], bottom[0])][column(top[1], bottom[1])] = energy;
        table[column(bottom[1], top[1])][column(bottom[0], top[0])] = energy;
    }
    table
});

/// What is dissolved beside the DNA. The defaults are those of Primer3 and Biopython's `Tm_NN`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Buffer {
    /// Sodium and potassium, in mM.
    pub monovalent: f64,
    /// Free magnesium, in mM.
    pub divalent: f64,
    /// The primer and its template together, in nM.
    pub primer: f64,
}

impl Default for Buffer {
    fn default() -> Self {
        Self {
            monovalent: 50.0,
            divalent: 0.0,
            primer: 50.0,
        }
    }
}

impl Buffer {
    /// The temperature in °C at which half of `primer` is bound at `site`, which is given on the
    /// primer's own strand. A degenerate primer is taken as its member that fits the site best.
    /// There is none if fewer than two bases pair.
    pub fn melting_temperature(&self, primer: &[u8], site: &[u8]) -> Option<f64> {
        let column = |at: usize| {
            let [own, other] = [primer[at], site[at]].map(|code| BASE_SET[usize::from(code & 15)]);
            // An ambiguous base of the site pairs only if all that it stands for would.
            let (own, other) = match other & !own {
                0 => (other, other),
                unpaired => (own, unpaired),
            };
            let base = |set: u8| set.trailing_zeros() as usize % 4;
            4 * base(own) + usize::from(COMPLEMENT[base(other)])
        };
        let is_paired = |&at: &usize| column(at) / 4 + column(at) % 4 == 3;
        let mut paired = (0..primer.len().min(site.len())).filter(is_paired);
        let (first, last) = (paired.next()?, paired.next_back()?);

        let end = |at: usize| match column(at) / 4 {
            1 | 2 => END_GC,
            _ => END_AT,
        };
        let table = &*NEIGHBOURS;
        let stacks = (first..last).map(|at| table[column(at)][column(at + 1)]);
        let [enthalpy, entropy] = (stacks.chain([end(first), end(last)]))
            .fold([0.0; 2], |sum, term| [sum[0] + term[0], sum[1] + term[1]]);
        let salt = (self.monovalent + MAGNESIUM_WEIGHT * self.divalent.sqrt()) / 1e3;
        let entropy = entropy
            + SALT_ENTROPY * (last - first) as f64 * libm::log(salt)
            + GAS_CONSTANT * libm::log(self.primer / 4e9);
        Some(1e3 * enthalpy / entropy - FREEZING)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected values are those of `Tm_NN` in Biopython 1.80.
    #[test]
    fn temperatures_are_those_of_biopython() {
        let check = |buffer: Buffer, primer: &str, site: &str, expected: f64| {
            let [primer, site] = [primer, site].map(|letters| Molecule::Dna.encode(letters));
            let found = buffer.melting_temperature(&primer, &site).unwrap();
            assert!((found - expected).abs() < 1e-3, "{found} for {expected}");
        };
        let (usual, site) = (Buffer::default(), "GTGCCAGCAGCCGCGGTAA");
        check(usual, site, site, 60.325);
        check(usual, "GTGYCAGCMGCCGCGGTAA", site, 60.325);
        check(usual, "GTGCCAGCATCCGCGGTAA", site, 51.218);
        // This is the value of the primer without its first base.
        check(usual, "ATGCCAGCAGCCGCGGTAA", site, 59.263);
        let rich = Buffer {
            monovalent: 20.0,
            divalent: 1.5,
            primer: 400.0,
        };
        check(rich, site, site, 69.253);
    }
}
