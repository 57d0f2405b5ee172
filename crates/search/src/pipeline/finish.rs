//! Takes one pair from its ungapped HSPs to the HSPs that are reported.

use crate::domains;
use crate::evalue::{keep_significant, keep_traceable};
use crate::extend::gapped::GappedExtension;
use crate::hsp::Hsp;
use crate::pair::{Alignment, Pair};
use crate::rank::identity::is_identical_enough;
use crate::rank::{filter, gathering};
use karlin_align::Path;
use karlin_core::Molecule;

/// The alignments of a pair that may be significant, not yet traced.
pub(crate) fn preliminary_hsps<M: GappedExtension>(
    method: &M,
    pair: &Pair,
    worker: &mut M::Worker,
) -> Vec<Alignment> {
    let mut alignments = if pair.plan.options.gapped {
        method.preliminaries(pair, worker)
    } else {
        let mut alignments: Vec<_> = pair.hsps.iter().map(Alignment::from).collect();
        alignments.sort_by_key(Alignment::rank);
        alignments
    };
    if pair.plan.options.subject_best_hit {
        alignments = best_in_each_frame(pair, alignments);
    }
    keep_traceable(pair, &mut alignments);
    alignments
}

/// BLAST+ applies `-subject_besthit` before the traceback too, to each frame of the subject.
fn best_in_each_frame(pair: &Pair, mut alignments: Vec<Alignment>) -> Vec<Alignment> {
    alignments.sort_by_key(|alignment| alignment.subject_frame);
    let best = |alignments: &[Alignment]| {
        let (mut kept, on_query) = (alignments.to_vec(), |one: &Alignment| pair.spans(one).0);
        filter::keep_subject_best_hits(
            &pair.plan.options,
            pair.query_length(),
            &mut kept,
            on_query,
        );
        kept
    };
    let frames = alignments.chunk_by(|one, other| one.subject_frame == other.subject_frame);
    let mut kept: Vec<_> = frames.flat_map(best).collect();
    kept.sort_by_key(Alignment::rank);
    kept
}

/// The alignments of a pair as they are reported. Every engine's rows pass the filters here.
pub(crate) fn finish<M: GappedExtension>(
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
    if let Some(&thresholds) = pair.batch.gatherings.get(pair.query) {
        let bits = |one: &Alignment| report(pair, one.clone(), method.scale()).bits;
        gathering::keep(thresholds, &mut alignments, bits);
    }
    // These filters come after linking, so that they change no E-value.
    alignments.retain(|one| covers_subject(pair, one) && is_identical_enough(pair, one));
    let reported = |alignment| report(pair, alignment, method.scale());
    // Lists hold millions of these, so they take no more room than they need.
    let mut hsps = Vec::with_capacity(alignments.len());
    hsps.extend(alignments.into_iter().map(reported));
    filter::within_subject(options, pair.query_length(), &mut hsps);
    hsps
}

/// `-scov_hsp_perc`, which tests the value of the column `scovhsp`.
fn covers_subject(pair: &Pair, alignment: &Alignment) -> bool {
    let (least, length) = (
        pair.plan.options.min_subject_coverage,
        pair.subject.window.sequence_length,
    );
    least <= 0.0 || filter::span_coverage(pair.spans(alignment).1, length) >= least
}

/// Places an alignment on the whole sequences, and rounds its score.
fn report(pair: &Pair, alignment: Alignment, scale: i32) -> Hsp {
    let (query, subject) = pair.spans(&alignment);
    let gumbel = domains::evalue::gumbel(pair, &alignment);
    let score = (f64::from(alignment.score) / f64::from(scale)).round();
    let bits = match &pair.context(&alignment).cutoffs.pattern {
        Some(pattern) => pattern.statistics.bits(alignment.score),
        None => gumbel.bits(score),
    };
    Hsp {
        query,
        subject,
        path: alignment.path,
        frameshifts: alignment.frameshifts,
        score: score as i32,
        bits,
        evalue: alignment.evalue,
        linked: alignment.linked,
        rescoring: alignment.rescoring,
        occurrence: alignment.occurrence,
    }
}

/// Cuts a gap-free alignment down to its best stretch under the subject's true letters, and says
/// whether that still reaches the cutoff.
fn trim_ungapped(pair: &Pair, alignment: &mut Alignment) -> bool {
    let (profile, subject) = pair.sides(alignment);
    let cutoff = pair.context(alignment).cutoffs.ungapped;
    let (query_start, subject_start) = alignment.start();
    let (mut sum, mut start, mut best, mut stretch) = (0, 0, 0, 0..0);
    for offset in 0..alignment.query.len() {
        sum += profile.score(query_start + offset, subject[subject_start + offset]);
        if sum < 0 {
            (sum, start) = (0, offset + 1);
        } else if sum > best {
            (best, stretch) = (sum, start..offset + 1);
        }
    }
    alignment.query = query_start + stretch.start..query_start + stretch.end;
    alignment.subject = subject_start + stretch.start..subject_start + stretch.end;
    alignment.path = Path::ungapped(stretch.len());
    alignment.score = best;
    best >= cutoff
}
