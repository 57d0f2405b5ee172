//! The first test of an exact word's hits, with a hit in each byte of a vector. The bases on either
//! side of a hit's key show whether its run of matches can hold a word, and bound the score of its
//! extension. Every hit that the rule would keep passes, so the HSPs do not change.

use super::index::CHUNK;
use super::keys::Keys;
use crate::prepare::packed::{Bases, LOW_BITS, PackedBatch, SPAN};
use crate::runtime::cache::LOOKAHEAD;
use fearless_simd::{Simd, i8x16, prelude::*};

/// The bytes of each flank that are compared, four bases to a byte.
const BYTES: usize = SPAN / 4;
/// The hits whose flanks are read before any is tested.
const GROUP: usize = 256;
/// A packed batch of up to this size stays in the cache, and is not fetched ahead.
const CACHED_BYTES: usize = 1 << 17;

/// For each pattern of mismatches among four bases, their sum and the best sum on the way.
#[derive(Clone, Copy)]
struct Steps {
    total: [i8; 16],
    peak: [i8; 16],
}

impl Steps {
    /// The tables for going leftwards and for going rightwards.
    fn new(reward: i32, penalty: i32) -> [Self; 2] {
        // The bit of a pattern that stands for each base, in the order in which they are met.
        [[0, 2, 1, 3], [3, 1, 2, 0]].map(|bits| {
            let sums = |pattern: usize| {
                bits.into_iter().scan(0, move |sum, bit| {
                    *sum += [reward, penalty][pattern >> bit & 1];
                    Some((*sum).clamp(-128, 127) as i8)
                })
            };
            Self {
                total: std::array::from_fn(|pattern| sums(pattern).last().unwrap_or(0)),
                peak: std::array::from_fn(|pattern| sums(pattern).fold(0, i8::max)),
            }
        })
    }

    /// The best sum along some patterns, and how far below it the last sum lies.
    #[inline(always)]
    fn walk<S: Simd>(&self, simd: S, patterns: &[S::u8s]) -> (S::i8s, S::i8s) {
        let total = S::i8s::block_splat(i8x16::simd_from(simd, self.total));
        let peak = S::i8s::block_splat(i8x16::simd_from(simd, self.peak));
        let (mut best, mut sum) = (S::i8s::splat(simd, 0), S::i8s::splat(simd, 0));
        for &pattern in patterns {
            best = best.max(sum.saturating_add(peak.swizzle_dyn_within_blocks(pattern)));
            sum = sum.saturating_add(total.swizzle_dyn_within_blocks(pattern));
        }
        (best, best.saturating_sub(sum))
    }
}

/// The least score of an HSP, and the most that its extension may drop.
#[derive(Clone, Copy)]
pub(super) struct ScoreLimits {
    pub reward: i32,
    pub penalty: i32,
    pub cutoff: i32,
    pub xdrop: i32,
}

pub(super) struct FlankFilter {
    span: usize,
    /// Under these a mismatch ends all gain, so the best sum is the run of matches.
    run_steps: [Steps; 2],
    /// The matches that a word needs beside the key.
    run: usize,
    score_steps: [Steps; 2],
    /// The score that an HSP needs beside the key; 0 if a word is enough.
    needed: i8,
    xdrop: i8,
}

/// Scratch memory, which holds words of bases before and after keys.
pub(super) struct Flanks {
    /// Those of the subject, by the ordinal of their key.
    subject: Box<[[u64; 2]; CHUNK]>,
    /// The exclusive or of both sequences for each hit of a group.
    differences: Box<[[u64; GROUP]; 2]>,
}

impl Default for Flanks {
    fn default() -> Self {
        Self {
            subject: Box::new([[0; 2]; CHUNK]),
            differences: Box::new([[0; GROUP]; 2]),
        }
    }
}

impl Flanks {
    /// Sets the differences of the hits of `ordinals`. Later `positions` are fetched meanwhile, if
    /// `FETCH`. It is a function apart, so that its loop has the registers to itself.
    #[inline(never)]
    fn compare<S: Simd, const FETCH: bool>(
        &mut self,
        simd: S,
        query: Bases,
        span: usize,
        positions: &[u32],
        ordinals: &[u32],
    ) {
        let (subject, [before, after]) = (&*self.subject, &mut *self.differences);
        simd.vectorize(
            #[inline(always)]
            move || {
                let count = ordinals.len().min(positions.len()).min(GROUP);
                for index in 0..count {
                    if FETCH && let Some(&coming) = positions.get(index + LOOKAHEAD) {
                        query.prefetch((coming as usize).wrapping_sub(SPAN));
                        query.prefetch(coming as usize + 16 + SPAN);
                    }
                    let own = words_round(query, positions[index] as usize, span);
                    let other = subject[ordinals[index] as usize % CHUNK];
                    (before[index], after[index]) = (own[0] ^ other[0], own[1] ^ other[1]);
                }
            },
        );
    }
}

#[inline(always)]
fn words_round(bases: Bases, key: usize, span: usize) -> [u64; 2] {
    [bases.word_before(key), bases.word_at(key + span)]
}

impl FlankFilter {
    pub fn new(word_length: usize, keys: &Keys, limits: ScoreLimits) -> Self {
        let score_of = |matches: usize| (matches as i32).saturating_mul(limits.reward);
        // The sums are a bound only if four matches fit a byte.
        let needed = match score_of(word_length) < limits.cutoff && score_of(4) <= 127 {
            true => limits.cutoff - score_of(keys.span),
            false => 0,
        };
        Self {
            span: keys.span,
            run_steps: Steps::new(1, -128),
            run: (word_length - keys.span).min(4 * BYTES),
            score_steps: Steps::new(limits.reward, limits.penalty),
            needed: needed.min(127) as i8,
            xdrop: limits.xdrop.min(127) as i8,
        }
    }

    /// Notes the flanks of the subject's key of this ordinal, which starts at `position`.
    #[inline(always)]
    pub fn note(&self, subject: Bases, ordinal: u32, position: usize, flanks: &mut Flanks) {
        flanks.subject[ordinal as usize % CHUNK] = words_round(subject, position, self.span);
    }

    /// Hands `pass` the index of each hit that may give an HSP. A hit is a position of the batch
    /// and the ordinal of a key that has been noted.
    #[inline(always)]
    pub fn test<S: Simd>(
        &self,
        simd: S,
        batch: &PackedBatch,
        (positions, ordinals): (&[u32], &[u32]),
        flanks: &mut Flanks,
        mut pass: impl FnMut(usize),
    ) {
        let (query, lanes) = (batch.bases(), S::u8s::LEN);
        for first in (0..positions.len()).step_by(GROUP) {
            let (positions, ordinals) = (&positions[first..], &ordinals[first..]);
            let count = GROUP.min(positions.len());
            match query.0.len() > CACHED_BYTES {
                true => {
                    flanks.compare::<S, true>(simd, query, self.span, positions, &ordinals[..count])
                }
                false => flanks.compare::<S, false>(
                    simd,
                    query,
                    self.span,
                    positions,
                    &ordinals[..count],
                ),
            }
            let [before, after] = &mut *flanks.differences;
            if batch.has_ambiguous_letters() {
                for (index, &position) in positions[..count].iter().enumerate() {
                    if batch.is_near_ambiguity(position as usize) {
                        // An ambiguous letter scores no more than a match.
                        let marks = words_round(batch.marks(), position as usize, self.span);
                        before[index] &= !(3 * (marks[0] >> 1 & LOW_BITS));
                        after[index] &= !(3 * (marks[1] >> 1 & LOW_BITS));
                    }
                }
            }
            for start in (0..count).step_by(lanes) {
                let in_use = u64::MAX >> (64 - lanes.min(count - start));
                let sides = [&before[start..][..lanes], &after[start..][..lanes]];
                let mut passing = self.passing(simd, sides) & in_use;
                while passing != 0 {
                    pass(first + start + passing.trailing_zeros() as usize);
                    passing &= passing - 1;
                }
            }
        }
    }

    /// A bit for each hit whose flanks hold a word, and either make up the score or let an extension
    /// run on past them.
    #[inline(always)]
    fn passing<S: Simd>(&self, simd: S, sides: [&[u64]; 2]) -> u64 {
        let [left, right] = patterns(simd, sides);
        let bytes = self.run.div_ceil(4).min(BYTES);
        let (before, _) = self.run_steps[0].walk(simd, &left[..bytes]);
        let (after, _) = self.run_steps[1].walk(simd, &right[..bytes]);
        let holds_word = (before + after).simd_ge(self.run as i8);
        if self.needed == 0 {
            return holds_word.to_bitmask();
        }
        let (left_best, left_drop) = self.score_steps[0].walk(simd, &left);
        let (right_best, right_drop) = self.score_steps[1].walk(simd, &right);
        let scores = left_best.saturating_add(right_best).simd_ge(self.needed);
        let runs_on = left_drop.min(right_drop).simd_le(self.xdrop);
        (holds_word & (scores | runs_on)).to_bitmask()
    }
}

/// For each side, the patterns of mismatches in each of its bytes, going away from the key.
#[inline(always)]
fn patterns<S: Simd>(simd: S, [before, after]: [&[u64]; 2]) -> [[S::u8s; BYTES]; 2] {
    let (zero, words) = (S::u8s::splat(simd, 0), S::u64s::LEN);
    // A byte gets the pattern of the left flank in its low half, and of the right in its high half.
    let mut rows = [zero; 8];
    for (index, row) in rows.iter_mut().enumerate() {
        let left = S::u64s::from_slice(simd, &before[index * words..][..words]);
        let right = S::u64s::from_slice(simd, &after[index * words..][..words]);
        let (left, right) = (
            (left | left >> 1) & LOW_BITS,
            (right | right >> 1) & LOW_BITS,
        );
        const LOW_HALVES: u64 = 0x0f0f_0f0f_0f0f_0f0f;
        let both = (left | left >> 3) & LOW_HALVES | (right << 4 | right << 1) & !LOW_HALVES;
        *row = both.bitcast();
    }
    // Three rounds that part even bytes from odd ones leave byte `n` of every hit in row `n`.
    for _ in 0..3 {
        let old = rows;
        for row in 0..4 {
            (rows[row], rows[row + 4]) = old[2 * row].deinterleave(old[2 * row + 1]);
        }
    }
    let mut sides = [[zero; BYTES]; 2];
    for byte in 0..BYTES {
        (sides[0][byte], sides[1][byte]) = (rows[byte] & 15, rows[7 - byte] >> 4);
    }
    sides
}

#[cfg(test)]
mod tests {
    use super::*;
    use fearless_simd::dispatch;
    use rand_xoshiro::Xoshiro256PlusPlus;
    use rand_xoshiro::rand_core::{RngCore, SeedableRng};

    /// The plain twin, for one hit.
    fn passes(word_length: usize, span: usize, limits: ScoreLimits, sides: [u64; 2]) -> bool {
        let side = |shift: &dyn Fn(usize) -> usize, word: u64| {
            let matches: Vec<_> = (0..4 * BYTES)
                .map(|at| word >> shift(at) & 3 == 0)
                .collect();
            let (mut best, mut sum) = (0, 0);
            for &is_match in &matches {
                sum += if is_match {
                    limits.reward
                } else {
                    limits.penalty
                };
                best = best.max(sum);
            }
            let run = matches.iter().take_while(|&&is_match| is_match).count();
            (run, best, best - sum)
        };
        let (left, right) = (
            side(&|at| 2 * at, sides[0]),
            side(&|at| 62 - 2 * at, sides[1]),
        );
        let best = left.1 + span as i32 * limits.reward + right.1;
        left.0 + right.0 >= (word_length - span).min(4 * BYTES)
            && (best >= limits.cutoff || left.2.min(right.2) <= limits.xdrop)
    }

    #[test]
    fn every_level_passes_the_hits_that_the_plain_twin_does() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut counts = [0; 2];
        for round in 0..200 {
            let word_length = [7, 11, 16, 28, 50][round % 5];
            let keys = Keys::choices(word_length, 1000).filter(|keys| keys.span >= 4);
            let keys: Vec<_> = keys.collect();
            let keys = &keys[random.next_u32() as usize % keys.len()];
            let limits = ScoreLimits {
                reward: 1 + round as i32 % 3,
                penalty: -2 - round as i32 % 2,
                cutoff: 10 + round as i32 % 31,
                xdrop: 5 + round as i32 % 19,
            };
            let mut word = || (0..=round % 4).fold(u64::MAX, |word, _| word & random.next_u64());
            let sides = [(); 2].map(|_| [(); 64].map(|_| word()));
            let filter = FlankFilter::new(word_length, keys, limits);
            for (name, level) in karlin_core::simd::available() {
                let (lanes, found) = dispatch!(level, simd => both(simd, &filter, &sides));
                for lane in 0..lanes {
                    let expected =
                        passes(word_length, keys.span, limits, sides.map(|side| side[lane]));
                    assert_eq!(found >> lane & 1 == 1, expected, "{name} {round}");
                    counts[usize::from(expected)] += 1;
                }
            }
        }
        assert!(counts.iter().all(|&count| count > 500), "{counts:?}");
    }

    fn both<S: Simd>(simd: S, filter: &FlankFilter, sides: &[[u64; 64]; 2]) -> (usize, u64) {
        let sides = sides.each_ref().map(|side| &side[..S::u8s::LEN]);
        (S::u8s::LEN, filter.passing(simd, sides))
    }
}
