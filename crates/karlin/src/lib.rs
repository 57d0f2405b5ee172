//! Sequence search that stands in for NCBI BLAST+.
//!
//! This is the typed library under the `karlin` command and the Python package. It prints nothing.

pub mod choose;
pub mod databases;
mod input;
pub mod output;
mod queries;
mod scoring;
pub mod threads;
mod tools;
mod watch;

pub use input::{Input, Records, Unread};
pub use karlin_core::{Error, ErrorKind, Molecule, Result};
pub use queries::{Intake, QueryStream};
pub use scoring::{Scoring, matrix_file};
pub use tools::*;
pub use watch::Watch;
