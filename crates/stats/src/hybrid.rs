//! E-values of hybrid alignment (Yu and Hwa 2001). Its λ is 1 for any scheme or profile, so only K
//! and the edge correction must be simulated, and a small sample is enough for those.

use crate::random::{Letters, Random, Urn};
use crate::{Frequencies, Gumbel, Line, Spouge};
use karlin_align::hybrid::{Model, Node, ShortModel, Subjects};
use karlin_align::pair_hmm::PairHmm;
use karlin_core::simd::Level;
use karlin_core::{Error, Result};
use rayon::prelude::*;

/// The lengths of the simulated pairs, and how many are drawn.
const RELATED: [(usize, u64); 2] = [(100, 4000), (400, 1000)];
const UNRELATED: (usize, u64) = (400, 600);

/// The same for one model, in a few milliseconds.
const MODEL_RELATED: (usize, usize) = (100, 48);
const MODEL_UNRELATED: (usize, usize) = (200, 256);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HybridGumbel {
    pub k: f64,
    /// Related sequences of length N score `h·N + c` on average, with a variance of `v·N`.
    pub h: f64,
    pub c: f64,
    pub v: f64,
}

impl HybridGumbel {
    /// The result depends on the seed alone, not on the threads of the current rayon pool.
    pub fn simulate(hmm: &PairHmm, background: &Frequencies, seed: u64) -> Result<Self> {
        let source = PairSource::new(hmm, background)?;
        let scores = |kind: u64, (length, count): (usize, u64), related: bool| -> Vec<f64> {
            let score = |index: u64| {
                let [query, subject] =
                    source.draw(&mut Random::new(seed, kind << 32 | index), length, related);
                Model::of_sequence(hmm, &query).peak(&subject).score
            };
            (0..count).into_par_iter().map(score).collect()
        };
        let [short, long] = [0, 1].map(|kind| moments(&scores(kind as u64, RELATED[kind], true)));
        let [short_length, long_length] = RELATED.map(|(length, _)| length as f64);
        let h = (long.0 - short.0) / (long_length - short_length);
        let v = long.1 / long_length;
        if h <= 0.0 || v <= 0.0 {
            return Err(Error::input(
                "related sequences gain too little under this scheme for hybrid E-values",
            ));
        }
        let mut gumbel = Self {
            k: 1.0,
            h,
            c: short.0 - h * short_length,
            v,
        };
        let length = UNRELATED.0 as u64;
        let unrelated = scores(2, UNRELATED, false).into_iter();
        let evalues: Vec<_> = unrelated
            .map(|score| gumbel.evalue(score, length, length))
            .collect();
        gumbel.k = 1.0 / moments(&evalues).0;
        Ok(gumbel)
    }

    /// For one model whose odds average 1 over `background`. K is good to about 6%.
    pub fn of_model(model: &Model, background: &Frequencies, level: Level) -> Self {
        let (random, letters) = (&mut Random::new(1, 0), Letters::new(background));
        let long = MODEL_RELATED.0.min(model.nodes.len());
        let (mut short_scores, mut gains) = (Vec::new(), Vec::new());
        for _ in 0..MODEL_RELATED.1 {
            let first = random.below(model.nodes.len() - long + 1);
            let mut part = Model {
                start: model.start,
                nodes: model.nodes[first..first + long].to_vec(),
            };
            let mut subject = emit(&part.nodes[..long / 4], background, &letters, random);
            let short_length = subject.len();
            subject.extend(emit(&part.nodes[long / 4..], background, &letters, random));
            let long_score = part.peak(&subject).score;
            part.nodes.truncate(long / 4);
            let short_score = part.peak(&subject[..short_length]).score;
            short_scores.push(short_score);
            gains.push(long_score - short_score);
        }
        // The floors are for models so short or vague that the sample shows no growth.
        let (growth, (gain, variance)) = ((long - long / 4).max(1) as f64, moments(&gains));
        let h = (gain / growth).max(0.05);
        let c = (moments(&short_scores).0 - h * (long / 4) as f64).max(0.0);
        let mut gumbel = Self {
            k: 1.0,
            h,
            c,
            v: (variance / growth).max(h),
        };

        let scores = random_scores(model, background, level, MODEL_UNRELATED, 1);
        let evalue =
            |&score: &f64| gumbel.evalue(score, model.nodes.len() as u64, MODEL_UNRELATED.0 as u64);
        gumbel.k = 1.0 / moments(&scores.iter().map(evalue).collect::<Vec<_>>()).0;
        gumbel
    }

    pub fn gumbel(&self) -> Gumbel {
        Gumbel {
            lambda: 1.0,
            k: self.k,
            h: self.h,
        }
    }

    /// For a score in nats, between two sequences.
    pub fn evalue(&self, score: f64, query_length: u64, subject_length: u64) -> f64 {
        let from_c = |slope: f64| Line {
            slope,
            intercept: -self.c * slope,
        };
        let variance = from_c(self.v / (self.h * self.h * self.h));
        let edges = Spouge {
            gumbel: self.gumbel(),
            mean: from_c(1.0 / self.h),
            variance,
            covariance: variance,
        };
        self.gumbel()
            .evalue(score, edges.area(score, query_length, subject_length))
    }
}

/// A model's scores against `count` random sequences of `length` letters.
pub fn random_scores(
    model: &Model,
    background: &Frequencies,
    level: Level,
    (length, count): (usize, usize),
    seed: u64,
) -> Vec<f64> {
    let letters = Letters::new(background).sequence(&mut Random::new(seed, 1), length * count);
    let subjects = Subjects::new(level, letters.chunks(length).collect());
    subjects
        .estimates(&ShortModel::new(model, false))
        .into_iter()
        .map(f64::from)
        .collect()
}

/// The letters of one random path through `nodes`.
fn emit(
    nodes: &[Node],
    background: &Frequencies,
    letters: &Letters,
    random: &mut Random,
) -> Vec<u8> {
    // A file may hold an insertion that never ends.
    const LONGEST_INSERTION: usize = 1000;
    let (mut sequence, mut is_deleting) = (Vec::new(), false);
    for Node { odds, steps } in nodes {
        let chance = random.uniform();
        if is_deleting {
            is_deleting = chance < steps.deletion_to_deletion;
            continue;
        }
        let mut left = random.uniform();
        let drawn = background.present().find(|&(code, share)| {
            left -= share * odds[code];
            left < 0.0
        });
        sequence.extend(drawn.map(|(code, _)| code as u8));
        is_deleting = chance < steps.pair_to_deletion;
        if chance >= 1.0 - steps.pair_to_insertion {
            let goes_on = |_: &usize| random.uniform() < steps.insertion_to_insertion;
            let length = 1 + (1..LONGEST_INSERTION).take_while(goes_on).count();
            sequence.extend(letters.sequence(random, length));
        }
    }
    sequence
}

/// The mean and the variance.
fn moments(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let squares = values.iter().map(|value| (value - mean) * (value - mean));
    (mean, squares.sum::<f64>() / (count - 1.0))
}

struct PairSource<'a> {
    hmm: &'a PairHmm,
    pairs: Urn<[u8; 2]>,
    letters: Letters,
}

impl<'a> PairSource<'a> {
    fn new(hmm: &'a PairHmm, background: &Frequencies) -> Result<Self> {
        let with = |(a, p): (usize, f64)| {
            let pair = move |(b, q): (usize, f64)| ([a as u8, b as u8], p * q * hmm.odds[a][b]);
            background.present().map(pair)
        };
        let pairs = background.present().flat_map(with);
        let weight: f64 = pairs.clone().map(|pair| pair.1).sum();
        if (weight - 1.0).abs() > 1e-6 {
            return Err(Error::input(format!(
                "the odds of a random pair average {weight:.4}, not 1, so λ is not 1"
            )));
        }
        Ok(Self {
            hmm,
            pairs: Urn::from_weights(pairs),
            letters: Letters::new(background),
        })
    }

    /// A related pair follows the model until either side is full; random letters fill the rest.
    fn draw(&self, random: &mut Random, length: usize, related: bool) -> [Vec<u8>; 2] {
        let mut pair = [Vec::new(), Vec::new()];
        let mut gap_side = None;
        while related && pair.iter().all(|side| side.len() < length) {
            let chance = random.uniform();
            gap_side = match gap_side {
                None if chance < 2.0 * self.hmm.open => Some(usize::from(chance < self.hmm.open)),
                side => side.filter(|_| chance < self.hmm.extend),
            };
            match gap_side {
                Some(side) => pair[side].push(self.letters.draw(random)),
                None => {
                    let letters = self.pairs.draw(random);
                    pair[0].push(letters[0]);
                    pair[1].push(letters[1]);
                }
            }
        }
        for side in &mut pair {
            side.extend(self.letters.sequence(random, length - side.len()));
        }
        pair
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ScoreDistribution;
    use crate::simulate::gumbel_lambda;
    use karlin_core::Molecule;
    use karlin_core::scoring::{GapCosts, Matrix};

    fn blosum62() -> (PairHmm, Frequencies) {
        let matrix = Matrix::builtin("BLOSUM62").unwrap();
        let background = Frequencies::standard(Molecule::Protein);
        let lambda = ScoreDistribution::of_matrix(&matrix, &background, &background).lambda();
        let gaps = GapCosts {
            open: 11,
            extend: 1,
        };
        (
            PairHmm::of_scheme(&matrix, lambda.unwrap(), Some(gaps)).unwrap(),
            background,
        )
    }

    #[test]
    fn blosum62_has_the_known_constants() {
        let (hmm, background) = blosum62();
        let gumbel = HybridGumbel::simulate(&hmm, &background, 1).unwrap();
        for (found, known) in [
            (gumbel.h, 0.208),
            (gumbel.c, 5.8),
            (gumbel.v, 1.0),
            (gumbel.k, 0.50),
        ] {
            assert!((found / known - 1.0).abs() < 0.1, "{gumbel:?}");
        }
    }

    #[test]
    fn a_models_own_evalues_match_the_count_of_chance_hits() {
        let (hmm, background) = blosum62();
        let letters = Letters::new(&background);
        for length in [40, 250] {
            let query = letters.sequence(&mut Random::new(3, 0), length);
            let model = Model::of_sequence(&hmm, &query).normalised(&background.0);
            let gumbel = HybridGumbel::of_model(&model, &background, Level::new());
            let scores = random_scores(&model, &background, Level::new(), (400, 3000), 4);
            let is_rare = |&&score: &&f64| gumbel.evalue(score, length as u64, 400) <= 0.02;
            let count = scores.iter().filter(is_rare).count();
            assert!(
                (30..90).contains(&count),
                "{count} where 60 are expected: {gumbel:?}"
            );
        }
    }

    #[test]
    fn odds_that_gain_weight_are_refused() {
        let (mut hmm, background) = blosum62();
        hmm.odds[1][1] *= 2.0;
        let refusal = HybridGumbel::simulate(&hmm, &background, 1).unwrap_err();
        assert!(refusal.to_string().contains("not 1"));
    }

    /// Each case has its lengths, its fitted λ, and its K for λ = 1 without an edge effect.
    fn check_random_pairs(cases: &[(usize, usize, f64, f64)]) {
        let (hmm, background) = blosum62();
        let letters = Letters::new(&background);
        for &(height, width, lambda, k) in cases {
            let score = |stream| {
                let random = &mut Random::new(2, stream);
                let model = Model::of_sequence(&hmm, &letters.sequence(random, height));
                model.peak(&letters.sequence(random, width)).score
            };
            let scores: Vec<_> = (0..12_000).into_par_iter().map(score).collect();
            let weight: f64 = scores.iter().map(|score| (-score).exp()).sum();
            let found = (
                gumbel_lambda(&scores).unwrap(),
                12_000.0 / (height * width) as f64 / weight,
            );
            assert!(
                (found.0 - lambda).abs() < 0.02 && (found.1 - k).abs() < 0.02,
                "{height}×{width}: {found:?}"
            );
        }
    }

    #[test]
    fn short_random_pairs_have_the_known_edge_effect() {
        check_random_pairs(&[(50, 50, 1.16, 0.31), (100, 100, 1.08, 0.36)]);
    }

    #[test]
    #[ignore = "a slow simulation"]
    fn long_random_pairs_have_a_lambda_of_one() {
        check_random_pairs(&[
            (30, 1000, 1.22, 0.20),
            (300, 300, 1.02, 0.43),
            (1200, 1200, 1.01, 0.48),
        ]);
    }
}
