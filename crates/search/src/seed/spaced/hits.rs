//! Finds the hits of the subjects' words in an index, and sorts them by their query positions.
//!
//! An index of many megabytes is slow to read at random. So the words are first dealt into bins
//! by their hashes, and those of a bin need only a part of the index that fits the cache.

use super::index::{WordIndex, bucket, counts_to_starts, signature};
use super::words::SHAPES;
use crate::runtime::cache::{HugePageArray, LOOKAHEAD, prefetch};
use bytemuck::{Pod, Zeroable};

const BINS: usize = 64;
/// A filter of up to this many buckets stays in the cache, and needs no bins.
pub(super) const CACHED_BUCKETS: usize = 1 << 19;

/// A word of a subject: its hash, and its position times [`SHAPES`] plus its shape.
pub(super) type Word = [u32; 2];

/// A query position, above the place of a [`Word`] that may equal the word there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct PackedHit(u64);

impl PackedHit {
    #[inline(always)]
    pub fn query(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// The position and the shape of the subject's word.
    #[inline(always)]
    pub fn word(self) -> (usize, usize) {
        let place = self.0 as u32 as usize;
        (place / SHAPES, place % SHAPES)
    }
}

/// A list of hits, with the memory to find and sort them.
#[derive(Default)]
pub(super) struct Hits {
    hits: HugePageArray<PackedHit>,
    count: usize,
    room: usize,
    /// The bins of words, and later the hits while they are sorted.
    spare: HugePageArray<u64>,
}

/// Hits are being appended to this.
struct Sink<'a> {
    hits: &'a mut [PackedHit],
    count: &'a mut usize,
}

impl Hits {
    pub fn clear(&mut self, room: usize) {
        self.hits.reuse(room);
        (self.count, self.room) = (0, room);
    }

    /// Adds the hits of some words; none if there is no room for them.
    #[inline(always)]
    pub fn add(
        &mut self,
        index: &WordIndex,
        mut words: impl ExactSizeIterator<Item = Word>,
        is_binned: bool,
    ) -> Option<()> {
        let (filter, hits, count) = (&*index.filter, &mut self.hits[..self.room], &mut self.count);
        let sink = &mut Sink { hits, count };
        if !is_binned {
            let mut list = [Word::default(); 1024];
            while let count @ 1.. = words.len().min(list.len()) {
                for (listed, word) in list[..count].iter_mut().zip(&mut words) {
                    prefetch(filter, bucket(word[0], filter.len()));
                    *listed = word;
                }
                look_up(index, &mut list[..count], sink)?;
            }
            return Some(());
        }
        // The odd size keeps the ends of the bins from meeting in the cache.
        let size = (words.len() / BINS * 9 / 8) | 56;
        let bins: &mut [Word] = bytemuck::cast_slice_mut(self.spare.reuse(BINS * size));
        let mut ends: [_; BINS] = std::array::from_fn(|bin| bin * size);
        for word in words {
            let bin = bucket(word[0], BINS);
            let end = ends[bin];
            prefetch(bins, end + 16);
            (bins[end], ends[bin]) = (word, end + 1);
            if end + 1 == (bin + 1) * size {
                ends[bin] -= size;
                look_up(index, &mut bins[bin * size..][..size], sink)?;
            }
        }
        for (bin, end) in ends.into_iter().enumerate() {
            let part = filter.len() / BINS;
            if end - bin * size >= part / 8 {
                // A processor drops most of so many requests to prefetch, so the lines are read.
                let lines = filter[bin * part..][..part].iter().step_by(8);
                std::hint::black_box(lines.fold(0, |all, bits| all | bits));
            }
            look_up(index, &mut bins[bin * size..end], sink)?;
        }
        Some(())
    }

    /// The hits, sorted by their query positions, which have so many `bits`.
    #[inline(always)]
    pub fn in_order(&mut self, bits: u32) -> &[PackedHit] {
        const FEW: usize = 48;
        let hits = &mut self.hits[..self.count];
        let spare: &mut [PackedHit] = bytemuck::cast_slice_mut(self.spare.reuse(hits.len()));
        // The top bits go first, so that the others are sorted within the cache.
        let low = bits.saturating_sub(8) / 2;
        let (mut ends, mut counts) = (vec![0; 1 << (bits - 2 * low)], vec![0; 1 << low]);
        distribute(hits, spare, 2 * low, &mut ends);
        let mut start = 0;
        for end in ends.into_iter().map(|end| end as usize) {
            let (part, other) = (&mut spare[start..end], &mut hits[..end - start]);
            if part.len() <= FEW {
                part.sort_unstable();
            } else {
                distribute(part, other, 0, &mut counts);
                distribute(other, part, low, &mut counts);
            }
            start = end;
        }
        spare
    }
}

/// A stable counting sort by some bits of the query position. `ends` has a place for each value
/// of those bits, and is left with where its hits end.
fn distribute(from: &[PackedHit], to: &mut [PackedHit], shift: u32, ends: &mut [u32]) {
    let mask = ends.len() - 1;
    let digit = |hit: &PackedHit| (hit.query() >> shift) as usize & mask;
    ends.fill(0);
    from.iter().for_each(|hit| ends[digit(hit)] += 1);
    counts_to_starts(ends, 0);
    for hit in from {
        let next = &mut ends[digit(hit)];
        prefetch(to, *next as usize + 8);
        to[*next as usize] = *hit;
        *next += 1;
    }
}

/// Tests words against the filter, and appends the hits of those that pass.
#[inline(never)]
fn look_up(index: &WordIndex, words: &mut [Word], sink: &mut Sink) -> Option<()> {
    let (filter, starts, entries) = (&*index.filter, &*index.starts, &*index.entries);
    let bucket = |hash: u32| bucket(hash, filter.len());
    let mut passed = 0;
    for number in 0..words.len() {
        let word @ [hash, _] = words[number];
        words[passed] = word;
        passed += usize::from(signature(hash) & !filter[bucket(hash)] == 0);
    }
    let (words, bits, mut count) = (&words[..passed], index.position_bits, *sink.count);
    for step in 0..passed + 2 * LOOKAHEAD {
        if let Some(&[hash, _]) = words.get(step) {
            prefetch(starts, bucket(hash));
        }
        if let Some(&[hash, _]) = words.get(step.wrapping_sub(LOOKAHEAD)) {
            prefetch(entries, starts[bucket(hash)] as usize);
            prefetch(entries, starts[bucket(hash) + 1] as usize);
        }
        if let Some(&[hash, place]) = words.get(step.wrapping_sub(2 * LOOKAHEAD)) {
            let bucket = starts[bucket(hash)] as usize..starts[bucket(hash) + 1] as usize;
            for entry in &entries[bucket] {
                // Only where the hash agrees with the entry's bits of it is a position left.
                let query = u64::from(entry ^ hash.unbounded_shl(bits));
                *sink.hits.get_mut(count)? = PackedHit(query << 32 | u64::from(place));
                count += usize::from(query >> bits == 0);
            }
        }
    }
    *sink.count = count;
    Some(())
}
