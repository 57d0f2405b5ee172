//! Aligns a pattern at a place that a filter passed, and keeps one alignment for each site.

use super::pattern::{Alphabet, Pattern};
use super::rules::Rules;
use karlin_align::{Column, Path};
use std::borrow::Cow;
use std::ops::Range;

const HOPELESS: u8 = u8::MAX;

/// A place where a whole query matches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    pub oid: u32,
    /// The first letter on the subject's plus strand, counted from 0. The PAM is no part of a site.
    pub start: u32,
    pub length: u8,
    pub is_minus: bool,
    pub mismatches: u8,
    /// The letters that are inserted or deleted.
    pub gaps: u8,
    /// Whether it has a letter in a mask. Such a site is never handed on.
    pub(super) is_masked: bool,
    /// Sites are many and most have no gaps, so only the others keep their columns.
    gapped: Option<Box<Path>>,
}

impl Site {
    /// It ends past the subject's end if the site lies across the origin of a circle.
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.start as usize + usize::from(self.length)
    }

    /// The columns, along the subject's plus strand.
    pub fn path(&self) -> Cow<'_, Path> {
        let ungapped = || Cow::Owned(Path::ungapped(self.length.into()));
        self.gapped.as_deref().map_or_else(ungapped, Cow::Borrowed)
    }

    /// Better sites sort first: by mismatches and gaps together, and then by gaps.
    pub fn rank(&self) -> (u8, u8) {
        (self.mismatches + self.gaps, self.gaps)
    }

    /// Whether both put some letter of the query over the same letter of the subject.
    fn shares_a_column(&self, other: &Self) -> bool {
        let (path, other_path) = (self.path(), other.path());
        path.pieces().any(|(query, subject, length)| {
            other_path
                .pieces()
                .any(|(other_query, other_subject, other_length)| {
                    let [own, others] = [(self, subject), (other, other_subject)]
                        .map(|(site, at)| site.start as usize + at);
                    own + other_query == others + query
                        && query < other_query + other_length
                        && other_query < query + length
                })
        })
    }
}

pub(super) struct Verifier<'a> {
    rules: &'a Rules,
    alphabet: &'a Alphabet,
    /// The fewest mismatches before each letter, by the insertions and then the deletions so far.
    counts: Vec<u8>,
}

impl<'a> Verifier<'a> {
    pub fn new(rules: &'a Rules, alphabet: &'a Alphabet) -> Self {
        Self {
            rules,
            alphabet,
            counts: Vec::new(),
        }
    }

    /// The best site whose pattern begins with `subject`, which lies at `start` of its sequence.
    pub fn site(
        &mut self,
        pattern: &Pattern,
        subject: &[u8],
        oid: u32,
        start: usize,
    ) -> Option<Site> {
        let (mismatches, inserted, deleted) = match self.rules.gaps {
            0 => (self.count(pattern, subject)?, 0, 0),
            _ => self.align(pattern, subject)?,
        };
        let path = || Box::new(self.trace(pattern, subject, inserted, deleted));
        Some(Site {
            oid,
            start: (start + pattern.query.start) as u32,
            length: (pattern.query.len() + inserted - deleted) as u8,
            is_minus: pattern.is_minus,
            mismatches,
            gaps: (inserted + deleted) as u8,
            is_masked: false,
            gapped: (inserted + deleted > 0).then(path),
        })
    }

    #[inline]
    fn cost(&self, pattern: &Pattern, at: usize, subject: Option<&u8>) -> u8 {
        match subject {
            Some(&code) if self.alphabet.matches(pattern.codes[at], code) => 0,
            Some(_) if pattern.may_mismatch(at) => 1,
            _ => HOPELESS,
        }
    }

    fn count(&self, pattern: &Pattern, subject: &[u8]) -> Option<u8> {
        let subject = subject.get(..pattern.codes.len())?;
        let differing = |letters: Range<usize>| {
            let pairs = pattern.codes[letters.clone()].iter().zip(&subject[letters]);
            let differs = |(&own, &other)| usize::from(!self.alphabet.matches(own, other));
            pairs.map(differs).sum::<usize>()
        };
        let fixed = differing(0..pattern.loose.start) + differing(pattern.loose.end..subject.len());
        let mismatches = differing(pattern.loose.clone());
        (fixed == 0 && mismatches <= self.rules.mismatches).then_some(mismatches as u8)
    }

    fn cell(&self, at: usize, inserted: usize, deleted: usize) -> usize {
        let side = self.rules.gaps + 1;
        (at * side + inserted) * side + deleted
    }

    /// The mismatches of the letters before `at`, if the last of them faces a letter of the subject.
    fn by_pair(
        &self,
        pattern: &Pattern,
        subject: &[u8],
        at: usize,
        inserted: usize,
        deleted: usize,
    ) -> u8 {
        let facing = subject.get((at - 1 + inserted).wrapping_sub(deleted));
        self.counts[self.cell(at - 1, inserted, deleted)].saturating_add(self.cost(
            pattern,
            at - 1,
            facing,
        ))
    }

    /// The same if it faces a gap.
    fn by_deletion(&self, pattern: &Pattern, at: usize, inserted: usize, deleted: usize) -> u8 {
        match deleted > 0 && pattern.may_delete(at - 1) {
            true => self.counts[self.cell(at - 1, inserted, deleted - 1)],
            false => HOPELESS,
        }
    }

    /// The mismatches, insertions and deletions of the best alignment.
    fn align(&mut self, pattern: &Pattern, subject: &[u8]) -> Option<(u8, usize, usize)> {
        let (length, gaps, limit) = (
            pattern.codes.len(),
            self.rules.gaps,
            self.rules.mismatches as u8,
        );
        let states = || {
            (0..gaps + 1).flat_map(|inserted| {
                (0..gaps + 1 - inserted).map(move |deleted| (inserted, deleted))
            })
        };
        self.counts.clear();
        self.counts.resize(self.cell(length + 1, 0, 0), HOPELESS);
        self.counts[0] = 0;
        for at in 1..=length {
            let mut least = HOPELESS;
            states().for_each(|(inserted, deleted)| {
                let paired = self.by_pair(pattern, subject, at, inserted, deleted);
                let mut count = paired.min(self.by_deletion(pattern, at, inserted, deleted));
                if inserted > 0 && pattern.may_insert_before(at) {
                    count = count.min(self.counts[self.cell(at, inserted - 1, deleted)]);
                }
                let cell = self.cell(at, inserted, deleted);
                (self.counts[cell], least) = (count, least.min(count));
            });
            if least > limit {
                return None;
            }
        }
        let ends = states().map(|(inserted, deleted)| {
            (
                self.counts[self.cell(length, inserted, deleted)],
                inserted,
                deleted,
            )
        });
        let within = ends.filter(|end| end.0 <= limit);
        within.min_by_key(|&(count, inserted, deleted)| {
            (usize::from(count) + inserted + deleted, inserted + deleted)
        })
    }

    /// Where there is a choice, gaps go as far to the left as they can.
    fn trace(
        &self,
        pattern: &Pattern,
        subject: &[u8],
        mut inserted: usize,
        mut deleted: usize,
    ) -> Path {
        let (mut path, mut at) = (Path::default(), pattern.query.end);
        while at > pattern.query.start {
            let count = self.counts[self.cell(at, inserted, deleted)];
            if count == self.by_pair(pattern, subject, at, inserted, deleted) {
                path.push(Column::Pair, 1);
                at -= 1;
            } else if count == self.by_deletion(pattern, at, inserted, deleted) {
                path.push(Column::QueryOnly, 1);
                (at, deleted) = (at - 1, deleted - 1);
            } else {
                path.push(Column::SubjectOnly, 1);
                inserted -= 1;
            }
        }
        path.reverse();
        path
    }
}

/// Drops each alignment that shares a column with a better one which is kept: the two are one site,
/// reached through other gaps. `sites` are one query's, in the order of their places.
pub(super) fn keep_distinct(sites: &mut Vec<Site>, gaps: usize) {
    let mut best_first = Vec::from_iter(0..sites.len());
    best_first.sort_by_key(|&index| sites[index].rank());
    let mut is_kept = vec![false; sites.len()];
    for index in best_first {
        let site = &sites[index];
        let is_near = |&other: &usize| {
            sites[other].oid == site.oid
                && sites[other].start.abs_diff(site.start) as usize <= 2 * gaps
        };
        let before = (0..index).rev().take_while(is_near);
        let mut near = before.chain((index + 1..sites.len()).take_while(is_near));
        is_kept[index] = !near.any(|other| {
            is_kept[other]
                && sites[other].is_minus == site.is_minus
                && site.shares_a_column(&sites[other])
        });
    }
    let mut is_kept = is_kept.into_iter();
    sites.retain(|_| is_kept.next() == Some(true));
}
