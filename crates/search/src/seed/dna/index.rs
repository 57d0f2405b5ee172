//! The positions of a batch, listed by key, and the look-up of a subject's keys in them.
//!
//! A large table is a cache miss at each access. So each step runs over a whole chunk of keys,
//! and the misses overlap.

use super::keys::Keys;
use crate::prepare::packed::PackedBatch;
use crate::runtime::cache::{HugePageArray, LOOKAHEAD, prefetch};
use fearless_simd::{Simd, prelude::*, u8x64};
use rayon::prelude::*;
use std::ops::Range;

/// The positions whose keys are handled together.
pub(crate) const CHUNK: usize = 1 << 10;
/// The entries of a bucket that are copied without looking at its size.
const BLIND_COPY: usize = 8;
/// Hits are handed on once there are about this many.
const HIT_ROOM: usize = 4 * CHUNK;

/// More threads than this would only repeat each other's reading of the keys.
const MOST_PARTS: usize = 16;

/// Where a key's bits lie: one for a plain key, and two of one word for a hashed key.
#[derive(Clone, Copy)]
struct Spread {
    word_shift: usize,
    second_shift: usize,
}

impl Spread {
    #[inline(always)]
    fn word(self, key: u32) -> usize {
        key as usize >> self.word_shift
    }

    #[inline(always)]
    fn bits(self, key: u32) -> u32 {
        1 << (key % 32) | 1 << ((key >> self.second_shift) % 32)
    }

    /// Which of 64 keys have their bits in `table`, whose length is a power of two. Only the loads
    /// are done one by one.
    #[inline(always)]
    fn present<S: Simd>(self, simd: S, table: &[u32], keys: &[u32; 64]) -> u64 {
        let last = table.len().checked_sub(1).expect("a table is never empty");
        let (mut words, mut flags) = ([0; 64], [0; 64]);
        for (word, &key) in words.iter_mut().zip(keys) {
            *word = key >> self.word_shift as u32;
        }
        for word in std::hint::black_box(&mut words) {
            *word = table[*word as usize & last];
        }
        for (flag, (word, &key)) in flags
            .iter_mut()
            .zip(std::hint::black_box(&words).iter().zip(keys))
        {
            *flag = u8::from(self.bits(key) & !word == 0);
        }
        u8x64::simd_from(simd, flags).simd_eq(1).to_bitmask()
    }
}

pub(super) struct Index {
    /// The bits of each key that the batch has.
    present: HugePageArray<u32>,
    spread: Spread,
    /// The low bits of a key that do not choose its bucket.
    folded: usize,
    /// Where each bucket starts in `positions`, and where the last one ends.
    starts: HugePageArray<u32>,
    positions: HugePageArray<u32>,
}

/// Scratch memory for [`Index::look_up`].
pub(super) struct Lists {
    /// The buckets of the keys that are present, and the ordinals of those keys.
    found: Vec<(u32, u32)>,
    buckets: Vec<(u32, u32)>,
    positions: Vec<u32>,
    ordinals: Vec<u32>,
}

impl Default for Lists {
    /// There is room for two keys at each position of a chunk.
    fn default() -> Self {
        let keys = 2 * CHUNK + LOOKAHEAD;
        Self {
            found: vec![(0, 0); keys],
            buckets: vec![(0, 0); keys],
            positions: vec![0; HIT_ROOM + BLIND_COPY],
            ordinals: vec![0; HIT_ROOM + BLIND_COPY],
        }
    }
}

impl Index {
    /// Lists the positions in `range` where a word may hold a key.
    pub fn new(batch: &PackedBatch, range: Range<usize>, keys: &Keys) -> Self {
        let entries = (range.len() / keys.query_step) << keys.doubling();
        // Plain keys are unevenly used; spare buckets keep apart most that would share one.
        let spare_bits = if keys.hashed { 0 } else { 3 };
        let bucket_bits = (entries.max(1 << 14).ilog2() as usize + spare_bits).min(keys.bits);
        let folded = keys.bits - bucket_bits;
        let spread = Spread {
            word_shift: keys.bits - keys.presence_bits + 5,
            second_shift: if keys.hashed { 5 } else { 0 },
        };
        let mut index = Self {
            present: HugePageArray::zeroed((1usize << keys.presence_bits).div_ceil(32)),
            spread,
            folded,
            starts: HugePageArray::zeroed((1 << bucket_bits) + 1),
            positions: HugePageArray::zeroed(entries + (1 << keys.doubling()) + BLIND_COPY),
        };
        // Each thread reads every key, and files those of its own part of the tables.
        let threads = rayon::current_num_threads()
            .min(MOST_PARTS)
            .min(entries >> 15);
        let parts = 1 << threads.min(index.present.len()).max(1).ilog2();
        let part = |number: usize| Part {
            batch,
            range: range.clone(),
            keys,
            first_key: ((number << keys.bits) / parts) as u32,
            last_key: (((1_usize << keys.bits) / parts) - 1) as u32,
            folded,
        };
        let (words, buckets) = (index.present.len() / parts, (1 << bucket_bits) / parts);
        let (starts, end) = index.starts.split_at_mut(1 << bucket_bits);
        let tables = index
            .present
            .par_chunks_mut(words)
            .zip(starts.par_chunks_mut(buckets));
        let count = |(number, (present, starts))| part(number).count(spread, present, starts);
        let counts: Vec<u32> = tables.enumerate().map(count).collect();

        let mut rest = &mut index.positions[..];
        let share = |count: u32| {
            end[0] += count;
            let positions = rest.split_off_mut(..count as usize);
            (end[0] - count, positions.expect("every entry has room"))
        };
        let shares: Vec<_> = counts.into_iter().map(share).collect();
        let lists = starts.par_chunks_mut(buckets).zip(shares).enumerate();
        lists.for_each(|(number, (starts, (first, positions)))| {
            part(number).list(starts, first, positions)
        });
        index
    }

    /// Hands `sink` the batch's positions that may have one of `keys`, each with the ordinal of
    /// that key, in the order of the keys.
    #[inline(always)]
    pub fn look_up<S: Simd>(
        &self,
        simd: S,
        keys: &[u32],
        lists: &mut Lists,
        mut sink: impl FnMut(&[u32], &[u32]),
    ) {
        let (present, starts, listed) = (&self.present[..], &self.starts[..], &self.positions[..]);
        let (found, mut count) = (&mut lists.found[..], 0);
        for (keys, first) in keys.chunks(64).zip((0..).step_by(64)) {
            let mut bits = match keys.first_chunk() {
                Some(keys) => self.spread.present(simd, present, keys),
                None => keys.iter().rev().fold(0, |bits, &key| {
                    bits << 1
                        | u64::from(self.spread.bits(key) & !present[self.spread.word(key)] == 0)
                }),
            };
            while bits != 0 {
                let at = bits.trailing_zeros();
                found[count] = (keys[at as usize] >> self.folded, first + at);
                (bits, count) = (bits & (bits - 1), count + 1);
            }
        }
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

/// A range of keys in a stretch of a batch. Here they count from `first_key`, up to `last_key`.
struct Part<'a> {
    batch: &'a PackedBatch,
    range: Range<usize>,
    keys: &'a Keys,
    first_key: u32,
    last_key: u32,
    folded: usize,
}

impl Part<'_> {
    /// Marks the keys that are present, and counts those of each bucket and of all.
    fn count(&self, spread: Spread, present: &mut [u32], sizes: &mut [u32]) -> u32 {
        let (folded, mut total) = (self.folded, 0);
        self.for_each_chunk(|entries| {
            for (at, &(key, _)) in entries.iter().enumerate() {
                let coming = entries.get(at + LOOKAHEAD).map_or(0, |entry| entry.0);
                prefetch(present, spread.word(coming));
                prefetch(sizes, coming as usize >> folded);
                present[spread.word(key)] |= spread.bits(key + self.first_key);
                sizes[key as usize >> folded] += 1;
            }
            total += entries.len() as u32;
        });
        total
    }

    /// Turns the buckets' sizes into their starts, and fills the `positions` from `first` on.
    fn list(&self, starts: &mut [u32], first: u32, positions: &mut [u32]) {
        let (folded, mut end) = (self.folded, first);
        for start in starts.iter_mut() {
            end += *start;
            *start = end;
        }
        self.for_each_chunk(|entries| {
            for at in 0..entries.len() {
                let coming = entries
                    .get(at + LOOKAHEAD)
                    .map_or(0, |entry| entry.0 as usize);
                prefetch(starts, coming >> folded);
                let start = &mut starts[entries[at].0 as usize >> folded];
                *start -= 1;
                entries[at].0 = *start - first;
                prefetch(positions, entries[at].0 as usize);
            }
            for &(place, position) in &*entries {
                positions[place as usize] = position;
            }
        });
    }

    /// Hands `work` the key and position of each entry.
    fn for_each_chunk(&self, mut work: impl FnMut(&mut [(u32, u32)])) {
        let Self {
            batch,
            ref range,
            keys,
            first_key,
            last_key,
            ..
        } = *self;
        let (step, marks) = (keys.query_step, batch.marks());
        let (mut chunk_keys, mut entries) = (Vec::new(), vec![(0, 0); CHUNK << keys.doubling()]);
        for first in (range.start.next_multiple_of(step)..range.end).step_by(CHUNK * step) {
            let positions = first..range.end.min(first + CHUNK * step);
            keys.read(batch.bases(), positions, step, &mut chunk_keys);
            let mut count = 0;
            for (ordinal, &key) in chunk_keys.iter().enumerate() {
                let (key, position) = (
                    key.wrapping_sub(first_key),
                    first + (ordinal >> keys.doubling()) * step,
                );
                entries[count] = (key, position as u32);
                let is_plain = marks.word_at(position) >> (64 - 2 * keys.span) == 0;
                count += usize::from(is_plain & (key <= last_key));
            }
            work(&mut entries[..count]);
        }
    }
}
