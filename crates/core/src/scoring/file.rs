//! Matrix files, as NCBI and Biopython write them.

use super::{FORBIDDEN, Matrix};
use crate::alphabet::{CODES, dna, protein};
use crate::input::{Line, Lines};
use crate::{Error, Molecule, Result};
use std::path::Path;

/// Kernels add scores in 16 bits, after scaling them by 32 for composition adjustment.
const LARGEST_SCORE: f64 = 1000.0;

impl Matrix {
    /// Reads a table with a line of column letters, and then a row for each letter.
    ///
    /// Only the standard letters are required. An ambiguity code that is left out scores the
    /// rounded mean of the letters it stands for, and a stop the table's lowest score.
    pub fn read(path: impl AsRef<Path>, molecule: Molecule) -> Result<Self> {
        let lines = Lines::open(path)?;
        Self::from_lines(lines.name().to_owned(), lines, molecule)
    }

    /// As [`Matrix::read`], from text in memory.
    pub fn parse(name: &str, text: &str, molecule: Molecule) -> Result<Self> {
        let line = |(text, number): (&str, u64)| {
            let text = text.to_owned();
            Ok(Line { number, text })
        };
        Self::from_lines(name.to_owned(), text.lines().zip(1..).map(line), molecule)
    }

    fn from_lines(
        name: String,
        lines: impl Iterator<Item = Result<Line>>,
        molecule: Molecule,
    ) -> Result<Self> {
        let mut table = Table::new(molecule);
        for line in lines {
            let line = line?;
            let added = table.add_line(&line.text);
            added.map_err(|cause| Error::at_line(&name, line.number, cause))?;
        }
        match table.complete() {
            Ok(rows) => Ok(Self { name, rows }),
            Err(cause) => Err(Error::input(format!("{name}: {cause}"))),
        }
    }

    /// The table that [`Matrix::read`], BLAST+ and Biopython read.
    pub fn to_text(&self, molecule: Molecule) -> String {
        let codes = molecule.encode(match molecule {
            Molecule::Protein => "ARNDCQEGHILKMFPSTWYVBJZX*",
            Molecule::Dna => "ACGTRYMKWSBDHVN",
        });
        let letter = |code: u8| char::from(molecule.letter(code));
        let score = |a: u8, b: u8| self.rows[usize::from(a)][usize::from(b)].to_string();
        let cells = codes
            .iter()
            .flat_map(|&a| codes.iter().map(move |&b| (a, b)));
        let width = cells.fold(0, |width, (a, b)| width.max(score(a, b).len() + 1));
        let mut text = String::from(" ");
        text.extend(codes.iter().map(|&b| format!("{:>width$}", letter(b))));
        for &a in &codes {
            text.extend(['\n', letter(a)]);
            text.extend(codes.iter().map(|&b| format!("{:>width$}", score(a, b))));
        }
        text + "\n"
    }
}

/// A matrix file as far as it has been read.
struct Table {
    molecule: Molecule,
    columns: Vec<u8>,
    rows_seen: Vec<u8>,
    scores: [[Option<i16>; CODES]; CODES],
}

impl Table {
    fn new(molecule: Molecule) -> Self {
        Self {
            molecule,
            columns: Vec::new(),
            rows_seen: Vec::new(),
            scores: [[None; CODES]; CODES],
        }
    }

    fn add_line(&mut self, line: &str) -> Result<(), String> {
        let separator = |c: char| c.is_whitespace() || matches!(c, ',' | ';' | '"');
        let content = line.split('#').next().unwrap_or("");
        let cells: Vec<&str> = content.split(separator).filter(|c| !c.is_empty()).collect();
        match cells[..] {
            [] => Ok(()),
            _ if self.columns.is_empty() => self.add_header(&cells),
            _ => self.add_row(&cells),
        }
    }

    fn code(&self, cell: &str) -> Result<u8, String> {
        let code = match cell.as_bytes() {
            &[letter] => self.molecule.code(letter),
            _ => None,
        };
        let molecule = self.molecule;
        code.ok_or_else(|| format!("'{cell:.20}' is not a letter of a {molecule} matrix"))
    }

    fn add_header(&mut self, cells: &[&str]) -> Result<(), String> {
        for cell in cells {
            let code = self.code(cell).map_err(|cause| {
                format!("{cause}; the table starts with its column letters, and comments with #")
            })?;
            // Tables for both DNA and RNA have T and U, which share a code.
            if self.columns.contains(&code) && !cell.eq_ignore_ascii_case("U") {
                return Err(format!("there are two columns for {cell}"));
            }
            self.columns.push(code);
        }
        Ok(())
    }

    fn add_row(&mut self, cells: &[&str]) -> Result<(), String> {
        let labelled = cells[0].parse::<f64>().is_err();
        let (code, cells) = match self.columns.get(self.rows_seen.len()) {
            None => return Err("there are more rows than columns".into()),
            Some(_) if labelled => (self.code(cells[0])?, &cells[1..]),
            Some(&code) => (code, cells),
        };
        let count = |codes: &[u8]| codes.iter().filter(|&&other| other == code).count();
        if count(&self.rows_seen) >= count(&self.columns) {
            let letter = char::from(self.molecule.letter(code));
            return Err(format!("the row for {letter} is repeated or has no column"));
        }
        if cells.len() != self.columns.len() {
            let (found, wanted) = (cells.len(), self.columns.len());
            return Err(format!("the row has {found} scores for {wanted} columns"));
        }
        self.rows_seen.push(code);
        for (&column, cell) in self.columns.iter().zip(cells) {
            let whole = |score: &f64| score.fract() == 0.0 && score.abs() <= LARGEST_SCORE;
            let number = cell.replace('−', "-").parse().ok().filter(whole);
            let score = number.ok_or_else(|| {
                format!("'{cell:.20}' is not a whole number within ±{LARGEST_SCORE}")
            })?;
            self.scores[usize::from(code)][usize::from(column)].get_or_insert(score as i16);
        }
        Ok(())
    }

    /// The letters of the table that a code is scored as; none for a stop that it lacks.
    fn stand_ins(&self, code: u8) -> Vec<u8> {
        let letters = |text: &str| self.molecule.encode(text);
        let in_set = |base: &u8| dna::BASE_SET[usize::from(code)] >> base & 1 == 1;
        match (self.molecule, self.molecule.letter(code)) {
            _ if self.columns.contains(&code) => vec![code],
            (Molecule::Dna, _) => (0..4).filter(in_set).collect(),
            (_, b'B') => letters("DN"),
            (_, b'Z') => letters("EQ"),
            (_, b'J') => letters("IL"),
            (_, b'U') => letters("C"),
            (_, b'O') => self.stand_ins(protein::UNKNOWN),
            (_, b'X') => protein::STANDARD.to_vec(),
            _ => Vec::new(),
        }
    }

    fn complete(&self) -> Result<[super::Row; CODES], String> {
        let (required, letters): (&[u8], _) = match self.molecule {
            Molecule::Protein => (&protein::STANDARD, 1..protein::LETTERS.len() as u8),
            Molecule::Dna => (&[0, 1, 2, 3], 0..dna::GAP),
        };
        let mut wanted = required.iter().chain(&self.columns);
        if let Some(&code) = wanted.find(|code| !self.rows_seen.contains(code)) {
            let (molecule, letter) = (self.molecule, char::from(self.molecule.letter(code)));
            return Err(format!("the {molecule} matrix has no row for {letter}"));
        }
        let lowest = self.scores.iter().flatten().flatten().min();
        let stand_ins: Vec<_> = letters.map(|c| (c, self.stand_ins(c))).collect();
        let mut rows = [[FORBIDDEN; CODES]; CODES];
        for (query, query_letters) in &stand_ins {
            for (subject, subject_letters) in &stand_ins {
                let given = query_letters.iter().flat_map(|&a| {
                    let row = &self.scores[usize::from(a)];
                    subject_letters.iter().filter_map(|&b| row[usize::from(b)])
                });
                let count = query_letters.len() * subject_letters.len();
                rows[usize::from(*query)][usize::from(*subject)] = match count {
                    0 => lowest.copied().unwrap_or(FORBIDDEN),
                    _ => (given.map(f64::from).sum::<f64>() / count as f64).round() as i16,
                };
            }
        }
        Ok(rows)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Molecule::{Dna, Protein};

    const TRANSITIONS: &str =
        "# by hand\n A C G T\nA 4 -4 -2 -4\nC -4 4 -4 -2\nG -2 -4 4 -4\nT -4 -2 -4 4\n";

    #[test]
    fn written_tables_read_back() {
        for name in Matrix::builtin_names() {
            let matrix = Matrix::builtin(name).unwrap();
            let text = matrix.to_text(Protein);
            assert_eq!(Matrix::parse(name, &text, Protein), Ok(matrix));
        }
        let matrix = Matrix::dna(2, -3);
        assert_eq!(Matrix::parse("2/-3", &matrix.to_text(Dna), Dna), Ok(matrix));
    }

    #[test]
    fn missing_ambiguity_codes_score_the_mean() {
        let rows = Matrix::parse("m", TRANSITIONS, Dna).unwrap().rows;
        // A against A, C, G, T, R and Y.
        assert_eq!(rows[0][..6], [4, -4, -2, -4, 1, -4]);
        assert_eq!(rows[0][14..16], [-2, FORBIDDEN]);
    }

    #[test]
    fn other_spellings_give_the_same_table() {
        let expected = Matrix::parse("m", TRANSITIONS, Dna);
        let spellings = [
            TRANSITIONS.replace(' ', ","),
            TRANSITIONS.replace('4', "4.0").to_lowercase(),
            TRANSITIONS.replace('-', "−").replace('T', "U"),
            "A C G T\n4 -4 -2 -4\n-4 4 -4 -2\n-2 -4 4 -4\n-4 -2 -4 4".into(),
        ];
        for text in spellings {
            assert_eq!(Matrix::parse("m", &text, Dna), expected, "{text}");
        }
    }

    #[test]
    fn faults_are_named() {
        let faults = [
            ("A 4 ", "A 4.5 ", "m, line 3: '4.5' is not a whole number"),
            (
                "A 4 ",
                "A ",
                "m, line 3: the row has 3 scores for 4 columns",
            ),
            ("G -2", "C -2", "m, line 5: the row for C is repeated"),
            ("T -4 -2 -4 4", "", "m: the DNA matrix has no row for T"),
            ("# by", "by", "m, line 1: 'by' is not a letter"),
        ];
        for (from, to, message) in faults {
            let error = Matrix::parse("m", &TRANSITIONS.replace(from, to), Dna).unwrap_err();
            assert!(error.message.starts_with(message), "{error}");
        }
    }
}
