//! The rows that the vector kernel filled, and the walk back through them.
//!
//! Only each cell's score is kept. Gaps are few, so the walk searches for where each began.

use super::quadrant::{Quadrant, Reach};
use crate::lanes::Cell;
use crate::{Column, Path};
use karlin_core::alphabet::CODES;

/// A range of diagonals (column minus row), striped over `depth` vectors.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub first_diagonal: isize,
    pub depth: usize,
    pub lanes: usize,
}

impl Window {
    pub fn width(self) -> usize {
        self.depth * self.lanes
    }

    /// Where in a row a diagonal's cell is.
    #[inline]
    pub fn place(self, diagonal: isize) -> Option<usize> {
        let offset = (diagonal - self.first_diagonal) as usize;
        let (short, depth) = (offset as u32, self.depth as u32);
        (offset < self.width())
            .then(|| (short % depth) as usize * self.lanes + (short / depth) as usize)
    }
}

/// Rows in one window. A stretch starts with a copy of its predecessor's last row, made whole.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    pub window: Window,
    pub first_row: usize,
    /// The place of its first cell in `Record::cells`.
    pub start: usize,
}

#[derive(Default)]
pub(super) struct Record<C> {
    pub cells: Vec<C>,
    /// For each row, the best score after it.
    pub bases: Vec<i32>,
    pub stretches: Vec<Stretch>,
}

struct Walk<'a, C> {
    record: &'a Record<C>,
    quadrant: &'a Quadrant<'a>,
    /// The value of a cell that equals its row's base.
    level: i32,
    /// The stretches that start at or before `row`.
    stretches: &'a [Stretch],
    row: usize,
    column: usize,
    score: i32,
}

impl<C: Cell> Record<C> {
    pub fn walk_back(&self, quadrant: &Quadrant, level: i32, end: Reach, path: &mut Path) {
        let mut walk = Walk {
            record: self,
            quadrant,
            level,
            stretches: &self.stretches,
            row: end.query,
            column: end.subject,
            score: end.score,
        };
        loop {
            path.push(Column::Pair, walk.pairs());
            if walk.row == 0 || walk.column == 0 {
                break;
            }
            let (column, length) = walk.gap();
            path.push(column, length);
        }
        path.push(Column::QueryOnly, walk.row);
        path.push(Column::SubjectOnly, walk.column);
    }
}

/// The stretch that has `row`; later ones are dropped from the list.
#[inline]
fn stretch_of(stretches: &mut &[Stretch], row: usize) -> Stretch {
    while let [earlier @ .., last] = stretches
        && last.first_row > row
    {
        *stretches = earlier;
    }
    stretches[stretches.len() - 1]
}

impl<C: Cell> Walk<'_, C> {
    #[inline]
    fn score_at(&self, stretch: Stretch, row: usize, place: usize) -> Option<i32> {
        let row_start = stretch.start + (row - stretch.first_row) * stretch.window.width();
        let value: i32 = self.record.cells[row_start + place].into();
        (value != 0).then(|| value - self.level + self.record.bases[row])
    }

    /// Steps back over pairs for as long as they explain the score, and counts them.
    fn pairs(&mut self) -> usize {
        let from = self.row;
        let diagonal = self.column as isize - self.row as isize;
        while self.row > 0 {
            let stretch = stretch_of(&mut self.stretches, self.row - 1);
            let Some(place) = stretch.window.place(diagonal) else {
                break;
            };
            while self.row > stretch.first_row {
                if self.column == 0 {
                    return from - self.row;
                }
                let letter = usize::from(self.quadrant.letter(self.column)) % CODES;
                let before = self.score - i32::from(self.quadrant.scores(self.row)[letter]);
                if self.score_at(stretch, self.row - 1, place) != Some(before) {
                    return from - self.row;
                }
                (self.row, self.column, self.score) = (self.row - 1, self.column - 1, before);
            }
        }
        from - self.row
    }

    /// Steps back over a gap: a downward one if any explains the score, and the longest that does.
    fn gap(&mut self) -> (Column, usize) {
        let (column, length) = match self.longest_gap(1, 0, self.row) {
            0 => (Column::SubjectOnly, self.longest_gap(0, 1, self.column)),
            length => (Column::QueryOnly, length),
        };
        assert!(length > 0, "every live cell has a predecessor");
        match column {
            Column::QueryOnly => self.row -= length,
            _ => self.column -= length,
        }
        self.score += self.quadrant.gaps.open + length as i32 * self.quadrant.gaps.extend;
        (column, length)
    }

    fn longest_gap(&self, rows: usize, columns: usize, room: usize) -> usize {
        let gaps = self.quadrant.gaps;
        let mut stretches = &self.record.stretches[..];
        stretches = &stretches[..stretches.len().min(self.stretches.len() + 1)];
        let mut longest = 0;
        for length in 1..=room {
            let (row, column) = (self.row - length * rows, self.column - length * columns);
            let stretch = stretch_of(&mut stretches, row);
            let place = stretch.window.place(column as isize - row as isize);
            let passing = self.score + length as i32 * gaps.extend;
            match place.and_then(|place| self.score_at(stretch, row, place)) {
                Some(score) if score == passing + gaps.open => longest = length,
                Some(score) if score >= passing => {}
                _ => break,
            }
        }
        longest
    }
}
