//! Finds where a pattern matches a protein.
//!
//! The rarest word of the pattern is looked for by shift-or (Baeza-Yates and Gonnet 1992). From each
//! start that it allows, a table then follows all the lengths of the variable parts at once, so the
//! time does not grow with the number of their combinations.

use super::pattern::{ANY, Pattern, Word, chance_of};
use crate::hsp::Span;
use crate::prepare::frames::unmasked;
use karlin_core::alphabet::CODES;
use std::ops::Range;

/// BLAST+ writes out each combination of the variable parts' lengths, if together they have fewer
/// positions than this. It then takes one match for each end. Otherwise it takes every way to match.
const MOST_WRITTEN_OUT: f64 = 330.0;

/// More matches than this in one protein are not listed.
const MOST_MATCHES: usize = 1 << 18;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Match {
    pub range: Range<usize>,
    /// How many matches it counts as in the statistics.
    pub count: u32,
}

pub(super) struct Matcher<'a> {
    pattern: &'a Pattern,
    takes_one_for_each_end: bool,
    /// For each code, the positions of the rarest word that it cannot fill. A word is cut at 64.
    misfits: [u64; CODES],
    /// The bit of that word's last position.
    last: u64,
    /// The least and the most letters from the start of a match to that position.
    reach: (usize, usize),
}

impl Word {
    fn matches(&self, letters: &[u8], start: usize) -> bool {
        let fits = |(&code, set): (&u8, &u32)| set >> code & 1 == 1;
        (letters.get(start..start + self.positions.len()))
            .is_some_and(|letters| letters.iter().zip(&self.positions).all(fits))
    }
}

impl<'a> Matcher<'a> {
    pub fn new(pattern: &'a Pattern) -> Self {
        let words = &pattern.words;
        let head = |index: usize| {
            let positions = &words[index].positions;
            &positions[..positions.len().min(64)]
        };
        let rarer = |&a: &usize, &b: &usize| chance_of(head(a)).total_cmp(&chance_of(head(b)));
        let rarest = (0..words.len()).min_by(rarer).unwrap_or(0);
        let misfits = |code: usize| {
            let sets = head(rarest).iter().enumerate();
            sets.map(|(at, set)| u64::from(!set >> code & 1) << at)
                .sum()
        };
        let last = head(rarest).len() - 1;
        let before: usize = words[..rarest].iter().map(|one| one.positions.len()).sum();
        let slack: usize = words[..=rarest].iter().map(|word| word.slack).sum();
        let combinations: f64 = words.iter().map(|word| (word.slack + 1) as f64).product();
        let mean_length = pattern.shortest_match() as f64 + pattern.slack() as f64 / 2.0;
        Self {
            pattern,
            takes_one_for_each_end: combinations * mean_length < MOST_WRITTEN_OUT,
            misfits: std::array::from_fn(misfits),
            last: 1 << last,
            reach: (before + last, before + last + slack),
        }
    }

    /// The matches in order, or none if there are too many.
    pub fn find(&self, letters: &[u8]) -> Option<Vec<Match>> {
        let (mut found, mut state, mut untried) = (Vec::new(), u64::MAX, 0);
        for (at, &code) in letters.iter().enumerate() {
            state = state << 1 | self.misfits[usize::from(code) % CODES];
            if state & self.last == 0 && at >= self.reach.0 {
                let starts = at.saturating_sub(self.reach.1).max(untried)..at - self.reach.0 + 1;
                untried = starts.end;
                starts.for_each(|start| self.add_from(letters, start, &mut found));
                if found.len() > MOST_MATCHES {
                    return None;
                }
            }
        }
        if self.takes_one_for_each_end && self.pattern.words.len() > 1 {
            let preference = |one: &Match| {
                let extras = self.extras(&letters[one.range.clone()]).into_iter();
                Vec::from_iter(extras.map(|extra| self.preference(extra)))
            };
            found.sort_by_cached_key(|one| (one.range.end, preference(one)));
            found.dedup_by_key(|one| one.range.end);
            found.iter_mut().for_each(|one| one.count = 1);
        }
        Some(found)
    }

    #[inline(never)]
    fn add_from(&self, letters: &[u8], start: usize, found: &mut Vec<Match>) {
        let words = &self.pattern.words;
        if !words[0].matches(letters, start) {
            return;
        }
        // The ways in which the words so far match, for each number of extra letters between them.
        let (mut ways, mut end) = (vec![1_u32], start + words[0].positions.len());
        for word in &words[1..] {
            let (mut next, mut open) = (vec![0; ways.len() + word.slack], 0);
            let before = |extra: usize| ways.get(extra).map_or(0, |&count| u64::from(count));
            for (extra, count) in next.iter_mut().enumerate() {
                open += before(extra);
                open -= extra.checked_sub(word.slack + 1).map_or(0, before);
                if open > 0 && word.matches(letters, end + extra) {
                    *count = open.try_into().unwrap_or(u32::MAX);
                }
            }
            if next.iter().all(|&count| count == 0) {
                return;
            }
            (ways, end) = (next, end + word.positions.len());
        }
        let ends = (end..).zip(ways).filter(|&(_, count)| count > 0);
        found.extend(ends.map(|(end, count)| Match {
            range: start..end,
            count,
        }));
    }

    /// Of the lengths that a variable part can have, BLAST+ takes the one for which this is least.
    fn preference(&self, extra: usize) -> usize {
        match extra {
            0 | 1 if self.takes_one_for_each_end => 1 - extra,
            _ => extra,
        }
    }

    /// The extra letters before each word, in the letters of a match.
    fn extras(&self, letters: &[u8]) -> Vec<usize> {
        let words = &self.pattern.words;
        let (mut end, all) = (letters.len(), letters.len() - self.pattern.shortest_match());
        // For each word and each number of extra letters before it, whether the rest can match.
        let mut fits = vec![Vec::new(); words.len()];
        let mut may_follow = Vec::from_iter((0..=all).map(|extra| extra == all));
        for (word, fits) in words.iter().zip(&mut fits).rev() {
            end -= word.positions.len();
            let fit = |extra| may_follow[extra] && word.matches(letters, end - all + extra);
            *fits = (0..=all).map(fit).collect();
            let reaches = |extra: usize| fits[extra..].iter().take(word.slack + 1).any(|&fit| fit);
            may_follow = (0..=all).map(reaches).collect();
        }
        let mut used = 0;
        let choose = |(word, fits): (&Word, &Vec<bool>)| {
            let possible = (0..=word.slack.min(all - used)).filter(|extra| fits[used + extra]);
            let extra = possible.min_by_key(|&extra| self.preference(extra));
            let extra = extra.expect("the letters are a match");
            used += extra;
            extra
        };
        words.iter().zip(&fits).map(choose).collect()
    }

    /// The offsets in a match of the positions that are not x.
    pub fn named_positions(&self, letters: &[u8]) -> Vec<usize> {
        let (mut offsets, mut start) = (Vec::new(), 0);
        for (word, extra) in self.pattern.words.iter().zip(self.extras(letters)) {
            let positions = (start + extra..).zip(&word.positions);
            offsets.extend(positions.filter(|one| *one.1 != ANY).map(|one| one.0));
            start += extra + word.positions.len();
        }
        offsets
    }
}

impl Pattern {
    /// The matches in the searched `window` of a query that touch none of its masks, in order.
    /// There are none if a stretch has too many.
    pub fn occurrences(
        &self,
        residues: &[u8],
        window: Range<usize>,
        masks: &[Span],
    ) -> Option<Vec<Range<usize>>> {
        let (matcher, mut found) = (Matcher::new(self), Vec::new());
        let masks = Vec::from_iter(masks.iter().map(Span::range));
        for open in unmasked(&masks, residues.len()) {
            let start = open.start.max(window.start);
            let letters = residues.get(start..open.end.min(window.end));
            let matches = matcher.find(letters.unwrap_or_default())?.into_iter();
            found.extend(matches.map(|one| start + one.range.start..start + one.range.end));
        }
        Some(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use karlin_core::Molecule::Protein;

    fn matches(pattern: &str, letters: &str) -> Vec<(usize, usize, u32)> {
        let pattern = pattern.parse().unwrap();
        let found = Matcher::new(&pattern).find(&Protein.encode(letters));
        let each = found.unwrap().into_iter();
        each.map(|one| (one.range.start, one.range.end, one.count))
            .collect()
    }

    #[test]
    fn a_short_pattern_has_one_match_for_each_end() {
        assert_eq!(matches("A-x(0,2)-C", "AAACC"), [(1, 4, 1), (2, 5, 1)]);
        assert_eq!(matches("x(1,3)-C-x(0,5)", "CACAA"), [(1, 3, 1)]);
    }

    #[test]
    fn a_pattern_of_many_lengths_counts_every_way_to_match() {
        let found = matches("A-x(0,9)-C-x(0,9)-W", "AACCWGW");
        assert_eq!(found, [(0, 5, 2), (0, 7, 2), (1, 5, 2), (1, 7, 2)]);
    }
}
