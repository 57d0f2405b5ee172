//! The published and independently computed values that this crate must reproduce.

mod formulas;
mod matrices;
mod seeds;
mod simulations;

use crate::Frequencies;
use crate::simulate::Simulator;
use karlin_core::Molecule;
use karlin_core::scoring::{GapCosts, Matrix};
use karlin_core::simd::Level;

pub fn builtin(name: &str) -> Matrix {
    Matrix::builtin(name).unwrap()
}

pub fn costs(open: i32, extend: i32) -> GapCosts {
    GapCosts { open, extend }
}

/// A protein model for a built-in matrix, else one of DNA.
pub fn model(matrix: Matrix, gaps: GapCosts) -> Simulator {
    let molecule = if crate::is_builtin(&matrix) {
        Molecule::Protein
    } else {
        Molecule::Dna
    };
    Simulator::new(
        Level::new(),
        molecule,
        &matrix,
        Some(gaps),
        Frequencies::standard(molecule),
    )
    .unwrap()
}

/// Equal to within one unit of the last digit written.
#[track_caller]
pub fn assert_digits(found: f64, expected: &str) {
    let (digits, exponent) = expected.split_once('e').unwrap_or((expected, "0"));
    let decimals = digits
        .split_once('.')
        .map_or(0, |(_, decimals)| decimals.len());
    let unit = 10f64.powi(exponent.parse::<i32>().unwrap() - decimals as i32);
    assert_within(found, expected.parse().unwrap(), unit);
}

#[track_caller]
pub fn assert_within(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not {expected} ± {tolerance}"
    );
}
