//! Hybrid scores of one model against many subjects, a subject to each `f32` lane.
//!
//! Odds are rounded to the top 16 bits of a float, so that byte shuffles can look them up.
//! No lane depends on another, so every instruction set gives the same bits.

use super::{Model, Node, Steps};
use crate::lanes::{ScoreTable, with_shuffles};
use crate::streams::{STEP, Streams};
use fearless_simd::{Level, Simd, prelude::*};
use karlin_core::alphabet::CODES;
use karlin_core::scoring::Row;
use karlin_core::simd::byte_lanes;

/// Scores are capped at this many nats, well before a float overflows.
pub const HIGHEST_ESTIMATE: f32 = 64.0;

/// A [`Node`] in the precision of the lanes. A gap's weight is held as what it would hand on to the
/// next pair, and the step from pair to pair is part of that pair's odds. That saves two products.
#[derive(Clone, Copy)]
struct ShortNode {
    odds: Row,
    opening_insertion: f32,
    extending_insertion: f32,
    opening_deletion: f32,
    extending_deletion: f32,
}

/// The model as the kernel takes it.
pub struct ShortModel {
    nodes: Vec<ShortNode>,
    is_summed: bool,
}

impl ShortModel {
    /// If it `is_summed`, its score is the total of all paths, and otherwise the peak.
    pub fn new(model: &Model, is_summed: bool) -> Self {
        // Tiny factors would lead to subnormal numbers, which are slow.
        let short = |value: f64| if value < 1e-12 { 0.0 } else { value as f32 };
        // The steps that are divided by have a floor, which only raises an estimate.
        let straight = |steps: &Steps| steps.pair_to_pair.max(1e-3);
        let closing = |steps: &Steps| steps.deletion_to_pair.max(1e-3) / straight(steps);
        let node = |(index, Node { odds, steps }): (usize, &Node)| {
            let before = index
                .checked_sub(1)
                .map_or(1.0, |at| straight(&model.nodes[at].steps));
            let after = model
                .nodes
                .get(index + 1)
                .map_or(0.0, |next| closing(&next.steps));
            let mut odds =
                odds.map(|odds| ((short(odds * before).to_bits() + 0x8000) >> 16) as i16);
            odds[CODES - 1] = 0;
            let inserting = steps.pair_to_insertion * steps.insertion_to_pair;
            ShortNode {
                odds,
                opening_insertion: short(inserting / straight(steps)),
                extending_insertion: short(steps.insertion_to_insertion),
                opening_deletion: short(steps.pair_to_deletion * after),
                extending_deletion: short(steps.deletion_to_deletion * after / closing(steps)),
            }
        };
        Self {
            nodes: model.nodes.iter().enumerate().map(node).collect(),
            is_summed,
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
        let mut order: Vec<usize> = (0..sequences.len()).collect();
        order.sort_by_key(|&subject| std::cmp::Reverse(sequences[subject].len()));
        let streams = Streams::new(
            byte_lanes(level) / size_of::<f32>(),
            &sequences,
            order.into_iter(),
        );
        Self {
            level,
            sequences,
            streams,
        }
    }

    /// Each subject's score in nats, within about 0.1 of [`Model::sums`], up to
    /// [`HIGHEST_ESTIMATE`].
    pub fn estimates(&self, model: &ShortModel) -> Vec<f32> {
        let mut peaks = vec![1.0; self.sequences.len()];
        let swept = with_shuffles!(self.level, simd => match model.is_summed {
            true => sweep::<_, true>(simd, &self.streams, &model.nodes, &mut peaks),
            false => sweep::<_, false>(simd, &self.streams, &model.nodes, &mut peaks),
        });
        if swept.is_none() {
            peaks = self
                .sequences
                .iter()
                .map(|subject| plain(model, subject))
                .collect();
        }
        peaks
            .into_iter()
            // A sum that has overflowed may be no number, and `min` then gives the cap too.
            .map(|peak| libm::logf(peak).min(HIGHEST_ESTIMATE))
            .collect()
    }
}

/// The scalar reference. Like the kernel, it compares floats by their bits.
fn plain(ShortModel { nodes, is_summed }: &ShortModel, subject: &[u8]) -> f32 {
    let mut edge = vec![[1.0, 0.0]; nodes.len()];
    let (mut best, mut totals) = (1_f32.to_bits().cast_signed(), [0.0; STEP]);
    for (column, &letter) in subject.iter().enumerate() {
        let (mut diagonal, mut deletion) = (1.0, 0.0);
        for (node, [onward, insertion]) in nodes.iter().zip(&mut edge) {
            let odds = f32::from_bits(
                u32::from(node.odds[usize::from(letter) % CODES].cast_unsigned()) << 16,
            );
            let pair = 1.0 + odds * diagonal;
            totals[column % STEP] += odds * diagonal;
            best = best.max(pair.to_bits().cast_signed());
            diagonal = *onward;
            *onward = pair + (deletion + *insertion);
            deletion = pair * node.opening_deletion + deletion * node.extending_deletion;
            *insertion = pair * node.opening_insertion + *insertion * node.extending_insertion;
        }
    }
    match is_summed {
        true => (totals[0] + totals[1]) + (totals[2] + totals[3]),
        false => f32::from_bits(best.cast_unsigned()),
    }
}

#[inline(always)]
fn sweep<S: Simd, const IS_SUMMED: bool>(
    simd: S,
    streams: &Streams,
    nodes: &[ShortNode],
    peaks: &mut [f32],
) {
    let lanes = S::f32s::LEN;
    let (zero, one) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0));
    let mut tables = Vec::with_capacity(nodes.len());
    for node in nodes {
        tables.push(ScoreTable::new::<u16>(simd, &node.odds));
    }
    let by_lane = S::u8s::from_fn(simd, |byte| (byte % STEP * lanes + byte / STEP) as u8);

    // For each position, what the last column hands on to a pair and to an insertion.
    let mut edge = vec![[one, zero]; nodes.len()];
    let mut best: S::i32s = one.bitcast();
    let (mut totals, mut fresh) = ([zero; STEP], u64::MAX);
    for (block, endings) in streams.steps() {
        if fresh != 0 {
            let fresh = S::mask32s::from_bitmask(simd, fresh);
            best = fresh.select(one.bitcast::<S::i32s>(), best);
            for total in &mut totals {
                *total = fresh.select(zero, *total);
            }
            for [onward, insertion] in &mut edge {
                (*onward, *insertion) =
                    (fresh.select(one, *onward), fresh.select(zero, *insertion));
            }
        }
        let letters: S::u16s = S::u8s::from_slice(simd, block)
            .swizzle_dyn(by_lane)
            .bitcast();
        let (mut diagonal, mut deletion) = ([one; STEP], [zero; STEP]);
        for ((node, table), edge) in nodes.iter().zip(&tables).zip(&mut edge) {
            let [even, odd] = table.look_up::<u16>(letters);
            let (even, odd): (S::u32s, S::u32s) = (even.bitcast(), odd.bitcast());
            let odds = [even << 16, odd << 16, even & 0xffff_0000, odd & 0xffff_0000];
            let [mut onward, mut insertion] = *edge;
            for column in 0..STEP {
                let matched = odds[column].bitcast::<S::f32s>() * diagonal[column];
                let pair = one + matched;
                match IS_SUMMED {
                    true => totals[column] += matched,
                    false => best = best.max(pair.bitcast::<S::i32s>()),
                }
                diagonal[column] = onward;
                onward = pair + (deletion[column] + insertion);
                deletion[column] =
                    pair * node.opening_deletion + deletion[column] * node.extending_deletion;
                insertion = pair * node.opening_insertion + insertion * node.extending_insertion;
            }
            *edge = [onward, insertion];
        }
        fresh = 0;
        let reached = match IS_SUMMED {
            true => ((totals[0] + totals[1]) + (totals[2] + totals[3])).to_array(),
            false => best.bitcast::<S::f32s>().to_array(),
        };
        for ending in endings {
            peaks[ending.subject] = reached.as_ref()[ending.lane];
            fresh |= 1 << ending.lane;
        }
    }
}
