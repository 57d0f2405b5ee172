//! Opens a sequence file, judges which molecule it holds, and reads its records.
//!
//! A file of the wrong molecule is refused. Smaller oddities are read past and summed up in one
//! warning, since public collections are too large for their users to mend by hand.

use super::fasta::Parser;
use super::feed::Feed;
use super::flat::{self, FlatFile};
use super::foreign;
use super::gauge::Gauge;
use super::letters::{Count, PROTEIN_ONLY};
use super::preamble::{self, Preamble};
use super::text::{HEAD, Text, has_whole_record};
use crate::{Error, ErrorKind, Molecule, Record, Result};
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

/// A file's molecule is judged by this many of its first letters.
const JUDGED_LETTERS: usize = 10_000;
/// Fewer letters than this leave the molecule in doubt.
const FEWEST_JUDGED: usize = 100;

/// A FASTA, FASTQ, GenBank or EMBL file that is open, but not yet read as protein or as DNA.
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
    /// What a GenBank or EMBL file says that it holds. Such a file needs no sample.
    stated: Option<Molecule>,
}

impl Source {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::judge(Text::open(path.as_ref(), false)?)
    }

    /// As [`Self::open`], for a pipe whose writer may wait for an answer before it sends more.
    /// The molecule is judged by what has come. See [`Reader::is_stalled`].
    pub fn open_live(path: impl AsRef<Path>) -> Result<Self> {
        Self::judge(Text::open(path.as_ref(), true)?)
    }

    /// Takes the bytes of a file from elsewhere; messages call them `name`.
    pub fn new(name: impl Into<String>, bytes: impl Read + Send + 'static) -> Result<Self> {
        Self::judge(Text::new(name.into(), Box::new(bytes), false)?)
    }

    fn judge(text: Text) -> Result<Self> {
        let name = &text.name;
        if let Some(what) = foreign::not_fasta(text.head()) {
            let advice = match what {
                foreign::HMM => {
                    "give it to -in_hmm, or as a file among the targets if all are HMMs"
                }
                _ => "convert it to FASTA",
            };
            return Err(Error::input(format!("{name} is {what}: {advice}")));
        }
        if let stated @ Some(_) = flat::stated_molecule(text.head()) {
            return Ok(Self {
                text,
                heading_lines: 0,
                sample: Vec::new(),
                stated,
            });
        }
        let heading_lines = match preamble::judge(text.head()) {
            Preamble::None => 0,
            Preamble::Heading { lines } => lines,
            Preamble::NotSequence { line } => {
                let cause =
                    "not FASTA: this is neither a sequence nor a header that starts with '>'";
                return Err(Error::at_line(name, line, cause));
            }
        };
        let sample = first_letters(text.head(), heading_lines);
        Ok(Self {
            text,
            heading_lines,
            sample,
            stated: None,
        })
    }

    /// How many of the first letters are among `letters`.
    fn count(&self, letters: &str) -> usize {
        let codes = Molecule::Protein.encode(letters);
        let among = self.sample.iter().filter(|code| codes.contains(code));
        among.count()
    }

    fn percent(&self, letters: &str) -> usize {
        100 * self.count(letters) / self.sample.len().max(1)
    }

    fn shows_protein(&self) -> bool {
        !self.is_plain_dna() && is_protein(self.count(PROTEIN_ONLY), self.sample.len())
    }

    /// The molecule, where the first letters leave no doubt.
    pub fn evident_molecule(&self) -> Option<Molecule> {
        if self.sample.len() < FEWEST_JUDGED {
            self.stated
        } else if self.is_plain_dna() {
            Some(Molecule::Dna)
        } else {
            self.shows_protein().then_some(Molecule::Protein)
        }
    }

    /// The better guess, even for a degenerate primer or a short peptide.
    pub fn likely_molecule(&self) -> Molecule {
        match (self.percent("ACGTUN"), self.percent("EFIJLOPQZ")) {
            (90.., _) | (60.., 0) => Molecule::Dna,
            _ => self.stated.unwrap_or(Molecule::Protein),
        }
    }

    /// Whether nearly all the first letters are plain bases, however few they are.
    pub fn is_plain_dna(&self) -> bool {
        self.percent("ACGTUN") >= 90 || self.is_annotated_dna()
    }

    /// Whether it is a GenBank or EMBL file of DNA, whose CDS features can be read as proteins.
    pub fn is_annotated_dna(&self) -> bool {
        self.stated == Some(Molecule::Dna)
    }

    /// Reads the records as `molecule`.
    ///
    /// Unless `forced`, a file of the other molecule is refused. But the proteins of a GenBank or
    /// EMBL file of DNA are the translations of its CDS features.
    pub fn read(self, molecule: Molecule, forced: bool) -> Result<Reader> {
        let name = self.text.name.clone();
        // A peptide shows what it is in a few letters, but a few bases could be a peptide.
        let protein = self.shows_protein().then_some(Molecule::Protein);
        let found = protein.or(self.evident_molecule());
        let is_refused = !forced && !self.is_annotated_dna();
        if let Some(found) = found.filter(|&found| found != molecule && is_refused) {
            let uses = match found {
                Molecule::Protein => "blastp, a tblastn query, a blastx subject or -dbtype prot",
                Molecule::Dna => "blastn, a blastx query, a tblastn subject or -dbtype nucl",
            };
            return Err(Error::input(format!(
                "{name} holds {found}, not {molecule}: it suits {uses}; -force_molecule reads it as {molecule} anyway"
            )));
        }
        let gauge = self.text.gauge;
        let mut parser = Parser::new(self.text.feed, molecule, forced);
        let skipped = parser.skip_lines(self.heading_lines);
        skipped.map_err(|cause| Error::at_line(&name, parser.line, cause))?;
        Ok(Reader {
            flat: self.stated.map(|_| FlatFile::new(&name, molecule, forced)),
            name,
            gauge,
            parser,
            has_ended: false,
            scratch: Vec::new(),
            heading_lines: self.heading_lines,
        })
    }
}

/// Whether so many of [`PROTEIN_ONLY`] among so many letters are more than a few slips in DNA.
fn is_protein(protein_only: usize, letters: usize) -> bool {
    protein_only >= 2 && protein_only * 10 >= letters
}

/// Errors are ignored here, since `head` may end inside a record. The real reading reports them.
fn first_letters(head: &[u8], heading_lines: u64) -> Vec<u8> {
    let mut parser = Parser::new(head, Molecule::Protein, false);
    let mut letters = Vec::new();
    let mut more = parser.skip_lines(heading_lines).is_ok();
    while more && letters.len() < JUDGED_LETTERS {
        let mut record = Record::default();
        more = parser.read(&mut record).unwrap_or(false);
        // X is used to mask both molecules, so it is evidence for neither.
        let unknown = Molecule::Protein.unknown();
        letters.extend(record.residues.into_iter().filter(|&code| code != unknown));
    }
    letters.truncate(JUDGED_LETTERS);
    letters
}

/// The records of a sequence file, those without letters included.
///
/// The first error ends the iteration.
pub struct Reader {
    name: String,
    gauge: Gauge,
    parser: Parser<Feed>,
    /// In a GenBank or EMBL file, this reads the parser's text in its place.
    flat: Option<FlatFile>,
    has_ended: bool,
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

    /// Reads each hyphen as N or X, so that positions are those of an alignment's row. BLAST+
    /// builds databases and masks in this way, and leaves hyphens out of queries.
    pub fn keeping_hyphens(mut self) -> Self {
        self.parser.letters.read_as_unknown(b'-');
        self
    }

    /// Whether the input is a live pipe that has sent nothing for as long as `patience`, and whose
    /// next record is not yet whole. Reading that record would block.
    pub fn is_stalled(&mut self, patience: Duration) -> bool {
        /// Nobody waits for an answer in the middle of a record that is longer than this.
        const LONGEST_AWAITED: usize = 16 << 20;
        if self.flat.as_ref().is_some_and(FlatFile::has_ready) {
            return false;
        }
        let (feed, mut searched) = (&mut self.parser.text, 0);
        while feed.is_live()
            && searched < LONGEST_AWAITED
            && !has_whole_record(feed.unread(), searched)
        {
            searched = feed.unread().len();
            if !feed.fetch(patience) {
                return feed.is_live();
            }
        }
        false
    }

    /// One line for the user on all that has so far been left out, or read as N or X.
    pub fn warning(&self) -> Option<String> {
        if let Some(flat) = &self.flat {
            return flat.warning();
        }
        let letters = &self.parser.letters;
        let (molecule, stray) = (letters.molecule, letters.first_stray);
        let unknown = char::from(molecule.letter(molecule.unknown()));
        let heading = (self.heading_lines > 0).then(|| {
            let line = self.heading_lines + 1;
            format!("the text above the first record, at line {line}, is left out")
        });
        let Count { count, first_line } = letters.strays;
        let strays = (count > 0).then(|| match count {
            1 => format!("{stray:?} at line {first_line} is not a letter of {molecule}, and is read as {unknown}"),
            _ => format!("{count} characters are not letters of {molecule}, and are read as {unknown}; the first is {stray:?} at line {first_line}"),
        });
        let Count { count, first_line } = letters.lines_of_words;
        let words = (count > 0).then(|| match count {
            1 => format!("line {first_line} reads as words, not a sequence, and is left out"),
            _ => format!("{count} lines read as words, not a sequence, and are left out; the first is line {first_line}"),
        });
        let parts: Vec<_> = [heading, strays, words].into_iter().flatten().collect();
        (!parts.is_empty()).then(|| format!("{}: {}", self.name, parts.join(". Also, ")))
    }

    fn read(&mut self) -> Result<Option<Record>> {
        if let Some(flat) = &mut self.flat {
            return flat.read(&mut self.parser.text);
        }
        let mut record = Record::new("", std::mem::take(&mut self.scratch));
        let line = self.parser.line;
        let is_read = self.parser.read(&mut record).map_err(|cause| {
            let mut error = Error::at_line(&self.name, self.parser.line, &cause);
            if cause.kind() == io::ErrorKind::OutOfMemory {
                error.kind = ErrorKind::Memory;
            }
            error
        })?;
        let length = record.residues.len();
        let protein_only = std::mem::take(&mut self.parser.letters.protein_only);
        if length >= FEWEST_JUDGED && is_protein(protein_only, length) {
            let id = record.id();
            let cause = format!(
                "the record '{id:.60}' holds protein, not DNA; -force_molecule reads it as DNA anyway"
            );
            return Err(Error::at_line(&self.name, line, cause));
        }
        if length <= HEAD {
            let exact = record.residues.to_vec();
            self.scratch = std::mem::replace(&mut record.residues, exact);
            self.scratch.clear();
        } else {
            record.residues.shrink_to_fit();
        }
        Ok(is_read.then_some(record))
    }
}

impl Iterator for Reader {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Result<Record>> {
        if self.has_ended {
            return None;
        }
        let next = self.read().transpose();
        self.has_ended = !matches!(next, Some(Ok(_)));
        next
    }
}
