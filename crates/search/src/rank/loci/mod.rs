//! The parts of a long query: which subjects are the best for each, and which HSPs lie together.
//!
//! A subject *leads* at a letter of the query if it is among the best of those whose HSPs cover
//! that letter. Range culling keeps an HSP if its subject leads along enough of it. A subject that
//! has lost the lead at a letter never regains it as more subjects arrive. So HSPs that lead
//! nowhere may be dropped at any time, and the result does not depend on threads or shards.

use super::filter::least_bits;
use crate::hsp::{Hit, Hsp};
use crate::plan::options::Options;
use crate::tuning::LOCUS_BASES;
use karlin_core::Frame;
use karlin_core::mask::merged;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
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

/// The least is the best. The bit score goes first, since a linked E-value owes something to
/// HSPs at other places. The bits of a positive float sort as it does.
type Rank = (Reverse<u64>, u64, Reverse<u32>);

fn rank(oid: u32, hsp: &Hsp) -> Rank {
    let bits = hsp.bits.max(0.0).to_bits();
    (Reverse(bits), hsp.evalue.to_bits(), Reverse(oid))
}

/// Keeps the HSPs that pass `is_kept`, which is told at how many of their letters the subject leads.
fn retain_by_lead(
    options: &Options,
    query_length: usize,
    hits: &mut Vec<Hit>,
    is_kept: impl Fn(usize, &Hsp) -> bool,
) {
    let leads = leads(options, pieces(query_length, hits), hits.len());
    for (hit, leads) in hits.iter_mut().zip(leads) {
        hit.hsps.retain(|hsp| {
            let Range { start, end } = on_query(hsp, query_length);
            let later = &leads[leads.partition_point(|lead| lead.end <= start)..];
            let near = later.iter().take_while(|lead| lead.start < end);
            let led = near.map(|lead| lead.end.min(end) - lead.start.max(start));
            is_kept(led.sum(), hsp)
        });
    }
    hits.retain(|hit| !hit.hsps.is_empty());
}

/// A stretch of the query along which one HSP is the best of its subject.
struct Piece {
    rank: Rank,
    range: Range<usize>,
    hit: usize,
}

/// The pieces of all subjects, best first. A subject's own pieces do not overlap, so it counts
/// once at a letter however many copies it holds.
fn pieces(query_length: usize, hits: &[Hit]) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for (hit, Hit { oid, hsps }) in hits.iter().enumerate() {
        let mut own: Vec<_> = hsps.iter().map(|hsp| (rank(*oid, hsp), hsp)).collect();
        own.sort_by_key(|&(rank, _)| rank);
        let mut claims = Claims::default();
        for (rank, hsp) in own {
            let won = claims.claim(&on_query(hsp, query_length), hit);
            pieces.extend(won.into_iter().map(|range| Piece { rank, range, hit }));
        }
    }
    pieces.sort_unstable_by_key(|piece| piece.rank);
    pieces
}

/// For each hit, the stretches along which it leads, in order. One sweep along the query keeps the
/// pieces at the current letter in two sets: the leaders, and those behind them.
fn leads(options: &Options, pieces: Vec<Piece>, hit_count: usize) -> Vec<Vec<Range<usize>>> {
    let ends =
        |(index, piece): (usize, &Piece)| [(piece.range.start, index), (piece.range.end, index)];
    let mut events: Vec<_> = pieces.iter().enumerate().flat_map(ends).collect();
    events.sort_unstable();
    let mut leads = vec![Vec::new(); hit_count];
    // Each leader has the letter at which it took the lead.
    let (mut leaders, mut behind) = (BTreeMap::new(), BTreeSet::new());
    // This is the rule of `cut_list`, for a piece that has so many leaders `ahead` of it.
    let belongs = |index: usize, ahead: usize, leaders: &BTreeMap<usize, usize>| {
        let Some(percent) = options.top_percent else {
            return ahead < options.max_subjects;
        };
        let bits = |index: &usize| f64::from_bits(pieces[*index].rank.0.0);
        let (own, at) = (bits(&index), |place| leaders.keys().nth(place).map(bits));
        own >= least_bits(percent, at(0).unwrap_or(own))
            && (ahead < options.max_subjects || at(options.max_subjects - 1) == Some(own))
    };
    for events in events.chunk_by(|one, other| one.0 == other.0) {
        let here = events[0].0;
        let mut end_lead = |index: usize, since| leads[pieces[index].hit].push(since..here);
        for &(_, index) in events {
            if pieces[index].range.start == here {
                behind.insert(index);
            } else if let Some(since) = leaders.remove(&index) {
                end_lead(index, since);
            } else {
                behind.remove(&index);
            }
        }
        while let Some(&next) = behind.first()
            && (leaders.keys().next_back().is_some_and(|&last| next < last)
                || belongs(next, leaders.len(), &leaders))
        {
            behind.remove(&next);
            leaders.insert(next, here);
        }
        while let Some((&last, &since)) = leaders.last_key_value()
            && !belongs(last, leaders.len() - 1, &leaders)
        {
            leaders.remove(&last);
            end_lead(last, since);
            behind.insert(last);
        }
    }
    leads
}

/// Stretches of the query that do not overlap. This maps the start of each to its end and its owner.
#[derive(Default)]
struct Claims(BTreeMap<usize, (usize, usize)>);

impl Claims {
    /// The claimed parts of `range`, in order, with their owners.
    fn within(&self, range: &Range<usize>) -> impl Iterator<Item = (Range<usize>, usize)> {
        let before = self.0.range(..range.start).next_back();
        let near = before.into_iter().chain(self.0.range(range.clone()));
        near.map(|(&start, &(end, owner))| (start.max(range.start)..end.min(range.end), owner))
            .filter(|(part, _)| !part.is_empty())
    }

    /// Gives `owner` the parts of `range` that are free, and returns them.
    fn claim(&mut self, range: &Range<usize>, owner: usize) -> Vec<Range<usize>> {
        let (mut free, mut reached) = (Vec::new(), range.start);
        let taken = self.within(range).map(|(part, _)| part);
        for part in taken.chain(std::iter::once(range.end..range.end)) {
            free.extend((reached < part.start).then_some(reached..part.start));
            reached = part.end;
        }
        let claims = free.iter().map(|part| (part.start, (part.end, owner)));
        self.0.extend(claims);
        free
    }
}

#[cfg(test)]
mod tests;
