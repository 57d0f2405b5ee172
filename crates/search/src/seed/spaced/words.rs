//! Spaced words over classes of like letters.
//!
//! A *shape* says which of the next letters a word takes. A word takes them in turn until their
//! classes are rare enough together, so that all words have about the same chance of a hit.
//! Conserved letters such as G, W and C are rare, and make short words that survive many changes.

use crate::plan::task::Program;
use crate::tuning;
use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x32};
use karlin_core::Molecule::Protein;
use karlin_core::alphabet::CODES;

pub(crate) const SHAPES: usize = tuning::RAPID_SHAPES.len();
/// No word spans more letters than this.
pub(super) const LONGEST_SPAN: usize = 16;
/// The letters that [`Words::load`] reads past the last position.
const OVERHANG: usize = LONGEST_SPAN + 32;

/// A letter is recoded as its class times this, plus its place in the class. A border is 0.
pub(super) const CLASS_SIZE: u8 = 4;
/// The letters that are in no word fill the last two classes.
const OTHER_CLASSES: [&str; 2] = ["BZJX", "UO*"];

/// Which words a sequence has.
pub(crate) struct WordRule {
    recoded: [u8; CODES],
    /// How rare each class is, in eighths of a nat. It is 0 for those that are in no word.
    rarities: [u8; CODES],
    least_rarity: u8,
    fewest_classes: u32,
    pub(super) shapes: [Shape; SHAPES],
}

pub(super) struct Shape {
    offsets: Vec<usize>,
    /// For each number of letters, a bit for the offset of each of them.
    columns: [u16; LONGEST_SPAN],
    /// The same as a mask of packed classes.
    masks: [u64; LONGEST_SPAN],
}

impl Shape {
    fn new(pattern: &str) -> Self {
        let offsets: Vec<_> = pattern.match_indices('1').map(|(at, _)| at).collect();
        let first = |count: usize| offsets.iter().take(count);
        let nibble = |offset: &usize| 15 << (8 * (offset % 8) + 4 * (offset / 8));
        Self {
            columns: std::array::from_fn(|count| first(count).map(|offset| 1 << offset).sum()),
            masks: std::array::from_fn(|count| first(count).map(nibble).sum()),
            offsets,
        }
    }

    /// The classes of a word, from the packed classes at its start and its number of letters.
    #[inline(always)]
    pub fn key(&self, packed: &[u8; 8], weight: u8) -> u64 {
        u64::from_le_bytes(*packed) & self.masks[usize::from(weight) % LONGEST_SPAN]
    }
}

#[inline(always)]
pub(super) fn hash(key: u64) -> u32 {
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

/// The letters from a word's first to its last.
#[inline(always)]
pub(super) fn span(columns: u16) -> usize {
    LONGEST_SPAN - columns.leading_zeros() as usize
}

impl WordRule {
    pub fn new(program: Program) -> Self {
        let (mut recoded, mut rarities) = ([0; CODES], [0; CODES]);
        let others = OTHER_CLASSES.map(|letters| (letters, 0));
        for (class, (letters, rarity)) in (1..).zip(tuning::RAPID_CLASSES.into_iter().chain(others))
        {
            rarities[usize::from(class)] = rarity;
            for (place, letter) in (0..).zip(Protein.encode(letters)) {
                recoded[usize::from(letter)] = class * CLASS_SIZE + place;
            }
        }
        let nats = match program.translates_query() {
            true => tuning::RAPID_TRANSLATED_WORD_NATS,
            false => tuning::RAPID_PROTEIN_WORD_NATS,
        };
        Self {
            recoded,
            rarities,
            least_rarity: (8.0 * nats.get()).round() as u8,
            fewest_classes: tuning::RAPID_FEWEST_WORD_CLASSES.get() as u32,
            shapes: tuning::RAPID_SHAPES.map(Shape::new),
        }
    }

    pub(super) fn code(&self, letter: u8) -> u8 {
        self.recoded[usize::from(letter) % CODES]
    }

    pub(super) fn recode(&self, level: Level, letters: &[u8], codes: &mut [u8]) {
        let (whole, rest) = letters.as_chunks::<32>();
        let (recoded, last) = codes.as_chunks_mut::<32>();
        dispatch!(level, simd => {
            let table = u8x32::from_slice(simd, &self.recoded);
            for (letters, codes) in whole.iter().zip(recoded) {
                table.swizzle_dyn(u8x32::from_slice(simd, letters)).store_slice(codes);
            }
        });
        for (code, &letter) in last.iter_mut().zip(rest) {
            *code = self.code(letter);
        }
    }

    pub(super) fn class(&self, letter: u8) -> u8 {
        self.code(letter) / CLASS_SIZE
    }

    /// The offsets of the letters of the word that a query has at the start of `letters`, if it has
    /// one. This is the plain twin of [`Words`].
    pub(super) fn word_at(&self, shape: usize, letters: &[u8]) -> Option<&[usize]> {
        let offsets = &self.shapes[shape].offsets;
        let (mut weight, mut rarity, mut classes) = (0, 0, 0u16);
        while weight < offsets.len() && rarity < self.least_rarity {
            let class = self.class(*letters.get(offsets[weight])?);
            rarity = rarity.saturating_add(self.rarities[usize::from(class)]);
            (weight, classes) = (weight + 1, classes | 1 << class);
        }
        let spanned = &letters[..=offsets[weight - 1]];
        let is_standard = (spanned.iter()).all(|&letter| self.is_standard(self.code(letter)));
        (is_standard && classes.count_ones() >= self.fewest_classes).then(|| &offsets[..weight])
    }

    /// Whether the words of any shape at the starts of two sequences hit.
    pub(super) fn is_hit(&self, query: &[u8], subject: &[u8]) -> bool {
        let is_alike = |&offset: &usize| {
            let letter = subject.get(offset);
            letter.is_some_and(|&letter| self.class(letter) == self.class(query[offset]))
        };
        let mut words = (0..SHAPES).filter_map(|shape| self.word_at(shape, query));
        words.any(|offsets| offsets.iter().all(is_alike))
    }

    /// Whether a recoded letter may lie within a word of a query.
    #[inline(always)]
    pub(super) fn is_standard(&self, code: u8) -> bool {
        self.rarities[usize::from(code / CLASS_SIZE) % CODES] > 0
    }

    /// Whether a word has enough different classes. The others lie mostly in repeats.
    #[inline(always)]
    pub(super) fn is_complex(&self, key: u64) -> bool {
        const CLASSES_OF_BYTE: [u16; 256] = {
            let (mut sets, mut byte) = ([0; 256], 0);
            while byte < 256 {
                sets[byte] = (1 << (byte / 16) | 1 << (byte % 16)) & !1;
                byte += 1;
            }
            sets
        };
        let add = |set, &byte: &u8| set | CLASSES_OF_BYTE[usize::from(byte)];
        let classes: u16 = key.to_le_bytes().iter().fold(0, add);
        classes.count_ones() >= self.fewest_classes
    }
}

/// The words that start at each position of a stretch.
#[derive(Default)]
pub(super) struct Words {
    /// The class of each letter, with that of the eighth after it in the upper bits.
    pub packed: Vec<u8>,
    /// For each shape, the number of letters that each word takes.
    pub weights: [Vec<u8>; SHAPES],
    rarities: Vec<u8>,
}

impl Words {
    /// Takes the first `count` positions of recoded letters, which go on for 48 or more after those.
    pub fn load(&mut self, level: Level, rule: &WordRule, codes: &[u8], count: usize) {
        let codes = &codes[..count + OVERHANG];
        let arrays = [&mut self.packed, &mut self.rarities].into_iter();
        for array in arrays.chain(&mut self.weights) {
            array.resize(array.len().max(codes.len()), 0);
        }
        dispatch!(level, simd => self.fill(simd, rule, codes, count));
    }

    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, rule: &WordRule, codes: &[u8], count: usize) {
        let table = u8x32::from_slice(simd, &rule.rarities);
        for start in (0..count + LONGEST_SPAN).step_by(32) {
            let classes = u8x32::from_slice(simd, &codes[start..][..32]) >> CLASS_SIZE.ilog2();
            (table.swizzle_dyn(classes)).store_slice(&mut self.rarities[start..][..32]);
        }
        for start in (0..count + 8).step_by(32) {
            let near = u8x32::from_slice(simd, &codes[start..][..32]) >> CLASS_SIZE.ilog2();
            let far = u8x32::from_slice(simd, &codes[start + 8..][..32]) >> CLASS_SIZE.ilog2();
            (near | far << 4).store_slice(&mut self.packed[start..][..32]);
        }
        for (shape, weights) in rule.shapes.iter().zip(&mut self.weights) {
            let offsets = &shape.offsets[..shape.offsets.len() - 1];
            for start in (0..count).step_by(32) {
                let rarities = &self.rarities[start..][..OVERHANG];
                let one = u8x32::splat(simd, 1);
                let (mut lacking, mut weight) = (u8x32::splat(simd, rule.least_rarity), one);
                for offset in offsets {
                    let taken = u8x32::from_slice(simd, &rarities[offset % LONGEST_SPAN..][..32]);
                    lacking = lacking.saturating_sub(taken);
                    weight += lacking.min(one);
                }
                weight.store_slice(&mut weights[start..][..32]);
            }
        }
    }

    /// The classes of a word.
    #[inline(always)]
    pub fn key(&self, rule: &WordRule, shape: usize, position: usize) -> u64 {
        let packed = self.packed[position..].first_chunk().expect("it is padded");
        rule.shapes[shape].key(packed, self.weights[shape][position])
    }

    /// A bit for the offset of each letter of a word.
    #[inline(always)]
    pub fn columns(&self, rule: &WordRule, shape: usize, position: usize) -> u16 {
        rule.shapes[shape].columns[usize::from(self.weights[shape][position]) % LONGEST_SPAN]
    }
}
