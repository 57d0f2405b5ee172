//! Finds the promising hits of a few queries, by scoring every diagonal.
//!
//! Sorting a block by word costs more than a short query repays. Here the query is cut into
//! bands that fit the vector registers, and each subject letter advances all of a band's
//! diagonals. Only round the rare cells that reach the bar are words looked for.

use super::rule::{LEAD, MOST_HITS, Rule, WINDOW, WordHit, biased};
use fearless_simd::{Level, Simd, dispatch, prelude::*};
use karlin_core::alphabet::{CODES, protein::GAP};
use std::ops::Range;

/// The registers that a band may use for its running sums.
const DEPTHS: [usize; 3] = [4, 8, 12];

/// Query positions in stripes: in lane `l`, phase `t` is position `start + l * depth + t`.
///
/// Register `r` is at phase `r + step`. After `depth` steps every diagonal has reached the next
/// lane, and the registers shift.
struct Band {
    start: usize,
    depth: usize,
    /// The query positions whose hits this band answers for.
    words: Range<usize>,
    bar: u8,
    /// Vectors of scores, by subject letter and then by `2 * depth` phases.
    scores: Vec<Line>,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line([i8; 64]);

pub(super) struct Sweep {
    level: Level,
    bands: Vec<Band>,
}

fn lanes<S: Simd>(_: S) -> usize {
    S::i8s::LEN
}

impl Sweep {
    pub fn new(level: Level, rule: &Rule, queries: Range<usize>) -> Self {
        let lanes = dispatch!(level, simd => lanes(simd));
        let is_word = |&position: &usize| rule.bars[position] > 0;
        let mut bands = Vec::new();
        let mut next = queries.start;
        while let Some(first) = (next..queries.end).find(is_word) {
            // Diagonals enter over the first `depth` positions. Borders need no window.
            let is_border = |&position: &usize| rule.profile.letters[position] == GAP;
            let from = (first - LEAD..first)
                .rfind(is_border)
                .map_or(first - LEAD, |at| at + 1);
            let words_end = |depth: usize| {
                let end = (from + 1 - depth + lanes * depth).min(rule.bars.len());
                let windowed = end - (WINDOW - LEAD - 1);
                (windowed..end)
                    .rfind(is_border)
                    .unwrap_or(windowed)
                    .min(queries.end)
            };
            let fits = |&depth: &usize| words_end(depth) == queries.end;
            let depth = DEPTHS.into_iter().find(fits).unwrap_or(DEPTHS[2]);
            next = words_end(depth);
            bands.push(Band::new(rule, from + 1 - depth, depth, lanes, first..next));
        }
        Self { level, bands }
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
        const STRETCH: usize = 1 << 13;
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
        let columns = subjects.start - LEAD..subjects.end + WINDOW - LEAD;
        let mut test = |query: usize, subject: usize| {
            if subjects.contains(&subject)
                && rule.is_indexed_hit(query, letters, subject)
                && rule.is_promising(query, letters, subject)
            {
                hits.push(WordHit::new(query, subject));
            }
        };
        let mut peaks = Vec::new();
        for band in &self.bands {
            peaks.clear();
            let note = &mut |cell: WordHit, is_peak: bool| {
                // Short of the bar, only a window that ends here can pass, on its credit.
                let word = |position: usize| position.saturating_sub(WINDOW - LEAD - 1);
                let (query, subject) = (word(cell.query()), word(cell.subject()));
                if is_peak {
                    peaks.push(cell);
                } else if band.words.contains(&query) {
                    test(query, subject);
                }
            };
            let (columns, credit) = (columns.clone(), rule.credit.min(band.bar / 2));
            dispatch!(self.level, simd => match band.depth {
                4 => band.peaks::<_, 4>(simd, letters, columns, credit, note),
                8 => band.peaks::<_, 8>(simd, letters, columns, credit, note),
                _ => band.peaks::<_, 12>(simd, letters, columns, credit, note),
            });
            peaks.sort_unstable();
            for peaks in peaks.chunk_by(|one, other| one.diagonal() == other.diagonal()) {
                let mut unseen = band.words.start;
                for peak in peaks {
                    let first = unseen.max(peak.query().saturating_sub(WINDOW - LEAD));
                    unseen = unseen.max(peak.query().min(band.words.end));
                    for query in first..unseen {
                        test(query, (peak.subject() + query).wrapping_sub(peak.query()));
                    }
                }
            }
        }
    }
}

impl Band {
    fn new(rule: &Rule, start: usize, depth: usize, lanes: usize, words: Range<usize>) -> Self {
        let mut scores = vec![Line([i8::MIN; 64]); CODES * 2 * depth * lanes / 64];
        for index in 0..CODES * 2 * depth * lanes {
            let (vector, lane) = (index / lanes, index % lanes);
            let (letter, phase) = (vector / (2 * depth), vector % (2 * depth));
            let position = start + lane * depth + phase;
            if position < rule.bars.len() {
                scores[index / 64].0[index % 64] = rule.class_score(position, letter as u8);
            }
        }
        let bars = rule.bars[words.clone()].iter().filter(|&&bar| bar > 0);
        let bar = bars.min().copied().unwrap_or(u8::MAX);
        Self {
            start,
            depth,
            words,
            bar,
            scores,
        }
    }

    /// Notes the cells in which a gap-free segment comes within `credit` of the bar, and whether
    /// it reaches it.
    #[inline(always)]
    fn peaks<S: Simd, const DEPTH: usize>(
        &self,
        simd: S,
        letters: &[u8],
        columns: Range<usize>,
        credit: u8,
        note: &mut dyn FnMut(WordHit, bool),
    ) {
        let floor = S::i8s::splat(simd, biased(0));
        let below_bar = S::i8s::splat(simd, biased(self.bar - 1));
        let too_low = below_bar.saturating_sub(credit.cast_signed());
        let scores = &self.scores[..CODES * 2 * DEPTH * S::i8s::LEN / 64];
        let vector = |letter: u8, phase: usize| {
            let letter = usize::from(letter) % CODES * (2 * DEPTH * S::i8s::LEN / 64);
            let byte = phase * S::i8s::LEN;
            S::i8s::from_slice(
                simd,
                &scores[letter + byte / 64].0[byte % 64..][..S::i8s::LEN],
            )
        };
        let padded = &letters[columns.start..][..columns.len().next_multiple_of(DEPTH)];
        let mut sums = [floor; DEPTH];
        for (index, group) in padded.as_chunks::<DEPTH>().0.iter().enumerate() {
            let before = sums;
            let mut best = [floor; 2];
            for (step, &letter) in group.iter().enumerate() {
                for (register, sum) in sums.iter_mut().enumerate() {
                    *sum = sum.saturating_add(vector(letter, register + step));
                    best[register % 2] = best[register % 2].max(*sum);
                }
            }
            if best[0].max(best[1]).simd_gt(too_low).any_true() {
                // Go over the group again, now noting where.
                for (register, mut sum) in before.into_iter().enumerate() {
                    for (step, &letter) in group.iter().enumerate() {
                        sum = sum.saturating_add(vector(letter, register + step));
                        let mut lanes = sum.simd_gt(too_low).to_bitmask();
                        while lanes != 0 {
                            let lane = lanes.trailing_zeros() as usize;
                            let query = self.start + lane * DEPTH + register + step;
                            let cell = WordHit::new(query, columns.start + index * DEPTH + step);
                            note(cell, sum.simd_gt(below_bar).to_bitmask() >> lane & 1 == 1);
                            lanes &= lanes - 1;
                        }
                    }
                }
            }
            for sum in &mut sums {
                *sum = sum.shift_elements_right::<1>(biased(0));
            }
        }
    }
}
