//! Finds the promising hits of a few queries, by scoring every diagonal.
//!
//! Sorting a block by word costs more than a short query repays. Here the query is cut into
//! strips that fit the vector registers, and each subject letter advances all of a strip's
//! diagonals. Only round the rare cells that reach the bar are words looked for.

use super::rule::{MOST_HITS, Rule, WordHit, biased};
use super::segment::ARM;
use fearless_simd::{Level, Simd, dispatch, prelude::*};
use karlin_core::alphabet::{CODES, protein::GAP};
use std::ops::{Range, RangeInclusive};

/// The registers that a strip may use for its running sums.
const DEPTHS: RangeInclusive<usize> = 4..=DEEPEST;
const DEEPEST: usize = 10;

/// Query positions in stripes: in lane `l`, phase `t` is position `start + l * depth + t`.
///
/// Register `r` is at phase `r + step`. After `depth` steps every diagonal has reached the next
/// lane, and the registers shift.
struct Strip {
    start: usize,
    depth: usize,
    /// The query positions whose hits this strip answers for.
    words: Range<usize>,
    bar: u8,
    /// Vectors of scores, by subject letter and then by `2 * depth` phases.
    scores: Vec<Line>,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line([i8; 64]);

/// The scores of one subject letter, and what follows them.
type Phases = [Line; 2 * DEEPEST];

pub(super) struct Sweep {
    level: Level,
    strips: Vec<Strip>,
}

fn lanes<S: Simd>(_: S) -> usize {
    S::i8s::LEN
}

impl Sweep {
    /// Past this many query letters, sorting the subjects by word is quicker.
    pub fn most_letters(level: Level) -> usize {
        15 * dispatch!(level, simd => lanes(simd))
    }

    pub fn new(level: Level, rule: &Rule, queries: Range<usize>) -> Self {
        let lanes = dispatch!(level, simd => lanes(simd));
        let is_word = |&position: &usize| rule.bars[position] > 0;
        let mut strips = Vec::new();
        let mut next = queries.start;
        while let Some(first) = (next..queries.end).find(is_word) {
            // Diagonals enter over the first `depth` positions. Borders need no window.
            let is_border = |&position: &usize| rule.profile.letters[position] == GAP;
            let from = (first - ARM..first)
                .rfind(is_border)
                .map_or(first - ARM, |at| at + 1);
            let words_end = |depth: usize| {
                let end = (from + 1 - depth + lanes * depth).min(rule.bars.len());
                let windowed = end - (rule.segments.reach() - 1);
                (windowed..end)
                    .rfind(is_border)
                    .unwrap_or(windowed)
                    .min(queries.end)
            };
            let fits = |&depth: &usize| words_end(depth) == queries.end;
            let depth = DEPTHS.clone().find(fits).unwrap_or(DEEPEST);
            next = words_end(depth);
            strips.push(Strip::new(
                rule,
                from + 1 - depth,
                depth,
                lanes,
                first..next,
            ));
        }
        Self { level, strips }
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
        let columns = subjects.start - ARM..subjects.end + rule.segments.reach();
        let mut test = |query: usize, subject: usize| {
            if subjects.contains(&subject)
                && rule.is_indexed_hit(query, letters, subject)
                && rule.is_promising(query, letters, subject)
            {
                hits.push(WordHit::new(query, subject));
            }
        };
        let mut peaks = Vec::new();
        for strip in &self.strips {
            peaks.clear();
            let (columns, found) = (columns.clone(), &mut peaks);
            dispatch!(self.level, simd => match strip.depth {
                4 => strip.peaks::<_, 4>(simd, letters, columns, found),
                5 => strip.peaks::<_, 5>(simd, letters, columns, found),
                6 => strip.peaks::<_, 6>(simd, letters, columns, found),
                7 => strip.peaks::<_, 7>(simd, letters, columns, found),
                8 => strip.peaks::<_, 8>(simd, letters, columns, found),
                9 => strip.peaks::<_, 9>(simd, letters, columns, found),
                _ => strip.peaks::<_, DEEPEST>(simd, letters, columns, found),
            });
            peaks.sort_unstable();
            for peaks in peaks.chunk_by(|one, other| one.diagonal() == other.diagonal()) {
                let mut unseen = strip.words.start;
                for peak in peaks {
                    let first = unseen.max(peak.query().saturating_sub(rule.segments.reach()));
                    unseen = unseen.max((peak.query() + 1).min(strip.words.end));
                    for query in first..unseen {
                        test(query, (peak.subject() + query).wrapping_sub(peak.query()));
                    }
                }
            }
        }
    }
}

impl Strip {
    fn new(rule: &Rule, start: usize, depth: usize, lanes: usize, words: Range<usize>) -> Self {
        let mut scores =
            vec![Line([i8::MIN; 64]); CODES * (2 * depth * lanes).div_ceil(64) + 2 * DEEPEST];
        let phases = (2 * depth * lanes).next_multiple_of(64) / lanes;
        for index in 0..CODES * phases * lanes {
            let (vector, lane) = (index / lanes, index % lanes);
            let (letter, phase) = (vector / phases, vector % phases);
            let position = start + lane * depth + phase;
            if position < rule.bars.len() {
                scores[index / 64].0[index % 64] =
                    rule.profile.score(position, letter as u8).max(-128) as i8;
            }
        }
        let bar = rule.least_segment(words.clone());
        Self {
            start,
            depth,
            words,
            bar,
            scores,
        }
    }

    /// Appends the cells in which a gap-free segment reaches the bar.
    #[inline(always)]
    fn peaks<S: Simd, const DEPTH: usize>(
        &self,
        simd: S,
        letters: &[u8],
        columns: Range<usize>,
        peaks: &mut Vec<WordHit>,
    ) {
        let floor = S::i8s::splat(simd, biased(0));
        let too_low = S::i8s::splat(simd, biased(self.bar - 1));
        // Looked up, not computed: the compiler would compute the addresses in vectors.
        let by_letter: [_; 256] =
            std::array::from_fn(|letter| self.scores_of::<S>(letter as u8, DEPTH));
        let padded = &letters[columns.start..][..columns.len().next_multiple_of(DEPTH)];
        let mut sums = [floor; DEPTH];
        for (index, group) in padded.as_chunks::<DEPTH>().0.iter().enumerate() {
            let before = sums;
            let mut best = [floor; 2];
            for (step, &letter) in group.iter().enumerate() {
                for (register, sum) in sums.iter_mut().enumerate() {
                    *sum = sum.saturating_add(phase(
                        simd,
                        by_letter[usize::from(letter)],
                        register + step,
                    ));
                    best[register % 2] = best[register % 2].max(*sum);
                }
            }
            if best[0].max(best[1]).simd_gt(too_low).any_true() {
                let first = columns.start + index * DEPTH;
                self.locate(simd, &before, (group, first), peaks);
            }
            for sum in &mut sums {
                *sum = sum.shift_elements_right::<1>(biased(0));
            }
        }
    }

    /// Goes over a group of letters again, from the sums before it, and notes its cells. Apart, so
    /// that the sweep keeps its registers.
    #[cold]
    #[inline(never)]
    fn locate<S: Simd>(
        &self,
        simd: S,
        sums: &[S::i8s],
        (group, first): (&[u8], usize),
        peaks: &mut Vec<WordHit>,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                let too_low = S::i8s::splat(simd, biased(self.bar - 1));
                for (register, mut sum) in sums.iter().copied().enumerate() {
                    for (step, &letter) in group.iter().enumerate() {
                        let scores = self.scores_of::<S>(letter, self.depth);
                        sum = sum.saturating_add(phase(simd, scores, register + step));
                        let mut lanes = sum.simd_gt(too_low).to_bitmask();
                        while lanes != 0 {
                            let lane = lanes.trailing_zeros() as usize;
                            let query = self.start + lane * self.depth + register + step;
                            peaks.push(WordHit::new(query, first + step));
                            // What saturation cut off may pay for a word further on.
                            if sum[lane] == i8::MAX {
                                peaks.push(WordHit::new(query + ARM, first + step + ARM));
                            }
                            lanes &= lanes - 1;
                        }
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn scores_of<S: Simd>(&self, letter: u8, depth: usize) -> &Phases {
        let first = usize::from(letter) % CODES * (2 * depth * S::i8s::LEN).div_ceil(64);
        self.scores[first..]
            .first_chunk()
            .expect("the scores are padded")
    }
}

#[inline(always)]
fn phase<S: Simd>(simd: S, scores: &Phases, phase: usize) -> S::i8s {
    let byte = phase * S::i8s::LEN;
    S::i8s::from_slice(simd, &scores[byte / 64].0[byte % 64..][..S::i8s::LEN])
}
