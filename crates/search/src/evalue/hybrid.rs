//! The E-values of a hybrid search: the chance of a score in one pair, times the number of pairs.

use crate::pair::{Alignment, Pair};
use crate::prepare::batch::Batch;
use karlin_stats::forward::{ForwardTail, with_domain};

/// Raw scores are in hundredths of a nat.
pub(crate) const UNITS_PER_NAT: f64 = 100.0;

/// What a context's scores are, and how they fall by chance.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Statistics {
    /// The sum of the paths that end in the best cell, with the query's
    /// [offset](karlin_stats::reference::Reference::hybrid_offset).
    Peak(f64),
    /// The score of a domain of a profile HMM.
    Forward(ForwardTail),
}

impl Statistics {
    /// How often a frame of this length reaches a score by chance.
    pub fn chance(self, nats: f64, length: usize) -> f64 {
        match self {
            Self::Peak(offset) => length as f64 * libm::exp(offset - nats),
            Self::Forward(tail) => tail.chance(nats),
        }
    }
}

pub(crate) fn units(nats: f64) -> i32 {
    (nats * UNITS_PER_NAT).round() as i32
}

/// How many pairs a pair stands for, given the letters of its subject's frame.
pub(crate) fn comparisons(batch: &Batch, length: usize) -> f64 {
    batch.totals.comparisons(batch.plan, length.max(1) as u64)
}

/// For a score between the context and the frame of `like`.
pub(crate) fn of_score(pair: &Pair, like: &Alignment, nats: f64) -> f64 {
    let context = pair.context(like);
    let length = pair.block.frames[like.subject_frame].range.len();
    let statistics = context
        .cutoffs
        .hybrid
        .expect("a hybrid search gives each context its own");
    comparisons(pair.batch, length) * statistics.chance(nats, length)
}

/// The alignments are best first. A domain of an HMM counts together with the weaker ones of its
/// frame, so that repeats support each other, and a chance match gains nothing from a true one.
pub(super) fn evaluate(pair: &Pair, alignments: &mut [Alignment]) {
    let mut weaker = [(0.0, 0); 6];
    for one in alignments.iter_mut().rev() {
        let own = f64::from(one.score) / UNITS_PER_NAT;
        let (sum, count) = &mut weaker[one.subject_frame % 6];
        (one.evalue, one.linked) = (of_score(pair, one, own + *sum), *count + 1);
        if let Some(Statistics::Forward(_)) = pair.context(one).cutoffs.hybrid {
            (*sum, *count) = (with_domain(*sum, own), *count + 1);
        }
    }
}
