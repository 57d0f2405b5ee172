//! How well a command keeps its threads busy.

use karlin_core::os::processor_seconds;
use std::time::Instant;

#[derive(Clone, Copy)]
pub struct Stopwatch {
    start: Instant,
    busy_before: f64,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self {
            start: Instant::now(),
            busy_before: processor_seconds(),
        }
    }

    /// The work that one thread did while the others waited, as estimated from the time that they
    /// were idle (Karp and Flatt 1990). It needs two threads or more, each with a core.
    pub fn serial_share(self, threads: usize) -> Option<String> {
        let threads = (2..=karlin::threads::cores())
            .contains(&threads)
            .then_some(threads as f64)?;
        let busy = processor_seconds() - self.busy_before;
        let idle = threads * self.start.elapsed().as_secs_f64() - busy;
        let serial = (idle / (threads - 1.0)).min(busy).max(0.0);
        let percent = 100.0 * serial / busy;
        Some(format!(
            "serial {serial:.3} of {busy:.3} seconds ({percent:.1}%)"
        ))
    }
}
