//! Substitution scores as log odds (Altschul 1991). This builds a matrix from the frequencies of
//! aligned pairs, as PAM and BLOSUM were built, and recovers the frequencies that a matrix implies.

use crate::frequencies::{standard_indices, standard_pairs};
use crate::published::pair_table;
use crate::{Frequencies, PairTable, ScoreDistribution, data, standard_codes};
use karlin_core::alphabet::CODES;
use karlin_core::scoring::Matrix;
use karlin_core::{Error, Molecule, Result};
use std::f64::consts::LN_2;

/// How often each pair of standard letters is aligned in related sequences.
#[derive(Clone, Debug, PartialEq)]
pub struct PairFrequencies {
    pub molecule: Molecule,
    /// They sum to 1.
    pub pairs: PairTable,
    /// The letters of unrelated sequences, on either side.
    pub background: [Frequencies; 2],
}

fn product(left: &PairTable, right: &PairTable) -> PairTable {
    pair_table(|a, b| (0..CODES).map(|c| left[a][c] * right[c][b]).sum())
}

/// The chance that each amino acid becomes each other in one PAM, and their frequencies.
pub(crate) fn dayhoff() -> (PairTable, Frequencies) {
    let (mut counts, mut mutability, mut shares) =
        ([[0.0; CODES]; CODES], [0.0; CODES], [0.0; CODES]);
    let codes = || standard_indices(Molecule::Protein);
    for (fields, a) in data::lines(include_str!("../data/dayhoff.tsv")).zip(codes()) {
        (mutability[a], shares[a]) = (data::number(fields[1]), data::number(fields[2]));
        for (field, b) in fields[3..].iter().zip(codes()) {
            (counts[a][b], counts[b][a]) = (data::number(field), data::number(field));
        }
    }
    let one_percent = 0.01 / codes().map(|a| shares[a] * mutability[a]).sum::<f64>();
    let step = pair_table(|a, b| match counts[a].iter().sum::<f64>() {
        0.0 => 0.0,
        _ if a == b => 1.0 - one_percent * mutability[a],
        all => one_percent * mutability[a] * counts[a][b] / all,
    });
    (step, Frequencies(shares))
}

impl PairFrequencies {
    /// From counts on any scale. The background is their row and column sums.
    pub fn from_counts(molecule: Molecule, counts: &PairTable) -> Result<Self> {
        let rows = Frequencies::from_weights(counts.map(|row| row.iter().sum()));
        let columns = Frequencies::from_weights(std::array::from_fn(|b| {
            counts.iter().map(|row| row[b]).sum()
        }));
        let (Some(rows), Some(columns)) = (rows, columns) else {
            return Err(Error::input(
                "there are no aligned pairs of letters to count",
            ));
        };
        let total: f64 = counts.as_flattened().iter().sum();
        Ok(Self {
            molecule,
            pairs: pair_table(|a, b| counts[a][b] / total),
            background: [rows, columns],
        })
    }

    /// Proteins that are `distance` accepted point mutations per 100 letters apart
    /// (Dayhoff, Schwartz and Orcutt 1978).
    pub fn pam(distance: u32) -> Self {
        let (step, shares) = dayhoff();
        let mut change = pair_table(|a, b| f64::from(a == b));
        for bit in (0..u32::BITS - distance.leading_zeros()).rev() {
            change = product(&change, &change);
            if distance >> bit & 1 == 1 {
                change = product(&change, &step);
            }
        }
        let pairs = pair_table(|a, b| {
            f64::midpoint(shares.0[a] * change[a][b], shares.0[b] * change[b][a])
        });
        Self {
            molecule: Molecule::Protein,
            pairs,
            background: [shares; 2],
        }
    }

    /// DNA in which this share of bases is equal, and all changes are alike
    /// (States, Gish and Altschul 1991).
    pub fn dna(identity: f64) -> Result<Self> {
        if !(identity > 0.25 && identity < 1.0) {
            return Err(Error::input(
                "the identity of related DNA must be above 25% and below 100%",
            ));
        }
        let pair = |a: usize, b: usize| match a.max(b) {
            4.. => 0.0,
            _ if a == b => identity / 4.0,
            _ => (1.0 - identity) / 12.0,
        };
        Self::from_counts(Molecule::Dna, &pair_table(pair))
    }

    /// The pairs that a matrix is best at finding (Altschul 1991), and its λ.
    pub fn implied(
        molecule: Molecule,
        matrix: &Matrix,
        background: Frequencies,
    ) -> Result<(Self, f64)> {
        let lambda = ScoreDistribution::of_matrix(matrix, &background, &background).lambda()?;
        Ok((Self::tilted(molecule, matrix, background, lambda), lambda))
    }

    /// Pairs in proportion to their chance among unrelated sequences times exp(rate · score).
    pub fn tilted(molecule: Molecule, matrix: &Matrix, background: Frequencies, rate: f64) -> Self {
        let codes = || background.present().map(|(code, _)| code);
        let scores = codes().flat_map(|a| codes().map(move |b| matrix.rows[a][b]));
        let top = f64::from(scores.max().unwrap_or(0));
        let odds =
            |a: usize, b: usize| libm::exp(rate * (f64::from(matrix.rows[a][b]) - top).min(0.0));
        let weights = pair_table(|a, b| background.0[a] * background.0[b] * odds(a, b));
        let total: f64 = weights.as_flattened().iter().sum();
        Self {
            molecule,
            pairs: pair_table(|a, b| weights[a][b] / total),
            background: [background; 2],
        }
    }

    pub fn identity(&self) -> f64 {
        (0..CODES).map(|a| self.pairs[a][a]).sum()
    }

    /// The log odds of a pair; not finite for one that never occurs.
    pub fn bits(&self, a: usize, b: usize) -> f64 {
        libm::log(self.pairs[a][b] / (self.background[0].0[a] * self.background[1].0[b])) / LN_2
    }

    /// The information in an aligned pair.
    pub fn entropy_bits(&self) -> f64 {
        let occurring = standard_pairs(self.molecule).filter(|&(a, b)| self.pairs[a][b] > 0.0);
        occurring
            .map(|(a, b)| self.pairs[a][b] * self.bits(a, b))
            .sum()
    }

    /// The rounded log odds, none below `floor`. Without a floor, every pair must occur.
    pub fn matrix(&self, name: &str, units_per_bit: f64, floor: Option<i32>) -> Result<Matrix> {
        let letter = |code: usize| char::from(self.molecule.letter(code as u8));
        matrix_of_scores(name, self.molecule, |a, b| {
            let score = (units_per_bit * self.bits(a, b)).round();
            let score = floor.map_or(score, |floor| score.max(floor.into()));
            let (first, second) = (letter(a), letter(b));
            if !score.is_finite() {
                return Err(Error::input(format!(
                    "{first} is never aligned with {second}, so their score is unbounded: add a pseudocount or a floor"
                )));
            }
            if score.abs() > 1000.0 {
                return Err(Error::input(format!(
                    "{first} against {second} scores {score}, beyond ±1000: use fewer units per bit"
                )));
            }
            Ok(score as i32)
        })
    }
}

/// A matrix with `score` for each pair of standard codes.
pub(crate) fn matrix_of_scores(
    name: &str,
    molecule: Molecule,
    score: impl Fn(usize, usize) -> Result<i32>,
) -> Result<Matrix> {
    let codes = standard_codes(molecule);
    let letter = |&code: &u8| [molecule.letter(code).into(), ' '];
    let mut text: String = codes.iter().flat_map(letter).collect();
    for &a in codes {
        text += "\n";
        for &b in codes {
            text += &format!("{} ", score(a.into(), b.into())?);
        }
    }
    // The reader gives the ambiguity codes their scores.
    Matrix::parse(name, &text, molecule)
}

/// Adds the pairs in the gap-free columns of an alignment to `counts`, as BLOSUM counts them
/// (Henikoff and Henikoff 1992): rows that are identical in a share of `level` or more, directly or through
/// others, weigh as one, and are not paired with each other. A gap is None.
pub fn count_clustered_pairs(
    molecule: Molecule,
    rows: &[Vec<Option<u8>>],
    level: f64,
    counts: &mut PairTable,
) {
    let width = rows.iter().map(Vec::len).min().unwrap_or(0);
    let columns: Vec<usize> = (0..width)
        .filter(|&j| rows.iter().all(|row| row[j].is_some()))
        .collect();
    let block_row = |row: &Vec<Option<u8>>| columns.iter().filter_map(|&j| row[j]).collect();
    let mut loose: Vec<Vec<u8>> = rows.iter().map(block_row).collect();
    let are_close = |a: &[u8], b: &[u8]| {
        let equal: u32 = a.iter().zip(b).map(|(a, b)| u32::from(a == b)).sum();
        f64::from(equal) >= level * a.len() as f64 - 1e-9
    };
    // For each column, the weight of each letter in the clusters so far.
    let mut earlier = vec![[0.0; CODES]; columns.len()];
    while let Some(founder) = loose.pop() {
        let (mut cluster, mut searched) = (vec![founder], 0);
        while searched < cluster.len() {
            let close: Vec<_> = loose
                .extract_if(.., |row| are_close(row, &cluster[searched]))
                .collect();
            cluster.extend(close);
            searched += 1;
        }
        for (j, earlier) in earlier.iter_mut().enumerate() {
            let mut own = [0.0; CODES];
            cluster
                .iter()
                .for_each(|row| own[usize::from(row[j])] += 1.0 / cluster.len() as f64);
            let standard = standard_indices(molecule);
            let present = standard.clone().filter(|&a| own[a] > 0.0);
            for (a, b) in present.flat_map(|a| standard.clone().map(move |b| (a, b))) {
                counts[a][b] += own[a] * earlier[b];
                counts[b][a] += own[a] * earlier[b];
            }
            earlier
                .iter_mut()
                .zip(own)
                .for_each(|(sum, weight)| *sum += weight);
        }
    }
}
