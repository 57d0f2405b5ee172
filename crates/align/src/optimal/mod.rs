//! Optimal alignment with affine gaps (Needleman and Wunsch, Smith and Waterman, Gotoh).
//!
//! Of equal alignments, the one reported ends earliest in the query and then in the subject.
//! Read back from there, it takes a pair where it can, then a query letter against a gap.

mod grid;
mod many;
mod plain;
#[cfg(test)]
mod tests;
mod trace;

pub use many::Subjects;
pub use plain::FullTable;

use crate::Path;
use grid::Grid;
use karlin_core::scoring::{GapCosts, Profile};
use karlin_core::simd::Level;
use karlin_core::{Error, Result};
use std::ops::Range;

/// Below every score, with room to subtract from.
const UNREACHABLE: i32 = i32::MIN / 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// All of both sequences.
    Global,
    /// The best part of each.
    Local,
    /// Global, but a gap at either end is free, and left out of the alignment.
    Semiglobal,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Alignment {
    pub score: i32,
    pub query: Range<usize>,
    pub subject: Range<usize>,
    pub path: Path,
}

/// Two sequences and how to align them.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub profile: Profile<'a>,
    pub subject: &'a [u8],
    pub mode: Mode,
    pub gaps: GapCosts,
}

impl Problem<'_> {
    /// The highest score of any pair, or 0.
    fn peak(&self) -> i32 {
        let scores = self.profile.rows.as_flattened().iter();
        scores.fold(0, |peak, &score| peak.max(score)).into()
    }

    /// How far from 0 a score in the table can be.
    fn extent(&self) -> Result<i64> {
        let GapCosts { open, extend } = self.gaps;
        if open < 0 || extend <= 0 {
            return Err(Error::input(format!(
                "gap costs {open}/{extend} cannot be used: the first must be 0 or more, the second 1 or more"
            )));
        }
        let (height, width) = (self.profile.length() as i64, self.subject.len() as i64);
        let highest = i64::from(self.peak()) * height.min(width);
        // The margin covers the columns that pad a row to whole vectors.
        let lowest = 3 * i64::from(open) + (height + width + 64) * i64::from(extend);
        if highest.max(lowest) >= i64::from(-UNREACHABLE / 2) {
            return Err(Error::input(format!(
                "sequences of {height} and {width} letters could score beyond 32 bits: use smaller scores and gap costs"
            )));
        }
        Ok(match self.mode {
            Mode::Local => highest,
            _ => highest.max(lowest),
        })
    }

    fn fits_words(&self) -> Result<bool> {
        Ok(self.extent()? < i64::from(i16::MAX))
    }

    /// The score in row 0 or column 0, so many letters from the corner.
    fn border(&self, letters: usize) -> i32 {
        match self.mode {
            Mode::Global if letters > 0 => -self.gaps.open - letters as i32 * self.gaps.extend,
            _ => 0,
        }
    }
}

/// Scratch memory for optimal alignments.
pub struct Aligner {
    words: Grid<i16>,
    double_words: Grid<i32>,
}

impl Aligner {
    pub fn new(level: Level) -> Self {
        Self {
            words: Grid::new(level),
            double_words: Grid::new(level),
        }
    }

    /// The best score, in memory for a few rows.
    pub fn score(&mut self, problem: &Problem) -> Result<i32> {
        Ok(match problem.fits_words()? {
            true => trace::score(&mut self.words, problem),
            false => trace::score(&mut self.double_words, problem),
        })
    }

    /// The best alignment. Past a few million cells, memory follows the subject's length.
    ///
    /// ```
    /// use karlin_align::optimal::{Aligner, Mode, Problem};
    /// use karlin_core::scoring::{GapCosts, Matrix, Profile};
    /// use karlin_core::{Molecule::Protein, simd::Level};
    ///
    /// let matrix = Matrix::builtin("BLOSUM62").unwrap();
    /// let problem = Problem {
    ///     profile: Profile { letters: &Protein.encode("HEAGAWGHEE"), rows: &matrix.rows, by_position: false },
    ///     subject: &Protein.encode("PAWHEAE"),
    ///     mode: Mode::Local,
    ///     gaps: GapCosts { open: 11, extend: 1 },
    /// };
    /// let found = Aligner::new(Level::new()).align(&problem).unwrap();
    /// assert_eq!((found.score, found.query, found.subject), (17, 0..3, 3..6));
    /// ```
    pub fn align(&mut self, problem: &Problem) -> Result<Alignment> {
        self.align_keeping(problem, 1 << 22)
    }

    fn align_keeping(&mut self, problem: &Problem, cells: usize) -> Result<Alignment> {
        Ok(match problem.fits_words()? {
            true => trace::align(&mut self.words, problem, cells),
            false => trace::align(&mut self.double_words, problem, cells),
        })
    }
}
