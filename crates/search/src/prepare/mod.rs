//! Queries become a *batch* of *contexts*, one for each strand or frame, with
//! their masks and cutoffs. Subjects are decoded into *blocks* of frames.

pub mod batch;
pub mod block;
pub mod cutoffs;
pub mod frames;
pub mod packed;
