//! Work on a thread of its own, so that the caller's thread is free to notice Ctrl-C.

use karlin::{Error, ErrorKind, Result, Watch};
use pyo3::exceptions::{PyMemoryError, PyRuntimeError};
use pyo3::import_exception;
use pyo3::prelude::*;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

import_exception!(karlin._errors, InputError);
import_exception!(karlin._errors, DatabaseError);
import_exception!(karlin._errors, OutputError);

/// How long Ctrl-C may go unnoticed.
const PATIENCE: Duration = Duration::from_millis(50);
/// The work waits once it is this many items ahead of its reader.
const BACKLOG: usize = 32;

/// Makes a Python object of a result, once the interpreter's lock is held.
pub type Item = Box<dyn FnOnce(Python) -> PyResult<Py<PyAny>> + Send>;
pub type Sender<'a> = &'a (dyn Fn(Item) -> Result<()> + Sync);

/// An iterator over what the work sends. Dropping it stops the work.
#[pyclass(frozen, module = "karlin._native")]
pub struct Job {
    /// `None` marks a proper end.
    items: Mutex<Receiver<Result<Option<Item>>>>,
    watch: Watch,
}

impl Job {
    pub fn start(
        work: impl FnOnce(&Watch, Sender) -> Result<()> + Send + 'static,
    ) -> PyResult<Self> {
        let (sender, items) = sync_channel(BACKLOG);
        let job = Self {
            items: Mutex::new(items),
            watch: Watch::default(),
        };
        let watch = job.watch.clone();
        std::thread::Builder::new().spawn(move || {
            let unread = |_| Error::output("the results are no longer read");
            let outcome = work(&watch, &|item| sender.send(Ok(Some(item))).map_err(unread));
            // This fails only if the job was dropped.
            let _ = sender.send(outcome.map(|()| None));
        })?;
        Ok(job)
    }

    fn wait(&self, py: Python<'_>) -> PyResult<Option<Item>> {
        let receive = || {
            let items = self.items.lock().unwrap_or_else(PoisonError::into_inner);
            items.recv_timeout(PATIENCE)
        };
        loop {
            match py.detach(receive) {
                Ok(item) => return item.map_err(exception),
                Err(RecvTimeoutError::Timeout) => py.check_signals()?,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err(
                        "karlin stopped on a fault of its own",
                    ));
                }
            }
        }
    }
}

#[pymethods]
impl Job {
    fn __iter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
        this
    }

    fn __next__(&self, py: Python<'_>) -> PyResult<Option<Py<PyAny>>> {
        self.wait(py)?.map(|make| make(py)).transpose()
    }

    fn cancel(&self) {
        self.watch.cancel();
    }

    fn take_warnings(&self) -> Vec<String> {
        self.watch.take_warnings()
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.watch.cancel();
    }
}

pub fn exception(Error { kind, message }: Error) -> PyErr {
    match kind {
        ErrorKind::Input => InputError::new_err(message),
        ErrorKind::Database => DatabaseError::new_err(message),
        ErrorKind::Memory => PyMemoryError::new_err(message),
        ErrorKind::Output => OutputError::new_err(message),
    }
}
