//! The unrounded numbers behind NCBI's protein matrices, which their scores do not determine.

use crate::data::{lines_of, number};
use karlin_align::pair_hmm::PairTable;
use karlin_core::Molecule;
use karlin_core::alphabet::CODES;
use karlin_core::scoring::Matrix;

pub(crate) fn pair_table(value: impl Fn(usize, usize) -> f64) -> PairTable {
    std::array::from_fn(|a| std::array::from_fn(|b| value(a, b)))
}

fn symmetric(table: &'static str, matrix: &str) -> Option<PairTable> {
    let rows = lines_of(table, &matrix.to_ascii_uppercase());
    let code = |row: &Vec<&str>| usize::from(Molecule::Protein.encode(row[0])[0]);
    let codes: Vec<usize> = rows.iter().map(code).collect();
    let mut pairs = [[0.0; CODES]; CODES];
    for (row, &a) in rows.iter().zip(&codes) {
        for (field, &b) in row[1..].iter().zip(&codes) {
            pairs[a][b] = number(field);
            pairs[b][a] = pairs[a][b];
        }
    }
    (!rows.is_empty()).then_some(pairs)
}

/// How often each pair of the twenty amino acids is aligned in related proteins.
pub fn joint_probabilities(matrix: &str) -> Option<PairTable> {
    symmetric(include_str!("../data/joint_probabilities.tsv"), matrix)
}

/// The odds of each pair of letters, related against unrelated; 0 for the gap and unused codes.
pub fn frequency_ratios(matrix: &str) -> Option<PairTable> {
    symmetric(include_str!("../data/frequency_ratios.tsv"), matrix)
}

/// Whether published numbers under this matrix's name are about it: a user's file may bear
/// any name.
pub fn is_builtin(matrix: &Matrix) -> bool {
    Matrix::builtin(&matrix.name).is_some_and(|builtin| builtin.rows == matrix.rows)
}
