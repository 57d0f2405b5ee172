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
}

impl Draft {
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

    fn finish(self, file: &str, alignments: &mut Vec<Vec<AlignedRow>>) -> Result<()> {
        let Some(first) = self.rows.first() else {
            return Ok(());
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
        alignments.push(self.rows);
        Ok(())
    }
}

/// The alignments in a file: at least one, each with rows of one length.
pub fn read_alignments(path: impl AsRef<Path>) -> Result<Vec<Vec<AlignedRow>>> {
    let lines = Lines::open(path)?;
    let file = lines.name().to_owned();
    let (mut known, mut draft, mut alignments) = (None, Draft::default(), Vec::new());
    for line in lines {
        let Line { number, text } = line?;
        let Some(format) = known.or_else(|| Format::of(&text)) else {
            if text.trim().is_empty() || text.starts_with(['#', ';']) {
                continue;
            }
            return Err(Error::at_line(
                &file,
                number,
                "this is not aligned FASTA, Clustal or Stockholm",
            ));
        };
        let is_heading = known.replace(format).is_none() && format != Format::Fasta;
        if format == Format::Stockholm && text.trim() == "//" {
            std::mem::take(&mut draft).finish(&file, &mut alignments)?;
        } else if !is_heading {
            let added = draft.add_line(format, &text);
            added.map_err(|cause| Error::at_line(&file, number, cause))?;
            draft.lines.resize(draft.rows.len(), number);
        }
    }
    if let Some(&last) = draft
        .lines
        .iter()
        .max()
        .filter(|_| known == Some(Format::Stockholm))
    {
        let cause = "the alignment is cut short: in Stockholm, it ends with //";
        return Err(Error::at_line(&file, last, cause));
    }
    draft.finish(&file, &mut alignments)?;
    if alignments.is_empty() {
        return Err(Error::input(format!("{file} holds no alignment")));
    }
    Ok(alignments)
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
