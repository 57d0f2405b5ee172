//! The round that searches by a pattern has a list of subjects for each occurrence of the pattern in
//! the query.

use super::findings::{Findings, Subject};
use super::list::shorten;
use super::view::{Context, QueryView};
use karlin_search::{Options, Pattern, Round, Span};
use std::cmp::Reverse;
use std::ops::Range;

fn pattern_of<'a>(options: &'a Options, round: Option<&Round>) -> Option<&'a Pattern> {
    let is_first = round.is_none_or(|round| round.number == 1);
    options.pattern.as_ref().filter(|_| is_first)
}

fn places(
    pattern: &Pattern,
    options: &Options,
    residues: &[u8],
    masks: &[Span],
) -> Vec<Range<usize>> {
    let window = options.query_range(residues.len());
    (pattern.occurrences(residues, window, masks)).unwrap_or_default()
}

/// The subjects with the HSPs of each of `count` occurrences, best first.
pub fn by_occurrence(subjects: &[Subject], count: usize) -> Vec<Vec<Subject>> {
    let mut lists = vec![Vec::<Subject>::new(); count];
    for subject in subjects {
        for one in &subject.hsps {
            let Some(list) = lists.get_mut((one.hsp.occurrence as usize).wrapping_sub(1)) else {
                continue;
            };
            match list.last_mut() {
                Some(last) if last.oid == subject.oid => last.hsps.push(one.clone()),
                _ => list.push(Subject {
                    deflines: subject.deflines.clone(),
                    accession: subject.accession.clone(),
                    hsps: vec![one.clone()],
                    excerpts: Vec::new(),
                    ..*subject
                }),
            }
        }
    }
    // In one list, E-values follow scores.
    for list in &mut lists {
        list.sort_by_key(|one| Reverse((one.highest_scoring().hsp.score, one.oid)));
    }
    lists
}

impl Findings {
    /// The findings of each occurrence, or after any other search, these alone.
    pub(crate) fn into_lists(mut self, context: &Context) -> Vec<Self> {
        let options = &context.origin.options;
        let Some(pattern) = pattern_of(options, self.round.as_ref()) else {
            return vec![self];
        };
        self.masks.sort_unstable();
        let count = places(pattern, options, &self.residues, &self.masks).len();
        let mut subjects = std::mem::take(&mut self.subjects);
        shorten(
            options,
            self.residues.len(),
            &mut subjects,
            context.longest_list,
        );
        let lists = by_occurrence(&subjects, count.max(1)).into_iter();
        let own = |subjects| Self {
            subjects,
            ..self.clone()
        };
        lists.map(own).collect()
    }
}

impl<'a> QueryView<'a> {
    /// The pattern, if this round searched by one.
    pub fn pattern(&self) -> Option<&'a Pattern> {
        pattern_of(self.options(), self.round)
    }

    /// Where that pattern lies in the query.
    pub fn occurrences(&self, pattern: &Pattern) -> Vec<Range<usize>> {
        places(pattern, self.options(), self.residues, self.masks)
    }
}
