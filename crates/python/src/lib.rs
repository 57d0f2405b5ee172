//! `karlin._native`: the library's calls as jobs that run outside the interpreter's lock.
//!
//! The Python files beside this crate give them their arguments and types.

mod databases;
mod given;
mod hits;
mod job;
mod mask;
mod search;
mod sites;
mod tools;

use pyo3::prelude::*;
use std::ffi::OsString;

#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| karlin_cli::run_as_script(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    use super::databases::{Database, alias, build, check, open};
    #[pymodule_export]
    use super::hits::{columns, fields};
    #[pymodule_export]
    use super::mask::{mask, mk_counts};
    #[pymodule_export]
    use super::search::{merge, opening_keywords, reformat, report, search};
    #[pymodule_export]
    use super::sites::{pcr, site_counts, sites};
    #[pymodule_export]
    use super::tools::{align, matrix, seeds, stats, train};
    #[pymodule_export]
    use super::{job::Job, main};
}
