//! The filters that BLAST+ applies to preliminary HSPs, across subjects and before any traceback.
//!
//! Under `-perc_identity` alone, any subject that shares one short exact stretch with the query
//! would pass, and such scraps would outrank having no hit. So only the best subjects by their
//! preliminary score are candidates. Culling and the best-hit filter act on preliminary HSPs too,
//! which decides which of several nearly equal rows is printed.
//!
//! Under range culling no bound on a pair's score can spare its alignment, since a weak HSP may be
//! alone at its place. So `blastn` takes as candidates the best subjects at each letter.

use super::culling::compete;
use super::loci::{self, Floor};
use crate::hsp::{Candidate, Hit, Hsp, Span};
use crate::plan::options::Options;
use rustc_hash::FxHashSet;
use std::cmp::Reverse;

/// Keeps the best candidates, and the HSPs that came of them. Without candidates, all HSPs stay.
pub fn keep_candidates(
    options: &Options,
    query_length: usize,
    candidates: &mut Vec<Candidate>,
    hits: &mut Vec<Hit>,
) {
    if candidates.is_empty() {
        return;
    }
    if options.subjects_compete() {
        // The sort is stable, and each subject's candidates came in together, best first.
        candidates.sort_by_key(|candidate| candidate.oid);
        let mut kept = compete(options, query_length, candidates, true).into_iter();
        candidates.retain(|_| kept.next() == Some(true));
        keep_overlapping(options, candidates, hits);
    }
    if options.culls_by_range(query_length) {
        if let Some(count) = options.candidates_per_letter() {
            keep_leading(count, query_length, candidates, hits);
        }
    } else if let Some(count) = options.candidate_count() {
        candidates.sort_unstable_by_key(|candidate| Reverse((candidate.score, candidate.oid)));
        let mut kept = FxHashSet::default();
        candidates.retain(|candidate| kept.len() < count && kept.insert(candidate.oid));
        hits.retain(|hit| kept.contains(&hit.oid));
    }
}

/// Keeps the subjects that are among the best `count` candidates at any letter of the query.
pub(super) fn keep_leading(
    count: usize,
    query_length: usize,
    candidates: &mut Vec<Candidate>,
    hits: &mut Vec<Hit>,
) -> Floor {
    let floor = loci::keep_leading(count, query_length, candidates);
    let kept: FxHashSet<_> = candidates.iter().map(|candidate| candidate.oid).collect();
    hits.retain(|hit| kept.contains(&hit.oid));
    floor
}

/// Keeps each HSP that overlaps a candidate of its subject on both sequences.
fn keep_overlapping(options: &Options, candidates: &mut [Candidate], hits: &mut [Hit]) {
    candidates.sort_unstable_by_key(|one| (one.oid, one.query.start));
    let longest = candidates
        .iter()
        .map(|one| one.query.length())
        .max()
        .unwrap_or(0);
    let before =
        |oid, start| candidates.partition_point(|one| (one.oid, one.query.start) < (oid, start));
    let overlap = |one: Span, other: Span| {
        options.lane(one.frame) == options.lane(other.frame)
            && one.start < other.end
            && other.start < one.end
    };
    for Hit { oid, hsps } in hits {
        hsps.retain(|&Hsp { query, subject, .. }| {
            let near = before(*oid, query.start.saturating_sub(longest))..before(*oid, query.end);
            candidates[near]
                .iter()
                .any(|one| overlap(one.query, query) && overlap(one.subject, subject))
        });
    }
}
