//! Builds the [`Index`] of a stretch of a batch.
//!
//! Filing each key straight into large tables would miss the cache three times. So the keys are first
//! dealt into parts by their highest bits, and each part is then sorted within the cache.

use super::index::{BLIND_COPY, CHUNK, Index, Spread};
use super::keys::Keys;
use crate::prepare::packed::PackedBatch;
use crate::runtime::cache::HugePageArray;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use std::ops::Range;

/// The logarithm of the entries or buckets that a part should have.
const PART_BITS: usize = 14;
/// With more parts, the ends that keys are dealt to would not stay in the cache.
const MOST_PARTS: usize = 256;
/// The fewest positions that are worth a thread.
const SHORTEST_STRETCH: usize = 1 << 16;

/// The keys of some entries, and their positions.
type Entries<'a> = (&'a mut [u32], &'a mut [u32]);

fn take<'a>((keys, positions): &mut Entries<'a>, count: usize) -> Entries<'a> {
    let both = keys
        .split_off_mut(..count)
        .zip(positions.split_off_mut(..count));
    both.expect("every entry has room")
}

/// Lists the positions in `range` where a word may hold a key.
pub(super) fn index(level: Level, batch: &PackedBatch, range: Range<usize>, keys: &Keys) -> Index {
    let most = ((range.len() / keys.query_step) << keys.doubling()).max(1 << PART_BITS);
    // Plain keys are unevenly used; spare buckets keep apart most that would share one.
    let spare_bits = if keys.hashed { 0 } else { 3 };
    let bucket_bits = (most.ilog2() as usize + spare_bits).min(keys.bits);
    let words = (1usize << keys.presence_bits).div_ceil(32);
    let parts: usize = 1 << ((most.ilog2() as usize).max(bucket_bits) - PART_BITS);
    let parts = parts.min(MOST_PARTS).min(words);
    let shift = keys.bits - parts.ilog2() as usize;
    let part_of = move |key: u32| (key as usize >> shift) % MOST_PARTS;

    let length = (range.len().div_ceil(rayon::current_num_threads())).max(SHORTEST_STRETCH);
    let stretch = |start: usize| start..range.end.min(start + length);
    let stretches: Vec<_> = range.clone().step_by(length).map(stretch).collect();
    let count = |stretch: &Range<usize>| {
        let mut counts = [0; MOST_PARTS];
        for_each_entry(level, batch, stretch, keys, |key, _| {
            counts[part_of(key)] += 1
        });
        counts
    };
    let counts: Vec<[usize; MOST_PARTS]> = stretches.par_iter().map(count).collect();
    let total = counts.as_flattened().iter().sum();
    let mut dealt_keys = HugePageArray::zeroed(total);
    let mut index = Index {
        present: HugePageArray::zeroed(words),
        spread: Spread {
            word_shift: (keys.bits - keys.presence_bits + 5) as u32,
            second_shift: if keys.hashed { 5 } else { 0 },
        },
        folded: keys.bits - bucket_bits,
        starts: HugePageArray::zeroed((1 << bucket_bits) + 1),
        positions: HugePageArray::zeroed(total + BLIND_COPY),
    };
    index.starts[1 << bucket_bits] = total as u32;

    let mut rest = (&mut dealt_keys[..], &mut index.positions[..]);
    let mut shares: Vec<Vec<Entries>> = stretches.iter().map(|_| Vec::new()).collect();
    for part in 0..MOST_PARTS {
        for (shares, counts) in shares.iter_mut().zip(&counts) {
            shares.push(take(&mut rest, counts[part]));
        }
    }
    (stretches.par_iter().zip(shares)).for_each(|(stretch, mut shares)| {
        let (shares, mut filled) = (&mut shares[..MOST_PARTS], [0; MOST_PARTS]);
        for_each_entry(level, batch, stretch, keys, |key, position| {
            let ((keys, positions), at) = (&mut shares[part_of(key)], &mut filled[part_of(key)]);
            (keys[*at], positions[*at]) = (key, position);
            *at += 1;
        });
    });

    let (mut rest, mut first) = ((&mut dealt_keys[..], &mut index.positions[..]), 0);
    let entries_of = |part: usize| {
        let count: usize = counts.iter().map(|counts| counts[part]).sum();
        first += count;
        (first - count, take(&mut rest, count))
    };
    let entries: Vec<_> = (0..parts).map(entries_of).collect();
    let (spread, folded) = (index.spread, index.folded);
    let tables = (index.present.par_chunks_mut(words / parts))
        .zip(index.starts.par_chunks_mut((1 << bucket_bits) / parts));
    tables.zip(entries).for_each_init(
        Vec::new,
        |unsorted, ((present, starts), (first, (keys, positions)))| {
            for &key in &*keys {
                let word = &mut present[spread.word(key) as usize & (present.len() - 1)];
                *word = (u32::from_le_bytes(*word) | spread.bits(key)).to_le_bytes();
            }
            positions.clone_into(unsorted);
            sort(keys, folded, (unsorted, positions), (first as u32, starts));
        },
    );
    index
}

/// A counting sort of one part's positions by bucket, which uses up its keys. It sets the buckets'
/// `starts`, the first of which is `first`.
fn sort(
    keys: &mut [u32],
    folded: usize,
    (unsorted, sorted): (&[u32], &mut [u32]),
    (first, starts): (u32, &mut [u32]),
) {
    let last = starts.len().checked_sub(1).expect("a part has a bucket");
    for key in &mut *keys {
        *key = *key >> folded & last as u32;
        starts[*key as usize & last] += 1;
    }
    let mut end = first;
    for start in starts.iter_mut() {
        end += *start;
        *start = end;
    }
    // The places are worked out before any is written to: many cloud processors keep a load waiting
    // until the address of every earlier store is known.
    for bucket in &mut *keys {
        let start = &mut starts[*bucket as usize & last];
        *start -= 1;
        *bucket = *start - first;
    }
    for (&place, &position) in keys.iter().zip(unsorted) {
        sorted[place as usize] = position;
    }
}

/// Hands `each` the key and position of each entry in a stretch of the batch.
#[inline(always)]
fn for_each_entry(
    level: Level,
    batch: &PackedBatch,
    stretch: &Range<usize>,
    keys: &Keys,
    mut each: impl FnMut(u32, u32),
) {
    let (step, marks, doubling) = (keys.query_step, batch.marks(), keys.doubling());
    let mut chunk = Vec::new();
    for first in (stretch.start.next_multiple_of(step)..stretch.end).step_by(CHUNK * step) {
        let positions = first..stretch.end.min(first + CHUNK * step);
        let is_plain = batch.is_unmarked(first..positions.end + keys.span);
        dispatch!(level, _ => keys.read(batch.bases(), positions, step, &mut chunk));
        for (ordinal, &key) in chunk.iter().enumerate() {
            let position = first + (ordinal >> doubling) * step;
            if is_plain || marks.word_at(position) >> (64 - 2 * keys.span) == 0 {
                each(key, position as u32);
            }
        }
    }
}
