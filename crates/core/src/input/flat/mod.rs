//! GenBank and EMBL flat files, and the GenPept and UniProt files that share their layouts.
//!
//! The two layouts differ in their keywords, and agree in the feature table, which `gb-io` reads.
//! The lines around it are read here, since that crate knows no EMBL, refuses the headers that
//! many programs write, and cannot say at which line a file is damaged.

mod cds;
mod entry;
mod header;
#[cfg(test)]
mod tests;

use super::lines::read_line;
use crate::{Error, Molecule, Record, Result, topology};
use cds::Names;
use entry::{Entry, starts_entry};
use header::Header;
use std::collections::VecDeque;
use std::io::BufRead;
use std::path::Path;

/// The molecule of a flat file's first entry; None if the text is no flat file.
pub(super) fn stated_molecule(head: &[u8]) -> Option<Molecule> {
    let lines = head.split(|&byte| byte == b'\n');
    let mut before_records = lines
        .take_while(|line| !matches!(line.trim_ascii_start(), [b'>' | b'@', ..]))
        .map(String::from_utf8_lossy);
    let first = before_records.find(|line| starts_entry(line))?;
    let mut header = Header::default();
    header.take(&first, 0);
    Some(header.molecule())
}

pub(super) struct FlatFile {
    name: String,
    wanted: Molecule,
    forced: bool,
    /// The number of the last line that was read.
    line: u64,
    /// That line, if it began the next entry.
    held: Option<String>,
    ready: VecDeque<Record>,
    has_records: bool,
    unnamed_entries: usize,
    names: Names,
    /// The line of each CDS or translation that gave no protein, and why.
    left_out: Vec<(u64, &'static str)>,
}

impl FlatFile {
    pub fn new(name: &str, wanted: Molecule, forced: bool) -> Self {
        Self {
            name: name.into(),
            wanted,
            forced,
            line: 0,
            held: None,
            ready: VecDeque::new(),
            has_records: false,
            unnamed_entries: 0,
            names: Names::default(),
            left_out: Vec::new(),
        }
    }

    /// Whether the next record can be had without reading.
    pub fn has_ready(&self) -> bool {
        !self.ready.is_empty()
    }

    pub fn warning(&self) -> Option<String> {
        let (line, cause) = self.left_out.iter().min()?;
        let (name, count) = (&self.name, self.left_out.len());
        Some(format!(
            "{name}: {count} of the proteins cannot be read and are left out; the first, at line {line}, {cause}"
        ))
    }

    pub fn read(&mut self, text: &mut impl BufRead) -> Result<Option<Record>> {
        while self.ready.is_empty() {
            match self.read_entry(text)? {
                Some(entry) => self.add_records(entry)?,
                None if self.has_records => return Ok(None),
                None => {
                    return Err(Error::input(format!(
                        "{} holds DNA without a CDS feature, so no proteins: it suits blastn, a \
                         blastx query, a tblastn subject or -dbtype nucl",
                        self.name
                    )));
                }
            }
        }
        self.has_records = true;
        Ok(self.ready.pop_front())
    }

    fn fault(&self, (line, cause): (u64, String)) -> Error {
        Error::at_line(&self.name, line, cause)
    }

    fn next_line(&mut self, text: &mut impl BufRead) -> Result<Option<String>> {
        if self.held.is_some() {
            return Ok(self.held.take());
        }
        let line =
            read_line(text).map_err(|cause| self.fault((self.line + 1, cause.to_string())))?;
        self.line += u64::from(line.is_some());
        let cause = match &line {
            Some(line) if line.contains('\0') => "binary data is inside the text",
            Some(line) if line.starts_with('>') => {
                "a FASTA header is among GenBank or EMBL records"
            }
            _ => return Ok(line),
        };
        Err(self.fault((self.line, cause.into())))
    }

    /// Other text between entries, such as the heading of a release's file, is passed over.
    fn read_entry(&mut self, text: &mut impl BufRead) -> Result<Option<Entry>> {
        let mut open: Option<Entry> = None;
        while let Some(mut line) = self.next_line(text)? {
            // `cat` leaves this where a file lacks its last line end.
            if line.strip_prefix("//").is_some_and(starts_entry) {
                self.held = Some(line.split_off(2));
            }
            if open.is_none() && !starts_entry(&line) {
                continue;
            }
            let entry = open.get_or_insert_with(|| Entry::new(self.wanted == Molecule::Protein));
            if entry.is_followed_by(&line) {
                self.held = Some(line);
                break;
            }
            entry
                .take(&line, self.line)
                .map_err(|cause| self.fault((self.line, cause)))?;
            if entry.is_closed {
                break;
            }
        }
        Ok(open)
    }

    /// An entry that starts at its features, as Artemis writes them, is named after its file.
    fn id_of(&mut self, entry: &Entry) -> String {
        entry.header.id(entry.letters.len()).unwrap_or_else(|| {
            let stem = Path::new(&self.name).file_prefix().unwrap_or_default();
            let stem = stem.to_string_lossy().replace(char::is_whitespace, "_");
            self.unnamed_entries += 1;
            match self.unnamed_entries {
                1 => stem,
                number => format!("{stem}_{number}"),
            }
        })
    }

    fn add_records(&mut self, entry: Entry) -> Result<()> {
        let (id, own) = (self.id_of(&entry), entry.header.molecule());
        entry
            .check(&id, self.line)
            .map_err(|fault| self.fault(fault))?;
        if (own, self.wanted) == (Molecule::Dna, Molecule::Protein) {
            let strays = entry.stray_translations.iter();
            self.left_out
                .extend(strays.map(|&line| (line, "has no CDS line of its own")));
            let proteins = cds::proteins(entry, &id, &mut self.names, &mut self.left_out);
            self.ready = proteins.map_err(|fault| self.fault(fault))?.into();
            return Ok(());
        }
        let cause = if entry.letters.is_empty() {
            "has no sequence: download the full record, or its FASTA"
        } else if own != self.wanted && !self.forced {
            "holds protein, not DNA; -force_molecule reads it as DNA anyway"
        } else {
            let mut title = format!("{id} {}", entry.header.description());
            if entry.header.is_circular() {
                topology::mark_circular(&mut title);
            }
            self.ready
                .push_back(record(&title, entry.letters, self.wanted));
            return Ok(());
        };
        Err(self.fault((self.line, format!("the record '{id:.60}' {cause}"))))
    }
}

/// The case of a flat file's letters is a matter of layout, so it masks nothing.
fn record(title: &str, mut letters: Vec<u8>, molecule: Molecule) -> Record {
    let codes: [u8; 256] = std::array::from_fn(|byte| {
        let code = molecule.code(byte as u8).filter(|_| byte as u8 != b'-');
        code.unwrap_or(molecule.unknown())
    });
    letters
        .iter_mut()
        .for_each(|letter| *letter = codes[usize::from(*letter)]);
    letters.shrink_to_fit();
    let words = title.split(|letter: char| letter.is_whitespace() || letter.is_control());
    Record::new(
        Vec::from_iter(words.filter(|word| !word.is_empty())).join(" "),
        letters,
    )
}
