//! The close bound, with a subject in each byte of a vector. It is as a rule the score of the best
//! alignment in the band.

use super::{Aligned, Band, CODES, SWEEP, frame, transpose};
use crate::greedy::Scores;
use fearless_simd::{Simd, prelude::*, u8x16};
use karlin_core::alphabet::dna::GAP;
use karlin_core::scoring::Matrix;
use std::ops::Range;

/// The rows after which lanes are moved down.
const ROWS_PER_SHIFT: usize = 2 * SWEEP;

pub struct Kernel {
    scale: i32,
    reward: i32,
    /// The cost of a gap's first letter, and of each further one if that is less.
    gap: u8,
    extension: Option<u8>,
    /// The highest score that is sure to fit a byte until the next shift.
    top: u8,
    /// Each pair's score, plus `gap`: one subtraction then serves all three steps.
    tables: [[u8; CODES]; CODES],
    letters: Vec<u8>,
    columns: Vec<u8>,
    profile: Aligned,
    row: Aligned,
    /// With affine costs, the best score of each column that ends in a gap, plus `gap`.
    gapped_row: Aligned,
}

impl Kernel {
    pub fn new(matrix: &Matrix, scores: Scores) -> Option<Self> {
        let (scale, gaps) = (scores.scale(), scores.gaps);
        let (scale, gap) = match scores.is_linear() {
            true => (scale, scores.reward * scale / 2 - scores.penalty * scale),
            false => (1, gaps.open + gaps.extend),
        };
        let top = 255 - gap - scores.reward * scale * ROWS_PER_SHIFT as i32;
        let entry = |score: i16| (i32::from(score) * scale + gap).max(0) as u8;
        let table = |query: usize| std::array::from_fn(|code| entry(matrix.rows[query][code]));
        (top >= 128).then(|| Self {
            scale,
            reward: scores.reward,
            gap: gap as u8,
            extension: (!scores.is_linear()).then_some(gaps.extend as u8),
            top: top as u8,
            tables: std::array::from_fn(table),
            letters: Vec::new(),
            columns: Vec::new(),
            profile: Aligned::default(),
            row: Aligned::default(),
            gapped_row: Aligned::default(),
        })
    }

    #[inline(always)]
    pub fn scores<S: Simd>(
        &mut self,
        simd: S,
        query: &[u8],
        bands: &[Band],
        least: i32,
    ) -> Vec<i32> {
        let mut scores = vec![0; bands.len()];
        let lanes = S::u8s::LEN;
        for (group, scores) in bands.chunks(lanes).zip(scores.chunks_mut(lanes)) {
            let (rows, width) = frame(group, query.len());
            let width = width + SWEEP - 1;
            let columns = (rows.len() + width).next_multiple_of(lanes);
            self.letters.resize(lanes * columns, GAP);
            let (mut first, mut end) = (columns, 0);
            for (band, letters) in group.iter().zip(self.letters.chunks_exact_mut(columns)) {
                let filled = band.read(rows.start, letters);
                (first, end) = (first.min(filled.start), end.max(filled.end));
            }
            self.columns.resize(lanes * columns, 0);
            transpose(simd, &self.letters, &mut self.columns);
            let (query, area) = (&query[rows], (width, first..end));
            match self.extension {
                Some(_) => self.fill::<S, true>(simd, query, area, least, scores),
                None => self.fill::<S, false>(simd, query, area, least, scores),
            }
        }
        scores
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

    /// Each sweep covers `width` columns, from the one where its first row's band starts, as far as
    /// they are `filled` with some subject's letters. It ends when no lane can reach `least`.
    #[inline(always)]
    fn fill<S: Simd, const AFFINE: bool>(
        &mut self,
        simd: S,
        query: &[u8],
        (width, filled): (usize, Range<usize>),
        least: i32,
        scores: &mut [i32],
    ) {
        let lanes = S::u8s::LEN;
        let (starts, size) = self.build_profile(simd, query);
        let profile = &*self.profile.bytes(size);
        let mut whole_rows =
            [&mut self.row, &mut self.gapped_row].map(|row| row.bytes(self.columns.len() + lanes));
        (whole_rows.iter_mut().take(1 + usize::from(AFFINE))).for_each(|row| row.fill(0));
        let [zero, gap, extension] =
            [0, self.gap, self.extension.unwrap_or(0)].map(|byte| S::u8s::splat(simd, byte));
        let (mut best, mut shifts, mut to_gain) = (zero, [0; 64], 0);
        for (sweep, letters) in query.chunks(SWEEP).enumerate() {
            let start = (sweep * SWEEP).max(filled.start);
            let count = (sweep * SWEEP + width)
                .min(filled.end)
                .saturating_sub(start);
            let (first, size) = (start * lanes, count * lanes);
            let [row, gapped_row] =
                (whole_rows.each_mut()).map(|row| &mut row[first..][..lanes + size]);
            if (sweep * SWEEP).is_multiple_of(ROWS_PER_SHIFT) {
                let excess = best.saturating_sub(self.top);
                best -= excess;
                for (shift, &excess) in shifts.iter_mut().zip(excess.as_slice()) {
                    *shift += i32::from(excess);
                }
                let rest = (query.len() - sweep * SWEEP) as i32 * self.reward;
                let lead = shifts[..scores.len()].iter().max().unwrap_or(&0);
                if (lead + i32::from(self.top)) / self.scale + rest < least {
                    to_gain = rest;
                    break;
                }
                for row in [&mut *row, &mut *gapped_row]
                    .into_iter()
                    .take(1 + usize::from(AFFINE))
                {
                    for cells in row.chunks_exact_mut(lanes) {
                        (S::u8s::from_slice(simd, cells).saturating_sub(excess)).store_slice(cells);
                    }
                }
            }
            let profiles: [&[u8]; SWEEP] = std::array::from_fn(|index| {
                let code = letters.get(index).map_or(GAP, |code| code & 15);
                &profile[starts[usize::from(code)] + first..][..size]
            });
            let (corner, row) = row.split_at_mut(lanes);
            let (mut corner, mut left) = (S::u8s::from_slice(simd, corner), [zero; SWEEP]);
            let (mut peak, mut across) = (zero, [zero; SWEEP]);
            let [a, b, c, d] = profiles.map(|profile| profile.chunks_exact(lanes));
            let cells =
                (row.chunks_exact_mut(lanes)).zip(gapped_row[lanes..].chunks_exact_mut(lanes));
            for ((cells, gapped), ((a, b), (c, d))) in cells.zip(a.zip(b).zip(c.zip(d))) {
                let mut above = S::u8s::from_slice(simd, cells);
                let mut down = S::u8s::from_slice(simd, if AFFINE { gapped } else { cells });
                let mut diagonal = std::mem::replace(&mut corner, above);
                for ((left, across), pair) in left.iter_mut().zip(&mut across).zip([a, b, c, d]) {
                    let paired = diagonal + S::u8s::from_slice(simd, pair);
                    above = paired.max(*across).max(down).saturating_sub(gap);
                    (*across, down) = match AFFINE {
                        true => (
                            across.saturating_sub(extension).max(above),
                            down.saturating_sub(extension).max(above),
                        ),
                        false => (above, above),
                    };
                    diagonal = std::mem::replace(left, above);
                }
                peak = peak.max(left[0].max(left[1]).max(left[2].max(left[3])));
                above.store_slice(cells);
                if AFFINE {
                    down.store_slice(gapped);
                }
            }
            best = best.max(peak);
        }
        for ((score, shift), &best) in scores.iter_mut().zip(shifts).zip(best.as_slice()) {
            *score = (shift + i32::from(best)) / self.scale + to_gain;
        }
    }
}
