//! The plain twin of the finders: the original BLAST's finite automaton over the word list.

use super::rule::{Rule, WordHit};
use karlin_core::alphabet::protein::{GAP, LETTERS};
use std::ops::Range;

/// A state is the last letters read, one short of a word. Reading a letter completes a word, and
/// the transition lists the query positions that it hits.
pub(super) struct Automaton {
    /// By state and letter: the next state, and the hits.
    transitions: Vec<(usize, Vec<usize>)>,
    word_size: usize,
}

impl Automaton {
    pub fn new(rule: &Rule) -> Self {
        let (letters, word_size) = (LETTERS.len(), rule.indexed.size);
        let states = letters.pow(word_size as u32 - 1);
        let transition = |number: usize| {
            let digit = |place: usize| (number / letters.pow(place as u32) % letters) as u8;
            let word: Vec<u8> = (0..word_size).rev().map(digit).collect();
            let hits =
                |&query: &usize| !word.contains(&GAP) && rule.is_indexed_hit(query, &word, 0);
            (number % states, (0..rule.bars.len()).filter(hits).collect())
        };
        let transitions = (0..states * letters).map(transition).collect();
        Self {
            transitions,
            word_size,
        }
    }

    /// Every hit of a word that starts in `subjects`.
    pub fn hits(&self, letters: &[u8], subjects: Range<usize>) -> Vec<WordHit> {
        let (mut state, mut hits) = (0, Vec::new());
        let read = &letters[subjects.start..subjects.end + self.word_size - 1];
        for (end, &letter) in (subjects.start..).zip(read) {
            let (next, queries) = &self.transitions[state * LETTERS.len() + usize::from(letter)];
            hits.extend(
                queries
                    .iter()
                    .map(|&query| WordHit::new(query, end + 1 - self.word_size)),
            );
            state = *next;
        }
        hits
    }
}
