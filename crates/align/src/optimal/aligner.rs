//! Aligns one pair, in the narrowest lanes that hold its scores.

use super::grid::Grid;
use super::tiles::Tiles;
use super::{Alignment, Problem, trace};
use karlin_core::Result;
use karlin_core::simd::Level;

/// Scratch memory for optimal alignments.
pub struct Aligner {
    words: Grid<i16>,
    double_words: Grid<i32>,
    pub(super) tiles: Tiles,
}

impl Aligner {
    pub fn new(level: Level) -> Self {
        Self {
            words: Grid::new(level),
            double_words: Grid::new(level),
            tiles: Tiles::new(level),
        }
    }

    /// The best score, in memory for a few rows.
    pub fn score(&mut self, problem: &Problem) -> Result<i32> {
        Ok(match problem.fits_words()? {
            true => trace::score(&mut self.words, problem),
            false => trace::score_in_tiles(&mut self.tiles, problem),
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

    pub(super) fn align_keeping(&mut self, problem: &Problem, cells: usize) -> Result<Alignment> {
        Ok(match problem.fits_words()? {
            true => trace::align(&mut self.words, &mut self.tiles, problem, cells),
            false => trace::align(&mut self.double_words, &mut self.tiles, problem, cells),
        })
    }
}
