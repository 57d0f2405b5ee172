//! Tests whether weak HSPs have anything to gain from gaps, with an HSP in each lane. Most HSPs of
//! a short word are chance, and an X-drop extension takes some 100 rows to give up on one. This
//! aligns a fixed stretch on each side within a band of diagonals, with no branch.

use crate::extend::dna::anchor;
use crate::pair::{Alignment, UngappedHsp};
use crate::plan::options::Options;
use crate::prepare::batch::{Batch, Context};
use crate::prepare::block::Block;
use crate::prepare::packed::Bases;
use crate::tuning::{DNA_BAND_ROWS as ROWS, DNA_BAND_STRAY as STRAY};
use fearless_simd::{Simd, dispatch, prelude::*};
use karlin_align::greedy::Scores;

const DIAGONALS: usize = 2 * STRAY + 1;

/// The packed bytes that hold the letters of one side.
const BYTES: usize = (ROWS + STRAY).div_ceil(4);
const MOST_LANES: usize = 64;

/// One side of some HSPs, read away from their origins.
struct Side {
    /// Four bases to a byte, the nearest in the highest bits.
    query: [[u8; MOST_LANES]; BYTES],
    subject: [[u8; MOST_LANES]; BYTES],
    /// The letters that the query has there.
    room: [u8; MOST_LANES],
}

impl Side {
    const EMPTY: Self = Self {
        query: [[0; _]; _],
        subject: [[0; _]; _],
        room: [0; _],
    };

    #[inline(always)]
    fn set<const LEFT: bool>(&mut self, lane: usize, sequences: [(Bases, usize); 2], room: usize) {
        for (bytes, (bases, origin)) in [&mut self.query, &mut self.subject]
            .into_iter()
            .zip(sequences)
        {
            for (part, bytes) in bytes.as_chunks_mut::<4>().0.iter_mut().enumerate() {
                let word = match LEFT {
                    true => reversed(bases.word_before(origin.wrapping_sub(16 * part))),
                    false => bases.word_at(origin + 16 * part),
                };
                for (lanes, byte) in bytes.iter_mut().zip(word.to_be_bytes()) {
                    lanes[lane % MOST_LANES] = byte;
                }
            }
        }
        self.room[lane % MOST_LANES] = room.min(ROWS) as u8;
    }

    /// In each lane, the best score of any cell and of the last row's, up to 127.
    #[inline(always)]
    fn align<S: Simd>(&self, simd: S, scores: Scores) -> [S::i8s; 2] {
        let byte = |score: i32| S::i8s::splat(simd, score.clamp(-128, 127) as i8);
        let (lost, reward, penalty) = (byte(-128), byte(scores.reward), byte(scores.penalty));
        let (first, further) = (
            byte(scores.gaps.open + scores.gaps.extend),
            byte(scores.gaps.extend),
        );
        // What lies before the origin never meets a live cell.
        let mut subject = [S::u8s::splat(simd, 0); STRAY + 4 * BYTES];
        for (index, letters) in subject[STRAY..].iter_mut().enumerate() {
            *letters = base(simd, &self.subject, index);
        }
        let (mut cells, mut downward) = ([lost; DIAGONALS], [lost; DIAGONALS + 1]);
        cells[STRAY] = byte(0);
        let room = S::u8s::from_slice(simd, &self.room[..S::u8s::LEN]);
        let (mut best, mut last) = (byte(0), lost);
        for row in 0..ROWS {
            let is_letter = room.simd_gt(row as u8);
            let query = is_letter.select(base(simd, &self.query, row), S::u8s::splat(simd, 4));
            let (mut rightward, letters) = (lost, &subject[row..][..DIAGONALS]);
            last = lost;
            for diagonal in 0..DIAGONALS {
                let pair = query.simd_eq(letters[diagonal]).select(reward, penalty);
                let paired = cells[diagonal].saturating_add(pair);
                let (opened, from_above) = (paired.saturating_sub(first), downward[diagonal + 1]);
                cells[diagonal] = paired.max(from_above).max(rightward);
                downward[diagonal] = from_above.saturating_sub(further).max(opened);
                rightward = rightward.saturating_sub(further).max(opened);
                last = last.max(paired);
            }
            best = best.max(last);
        }
        [best, last]
    }
}

#[inline(always)]
fn base<S: Simd>(simd: S, bytes: &[[u8; MOST_LANES]; BYTES], index: usize) -> S::u8s {
    let four = S::u8s::from_slice(simd, &bytes[index / 4][..S::u8s::LEN]);
    (four >> (6 - index as u32 % 4 * 2)) & 3
}

/// The bases of a word in the opposite order.
#[inline(always)]
fn reversed(word: u64) -> u64 {
    const NIBBLES: u64 = 0x0f0f_0f0f_0f0f_0f0f;
    const BASES: u64 = 0x3333_3333_3333_3333;
    let word = word.swap_bytes();
    let word = (word & NIBBLES) << 4 | word >> 4 & NIBBLES;
    (word & BASES) << 2 | word >> 2 & BASES
}

pub(super) struct BandedPrefilter<'a> {
    pub batch: &'a Batch<'a>,
    pub query: Bases<'a>,
    pub block: &'a Block<'a>,
    pub scores: Scores,
}

impl BandedPrefilter<'_> {
    /// The prefilter suits searches in which one hit of a short word is enough. Only those have so
    /// many HSPs, both by chance and within each real alignment.
    pub fn suits(options: &Options) -> bool {
        let is_dense =
            options.word_size <= 11 && options.template.is_none() && options.two_hit_window() == 0;
        // Under softer scores, a real alignment takes longer to stand out.
        let is_sharp = -2 * options.penalty >= 3 * options.reward;
        is_dense
            && is_sharp
            && options.gapped
            && !options.greedy
            && options.subject_hard_mask.is_none()
    }

    /// The HSPs that reach their cutoff nearby, or may do so further out. An alignment that gains
    /// more than that would nearly always hold another HSP.
    pub fn passing(&self, hsps: &[UngappedHsp]) -> Vec<UngappedHsp> {
        let (mut kept, weak): (Vec<_>, Vec<_>) = hsps.iter().partition(|hsp| !self.is_weak(hsp));
        dispatch!(self.batch.plan.level, simd => self.filter_in_lanes(simd, &weak, &mut kept));
        kept
    }

    /// Whether the prefilter may spare an HSP's extension. A shorter query is extended as quickly,
    /// and the band must hold any one gap.
    fn is_weak(&self, hsp: &UngappedHsp) -> bool {
        let Context { range, cutoffs, .. } = &self.batch.contexts[hsp.context as usize];
        let gaps = self.scores.gaps;
        let too_long_a_gap = gaps.open + (STRAY as i32 + 1) * gaps.extend;
        hsp.score < cutoffs.banded
            && range.len() > ROWS
            && cutoffs.xdrop_gapped.min(hsp.score) < too_long_a_gap
    }

    #[inline(always)]
    fn filter_in_lanes<S: Simd>(&self, simd: S, hsps: &[UngappedHsp], kept: &mut Vec<UngappedHsp>) {
        let [mut left, mut right] = [Side::EMPTY; 2];
        for hsps in hsps.chunks(S::u8s::LEN) {
            for (lane, hsp) in hsps.iter().enumerate() {
                let range = &self.batch.contexts[hsp.context as usize].range;
                let subject_frame = &self.block.frames[hsp.subject_frame as usize];
                let anchor = anchor::inside_word(&Alignment::from(hsp));
                let origin = anchor::byte_border(anchor, (range.len(), subject_frame.range.len()));
                let subject = Bases(&self.block.subjects[subject_frame.subject].bases);
                let sequences = [(self.query, range.start + origin.0), (subject, origin.1)];
                left.set::<true>(lane, sequences, origin.0);
                right.set::<false>(lane, sequences, range.len() - origin.0);
            }
            let sides = [
                left.align(simd, self.scores),
                right.align(simd, self.scores),
            ];
            for (lane, hsp) in hsps.iter().enumerate() {
                let cutoffs = &self.batch.contexts[hsp.context as usize].cutoffs;
                let estimate = |[best, last]: &[S::i8s; 2]| match best[lane] {
                    i8::MAX => cutoffs.banded,
                    best => i32::from(best).max(i32::from(last[lane]) + cutoffs.ungapped),
                };
                if estimate(&sides[0]) + estimate(&sides[1]) >= cutoffs.banded {
                    kept.push(*hsp);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use karlin_core::scoring::GapCosts;
    use rand_xoshiro::Xoshiro256PlusPlus;
    use rand_xoshiro::rand_core::{RngCore, SeedableRng};

    /// The plain twin: a gap of any length in the band may follow a pair.
    fn plain(query: &[u8], subject: &[u8], scores: Scores) -> [i32; 2] {
        const LOST: i32 = -1000;
        let mut paired = vec![[LOST; ROWS + STRAY + 1]; ROWS + 1];
        paired[0][0] = 0;
        for row in 1..=ROWS {
            for column in row.saturating_sub(STRAY).max(1)..=row + STRAY {
                let gap = |length: usize| scores.gaps.open + length as i32 * scores.gaps.extend;
                let (above, left) = (row - 1, column - 1);
                let down = (1..above).map(|length| paired[above - length][left] - gap(length));
                let across = (1..left).map(|length| paired[above][left - length] - gap(length));
                let is_match = query.get(above) == Some(&subject[left]);
                paired[row][column] = down.chain(across).fold(paired[above][left], i32::max)
                    + if is_match {
                        scores.reward
                    } else {
                        scores.penalty
                    };
            }
        }
        [paired.as_flattened(), &paired[ROWS]].map(|cells| *cells.iter().max().unwrap())
    }

    #[test]
    fn the_kernel_equals_its_plain_twin_on_both_sides() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut below = |limit: usize| random.next_u32() as usize % limit;
        let pack = |bases: &[u8]| -> Vec<u8> {
            let byte = |four: &[u8]| four.iter().fold(0, |byte, base| byte << 2 | base);
            bases.chunks_exact(4).map(byte).collect()
        };
        for round in 0..60 {
            let subject: Vec<_> = (0..200).map(|_| below(4) as u8).collect();
            let mut query: Vec<_> = subject
                .iter()
                .map(|&base| if below(5) == 0 { below(4) as u8 } else { base })
                .collect();
            query[..80].rotate_left(below(6));
            query[120..].rotate_right(below(6));
            let gaps = GapCosts {
                open: below(6) as i32,
                extend: 2,
            };
            let scores = Scores {
                reward: 1 + round % 2,
                penalty: -2,
                gaps,
            };
            let (origin, room, lane) = (90 + below(20), 30 + below(40), below(16));
            let packed = [pack(&query), pack(&subject)];
            let sequences = packed.each_ref().map(|bases| (Bases(bases), origin));
            let [mut left, mut right] = [Side::EMPTY; 2];
            left.set::<true>(lane, sequences, room);
            right.set::<false>(lane, sequences, room);
            let leftwards =
                |bases: &[u8]| bases[..origin].iter().rev().copied().collect::<Vec<_>>();
            let expected = [
                plain(&leftwards(&query)[..room], &leftwards(&subject), scores),
                plain(&query[origin..][..room], &subject[origin..], scores),
            ];
            for (name, level) in karlin_core::simd::available() {
                let found = dispatch!(level, simd => [&left, &right].map(|side| {
                    side.align(simd, scores).map(|scores| i32::from(scores[lane]))
                }));
                assert_eq!(found, expected, "{name}");
            }
        }
    }
}
