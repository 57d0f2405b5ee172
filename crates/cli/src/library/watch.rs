//! What a caller hears of its work, in place of a terminal.

use karlin_search::Progress;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Collects the warnings of one call, and lets another thread stop it. Clones share their state.
#[derive(Clone, Debug, Default)]
pub struct Watch(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    progress: Progress,
    warnings: Mutex<Vec<String>>,
    answer: Mutex<Vec<u8>>,
}

impl Watch {
    /// Makes the call return an error soon.
    pub fn cancel(&self) {
        self.0.progress.cancel();
    }

    pub fn progress(&self) -> &Progress {
        &self.0.progress
    }

    /// The warnings since they were last taken.
    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.0.warnings))
    }

    pub(crate) fn warn(&self, message: String) {
        lock(&self.0.warnings).push(message);
    }

    pub(crate) fn answer_writer(&self) -> impl Write + Send + 'static {
        AnswerWriter(self.0.clone())
    }

    pub(super) fn take_answer(&self) -> String {
        String::from_utf8_lossy(&std::mem::take(&mut *lock(&self.0.answer))).into()
    }
}

struct AnswerWriter(Arc<Shared>);

impl Write for AnswerWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.progress.check().map_err(io::Error::other)?;
        lock(&self.0.answer).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
