//! The filter for a few queries: it counts a pattern's mismatches at every position of a piece.
//!
//! The piece is first spread to a byte for each position, which holds the four bits that start
//! there: two bases, or one amino acid. One byte shuffle then looks up the mismatches of two bases
//! of the pattern at as many positions as a vector has lanes.
//!
//! With gaps, each lane keeps a count for every number of insertions and deletions so far. That is
//! the recurrence of `verify.rs`, which is this kernel's plain twin.

use super::pattern::{Alphabet, Pattern, add_letter};
use super::piece::{FIRST, Piece};
use super::rules::{MOST_GAPS, Rules};
use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x16};

/// The vectors that share each load of a table, in a scan without gaps.
const GROUP: usize = 4;
const MOST_LANES: usize = 64;
/// Letters are added to a scan without gaps until this share of random positions passes it.
const PASSING_SHARE: f64 = 2e-5;
/// A scan with gaps gives a vector up after every so many letters, if no lane has hope.
const STRETCH: usize = 8;

/// The mismatches of one or two letters of a pattern, for each value of four bits.
struct Term {
    at: usize,
    costs: [u8; 16],
    may_insert_before: bool,
    may_delete: bool,
}

pub(super) struct Scanner {
    terms: Vec<Term>,
    mismatches: u8,
    gaps: usize,
}

impl Scanner {
    pub fn new(pattern: &Pattern, rules: &Rules, alphabet: &Alphabet) -> Self {
        let length = pattern.codes.len();
        let per_term = if rules.gaps == 0 {
            4 / alphabet.bits
        } else {
            1
        };
        let letters = |first: usize| first..length.min(first + per_term);
        let mut firsts = Vec::from_iter((0..length).step_by(per_term));
        if rules.gaps == 0 {
            // The letters that reject most go first, so that few terms are needed.
            let share = |at: usize| alphabet.share(pattern.codes[at]);
            let weakness = |&first: &usize| {
                let share: f64 = letters(first).map(share).product();
                (share == 1.0, pattern.may_mismatch(first), share.to_bits())
            };
            firsts.sort_by_key(weakness);
            let mut passing = vec![0.0; rules.mismatches + 1];
            passing[0] = 1.0;
            firsts.retain(|&first| {
                let is_needed = passing.iter().sum::<f64>() > PASSING_SHARE;
                letters(first)
                    .for_each(|at| add_letter(&mut passing, share(at), pattern.may_mismatch(at)));
                is_needed
            });
        }
        let cost = |first: usize, at: usize, bits: usize| {
            let class = (bits >> (4 - alphabet.bits * (at - first + 1))) % alphabet.class_count();
            match alphabet.classes(pattern.codes[at]) >> class & 1 {
                1 => 0,
                _ if pattern.may_mismatch(at) => 1,
                _ => u8::MAX,
            }
        };
        let term = |first: usize| Term {
            at: first,
            costs: std::array::from_fn(|bits| {
                (letters(first).map(|at| cost(first, at, bits))).fold(0, u8::saturating_add)
            }),
            may_insert_before: pattern.may_insert_before(first),
            may_delete: pattern.may_delete(first),
        };
        Self {
            terms: firsts.into_iter().map(term).collect(),
            mismatches: rules.mismatches as u8,
            gaps: rules.gaps,
        }
    }

    /// About how many table look-ups each position takes.
    pub fn look_ups(&self) -> usize {
        if self.gaps == 0 {
            return self.terms.len();
        }
        let hopeless_after = STRETCH + 2 * (usize::from(self.mismatches) + 2 * self.gaps);
        self.terms.len().min(hopeless_after) * (self.gaps + 1) * (self.gaps + 2) / 2
    }

    /// Gives `found` each position before `end` where the pattern may start, and perhaps some after.
    pub fn scan(&self, level: Level, spread: &[u8], end: usize, found: &mut dyn FnMut(usize)) {
        dispatch!(level, simd => match self.gaps {
            0 => self.without_gaps(simd, spread, end, found),
            // With a constant number of gaps, the counts stay in registers.
            1 => self.with_gaps::<_, 2>(simd, 1, spread, end, found),
            2 => self.with_gaps::<_, 3>(simd, 2, spread, end, found),
            gaps => self.with_gaps::<_, { MOST_GAPS + 1 }>(simd, gaps, spread, end, found),
        });
    }

    #[inline(always)]
    fn without_gaps<S: Simd>(
        &self,
        simd: S,
        spread: &[u8],
        end: usize,
        found: &mut dyn FnMut(usize),
    ) {
        let (lanes, limit) = (S::u8s::LEN, S::u8s::splat(simd, self.mismatches));
        for start in (FIRST..end).step_by(GROUP * lanes) {
            let mut counts = [S::u8s::splat(simd, 0); GROUP];
            for term in &self.terms {
                let bytes = &spread[start + term.at..][..GROUP * lanes];
                for (index, count) in counts.iter_mut().enumerate() {
                    *count = count.saturating_add(term.look_up(simd, &bytes[index * lanes..]));
                }
            }
            let least = counts[0].min(counts[1]).min(counts[2].min(counts[3]));
            if least.simd_le(limit).any_true() {
                for (index, count) in counts.into_iter().enumerate() {
                    each_bit(
                        count.simd_le(limit).to_bitmask(),
                        start + index * lanes,
                        found,
                    );
                }
            }
        }
    }

    /// `SIDE` is more than `gaps`.
    #[inline(always)]
    #[allow(clippy::needless_range_loop)]
    fn with_gaps<S: Simd, const SIDE: usize>(
        &self,
        simd: S,
        gaps: usize,
        spread: &[u8],
        end: usize,
        found: &mut dyn FnMut(usize),
    ) {
        let (lanes, limit) = (S::u8s::LEN, S::u8s::splat(simd, self.mismatches));
        let hopeless = S::u8s::splat(simd, u8::MAX);
        'vectors: for start in (FIRST..end).step_by(lanes) {
            // The fewest mismatches, by the insertions and then the deletions.
            let mut counts = [[hopeless; SIDE]; SIDE];
            counts[0][0] = S::u8s::splat(simd, 0);
            let mut least = hopeless;
            for terms in self.terms.chunks(STRETCH) {
                for term in terms {
                    if term.may_insert_before {
                        for inserted in 1..gaps + 1 {
                            for deleted in 0..gaps + 1 - inserted {
                                let fewer = counts[inserted - 1][deleted];
                                counts[inserted][deleted] = counts[inserted][deleted].min(fewer);
                            }
                        }
                    }
                    let bytes = &spread[start + term.at - gaps..][..lanes + 2 * gaps];
                    for inserted in 0..gaps + 1 {
                        for deleted in (0..gaps + 1 - inserted).rev() {
                            let cost = term.look_up(simd, &bytes[gaps + inserted - deleted..]);
                            let paired = counts[inserted][deleted].saturating_add(cost);
                            counts[inserted][deleted] = match deleted > 0 && term.may_delete {
                                true => paired.min(counts[inserted][deleted - 1]),
                                false => paired,
                            };
                        }
                    }
                }
                least = hopeless;
                for inserted in 0..gaps + 1 {
                    for deleted in 0..gaps + 1 - inserted {
                        least = least.min(counts[inserted][deleted]);
                    }
                }
                if !least.simd_le(limit).any_true() {
                    continue 'vectors;
                }
            }
            each_bit(least.simd_le(limit).to_bitmask(), start, found);
        }
    }
}

impl Term {
    #[inline(always)]
    fn look_up<S: Simd>(&self, simd: S, bytes: &[u8]) -> S::u8s {
        let table = S::u8s::block_splat(u8x16::from_slice(simd, &self.costs));
        table.swizzle_dyn_within_blocks(S::u8s::from_slice(simd, &bytes[..S::u8s::LEN]))
    }
}

#[inline(always)]
fn each_bit(mut bits: u64, first: usize, found: &mut dyn FnMut(usize)) {
    while bits != 0 {
        found(first + bits.trailing_zeros() as usize);
        bits &= bits - 1;
    }
}

/// Sets `spread` to the four bits at each position of a piece, with room for a pattern to `reach`
/// past the last vector.
pub(super) fn spread(level: Level, piece: &Piece, bits: usize, reach: usize, spread: &mut Vec<u8>) {
    spread.resize(piece.end + GROUP * MOST_LANES + reach, 0);
    let (bytes, spread) = (&piece.bytes, &mut spread[..piece.end]);
    dispatch!(level, _ => if bits == 2 {
        let pairs = bytes.iter().zip(&bytes[1..]);
        for (quad, (&own, &next)) in spread.as_chunks_mut().0.iter_mut().zip(pairs) {
            let (own, next) = (u32::from(own), u32::from(next));
            let shifted = own >> 4 | own << 6 | own << 16 | own << 26 | (next >> 6) << 24;
            *quad = (shifted & 0x0f0f_0f0f).to_le_bytes();
        }
    } else {
        for (pair, &byte) in spread.as_chunks_mut().0.iter_mut().zip(bytes) {
            *pair = (u16::from(byte >> 4) | u16::from(byte & 15) << 8).to_le_bytes();
        }
    });
}
