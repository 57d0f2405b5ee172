//! DOC

use crate::prepare::block::{Block};
use crate::pair::{Seed};
use crate::runtime::stages::{Stages};

/// How seeds are found. Like a [`Method`], it is built for a batch, and shared by all threads.
pub(crate) trait Seeding: Sync {
    /// How many stored letters of the database a block should hold.
    fn block_size(&self) -> usize;

    /// Every seed between the batch and the block, in any order. Long subjects are shared out
    /// among threads here.
    fn seeds(&self, block: &Block, stages: &Stages) -> Vec<Seed>;
}

