//! How far a simulation has come, for another thread to see.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The like pieces of work in the current stage of a simulation.
#[derive(Debug, Default)]
pub struct Steps {
    done: AtomicUsize,
    planned: AtomicUsize,
}

impl Steps {
    /// Starts a stage; `planned` is 0 where nobody knows how long it is.
    pub fn begin(&self, planned: usize) {
        self.done.store(0, Relaxed);
        self.planned.store(planned, Relaxed);
    }

    pub fn take(&self) {
        self.done.fetch_add(1, Relaxed);
    }

    pub fn share(&self) -> Option<f64> {
        let planned = self.planned.load(Relaxed);
        (planned > 0).then(|| self.done.load(Relaxed) as f64 / planned as f64)
    }
}
