//! λ with gaps by importance sampling (after Bundschuh 2002).
//!
//! λ is the rate at which the mean of exp(λ·h) stops depending on the size of a random problem,
//! h being its best global score on the last row or column. Rare, related-looking pairs rule
//! that mean, so pairs are drawn from a pair HMM, and weighted down by their likelihood ratio.

use super::estimate::bisect;
use super::{Estimate, Simulator};
use crate::PairTable;
use crate::random::{Letters, Random, Urn};
use fearless_simd::{Simd, dispatch, f64x2, f64x8, prelude::*};
use karlin_core::alphabet::CODES;
use karlin_core::{Error, Result};
use rayon::prelude::*;

const LANES: usize = 8;
const SIZES: [usize; 2] = [30, 90];
const PAIRS_PER_REPEAT: usize = 1504;
/// Repeats are added in rounds until the error is this share of λ, or there are too many.
const ROUND: usize = 12;
const MOST_REPEATS: usize = 24;
const WANTED_ERROR: f64 = 0.002;

/// A letter of each of eight sequences.
type Column = [u8; LANES];
/// The score and the odds of one code against each.
type PairRow = [[f64; 2]; CODES];

struct Sampler<'a> {
    model: &'a Simulator,
    pairs: Box<[PairRow; CODES]>,
    open: f64,
    extend: f64,
    related: Urn<(u8, u8)>,
    unrelated: Letters,
}

/// The best score of a pair, and its likelihood ratio.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Sample {
    score: f64,
    ratio: f64,
}

/// A cell's best scores, and its sums over paths, by how they end.
#[derive(Clone, Copy)]
struct Cell<S: Simd> {
    best: f64x8<S>,
    best_down: f64x8<S>,
    /// The weight that goes on to the next pair of letters.
    onward: f64x8<S>,
    /// The weight that goes on into a gap below.
    down: f64x8<S>,
}

impl<'a> Sampler<'a> {
    fn new(model: &'a Simulator) -> Result<Self> {
        let lambda = model.ungapped_lambda;
        let weight = |score: i32| libm::exp(lambda * f64::from(score));
        let open = weight(-model.gaps.open - model.gaps.extend);
        if 2.0 * open >= 1.0 {
            return Err(Error::input(
                "gaps are too cheap for importance sampling: raise -gapopen",
            ));
        }
        let odds: PairTable = model
            .matrix
            .rows
            .map(|row| row.map(|score| weight(score.into())));
        let letters = || model.background.present();
        let related = letters().flat_map(|(a, p)| {
            letters().map(move |(b, q)| ((a as u8, b as u8), p * q * odds[a][b]))
        });
        let pair = |a: usize, b: usize| [f64::from(model.matrix.rows[a][b]), odds[a][b]];
        Ok(Self {
            model,
            pairs: Box::new(std::array::from_fn(|a| std::array::from_fn(|b| pair(a, b)))),
            open,
            extend: weight(-model.gaps.extend),
            related: Urn::from_weights(related),
            unrelated: Letters::new(&model.background),
        })
    }

    /// Runs the model until either sequence is full, and fills the other with random letters.
    fn draw(&self, random: &mut Random, lane: usize, x: &mut [Column], y: &mut [Column]) {
        let (mut i, mut j) = (0, 0);
        let mut steps = (1, 1);
        while i < x.len() && j < y.len() {
            let chance = random.uniform();
            steps = match steps {
                (1, 1) if chance < self.open => (1, 0),
                (1, 1) if chance < 2.0 * self.open => (0, 1),
                (1, 0) | (0, 1) if chance < self.extend => steps,
                _ => (1, 1),
            };
            match steps {
                (1, 0) => x[i][lane] = self.unrelated.draw(random),
                (0, 1) => y[j][lane] = self.unrelated.draw(random),
                _ => (x[i][lane], y[j][lane]) = self.related.draw(random),
            }
            (i, j) = (i + steps.0, j + steps.1);
        }
        for column in x[i..].iter_mut().chain(&mut y[j..]) {
            column[lane] = self.unrelated.draw(random);
        }
    }

    #[inline(always)]
    fn weigh<S: Simd>(&self, simd: S, x: &[Column], y: &[Column]) -> [Sample; LANES] {
        let splat = |value: f64| f64x8::splat(simd, value);
        let (first_cost, next_cost) = {
            let gaps = self.model.gaps;
            (f64::from(gaps.open + gaps.extend), f64::from(gaps.extend))
        };
        let (stay, close) = (1.0 - 2.0 * self.open, 1.0 - self.extend);
        let border_score = |length: usize| -first_cost - next_cost * (length - 1) as f64;
        let (none, zero) = (splat(f64::NEG_INFINITY), splat(0.0));

        let mut border_weight = self.open;
        let mut row = Vec::with_capacity(y.len());
        let mut total = zero;
        for j in 1..=y.len() {
            let (best, onward) = (splat(border_score(j)), splat(close * border_weight));
            row.push(Cell {
                best,
                best_down: none,
                onward,
                down: zero,
            });
            // Paths along either border end when they reach the last row or column.
            total = splat(2.0 * border_weight);
            border_weight *= self.extend;
        }
        let mut best_on_edge = splat(border_score(y.len()));
        let mut corner = (zero, splat(stay));
        border_weight = self.open;
        for (i, letters) in (1..).zip(x) {
            let rows = letters.map(|letter| &self.pairs[usize::from(letter) % CODES]);
            let mut diagonal = corner;
            corner = (splat(border_score(i)), splat(close * border_weight));
            border_weight *= self.extend;
            let (mut best_across, mut across, mut ending) = (corner.0 - first_cost, zero, zero);
            let is_last = i == x.len();
            // No path enters the last column by a gap from above, nor the last row from the left.
            row[y.len() - 1].down = zero;
            for (cell, others) in row.iter_mut().zip(y) {
                let (scores, odds) = look_up(simd, rows, others);
                let best_down = (cell.best - first_cost).max(cell.best_down - next_cost);
                let not_across = (diagonal.0 + scores).max(best_down);
                let (best, matched) = (not_across.max(best_across), diagonal.1 * odds);
                diagonal = (cell.best, cell.onward);
                if is_last {
                    (total, best_on_edge) = (total + matched + cell.down, best_on_edge.max(best));
                }
                *cell = Cell {
                    best,
                    best_down,
                    onward: matched * stay + (cell.down + across) * close,
                    down: matched * self.open + cell.down * self.extend,
                };
                best_across = (not_across - first_cost).max(best_across - next_cost);
                (ending, across) = (matched + across, matched * self.open + across * self.extend);
            }
            if !is_last {
                (total, best_on_edge) = (total + ending, best_on_edge.max(row[y.len() - 1].best));
            }
        }
        std::array::from_fn(|lane| Sample {
            score: best_on_edge[lane],
            ratio: total[lane],
        })
    }

    /// Each best score that occurred, with the sum of its pairs' weights.
    fn sample(&self, random: &mut Random, size: usize) -> Vec<(f64, f64)> {
        let (mut x, mut y) = (vec![[0; LANES]; size], vec![[0; LANES]; size]);
        let mut samples = Vec::with_capacity(PAIRS_PER_REPEAT);
        for _ in 0..PAIRS_PER_REPEAT / LANES {
            (0..LANES).for_each(|lane| self.draw(random, lane, &mut x, &mut y));
            samples.extend(dispatch!(self.model.level, simd => self.weigh(simd, &x, &y)));
        }
        samples.sort_by(|a, b| a.score.total_cmp(&b.score));
        let merge = |equal: &[Sample]| {
            (
                equal[0].score,
                equal.iter().map(|sample| 1.0 / sample.ratio).sum(),
            )
        };
        samples
            .chunk_by(|a, b| a.score == b.score)
            .map(merge)
            .collect()
    }
}

/// The scores and the odds of each lane's letter in its own row.
#[inline(always)]
fn look_up<S: Simd>(simd: S, rows: [&PairRow; LANES], letters: &Column) -> (f64x8<S>, f64x8<S>) {
    let mut pairs = [f64x2::splat(simd, 0.0); LANES];
    for lane in 0..LANES {
        pairs[lane] = f64x2::load_array_ref(simd, &rows[lane][usize::from(letters[lane]) % CODES]);
    }
    let [a, b, c, d, e, f, g, h] = pairs;
    let low = a.combine(b).combine(c.combine(d));
    low.deinterleave(e.combine(f).combine(g.combine(h)))
}

type Repeat = [Vec<(f64, f64)>; 2];

/// The mean of exp(λ·h) on the large problem less that on the small, up to a factor.
fn growth(repeat: &Repeat, lambda: f64) -> f64 {
    let term = |&(score, weight): &(f64, f64)| weight * libm::exp(lambda * score);
    let [small, large] = repeat
        .each_ref()
        .map(|samples| samples.iter().map(term).sum::<f64>());
    large - small
}

fn root(repeats: &[Repeat], ungapped: f64) -> Option<f64> {
    let shrinks = |lambda: f64| {
        repeats
            .iter()
            .map(|repeat| growth(repeat, lambda))
            .sum::<f64>()
            < 0.0
    };
    let ends = [0.4 * ungapped, 1.05 * ungapped];
    (shrinks(ends[0]) && !shrinks(ends[1])).then(|| bisect(ends, 24, shrinks)[0])
}

/// The median of the repeats' own roots is steadier than the root of them all, which one heavy
/// pair can move. But near the linear phase a single repeat says too little, and is biased.
fn estimate(repeats: &[Repeat], ungapped: f64) -> Option<Estimate> {
    const WIDEST_SPREAD: f64 = 0.025;
    let own_roots = repeats
        .chunks(1)
        .map(|one| root(one, ungapped).unwrap_or(0.0));
    let is_steady = |median: &Estimate| {
        median.relative_error() * (repeats.len() as f64).sqrt() <= WIDEST_SPREAD
    };
    let steady = Some(Estimate::median(own_roots.collect())).filter(is_steady);
    steady.or_else(|| {
        let value = root(repeats, ungapped)?;
        let mean_growth =
            |lambda: f64| Estimate::mean(repeats.iter().map(|repeat| growth(repeat, lambda)));
        let nudge = 1e-3 * value;
        let slope =
            (mean_growth(value + nudge).value - mean_growth(value - nudge).value) / (2.0 * nudge);
        Some(Estimate::new(value, mean_growth(value).error / slope.abs()))
    })
}

/// λ on the model's own scale, from `repeats` repeats or as many as it takes.
pub(super) fn lambda(model: &Simulator, seed: u64, repeats: Option<usize>) -> Result<Estimate> {
    let hmm = Sampler::new(model)?;
    let repeat = |index: usize| {
        let mut random = Random::new(seed, index as u64);
        let samples = SIZES.map(|size| hmm.sample(&mut random, size));
        model.steps.take();
        samples
    };
    model.steps.begin(repeats.unwrap_or(0));
    let mut done: Vec<Repeat> = Vec::new();
    loop {
        let round = done.len()..done.len() + repeats.unwrap_or(ROUND);
        done.par_extend(round.into_par_iter().map(repeat));
        let lambda = estimate(&done, model.ungapped_lambda).ok_or_else(|| {
            Error::input("the scheme is too near the linear phase for λ to be found: raise -gapopen or -gapextend")
        })?;
        if repeats.is_some()
            || done.len() >= MOST_REPEATS
            || lambda.error <= WANTED_ERROR * lambda.value
        {
            return Ok(lambda);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::{assert_within, builtin, costs, model};

    fn plain(hmm: &Sampler, x: &[u8], y: &[u8]) -> Sample {
        let size = x.len();
        let (open, extend) = (
            f64::from(hmm.model.gaps.open),
            f64::from(hmm.model.gaps.extend),
        );
        // For each cell and way to end (a pair, down, across): the best score and the total weight.
        let mut best = vec![vec![[f64::NEG_INFINITY; 3]; size + 1]; size + 1];
        let mut sums = vec![vec![[0.0; 3]; size + 1]; size + 1];
        (best[0][0][0], sums[0][0][0]) = (0.0, 1.0);
        let top = |[a, b, c]: [f64; 3]| a.max(b).max(c);
        let mut sample = Sample {
            score: f64::NEG_INFINITY,
            ratio: 0.0,
        };
        for (i, j) in (0..=size).flat_map(|i| (0..=size).map(move |j| (i, j))) {
            if i > 0 && j > 0 {
                let [score, odds] = hmm.pairs[usize::from(x[i - 1])][usize::from(y[j - 1])];
                let [pair, down, across] = sums[i - 1][j - 1];
                best[i][j][0] = top(best[i - 1][j - 1]) + score;
                sums[i][j][0] =
                    odds * ((1.0 - 2.0 * hmm.open) * pair + (1.0 - hmm.extend) * (down + across));
            }
            for (way, from) in [
                (1, i.checked_sub(1).map(|i| (i, j))),
                (2, j.checked_sub(1).map(|j| (i, j))),
            ] {
                let Some((k, l)) = from else { continue };
                best[i][j][way] = (top(best[k][l]) - open).max(best[k][l][way]) - extend;
                if k < size && l < size {
                    sums[i][j][way] = hmm.open * sums[k][l][0] + hmm.extend * sums[k][l][way];
                }
            }
            if i == size || j == size {
                sample.score = sample.score.max(top(best[i][j]));
                sample.ratio += sums[i][j].iter().sum::<f64>();
            }
        }
        sample
    }

    #[test]
    fn every_level_weighs_pairs_as_the_scalar_reference_does() {
        let model = model(builtin("BLOSUM62"), costs(5, 2));
        let hmm = Sampler::new(&model).unwrap();
        let mut random = Random::new(1, 0);
        for size in [1, 2, 7, 30] {
            let (mut x, mut y) = (vec![[0; LANES]; size], vec![[0; LANES]; size]);
            (0..LANES).for_each(|lane| hmm.draw(&mut random, lane, &mut x, &mut y));
            let weigh = |(_, level)| dispatch!(level, simd => hmm.weigh(simd, &x, &y));
            let found: Vec<_> = karlin_core::simd::available()
                .into_iter()
                .map(weigh)
                .collect();
            assert!(found.iter().all(|samples| *samples == found[0]));
            for (lane, sample) in found[0].iter().enumerate() {
                let [x, y] =
                    [&x, &y].map(|side| side.iter().map(|column| column[lane]).collect::<Vec<_>>());
                let expected = plain(&hmm, &x, &y);
                assert_eq!(sample.score, expected.score);
                assert_within(sample.ratio / expected.ratio, 1.0, 1e-12);
            }
        }
    }
}
