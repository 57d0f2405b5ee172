//! The words of one shape in a batch, by their hash.
//!
//! Nine in ten words of a database are in no query. A Bloom filter of under two bytes a word tells
//! so with one look at memory, and only the others go on to the lists of positions.

use crate::runtime::cache::HugePageArray;
use rayon::prelude::*;

/// The index is built in this many parts, each of which fits the cache.
const PARTS: usize = 256;
const WORDS_PER_BUCKET: usize = 6;
/// A small batch gets more buckets, since they fit the cache anyway.
const FEWEST_BUCKETS: usize = 1 << 13;

/// Hashes of words with their positions, sorted by the part of the index that they belong to.
pub(super) struct WordList {
    words: Vec<(u32, u32)>,
    starts: [u32; PARTS + 1],
}

impl WordList {
    pub fn new(unsorted: &[(u32, u32)]) -> Self {
        let part = |hash| bucket(hash, PARTS);
        let (mut words, mut starts) = (vec![(0, 0); unsorted.len()], [0; PARTS + 1]);
        for &(hash, _) in unsorted {
            starts[part(hash) + 1] += 1;
        }
        counts_to_starts(&mut starts[1..], 0);
        for &word in unsorted {
            let next = &mut starts[part(word.0) + 1];
            words[*next as usize] = word;
            *next += 1;
        }
        Self { words, starts }
    }

    fn part(&self, part: usize) -> &[(u32, u32)] {
        &self.words[self.starts[part] as usize..self.starts[part + 1] as usize]
    }
}

pub(super) fn counts_to_starts(counts: &mut [u32], mut start: u32) {
    for count in counts {
        start += std::mem::replace(count, start);
    }
}

#[inline(always)]
pub(super) fn bucket(hash: u32, buckets: usize) -> usize {
    ((u64::from(hash) * buckets as u64) >> 32) as usize
}

/// The bits that a word sets in its bucket of the filter.
#[inline(always)]
pub(super) fn signature(hash: u32) -> u64 {
    1u64.wrapping_shl(hash) | 1u64.wrapping_shl(hash >> 6)
}

pub(super) struct WordIndex {
    pub filter: HugePageArray<u64>,
    /// Where each bucket's entries start, and where the last ends.
    pub starts: HugePageArray<u32>,
    /// A position, with as many low bits of its word's hash above it as there is room for.
    pub entries: HugePageArray<u32>,
    pub position_bits: u32,
}

impl WordIndex {
    /// All positions are below `letters`.
    pub fn new(lists: &[WordList], letters: usize) -> Self {
        let count: usize = lists.iter().map(|list| list.words.len()).sum();
        let buckets = (count / WORDS_PER_BUCKET).max(FEWEST_BUCKETS);
        let (buckets, per_part) = (buckets.next_multiple_of(PARTS), buckets.div_ceil(PARTS));
        let position_bits = letters.next_power_of_two().ilog2();
        let mut index = Self {
            filter: HugePageArray::zeroed(buckets),
            starts: HugePageArray::zeroed(buckets + 1),
            entries: HugePageArray::zeroed(count),
            position_bits,
        };
        let (mut rest, mut taken) = (&mut index.entries[..], 0);
        let share = |part: usize| {
            let size = lists.iter().map(|list| list.part(part).len()).sum();
            taken += size;
            let entries = rest.split_off_mut(..size).expect("the parts add up");
            (part, taken - size, entries)
        };
        let shares: Vec<_> = (0..PARTS).map(share).collect();
        let filters = index.filter.par_chunks_mut(per_part);
        let parts = (shares, filters, index.starts[1..].par_chunks_mut(per_part)).into_par_iter();
        parts.for_each(|((part, first, entries), filter, ends)| {
            let words = || lists.iter().flat_map(|list| list.part(part));
            let bucket = |hash| bucket(hash, buckets) - part * per_part;
            words().for_each(|&(hash, _)| {
                filter[bucket(hash)] |= signature(hash);
                ends[bucket(hash)] += 1;
            });
            counts_to_starts(ends, first as u32);
            words().for_each(|&(hash, position)| {
                let next = &mut ends[bucket(hash)];
                entries[*next as usize - first] = hash.unbounded_shl(position_bits) | position;
                *next += 1;
            });
        });
        index
    }
}
