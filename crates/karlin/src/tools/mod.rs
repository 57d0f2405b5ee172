//! Tools for alignments and their statistics.
//!
//! Each tool has a `Request`, whose fields are named as the flags of its command, and a typed
//! result. The work runs on the current rayon pool.

pub mod align;
mod answer;
pub mod matrix;
mod scheme;
pub mod seeds;
pub mod stats;
pub mod train;

pub use crate::check::Share;
pub use answer::Answer;
pub(crate) use answer::rounded;
pub use karlin_stats::simulate::Estimate;
pub use scheme::{MOLECULES, ScoringScheme};
