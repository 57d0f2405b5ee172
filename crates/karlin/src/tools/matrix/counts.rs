//! Counts of aligned pairs from the user's files: multiple alignments, or a table of counts.

use karlin_core::alphabet::CODES;
use karlin_core::input::{Line, Lines, aligned_molecule, display_name, read_alignments};
use karlin_core::{Error, Molecule, Result};
use karlin_stats::{PairTable, count_clustered_pairs, standard_codes};
use std::path::{Path, PathBuf};

/// Clustering compares every row with every other.
const MOST_COMPARISONS: f64 = 1e12;

/// Rows that are `level` identical, as a share, weigh as one.
pub fn of_alignments(
    paths: &[PathBuf],
    level: f64,
    stated: Option<Molecule>,
) -> Result<(Molecule, PairTable)> {
    let (mut first, mut counts) = (None, [[0.0; CODES]; CODES]);
    for path in paths {
        let fault = |cause: String| Error::input(format!("{}: {cause}", display_name(path)));
        for rows in read_alignments(path)? {
            let molecule = stated.unwrap_or_else(|| aligned_molecule(&rows));
            if *first.get_or_insert(molecule) != molecule {
                return Err(fault(format!(
                    "this looks like {molecule}, unlike the first alignment; -molecule overrules that"
                )));
            }
            let (height, width) = (rows.len(), rows[0].text.len());
            if (height * height) as f64 * width as f64 > MOST_COMPARISONS {
                return Err(fault(format!(
                    "{height} rows of {width} columns are too many to cluster: rows² × columns may reach {MOST_COMPARISONS:e}"
                )));
            }
            let code = |&letter: &u8| {
                (letter != b'-').then(|| molecule.code(letter).unwrap_or(molecule.unknown()))
            };
            let rows: Vec<_> = rows
                .iter()
                .map(|row| row.text.iter().map(code).collect())
                .collect();
            count_clustered_pairs(molecule, &rows, level, &mut counts);
        }
    }
    match first {
        Some(molecule) if counts != [[0.0; CODES]; CODES] => Ok((molecule, counts)),
        _ => Err(Error::input(
            "there are no pairs to count: each alignment has no column free of gaps, or is one cluster at this -blosum level",
        )),
    }
}

/// A line of letters, and then a row for each, with or without its letter in front.
pub fn of_table(path: &Path) -> Result<(Molecule, PairTable)> {
    let name = display_name(path);
    let mut table: Option<CountTable> = None;
    for line in Lines::open(path)? {
        let Line { number, text } = line?;
        let separator = |symbol: char| symbol.is_whitespace() || ",;\"".contains(symbol);
        let content = text.split('#').next().unwrap_or("");
        let cells: Vec<&str> = content
            .split(separator)
            .filter(|cell| !cell.is_empty())
            .collect();
        let read = match &mut table {
            _ if cells.is_empty() => Ok(()),
            Some(table) => table.add_row(&cells),
            None => CountTable::with_header(&cells).map(|new| table = Some(new)),
        };
        read.map_err(|cause| Error::at_line(&name, number, cause))?;
    }
    match table {
        Some(table) if table.rows == table.codes.len() => Ok((table.molecule, table.counts)),
        _ => Err(Error::input(format!(
            "{name}: the table needs a line of letters, and a row for each"
        ))),
    }
}

struct CountTable {
    molecule: Molecule,
    codes: Vec<usize>,
    rows: usize,
    is_triangle: bool,
    counts: PairTable,
}

fn code(molecule: Molecule, cell: &str) -> Option<usize> {
    match cell.as_bytes() {
        &[letter] => molecule.code(letter).map(usize::from),
        _ => None,
    }
}

impl CountTable {
    fn with_header(cells: &[&str]) -> Result<Self, String> {
        let molecule = if cells.len() == 4 {
            Molecule::Dna
        } else {
            Molecule::Protein
        };
        let codes: Vec<usize> = cells
            .iter()
            .filter_map(|cell| code(molecule, cell))
            .collect();
        let standard = standard_codes(molecule);
        if cells.len() != standard.len()
            || !standard.iter().all(|&code| codes.contains(&code.into()))
        {
            return Err(
                "the table must start with the 20 amino acids or the 4 bases, and comments with #"
                    .into(),
            );
        }
        Ok(Self {
            molecule,
            codes,
            rows: 0,
            is_triangle: false,
            counts: [[0.0; CODES]; CODES],
        })
    }

    fn add_row(&mut self, mut cells: &[&str]) -> Result<(), String> {
        let &a = self
            .codes
            .get(self.rows)
            .ok_or("there are more rows than columns")?;
        if let Some(label) = code(self.molecule, cells[0]) {
            if label != a {
                return Err("the rows must be in the order of the columns".into());
            }
            cells = &cells[1..];
        }
        self.is_triangle |= self.rows == 0 && cells.len() == 1;
        self.rows += 1;
        let wanted = if self.is_triangle {
            self.rows
        } else {
            self.codes.len()
        };
        if cells.len() != wanted {
            return Err(format!(
                "the row has {} numbers and needs {wanted}; write decimals with a point",
                cells.len()
            ));
        }
        for (&b, cell) in self.codes.iter().zip(cells) {
            let count = cell
                .parse()
                .ok()
                .filter(|count| (0.0..1e100).contains(count));
            self.counts[a][b] =
                count.ok_or_else(|| format!("'{cell:.20}' is not a count or frequency"))?;
            if self.is_triangle {
                self.counts[b][a] = self.counts[a][b];
            }
        }
        Ok(())
    }
}
