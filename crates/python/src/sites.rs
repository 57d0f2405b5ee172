//! The sites of short queries, and the products of primers.

use crate::databases::Database;
use crate::given::Given;
use crate::hits;
use crate::job::{Job, exception};
use crate::search::{Keywords, settings};
use karlin::pcr::{Coverage, Product};
use karlin::settings::values::{boolean, count, real, word};
use karlin::sites::{Count, pam_side};
use karlin::{Error, Settings, Table, Target};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use std::sync::Arc;

/// A target that is not yet open is left to the request, which knows the molecule to prefer.
#[derive(FromPyObject)]
pub enum Searched {
    Open(Py<Database>),
    Named(Given),
}

impl From<Searched> for Target {
    fn from(searched: Searched) -> Self {
        match searched {
            Searched::Open(database) => Self::Open(database.get().0.clone()),
            Searched::Named(given) => Self::Input(given.into()),
        }
    }
}

/// Takes the keyword of this name out, and reads its value.
fn take<T>(
    keywords: &mut Keywords,
    name: &str,
    read: fn(&str) -> Result<T, &'static str>,
) -> PyResult<Option<T>> {
    let Some(index) = keywords.iter().position(|keyword| keyword.0 == name) else {
        return Ok(None);
    };
    let value = keywords.remove(index).1;
    let fault = |cause| {
        exception(Error::input(format!(
            "-{name} '{}': {cause}",
            value.display()
        )))
    };
    read(&value.to_string_lossy()).map(Some).map_err(fault)
}

/// The keywords that are left are settings. Nothing is written, so `out` is none of them.
fn others(keywords: Keywords) -> PyResult<Settings> {
    let settings = settings(keywords)?;
    match settings.out {
        Some(_) => Err(exception(Error::input("-out is for the command line"))),
        None => Ok(settings),
    }
}

/// `tuples!(py, rows, Type: a b)` makes a list with a tuple of these fields for each row.
macro_rules! tuples {
    ($py:ident, $rows:ident, $type:ident: $($field:ident)*) => {{
        let tuple = |$type { $($field),* }| PyTuple::new($py, [$($field.into_bound_py_any($py)?),*]);
        $rows.into_iter().map(tuple).collect::<PyResult<Vec<_>>>()?.into_py_any($py)
    }};
}

fn site_request(
    target: Searched,
    queries: Given,
    mut keywords: Keywords,
) -> PyResult<karlin::sites::Request> {
    let given = &mut keywords;
    Ok(karlin::sites::Request {
        queries: Some(queries.into()),
        target: Some(target.into()),
        mismatches: take(given, "mismatches", count)?.unwrap_or(0),
        gaps: take(given, "gaps", count)?.unwrap_or(0),
        pam: take(given, "pam", word)?,
        pam_side: take(given, "pam_side", pam_side)?,
        exact_3prime: take(given, "exact_3prime", count)?.unwrap_or(0),
        equate_il: take(given, "equate_il", boolean)?.unwrap_or(false),
        max_expected: take(given, "max_expected", real)?,
        settings: others(keywords)?,
    })
}

/// Yields the names of the fields, and then lists of hits as `search` does.
#[pyfunction]
pub fn sites(
    target: Searched,
    queries: Given,
    fields: Option<Vec<String>>,
    hit_type: Py<PyAny>,
    keywords: Keywords,
) -> PyResult<Job> {
    let (request, hit_type) = (site_request(target, queries, keywords)?, Arc::new(hit_type));
    Job::start(move |watch, send| {
        let sites = request.prepare(watch)?;
        let fields = fields.map_or_else(|| sites.usual_fields(), |fields| fields.join(" "));
        let table = Table::new(6, fields.split_whitespace())?;
        let names: Arc<[_]> = table.names().collect();
        let head = names.to_vec();
        send(Box::new(move |py| head.into_py_any(py)))?;
        sites.rows(&table, |rows| {
            let (hit_type, names) = (hit_type.clone(), names.clone());
            send(Box::new(move |py| {
                hits::make(hit_type.bind(py), &names, rows)?.into_py_any(py)
            }))
        })
    })
}

#[pyfunction]
pub fn site_counts(target: Searched, queries: Given, keywords: Keywords) -> PyResult<Job> {
    let request = site_request(target, queries, keywords)?;
    Job::start(move |watch, send| {
        let counts = request.prepare(watch)?.counts()?;
        send(Box::new(
            |py| tuples!(py, counts, Count: qaccver mismatch gaps sites expected),
        ))
    })
}

/// Yields the products, or with `summary` the coverage.
#[pyfunction]
pub fn pcr(
    target: Searched,
    pairs: Option<Given>,
    summary: bool,
    mut keywords: Keywords,
) -> PyResult<Job> {
    let given = &mut keywords;
    let request = karlin::pcr::Request {
        pairs: pairs.map(Into::into),
        target: Some(target.into()),
        forward: take(given, "forward", word)?,
        reverse: take(given, "reverse", word)?,
        mismatches: take(given, "mismatches", count)?.unwrap_or(0),
        exact_3prime: take(given, "exact_3prime", count)?.unwrap_or(0),
        min_length: take(given, "min_length", count)?,
        max_length: take(given, "max_length", count)?,
        circular: take(given, "circular", boolean)?.unwrap_or(false),
        trim_primers: take(given, "trim_primers", boolean)?.unwrap_or(false),
        monovalent: take(given, "monovalent", real)?,
        divalent: take(given, "divalent", real)?,
        primer_conc: take(given, "primer_conc", real)?,
        max_expected: take(given, "max_expected", real)?,
        settings: others(keywords)?,
    };
    Job::start(move |watch, send| {
        let pcr = request.prepare(watch)?;
        if summary {
            let rows = pcr.coverage()?;
            return send(Box::new(
                |py| tuples!(py, rows, Coverage: qaccver staxid ssciname sequences amplified products),
            ));
        }
        let rows = pcr.products()?;
        send(Box::new(|py| {
            tuples!(py, rows, Product: qaccver saccver sstart send sstrand length primers fmismatch rmismatch
                ftm rtm staxid stitle sseq)
        }))
    })
}
