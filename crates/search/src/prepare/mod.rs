//! DOC

pub mod batch;
pub mod block;
pub mod cutoffs;
pub mod frames;
pub mod packed;


