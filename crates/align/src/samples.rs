//! Seeded sequences and schemes for the property tests.

use crate::{Column, Path};
use karlin_core::alphabet::CODES;
use karlin_core::scoring::{FORBIDDEN, GapCosts, Profile, Row};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};
use std::ops::RangeInclusive;

pub struct Dice(Xoshiro256PlusPlus);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.0.next_u64() % limit as u64) as usize
    }

    pub fn within(&mut self, range: RangeInclusive<i32>) -> i32 {
        range.start() + self.below((range.end() - range.start() + 1) as usize) as i32
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn sequence(&mut self, length: usize, letters: usize) -> Vec<u8> {
        (0..length).map(|_| self.below(letters) as u8).collect()
    }

    /// A copy in which about `percent` of the letters are redrawn, with gaps short and long.
    pub fn relative(&mut self, sequence: &[u8], letters: usize, percent: usize) -> Vec<u8> {
        let mut copy = Vec::new();
        let mut at = 0;
        while at < sequence.len() {
            let gap = self.pick(&[1, 1, 2, 3, 9, 30]);
            match self.below(1000) {
                roll if roll < percent / 2 => at += gap,
                roll if roll < percent => copy.extend(self.sequence(gap, letters)),
                roll if roll < 10 * percent => {
                    copy.push(self.below(letters) as u8);
                    at += 1;
                }
                _ => {
                    copy.push(sequence[at]);
                    at += 1;
                }
            }
        }
        copy
    }

    /// A row in which `letter` scores well and most others badly, in units of `scale`.
    pub fn row(&mut self, letter: usize, letters: usize, scale: i32) -> Row {
        std::array::from_fn(|code| match code {
            _ if code >= letters => FORBIDDEN,
            _ if code == letter => self.within(scale..=scale * (letters as i32).min(11)) as i16,
            _ => self.within(-4 * scale..=scale) as i16,
        })
    }

    pub fn matrix(&mut self, letters: usize, scale: i32) -> Vec<Row> {
        (0..CODES)
            .map(|letter| self.row(letter, letters, scale))
            .collect()
    }

    /// A matrix, or else a row for each position of the query.
    pub fn rows(
        &mut self,
        query: &[u8],
        by_position: bool,
        letters: usize,
        scale: i32,
    ) -> Vec<Row> {
        if !by_position {
            return self.matrix(letters, scale);
        }
        let row = |&letter: &u8| self.row(letter.into(), letters, scale);
        query.iter().map(row).collect()
    }
}

/// The score of a path from `start`, and where it ends.
pub fn rescore(
    profile: Profile,
    subject: &[u8],
    start: (usize, usize),
    gaps: GapCosts,
    path: &Path,
) -> (i32, (usize, usize)) {
    let (mut i, mut j) = start;
    let mut score = 0;
    for run in path.runs() {
        let length = run.length as usize;
        score += match run.column {
            Column::Pair => (0..length)
                .map(|k| profile.score(i + k, subject[j + k]))
                .sum(),
            _ => -gaps.open - length as i32 * gaps.extend,
        };
        i += length * usize::from(run.column != Column::SubjectOnly);
        j += length * usize::from(run.column != Column::QueryOnly);
    }
    (score, (i, j))
}
