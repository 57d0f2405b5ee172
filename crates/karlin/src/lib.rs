//! Sequence search that stands in for NCBI BLAST+.
//!
//! This is the typed library under the `karlin` command and the Python package. It prints nothing.

pub use karlin_core::{Error, ErrorKind, Result};
