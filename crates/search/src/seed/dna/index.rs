//! The positions of a batch, listed by key, and the look-up of a subject's keys in them.
//!
//! A large table is a cache miss at each access. So each step runs over a whole chunk of keys,
//! and the misses overlap.

use crate::runtime::cache::{HugePageArray, LOOKAHEAD, prefetch};
use fearless_simd::{Simd, prelude::*, u8x16, u8x64};

/// The positions whose keys are handled together.
pub(crate) const CHUNK: usize = 1 << 10;
/// The entries of a bucket that are copied without looking at its size.
pub(super) const BLIND_COPY: usize = 8;
/// Hits are handed on once there are about this many.
const HIT_ROOM: usize = 4 * CHUNK;

/// Where a key's bits lie: one for a plain key, and two of one word for a hashed key.
#[derive(Clone, Copy)]
pub(super) struct Spread {
    pub word_shift: u32,
    pub second_shift: u32,
}

impl Spread {
    #[inline(always)]
    pub fn word(self, key: u32) -> u32 {
        key >> self.word_shift
    }

    #[inline(always)]
    pub fn bits(self, key: u32) -> u32 {
        1 << (key % 32) | 1 << ((key >> self.second_shift) % 32)
    }
}

/// [`super::indexing`] builds it.
pub(super) struct Index {
    /// The bits of each key that the batch has, in little-endian words whose number is a power of two.
    pub present: HugePageArray<[u8; 4]>,
    pub spread: Spread,
    /// The low bits of a key that do not choose its bucket.
    pub folded: usize,
    /// Where each bucket starts in `positions`, and where the last one ends.
    pub starts: HugePageArray<u32>,
    pub positions: HugePageArray<u32>,
}

/// Scratch memory for the look-up of one chunk, with room for two keys at each position.
pub(super) struct Lists {
    /// For each key, its place in the table of present keys, and then what that holds.
    words: Vec<u32>,
    /// The buckets of the keys that are present, and the ordinals of those keys.
    found: Vec<(u32, u32)>,
    count: usize,
    buckets: Vec<(u32, u32)>,
    positions: Vec<u32>,
    ordinals: Vec<u32>,
}

impl Default for Lists {
    fn default() -> Self {
        let keys = 2 * CHUNK + LOOKAHEAD;
        Self {
            words: vec![0; keys],
            found: vec![(0, 0); keys],
            count: 0,
            buckets: vec![(0, 0); keys],
            positions: vec![0; HIT_ROOM + BLIND_COPY],
            ordinals: vec![0; HIT_ROOM + BLIND_COPY],
        }
    }
}

impl Lists {
    /// The ordinals of the keys that were found last.
    #[inline(always)]
    pub fn found(&self) -> impl Iterator<Item = u32> {
        self.found[..self.count].iter().map(|found| found.1)
    }

    /// Notes the keys of `count` ordinals that are present. `present` gives a bit for each of the
    /// 64 from an ordinal on.
    #[inline(always)]
    fn note(
        found: &mut [(u32, u32)],
        count: usize,
        present: impl Fn(usize) -> u64,
        bucket: impl Fn(usize) -> u32,
    ) -> usize {
        let mut noted = 0;
        for first in (0..count).step_by(64) {
            let mut bits = present(first) & u64::MAX >> (first + 64).saturating_sub(count);
            let end = noted + bits.count_ones() as usize;
            // Few keys are present, and how few cannot be predicted. So two are noted in any case.
            let mut at = noted;
            loop {
                for slot in &mut found[at..at + 2] {
                    slot.1 = first as u32 + bits.trailing_zeros();
                    bits &= bits.wrapping_sub(1);
                }
                at += 2;
                if bits == 0 {
                    break;
                }
            }
            noted = end;
        }
        for slot in &mut found[..noted] {
            slot.0 = bucket(slot.1 as usize);
        }
        noted
    }
}

impl Index {
    /// Finds which of `keys` the batch may have. `meanwhile` is called with every sixteenth ordinal.
    /// Only the loads from the table are done one by one.
    #[inline(always)]
    pub fn find<S: Simd>(
        &self,
        simd: S,
        keys: &mut Vec<u32>,
        lists: &mut Lists,
        meanwhile: impl Fn(usize),
    ) {
        // With this mask and range, the compiler sees that any word is in bounds.
        let last = (self.present.len() - 1) as u32 as usize;
        let (table, spread, count) = (&self.present[..last + 1], self.spread, keys.len());
        keys.resize(count.next_multiple_of(64), 0);
        let words = &mut lists.words[..keys.len()];
        for (word, &key) in words.iter_mut().zip(&*keys) {
            *word = spread.word(key);
        }
        for (index, words) in words.as_chunks_mut::<16>().0.iter_mut().enumerate() {
            meanwhile(16 * index);
            for word in std::hint::black_box(words) {
                *word = u32::from_le_bytes(table[*word as usize & last]);
            }
        }
        lists.count = Lists::note(
            &mut lists.found,
            count,
            #[inline(always)]
            |first| {
                let (keys, words, mut flags) =
                    (&keys[first..][..64], &words[first..][..64], [0; 64]);
                for (flag, (word, &key)) in flags.iter_mut().zip(words.iter().zip(keys)) {
                    *flag = u8::from(spread.bits(key) & !word == 0);
                }
                u8x64::simd_from(simd, flags).simd_eq(1).to_bitmask()
            },
            |ordinal| keys[ordinal] >> self.folded,
        );
    }

    /// As [`Self::find`] for a whole chunk of plain keys of eight bases, each of which is a byte of
    /// the subject and the next. This is how one query is searched with words of eleven.
    #[inline(always)]
    pub fn find_pairs<S: Simd>(&self, simd: S, bytes: &[u8; CHUNK + 1], lists: &mut Lists) {
        const TABLE: usize = (1 << 16) / 8;
        let table = &self.present.as_flattened()[..TABLE];
        let (places, rest) = lists.words.split_at_mut(CHUNK / 2);
        let places: &mut [u16] = bytemuck::cast_slice_mut(places);
        let cells: &mut [u8] = bytemuck::cast_slice_mut(&mut rest[..CHUNK / 4]);
        for (index, place) in places.iter_mut().enumerate().take(CHUNK) {
            *place = u16::from(bytes[index]) << 5 | u16::from(bytes[index + 1] >> 3);
        }
        let sixteens = cells
            .as_chunks_mut::<16>()
            .0
            .iter_mut()
            .zip(places.as_chunks::<16>().0);
        for (index, (cells, places)) in sixteens.enumerate() {
            prefetch(bytes, 2 * CHUNK + 16 * index);
            for (cell, &place) in cells.iter_mut().zip(std::hint::black_box(places)) {
                *cell = table[usize::from(place) % TABLE];
            }
        }
        let bits = u8x64::block_splat(u8x16::from_fn(simd, |lane| 1 << (lane % 8)));
        lists.count = Lists::note(
            &mut lists.found,
            CHUNK,
            #[inline(always)]
            |first| {
                let second = u8x64::from_slice(simd, &bytes[first + 1..][..64]);
                let bit = bits.swizzle_dyn_within_blocks(second & 7);
                (u8x64::from_slice(simd, &cells[first..][..64]) & bit)
                    .simd_eq(bit)
                    .to_bitmask()
            },
            |ordinal| {
                u32::from(u16::from_be_bytes([bytes[ordinal], bytes[ordinal + 1]])) >> self.folded
            },
        );
    }

    /// Hands `sink` the batch's positions that may have one of the keys that were found, each with
    /// the ordinal of that key, in the order of the keys.
    #[inline(always)]
    pub fn list(&self, lists: &mut Lists, mut sink: impl FnMut(&[u32], &[u32])) {
        let (starts, listed) = (&self.starts[..], &self.positions[..]);
        let (found, count) = (&lists.found[..], lists.count);
        if count == 0 {
            return;
        }
        let buckets = &mut lists.buckets[..];
        found[..LOOKAHEAD]
            .iter()
            .for_each(|early| prefetch(starts, early.0 as usize));
        for (at, bucket) in buckets[..count].iter_mut().enumerate() {
            prefetch(starts, found[at + LOOKAHEAD].0 as usize);
            let bounds = &starts[found[at].0 as usize..][..2];
            *bucket = (bounds[0], bounds[1]);
            prefetch(listed, bounds[0] as usize);
            prefetch(listed, bounds[0] as usize + BLIND_COPY - 1);
        }

        let (positions, ordinals) = (&mut lists.positions[..], &mut lists.ordinals[..]);
        let mut hits = 0;
        for (&(_, ordinal), bucket) in found[..count].iter().zip(buckets) {
            let (mut start, end) = (bucket.0 as usize, bucket.1 as usize);
            loop {
                positions[hits..hits + BLIND_COPY]
                    .copy_from_slice(&listed[start..start + BLIND_COPY]);
                ordinals[hits..hits + BLIND_COPY].fill(ordinal);
                hits += (end - start).min(BLIND_COPY);
                start += BLIND_COPY;
                if hits >= HIT_ROOM {
                    sink(&positions[..hits], &ordinals[..hits]);
                    hits = 0;
                }
                if start >= end {
                    break;
                }
            }
        }
        sink(&positions[..hits], &ordinals[..hits]);
    }
}
