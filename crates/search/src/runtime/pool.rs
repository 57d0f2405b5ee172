//! Scratch memory that threads take in turn, so that it outlives the piece of work that used it.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No lock here guards an invariant that a panic could break.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Holds as many values as were ever in use at once.
pub(crate) struct Pool<T>(Mutex<Vec<T>>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Mutex::new(Vec::new()))
    }
}

impl<T> Pool<T> {
    pub fn with<R>(&self, make: impl FnOnce() -> T, work: impl FnOnce(&mut T) -> R) -> R {
        let spare = lock(&self.0).pop();
        let mut value = spare.unwrap_or_else(make);
        let result = work(&mut value);
        lock(&self.0).push(value);
        result
    }
}
