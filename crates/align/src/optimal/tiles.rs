//! Fills a large table in tiles, and keeps only its last row.
//!
//! A tile's rows stay in the first-level cache. And the scores within a tile lie close together,
//! however high they are, so counted from the lowest they nearly always fit 16-bit lanes.

use super::grid::{Border, Edge, End, Grid, SavedRow, Score};
use super::{Mode, Problem};
use karlin_core::simd::Level;
use std::cmp::Reverse;
use std::ops::RangeInclusive;

pub(super) struct Tiles {
    words: Grid<i16>,
    double_words: Grid<i32>,
    pub height: usize,
    /// A multiple of the lanes in any vector.
    pub width: usize,
}

/// One tile, with the cells above it and to its left.
struct Tile<'a> {
    problem: &'a Problem<'a>,
    above: &'a SavedRow,
    columns: RangeInclusive<usize>,
    edges: &'a mut [Edge],
}

impl Tiles {
    pub fn new(level: Level) -> Self {
        Self {
            words: Grid::new(level),
            double_words: Grid::new(level),
            height: 1024,
            width: 2048,
        }
    }

    /// Fills `columns` of the rows from `top` to `last_row`, and returns the last. It raises `end`
    /// as [`Grid::fill`] does.
    pub fn fill(
        &mut self,
        problem: &Problem,
        top: &SavedRow,
        columns: RangeInclusive<usize>,
        last_row: usize,
        mut end: Option<&mut End>,
    ) -> SavedRow {
        let (left, right, peak) = (*columns.start(), *columns.end(), problem.peak());
        let (mut border, mut above) = (Border::new(problem, top, left), top.clone());
        while above.row < last_row {
            let rows = above.row..last_row.min(above.row + self.height);
            let mut edges: Vec<_> = rows.clone().map(|_| border.step(problem)).collect();
            let mut below = SavedRow {
                row: rows.end,
                first_column: left,
                scores: vec![border.score],
                downward: vec![border.downward],
            };
            for first in (left..right).step_by(self.width) {
                let tile = Tile {
                    problem,
                    above: &above,
                    columns: first..=right.min(first + self.width),
                    edges: &mut edges,
                };
                let may_end = problem.mode == Mode::Local || *tile.columns.end() == right;
                let end = end.as_deref_mut().filter(|_| may_end);
                match tile.base_for_words(peak) {
                    Some(base) => tile.fill(&mut self.words, base, end, &mut below),
                    None => tile.fill(&mut self.double_words, 0, end, &mut below),
                }
            }
            above = below;
        }
        above
    }
}

impl Tile<'_> {
    /// A score that none in the tile is below, if none is more than 15 bits above it.
    fn base_for_words(&self, peak: i32) -> Option<i32> {
        let (height, width) = (self.edges.len(), self.columns.end() - self.columns.start());
        let above = &self.above.scores[self.columns.start() - self.above.first_column..][..=width];
        let known = above
            .iter()
            .chain(self.edges.iter().map(|edge| &edge.score));
        let widen = |(low, high), &score: &i32| (score.min(low), score.max(high));
        let (least, most) = known.fold((i32::MAX, i32::MIN), widen);
        let gaps = self.problem.gaps;
        // As for a whole table, the margin also keeps the cost of a gap along a row within a lane.
        let lowest = least - gaps.open - (height + width + 64) as i32 * gaps.extend;
        let base = match self.problem.mode {
            Mode::Local => lowest.max(0),
            _ => lowest,
        };
        let highest = i64::from(most) + i64::from(peak) * height.min(width) as i64;
        (highest - i64::from(base) < i16::MAX.into()).then_some(base)
    }

    /// Adds its last row to `below`, and leaves its last column in the edges.
    fn fill<T: Score>(
        self,
        grid: &mut Grid<T>,
        base: i32,
        end: Option<&mut End>,
        below: &mut SavedRow,
    ) {
        let problem = self.problem;
        grid.start(base, problem, self.above, self.columns, 0);
        match end {
            Some(end) if problem.mode == Mode::Local => {
                // A tile to the right can tie with the best cell in an earlier row.
                let score = (end.score - 1).max(0);
                let mut own = End { score, ..*end };
                grid.fill(problem, below.row, false, Some(&mut own), self.edges);
                let rank = |end: &End| (end.score, Reverse((end.row, end.column)));
                *end = std::cmp::max_by_key(own, *end, rank);
            }
            end => grid.fill(problem, below.row, false, end, self.edges),
        }
        grid.append_last_row(problem, below);
    }
}
