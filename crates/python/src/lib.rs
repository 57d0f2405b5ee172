//! `karlin._native`: the library's calls as jobs that run outside the interpreter's lock.
//!
//! The Python files beside this crate give them their arguments and types.

mod given;
mod job;
mod tools;

use given::Given;
use job::{Job, exception};
use karlin::settings::{Scope, TABLE};
use karlin::{Hit, Input, Settings};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use std::ffi::OsString;

/// The names of settings, each with its value as text.
type Keywords = Vec<(String, OsString)>;

fn settings(keywords: Keywords) -> PyResult<Settings> {
    let mut settings = Settings::default();
    for (name, value) in keywords {
        settings.set(&name, value).map_err(exception)?;
    }
    Ok(settings)
}

#[pyclass(frozen, module = "karlin._native")]
struct Database(karlin::Database);

#[pymethods]
impl Database {
    #[getter]
    fn is_protein(&self) -> bool {
        self.0.molecule() == karlin::Molecule::Protein
    }

    #[getter]
    fn title(&self) -> &str {
        self.0.title()
    }

    #[getter]
    fn sequences(&self) -> u64 {
        self.0.sequence_count()
    }

    #[getter]
    fn letters(&self) -> u64 {
        self.0.letter_count()
    }

    fn search(&self, queries: Given, keywords: Keywords) -> PyResult<Job> {
        let settings = settings(keywords)?;
        let (database, queries) = (self.0.clone(), Input::from(queries));
        Job::start(move |watch, send| {
            let sink = |hits| send(Box::new(|py| rows(py, hits)));
            let task = database.stream(queries, settings, watch, sink)?;
            let names = (task.program().name(), task.name());
            send(Box::new(move |py| names.into_py_any(py)))
        })
    }
}

#[pyfunction]
fn open(target: Given, keywords: Keywords) -> PyResult<Job> {
    let (target, settings) = (Input::from(target), settings(keywords)?);
    Job::start(move |watch, send| {
        let database = karlin::Database::open_with(target, settings, watch)?;
        send(Box::new(|py| Database(database).into_py_any(py)))
    })
}

/// The keywords that opening a target takes, and those that its searches take as well.
#[pyfunction]
fn opening_keywords() -> [Vec<&'static str>; 2] {
    [Scope::Opening, Scope::Reading].map(|scope| {
        let settings = TABLE.iter().filter(|setting| setting.scope == scope);
        settings.map(|setting| setting.name).collect()
    })
}

#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| karlin_cli::run_as_script(arguments))
}

fn rows(py: Python<'_>, hits: Vec<Hit>) -> PyResult<Py<PyAny>> {
    let rows = hits.into_iter().map(|hit| fields(py, hit));
    rows.collect::<PyResult<Vec<_>>>()?.into_py_any(py)
}

/// In the order of the fields of the Python class `Hit`.
fn fields(py: Python<'_>, hit: Hit) -> PyResult<Bound<'_, PyTuple>> {
    macro_rules! tuple {
        ($($field:ident)*) => {{
            let Hit { $($field),* } = hit;
            PyTuple::new(py, [$($field.into_bound_py_any(py)?),*])
        }};
    }
    tuple!(
        qaccver saccver pident length mismatch gapopen qstart qend sstart send evalue bitscore
        score nident positive gaps qlen slen qcovs scovs qframe sframe staxid stitle qseq sseq
    )
}

#[pymodule]
mod _native {
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    use super::tools::{align, matrix, seeds, stats, train};
    #[pymodule_export]
    use super::{Database, Job, main, open, opening_keywords};
}
