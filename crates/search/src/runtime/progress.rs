//! A running search as another thread sees it, which may show its progress or cancel it.

use karlin_core::{Error, Result};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// How far a search has come, and a way to stop it. See [`crate::Search::watch`].
#[derive(Debug, Default)]
pub struct Progress {
    finished_letters: AtomicU64,
    batch_letters: AtomicU64,
    searched: AtomicU64,
    to_search: AtomicU64,
    cancelled: AtomicBool,
}

impl Progress {
    /// The query letters that have been searched with; a batch counts by the share of the
    /// database that it has met. Each round of a search counts anew.
    pub fn query_letters(&self) -> f64 {
        let load = |counter: &AtomicU64| counter.load(Relaxed) as f64;
        let share = load(&self.searched) / load(&self.to_search).max(1.0);
        load(&self.finished_letters) + share.min(1.0) * load(&self.batch_letters)
    }

    /// Makes the search return an error soon.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Fails once the search is cancelled.
    pub fn check(&self) -> Result<()> {
        match self.cancelled.load(Relaxed) {
            true => Err(Error::input("the search was interrupted")),
            false => Ok(()),
        }
    }

    pub(crate) fn begin_pass(&self, query_letters: u64, subject_letters: u64) {
        self.searched.store(0, Relaxed);
        self.to_search.store(subject_letters, Relaxed);
        let last = self.batch_letters.swap(query_letters, Relaxed);
        self.finished_letters.fetch_add(last, Relaxed);
    }

    pub(crate) fn advance(&self, subject_letters: usize) {
        self.searched.fetch_add(subject_letters as u64, Relaxed);
    }
}
