//! Protein families as alignments or profile HMMs, and the frequencies that a profile is made from.
//!
//! An HMM's match emissions are taken as they are. An alignment is stacked under its consensus, and
//! gets the weights and the pseudocounts of `psiblast`.

use crate::heading::{first_line, head, holds_hmms, starts_alignment, starts_hmm};
use karlin_core::alphabet::CODES;
use karlin_core::alphabet::protein::{GAP, STANDARD, UNKNOWN};
use karlin_core::input::{Alignment, AlignmentReader, Hmm, HmmReader, aligned_molecule};
use karlin_core::{Error, Molecule, Result};
use karlin_stats::pssm::{PssmMaker, Recipe, Shares, StackedAlignment};
use std::path::Path;

/// Purging compares every row of an alignment with every other.
const MOST_ROWS: usize = 50_000;

/// Whether a file that starts with this line holds families. A list of files may start with any name.
pub(super) fn starts_families(line: &str) -> bool {
    (starts_hmm(line) || starts_alignment(line) || line.starts_with('>'))
        && !Path::new(line).exists()
}

pub(super) fn holds_families(path: &Path) -> bool {
    head(path).is_some_and(|head| starts_families(first_line(&head)))
}

pub(super) struct Family {
    /// One word.
    pub name: String,
    /// The accession, if there is one, and the description.
    pub title: String,
    source: Source,
}

enum Source {
    Hmm(Hmm),
    Alignment(Alignment),
}

/// The families of a file, in order.
pub(super) fn families_in(path: &Path) -> Result<Box<dyn Iterator<Item = Result<Family>> + '_>> {
    if holds_hmms(path) {
        let hmms = HmmReader::open(path)?;
        return Ok(Box::new(hmms.map(|hmm| hmm.map(Family::of_hmm))));
    }
    let numbered = AlignmentReader::open(path)?.zip(1..);
    Ok(Box::new(numbered.map(|(alignment, number)| {
        Ok(Family::of_alignment(alignment?, path, number))
    })))
}

/// The name of a file, without the endings of its compression and its format.
fn stem(path: &Path) -> String {
    let is_compressed = (path.extension())
        .is_some_and(|ending| ["gz", "bz2", "xz", "zst"].iter().any(|own| ending == *own));
    let plain = path.file_stem().filter(|_| is_compressed);
    let stem = plain.map_or(path, Path::new).file_stem();
    stem.unwrap_or_default().display().to_string()
}

impl Family {
    fn of_hmm(hmm: Hmm) -> Self {
        Self {
            name: hmm.name().into(),
            title: hmm.title[hmm.name().len()..].trim().into(),
            source: Source::Hmm(hmm),
        }
    }

    /// One without a name or an accession goes by its file, and by its `number` in that.
    fn of_alignment(alignment: Alignment, path: &Path, number: usize) -> Self {
        let name = match (&*alignment.name, &*alignment.accession, number) {
            ("", "", 1) => stem(path),
            ("", "", _) => format!("{}_{number}", stem(path)),
            ("", name, _) | (name, ..) => name.into(),
        };
        let description = match (&*alignment.description, alignment.rows.len()) {
            ("", 1) => "one sequence".into(),
            ("", count) => format!("alignment of {count} sequences"),
            (own, _) => own.into(),
        };
        Self {
            name: name.replace(char::is_whitespace, "_"),
            title: (format!("{} {description}", alignment.accession).trim()).into(),
            source: Source::Alignment(alignment),
        }
    }

    /// The letter that stands for each position, and the chance of each amino acid there.
    pub fn frequencies(&self, maker: &PssmMaker) -> Result<(Vec<u8>, Vec<Shares>)> {
        match &self.source {
            Source::Hmm(hmm) => {
                let emissions = hmm.nodes.iter().map(|node| node.0);
                Ok((hmm.consensus(), emissions.collect()))
            }
            Source::Alignment(alignment) => {
                let (pssm, _) = maker.from_stack(stacked(alignment)?, Recipe::default())?;
                Ok((pssm.query, pssm.frequencies))
            }
        }
    }
}

fn stacked(Alignment { rows, .. }: &Alignment) -> Result<StackedAlignment> {
    if rows.len() > MOST_ROWS {
        let count = rows.len();
        return Err(Error::input(format!(
            "it has {count} rows, over the limit of {MOST_ROWS}"
        )));
    }
    let coded = Vec::from_iter(rows.iter().map(|row| Molecule::Protein.encode(&row.text)));
    let columns = filled_columns(&coded);
    if columns.is_empty() {
        return Err(Error::input("no column has letters in half of the rows"));
    }
    if aligned_molecule(rows) == Molecule::Dna {
        return Err(Error::input(
            "it looks like DNA or RNA, and profiles are of proteins",
        ));
    }
    let commonest = |&column: &usize| {
        let mut counts = [0; CODES];
        (coded.iter()).for_each(|row| counts[usize::from(row[column])] += 1);
        let count = |code: &u8| counts[usize::from(*code)];
        let seen = STANDARD.into_iter().rev().filter(|code| count(code) > 0);
        seen.max_by_key(count).unwrap_or(UNKNOWN)
    };
    let mut stack = StackedAlignment::new(columns.iter().map(commonest).collect());
    for row in &coded {
        stack.push_aligned(columns.iter().map(|&column| row[column]).collect());
    }
    Ok(stack)
}

/// The columns in which at least half of the rows have a letter. A fragment, which spans less than
/// half of the alignment, counts only between its ends.
fn filled_columns(rows: &[Vec<u8>]) -> Vec<usize> {
    let width = rows[0].len();
    let (mut letters, mut gaps) = (vec![0_usize; width], vec![0; width]);
    for row in rows {
        let is_letter = |&code: &u8| code != GAP;
        let ends = (row.iter().position(is_letter)).zip(row.iter().rposition(is_letter));
        let counted = match ends {
            None => continue,
            Some((first, last)) if 2 * (last + 1 - first) < width => first..last + 1,
            Some(_) => 0..width,
        };
        for column in counted {
            match is_letter(&row[column]) {
                true => letters[column] += 1,
                false => gaps[column] += 1,
            }
        }
    }
    let is_filled = |&column: &usize| letters[column] >= gaps[column].max(1);
    (0..width).filter(is_filled).collect()
}
