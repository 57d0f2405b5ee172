//! What a stacked alignment says of each position: weighted letter frequencies (Henikoff and
//! Henikoff 1994), and how many independent observations they are worth (Altschul et al. 2009).

use super::stack::{ABSENT, StackedAlignment, reach};
use karlin_core::alphabet::CODES;
use karlin_core::alphabet::protein::{GAP, UNKNOWN};
use std::ops::Range;

/// The rows that reach a position.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Evidence {
    /// The weight on each code, the gap's too. All 0 where the query stands alone.
    pub weights: [f64; CODES],
    pub rows: usize,
    /// The mean number of distinct amino acids in the more varied half of its block.
    pub(super) variety: f64,
    /// The mean number of distinct codes in its whole block.
    pub(super) mean_distinct: f64,
}

/// Some rows, weighed over the widest range of positions that they all reach.
#[derive(Default)]
struct Block {
    weights: Vec<f64>,
    variety: f64,
    mean_distinct: f64,
}

fn weigh(columns: &[Vec<u8>], rows: &[usize]) -> Block {
    let mut weights = vec![0.0; rows.len()];
    let (mut varieties, mut all_distinct) = (Vec::with_capacity(columns.len()), 0);
    for column in columns {
        let code = |row: usize| usize::from(column[row]) % CODES;
        let mut counts = [0_u32; CODES];
        rows.iter().for_each(|&row| counts[code(row)] += 1);
        let distinct = counts.iter().filter(|&&count| count > 0).count();
        let shares = counts.map(|count| 1.0 / (f64::from(count.max(1)) * distinct as f64));
        weights
            .iter_mut()
            .zip(rows)
            .for_each(|(weight, &row)| *weight += shares[code(row)]);
        let others = [GAP, UNKNOWN]
            .iter()
            .filter(|&&code| counts[usize::from(code)] > 0)
            .count();
        varieties.push((distinct - others).min(20));
        all_distinct += distinct;
    }
    let width = columns.len() as f64;
    varieties.sort_unstable();
    let varied = &varieties[varieties.len() / 2..];
    Block {
        weights: weights.iter().map(|weight| weight / width).collect(),
        variety: varied.iter().sum::<usize>() as f64 / varied.len() as f64,
        mean_distinct: all_distinct as f64 / width,
    }
}

/// For each position; one that fewer than `fewest` rows reach has no weights.
pub fn evidence(stack: &StackedAlignment, fewest: usize) -> Vec<Evidence> {
    let length = stack.query.len();
    let rows: Vec<_> = stack
        .rows
        .iter()
        .filter(|row| row.iter().any(|&cell| cell != ABSENT))
        .collect();
    let columns: Vec<Vec<u8>> = (0..length)
        .map(|j| rows.iter().map(|row| row[j]).collect())
        .collect();
    let mut blocks: Vec<Range<usize>> = vec![0..length; length];
    for span in rows.iter().flat_map(|row| reach(row)) {
        for block in &mut blocks[span.clone()] {
            *block = block.start.max(span.start)..block.end.min(span.end);
        }
    }
    let (mut weighed, mut block) = (Vec::new(), Block::default());
    let judge = |(column, range): (&Vec<u8>, Range<usize>)| {
        let present: Vec<usize> = (0..column.len())
            .filter(|&row| column[row] != ABSENT)
            .collect();
        let mut evidence = Evidence {
            rows: present.len(),
            ..Evidence::default()
        };
        if present.len() < fewest {
            weighed.clear();
            return evidence;
        }
        if present != weighed {
            block = weigh(&columns[range], &present);
            weighed = present;
        }
        for (&row, weight) in weighed.iter().zip(&block.weights) {
            evidence.weights[usize::from(column[row]) % CODES] += weight;
        }
        Evidence {
            variety: block.variety,
            mean_distinct: block.mean_distinct,
            ..evidence
        }
    };
    columns.iter().zip(blocks).map(judge).collect()
}
