//! Multiple alignments: aligned FASTA, Clustal and Stockholm.

use super::lines::{Line, Lines};
use crate::{Error, Molecule, Result};
use std::collections::HashMap;
use std::path::Path;

/// A sequence as it stands in an alignment: letters of either case, and `-` for a gap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AlignedRow {
    pub name: String,
    pub text: Vec<u8>,
}

/// One or more rows of one length.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alignment {
    pub rows: Vec<AlignedRow>,
    /// Stockholm's `ID`, `AC` and `DE`. Each is empty where the file has none.
    pub name: String,
    pub accession: String,
    pub description: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Fasta,
    Clustal,
    Stockholm,
}

impl Format {
    fn of(first_line: &str) -> Option<Self> {
        let words = first_line.trim().to_uppercase();
        if words.starts_with('>') {
            Some(Self::Fasta)
        } else if words.starts_with('#') && words.contains("STOCKHOLM") {
            Some(Self::Stockholm)
        } else {
            let is_clustal = words.starts_with("CLUSTAL") || words.contains("SEQUENCE ALIGNMENT");
            is_clustal.then_some(Self::Clustal)
        }
    }
}

/// An alignment as far as it has been read.
#[derive(Default)]
struct Draft {
    rows: Vec<AlignedRow>,
    places: HashMap<String, usize>,
    /// The line at which each row starts.
    lines: Vec<u64>,
    /// The name, the accession and the description.
    notes: [String; 3],
}

impl Draft {
    /// Takes what follows `#=GF`. A description may run over several such lines.
    fn add_note(&mut self, line: &str) {
        let mut words = line.split_whitespace();
        let tag = words.next();
        if let Some(index) = ["ID", "AC", "DE"].iter().position(|&own| Some(own) == tag) {
            for word in words {
                let note = &mut self.notes[index];
                note.extend((!note.is_empty()).then_some(' '));
                *note += word;
            }
        }
    }

    fn start_row(&mut self, name: &str) -> usize {
        let (name, text) = (name.to_owned(), Vec::new());
        self.rows.push(AlignedRow { name, text });
        self.rows.len() - 1
    }

    fn extend_row(&mut self, row: usize, text: &str) -> Result<(), String> {
        for symbol in text.chars().filter(|symbol| !symbol.is_whitespace()) {
            self.rows[row].text.push(match symbol {
                '-' | '.' | '~' => b'-',
                '?' => b'X',
                'A'..='Z' | 'a'..='z' | '*' => symbol as u8,
                _ => return Err(format!("{symbol:?} is neither a letter nor a gap")),
            });
        }
        Ok(())
    }

    fn add_line(&mut self, format: Format, line: &str) -> Result<(), String> {
        let line = line.trim();
        let is_consensus = |symbol: char| symbol.is_whitespace() || "*:.".contains(symbol);
        match (format, line.strip_prefix('>')) {
            (Format::Stockholm, _) if line.starts_with("#=GF") => {
                self.add_note(&line[4..]);
                Ok(())
            }
            _ if line.starts_with(['#', ';']) => Ok(()),
            (Format::Fasta, Some(title)) => {
                self.start_row(title.trim());
                Ok(())
            }
            (Format::Fasta, None) => self.extend_row(self.rows.len() - 1, line),
            _ if line.chars().all(is_consensus) => Ok(()),
            _ => {
                let (name, text) = (line.split_once(char::is_whitespace))
                    .ok_or("a row needs a name, a space and then its letters")?;
                let row = self
                    .places
                    .get(name)
                    .copied()
                    .unwrap_or_else(|| self.start_row(name));
                self.places.insert(name.to_owned(), row);
                // Clustal may end a line with the number of letters so far.
                self.extend_row(
                    row,
                    text.trim_end_matches(|symbol: char| symbol.is_ascii_digit()),
                )
            }
        }
    }

    fn finish(self, file: &str) -> Result<Option<Alignment>> {
        let Some(first) = self.rows.first() else {
            return Ok(None);
        };
        let mut rows = self.rows.iter().zip(&self.lines);
        if let Some((odd, &line)) = rows.find(|(row, _)| row.text.len() != first.text.len()) {
            let (found, wanted) = (odd.text.len(), first.text.len());
            let cause = format!(
                "the rows are not aligned: '{:.40}' has {found} columns, and the first {wanted}",
                odd.name
            );
            return Err(Error::at_line(file, line, cause));
        }
        let [name, accession, description] = self.notes;
        Ok(Some(Alignment {
            rows: self.rows,
            name,
            accession,
            description,
        }))
    }
}

/// The alignments of a file, in order: at least one. The first error ends them.
pub struct AlignmentReader {
    lines: Lines,
    format: Option<Format>,
    count: usize,
    has_ended: bool,
}

impl AlignmentReader {
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self {
            lines: Lines::open(path)?,
            format: None,
            count: 0,
            has_ended: false,
        })
    }

    fn read(&mut self) -> Result<Option<Alignment>> {
        let (file, mut draft) = (self.lines.name().to_owned(), Draft::default());
        for line in &mut self.lines {
            let Line { number, text } = line?;
            let Some(format) = self.format.or_else(|| Format::of(&text)) else {
                if text.trim().is_empty() || text.starts_with(['#', ';']) {
                    continue;
                }
                return Err(Error::at_line(
                    &file,
                    number,
                    "this is not aligned FASTA, Clustal or Stockholm",
                ));
            };
            let is_heading = self.format.replace(format).is_none() && format != Format::Fasta;
            if format == Format::Stockholm && text.trim() == "//" {
                if let whole @ Some(_) = std::mem::take(&mut draft).finish(&file)? {
                    return Ok(whole);
                }
            } else if !is_heading {
                let added = draft.add_line(format, &text);
                added.map_err(|cause| Error::at_line(&file, number, cause))?;
                draft.lines.resize(draft.rows.len(), number);
            }
        }
        if let (Some(&last), Some(Format::Stockholm)) = (draft.lines.last(), self.format) {
            let cause = "the alignment is cut short: in Stockholm, it ends with //";
            return Err(Error::at_line(&file, last, cause));
        }
        match draft.finish(&file)? {
            None if self.count == 0 => Err(Error::input(format!("{file} holds no alignment"))),
            last => Ok(last),
        }
    }
}

impl Iterator for AlignmentReader {
    type Item = Result<Alignment>;

    fn next(&mut self) -> Option<Result<Alignment>> {
        if self.has_ended {
            return None;
        }
        let alignment = self.read().transpose();
        self.has_ended = !matches!(alignment, Some(Ok(_)));
        self.count += 1;
        alignment
    }
}

/// The rows of each alignment in a file.
pub fn read_alignments(path: impl AsRef<Path>) -> Result<Vec<Vec<AlignedRow>>> {
    let alignments = AlignmentReader::open(path)?;
    alignments.map(|alignment| Ok(alignment?.rows)).collect()
}

/// DNA, if nine letters in ten are bases.
pub fn aligned_molecule(rows: &[AlignedRow]) -> Molecule {
    let letters = || {
        rows.iter()
            .flat_map(|row| &row.text)
            .filter(|&&letter| letter != b'-')
    };
    let bases = letters().filter(|letter| b"ACGTUN".contains(&letter.to_ascii_uppercase()));
    if 10 * bases.count() >= 9 * letters().count() {
        Molecule::Dna
    } else {
        Molecule::Protein
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<Vec<AlignedRow>>> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        read_alignments(&file)
    }

    #[test]
    fn the_three_formats_give_the_same_rows() {
        let row = |name: &str, text: &str| AlignedRow {
            name: name.into(),
            text: text.into(),
        };
        let expected = [row("a", "MK-VL"), row("b", "MRw-L")];
        let stockholm = "# STOCKHOLM 1.0\n#=GF ID x\na MK.\nb MRw\n\na VL\nb -L\n#=GC RF xx\n//\n";
        for text in [
            "\n>a\nMK-\nVL\n\n>b\r\nMRw.L",
            "CLUSTAL W (1.83)\n\na  MK- 2\nb  MRw 3\n   *: \n\na  VL 4\nb  -L 4\n    *\n",
            stockholm,
        ] {
            assert_eq!(read(text).unwrap(), [&expected[..]]);
        }
        assert_eq!(read(&stockholm.repeat(2)).unwrap(), [&expected[..]; 2]);
    }

    #[test]
    fn faults_are_named() {
        for (text, words) in [
            (">a\nMKV\n>b\nMK\n", "line 3"),
            (">a\nM1V\n", "line 2"),
            ("# STOCKHOLM 1.0\na MK\nb MK\n", "cut short"),
            ("#NEXUS\nbegin data;\n", "not aligned FASTA"),
            ("", "no alignment"),
        ] {
            assert!(read(text).unwrap_err().message.contains(words), "{text}");
        }
    }
}
