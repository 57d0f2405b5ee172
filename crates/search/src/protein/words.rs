//! Words as numbers, values sorted under them, and their neighbourhoods.

use super::rule::{LONGEST_INDEXED, Word};
use karlin_core::alphabet::protein::LETTERS;
use karlin_core::scoring::{Profile, Row};

/// Words are numbers in this base. A power of two would crowd their tables into few cache sets.
const BASE: u32 = LETTERS.len() as u32;

/// The number of every word of `size` letters is below this.
pub(super) fn word_count(size: usize) -> usize {
    BASE.pow(size as u32) as usize
}

/// Fills `words` with the number of the word that starts at each letter.
#[inline(always)]
pub(super) fn number_words(letters: &[u8], size: usize, words: &mut [u32]) {
    #[inline(always)]
    fn of_size<const SIZE: usize>(letters: &[u8], words: &mut [u32]) {
        let letters = &letters[..words.len() + SIZE - 1];
        for (word, letters) in words.iter_mut().zip(letters.windows(SIZE)) {
            // The first three letters fit the narrower lanes.
            let append = |word: u16, &letter: &u8| word * BASE as u16 + u16::from(letter);
            let (head, tail) = letters.split_at(SIZE.min(3));
            *word = tail
                .iter()
                .fold(head.iter().fold(0, append).into(), |word, &letter| {
                    word * BASE + u32::from(letter)
                });
        }
    }
    match size {
        2 => of_size::<2>(letters, words),
        3 => of_size::<3>(letters, words),
        _ => of_size::<LONGEST_INDEXED>(letters, words),
    }
}

/// A list of values for each word.
pub(super) struct ByWord<T> {
    starts: Vec<u32>,
    values: Vec<T>,
}

impl<T: Copy + Default> ByWord<T> {
    /// A counting sort of words of `size` letters, each with a value.
    pub fn new(size: usize, entries: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0; word_count(size) + 1];
        let next = &mut starts[1..];
        entries
            .clone()
            .for_each(|(word, _)| next[word as usize] += 1);
        let mut total = 0;
        for count in next.iter_mut() {
            total += std::mem::replace(count, total);
        }
        let mut values = vec![T::default(); total as usize];
        for (word, value) in entries {
            values[next[word as usize] as usize] = value;
            next[word as usize] += 1;
        }
        Self { starts, values }
    }

    #[inline]
    pub fn get(&self, word: u32) -> &[T] {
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

    /// Hands `found` the number and the letters of each word.
    pub fn at(&self, position: usize, mut found: impl FnMut(u32, &[u8])) {
        let Word { size, threshold } = self.word;
        let own = &self.profile.letters[position..][..size];
        let number = |word: &[u8]| {
            word.iter()
                .fold(0, |number, &letter| number * BASE + u32::from(letter))
        };
        let (own_number, mut met_own) = (number(own), false);
        let ranked =
            |offset: usize| &self.ranked[self.profile.key(position + offset.min(size - 1))];
        let ranked: [_; LONGEST_INDEXED] = std::array::from_fn(ranked);
        complete(
            &ranked[..size],
            &mut [0; LONGEST_INDEXED][..size],
            threshold,
            &mut |word| {
                met_own |= number(word) == own_number;
                found(number(word), word);
            },
        );
        if !met_own {
            found(own_number, own);
        }
    }
}

/// Ends `word` with every run of letters that scores `needed` against `rows`.
fn complete(rows: &[&Ranked], word: &mut [u8], needed: i32, found: &mut impl FnMut(&[u8])) {
    let Some((row, later)) = rows.split_first() else {
        return;
    };
    let best_later: i32 = later.iter().map(|row| i32::from(row[0].1)).sum();
    for &(letter, score) in *row {
        let needed = needed - i32::from(score);
        if best_later < needed {
            break;
        }
        word[word.len() - rows.len()] = letter;
        match later {
            [] => found(word),
            _ => complete(later, word, needed, found),
        }
    }
}
