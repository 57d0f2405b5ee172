//! Substitution matrices, gap costs, and the form in which the alignment kernels take a query.

mod builtin;
mod file;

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

/// A query as kernels see it: a row of scores for each position.
#[derive(Clone, Copy, Debug)]
pub struct Profile<'a> {
    pub letters: &'a [u8],
    pub rows: &'a [Row],
    /// Whether `rows` has a row for each position, not a matrix's row for each letter.
    pub by_position: bool,
}

impl<'a> Profile<'a> {
    pub fn of_sequence(letters: &'a [u8], matrix: &'a Matrix) -> Self {
        Self {
            letters,
            rows: &matrix.rows,
            by_position: false,
        }
    }

    pub fn length(&self) -> usize {
        self.letters.len()
    }

    /// The profile of some of the positions.
    pub fn part(&self, range: std::ops::Range<usize>) -> Self {
        Self {
            letters: &self.letters[range.clone()],
            rows: if self.by_position {
                &self.rows[range]
            } else {
                self.rows
            },
            ..*self
        }
    }

    /// The index in `rows` of a position's scores.
    #[inline]
    pub fn key(&self, position: usize) -> usize {
        if self.by_position {
            position
        } else {
            usize::from(self.letters[position])
        }
    }

    #[inline]
    pub fn row(&self, position: usize) -> &'a Row {
        &self.rows[self.key(position)]
    }

    #[inline]
    pub fn score(&self, position: usize, subject_code: u8) -> i32 {
        i32::from(self.row(position)[usize::from(subject_code) % CODES])
    }
}
