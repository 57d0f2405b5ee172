//! One direction of an extension, seen as a table with its corner at row 0, column 0.

use crate::lanes::{Cell, PADDING, shuffle_index};
use karlin_core::scoring::{GapCosts, Profile, Row};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Left,
    Right,
}

/// The best score of an extension in one direction, and the letters that it takes in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reach {
    pub score: i32,
    pub query: usize,
    pub subject: usize,
}

/// What picks the scores of each row.
#[derive(Clone, Copy)]
pub(super) enum Keys<'a> {
    Letters(&'a [u8]),
    /// Each of so many positions has a row of its own.
    Positions(usize),
    /// Bases, four to a byte with the first on top, and their number.
    Packed(&'a [u8], usize),
}

#[derive(Clone, Copy)]
pub(super) struct Quadrant<'a> {
    pub rows: &'a [Row],
    pub keys: Keys<'a>,
    pub letters: &'a [u8],
    /// Where row 0 would be in `keys`, and column 0 in `letters`.
    corner: (usize, usize),
    /// 1 or -1.
    step: isize,
    /// The last row and the last column.
    pub height: usize,
    pub width: usize,
    pub gaps: GapCosts,
    pub xdrop: i32,
}

impl<'a> Quadrant<'a> {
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
        let (corner, step) = match direction {
            Direction::Left => (corner, -1),
            Direction::Right => ((corner.0.wrapping_sub(1), corner.1.wrapping_sub(1)), 1),
        };
        Self {
            rows,
            keys,
            letters,
            corner,
            step,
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
    fn offset(&self, corner: usize, distance: isize) -> usize {
        corner.wrapping_add_signed(self.step * distance)
    }

    /// The scores of a row, from 1 to `height`.
    #[inline(always)]
    pub fn scores(&self, row: usize) -> &'a Row {
        let at = self.offset(self.corner.0, row as isize);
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
        self.letters[self.offset(self.corner.1, column as isize)]
    }

    /// The shuffle indices of as many letters from `column` on as fit a lane, padded past the end.
    #[inline(always)]
    pub fn lane_letters<C: Cell>(&self, column: isize) -> C {
        let mut lane = 0;
        for byte in 0..C::BYTES {
            let letter = self
                .letters
                .get(self.offset(self.corner.1, column + byte as isize));
            let index = letter.map_or(PADDING, |&code| shuffle_index(code));
            lane |= i32::from(index) << (8 * byte);
        }
        C::of(lane)
    }

    /// The longest gap that costs no more than `xdrop`.
    pub fn longest_gap(&self) -> usize {
        let length = (self.xdrop - self.gaps.open).checked_div(self.gaps.extend);
        length.map_or(usize::MAX, |length| length as usize)
    }

    /// The last live column of row 0: BLAST+ never continues from the last one within `xdrop`.
    pub fn first_row_end(&self) -> usize {
        self.width.min(self.longest_gap() - 1)
    }
}
