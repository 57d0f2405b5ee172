//! Traces a pair with its sides swapped. The profile is then a query with position-specific scores
//! and the query a subject, as in `psiblast` or `tblastn -in_pssm`, whose traceback does the rest.

use super::scaled;
use crate::extend::best_first::{drop_common_ends, drop_covered};
use crate::extend::protein::realign::{Realigner, Worker};
use crate::extend::protein::trace_pair;
use crate::pair::{Alignment, Pair};
use crate::plan::Plan;
use crate::plan::task::Program;
use crate::prepare::batch::Batch;
use crate::prepare::block::Block;
use karlin_core::Result;
use karlin_core::alphabet::protein::UNKNOWN;
use karlin_core::scoring::{FORBIDDEN, Row};
use karlin_stats::pssm::{PssmMaker, Rescaler, Shares};
use karlin_stats::{ScoreDistribution, count_codes, published_lambda};

pub(super) struct Mirror<'a> {
    /// The plan of the swapped search. Its gap costs are on the scale of the scores that it traces.
    plan: Plan,
    /// The batch's contexts as the frames of subjects.
    queries: Block<'a>,
    /// None under `-comp_based_stats 0`.
    fitting: Option<(Realigner, PssmMaker)>,
    /// The λ without gaps that the stored scores are meant to have.
    lambda: f64,
}

/// The same alignment with query and subject exchanged, and so its context and its frame too.
pub(super) fn swapped(alignment: Alignment) -> Alignment {
    Alignment {
        subject_frame: alignment.context,
        context: alignment.subject_frame,
        query: alignment.subject,
        subject: alignment.query,
        anchor: (alignment.anchor.1, alignment.anchor.0),
        path: alignment.path.exchanged(),
        ..alignment
    }
}

impl<'a> Mirror<'a> {
    pub fn new(batch: &'a Batch) -> Result<Self> {
        let (mut plan, scale) = (batch.plan.clone(), batch.totals.scale);
        let fitting = Realigner::new(batch)?.map(|realigner| (realigner, plan.pssm_maker()));
        plan.program = match plan.program.translates_query() {
            true => Program::Tblastn,
            false => Program::Blastp,
        };
        if fitting.is_none() {
            plan.gaps = scaled(plan.gaps, scale);
        }
        let lambda = published_lambda(&plan.matrix.name).unwrap_or(plan.scheme.ideal.lambda);
        Ok(Self {
            plan,
            queries: Block::of_queries(batch),
            fitting,
            lambda: lambda / f64::from(scale),
        })
    }

    /// Whether scores are made anew for each pair, from the profile's frequencies.
    pub fn fits_compositions(&self) -> bool {
        self.fitting.is_some()
    }

    pub fn rescaler(&self, letters: &[u8], frequencies: Vec<Shares>) -> Rescaler {
        let (_, maker) = self.fitting.as_ref().expect("compositions are fitted");
        Rescaler::of_frequencies(maker, letters, frequencies)
    }

    /// A batch whose one query is the profile of a pair.
    fn profile(&self, pair: &Pair, like: &Alignment, rows: Vec<Row>) -> Batch<'_> {
        let (mut cutoffs, totals) = (pair.context(like).cutoffs, pair.batch.totals);
        if self.fits_compositions() {
            // As in BLAST+, the X-drop and the preliminary scores stay on the database's scale.
            cutoffs.gapped /= totals.scale;
        }
        let letters = pair.block.letters_of(like.subject_frame);
        Batch::of_profile(&self.plan, totals, (letters, rows), cutoffs)
    }

    /// Has `trace` work on the swapped pair, and swaps what it finds back.
    fn swapping(
        &self,
        (pair, profile): (&Pair, &Batch),
        preliminaries: Vec<Alignment>,
        trace: impl FnOnce(&Pair, Vec<Alignment>) -> Vec<Alignment>,
    ) -> Vec<Alignment> {
        let mirrored = Pair {
            plan: &self.plan,
            batch: profile,
            block: &self.queries,
            query: 0,
            subject: &self.queries.subjects[pair.query],
            ..*pair
        };
        let subject_frame = preliminaries[0].subject_frame;
        let there = |one| Alignment {
            context: 0,
            ..swapped(one)
        };
        let mut preliminaries: Vec<_> = preliminaries.into_iter().map(there).collect();
        preliminaries.sort_by_key(Alignment::rank);
        let back = |one| Alignment {
            subject_frame,
            ..swapped(one)
        };
        trace(&mirrored, preliminaries)
            .into_iter()
            .map(back)
            .collect()
    }

    /// Traces under scores that the `rescaler` fits to the query, and hands that back.
    pub fn trace_fitted(
        &self,
        pair: &Pair,
        preliminaries: Vec<Alignment>,
        (rows, rescaler): (&[Row], Rescaler),
        worker: &mut Worker,
    ) -> (Vec<Alignment>, Rescaler) {
        let mut profile = self.profile(pair, &preliminaries[0], rows.to_vec());
        profile.rescalers.push(rescaler);
        let realigner = self.fitting.as_ref().map(|fitting| &fitting.0);
        let traced = self.swapping((pair, &profile), preliminaries, |pair, preliminaries| {
            trace_pair(pair, preliminaries, realigner, worker)
        });
        (traced, profile.rescalers.remove(0))
    }

    /// Traces under the stored scores, which `rpsblast` first rescales to the query.
    pub fn trace_stored(
        &self,
        pair: &Pair,
        preliminaries: Vec<Alignment>,
        rows: &[Row],
        worker: &mut Worker,
    ) -> Vec<Alignment> {
        let (best, is_rescaled) = (&preliminaries[0], !pair.plan.program.translates_query());
        let rows = match is_rescaled {
            true => self.rescaled(rows, &pair.batch.letters[pair.context(best).range.clone()]),
            false => Some(rows.to_vec()),
        };
        let Some(profile) = rows.map(|rows| self.profile(pair, best, rows)) else {
            return Vec::new();
        };
        self.swapping((pair, &profile), preliminaries, |pair, preliminaries| {
            if !is_rescaled || pair.plan.options.exact_traceback {
                return trace_pair(pair, preliminaries, None, worker);
            }
            // Under new scores, a preliminary HSP inside a better alignment may grow out of it.
            let alone = |one| trace_pair(pair, vec![one], None, worker);
            let mut traced = preliminaries.into_iter().flat_map(alone).collect();
            drop_common_ends(&mut traced);
            drop_covered(pair, traced, None)
        })
    }

    /// The scores times the factor that gives them the usual λ against the query's letters
    /// (Schäffer et al. 1999). None if the query scores above 0 by chance.
    fn rescaled(&self, rows: &[Row], query: &[u8]) -> Option<Vec<Row>> {
        /// A forbidden pair counts as one of this many nats.
        const LEAST_NATS: f64 = -16.0;
        let (mut counts, least) = (count_codes(query), (LEAST_NATS / self.lambda) as i32);
        counts[usize::from(UNKNOWN)] = 0;
        let present: Vec<_> = counts
            .iter()
            .enumerate()
            .filter(|(_, count)| **count > 0)
            .collect();
        let cells = present.iter().flat_map(|&(letter, &count)| {
            rows.iter()
                .map(move |row| (i32::from(row[letter]).max(least), count as f64))
        });
        let factor = ScoreDistribution::from_weights(cells).lambda().ok()? / self.lambda;
        let mut rescaled = rows.to_vec();
        for row in &mut rescaled {
            // Only the query's letters are ever looked up.
            for &(letter, _) in &present {
                if row[letter] != FORBIDDEN {
                    let exact = f64::from(row[letter]) * factor;
                    row[letter] = (exact + 0.5_f64.copysign(exact)) as i16;
                }
            }
        }
        Some(rescaled)
    }
}
