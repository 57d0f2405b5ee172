//! Gapped extension of proteins, for every program but `blastn`. It is X-drop extension, after a
//! banded prefilter for weak HSPs; the traceback may use a matrix fitted to the pair.

pub mod banded_prefilter;
pub mod bias;
pub mod frameshifts;
pub mod near_identity;
pub mod rapid;
pub mod realign;
pub mod regions;
pub mod smith_waterman;

use super::best_first::{drop_common_ends, drop_covered, trace_each};
use super::gapped::GappedExtension;
use crate::pair::{Alignment, Pair};
use crate::prepare::batch::{Batch, Context};
use crate::tuning;
use banded_prefilter::BandedPrefilter;
use karlin_core::Result;
use karlin_core::scoring::Profile;
use karlin_stats::composition::SCALE;
use realign::{Realigner, Worker};
use smith_waterman::trace_regions;

pub(crate) struct ProteinExtension<'a> {
    batch: &'a Batch<'a>,
    prefilter: BandedPrefilter,
    realigner: Option<Realigner>,
}

impl<'a> ProteinExtension<'a> {
    pub fn new(batch: &'a Batch) -> Result<Self> {
        let edge_bonus = tuning::BANDED_EDGE_BITS.get() * std::f64::consts::LN_2
            / batch.plan.scheme.ideal.lambda;
        Ok(Self {
            batch,
            prefilter: BandedPrefilter::new(
                batch.plan.level,
                batch.whole().rows,
                batch.plan.gaps,
                edge_bonus.round() as i32,
            ),
            realigner: Realigner::new(batch)?,
        })
    }
}

impl GappedExtension for ProteinExtension<'_> {
    type Worker = Worker;

    fn worker(&self) -> Worker {
        Worker::new(self.batch.plan.level)
    }

    fn scale(&self) -> i32 {
        if self.realigner.is_some() { SCALE } else { 1 }
    }

    fn score_only(&self, pair: &Pair, hsp: &mut Alignment, worker: &mut Worker) {
        let (profile, subject) = pair.sides(hsp);
        let offset = anchor_offset(&profile, subject, hsp);
        hsp.anchor = (hsp.query.start + offset, hsp.subject.start + offset);
        let Context { range, cutoffs, .. } = pair.context(hsp);
        if hsp.score < cutoffs.banded {
            let nearby = self
                .prefilter
                .score(&self.batch.whole(), range, subject, hsp.anchor);
            // An HSP that is too weak alone is not traced, unless it may be linked to others.
            if nearby < cutoffs.banded {
                hsp.score = hsp.score.max(nearby);
                return;
            }
        }
        let xdrop = cutoffs.xdrop_gapped;
        let extension = worker
            .extender
            .score(profile, subject, hsp.anchor, pair.plan.gaps, xdrop);
        hsp.place(extension, (0, 0));
    }

    fn trace(
        &self,
        pair: &Pair,
        preliminaries: Vec<Alignment>,
        worker: &mut Worker,
    ) -> Vec<Alignment> {
        trace_pair(pair, preliminaries, self.realigner.as_ref(), worker)
    }
}

pub(crate) fn trace_pair(
    pair: &Pair,
    preliminaries: Vec<Alignment>,
    realigner: Option<&Realigner>,
    worker: &mut Worker,
) -> Vec<Alignment> {
    if let Some(realigner) = realigner {
        return realigner.realign(pair, preliminaries, worker);
    }
    if pair.plan.options.exact_traceback
        && let Ok(traced) = trace_regions(pair, preliminaries.clone(), &mut worker.aligner)
    {
        return traced;
    }
    let extender = &mut worker.extender;
    let mut traced = trace_each(pair, preliminaries, None, |alignment| {
        let (profile, subject) = pair.sides(alignment);
        let xdrop = pair.context(alignment).cutoffs.xdrop_final;
        let extension;
        (extension, alignment.path) =
            extender.trace(profile, subject, alignment.anchor, pair.plan.gaps, xdrop);
        alignment.place(extension, (0, 0));
        alignment.score > 0
    });
    drop_common_ends(&mut traced);
    drop_covered(pair, traced, None)
}

/// Where in an HSP its gapped extension starts: the middle of its best 11 columns.
pub(crate) fn anchor_offset(profile: &Profile, subject: &[u8], hsp: &Alignment) -> usize {
    const WIDTH: usize = 11;
    let length = hsp.query.len();
    if length <= WIDTH {
        return length / 2;
    }
    let score = |offset| {
        profile.score(
            hsp.query.start + offset,
            subject[hsp.subject.start + offset],
        )
    };
    let mut sum = (0..WIDTH).fold(0, |sum, offset| sum + score(offset));
    let (mut best, mut first) = (sum, 0);
    for start in 1..=length - WIDTH {
        sum += score(start + WIDTH - 1) - score(start - 1);
        first = if sum > best { start } else { first };
        best = best.max(sum);
    }
    if best > 0 { first + WIDTH / 2 } else { 0 }
}
