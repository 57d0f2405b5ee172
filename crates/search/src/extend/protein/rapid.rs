//! Gapped extension in the rapid tasks. Each HSP is extended once, with its path, in an
//! [adaptive band](karlin_align::adaptive). Its score can then only fall, by the correction for
//! composition, so nothing more is spent on a subject that cannot make its query's list.

use super::bias::BiasCorrection;
use crate::extend::best_first::drop_covered;
use crate::extend::gapped::GappedExtension;
use crate::hsp::Rescoring;
use crate::pair::{Alignment, Pair};
use crate::plan::Plan;
use crate::plan::options::Composition;
use crate::prepare::batch::Batch;
use crate::tuning;
use karlin_align::xdrop::{Direction, Reach};
use karlin_align::{Column, Path, adaptive, xdrop};
use karlin_core::alphabet::CODES;
use std::f64::consts::LN_2;
use std::hint::select_unpredictable;

pub(crate) struct RapidExtension<'a> {
    plan: &'a Plan,
    /// None where the scores are too large for the band. X-drop extension then takes its place.
    scores: Option<adaptive::Scores>,
    correction: Option<BiasCorrection>,
    /// The score of the part at each end of an ungapped HSP that is aligned again.
    loose_end: i32,
    /// The most that each letter of a query can score.
    peaks: [i16; CODES],
}

pub(crate) struct Worker {
    banded: adaptive::Extender,
    full: xdrop::Extender,
    /// The columns of each half, from its far end inwards.
    halves: [Path; 2],
}

impl<'a> RapidExtension<'a> {
    pub fn new(batch: &'a Batch) -> Self {
        let plan = batch.plan;
        let xdrop = (batch.contexts.first()).map_or(0, |context| context.cutoffs.xdrop_final);
        let deducts = plan.options.composition == Composition::Deduct;
        Self {
            plan,
            scores: adaptive::Scores::new(&plan.matrix, plan.gaps, xdrop),
            correction: deducts.then(|| BiasCorrection::new(plan)),
            peaks: plan
                .matrix
                .rows
                .map(|row| row.into_iter().fold(0, i16::max)),
            loose_end: (tuning::RAPID_LOOSE_END_BITS.get() * LN_2 / plan.scheme.ideal.lambda)
                as i32,
        }
    }

    /// Cuts an ungapped HSP down to the part that a gapped alignment all but surely keeps.
    fn cut_to_core(&self, pair: &Pair, hsp: &mut Alignment) {
        let (profile, subject) = pair.sides(hsp);
        let (first, other) = hsp.start();
        let score = |offset: usize| profile.score(first + offset, subject[other + offset]);
        let (mut start, mut end) = (0, hsp.query.len());
        let (mut before, mut after) = (0, 0);
        let loose_end = self.loose_end.min(hsp.score / 2);
        while before < loose_end && start + 1 < end {
            (before, start) = (before + score(start), start + 1);
        }
        while after < loose_end && start + 1 < end {
            (after, end) = (after + score(end - 1), end - 1);
        }
        (hsp.query, hsp.subject) = (first + start..first + end, other + start..other + end);
        hsp.score -= before + after;
    }

    /// The extension over the last few letters of a query, if no gap can pay for itself there.
    fn without_gaps(
        &self,
        (query, subject): (&[u8], &[u8]),
        origin: (usize, usize),
        way: Direction,
    ) -> Option<Reach> {
        const FEW: usize = 12;
        let (letters, others) = match way {
            Direction::Left => origin,
            Direction::Right => (query.len() - origin.0, subject.len() - origin.1),
        };
        if letters > FEW.min(others) {
            return None;
        }
        let (mut best, mut sum, mut most) = (Reach::default(), 0, 0);
        for length in 1..=letters {
            let (a, b) = match way {
                Direction::Left => (query[origin.0 - length], subject[origin.1 - length]),
                Direction::Right => (query[origin.0 + length - 1], subject[origin.1 + length - 1]),
            };
            let (a, b) = (usize::from(a) % CODES, usize::from(b) % CODES);
            sum += i32::from(self.plan.matrix.rows[a][b]);
            most += i32::from(self.peaks[a]);
            best.query = select_unpredictable(sum > best.score, length, best.query);
            best.score = best.score.max(sum);
        }
        best.subject = best.query;
        (most - self.plan.gaps.open - self.plan.gaps.extend <= best.score).then_some(best)
    }

    /// Extends a core in one direction, and leaves the columns with the worker.
    fn half(&self, pair: &Pair, core: &Alignment, way: Direction, worker: &mut Worker) -> Reach {
        let (profile, subject) = pair.sides(core);
        let (origin, path) = match way {
            Direction::Left => (core.start(), &mut worker.halves[0]),
            Direction::Right => (core.end(), &mut worker.halves[1]),
        };
        path.clear();
        let sides = (profile.letters, subject);
        if let Some(reach) = self.without_gaps(sides, origin, way) {
            path.push(Column::Pair, reach.query);
            return reach;
        }
        let banded = |scores| worker.banded.trace_half(scores, sides, origin, way, path);
        self.scores.as_ref().and_then(banded).unwrap_or_else(|| {
            let (gaps, xdrop) = (self.plan.gaps, pair.context(core).cutoffs.xdrop_final);
            let reach;
            (reach, *path) = (worker.full).trace_half(profile, subject, origin, way, gaps, xdrop);
            if way == Direction::Right {
                path.reverse();
            }
            reach
        })
    }
}

impl GappedExtension for RapidExtension<'_> {
    type Worker = Worker;

    fn worker(&self) -> Worker {
        Worker {
            banded: adaptive::Extender::new(self.plan.level),
            full: xdrop::Extender::new(self.plan.level),
            halves: Default::default(),
        }
    }

    fn never_gains_in_traceback(&self) -> bool {
        true
    }

    fn score_only(&self, pair: &Pair, hsp: &mut Alignment, worker: &mut Worker) {
        self.cut_to_core(pair, hsp);
        let left = self.half(pair, hsp, Direction::Left, worker);
        let right = self.half(pair, hsp, Direction::Right, worker);
        hsp.score += left.score + right.score;
        if hsp.score >= pair.context(hsp).cutoffs.gapped {
            hsp.path.extend(worker.halves[0].runs().iter().copied());
            hsp.path.push(Column::Pair, hsp.query.len());
            (hsp.path).extend(worker.halves[1].runs().iter().rev().copied());
        }
        hsp.query = hsp.query.start - left.query..hsp.query.end + right.query;
        hsp.subject = hsp.subject.start - left.subject..hsp.subject.end + right.subject;
    }

    fn trace(&self, pair: &Pair, mut found: Vec<Alignment>, _: &mut Worker) -> Vec<Alignment> {
        if found.len() > 1 {
            found = drop_covered(pair, found, None);
        }
        let Some(correction) = &self.correction else {
            return found;
        };
        found.retain_mut(|alignment| {
            let (profile, subject) = pair.sides(alignment);
            let query = &profile.letters[alignment.query.clone()];
            alignment.score -= correction.deduction(query, &subject[alignment.subject.clone()]);
            alignment.rescoring = Rescoring::Rescaled;
            alignment.score > 0
        });
        found
    }
}
