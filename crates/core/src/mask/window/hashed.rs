//! The hash table in NCBI's "optimized" files of counts.
//!
//! Some adjacent bits of a unit are its key, and the few others are its rest. The slot of a key has
//! the number of its units in its lowest bits. Above those it has the count and the rest of a lone
//! unit, or else the place of its units in a list of collisions.

use super::unit::unit_count;
use crate::{Error, Result};

/// A collision has its count in these low bits, and its rest above them.
const COLLISION_COUNT_BITS: u32 = 9;
const MOST_REST_BITS: u32 = 16 - COLLISION_COUNT_BITS;
const LONE_COUNT_MASK: u32 = 0xfff;
const LONE_REST_SHIFT: u32 = 24;

#[derive(Clone, Copy)]
pub struct Shape {
    pub key_bits: u32,
    /// The bits of a unit below its key.
    pub offset: u32,
    /// The bits of a slot that hold its number of units.
    pub size_bits: u32,
}

impl Shape {
    /// Whether a table of units of this length can have this shape.
    pub fn is_possible(self, unit: usize) -> bool {
        let unit_bits = 2 * unit as u32;
        (1..unit_bits).contains(&self.key_bits)
            && self.offset <= unit_bits - self.key_bits
            && (1..=32 - self.key_bits).contains(&self.size_bits)
    }

    fn key(self, unit: u32) -> usize {
        (unit >> self.offset & low_bits(self.key_bits)) as usize
    }

    fn rest(self, unit: u32) -> u32 {
        unit >> self.offset >> self.key_bits << self.offset | unit & low_bits(self.offset)
    }

    fn unit(self, key: u32, rest: u32) -> u64 {
        let above = u64::from(rest >> self.offset) << self.key_bits;
        (above | u64::from(key)) << self.offset | u64::from(rest & low_bits(self.offset))
    }
}

fn low_bits(count: u32) -> u32 {
    (1 << count) - 1
}

fn bit_length(number: usize) -> u32 {
    usize::BITS - number.leading_zeros()
}

pub struct HashTable {
    pub shape: Shape,
    pub slots: Vec<u32>,
    pub collisions: Vec<u16>,
}

/// How the units fall on the keys of one shape.
struct Spread {
    shape: Shape,
    sizes: Vec<u8>,
    colliding_units: usize,
    /// The mean number of units of the keys that have several.
    crowding: f64,
}

impl Spread {
    fn new(counts: &[(u32, u32)], key_bits: u32, offset: u32) -> Self {
        let mut shape = Shape {
            key_bits,
            offset,
            size_bits: 0,
        };
        let mut sizes = vec![0_u8; 1 << key_bits];
        for &(unit, _) in counts {
            sizes[shape.key(unit)] += 1;
        }
        let (mut largest, mut shared_keys, mut lone_units) = (1, 0_u32, 0_u32);
        for &size in &sizes {
            largest = size.max(largest);
            shared_keys += u32::from(size > 1);
            lone_units += u32::from(size == 1);
        }
        shape.size_bits = bit_length(largest.into());
        let colliding_units = counts.len() - lone_units as usize;
        Self {
            shape,
            sizes,
            colliding_units,
            crowding: colliding_units as f64 / f64::from(shared_keys.max(1)),
        }
    }

    /// The longest key with which the table fits, at its least crowded offset.
    fn best(counts: &[(u32, u32)], unit: usize, bytes: u64) -> Option<Self> {
        let unit_bits = 2 * unit as u32;
        let lengths = (unit_bits.saturating_sub(MOST_REST_BITS).max(1)..unit_bits).rev();
        let least_crowded = |key_bits: u32| {
            // BLAST+ cannot read a key that ends at the last bit of a word.
            let offsets = 0..=unit_bits.min(31) - key_bits;
            let spreads = offsets.map(|offset| Self::new(counts, key_bits, offset));
            spreads.min_by(|one, other| one.crowding.total_cmp(&other.crowding))
        };
        let fits = |spread: &Self| {
            let (shape, colliding) = (spread.shape, spread.colliding_units);
            shape.is_possible(unit)
                && shape.size_bits <= 7
                && shape.size_bits + bit_length(colliding) <= 32
                && (4 << shape.key_bits) + 2 * colliding as u64 <= bytes
        };
        let lengths = lengths.filter(|key_bits| 4 << key_bits <= bytes);
        lengths.filter_map(least_crowded).find(fits)
    }
}

impl HashTable {
    /// The table that BLAST+ would make in at most this many bytes. No unit may come twice.
    pub fn new(counts: &[(u32, u32)], unit: usize, bytes: u64) -> Result<Self> {
        let most = low_bits(COLLISION_COUNT_BITS);
        if let Some((_, count)) = counts.iter().find(|one| one.1 > most) {
            return Err(Error::input(format!(
                "oascii and obinary hold counts up to {most}, and one is {count}: \
                 lower -t_high, or use -sformat ascii or binary"
            )));
        }
        let spread = Spread::best(counts, unit, bytes).ok_or_else(|| {
            let megabytes = bytes >> 20;
            Error::input(format!("the counts do not fit {megabytes} MB: raise -smem"))
        })?;
        let (shape, mut slots) = (spread.shape, vec![0; spread.sizes.len()]);
        let (mut collisions, mut used) = (vec![0; spread.colliding_units], 0);
        for &(unit, count) in counts {
            let (key, rest) = (shape.key(unit), shape.rest(unit));
            let (size, slot) = (u32::from(spread.sizes[key]), &mut slots[key]);
            if size == 1 {
                *slot = rest << LONE_REST_SHIFT | count << shape.size_bits | size;
                continue;
            }
            // A key's part of the list is filled from its end.
            if *slot == 0 {
                used += size;
                *slot = used << shape.size_bits | size;
            }
            *slot -= 1 << shape.size_bits;
            let collision = rest << COLLISION_COUNT_BITS | count;
            collisions[(*slot >> shape.size_bits) as usize] = collision as u16;
        }
        Ok(Self {
            shape,
            slots,
            collisions,
        })
    }

    /// The units and their counts, or nothing if the table is damaged.
    pub fn counts(&self, unit: usize) -> Option<Vec<(u32, u32)>> {
        let (shape, mut counts, mut listed) = (self.shape, Vec::new(), 0);
        for (key, &slot) in self.slots.iter().enumerate().filter(|one| *one.1 != 0) {
            let mut add = |rest, count| {
                let found = shape.unit(key as u32, rest);
                (found < unit_count(unit)).then(|| counts.push((found as u32, count)))
            };
            let (size, value) = (slot & low_bits(shape.size_bits), slot >> shape.size_bits);
            if size == 1 {
                add(slot >> LONE_REST_SHIFT, value & LONE_COUNT_MASK)?;
                continue;
            }
            listed += size as usize;
            if size == 0 || listed > self.collisions.len() {
                return None;
            }
            let own = self
                .collisions
                .get(value as usize..)?
                .get(..size as usize)?;
            for collision in own.iter().copied().map(u32::from) {
                let count = collision & low_bits(COLLISION_COUNT_BITS);
                add(collision >> COLLISION_COUNT_BITS, count)?;
            }
        }
        (listed == self.collisions.len()).then_some(counts)
    }
}
