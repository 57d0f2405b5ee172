//! The chance that an alignment holds no seed, estimated from random alignments. This serves where
//! the exact automaton is too large, and for alignments of a given score.

use super::pairs::PairDistribution;
use super::rule::{ScoredPair, SeedRule};
use crate::random::Random;
use crate::simulate::Estimate;
use rayon::prelude::*;
use std::collections::VecDeque;

const JOBS: u64 = 20;
const WALKS_PER_JOB: usize = 5000;
/// Alignments are followed for about this many pairs, or for so many times the word's length.
const LONGEST: usize = 300;
const WORDS: usize = 4;
/// Fewer misses than this say too little, and the trend of easier cases is carried on instead.
const FEWEST_MISSES: u64 = 30;

/// Seeding along one diagonal.
struct DiagonalScan<'a> {
    rule: &'a SeedRule,
    word: VecDeque<i32>,
    word_score: i32,
    equal_run: usize,
    /// The distance to the remembered hit, or none once there is a seed.
    distance: Option<usize>,
}

impl<'a> DiagonalScan<'a> {
    fn new(rule: &'a SeedRule) -> Self {
        let word = VecDeque::with_capacity(rule.word_size);
        Self {
            rule,
            word,
            word_score: 0,
            equal_run: 0,
            distance: Some(rule.forgotten()),
        }
    }

    /// Takes in a pair, and says whether there is still no seed.
    #[inline]
    fn misses(&mut self, pair: ScoredPair) -> bool {
        let Some(distance) = self.distance else {
            return false;
        };
        let size = self.rule.word_size;
        if self.word.len() == size {
            self.word_score -= self.word.pop_front().unwrap_or(0);
        }
        self.word.push_back(pair.score);
        self.word_score += pair.score;
        self.equal_run = if pair.equal { self.equal_run + 1 } else { 0 };
        let is_hit =
            self.word.len() == size && self.rule.is_hit(self.word_score, self.equal_run >= size);
        self.distance = self.rule.advance(distance, is_hit);
        self.distance.is_some()
    }
}

/// The alignments that reached a length or score, and those of them without a seed.
#[derive(Clone, Copy, Default)]
struct Tally {
    reached: u64,
    missed: u64,
}

impl Tally {
    fn add(&mut self, missed: bool) {
        (self.reached, self.missed) = (self.reached + 1, self.missed + u64::from(missed));
    }

    fn share(self) -> Estimate {
        let value = self.missed as f64 / self.reached.max(1) as f64;
        // If no miss was seen, the error is taken as if there had been one.
        let variance = self.missed.max(1) as f64 * (1.0 - value);
        Estimate::new(value, variance.sqrt() / self.reached.max(1) as f64)
    }
}

fn tallies(size: usize, seed: u64, walk: impl Fn(&mut Random, &mut [Tally]) + Sync) -> Vec<Tally> {
    let empty = || vec![Tally::default(); size];
    let job = |index: u64| {
        let (mut random, mut tallies) = (Random::new(seed, index), empty());
        (0..WALKS_PER_JOB).for_each(|_| walk(&mut random, &mut tallies));
        tallies
    };
    let merge = |mut sums: Vec<Tally>, more: Vec<Tally>| {
        for (sum, more) in sums.iter_mut().zip(more) {
            (sum.reached, sum.missed) = (sum.reached + more.reached, sum.missed + more.missed);
        }
        sums
    };
    (0..JOBS).into_par_iter().map(job).reduce(empty, merge)
}

/// The share missed at `target`, or just past it if no alignment lands on it. It falls about
/// exponentially, which carries it beyond what the tallies can show.
fn share_at(tallies: &[Tally], target: usize) -> Estimate {
    let landed =
        (target..tallies.len()).find(|&place| tallies[place].reached >= 10 * FEWEST_MISSES);
    let telling = |place: &usize| tallies[*place].missed >= FEWEST_MISSES;
    let counted = tallies[landed.unwrap_or(tallies.len() - 1)].share();
    let last = (1..tallies.len().min(target)).rfind(telling);
    let earlier = last.and_then(|last| (1..last * 2 / 3).rfind(telling));
    let (Some(last), Some(earlier), None) = (last, earlier, landed.filter(telling)) else {
        return counted;
    };
    let (near, far) = (tallies[last].share(), tallies[earlier].share());
    let spans = (target - last) as f64 / (last - earlier) as f64;
    let value = near.value * libm::pow((near.value / far.value).min(1.0), spans);
    // The share can fall faster than exponentially, so a trend far above the count is wrong.
    if value > counted.value + 3.0 * counted.error {
        return counted;
    }
    let spread = libm::hypot(
        (1.0 + spans) * near.relative_error(),
        spans * far.relative_error(),
    );
    Estimate::new(value, value * spread)
}

pub fn miss_at_length(
    pairs: &PairDistribution,
    rule: &SeedRule,
    length: usize,
    seed: u64,
) -> Estimate {
    let urn = pairs.urn();
    let followed = length.min(10 * LONGEST);
    let walk = |random: &mut Random, tallies: &mut [Tally]| {
        let mut scan = DiagonalScan::new(rule);
        let unseeded = tallies[1..]
            .iter_mut()
            .take_while(|_| scan.misses(urn.draw(random)));
        unseeded.for_each(|tally| tally.missed += 1);
    };
    let mut tallies = tallies(followed + 1, seed, walk);
    tallies
        .iter_mut()
        .for_each(|tally| tally.reached = JOBS * WALKS_PER_JOB as u64);
    share_at(&tallies, length)
}

/// An alignment of a score is a walk that stays positive, up to where it first gets that high.
pub fn miss_at_score(pairs: &PairDistribution, rule: &SeedRule, score: i32, seed: u64) -> Estimate {
    let urn = pairs.urn();
    let top = pairs.top_score();
    let reach = (pairs.mean_score() * LONGEST.max(WORDS * rule.word_size) as f64) as i32;
    let ceiling = score.min(reach).max(1) + top;
    let walk = |random: &mut Random, tallies: &mut [Tally]| {
        let mut scan = DiagonalScan::new(rule);
        let (mut sum, mut record) = (0, 0);
        loop {
            let pair = urn.draw(random);
            let missed = scan.misses(pair);
            sum += pair.score;
            if sum <= 0 || sum >= ceiling {
                return;
            }
            if sum > record {
                record = sum;
                tallies[sum as usize].add(missed);
            }
        }
    };
    share_at(
        &tallies(ceiling as usize, seed, walk),
        score.max(1) as usize,
    )
}
