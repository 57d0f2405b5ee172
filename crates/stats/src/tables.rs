//! NCBI's Gumbel parameters for the gapped schemes that BLAST+ accepts. They came from long
//! simulations, and only these exact values reproduce its E-values.

use crate::data::{lines_of, number};
use crate::ungapped::gcd;
use crate::{Gumbel, Line, MeanLength, Spouge};
use karlin_core::scoring::{GapCosts, Matrix};

const PROTEIN: &str = include_str!("../data/gapped_protein.tsv");
const FRAMESHIFTS: &str = include_str!("../data/frameshifts.tsv");
const DNA: &str = include_str!("../data/gapped_dna.tsv");

/// What a search needs to know of a scheme with gaps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gapped {
    pub gumbel: Gumbel,
    pub length: MeanLength,
    /// For proteins only.
    pub spouge: Option<Spouge>,
}

/// The match and mismatch scores of a DNA matrix that has only those two.
pub fn reward_and_penalty(matrix: &Matrix) -> Option<(i32, i32)> {
    let (reward, penalty) = (matrix.rows[0][0], matrix.rows[0][1]);
    let plain = |a: usize, b: usize| matrix.rows[a][b] == if a == b { reward } else { penalty };
    let all_plain = (0..4).all(|a| (0..4).all(|b| plain(a, b)));
    all_plain.then_some((reward.into(), penalty.into()))
}

fn costs(fields: &[&str]) -> Option<GapCosts> {
    let (open, extend) = (fields[0].parse().ok()?, fields[1].parse().ok()?);
    Some(GapCosts { open, extend })
}

fn gumbel(fields: &[&str]) -> Gumbel {
    let [lambda, k, h] = [2, 3, 4].map(|column| number(fields[column]));
    Gumbel { lambda, k, h }
}

fn length(fields: &[&str]) -> MeanLength {
    let (a, b) = (number(fields[5]), number(fields[6]));
    MeanLength { a, b }
}

fn protein_rows(matrix: &str) -> Vec<Vec<&'static str>> {
    lines_of(PROTEIN, &matrix.to_ascii_uppercase())
}

/// The gap costs that a built-in protein matrix has by default.
pub fn default_gaps(matrix: &str) -> Option<GapCosts> {
    let rows = protein_rows(matrix);
    costs(rows.iter().find(|row| row.last() == Some(&"*"))?)
}

/// NCBI's rounded λ of a built-in protein matrix, without gaps.
pub fn published_lambda(matrix: &str) -> Option<f64> {
    Some(gumbel(protein_rows(matrix).first()?).lambda)
}

pub(crate) fn protein_ungapped_length(matrix: &str) -> Option<MeanLength> {
    Some(length(protein_rows(matrix).first()?))
}

pub(crate) fn protein(matrix: &str, gaps: GapCosts) -> Option<Gapped> {
    let rows = protein_rows(matrix);
    let row = rows.iter().find(|row| costs(row) == Some(gaps))?;
    let slopes = [5, 7, 8].map(|column| number(row[column]));
    let ungapped = [5, 7].map(|column| number(rows[0][column]));
    let shortest_gap = f64::from(gaps.open + gaps.extend);
    Some(Gapped {
        gumbel: gumbel(row),
        length: length(row),
        spouge: Some(Spouge::new(gumbel(row), slopes, ungapped, shortest_gap)),
    })
}

/// karlin's own constants for the usual schemes with frameshifts, which spare a search their simulation.
pub(crate) fn frameshifts(matrix: &str, gaps: GapCosts, cost: i32) -> Option<Gapped> {
    let rows = lines_of(
        FRAMESHIFTS,
        &format!("{}/{cost}", matrix.to_ascii_uppercase()),
    );
    let row = rows.iter().find(|row| costs(row) == Some(gaps))?;
    let [mean, variance, covariance] = [5, 7, 9].map(|column| Line {
        slope: number(row[column]),
        intercept: number(row[column + 1]),
    });
    let gumbel = gumbel(row);
    Some(Gapped {
        gumbel,
        length: length(row),
        spouge: Some(Spouge {
            gumbel,
            mean,
            variance,
            covariance,
        }),
    })
}

/// What NCBI's table holds for a DNA scheme.
pub(crate) struct DnaEntry {
    /// None where gaps are so costly that the constants without them serve.
    pub gapped: Option<Gapped>,
    pub even_scores: bool,
}

/// A scheme with a common factor has the constants of the reduced one, on its own scale.
pub(crate) fn dna(reward: i32, penalty: i32, gaps: GapCosts) -> Option<DnaEntry> {
    let factor = gcd(reward, penalty).max(1);
    let rows = lines_of(DNA, &format!("{}/{}", reward / factor, penalty / factor));
    let (limit, rows) = rows.split_last()?;
    let scaled = |fields: &[&str]| {
        let GapCosts { open, extend } = costs(fields)?;
        let (open, extend) = (open * factor, extend * factor);
        Some(GapCosts { open, extend })
    };
    let even_scores = limit[2] == "even";
    let gapped = rows
        .iter()
        .find(|row| scaled(row) == Some(gaps))
        .map(|row| {
            let (mut gumbel, mut length) = (gumbel(row), length(row));
            gumbel.lambda /= f64::from(factor);
            length.a /= f64::from(factor);
            let spouge = None;
            Gapped {
                gumbel,
                length,
                spouge,
            }
        });
    let limit = scaled(limit)?;
    let known = gapped.is_some() || gaps.open >= limit.open && gaps.extend >= limit.extend;
    known.then_some(DnaEntry {
        gapped,
        even_scores,
    })
}
