//! Position-specific scores from related sequences, as PSI-BLAST makes them
//! (Altschul et al. 1997, 2009; Schäffer et al. 2001).

mod columns;
mod domains;
mod rescale;
mod scaled;
mod stack;

pub use domains::PooledCounts;
pub use rescale::Rescaler;
pub use stack::{ABSENT, StackedAlignment};

use crate::{Frequencies, Gumbel, PairTable, Scheme, ScoreDistribution, Series};
use crate::{frequency_ratios, is_builtin, joint_probabilities};
use columns::Evidence;
use karlin_core::alphabet::CODES;
use karlin_core::alphabet::protein::{GAP, STANDARD, UNKNOWN};
use karlin_core::scoring::{Matrix, Row};
use karlin_core::{Error, Result};
use std::f64::consts::LN_2;

/// A number for each code.
pub type Shares = [f64; CODES];

/// Scores are held this many times finer while the scale that gives the right λ is sought.
const FINE: f64 = 200.0;
const MOST_OBSERVATIONS: usize = 400;

/// Scores for each position of a query.
#[derive(Clone, Debug, PartialEq)]
pub struct Pssm {
    pub query: Vec<u8>,
    /// The chance of each amino acid in a relative; all 0 where nothing is known but the query.
    pub frequencies: Vec<Shares>,
    /// Letters other than the twenty score as they do against the query's letter.
    pub rows: Vec<Row>,
    /// The Gumbel parameters without gaps.
    pub gumbel: Gumbel,
}

/// What a position's scores rest on, for people to read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Basis {
    /// The weighted frequencies of the letters that were seen.
    pub observed: Shares,
    /// Their weight against that of the pseudocounts.
    pub relative_weight: f64,
}

/// How a PSSM is made from a stacked alignment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Recipe {
    /// The weight of the pseudocounts; without one, each position has its own.
    pub pseudocount: Option<f64>,
    /// Leave out the query's own row.
    pub ignore_query: bool,
}

/// Makes PSSMs on the scale of one matrix.
#[derive(Clone, Debug)]
pub struct PssmMaker {
    matrix: Matrix,
    /// The Gumbel parameters of the matrix without gaps, and their λ.
    ideal: Gumbel,
    lambda: f64,
    background: Frequencies,
    /// The matrix's unrounded odds, the letter frequencies behind it, and its units to a nat.
    odds: PairTable,
    marginals: Shares,
    units: f64,
    /// The distinct amino acids expected among 0, 1, 2, … random ones.
    expected_variety: Vec<f64>,
}

fn standard() -> impl Iterator<Item = usize> + Clone {
    STANDARD.into_iter().map(usize::from)
}

fn nearest(value: f64) -> i32 {
    (value + 0.5_f64.copysign(value)) as i32
}

impl PssmMaker {
    pub fn new(matrix: &Matrix, scheme: &Scheme) -> Self {
        let (lambda, background) = (scheme.ideal.lambda, *scheme.background());
        let published = || {
            let name = is_builtin(matrix).then_some(&matrix.name)?;
            // BLAST+ takes all but BLOSUM45 to be in half bits.
            let per_bit = if name == "BLOSUM45" { 3.0 } else { 2.0 };
            let marginals = joint_probabilities(name)?.map(|row| row.iter().sum());
            Some((frequency_ratios(name)?, marginals, per_bit / LN_2))
        };
        let implied = |row: Row| row.map(|score| libm::exp(lambda * f64::from(score)));
        let (odds, marginals, units) =
            published().unwrap_or_else(|| (matrix.rows.map(implied), background.0, 1.0 / lambda));
        let variety = |draws: usize| {
            standard()
                .map(|a| 1.0 - libm::pow(1.0 - marginals[a], draws as f64))
                .sum()
        };
        let expected_variety = (0..MOST_OBSERVATIONS).map(variety).collect();
        Self {
            matrix: matrix.clone(),
            ideal: scheme.ideal,
            lambda,
            background,
            odds,
            marginals,
            units,
            expected_variety,
        }
    }

    pub fn from_stack(
        &self,
        mut stack: StackedAlignment,
        recipe: Recipe,
    ) -> Result<(Pssm, Vec<Basis>)> {
        stack.purge();
        if recipe.ignore_query {
            stack.rows.remove(0);
        }
        let evidence = columns::evidence(&stack, if recipe.ignore_query { 1 } else { 2 });
        let estimate = |(evidence, &letter): (&Evidence, &u8)| match letter {
            UNKNOWN => (
                [0.0; CODES],
                Basis {
                    observed: evidence.weights,
                    relative_weight: 0.0,
                },
            ),
            _ => self.estimate(evidence, recipe),
        };
        let (frequencies, bases) = evidence.iter().zip(&stack.query).map(estimate).unzip();
        Ok((self.from_frequencies(stack.query, frequencies)?, bases))
    }

    fn observations(&self, evidence: &Evidence) -> f64 {
        let above = self
            .expected_variety
            .partition_point(|&variety| variety <= evidence.variety);
        let draws = match self.expected_variety[above - 1..] {
            [less, more, ..] => above as f64 - (more - evidence.variety) / (more - less),
            _ => above as f64,
        };
        (draws.min(evidence.rows as f64) - 1.0).max(0.0)
    }

    /// The pseudocount weight, which rises as a position nears the background. It is none where
    /// only the pseudocounts count.
    fn pseudocounts(&self, observed: &Shares, observations: f64) -> Option<f64> {
        let blend = |a: usize| observations * observed[a] + 5.5 * self.marginals[a];
        let total: f64 = standard().map(blend).sum();
        let shares = standard().map(|a| (blend(a) / total, self.marginals[a]));
        let terms = shares
            .filter(|&(share, _)| share > 1e-4)
            .map(|(share, usual)| share * libm::log(share / usual));
        let pull = 0.0457 / libm::pow(terms.sum::<f64>().max(1e-4), 0.8);
        Some(500.0 * pull / (1.0 - pull)).filter(|count| (0.0..1e6).contains(count))
    }

    fn estimate(&self, evidence: &Evidence, recipe: Recipe) -> (Shares, Basis) {
        let (background, mut observed) = (&self.background.0, evidence.weights);
        let gap = std::mem::take(&mut observed[usize::from(GAP)]);
        standard().for_each(|a| observed[a] += gap * background[a]);
        let (frequencies, pseudocounts) =
            self.blend(&observed, self.observations(evidence), recipe.pseudocount);
        let relative_weight = (1.0 - gap) / pseudocounts * (evidence.mean_distinct - 1.0).max(0.0);
        (
            frequencies,
            Basis {
                observed,
                relative_weight,
            },
        )
    }

    /// The letters seen, blended with those that the matrix suggests; and the weight of the latter,
    /// unless that is `fixed`.
    fn blend(&self, observed: &Shares, observations: f64, fixed: Option<f64>) -> (Shares, f64) {
        let background = &self.background.0;
        let pseudocounts = fixed.or_else(|| self.pseudocounts(observed, observations));
        let (observations, pseudocounts) =
            pseudocounts.map_or((0.0, 30.0), |count| (observations, count));
        let mut suggested = [0.0; CODES];
        for (odds, &weight) in self
            .odds
            .iter()
            .zip(observed)
            .filter(|&(_, &weight)| weight > 0.0)
        {
            suggested
                .iter_mut()
                .zip(odds)
                .for_each(|(sum, odds)| *sum += weight * odds);
        }
        let mut frequencies = [0.0; CODES];
        for a in standard() {
            let both = observations * observed[a] + pseudocounts * suggested[a] * background[a];
            frequencies[a] = both / (observations + pseudocounts);
        }
        (frequencies, pseudocounts)
    }

    /// The scores of the twenty amino acids at each position, [`FINE`] times too large.
    fn fine_scores(&self, query: &[u8], frequencies: &[Shares]) -> Vec<[f64; 20]> {
        let row = |(&letter, frequencies): (&u8, &Shares)| {
            STANDARD.map(usize::from).map(|b| {
                let score = match frequencies[b] {
                    0.0 => self.units * libm::log(self.odds[usize::from(letter)][b]),
                    chance => libm::log(chance / self.background.0[b]) / self.lambda,
                };
                f64::from(nearest(FINE * score.clamp(-900.0, 900.0)))
            })
        };
        query.iter().zip(frequencies).map(row).collect()
    }

    /// The distribution of the rounded scores, times `factor`, at the positions that are not X.
    fn distribution(&self, query: &[u8], fine: &[[f64; 20]], factor: f64) -> ScoreDistribution {
        let chances = STANDARD.map(|b| self.background.0[usize::from(b)]);
        let known = query
            .iter()
            .zip(fine)
            .filter(|&(&letter, _)| letter != UNKNOWN);
        let scores = known.flat_map(|(_, row)| row.iter().zip(&chances));
        ScoreDistribution::from_weights(
            scores.map(|(score, &chance)| (nearest(factor * score / FINE), chance)),
        )
    }

    /// The factor that gives scores the wanted λ, by bisection.
    fn find_factor(is_too_small: impl Fn(f64) -> Result<bool>) -> Result<f64> {
        let grows = is_too_small(1.0)?;
        let mut change = if grows { 0.05 } else { -0.05 };
        while change < 30.0 && is_too_small(1.0 + change)? == grows {
            change *= 2.0;
        }
        let (mut low, mut high) = (f64::min(1.0, 1.0 + change), f64::max(1.0, 1.0 + change));
        let mut factor = 1.0;
        for _ in 0..10 {
            factor = low.midpoint(high);
            *if is_too_small(factor)? {
                &mut low
            } else {
                &mut high
            } = factor;
        }
        Ok(factor)
    }

    /// Scaled so that, once rounded, it has the λ of the matrix.
    pub fn from_frequencies(&self, query: Vec<u8>, frequencies: Vec<Shares>) -> Result<Pssm> {
        let fine = self.fine_scores(&query, &frequencies);
        let factor = Self::find_factor(|factor| {
            let lambda = self.distribution(&query, &fine, factor).lambda();
            lambda.map(|lambda| lambda > self.lambda).map_err(unusable)
        })?;
        let scores = fine
            .iter()
            .map(|row| row.map(|score| nearest(factor * score / FINE)));
        self.from_scores(query, frequencies, scores)
    }

    /// From odds of the twenty amino acids, each position's up to a factor. Its scores are only
    /// rounded, since a hybrid search reads the frequencies.
    pub fn from_odds(&self, query: Vec<u8>, odds: &[[f64; 20]]) -> Result<Pssm> {
        let background = &self.background.0;
        let shares = |odds: &[f64; 20]| {
            let mut shares = [0.0; CODES];
            (standard().zip(odds)).for_each(|(code, odds)| shares[code] = odds * background[code]);
            let sum: f64 = shares.iter().sum();
            shares.map(|share| share / sum)
        };
        let frequencies = Vec::from_iter(odds.iter().map(shares));
        let fine = self.fine_scores(&query, &frequencies);
        let scores = fine
            .iter()
            .map(|row| row.map(|score| nearest(score / FINE)));
        self.from_scores(query, frequencies, scores)
    }

    /// From the scores of the twenty amino acids, in the order of published tables.
    pub fn from_scores(
        &self,
        query: Vec<u8>,
        frequencies: Vec<Shares>,
        scores: impl Iterator<Item = [i32; 20]>,
    ) -> Result<Pssm> {
        let row = |(&letter, scores): (&u8, [i32; 20])| {
            let mut row = self.matrix.rows[usize::from(letter)];
            standard()
                .zip(scores)
                .for_each(|(b, score)| row[b] = score.clamp(-1000, 1000) as i16);
            row
        };
        let rows: Vec<Row> = query.iter().zip(scores).map(row).collect();
        let known = query
            .iter()
            .zip(&rows)
            .filter(|&(&letter, _)| letter != UNKNOWN);
        let scores = ScoreDistribution::of_rows(known.map(|(_, row)| (row, 1.0)), &self.background);
        let gumbel = scores.gumbel(Series::Short).map_err(unusable)?;
        Ok(Pssm {
            query,
            frequencies,
            rows,
            gumbel,
        })
    }

    /// The information at a position, in bits.
    pub fn information(&self, frequencies: &Shares) -> f64 {
        let odds = standard().map(|a| (frequencies[a], frequencies[a] / self.background.0[a]));
        odds.filter(|&(_, odds)| odds > 1e-4)
            .fold(0.0, |sum, (chance, odds)| sum + chance * libm::log2(odds))
    }
}

fn unusable(cause: Error) -> Error {
    Error::input(format!(
        "the position-specific scores have no statistics: {cause}"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use karlin_core::Molecule::Protein;

    fn stack(rows: &[&str]) -> StackedAlignment {
        let mut stack = StackedAlignment::new(Protein.encode(rows[0]));
        rows[1..]
            .iter()
            .for_each(|row| stack.push_aligned(Protein.encode(row)));
        stack
    }

    fn pssm(rows: &[&str]) -> Pssm {
        let matrix = Matrix::builtin("BLOSUM62").unwrap();
        let maker = PssmMaker::new(&matrix, &Scheme::new(Protein, &matrix, None).unwrap());
        maker.from_stack(stack(rows), Recipe::default()).unwrap().0
    }

    const FAMILY: [&str; 4] = [
        "MKWVTFISLLHC",
        "MRWVSFLALLHC",
        "LKWITYIS-LNC",
        "MKFVTLVGLIHC",
    ];

    #[test]
    fn a_small_family_has_the_scores_of_psiblast() {
        let pssm = pssm(&FAMILY);
        let own: Vec<_> = pssm
            .query
            .iter()
            .zip(&pssm.rows)
            .map(|(&a, row)| row[usize::from(a)])
            .collect();
        assert_eq!(own, [6, 5, 11, 4, 5, 5, 4, 3, 4, 4, 8, 10]);
        assert!((pssm.gumbel.k - 0.146610313).abs() < 1e-8);
    }

    #[test]
    fn copies_add_nothing() {
        assert_eq!(pssm(&[&FAMILY[..], &FAMILY].concat()), pssm(&FAMILY));
        assert_eq!(pssm(&[FAMILY[0], "---VTFISL---"]), pssm(&FAMILY[..1]));
    }
}
