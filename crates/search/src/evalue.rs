//! E-values for the alignments of one pair, alone or linked.

use crate::cutoffs::share_of_one;
use crate::method::{Alignment, Pair};

/// Gives each alignment its E-value and drops those above `limit`. Scores are in units of
/// 1/`scale`.
pub(crate) fn keep_significant(
    pair: &Pair,
    alignments: &mut Vec<Alignment>,
    scale: i32,
    limit: f64,
) {
    let plan = pair.plan;
    let per_letter = if plan.program.translates_subject() {
        3
    } else {
        1
    };
    let subject_length = (pair.subject.window.length() / per_letter) as u64;
    for alignment in alignments.iter_mut() {
        let context = pair.context(alignment);
        let score = f64::from(plan.scheme.score_for_evalue(alignment.score)) / f64::from(scale);
        let alone = match plan.spouge() {
            Some(spouge) => {
                let query_length = context.range.len() as u64;
                spouge.evalue(
                    score,
                    query_length,
                    subject_length,
                    pair.batch.totals.letters,
                )
            }
            None => context
                .cutoffs
                .law
                .evalue(score, context.cutoffs.space.cells as f64),
        };
        alignment.evalue = alone / share_of_one(plan);
    }
    alignments.retain(|alignment| alignment.evalue <= limit);
}
