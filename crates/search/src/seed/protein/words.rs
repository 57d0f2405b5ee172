//! Words as numbers, lists of values under each word, and the neighbourhood of a query word: all
//! the subject words that hit it.

use super::classes::ClassRow;
use super::rule::{LONGEST_INDEXED, ProteinRule, ProteinWord};
use crate::runtime::cache::HugePageArray;
use bytemuck::Pod;
use karlin_core::alphabet::protein::LETTERS;
use karlin_core::scoring::Row;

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
    starts: HugePageArray<u32>,
    values: HugePageArray<T>,
}

impl<T: Pod> ByWord<T> {
    /// A counting sort of words of `size` letters, each with a value.
    pub fn new(size: usize, entries: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = HugePageArray::zeroed(word_count(size) + 1);
        let next: &mut [u32] = &mut starts[1..];
        entries
            .clone()
            .for_each(|(word, _)| next[word as usize] += 1);
        let mut total = 0;
        for count in next.iter_mut() {
            total += std::mem::replace(count, total);
        }
        let mut values = HugePageArray::zeroed(total as usize);
        let slots = &mut values[..];
        entries.for_each(|(word, value)| {
            slots[next[word as usize] as usize] = value;
            next[word as usize] += 1;
        });
        Self { starts, values }
    }

    #[inline]
    pub fn get(&self, word: u32) -> &[T] {
        let word = word as usize;
        &self.values[self.starts[word] as usize..self.starts[word + 1] as usize]
    }
}

/// A subject letter with its score against one row, and that of its class.
#[derive(Clone, Copy)]
struct Choice {
    letter: u8,
    class_score: i8,
    score: i16,
}

/// A row's letters, best first.
type Ranked = [Choice; LETTERS.len() - 1];

/// Lists the subject words that a query position hits.
pub(super) struct Neighbourhood<'a> {
    rule: &'a ProteinRule<'a>,
    ranked: Vec<Ranked>,
}

impl<'a> Neighbourhood<'a> {
    pub fn new(rule: &'a ProteinRule) -> Self {
        let rank = |(row, classes): (&Row, &ClassRow)| {
            let mut letters: Ranked = std::array::from_fn(|index| Choice {
                letter: index as u8 + 1,
                class_score: classes[usize::from(rule.classes.of_letter[index + 1])],
                score: row[index + 1],
            });
            letters.sort_unstable_by_key(|choice| std::cmp::Reverse(choice.score));
            letters
        };
        let rows = rule.profile.rows.iter().zip(&rule.class_rows);
        Self {
            rule,
            ranked: rows.map(rank).collect(),
        }
    }

    /// Hands `found` the number of each word, and its [`ProteinRule::word_score`].
    pub fn at(&self, position: usize, mut found: impl FnMut(u32, i8)) {
        let (ProteinWord { size, threshold }, profile) = (self.rule.indexed, &self.rule.profile);
        let own = &profile.letters[position..][..size];
        let own_number = own
            .iter()
            .fold(0, |number, &letter| number * BASE + u32::from(letter));
        let rows: [_; LONGEST_INDEXED] =
            std::array::from_fn(|at| &self.ranked[profile.key(position + at)]);
        let mut met_own = false;
        complete(&rows[..size], (0, 0), threshold, &mut |number, score| {
            met_own |= number == own_number;
            found(number, score);
        });
        if !met_own {
            found(own_number, self.rule.word_score(position, own));
        }
    }
}

/// Appends to a word's start, given by its number and its score in classes, every run of letters
/// that scores `needed` against `rows`.
fn complete(rows: &[&Ranked], start: (u32, i8), needed: i32, found: &mut impl FnMut(u32, i8)) {
    let Some((row, later)) = rows.split_first() else {
        return;
    };
    let best_later: i32 = later.iter().map(|row| i32::from(row[0].score)).sum();
    for choice in *row {
        let needed = needed - i32::from(choice.score);
        if best_later < needed {
            break;
        }
        let number = start.0 * BASE + u32::from(choice.letter);
        let score = start.1.saturating_add(choice.class_score);
        match later {
            [] => found(number, score),
            _ => complete(later, (number, score), needed, found),
        }
    }
}
