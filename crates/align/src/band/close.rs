//! The close bound, with a subject in each byte of a vector. It is as a rule the score of the best
//! alignment in the band.

use super::{Aligned, Band, CODES, SWEEP, frame, transpose};
use crate::greedy::Scores;
use fearless_simd::{Simd, prelude::*, u8x16};
use karlin_core::alphabet::dna::GAP;
use karlin_core::scoring::Matrix;

/// The rows after which lanes are moved down.
const ROWS_PER_SHIFT: usize = 2 * SWEEP;

pub struct Kernel {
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

impl Kernel {
    pub fn new(matrix: &Matrix, scores: Scores) -> Option<Self> {
        let scale = scores.scale();
        let gap = scores.reward * scale / 2 - scores.penalty * scale;
        let top = 255 - gap - scores.reward * scale * ROWS_PER_SHIFT as i32;
        let entry = |score: i16| (i32::from(score) * scale + gap).max(0) as u8;
        let table = |query: usize| std::array::from_fn(|code| entry(matrix.rows[query][code]));
        (scores.is_linear() && top >= 128).then(|| Self {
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

    #[inline(always)]
    pub fn scores<S: Simd>(&mut self, simd: S, query: &[u8], bands: &[Band], scores: &mut [i32]) {
        let lanes = S::u8s::LEN;
        for (group, scores) in bands.chunks(lanes).zip(scores.chunks_mut(lanes)) {
            let (rows, width) = frame(group, query.len());
            let width = width + SWEEP - 1;
            let columns = (rows.len() + width).next_multiple_of(lanes);
            self.letters.resize(lanes * columns, GAP);
            for (band, letters) in group.iter().zip(self.letters.chunks_exact_mut(columns)) {
                band.read(rows.start, letters);
            }
            self.columns.resize(lanes * columns, 0);
            transpose(simd, &self.letters, &mut self.columns);
            self.fill(simd, &query[rows], width, scores);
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

    /// Each sweep covers `width` columns, from the one where its first row's band starts.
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
            if (sweep * SWEEP).is_multiple_of(ROWS_PER_SHIFT) {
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
