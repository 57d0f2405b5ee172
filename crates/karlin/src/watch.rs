//! How a caller follows its work: warnings, progress, and a way to stop it.

use karlin_search::Progress;
use karlin_stats::simulate::StepCounter;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Collects the warnings of one call, and lets another thread stop it. Clones share their state.
#[derive(Clone, Default)]
pub struct Watch(Arc<Shared>);

/// Hears of the work as it goes, on any of its threads.
pub trait Listener: Send + Sync {
    fn warn(&self, message: &str);

    /// A part of the work begins, such as "reading". The function tells what share of that part is
    /// done, where this can be known.
    fn begin(&self, _activity: &'static str, _share: Box<dyn Fn() -> Option<f64> + Send>) {}

    /// Must call `print`, which writes part of a report to standard output.
    fn printing(&self, print: &mut dyn FnMut()) {
        print();
    }
}

#[derive(Default)]
struct Shared {
    listener: Option<Arc<dyn Listener>>,
    progress: Arc<Progress>,
    warnings: Mutex<Vec<String>>,
    steps: Arc<StepCounter>,
}

impl Watch {
    /// Hands each warning to `listener` as it comes, and keeps none.
    pub fn with_listener(listener: Arc<dyn Listener>) -> Self {
        Self(Arc::new(Shared {
            listener: Some(listener),
            ..Shared::default()
        }))
    }

    /// Makes the call return an error soon.
    pub fn cancel(&self) {
        self.0.progress.cancel();
    }

    pub fn progress(&self) -> &Arc<Progress> {
        &self.0.progress
    }

    /// The warnings since they were last taken.
    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.0.warnings))
    }

    /// Says that input was left out, or that a filter was narrower than asked.
    pub fn warn(&self, message: impl ToString) {
        match &self.0.listener {
            Some(listener) => listener.warn(&message.to_string()),
            None => lock(&self.0.warnings).push(message.to_string()),
        }
    }

    /// Passes on the warning of a reader, a database or a plan, if it has one.
    pub(crate) fn relay(&self, warning: Option<impl ToString>) {
        warning.into_iter().for_each(|text| self.warn(text));
    }

    /// Tells the listener of an activity, and of how to learn what share of it is done.
    pub fn begin(&self, activity: &'static str, share: impl Fn() -> Option<f64> + Send + 'static) {
        if let Some(listener) = &self.0.listener {
            listener.begin(activity, Box::new(share));
        }
    }

    /// Runs `write`, and lets the listener clear the screen first if `path` is standard output.
    pub fn writing<T>(&self, path: &Path, write: impl FnOnce() -> T) -> T {
        let Some(listener) = self.0.listener.as_ref().filter(|_| path == "-") else {
            return write();
        };
        let (mut write, mut outcome) = (Some(write), None);
        listener.printing(&mut || outcome = write.take().map(|write| write()));
        outcome.expect("a listener prints once")
    }

    /// How far a simulation has come.
    pub fn steps(&self) -> &Arc<StepCounter> {
        &self.0.steps
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
