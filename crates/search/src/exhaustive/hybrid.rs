//! Hybrid alignment against every subject (`-task blastp-hybrid`).
//!
//! Three stages narrow the field: Smith-Waterman in 8-bit lanes, the hybrid score in float lanes,
//! and the exact hybrid score with odds fitted to the subject's composition.

use super::length_cutoffs::{BLOCK_LETTERS, LengthCutoffs};
use crate::evalue;
use crate::extend::gapped::GappedExtension;
use crate::extend::protein::smith_waterman::placed;
use crate::hsp::Rescoring;
use crate::pair::{Alignment, Pair, UngappedHsp};
use crate::plan::options::Composition;
use crate::prepare::batch::{Batch, Context};
use crate::prepare::block::Block;
use crate::runtime::stages::{Stage, Stages};
use crate::seed::seeder::Seeder;
use crate::tuning::{self, HYBRID_STRETCH as STRETCH};
use karlin_align::hybrid::{self, Model, Node, Steps};
use karlin_align::optimal::{self, Aligner, Mode, Problem};
use karlin_core::alphabet::{CODES, protein};
use karlin_core::input::Hmm;
use karlin_core::scoring::{Profile, Row};
use karlin_core::{Record, Result};
use karlin_stats::hybrid::HybridGumbel;
use karlin_stats::{Frequencies, Gumbel, Neighbours, Spouge, count_codes};
use rayon::prelude::*;
use std::ops::Range;
use std::time::Instant;

/// Raw scores are in hundredths of a nat.
const UNITS_PER_NAT: f64 = 100.0;

pub(crate) struct HybridSearch<'a> {
    pub batch: &'a Batch<'a>,
    /// The model of each context.
    queries: Vec<HybridQuery>,
}

struct HybridQuery {
    model: Model,
    /// An HMM's odds as whole scores, for Smith-Waterman.
    rows: Option<Vec<Row>>,
    filter: LengthCutoffs,
}

/// The likeliest letters of an HMM, which stand for it in a report.
pub(crate) fn consensus(hmm: &Hmm) -> Record {
    let likeliest = |(emissions, _): &([f64; CODES], _)| {
        let chance = |code: u8| emissions[usize::from(code)];
        let better = |best, code| {
            if chance(code) > chance(best) {
                code
            } else {
                best
            }
        };
        protein::STANDARD.into_iter().fold(protein::UNKNOWN, better)
    };
    Record::new(&hmm.title, hmm.nodes.iter().map(likeliest).collect())
}

/// Builds each context's model, and gives the context that model's statistics. `hmms` has one
/// for each query, or is empty.
fn prepare_hybrid(batch: &mut Batch, hmms: &[Hmm]) -> Result<Vec<HybridQuery>> {
    let plan = batch.plan;
    let (background, lambda) = (plan.scheme.background(), plan.scheme.ideal.lambda);
    let steps = Steps::of_costs(plan.gaps, lambda)?;
    let prepare = |(index, context): (usize, &Context)| {
        let hmm = hmms.get(context.query);
        let model = match hmm {
            Some(hmm) => Model::of_hmm(hmm, &background.0),
            None => Model::of_profile(batch.profile(index), lambda, steps),
        };
        let model = model.normalised(&background.0);
        // The cast takes the log of 0 to the lowest score, which is FORBIDDEN.
        let row = |node: &Node| {
            node.odds
                .map(|odds| (libm::log(odds) / lambda).round() as i16)
        };
        let rows = hmm.map(|_| model.nodes.iter().map(row).collect());
        let filter = LengthCutoffs::new(|length| {
            let allowed = plan.options.evalue * length as f64 / batch.totals.letters.max(1) as f64;
            let share = tuning::HYBRID_PASSING_SHARE
                .get()
                .max(tuning::HYBRID_PASSING_MARGIN.get() * allowed);
            let cutoff =
                |spouge: &Spouge| spouge.cutoff(share, context.range.len() as u64, length, length);
            plan.scheme.spouge().map_or(1, cutoff)
        });
        let mut gumbel = HybridGumbel::of_model(&model, background, plan.level);
        if hmm.is_some() || batch.whole().by_position {
            gumbel.k *= tuning::HYBRID_PROFILE_EXCESS.get();
        }
        (
            gumbel,
            HybridQuery {
                model,
                rows,
                filter,
            },
        )
    };
    let (gumbels, queries): (Vec<_>, _) =
        batch.contexts.par_iter().enumerate().map(prepare).unzip();
    for (Context { cutoffs, .. }, gumbel) in batch.contexts.iter_mut().zip(gumbels) {
        cutoffs.gumbel = Gumbel {
            lambda: 1.0 / UNITS_PER_NAT,
            ..gumbel.gumbel()
        };
        (cutoffs.hybrid, cutoffs.gapped) = (Some(gumbel), 1);
    }
    Ok(queries)
}

impl<'a> HybridSearch<'a> {
    pub fn new(batch: &'a mut Batch, hmms: &[Hmm]) -> Result<Self> {
        let queries = prepare_hybrid(batch, hmms)?;
        Ok(Self { batch, queries })
    }

    fn profile(&self, context: usize) -> Profile<'_> {
        let profile = self.batch.profile(context);
        let own = |rows| Profile {
            rows,
            by_position: true,
            ..profile
        };
        self.queries[context].rows.as_deref().map_or(profile, own)
    }

    /// The composition that a stretch of a subject is taken to have.
    fn composition(&self, letters: &[u8]) -> Option<Frequencies> {
        let plan = self.batch.plan;
        let background = plan.scheme.background().0;
        let mut weights = background.map(|share| share * tuning::HYBRID_BACKGROUND_LETTERS.get());
        let counts = count_codes(letters);
        for code in protein::STANDARD.map(usize::from) {
            weights[code] += counts[code] as f64;
        }
        Frequencies::from_weights(weights).filter(|_| plan.options.composition != Composition::Off)
    }
}

/// The units of an alignment's score that the subject's local structure explains.
fn explained(model: &Model, composition: &Frequencies, subject: &[u8], found: &Alignment) -> i32 {
    let neighbours = Neighbours::new(composition);
    let mut nats = 0.0_f64;
    for (query, start, length) in found.path.pieces() {
        let nodes = &model.nodes[found.query.start + query..][..length];
        for (node, position) in nodes.iter().zip(found.subject.start + start..) {
            nats += neighbours.expected_nats(&node.odds, &subject[..position]);
        }
    }
    units(nats.max(0.0))
}

fn is_significant(pair: &Pair, alignment: &Alignment) -> bool {
    evalue::hybrid(pair, alignment).is_some_and(|evalue| evalue <= pair.plan.options.evalue)
}

fn units(nats: f64) -> i32 {
    (nats * UNITS_PER_NAT).round() as i32
}

impl Seeder for HybridSearch<'_> {
    fn block_size(&self) -> usize {
        2 * BLOCK_LETTERS
    }

    /// Each stretch of a subject that may score enough is passed on with an estimate of its score,
    /// in place of an ungapped HSP.
    fn ungapped_hsps(&self, block: &Block, stages: &Stages) -> Vec<UngappedHsp> {
        let (plan, start) = (self.batch.plan, Instant::now());
        let mut stretches = Vec::new();
        for (index, subject_frame) in block.frames.iter().enumerate() {
            let length = subject_frame.range.len();
            let starts =
                (0..length.saturating_sub(STRETCH / 8).max(1)).step_by(STRETCH - STRETCH / 8);
            stretches.extend(starts.map(|start| (index, start..length.min(start + STRETCH))));
        }
        let letters = |(subject_frame, range): &(usize, Range<usize>)| {
            &block.letters_of(*subject_frame)[range.clone()]
        };
        let subjects = optimal::Subjects::new(plan.level, stretches.iter().map(letters).collect());
        let filter = |aligner: &mut Aligner, context: usize| -> Vec<_> {
            let scores = subjects.local_scores(aligner, self.profile(context), plan.gaps);
            let scored = stretches.iter().zip(scores.unwrap_or_default());
            let passing = scored.filter(|((_, range), score)| {
                *score >= self.queries[context].filter.at(range.len())
            });
            passing.map(|(stretch, _)| stretch).collect()
        };
        let contexts = (0..self.queries.len()).into_par_iter();
        let passed: Vec<_> = contexts.map_init(|| self.worker(), filter).collect();
        let (count, estimating) = (passed.iter().map(Vec::len).sum(), Instant::now());
        stages.add(Stage::Seed, start, block.letters.len(), count);

        let estimate = |(context, passed): (usize, Vec<_>)| {
            let subjects =
                hybrid::Subjects::new(plan.level, passed.iter().copied().map(letters).collect());
            let estimated = passed
                .into_iter()
                .zip(subjects.estimates(&self.queries[context].model));
            estimated.map(
                move |((subject_frame, range), nats): (&(usize, Range<usize>), f32)| {
                    UngappedHsp::of_stretch(
                        *subject_frame,
                        context,
                        range.clone(),
                        units(nats.into()),
                    )
                },
            )
        };
        let hsps: Vec<_> = passed
            .into_par_iter()
            .enumerate()
            .flat_map_iter(estimate)
            .collect();
        stages.add(Stage::Ungapped, estimating, count, hsps.len());
        hsps
    }
}

impl GappedExtension for HybridSearch<'_> {
    type Worker = Aligner;

    fn worker(&self) -> Aligner {
        Aligner::new(self.batch.plan.level)
    }

    /// Gives up on a weak stretch, and widens the others to hold any alignment that their ends cut.
    fn score_only(&self, pair: &Pair, hsp: &mut Alignment, _: &mut Aligner) {
        let (profile, subject) = pair.sides(hsp);
        let margin = 2 * profile.length();
        let hoped = Alignment {
            score: hsp.score + units(tuning::HYBRID_LARGEST_RISE.get()),
            ..hsp.clone()
        };
        if !is_significant(pair, &hoped) {
            hsp.score = 0;
        }
        hsp.query = 0..profile.length();
        hsp.subject =
            hsp.subject.start.saturating_sub(margin)..subject.len().min(hsp.subject.end + margin);
    }

    /// Takes the best alignment of each region, and then those of the subject on either side.
    fn trace(
        &self,
        pair: &Pair,
        mut regions: Vec<Alignment>,
        aligner: &mut Aligner,
    ) -> Vec<Alignment> {
        regions.sort_by_key(|region| (region.context, region.subject_frame, region.subject.start));
        regions.dedup_by(|next, region| {
            let joins = (next.context, next.subject_frame)
                == (region.context, region.subject_frame)
                && next.subject.start < region.subject.end;
            if joins {
                region.subject.end = region.subject.end.max(next.subject.end);
            }
            joins
        });
        let mut traced = Vec::new();
        for mut region in regions {
            let (profile, subject) = (self.profile(region.context), pair.sides(&region).1);
            let composition = self.composition(&subject[region.subject.clone()]);
            let mut model = self.queries[region.context].model.clone();
            if let Some(composition) = &composition {
                (model, region.rescoring) = (model.normalised(&composition.0), Rescoring::Rescaled);
            }
            let mut parts = vec![region.subject.clone()];
            while let Some(part) = parts.pop() {
                let peak = model.peak(&subject[part.clone()]);
                region.score = units(peak.score);
                if !is_significant(pair, &region) {
                    continue;
                }
                let end = part.start + peak.subject_end;
                let problem = Problem {
                    profile: profile.part(0..peak.query_end),
                    subject: &subject[part.start..end],
                    mode: Mode::Local,
                    gaps: pair.plan.gaps,
                };
                let found = aligner.align(&problem).unwrap_or_default();
                let cut = part.start + found.subject.end;
                if found.score > 0
                    && cut < end
                    && model.peak(&subject[cut..end]).score > peak.score - 1.0
                {
                    // The peak owes nothing to this path: they belong to two alignments.
                    parts.extend([part.start..cut, cut..part.end]);
                } else if found.score > 0 {
                    parts.extend([part.start..part.start + found.subject.start, end..part.end]);
                    let found = optimal::Alignment {
                        score: region.score,
                        ..found
                    };
                    let mut found = placed(&region, found, (0, part.start));
                    if let Some(composition) = &composition {
                        found.score -= explained(&model, composition, subject, &found);
                    }
                    traced.push(found);
                }
            }
        }
        traced
    }
}
