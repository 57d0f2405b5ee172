//! Places of subject words, dropped into a bucket for each word.

use super::windows::SQUARE;
use super::words::WORDS;
use crate::cache::{Table, prefetch};

/// The slots of this many places are fetched before the first is written.
pub(super) const RUN: usize = 128;

/// About this many places are dropped between two emptyings, so that the buckets' ends stay in
/// the cache meanwhile.
const ROUND: usize = if cfg!(test) { 1 << 9 } else { 1 << 18 };

/// A bucket that takes no more places.
#[derive(Clone, Copy)]
pub(super) struct Closed {
    pub word: u32,
    first_slot: u32,
    pub count: usize,
}

/// The first bucket takes the places of all unwanted words, and is never closed.
#[derive(Default)]
pub(super) struct Buckets {
    /// A power of two.
    capacity: usize,
    slots: Table<u32>,
    /// For each word, the slot that its next place goes to.
    cursors: Table<u32>,
    /// The first slots of buckets without a word.
    free: Vec<u32>,
    closed: Vec<Closed>,
}

impl Buckets {
    /// Gives each of `words` an empty bucket.
    pub fn start(&mut self, words: &[u32], capacity: usize) {
        let count = 1 + words.len() + ROUND / capacity + RUN;
        self.capacity = capacity;
        self.slots.reuse(count * capacity);
        let mut first_slots = (1..count).map(|bucket| (bucket * capacity) as u32);
        let cursors = self.cursors.reuse(WORDS);
        cursors.fill(0);
        for (&word, slot) in words.iter().zip(&mut first_slots) {
            cursors[word as usize] = slot;
        }
        self.free.clear();
        self.free.extend(first_slots);
        self.closed.clear();
    }

    /// Whether another run can be dropped before [`Self::recycle`].
    pub fn has_room(&self) -> bool {
        self.free.len() >= RUN
    }

    /// Drops in the places of a run of `words`, which count from `first`.
    #[inline(always)]
    pub fn fill(&mut self, first: u32, words: &[u32]) {
        let (groups, rest) = words.as_chunks::<8>();
        self.fill_groups(first, groups);
        let first = first + (words.len() - rest.len()) as u32;
        self.fill_groups(first, rest.as_chunks::<1>().0);
    }

    /// Loads go in groups ahead of the stores: many cloud processors keep a load waiting until
    /// the address of every earlier store is known.
    #[inline(always)]
    fn fill_groups<const SIZE: usize>(&mut self, first: u32, groups: &[[u32; SIZE]]) {
        let (cursors, slots) = (&mut self.cursors[..WORDS], &mut self.slots[..]);
        let last = self.capacity as u32 - 1;
        let mut claimed = [[0; SIZE]; RUN / 8];
        for (claimed, words) in claimed.iter_mut().zip(groups) {
            let mut fills_one = false;
            for (slot, word) in claimed.iter_mut().zip(*words) {
                let cursor = &mut cursors[word as usize % WORDS];
                (*slot, *cursor) = (*cursor, *cursor + 1);
                prefetch(slots, *slot as usize);
                fills_one |= *slot & last == last;
            }
            if fills_one {
                words.iter().for_each(|&word| cursors[word as usize] -= 1);
                for (slot, &word) in claimed.iter_mut().zip(words) {
                    let cursor = &mut cursors[word as usize % WORDS];
                    (*slot, *cursor) = (*cursor, *cursor + 1);
                    if *slot == last {
                        *cursor = 0;
                    } else if *slot & last == last {
                        *cursor = self.free.pop().expect("a run has room");
                        self.closed.push(Closed {
                            word,
                            first_slot: *slot - last,
                            count: self.capacity,
                        });
                    }
                }
            }
        }
        for (first, &claimed) in (first..).step_by(SIZE).zip(&claimed[..groups.len()]) {
            for (place, slot) in (first..).zip(claimed) {
                slots[slot as usize] = place;
            }
        }
    }

    /// Closes the bucket of a word before it is full.
    pub fn close(&mut self, word: u32) {
        let cursor = self.cursors[word as usize] as usize;
        let count = cursor & (self.capacity - 1);
        if count > 0 {
            let first_slot = (cursor - count) as u32;
            self.closed.push(Closed {
                word,
                first_slot,
                count,
            });
        }
    }

    pub fn closed(&self) -> &[Closed] {
        &self.closed
    }

    /// A bucket's places, and any numbers up to a whole [`SQUARE`].
    #[inline]
    pub fn places(&self, bucket: &Closed) -> &[u32] {
        &self.slots[bucket.first_slot as usize..][..bucket.count.next_multiple_of(SQUARE)]
    }

    pub fn recycle(&mut self) {
        self.free
            .extend(self.closed.drain(..).map(|bucket| bucket.first_slot));
    }
}
