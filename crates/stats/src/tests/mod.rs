//! The published and independently computed values that this crate must reproduce.

mod formulas;

use karlin_core::scoring::{GapCosts, Matrix};

fn builtin(name: &str) -> Matrix {
    Matrix::builtin(name).unwrap()
}

fn costs(open: i32, extend: i32) -> GapCosts {
    GapCosts { open, extend }
}

/// Equal to within one unit of the last digit written.
#[track_caller]
fn assert_digits(found: f64, expected: &str) {
    let (digits, exponent) = expected.split_once('e').unwrap_or((expected, "0"));
    let decimals = digits
        .split_once('.')
        .map_or(0, |(_, decimals)| decimals.len());
    let unit = 10f64.powi(exponent.parse::<i32>().unwrap() - decimals as i32);
    assert_within(found, expected.parse().unwrap(), unit);
}

#[track_caller]
fn assert_within(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not {expected} ± {tolerance}"
    );
}
