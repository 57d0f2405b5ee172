//! The windows round the subject's words, in classes of letters. Those of one word are transposed,
//! so that each column of the windows becomes one vector.

use super::rule::ProteinRule;
use crate::runtime::cache::HugePageArray;
use crate::tuning::WINDOW_FLANK;
use fearless_simd::{Simd, prelude::*, u8x16, u8x32};
use std::ops::Range;

pub(super) const MOST_LANES: usize = 256;

/// Windows are transposed this many at a time.
pub(super) const SQUARE: usize = 32;

/// The window round each position of a stretch of subjects, as consecutive bytes. A byte holds the
/// classes of a letter before the word and of one after it.
#[derive(Default)]
pub(super) struct Windows {
    /// The positions of the block that the windows lie round.
    pub positions: Range<usize>,
    bytes: HugePageArray<u8>,
}

impl Windows {
    #[inline(always)]
    pub fn load<S: Simd>(
        &mut self,
        simd: S,
        rule: &ProteinRule,
        letters: &[u8],
        positions: Range<usize>,
    ) {
        let before = &letters[positions.start - WINDOW_FLANK..];
        let after = &letters[positions.start + rule.indexed.size..];
        let table = u8x32::from_slice(simd, &rule.classes.of_letter);
        let last = positions.len();
        let bytes = self.bytes.reuse(last.next_power_of_two() + 32);
        for start in (0..last).step_by(32).chain([last]) {
            let low = table.swizzle_dyn(u8x32::from_slice(simd, &before[start..][..32]));
            let high = table.swizzle_dyn(u8x32::from_slice(simd, &after[start..][..32]));
            (low | high << 4).store_slice(&mut bytes[start..][..32]);
        }
        self.positions = positions;
    }

    /// The bytes for a power of two of positions, and one vector more.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.positions.len().next_power_of_two() + 32]
    }
}

/// The classes in each column before and after the word, a window to a lane.
#[repr(align(64))]
pub(super) struct Columns(pub [[[u8; MOST_LANES]; WINDOW_FLANK]; 2]);

impl Columns {
    pub fn new() -> Self {
        Self([[[0; _]; _]; 2])
    }

    /// Fills a lane from the window at each of the positions, which come in whole [`SQUARE`]s.
    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, simd: S, windows: &[u8], subject_positions: &[u32]) {
        for (square, subject_positions) in
            (0..MOST_LANES / SQUARE).zip(subject_positions.as_chunks().0)
        {
            let (even, odd) = (
                half(simd, windows, subject_positions, 0),
                half(simd, windows, subject_positions, 1),
            );
            for pair in 0..WINDOW_FLANK / 2 {
                self.store(square, 2 * pair, zip_halves(simd, even[pair], odd[pair]));
            }
        }
    }

    /// Splits the bytes of two columns into their classes.
    #[inline(always)]
    fn store<S: Simd>(&mut self, square: usize, column: usize, both: (u8x32<S>, u8x32<S>)) {
        for (column, bytes) in [(column, both.0), (column + 1, both.1)] {
            (bytes & 15).store_slice(&mut self.0[0][column][square * SQUARE..][..SQUARE]);
            (bytes >> 4).store_slice(&mut self.0[1][column][square * SQUARE..][..SQUARE]);
        }
    }
}

/// Sixteen bytes of every second window, two columns to a vector. Three perfect shuffles of
/// eight rows transpose them.
#[inline(always)]
fn half<S: Simd>(
    simd: S,
    windows: &[u8],
    subject_positions: &[u32; SQUARE],
    first: usize,
) -> [u8x32<S>; 8] {
    // With a mask, and a range from start to end, the compiler sees that any place is in bounds.
    let mask = (windows.len() - 33) as u32 as usize;
    let bytes = &windows[..mask + 16];
    let mut rows = [u8x32::splat(simd, 0); 8];
    for (index, row) in rows.iter_mut().enumerate() {
        let window = |side: usize| {
            let start = subject_positions[side + 2 * index + first] as usize & mask;
            &bytes[start..start + 16]
        };
        *row = u8x16::from_slice(simd, window(0)).combine(u8x16::from_slice(simd, window(16)));
    }
    for _ in 0..3 {
        let old = rows;
        for row in 0..4 {
            (rows[2 * row], rows[2 * row + 1]) = zip_halves(simd, old[row], old[row + 4]);
        }
    }
    rows
}

/// Interleaves the lower halves of two vectors, and apart from them the upper halves.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
fn zip_halves<S: Simd>(simd: S, one: u8x32<S>, other: u8x32<S>) -> (u8x32<S>, u8x32<S>) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        use std::arch::x86_64::{__m256i, _mm256_unpackhi_epi8, _mm256_unpacklo_epi8};
        fearless_simd::kernel!(
            #[inline(always)]
            fn unpack(avx2: Avx2, one: __m256i, other: __m256i) -> [__m256i; 2] {
                [
                    _mm256_unpacklo_epi8(one, other),
                    _mm256_unpackhi_epi8(one, other),
                ]
            }
        );
        let [first, second] = unpack(avx2, one.into(), other.into());
        return (first.simd_into(simd), second.simd_into(simd));
    }
    let (one, other) = (one.split(), other.split());
    let (low, high) = (one.0.interleave(other.0), one.1.interleave(other.1));
    (low.0.combine(high.0), low.1.combine(high.1))
}
