//! Finds the promising hits of many queries, as a join on words.
//!
//! Both sides are sorted by word. The windows round a word's places in the subjects are
//! transposed into columns. For each query position that hits the word, one shuffle and one
//! saturating add then score a column of as many hits as a vector has bytes.

use super::classes::{ClassRow, Classes};
use super::rule::{LEAD, MOST_HITS, Rule, WINDOW, WordHit, biased, is_checked};
use super::words::{ByWord, Neighbourhood, Sorted, WORDS, number_words};
use crate::memory::{Table, prefetch};
use fearless_simd::{Level, Simd, dispatch, i8x16, prelude::*, u8x16, u8x32};
use karlin_core::alphabet::CODES;
use std::ops::Range;

/// The vectors of subjects that share one look-up of a query's row.
const DEPTH: usize = 4;
const MOST_LANES: usize = 64 * DEPTH;

/// A byte holds the classes of two letters this far apart, so a window is this many bytes.
const HALF: usize = WINDOW / 2;

/// Below this many letters, a page's hits are few enough to list position by position.
const SHORT_PAGE: usize = 1 << 17;

/// The places of subject words, counted from the first, ready to be joined.
///
/// They are sorted in two rounds, each of which writes to few enough places to stay in the cache:
/// here by their first letter, and by the rest when the join gets to that letter.
#[derive(Default)]
pub(super) struct Subjects {
    /// The block's position of the first place.
    origin: usize,
    packed: Table<u8>,
    words: Table<u16>,
    /// Each place with the rest of its word, under its first letter.
    by_letter: Sorted<CODES>,
}

const REST_BITS: usize = 10;
const RESTS: usize = 1 << REST_BITS;

impl Subjects {
    pub const MOST: usize = 1 << (32 - REST_BITS);

    pub fn load(&mut self, level: Level, rule: &Rule, letters: &[u8], positions: Range<usize>) {
        assert!(positions.len() <= Self::MOST);
        self.origin = positions.start;
        // Room for the last window, and for one whole vector.
        let packed = self.packed.reuse(positions.len() + 32);
        let words = self.words.reuse(positions.len());
        dispatch!(level, simd => {
            pack(simd, &rule.classes, &letters[positions.start - LEAD..], packed);
            number_words(&letters[positions.start..], rule.indexed.size, words);
        });
        self.by_letter.fill(words, |place, word| {
            let entry = (place << REST_BITS) | (usize::from(word) % RESTS);
            (word >> REST_BITS, entry as u32)
        });
    }
}

#[inline(always)]
fn pack<S: Simd>(simd: S, classes: &Classes, letters: &[u8], packed: &mut [u8]) {
    let table = u8x32::from_slice(simd, &classes.of_letter);
    let last = packed.len() - 32;
    for start in (0..last).step_by(32).chain([last]) {
        let low = table.swizzle_dyn(u8x32::from_slice(simd, &letters[start..][..32]));
        let high = table.swizzle_dyn(u8x32::from_slice(simd, &letters[start + HALF..][..32]));
        (low | high << 4).store_slice(&mut packed[start..][..32]);
    }
}

/// The query positions of one page, under the subject words that they hit.
pub(super) struct Join {
    /// The positions of each query word, so that a long page lists each neighbourhood once.
    /// None for a short page, or one with scores by position.
    positions: Option<ByWord>,
    /// For each subject word, the query words or positions that it hits.
    neighbours: ByWord,
}

/// The classes in each column of some windows, a window to a lane.
#[repr(align(64))]
struct Columns([[u8; MOST_LANES]; WINDOW]);

/// One word's part of a join.
struct Meeting<'a> {
    rule: &'a Rule<'a>,
    /// The windows of all places, and the block's position of the first place.
    packed: &'a [u8],
    origin: usize,
    /// The query positions that hit the word.
    partners: &'a [u32],
    /// The places of all words with its first letter.
    places: &'a [u32],
}

impl Join {
    pub fn new(rule: &Rule, page: Range<usize>) -> Self {
        let mut words = vec![0; page.len()];
        number_words(
            &rule.profile.letters[page.start..],
            rule.indexed.size,
            &mut words,
        );
        let starts = words.iter().copied().zip(page.start as u32..);
        let starts = starts.filter(|&(_, position)| rule.bars[position as usize] > 0);

        let mut pairs = Vec::new();
        let neighbourhood = Neighbourhood::new(rule.indexed, rule.profile);
        let mut add = |position: u32, key: u32| {
            neighbourhood.at(position as usize, |word| pairs.push((word, key)));
        };
        let positions = if rule.profile.by_position || page.len() < SHORT_PAGE {
            starts.for_each(|(_, position)| add(position, position));
            None
        } else {
            let mut positions = ByWord::default();
            positions.fill(&starts.collect::<Vec<_>>(), |_, start| start);
            for word in 0..WORDS {
                positions
                    .get(word)
                    .iter()
                    .take(1)
                    .for_each(|&first| add(first, word as u32));
            }
            Some(positions)
        };
        let mut neighbours = ByWord::default();
        neighbours.fill(&pairs, |_, pair| pair);
        Self {
            positions,
            neighbours,
        }
    }

    /// Appends every promising hit on `subjects`, and a few more whose windows cross a border.
    pub fn find(&self, level: Level, rule: &Rule, subjects: &Subjects, hits: &mut Vec<WordHit>) {
        let mut columns = Box::new(Columns([[0; _]; _]));
        let (mut sorted, mut partners) = (Sorted::<RESTS>::default(), Vec::new());
        for letter in 0..CODES {
            let entries = subjects.by_letter.get(letter);
            sorted.fill(entries, |_, entry| (entry as u16, entry >> REST_BITS));
            for rest in (0..RESTS).filter(|&rest| !sorted.range(rest).is_empty()) {
                let partners = self.partners(letter << REST_BITS | rest, &mut partners);
                if !partners.is_empty() {
                    let meeting = Meeting {
                        rule,
                        packed: &subjects.packed,
                        origin: subjects.origin,
                        partners,
                        places: sorted.values(),
                    };
                    dispatch!(level, simd => meeting.score(simd, sorted.range(rest), &mut columns, hits));
                }
            }
        }
    }

    fn partners<'a>(&'a self, word: usize, list: &'a mut Vec<u32>) -> &'a [u32] {
        let Some(positions) = &self.positions else {
            return self.neighbours.get(word);
        };
        list.clear();
        for &query_word in self.neighbours.get(word) {
            list.extend_from_slice(positions.get(query_word as usize));
        }
        list
    }
}

impl Meeting<'_> {
    #[inline(always)]
    fn score<S: Simd>(
        &self,
        simd: S,
        places: Range<usize>,
        columns: &mut Columns,
        hits: &mut Vec<WordHit>,
    ) {
        let all = self.places;
        // Five vectors go quicker as three and two than as four and one.
        let vectors = places.len().div_ceil(S::i8s::LEN);
        let step = vectors.div_ceil(vectors.div_ceil(DEPTH)) * S::i8s::LEN;
        for start in places.clone().step_by(step) {
            if hits.len() > MOST_HITS {
                return;
            }
            let (places, upcoming) = all[start..].split_at((places.end - start).min(step));
            let upcoming = &upcoming[..upcoming.len().min(DEPTH * S::i8s::LEN)];
            transpose(simd, self.packed, places, columns);
            match places.len().div_ceil(S::i8s::LEN) {
                1 => self.score_columns::<S, 1>(simd, places, upcoming, columns, hits),
                2 => self.score_columns::<S, 2>(simd, places, upcoming, columns, hits),
                3 => self.score_columns::<S, 3>(simd, places, upcoming, columns, hits),
                _ => self.score_columns::<S, DEPTH>(simd, places, upcoming, columns, hits),
            }
        }
    }

    #[inline(always)]
    fn score_columns<S: Simd, const VECTORS: usize>(
        &self,
        simd: S,
        places: &[u32],
        upcoming: &[u32],
        columns: &Columns,
        hits: &mut Vec<WordHit>,
    ) {
        let (profile, rows) = (&self.rule.profile, &self.rule.class_rows);
        // The next windows are fetched a few at a time, while these are scored.
        let mut upcoming = upcoming.chunks(upcoming.len() / self.partners.len() + 1);
        for &partner in self.partners {
            for &place in upcoming.next().unwrap_or_default() {
                prefetch(self.packed, place as usize);
                prefetch(self.packed, place as usize + HALF - 1);
            }
            let first = partner as usize - LEAD;
            let credit = self.rule.credit_at(partner as usize).cast_signed();
            let best: [_; VECTORS] = if profile.by_position {
                let rows = &rows[first..][..WINDOW];
                best_segments(simd, columns, credit, |column| &rows[column])
            } else {
                let (letters, rows) = (&profile.letters[first..][..WINDOW], &rows[..256]);
                best_segments(simd, columns, credit, |column| {
                    &rows[usize::from(letters[column])]
                })
            };
            let below_bar = S::i8s::splat(simd, biased(self.rule.bars[partner as usize] - 1));
            let mut any = below_bar;
            for best in best {
                any = any.max(best);
            }
            if any.simd_gt(below_bar).any_true() {
                for (best, places) in best.into_iter().zip(places.chunks(S::i8s::LEN)) {
                    let mut passed = best.simd_gt(below_bar).to_bitmask();
                    while let Some(&place) = places.get(passed.trailing_zeros() as usize) {
                        let subject = self.origin + place as usize;
                        hits.push(WordHit::new(partner as usize, subject));
                        passed &= passed - 1;
                    }
                }
            }
        }
    }
}

/// Fills a lane of the columns from each window.
#[inline(always)]
fn transpose<S: Simd>(simd: S, packed: &[u8], places: &[u32], columns: &mut Columns) {
    for (square, places) in places.chunks(16).enumerate() {
        let mut windows = [&[0; HALF]; 16];
        for (window, &place) in windows.iter_mut().zip(places) {
            *window = packed[place as usize..].first_chunk().unwrap_or(window);
        }
        let (mut first, mut last) = ([u8x16::splat(simd, 0); 16], [u8x16::splat(simd, 0); 16]);
        for (row, window) in first.iter_mut().zip(windows) {
            *row = u8x16::from_slice(simd, &window[..16]);
        }
        for (column, bytes) in columns.0.iter_mut().zip(transposed(first)) {
            bytes.store_slice(&mut column[16 * square..][..16]);
        }
        // The second square overlaps the first, and only its last columns are new.
        for (row, window) in last.iter_mut().zip(windows) {
            *row = u8x16::from_slice(simd, &window[HALF - 16..]);
        }
        for (column, bytes) in columns.0[16..HALF]
            .iter_mut()
            .zip(&transposed(last)[32 - HALF..])
        {
            bytes.store_slice(&mut column[16 * square..][..16]);
        }
    }
    for start in (0..places.len()).step_by(S::u8s::LEN) {
        for column in 0..HALF {
            let both = S::u8s::from_slice(simd, &columns.0[column][start..][..S::u8s::LEN]);
            (both & 15).store_slice(&mut columns.0[column][start..][..S::u8s::LEN]);
            (both >> 4).store_slice(&mut columns.0[HALF + column][start..][..S::u8s::LEN]);
        }
    }
}

/// Four perfect shuffles of its rows transpose a square of 16.
#[inline(always)]
fn transposed<S: Simd>(square: [u8x16<S>; 16]) -> [u8x16<S>; 16] {
    #[inline(always)]
    fn shuffled<S: Simd>(rows: [u8x16<S>; 16]) -> [u8x16<S>; 16] {
        let mut next = rows;
        for row in 0..8 {
            (next[2 * row], next[2 * row + 1]) = rows[row].interleave(rows[row + 8]);
        }
        next
    }
    shuffled(shuffled(shuffled(shuffled(square))))
}

/// The window test's score, for one query position against every lane.
#[inline(always)]
fn best_segments<'r, S: Simd, const VECTORS: usize>(
    simd: S,
    columns: &Columns,
    credit: i8,
    row: impl Fn(usize) -> &'r ClassRow,
) -> [S::i8s; VECTORS] {
    let mut sums = [S::i8s::splat(simd, biased(0)); VECTORS];
    for pair in 0..LEAD / 2 + 1 {
        add_column(simd, &mut sums, row(2 * pair), &columns.0[2 * pair]);
        add_column(simd, &mut sums, row(2 * pair + 1), &columns.0[2 * pair + 1]);
    }
    const _: () = assert!(is_checked(LEAD + 1) && is_checked(WINDOW - 1));
    let mut best = sums;
    for pair in 1..(WINDOW - LEAD) / 2 {
        let column = LEAD + 2 * pair;
        add_column(simd, &mut sums, row(column), &columns.0[column]);
        add_column(simd, &mut sums, row(column + 1), &columns.0[column + 1]);
        for (best, sum) in best.iter_mut().zip(sums) {
            *best = best.max(sum);
        }
    }
    for (best, sum) in best.iter_mut().zip(sums) {
        *best = best.max(sum.saturating_add(credit));
    }
    best
}

#[inline(always)]
fn add_column<S: Simd>(simd: S, sums: &mut [S::i8s], row: &ClassRow, classes: &[u8; MOST_LANES]) {
    let row = S::i8s::block_splat(i8x16::from_slice(simd, row));
    for (sum, classes) in sums.iter_mut().zip(classes.chunks_exact(S::u8s::LEN)) {
        *sum = sum.saturating_add(row.swizzle_dyn_within_blocks(S::u8s::from_slice(simd, classes)));
    }
}
