//! DOC

use crate::pair::{Alignment, Pair};

/// A loose bound is asked of every pair, and a close one of those that it leaves in doubt.
#[derive(Clone, Copy)]
pub(crate) enum Precision {
    Loose,
    Close,
}

/// How the seeds of one alphabet are extended.
pub(crate) trait Method: Sync {
    /// A thread's scratch memory.
    type Worker: Send;

    fn worker(&self) -> Self::Worker;

    /// Extends a seed with gaps, for its score and ends alone.
    fn sketch(&self, pair: &Pair, seed: &mut Alignment, worker: &mut Self::Worker);

    /// Turns a pair's sketches, best first, into its final alignments with their paths.
    /// [`crate::extend::trace_each`] is the usual way.
    fn trace(
        &self,
        pair: &Pair,
        sketches: Vec<Alignment>,
        worker: &mut Self::Worker,
    ) -> Vec<Alignment>;

    /// Whether [`Self::ceilings`] is worth asking.
    fn has_ceilings(&self) -> bool {
        false
    }

    /// For pairs of one query, a score that none of their reported alignments exceeds, where the
    /// method can prove one quickly. A pair with 0 has none.
    fn ceilings(
        &self,
        pairs: &[Pair],
        _: Precision,
        _worker: &mut Self::Worker,
    ) -> Vec<Option<i32>> {
        vec![None; pairs.len()]
    }

    /// How many units of a traced score make one of the matrix.
    fn scale(&self) -> i32 {
        1
    }

    /// An alignment inside a better one is dropped only if one of its ends is less than this many
    /// diagonals from the other's; None drops it anyway.
    fn separation(&self) -> Option<usize> {
        None
    }
}
