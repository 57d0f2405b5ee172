//! The hybrid score of one model against one subject, with the model's positions striped over
//! sixteen `f32` lanes (Farrar 2007). Every instruction set has those sixteen, and so the same bits.
//!
//! Deletions run down a column, from lane to lane. Sums are linear, so what a lane takes over from
//! the one before is worked out when the column is done, and added as the next column reads it.

use super::{Chances, Node, Peak, Steps};
use fearless_simd::{Level, Simd, dispatch, f32x16, prelude::*};
use karlin_core::alphabet::CODES;
use karlin_core::alphabet::protein::STANDARD;
use std::f64::consts::LN_2;

const LANES: usize = 16;
/// The columns whose odds are worked out together, so that they share the loads of a stripe.
const COLUMNS: usize = 4;

/// The largest weight of a column is kept under the first power of 2. Once it has been scaled
/// down, it is kept above the second.
const HIGHEST: f32 = (1_u128 << 100) as f32;
const LOWEST: f32 = (1_u128 << 70) as f32;
const SHIFT_BITS: i32 = 20;
/// Weights below the first and factors below the second count as 0, since subnormal numbers are slow.
const LEAST_WEIGHT: f32 = 1e-18;
const LEAST_FACTOR: f64 = 1e-9;
/// With this bound on the odds, no weight overflows within a column.
const HIGHEST_ODDS: f64 = 4096.0;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Lanes([f32; LANES]);

impl Lanes {
    #[inline(always)]
    fn get<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::from_slice(simd, &self.0)
    }
}

/// One position of each lane. An insertion's weight is held divided by the chance of starting one.
#[derive(Clone, Default)]
struct Stripe {
    odds: [Lanes; CODES],
    pair_to_pair: Lanes,
    pair_to_deletion: Lanes,
    insertion_to_pair: Lanes,
    insertion_to_insertion: Lanes,
    deletion_to_pair: Lanes,
    deletion_to_deletion: Lanes,
    /// The share of a deletion that enters the lane, and goes on to a pair from this position.
    reach: Lanes,
}

/// What a subject scores.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sums {
    pub peak: Peak,
    /// The log of the summed weights of all paths, wherever they end.
    pub total: f64,
}

pub struct Striped {
    level: Level,
    start: Steps,
    /// Lane `l` of stripe `s` is position `l * stripes.len() + s`.
    stripes: Vec<Stripe>,
    /// The share of a deletion that passes through the 1, 2, 4 and 8 lanes before each lane.
    passing: [Lanes; 4],
}

fn factor(value: f64) -> f32 {
    match value < LEAST_FACTOR {
        true => 0.0,
        false => value.min(HIGHEST_ODDS) as f32,
    }
}

impl Striped {
    pub fn new(level: Level, start: Steps, nodes: &[Node]) -> Self {
        let mut stripes = vec![Stripe::default(); nodes.len().div_ceil(LANES).max(1)];
        let mut through = [1.0; LANES];
        for (lane, nodes) in nodes.chunks(stripes.len()).enumerate() {
            for (stripe, Node { odds, steps }) in stripes.iter_mut().zip(nodes) {
                let set = |lanes: &mut Lanes, value| lanes.0[lane] = factor(value);
                (stripe.odds.iter_mut().zip(odds)).for_each(|(lanes, &odds)| set(lanes, odds));
                set(&mut stripe.pair_to_pair, steps.pair_to_pair);
                set(&mut stripe.pair_to_deletion, steps.pair_to_deletion);
                let inserting = steps.insertion_to_pair * steps.pair_to_insertion;
                set(&mut stripe.insertion_to_pair, inserting);
                set(
                    &mut stripe.insertion_to_insertion,
                    steps.insertion_to_insertion,
                );
                set(&mut stripe.deletion_to_pair, steps.deletion_to_pair);
                set(&mut stripe.deletion_to_deletion, steps.deletion_to_deletion);
                set(&mut stripe.reach, through[lane] * steps.deletion_to_pair);
                through[lane] *= steps.deletion_to_deletion;
            }
        }
        let passing = [1, 2, 4, 8].map(|count| {
            let before = |lane: usize| through[lane.saturating_sub(count)..lane].iter().product();
            Lanes(std::array::from_fn(|lane| factor(before(lane))))
        });
        Self {
            level,
            start,
            stripes,
            passing,
        }
    }

    /// With the letters that are `expected` at each place of the subject, the odds of each pair
    /// are divided by their mean over those. [`super::Model::sums`] is the plain twin.
    pub fn sums(&self, subject: &[u8], expected: Option<&[Chances]>) -> Sums {
        dispatch!(self.level, simd => self.sweep(simd, subject, expected))
    }

    #[inline(always)]
    fn sweep<S: Simd>(&self, simd: S, subject: &[u8], expected: Option<&[Chances]>) -> Sums {
        let (zero, ones) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        let least = f32x16::splat(simd, LEAST_WEIGHT);
        // For each position, what the last column hands on to a pair and to an insertion.
        let mut cells = Vec::with_capacity(self.stripes.len());
        for stripe in &self.stripes {
            cells.push([stripe.pair_to_pair.get(simd), ones]);
        }
        let mut odds = vec![[zero; COLUMNS]; self.stripes.len()];
        let last = self.stripes.len() - 1;
        let (mut sums, mut total, mut entering) = (Sums::default(), zero, zero);
        // Weights are 2^`bits` times what is held. A path starts with the weight `one`.
        let (mut bits, mut one, mut to_beat) = (0, 1.0_f32, 1.0_f32);
        let (mut peak_weight, mut peak_bits) = (1.0, 0);
        sums.total = f64::NEG_INFINITY;
        for column in 0..subject.len() {
            if column % COLUMNS == 0 {
                self.fill_odds(simd, (subject, expected), column, &mut odds);
            }
            let from_start = f32x16::splat(simd, self.start.pair_to_pair as f32 * one);
            let ends = cells[last][0] + entering * self.stripes[last].reach.get(simd);
            let (mut diagonal, mut deletion) = (from_start.slide::<15>(ends), zero);
            let (mut largest, mut stripe_of_largest, mut index) = (zero, zero, zero);
            for ((stripe, [onward, insertion]), odds) in
                self.stripes.iter().zip(&mut cells).zip(&odds)
            {
                let matched = odds[column % COLUMNS] * diagonal;
                let pair = matched + one;
                total += matched;
                let is_larger = pair.simd_gt(largest);
                largest = is_larger.select(pair, largest);
                stripe_of_largest = is_larger.select(index, stripe_of_largest);
                index += ones;
                diagonal = *onward + entering * stripe.reach.get(simd);
                *onward = pair * stripe.pair_to_pair.get(simd)
                    + (deletion * stripe.deletion_to_pair.get(simd)
                        + *insertion * stripe.insertion_to_pair.get(simd));
                deletion = pair * stripe.pair_to_deletion.get(simd)
                    + deletion * stripe.deletion_to_deletion.get(simd);
                *insertion = pair + *insertion * stripe.insertion_to_insertion.get(simd);
                if one == 0.0 {
                    deletion = deletion.simd_gt(least).select(deletion, zero);
                    *onward = onward.simd_gt(least).select(*onward, zero);
                    *insertion = insertion.simd_gt(least).select(*insertion, zero);
                }
            }
            entering =
                f32x16::splat(simd, self.start.pair_to_deletion as f32 * one).slide::<15>(deletion);
            entering += zero.slide::<15>(entering) * self.passing[0].get(simd);
            entering += zero.slide::<14>(entering) * self.passing[1].get(simd);
            entering += zero.slide::<12>(entering) * self.passing[2].get(simd);
            entering += zero.slide::<8>(entering) * self.passing[3].get(simd);

            let top = largest.reduce_max();
            if top > to_beat {
                let lane = largest.simd_eq(top).to_bitmask().trailing_zeros() as usize % LANES;
                let stripe = stripe_of_largest.to_array()[lane] as usize;
                (sums.peak.query_end, sums.peak.subject_end) =
                    (lane * self.stripes.len() + stripe + 1, column + 1);
                (to_beat, peak_weight, peak_bits) = (top, top, bits);
            }
            if top > HIGHEST || bits > 0 && top < LOWEST {
                sums.total = log_sum(sums.total, total.to_array(), bits);
                // A column without any weight starts afresh.
                let shift = match top {
                    0.0 => -bits,
                    _ if top > HIGHEST => SHIFT_BITS,
                    _ => -SHIFT_BITS,
                };
                let scale = libm::ldexpf(1.0, -shift.max(-SHIFT_BITS));
                for weight in cells.as_flattened_mut() {
                    *weight *= scale;
                }
                (total, entering, bits) = (zero, entering * scale, bits + shift);
                one = Some(libm::ldexpf(1.0, -bits))
                    .filter(|&one| one >= LEAST_WEIGHT)
                    .unwrap_or(0.0);
                to_beat = libm::ldexpf(peak_weight, peak_bits - bits);
            }
        }
        sums.total = log_sum(sums.total, total.to_array(), bits);
        sums.peak.score = libm::log(peak_weight.into()) + f64::from(peak_bits) * LN_2;
        sums
    }

    /// The odds of each stripe in the columns from `first` on. Past the end, the last one repeats.
    #[inline(always)]
    fn fill_odds<S: Simd>(
        &self,
        simd: S,
        (subject, expected): (&[u8], Option<&[Chances]>),
        first: usize,
        odds: &mut [[f32x16<S>; COLUMNS]],
    ) {
        let columns: [_; COLUMNS] = std::array::from_fn(|at| (first + at).min(subject.len() - 1));
        let letters = columns.map(|column| usize::from(subject[column]) % CODES);
        let expected = expected.map(|all| columns.map(|column| &all[column]));
        for (stripe, odds) in self.stripes.iter().zip(odds) {
            for (odds, letter) in odds.iter_mut().zip(letters) {
                *odds = stripe.odds[letter].get(simd);
            }
            let Some(expected) = expected else { continue };
            // The lanes past the model's end have no odds, and must not be divided by 0.
            let mut means = [f32x16::splat(simd, 1e-6); COLUMNS];
            for (index, &code) in STANDARD.iter().enumerate() {
                let of_letter = stripe.odds[usize::from(code)].get(simd);
                for (mean, chances) in means.iter_mut().zip(expected) {
                    *mean += of_letter * chances[index];
                }
            }
            for (odds, mean) in odds.iter_mut().zip(means) {
                *odds /= mean;
            }
        }
    }
}

/// Adds weights that are 2^`bits` times these to a sum that is held as its log.
fn log_sum(nats: f64, weights: [f32; LANES], bits: i32) -> f64 {
    let added = libm::log(weights.into_iter().map(f64::from).sum()) + f64::from(bits) * LN_2;
    super::log_sum(nats, added)
}
