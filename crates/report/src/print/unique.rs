//! Names for the formats that know a sequence by its name alone.

use std::collections::{HashMap, HashSet};

/// The second sequence with an id `x` becomes `x#2`.
#[derive(Default)]
pub struct UniqueNames {
    pub by_key: HashMap<usize, String>,
    taken: HashSet<String>,
    repeats: HashMap<String, usize>,
}

impl UniqueNames {
    /// Returns the name of a sequence that had none yet.
    pub fn add(&mut self, key: usize, id: impl FnOnce() -> String) -> Option<&str> {
        if self.by_key.contains_key(&key) {
            return None;
        }
        let id = id();
        let mut name = id.clone();
        while !self.taken.insert(name.clone()) {
            let count = self.repeats.entry(id.clone()).or_insert(1);
            *count += 1;
            name = format!("{id}#{count}");
        }
        Some(self.by_key.entry(key).or_insert(name))
    }
}
