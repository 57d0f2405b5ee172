//! The statistics of alignments that are seeded by a pattern (Zhang et al. 1998).
//!
//! The score of such an alignment is that of its two flanks, without the pattern's own letters. One
//! pair of matches reaches a score S by chance with the probability C (1 + λS) exp(−λS).

use crate::Gumbel;
use crate::data::{lines, lines_of, number};
use karlin_core::scoring::GapCosts;
use karlin_core::{Error, Result};
use std::f64::consts::LN_2;

const TABLE: &str = include_str!("../data/patterns.tsv");

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PatternStatistics {
    /// Only λ is used. Reports show K, and 1 for H.
    pub gumbel: Gumbel,
    c: f64,
}

impl PatternStatistics {
    /// The published constants of a built-in matrix with these gap costs.
    pub fn of(matrix: &str, gaps: GapCosts) -> Result<Self> {
        let rows = lines_of(TABLE, matrix);
        if rows.is_empty() {
            let mut names = Vec::from_iter(lines(TABLE).map(|row| row[0]));
            names.dedup();
            return Err(Error::input(format!(
                "-phi_pattern has no statistics for -matrix {matrix}: use one of {}",
                names.join(", ")
            )));
        }
        let costs = |row: &[&str]| row[..2].join("/");
        let wanted = format!("{}/{}", gaps.open, gaps.extend);
        let Some(row) = rows.iter().find(|row| costs(row) == wanted) else {
            return Err(Error::input(format!(
                "-phi_pattern has no statistics for -gapopen and -gapextend {wanted}: {matrix} takes {}",
                Vec::from_iter(rows.iter().map(|row| costs(row))).join(", ")
            )));
        };
        let [lambda, k, c] = [2, 3, 4].map(|column| number(row[column]));
        let gumbel = Gumbel { lambda, k, h: 1.0 };
        Ok(Self { gumbel, c })
    }

    /// The expected number of chance alignments with this score or more, among so many pairs of a
    /// match in the query and one in the database.
    pub fn evalue(&self, score: i32, pairs: f64) -> f64 {
        let nats = self.gumbel.lambda * f64::from(score);
        pairs * self.c * (1.0 + nats) * libm::exp(-nats)
    }

    pub fn bits(&self, score: i32) -> f64 {
        let nats = self.gumbel.lambda * f64::from(score);
        (nats - libm::log(self.c) - libm::log(1.0 + nats)) / LN_2
    }
}
