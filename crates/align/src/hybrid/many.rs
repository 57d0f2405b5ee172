//! Hybrid scores of one model against many subjects, a subject to each `f32` lane.
//!
//! Odds are rounded to the top 16 bits of a float, so that byte shuffles can look them up.
//! No lane depends on another, so every instruction set gives the same bits.

use super::{Model, Node, Steps};
use crate::lanes::{ScoreTable, with_shuffles};
use crate::streams::{STEP, Streams};
use fearless_simd::{Level, Simd, dispatch, prelude::*};
use karlin_core::alphabet::CODES;
use karlin_core::scoring::Row;

/// Scores are capped at this many nats, well before a float overflows.
pub const HIGHEST_ESTIMATE: f32 = 64.0;

/// A [`Node`] in the precision of the lanes. An insertion's weight is held divided by the chance
/// of starting one, which saves a product.
#[derive(Clone, Copy)]
struct ShortNode {
    odds: Row,
    pair_to_pair: f32,
    pair_to_deletion: f32,
    insertion_to_pair: f32,
    insertion_to_insertion: f32,
    deletion_to_pair: f32,
    deletion_to_deletion: f32,
}

impl ShortNode {
    fn new(odds: &[f64; CODES], steps: &Steps) -> Self {
        // Tiny factors would lead to subnormal numbers, which are slow.
        let short = |value: f64| if value < 1e-12 { 0.0 } else { value as f32 };
        let mut odds = odds.map(|odds| ((short(odds).to_bits() + 0x8000) >> 16) as i16);
        odds[CODES - 1] = 0;
        Self {
            odds,
            pair_to_pair: short(steps.pair_to_pair),
            pair_to_deletion: short(steps.pair_to_deletion),
            insertion_to_pair: short(steps.insertion_to_pair * steps.pair_to_insertion),
            insertion_to_insertion: short(steps.insertion_to_insertion),
            deletion_to_pair: short(steps.deletion_to_pair),
            deletion_to_deletion: short(steps.deletion_to_deletion),
        }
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
        fn floats<S: Simd>(_: S) -> usize {
            S::f32s::LEN
        }
        let mut order: Vec<usize> = (0..sequences.len()).collect();
        order.sort_by_key(|&subject| std::cmp::Reverse(sequences[subject].len()));
        let streams = Streams::new(
            dispatch!(level, simd => floats(simd)),
            &sequences,
            order.into_iter(),
        );
        Self {
            level,
            sequences,
            streams,
        }
    }

    /// Each subject's score in nats, within about 0.1 of [`Model::peak`]'s, up to
    /// [`HIGHEST_ESTIMATE`].
    pub fn estimates(&self, model: &Model) -> Vec<f32> {
        let start = ShortNode::new(&[0.0; CODES], &model.start);
        let short = |Node { odds, steps }: &Node| ShortNode::new(odds, steps);
        let nodes: Vec<_> = model.nodes.iter().map(short).collect();
        let mut peaks = vec![1.0; self.sequences.len()];
        if with_shuffles!(self.level, simd => sweep(simd, &self.streams, &start, &nodes, &mut peaks)).is_none() {
            peaks = self.sequences.iter().map(|subject| plain_peak(&start, &nodes, subject)).collect();
        }
        peaks
            .into_iter()
            .map(|peak| libm::logf(peak).min(HIGHEST_ESTIMATE))
            .collect()
    }
}

/// The scalar reference. Like the kernel, it compares floats by their bits.
fn plain_peak(start: &ShortNode, nodes: &[ShortNode], subject: &[u8]) -> f32 {
    let mut edge: Vec<_> = nodes.iter().map(|node| [node.pair_to_pair, 1.0]).collect();
    let mut best = 1_f32.to_bits().cast_signed();
    for &letter in subject {
        let (mut diagonal, mut deletion) = (start.pair_to_pair, start.pair_to_deletion);
        for (node, [onward, insertion]) in nodes.iter().zip(&mut edge) {
            let odds = f32::from_bits(
                u32::from(node.odds[usize::from(letter) % CODES].cast_unsigned()) << 16,
            );
            let pair = 1.0 + odds * diagonal;
            best = best.max(pair.to_bits().cast_signed());
            diagonal = *onward;
            *onward = node.pair_to_pair * pair
                + (node.deletion_to_pair * deletion + node.insertion_to_pair * *insertion);
            deletion = node.pair_to_deletion * pair + node.deletion_to_deletion * deletion;
            *insertion = pair + node.insertion_to_insertion * *insertion;
        }
    }
    f32::from_bits(best.cast_unsigned())
}

#[inline(always)]
fn sweep<S: Simd>(
    simd: S,
    streams: &Streams,
    start: &ShortNode,
    nodes: &[ShortNode],
    peaks: &mut [f32],
) {
    let lanes = S::f32s::LEN;
    let one = S::f32s::splat(simd, 1.0);
    let mut tables = Vec::with_capacity(nodes.len());
    for node in nodes {
        tables.push(ScoreTable::new::<u16>(simd, &node.odds));
    }
    let by_lane = S::u8s::from_fn(simd, |byte| (byte % STEP * lanes + byte / STEP) as u8);

    // For each position, what the last column hands on to a pair and to an insertion.
    let mut edge = vec![[one; 2]; nodes.len()];
    let mut best: S::i32s = one.bitcast();
    let mut fresh = u64::MAX;
    for (block, endings) in streams.steps() {
        if fresh != 0 {
            let fresh = S::mask32s::from_bitmask(simd, fresh);
            best = fresh.select(one.bitcast::<S::i32s>(), best);
            for (node, [onward, insertion]) in nodes.iter().zip(&mut edge) {
                *onward = fresh.select(S::f32s::splat(simd, node.pair_to_pair), *onward);
                *insertion = fresh.select(one, *insertion);
            }
        }
        let letters: S::u16s = S::u8s::from_slice(simd, block)
            .swizzle_dyn(by_lane)
            .bitcast();
        let mut diagonal = [S::f32s::splat(simd, start.pair_to_pair); STEP];
        let mut deletion = [S::f32s::splat(simd, start.pair_to_deletion); STEP];
        for ((node, table), edge) in nodes.iter().zip(&tables).zip(&mut edge) {
            let [even, odd] = table.look_up::<u16>(letters);
            let (even, odd): (S::u32s, S::u32s) = (even.bitcast(), odd.bitcast());
            let odds = [even << 16, odd << 16, even & 0xffff_0000, odd & 0xffff_0000];
            let [mut onward, mut insertion] = *edge;
            for column in 0..STEP {
                let pair = one + odds[column].bitcast::<S::f32s>() * diagonal[column];
                best = best.max(pair.bitcast::<S::i32s>());
                diagonal[column] = onward;
                onward = pair * node.pair_to_pair
                    + (deletion[column] * node.deletion_to_pair
                        + insertion * node.insertion_to_pair);
                deletion[column] =
                    pair * node.pair_to_deletion + deletion[column] * node.deletion_to_deletion;
                insertion = pair + insertion * node.insertion_to_insertion;
            }
            *edge = [onward, insertion];
        }
        fresh = 0;
        let reached = best.bitcast::<S::f32s>().to_array();
        for ending in endings {
            peaks[ending.subject] = reached.as_ref()[ending.lane];
            fresh |= 1 << ending.lane;
        }
    }
}
