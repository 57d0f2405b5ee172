//! Gapped extension in the rapid tasks. It is that of the other tasks, but the traceback never
//! raises a score, so a subject that cannot make its query's list is not traced at all.

use super::ProteinExtension;
use super::bias::BiasCorrection;
use super::realign::Worker;
use crate::extend::gapped::GappedExtension;
use crate::hsp::Rescoring;
use crate::pair::{Alignment, Pair};
use crate::plan::options::Composition;
use crate::prepare::batch::Batch;
use karlin_core::Result;

pub(crate) struct RapidExtension<'a> {
    protein: ProteinExtension<'a>,
    correction: Option<BiasCorrection>,
    /// Whether the traceback repeats the score-only extension, under the same matrix and X-drop.
    repeats_extension: bool,
}

impl<'a> RapidExtension<'a> {
    pub fn new(batch: &'a Batch) -> Result<Self> {
        let options = &batch.plan.options;
        let deducts = options.composition == Composition::Deduct;
        Ok(Self {
            protein: ProteinExtension::new(batch)?,
            correction: deducts.then(|| BiasCorrection::new(batch.plan)),
            repeats_extension: (deducts || options.composition == Composition::Off)
                && options.xdrop_final <= options.xdrop_gapped
                && !options.exact_traceback,
        })
    }
}

impl GappedExtension for RapidExtension<'_> {
    type Worker = Worker;

    fn worker(&self) -> Worker {
        self.protein.worker()
    }

    fn scale(&self) -> i32 {
        self.protein.scale()
    }

    fn never_gains_in_traceback(&self) -> bool {
        self.repeats_extension
    }

    fn score_only(&self, pair: &Pair, hsp: &mut Alignment, worker: &mut Worker) {
        self.protein.score_only(pair, hsp, worker);
    }

    fn trace(
        &self,
        pair: &Pair,
        preliminaries: Vec<Alignment>,
        worker: &mut Worker,
    ) -> Vec<Alignment> {
        let most = preliminaries[0].score;
        let mut traced = self.protein.trace(pair, preliminaries, worker);
        for alignment in &mut traced {
            if self.repeats_extension {
                // Very rarely, the traceback cuts off a gap at an end and wins back its cost.
                alignment.score = alignment.score.min(most);
            }
            if let Some(correction) = &self.correction {
                let (profile, subject) = pair.sides(alignment);
                let query = &profile.letters[alignment.query.clone()];
                alignment.score -= correction.deduction(query, &subject[alignment.subject.clone()]);
                alignment.rescoring = Rescoring::Rescaled;
            }
        }
        traced.retain(|alignment| alignment.score > 0);
        traced
    }
}
