//! The extension one cell at a time: the reference, and the way for scores too large for lanes.

use super::quadrant::{Quadrant, Reach};
use crate::{Column, Path};
use karlin_core::alphabet::CODES;

const DEAD: i32 = i32::MIN / 2;

#[derive(Clone, Copy)]
struct Cell {
    score: i32,
    /// The best score with which a gap enters the cell below.
    downward: i32,
}

const DEAD_CELL: Cell = Cell {
    score: DEAD,
    downward: DEAD,
};

/// How a cell was reached, and whether the gaps that leave it had begun before it.
#[derive(Clone, Copy)]
struct Choice(u8);

impl Choice {
    const FROM_ABOVE: u8 = 1;
    const FROM_LEFT: u8 = 2;
    const DOWNWARD_CONTINUES: u8 = 4;
    const RIGHTWARD_CONTINUES: u8 = 8;

    /// The column that ends at this cell, on a path whose next column is `next`.
    fn column(self, next: Column) -> Column {
        let has = |flag: u8| self.0 & flag != 0;
        match next {
            Column::QueryOnly if has(Self::DOWNWARD_CONTINUES) => next,
            Column::SubjectOnly if has(Self::RIGHTWARD_CONTINUES) => next,
            _ if has(Self::FROM_LEFT) => Column::SubjectOnly,
            _ if has(Self::FROM_ABOVE) => Column::QueryOnly,
            _ => Column::Pair,
        }
    }
}

#[derive(Default)]
pub(super) struct Scratch {
    above: Vec<Cell>,
    current: Vec<Cell>,
    choices: Vec<Choice>,
    /// For each row from 1 on, its first column and that cell's place in `choices`.
    row_starts: Vec<(usize, usize)>,
}

impl Scratch {
    pub fn fill(&mut self, quadrant: &Quadrant, path: Option<&mut Path>) -> Reach {
        let (open, extend) = (quadrant.gaps.open, quadrant.gaps.extend);
        self.choices.clear();
        self.row_starts.clear();
        self.above.clear();
        self.above
            .extend((0..=quadrant.first_row_end()).map(|column| {
                let score = -open * i32::from(column > 0) - column as i32 * extend;
                let downward = score - open - extend;
                Cell { score, downward }
            }));

        let mut best = Reach::default();
        let mut first = 0;
        for row in 1..=quadrant.height {
            if path.is_some() {
                self.row_starts.push((first, self.choices.len()));
            }
            self.fill_row(quadrant, row, first, &mut best, path.is_some());
            let live = |cell: &Cell| cell.score != DEAD;
            let Some(start) = self.current.iter().position(live) else {
                break;
            };
            let end = self.current.iter().rposition(live).unwrap_or(start);
            self.above.clear();
            self.above.extend_from_slice(&self.current[start..=end]);
            first += start;
        }
        if let Some(path) = path {
            self.walk_back(best, path);
        }
        best
    }

    fn fill_row(
        &mut self,
        quadrant: &Quadrant,
        row: usize,
        first: usize,
        best: &mut Reach,
        keep: bool,
    ) {
        let (open, extend) = (quadrant.gaps.open, quadrant.gaps.extend);
        let scores = quadrant.scores(row);
        let (mut diagonal, mut from_left) = (DEAD, DEAD);
        self.current.clear();
        for column in first..=quadrant.width {
            let above = self.above.get(column - first).copied();
            let from_above = above.unwrap_or(DEAD_CELL).downward;
            let paired = match diagonal {
                DEAD => DEAD,
                _ => diagonal + i32::from(scores[usize::from(quadrant.letter(column)) % CODES]),
            };
            diagonal = above.unwrap_or(DEAD_CELL).score;
            let score = paired.max(from_above).max(from_left);
            if keep {
                self.choices.push(Choice(
                    (u8::from(from_above > paired) * Choice::FROM_ABOVE)
                        | (u8::from(from_left > paired.max(from_above)) * Choice::FROM_LEFT)
                        | (u8::from(from_above >= score - open) * Choice::DOWNWARD_CONTINUES)
                        | (u8::from(from_left >= score - open) * Choice::RIGHTWARD_CONTINUES),
                ));
            }
            if score < best.score - quadrant.xdrop {
                if above.is_none() {
                    break;
                }
                from_left = DEAD;
                self.current.push(DEAD_CELL);
                continue;
            }
            if score > best.score {
                (best.score, best.query, best.subject) = (score, row, column);
            }
            from_left = from_left.max(score - open) - extend;
            let downward = from_above.max(score - open) - extend;
            self.current.push(Cell { score, downward });
        }
    }

    fn walk_back(&self, end: Reach, path: &mut Path) {
        let (mut row, mut column) = (end.query, end.subject);
        let mut step = Column::Pair;
        while row > 0 {
            let (first, place) = self.row_starts[row - 1];
            step = self.choices[place + column - first].column(step);
            path.push(step, 1);
            row -= usize::from(step != Column::SubjectOnly);
            column -= usize::from(step != Column::QueryOnly);
        }
        path.push(Column::SubjectOnly, column);
    }
}
