//! Words as numbers, values sorted under them, and their neighbourhoods.

use super::rule::Word;
use crate::memory::Table;
use karlin_core::alphabet::protein::LETTERS;
use karlin_core::scoring::{Profile, Row};
use std::ops::Range;

const LETTER_BITS: usize = 5;

/// Every indexed word's number is below this.
pub(super) const WORDS: usize = 1 << (3 * LETTER_BITS);

/// Fills `words` with the number of the word that starts at each letter.
#[inline(always)]
pub(super) fn number_words(letters: &[u8], size: usize, words: &mut [u16]) {
    let unused = (3 - size) * LETTER_BITS;
    let triplets = letters.iter().zip(&letters[1..]).zip(&letters[2..]);
    for (word, ((&a, &b), &c)) in words.iter_mut().zip(triplets) {
        let [a, b, c] = [u16::from(a), u16::from(b), u16::from(c)];
        *word = (a << (2 * LETTER_BITS) | b << LETTER_BITS | c) >> unused;
    }
}

/// A list of values for each of `KEYS` keys.
#[derive(Default)]
pub(super) struct Sorted<const KEYS: usize> {
    ends: Vec<u32>,
    values: Table<u32>,
}

pub(super) type ByWord = Sorted<WORDS>;

impl<const KEYS: usize> Sorted<KEYS> {
    /// A counting sort, into the memory of the last one. `entry` gives an item's key, which is
    /// taken modulo `KEYS`, and its value.
    pub fn fill<T: Copy>(&mut self, items: &[T], entry: impl Fn(usize, T) -> (u16, u32)) {
        // Loads go in groups ahead of the stores: many cloud processors keep a load waiting
        // until the address of every earlier store is known.
        const GROUP: usize = 8;
        let (groups, rest) = items.as_chunks::<GROUP>();
        let entry = |index: usize, item: T| {
            let (key, value) = entry(index, item);
            (usize::from(key) % KEYS, value)
        };
        let entries = |group: usize, items: [T; GROUP]| -> [_; GROUP] {
            std::array::from_fn(|index| entry(group * GROUP + index, items[index]))
        };
        let last =
            || (items.len() - rest.len()..items.len()).map(|index| entry(index, items[index]));

        self.ends.clear();
        self.ends.resize(KEYS, 0);
        let next = &mut self.ends[..KEYS];
        for (group, &items) in groups.iter().enumerate() {
            for (key, _) in entries(group, items) {
                next[key] += 1;
            }
        }
        last().for_each(|(key, _)| next[key] += 1);
        let mut total = 0;
        for count in next.iter_mut() {
            total += std::mem::replace(count, total);
        }

        let values = self.values.reuse(items.len());
        let mut claim = |(key, value): (usize, u32)| {
            next[key] += 1;
            (next[key] as usize - 1, value)
        };
        for (group, &items) in groups.iter().enumerate() {
            let mut entries = entries(group, items);
            for entry in &mut entries {
                *entry = claim(*entry);
            }
            for (slot, value) in entries {
                values[slot] = value;
            }
        }
        last()
            .map(claim)
            .for_each(|(slot, value)| values[slot] = value);
    }

    /// Where a key's list lies in [`Self::values`].
    #[inline]
    pub fn range(&self, key: usize) -> Range<usize> {
        let start = key.checked_sub(1).map_or(0, |before| self.ends[before]);
        start as usize..self.ends[key] as usize
    }

    #[inline]
    pub fn values(&self) -> &[u32] {
        &self.values[..self.ends[KEYS - 1] as usize]
    }

    #[inline]
    pub fn get(&self, key: usize) -> &[u32] {
        &self.values[self.range(key)]
    }
}

/// A row's letters with their scores, best first.
type Ranked = [(u8, i16); LETTERS.len() - 1];

/// Lists the subject words that a query position hits.
pub(super) struct Neighbourhood<'a> {
    word: Word,
    profile: Profile<'a>,
    ranked: Vec<Ranked>,
}

impl<'a> Neighbourhood<'a> {
    pub fn new(word: Word, profile: Profile<'a>) -> Self {
        let rank = |row: &Row| {
            let mut letters: Ranked =
                std::array::from_fn(|index| (index as u8 + 1, row[index + 1]));
            letters.sort_unstable_by_key(|&(_, score)| std::cmp::Reverse(score));
            letters
        };
        let ranked = profile.rows.iter().map(rank).collect();
        Self {
            word,
            profile,
            ranked,
        }
    }

    pub fn at(&self, position: usize, mut found: impl FnMut(u16)) {
        let Word { size, threshold } = self.word;
        let letters = self.profile.letters[position..][..size].iter();
        let own = letters.fold(0, |word, &letter| word << LETTER_BITS | u16::from(letter));
        let mut met_own = false;
        self.complete(position..position + size, 0, threshold, &mut |word| {
            met_own |= word == own;
            found(word);
        });
        if !met_own {
            found(own);
        }
    }

    /// Appends to `prefix` every run of letters that scores `needed` against `positions`.
    fn complete(
        &self,
        mut positions: Range<usize>,
        prefix: u16,
        needed: i32,
        found: &mut impl FnMut(u16),
    ) {
        let Some(position) = positions.next() else {
            return found(prefix);
        };
        let ranked = |position: usize| &self.ranked[self.profile.key(position)];
        let best_after: i32 = positions
            .clone()
            .map(|later| i32::from(ranked(later)[0].1))
            .sum();
        for &(letter, score) in ranked(position) {
            let needed = needed - i32::from(score);
            if best_after < needed {
                break;
            }
            self.complete(
                positions.clone(),
                prefix << LETTER_BITS | u16::from(letter),
                needed,
                found,
            );
        }
    }
}
