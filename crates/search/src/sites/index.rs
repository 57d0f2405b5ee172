//! The filter for many queries: an index of the variants of their parts.
//!
//! If a pattern has at most K mismatches, one of its two halves has at most K/2, and so on for more
//! parts; each gap spoils one further part. The index holds every word that lies within a part's
//! share of the mismatches. Each position of a piece is looked up once, whatever the number of
//! queries, and a hit is checked by an exclusive or and a population count.

use super::pattern::{Alphabet, Pattern};
use super::piece::{FIRST, Piece};
use super::rules::Rules;
use crate::prepare::packed::{Bases, SPAN, nonzero};
use crate::runtime::cache::{HugePageArray, prefetch};
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use std::ops::Range;

/// The positions that are looked up before their hits are checked.
const TILE: usize = 1 << 10;

/// A part of a pattern, through which its sites are found.
#[derive(Clone, Debug)]
pub(super) struct Part {
    /// The letters whose variants are indexed. If they are fewer than a key has, any may follow.
    pub key: Range<usize>,
    pub key_mismatches: usize,
    /// The letters that are compared after a hit, on its diagonal.
    pub checked: Range<usize>,
    pub checked_mismatches: usize,
    /// With gaps, these are then compared on all the diagonals that gaps can reach.
    pub surrounding: Range<usize>,
}

/// Cuts a pattern into `count` parts, of which each site has one that is within its limit.
/// There must be more parts than gaps, and no more than one more than gaps and mismatches.
pub(super) fn parts(
    pattern: &Pattern,
    rules: &Rules,
    alphabet: &Alphabet,
    count: usize,
    key_letters: usize,
) -> Vec<Part> {
    // If each part without a gap were past its limit, they would have too many mismatches in all.
    let (too_many, whole) = (rules.mismatches + 1, count - rules.gaps);
    let strict = whole - too_many % whole;
    let (length, compared) = (pattern.codes.len(), 2 * SPAN / alphabet.bits);
    let part = |index: usize| {
        let own = index * length / count..(index + 1) * length / count;
        let key_mismatches = too_many / whole - usize::from(index < strict);
        let size = key_letters.min(own.len());
        let share = |start: &usize| {
            let codes = pattern.codes[*start..][..size].iter();
            codes
                .map(|&code| alphabet.share(code))
                .product::<f64>()
                .to_bits()
        };
        let start = (own.start..=own.end - size)
            .min_by_key(share)
            .unwrap_or(own.start);
        let one_word_of = |letters: Range<usize>| {
            let first = start
                .min(letters.end.saturating_sub(compared))
                .max(letters.start);
            first..letters.end.min(first + compared)
        };
        let (checked, checked_mismatches) = match rules.gaps {
            0 => (0..length, rules.mismatches),
            _ => (own, key_mismatches),
        };
        Part {
            key: start..start + size,
            key_mismatches,
            checked: one_word_of(checked),
            checked_mismatches,
            surrounding: one_word_of(0..length),
        }
    };
    (0..count).map(part).collect()
}

/// Some letters of a pattern, packed as a piece is.
struct Word {
    classes: u64,
    /// The lowest bit of each letter that has only one class.
    compared: u64,
}

/// A part, as a hit needs it.
struct Check {
    word: Word,
    /// How far the word starts before the key.
    lead: u8,
    mismatches: u8,
    key_start: u16,
    pattern: u32,
}

pub(super) struct Index {
    letter_bits: usize,
    key_bits: usize,
    gaps: usize,
    mismatches: usize,
    /// A bit for each key, set if it has entries.
    present: HugePageArray<u32>,
    /// The bits that are set before each word of `present`.
    ranks: HugePageArray<u32>,
    /// Where the entries of each key that is present start.
    starts: HugePageArray<u32>,
    /// Numbers of checks.
    entries: HugePageArray<u32>,
    checks: Vec<Check>,
    /// With gaps, the surrounding letters of each check, and how far they start before its key.
    surroundings: Vec<(Word, usize)>,
}

impl Index {
    /// `members` are the numbers of the patterns that it is to find, with their parts.
    pub fn new(
        patterns: &[Pattern],
        members: &[(usize, &[Part])],
        rules: &Rules,
        alphabet: &Alphabet,
        key_letters: usize,
    ) -> Self {
        let of_member =
            |&(number, parts): &(usize, _)| <[Part]>::iter(parts).map(move |part| (number, part));
        let parts = Vec::from_iter(members.iter().flat_map(of_member));
        let keyed = |(check, &(number, part)): (usize, &(usize, &Part))| {
            let keys = variants(&patterns[number], part, alphabet, key_letters);
            (keys.into_iter()).map(move |(key, _)| u64::from(key) << 32 | check as u64)
        };
        let mut keyed: Vec<u64> = parts.par_iter().enumerate().flat_map_iter(keyed).collect();
        keyed.par_sort_unstable();

        let key_bits = key_letters * alphabet.bits;
        let words = (1_usize << key_bits).div_ceil(32);
        let buckets = || keyed.chunk_by(|a, b| a >> 32 == b >> 32);
        let [mut present, mut ranks, mut starts, mut entries] =
            [words, words, buckets().count() + 1, keyed.len()].map(HugePageArray::<u32>::zeroed);
        let (bits, mut end) = (&mut *present, 0);
        for (bucket, next) in buckets().zip(&mut starts[1..]) {
            let key = (bucket[0] >> 32) as usize;
            bits[key / 32] |= 1 << (key % 32);
            end += bucket.len() as u32;
            *next = end;
        }
        let mut before = 0;
        for (rank, word) in ranks.iter_mut().zip(&*bits) {
            (*rank, before) = (before, before + word.count_ones());
        }
        (entries.iter_mut().zip(&keyed)).for_each(|(entry, &keyed)| *entry = keyed as u32);

        let word = |number: usize, letters: &Range<usize>| {
            Word::new(&patterns[number].codes[letters.clone()], alphabet)
        };
        let check = |&(number, part): &(usize, &Part)| Check {
            word: word(number, &part.checked),
            lead: (part.key.start - part.checked.start) as u8,
            mismatches: part.checked_mismatches as u8,
            key_start: part.key.start as u16,
            pattern: number as u32,
        };
        let surrounding = |&(number, part): &(usize, &Part)| {
            (
                word(number, &part.surrounding),
                part.key.start - part.surrounding.start,
            )
        };
        Self {
            letter_bits: alphabet.bits,
            key_bits,
            gaps: rules.gaps,
            mismatches: rules.mismatches,
            present,
            ranks,
            starts,
            entries,
            checks: parts.iter().map(check).collect(),
            surroundings: parts
                .iter()
                .filter(|_| rules.gaps > 0)
                .map(surrounding)
                .collect(),
        }
    }

    /// Gives `found` each position where a pattern may start, and its number, perhaps several times.
    pub fn search(&self, level: Level, piece: &Piece, found: &mut dyn FnMut(usize, u32)) {
        // The wider levels have an instruction that counts bits.
        dispatch!(level, _ => match self.letter_bits {
            2 => self.search_letters::<2>(piece, found),
            _ => self.search_letters::<4>(piece, found),
        });
    }

    /// Each step is a loop of its own, which asks for the memory that the next one reads.
    #[inline(always)]
    fn search_letters<const BITS: usize>(&self, piece: &Piece, found: &mut dyn FnMut(usize, u32)) {
        let (present, ranks, starts, entries) =
            (&*self.present, &*self.ranks, &*self.starts, &*self.entries);
        let key_of = |word: u64| (word >> (64 - self.key_bits)) as usize;
        let (mut hits, mut buckets) = ([0_u32; TILE], [(0_u32, 0_u32); TILE]);
        let mut numbers = [0_u32; TILE];
        let per_word = 32 / BITS;
        for tile in (FIRST..piece.end).step_by(TILE) {
            let mut count = 0;
            for first in (tile..piece.end.min(tile + TILE)).step_by(per_word) {
                let word = word_at::<BITS>(piece, first);
                for step in 0..per_word {
                    let key = key_of(word << (BITS * step));
                    hits[count % TILE] = (first + step) as u32;
                    count += (present[key / 32] >> (key % 32) & 1) as usize;
                }
            }
            for (&position, rank) in hits[..count].iter().zip(&mut numbers) {
                let key = key_of(word_at::<BITS>(piece, position as usize));
                *rank =
                    ranks[key / 32] + (present[key / 32] & ((1 << (key % 32)) - 1)).count_ones();
                prefetch(starts, *rank as usize);
            }
            for (&rank, bucket) in numbers[..count].iter().zip(&mut buckets) {
                *bucket = (starts[rank as usize], starts[rank as usize + 1]);
                prefetch(entries, bucket.0 as usize);
            }
            // Each round takes one entry of every bucket, and keeps the buckets that have more.
            while count > 0 {
                for (bucket, number) in buckets[..count].iter().zip(&mut numbers) {
                    *number = entries[bucket.0 as usize];
                    prefetch(&self.checks, *number as usize);
                }
                let mut kept = 0;
                for index in 0..count {
                    let (position, (next, end)) = (hits[index] as usize, buckets[index]);
                    let check = &self.checks[numbers[index] as usize];
                    let differing = check
                        .word
                        .differing::<BITS>(piece, position.wrapping_sub(check.lead.into()));
                    if differing.count_ones() <= check.mismatches.into() {
                        self.report::<BITS>(piece, position, numbers[index] as usize, found);
                    }
                    (hits[kept % TILE], buckets[kept % TILE]) = (position as u32, (next + 1, end));
                    kept += usize::from(next + 1 < end);
                }
                count = kept;
            }
        }
    }

    /// Passes on a hit whose check held.
    #[inline(always)]
    fn report<const BITS: usize>(
        &self,
        piece: &Piece,
        position: usize,
        number: usize,
        found: &mut dyn FnMut(usize, u32),
    ) {
        if let Some((word, lead)) = self.surroundings.get(number) {
            // A letter that differs on every diagonal within reach is a mismatch or faces a gap.
            let mut everywhere = u64::MAX;
            for shifted in position..position + 2 * self.gaps + 1 {
                everywhere &= word.differing::<BITS>(piece, shifted.wrapping_sub(lead + self.gaps));
            }
            if everywhere.count_ones() as usize > self.mismatches + self.gaps {
                return;
            }
        }
        // Gaps before the part move the start of the pattern either way.
        let check = &self.checks[number];
        if let Some(latest) = (position + self.gaps).checked_sub(check.key_start.into()) {
            (latest.saturating_sub(2 * self.gaps)..latest + 1)
                .for_each(|start| found(start, check.pattern));
        }
    }
}

/// The position may have wrapped round below 0.
#[inline(always)]
fn word_at<const BITS: usize>(piece: &Piece, position: usize) -> u64 {
    Bases(&piece.bytes).word_at(position.wrapping_mul(BITS / 2))
}

impl Word {
    fn new(codes: &[u8], alphabet: &Alphabet) -> Self {
        let (mut classes, mut compared) = (0, 0);
        for (index, &code) in codes.iter().enumerate() {
            let (own, shift) = (alphabet.classes(code), 64 - alphabet.bits * (index + 1));
            if own.is_power_of_two() {
                classes |= u64::from(own.trailing_zeros()) << shift;
                compared |= 1 << shift;
            }
        }
        Self { classes, compared }
    }

    /// A bit for each compared letter that differs from the piece's, from this position on.
    #[inline(always)]
    fn differing<const BITS: usize>(&self, piece: &Piece, position: usize) -> u64 {
        let halves = nonzero(word_at::<BITS>(piece, position) ^ self.classes);
        (halves | halves >> (BITS - 2)) & self.compared
    }
}

/// Each key that finds a part, with its mismatches.
fn variants(
    pattern: &Pattern,
    part: &Part,
    alphabet: &Alphabet,
    key_letters: usize,
) -> Vec<(u32, u32)> {
    let (mut keys, mut longer) = (vec![(0, 0)], Vec::new());
    for at in part.key.start..part.key.start + key_letters {
        let classes = match part.key.contains(&at) {
            true => alphabet.classes(pattern.codes[at]),
            false => u16::MAX,
        };
        let limit = part.key_mismatches as u32;
        for (key, mismatches) in keys.drain(..) {
            for class in 0..alphabet.class_count() as u32 {
                let differs = classes >> class & 1 == 0;
                if !differs || mismatches < limit && pattern.may_mismatch(at) {
                    longer.push((
                        key << alphabet.bits | class,
                        mismatches + u32::from(differs),
                    ));
                }
            }
        }
        std::mem::swap(&mut keys, &mut longer);
    }
    keys
}
