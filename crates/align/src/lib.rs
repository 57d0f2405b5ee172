//! Dynamic programming: a plain reference and a vector kernel for each recurrence.

pub mod greedy;
mod lanes;
mod path;
#[cfg(test)]
mod samples;
pub mod xdrop;

pub use path::{Column, Path, Run};
