//! Linking: alignments of one pair that lie in a consistent order share one E-value, that of
//! their summed scores. The rules are BLAST+'s.

mod chains;
mod even;
#[cfg(test)]
mod tests;
mod tree;
mod uneven;

use crate::{Options, Program};
use karlin_stats::{Gumbel, SearchSpace, SumSpace};
use std::ops::Range;

/// Neighbours in a set may be this far apart, or overlap by this much, in aligned letters.
const GAP: i64 = 40;
const OVERLAP: i64 = 9;
/// The places at which a neighbour may start.
const WINDOW: i64 = GAP + OVERLAP + 1;

/// A strand or frame of the query that can be searched.
#[derive(Clone, Copy, Debug)]
pub struct QueryFrame {
    pub reverse: bool,
    pub length: usize,
    /// The law that gives its bits and E-values.
    pub law: Gumbel,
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
    /// Both in stored letters: bases, if the subject is translated.
    pub subject_length: usize,
    pub database_letters: u64,
    /// Scores are in units of 1/`scale`.
    pub scale: i32,
}

impl Linker<'_> {
    /// Sets each member's `evalue` and `linked`, and keeps their order.
    pub fn link(&self, members: &mut [Member]) {
        members.iter_mut().for_each(|member| member.linked = 1);
        let strands = |index: usize| {
            let member = &members[index];
            (self.frames[member.frame].reverse, member.subject_reverse)
        };
        let mut order: Vec<_> = (0..members.len())
            .map(|index| (strands(index), index))
            .collect();
        order.sort_unstable();
        for group in order.chunk_by(|a, b| a.0 == b.0) {
            let group = group.iter().map(|&(_, index)| index).collect();
            match self.longest_intron() {
                Some(intron) => uneven::link(self, intron, members, group),
                None => even::link(self, members, group),
            }
        }
    }

    fn program(&self) -> Program {
        self.options.task.program()
    }

    /// In codons, where only one side is translated and so may have introns.
    fn longest_intron(&self) -> Option<i64> {
        let codons = match self.options.max_intron_length {
            0 if self.options.gapped => GAP,
            bases => (bases.min(i32::MAX as usize) as i64 - 2) / 3,
        };
        let one_side = matches!(self.program(), Program::Blastx | Program::Tblastn);
        (one_side && codons > 0).then_some(codons)
    }

    /// λS − ln K.
    fn nats(&self, member: &Member) -> f64 {
        let law = &self.frames[member.frame].law;
        law.lambda * f64::from(member.score) / f64::from(self.scale) - libm::log(law.k)
    }

    /// The subject loses the query's length adjustment divided by `margin_divisor`.
    fn sum_space(&self, frame: usize, margin_divisor: u64) -> SumSpace {
        let QueryFrame { length, space, .. } = self.frames[frame];
        let effective = |length: u64, margin: u64| length.saturating_sub(margin).max(1) as f64;
        let subject_length = self.subject_length as u64 / self.program().subject_step();
        SumSpace {
            pair_cells: effective(length as u64, space.length_adjustment)
                * effective(subject_length, space.length_adjustment / margin_divisor),
            search_cells: space.cells as f64,
            decay: decay(self.options),
        }
    }
}

/// The prior weight of linked sets falls by this factor with each further member.
pub(crate) fn decay(options: &Options) -> f64 {
    if options.gapped && options.program() != Program::Blastn {
        0.1
    } else {
        0.5
    }
}
