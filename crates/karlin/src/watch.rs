//! How a caller follows its work: warnings, progress, and a way to stop it.

use karlin_search::Progress;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Collects the warnings of one call, and lets another thread stop it. Clones share their state.
#[derive(Clone, Default)]
pub struct Watch(Arc<Shared>);

type Listener = Box<dyn Fn(&str) + Send + Sync>;

#[derive(Default)]
struct Shared {
    listener: Option<Listener>,
    progress: Progress,
    warnings: Mutex<Vec<String>>,
    answer: Mutex<Vec<u8>>,
}

impl Watch {
    /// Hands each warning to `listener` as it comes, and keeps none.
    pub fn with_listener(listener: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self(Arc::new(Shared {
            listener: Some(Box::new(listener)),
            ..Shared::default()
        }))
    }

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

    /// Says that input was left out, or that a filter was narrower than asked.
    pub fn warn(&self, message: impl ToString) {
        match &self.0.listener {
            Some(listener) => listener(&message.to_string()),
            None => lock(&self.0.warnings).push(message.to_string()),
        }
    }

    pub fn answer_writer(&self) -> impl Write + Send + 'static {
        AnswerWriter(self.0.clone())
    }

    pub fn take_answer(&self) -> String {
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
