//! Edge corrections. An alignment cannot start too near the end of a sequence, so the search space
//! is smaller than the product of the lengths. BLAST+ takes a fixed margin off each length
//! (Altschul et al. 2001), except in gapped protein searches (Park et al. 2012).

use crate::Gumbel;
use serde::Serialize;
use std::f64::consts::{FRAC_1_SQRT_2, TAU};

/// The mean length of a chance alignment of score `S` is `a * S + b` (Altschul et al. 2001).
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct MeanLength {
    pub a: f64,
    pub b: f64,
}

/// The cells of a search, less the margins in which no alignment can start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SearchSpace {
    pub length_adjustment: u64,
    pub cells: u64,
}

impl MeanLength {
    /// For a query against a database of `letters` in `sequences`.
    pub fn search_space(
        &self,
        gumbel: &Gumbel,
        query_length: u64,
        letters: u64,
        sequences: u64,
    ) -> SearchSpace {
        let left = |margin: u64| letters.saturating_sub(sequences.saturating_mul(margin));
        let fits = |margin: u64| {
            let hits = gumbel.k * (query_length - margin) as f64 * left(margin) as f64;
            hits >= query_length.max(letters) as f64
                && margin as f64 <= self.a / gumbel.lambda * libm::log(hits) + self.b
        };
        let (mut fitting, mut too_long) = (0, query_length);
        while too_long - fitting > 1 {
            let middle = fitting.midpoint(too_long);
            if fits(middle) {
                fitting = middle;
            } else {
                too_long = middle;
            }
        }
        SearchSpace {
            length_adjustment: fitting,
            cells: (query_length - fitting).saturating_mul(left(fitting).max(1)),
        }
    }
}

/// A quantity that grows with the score.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Line {
    pub slope: f64,
    pub intercept: f64,
}

impl Line {
    pub fn at(&self, score: f64) -> f64 {
        self.slope * score + self.intercept
    }
}

/// Spouge's finite-size correction (Park et al. 2012), which gapped protein searches use.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spouge {
    pub gumbel: Gumbel,
    /// Of an alignment's length in either sequence.
    pub mean: Line,
    pub variance: Line,
    /// Of its lengths in the two.
    pub covariance: Line,
}

impl Spouge {
    /// From the slopes (a, α, σ) with gaps, (a, α) without, and the cost of a gap of one letter.
    pub fn new(gumbel: Gumbel, gapped: [f64; 3], ungapped: [f64; 2], shortest_gap: f64) -> Self {
        let line = |slope: f64, ungapped_slope: f64| Line {
            slope,
            intercept: 2.0 * shortest_gap * (ungapped_slope - slope),
        };
        Self {
            gumbel,
            mean: line(gapped[0], ungapped[0]),
            variance: line(gapped[1], ungapped[1]),
            covariance: line(gapped[2], ungapped[1]),
        }
    }

    /// The expected number of cells in which an alignment with this score has room to start.
    pub fn area(&self, score: f64, query_length: u64, subject_length: u64) -> f64 {
        let floored = |line: &Line| line.at(score).max(2.0 * line.slope / self.gumbel.lambda);
        let spread = floored(&self.variance).sqrt();
        let room = |length: u64| {
            let spare = length as f64 - self.mean.at(score);
            let z = spare / spread;
            let fits = libm::erfc(-z * FRAC_1_SQRT_2) / 2.0;
            let density = libm::exp(-0.5 * z * z) / TAU.sqrt();
            (spare * fits + spread * density, fits)
        };
        let (query_room, query_fits) = room(query_length);
        let (subject_room, subject_fits) = room(subject_length);
        query_room * subject_room + floored(&self.covariance) * query_fits * subject_fits
    }

    /// The E-value of a hit to one subject, in a database of `letters`. A score on a finer
    /// scale is given as a fraction.
    pub fn evalue(&self, score: f64, query_length: u64, subject_length: u64, letters: u64) -> f64 {
        let area = self.area(score, query_length, subject_length);
        let subjects = letters as f64 / subject_length.max(1) as f64;
        area * self.gumbel.k * libm::exp(-self.gumbel.lambda * score) * subjects
    }

    /// BLAST+'s cutoff for `evalue`: the highest score whose E-value is still above it, or 0.
    pub fn cutoff(&self, evalue: f64, query_length: u64, subject_length: u64, letters: u64) -> i32 {
        let too_common = |score: i32| {
            self.evalue(f64::from(score), query_length, subject_length, letters) > evalue
        };
        let (mut common, mut rare) = (0, 64);
        while rare < 1 << 30 && too_common(rare) {
            (common, rare) = (rare, 2 * rare);
        }
        while rare - common > 1 {
            let middle = common.midpoint(rare);
            if too_common(middle) {
                common = middle;
            } else {
                rare = middle;
            }
        }
        common
    }
}
