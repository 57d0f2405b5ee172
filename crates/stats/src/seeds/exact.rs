//! The exact chance that an alignment of a given length holds no seed. An automaton reads the pairs
//! one by one, and the chance of each of its states is carried along.

use super::pairs::PairDistribution;
use super::rule::{ScoredPair, SeedRule};
use std::collections::BTreeMap;

/// Beyond these limits, simulation is quicker.
const MOST_STATES: usize = 20_000;
const MOST_STEPS: f64 = 1e9;

/// Where a pair leads, whether it ends a hit, and its chance.
type Move = (usize, bool, f64);

/// The moves from each state. A state is the last few pairs, as far back as they could still
/// begin a hit; state 0 has none.
fn automaton(pairs: &PairDistribution, rule: &SeedRule) -> Option<Vec<Vec<Move>>> {
    let seen = |pair: ScoredPair| ScoredPair {
        score: rule.threshold.map_or(0, |_| pair.score),
        ..pair
    };
    let top = pairs.0.iter().map(|&(pair, _)| seen(pair).score).max()?;
    let could_hit = |tail: &[ScoredPair]| {
        let score: i32 = tail.iter().map(|pair| pair.score).sum();
        let to_come = (rule.word_size - tail.len()) as i32;
        rule.is_hit(score + to_come * top, tail.iter().all(|pair| pair.equal))
    };
    let mut tails = vec![Vec::new()];
    let mut states = BTreeMap::from([(Vec::new(), 0)]);
    let mut moves = Vec::new();
    while let Some(tail) = tails.get(moves.len()).cloned() {
        let next = |&(pair, chance): &(ScoredPair, f64)| {
            let word = [&tail[..], &[seen(pair)]].concat();
            let is_whole = word.len() == rule.word_size;
            let start =
                (usize::from(is_whole)..word.len()).find(|&start| could_hit(&word[start..]));
            let state = states
                .entry(word[start.unwrap_or(word.len())..].to_vec())
                .or_insert_with_key(|tail| {
                    tails.push(tail.clone());
                    tails.len() - 1
                });
            (*state, is_whole && could_hit(&word), chance)
        };
        moves.push(pairs.0.iter().map(next).collect());
        if tails.len() > MOST_STATES {
            return None;
        }
    }
    Some(moves)
}

pub fn miss(pairs: &PairDistribution, rule: &SeedRule, length: usize) -> Option<f64> {
    let moves = automaton(pairs, rule)?;
    let distances = rule.forgotten() + 1;
    let size = moves.len() * distances;
    if size as f64 * pairs.0.len() as f64 * length as f64 > MOST_STEPS {
        return None;
    }
    let mut chances = vec![0.0; size];
    chances[rule.forgotten()] = 1.0;
    for _ in 0..length {
        let before = std::mem::replace(&mut chances, vec![0.0; size]);
        for (index, chance) in before
            .into_iter()
            .enumerate()
            .filter(|&(_, chance)| chance > 1e-300)
        {
            for &(state, is_hit, weight) in &moves[index / distances] {
                if let Some(distance) = rule.advance(index % distances, is_hit) {
                    chances[state * distances + distance] += chance * weight;
                }
            }
        }
    }
    Some(chances.iter().sum())
}
