//! Which positions are looked up, and under which keys. None of this changes the seeds.

use super::bases::{Bases, SPAN};
use super::word::Word;
use std::ops::Range;

/// The bytes that hold a template at each of four consecutive positions.
const TEMPLATE_BYTES: usize = 6;
const LONGEST_KEY: usize = 14;

/// For each byte under a template and each value of it, its share of four consecutive keys.
type Shares = [[[u32; 4]; 256]; TEMPLATE_BYTES];

/// An exact word holds many shorter keys, so only some positions need be looked at. With
/// coprime steps on the two sequences, each diagonal has a common position once in their product.
pub(super) struct Keys {
    pub bits: usize,
    /// The bases that a key spans.
    pub span: usize,
    pub query_step: usize,
    pub subject_step: usize,
    templates: Vec<Shares>,
}

impl Keys {
    /// The cheapest keys for this many query and database letters.
    pub fn new(word: &Word, query_letters: usize, database_letters: u64) -> Self {
        if let Some(first) = word.templates.first() {
            let weight = first.count_ones() as usize;
            let numbered = word.templates.iter().zip(0..);
            return Self {
                bits: weight + word.templates.len() - 1,
                span: word.length,
                query_step: 1,
                subject_step: 1,
                templates: (numbered.map(|(&bits, index)| shares(bits, index << weight))).collect(),
            };
        }
        let cost = |keys: &Self| keys.cost(query_letters as f64, database_letters as f64);
        let cheapest = Self::choices(word.length).min_by(|a, b| cost(a).total_cmp(&cost(b)));
        cheapest.expect("steps of 1 suit every word")
    }

    /// Every way to find exact words of `length` bases.
    pub fn choices(length: usize) -> impl Iterator<Item = Self> {
        (1..=length.min(LONGEST_KEY)).flat_map(move |span| {
            let period = (length - span + 1).min(SPAN);
            let steps = (1..=period).flat_map(move |a| (1..=period / a).map(move |b| (a, b)));
            let coprime = |&(a, b): &(usize, usize)| (2..=a).all(|n| a % n != 0 || b % n != 0);
            (steps.filter(coprime)).map(move |(query_step, subject_step)| Self {
                bits: 2 * span,
                span,
                query_step,
                subject_step,
                templates: Vec::new(),
            })
        })
    }

    /// A rough time, in look-ups of a small table.
    fn cost(&self, query_letters: f64, database_letters: f64) -> f64 {
        const ENTRY: f64 = 16.0;
        // Real genomes give two to three times the hits of random ones.
        const RANDOM_HIT: f64 = 40.0;
        let keys = (1u64 << self.bits) as f64;
        let entries = query_letters / self.query_step as f64;
        let look_up = 1.0 + (self.bits.saturating_sub(20) as f64).powi(2) / 12.0;
        let look_ups = database_letters / self.subject_step as f64;
        keys / 16.0 + entries * ENTRY + look_ups * (look_up + entries / keys * RANDOM_HIT)
    }

    /// The distance between the positions of a diagonal that are looked at on both sequences.
    pub fn period(&self) -> usize {
        self.query_step * self.subject_step
    }

    /// A position has `1 << self.doubling()` keys.
    pub fn doubling(&self) -> usize {
        self.templates.len().saturating_sub(1)
    }

    /// Sets `keys` to those of every `step`th of `positions`.
    #[inline(always)]
    pub fn read(&self, bases: Bases, positions: Range<usize>, step: usize, keys: &mut Vec<u32>) {
        keys.clear();
        let quads = positions.start / 4..positions.end.div_ceil(4);
        match &self.templates[..] {
            [] => {
                let key = |position| (bases.word_at(position) >> (64 - self.bits)) as u32;
                keys.resize(positions.len().div_ceil(step), 0);
                for (index, slot) in keys.iter_mut().enumerate() {
                    *slot = key(positions.start + index * step);
                }
                return;
            }
            [only] => keys.extend(quads.flat_map(|quad| four_keys(only, bases, quad))),
            [first, second, ..] => keys.extend(quads.flat_map(|quad| {
                let both = [first, second].map(|shares| four_keys(shares, bases, quad));
                std::array::from_fn::<_, 8, _>(|index| both[index % 2][index / 2])
            })),
        }
        keys.drain(..(positions.start % 4) << self.doubling());
        keys.truncate(positions.len() << self.doubling());
    }
}

#[inline(always)]
fn four_keys(shares: &Shares, bases: Bases, quad: usize) -> [u32; 4] {
    let bytes = bases.word_at(4 * quad).to_be_bytes();
    shares
        .iter()
        .zip(bytes)
        .fold([0; 4], |keys, (table, byte)| {
            std::array::from_fn(|index| keys[index] | table[usize::from(byte)][index])
        })
}

/// A key is the bits of a word under a template, closed up, and a tag for the template.
fn shares(template: u64, tag: u32) -> Shares {
    let key = |word: u64| {
        let chosen = (0..32).rev().filter(|base| template >> (2 * base) & 1 == 1);
        tag | chosen.fold(0, |key, base| key << 2 | (word >> (2 * base)) as u32 & 3)
    };
    std::array::from_fn(|place| {
        std::array::from_fn(|byte| {
            let word = (byte as u64) << (56 - 8 * place);
            std::array::from_fn(|offset| key(word << (2 * offset)))
        })
    })
}
