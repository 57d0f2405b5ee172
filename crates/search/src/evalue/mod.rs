//! E-values for the HSPs of one pair, alone or linked. Preliminary HSPs get them
//! too, to decide which are traced.

pub mod hybrid;
pub mod link;

use crate::domains;
use crate::pair::{Alignment, Pair};
use crate::plan::options::{Composition, Finder};
use karlin_stats::Spouge;
use link::linker::{Linker, Member, QueryFrame};

/// Drops the preliminary HSPs that are too weak to be traced.
pub(crate) fn keep_traceable(pair: &Pair, preliminaries: &mut Vec<Alignment>) {
    // The filters of a hybrid search have done this.
    if pair.plan.options.finder == Finder::Hybrid {
        return;
    }
    match pair.plan.program.searches_profiles() {
        true => domains::evalue::of_preliminaries(pair, preliminaries),
        false => evaluate(pair, preliminaries, 1, pair.subject.window.length()),
    }
    preliminaries.retain(|preliminary| preliminary.evalue <= pair.plan.preliminary_evalue());
}

/// Gives final alignments their E-values and drops those above the limit. Scores are in units of
/// 1/`scale`.
pub(crate) fn keep_significant(pair: &Pair, alignments: &mut Vec<Alignment>, scale: i32) {
    let (plan, mut length) = (pair.plan, pair.subject.window.length());
    // After a gapped tblastn, BLAST+ divides the subject's length by three twice or not at all,
    // but for its default settings or a PSSM. The E-values are to be the same.
    let is_tblastn = plan.program.translates_subject()
        && plan.options.gapped
        && plan.options.frameshift.is_none();
    let last = alignments
        .last()
        .filter(|_| is_tblastn && !pair.batch.whole().by_position);
    if let Some(last) = last {
        if plan.options.composition == Composition::Off {
            length = pair.block.frames[last.subject_frame].range.len();
        }
        if !plan.links() {
            length *= 3;
        }
    }
    match plan.program.searches_profiles() {
        true => domains::evalue::of_traced(pair, alignments, scale),
        false if plan.options.finder == Finder::Hybrid => hybrid::evaluate(pair, alignments),
        false => evaluate(pair, alignments, scale, length),
    }
    alignments.retain(|alignment| alignment.evalue <= plan.options.evalue);
}

fn evaluate(pair: &Pair, alignments: &mut [Alignment], scale: i32, stored_length: usize) {
    let plan = pair.plan;
    if let Some(pattern) = (alignments.first()).and_then(|one| pair.context(one).cutoffs.pattern) {
        return (alignments.iter_mut()).for_each(|one| one.evalue = pattern.evalue(one.score));
    }
    let subject_length = (stored_length as u64 / plan.program.subject_step()).max(1);
    for alignment in alignments.iter_mut() {
        let context = pair.context(alignment);
        let score = f64::from(plan.scheme.score_for_evalue(alignment.score)) / f64::from(scale);
        let alone = match plan.spouge() {
            Some(spouge) => {
                let query_length = context.range.len() as u64;
                // Position-specific scores have a K of their own.
                let spouge = Spouge {
                    gumbel: context.cutoffs.gumbel,
                    ..*spouge
                };
                spouge.evalue(
                    score,
                    query_length,
                    subject_length,
                    pair.batch.totals.letters,
                )
            }
            None => context
                .cutoffs
                .gumbel
                .evalue(score, context.cutoffs.space.cells as f64),
        };
        alignment.evalue = alone / plan.weight_of_one();
    }
    if plan.links() && !alignments.is_empty() {
        link(pair, alignments, scale, stored_length);
    }
}

fn link(pair: &Pair, alignments: &mut [Alignment], scale: i32, subject_length: usize) {
    let contexts = pair.batch.queries[pair.query].contexts.clone();
    let frames = pair.batch.contexts[contexts.clone()]
        .iter()
        .map(|context| QueryFrame {
            reverse: context.frame.is_reverse(),
            length: context.range.len(),
            gumbel: context.cutoffs.gumbel,
            space: context.cutoffs.space,
            ungapped_cutoff: context.cutoffs.ungapped,
        });
    let member = |alignment: &Alignment| Member {
        frame: alignment.context - contexts.start,
        subject_reverse: pair.block.frames[alignment.subject_frame]
            .frame
            .is_reverse(),
        query: alignment.query.clone(),
        subject: alignment.subject.clone(),
        score: alignment.score,
        evalue: alignment.evalue,
        linked: 1,
    };
    let mut members: Vec<_> = alignments.iter().map(member).collect();
    let linker = Linker {
        options: &pair.plan.options,
        frames: &frames.collect::<Vec<_>>(),
        subject_length,
        database_letters: pair.batch.totals.stored_letters,
        scale,
    };
    linker.link(&mut members);
    for (alignment, member) in alignments.iter_mut().zip(members) {
        (alignment.evalue, alignment.linked) = (member.evalue, member.linked);
    }
}
