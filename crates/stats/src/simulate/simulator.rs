//! A scoring scheme made ready for simulation, with whole scores and gap costs that cannot
//! overflow. The other files of this folder add the methods.

use super::StepCounter;
use super::estimate::bisect;
use crate::ungapped::gcd;
use crate::{Frequencies, ScoreDistribution, reward_and_penalty};
use fearless_simd::Level;
use karlin_core::scoring::{GapCosts, Matrix};
use karlin_core::{Error, Molecule, Result};
use std::sync::Arc;

/// Random sequences never take a gap of this cost, so higher costs are capped against overflow.
const HIGHEST_GAP_NATS: f64 = 60.0;

/// A scoring scheme, and the letters of the random sequences that it scores.
#[derive(Clone, Debug)]
pub struct Simulator {
    pub(super) level: Level,
    pub(super) molecule: Molecule,
    pub(super) background: Frequencies,
    /// Scores and costs are `fineness` times the user's, which makes them whole numbers.
    pub(super) matrix: Matrix,
    pub(super) gaps: GapCosts,
    is_solvable: bool,
    pub(super) fineness: f64,
    pub(super) scores: ScoreDistribution,
    pub(super) ungapped_lambda: f64,
    pub(super) steps: Arc<StepCounter>,
}

impl Simulator {
    /// `gaps` is None without gaps, and 0/0 for the linear costs of greedy DNA extension.
    pub fn new(
        level: Level,
        molecule: Molecule,
        matrix: &Matrix,
        gaps: Option<GapCosts>,
        background: Frequencies,
    ) -> Result<Self> {
        let (open, extend) = gaps.map_or((i32::MAX, i32::MAX), |gaps| (gaps.open, gaps.extend));
        let mut matrix = matrix.clone();
        let (fineness, gaps) = match reward_and_penalty(&matrix) {
            Some((reward, penalty)) if molecule == Molecule::Dna && (open, extend) == (0, 0) => {
                matrix.rows = (matrix.rows).map(|row| row.map(|score| score.saturating_mul(2)));
                let extend = reward - 2 * penalty;
                (2.0, GapCosts { open, extend })
            }
            _ if open < 0 || extend <= 0 => {
                return Err(Error::input(
                    "-gapopen must be 0 or more, and -gapextend above 0",
                ));
            }
            _ => (1.0, GapCosts { open, extend }),
        };
        let scores = ScoreDistribution::of_matrix(&matrix, &background, &background);
        let ungapped_lambda = scores.lambda()?;
        let highest =
            (HIGHEST_GAP_NATS / ungapped_lambda).min(1e5) as i32 / scores.step() * scores.step();
        let halves_mismatch =
            |(_, penalty): (i32, i32)| gaps.open == 0 && gaps.extend.saturating_mul(2) == -penalty;
        let is_solvable =
            molecule == Molecule::Dna && reward_and_penalty(&matrix).is_some_and(halves_mismatch);
        let capped = GapCosts {
            open: gaps.open.min(highest),
            extend: gaps.extend.min(highest),
        };
        Ok(Self {
            level,
            molecule,
            background,
            matrix,
            gaps: capped,
            is_solvable,
            fineness,
            scores,
            ungapped_lambda,
            steps: Arc::default(),
        })
    }

    /// Counts the work of its simulations in `steps`.
    pub fn watch(self, steps: Arc<StepCounter>) -> Self {
        Self { steps, ..self }
    }

    /// The step between the scores that alignments can have.
    pub(super) fn step(&self) -> i32 {
        gcd(self.scores.step(), gcd(self.gaps.open, self.gaps.extend))
    }

    /// λ in closed form (Bundschuh 2002), where a gap of one letter costs half a mismatch, and
    /// opening one nothing. None for any other scheme.
    pub fn solvable_lambda(&self) -> Option<Result<f64>> {
        let (reward, penalty) = reward_and_penalty(&self.matrix).filter(|_| self.is_solvable)?;
        let mismatch = f64::from(-penalty) / f64::from(reward);
        let squares = self.background.present().map(|(_, p)| p * p);
        let root = squares.sum::<f64>().sqrt();
        if mismatch <= 2.0 * root / (1.0 - root) {
            let message =
                "the scheme is in the linear phase, so E-values do not exist: lower -penalty";
            return Some(Err(Error::input(message)));
        }
        // The closed form, rearranged so that nothing overflows.
        let is_above = |lambda: f64| {
            let up = libm::exp(-lambda * mismatch / 2.0) + root * libm::exp(lambda / 2.0);
            up > 1.0 + root * libm::exp(-lambda * (1.0 + mismatch) / 2.0)
        };
        let [low, _] = bisect([0.0, -2.0 * libm::log(root)], 60, |at| !is_above(at));
        Some(Ok(low / f64::from(reward) * self.fineness))
    }
}
