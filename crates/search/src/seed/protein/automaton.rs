//! The plain twin of the finders: the original BLAST's finite automaton over the word list.

use super::rule::{ProteinRule, WordHit};
use karlin_core::alphabet::protein::{GAP, LETTERS};
use std::ops::Range;

/// A state is the last letters read, one short of a word. Reading a letter completes a word, and
/// the transition lists the query positions that it hits.
pub(super) struct Automaton<'a> {
    rule: &'a ProteinRule<'a>,
    /// The query positions for each state and letter, worked out when the transition is first
    /// taken.
    transitions: Vec<Option<Vec<usize>>>,
}

impl<'a> Automaton<'a> {
    pub fn new(rule: &'a ProteinRule) -> Self {
        let transitions = vec![None; LETTERS.len().pow(rule.indexed.size as u32)];
        Self { rule, transitions }
    }

    /// Every hit of a word that starts in `subjects`.
    pub fn hits(&mut self, letters: &[u8], subjects: Range<usize>) -> Vec<WordHit> {
        let (rule, states) = (self.rule, self.transitions.len() / LETTERS.len());
        let (mut state, mut hits, size) = (0, Vec::new(), rule.indexed.size);
        let read = &letters[subjects.start..subjects.end + size - 1];
        for (end, &letter) in (subjects.start..).zip(read) {
            let number = state * LETTERS.len() + usize::from(letter);
            let queries = self.transitions[number].get_or_insert_with(|| {
                let digit =
                    |place: usize| (number / LETTERS.len().pow(place as u32) % LETTERS.len()) as u8;
                let word: Vec<u8> = (0..size).rev().map(digit).collect();
                let hits =
                    |&query: &usize| !word.contains(&GAP) && rule.is_indexed_hit(query, &word, 0);
                (0..rule.window_cutoffs.len()).filter(hits).collect()
            });
            hits.extend(
                queries
                    .iter()
                    .map(|&query| WordHit::new(query, end + 1 - size)),
            );
            state = number % states;
        }
        hits
    }
}
