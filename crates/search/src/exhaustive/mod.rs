//! DOC

pub mod exact;
pub mod hybrid;
pub mod length_cutoffs;


