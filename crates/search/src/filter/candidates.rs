//! The subjects that a list is drawn from under `-perc_identity` alone.
//!
//! Any subject that shares one short exact stretch with the query would pass that filter, and such
//! scraps would outrank having no hit. So, as in BLAST+, only the best subjects by their score
//! before the filter are candidates. That score is the one of score-only extension.

use super::contest::{Claim, survivors};
use super::{place_on_query, subjects_compete};
use crate::{Hit, Options, Span};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

/// BLAST+ considers this many subjects more than it lists, and lists 500 by default.
const SPARE: usize = 50;
const USUAL_LIST: usize = 500;

/// A subject, with the score and the query span of its best alignment before any filter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Candidate {
    pub oid: u32,
    pub score: i32,
    pub query: Span,
}

/// How many subjects are candidates, or none if all are. Without gaps BLAST+ considers them all.
pub(crate) fn candidate_count(options: &Options) -> Option<usize> {
    let applies = options.gapped && options.min_identity > 0.0 && options.min_query_coverage == 0.0;
    applies.then(|| options.max_subjects.max(USUAL_LIST).saturating_add(SPARE))
}

/// Keeps the best candidates, and the hits on them. Culling and the best-hit filters ask for the
/// best of each part of the query, so there a candidate has only the rivals that cover its part.
pub fn keep_candidates(
    options: &Options,
    query_length: usize,
    candidates: &mut Vec<Candidate>,
    hits: &mut Vec<Hit>,
) {
    let Some(count) = candidate_count(options).filter(|_| !candidates.is_empty()) else {
        return;
    };
    candidates.sort_unstable_by_key(|candidate| Reverse((candidate.score, candidate.oid)));
    if subjects_compete(options) {
        let claim = |one: &Candidate| Claim::new(place_on_query(&one.query, query_length), 0);
        let claims: Vec<_> = candidates.iter().map(claim).collect();
        let beats = |a: usize, b: usize| a < b && claims[a].covers_half_of(&claims[b]);
        let mut kept = survivors(&claims, count, beats).into_iter();
        candidates.retain(|_| kept.next() == Some(true));
    } else {
        candidates.truncate(count);
    }
    let kept: FxHashSet<_> = candidates.iter().map(|candidate| candidate.oid).collect();
    hits.retain(|hit| kept.contains(&hit.oid));
}
