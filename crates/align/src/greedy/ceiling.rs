//! A score that no alignment inside a corridor of diagonals exceeds, for many subjects at once.
//!
//! This is local alignment with linear gaps, a subject in each byte lane. A lane that nears the
//! top of a byte is moved down, and what then falls below 0 is raised to it. Raising a cell can
//! only raise the result, which is what keeps it a bound.

use super::{Letters, Scores};
use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x16};
use karlin_core::alphabet::dna::GAP;
use karlin_core::scoring::Matrix;
use std::ops::{Range, RangeInclusive};

/// The rows that one sweep holds in registers.
const SWEEP: usize = 4;
/// The rows after which lanes are moved down.
const ROWS_PER_SHIFT: usize = 2 * SWEEP;
const CODES: usize = 16;

/// A subject, and the diagonals (query minus subject position) that its alignments keep to.
pub struct Corridor<'a> {
    pub subject: &'a dyn Letters,
    pub diagonals: RangeInclusive<isize>,
}

impl Corridor<'_> {
    pub fn width(&self) -> usize {
        self.diagonals.end().abs_diff(*self.diagonals.start()) + 1
    }

    /// The positions of a query of `length` letters where the corridor meets the subject.
    pub fn rows(&self, length: usize) -> Range<usize> {
        let clamp = |row: isize| row.clamp(0, length as isize) as usize;
        clamp(*self.diagonals.start())..clamp(self.diagonals.end() + self.subject.length() as isize)
    }
}

/// Bytes that start on a cache line, so that no vector straddles two.
#[derive(Default)]
struct Aligned(Vec<u8>);

impl Aligned {
    /// The first `size` bytes, which hold what they held when last asked for in that size.
    fn bytes(&mut self, size: usize) -> &mut [u8] {
        const LINE: usize = 64;
        self.0.resize(self.0.len().max(size + LINE), 0);
        let start = self.0.as_ptr().addr().wrapping_neg() % LINE;
        &mut self.0[start..start + size]
    }
}

/// A scoring scheme in bytes, and scratch memory.
pub struct Ceiling {
    level: Level,
    scale: i32,
    gap: u8,
    /// The highest score that is sure to fit a byte until the next shift.
    top: u8,
    /// Each pair's score, plus `gap`: one subtraction then serves all three steps.
    tables: [[u8; CODES]; CODES],
    letters: Vec<u8>,
    columns: Vec<u8>,
    profile: Aligned,
    row: Aligned,
}

impl Ceiling {
    /// None unless gaps are linear, and scores small enough for bytes.
    pub fn new(level: Level, matrix: &Matrix, scores: Scores) -> Option<Self> {
        let scale = scores.scale();
        let gap = scores.reward * scale / 2 - scores.penalty * scale;
        let top = 255 - gap - scores.reward * scale * ROWS_PER_SHIFT as i32;
        let entry = |score: i16| (i32::from(score) * scale + gap).max(0) as u8;
        let table = |query: usize| std::array::from_fn(|code| entry(matrix.rows[query][code]));
        (scores.is_linear() && top >= 128).then(|| Self {
            level,
            scale,
            gap: gap as u8,
            top: top as u8,
            tables: std::array::from_fn(table),
            letters: Vec::new(),
            columns: Vec::new(),
            profile: Aligned::default(),
            row: Aligned::default(),
        })
    }

    /// A bound for each corridor. Neighbours share a vector, so they should be alike in width
    /// and in rows.
    pub fn scores(&mut self, query: &[u8], corridors: &[Corridor]) -> Vec<i32> {
        dispatch!(self.level, simd => self.scores_with(simd, query, corridors))
    }

    #[inline(always)]
    fn scores_with<S: Simd>(&mut self, simd: S, query: &[u8], corridors: &[Corridor]) -> Vec<i32> {
        let mut scores = vec![0; corridors.len()];
        for (group, scores) in (corridors.chunks(S::u8s::LEN)).zip(scores.chunks_mut(S::u8s::LEN)) {
            let spans = group.iter().map(|corridor| corridor.rows(query.len()));
            let rows = spans.reduce(|all, one| all.start.min(one.start)..all.end.max(one.end));
            let rows = rows.unwrap_or_default();
            let width = group.iter().map(Corridor::width).max().unwrap_or(0) + SWEEP - 1;
            let columns = (rows.len() + width).next_multiple_of(S::u8s::LEN);
            self.lay_out(simd, group, rows.start, columns);
            self.fill(simd, &query[rows], width, scores);
        }
        scores
    }

    /// Sets `self.columns` to a vector for each column, such that every corridor starts in the
    /// first column of the first row.
    #[inline(always)]
    fn lay_out<S: Simd>(&mut self, simd: S, group: &[Corridor], first_row: usize, columns: usize) {
        let lanes = S::u8s::LEN;
        self.letters.clear();
        self.letters.resize(lanes * columns, GAP);
        for (corridor, letters) in group.iter().zip(self.letters.chunks_mut(columns)) {
            let first = first_row as isize - corridor.diagonals.end();
            let clamp = |at: isize| at.clamp(0, corridor.subject.length() as isize);
            let (start, end) = (clamp(first), clamp(first + columns as isize));
            if start < end {
                let place = (start - first) as usize..(end - first) as usize;
                corridor.subject.copy(start as usize, &mut letters[place]);
            }
        }
        self.columns.resize(lanes * columns, 0);
        let mut squares = [[S::u8s::splat(simd, 0); 64]; 2];
        let [mut square, mut next] = squares.each_mut();
        for (tile, out) in self.columns.chunks_exact_mut(lanes * lanes).enumerate() {
            for (vector, letters) in square.iter_mut().zip(self.letters.chunks_exact(columns)) {
                *vector = S::u8s::from_slice(simd, &letters[tile * lanes..][..lanes]);
            }
            for _ in 0..lanes.ilog2() {
                for index in 0..lanes / 2 {
                    (next[2 * index], next[2 * index + 1]) =
                        square[index].interleave(square[index + lanes / 2]);
                }
                std::mem::swap(&mut square, &mut next);
            }
            for (vector, out) in square.iter().zip(out.chunks_exact_mut(lanes)) {
                vector.store_slice(out);
            }
        }
    }

    /// Scores each letter that the query has against every column, and says where each starts
    /// and how large they are together.
    #[inline(always)]
    fn build_profile<S: Simd>(&mut self, simd: S, query: &[u8]) -> ([usize; CODES], usize) {
        let present = query
            .iter()
            .fold(1u16 << GAP, |set, code| set | 1 << (code & 15));
        let size = self.columns.len();
        let profile = self.profile.bytes(present.count_ones() as usize * size);
        let mut starts = [0; CODES];
        let codes = (0..CODES).filter(|code| present >> code & 1 == 1);
        for (index, (code, scores)) in codes.zip(profile.chunks_exact_mut(size)).enumerate() {
            starts[code] = index * size;
            let table = S::u8s::block_splat(u8x16::simd_from(simd, self.tables[code]));
            let columns = self.columns.chunks_exact(S::u8s::LEN);
            for (scores, codes) in scores.chunks_exact_mut(S::u8s::LEN).zip(columns) {
                (table.swizzle_dyn_within_blocks(S::u8s::from_slice(simd, codes)))
                    .store_slice(scores);
            }
        }
        (starts, profile.len())
    }

    /// Each sweep covers `width` columns, from the one where its first row's corridor starts.
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, query: &[u8], width: usize, scores: &mut [i32]) {
        let lanes = S::u8s::LEN;
        let (starts, size) = self.build_profile(simd, query);
        let profile = &*self.profile.bytes(size);
        let whole_row = self.row.bytes(self.columns.len() + lanes);
        whole_row.fill(0);
        let (zero, gap) = (S::u8s::splat(simd, 0), S::u8s::splat(simd, self.gap));
        let (mut best, mut shifts) = (zero, [0; 64]);
        for (sweep, letters) in query.chunks(SWEEP).enumerate() {
            let (first, size) = (sweep * SWEEP * lanes, width * lanes);
            let row = &mut whole_row[first..][..lanes + size];
            if sweep * SWEEP % ROWS_PER_SHIFT == 0 {
                let excess = best.saturating_sub(self.top);
                best -= excess;
                for (shift, &excess) in shifts.iter_mut().zip(excess.as_slice()) {
                    *shift += i32::from(excess);
                }
                for cells in row.chunks_exact_mut(lanes) {
                    (S::u8s::from_slice(simd, cells).saturating_sub(excess)).store_slice(cells);
                }
            }
            let profiles: [&[u8]; SWEEP] = std::array::from_fn(|index| {
                let code = letters.get(index).map_or(GAP, |code| code & 15);
                &profile[starts[usize::from(code)] + first..][..size]
            });
            let (corner, row) = row.split_at_mut(lanes);
            let (mut corner, mut left) = (S::u8s::from_slice(simd, corner), [zero; SWEEP]);
            let mut peak = zero;
            let [a, b, c, d] = profiles.map(|profile| profile.chunks_exact(lanes));
            for (cells, ((a, b), (c, d))) in row.chunks_exact_mut(lanes).zip(a.zip(b).zip(c.zip(d)))
            {
                let mut above = S::u8s::from_slice(simd, cells);
                let mut diagonal = std::mem::replace(&mut corner, above);
                for (left, pair) in left.iter_mut().zip([a, b, c, d]) {
                    let paired = diagonal + S::u8s::from_slice(simd, pair);
                    above = paired.max(*left).max(above).saturating_sub(gap);
                    diagonal = std::mem::replace(left, above);
                }
                peak = peak.max(left[0].max(left[1]).max(left[2].max(left[3])));
                above.store_slice(cells);
            }
            best = best.max(peak);
        }
        for ((score, shift), &best) in scores.iter_mut().zip(shifts).zip(best.as_slice()) {
            *score = (shift + i32::from(best)) / self.scale;
        }
    }
}
