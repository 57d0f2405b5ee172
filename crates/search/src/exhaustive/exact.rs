//! `-task blastp-exact`: Smith-Waterman against every subject, with one subject in each lane of a
//! vector (Rognes 2011).

use super::length_cutoffs::LengthCutoffs;
use crate::extend::gapped::GappedExtension;
use crate::extend::protein::realign::Realigner;
use crate::extend::protein::realign::Worker;
use crate::extend::protein::smith_waterman::placed;
use crate::extend::protein::trace_pair;
use crate::pair::{Alignment, Pair, UngappedHsp};
use crate::prepare::batch::Batch;
use crate::prepare::block::Block;
use crate::runtime::stages::{Stage, Stages};
use crate::seed::seeder::Seeder;
use karlin_align::optimal::{Aligner, Mode, Problem, Subjects};
use karlin_core::Result;
use karlin_stats::composition::SCALE;
use rayon::prelude::*;
use std::time::Instant;

pub(crate) struct ExactSearch<'a> {
    batch: &'a Batch<'a>,
    realigner: Option<Realigner>,
    /// The cutoffs of each context.
    cutoffs: Vec<LengthCutoffs>,
}

impl<'a> ExactSearch<'a> {
    pub fn new(batch: &'a Batch) -> Result<Self> {
        let plan = batch.plan;
        let cutoffs = batch.contexts.par_iter().map(|context| {
            LengthCutoffs::new(|length| match plan.spouge() {
                Some(spouge) => spouge.cutoff(
                    plan.preliminary_evalue(),
                    context.range.len() as u64,
                    length,
                    batch.totals.letters,
                ),
                None => context.cutoffs.gapped,
            })
        });
        Ok(Self {
            batch,
            realigner: Realigner::new(batch)?,
            cutoffs: cutoffs.collect(),
        })
    }
}

impl Seeder for ExactSearch<'_> {
    /// Enough subjects to keep every lane busy, and few enough to stay in the cache.
    fn block_size(&self) -> usize {
        1 << 19
    }

    /// Each subject that scores enough is passed on whole, in place of an ungapped HSP.
    fn ungapped_hsps(&self, block: &Block, stages: &Stages) -> Vec<UngappedHsp> {
        let (plan, start) = (self.batch.plan, Instant::now());
        let letters: Vec<_> = (0..block.frames.len())
            .map(|subject_frame| block.letters_of(subject_frame))
            .collect();
        let subjects = Subjects::new(plan.level, letters.clone());
        let of_context = |aligner: &mut Aligner, (context, cutoffs): (usize, &LengthCutoffs)| {
            let scores = subjects.local_scores(aligner, self.batch.profile(context), plan.gaps);
            let scored = scores.unwrap_or_default().into_iter().enumerate();
            let passing = scored.filter(|&(subject_frame, score)| {
                score >= cutoffs.at(letters[subject_frame].len())
            });
            passing
                .map(|(subject_frame, score)| {
                    UngappedHsp::of_stretch(subject_frame, context, 0..0, score)
                })
                .collect::<Vec<_>>()
        };
        let contexts = self.cutoffs.par_iter().enumerate();
        let hsps: Vec<_> = contexts
            .map_init(|| Aligner::new(plan.level), of_context)
            .flatten_iter()
            .collect();
        stages.add(Stage::Seed, start, block.letters.len(), hsps.len());
        hsps
    }
}

impl GappedExtension for ExactSearch<'_> {
    type Worker = Worker;

    fn worker(&self) -> Worker {
        Worker::new(self.batch.plan.level)
    }

    fn scale(&self) -> i32 {
        if self.realigner.is_some() { SCALE } else { 1 }
    }

    fn score_only(&self, pair: &Pair, hsp: &mut Alignment, worker: &mut Worker) {
        let (profile, subject) = pair.sides(hsp);
        let problem = Problem {
            profile,
            subject,
            mode: Mode::Local,
            gaps: pair.plan.gaps,
        };
        let found = worker.aligner.align(&problem).unwrap_or_default();
        *hsp = placed(hsp, found, (0, 0));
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
