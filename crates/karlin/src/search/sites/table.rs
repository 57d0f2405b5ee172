//! Reads a table with a row for each query or pair of primers, with its name first if it has one.
//!
//! Under a row of headings, the columns may come in any order, and among others. Many words can be
//! spelt with IUPAC codes, and all with amino acids, so a row that can be read in two ways is refused.

use super::queries::{Text, codes_at, is_query};
use crate::watch::Watch;
use karlin_core::{Error, Molecule, Result};
use karlin_search::sites::QUERY_LENGTHS;
use std::io::BufRead;

const SEQUENCE: &str = "sequence sequences seq";
const NAME: &str = "name id";
/// For each sequence of a row, the words that its heading may have.
pub(super) const QUERY: &[&str] = &[
    "sequence sequences seq spacer spacers protospacer protospacers guide guides grna grnas sgrna \
     sgrnas primer primers probe probes oligo oligos peptide peptides epitope epitopes",
];
pub(super) const PRIMERS: &[&str] = &["forward fwd fw f left", "reverse rev rv r right"];
/// Headings are looked for in so many rows, since titles may stand above them.
const HEAD_ROWS: usize = 10;
/// The delimiter is chosen by so many lines.
const JUDGED_LINES: usize = 100;
/// IUPAC codes spell no likely name of this length.
const LONG_WORD: usize = 15;

/// A row's name, and a sequence for each role.
pub(super) type Sequences = (String, Vec<Vec<u8>>);

struct Row {
    number: u64,
    /// Those of a comment are without its `#`.
    cells: Vec<String>,
    is_comment: bool,
}

impl Row {
    fn new(number: u64, line: &str, delimiter: Option<char>, molecule: Molecule) -> Self {
        let own = cells(line, delimiter);
        // `#1` is a name.
        let is_numbered = || {
            own[0].trim_start_matches(['#', ' ']).parse::<u32>().is_ok()
                && own.iter().any(|cell| is_sequence(cell, molecule))
        };
        let comment = line
            .trim_start()
            .strip_prefix('#')
            .filter(|_| !is_numbered());
        Self {
            number,
            is_comment: comment.is_some(),
            cells: comment.map_or(own, |text| cells(text, delimiter)),
        }
    }

    fn cell(&self, at: usize) -> &str {
        self.cells.get(at).map_or("", String::as_str)
    }

    fn has(&self, test: fn(&str, Molecule) -> bool, molecule: Molecule) -> bool {
        self.cells.iter().any(|cell| test(cell, molecule))
    }
}

/// The pieces between the delimiters that lie outside quotes.
fn split(line: &str, is_delimiter: impl Fn(char) -> bool) -> Vec<String> {
    let mut is_quoted = false;
    let pieces = line.split(|letter: char| {
        is_quoted ^= letter == '"';
        !is_quoted && is_delimiter(letter)
    });
    pieces
        .map(|cell| cell.replace('"', "").trim().to_owned())
        .collect()
}

/// A line that lacks the delimiter is split at its spaces.
fn cells(line: &str, delimiter: Option<char>) -> Vec<String> {
    let mut cells = split(line, |letter| Some(letter) == delimiter);
    if cells.len() == 1 {
        cells = split(line, char::is_whitespace);
        cells.retain(|cell| !cell.is_empty());
    }
    cells
}

/// The one that sets a sequence apart in most lines, or failing that occurs in most. None is spaces.
fn delimiter(lines: &[String], molecule: Molecule) -> Option<char> {
    let merit = |delimiter: &Option<char>| {
        let is_delimiter =
            |letter: char| delimiter.map_or(letter.is_whitespace(), |own| own == letter);
        let rows = lines
            .iter()
            .take(JUDGED_LINES)
            .map(|line| split(line, is_delimiter));
        let rows = Vec::from_iter(rows.filter(|cells| cells.len() > 1));
        let apart = rows
            .iter()
            .filter(|cells| cells.iter().any(|cell| is_flawless(cell, molecule)));
        (apart.count(), delimiter.map_or(0, |_| rows.len()))
    };
    // The last of equals wins.
    let delimiters = [None, Some('|'), Some(','), Some(';'), Some('\t')];
    delimiters.into_iter().max_by_key(merit).flatten()
}

/// `PeptideSequence` has two.
fn words(cell: &str) -> Vec<String> {
    let (mut spaced, mut is_after_lower) = (String::new(), false);
    for letter in cell.chars() {
        spaced.extend((is_after_lower && letter.is_uppercase()).then_some(' '));
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
        is_after_lower = letter.is_lowercase();
    }
    spaced.split_whitespace().map(String::from).collect()
}

fn has_word(cell: &str, known: &str) -> bool {
    let is_known = |word: &str| known.split(' ').any(|one| one.eq_ignore_ascii_case(word));
    // `sgRNA` is known only as a whole.
    cell.split(|letter: char| !letter.is_alphabetic())
        .any(is_known)
        || words(cell).iter().any(|word| is_known(word))
}

fn count(cell: &str, test: fn(&u8) -> bool) -> usize {
    cell.bytes().filter(test).count()
}

fn is_base(letter: &u8) -> bool {
    b"ACGTUacgtu".contains(letter)
}

fn is_capitalised(cell: &str) -> bool {
    cell.starts_with(char::is_uppercase)
        && count(cell, u8::is_ascii_lowercase) > count(cell, u8::is_ascii_uppercase)
}

/// Whether a cell can be a query, and does not read as a word, like `Brassica` or `Transferrin`.
fn is_sequence(cell: &str, molecule: Molecule) -> bool {
    let (letters, has_lower_case) = (
        count(cell, u8::is_ascii_alphabetic),
        cell.contains(char::is_lowercase),
    );
    let is_word = || match molecule {
        Molecule::Dna => {
            has_lower_case && letters < LONG_WORD && 3 * count(cell, is_base) <= 2 * letters
        }
        Molecule::Protein => {
            is_capitalised(cell) || has_lower_case && cell.contains(' ') || has_word(cell, QUERY[0])
        }
    };
    is_query(cell, molecule) && !is_word()
}

/// Whether a cell was surely meant as a sequence, even if it has a slip.
fn is_evident(cell: &str, molecule: Molecule) -> bool {
    match molecule {
        Molecule::Dna => {
            let letters = count(cell, u8::is_ascii_alphabetic);
            letters > 3 && 5 * count(cell, is_base) > 4 * letters || is_sequence(cell, molecule)
        }
        Molecule::Protein => {
            count(cell, u8::is_ascii_uppercase) >= *QUERY_LENGTHS.start()
                && !has_word(cell, QUERY[0])
        }
    }
}

/// The same without a slip.
fn is_flawless(cell: &str, molecule: Molecule) -> bool {
    is_query(cell, molecule) && is_evident(cell, molecule)
}

/// The column of the names, if there is one, and those of the sequences.
#[derive(Clone)]
struct Columns {
    name: Option<usize>,
    sequences: Vec<usize>,
}

impl Columns {
    /// What a row of headings says. Of several that fit, one that says "sequence" wins, then one
    /// that `has_sequence` under it, and then the one with the fewest words.
    fn of_headings(
        cells: &[String],
        roles: &[&str],
        has_sequence: impl Fn(usize) -> bool,
    ) -> Option<Self> {
        // `peptide_1` is a name.
        let is_heading = |cell: &str| !has_word(cell, NAME) && !cell.ends_with(char::is_numeric);
        let rank = |at: usize| {
            (
                !has_word(&cells[at], SEQUENCE),
                !has_sequence(at),
                words(&cells[at]).len(),
            )
        };
        let column = |known: &&str| {
            let fits = |&at: &usize| has_word(&cells[at], known) && is_heading(&cells[at]);
            let fitting = (0..cells.len()).filter(fits);
            let best = fitting.clone().min_by_key(|&at| rank(at))?;
            (fitting.filter(|&at| rank(at) == rank(best)).count() == 1).then_some(best)
        };
        let sequences: Vec<_> = roles.iter().map(column).collect::<Option<_>>()?;
        let mut others =
            (0..cells.len()).filter(|at| !sequences.contains(at) && !cells[*at].is_empty());
        let name = others
            .clone()
            .find(|&at| has_word(&cells[at], NAME))
            .or(others.next());
        Some(Self { name, sequences })
    }

    /// What the first of these rows says, if it is the headings of the others.
    fn of_first(rows: &[Row], roles: &[&str], molecule: Molecule) -> Option<Self> {
        let (row, mut below) = (&rows[0], rows[1..].iter().filter(|row| !row.is_comment));
        let next = below.clone().next();
        let has_sequence = |at| {
            let cell = next.map_or("", |next| next.cell(at));
            is_sequence(cell, molecule) || is_evident(cell, molecule)
        };
        let is_words = !row.has(is_sequence, molecule);
        // The heading of a single column may have spaces.
        let is_single = is_words && roles.len() == 1 && below.all(|row| row.cells.len() == 1);
        let joined = [row.cells.join(" ")];
        let cells = if is_single { &joined[..] } else { &row.cells };
        let columns = Self::of_headings(cells, roles, has_sequence)?;
        let is_borne_out = columns.sequences.iter().all(|&at| has_sequence(at));
        match row.is_comment {
            true => is_borne_out && next?.cells.len() == cells.len(),
            false => is_borne_out || is_words,
        }
        .then_some(columns)
    }

    /// What the filled cells of a row are, where there are no headings.
    fn of_row(cells: &[String], roles: &[&str], molecule: Molecule) -> Option<Self> {
        let mut sequences = Vec::from_iter((0..cells.len()).filter(|&at| !cells[at].is_empty()));
        let name = (sequences.len() == roles.len() + 1).then(|| sequences.remove(0));
        let first = &cells[*sequences.first()?];
        // Letters before the sequence may be its first block, or another query, as well as its name.
        let is_doubtful = name
            .is_some_and(|at| is_sequence(&cells[at], molecule) && cells[at] != *first)
            || molecule == Molecule::Protein && is_capitalised(first);
        (sequences.len() == roles.len() && !is_doubtful).then_some(Self { name, sequences })
    }
}

/// The index of the row of headings, and what it says. One that is no comment goes first.
fn headings(rows: &[Row], roles: &[&str], molecule: Molecule) -> Option<(usize, Columns)> {
    let mut titles = 0;
    let is_in_head = |&at: &usize| {
        titles += usize::from(!rows[at].is_comment);
        rows[at].is_comment || titles <= HEAD_ROWS && !rows[at].has(is_evident, molecule)
    };
    // Peptides in lower case are not evident, and must not be lost above a later line.
    let is_above_data = |(at, columns): &(usize, Columns)| {
        let is_data =
            |row: &Row| !row.is_comment && is_sequence(row.cell(columns.sequences[0]), molecule);
        !rows[..*at].iter().any(is_data)
    };
    (0..rows.len())
        .take_while(is_in_head)
        .filter(|&at| !rows[at].has(is_evident, molecule))
        .filter_map(|at| Some((at, Columns::of_first(&rows[at..], roles, molecule)?)))
        .filter(is_above_data)
        .max_by_key(|(at, _)| !rows[*at].is_comment)
}

/// Each row's name, and a sequence for each of the `roles`. A row without a name is named by its letters.
pub(super) fn read_table(
    file: &str,
    text: Text,
    roles: &[&str],
    molecule: Molecule,
    watch: &Watch,
) -> Result<Vec<Sequences>> {
    let mut lines = Vec::new();
    for (line, number) in text.split(b'\n').zip(1..) {
        let line = line.map_err(|cause| Error::at_line(file, number, cause))?;
        lines.push(String::from_utf8_lossy(&line).into_owned());
    }
    let delimiter = delimiter(&lines, molecule);
    let rows = (lines.into_iter().zip(1..))
        .map(|(line, number)| Row::new(number, &line, delimiter, molecule));
    let mut rows = Vec::from_iter(rows.filter(|row| row.cells.iter().any(|cell| !cell.is_empty())));
    if let Some(row) = rows
        .iter()
        .find(|row| row.is_comment && row.has(is_flawless, molecule))
    {
        watch.warn(format!(
            "{file}, line {}: rows that start with # are left out; put such a name in quotes",
            row.number
        ));
    }
    let headed = headings(&rows, roles, molecule).map(|(index, columns)| {
        rows.drain(..=index);
        columns
    });

    let read_row = |row: &Row| {
        let misshapen = || {
            let wanted = if roles.len() == 1 {
                "a sequence"
            } else {
                "two primers"
            };
            let advice = format!("give a name and {wanted}, or put headings above the columns");
            Error::at_line(file, row.number, advice)
        };
        let columns = headed
            .clone()
            .or_else(|| Columns::of_row(&row.cells, roles, molecule));
        let Columns { name, sequences } = columns.ok_or_else(misshapen)?;
        let sequence = |at| codes_at(file, row.number, row.cell(at), molecule);
        let sequences: Vec<_> = sequences.into_iter().map(sequence).collect::<Result<_>>()?;
        // An id would end at a space or a control character.
        let name = match name.map_or("", |at| row.cell(at)) {
            "" => Vec::from_iter(sequences.iter().map(|codes| molecule.decode(codes))).join("_"),
            name => name.replace(
                |letter: char| letter.is_whitespace() || letter.is_control(),
                "_",
            ),
        };
        Ok((name, sequences))
    };
    rows.iter()
        .filter(|row| !row.is_comment)
        .map(read_row)
        .collect()
}
