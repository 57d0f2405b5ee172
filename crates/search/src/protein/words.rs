//! Words as numbers, values sorted under them, and their neighbourhoods.

use super::rule::Word;
use karlin_core::alphabet::protein::LETTERS;
use karlin_core::scoring::Row;
use std::ops::Range;

const LETTER_BITS: usize = 5;

/// Every indexed word's number is below this.
pub(super) const WORDS: usize = 1 << (3 * LETTER_BITS);

/// The number of the word that starts at each of `positions`, with that position.
#[inline]
pub(super) fn words_at(
    letters: &[u8],
    positions: Range<usize>,
    size: usize,
) -> impl Iterator<Item = (usize, u32)> + Clone {
    let unused = (3 - size) * LETTER_BITS;
    let triplets = letters[positions.start..positions.end + 2].array_windows();
    let number = move |&[a, b, c]: &[u8; 3]| {
        let [a, b, c] = [a, b, c].map(usize::from);
        ((a << (2 * LETTER_BITS) | b << LETTER_BITS | c) >> unused) % WORDS
    };
    triplets.map(number).zip(positions.start as u32..)
}

/// A list of values for each word.
#[derive(Default)]
pub(super) struct ByWord {
    ends: Vec<u32>,
    values: Vec<u32>,
}

impl ByWord {
    /// A counting sort, into the memory of the last one.
    #[inline]
    pub fn fill(&mut self, entries: impl Iterator<Item = (usize, u32)> + Clone) {
        self.ends.clear();
        self.ends.resize(WORDS, 0);
        let next = &mut self.ends[..WORDS];
        entries.clone().for_each(|(word, _)| next[word] += 1);
        let mut total = 0;
        for count in next.iter_mut() {
            total += std::mem::replace(count, total);
        }
        if self.values.len() < total as usize {
            self.values = vec![0; total as usize + total as usize / 16];
        }
        entries.for_each(|(word, value)| {
            self.values[next[word] as usize] = value;
            next[word] += 1;
        });
    }

    #[inline]
    pub fn get(&self, word: usize) -> &[u32] {
        let start = word.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.values[start as usize..self.ends[word] as usize]
    }
}

/// Lists the subject words that a query word hits.
pub(super) struct Neighbourhood {
    word: Word,
    /// For each query letter, the subject letters with their scores, best first.
    ranked: Vec<Vec<(usize, i32)>>,
}

impl Neighbourhood {
    pub fn new(word: Word, matrix: &[Row]) -> Self {
        let rank = |row: &Row| {
            let mut letters: Vec<_> = (1..LETTERS.len()).map(|b| (b, row[b].into())).collect();
            letters.sort_by_key(|&(_, score): &(_, i32)| -score);
            letters
        };
        let ranked = matrix.iter().map(rank).collect();
        Self { word, ranked }
    }

    pub fn of(&self, query_word: usize, mut found: impl FnMut(usize)) {
        let mut met_itself = false;
        let Word { size, threshold } = self.word;
        self.complete(query_word, size, 0, threshold, &mut |word| {
            met_itself |= word == query_word;
            found(word);
        });
        if !met_itself {
            found(query_word);
        }
    }

    /// Appends to `prefix` every `left` letters that score `needed` against the word's last ones.
    fn complete(
        &self,
        query_word: usize,
        left: usize,
        prefix: usize,
        needed: i32,
        found: &mut impl FnMut(usize),
    ) {
        let Some(after) = left.checked_sub(1) else {
            return found(prefix);
        };
        let ranked = |from_end: usize| {
            &self.ranked[(query_word >> (from_end * LETTER_BITS)) % (1 << LETTER_BITS)]
        };
        let best_after: i32 = (0..after).map(|from_end| ranked(from_end)[0].1).sum();
        for &(letter, score) in ranked(after) {
            if score + best_after < needed {
                break;
            }
            self.complete(
                query_word,
                after,
                prefix << LETTER_BITS | letter,
                needed - score,
                found,
            );
        }
    }
}
