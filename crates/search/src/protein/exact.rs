//! Smith-Waterman in place of seeds (`-task blastp-exact`) and of the X-drop (`-use_sw_tback`).

use super::realign::{Realigner, Window, windows};
use super::{Worker, trace_pair};
use crate::batch::Batch;
use crate::block::Block;
use crate::method::{Alignment, Method, Pair, Seed, Seeding};
use crate::stages::{Stage, Stages};
use karlin_align::optimal::{self, Aligner, Mode, Problem, Subjects};
use karlin_core::Result;
use karlin_core::scoring::{GapCosts, Profile};
use karlin_stats::composition::SCALE;
use rayon::prelude::*;
use std::ops::Range;
use std::time::Instant;

/// Enough subjects to keep every lane busy, and few enough to stay in the cache.
pub(super) const BLOCK_LETTERS: usize = 1 << 19;

/// The least score that a subject needs, by its length.
pub(super) struct LengthCutoffs([i32; 64]);

impl LengthCutoffs {
    /// `cutoff` must not fall with the length: each class of lengths takes that of its shortest.
    pub fn new(cutoff: impl Fn(u64) -> i32) -> Self {
        Self(std::array::from_fn(|class| {
            cutoff((2 + class as u64 % 2) << (class / 2) >> 1)
        }))
    }

    pub fn at(&self, length: usize) -> i32 {
        let doubled = 2 * length.clamp(1, u32::MAX as usize);
        let power = doubled.ilog2() as usize - 1;
        self.0[2 * power + (doubled >> power & 1)]
    }
}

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

/// An alignment that was found from `origin` on, in the sequences of `like`.
pub(super) fn placed(
    like: &Alignment,
    found: optimal::Alignment,
    origin: (usize, usize),
) -> Alignment {
    let query = found.query.start + origin.0..found.query.end + origin.0;
    let subject = found.subject.start + origin.1..found.subject.end + origin.1;
    let longest = found
        .path
        .pieces()
        .max_by_key(|piece| piece.2)
        .unwrap_or_default();
    Alignment {
        anchor: (
            query.start + longest.0 + longest.2 / 2,
            subject.start + longest.1 + longest.2 / 2,
        ),
        query,
        subject,
        score: found.score,
        path: found.path,
        lone: false,
        ..like.clone()
    }
}

/// Replaces the sketches by the optimal alignments of their windows, under the plan's own scores.
pub(super) fn trace_windows(
    pair: &Pair,
    sketches: Vec<Alignment>,
    aligner: &mut Aligner,
) -> Result<Vec<Alignment>> {
    let mut traced = Vec::new();
    for window in windows(pair, sketches) {
        let best = &window.sketches[0];
        let (profile, subject) = pair.sides(best);
        let (profile, subject) = (
            profile.part(window.query.clone()),
            &subject[window.subject.clone()],
        );
        let found = local_alignments(
            aligner,
            profile,
            subject,
            pair.plan.gaps,
            least_in_box(pair, &window, 1),
        )?;
        let origin = (window.query.start, window.subject.start);
        traced.extend(found.into_iter().map(|found| placed(best, found, origin)));
    }
    Ok(traced)
}

/// What an alignment must score in a box of a window, in units of 1/`scale`. Linking and a very high
/// E-value limit admit weak alignments, of which a window holds thousands; so only a box with a seed may give one.
pub(super) fn least_in_box(
    pair: &Pair,
    window: &Window,
    scale: i32,
) -> impl Fn(&Range<usize>, &Range<usize>) -> i32 {
    let cutoffs = pair.context(&window.sketches[0]).cutoffs;
    let options = &pair.plan.options;
    let is_lax = options.finder == crate::Finder::Seeds
        && options.evalue > crate::tuning::ONE_HIT_EVALUE.get();
    let unseeded = match pair.plan.links() || is_lax {
        true => cutoffs.gapped.max(cutoffs.lone),
        false => cutoffs.gapped,
    };
    move |rows, columns| {
        let is_inside = |sketch: &Alignment| {
            rows.contains(&(sketch.anchor.0 - window.query.start))
                && columns.contains(&(sketch.anchor.1 - window.subject.start))
        };
        let has_seed = window.sketches.iter().any(is_inside);
        scale * if has_seed { cutoffs.gapped } else { unseeded }
    }
}

/// The best local alignment, then the best before, after, above and below its box, and so on
/// while they score `least`. It fails only where scores might pass 32 bits.
pub(super) fn local_alignments(
    aligner: &mut Aligner,
    profile: Profile,
    subject: &[u8],
    gaps: GapCosts,
    least: impl Fn(&Range<usize>, &Range<usize>) -> i32,
) -> Result<Vec<optimal::Alignment>> {
    let shifted = |range: &Range<usize>, by: usize| range.start + by..range.end + by;
    let mut alignments = Vec::new();
    let mut boxes = vec![(0..profile.length(), 0..subject.len())];
    while let Some((rows, columns)) = boxes.pop() {
        let problem = Problem {
            profile: profile.part(rows.clone()),
            subject: &subject[columns.clone()],
            mode: Mode::Local,
            gaps,
        };
        let mut found = aligner.align(&problem)?;
        if found.score < least(&rows, &columns).max(1) {
            continue;
        }
        (found.query, found.subject) = (
            shifted(&found.query, rows.start),
            shifted(&found.subject, columns.start),
        );
        let around = [
            (rows.clone(), columns.start..found.subject.start),
            (rows.clone(), found.subject.end..columns.end),
            (rows.start..found.query.start, found.subject.clone()),
            (found.query.end..rows.end, found.subject.clone()),
        ];
        boxes.extend(
            around
                .into_iter()
                .filter(|(rows, columns)| !rows.is_empty() && !columns.is_empty()),
        );
        alignments.push(found);
    }
    Ok(alignments)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_length_takes_the_cutoff_of_a_slightly_shorter_one() {
        let cutoffs = LengthCutoffs::new(|length| length.min(1 << 30) as i32);
        for length in 1..5000 {
            let class = cutoffs.at(length) as usize;
            assert!(
                class <= length && 2 * length < 3 * class + 2,
                "{length} in {class}"
            );
        }
    }
}
