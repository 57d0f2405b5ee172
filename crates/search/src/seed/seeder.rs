//! What the pipeline asks of every way to find ungapped HSPs.

use crate::pair::UngappedHsp;
use crate::prepare::block::Block;
use crate::runtime::stages::Stages;
use std::ops::Range;

/// How ungapped HSPs are found. A seeder is built for one batch, and shared by all threads.
pub(crate) trait Seeder: Sync {
    /// How many stored letters of the database a block should hold.
    fn block_size(&self) -> usize;

    /// Every HSP between the batch and the block, in any order. Long subjects are shared out among
    /// threads here.
    fn ungapped_hsps(&self, block: &Block, stages: &Stages) -> Vec<UngappedHsp>;

    /// The same, but a seeder whose blocks may have any number of HSPs gives up past about `most`.
    fn at_most(&self, _most: usize, block: &Block, stages: &Stages) -> Option<Vec<UngappedHsp>> {
        Some(self.ungapped_hsps(block, stages))
    }

    /// Whether [`Self::screen`] can tell anything.
    fn can_screen(&self) -> bool {
        false
    }

    /// Scans many subjects as one string, as they are stored, and returns stretches of bytes such that every
    /// subject with an HSP touches one. It gives up where there would be over `most` of them.
    fn screen(&self, _stored: &[u8], _most: usize) -> Option<Vec<Range<usize>>> {
        None
    }
}
