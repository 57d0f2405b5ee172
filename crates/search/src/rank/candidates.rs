//! The subjects that a list is drawn from under `-perc_identity` alone.
//!
//! Any subject that shares one short exact stretch with the query would pass that filter, and such
//! scraps would outrank having no hit. So, as in BLAST+, only the best subjects by their score
//! before the filter are candidates. That score is the one of score-only extension.

use super::culling::{QueryRange, place_on_query, survivors};
use crate::hsp::{Candidate, Hit};
use crate::plan::options::Options;
use rustc_hash::FxHashSet;
use std::cmp::Reverse;

/// Keeps the best candidates, and the hits on them. Culling and the best-hit filters ask for the
/// best of each part of the query, so there a candidate has only the rivals that cover its part.
pub fn keep_candidates(
    options: &Options,
    query_length: usize,
    candidates: &mut Vec<Candidate>,
    hits: &mut Vec<Hit>,
) {
    let Some(count) = options.candidate_count().filter(|_| !candidates.is_empty()) else {
        return;
    };
    candidates.sort_unstable_by_key(|candidate| Reverse((candidate.score, candidate.oid)));
    if options.subjects_compete() {
        let range_of =
            |one: &Candidate| QueryRange::new(place_on_query(&one.query, query_length), 0);
        let ranges: Vec<_> = candidates.iter().map(range_of).collect();
        let beats = |a: usize, b: usize| a < b && ranges[a].covers_half_of(&ranges[b]);
        let mut kept = survivors(&ranges, count, beats).into_iter();
        candidates.retain(|_| kept.next() == Some(true));
    } else {
        candidates.truncate(count);
    }
    let kept: FxHashSet<_> = candidates.iter().map(|candidate| candidate.oid).collect();
    hits.retain(|hit| kept.contains(&hit.oid));
}
