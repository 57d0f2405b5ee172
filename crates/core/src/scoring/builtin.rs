//! The matrices that need no file.

use super::{FORBIDDEN, Matrix};
use crate::Molecule;
use crate::alphabet::{CODES, dna};

macro_rules! tables {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../data/matrices/", $name)))),*]
    };
}

const TABLES: &[(&str, &str)] = tables!(
    "BLOSUM45", "BLOSUM50", "BLOSUM62", "BLOSUM80", "BLOSUM90", "PAM30", "PAM70", "PAM250",
    "IDENTITY"
);

impl Matrix {
    pub fn builtin_names() -> impl Iterator<Item = &'static str> {
        TABLES.iter().map(|&(name, _)| name)
    }

    /// A protein matrix by its name, in either case. U scores as C does, and O as X.
    ///
    /// ```
    /// use karlin_core::{Molecule::Protein, scoring::Matrix};
    /// let w = usize::from(Protein.code(b'W').unwrap());
    /// assert_eq!(Matrix::builtin("blosum62").unwrap().rows[w][w], 11);
    /// ```
    pub fn builtin(name: &str) -> Option<Self> {
        let named = |(known, _): &&(&str, &str)| known.eq_ignore_ascii_case(name);
        let (name, text) = TABLES.iter().find(named)?;
        Self::parse(name, text, Molecule::Protein).ok()
    }

    /// Match and mismatch scores; `penalty` is negative.
    ///
    /// Two codes that may be the same base score the rounded mean of one match and as many
    /// mismatches as the vaguer of them has further bases.
    pub fn dna(reward: i32, penalty: i32) -> Self {
        let mut rows = [[FORBIDDEN; CODES]; CODES];
        let sets = &dna::BASE_SET[..usize::from(dna::GAP)];
        for (row, query) in rows.iter_mut().zip(sets) {
            for (score, subject) in row.iter_mut().zip(sets) {
                let choices = f64::from(query.count_ones().max(subject.count_ones()));
                let mean = match query & subject {
                    0 => f64::from(penalty),
                    _ => (f64::from(reward) + (choices - 1.0) * f64::from(penalty)) / choices,
                };
                *score = mean.round() as i16;
            }
        }
        let name = format!("{reward}/{penalty}");
        Self { name, rows }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(matrix: &Matrix, molecule: Molecule, pair: &str) -> i16 {
        let codes = molecule.encode(pair);
        matrix.rows[usize::from(codes[0])][usize::from(codes[1])]
    }

    #[test]
    fn every_table_is_symmetric_and_forbids_only_borders() {
        for name in Matrix::builtin_names() {
            let rows = Matrix::builtin(name).unwrap().rows;
            for (a, b) in (0..CODES).flat_map(|a| (0..CODES).map(move |b| (a, b))) {
                assert_eq!(rows[a][b], rows[b][a], "{name}");
                let letters = (1..28).contains(&a) && (1..28).contains(&b);
                assert_eq!(rows[a][b] != FORBIDDEN, letters, "{name}");
            }
        }
        assert_eq!(Matrix::builtin("BLOSUM26"), None);
    }

    #[test]
    fn rare_amino_acids_score_as_in_blast() {
        let matrix = Matrix::builtin("BLOSUM62").unwrap();
        let pairs = ["UU", "UC", "OO", "OW", "O*", "UO", "JL", "BN", "**"];
        let scores = pairs.map(|pair| score(&matrix, Molecule::Protein, pair));
        assert_eq!(scores, [9, 9, -1, -1, -4, -1, 3, 4, 1]);
    }

    #[test]
    fn ambiguous_bases_score_as_in_blast() {
        let matrix = Matrix::dna(2, -3);
        let pairs = ["AA", "AC", "AR", "CR", "AD", "NA", "NN", "RR", "A-"];
        let scores = pairs.map(|pair| score(&matrix, Molecule::Dna, pair));
        assert_eq!(scores, [2, -3, -1, -3, -1, -2, -2, -1, FORBIDDEN]);
    }
}
