//! Sum statistics: the significance of several alignments in a consistent order
//! (Karlin and Altschul 1993).

use crate::data::{lines, number};
use std::sync::LazyLock;

/// The highest E-value that a set of alignments can get.
const CEILING: f64 = i32::MAX as f64;

/// How far apart the alignments of a set may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spacing {
    Any,
    /// Each starts in one of this many cells after the last one.
    Within(f64),
}

/// The search in which sets of alignments to one subject are judged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SumSpace {
    /// The product of the effective lengths of query and subject.
    pub pair_cells: f64,
    /// The effective space of the whole search.
    pub search_cells: f64,
    /// The gap decay rate: each further alignment multiplies a set's prior chance by this.
    pub decay: f64,
}

impl SumSpace {
    /// The E-value of `count` alignments whose λS − ln K add up to `nats`. `prior` is the share
    /// of this spacing among those that were tried.
    pub fn evalue(&self, count: u32, nats: f64, spacing: Spacing, prior: f64) -> f64 {
        if count == 1 {
            return (self.search_cells * libm::exp(-nats) / (1.0 - self.decay)).min(CEILING);
        }
        let r = f64::from(count);
        let (pair, orders) = (libm::log(self.pair_cells), libm::lgamma(r + 1.0));
        let total = match spacing {
            Spacing::Any => nats - r * pair + orders,
            Spacing::Within(cells) => nats - pair - (r - 1.0) * libm::log(cells) - orders,
        };
        let in_pair = (-libm::log1p(-sum_probability(count, total))).min(CEILING);
        let weight = prior * (1.0 - self.decay) * libm::pow(self.decay, r - 1.0);
        if weight == 0.0 {
            return CEILING;
        }
        (in_pair * (self.search_cells / self.pair_cells) / weight).min(CEILING)
    }
}

static TABLES: LazyLock<Vec<Vec<f64>>> = LazyLock::new(|| {
    let chances = |fields: Vec<&str>| fields[1..].iter().map(|field| number(field)).collect();
    lines(include_str!("../data/sum_probabilities.tsv"))
        .map(chances)
        .collect()
});

/// The chance that the normalised scores of the best `count` alignments, two or more, sum to
/// `total` or more. It has BLAST+'s digits: up to four come from its table or the tail's formula.
pub fn sum_probability(count: u32, total: f64) -> f64 {
    let r = f64::from(count);
    let Some(table) = TABLES.get(count as usize - 2) else {
        return integrated(count, total);
    };
    let place = 2.0 * (total + 2.0 * r);
    if place <= 0.0 {
        1.0
    } else if let Some(&[left, right, ..]) = table.get(place as usize..) {
        left + place.fract() * (right - left)
    } else {
        r * libm::exp((r - 1.0) * libm::log(total) - total - 2.0 * libm::lgamma(r + 1.0))
    }
}

fn integrated(count: u32, total: f64) -> f64 {
    let r = f64::from(count);
    let (mean, spread) = (r * (1.0 - libm::log(r)) - 0.5, r.sqrt());
    let certain_per_member = match count {
        ..8 => -2.3,
        8..15 => -2.5,
        15..27 => -3.0,
        27..51 => -3.4,
        51..101 => -4.0,
        _ => f64::NEG_INFINITY,
    };
    if total <= (certain_per_member * r).max(mean - 4.0 * spread) {
        return 1.0;
    }
    let constant = (r - 2.0) * libm::log(r) - libm::lgamma(r - 1.0) - libm::lgamma(r);
    let density = |sum: f64| {
        let integrand = |x: f64| {
            let power = if count == 2 {
                0.0
            } else {
                (r - 2.0) * libm::log(x)
            };
            libm::exp(power + constant - sum - libm::exp(x - sum / r))
        };
        romberg(integrand, 0.0, sum.max(0.0) / r + 3.0, 1)
    };
    let end = total.max(mean) + 6.0 * spread;
    if total >= mean {
        return romberg(density, total, end, 1).min(1.0);
    }
    // Most of the mass lies above `total`, so a small answer means that the samples missed it.
    let attempts = (2..4).map(|halvings| romberg(density, total, end, halvings));
    let found = attempts.into_iter().find(|&chance| chance >= 0.4);
    found
        .unwrap_or_else(|| romberg(density, total, end, 4))
        .min(1.0)
}

/// Romberg's method. It stops where BLAST+ does, which can leave an error of a few percent.
fn romberg(function: impl Fn(f64) -> f64, start: f64, end: f64, least_halvings: usize) -> f64 {
    const MOST_HALVINGS: usize = 19;
    // The trapezoid sum, and its extrapolations of rising order.
    let mut row = [0.0; MOST_HALVINGS + 1];
    row[0] = (end - start) * (function(start) + function(end)) / 2.0;
    for halvings in 1..=MOST_HALVINGS {
        let points = 1u32 << (halvings - 1);
        let width = (end - start) / f64::from(points);
        let middles = (0..points).map(|point| function(start + (f64::from(point) + 0.5) * width));
        let mut estimate = (row[0] + width * middles.sum::<f64>()) / 2.0;
        let mut gain = 1.0;
        for coarser in &mut row[..halvings] {
            gain *= 4.0;
            let better = (gain * estimate - *coarser) / (gain - 1.0);
            (*coarser, estimate) = (estimate, better);
        }
        row[halvings] = estimate;
        if halvings >= least_halvings
            && (estimate - row[halvings - 1]).abs() <= 0.002 * estimate.abs()
        {
            return estimate;
        }
    }
    row[MOST_HALVINGS]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn table_and_integral_have_the_known_values() {
        for (count, total, expected) in [
            (2, 0.0, 0.48363),
            (2, 4.9999, 0.016688),
            (3, 10.0, 3.8297e-4),
        ] {
            assert!((sum_probability(count, total) / expected - 1.0).abs() < 3e-4);
            assert!((integrated(count, total) / expected - 1.0).abs() < 0.01);
        }
    }

    #[test]
    fn chances_fall_with_the_total_and_reach_the_tails_formula() {
        for count in [2, 3, 4, 5, 9, 40] {
            let chances: Vec<f64> = (-40..60)
                .map(|t| sum_probability(count, 5.0 * f64::from(t)))
                .collect();
            assert_eq!(chances[0], 1.0);
            assert!(
                chances
                    .windows(2)
                    .all(|pair| pair[1] <= pair[0] * 1.01 && pair[1] > 0.0)
            );
        }
        let tail = libm::exp(-600.0) * libm::pow(600.0, 4.0) / (120.0 * 24.0);
        assert!((sum_probability(5, 600.0) / tail - 1.0).abs() < 0.05);
    }
}
