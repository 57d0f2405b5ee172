//! Aligns the letters that fill a run of x in two matches. This adds nothing to the score, but
//! decides a row's identities and gaps, so the band and the ties are those of BLAST+.

use karlin_align::{Column, Path};
use karlin_core::scoring::{GapCosts, Profile};

/// The diagonals that are allowed on each side of the first.
const BAND: usize = 5;
const UNREACHABLE: i32 = i32::MIN / 2;

/// A gap as it leaves a cell.
#[derive(Clone, Copy)]
struct Gap {
    score: i32,
    is_continued: bool,
}

#[derive(Clone, Copy)]
struct Cell {
    score: i32,
    last: Column,
    down: Gap,
    right: Gap,
}

const OUTSIDE: Cell = {
    let none = Gap {
        score: UNREACHABLE,
        is_continued: false,
    };
    Cell {
        score: UNREACHABLE,
        last: Column::Pair,
        down: none,
        right: none,
    }
};

/// A global alignment, which has gaps only if the lengths differ.
pub(super) fn align(profile: Profile, subject: &[u8], gaps: GapCosts) -> Path {
    let (height, width) = (profile.length(), subject.len());
    if height == width {
        return Path::ungapped(width);
    }
    let below = height.saturating_sub(width).max(BAND);
    let above = width.saturating_sub(height).max(BAND);
    // Only the band is stored, with one cell outside it between the rows.
    let stride = below + above + 2;
    let at = |row: usize, column: usize| row * stride + column + below + 1 - row;
    let mut table = vec![OUTSIDE; (height + 1) * stride + 1];
    for row in 0..=height {
        let first = row.saturating_sub(below);
        for column in first..=width.min(row + above) {
            let pair = match (row, column) {
                (0, 0) => 0,
                (0, _) | (_, 0) => UNREACHABLE,
                _ => {
                    table[at(row - 1, column - 1)].score
                        + profile.score(row - 1, subject[column - 1])
                }
            };
            let down = row
                .checked_sub(1)
                .map_or(OUTSIDE, |it| table[at(it, column)])
                .down
                .score;
            let right = column
                .checked_sub(1)
                .map_or(OUTSIDE, |it| table[at(row, it)])
                .right
                .score;
            let score = pair.max(right).max(down);
            let last = match score {
                _ if score == pair => Column::Pair,
                _ if score == right => Column::SubjectOnly,
                _ => Column::QueryOnly,
            };
            // One gap follows another only at the edge of the band.
            let may_open = last == Column::Pair || row == 0 || column == first;
            let opened = if may_open {
                score - gaps.open
            } else {
                UNREACHABLE
            };
            let [down, right] = [down, right].map(|open| Gap {
                score: open.max(opened) - gaps.extend,
                is_continued: open >= opened,
            });
            table[at(row, column)] = Cell {
                score,
                last,
                down,
                right,
            };
        }
    }
    let (mut path, mut step, mut row, mut column) = (Path::default(), Column::Pair, height, width);
    while (row, column) != (0, 0) {
        let cell = table[at(row, column)];
        step = match step {
            Column::QueryOnly if cell.down.is_continued => step,
            Column::SubjectOnly if cell.right.is_continued => step,
            _ => cell.last,
        };
        path.push(step, 1);
        row -= usize::from(step != Column::SubjectOnly);
        column -= usize::from(step != Column::QueryOnly);
    }
    path.reverse();
    path
}
