//! Traces the best alignment back through the rows that the kernel filled.
//!
//! A table too large to keep is cut by saved rows into strips, and these again, until one fits.
//! Unlike Hirschberg's halving, this finds the very path that the whole table gives. Each strip
//! is filled again only in the columns through which that path can pass.

use super::grid::{End, Grid, SavedRow, Score};
use super::tiles::Tiles;
use super::{Alignment, Mode, Problem};
use crate::{Column, Path};
use std::ops::RangeInclusive;

const STRIPS: usize = 16;

pub(super) fn score<T: Score>(grid: &mut Grid<T>, problem: &Problem) -> i32 {
    fill_whole(grid, problem, &SavedRow::top(problem), false).score
}

pub(super) fn score_in_tiles(tiles: &mut Tiles, problem: &Problem) -> i32 {
    fill_to_end(tiles, problem, &SavedRow::top(problem), first_end(problem)).score
}

fn fill_whole<T: Score>(grid: &mut Grid<T>, problem: &Problem, top: &SavedRow, keep: bool) -> End {
    let (height, mut end) = (problem.profile.length(), first_end(problem));
    let kept_rows = if keep { height } else { 0 };
    grid.start(0, problem, top, 0..=problem.subject.len(), kept_rows);
    grid.fill(problem, height, keep, Some(&mut end), &mut []);
    last_end(problem, end, |column| {
        grid.score(problem, grid.slot(), column)
    })
}

/// Fills the rows below `top`. `end` is the best place to end above them.
fn fill_to_end(tiles: &mut Tiles, problem: &Problem, top: &SavedRow, mut end: End) -> End {
    let (height, width) = (problem.profile.length(), problem.subject.len());
    let last_row = tiles.fill(problem, top, 0..=width, height, Some(&mut end));
    last_end(problem, end, |column| last_row.scores[column])
}

/// `kept_cells` is how much of the table may be in memory at once.
pub(super) fn align<T: Score>(
    grid: &mut Grid<T>,
    tiles: &mut Tiles,
    problem: &Problem,
    kept_cells: usize,
) -> Alignment {
    let (height, width) = (problem.profile.length(), problem.subject.len());
    let top = SavedRow::top(problem);
    let (end, saved_rows) = if fits(height, width, kept_cells) {
        (fill_whole(grid, problem, &top, true), None)
    } else {
        let mut end = first_end(problem);
        let saved_rows = cut(tiles, problem, &top, 0..=width, height, Some(&mut end));
        let lowest = saved_rows.last().unwrap_or(&top);
        (fill_to_end(tiles, problem, lowest, end), Some(saved_rows))
    };
    let mut traceback = Traceback {
        problem,
        tiles,
        kept_cells,
        row: end.row,
        column: end.column,
        score: end.score,
        in_gap: false,
        path: Path::default(),
    };
    match saved_rows {
        None => traceback.through_kept(grid, &top),
        Some(saved_rows) => traceback.through_strips(grid, &top, saved_rows),
    }
    if problem.mode == Mode::Global {
        traceback.step(Column::QueryOnly, traceback.row);
        traceback.step(Column::SubjectOnly, traceback.column);
    }
    traceback.path.reverse();
    Alignment {
        score: end.score,
        query: traceback.row..end.row,
        subject: traceback.column..end.column,
        path: traceback.path,
    }
}

fn fits(height: usize, width: usize, kept_cells: usize) -> bool {
    // A row is never narrower than its vectors.
    height <= STRIPS || height * (width + 32) <= kept_cells
}

fn first_end(problem: &Problem) -> End {
    let column = match problem.mode {
        Mode::Semiglobal if problem.profile.length() > 0 => problem.subject.len(),
        _ => 0,
    };
    End {
        column,
        ..End::default()
    }
}

/// Adds the last row to the places where an alignment may end.
fn last_end(problem: &Problem, so_far: End, last_row: impl Fn(usize) -> i32) -> End {
    let at = |column| End {
        score: last_row(column),
        row: problem.profile.length(),
        column,
    };
    let better = |best: End, end: End| if end.score > best.score { end } else { best };
    match problem.mode {
        Mode::Global => at(problem.subject.len()),
        Mode::Local => so_far,
        Mode::Semiglobal => (0..=problem.subject.len()).map(at).fold(so_far, better),
    }
}

/// Cuts the rows from `top` to `last_row` into strips, and fills all but the last. It returns the
/// rows between them.
fn cut(
    tiles: &mut Tiles,
    problem: &Problem,
    top: &SavedRow,
    columns: RangeInclusive<usize>,
    last_row: usize,
    mut end: Option<&mut End>,
) -> Vec<SavedRow> {
    let mut saved_rows = Vec::new();
    for strip in 1..STRIPS {
        let row = top.row + (last_row - top.row) * strip / STRIPS;
        let above = saved_rows.last().unwrap_or(top);
        saved_rows.push(tiles.fill(problem, above, columns.clone(), row, end.as_deref_mut()));
    }
    saved_rows
}

/// How far the path has been traced back from the alignment's end.
struct Traceback<'a> {
    problem: &'a Problem<'a>,
    tiles: &'a mut Tiles,
    kept_cells: usize,
    row: usize,
    column: usize,
    /// The cell's score; or, `in_gap`, that with which a downward gap passes it.
    score: i32,
    in_gap: bool,
    path: Path,
}

impl Traceback<'_> {
    fn has_arrived(&self) -> bool {
        self.row == 0 || self.column == 0 || self.problem.mode == Mode::Local && self.score == 0
    }

    fn step(&mut self, column: Column, length: usize) {
        self.path.push(column, length);
        self.row -= length * usize::from(column != Column::SubjectOnly);
        self.column -= length * usize::from(column != Column::QueryOnly);
    }

    fn through_strips<T: Score>(
        &mut self,
        grid: &mut Grid<T>,
        top: &SavedRow,
        saved_rows: Vec<SavedRow>,
    ) {
        for line in saved_rows.into_iter().rev() {
            self.up_to(grid, &line);
        }
        self.up_to(grid, top);
    }

    fn up_to<T: Score>(&mut self, grid: &mut Grid<T>, top: &SavedRow) {
        if self.has_arrived() || self.row <= top.row {
            return;
        }
        let columns = self.leftmost(top)..=self.column;
        let height = self.row - top.row;
        if fits(height, self.column - columns.start(), self.kept_cells) {
            grid.start(0, self.problem, top, columns, height);
            grid.fill(self.problem, self.row, true, None, &mut []);
            self.through_kept(grid, top);
        } else {
            let saved_rows = cut(self.tiles, self.problem, top, columns, self.row, None);
            self.through_strips(grid, top, saved_rows);
        }
    }

    /// A column left of every path from `top` that can arrive here with this score.
    fn leftmost(&self, top: &SavedRow) -> usize {
        let height = self.row - top.row;
        let peak = i64::from(self.problem.peak());
        let can_arrive = |(column, &score): (usize, &i32)| {
            let pairs = height.min(self.column - column);
            let gap = (self.column - column - pairs) as i64 * i64::from(self.problem.gaps.extend);
            i64::from(score) + pairs as i64 * peak - gap >= i64::from(self.score)
        };
        let first = (top.first_column..=self.column)
            .zip(&top.scores)
            .position(can_arrive);
        top.first_column + first.unwrap_or(0).saturating_sub(1)
    }

    /// Walks up to `top` through the rows that `grid` keeps. It has only each cell's score,
    /// so the start of a gap is searched for.
    fn through_kept<T: Score>(&mut self, grid: &Grid<T>, top: &SavedRow) {
        let problem = self.problem;
        let (open, extend) = (problem.gaps.open, problem.gaps.extend);
        let border = *grid.columns().start();
        let at = |row: usize, column| grid.score(problem, row - top.row, column);
        let before_pair = |row: usize, column: usize, score: i32| {
            let before = score - problem.profile.score(row - 1, problem.subject[column - 1]);
            (column > border && at(row - 1, column - 1) == before).then_some(before)
        };
        while !self.has_arrived() && self.row > top.row {
            if !self.in_gap
                && let Some(before) = before_pair(self.row, self.column, self.score)
            {
                self.step(Column::Pair, 1);
                self.score = before;
                continue;
            }

            // A downward gap goes back to the first pair that explains it, or as far as it can.
            let mut found = None;
            for length in usize::from(!self.in_gap)..=self.row - top.row {
                let (row, passing) = (self.row - length, self.score + length as i32 * extend);
                let score = at(row, self.column);
                if row == top.row {
                    let goes_on = top.downward[self.column - top.first_column] == passing;
                    if goes_on || score == passing + open {
                        found = Some((length, passing, true));
                    }
                } else if score == passing + open {
                    found = Some((length, score, false));
                    if before_pair(row, self.column, score).is_some() {
                        break;
                    }
                } else if score < passing {
                    break;
                }
            }
            if let Some((length, score, in_gap)) = found {
                self.step(Column::QueryOnly, length);
                (self.score, self.in_gap) = (score, in_gap);
                continue;
            }

            let source = |length: usize| self.score + open + length as i32 * extend;
            let mut lengths = 1..=self.column - border;
            let length =
                lengths.find(|&length| at(self.row, self.column - length) == source(length));
            let length = length.expect("every cell has a predecessor");
            self.score = source(length);
            self.step(Column::SubjectOnly, length);
        }
    }
}
