//! Seeded random numbers and letters. They are the same on every platform, so a simulation gives
//! the same result everywhere.

use crate::Frequencies;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

/// A stream of random numbers.
#[derive(Clone, Debug)]
pub struct Random(Xoshiro256PlusPlus);

impl Random {
    /// Each piece of a simulation has its own `stream`, so threads cannot change the result.
    pub fn new(seed: u64, stream: u64) -> Self {
        let base = Xoshiro256PlusPlus::seed_from_u64(seed).next_u64();
        Self(Xoshiro256PlusPlus::seed_from_u64(base ^ stream))
    }

    /// In [0, 1).
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    #[inline]
    pub fn below(&mut self, limit: usize) -> usize {
        ((u128::from(self.0.next_u64()) * limit as u128) >> 64) as usize
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

/// Draws items with given weights in constant time (Walker's alias method).
#[derive(Clone, Debug)]
pub struct Urn<T> {
    /// Each slot gives its own item with the stated chance, and else the other one.
    slots: Vec<(f64, T, T)>,
}

impl<T: Copy> Urn<T> {
    /// At least one weight is positive.
    pub fn from_weights(weighted: impl Iterator<Item = (T, f64)>) -> Self {
        let mut slots: Vec<_> = weighted
            .map(|(item, weight)| (weight, item, item))
            .collect();
        let mean = slots.iter().map(|slot| slot.0).sum::<f64>() / slots.len() as f64;
        slots.iter_mut().for_each(|slot| slot.0 /= mean);
        let (mut light, mut heavy): (Vec<_>, Vec<_>) =
            (0..slots.len()).partition(|&index| slots[index].0 < 1.0);
        while let (Some(short), Some(&donor)) = (light.pop(), heavy.last()) {
            slots[short].2 = slots[donor].1;
            slots[donor].0 -= 1.0 - slots[short].0;
            if slots[donor].0 < 1.0 {
                light.extend(heavy.pop());
            }
        }
        Self { slots }
    }

    #[inline]
    pub fn draw(&self, random: &mut Random) -> T {
        let place = random.uniform() * self.slots.len() as f64;
        let index = place as usize;
        let (chance, own, other) = self.slots[index];
        if place - (index as f64) < chance {
            own
        } else {
            other
        }
    }
}

/// Draws codes.
pub type Letters = Urn<u8>;

impl Letters {
    pub fn new(frequencies: &Frequencies) -> Self {
        Self::from_weights(
            frequencies
                .present()
                .map(|(code, chance)| (code as u8, chance)),
        )
    }

    pub fn sequence(&self, random: &mut Random, length: usize) -> Vec<u8> {
        (0..length).map(|_| self.draw(random)).collect()
    }
}
