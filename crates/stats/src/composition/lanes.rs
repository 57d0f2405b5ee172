//! One number for each amino acid, in a vector of the same width on every processor.
//!
//! A letter's lane is its code. The gap has no scores, so J takes its lane, and all letters
//! with scores of their own fit in 24.

use fearless_simd::{f64x8, prelude::*, u64x8};
use karlin_core::scoring::Row;
use std::f64::consts::{FRAC_1_SQRT_2, LN_2};
use std::ops::{Add, Div, Mul, Sub};

pub const WIDTH: usize = 24;
/// The lanes of the twenty amino acids.
pub const STANDARD: [usize; 20] = [
    1, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 22,
];
pub const X: usize = 21;
pub const J: usize = 0;
/// B, Z and J, each with the two letters that it stands for.
pub const EITHER: [[usize; 3]; 3] = [[2, 4, 13], [23, 5, 15], [J, 9, 11]];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub struct Values(pub [f64; WIDTH]);

/// A row for each lane.
pub type Square = [Values; WIDTH];

#[derive(Clone, Copy)]
pub struct Lanes<S: Simd>([f64x8<S>; 3]);

macro_rules! each_part {
    ($part:ident => $value:expr) => {
        Lanes([
            {
                let $part = 0;
                $value
            },
            {
                let $part = 1;
                $value
            },
            {
                let $part = 2;
                $value
            },
        ])
    };
}

macro_rules! operator {
    ($name:ident, $method:ident) => {
        impl<S: Simd> $name for Lanes<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                each_part!(part => self.0[part].$method(other.0[part]))
            }
        }
        impl<S: Simd> $name<f64> for Lanes<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                each_part!(part => self.0[part].$method(other))
            }
        }
    };
}
operator!(Add, add);
operator!(Sub, sub);
operator!(Mul, mul);
operator!(Div, div);

/// Adding this leaves the nearest integer in the low bits of a float.
const ROUNDER: f64 = (3u64 << 51) as f64;

#[inline(always)]
fn ln<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    // Split off the power of two that leaves a factor between √½ and √2.
    let shifted: u64x8<S> = x.to_bits() + (1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let exponent = f64x8::from_bits((shifted >> 52) | ROUNDER.to_bits()) - (ROUNDER + 1023.0);
    let factor = f64x8::from_bits((shifted & ((1 << 52) - 1)) + FRAC_1_SQRT_2.to_bits());
    let z = (factor - 1.0) / (factor + 1.0);
    let (z2, z4) = (z * z, (z * z) * (z * z));
    let tail = (z2 * (2.0 / 7.0) + 2.0 / 5.0) + z4 * (z2 * (2.0 / 11.0) + 2.0 / 9.0);
    z * ((z2 * (2.0 / 3.0) + 2.0) + z4 * tail) + exponent * LN_2
}

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        Self([f64x8::splat(simd, value); 3])
    }

    #[inline(always)]
    pub fn load(simd: S, values: &Values) -> Self {
        each_part!(part => f64x8::from_slice(simd, &values.0[8 * part..][..8]))
    }

    #[inline(always)]
    pub fn values(self) -> Values {
        let mut values = Values::default();
        for part in 0..3 {
            self.0[part].store_slice(&mut values.0[8 * part..][..8]);
        }
        values
    }

    #[inline(always)]
    pub fn sum(self) -> f64 {
        (self.0[0] + self.0[1] + self.0[2]).reduce_sum()
    }

    #[inline(always)]
    pub fn largest_magnitude(self) -> f64 {
        let [a, b, c] = self.0;
        a.abs().max(b.abs()).max(c.abs()).reduce_max()
    }

    #[inline(always)]
    pub fn at_least(self, floor: f64) -> Self {
        each_part!(part => self.0[part].max(floor))
    }

    #[inline(always)]
    pub fn at_most(self, ceiling: f64) -> Self {
        each_part!(part => self.0[part].min(ceiling))
    }

    /// The natural logarithm of positive numbers, to within 10⁻¹⁰. That of 0 is finite.
    #[inline(always)]
    pub fn ln(self) -> Self {
        each_part!(part => ln(self.0[part]))
    }

    /// The sum of the twenty amino acids' rows, each times its weight.
    #[inline(always)]
    pub fn weigh_rows(self, simd: S, rows: &Square) -> Self {
        let weights = self.values().0;
        let mut sum = Self::splat(simd, 0.0);
        for letter in STANDARD {
            sum = sum + Self::load(simd, &rows[letter]) * weights[letter];
        }
        sum
    }

    /// Writes the nearest integers to the first lanes of `row`, and anything to the rest.
    #[inline(always)]
    pub fn round_into(self, row: &mut Row) {
        let [a, b, c] = (self.at_least(-32000.0).at_most(32000.0) + ROUNDER).0;
        let (a, b, c): (u64x8<S>, u64x8<S>, u64x8<S>) = (a.to_bits(), b.to_bits(), c.to_bits());
        a.narrow(b)
            .narrow(c.narrow(c))
            .cast_signed()
            .store_slice(row);
    }
}
