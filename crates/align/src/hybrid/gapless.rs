//! The best gap-free score of one model against many subjects, a subject to each 8-bit lane. It is
//! the first filter of a hybrid search, in the manner of Eddy (2011).
//!
//! Letters fall into sixteen classes, so that one byte shuffle looks up their scores on every
//! instruction set. Only every fourth letter of a subject may end a segment, which saves a third
//! of the work and costs related and unrelated subjects alike.

use super::{Model, Node};
use crate::lanes::{BLOCK, has_shuffle, with_shuffles};
use crate::streams::{STEP, Streams};
use fearless_simd::{Level, Simd, i8x16, prelude::*};
use karlin_core::alphabet::CODES;
use karlin_core::alphabet::protein::{LETTERS, STANDARD};
use karlin_core::simd::byte_lanes;

/// The units of a score in one nat.
pub const UNITS_PER_NAT: f64 = 6.0;

/// The pairs of amino acids that profiles tell apart least share a class.
const CLASSES: [&[u8]; BLOCK - 1] = [
    b"A", b"C", b"D", b"G", b"H", b"N", b"P", b"S", b"T", b"W", b"IV", b"LM", b"FY", b"KR", b"EQ",
];

/// The class of every other code, and of the padding after a subject.
const OTHER: u8 = CLASSES.len() as u8;
const OTHER_SCORE: i8 = -4;

/// Lanes count from their lowest value, so that saturation gives the floor at 0.
const ZERO: i8 = i8::MIN;

fn classes() -> [u8; CODES] {
    std::array::from_fn(|code| {
        let holds = |class: &&[u8]| LETTERS.get(code).is_some_and(|one| class.contains(one));
        CLASSES.iter().position(holds).map_or(OTHER, |at| at as u8)
    })
}

/// A model's score for each class at each position.
pub struct Scores(Vec<[i8; BLOCK]>);

impl Scores {
    /// A class has the mean odds of its letters, which come with these chances.
    pub fn new(model: &Model, chances: &[f64; CODES]) -> Self {
        let classes = classes();
        let row = |node: &Node| {
            let mut sums = [[0.0; 2]; BLOCK];
            for code in STANDARD.map(usize::from) {
                let [odds, chance] = &mut sums[usize::from(classes[code])];
                *odds += node.odds[code] * chances[code];
                *chance += chances[code];
            }
            let units = |[odds, chance]: [f64; 2]| {
                (libm::logf((odds / chance) as f32) * UNITS_PER_NAT as f32).round() as i8
            };
            let mut row = sums.map(units);
            row[usize::from(OTHER)] = OTHER_SCORE;
            row
        };
        Self(model.nodes.iter().map(row).collect())
    }
}

/// Subjects laid out once for any number of models.
pub struct Subjects<'a> {
    level: Level,
    sequences: Vec<&'a [u8]>,
    streams: Streams,
}

impl<'a> Subjects<'a> {
    pub fn new(level: Level, sequences: Vec<&'a [u8]>) -> Self {
        let mut order = Vec::from_iter((0..sequences.len()).filter(|_| has_shuffle(level)));
        order.sort_unstable_by_key(|&subject| std::cmp::Reverse(sequences[subject].len()));
        let lanes = byte_lanes(level);
        let streams = Streams::recoded(lanes, &sequences, order.into_iter(), &classes());
        Self {
            level,
            sequences,
            streams,
        }
    }

    /// Each subject's score, up to 255.
    pub fn scores(&self, Scores(rows): &Scores) -> Vec<u8> {
        let mut scores = vec![0; self.sequences.len()];
        match with_shuffles!(self.level, simd => sweep(simd, &self.streams, rows, &mut scores)) {
            Some(()) => scores,
            None => Vec::from_iter(self.sequences.iter().map(|subject| plain(rows, subject))),
        }
    }
}

/// The plain twin of [`sweep`].
fn plain(rows: &[[i8; BLOCK]], subject: &[u8]) -> u8 {
    let (classes, mut sums, mut best) = (classes(), vec![0_u8; rows.len()], 0);
    for column in 0..subject.len().max(1).next_multiple_of(STEP) {
        let class = (subject.get(column)).map_or(OTHER, |&code| classes[usize::from(code) % CODES]);
        let mut diagonal = 0_u8;
        for (sum, row) in sums.iter_mut().zip(rows) {
            let paired = diagonal.saturating_add_signed(row[usize::from(class)]);
            diagonal = std::mem::replace(sum, paired);
        }
        if column % STEP == STEP - 1 {
            best = sums.iter().copied().fold(best, u8::max);
        }
    }
    best
}

#[inline(always)]
fn sweep<S: Simd>(simd: S, streams: &Streams, rows: &[[i8; BLOCK]], scores: &mut [u8]) {
    let (lanes, zero) = (S::i8s::LEN, S::i8s::splat(simd, ZERO));
    let mut edge = vec![zero; rows.len()];
    let (mut best, mut limit) = (zero, zero);
    for (block, endings) in streams.steps() {
        let mut letters = [S::u8s::splat(simd, 0); STEP];
        for (letters, bytes) in letters.iter_mut().zip(block.chunks_exact(lanes)) {
            *letters = S::u8s::from_slice(simd, bytes);
        }
        let mut diagonal = [zero; STEP];
        for (edge, row) in edge.iter_mut().zip(rows) {
            let row = S::i8s::block_splat(i8x16::from_slice(simd, row));
            let mut left = edge.min(limit);
            for column in 0..STEP {
                let pairs = row.swizzle_dyn_within_blocks(letters[column]);
                let paired = diagonal[column].saturating_add(pairs);
                (diagonal[column], left) = (left, paired);
            }
            (*edge, best) = (left, best.max(left));
        }

        // A lane whose subject has ended starts the next one from nothing.
        let (reached, mut fresh) = (best.to_array(), 0);
        for ending in endings {
            scores[ending.subject] = reached.as_ref()[ending.lane].abs_diff(ZERO);
            fresh |= 1 << ending.lane;
        }
        limit = S::mask8s::from_bitmask(simd, fresh).select(zero, S::i8s::splat(simd, i8::MAX));
        best = best.min(limit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hybrid::tests::varied_model;
    use crate::samples::Dice;

    #[test]
    fn every_level_has_the_plain_scores() {
        let mut dice = Dice::new(3);
        let (query, model) = varied_model(&mut dice, 90);
        let codes = Vec::from_iter(1..LETTERS.len() as u8);
        let mut sequences: Vec<Vec<u8>> = (0..150)
            .map(|length| (0..length).map(|_| dice.pick(&codes)).collect())
            .collect();
        sequences.extend((0..90).step_by(7).map(|start| query[start..].to_vec()));
        let rows = Scores::new(&model, &[0.05; CODES]);
        let expected = Vec::from_iter(sequences.iter().map(|subject| plain(&rows.0, subject)));
        assert!(expected.contains(&0) && expected.contains(&u8::MAX));
        for (name, level) in karlin_core::simd::available() {
            let subjects = Subjects::new(level, sequences.iter().map(Vec::as_slice).collect());
            assert_eq!(subjects.scores(&rows), expected, "{name}");
        }
    }
}
