//! Tests whether a weak HSP has anything to gain from gaps. Most HSPs are chance, and an X-drop
//! extension takes some 200 rows to give up on one. This aligns a fixed stretch on each side within
//! a band of diagonals, both sides at once, with no branch. It costs a tenth as much.

use crate::tuning::{PROTEIN_BAND_DIAGONALS as DIAGONALS, PROTEIN_BAND_ROWS as ROWS};
use fearless_simd::{Level, Simd, dispatch, i8x16, i8x32, prelude::*, u8x16};
use karlin_core::alphabet::{CODES, protein::GAP};
use karlin_core::scoring::{GapCosts, Profile, Row};
use std::ops::Range;

/// The HSP's own diagonal.
const MIDDLE: usize = DIAGONALS / 2;

type ByteRow = [i8; CODES];

/// One side of an anchor, read away from it, with borders past the ends.
struct Side<'a> {
    rows: [&'a ByteRow; ROWS],
    subject: [u8; ROWS + DIAGONALS],
}

pub(super) struct BandedPrefilter {
    level: Level,
    /// The rows of the batch's profile.
    rows: Vec<ByteRow>,
    /// The cost of a gap's first letter, and of each further one.
    first: i8,
    further: i8,
    /// What is added to a side's score in the last row, since the alignment may gain beyond it.
    edge_bonus: i8,
}

impl BandedPrefilter {
    pub fn new(level: Level, rows: &[Row], gaps: GapCosts, edge_bonus: i32) -> Self {
        let byte = |score: i32| score.clamp(i8::MIN.into(), i8::MAX.into()) as i8;
        Self {
            level,
            rows: rows
                .iter()
                .map(|row| row.map(|score| byte(score.into())))
                .collect(),
            first: byte(gaps.open + gaps.extend),
            further: byte(gaps.extend),
            edge_bonus: byte(edge_bonus),
        }
    }

    /// The best score through the point before `anchor`, up to 127 a side. `query` is the
    /// context's place in the batch's `profile`.
    pub fn score(
        &self,
        profile: &Profile,
        query: &Range<usize>,
        subject: &[u8],
        anchor: (usize, usize),
    ) -> i32 {
        let sides = self.sides(profile, query, subject, anchor);
        dispatch!(self.level, simd => self.both(simd, &sides))
    }

    fn sides(
        &self,
        profile: &Profile,
        query: &Range<usize>,
        subject: &[u8],
        anchor: (usize, usize),
    ) -> [Side<'_>; 2] {
        let blank = || Side {
            rows: [&[i8::MIN; CODES]; ROWS],
            subject: [GAP; _],
        };
        let (mut left, mut right, origin) = (blank(), blank(), query.start + anchor.0);
        for (row, position) in left.rows.iter_mut().zip((query.start..origin).rev()) {
            *row = &self.rows[profile.key(position)];
        }
        for (row, position) in right.rows.iter_mut().zip(origin..query.end) {
            *row = &self.rows[profile.key(position)];
        }
        let (before, after) = subject.split_at(anchor.1);
        for (letter, &source) in left.subject[MIDDLE..].iter_mut().zip(before.iter().rev()) {
            *letter = source;
        }
        for (letter, &source) in right.subject[MIDDLE..].iter_mut().zip(after) {
            *letter = source;
        }
        [left, right]
    }

    /// A vector holds sixteen diagonals of each side, so no lane ever moves between its halves,
    /// which is slow.
    #[inline(always)]
    fn both<S: Simd>(&self, simd: S, [left, right]: &[Side; 2]) -> i32 {
        let lost = i8x32::splat(simd, i8::MIN);
        let start = [
            lost,
            i8x32::from_fn(simd, |lane| if lane % MIDDLE == 0 { 0 } else { i8::MIN }),
        ];
        let (mut scores, mut best, mut down) = (start, start[1], [lost; 2]);
        let cost = |letters: i8| self.further.saturating_mul(letters);
        // The better of each cell and of what reaches it from this many diagonals below.
        macro_rules! reach {
            ($own:expr, $from:expr, $by:literal, $cost:expr) => {{
                let (own, [low, high]) = ($own, $from);
                let moved = [
                    lost.slide_within_blocks::<{ 16 - $by }>(low),
                    low.slide_within_blocks::<{ 16 - $by }>(high),
                ];
                [
                    own[0].max(moved[0].saturating_sub($cost)),
                    own[1].max(moved[1].saturating_sub($cost)),
                ]
            }};
        }
        for pair in 0..ROWS / 2 {
            for row in [2 * pair, 2 * pair + 1] {
                let (one, other) = (left.rows[row], right.rows[row]);
                let first = i8x16::from_slice(simd, &one[..16])
                    .combine(i8x16::from_slice(simd, &other[..16]));
                let last = i8x16::from_slice(simd, &one[16..])
                    .combine(i8x16::from_slice(simd, &other[16..]));
                for half in 0..2 {
                    let opened = scores[half].saturating_sub(self.first);
                    down[half] = opened.max(down[half].saturating_sub(self.further));
                }
                down = [
                    down[0].slide_within_blocks::<1>(down[1]),
                    down[1].slide_within_blocks::<1>(lost),
                ];
                for half in 0..2 {
                    let column = row + half * MIDDLE;
                    let letters = u8x16::from_slice(simd, &left.subject[column..][..16])
                        .combine(u8x16::from_slice(simd, &right.subject[column..][..16]));
                    let (is_last, index) = (letters.cast_signed().simd_gt(15), letters & 15);
                    let pairs = is_last.select(
                        last.swizzle_dyn_within_blocks(index),
                        first.swizzle_dyn_within_blocks(index),
                    );
                    scores[half] = scores[half].saturating_add(pairs).max(down[half]);
                    best = best.max(scores[half]);
                }
            }
            // Gaps along a row take a scan, so only every second row has them.
            let mut across = reach!(scores, scores, 1, cost(1));
            across = reach!(across, across, 2, cost(2));
            across = reach!(across, across, 4, cost(4));
            across = reach!(across, across, 8, cost(8));
            scores = reach!(scores, across, 1, self.first);
        }
        let (left, right) = best
            .max(scores[0].max(scores[1]).saturating_add(self.edge_bonus))
            .split();
        i32::from(left.reduce_max()) + i32::from(right.reduce_max())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use karlin_core::scoring::Matrix;
    use rand_xoshiro::Xoshiro256PlusPlus;
    use rand_xoshiro::rand_core::{RngCore, SeedableRng};

    const EDGE_BONUS: i32 = 13;

    /// The plain twin, for one side.
    fn plain(side: &Side, gaps: GapCosts) -> i32 {
        let held = |score: i32| score.clamp(-128, 127);
        let (mut scores, mut down, mut best) = ([-128; DIAGONALS + 1], [-128; DIAGONALS + 1], 0);
        scores[MIDDLE] = 0;
        for (row, pairs) in side.rows.iter().enumerate() {
            for lane in 0..DIAGONALS {
                down[lane] = held((scores[lane + 1] - gaps.open).max(down[lane + 1]) - gaps.extend);
                let pair = i32::from(pairs[usize::from(side.subject[row + lane])]);
                scores[lane] = held(scores[lane] + pair).max(down[lane]);
                best = best.max(scores[lane]);
            }
            for lane in (0..DIAGONALS).rev().filter(|_| row % 2 == 1) {
                for length in 1..=lane.min(16) {
                    let across = scores[lane - length] - gaps.open - length as i32 * gaps.extend;
                    scores[lane] = scores[lane].max(across);
                }
            }
        }
        best.max(held(scores.into_iter().max().unwrap() + EDGE_BONUS))
    }

    #[test]
    fn the_kernel_equals_its_plain_twin() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut below = |limit: usize| random.next_u32() as usize % limit;
        let matrix = Matrix::builtin("BLOSUM62").unwrap();
        for _ in 0..300 {
            let query: Vec<_> = (0..1 + below(200)).map(|_| 1 + below(22) as u8).collect();
            let (mut subject, changed) = (vec![query[0]], 30 + below(60));
            for &letter in &query[1..] {
                let copies = [0, 3].get(below(30)).copied().unwrap_or(1);
                subject.extend((0..copies).map(|_| {
                    if below(100) < changed {
                        1 + below(22) as u8
                    } else {
                        letter
                    }
                }));
            }
            let anchor = below(query.len().min(subject.len()));
            let gaps = GapCosts {
                open: below(14) as i32,
                extend: 1 + below(3) as i32,
            };
            let (profile, whole) = (Profile::of_sequence(&query, &matrix), 0..query.len());
            for (name, level) in karlin_core::simd::available() {
                let prefilter = BandedPrefilter::new(level, &matrix.rows, gaps, EDGE_BONUS);
                let sides = prefilter.sides(&profile, &whole, &subject, (anchor, anchor));
                let expected: i32 = sides.iter().map(|side| plain(side, gaps)).sum();
                assert_eq!(
                    prefilter.score(&profile, &whole, &subject, (anchor, anchor)),
                    expected,
                    "{name}"
                );
            }
        }
    }
}
