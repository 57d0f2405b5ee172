//! `-domain_overlap`: where the domains of a query overlap, the better one stays.
//!
//! A domain holds only the letters that are paired with a position of its profile. So one that is
//! nested in an insertion of another shares nothing with it, and both stay.

use crate::hsp::{Hit, Hsp};
use karlin_core::Frame;
use std::collections::BTreeMap;
use std::ops::Range;

/// The stretches of the query's frame that an HSP pairs with letters of the subject, in order.
struct Footprint(Vec<Range<usize>>);

impl Footprint {
    fn of(hsp: &Hsp) -> Self {
        let (pieces, first) = (hsp.path.pieces(), hsp.query.start);
        let stretch = |(start, _, length)| first + start..first + start + length;
        Self(pieces.map(stretch).collect())
    }

    fn letters(&self) -> usize {
        self.0.iter().map(Range::len).sum()
    }

    fn shared_with(&self, other: &Self) -> usize {
        let of_stretch = |own: &Range<usize>| -> usize {
            let first = other.0.partition_point(|one| one.end <= own.start);
            let meeting = other.0[first..].iter();
            let meeting = meeting.take_while(|one| one.start < own.end);
            let shared = meeting.map(|one| one.end.min(own.end) - one.start.max(own.start));
            shared.sum()
        };
        self.0.iter().map(of_stretch).sum()
    }
}

/// Takes the HSPs by falling bit score, and drops each that shares more than `percent` of the
/// shorter one's letters with an HSP that stayed. Each frame is a protein of its own.
pub(super) fn resolve(percent: f64, hits: &mut [Hit]) {
    let mut all = Vec::new();
    for hit in hits.iter() {
        all.extend(hit.hsps.iter().map(|hsp| (hit.oid, hsp)));
    }
    let mut order = Vec::from_iter(0..all.len());
    order.sort_by(|&one, &other| {
        let place = |at: usize| (all[at].0, all[at].1.query, all[at].1.subject);
        let by_bits = all[other].1.bits.total_cmp(&all[one].1.bits);
        by_bits.then_with(|| place(one).cmp(&place(other)))
    });
    // The HSPs that stay are found by their frame and their start.
    let mut kept: BTreeMap<(Frame, usize, usize), Footprint> = BTreeMap::new();
    let (mut stays, mut longest) = (vec![false; all.len()], 0);
    for index in order {
        let (span, own) = (all[index].1.query, Footprint::of(all[index].1));
        let near = (span.frame, span.start.saturating_sub(longest), 0)..(span.frame, span.end, 0);
        let displaces = |better: &Footprint| {
            let shorter = own.letters().min(better.letters());
            100.0 * own.shared_with(better) as f64 > percent * shorter as f64
        };
        if !kept.range(near).any(|(_, better)| displaces(better)) {
            (stays[index], longest) = (true, longest.max(span.length()));
            kept.insert((span.frame, span.start, index), own);
        }
    }
    let mut stays = stays.into_iter();
    for hit in hits {
        hit.hsps.retain(|_| stays.next() == Some(true));
    }
}
