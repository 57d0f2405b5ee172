//! Dynamic programming: a plain reference and a vector kernel for each recurrence.

pub mod adaptive;
pub mod band;
pub mod frameshift;
pub mod greedy;
pub mod hybrid;
mod lanes;
pub mod optimal;
pub mod pair_hmm;
mod path;
#[cfg(test)]
mod samples;
mod scale;
mod streams;
pub mod xdrop;

pub use path::{Column, Path, Run};
