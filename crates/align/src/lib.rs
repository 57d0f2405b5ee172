//! Dynamic programming: a plain reference and a vector kernel for each recurrence.

pub mod greedy;
mod lanes;
pub mod optimal;
mod path;
#[cfg(test)]
mod samples;
mod streams;
pub mod xdrop;

pub use path::{Column, Path, Run};
