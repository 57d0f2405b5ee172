//! Sequences, as a caller may hold them.

use crate::{Call, choose};
use karlin_core::input::Source;
use karlin_core::{Error, Molecule, Record, Result};
use karlin_search::Program;
use std::io::Cursor;
use std::path::{Path, PathBuf};

/// Queries or a target. Strings and paths convert to [`Input::Path`].
#[derive(Clone, Debug)]
pub enum Input {
    /// A FASTA or FASTQ file, compressed or not; as a target, also the name of a database.
    Path(PathBuf),
    /// The bytes of such a file.
    Text(Vec<u8>),
    /// Records whose letters were encoded by this molecule.
    Records(Molecule, Vec<Record>),
}

impl<P: AsRef<Path>> From<P> for Input {
    fn from(path: P) -> Self {
        Self::Path(path.as_ref().into())
    }
}

/// Sequences that are open, but not yet read as either molecule.
pub(super) enum Unread {
    File(Source),
    Records(Molecule, Vec<Record>),
}

impl Input {
    /// Messages call sequences from memory by their `role`.
    pub(super) fn open(self, role: &str) -> Result<Unread> {
        Ok(match self {
            Self::Path(path) => Unread::File(Source::open(path)?),
            Self::Text(text) => Unread::File(Source::new(role, Cursor::new(text))?),
            Self::Records(molecule, records) => Unread::Records(molecule, records),
        })
    }
}

impl Unread {
    pub fn molecule(&self) -> Molecule {
        match self {
            Self::File(source) => source.likely_molecule(),
            Self::Records(molecule, _) => *molecule,
        }
    }

    pub fn program(&self, target: Molecule) -> Program {
        match self {
            Self::File(source) => choose::program(source, target),
            Self::Records(molecule, _) => choose::program_for(*molecule, target),
        }
    }

    pub fn read(
        self,
        molecule: Molecule,
        forced: bool,
        call: &Call,
    ) -> Result<Box<dyn Iterator<Item = Result<Record>>>> {
        match self {
            Self::File(source) => {
                let reader = source.read(molecule, forced)?;
                if let Some(warning) = reader.warning() {
                    call.warn(warning);
                }
                Ok(Box::new(reader))
            }
            Self::Records(own, _) if own != molecule => Err(Error::input(format!(
                "the records are {own}, and {} needs {molecule}",
                call.name
            ))),
            Self::Records(_, records) => {
                let checked = move |record| check_codes(molecule, record);
                Ok(Box::new(records.into_iter().map(checked)))
            }
        }
    }
}

/// Letters in place of codes would be searched as nonsense.
fn check_codes(molecule: Molecule, record: Record) -> Result<Record> {
    match record
        .residues
        .iter()
        .all(|&code| usize::from(code) < molecule.letters().len())
    {
        true => Ok(record),
        false => Err(Error::input(format!(
            "the record '{}' does not hold codes of {molecule}: make them with Molecule::encode",
            record.id()
        ))),
    }
}
