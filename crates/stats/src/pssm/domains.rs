//! Position-specific scores from the domains of a query, as DELTA-BLAST makes them (Boratyn et al. 2012).

use super::{MOST_OBSERVATIONS, Pssm, PssmMaker, Shares};
use karlin_core::alphabet::CODES;
use karlin_core::alphabet::protein::UNKNOWN;

/// The letters that the families of a query's domains have at each of its positions.
#[derive(Clone, Debug)]
pub struct PooledCounts {
    query: Vec<u8>,
    /// The count of each letter, and the independent observations that they sum to.
    positions: Vec<(Shares, f64)>,
}

impl PooledCounts {
    pub fn new(query: Vec<u8>) -> Self {
        Self {
            positions: vec![([0.0; CODES], 0.0); query.len()],
            query,
        }
    }

    /// Adds the position of a domain that is aligned with this one of the query.
    pub fn add(&mut self, position: usize, shares: &Shares, observations: f64) {
        if *shares != [0.0; CODES] {
            let (counts, total) = &mut self.positions[position];
            (counts.iter_mut().zip(shares)).for_each(|(sum, share)| *sum += share * observations);
            *total += observations;
        }
    }
}

impl PssmMaker {
    /// Outside its domains a query has the scores of the matrix, and so it has everywhere if the
    /// scores would have no statistics.
    pub fn from_domains(&self, PooledCounts { query, positions }: PooledCounts) -> Pssm {
        let estimate = |((mut counts, mut total), &letter): ((Shares, f64), &u8)| {
            if total == 0.0 || letter == UNKNOWN {
                return [0.0; CODES];
            }
            // The query is one more observation only if no family has its letter here.
            if counts[usize::from(letter)] == 0.0 {
                counts[usize::from(letter)] = 1.0;
                total += 1.0;
            }
            let observations = (total.min(MOST_OBSERVATIONS as f64) - 1.0).max(0.0);
            (self.blend(&counts.map(|count| count / total), observations, None)).0
        };
        let frequencies = positions.into_iter().zip(&query).map(estimate).collect();
        let made = self.from_frequencies(query.clone(), frequencies);
        made.unwrap_or_else(|_| Pssm {
            frequencies: vec![[0.0; CODES]; query.len()],
            rows: Vec::from_iter((query.iter()).map(|&own| self.matrix.rows[usize::from(own)])),
            gumbel: self.ideal,
            query,
        })
    }
}
