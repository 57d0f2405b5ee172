//! Smith-Waterman in place of seeds (`-task blastp-exact`) and of the X-drop (`-use_sw_tback`).

use crate::pair::{Alignment, Pair, Seed};
use super::length_cutoffs::{BLOCK_LETTERS, LengthCutoffs};
use crate::prepare::batch::{Batch};
use crate::prepare::block::{Block};
use crate::extend::gapped::{Method};
use crate::extend::protein::realign::{Realigner};
use crate::seed::seeder::{Seeding};
use crate::runtime::stages::{Stage, Stages};
use crate::extend::protein::realign::Worker;
use crate::extend::protein::smith_waterman::{placed};
use crate::extend::protein::{trace_pair};
use karlin_align::optimal::{Aligner, Mode, Problem, Subjects};
use karlin_core::Result;
use karlin_stats::composition::SCALE;
use rayon::prelude::*;
use std::time::Instant;

pub(crate) struct ExactMethod<'a> {
    batch: &'a Batch<'a>,
    realigner: Option<Realigner>,
    /// Of each context.
    cutoffs: Vec<LengthCutoffs>,
}

impl<'a> ExactMethod<'a> {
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

impl Seeding for ExactMethod<'_> {
    fn block_size(&self) -> usize {
        BLOCK_LETTERS
    }

    /// A seed here is a whole subject that scores enough.
    fn seeds(&self, block: &Block, stages: &Stages) -> Vec<Seed> {
        let (plan, start) = (self.batch.plan, Instant::now());
        let letters: Vec<_> = (0..block.sections.len())
            .map(|section| block.letters_of(section))
            .collect();
        let subjects = Subjects::new(plan.level, letters.clone());
        let of_context = |aligner: &mut Aligner, (context, cutoffs): (usize, &LengthCutoffs)| {
            let scores = subjects.local_scores(aligner, self.batch.profile(context), plan.gaps);
            let scored = scores.unwrap_or_default().into_iter().enumerate();
            let passing =
                scored.filter(|&(section, score)| score >= cutoffs.at(letters[section].len()));
            passing
                .map(|(section, score)| Seed::of_stretch(section, context, 0..0, score))
                .collect::<Vec<_>>()
        };
        let contexts = self.cutoffs.par_iter().enumerate();
        let seeds: Vec<_> = contexts
            .map_init(|| Aligner::new(plan.level), of_context)
            .flatten_iter()
            .collect();
        stages.add(Stage::Seed, start, block.letters.len(), seeds.len());
        seeds
    }
}

impl Method for ExactMethod<'_> {
    type Worker = Worker;

    fn worker(&self) -> Worker {
        Worker::new(self.batch.plan.level)
    }

    fn scale(&self) -> i32 {
        if self.realigner.is_some() { SCALE } else { 1 }
    }

    fn sketch(&self, pair: &Pair, seed: &mut Alignment, worker: &mut Worker) {
        let (profile, subject) = pair.sides(seed);
        let problem = Problem {
            profile,
            subject,
            mode: Mode::Local,
            gaps: pair.plan.gaps,
        };
        let found = worker.aligner.align(&problem).unwrap_or_default();
        *seed = placed(seed, found, (0, 0));
    }

    fn trace(&self, pair: &Pair, sketches: Vec<Alignment>, worker: &mut Worker) -> Vec<Alignment> {
        trace_pair(pair, sketches, self.realigner.as_ref(), worker)
    }
}

