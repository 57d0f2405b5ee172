//! The window test for many hits of one word at once. For each query position that hits the word,
//! one shuffle and one add score a column of as many hits as a vector has bytes.

use super::classes::{CLASSES, ClassRow};
use super::positions::Group;
use super::rule::{LONGEST_INDEXED, ProteinRule, WordHit, biased};
use super::windows::{Columns, MOST_LANES};
use crate::runtime::cache::prefetch;
use crate::tuning::WINDOW_FLANK;
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Simd, i8x16, prelude::*};
use std::hint::black_box;

/// The vectors of subjects that share one look-up of a query's row.
const DEPTH: usize = 8;

/// The most positions that one [`WordBucket`] takes.
#[inline(always)]
pub(super) fn lanes<S: Simd>(_: S) -> usize {
    MOST_LANES.min(DEPTH * S::i8s::LEN)
}

/// A query position that hits a word, counted from the start of its page, and the score that the
/// flanks must add to that of the word.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct QueryPosition(u32);

impl QueryPosition {
    #[inline(always)]
    pub fn new(offset: u32, needed: u8) -> Self {
        Self(offset << 8 | u32::from(needed))
    }

    #[inline(always)]
    pub fn offset(self) -> usize {
        self.0 as usize >> 8
    }

    #[inline(always)]
    pub fn needed(self) -> u8 {
        self.0 as u8
    }

    #[inline(always)]
    pub fn less(self, score: i8) -> Self {
        Self::new(self.0 >> 8, self.needed().saturating_sub_signed(score))
    }
}

/// For each of some query positions, the lanes that have passed, 64 to a mask.
pub(super) struct Log([[u64; MASKS]; LOGGED]);

const MASKS: usize = MOST_LANES / 64;
/// A log holds as many query positions as let one byte number their masks.
const LOGGED: usize = 256 / MASKS;

impl Log {
    pub fn new() -> Self {
        Self([[0; _]; _])
    }
}

/// Some positions of one subject word, and the query positions that hit it.
pub(super) struct WordBucket<'a> {
    pub rule: &'a ProteinRule<'a>,
    pub windows: &'a [u8],
    /// Where the query positions and the subject positions count from.
    pub origin: (usize, usize),
    pub query_positions: &'a [QueryPosition],
    pub subject_positions: Group<'a>,
    /// The subject positions of the next bucket, to be fetched meanwhile.
    pub upcoming: &'a [u32],
}

impl WordBucket<'_> {
    /// Appends the hits that pass the window test, and a few more whose windows cross a border.
    #[inline(always)]
    pub fn score<S: Simd>(
        &self,
        simd: S,
        (columns, log): &mut (Columns, Log),
        hits: &mut Vec<WordHit>,
    ) {
        columns.fill(simd, self.windows, self.subject_positions.padded);
        match self.subject_positions.count.div_ceil(S::i8s::LEN) {
            1 => self.score_columns::<S, 1>(simd, columns, log, hits),
            2 => self.score_columns::<S, 2>(simd, columns, log, hits),
            3 => self.score_columns::<S, 3>(simd, columns, log, hits),
            _ if S::i8s::LEN > 32 => self.score_columns::<S, 4>(simd, columns, log, hits),
            4 => self.score_columns::<S, 4>(simd, columns, log, hits),
            5 => self.score_columns::<S, 5>(simd, columns, log, hits),
            6 => self.score_columns::<S, 6>(simd, columns, log, hits),
            7 => self.score_columns::<S, 7>(simd, columns, log, hits),
            _ => self.score_columns::<S, DEPTH>(simd, columns, log, hits),
        }
    }

    #[inline(always)]
    fn score_columns<S: Simd, const VECTORS: usize>(
        &self,
        simd: S,
        columns: &Columns,
        log: &mut Log,
        hits: &mut Vec<WordHit>,
    ) {
        let rule = self.rule;
        if rule.profile.by_position {
            self.score_rows::<S, VECTORS, _>(simd, columns, &rule.class_rows, |row| row, log, hits);
        } else {
            let rows = &rule.class_rows.as_flattened()[..8 * 255 + CLASSES];
            let row = |&key: &u8| {
                rows[8 * usize::from(key)..]
                    .first_chunk()
                    .expect("any key fits")
            };
            self.score_rows::<S, VECTORS, _>(simd, columns, &rule.doubled_letters, row, log, hits);
        }
    }

    /// Each position of the queries has a key, which gives its `row` of scores.
    #[inline(always)]
    fn score_rows<'r, S: Simd, const VECTORS: usize, Key>(
        &self,
        simd: S,
        columns: &Columns,
        keys: &'r [Key],
        row: impl Fn(&'r Key) -> &'r ClassRow + Copy,
        log: &mut Log,
        hits: &mut Vec<WordHit>,
    ) {
        let (keys, size) = (
            &keys[self.origin.0 - WINDOW_FLANK..],
            self.rule.indexed.size.min(LONGEST_INDEXED),
        );
        let edge_bonus = S::i8s::splat(simd, biased(self.rule.window_edge_bonus));
        // The next windows are fetched a few at a time, while these are scored.
        let share = self
            .upcoming
            .len()
            .div_ceil(8 * self.query_positions.len())
            .max(1);
        let mut upcoming = self.upcoming.as_chunks::<8>().0.chunks(share);
        // A count that the compiler cannot see: unrolled, the flanks' sums would leave the registers.
        let rounds = black_box(WINDOW_FLANK / 4 - 1) % (WINDOW_FLANK / 4) + 1;
        let fetch = |query_position: &QueryPosition| {
            prefetch(keys, query_position.offset());
            prefetch(keys, query_position.offset() + 2 * WINDOW_FLANK + size - 1);
        };
        let mut later = self.query_positions.iter();
        later.by_ref().take(2 * DEPTH / VECTORS).for_each(fetch);
        for query_positions in self.query_positions.chunks(LOGGED) {
            for (query_position, masks) in query_positions.iter().zip(&mut log.0) {
                later.next().into_iter().for_each(fetch);
                for subject_positions in upcoming.next().unwrap_or_default() {
                    for &place in subject_positions {
                        prefetch(self.windows, place as usize);
                        prefetch(self.windows, place as usize + WINDOW_FLANK - 1);
                    }
                }
                let keys = &keys
                    [query_position.offset()..query_position.offset() + 2 * WINDOW_FLANK + size];
                let sides = [&keys[..WINDOW_FLANK], &keys[WINDOW_FLANK + size..]];
                // Without `black_box`, the compiler would copy all the columns out of this loop.
                let gains: [_; VECTORS] =
                    gains(simd, black_box(columns), sides, row, edge_bonus, rounds);
                for (mask, gains) in masks.iter_mut().zip(gains.chunks(64 / S::u8s::LEN)) {
                    let mut lanes = 0;
                    for (vector, gain) in gains.iter().enumerate() {
                        lanes |= gain.simd_ge(query_position.needed()).to_bitmask()
                            << (vector * S::u8s::LEN);
                    }
                    *mask = lanes;
                }
            }
            self.note(
                query_positions,
                log,
                (VECTORS * S::u8s::LEN).div_ceil(64),
                hits,
            );
        }
    }

    /// Appends the hits in the first `masks` of each query position. Whether a lane passes cannot
    /// be predicted, so no branch depends on it: each round takes one lane of every mask that has
    /// any.
    #[inline(always)]
    fn note(
        &self,
        query_positions: &[QueryPosition],
        log: &mut Log,
        masks: usize,
        hits: &mut Vec<WordHit>,
    ) {
        let subject_positions = &self.subject_positions.padded[..self.subject_positions.count];
        let (mut open, mut count) = ([0_u8; 256], 0);
        for (query_position, own) in log.0[..query_positions.len()].iter().enumerate() {
            for (index, &mask) in (query_position * MASKS..).zip(&own[..masks]) {
                open[count % 256] = index as u8;
                count += usize::from(mask != 0);
            }
        }
        let log = log.0.as_flattened_mut();
        while count > 0 {
            for at in 0..std::mem::take(&mut count).min(256) {
                let index = usize::from(open[at]);
                let lane = index % MASKS * 64 + log[index].trailing_zeros() as usize;
                if let Some(&place) = subject_positions.get(lane) {
                    let query = self.origin.0 + query_positions[index / MASKS].offset();
                    hits.push(WordHit::new(query, self.origin.1 + place as usize));
                }
                log[index] &= log[index] - 1;
                open[count % 256] = index as u8;
                count += usize::from(log[index] != 0);
            }
        }
    }
}

/// In every lane, the most that the two flanks add to the word's score. Each is summed towards
/// the word in `rounds` of four columns, and saturation drops whatever far end would not pay.
#[inline(always)]
fn gains<'r, S: Simd, const VECTORS: usize, Key>(
    simd: S,
    Columns([before, after]): &Columns,
    [left, right]: [&'r [Key]; 2],
    row: impl Fn(&'r Key) -> &'r ClassRow,
    edge_bonus: S::i8s,
    rounds: usize,
) -> [S::u8s; VECTORS] {
    let (mut lefts, mut rights) = ([edge_bonus; VECTORS], [edge_bonus; VECTORS]);
    let (left, right) = ((left, before), (right, after));
    let from_end = |round: usize| [WINDOW_FLANK - 2 - 4 * round, WINDOW_FLANK - 4 - 4 * round];
    // Both sides at once keep the processor busier, if there are registers for all their sums.
    let is_joint = VECTORS <= 6;
    for round in 0..rounds {
        add_four(simd, &mut lefts, left, [4 * round, 4 * round + 2], &row);
        if is_joint {
            add_four(simd, &mut rights, right, from_end(round), &row);
        }
    }
    for round in (0..rounds).filter(|_| !is_joint) {
        add_four(simd, &mut rights, right, from_end(round), &row);
    }
    let mut gains = [S::u8s::splat(simd, 0); VECTORS];
    for vector in 0..VECTORS {
        let (left, right): (S::u8s, S::u8s) = (lefts[vector].bitcast(), rights[vector].bitcast());
        gains[vector] = (left ^ 0x80).saturating_add(right ^ 0x80);
    }
    gains
}

/// Adds the two pairs of columns that start at `firsts`. More pipes can add within a pair, where
/// nothing overflows, than can saturate.
#[inline(always)]
fn add_four<'r, S: Simd, Key>(
    simd: S,
    sums: &mut [S::i8s],
    (keys, classes): (&'r [Key], &[[u8; MOST_LANES]; WINDOW_FLANK]),
    firsts: [usize; 2],
    row: impl Fn(&'r Key) -> &'r ClassRow,
) {
    for first in firsts {
        let one = S::i8s::block_splat(i8x16::from_slice(simd, row(&keys[first])));
        let other = S::i8s::block_splat(i8x16::from_slice(simd, row(&keys[first + 1])));
        for (vector, sum) in sums.iter_mut().enumerate() {
            let lanes = vector * S::u8s::LEN..(vector + 1) * S::u8s::LEN;
            let here = S::u8s::from_slice(simd, &classes[first][lanes.clone()]);
            let next = S::u8s::from_slice(simd, &classes[first + 1][lanes]);
            let pair = one.swizzle_dyn_within_blocks(here) + other.swizzle_dyn_within_blocks(next);
            *sum = sum.saturating_add(pair);
        }
    }
}
