//! `karlin._native`: the library's calls as jobs that run outside the interpreter's lock.
//!
//! The Python files beside this crate give them their arguments and types.

mod job;
mod tools;

use job::{Item, Job, exception};
use karlin::settings::{Scope, TABLE};
use karlin::{Hit, Input, Settings};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyTuple;
use std::ffi::OsString;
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
            let sink = |hits| send(Item::Hits(hits));
            let task = database.stream(queries, settings, watch, sink)?;
            send(Item::Task(task))
        })
    }
}

#[pyfunction]
fn open(target: Given, keywords: Keywords) -> PyResult<Job> {
    let (target, settings) = (Input::from(target), settings(keywords)?);
    Job::start(move |watch, send| {
        let database = karlin::Database::open_with(target, settings, watch)?;
        send(Item::Database(database))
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

/// In the order of the fields of the Python class `Hit`.
fn fields(py: Python<'_>, hit: Hit) -> PyResult<Bound<'_, PyTuple>> {
    macro_rules! tuple {
        ($($field:ident)*) => {{
            let Hit { $($field),* } = hit;
            PyTuple::new(py, [$(pyo3::IntoPyObjectExt::into_bound_py_any($field, py)?),*])
        }};
    }
    tuple!(
        qaccver saccver pident length mismatch gapopen qstart qend sstart send evalue bitscore
        score nident positive gaps qlen slen qcovs scovs qframe sframe staxid stitle qseq sseq
    )
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<Database>()?;
    module.add_class::<Job>()?;
    module.add_function(wrap_pyfunction!(open, module)?)?;
    module.add_function(wrap_pyfunction!(opening_keywords, module)?)?;
    module.add_function(wrap_pyfunction!(tools::align, module)?)?;
    module.add_function(wrap_pyfunction!(tools::stats, module)?)?;
    module.add_function(wrap_pyfunction!(tools::seeds, module)?)?;
    module.add_function(wrap_pyfunction!(tools::matrix, module)?)?;
    module.add_function(wrap_pyfunction!(tools::train, module)?)?;
    module.add_function(wrap_pyfunction!(main, module)?)
}
