//! How far a simulation has come, for another thread to see.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Counts the equal pieces of work in the current stage of a simulation.
#[derive(Debug, Default)]
pub struct StepCounter {
    done: AtomicUsize,
    planned: AtomicUsize,
}

impl StepCounter {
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
