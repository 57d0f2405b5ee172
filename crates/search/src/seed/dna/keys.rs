//! Chooses which positions are looked up, and under which keys, to suit the sizes of batch and
//! database. None of this changes the HSPs.

use super::index::CHUNK;
use super::word::DnaWord;
use crate::prepare::packed::{Bases, SPAN};
use std::ops::Range;

/// The bytes that hold a template at each of four consecutive positions.
const TEMPLATE_BYTES: usize = 6;
const LONGEST_KEY: usize = 16;
const HASH_FACTOR: u32 = 0x9e37_79b1;

/// For each byte under a template and each value of it, its share of four consecutive keys.
type Shares = [[[u32; 4]; 256]; TEMPLATE_BYTES];

/// An exact word holds many shorter keys, so only some positions need be looked at. With
/// coprime steps on the two sequences, each diagonal has a common position once in their product.
pub(super) struct Keys {
    pub bits: usize,
    /// Whether a key is a hash of its bases, as the batch has far fewer than they could spell.
    pub hashed: bool,
    /// The logarithm of the bits that say which keys the batch has.
    pub presence_bits: usize,
    /// The bases that a key spans.
    pub span: usize,
    pub query_step: usize,
    pub subject_step: usize,
    templates: Vec<Shares>,
}

impl Keys {
    /// The cheapest keys for this many query and database letters.
    pub fn new(word: &DnaWord, query_letters: usize, database_letters: u64) -> Self {
        if let Some(first) = word.templates.first() {
            let weight = first.count_ones() as usize;
            let numbered = word.templates.iter().zip(0..);
            let bits = weight + word.templates.len() - 1;
            return Self {
                bits,
                hashed: false,
                presence_bits: bits,
                span: word.length,
                query_step: 1,
                subject_step: 1,
                templates: (numbered.map(|(&bits, index)| shares(bits, index << weight))).collect(),
            };
        }
        let cost = |keys: &Self| keys.cost(query_letters as f64, database_letters as f64);
        let cheapest =
            Self::choices(word.length, query_letters).min_by(|a, b| cost(a).total_cmp(&cost(b)));
        cheapest.expect("steps of 1 suit every word")
    }

    /// Every way to find exact words of `length` bases.
    pub fn choices(length: usize, query_letters: usize) -> impl Iterator<Item = Self> {
        (1..=length.min(LONGEST_KEY)).flat_map(move |span| {
            let period = (length - span + 1).min(SPAN);
            let steps = (1..=period).flat_map(move |a| (1..=period / a).map(move |b| (a, b)));
            let coprime = |&(a, b): &(usize, usize)| (2..=a).all(|n| a % n != 0 || b % n != 0);
            (steps.filter(coprime)).map(move |(query_step, subject_step)| {
                // A small table can afford more bits for each entry, and still fit the cache.
                let entries = (query_letters / query_step).max(1 << 10).ilog2() as usize;
                let presence_bits = (entries + 6).min(21).max(entries + 4).min(2 * span);
                let hashed = presence_bits < 2 * span;
                Self {
                    bits: if hashed { 32 } else { 2 * span },
                    hashed,
                    presence_bits,
                    span,
                    query_step,
                    subject_step,
                    templates: Vec::new(),
                }
            })
        })
    }

    /// A rough time, in look-ups of a small table.
    fn cost(&self, query_letters: f64, database_letters: f64) -> f64 {
        const ENTRY: f64 = 14.0;
        // Real genomes give two to three times the hits of random ones, which these allow for.
        const FOUND_KEY: f64 = 8.0;
        const RANDOM_HIT: f64 = 10.0;
        const FALSE_PRESENCE: f64 = 16.0;
        let entries = query_letters / self.query_step as f64;
        let share_of = |bits: usize| entries / (1u64 << bits) as f64;
        // Keys at whole bytes are read in vectors.
        let reading = match self.subject_step {
            _ if self.are_byte_pairs() => 0.4,
            4 | 8 | 16 => 0.7,
            _ => 1.2,
        };
        let mut look_up = reading + (self.presence_bits.saturating_sub(20) as f64).powi(2) / 12.0;
        look_up +=
            share_of(2 * self.span).min(1.0) * FOUND_KEY + share_of(2 * self.span) * RANDOM_HIT;
        if self.hashed {
            look_up += (2.0 * share_of(self.presence_bits)).powi(2) * FALSE_PRESENCE;
        }
        entries * ENTRY + database_letters / self.subject_step as f64 * look_up
    }

    /// The distance between the positions of a diagonal that are looked at on both sequences.
    pub fn period(&self) -> usize {
        self.query_step * self.subject_step
    }

    /// A position has `1 << self.doubling()` keys.
    pub fn doubling(&self) -> usize {
        self.templates.len().saturating_sub(1)
    }

    fn are_byte_pairs(&self) -> bool {
        (self.span, self.subject_step, self.hashed) == (8, 4, false)
    }

    /// The bytes under a whole chunk of a subject's positions, if each key is two of them.
    #[inline(always)]
    pub fn as_byte_pairs<'b>(
        &self,
        subject: Bases<'b>,
        positions: &Range<usize>,
    ) -> Option<&'b [u8; CHUNK + 1]> {
        let is_whole = self.are_byte_pairs() && positions.len() == 4 * CHUNK;
        subject
            .0
            .get(positions.start / 4..)?
            .first_chunk()
            .filter(|_| is_whole)
    }

    /// Sets `keys` to those of every `step`th of `positions`.
    #[inline(always)]
    pub fn read(&self, bases: Bases, positions: Range<usize>, step: usize, keys: &mut Vec<u32>) {
        if !self.templates.is_empty() {
            keys.clear();
        }
        let quads = positions.start / 4..positions.end.div_ceil(4);
        match &self.templates[..] {
            [] => {
                let (factor, mix) = if self.hashed {
                    (HASH_FACTOR, u32::MAX)
                } else {
                    (1, 0)
                };
                let shift = 32 - 2 * self.span as u32;
                let key = |sixteen: u32| {
                    let product = (sixteen >> shift).wrapping_mul(factor);
                    product ^ (product & mix) >> 16
                };
                keys.resize(positions.len().div_ceil(step), 0);
                let bytes = &bases.0[(positions.start / 4).min(bases.0.len())..];
                let done = match step {
                    _ if !positions.start.is_multiple_of(4) => 0,
                    4 => read_aligned::<1>(bytes, keys, key),
                    8 => read_aligned::<2>(bytes, keys, key),
                    16 => read_aligned::<4>(bytes, keys, key),
                    _ => 0,
                };
                for (index, slot) in keys.iter_mut().enumerate().skip(done) {
                    *slot = key((bases.word_at(positions.start + index * step) >> 32) as u32);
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

/// Fills the first `keys` from the four bytes at every `STEP`th byte, in a loop that the compiler
/// turns into vectors. Returns how many it filled.
#[inline(always)]
fn read_aligned<const STEP: usize>(
    bytes: &[u8],
    keys: &mut [u32],
    key: impl Fn(u32) -> u32,
) -> usize {
    let count = keys.len().min(bytes.len().saturating_sub(3) / STEP);
    if count > 0 {
        let from = |offset: usize| bytes[offset..][..count * STEP].as_chunks::<STEP>().0;
        let (keys, parts) = (&mut keys[..count], [from(0), from(1), from(2), from(3)]);
        for index in 0..count {
            let byte = |at: usize| parts[at / STEP * STEP][index][at % STEP];
            keys[index] = key(u32::from_be_bytes([byte(0), byte(1), byte(2), byte(3)]));
        }
    }
    count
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
