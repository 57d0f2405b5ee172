//! The positions of a stretch of subjects, sorted by the word that starts there. It is a counting
//! sort whose loads run ahead of its stores, since it is bound by memory.

use super::windows::SQUARE;
use super::words::{number_words, word_count};
use crate::runtime::cache::{HugePageArray, prefetch};
use std::ops::Range;

/// The slots of this many positions are fetched before the first is written.
const RUN: usize = 128;

#[derive(Default)]
pub(super) struct WordPositions {
    slots: HugePageArray<u32>,
    /// For each word, where its slots end.
    ends: HugePageArray<u32>,
}

/// Some positions of one word.
#[derive(Clone, Copy)]
pub(super) struct Group<'a> {
    /// The `count` positions, and then arbitrary numbers up to a whole [`SQUARE`].
    pub padded: &'a [u32],
    pub count: usize,
}

impl WordPositions {
    /// A counting sort of the words of `size` letters at `positions`, which then count from the
    /// first.
    #[inline(always)]
    pub fn sort(&mut self, letters: &[u8], positions: Range<usize>, size: usize) {
        let (letters, count) = (&letters[positions.start..], positions.len());
        let cursors = self.ends.reuse(word_count(size));
        let slots = self.slots.reuse(count + SQUARE);
        let mut run = [0; RUN];

        cursors.fill(0);
        for first in (0..count).step_by(RUN) {
            let words = read_run(letters, first..count, size, &mut run);
            by_eights(words, |word| cursors[*word as usize] += 1);
        }
        let mut total = 0;
        for cursor in cursors.iter_mut() {
            total += std::mem::replace(cursor, total);
        }
        for first in (0..count).step_by(RUN) {
            let run = read_run(letters, first..count, size, &mut run);
            // Loads go ahead of the stores: many cloud processors keep a load waiting until the
            // address of every earlier store is known.
            by_eights(run, |item| {
                let cursor = &mut cursors[*item as usize];
                (*item, *cursor) = (*cursor, *cursor + 1);
                prefetch(slots, *item as usize);
            });
            let mut place = first as u32;
            by_eights(run, |slot| {
                slots[*slot as usize] = place;
                place += 1;
            });
        }
    }

    /// The positions of a word, in groups of at most `size`.
    #[inline]
    pub fn groups(&self, word: u32, size: usize) -> impl Iterator<Item = Group<'_>> {
        let word = word as usize;
        let start = word.checked_sub(1).map_or(0, |before| self.ends[before]);
        let end = self.ends[word] as usize;
        (start as usize..end).step_by(size).map(move |first| {
            let count = size.min(end - first);
            let padded = &self.slots[first..][..count.next_multiple_of(SQUARE)];
            Group { padded, count }
        })
    }
}

/// The words at the first of some positions, as many as fit `run`.
#[inline(always)]
fn read_run<'r>(
    letters: &[u8],
    subject_positions: Range<usize>,
    size: usize,
    run: &'r mut [u32; RUN],
) -> &'r mut [u32] {
    prefetch(letters, subject_positions.start + 4 * RUN);
    prefetch(letters, subject_positions.start + 4 * RUN + 64);
    let run = &mut run[..RUN.min(subject_positions.len())];
    number_words(&letters[subject_positions.start..], size, run);
    run
}

/// A loop that is unrolled even though its body checks bounds.
#[inline(always)]
fn by_eights(items: &mut [u32], mut each: impl FnMut(&mut u32)) {
    let (eights, rest) = items.as_chunks_mut::<8>();
    for eight in eights {
        eight.iter_mut().for_each(&mut each);
    }
    rest.iter_mut().for_each(each);
}
