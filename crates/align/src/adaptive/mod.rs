//! Gapped extension within a band of 64 diagonals that follows the best cells.
//!
//! X-drop extension must finish a row, and with it a scan for the gaps along that row, before it
//! can start the next. Here a gap along a row is followed by at least three pairs, so the scan of
//! one row overlaps the work on the next three. The X-drop is tested, and the band moved, only
//! after each group of eight rows. A gap of more than about 30 letters ends the alignment.

mod sweep;
#[cfg(test)]
mod tests;

use crate::xdrop::{Direction, Reach};
use crate::{Column, Path};
use fearless_simd::dispatch;
use karlin_core::alphabet::{CODES, protein};
use karlin_core::scoring::{GapCosts, Matrix};
use karlin_core::simd::Level;

const LANES: usize = 64;
/// The lane of the diagonal that an extension starts on.
const MIDDLE: usize = LANES / 2;
const GROUP: usize = 8;
/// The pairs that must follow a gap along a row, and that gap's greatest length.
const PAIRS_AFTER_GAP: usize = 3;
const LONGEST_GAP: usize = 32;
/// Cells are bytes in which the best score so far is this, so a group has room to gain.
const BEST: i8 = 40;
/// The band moves by this many diagonals once the best of a group is that far from its middle.
const STEP: usize = 8;

/// A matrix of proteins and its gap costs, in bytes.
pub struct Scores {
    rows: [[i8; CODES]; CODES],
    gaps: GapCosts,
    xdrop: i32,
}

impl Scores {
    /// None if they are too large for bytes.
    pub fn new(matrix: &Matrix, gaps: GapCosts, xdrop: i32) -> Option<Self> {
        let letters = 1..protein::LETTERS.len();
        let mut rows = [[i8::MIN; CODES]; CODES];
        for a in letters.clone() {
            for b in letters.clone() {
                rows[a][b] = matrix.rows[a][b].try_into().ok()?;
            }
        }
        let longest_gap = gaps.open + gaps.extend * LONGEST_GAP as i32;
        (longest_gap.max(xdrop) <= i8::MAX.into()).then_some(Self { rows, gaps, xdrop })
    }

    fn gap(&self, length: usize) -> i32 {
        self.gaps.open + self.gaps.extend * length as i32
    }
}

/// The two sequences as they are read away from an origin.
#[derive(Clone, Copy)]
struct Half<'a> {
    query: &'a [u8],
    subject: &'a [u8],
    direction: Direction,
}

impl Half<'_> {
    #[inline(always)]
    fn letter(&self, letters: &[u8], distance: usize) -> usize {
        let letter = match self.direction {
            Direction::Left => letters[letters.len() - 1 - distance],
            Direction::Right => letters[distance],
        };
        usize::from(letter) % CODES
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(64))]
struct Cells([i8; LANES]);

/// How to read the cells of a group of rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Group {
    /// What is added to a cell to give its score.
    base: i32,
    /// The diagonal of the first lane, as column minus row.
    first_diagonal: isize,
}

/// The best cell so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Peak {
    score: i32,
    group: usize,
}

/// Scratch memory for extensions.
pub struct Extender {
    level: Level,
    /// The rows from the first on. Those past the groups are left over from earlier extensions.
    cells: Vec<Cells>,
    groups: Vec<Group>,
    /// The subject's letters in the order of the columns, with borders on both sides.
    columns: Vec<u8>,
}

impl Extender {
    pub fn new(level: Level) -> Self {
        Self {
            level,
            cells: Vec::new(),
            groups: Vec::new(),
            columns: Vec::new(),
        }
    }

    /// Extends one way from `origin`, a point between letters, and appends the columns to `path`
    /// from the far end inwards. Gives none, and leaves `path` spoilt, if the scores left the
    /// range of a byte.
    pub fn trace_half(
        &mut self,
        scores: &Scores,
        (query, subject): (&[u8], &[u8]),
        origin: (usize, usize),
        direction: Direction,
        path: &mut Path,
    ) -> Option<Reach> {
        let (query, subject) = match direction {
            Direction::Left => (&query[..origin.0], &subject[..origin.1]),
            Direction::Right => (&query[origin.0..], &subject[origin.1..]),
        };
        let half = Half {
            query,
            subject,
            direction,
        };
        let reach = dispatch!(self.level, simd => self.sweep(simd, scores, half))?;
        self.walk_back(scores, half, reach, path)?;
        Some(reach)
    }

    /// The score of a cell, if it is in the band.
    #[inline(always)]
    fn cell(&self, row: usize, column: usize) -> Option<i32> {
        let Some(index) = row.checked_sub(1) else {
            return (column == 0).then_some(0);
        };
        let group = self.groups[index / GROUP];
        let lane = column
            .wrapping_sub(row)
            .wrapping_sub(group.first_diagonal as usize);
        Some(group.base + i32::from(*self.cells[index].0.get(lane)?))
    }

    fn walk_back(&self, scores: &Scores, half: Half, end: Reach, path: &mut Path) -> Option<()> {
        let pair = |row: usize, column: usize| {
            let letters = (
                half.letter(half.query, row),
                half.letter(half.subject, column),
            );
            i32::from(scores.rows[letters.0][letters.1])
        };
        let (mut row, mut column, mut score) = (end.query, end.subject, end.score);
        while (row, column) != (0, 0) {
            let first = row;
            while row.min(column) > 0
                && let before = score - pair(row - 1, column - 1)
                && self.cell(row - 1, column - 1) == Some(before)
            {
                (row, column, score) = (row - 1, column - 1, before);
            }
            path.push(Column::Pair, first - row);
            if (row, column) == (0, 0) {
                break;
            }
            let is_above = |&length: &usize| {
                self.cell(row - length, column) == Some(score + scores.gap(length))
            };
            if let Some(length) = (1..=row.min(LANES)).find(is_above) {
                path.push(Column::QueryOnly, length);
                (row, score) = (row - length, score + scores.gap(length));
                continue;
            }
            for _ in 0..PAIRS_AFTER_GAP {
                (row, column) = (row.checked_sub(1)?, column.checked_sub(1)?);
                score -= pair(row, column);
            }
            let is_beside = |&length: &usize| {
                self.cell(row, column - length) == Some(score + scores.gap(length))
            };
            let length = (1..=column.min(LONGEST_GAP)).find(is_beside)?;
            path.push(Column::Pair, PAIRS_AFTER_GAP);
            path.push(Column::SubjectOnly, length);
            (column, score) = (column - length, score + scores.gap(length));
        }
        Some(())
    }
}
