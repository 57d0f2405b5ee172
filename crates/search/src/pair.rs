//! One query and one subject, from their seeds to the alignments that are reported.

use crate::evalue::{keep_promising, keep_significant};
use crate::extend::{sketch_all, trim_ungapped};
use crate::method::{Alignment, Method, Pair};
use crate::{Hsp, Span, filter};
use karlin_align::Path;
use karlin_core::Molecule;
use std::ops::Range;

/// The alignments of a pair that may be significant, not yet traced.
pub(crate) fn preliminary<M: Method>(
    method: &M,
    pair: &Pair,
    worker: &mut M::Worker,
) -> Vec<Alignment> {
    let mut alignments = if pair.plan.options.gapped {
        sketch_all(method, pair, worker)
    } else {
        let mut alignments: Vec<_> = pair.seeds.iter().map(Alignment::from).collect();
        alignments.sort_by_key(Alignment::rank);
        alignments
    };
    keep_promising(pair, &mut alignments);
    alignments
}

/// The alignments of a pair as they are reported.
pub(crate) fn finish<M: Method>(
    method: &M,
    pair: &Pair,
    mut alignments: Vec<Alignment>,
    worker: &mut M::Worker,
) -> Vec<Hsp> {
    let options = &pair.plan.options;
    if options.gapped {
        alignments = method.trace(pair, alignments, worker);
    } else if pair.plan.program.subject_molecule() == Molecule::Dna {
        alignments.retain_mut(|alignment| trim_ungapped(pair, alignment));
    } else {
        for alignment in &mut alignments {
            alignment.path = Path::ungapped(alignment.query.len());
        }
    }
    alignments.sort_by_key(Alignment::rank);
    keep_significant(pair, &mut alignments, method.scale());
    let reported = |alignment| report(pair, alignment, method.scale());
    let mut hsps = alignments.into_iter().map(reported).collect();
    let length = pair.batch.queries[pair.query].record.residues.len();
    filter::within_subject(options, length, &mut hsps);
    hsps
}

/// Places an alignment on the whole sequences, and rounds its score.
fn report(pair: &Pair, alignment: Alignment, scale: i32) -> Hsp {
    let span = |(frame, shift): (_, usize), range: &Range<usize>| Span {
        frame,
        start: range.start + shift,
        end: range.end + shift,
    };
    let context = pair.context(&alignment);
    let query = pair.batch.queries[pair.query].window.place(context.frame);
    let subject = pair
        .subject
        .window
        .place(pair.block.sections[alignment.section].frame);
    let score = (f64::from(alignment.score) / f64::from(scale)).round();
    Hsp {
        query: span(query, &alignment.query),
        subject: span(subject, &alignment.subject),
        path: alignment.path,
        score: score as i32,
        bits: context.cutoffs.law.bits(score),
        evalue: alignment.evalue,
        linked: alignment.linked,
        rescoring: alignment.rescoring,
    }
}
