//! Finds the promising hits of many queries, as a join on words.
//!
//! Both sides are sorted by word. For one subject word, 32 of the query positions that hit it
//! make a *tile*: the vector of their scores for each column of the window and each subject
//! letter. One load and one saturating add then score a column of 32 hits.

use super::rule::{BORDER, LEAD, Rule, WINDOW, WordHit, biased, is_checked, narrow};
use super::words::{ByWord, Neighbourhood, WORDS, words_at};
use fearless_simd::{Level, Simd, dispatch, i8x32, prelude::*, u8x16, u8x32};
use karlin_core::Molecule::Protein;
use karlin_core::alphabet::CODES;
use std::ops::Range;

/// The same on every instruction set: a wider tile would not fit the first-level cache.
const LANES: usize = 32;

/// Subject letters in the order of a tile's rows. Common letters share cache lines.
const ROWS: &[u8; 28] = b"LAGVESIKRDTPNQFYMHCW*X-BZUOJ";

/// A subject letter is held as its row's offset in this unit, which an address can scale by.
const UNIT: usize = 8;
const COLUMN_BYTES: usize = ROWS.len() * LANES;

/// The spare bytes keep any `u8` offset in bounds, so the kernel needs no checks.
#[repr(align(64))]
struct Tile([i8; WINDOW * COLUMN_BYTES + 256 * UNIT]);

type Window = [u8; WINDOW];

pub(super) struct Join {
    /// The query positions at which each word starts.
    positions: ByWord,
    /// The query words that each subject word hits.
    neighbours: ByWord,
    /// For each row of a tile, its letter's scores against every query letter.
    scores: [[u8; CODES]; ROWS.len()],
    /// For each subject letter, its row's offset.
    offsets: [u8; CODES],
}

/// A thread's memory for joins.
pub(super) struct Scratch {
    tile: Box<Tile>,
    lanes: Vec<u32>,
    windows: Vec<Window>,
}

impl Default for Scratch {
    fn default() -> Self {
        Self {
            tile: Box::new(Tile([BORDER; _])),
            lanes: Vec::new(),
            windows: Vec::new(),
        }
    }
}

impl Join {
    pub fn new(rule: &Rule, queries: Range<usize>) -> Self {
        let mut join = Self {
            positions: ByWord::default(),
            neighbours: ByWord::default(),
            scores: [[0; CODES]; _],
            offsets: [0; CODES],
        };
        let words = words_at(rule.profile.letters, queries, rule.indexed.size);
        join.positions
            .fill(words.filter(|&(_, position)| rule.bars[position as usize] > 0));

        let neighbourhood = Neighbourhood::new(rule.indexed, rule.profile.rows);
        let mut pairs = Vec::new();
        for word in (0..WORDS).filter(|&word| !join.positions.get(word).is_empty()) {
            neighbourhood.of(word, |subject_word| {
                pairs.push([subject_word as u16, word as u16])
            });
        }
        join.neighbours.fill(
            pairs
                .iter()
                .map(|&[subject, query]| (subject.into(), query.into())),
        );

        for (row, letter) in Protein
            .encode(ROWS)
            .into_iter()
            .map(usize::from)
            .enumerate()
        {
            let score = |query: usize| narrow(rule.profile.rows[query][letter].into());
            join.scores[row] = std::array::from_fn(|query| score(query).cast_unsigned());
            join.offsets[letter] = (row * LANES / UNIT) as u8;
        }
        join
    }

    /// Appends every promising hit on the subject positions in `sorted`, and a few more.
    pub fn find(
        &self,
        level: Level,
        rule: &Rule,
        (letters, sorted): (&[u8], &ByWord),
        scratch: &mut Scratch,
        hits: &mut Vec<WordHit>,
    ) {
        for word in 0..WORDS {
            let subjects = sorted.get(word);
            if subjects.is_empty() {
                continue;
            }
            scratch.lanes.clear();
            for &query_word in self.neighbours.get(word) {
                scratch
                    .lanes
                    .extend_from_slice(self.positions.get(query_word as usize));
            }
            if !scratch.lanes.is_empty() {
                dispatch!(level, simd => self.find_word(simd, rule, letters, subjects, scratch, hits));
            }
        }
    }

    #[inline(always)]
    fn find_word<S: Simd>(
        &self,
        simd: S,
        rule: &Rule,
        letters: &[u8],
        subjects: &[u32],
        scratch: &mut Scratch,
        hits: &mut Vec<WordHit>,
    ) {
        let Scratch {
            tile,
            lanes,
            windows,
        } = scratch;
        let (windows, rows_used) = self.gather(simd, letters, subjects, windows);
        for queries in lanes.chunks(LANES) {
            self.fill_tile(simd, rule.profile.letters, queries, rows_used, tile);
            let bar = |lane: usize| queries.get(lane).map(|&query| rule.bars[query as usize]);
            let below_bar = i8x32::from_fn(simd, |lane| {
                bar(lane).map_or(i8::MAX, |bar| biased(bar - 1))
            });
            for (index, two) in windows.as_chunks::<2>().0.iter().enumerate() {
                let best = best_segments(simd, tile, two);
                if best[0].max(best[1]).simd_gt(below_bar).any_true() {
                    for (best, &subject) in best.iter().zip(&subjects[2 * index..]) {
                        let mut passed = best.simd_gt(below_bar).to_bitmask();
                        while passed != 0 {
                            let query = queries[passed.trailing_zeros() as usize];
                            hits.push(WordHit::new(query as usize, subject as usize));
                            passed &= passed - 1;
                        }
                    }
                }
            }
        }
    }

    /// Copies the windows side by side as row offsets, an even number of them, and says how many
    /// rows they reach.
    #[inline(always)]
    fn gather<'w, S: Simd>(
        &self,
        simd: S,
        letters: &[u8],
        subjects: &[u32],
        windows: &'w mut Vec<Window>,
    ) -> (&'w [Window], usize) {
        let count = subjects.len().next_multiple_of(2);
        windows.resize(windows.len().max(count), [0; WINDOW]);
        let offsets = u8x32::from_slice(simd, &self.offsets);
        let mut largest = u8x32::splat(simd, 0);
        for (window, &subject) in windows.iter_mut().zip(subjects) {
            let source = &letters[subject as usize - LEAD..][..WINDOW];
            for start in [0, WINDOW - 32] {
                let part = offsets.swizzle_dyn(u8x32::from_slice(simd, &source[start..][..32]));
                part.store_slice(&mut window[start..][..32]);
                largest = largest.max(part);
            }
        }
        (
            &windows[..count],
            usize::from(largest.reduce_max()) * UNIT / LANES + 1,
        )
    }

    #[inline(always)]
    fn fill_tile<S: Simd>(
        &self,
        simd: S,
        letters: &[u8],
        queries: &[u32],
        rows: usize,
        tile: &mut Tile,
    ) {
        let columns = transposed_windows(simd, letters, queries);
        for (row, scores) in self.scores[..rows].iter().enumerate() {
            let scores = u8x32::from_slice(simd, scores);
            let places = tile.0.as_chunks_mut::<COLUMN_BYTES>().0.iter_mut();
            for (column, place) in columns.iter().zip(places) {
                let vector = scores.swizzle_dyn(u8x32::from_slice(simd, column));
                vector
                    .cast_signed()
                    .store_slice(&mut place[row * LANES..][..LANES]);
            }
        }
    }
}

/// For each column of the window, the letter of each query. Spare lanes hold borders.
#[inline(always)]
fn transposed_windows<S: Simd>(simd: S, letters: &[u8], queries: &[u32]) -> [[u8; LANES]; WINDOW] {
    let mut columns = [[0; LANES]; WINDOW];
    for first_lane in (0..queries.len()).step_by(16) {
        for first_column in (0..WINDOW).step_by(16) {
            let mut square = [u8x16::splat(simd, 0); 16];
            for (row, &query) in square.iter_mut().zip(&queries[first_lane..]) {
                let start = query as usize - LEAD + first_column;
                *row = u8x16::from_slice(simd, &letters[start..][..16]);
            }
            // Four perfect shuffles of the rows transpose a square of 16.
            for _ in 0..4 {
                let before = square;
                for row in 0..8 {
                    (square[2 * row], square[2 * row + 1]) =
                        before[row].interleave(before[row + 8]);
                }
            }
            for (row, column) in square.iter().zip(&mut columns[first_column..]) {
                row.store_slice(&mut column[first_lane..][..16]);
            }
        }
    }
    columns
}

/// The window test of a tile against two subjects, whose chains of additions overlap in time.
#[inline(always)]
fn best_segments<S: Simd>(simd: S, tile: &Tile, windows: &[Window; 2]) -> [i8x32<S>; 2] {
    let mut sums = [i8x32::splat(simd, biased(0)); 2];
    let mut best = sums;
    macro_rules! columns {
        ($($first:literal)*) => {$(
            for column in $first..$first + 4 {
                for side in 0..2 {
                    let start = column * COLUMN_BYTES + usize::from(windows[side][column]) * UNIT;
                    let scores = i8x32::from_slice(simd, &tile.0[start..start + LANES]);
                    sums[side] = sums[side].saturating_add(scores);
                    if is_checked(column) {
                        best[side] = best[side].max(sums[side]);
                    }
                }
            }
        )*};
    }
    // The compiler unrolls loops of four, but not one over the whole window.
    const _: () = assert!(WINDOW == 48);
    columns!(0 4 8 12 16 20 24 28 32 36 40 44);
    best
}
