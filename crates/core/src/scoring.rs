//! Substitution scores.

use crate::alphabet::CODES;

/// The scores of one query letter or position against every subject code.
pub type Row = [i16; CODES];

/// The score of a border or an unused code: low enough to end any alignment.
pub const FORBIDDEN: i16 = i16::MIN;

/// A score for each pair of codes: `rows[query][subject]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Matrix {
    pub name: String,
    pub rows: [Row; CODES],
}

/// A gap of length `k` costs `open + k * extend`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GapCosts {
    pub open: i32,
    pub extend: i32,
}

/// A query as kernels see it: position `i` scores by `rows[keys[i]]`.
///
/// A sequence's keys are its letters, and the rows its matrix. A position-specific profile
/// has a row for each position.
#[derive(Clone, Copy, Debug)]
pub struct Profile<'a> {
    pub keys: &'a [u32],
    pub rows: &'a [Row],
}

impl<'a> Profile<'a> {
    pub fn length(&self) -> usize {
        self.keys.len()
    }

    #[inline]
    pub fn row(&self, position: usize) -> &'a Row {
        &self.rows[self.keys[position] as usize]
    }

    #[inline]
    pub fn score(&self, position: usize, subject_code: u8) -> i32 {
        i32::from(self.row(position)[usize::from(subject_code) % CODES])
    }
}
