//! Scores on a finer scale than the matrix's, as profile databases store them (Schäffer et al. 1999).

use super::{FINE, PssmMaker, Shares, nearest, standard, unusable};
use crate::{Gumbel, ScoreDistribution, Series};
use karlin_core::Result;
use karlin_core::alphabet::protein::{LETTERS, STOP, UNKNOWN};
use karlin_core::scoring::FORBIDDEN;

impl PssmMaker {
    /// The score of each letter at a position, [`FINE`] times too large; none where it cannot occur.
    fn fine_row(&self, letter: u8, frequencies: &Shares) -> [Option<f64>; LETTERS.len()] {
        let (letter, is_known) = (
            usize::from(letter),
            standard().any(|b| frequencies[b] > 0.0),
        );
        std::array::from_fn(|b| {
            let score = if !is_known {
                self.units * libm::log(self.odds[letter][b])
            } else if [UNKNOWN, STOP].contains(&(b as u8)) {
                self.matrix.rows[letter][b].into()
            } else {
                libm::log(frequencies[b] / self.background.0[b]) / self.lambda
            };
            (score.is_finite()).then(|| f64::from(nearest(FINE * score.max(-150.0))))
        })
    }

    /// Scores for every letter, `scale` times those of the matrix, and their Gumbel parameters
    /// without gaps on the matrix's own scale.
    pub fn scaled(
        &self,
        query: &[u8],
        frequencies: &[Shares],
        scale: i32,
    ) -> Result<(Vec<[i32; LETTERS.len()]>, Gumbel)> {
        let rows = query.iter().zip(frequencies);
        let fine: Vec<_> = rows
            .map(|(&letter, row)| self.fine_row(letter, row))
            .collect();
        let distribution = |with_unknown: bool, round: &dyn Fn(f64) -> i32| {
            let rows = query
                .iter()
                .zip(&fine)
                .filter(|row| with_unknown || *row.0 != UNKNOWN);
            let cells = rows.flat_map(|(_, row)| standard().filter_map(|b| Some((row[b]?, b))));
            ScoreDistribution::from_weights(
                cells.map(|(score, b)| (round(score), self.background.0[b])),
            )
        };
        let scale = f64::from(scale);
        // BLAST+ cuts the fractions off while it seeks the factor, and rounds only in the end.
        let factor = Self::find_factor(|factor| {
            let scores = distribution(true, &|score| (factor * score / (FINE / scale)) as i32);
            Ok(scores.lambda().map_err(unusable)? > self.lambda / scale)
        })?;
        let coarse = distribution(false, &|score| nearest(score * factor / FINE));
        let stored = |score: Option<f64>| {
            score.map_or(FORBIDDEN.into(), |score| {
                nearest(score * factor * (scale / FINE))
            })
        };
        let scores = fine.iter().map(|row| row.map(stored)).collect();
        Ok((scores, coarse.gumbel(Series::Short).map_err(unusable)?))
    }
}
