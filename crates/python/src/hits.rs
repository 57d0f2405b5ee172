//! Rows as Python's named tuples, and those as columns for pandas. There may be millions.

use karlin::{Kind, Rows, Value};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyList, PyTuple};

/// The name of every field, its meaning, and its type in pandas.
#[pyfunction]
pub fn fields() -> Vec<(&'static str, &'static str, &'static str)> {
    let dtype = |kind| match kind {
        Kind::Text => "str",
        Kind::Integer => "int64",
        Kind::OptionalInteger => "Int64",
        Kind::Real => "float64",
    };
    let describe = |(name, meaning, kind)| (name, meaning, dtype(kind));
    karlin::fields().map(describe).collect()
}

/// The hits of `rows`, and the ids of the queries that converged.
pub fn make<'py>(
    hit_type: &Bound<'py, PyAny>,
    names: &[&str],
    rows: Vec<Rows>,
) -> PyResult<(Vec<Bound<'py, PyAny>>, Vec<String>)> {
    let py = hit_type.py();
    let class = hit_type.call1((PyTuple::new(py, names)?,))?;
    let new = py.get_type::<PyTuple>().getattr("__new__")?;
    // A cell that equals the one above it shares its object, as most ids and lengths do.
    let mut row = vec![(Value::Missing, py.None().into_bound(py)); names.len()];
    let (mut hits, mut cells) = (Vec::new(), rows.iter().flat_map(Rows::cells).peekable());
    while cells.peek().is_some() {
        for ((above, object), cell) in row.iter_mut().zip(&mut cells) {
            if *above != cell {
                (*above, *object) = (cell, to_python(py, cell)?);
            }
        }
        let hit = new.call1((&class, PyTuple::new(py, row.iter().map(|cell| &cell.1))?))?;
        #[allow(unsafe_code)]
        // SAFETY: The hit is a live tuple, and holds only numbers and text. So it can be part of no
        // cycle, and the garbage collector need not walk millions of them again and again.
        unsafe {
            pyo3::ffi::PyObject_GC_UnTrack(hit.as_ptr().cast());
        }
        hits.push(hit);
    }
    let converged = rows.iter().filter_map(|rows| rows.converged.clone());
    Ok((hits, converged.collect()))
}

fn to_python<'py>(py: Python<'py>, cell: Value<&str>) -> PyResult<Bound<'py, PyAny>> {
    match cell {
        Value::Missing => Ok(py.None().into_bound(py)),
        Value::Integer(number) => number.into_bound_py_any(py),
        Value::Real(number) => number.into_bound_py_any(py),
        Value::Text(text) => text.into_bound_py_any(py),
    }
}

enum Column<'py> {
    Integers(Vec<u8>),
    Reals(Vec<u8>),
    Objects(Vec<Bound<'py, PyAny>>),
}

/// For each field, the bytes of its numbers if its type is one of NumPy's, and else a list.
#[pyfunction]
pub fn columns<'py>(
    hits: &Bound<'py, PyList>,
    dtypes: Vec<String>,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let (py, count) = (hits.py(), hits.len());
    let empty = |dtype: &String| match dtype.as_str() {
        "int64" => Column::Integers(Vec::with_capacity(8 * count)),
        "float64" => Column::Reals(Vec::with_capacity(8 * count)),
        _ => Column::Objects(Vec::with_capacity(count)),
    };
    let mut columns = Vec::from_iter(dtypes.iter().map(empty));
    for hit in hits {
        let cells = hit.cast::<PyTuple>()?.iter_borrowed();
        if cells.len() != columns.len() {
            return Err(PyValueError::new_err("the hits differ in their fields"));
        }
        for (column, cell) in columns.iter_mut().zip(cells) {
            match column {
                Column::Integers(bytes) => bytes.extend(cell.extract::<i64>()?.to_ne_bytes()),
                Column::Reals(bytes) => bytes.extend(cell.extract::<f64>()?.to_ne_bytes()),
                Column::Objects(objects) => objects.push(cell.to_owned()),
            }
        }
    }
    let finish = |column| match column {
        Column::Integers(bytes) | Column::Reals(bytes) => {
            Ok(PyByteArray::new(py, &bytes).into_any())
        }
        Column::Objects(objects) => objects.into_bound_py_any(py),
    };
    columns.into_iter().map(finish).collect()
}
