//! Rescaling a PSSM to the composition of a subject (Schäffer et al. 2001).

use super::{FINE, Pssm, PssmMaker, Shares, nearest, standard};
use crate::composition::{Composition, SCALE};
use crate::{Gumbel, Series};
use karlin_core::alphabet::CODES;
use karlin_core::alphabet::protein::{STANDARD, STOP, UNKNOWN};
use karlin_core::scoring::{FORBIDDEN, Row};
use std::ops::Range;

const TERMS: usize = 16;
/// The middle of the ratios of λ that are allowed.
const CENTRE: f64 = 0.75;
const CYSTEINE: usize = 3;
const SELENOCYSTEINE: usize = 24;
const PYRROLYSINE: usize = 26;
const LETTERS: usize = 28;

/// A PSSM, ready to be fitted to any number of subjects.
#[derive(Clone, Debug)]
pub struct Rescaler {
    /// The Gumbel parameters before the scores were scaled to the matrix's λ, which BLAST+ uses here.
    pub gumbel: Gumbel,
    /// Unrounded, at [`SCALE`].
    exact: Vec<[f32; CODES]>,
    stops: Vec<i16>,
    /// For each amino acid, the mean over positions of exp(ratio · λ · score), as a power series
    /// in the ratio's distance from [`CENTRE`]. A subject then costs the same for any length.
    series: [[f64; TERMS]; 20],
}

impl Rescaler {
    /// `searched` is the PSSM's query with X wherever it is masked. Those positions count as X do.
    pub fn new(maker: &PssmMaker, pssm: &Pssm, searched: Vec<u8>) -> Self {
        let is_bare = pssm
            .frequencies
            .as_flattened()
            .iter()
            .all(|&chance| chance == 0.0)
            // A file may hold scores alone. The PSSM of a query without relatives has no frequencies
            // either, but its scores are only those of the matrix, whose unrounded odds are known.
            && (maker.from_frequencies(pssm.query.clone(), pssm.frequencies.clone()))
                .map_or(true, |plain| plain.rows != pssm.rows);
        if searched == pssm.query {
            return Self::of_pssm(maker, pssm, is_bare);
        }
        let mut masked = pssm.clone();
        masked.query = searched;
        Self::of_pssm(maker, &masked, is_bare)
    }

    /// For a profile whose scores are not needed, since its frequencies give them.
    pub fn of_frequencies(maker: &PssmMaker, query: &[u8], frequencies: Vec<Shares>) -> Self {
        let row = |&letter: &u8| maker.matrix.rows[usize::from(letter)];
        let pssm = Pssm {
            query: query.to_vec(),
            frequencies,
            rows: query.iter().map(row).collect(),
            gumbel: maker.ideal,
        };
        Self::of_pssm(maker, &pssm, false)
    }

    /// A PSSM that `is_bare` has scores, but no frequencies to derive finer ones from.
    fn of_pssm(maker: &PssmMaker, pssm: &Pssm, is_bare: bool) -> Self {
        let own_scores = |row: &Row| STANDARD.map(|b| FINE * f64::from(row[usize::from(b)]));
        let fine = match is_bare {
            true => pssm.rows.iter().map(own_scores).collect(),
            false => maker.fine_scores(&pssm.query, &pssm.frequencies),
        };
        let gumbel = maker
            .distribution(&pssm.query, &fine, 1.0)
            .gumbel(Series::Short)
            .unwrap_or(pssm.gumbel);
        let scale = f64::from(SCALE);
        let lambda = gumbel.lambda / scale;

        let mut series = [[0.0; TERMS]; 20];
        let reciprocals: [f64; TERMS] = std::array::from_fn(|power| 1.0 / (power + 1) as f64);
        for row in &fine {
            let nats =
                row.map(|score| (lambda * f64::from(nearest(score * scale / FINE))).max(-16.0));
            let mut terms = nats.map(|nats| libm::exp(CENTRE * nats) / fine.len() as f64);
            for (power, reciprocal) in reciprocals.iter().enumerate() {
                for ((series, term), nats) in series.iter_mut().zip(&mut terms).zip(&nats) {
                    series[power] += *term;
                    *term *= nats * reciprocal;
                }
            }
        }
        let usual = maker
            .odds
            .map(|row| row.map(|odds| (libm::log(odds) / lambda).max(-32000.0) as f32));
        let exact = |((&letter, frequencies), row): ((&u8, &Shares), &Row)| {
            let mut exact = usual[usize::from(letter)];
            for b in standard() {
                if is_bare {
                    exact[b] = f32::from(row[b]) * SCALE as f32;
                } else if frequencies[b] > 1e-4 && maker.background.0[usize::from(letter)] > 0.0 {
                    exact[b] = (libm::log(frequencies[b] / maker.background.0[b]) / lambda) as f32;
                }
            }
            exact[SELENOCYSTEINE] = exact[CYSTEINE];
            exact
        };
        let stop = |row: &Row| row[usize::from(STOP)].saturating_mul(SCALE as i16);
        Self {
            gumbel,
            exact: pssm
                .query
                .iter()
                .zip(&pssm.frequencies)
                .zip(&pssm.rows)
                .map(exact)
                .collect(),
            stops: pssm.rows.iter().map(stop).collect(),
            series,
        }
    }

    /// The ratio of λ against this subject to the standard λ, clamped to [½, 1].
    fn ratio(&self, subject: &Composition) -> f64 {
        let mut series = [0.0; TERMS];
        for (own, b) in self.series.iter().zip(standard()) {
            let share = subject.share(b);
            series
                .iter_mut()
                .zip(own)
                .for_each(|(sum, term)| *sum += share * term);
        }
        let mut ratio = 1.0;
        loop {
            let horner = |(sum, slope): (f64, f64), term: &f64| {
                (
                    sum * (ratio - CENTRE) + term,
                    slope * (ratio - CENTRE) + sum,
                )
            };
            let (sum, slope) = series.iter().rev().fold((0.0, 0.0), horner);
            if sum <= 1.0 + 1e-9 {
                return ratio;
            }
            // The sum is convex, so Newton's steps fall to the root without passing it.
            ratio -= (sum - 1.0) / slope;
            if !(slope > 0.0 && ratio > 0.5) {
                return 0.5;
            }
        }
    }

    /// Replaces `rows` by those of `positions`, at [`SCALE`]. False if the subject has no amino acids.
    pub fn fit(&self, subject: &Composition, positions: Range<usize>, rows: &mut Vec<Row>) -> bool {
        /// Adding this leaves the nearest integer in the low bits of a float.
        const ROUNDER: f32 = (3 << 22) as f32;
        if subject.counted() == 0 {
            return false;
        }
        let ratio = self.ratio(subject) as f32;
        let has_unknowns = subject.counted() < subject.length as u64;
        let fitted = |(exact, &stop): (&[f32; CODES], &i16)| {
            let mut row = [FORBIDDEN; CODES];
            for (score, exact) in row.iter_mut().zip(exact) {
                *score = (exact * ratio + ROUNDER).to_bits() as i16;
            }
            if has_unknowns {
                let mean: f64 = standard()
                    .map(|b| f64::from(exact[b] * ratio) * subject.share(b))
                    .sum();
                row[usize::from(UNKNOWN)] = nearest(mean.min(-1.0)) as i16;
                row[PYRROLYSINE] = row[usize::from(UNKNOWN)];
            }
            (row[0], row[usize::from(STOP)]) = (FORBIDDEN, stop);
            row[LETTERS..].fill(FORBIDDEN);
            row
        };
        rows.clear();
        rows.extend(
            self.exact[positions.clone()]
                .iter()
                .zip(&self.stops[positions])
                .map(fitted),
        );
        true
    }
}
