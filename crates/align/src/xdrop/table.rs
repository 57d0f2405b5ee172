//! One direction of an extension, seen as a table with its corner at row 0, column 0.

use super::Direction;
use karlin_core::scoring::{GapCosts, Profile, Row};

/// What picks the scores of each row.
#[derive(Clone, Copy)]
pub(super) enum Keys<'a> {
    Letters(&'a [u8]),
    /// Each of so many positions has a row of its own.
    Positions(usize),
    /// Bases, four to a byte with the first on top, and their number.
    Packed(&'a [u8], usize),
}

pub(super) struct Table<'a> {
    pub rows: &'a [Row],
    pub keys: Keys<'a>,
    pub letters: &'a [u8],
    /// Where the corner is in `keys` and in `letters`.
    pub corner: (usize, usize),
    pub direction: Direction,
    /// The last row and the last column.
    pub height: usize,
    pub width: usize,
    pub gaps: GapCosts,
    pub xdrop: i32,
}

impl<'a> Table<'a> {
    pub fn new(
        rows: &'a [Row],
        keys: Keys<'a>,
        letters: &'a [u8],
        corner: (usize, usize),
        direction: Direction,
        gaps: GapCosts,
        xdrop: i32,
    ) -> Self {
        let key_count = match keys {
            Keys::Letters(letters) => letters.len(),
            Keys::Positions(length) | Keys::Packed(_, length) => length,
        };
        let (height, width) = match direction {
            Direction::Left => corner,
            Direction::Right => (key_count - corner.0, letters.len() - corner.1),
        };
        Self {
            rows,
            keys,
            letters,
            corner,
            direction,
            height,
            width,
            gaps,
            xdrop: xdrop.max(gaps.open + gaps.extend),
        }
    }

    pub fn of_profile(
        profile: Profile<'a>,
        subject: &'a [u8],
        corner: (usize, usize),
        direction: Direction,
        gaps: GapCosts,
        xdrop: i32,
    ) -> Self {
        let keys = if profile.by_position {
            Keys::Positions(profile.length())
        } else {
            Keys::Letters(profile.letters)
        };
        Self::new(profile.rows, keys, subject, corner, direction, gaps, xdrop)
    }

    #[inline(always)]
    fn offset(&self, corner: usize, step: usize) -> usize {
        match self.direction {
            Direction::Left => corner - step,
            Direction::Right => corner + step - 1,
        }
    }

    /// The scores of a row, from 1 to `height`.
    #[inline(always)]
    pub fn scores(&self, row: usize) -> &'a Row {
        let at = self.offset(self.corner.0, row);
        let key = match self.keys {
            Keys::Letters(letters) => usize::from(letters[at]),
            Keys::Positions(_) => at,
            Keys::Packed(bases, _) => usize::from(bases[at / 4] >> (6 - 2 * (at % 4)) & 3),
        };
        &self.rows[key]
    }

    /// The letter of a column, from 1 to `width`.
    #[inline(always)]
    pub fn letter(&self, column: usize) -> u8 {
        self.letters[self.offset(self.corner.1, column)]
    }

    /// The last live column of row 0: BLAST+ never continues from the last one within `xdrop`.
    pub fn first_row_end(&self) -> usize {
        match (self.xdrop - self.gaps.open).checked_div(self.gaps.extend) {
            Some(longest_gap) => self.width.min(longest_gap as usize - 1),
            None => self.width,
        }
    }
}
