//! Sum statistics (Karlin and Altschul 1993): HSPs of one pair that lie in a consistent order share
//! one E-value, that of their summed scores. The rules are BLAST+'s.

pub mod chains;
pub mod even;
pub mod kd_tree;
pub mod linker;
#[cfg(test)]
mod tests;
pub mod uneven;

use linker::{Linker, Member};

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
}
