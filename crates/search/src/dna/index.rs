//! The positions of a batch, listed by key, and the look-up of a subject's keys in them.
//!
//! A large table is a cache miss at each access. So each step runs over a whole chunk of keys
//! without a branch on what it loads, and the processor overlaps the misses.

use super::bases::PackedBatch;
use super::keys::Keys;
use std::ops::Range;

/// The positions whose keys are handled together.
pub(super) const CHUNK: usize = 1 << 10;
/// The entries of a bucket that are copied without looking at its size.
const BLIND_COPY: usize = 4;
/// Hits are handed on once there are about this many.
const HIT_ROOM: usize = 4 * CHUNK;

pub(super) struct Index {
    /// A bit for each key that the batch has.
    present: Vec<u64>,
    /// The low bits of a key that do not choose its bucket.
    folded: usize,
    /// Where each bucket starts in `positions`, and where the last one ends.
    starts: Vec<u32>,
    positions: Vec<u32>,
}

/// Scratch memory for [`Index::look_up`].
#[derive(Default)]
pub(super) struct Lists {
    /// Keys that are present, and their ordinals.
    found: Vec<(u32, u32)>,
    buckets: Vec<(u32, u32)>,
    positions: Vec<u32>,
    ordinals: Vec<u32>,
}

impl Index {
    /// Lists the positions in `range` where a word may hold a key.
    pub fn new(batch: &PackedBatch, range: Range<usize>, keys: &Keys) -> Self {
        let entries = (range.len() / keys.query_step) << keys.doubling();
        // A few more buckets than entries keep out the other keys of a bucket; with long steps,
        // look-ups are too few to repay that.
        let spare_bits = if keys.period() == 1 { 3 } else { 0 };
        let bucket_bits = (entries.max(1 << 14).ilog2() as usize + spare_bits).min(keys.bits);
        let folded = keys.bits - bucket_bits;
        let mut present = vec![0; (1usize << keys.bits).div_ceil(64)];
        let mut starts = vec![0u32; (1 << bucket_bits) + 1];
        for_each_chunk(batch, range.clone(), keys, |entries| {
            for &(key, _) in &*entries {
                present[key as usize / 64] |= 1 << (key % 64);
                starts[key as usize >> folded] += 1;
            }
        });
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut positions = vec![0; total as usize + BLIND_COPY];
        for_each_chunk(batch, range, keys, |entries| {
            for (key, _) in entries.iter_mut() {
                let start = &mut starts[*key as usize >> folded];
                *start -= 1;
                *key = *start;
            }
            for &(place, position) in &*entries {
                positions[place as usize] = position;
            }
        });
        Self {
            present,
            folded,
            starts,
            positions,
        }
    }

    /// Hands `sink` the batch's positions that may have one of `keys`, each with the ordinal of
    /// that key, in the order of the keys.
    #[inline(always)]
    pub fn look_up(&self, keys: &[u32], lists: &mut Lists, mut sink: impl FnMut(&[u32], &[u32])) {
        let Lists {
            found,
            buckets,
            positions,
            ordinals,
        } = lists;
        if found.len() < keys.len() {
            found.resize(keys.len(), (0, 0));
        }
        let mut count = 0;
        for (&key, ordinal) in keys.iter().zip(0..) {
            found[count] = (key, ordinal);
            count += (self.present[key as usize / 64] >> (key % 64)) as usize & 1;
        }
        buckets.clear();
        buckets.extend(found[..count].iter().map(|&(key, _)| {
            let bucket = key as usize >> self.folded;
            (self.starts[bucket], self.starts[bucket + 1])
        }));

        positions.resize(HIT_ROOM + BLIND_COPY, 0);
        ordinals.resize(HIT_ROOM + BLIND_COPY, 0);
        let mut hits = 0;
        for (&(start, end), &(_, ordinal)) in buckets.iter().zip(&found[..count]) {
            let (mut start, end) = (start as usize, end as usize);
            loop {
                positions[hits..][..BLIND_COPY]
                    .copy_from_slice(&self.positions[start..][..BLIND_COPY]);
                ordinals[hits..][..BLIND_COPY].fill(ordinal);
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

/// Hands `work` the key and position of each entry.
fn for_each_chunk(
    batch: &PackedBatch,
    range: Range<usize>,
    keys: &Keys,
    mut work: impl FnMut(&mut [(u32, u32)]),
) {
    let step = keys.query_step;
    let (mut chunk_keys, mut entries) = (Vec::new(), vec![(0, 0); CHUNK << keys.doubling()]);
    for first in (range.start.next_multiple_of(step)..range.end).step_by(CHUNK * step) {
        let positions = first..range.end.min(first + CHUNK * step);
        keys.read(batch.bases(), positions, step, &mut chunk_keys);
        let mut count = 0;
        for (ordinal, &key) in chunk_keys.iter().enumerate() {
            let position = first + (ordinal >> keys.doubling()) * step;
            entries[count] = (key, position as u32);
            count += usize::from(batch.marks().word_at(position) >> (64 - 2 * keys.span) == 0);
        }
        work(&mut entries[..count]);
    }
}
