//! Filters each subject's HSPs, ranks the subjects, and keeps the best. Every
//! engine's rows come through here.

pub mod candidates;
pub mod culling;
pub mod filter;
pub mod gathering;
pub mod identity;
pub mod loci;
pub mod overlaps;
pub mod shortlist;
