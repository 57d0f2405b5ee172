//! What both ways of linking share: the HSPs, their frames, and the search space of a linked set.

use crate::plan::options::Options;
use crate::plan::task::Program;
use karlin_stats::{Gumbel, SearchSpace, SumSpace};
use std::ops::Range;

/// Neighbours in a set may be this far apart, or overlap by this much, in aligned letters.
pub(super) const GAP: i64 = 40;
pub(super) const OVERLAP: i64 = 9;
/// How many positions a neighbour may start at.
pub(super) const WINDOW: i64 = GAP + OVERLAP + 1;

/// A strand or frame of the query that can be searched.
#[derive(Clone, Copy, Debug)]
pub struct QueryFrame {
    pub reverse: bool,
    pub length: usize,
    /// The Gumbel parameters that give its bits and E-values.
    pub gumbel: Gumbel,
    pub space: SearchSpace,
    /// The least score of an alignment without gaps that is kept.
    pub ungapped_cutoff: i32,
}

/// An alignment, in the letters of its frames.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// An index of [`Linker::frames`].
    pub frame: usize,
    pub subject_reverse: bool,
    pub query: Range<usize>,
    pub subject: Range<usize>,
    pub score: i32,
    /// Beforehand its own, divided by the prior weight of a set of one; afterwards its set's.
    pub evalue: f64,
    /// Afterwards, the size of its set.
    pub linked: u32,
}

/// Links the alignments of one query and one subject.
#[derive(Clone, Copy, Debug)]
pub struct Linker<'a> {
    pub options: &'a Options,
    pub frames: &'a [QueryFrame],
    /// This length and the next are in stored letters, which are bases if the subject is
    /// translated.
    pub subject_length: usize,
    pub database_letters: u64,
    /// Scores are in units of 1/`scale`.
    pub scale: i32,
}

impl Linker<'_> {
    pub(super) fn program(&self) -> Program {
        self.options.task.program()
    }

    /// The longest intron in codons. Only a search that translates one side has introns.
    pub(super) fn longest_intron(&self) -> Option<i64> {
        let codons = match self.options.max_intron_length {
            0 if self.options.gapped => GAP,
            bases => (bases.min(i32::MAX as usize) as i64 - 2) / 3,
        };
        let one_side = matches!(self.program(), Program::Blastx | Program::Tblastn);
        (one_side && codons > 0).then_some(codons)
    }

    /// λS − ln K.
    pub(super) fn nats(&self, member: &Member) -> f64 {
        let gumbel = &self.frames[member.frame].gumbel;
        gumbel.lambda * f64::from(member.score) / f64::from(self.scale) - libm::log(gumbel.k)
    }

    /// The subject loses the query's length adjustment divided by `margin_divisor`.
    pub(super) fn sum_space(&self, frame: usize, margin_divisor: u64) -> SumSpace {
        let QueryFrame { length, space, .. } = self.frames[frame];
        let effective = |length: u64, margin: u64| length.saturating_sub(margin).max(1) as f64;
        let subject_length = self.subject_length as u64 / self.program().subject_step();
        SumSpace {
            pair_cells: effective(length as u64, space.length_adjustment)
                * effective(subject_length, space.length_adjustment / margin_divisor),
            search_cells: space.cells as f64,
            decay: self.options.link_decay(),
        }
    }
}
