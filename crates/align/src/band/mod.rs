//! A score that no alignment inside a band of diagonals exceeds, for many subjects at once.
//!
//! Both kernels are local alignment of DNA, one subject in each lane. Lanes are
//! narrow, so one that nears its top is moved down, and what then falls below 0 is raised to it.
//! Raising a cell can only raise the result, which is what keeps it a bound.

mod close;
mod loose;
mod planes;
#[cfg(test)]
mod tests;

use crate::greedy::{Letters, Scores};
use fearless_simd::{Level, Simd, dispatch, prelude::*};
use karlin_core::alphabet::dna::GAP;
use karlin_core::scoring::Matrix;
use std::ops::{Range, RangeInclusive};

const CODES: usize = 16;
/// The rows that one sweep holds in registers.
const SWEEP: usize = 4;

/// A subject, and the diagonals (query minus subject position) that its alignments keep to.
pub struct Band<'a> {
    pub subject: &'a dyn Letters,
    pub diagonals: RangeInclusive<isize>,
}

impl Band<'_> {
    pub fn width(&self) -> usize {
        self.diagonals.end().abs_diff(*self.diagonals.start()) + 1
    }

    /// The positions of a query of `length` letters where the band meets the subject.
    pub fn rows(&self, length: usize) -> Range<usize> {
        let clamp = |row: isize| row.clamp(0, length as isize) as usize;
        clamp(*self.diagonals.start())..clamp(self.diagonals.end() + self.subject.length() as isize)
    }

    /// The subject's letters by column, where the band starts in column 0 of `first_row`.
    /// Returns the columns that the subject fills.
    fn read(&self, first_row: usize, letters: &mut [u8]) -> Range<usize> {
        let first = first_row as isize - self.diagonals.end();
        let column = |position: isize| (position - first).clamp(0, letters.len() as isize) as usize;
        let (start, end) = (column(0), column(self.subject.length() as isize));
        letters[..start].fill(GAP);
        letters[end..].fill(GAP);
        if start < end {
            (self.subject).copy((first + start as isize) as usize, &mut letters[start..end]);
        }
        start..end
    }
}

/// The rows and the width that hold every band of a group.
fn frame(group: &[Band], query_length: usize) -> (Range<usize>, usize) {
    let spans = group.iter().map(|band| band.rows(query_length));
    let rows = spans.reduce(|all, one| all.start.min(one.start)..all.end.max(one.end));
    let width = group.iter().map(Band::width).max();
    (rows.unwrap_or_default(), width.unwrap_or(0))
}

/// A scoring scheme as the kernels take it, and their scratch memory.
///
/// Neighbouring bands share a vector, so they should be alike in width and in rows.
pub struct ScoreBound {
    level: Level,
    close: close::Kernel,
    loose: Option<loose::Kernel>,
}

impl ScoreBound {
    /// None unless the scores are small enough for bytes.
    pub fn new(level: Level, matrix: &Matrix, scores: Scores) -> Option<Self> {
        Some(Self {
            level,
            close: close::Kernel::new(matrix, scores)?,
            loose: loose::Kernel::new(scores).filter(|_| scores.is_linear()),
        })
    }

    /// A bound for each band; as a rule, the score of its best alignment. One below `least` may be
    /// far higher than that.
    pub fn close(&mut self, query: &[u8], bands: &[Band], least: i32) -> Vec<i32> {
        dispatch!(self.level, simd => self.close.scores(simd, query, bands, least))
    }

    /// A bound that may be some dozens of matches higher, in a third of the time if gaps are linear.
    pub fn loose(&mut self, query: &[u8], bands: &[Band], least: i32) -> Vec<i32> {
        let Some(loose) = &mut self.loose else {
            return self.close(query, bands, least);
        };
        let mut scores = dispatch!(self.level, simd => loose.scores(simd, query, bands));
        scores.extend(self.close(query, &bands[scores.len()..], least));
        scores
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

/// Turns a row of bytes for each lane into a vector for each column.
#[inline(always)]
fn transpose<S: Simd>(simd: S, rows: &[u8], columns: &mut [u8]) {
    let lanes = S::u8s::LEN;
    let mut squares = [[S::u8s::splat(simd, 0); 64]; 2];
    let [mut square, mut next] = squares.each_mut();
    for (tile, out) in columns.chunks_exact_mut(lanes * lanes).enumerate() {
        for (vector, row) in square.iter_mut().zip(rows.chunks_exact(rows.len() / lanes)) {
            *vector = S::u8s::from_slice(simd, &row[tile * lanes..][..lanes]);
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
