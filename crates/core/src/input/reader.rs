//! Sequence files: what they hold, and their records.

use super::fasta::Parser;
use super::preamble::{self, Preamble};
use super::text::{HEAD, Text};
use super::{Gauge, foreign};
use crate::{Error, ErrorKind, Molecule, Record, Result};
use std::io::{self, BufRead, Read};
use std::path::Path;

/// A file's molecule is judged by so many of its first letters.
const JUDGED_LETTERS: usize = 10_000;
/// Fewer letters than this are never held against the user.
const FEWEST_JUDGED: usize = 100;

/// A FASTA or FASTQ file that is open, but not yet read as protein or as DNA.
///
/// ```
/// use karlin_core::{Molecule, input::Source};
/// let source = Source::new("primers", &b">27F\nAGAGTTTGATCMTGGCTCAG\n"[..])?;
/// assert_eq!(source.likely_molecule(), Molecule::Dna);
/// let records = source.read(Molecule::Dna, false)?.collect::<Result<Vec<_>, _>>()?;
/// assert_eq!((records[0].id(), records[0].residues.len()), ("27F", 20));
/// # Ok::<(), karlin_core::Error>(())
/// ```
pub struct Source {
    text: Text,
    heading_lines: u64,
    /// The first letters, read as protein, whose alphabet has them all.
    sample: Vec<u8>,
}

impl Source {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::judge(Text::open(path.as_ref())?)
    }

    /// Takes the bytes of a file from elsewhere; messages call them `name`.
    pub fn new(name: impl Into<String>, bytes: impl Read + Send + 'static) -> Result<Self> {
        Self::judge(Text::new(name.into(), Box::new(bytes))?)
    }

    fn judge(text: Text) -> Result<Self> {
        let name = &text.name;
        if let Some(what) = foreign::not_fasta(&text.head) {
            return Err(Error::input(format!(
                "{name} is {what}: convert it to FASTA"
            )));
        }
        let heading_lines = match preamble::judge(&text.head) {
            Preamble::None => 0,
            Preamble::Heading { lines } => lines,
            Preamble::NotSequence { line } => {
                let cause =
                    "not FASTA: this is neither a sequence nor a header that starts with '>'";
                return Err(Error::at_line(name, line, cause));
            }
        };
        let sample = first_letters(&text.head, heading_lines);
        Ok(Self {
            text,
            heading_lines,
            sample,
        })
    }

    /// The percentage of the first letters that are among `letters`.
    fn percent(&self, letters: &str) -> usize {
        let codes = Molecule::Protein.encode(letters);
        let count = self
            .sample
            .iter()
            .filter(|code| codes.contains(code))
            .count();
        100 * count / self.sample.len().max(1)
    }

    /// The molecule, where the first letters leave no doubt.
    pub fn evident_molecule(&self) -> Option<Molecule> {
        if self.sample.len() < FEWEST_JUDGED {
            None
        } else if self.is_plain_dna() {
            Some(Molecule::Dna)
        } else {
            (self.percent("EFIJLOPQZ") >= 10).then_some(Molecule::Protein)
        }
    }

    /// The better guess, even for a degenerate primer or a short peptide.
    pub fn likely_molecule(&self) -> Molecule {
        match (self.percent("ACGTUN"), self.percent("EFIJLOPQZ")) {
            (90.., _) | (60.., 0) => Molecule::Dna,
            _ => Molecule::Protein,
        }
    }

    /// Whether nearly all the first letters are plain bases, however few they are.
    pub fn is_plain_dna(&self) -> bool {
        self.percent("ACGTUN") >= 90
    }

    /// Reads the records as `molecule`.
    ///
    /// Unless `forced`, a file of the other molecule is refused, and so is a stray character.
    pub fn read(self, molecule: Molecule, forced: bool) -> Result<Reader> {
        let name = self.text.name.clone();
        if let Some(found) = self
            .evident_molecule()
            .filter(|&found| found != molecule && !forced)
        {
            let uses = match found {
                Molecule::Protein => "blastp, a tblastn query, a blastx subject or -dbtype prot",
                Molecule::Dna => "blastn, a blastx query, a tblastn subject or -dbtype nucl",
            };
            return Err(Error::input(format!(
                "{name} holds {found}, not {molecule}: it suits {uses}; -force_molecule reads it as {molecule} anyway"
            )));
        }
        let gauge = self.text.gauge.clone();
        let mut parser = Parser::new(self.text.into_reader(), molecule, forced);
        let skipped = parser.skip_lines(self.heading_lines);
        skipped.map_err(|cause| Error::at_line(&name, parser.line, cause))?;
        Ok(Reader {
            name,
            gauge,
            parser: Some(parser),
            scratch: Vec::new(),
            heading_lines: self.heading_lines,
        })
    }
}

/// Faults are left for the real reading to report; so is the cut at the end of `head`.
fn first_letters(head: &[u8], heading_lines: u64) -> Vec<u8> {
    let mut parser = Parser::new(head, Molecule::Protein, true);
    let mut letters = Vec::new();
    let mut more = parser.skip_lines(heading_lines).is_ok();
    while more && letters.len() < JUDGED_LETTERS {
        let mut record = Record::default();
        more = parser.read(&mut record).unwrap_or(false);
        // X masks both molecules, and so speaks for neither.
        let unknown = Molecule::Protein.unknown();
        letters.extend(record.residues.into_iter().filter(|&code| code != unknown));
    }
    letters.truncate(JUDGED_LETTERS);
    letters
}

/// The records of a FASTA or FASTQ file, those without letters included.
///
/// The first error ends the iteration.
pub struct Reader {
    name: String,
    gauge: Gauge,
    parser: Option<Parser<Box<dyn BufRead + Send>>>,
    heading_lines: u64,
    /// Letters gather here, so that a short record is allocated once, at its size.
    scratch: Vec<u8>,
}

impl Reader {
    /// Opens a file, or standard input for `-`, and refuses one of the other molecule.
    pub fn open(path: impl AsRef<Path>, molecule: Molecule) -> Result<Self> {
        Source::open(path)?.read(molecule, false)
    }

    /// How messages name the file.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn gauge(&self) -> Gauge {
        self.gauge.clone()
    }

    /// A line for the user, if text above the first record was left out.
    pub fn warning(&self) -> Option<String> {
        let (name, first) = (&self.name, self.heading_lines + 1);
        (first > 1).then(|| {
            format!("{name}: the text above the first record, at line {first}, is left out")
        })
    }
}

impl Iterator for Reader {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Result<Record>> {
        let parser = self.parser.as_mut()?;
        let mut record = Record::new("", std::mem::take(&mut self.scratch));
        let last = match parser.read(&mut record) {
            Ok(true) => {
                if record.residues.len() <= HEAD {
                    let exact = record.residues.to_vec();
                    self.scratch = std::mem::replace(&mut record.residues, exact);
                    self.scratch.clear();
                } else {
                    record.residues.shrink_to_fit();
                }
                return Some(Ok(record));
            }
            Ok(false) => None,
            Err(cause) => {
                let mut error = Error::at_line(&self.name, parser.line, &cause);
                if cause.kind() == io::ErrorKind::OutOfMemory {
                    error.kind = ErrorKind::Memory;
                }
                Some(Err(error))
            }
        };
        self.parser = None;
        last
    }
}
