//! Searches, into hits or into a report, and the reports of stored results.

use crate::databases::Database;
use crate::given::Given;
use crate::hits;
use crate::job::{Job, exception};
use karlin::settings::{Scope, TABLE};
use karlin::{Error, Format, Input, Request, Settings, Summary, Table, Watch};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

/// The names of settings, each with its value as text.
pub type Keywords = Vec<(String, OsString)>;

pub fn settings(keywords: Keywords) -> PyResult<Settings> {
    let mut settings = Settings::default();
    for (name, value) in keywords {
        settings.set(&name, value).map_err(exception)?;
    }
    match settings.stages {
        true => Err(exception(Error::input("-stages is for the command line"))),
        false => Ok(settings),
    }
}

/// As for the `karlin` command, `html` alone asks for the interactive page.
fn report_settings(keywords: Keywords) -> PyResult<Settings> {
    let mut settings = settings(keywords)?;
    if settings.html {
        settings.outfmt.get_or_insert(Format::Page);
    }
    Ok(settings)
}

fn warn_of_notes(settings: &Settings, watch: &Watch) {
    settings.report_notes().iter().for_each(|it| watch.warn(it));
}

fn warn_of_cut(summary: Summary, watch: &Watch) {
    summary.note_of_cut.inspect(|note| watch.warn(note));
}

fn request(database: &Database, queries: Option<Given>, settings: Settings) -> PyResult<Request> {
    let request = database.0.request(queries.map(Input::from), settings);
    request.map_err(exception)
}

/// The keywords that opening a target takes, and those that its searches take as well.
#[pyfunction]
pub fn opening_keywords() -> [Vec<&'static str>; 2] {
    [Scope::Opening, Scope::Reading].map(|scope| {
        let settings = TABLE.iter().filter(|setting| setting.scope == scope);
        settings.map(|setting| setting.name).collect()
    })
}

/// Yields the program, the task and the names of the fields, and then lists of hits, each with the
/// ids of the queries that converged. Without `fields`, the hits have the `usual` ones. `hit_type`
/// gives the class of the hits from the names of their fields.
#[pyfunction]
pub fn search(
    database: &Database,
    queries: Option<Given>,
    fields: Option<Vec<String>>,
    usual: Vec<String>,
    hit_type: Py<PyAny>,
    reciprocal: bool,
    keywords: Keywords,
) -> PyResult<Job> {
    let request = Request {
        reciprocal,
        ..request(database, queries, settings(keywords)?)?
    };
    let hit_type = Arc::new(hit_type);
    Job::start(move |watch, send| {
        let search = request.prepare(watch)?;
        let round = search.is_in_rounds().then(|| "round".into());
        let fields = fields.unwrap_or_else(|| usual.into_iter().chain(round).collect());
        let table = Table::new(6, fields.iter().map(String::as_str))?;
        let names: Arc<[_]> = table.names().collect();
        let head = (
            search.program(),
            search.choice().task.name(),
            names.to_vec(),
        );
        send(Box::new(move |py| head.into_py_any(py)))?;
        let sink = |rows| {
            let (hit_type, names) = (hit_type.clone(), names.clone());
            send(Box::new(move |py| {
                hits::make(hit_type.bind(py), &names, rows)?.into_py_any(py)
            }))
        };
        warn_of_cut(search.rows(&table, sink)?, watch);
        Ok(())
    })
}

/// Some formats quote `call` as their command line.
#[pyfunction]
pub fn report(
    database: &Database,
    queries: Option<Given>,
    call: String,
    keywords: Keywords,
) -> PyResult<Job> {
    let request = request(database, queries, report_settings(keywords)?)?;
    Job::start(move |watch, _| {
        warn_of_notes(&request.settings, watch);
        warn_of_cut(request.prepare(watch)?.write_report(call)?, watch);
        Ok(())
    })
}

#[pyfunction]
pub fn reformat(archive: PathBuf, keywords: Keywords) -> PyResult<Job> {
    let settings = report_settings(keywords)?;
    Job::start(move |watch, _| {
        warn_of_notes(&settings, watch);
        karlin::reformat(&archive, &settings)
    })
}

#[pyfunction]
pub fn merge(shards: Vec<PathBuf>, keywords: Keywords) -> PyResult<Job> {
    let settings = report_settings(keywords)?;
    Job::start(move |watch, _| {
        warn_of_notes(&settings, watch);
        karlin::merge(&shards, &settings)
    })
}
