//! Dynamic programming: a plain reference and a vector kernel for each recurrence.

pub mod greedy;
mod path;
pub mod xdrop;

pub use path::{Column, Path, Run};
