//! Finds the word hits of a few queries by scoring every diagonal. Sorting a block by word costs
//! more than a short query repays. Here the queries fit the vector registers, and two subject
//! letters at a time advance all their diagonals by two columns. Words are looked for only before
//! the rare cells that may end an HSP.

use super::rule::{LONGEST_INDEXED, ProteinRule, WordHit, biased};
use super::words::{number_words, word_count};
use crate::prepare::batch::{Batch, Context};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, Simd, dispatch, prelude::*};
use karlin_core::alphabet::protein::LETTERS;
use karlin_core::scoring::Profile;
use karlin_core::simd::byte_lanes;
use karlin_stats::{ScoreDistribution, Series};
use std::f64::consts::LN_2;
use std::ops::Range;

/// The registers for running sums. With fewer, each step would wait for the one before. With more,
/// sorting the subjects by word is quicker.
const SHALLOWEST: usize = 2;
const DEEPEST: usize = 8;

/// The steps between two looks at the best sum.
const GROUP: usize = 4;

/// The sweep stops at each cell that reaches its cutoff. It pays only if there are at most this
/// many such cells for each subject letter.
const MOST_PEAKS: f64 = 0.004;

/// An HSP may need a column more at either end to fill its pairs. So no column costs more than this
/// here, and the sweep's cutoff is lower by twice as much.
const DEAREST_BITS: f64 = 1.4;

/// Pairs of query positions in stripes: lane `l` of register `r` is pair `l * depth + r`.
pub(super) struct Sweep {
    level: Level,
    pub queries: Range<usize>,
    depth: usize,
    /// The least score of an HSP, and the most that it falls from one of its cells to an earlier
    /// one.
    cutoff: i32,
    fall: i32,
    dearest: i32,
    /// For each word of two subject letters, `depth` vectors of scores.
    scores: Vec<Line>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([i8; 64]);

impl Sweep {
    /// None if the `contexts` do not fit the registers, or their scores do not fit bytes.
    pub fn new(level: Level, batch: &Batch, contexts: &[Context]) -> Option<Self> {
        let queries = contexts.first()?.range.start..contexts.last()?.range.end;
        let lanes = byte_lanes(level);
        let depth = (SHALLOWEST..=DEEPEST).find(|depth| queries.len() <= 2 * lanes * depth)?;
        let cutoffs = || contexts.iter().map(|context| &context.cutoffs);
        let cutoff = cutoffs().map(|cutoffs| cutoffs.ungapped).min()?;
        let xdrop = cutoffs().map(|cutoffs| cutoffs.xdrop_ungapped).max()?;
        // An HSP may fall by the X-drop once on each side of its word.
        let fall = xdrop.saturating_mul(2);
        // Beyond this, a sum that has saturated could fall below the cutoff within an HSP.
        if cutoff.saturating_add(fall) > 255 {
            return None;
        }
        let dearest = (DEAREST_BITS * LN_2 / batch.plan.scheme.ideal.lambda).round() as i32;
        let sweep = Self {
            level,
            queries,
            depth,
            cutoff,
            fall,
            dearest: dearest.min(cutoff / 3),
            scores: Vec::new(),
        };
        let mut scores = vec![Line::zeroed(); (word_count(2) * depth * lanes).div_ceil(64)];
        let rows = bytemuck::cast_slice_mut(&mut scores).chunks_mut(depth * lanes);
        let profile = batch.whole();
        for (word, row) in (0..word_count(2)).zip(rows) {
            for (index, score) in row.iter_mut().enumerate() {
                let position = sweep.queries.start + 2 * (index % lanes * depth + index / lanes);
                let first = sweep.column(&profile, position, word / LETTERS.len());
                let second = sweep.column(&profile, position + 1, word % LETTERS.len());
                *score = i8::try_from(first + second).ok()?;
            }
        }
        Some(Self { scores, ..sweep })
    }

    fn column(&self, profile: &Profile, position: usize, letter: usize) -> i32 {
        let score = profile.score(position.min(self.queries.end), letter as u8);
        score.max(-self.dearest)
    }

    fn window_cutoff(&self) -> u8 {
        (self.cutoff - 2 * self.dearest) as u8
    }

    /// Whether few cells reach the cutoff against random letters.
    pub fn has_few_peaks(&self, batch: &Batch) -> bool {
        let (profile, background) = (&batch.whole(), &batch.plan.scheme.background().0);
        let cells = self.queries.clone().flat_map(|position| {
            let score = move |(letter, &share)| (self.column(profile, position, letter), share);
            background.iter().enumerate().map(score)
        });
        let gumbel = ScoreDistribution::from_weights(cells).gumbel(Series::Short);
        gumbel.is_ok_and(|gumbel| {
            gumbel.evalue(self.window_cutoff().into(), self.queries.len() as f64) < MOST_PEAKS
        })
    }

    /// Appends the hits on `subjects` that pass the prefilters and extend to an HSP, some of them
    /// twice. It may stop once there are over `limit`.
    pub fn find(
        &self,
        rule: &ProteinRule,
        letters: &[u8],
        subjects: Range<usize>,
        limit: usize,
        hits: &mut Vec<WordHit>,
    ) {
        // Working in stretches bounds the list of peaks.
        const STRETCH: usize = 1 << 16;
        for start in subjects.clone().step_by(STRETCH) {
            if hits.len() <= limit {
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
        rule: &ProteinRule,
        letters: &[u8],
        subjects: Range<usize>,
        hits: &mut Vec<WordHit>,
    ) {
        // An HSP is no longer than the queries, and ends before the block's padding.
        let (reach, last) = (self.queries.len() + 1, letters.len() - 4 * GROUP);
        let columns = subjects.start.saturating_sub(reach)..last.min(subjects.end + reach);
        let mut peaks = Vec::new();
        let found = &mut peaks;
        dispatch!(self.level, simd => match self.depth {
            SHALLOWEST => self.peaks::<_, SHALLOWEST>(simd, letters, columns, found),
            3 => self.peaks::<_, 3>(simd, letters, columns, found),
            4 => self.peaks::<_, 4>(simd, letters, columns, found),
            5 => self.peaks::<_, 5>(simd, letters, columns, found),
            6 => self.peaks::<_, 6>(simd, letters, columns, found),
            7 => self.peaks::<_, 7>(simd, letters, columns, found),
            _ => self.peaks::<_, DEEPEST>(simd, letters, columns, found),
        });
        peaks.sort_unstable();
        let is_run = |one: &WordHit, next: &WordHit| {
            one.diagonal() == next.diagonal() && next.query() == one.query() + 2
        };
        for run in peaks.chunk_by(is_run) {
            let shift = run[0].subject().wrapping_sub(run[0].query());
            let ends = run[0].query() - 1..run[run.len() - 1].query() + 1;
            for query in self.words_of_hsps(&rule.profile, letters, shift, ends) {
                let subject = query.wrapping_add(shift);
                if subjects.contains(&subject)
                    && rule.is_indexed_hit(query, letters, subject)
                    && rule.passes_prefilters(query, letters, subject)
                {
                    hits.push(WordHit::new(query, subject));
                }
            }
        }
    }

    /// Where the words start of any HSPs whose last columns are among `ends`, on a diagonal.
    fn words_of_hsps(
        &self,
        profile: &Profile,
        letters: &[u8],
        shift: usize,
        ends: Range<usize>,
    ) -> Range<usize> {
        let end = ends.end.min(self.queries.end);
        let (mut sum, mut best, mut first) = (0, 0, usize::MAX);
        for position in (self.queries.start..end).rev() {
            // A run of stored subjects has no padding before it.
            let Some(&letter) = letters.get(position.wrapping_add(shift)) else {
                break;
            };
            sum += profile.score(position, letter);
            first = if sum >= self.cutoff { position } else { first };
            if position >= ends.start {
                sum = sum.max(0);
                best = sum;
            }
            best = best.max(sum);
            if best - sum > self.fall {
                break;
            }
        }
        // A word may start just outside its HSP.
        first
            .saturating_sub(LONGEST_INDEXED)
            .max(self.queries.start)..self.queries.end.min(end + 1)
    }

    /// Appends the last cells of the pairs in which a gap-free segment reaches the cutoff.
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
        let too_low = S::i8s::splat(simd, biased(self.window_cutoff() - 1));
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
                let too_low = S::i8s::splat(simd, biased(self.window_cutoff() - 1));
                for (step, &word) in group.iter().enumerate().step_by(2) {
                    advance(simd, &mut sums, bytemuck::cast_slice(&self.scores), word);
                    for (register, sum) in sums.iter().enumerate() {
                        let mut lanes = sum.simd_gt(too_low).to_bitmask();
                        while lanes != 0 {
                            let lane = lanes.trailing_zeros() as usize;
                            let query = self.queries.start + 2 * (lane * DEPTH + register) + 1;
                            let subject = first + step + 1;
                            peaks.push(WordHit::new(query, subject));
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
