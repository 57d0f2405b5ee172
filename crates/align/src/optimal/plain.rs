//! The scalar reference, which fills the whole table one cell at a time. Tests hold the kernels to
//! it, and `align` uses it to show the table and the tied alignments of short pairs.

use super::problem::{Alignment, Mode, Problem, UNREACHABLE};
use crate::{Column, Path};
use karlin_core::Result;

const COLUMNS: [Column; 3] = [Column::Pair, Column::QueryOnly, Column::SubjectOnly];

pub struct FullTable<'a> {
    problem: Problem<'a>,
    /// For each cell, the best score of a path whose last column is each of [`COLUMNS`].
    cells: Vec<[i32; 3]>,
}

/// A cell on the way back, and how many of the columns that may end there have been tried.
struct Visit {
    row: usize,
    column: usize,
    tried: usize,
}

impl<'a> FullTable<'a> {
    pub fn new(problem: Problem<'a>) -> Result<Self> {
        problem.extent()?;
        let mut table = Self {
            problem,
            cells: Vec::new(),
        };
        let (open, extend) = (problem.gaps.open, problem.gaps.extend);
        for row in 0..=problem.profile.length() {
            for column in 0..=problem.subject.len() {
                let mut cell = [UNREACHABLE; 3];
                if row > 0 && column > 0 {
                    let pair = problem.profile.score(row - 1, problem.subject[column - 1]);
                    cell[0] = table.score(row - 1, column - 1) + pair;
                }
                if row > 0 && !table.is_start(row, column) {
                    let longer = table.cell(row - 1, column)[1];
                    cell[1] = longer.max(table.score(row - 1, column) - open) - extend;
                }
                if column > 0 && !table.is_start(row, column) {
                    let longer = table.cell(row, column - 1)[2];
                    cell[2] = longer.max(table.score(row, column - 1) - open) - extend;
                }
                table.cells.push(cell);
            }
        }
        Ok(table)
    }

    fn cell(&self, row: usize, column: usize) -> [i32; 3] {
        self.cells[row * (self.problem.subject.len() + 1) + column]
    }

    fn is_start(&self, row: usize, column: usize) -> bool {
        match self.problem.mode {
            Mode::Global => row == 0 && column == 0,
            _ => row == 0 || column == 0,
        }
    }

    /// The best score of an alignment that ends after so many letters of query and subject.
    pub fn score(&self, row: usize, column: usize) -> i32 {
        let may_start = self.problem.mode == Mode::Local || self.is_start(row, column);
        let floor = if may_start { 0 } else { UNREACHABLE };
        self.cell(row, column).into_iter().fold(floor, i32::max)
    }

    /// Up to `limit` of the alignments that tie for best; the first is [`super::Aligner`]'s.
    pub fn best_alignments(&self, limit: usize) -> Vec<Alignment> {
        let (height, width) = (self.problem.profile.length(), self.problem.subject.len());
        let cells = (0..=height).flat_map(|row| (0..=width).map(move |column| (row, column)));
        let ends = cells.filter(|&(row, column)| match self.problem.mode {
            Mode::Global => row == height && column == width,
            Mode::Local => true,
            Mode::Semiglobal => row == height || column == width,
        });
        let score = |(row, column)| self.score(row, column);
        let best = ends.clone().map(score).max();
        let mut found = Vec::new();
        for end in ends.filter(|&end| Some(score(end)) == best) {
            self.list_paths(end, limit, &mut found);
        }
        found
    }

    fn list_paths(&self, end: (usize, usize), limit: usize, found: &mut Vec<Alignment>) {
        let mut visits = vec![Visit {
            row: end.0,
            column: end.1,
            tried: 0,
        }];
        // The columns from the end back to the last visit.
        let mut taken: Vec<Column> = Vec::new();
        while found.len() < limit
            && let Some(visit) = visits.last_mut()
        {
            let (row, column) = (visit.row, visit.column);
            let is_zero = self.problem.mode == Mode::Local && self.score(row, column) == 0;
            if is_zero || self.is_start(row, column) {
                // Alignments of no letters are all the same one.
                if !taken.is_empty() || found.iter().all(|other| other.path.length() > 0) {
                    let mut path = Path::default();
                    taken.iter().rev().for_each(|&step| path.push(step, 1));
                    let score = self.score(end.0, end.1);
                    found.push(Alignment {
                        score,
                        query: row..end.0,
                        subject: column..end.1,
                        path,
                    });
                }
                visit.tried = COLUMNS.len();
            }
            // A gap that goes on past this cell is opened only once.
            let mut scores = self.cell(row, column);
            for gap in [1, 2] {
                scores[gap] +=
                    self.problem.gaps.open * i32::from(taken.last() == Some(&COLUMNS[gap]));
            }
            let best = scores.into_iter().max();
            match (visit.tried..COLUMNS.len()).find(|&choice| Some(scores[choice]) == best) {
                Some(choice) => {
                    visit.tried = choice + 1;
                    taken.push(COLUMNS[choice]);
                    visits.push(Visit {
                        row: row - usize::from(COLUMNS[choice] != Column::SubjectOnly),
                        column: column - usize::from(COLUMNS[choice] != Column::QueryOnly),
                        tried: 0,
                    });
                }
                None => {
                    visits.pop();
                    taken.pop();
                }
            }
        }
    }
}
