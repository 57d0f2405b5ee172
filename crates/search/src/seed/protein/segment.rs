//! The segment test: the best gap-free segment through a word, within a fixed distance. It has no
//! branch, because whether a chance hit passes cannot be predicted. Long extensions use the same
//! table of scores.

use crate::runtime::cache::prefetch;
use crate::tuning::SEGMENT_FLANK;
use karlin_core::alphabet::CODES;
use karlin_core::scoring::Profile;
use std::hint::{black_box, select_unpredictable};

/// The columns round a point, ready to be summed. Reading many before the first is summed lets
/// their waits for memory overlap.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    query: usize,
    /// Each column's index in the matrix; with scores by position, in its row.
    cells: [u16; 2 * SEGMENT_FLANK],
}

impl Stretch {
    pub const EMPTY: Self = Self {
        query: 0,
        cells: [0; _],
    };
}

pub(super) struct Segments<'a> {
    profile: Profile<'a>,
    /// The matrix, row after row, with room for any index. Unused with scores by position.
    matrix: Box<[i32; 1 << 16]>,
    /// The letters of a word before the point that its segments run through.
    half_word: usize,
}

impl<'a> Segments<'a> {
    pub fn new(profile: Profile<'a>, word_size: usize) -> Self {
        let mut matrix = vec![0; 1 << 16];
        let scores = profile.rows.iter().take(CODES).flatten();
        for (cell, &score) in matrix.iter_mut().zip(scores) {
            *cell = score.into();
        }
        Self {
            profile,
            matrix: matrix.try_into().expect("the sizes agree"),
            half_word: word_size / 2,
        }
    }

    /// The columns that a segment may take from the start of its word on.
    #[inline]
    fn reach(&self) -> usize {
        self.half_word + SEGMENT_FLANK
    }

    #[inline(always)]
    pub fn prefetch(&self, query: usize, letters: &[u8], subject: usize) {
        for (letters, word) in [(self.profile.letters, query), (letters, subject)] {
            prefetch(letters, word + self.half_word - SEGMENT_FLANK);
            prefetch(letters, word + self.reach() - 1);
        }
    }

    /// The stretch round the words that start at these positions.
    #[inline(always)]
    pub fn stretch(&self, query: usize, letters: &[u8], subject: usize) -> Stretch {
        let [query, subject] = [query, subject].map(|word| word + self.half_word - SEGMENT_FLANK);
        let own = &self.profile.letters[query..][..2 * SEGMENT_FLANK];
        let letters = &letters[subject..][..2 * SEGMENT_FLANK];
        let row = if self.profile.by_position {
            0
        } else {
            CODES as u16
        };
        let cells = std::array::from_fn(|at| u16::from(own[at]) * row + u16::from(letters[at]));
        Stretch { query, cells }
    }

    /// The best score through the middle of a stretch. A segment earns `edge_bonus` for each end of
    /// it that it reaches. Borders score low enough to end any.
    #[inline(always)]
    pub fn best(&self, stretch: &Stretch, edge_bonus: u8) -> i32 {
        // Without `black_box`, the compiler would make the indices one by one, and not in vectors.
        let Stretch { query, cells } = black_box(stretch);
        if self.profile.by_position {
            let rows = &self.profile.rows[*query..][..2 * SEGMENT_FLANK];
            inwards(edge_bonus, |at| {
                rows[at][usize::from(cells[at]) % CODES].into()
            })
        } else {
            inwards(edge_bonus, |at| self.matrix[usize::from(cells[at])])
        }
    }
}

/// An X-drop extension to the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct FarExtension {
    /// The query positions from its origin to its best sum, and that sum.
    pub origin: usize,
    pub end: usize,
    pub gain: i32,
    /// The position at which it gave up.
    pub explored: usize,
}

impl Segments<'_> {
    /// As [`crate::seed::xdrop::xdrop_ungapped`] without a floor, but quicker over hundreds of columns: it keeps
    /// only the drop below the best sum, and looks for the best column afterwards.
    pub fn extend_far(
        &self,
        origin: usize,
        letters: &[u8],
        subject: usize,
        xdrop: i32,
    ) -> FarExtension {
        let score = |offset: usize| {
            self.profile
                .score(origin + offset, letters[subject + offset])
        };
        let (mut sum, mut drop, mut first, zero) = (0, 0, 0, black_box(0));
        // The best sum, with the start of the first stretch that reaches it and the sum there.
        let mut best = (0, 0, 0);
        let explored = loop {
            let (before, middle) = (sum, first + SEGMENT_FLANK - self.half_word);
            let stretch = self.stretch(origin + middle, letters, subject + middle);
            let mut add = |score: i32| {
                (sum, drop) = (sum + score, drop - score);
                drop = select_unpredictable(drop < 0, zero, drop);
                drop >= xdrop
            };
            let stop = match self.profile.by_position {
                true => (0..2 * SEGMENT_FLANK).position(|at| add(score(first + at))),
                false => (black_box(&stretch).cells.iter())
                    .position(|&cell| add(self.matrix[usize::from(cell)])),
            };
            if sum + drop > best.0 {
                best = (sum + drop, first, before);
            }
            match stop {
                Some(at) => break first + at,
                None => first += 2 * SEGMENT_FLANK,
            }
        };
        let (gain, mut length, mut sum) = best;
        while sum < gain {
            (sum, length) = (sum + score(length), length + 1);
        }
        let (end, explored) = (origin + length, origin + explored);
        FarExtension {
            origin,
            end,
            gain,
            explored,
        }
    }
}

/// Sums each flank from its far end. The sum never falls below zero, which drops any far part that
/// would lower the score.
#[inline(always)]
fn inwards(edge_bonus: u8, score: impl Fn(usize) -> i32) -> i32 {
    // A zero that the compiler cannot see keeps the floor to one conditional move.
    let zero = black_box(0);
    let floored = |sum: i32| select_unpredictable(sum < 0, zero, sum);
    let (mut left, mut right) = (i32::from(edge_bonus), i32::from(edge_bonus));
    for first in (0..SEGMENT_FLANK).step_by(8) {
        for column in first..first + 8 {
            left = floored(left + score(column));
            right = floored(right + score(2 * SEGMENT_FLANK - 1 - column));
        }
    }
    left + right
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::protein::tests::with_relatives;
    use crate::seed::xdrop::xdrop_ungapped;

    #[test]
    fn the_best_segment_is_that_with_the_best_ends() {
        with_relatives(
            (1, 8),
            (9, 200),
            |_| {},
            |batch, block| {
                let whole = batch.whole();
                let rows: Vec<_> = (0..whole.length()).map(|at| *whole.row(at)).collect();
                let by_position = Profile {
                    rows: &rows,
                    by_position: true,
                    ..whole
                };
                for (profile, edge_bonus) in [(whole, 0), (whole, 5), (by_position, 3)] {
                    let segments = Segments::new(profile, 3);
                    let subjects =
                        (SEGMENT_FLANK..block.letters.len() - 2 * SEGMENT_FLANK).step_by(7);
                    for (query, subject) in
                        (SEGMENT_FLANK..whole.length() - 2 * SEGMENT_FLANK).zip(subjects)
                    {
                        let score = |at: usize| {
                            profile.score(
                                query + 1 + at - SEGMENT_FLANK,
                                block.letters[subject + 1 + at - SEGMENT_FLANK],
                            )
                        };
                        let segment = |start: usize, end: usize| {
                            let open_ends =
                                i32::from(start == 0) + i32::from(end == 2 * SEGMENT_FLANK);
                            (start..end).map(score).sum::<i32>() + open_ends * i32::from(edge_bonus)
                        };
                        let left = (0..=SEGMENT_FLANK)
                            .map(|start| segment(start, SEGMENT_FLANK))
                            .max()
                            .unwrap();
                        let right = (SEGMENT_FLANK..=2 * SEGMENT_FLANK)
                            .map(|end| segment(SEGMENT_FLANK, end))
                            .max()
                            .unwrap();
                        let stretch = segments.stretch(query, &block.letters, subject);
                        assert_eq!(segments.best(&stretch, edge_bonus), left + right);

                        let xdrop = 10 + 60 * i32::from(edge_bonus);
                        let columns =
                            (0..).map(|at| profile.score(query + at, block.letters[subject + at]));
                        let (length, gain, stop) = xdrop_ungapped(columns, 0, xdrop, i32::MIN);
                        let far = segments.extend_far(query, &block.letters, subject, xdrop);
                        assert_eq!(
                            (far.end - query, far.gain, Some(far.explored - query)),
                            (length, gain, stop)
                        );
                    }
                }
            },
        );
    }
}
