//! Optimal local alignments in place of an X-drop traceback, for `-use_sw_tback` and the exact
//! search.

use super::regions::{Region, regions};
use crate::pair::{Alignment, Pair};
use crate::plan::options::Finder;
use crate::tuning;
use karlin_align::optimal::{self, Aligner, Mode, Problem};
use karlin_core::Result;
use karlin_core::scoring::{GapCosts, Profile};
use std::ops::Range;

/// An alignment that was found from `origin` on, in the sequences of `like`.
pub(crate) fn placed(
    like: &Alignment,
    found: optimal::Alignment,
    origin: (usize, usize),
) -> Alignment {
    let query = found.query.start + origin.0..found.query.end + origin.0;
    let subject = found.subject.start + origin.1..found.subject.end + origin.1;
    let longest = found
        .path
        .pieces()
        .max_by_key(|piece| piece.2)
        .unwrap_or_default();
    Alignment {
        anchor: (
            query.start + longest.0 + longest.2 / 2,
            subject.start + longest.1 + longest.2 / 2,
        ),
        query,
        subject,
        score: found.score,
        path: found.path,
        one_hit: false,
        ..like.clone()
    }
}

/// Replaces preliminary HSPs by the optimal alignments of their regions, under the plan's own
/// scores.
pub(super) fn trace_regions(
    pair: &Pair,
    preliminaries: Vec<Alignment>,
    aligner: &mut Aligner,
) -> Result<Vec<Alignment>> {
    let mut traced = Vec::new();
    for region in regions(pair, preliminaries) {
        let best = &region.preliminaries[0];
        let (profile, subject) = pair.sides(best);
        let (profile, subject) = (
            profile.part(region.query.clone()),
            &subject[region.subject.clone()],
        );
        let found = local_alignments(
            aligner,
            profile,
            subject,
            pair.plan.gaps,
            least_in_box(pair, &region, 1),
        )?;
        let origin = (region.query.start, region.subject.start);
        traced.extend(found.into_iter().map(|found| placed(best, found, origin)));
    }
    Ok(traced)
}

/// What an alignment must score in a box of a region, in units of 1/`scale`. Linking and a very
/// high E-value limit admit weak alignments, of which a region holds thousands; so only a box that
/// holds a preliminary HSP may give one.
pub(super) fn least_in_box(
    pair: &Pair,
    region: &Region,
    scale: i32,
) -> impl Fn(&Range<usize>, &Range<usize>) -> i32 {
    let cutoffs = pair.context(&region.preliminaries[0]).cutoffs;
    let options = &pair.plan.options;
    let is_lax = options.finder == Finder::Seeds && options.evalue > tuning::ONE_HIT_EVALUE.get();
    let unseeded = match pair.plan.links() || is_lax {
        true => cutoffs.gapped.max(cutoffs.one_hit),
        false => cutoffs.gapped,
    };
    move |rows, columns| {
        let is_inside = |preliminary: &Alignment| {
            rows.contains(&(preliminary.anchor.0 - region.query.start))
                && columns.contains(&(preliminary.anchor.1 - region.subject.start))
        };
        let has_hsp = region.preliminaries.iter().any(is_inside);
        scale * if has_hsp { cutoffs.gapped } else { unseeded }
    }
}

/// The best local alignment, then the best before, after, above and below its box, and so on
/// while they score `least`. It fails only where scores might pass 32 bits.
pub(super) fn local_alignments(
    aligner: &mut Aligner,
    profile: Profile,
    subject: &[u8],
    gaps: GapCosts,
    least: impl Fn(&Range<usize>, &Range<usize>) -> i32,
) -> Result<Vec<optimal::Alignment>> {
    let shifted = |range: &Range<usize>, by: usize| range.start + by..range.end + by;
    let mut alignments = Vec::new();
    let mut boxes = vec![(0..profile.length(), 0..subject.len())];
    while let Some((rows, columns)) = boxes.pop() {
        let problem = Problem {
            profile: profile.part(rows.clone()),
            subject: &subject[columns.clone()],
            mode: Mode::Local,
            gaps,
        };
        let mut found = aligner.align(&problem)?;
        if found.score < least(&rows, &columns).max(1) {
            continue;
        }
        (found.query, found.subject) = (
            shifted(&found.query, rows.start),
            shifted(&found.subject, columns.start),
        );
        let around = [
            (rows.clone(), columns.start..found.subject.start),
            (rows.clone(), found.subject.end..columns.end),
            (rows.start..found.query.start, found.subject.clone()),
            (found.query.end..rows.end, found.subject.clone()),
        ];
        boxes.extend(
            around
                .into_iter()
                .filter(|(rows, columns)| !rows.is_empty() && !columns.is_empty()),
        );
        alignments.push(found);
    }
    Ok(alignments)
}
