//! Sequences as the Python files hand them over.

use karlin::Input;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use std::path::PathBuf;

/// Bytes are the text of a file; a string is a path.
#[derive(FromPyObject)]
pub enum Given {
    Text(PyBackedBytes),
    Path(PathBuf),
    Several(Vec<Given>),
}

impl From<Given> for Input {
    fn from(given: Given) -> Self {
        match given {
            Given::Text(text) => Self::Text(text.to_vec()),
            Given::Path(path) => Self::Path(path),
            Given::Several(all) => Self::Several(all.into_iter().map(Self::from).collect()),
        }
    }
}
