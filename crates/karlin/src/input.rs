//! Sequences in the forms that a caller may hold them: files, text or records.
//!
//! They are opened first and read later, since the first letters decide which program reads them,
//! and a pipe can be opened only once.

use crate::watch::Watch;
use karlin_core::input::{Gauge, Reader, Source};
use karlin_core::{Error, Molecule, Record, Result};
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::vec;

/// Queries or a target. Strings and paths convert to [`Input::Path`].
#[derive(Clone, Debug)]
pub enum Input {
    /// A FASTA or FASTQ file, compressed or not; as a target, also the name of a database.
    Path(PathBuf),
    /// The bytes of such a file.
    Text(Vec<u8>),
    /// Records whose letters were encoded by this molecule.
    Records(Molecule, Vec<Record>),
    /// Several of these, read in turn. The first decides the molecule.
    Several(Vec<Input>),
}

impl<P: AsRef<Path>> From<P> for Input {
    fn from(path: P) -> Self {
        Self::Path(path.as_ref().into())
    }
}

/// Sequences that are open, but not yet read as either molecule.
pub struct Unread {
    first: Opened,
    rest: Vec<Input>,
    role: String,
}

enum Opened {
    File(Source),
    Records(Molecule, Vec<Record>),
}

impl Input {
    /// The file, if this is one.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Path(path) => Some(path),
            _ => None,
        }
    }

    /// The files that this reads, which no output may replace.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        match self {
            Self::Several(parts) => parts.iter().flat_map(Self::files).collect(),
            one => Vec::from_iter(one.path().map(PathBuf::from)),
        }
    }

    /// Whether no part of it is in memory.
    pub(crate) fn is_only_files(&self) -> bool {
        match self {
            Self::Several(parts) => parts.iter().all(Self::is_only_files),
            one => one.path().is_some(),
        }
    }

    /// Messages call sequences from memory by their `role`, such as "the query".
    pub fn open(self, role: &str) -> Result<Unread> {
        let first = match self {
            Self::Path(path) => Opened::File(Source::open(path)?),
            Self::Text(text) => Opened::File(Source::new(role, Cursor::new(text))?),
            Self::Records(molecule, records) => Opened::Records(molecule, records),
            Self::Several(inputs) => {
                // An empty file says nothing of the molecule.
                let is_empty = |path: &Path| {
                    path.metadata()
                        .is_ok_and(|file| file.is_file() && file.len() == 0)
                };
                let mut inputs = inputs
                    .into_iter()
                    .skip_while(|input| input.path().is_some_and(is_empty));
                let mut unread = inputs.next().unwrap_or(Self::Text(Vec::new())).open(role)?;
                unread.rest.extend(inputs);
                return Ok(unread);
            }
        };
        let (rest, role) = (Vec::new(), role.into());
        Ok(Unread { first, rest, role })
    }
}

impl From<Source> for Unread {
    fn from(source: Source) -> Self {
        Self {
            first: Opened::File(source),
            rest: Vec::new(),
            role: String::new(),
        }
    }
}

impl Unread {
    /// The better guess, even for a degenerate primer or a short peptide.
    pub fn molecule(&self) -> Molecule {
        match &self.first {
            Opened::File(source) => source.likely_molecule(),
            Opened::Records(molecule, _) => *molecule,
        }
    }

    /// The molecule, where the first letters leave no doubt.
    pub fn evident_molecule(&self) -> Option<Molecule> {
        match &self.first {
            Opened::File(source) => source.evident_molecule(),
            Opened::Records(molecule, _) => Some(*molecule),
        }
    }

    /// See [`Source::is_annotated_dna`].
    pub(crate) fn is_annotated_dna(&self) -> bool {
        matches!(&self.first, Opened::File(source) if source.is_annotated_dna())
    }

    /// The molecule of these sequences as queries of a target of that molecule.
    pub fn molecule_against(&self, target: Molecule) -> Molecule {
        match (&self.first, target) {
            // GGGGSGGGGS could be a degenerate primer, but nobody looks for one among proteins.
            (Opened::File(source), Molecule::Protein) if !source.is_plain_dna() => target,
            _ => self.molecule(),
        }
    }

    /// Unless `forced`, the other molecule is refused. Once a file has been read, `watch` is
    /// warned of what was odd in it.
    pub fn read(self, molecule: Molecule, forced: bool, watch: &Watch) -> Result<Records> {
        let part = match self.first {
            Opened::File(source) => Part::File(Box::new(source.read(molecule, forced)?)),
            Opened::Records(own, records) if own == molecule => Part::Memory(records.into_iter()),
            Opened::Records(own, _) => {
                let role = self.role;
                return Err(Error::input(format!("{role} holds {own}, not {molecule}")));
            }
        };
        Ok(Records {
            part,
            rest: self.rest.into_iter(),
            role: self.role,
            molecule,
            forced,
            watch: watch.clone(),
            has_warned: false,
        })
    }
}

/// The records of an [`Input`].
pub struct Records {
    part: Part,
    rest: vec::IntoIter<Input>,
    role: String,
    molecule: Molecule,
    forced: bool,
    watch: Watch,
    has_warned: bool,
}

enum Part {
    File(Box<Reader>),
    Memory(vec::IntoIter<Record>),
}

impl Records {
    /// How messages name the input.
    pub fn name(&self) -> &str {
        match &self.part {
            Part::File(reader) => reader.name(),
            Part::Memory(_) => &self.role,
        }
    }

    /// How much of the input has been read, if it is one file.
    pub fn gauge(&self) -> Gauge {
        match &self.part {
            Part::File(reader) if self.rest.len() == 0 => reader.gauge(),
            _ => Gauge::default(),
        }
    }

    /// See [`Reader::keeping_hyphens`]. It holds for the file that is being read.
    pub(crate) fn keeping_hyphens(mut self) -> Self {
        if let Part::File(reader) = self.part {
            self.part = Part::File(Box::new(reader.keeping_hyphens()));
        }
        self
    }

    /// See [`Reader::is_stalled`].
    pub fn is_stalled(&mut self, patience: Duration) -> bool {
        match &mut self.part {
            Part::File(reader) => reader.is_stalled(patience),
            Part::Memory(_) => false,
        }
    }

    fn read(&mut self) -> Result<Option<Record>> {
        self.watch.progress().check()?;
        loop {
            let next = match &mut self.part {
                Part::File(reader) => reader.next(),
                Part::Memory(records) => records.next().map(|one| check_codes(self.molecule, one)),
            };
            if next.is_some() {
                return next.transpose();
            }
            if let Part::File(reader) = &self.part
                && !std::mem::replace(&mut self.has_warned, true)
            {
                self.watch.relay(reader.warning());
            }
            let Some(input) = self.rest.next() else {
                return Ok(None);
            };
            let mut next = input.open(&self.role)?;
            next.rest.extend(&mut self.rest);
            *self = next.read(self.molecule, self.forced, &self.watch)?;
        }
    }
}

impl Iterator for Records {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Result<Record>> {
        self.read().transpose()
    }
}

/// Letters in place of codes would be searched as nonsense.
fn check_codes(molecule: Molecule, record: Record) -> Result<Record> {
    let is_code = |&code: &u8| usize::from(code) < molecule.letters().len();
    match record.residues.iter().all(is_code) {
        true => Ok(record),
        false => Err(Error::input(format!(
            "the record '{}' does not hold codes of {molecule}: make them with Molecule::encode",
            record.id()
        ))),
    }
}
