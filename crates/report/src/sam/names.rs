//! Names for reads and references, which SAM wants unique and of certain characters only.

use crate::content::Name;
use karlin_db::SeqId;
use std::collections::{HashMap, HashSet};

/// A read's name may have 254 bytes. This leaves room for a suffix that makes it unique.
const LONGEST_READ_NAME: usize = 240;

/// A read or a reference.
#[derive(Clone)]
pub struct Sequence {
    /// The query's number or the subject's OID.
    pub key: usize,
    pub id: String,
    pub length: usize,
}

impl Sequence {
    /// Other tools look a reference up in the FASTA file, by the first word of its title.
    pub fn new(key: usize, name: &Name, length: usize) -> Self {
        let (id, _) = name.split_title(SeqId::accession_version);
        let id = id.replace(|letter: char| !letter.is_ascii_graphic(), "_");
        Self { key, id, length }
    }

    pub fn read_name(&self) -> String {
        match &self.id[..self.id.len().min(LONGEST_READ_NAME)] {
            "*" => "_".into(),
            id => id.replace('@', "_"),
        }
    }

    pub fn reference_name(&self) -> String {
        match self.id.strip_prefix(['*', '=']) {
            Some(rest) => format!("_{rest}"),
            None => self.id.clone(),
        }
    }
}

/// SAM knows a sequence by its name alone, so the second with an id `x` becomes `x#2`.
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
