//! What the pipeline asks of every way to extend HSPs with gaps.

use crate::pair::{Alignment, Pair};

/// Fewer pairs at once take longer to bound than to align.
pub(crate) const FEWEST_BOUNDED: usize = 4;

/// A loose bound is asked of every pair, and a close one of those that it leaves in doubt.
#[derive(Clone, Copy)]
pub(crate) enum Precision {
    Loose,
    Close,
}

/// How the HSPs of one alphabet are extended.
pub(crate) trait GappedExtension: Sync {
    /// A thread's scratch memory.
    type Worker: Send;

    fn worker(&self) -> Self::Worker;

    /// The preliminary HSPs of a pair, best first.
    fn preliminaries(&self, pair: &Pair, worker: &mut Self::Worker) -> Vec<Alignment>
    where
        Self: Sized,
    {
        super::best_first::extend_score_only(self, pair, worker)
    }

    /// Extends an HSP with gaps, for its score and ends alone.
    fn score_only(&self, pair: &Pair, hsp: &mut Alignment, worker: &mut Self::Worker);

    /// Turns a pair's preliminary HSPs, best first, into its final alignments with their paths.
    /// [`super::best_first::trace_each`] is the usual way.
    fn trace(
        &self,
        pair: &Pair,
        preliminaries: Vec<Alignment>,
        worker: &mut Self::Worker,
    ) -> Vec<Alignment>;

    /// Whether the query plays the subject's part, as against profiles. Each of its frames is then
    /// extended on its own, and ties go by the place in the query.
    fn is_mirrored(&self) -> bool {
        false
    }

    /// Whether no traced alignment scores more than the best of the pair's preliminary HSPs.
    fn never_gains_in_traceback(&self) -> bool {
        false
    }

    /// Whether [`Self::bounds`] is worth asking.
    fn has_bounds(&self) -> bool {
        false
    }

    /// For pairs of one query, a score that none of their reported alignments exceeds, where one
    /// can be proven quickly. A bound of 0 means that the pair reports nothing that scores `wanted`.
    fn bounds(
        &self,
        pairs: &[Pair],
        _: Precision,
        _wanted: i32,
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
