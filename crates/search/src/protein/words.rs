//! Words as numbers, values sorted under them, and their neighbourhoods.

use super::rule::{LONGEST_INDEXED, Word};
use crate::cache::prefetch;
use karlin_core::alphabet::CODES;
use karlin_core::alphabet::protein::LETTERS;
use karlin_core::scoring::{Profile, Row};
use std::ops::Range;

const LETTER_BITS: usize = 5;

/// Every indexed word's number is below this.
pub(super) const WORDS: usize = 1 << (LONGEST_INDEXED * LETTER_BITS);

/// Fills `words` with the number of the word that starts at each letter.
#[inline(always)]
pub(super) fn number_words(letters: &[u8], size: usize, words: &mut [u32]) {
    let unused = (LONGEST_INDEXED - size) * LETTER_BITS;
    let letters = &letters[..words.len() + LONGEST_INDEXED - 1];
    for (word, letters) in words.iter_mut().zip(letters.windows(LONGEST_INDEXED)) {
        let append = |word: u32, &letter: &u8| word << LETTER_BITS | u32::from(letter);
        *word = letters.iter().fold(0, append) >> unused;
    }
}

/// The letters of a word, after as many zeros as it is shorter than the longest.
pub(super) fn letters_of(word: u32) -> [usize; LONGEST_INDEXED] {
    let later = |index: usize| LONGEST_INDEXED - 1 - index;
    std::array::from_fn(|index| (word as usize >> (later(index) * LETTER_BITS)) % CODES)
}

/// A list of values for each word.
pub(super) struct ByWord {
    starts: Vec<u32>,
    values: Vec<u32>,
}

impl ByWord {
    /// A counting sort of words, each with a value.
    pub fn new(entries: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; WORDS + 1];
        let next = &mut starts[1..];
        entries
            .clone()
            .for_each(|(word, _)| next[word as usize] += 1);
        let mut total = 0;
        for count in next.iter_mut() {
            total += std::mem::replace(count, total);
        }
        let mut values = vec![0; total as usize];
        for (word, value) in entries {
            values[next[word as usize] as usize] = value;
            next[word as usize] += 1;
        }
        Self { starts, values }
    }

    #[inline]
    pub fn prefetch(&self, word: u32) {
        prefetch(&self.starts, word as usize);
    }

    #[inline]
    pub fn get(&self, word: u32) -> &[u32] {
        let word = word as usize;
        &self.values[self.starts[word] as usize..self.starts[word + 1] as usize]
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

    pub fn at(&self, position: usize, mut found: impl FnMut(u32)) {
        let Word { size, threshold } = self.word;
        let letters = self.profile.letters[position..][..size].iter();
        let own = letters.fold(0, |word, &letter| word << LETTER_BITS | u32::from(letter));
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
        prefix: u32,
        needed: i32,
        found: &mut impl FnMut(u32),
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
                prefix << LETTER_BITS | u32::from(letter),
                needed,
                found,
            );
        }
    }
}
