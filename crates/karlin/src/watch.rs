//! How a caller follows its work: warnings, progress, and a way to stop it.

use karlin_search::Progress;
use karlin_stats::simulate::StepCounter;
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
    steps: Arc<StepCounter>,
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

    /// How far a simulation has come.
    pub fn steps(&self) -> &Arc<StepCounter> {
        &self.0.steps
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
