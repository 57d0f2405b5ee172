//! The engines without word hits, which align the query with every subject. Each scans a block for
//! the subjects that may be significant, and aligns those; the later stages are the usual ones.

pub mod exact;
pub mod hybrid;
pub mod length_cutoffs;
