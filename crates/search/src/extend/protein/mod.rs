//! Seeding and extension in the protein alphabet, for every program but `blastn`.

pub mod banded_prefilter;
pub mod near_identity;
pub mod realign;
pub mod smith_waterman;
pub mod windows;




use crate::pair::{Alignment, Pair};
use banded_prefilter::{Band};
use crate::prepare::batch::{Batch, Context};
use super::gapped::{Method};
use realign::{Realigner, Worker};
use super::best_first::{drop_common_ends, drop_covered, trace_each};
use smith_waterman::{trace_windows};
use crate::{tuning};
use karlin_core::Result;
use karlin_core::scoring::Profile;
use karlin_stats::composition::SCALE;

pub(crate) struct ProteinMethod<'a> {
    batch: &'a Batch<'a>,
    band: Band,
    realigner: Option<Realigner>,
}

impl<'a> ProteinMethod<'a> {
    pub fn new(batch: &'a Batch) -> Result<Self> {
        let edge_bonus = tuning::BANDED_EDGE_BITS.get() * std::f64::consts::LN_2
            / batch.plan.scheme.ideal.lambda;
        Ok(Self {
            batch,
            band: Band::new(
                batch.plan.level,
                batch.whole().rows,
                batch.plan.gaps,
                edge_bonus.round() as i32,
            ),
            realigner: Realigner::new(batch)?,
        })
    }
}

impl Method for ProteinMethod<'_> {
    type Worker = Worker;

    fn worker(&self) -> Worker {
        Worker::new(self.batch.plan.level)
    }

    fn scale(&self) -> i32 {
        if self.realigner.is_some() { SCALE } else { 1 }
    }

    fn sketch(&self, pair: &Pair, seed: &mut Alignment, worker: &mut Worker) {
        let (profile, subject) = pair.sides(seed);
        let offset = anchor_offset(&profile, subject, seed);
        seed.anchor = (seed.query.start + offset, seed.subject.start + offset);
        let Context { range, cutoffs, .. } = pair.context(seed);
        if seed.score < cutoffs.banded {
            let nearby = self
                .band
                .score(&self.batch.whole(), range, subject, seed.anchor);
            // An HSP that is too weak alone is not traced, unless it may be linked to others.
            if nearby < cutoffs.banded {
                seed.score = seed.score.max(nearby);
                return;
            }
        }
        let xdrop = cutoffs.xdrop_gapped;
        let extension = worker
            .extender
            .score(profile, subject, seed.anchor, pair.plan.gaps, xdrop);
        seed.place(extension, (0, 0));
    }

    fn trace(&self, pair: &Pair, sketches: Vec<Alignment>, worker: &mut Worker) -> Vec<Alignment> {
        trace_pair(pair, sketches, self.realigner.as_ref(), worker)
    }
}

pub(crate) fn trace_pair(
    pair: &Pair,
    sketches: Vec<Alignment>,
    realigner: Option<&Realigner>,
    worker: &mut Worker,
) -> Vec<Alignment> {
    if let Some(realigner) = realigner {
        return realigner.realign(pair, sketches, worker);
    }
    if pair.plan.options.exact_traceback
        && let Ok(traced) = trace_windows(pair, sketches.clone(), &mut worker.aligner)
    {
        return traced;
    }
    let extender = &mut worker.extender;
    let mut traced = trace_each(pair, sketches, None, |alignment| {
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

/// Where in a seed its gapped extension starts: the middle of its best 11 columns.
fn anchor_offset(profile: &Profile, subject: &[u8], seed: &Alignment) -> usize {
    const WIDTH: usize = 11;
    let length = seed.query.len();
    if length <= WIDTH {
        return length / 2;
    }
    let score = |offset| {
        profile.score(
            seed.query.start + offset,
            subject[seed.subject.start + offset],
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
