//! Finds the promising hits of a few queries, by scoring every diagonal.
//!
//! Sorting a block by word costs more than a short query repays. Here the queries fit the vector
//! registers, and two subject letters at a time advance all their diagonals by two columns. Only
//! round the rare cells that reach the bar are words looked for.
//!
//! A segment may have to grow by a column at either end to fill its pairs. No column costs more
//! here than the credit for an open end, where it never has to, so one bar allows for both.

use super::rule::{MOST_HITS, Rule, WordHit, biased};
use super::segment::{ARM, REACH};
use super::words::{number_words, word_count};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, Simd, dispatch, prelude::*};
use karlin_core::alphabet::protein::LETTERS;
use karlin_stats::{Frequencies, ScoreDistribution, Series};
use std::ops::Range;

/// The registers for running sums. With fewer, each step would wait for the one before. With more,
/// sorting the subjects by word is quicker.
const SHALLOWEST: usize = 3;
const DEEPEST: usize = 8;

/// The steps between two looks at the best sum.
const GROUP: usize = 4;

/// The sweep stops at each cell that reaches the bar, and suits up to this many for a subject letter.
const MOST_PEAKS: f64 = 0.004;

/// Pairs of query positions in stripes: lane `l` of register `r` is pair `l * depth + r`.
pub(super) struct Sweep {
    level: Level,
    /// Whole contexts.
    queries: Range<usize>,
    depth: usize,
    bar: u8,
    /// For each word of two subject letters, `depth` vectors of scores.
    scores: Vec<Line>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([i8; 64]);

fn lanes<S: Simd>(_: S) -> usize {
    S::i8s::LEN
}

/// A column's score, but never below minus `credit`.
fn column(rule: &Rule, position: usize, letter: usize, credit: u8) -> i32 {
    let last = rule.bars.len() - 1;
    let score = rule.profile.score(position.min(last), letter as u8);
    score.max(-i32::from(credit))
}

impl Sweep {
    /// Whether few cells of these `queries` reach the bar against random letters.
    pub fn has_few_peaks(rule: &Rule, queries: Range<usize>, background: &Frequencies) -> bool {
        let (bar, credit) = rule.least_segment(queries.clone());
        let cells = queries.clone().flat_map(|position| {
            let score = move |(letter, share)| (column(rule, position, letter, credit), share);
            background.0.iter().copied().enumerate().map(score)
        });
        let law = ScoreDistribution::from_weights(cells).gumbel(Series::Short);
        law.is_ok_and(|law| law.evalue(bar.into(), queries.len() as f64) < MOST_PEAKS)
    }

    /// None if the `queries` do not fit the registers, or a pair's score does not fit a byte.
    pub fn new(level: Level, rule: &Rule, queries: Range<usize>) -> Option<Self> {
        let lanes = dispatch!(level, simd => lanes(simd));
        let depth = (SHALLOWEST..=DEEPEST).find(|depth| queries.len() <= 2 * lanes * depth)?;
        let (bar, credit) = rule.least_segment(queries.clone());
        let pair = |index: usize| index % lanes * depth + index / lanes;
        let mut scores = vec![Line::zeroed(); (word_count(2) * depth * lanes).div_ceil(64)];
        let rows = bytemuck::cast_slice_mut(&mut scores).chunks_mut(depth * lanes);
        for (word, row) in (0..word_count(2)).zip(rows) {
            for (index, score) in row.iter_mut().enumerate() {
                let position = queries.start + 2 * pair(index);
                let first = column(rule, position, word / LETTERS.len(), credit);
                let second = column(rule, position + 1, word % LETTERS.len(), credit);
                *score = i8::try_from((first + second).max(-128)).ok()?;
            }
        }
        Some(Self {
            level,
            queries,
            depth,
            bar,
            scores,
        })
    }

    /// Appends every promising hit on `subjects`, some of them twice.
    pub fn find(
        &self,
        rule: &Rule,
        letters: &[u8],
        subjects: Range<usize>,
        hits: &mut Vec<WordHit>,
    ) {
        // In stretches, which bound the list of peaks.
        const STRETCH: usize = 1 << 15;
        for start in subjects.clone().step_by(STRETCH) {
            if hits.len() <= MOST_HITS {
                self.find_in(
                    rule,
                    letters,
                    start..subjects.end.min(start + STRETCH),
                    hits,
                );
            }
        }
    }

    fn find_in(
        &self,
        rule: &Rule,
        letters: &[u8],
        subjects: Range<usize>,
        hits: &mut Vec<WordHit>,
    ) {
        let columns = subjects.start - ARM..subjects.end + REACH;
        let mut test = |query: usize, subject: usize| {
            if subjects.contains(&subject)
                && rule.is_indexed_hit(query, letters, subject)
                && rule.is_promising(query, letters, subject)
            {
                hits.push(WordHit::new(query, subject));
            }
        };
        let mut peaks = Vec::new();
        let found = &mut peaks;
        dispatch!(self.level, simd => match self.depth {
            SHALLOWEST => self.peaks::<_, SHALLOWEST>(simd, letters, columns, found),
            4 => self.peaks::<_, 4>(simd, letters, columns, found),
            5 => self.peaks::<_, 5>(simd, letters, columns, found),
            6 => self.peaks::<_, 6>(simd, letters, columns, found),
            7 => self.peaks::<_, 7>(simd, letters, columns, found),
            _ => self.peaks::<_, DEEPEST>(simd, letters, columns, found),
        });
        peaks.sort_unstable();
        for peaks in peaks.chunk_by(|one, other| one.diagonal() == other.diagonal()) {
            let mut unseen = self.queries.start;
            for peak in peaks {
                let first = unseen.max(peak.query().saturating_sub(REACH));
                unseen = unseen.max((peak.query() + 1).min(self.queries.end));
                for query in first..unseen {
                    test(query, (peak.subject() + query).wrapping_sub(peak.query()));
                }
            }
        }
    }

    /// Appends the last cells of the pairs in which a gap-free segment reaches the bar.
    #[inline(always)]
    fn peaks<S: Simd, const DEPTH: usize>(
        &self,
        simd: S,
        letters: &[u8],
        columns: Range<usize>,
        peaks: &mut Vec<WordHit>,
    ) {
        const RUN: usize = 64 * GROUP;
        let floor = S::i8s::splat(simd, biased(0));
        let too_low = S::i8s::splat(simd, biased(self.bar - 1));
        let scores = &bytemuck::cast_slice(&self.scores)[..word_count(2) * DEPTH * S::i8s::LEN];
        // The diagonals whose pairs start at even columns, and at odd ones.
        let (mut even, mut odd) = ([floor; DEPTH], [floor; DEPTH]);
        let mut run = [0; RUN];
        for start in columns.clone().step_by(RUN) {
            let words = &mut run[..RUN.min(columns.end - start).next_multiple_of(2 * GROUP)];
            number_words(&letters[start..], 2, words);
            for (index, group) in words.as_chunks::<{ 2 * GROUP }>().0.iter().enumerate() {
                let (before, mut best) = ((even, odd), [floor; 2]);
                for step in 0..GROUP {
                    advance(simd, &mut even, scores, group[2 * step]);
                    advance(simd, &mut odd, scores, group[2 * step + 1]);
                    for register in 0..DEPTH {
                        best = [best[0].max(even[register]), best[1].max(odd[register])];
                    }
                }
                if best[0].max(best[1]).simd_gt(too_low).any_true() {
                    let first = start + 2 * GROUP * index;
                    self.locate(simd, before.0, (group, first), peaks);
                    self.locate(simd, before.1, (&group[1..], first + 1), peaks);
                }
            }
        }
    }

    /// Goes over a group of words again, from the sums before it, and notes its cells. Apart, so
    /// that the sweep keeps its registers.
    #[cold]
    #[inline(never)]
    fn locate<S: Simd, const DEPTH: usize>(
        &self,
        simd: S,
        mut sums: [S::i8s; DEPTH],
        (group, first): (&[u32], usize),
        peaks: &mut Vec<WordHit>,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                let too_low = S::i8s::splat(simd, biased(self.bar - 1));
                for (step, &word) in group.iter().enumerate().step_by(2) {
                    advance(simd, &mut sums, bytemuck::cast_slice(&self.scores), word);
                    for (register, sum) in sums.iter().enumerate() {
                        let mut lanes = sum.simd_gt(too_low).to_bitmask();
                        while lanes != 0 {
                            let lane = lanes.trailing_zeros() as usize;
                            let query = self.queries.start + 2 * (lane * DEPTH + register) + 1;
                            let subject = first + step + 1;
                            peaks.push(WordHit::new(query, subject));
                            // What saturation cut off may pay for a word further on.
                            if sum[lane] == i8::MAX {
                                peaks.push(WordHit::new(query + ARM, subject + ARM));
                            }
                            lanes &= lanes - 1;
                        }
                    }
                }
            },
        );
    }
}

/// Moves every diagonal on to its next pair, and adds what that scores against the subject `word`.
#[inline(always)]
fn advance<S: Simd>(simd: S, sums: &mut [S::i8s], scores: &[i8], word: u32) {
    let width = sums.len() * S::i8s::LEN;
    let row = &scores[word as usize * width..][..width];
    let mut entering = sums[sums.len() - 1].shift_elements_right::<1>(biased(0));
    for (sum, scores) in sums.iter_mut().zip(row.chunks_exact(S::i8s::LEN)) {
        let moved = entering.saturating_add(S::i8s::from_slice(simd, scores));
        entering = std::mem::replace(sum, moved);
    }
}
