//! Format 11: all that a search found, to be turned into any other format later. The partial result
//! of `-shard` is an archive too.

mod check;
pub mod file;
pub mod merge;
