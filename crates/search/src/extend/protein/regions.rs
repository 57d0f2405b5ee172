//! The stretches of a pair that are realigned together. A translated sequence is taken only round
//! its HSPs, as the rest of a frame is mostly not protein (Gertz et al. 2006).

use crate::pair::{Alignment, Pair};
use crate::plan::task::Program;
use std::ops::Range;

/// A region takes in this many letters of a translated frame on either side of an HSP.
pub(super) const MARGIN: usize = 200;

/// Preliminary HSPs of one context and one frame that lie close together, best first.
pub(super) struct Region {
    pub query: Range<usize>,
    pub subject: Range<usize>,
    pub preliminaries: Vec<Alignment>,
}

/// A region decides the composition of a translated sequence, and so the scores. One-hit HSPs
/// therefore get regions of their own, after the others, and leave BLAST+'s regions as they are.
pub(super) fn is_apart(pair: &Pair, preliminary: &Alignment) -> bool {
    preliminary.one_hit
        && pair.plan.program != Program::Blastp
        && !pair.plan.options.exact_traceback
}

/// The regions of a pair, by context and then from left to right.
pub(super) fn regions(pair: &Pair, mut preliminaries: Vec<Alignment>) -> Vec<Region> {
    let program = pair.plan.program;
    let span = |translated: bool, part: &Range<usize>, length: usize| match translated {
        true => part.start.saturating_sub(MARGIN)..length.min(part.end + MARGIN),
        false => 0..length,
    };
    let spans = |preliminary: &Alignment| {
        let (profile, subject) = pair.sides(preliminary);
        (
            span(
                program.translates_query(),
                &preliminary.query,
                profile.length(),
            ),
            span(
                program.translates_subject(),
                &preliminary.subject,
                subject.len(),
            ),
        )
    };
    let group = |preliminary: &Alignment| (preliminary.context, is_apart(pair, preliminary));
    preliminaries.sort_by_key(|preliminary| {
        let (query, subject) = spans(preliminary);
        (
            group(preliminary),
            preliminary.subject_frame,
            query.start,
            subject.start,
        )
    });
    let mut regions: Vec<Region> = Vec::new();
    for preliminary in preliminaries {
        let (query, subject) = spans(&preliminary);
        let joins = |last: &&mut Region| {
            let first = &last.preliminaries[0];
            (group(first), first.subject_frame) == (group(&preliminary), preliminary.subject_frame)
                && query.start <= last.query.end
                && subject.start <= last.subject.end
        };
        if let Some(last) = regions.last_mut().filter(joins) {
            last.query.end = last.query.end.max(query.end);
            last.subject.end = last.subject.end.max(subject.end);
            last.preliminaries.push(preliminary);
        } else {
            let preliminaries = vec![preliminary];
            regions.push(Region {
                query,
                subject,
                preliminaries,
            });
        }
    }
    for region in &mut regions {
        region.preliminaries.sort_by_key(Alignment::rank);
    }
    regions.sort_by_key(|region| {
        let place = (region.subject.start, region.subject.end, region.query.start);
        (group(&region.preliminaries[0]), place)
    });
    regions
}
