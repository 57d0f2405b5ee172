//! Fits the pair HMM to related sequences by expectation maximisation (Hamada et al. 2017). Each
//! round counts pairs and gaps over all alignments near one that a search found, so the result
//! depends little on the starting scheme.

use crate::Frequencies;
use crate::log_odds::matrix_of_scores;
use crate::published::pair_table;
use karlin_align::pair_hmm::{Counts, PairHmm, PairTable};
use karlin_align::{Column, Path};
use karlin_core::alphabet::CODES;
use karlin_core::scoring::{GapCosts, Matrix};
use karlin_core::{Molecule, Result};
use rayon::prelude::*;
use std::f64::consts::LN_2;
use std::ops::Range;

/// How far an alignment may stray from the one that found the pair: sideways, and past its ends.
const LEEWAY: usize = 16;
const FLANK: usize = 30;

/// The weight of the starting model, in pairs. It keeps unseen pairs from scoring minus infinity.
const PRIOR_PAIRS: f64 = 20.0;

const MOST_ROUNDS: usize = 100;

/// Fixed batches keep the sums the same on any number of threads.
const BATCH: usize = 16;

/// The surroundings of one alignment.
pub struct Example {
    query: Vec<u8>,
    subject: Vec<u8>,
    band: Vec<Range<usize>>,
}

impl Example {
    /// The letters on either side of an alignment that an example takes in.
    pub const REACH: usize = FLANK + LEEWAY;

    /// `path` begins at `start`.
    pub fn around(query: &[u8], subject: &[u8], start: (usize, usize), path: &Path) -> Self {
        let before = FLANK.min(start.0).min(start.1);
        // The subject positions that the path meets at each query position.
        let mut met: Vec<_> = (start.1 - before..start.1).map(|at| at..at + 1).collect();
        let mut at = start.1;
        for column in path.columns() {
            let next = at + usize::from(column != Column::QueryOnly);
            match met.last_mut() {
                Some(last) if column == Column::SubjectOnly => last.end = next,
                _ if column == Column::SubjectOnly => {}
                _ => met.push(at..next),
            }
            at = next;
        }
        let query = &query[start.0 - before..];
        let after = FLANK.min(query.len() - met.len()).min(subject.len() - at);
        met.extend((at..at + after).map(|at| at..at + 1));

        let first = (start.1 - before).saturating_sub(LEEWAY);
        let subject = &subject[first..subject.len().min(at + after + LEEWAY)];
        let widened = |met: &Range<usize>| {
            (met.start - first).saturating_sub(LEEWAY)..subject.len().min(met.end - first + LEEWAY)
        };
        Self {
            query: query[..met.len()].to_vec(),
            subject: subject.to_vec(),
            band: met.iter().map(widened).collect(),
        }
    }
}

pub struct Fit {
    /// Its odds are 1 for letters outside the background.
    pub model: PairHmm,
    /// The chance of each pair in an alignment.
    pub pairs: PairTable,
    /// The expected number of aligned pairs in the examples.
    pub pairs_seen: f64,
    /// The log likelihood ratio of the examples before each round.
    pub history: Vec<f64>,
}

impl Fit {
    /// Improves `start` until a round gains less than a millionth. The background stays fixed.
    pub fn new(
        examples: &[Example],
        start: &PairHmm,
        background: &Frequencies,
        symmetric: bool,
    ) -> Self {
        let by_chance = pair_table(|a, b| background.0[a] * background.0[b]);
        let model_of = |pairs: &PairTable, open, extend| PairHmm {
            odds: pair_table(|a, b| {
                if by_chance[a][b] > 0.0 {
                    pairs[a][b] / by_chance[a][b]
                } else {
                    1.0
                }
            }),
            open,
            extend,
        };
        let prior = shares(pair_table(|a, b| by_chance[a][b] * start.odds[a][b]));
        let mut fit = Self {
            model: model_of(&prior, start.open, start.extend),
            pairs: prior,
            pairs_seen: 0.0,
            history: Vec::new(),
        };
        while fit.history.len() < MOST_ROUNDS {
            let counts = count_all(&fit.model, examples);
            let seen = pair_table(|a, b| match symmetric {
                _ if by_chance[a][b] == 0.0 => 0.0,
                true => (counts.pairs[a][b] + counts.pairs[b][a]) / 2.0,
                false => counts.pairs[a][b],
            });
            fit.pairs_seen = seen.as_flattened().iter().sum();
            fit.pairs = shares(pair_table(|a, b| seen[a][b] + PRIOR_PAIRS * prior[a][b]));
            // One gap of two letters is taken as seen, in case there is none.
            let (gaps, gap_letters) =
                (counts.gaps + 1.0, counts.gap_letters.max(counts.gaps) + 2.0);
            let open = gaps / (2.0 * (gaps + counts.continuations + PRIOR_PAIRS));
            fit.model = model_of(&fit.pairs, open, 1.0 - gaps / gap_letters);

            let gain = fit.history.last().map(|last| counts.log_ratio - last);
            fit.history.push(counts.log_ratio);
            if gain.is_some_and(|gain| gain < 1e-6 * counts.log_ratio.abs()) {
                break;
            }
        }
        fit
    }

    pub fn identity(&self) -> f64 {
        (0..CODES).map(|code| self.pairs[code][code]).sum()
    }

    /// The model as a matrix and gap costs, rounded to `scale` units a bit.
    pub fn rounded(&self, molecule: Molecule, scale: u8) -> Result<(Matrix, GapCosts)> {
        let PairHmm { open, extend, .. } = self.model;
        let units = |odds: f64| (libm::log(odds) / LN_2 * f64::from(scale)).round() as i32;
        let score = |odds: f64| units((1.0 - 2.0 * open) * odds);
        let matrix = match molecule {
            // blastn takes one score for a match and one for a mismatch.
            Molecule::Dna => {
                let (same, base) = (self.identity(), Frequencies::standard(molecule).0[0]);
                Matrix::dna(score(same / base), score((1.0 - same) / (1.0 - base)))
            }
            Molecule::Protein => matrix_of_scores("the trained matrix", molecule, |a, b| {
                Ok(score(self.model.odds[a][b]))
            })?,
        };
        let first_letter = units(open * (1.0 - extend) / (1.0 - 2.0 * open)).saturating_neg();
        let extend = units(extend).saturating_neg().max(1);
        let open = (first_letter - extend).max(0);
        Ok((matrix, GapCosts { open, extend }))
    }
}

fn shares(weights: PairTable) -> PairTable {
    let total: f64 = weights.as_flattened().iter().sum();
    pair_table(|a, b| weights[a][b] / total)
}

fn count_all(model: &PairHmm, examples: &[Example]) -> Counts {
    let add = |sum: Counts, counts: Counts| Counts {
        log_ratio: sum.log_ratio + counts.log_ratio,
        pairs: pair_table(|a, b| sum.pairs[a][b] + counts.pairs[a][b]),
        continuations: sum.continuations + counts.continuations,
        gaps: sum.gaps + counts.gaps,
        gap_letters: sum.gap_letters + counts.gap_letters,
    };
    let count = |example: &Example| model.counts(&example.query, &example.subject, &example.band);
    let batch = |examples: &[Example]| examples.iter().map(count).fold(Counts::default(), add);
    let batches: Vec<_> = examples.par_chunks(BATCH).map(batch).collect();
    batches.into_iter().fold(Counts::default(), add)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Letters, Random};
    use karlin_align::optimal::{Aligner, Mode, Problem};
    use karlin_core::scoring::Profile;
    use karlin_core::simd::Level;

    /// 300 columns at identity 0.85, δ 0.02 and ε 0.5, between unrelated flanks.
    fn simulated_pair(letters: &Letters, random: &mut Random) -> [Vec<u8>; 2] {
        let mut pair = [(); 2].map(|()| letters.sequence(random, 30));
        let mut gap_side: Option<usize> = None;
        for _ in 0..300 {
            let letter = letters.draw(random);
            if let Some(side) = gap_side {
                pair[side].push(letter);
                gap_side = gap_side.filter(|_| random.uniform() < 0.5);
            } else {
                let change = if random.uniform() < 0.85 {
                    0
                } else {
                    1 + random.below(3)
                };
                pair[0].push(letter);
                pair[1].push((letter + change as u8) % 4);
                gap_side = Some(random.below(50)).filter(|&side| side < 2);
            }
        }
        pair.map(|sequence| [sequence, letters.sequence(random, 30)].concat())
    }

    #[test]
    fn the_parameters_of_simulated_pairs_are_recovered() {
        let background = Frequencies::standard(Molecule::Dna);
        let (matrix, gaps) = (Matrix::dna(2, -3), GapCosts { open: 5, extend: 2 });
        let mut aligner = Aligner::new(Level::new());
        let example = |stream| {
            let [query, subject] =
                simulated_pair(&Letters::new(&background), &mut Random::new(1, stream));
            let profile = Profile::of_sequence(&query, &matrix);
            let problem = Problem {
                profile,
                subject: &subject,
                mode: Mode::Local,
                gaps,
            };
            let found = aligner.align(&problem).unwrap();
            Example::around(
                &query,
                &subject,
                (found.query.start, found.subject.start),
                &found.path,
            )
        };
        let examples: Vec<_> = (0..200).map(example).collect();
        let start = PairHmm::of_scheme(&matrix, 0.633731, Some(gaps)).unwrap();
        let fit = Fit::new(&examples, &start, &background, false);
        let found = [fit.identity(), fit.model.open, fit.model.extend];
        assert!((found[0] - 0.8516).abs() < 0.005, "{found:?}");
        assert!((found[1] - 0.0206).abs() < 0.002, "{found:?}");
        assert!((found[2] - 0.492).abs() < 0.03, "{found:?}");
        assert!(
            fit.history.is_sorted() && fit.history.len() < 20,
            "{:?}",
            fit.history
        );
    }
}
