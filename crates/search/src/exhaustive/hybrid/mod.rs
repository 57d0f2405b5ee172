//! Hybrid alignment against every subject: the sensitive tasks, `-task blastp-hybrid`, and profile HMMs.
//!
//! Three stages narrow the field: a gap-free score in 8-bit lanes, an estimate of the hybrid score
//! in float lanes, and the hybrid score against the letters that the subject itself suggests.

mod align;
mod bias;
mod query;

pub(crate) use query::predicted_odds;

use crate::evalue::hybrid::{Statistics, comparisons, units};
use crate::pair::UngappedHsp;
use crate::prepare::batch::Batch;
use crate::prepare::block::Block;
use crate::runtime::stages::{Stage, Stages};
use crate::seed::seeder::Seeder;
use crate::tuning::{self, HYBRID_STRETCH as STRETCH};
use karlin_align::hybrid::{self, gapless};
use karlin_core::Result;
use karlin_core::input::Hmm;
use karlin_stats::forward;
use karlin_stats::pssm::Pssm;
use query::HybridQuery;
use rayon::prelude::*;
use std::ops::Range;
use std::time::Instant;

pub(crate) struct HybridSearch<'a> {
    pub batch: &'a Batch<'a>,
    /// The model of each context.
    queries: Vec<HybridQuery>,
    /// The least share of unrelated subjects that the first filter passes.
    share: f64,
    /// The E-value limit of a score that is not yet set against the expected letters.
    loose_evalue: f64,
}

/// A frame of a subject, or a part of a long one.
struct Stretch {
    subject_frame: usize,
    range: Range<usize>,
    /// The gap-free score that it needs, less the query's own offset, in nats.
    cutoff: f64,
}

impl<'a> HybridSearch<'a> {
    pub fn new(batch: &'a mut Batch, hmms: &[Hmm], pssms: &[&Pssm]) -> Result<Self> {
        let queries = query::prepare(batch, hmms, pssms)?;
        let share = match hmms {
            [] => tuning::HYBRID_PASSING_SHARE.get(),
            _ => tuning::FORWARD_PASSING_SHARE.get(),
        };
        let evalue = batch.plan.options.evalue;
        let raised = evalue * libm::exp(tuning::HYBRID_LARGEST_RISE.get());
        Ok(Self {
            batch,
            queries,
            share,
            loose_evalue: raised
                .min(tuning::HYBRID_LOOSEST_ALLOWANCE.get())
                .max(evalue),
        })
    }

    fn stretches(&self, block: &Block) -> Vec<Stretch> {
        let mut stretches = Vec::new();
        for (subject_frame, frame) in block.frames.iter().enumerate() {
            let whole = frame.range.len();
            let allowed = self.batch.plan.options.evalue / comparisons(self.batch, whole);
            let starts =
                (0..whole.saturating_sub(STRETCH / 8).max(1)).step_by(STRETCH - STRETCH / 8);
            for range in starts.map(|start| start..whole.min(start + STRETCH)) {
                let length = range.len().max(1) as f64;
                let share = (self.share)
                    .max(tuning::HYBRID_PASSING_MARGIN.get() * allowed * length / whole as f64);
                stretches.push(Stretch {
                    subject_frame,
                    range,
                    cutoff: libm::log(length / -libm::log1p(-share.min(1.0))),
                });
            }
        }
        stretches
    }

    /// Whether a score of about these nats, in a frame of this length, may lead to a row.
    fn is_promising(&self, context: usize, nats: f64, length: usize) -> bool {
        let (context, length) = (&self.batch.contexts[context], length.max(1));
        let allowed = self.loose_evalue / comparisons(self.batch, length);
        let positions = context.range.len();
        match context.cutoffs.hybrid {
            _ if nats >= hybrid::HIGHEST_ESTIMATE.into() => true,
            Some(peak @ Statistics::Peak(_)) => peak.chance(nats, length) <= allowed,
            // Weak domains may be significant together, if they lie in one stretch.
            Some(Statistics::Forward(tail)) => {
                let chance = |length| {
                    tail.chance(nats + forward::rough_placement(positions, length, length))
                };
                chance(length) <= allowed
                    || chance(length.min(STRETCH)) <= tuning::FORWARD_PASSING_CHANCE.get()
            }
            None => false,
        }
    }
}

impl Seeder for HybridSearch<'_> {
    /// Even the few subjects that pass the first filter should fill the lanes of the second.
    fn block_size(&self) -> usize {
        1 << 21
    }

    /// Each stretch of a subject that may score enough is passed on with an estimate of its score,
    /// in place of an ungapped HSP.
    fn ungapped_hsps(&self, block: &Block, stages: &Stages) -> Vec<UngappedHsp> {
        let (level, start, stretches) =
            (self.batch.plan.level, Instant::now(), self.stretches(block));
        let letters =
            |stretch: &Stretch| &block.letters_of(stretch.subject_frame)[stretch.range.clone()];
        let subjects = gapless::Subjects::new(level, stretches.iter().map(letters).collect());
        stages.add(Stage::Seed, start, block.letters.len(), 0);

        let search = |(context, query): (usize, &HybridQuery)| {
            let start = Instant::now();
            let passes = |(stretch, score): &(&Stretch, u8)| {
                let cutoff = (stretch.cutoff + query.gapless_offset) * gapless::UNITS_PER_NAT;
                f64::from(*score) >= cutoff.min(u8::MAX.into())
            };
            let scored = stretches.iter().zip(subjects.scores(&query.gapless));
            let passed = Vec::from_iter(scored.filter(passes).map(|(stretch, _)| stretch));
            stages.add(Stage::Seed, start, 0, passed.len());

            let start = Instant::now();
            let survivors = passed.iter().copied().map(letters).collect();
            let estimates = hybrid::Subjects::new(level, survivors).estimates(&query.short);
            let mut hsps = Vec::new();
            for (stretch, nats) in passed.iter().zip(estimates) {
                let (frame, range) = (stretch.subject_frame, stretch.range.clone());
                if self.is_promising(context, nats.into(), block.frames[frame].range.len()) {
                    let score = units(nats.into()).max(1);
                    hsps.push(UngappedHsp::of_stretch(frame, context, range, score));
                }
            }
            stages.add(Stage::Ungapped, start, passed.len(), hsps.len());
            hsps
        };
        let contexts = self.queries.par_iter().enumerate();
        contexts.flat_map_iter(search).collect()
    }
}
