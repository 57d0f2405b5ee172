//! Optimal alignment with affine gaps (Needleman and Wunsch, Smith and Waterman, Gotoh).
//!
//! Of equal alignments, the one reported ends earliest in the query and then in the subject.
//! Read back from there, it takes a pair where it can, then a query letter against a gap.

mod aligner;
mod grid;
mod many;
mod plain;
mod problem;
#[cfg(test)]
mod tests;
mod tiles;
mod trace;

pub use aligner::Aligner;
pub use many::Subjects;
pub use plain::FullTable;
pub use problem::{Alignment, Mode, Problem};
