//! The E-values of alignments with profiles. Which K and which lengths they take differs with the
//! program and the stage, in the ways of BLAST+, since the numbers are to be the same.

use crate::pair::{Alignment, Pair};
use crate::plan::options::Composition;
use karlin_core::Frame;
use karlin_stats::{Gumbel, Spouge};

/// BLAST+ raises the stored K of a profile by this factor.
const K_FACTOR: f64 = 1.2;

/// Whether the search is `rpstblastn -comp_based_stats 0`, which traces the scores as they are stored.
fn is_unadjusted(pair: &Pair) -> bool {
    pair.plan.program.translates_query() && pair.plan.options.composition == Composition::Off
}

/// The parameters behind the bits and the E-value of a traced alignment, with any subject.
pub(crate) fn gumbel(pair: &Pair, alignment: &Alignment) -> Gumbel {
    let usual = pair.context(alignment).cutoffs.gumbel;
    let own = pair.subject.profile_k.filter(|_| !is_unadjusted(pair));
    let k = own.map_or(usual.k, |k| K_FACTOR * k);
    Gumbel { k, ..usual }
}

/// `lengths` stand for those of the query and the profile.
fn evalue(
    pair: &Pair,
    alignment: &Alignment,
    (gumbel, scale): (Gumbel, i32),
    lengths: [usize; 2],
) -> f64 {
    let score = f64::from(alignment.score) / f64::from(scale);
    let [query, profile] = lengths.map(|length| length as u64);
    match pair.plan.spouge() {
        Some(&spouge) => {
            Spouge { gumbel, ..spouge }.evalue(score, query, profile, pair.batch.totals.letters)
        }
        None => gumbel.evalue(score, pair.context(alignment).cutoffs.space.cells as f64),
    }
}

/// The stored letters of the query that are searched.
fn searched(pair: &Pair) -> usize {
    pair.batch.queries[pair.query].window.length()
}

/// Preliminary HSPs have the matrix's K. Under `-searchsp` they get no E-value, and so all go on.
pub(crate) fn of_preliminaries(pair: &Pair, preliminaries: &mut [Alignment]) {
    let query = match pair.plan.program.translates_query() {
        true => Frame::Translated(-3).length(searched(pair)).max(1),
        false => searched(pair),
    };
    for one in preliminaries
        .iter_mut()
        .filter(|_| pair.plan.spouge().is_some())
    {
        let scoring = (pair.context(one).cutoffs.gumbel, pair.batch.totals.scale);
        one.evalue = evalue(pair, one, scoring, [query, pair.subject.window.length()]);
    }
}

/// The alignments are best first, with scores in units of 1/`scale`.
pub(crate) fn of_traced(pair: &Pair, alignments: &mut [Alignment], scale: i32) {
    let query = match alignments.last() {
        Some(last) if is_unadjusted(pair) => pair.context(last).range.len(),
        _ if pair.plan.program.translates_query() => searched(pair).saturating_sub(1) / 3,
        _ => searched(pair),
    };
    for one in alignments {
        let profile = match pair.context(one) {
            context if is_unadjusted(pair) && context.frame != Frame::Translated(1) => {
                context.range.len()
            }
            _ => pair.subject.window.length(),
        };
        one.evalue = evalue(pair, one, (gumbel(pair, one), scale), [query, profile]);
    }
}
