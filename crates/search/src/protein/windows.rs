//! The window test for many hits of one word at once.
//!
//! The windows round the word's places in the subjects are transposed into columns. For each query
//! position that hits the word, one shuffle and one saturating add then score a column of as many
//! hits as a vector has bytes.

use super::classes::{CLASSES, ClassRow};
use super::rule::{FLANK, LONGEST_INDEXED, Rule, WordHit, biased};
use crate::cache::{Table, prefetch};
use fearless_simd::{Simd, i8x16, prelude::*, u8x16, u8x32};
use std::ops::Range;

/// The vectors of subjects that share one look-up of a query's row.
const DEPTH: usize = 4;
const MOST_LANES: usize = 64 * DEPTH;

/// Windows are transposed this many at a time.
pub(super) const SQUARE: usize = 32;

/// The most places that one [`Meeting`] takes.
#[inline(always)]
pub(super) fn lanes<S: Simd>(_: S) -> usize {
    DEPTH * S::i8s::LEN
}

/// The window round each place of a stretch of subjects, as consecutive bytes. A byte holds the
/// classes of a letter before the word and of one after it.
#[derive(Default)]
pub(super) struct Windows {
    /// The block's positions of the places, which count from 0.
    pub positions: Range<usize>,
    bytes: Table<u8>,
}

impl Windows {
    #[inline(always)]
    pub fn load<S: Simd>(&mut self, simd: S, rule: &Rule, letters: &[u8], positions: Range<usize>) {
        let before = &letters[positions.start - FLANK..];
        let after = &letters[positions.start + rule.indexed.size..];
        let table = u8x32::from_slice(simd, &rule.classes.of_letter);
        let last = positions.len();
        let bytes = self.bytes.reuse(last + 32);
        for start in (0..last).step_by(32).chain([last]) {
            let low = table.swizzle_dyn(u8x32::from_slice(simd, &before[start..][..32]));
            let high = table.swizzle_dyn(u8x32::from_slice(simd, &after[start..][..32]));
            (low | high << 4).store_slice(&mut bytes[start..][..32]);
        }
        self.positions = positions;
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

/// The classes in each column before and after the word, a window to a lane.
#[repr(align(64))]
pub(super) struct Columns([[[u8; MOST_LANES]; FLANK]; 2]);

impl Columns {
    pub fn new() -> Box<Self> {
        Box::new(Self([[[0; _]; _]; 2]))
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

/// Some places of one subject word, and the query positions that hit it.
pub(super) struct Meeting<'a> {
    pub rule: &'a Rule<'a>,
    pub windows: &'a [u8],
    pub origin: usize,
    /// The classes of the word's letters.
    pub word: &'a [u8],
    pub partners: &'a [u32],
    /// `count` places, and any numbers up to a whole [`SQUARE`].
    pub places: &'a [u32],
    pub count: usize,
    /// The places of the next meeting.
    pub upcoming: &'a [u32],
}

impl Meeting<'_> {
    /// Appends every promising hit, and a few more whose windows cross a border.
    #[inline(always)]
    pub fn score<S: Simd>(&self, simd: S, columns: &mut Columns, hits: &mut Vec<WordHit>) {
        for (index, places) in self.places.as_chunks().0.iter().enumerate() {
            self.transpose(simd, places, index % (MOST_LANES / SQUARE), columns);
        }
        match self.count.div_ceil(S::i8s::LEN) {
            1 => self.score_columns::<S, 1>(simd, columns, hits),
            2 => self.score_columns::<S, 2>(simd, columns, hits),
            3 => self.score_columns::<S, 3>(simd, columns, hits),
            _ => self.score_columns::<S, DEPTH>(simd, columns, hits),
        }
    }

    /// Fills a lane of the columns from each window.
    #[inline(always)]
    fn transpose<S: Simd>(&self, simd: S, places: &[u32; SQUARE], square: usize, to: &mut Columns) {
        let (even, odd) = (
            self.eighth(simd, places, 0, 0),
            self.eighth(simd, places, 1, 0),
        );
        for pair in 0..8 {
            to.store(square, 2 * pair, zip_halves(simd, even[pair], odd[pair]));
        }
        // These overlap the first sixteen, and only their last columns are new.
        const SKIP: usize = FLANK - 16;
        let even = self.eighth(simd, places, 0, SKIP);
        let odd = self.eighth(simd, places, 1, SKIP);
        for pair in 8 - SKIP / 2..8 {
            to.store(
                square,
                SKIP + 2 * pair,
                zip_halves(simd, even[pair], odd[pair]),
            );
        }
    }

    /// Sixteen bytes of every second window, two columns to a vector. Three perfect shuffles of
    /// eight rows transpose them.
    #[inline(always)]
    fn eighth<S: Simd>(
        &self,
        simd: S,
        places: &[u32; SQUARE],
        first: usize,
        skip: usize,
    ) -> [u8x32<S>; 8] {
        let bytes = &self.windows[skip..];
        assert!(bytes.len() >= 16);
        let mut rows = [u8x32::splat(simd, 0); 8];
        for (index, row) in rows.iter_mut().enumerate() {
            let start =
                |half: usize| (places[half + 2 * index + first] as usize).min(bytes.len() - 16);
            let low = u8x16::from_slice(simd, &bytes[start(0)..][..16]);
            *row = low.combine(u8x16::from_slice(simd, &bytes[start(16)..][..16]));
        }
        for _ in 0..3 {
            let old = rows;
            for row in 0..4 {
                (rows[2 * row], rows[2 * row + 1]) = zip_halves(simd, old[row], old[row + 4]);
            }
        }
        rows
    }

    #[inline(always)]
    fn score_columns<S: Simd, const VECTORS: usize>(
        &self,
        simd: S,
        columns: &Columns,
        hits: &mut Vec<WordHit>,
    ) {
        let rule = self.rule;
        let (letters, rows) = (rule.profile.letters, &rule.class_rows[..]);
        let width = 2 * FLANK + self.word.len();
        // The next windows are fetched a few at a time, while these are scored.
        let mut upcoming = self
            .upcoming
            .chunks(self.upcoming.len().div_ceil(self.partners.len()).max(1));
        for &partner in self.partners {
            for &place in upcoming.next().unwrap_or_default() {
                prefetch(self.windows, place as usize);
                prefetch(self.windows, place as usize + FLANK - 1);
            }
            let (partner, first) = (partner as usize, partner as usize - FLANK);
            let credit = rule.credit_at(partner).cast_signed();
            let best: [_; VECTORS] = if rule.profile.by_position {
                self.best_segments(simd, columns, credit, &rows[first..][..width], |row| row)
            } else {
                let (letters, rows) = (&letters[first..][..width], &rows[..256]);
                self.best_segments(simd, columns, credit, letters, |&letter| {
                    &rows[usize::from(letter)]
                })
            };
            let below_bar = S::i8s::splat(simd, biased(rule.bars[partner] - 1));
            let mut any = best[0];
            for best in best {
                any = any.max(best);
            }
            if any.simd_gt(below_bar).any_true() {
                let mut passed = [0_u64; DEPTH];
                for (vector, best) in best.into_iter().enumerate() {
                    let lane = vector * S::i8s::LEN;
                    passed[lane / 64] |= best.simd_gt(below_bar).to_bitmask() << (lane % 64);
                }
                let words = (VECTORS * S::i8s::LEN).div_ceil(64);
                self.note(partner, &passed[..words], hits);
            }
        }
    }

    /// Appends the hits of the lanes whose bits are set.
    #[inline(always)]
    fn note(&self, partner: usize, passed: &[u64], hits: &mut Vec<WordHit>) {
        for (&(mut passed), places) in passed.iter().zip(self.places[..self.count].chunks(64)) {
            while let Some(&place) = places.get(passed.trailing_zeros() as usize) {
                hits.push(WordHit::new(partner, self.origin + place as usize));
                passed &= passed - 1;
            }
        }
    }

    /// The window test's score in every lane, for the window of a query that has these `keys`.
    #[inline(always)]
    fn best_segments<'r, S: Simd, const VECTORS: usize, Key>(
        &self,
        simd: S,
        Columns([before, after]): &Columns,
        credit: i8,
        keys: &'r [Key],
        row: impl Fn(&'r Key) -> &'r ClassRow,
    ) -> [S::i8s; VECTORS] {
        let (left, rest) = keys.split_at(FLANK);
        let (word, right) = rest.split_at(self.word.len());
        let mut sums = [S::i8s::splat(simd, biased(0)); VECTORS];
        for (keys, classes) in left
            .as_chunks::<2>()
            .0
            .iter()
            .zip(before.as_chunks::<2>().0)
        {
            add_column(simd, &mut sums, row(&keys[0]), &classes[0]);
            add_column(simd, &mut sums, row(&keys[1]), &classes[1]);
        }
        let right = &right[..FLANK];
        let mut total = 0;
        for (key, &class) in word.iter().zip(self.word).take(LONGEST_INDEXED) {
            total += i32::from(row(key)[usize::from(class) % CLASSES]);
        }
        for sum in &mut sums {
            *sum = sum.saturating_add(total.clamp(-128, 127) as i8);
        }
        let mut best = sums;
        for (keys, classes) in right
            .as_chunks::<2>()
            .0
            .iter()
            .zip(after.as_chunks::<2>().0)
        {
            add_column(simd, &mut sums, row(&keys[0]), &classes[0]);
            add_column(simd, &mut sums, row(&keys[1]), &classes[1]);
            for (best, sum) in best.iter_mut().zip(sums) {
                *best = best.max(sum);
            }
        }
        for (best, sum) in best.iter_mut().zip(sums) {
            *best = best.max(sum.saturating_add(credit));
        }
        best
    }
}

#[inline(always)]
fn add_column<S: Simd>(simd: S, sums: &mut [S::i8s], row: &ClassRow, classes: &[u8; MOST_LANES]) {
    let row = S::i8s::block_splat(i8x16::from_slice(simd, row));
    for (sum, classes) in sums.iter_mut().zip(classes.chunks_exact(S::u8s::LEN)) {
        *sum = sum.saturating_add(row.swizzle_dyn_within_blocks(S::u8s::from_slice(simd, classes)));
    }
}

/// Interleaves the lower halves of two vectors, and apart from them the upper halves.
#[inline(always)]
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
