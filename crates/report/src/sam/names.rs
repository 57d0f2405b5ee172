//! Names for reads and references, which SAM wants unique and of certain characters only.

use crate::content::Name;
use karlin_db::SeqId;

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
