//! What counts as a seed: a word hit, or two of them close together on one diagonal (Altschul et
//! al. 1997).

use karlin_core::Molecule;
use karlin_core::scoring::Matrix;

/// What starts an extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SeedRule {
    pub word_size: usize,
    /// Words that score this much against each other are a hit.
    pub threshold: Option<i32>,
    /// Equal words are a hit whatever they score, as in a search.
    pub equal_words: bool,
    /// For the two-hit rule: a second hit must lie less than this far past the first.
    pub window: Option<usize>,
}

/// All that seeding sees of an aligned pair of letters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ScoredPair {
    pub score: i32,
    pub equal: bool,
}

impl SeedRule {
    pub(super) fn is_hit(&self, score: i32, all_equal: bool) -> bool {
        self.threshold.is_some_and(|least| score >= least) || self.equal_words && all_equal
    }

    /// The distance at which a remembered hit no longer counts.
    pub(super) fn forgotten(&self) -> usize {
        self.window.unwrap_or(0)
    }

    /// The distance to the remembered hit after one more pair; none if that starts an extension.
    #[inline]
    pub(super) fn advance(&self, distance: usize, is_hit: bool) -> Option<usize> {
        let distance = (distance + 1).min(self.forgotten());
        match self.window {
            _ if !is_hit => Some(distance),
            Some(window) if distance == window => Some(0),
            Some(_) if distance < self.word_size => Some(distance),
            _ => None,
        }
    }

    /// The words of standard letters that hit `word`, with their scores, best first. None if
    /// there are more than `most`.
    pub fn neighbours(
        &self,
        molecule: Molecule,
        matrix: &Matrix,
        word: &[u8],
        most: usize,
    ) -> Option<Vec<(Vec<u8>, i32)>> {
        let letters = crate::standard_codes(molecule);
        let score = |a: u8, b: u8| i32::from(matrix.rows[usize::from(a)][usize::from(b)]);
        let best = |&a: &u8| letters.iter().map(|&b| score(a, b)).max().unwrap_or(0);
        let mut found = vec![(Vec::new(), 0)];
        for (place, &own) in word.iter().enumerate() {
            let best_after: i32 = word[place + 1..].iter().map(best).sum();
            let longer = found.iter().flat_map(|(start, sum): &(Vec<u8>, i32)| {
                letters
                    .iter()
                    .map(move |&next| ([start, &[next][..]].concat(), sum + score(own, next)))
            });
            let hopeful = longer
                .filter(|(start, sum)| self.is_hit(sum + best_after, word.starts_with(start)));
            found = hopeful.take(most + 1).collect();
            if found.len() > most {
                return None;
            }
        }
        found.sort_by_key(|&(_, sum)| -sum);
        Some(found)
    }
}
