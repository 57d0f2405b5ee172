//! Bases packed four to a byte, read and compared a machine word at a time.
//!
//! A word holds two bits for each base, the earliest base in the highest bits.

use super::batch::Batch;
use crate::runtime::cache::{HugePageArray, prefetch};
use karlin_core::alphabet::dna::GAP;
use rayon::prelude::*;
use std::ops::Range;

/// The bases that one word is sure to hold, wherever in a byte it starts.
pub(crate) const SPAN: usize = 29;
/// The low bit of each base of a word.
pub(crate) const LOW_BITS: u64 = 0x5555_5555_5555_5555;

#[derive(Clone, Copy)]
pub(crate) struct Bases<'a>(pub &'a [u8]);

impl Bases<'_> {
    /// The bases from `position` on. Past either end they read as A, so the position may wrap.
    #[inline(always)]
    pub fn word_at(self, position: usize) -> u64 {
        let byte = position / 4;
        let bytes = match self.0.get(byte..byte + 8) {
            Some(bytes) => bytes.try_into().expect("the range is eight bytes long"),
            None => self.bytes_at_edge(position),
        };
        u64::from_be_bytes(bytes) << (position % 4 * 2)
    }

    #[cold]
    fn bytes_at_edge(self, position: usize) -> [u8; 8] {
        let byte = |index: usize| self.0.get(position.wrapping_add(4 * index) / 4);
        std::array::from_fn(|index| byte(index).copied().unwrap_or(0))
    }

    /// The [`SPAN`] bases before `position`, the last of them in the lowest bits.
    #[inline(always)]
    pub fn word_before(self, position: usize) -> u64 {
        self.word_at(position.wrapping_sub(SPAN)) >> (64 - 2 * SPAN)
    }

    #[inline(always)]
    pub fn prefetch(self, position: usize) {
        prefetch(self.0, position / 4);
    }

    #[inline]
    pub fn base(self, position: usize) -> u8 {
        self.0[position / 4] >> (6 - position % 4 * 2) & 3
    }
}

/// The low bit of each base whose two bits are not both clear.
#[inline(always)]
pub(crate) fn nonzero(word: u64) -> u64 {
    (word | word >> 1) & LOW_BITS
}

/// How many bases at the start of a word are clear, up to [`SPAN`].
#[inline(always)]
pub(crate) fn clear_at_start(word: u64) -> usize {
    (word | 1 << (63 - 2 * SPAN)).leading_zeros() as usize / 2
}

/// How many bases at the end of a word are clear, up to [`SPAN`].
#[inline(always)]
pub(crate) fn clear_at_end(word: u64) -> usize {
    (word | 1 << (2 * SPAN)).trailing_zeros() as usize / 2
}

/// A batch's letters, packed, with a mark of two bits for each.
///
/// The low bit says that no word may hold the letter, and the high bit that it is ambiguous.
pub(crate) struct PackedBatch {
    bases: HugePageArray<u8>,
    marks: HugePageArray<u8>,
    /// For each [`REGION`], whether it or a neighbour has an ambiguous letter; empty if none has.
    near_ambiguity: Vec<bool>,
}

/// So many letters that a word's flanks lie within its own region and the two beside it.
const REGION: usize = 256;

impl PackedBatch {
    pub fn new(batch: &Batch) -> Self {
        let bases = pack(&batch.letters, |code| code & 3);
        let mut marks = pack(&batch.letters, |code| 3 * u8::from(code > 3 && code != GAP));
        let mut end = 0;
        for context in &batch.contexts {
            for seedable in &context.seedable {
                bar(&mut marks, end..context.range.start + seedable.start);
                end = context.range.start + seedable.end;
            }
        }
        bar(&mut marks, end..batch.letters.len());
        let is_ambiguous = |marks: &[u8]| all_bits(marks) & !(LOW_BITS as u8) != 0;
        let regions: Vec<_> = marks.chunks(REGION / 4).map(is_ambiguous).collect();
        let is_near = |region: usize| {
            regions[region.saturating_sub(1)..regions.len().min(region + 2)].contains(&true)
        };
        let near_ambiguity = match regions.contains(&true) {
            true => (0..regions.len()).map(is_near).collect(),
            false => Vec::new(),
        };
        Self {
            bases,
            marks,
            near_ambiguity,
        }
    }

    pub fn has_ambiguous_letters(&self) -> bool {
        !self.near_ambiguity.is_empty()
    }

    /// Whether there may be an ambiguous letter within a few words of a position.
    #[inline(always)]
    pub fn is_near_ambiguity(&self, position: usize) -> bool {
        self.near_ambiguity.get(position / REGION) == Some(&true)
    }

    /// Whether words may hold every letter in and about a range.
    pub fn is_unmarked(&self, range: Range<usize>) -> bool {
        all_bits(&self.marks[range.start / 4..self.marks.len().min(range.end.div_ceil(4))]) == 0
    }

    pub fn bases(&self) -> Bases<'_> {
        Bases(&self.bases)
    }

    pub fn marks(&self) -> Bases<'_> {
        Bases(&self.marks)
    }
}

/// Packs two bits for each code; the last few codes, which are padding, are left out.
fn pack(codes: &[u8], bits: impl Fn(u8) -> u8 + Sync) -> HugePageArray<u8> {
    const CHUNK: usize = 1 << 16;
    let mut packed = HugePageArray::zeroed(codes.len().div_ceil(4));
    let chunks = (packed.par_chunks_mut(CHUNK)).zip(codes.par_chunks(4 * CHUNK));
    chunks.for_each(|(packed, codes)| {
        let spread: Vec<u8> = codes.iter().map(|&code| bits(code)).collect();
        for (byte, &quad) in packed.iter_mut().zip(spread.as_chunks::<4>().0) {
            let quad = u32::from_le_bytes(quad);
            *byte = (quad << 6 | quad >> 4 | quad >> 14 | quad >> 24) as u8;
        }
    });
    packed
}

fn all_bits(bytes: &[u8]) -> u8 {
    bytes.iter().fold(0, |all, byte| all | byte)
}

fn bar(marks: &mut [u8], positions: Range<usize>) {
    for position in positions {
        marks[position / 4] |= 1 << (6 - position % 4 * 2);
    }
}

/// A point on a diagonal: a position in the batch's letters, and one in a subject.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Point {
    pub query: usize,
    pub subject: usize,
}

impl Point {
    #[inline(always)]
    pub fn ahead(self, steps: usize) -> Self {
        Self {
            query: self.query + steps,
            subject: self.subject + steps,
        }
    }

    /// May wrap round, as [`Bases::word_at`] allows.
    #[inline(always)]
    pub fn back(self, steps: usize) -> Self {
        Self {
            query: self.query.wrapping_sub(steps),
            subject: self.subject.wrapping_sub(steps),
        }
    }

    pub fn diagonal(self) -> usize {
        self.subject.wrapping_sub(self.query)
    }
}

/// A batch and a subject, ready to be compared at any point.
#[derive(Clone, Copy)]
pub(crate) struct Grid<'a> {
    pub query: Bases<'a>,
    pub marks: Bases<'a>,
    pub subject: Bases<'a>,
}

impl Grid<'_> {
    /// The exclusive or of both sequences from a point on.
    #[inline(always)]
    pub fn difference_at(self, point: Point) -> u64 {
        self.query.word_at(point.query) ^ self.subject.word_at(point.subject)
    }

    #[inline(always)]
    pub fn difference_before(self, point: Point) -> u64 {
        self.query.word_before(point.query) ^ self.subject.word_before(point.subject)
    }

    /// The matches from a point on that a word may hold, up to [`SPAN`].
    #[inline(always)]
    pub fn run_at(self, point: Point) -> usize {
        clear_at_start(self.difference_at(point) | self.marks.word_at(point.query))
    }

    #[inline(always)]
    pub fn run_before(self, point: Point) -> usize {
        clear_at_end(self.difference_before(point) | self.marks.word_before(point.query))
    }
}
