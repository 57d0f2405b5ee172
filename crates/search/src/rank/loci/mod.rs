//! The parts of a long query: which subjects are the best for each, and which HSPs lie together.
//!
//! A subject *leads* at a letter of the query if it is among the best of those whose HSPs cover
//! that letter. Range culling keeps an HSP if its subject leads along enough of it. A subject that
//! has lost the lead at a letter never regains it as more subjects arrive. So HSPs that lead
//! nowhere may be dropped at any time, and the result does not depend on threads or shards.

mod claims;
mod leads;

pub use crate::tuning::LONG_DNA;
pub(crate) use leads::Floor;

use crate::hsp::{Candidate, Hit, Hsp};
use crate::plan::options::Options;
use crate::tuning::LOCUS_BASES;
use claims::Claims;
use karlin_core::Frame;
use karlin_core::mask::merged;
use leads::{Entrant, Leads, Rank, Room};
use std::collections::BTreeSet;
use std::ops::Range;

/// A part of the query, with the HSPs that lie mostly within it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Locus {
    /// Where its best HSP lies on the stored query.
    pub range: Range<usize>,
    /// The index of each HSP's subject, and its own among that subject's HSPs. The best is first.
    pub hsps: Vec<(usize, usize)>,
}

impl Locus {
    /// How many subjects have an HSP here.
    pub fn subject_count(&self) -> usize {
        BTreeSet::from_iter(self.hsps.iter().map(|&(subject, _)| subject)).len()
    }
}

/// Sorts the HSPs of a list of subjects into loci, in the order of the query. Best first, an HSP
/// starts a locus if enough of it lies outside the earlier ones, and else joins the one that it
/// overlaps most.
pub fn loci<'a>(
    query_length: usize,
    subjects: impl Iterator<Item = (u32, impl Iterator<Item = &'a Hsp>)>,
) -> Vec<Locus> {
    let mut all = Vec::new();
    for (subject, (oid, hsps)) in subjects.enumerate() {
        let ranked = |(index, hsp)| (rank(oid, hsp), (subject, index), hsp);
        all.extend(hsps.enumerate().map(ranked));
    }
    all.sort_unstable_by_key(|&(rank, member, _)| (rank, member));
    let (mut loci, mut claims) = (Vec::<Locus>::new(), Claims::default());
    for (_, member, hsp) in all {
        let range = on_query(hsp, query_length);
        let taken: usize = claims.within(&range).map(|(part, _)| part.len()).sum();
        let nearest = claims.within(&range).max_by_key(|(part, _)| part.len());
        match nearest.filter(|_| !is_enough(range.len() - taken, hsp, query_length)) {
            Some((_, locus)) => loci[locus].hsps.push(member),
            None => {
                claims.claim(&range, loci.len());
                let hsps = vec![member];
                loci.push(Locus { range, hsps });
            }
        }
    }
    loci.sort_by_key(|locus| locus.range.start);
    loci
}

/// Whether a query's list has `limit` subjects, or under range culling has that many at some
/// letter. Every list that was cut to that length is full.
pub fn is_full<'a>(
    options: &Options,
    limit: usize,
    query_length: usize,
    subjects: impl ExactSizeIterator<Item = impl Iterator<Item = &'a Hsp>>,
) -> bool {
    if subjects.len() < limit || !options.culls_by_range(query_length) {
        return subjects.len() >= limit;
    }
    let mut steps = Vec::new();
    for hsps in subjects {
        let covered = merged(hsps.map(|hsp| on_query(hsp, query_length)).collect());
        steps.extend(
            covered
                .iter()
                .flat_map(|one| [(one.start, 1), (one.end, -1)]),
        );
    }
    steps.sort_unstable();
    let mut depth = 0_usize;
    steps.into_iter().any(|(_, step)| {
        depth = depth.saturating_add_signed(step);
        depth >= limit
    })
}

/// Keeps the HSPs whose subjects lead along enough of them. All subjects must be known.
pub(super) fn cull(options: &Options, query_length: usize, hits: &mut Vec<Hit>) {
    let is_kept = |led, hsp: &Hsp| is_enough(led, hsp, query_length);
    retain_by_lead(options, query_length, hits, is_kept);
}

/// Drops the HSPs that can neither pass [`cull`] nor change what does, whatever subjects follow.
pub(crate) fn prune(options: &Options, query_length: usize, hits: &mut Vec<Hit>) {
    retain_by_lead(options, query_length, hits, |led, _| led > 0);
}

/// Whether so many stored letters of the query make an HSP count for a part of its own.
fn is_enough(letters: usize, hsp: &Hsp, query_length: usize) -> bool {
    let locus = match hsp.query.frame {
        Frame::Protein => LOCUS_BASES / 3,
        _ => LOCUS_BASES,
    };
    letters >= locus || 2 * letters >= on_query(hsp, query_length).len()
}

fn on_query(hsp: &Hsp, query_length: usize) -> Range<usize> {
    hsp.query.frame.on_sequence(hsp.query.range(), query_length)
}

/// The bit score goes first, since a linked E-value owes something to HSPs at other places. As in a
/// whole list, the later subject wins a tie.
fn rank(oid: u32, hsp: &Hsp) -> Rank {
    Rank::new(hsp.bits, hsp.evalue, !oid)
}

/// Keeps the HSPs that pass `is_kept`, which is told at how many of their letters the subject leads.
fn retain_by_lead(
    options: &Options,
    query_length: usize,
    hits: &mut Vec<Hit>,
    is_kept: impl Fn(usize, &Hsp) -> bool,
) {
    let room = Room {
        most: options.max_subjects,
        top_percent: options.top_percent,
    };
    let entrants = |hit: &Hit| {
        let entrant = |hsp| (rank(hit.oid, hsp), on_query(hsp, query_length));
        hit.hsps.iter().map(entrant).collect()
    };
    let leads = Leads::new(room, hits.iter().map(entrants));
    for (subject, hit) in hits.iter_mut().enumerate() {
        (hit.hsps).retain(|hsp| is_kept(leads.letters(subject, on_query(hsp, query_length)), hsp));
    }
    hits.retain(|hit| !hit.hsps.is_empty());
}

/// Keeps the preliminary HSPs whose subjects are among the `most` best at any of their letters.
pub(crate) fn keep_leading(
    most: usize,
    query_length: usize,
    candidates: &mut Vec<Candidate>,
) -> Floor {
    candidates.sort_by_key(|candidate| candidate.oid);
    let subjects = candidates.chunk_by(|one, other| one.oid == other.oid);
    let entrants = |own: &[Candidate]| own.iter().map(|one| entrant(one, query_length)).collect();
    let top_percent = None;
    let leads = Leads::new(Room { most, top_percent }, subjects.clone().map(entrants));
    let mut kept = Vec::new();
    for (subject, own) in subjects.enumerate() {
        let leads = |one: &&Candidate| leads.letters(subject, entrant(one, query_length).1) > 0;
        kept.extend(own.iter().filter(leads));
    }
    *candidates = kept;
    leads.floor
}

/// The earlier subject wins a tie, so that a run of identical ones is not traced in vain.
pub(crate) fn entrant(candidate: &Candidate, query_length: usize) -> Entrant {
    let (span, score) = (candidate.query, candidate.score.into());
    let range = span.frame.on_sequence(span.range(), query_length);
    (Rank::new(score, 0.0, candidate.oid), range)
}

#[cfg(test)]
mod tests;
