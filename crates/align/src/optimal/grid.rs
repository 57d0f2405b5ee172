//! The vector kernel for one pair: rows of the table, striped along the subject (Farrar 2007).
//!
//! With `depth` vectors to a row, a column is lane `x / depth` of vector `x % depth`. A row is
//! stored without the gaps that cross from lane to lane; one more vector, its carry, holds
//! those, and they are applied when the row is read. So each row takes a single pass.

use super::problem::{Mode, Problem, UNREACHABLE};
use crate::lanes::{ByteTable, PADDING, aligned, has_shuffle, shift_up, shuffle_index};
use fearless_simd::{Level, Simd, SimdIntElement, dispatch, prelude::*};
use karlin_core::alphabet::CODES;
use karlin_core::scoring::{FORBIDDEN, GapCosts, Row};
use std::ops::{Range, RangeInclusive};

/// A signed lane.
pub(super) trait Score: SimdIntElement + Into<i32> + From<i16> {
    type Vector<S: Simd>: SimdInt<S, Element = Self>;

    fn clamped(value: i32) -> Self;
    fn plus<S: Simd>(a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    fn minus<S: Simd>(a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    fn store_words<S: Simd>(words: S::i16s, place: &mut [Self]);
}

impl Score for i16 {
    type Vector<S: Simd> = S::i16s;

    #[inline(always)]
    fn clamped(value: i32) -> Self {
        value.clamp(Self::MIN.into(), Self::MAX.into()) as Self
    }

    #[inline(always)]
    fn plus<S: Simd>(a: S::i16s, b: S::i16s) -> S::i16s {
        a.saturating_add(b)
    }

    #[inline(always)]
    fn minus<S: Simd>(a: S::i16s, b: S::i16s) -> S::i16s {
        a.saturating_sub(b)
    }

    #[inline(always)]
    fn store_words<S: Simd>(words: S::i16s, place: &mut [Self]) {
        words.store_slice(place);
    }
}

impl Score for i32 {
    type Vector<S: Simd> = S::i32s;

    #[inline(always)]
    fn clamped(value: i32) -> Self {
        value
    }

    #[inline(always)]
    fn plus<S: Simd>(a: S::i32s, b: S::i32s) -> S::i32s {
        a + b
    }

    #[inline(always)]
    fn minus<S: Simd>(a: S::i32s, b: S::i32s) -> S::i32s {
        a - b
    }

    #[inline(always)]
    fn store_words<S: Simd>(words: S::i16s, place: &mut [Self]) {
        let (first, second) = words.widen();
        first.store_slice(&mut place[..S::i32s::LEN]);
        second.store_slice(&mut place[S::i32s::LEN..]);
    }
}

/// A row of the table from `first_column` on: all that the rows below it depend on.
#[derive(Clone)]
pub(super) struct SavedRow {
    pub row: usize,
    pub first_column: usize,
    pub scores: Vec<i32>,
    /// The best score with which a downward gap ends at each cell.
    pub downward: Vec<i32>,
}

impl SavedRow {
    pub fn top(problem: &Problem) -> Self {
        let columns = 0..=problem.subject.len();
        Self {
            row: 0,
            first_column: 0,
            scores: columns.map(|column| problem.border(column)).collect(),
            downward: vec![UNREACHABLE; problem.subject.len() + 1],
        }
    }
}

/// What a row takes from the column to the left of a grid, or hands to the one on its right.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub score: i32,
    /// The best score with which a rightward gap enters the next column.
    pub rightward: i32,
}

/// A cell of the first column, which only downward gaps reach.
#[derive(Default)]
pub(super) struct Border {
    pub score: i32,
    pub downward: i32,
    /// Whether an alignment may start here.
    is_free: bool,
}

impl Border {
    pub fn new(problem: &Problem, top: &SavedRow, column: usize) -> Self {
        Self {
            score: top.scores[column - top.first_column],
            downward: top.downward[column - top.first_column],
            is_free: problem.mode == Mode::Local || problem.mode == Mode::Semiglobal && column == 0,
        }
    }

    /// Moves down one row.
    #[inline(always)]
    pub fn step(&mut self, problem: &Problem) -> Edge {
        let GapCosts { open, extend } = problem.gaps;
        self.downward = self.downward.max(self.score - open) - extend;
        self.score = self
            .downward
            .max(if self.is_free { 0 } else { UNREACHABLE });
        Edge {
            score: self.score,
            rightward: self.score - open - extend,
        }
    }
}

/// The best cell so far in which an alignment may end.
#[derive(Clone, Copy, Default)]
pub(super) struct End {
    pub score: i32,
    pub row: usize,
    pub column: usize,
}

pub(super) struct Grid<T> {
    level: Level,
    lanes: usize,
    depth: usize,
    /// The first column is a border outside the vectors.
    columns: RangeInclusive<usize>,
    /// The lanes hold scores less this.
    base: i32,
    /// Slots of `depth + 1` vectors from `origin` on, each for a row.
    cells: Vec<T>,
    origin: usize,
    /// The border's score in each slot.
    borders: Vec<i32>,
    /// The last row filled, its slot, and the gaps that end in it.
    row: usize,
    slot: usize,
    downward: Vec<T>,
    downward_origin: usize,
    border: Border,
    /// The subject's letters, striped.
    letters: Vec<u8>,
    /// Their scores against each query letter, from `pair_origin` on, and a bit for each filled in.
    pairs: Vec<T>,
    pair_origin: usize,
    known_letters: u32,
}

impl<T: Score> Grid<T> {
    pub fn new(level: Level) -> Self {
        fn lanes<S: Simd, T: Score>(_: S) -> usize {
            T::Vector::<S>::LEN
        }
        Self {
            level,
            lanes: dispatch!(level, simd => lanes::<_, T>(simd)),
            depth: 0,
            columns: 0..=0,
            base: 0,
            cells: Vec::new(),
            origin: 0,
            borders: Vec::new(),
            row: 0,
            slot: 0,
            downward: Vec::new(),
            downward_origin: 0,
            border: Border::default(),
            letters: Vec::new(),
            pairs: Vec::new(),
            pair_origin: 0,
            known_letters: 0,
        }
    }

    fn stride(&self) -> usize {
        (self.depth + 1) * self.lanes
    }

    /// Each column after the border, with its place in a row.
    fn places(&self) -> impl Iterator<Item = (usize, usize)> + use<T> {
        let (lanes, depth) = (self.lanes, self.depth);
        let places = (0..lanes).flat_map(move |lane| (0..depth).map(move |k| k * lanes + lane));
        (self.columns.start() + 1..self.columns.end() + 1).zip(places)
    }

    /// Puts `columns` of `top` in slot 0. If `kept_rows` is not 0, there is a slot for each
    /// of so many rows to come; otherwise the rows take turns in three. Lanes count from `base`.
    pub fn start(
        &mut self,
        base: i32,
        problem: &Problem,
        top: &SavedRow,
        columns: RangeInclusive<usize>,
        kept_rows: usize,
    ) {
        (self.base, self.border) = (base, Border::new(problem, top, *columns.start()));
        self.depth = (columns.end() - columns.start())
            .div_ceil(self.lanes)
            .max(1);
        self.columns = columns;
        (self.row, self.slot) = (top.row, 0);
        let (width, stride) = (self.depth * self.lanes, self.stride());
        let slots = (kept_rows + 1).max(3);
        self.origin = aligned(&mut self.cells, slots * stride);
        self.borders.resize(slots, 0);
        self.borders[0] = self.border.score;

        // Letters are looked up a whole vector of bytes at a time.
        self.letters.clear();
        self.letters.resize(width.next_multiple_of(64), PADDING);
        self.pair_origin = aligned(&mut self.pairs, CODES * self.letters.len());
        self.known_letters = 0;
        let places = self.places();
        self.downward_origin = aligned(&mut self.downward, width);
        let downward = &mut self.downward[self.downward_origin..][..width];
        let scores = &mut self.cells[self.origin..][..stride];
        scores.fill(T::clamped(UNREACHABLE));
        downward.fill(T::clamped(UNREACHABLE));
        for (column, place) in places {
            scores[place] = T::clamped(top.scores[column - top.first_column] - base);
            downward[place] = T::clamped(top.downward[column - top.first_column] - base);
            self.letters[place] = shuffle_index(problem.subject[column - 1]);
        }
    }

    pub fn columns(&self) -> RangeInclusive<usize> {
        self.columns.clone()
    }

    /// The slot of the last row filled.
    pub fn slot(&self) -> usize {
        self.slot
    }

    #[inline]
    pub fn score(&self, problem: &Problem, slot: usize, column: usize) -> i32 {
        let Some(offset) = column.checked_sub(self.columns.start() + 1) else {
            return self.borders[slot];
        };
        self.score_in_lane(problem, slot, offset % self.depth, offset / self.depth)
    }

    #[inline(always)]
    fn score_in_lane(&self, problem: &Problem, slot: usize, k: usize, lane: usize) -> i32 {
        let cells = &self.cells[self.origin + slot * self.stride() + lane..];
        let carried = cells[self.depth * self.lanes].into() - k as i32 * problem.gaps.extend;
        self.base + carried.max(cells[k * self.lanes].into())
    }

    /// Adds the last row filled, but for its border, to the end of `row`.
    pub fn append_last_row(&self, problem: &Problem, row: &mut SavedRow) {
        let width = self.columns.end() - self.columns.start();
        for lane in 0..width.div_ceil(self.depth) {
            let vectors = 0..self.depth.min(width - lane * self.depth);
            let score = |k| self.score_in_lane(problem, self.slot, k, lane);
            row.scores.extend(vectors.clone().map(score));
            let gaps = &self.downward[self.downward_origin + lane..];
            row.downward
                .extend(vectors.map(|k| self.base + gaps[k * self.lanes].into()));
        }
    }

    /// Fills the rows up to `last_row`, each into the next slot if `keep`. Raises `end` to any
    /// better cell in which a local alignment ends, or a semi-global one in the last column.
    ///
    /// A grid that has neighbours takes an edge for each row, and leaves there its own last column,
    /// which must end a vector.
    pub fn fill(
        &mut self,
        problem: &Problem,
        last_row: usize,
        keep: bool,
        end: Option<&mut End>,
        edges: &mut [Edge],
    ) {
        dispatch!(self.level, simd => self.fill_with(simd, problem, last_row, keep, end, edges));
    }

    #[inline(always)]
    fn fill_with<S: Simd>(
        &mut self,
        simd: S,
        problem: &Problem,
        last_row: usize,
        keep: bool,
        mut end: Option<&mut End>,
        edges: &mut [Edge],
    ) {
        let (mut best_slot, mut edges) = (None, edges.iter_mut());
        while self.row < last_row {
            let mut next = self.slot + 1;
            if !keep {
                next = (next + usize::from(best_slot == Some(next % 3))) % 3;
            }
            let pairs = self.pair_scores(simd, problem);
            let edge = edges.next();
            let highest = match problem.mode {
                Mode::Local => self.fill_row::<S, true>(simd, problem, pairs, next, edge),
                _ => self.fill_row::<S, false>(simd, problem, pairs, next, edge),
            };
            (self.row, self.slot) = (self.row + 1, next);
            match (end.as_deref_mut(), problem.mode) {
                (Some(end), Mode::Local)
                    if highest
                        .simd_gt(T::clamped(end.score - self.base))
                        .any_true() =>
                {
                    (end.score, end.row) = (self.base + highest.reduce_max().into(), self.row);
                    best_slot = Some(next);
                }
                (Some(end), Mode::Semiglobal) if self.row < problem.profile.length() => {
                    let score = self.score(problem, next, *self.columns.end());
                    if score > end.score {
                        (end.score, end.row) = (score, self.row);
                    }
                }
                _ => {}
            }
        }
        if let (Some(end), Some(slot)) = (end, best_slot) {
            let cells = &self.cells[self.origin + slot * self.stride()..];
            let found = self
                .places()
                .find(|&(_, place)| self.base + cells[place].into() == end.score);
            end.column = found.expect("the row has its own maximum").0;
        }
    }

    /// Where in `pairs` the next row's scores are.
    #[inline(always)]
    fn pair_scores<S: Simd>(&mut self, simd: S, problem: &Problem) -> Range<usize> {
        let profile = problem.profile;
        let key = if profile.by_position {
            0
        } else {
            profile.key(self.row)
        };
        let length = self.letters.len();
        let start = self.pair_origin + key * length;
        if profile.by_position || self.known_letters & 1 << key == 0 {
            self.known_letters |= 1 << key;
            let scores = &mut self.pairs[start..start + length];
            look_up(simd, profile.row(self.row), &self.letters, scores);
        }
        start..start + length
    }

    /// Returns the row's highest score in each lane, if `LOCAL`.
    #[inline(always)]
    fn fill_row<S: Simd, const LOCAL: bool>(
        &mut self,
        simd: S,
        problem: &Problem,
        pairs: Range<usize>,
        next: usize,
        edge: Option<&mut Edge>,
    ) -> T::Vector<S> {
        let lanes = T::Vector::<S>::LEN;
        let (width, stride) = (self.depth * lanes, self.stride());
        let load = |cells: &[T]| T::Vector::<S>::from_slice(simd, cells);
        let splat = |value: i32| T::Vector::<S>::splat(simd, T::clamped(value));
        let (extend_cost, open_cost) =
            (problem.gaps.extend, problem.gaps.open + problem.gaps.extend);
        let (zero, extend, open) = (splat(-self.base), splat(extend_cost), splat(open_cost));

        let corner = self.borders[self.slot] - self.base;
        let left = match &edge {
            Some(edge) => **edge,
            None => self.border.step(problem),
        };
        self.borders[next] = left.score;

        let slot = |slot: usize| self.origin + slot * stride..self.origin + (slot + 1) * stride;
        let slots = self.cells.get_disjoint_mut([slot(self.slot), slot(next)]);
        let [above, row] = slots.expect("a row has a slot of its own");
        let lane_loss = self.depth as i32 * extend_cost;
        let mut carry = load(&above[width..]);
        let last =
            load(&above[width - lanes..width]).max(T::minus(carry, splat(lane_loss - extend_cost)));
        let mut diagonal = shift_up!(T::Vector<S>, last, 1, splat(corner));
        let (mut rightward, mut highest) = (splat(UNREACHABLE), zero);
        let downward = self.downward_origin..;
        let inputs = above[..width]
            .chunks_exact(lanes)
            .zip(self.pairs[pairs].chunks_exact(lanes));
        let outputs = row
            .chunks_exact_mut(lanes)
            .zip(self.downward[downward].chunks_exact_mut(lanes));
        for ((above, pair), (cell, downward)) in inputs.zip(outputs) {
            let above = load(above).max(carry);
            carry = T::minus(carry, extend);
            let from_above = T::minus(load(downward), extend).max(T::minus(above, open));
            from_above.store_slice(downward);
            let mut score = T::plus(diagonal, load(pair)).max(from_above);
            if LOCAL {
                score = score.max(zero);
                highest = highest.max(score);
            }
            score.max(rightward).store_slice(cell);
            rightward = T::minus(rightward, extend).max(T::minus(score, open));
            diagonal = above;
        }

        let mut carry = shift_up!(
            T::Vector<S>,
            rightward,
            1,
            splat(left.rightward - self.base)
        );
        macro_rules! carry_over {
            ($($by:literal)+) => {$(
                if const { T::Vector::<S>::LEN > $by } {
                    let moved = shift_up!(T::Vector<S>, carry, $by, splat(UNREACHABLE));
                    carry = carry.max(T::minus(moved, splat($by * lane_loss)));
                }
            )+};
        }
        carry_over!(1 2 4 8 16);
        carry.store_slice(&mut row[width..]);
        if let Some(edge) = edge {
            let carried = T::minus(carry, splat(lane_loss - extend_cost));
            let leaving = T::minus(carried, extend).max(rightward);
            edge.score = self.base + carried[lanes - 1].into().max(row[width - 1].into());
            edge.rightward = self.base + leaving[lanes - 1].into();
        }
        highest
    }
}

/// The score of each of `letters`, which are shuffle indices.
#[inline(always)]
fn look_up<S: Simd, T: Score>(simd: S, row: &Row, letters: &[u8], scores: &mut [T]) {
    if !has_shuffle(simd.level()) {
        for (score, &index) in scores.iter_mut().zip(letters) {
            let code = usize::from(index & 15 | index >> 3 & 16);
            *score = if index == PADDING {
                FORBIDDEN
            } else {
                row[code]
            }
            .into();
        }
        return;
    }
    let [low, high] = ByteTable::split(simd, row);
    let bytes = S::u8s::LEN;
    for (letters, scores) in letters
        .chunks_exact(bytes)
        .zip(scores.chunks_exact_mut(bytes))
    {
        let letters = S::u8s::from_slice(simd, letters);
        let (first, second) = low.look_up(letters).interleave(high.look_up(letters));
        T::store_words::<S>(first.bitcast(), &mut scores[..bytes / 2]);
        T::store_words::<S>(second.bitcast(), &mut scores[bytes / 2..]);
    }
}
