//! Reads short sequences as people keep them: in FASTA, in a table from a spreadsheet, or typed.
//!
//! A table has a row for each query or pair of primers, with its name first if it has one. Under a
//! row of headings, the columns may come in any order, and among others.

use crate::input::{Input, Unread};
use crate::watch::Watch;
use karlin_core::input::{Source, display_name, open_text};
use karlin_core::{Error, Molecule, Record, Result};
use karlin_search::sites::QUERY_LENGTHS;
use std::io::{BufRead, Cursor};

const SEQUENCE: &str = "sequence sequences seq";
const NAME: &str = "name id";
/// For each sequence of a row, the words that its heading may have.
const QUERY: &[&str] =
    &["sequence sequences seq spacer protospacer guide grna sgrna primer probe oligo peptide"];
const PRIMERS: &[&str] = &["forward fwd fw f left", "reverse rev rv r right"];
/// Headings are looked for in so many rows, since titles may stand above them.
const HEAD_ROWS: usize = 10;

/// The codes of a sequence that may be written as on an order form: `5'-ACG TIC-3'`.
pub(super) fn codes(text: &str, molecule: Molecule) -> Option<Vec<u8>> {
    let is_mark = |letter: char| "'′’-".contains(letter);
    let text: String = text.split_whitespace().collect();
    let text = text
        .strip_prefix('5')
        .map_or(&*text, |rest| rest.trim_start_matches(is_mark));
    let text = (text.trim_end_matches(is_mark).strip_suffix('3'))
        .map_or(text, |rest| rest.trim_end_matches(is_mark));
    let code = |letter: u8| match (molecule, letter) {
        (_, b'-') => None,
        // Inosine pairs with every base.
        (Molecule::Dna, b'I' | b'i') => Some(molecule.unknown()),
        _ => molecule.code(letter),
    };
    text.bytes()
        .map(code)
        .collect::<Option<Vec<_>>>()
        .filter(|codes| !codes.is_empty())
}

/// The queries of FASTA or of a table. A path that names no file may be sequences, between commas.
pub(super) fn read_queries(
    input: &Input,
    molecule: Molecule,
    forced: bool,
    watch: &Watch,
) -> Result<Vec<Record>> {
    let queries = match typed(input, molecule) {
        Some(typed) => typed,
        None => match open(input)? {
            Some((name, text, false)) => {
                let rows = read_table(&name, text, QUERY, molecule)?.into_iter();
                rows.map(|(name, mut codes)| Record::new(name, codes.remove(0)))
                    .collect()
            }
            Some((name, text, true)) => {
                read_records(Source::new(name, text)?.into(), molecule, forced, watch)?
            }
            None => read_records(input.clone().open("the query")?, molecule, forced, watch)?,
        },
    };
    let is_base = |&code: &u8| b"ACGTUN".contains(&molecule.letter(code));
    let are_bases = || {
        !queries.is_empty()
            && queries
                .iter()
                .flat_map(|query| &query.residues)
                .all(is_base)
    };
    if molecule == Molecule::Protein && !forced && are_bases() {
        return Err(Error::input(
            "the query looks like DNA, and the target is protein; -force_molecule reads it as protein anyway",
        ));
    }
    Ok(queries)
}

fn read_records(
    unread: Unread,
    molecule: Molecule,
    forced: bool,
    watch: &Watch,
) -> Result<Vec<Record>> {
    let mut queries = Vec::new();
    for record in unread.read(molecule, forced, watch)? {
        let mut query = record?;
        if query.id().is_empty() {
            query.title = format!("Query_{}", queries.len() + 1);
        }
        // The caller refuses such a query, and a genome that was given by mistake need not be read.
        let is_last = query.residues.len() > *QUERY_LENGTHS.end();
        queries.push(query);
        if is_last {
            break;
        }
    }
    Ok(queries)
}

/// The name of each pair, and its forward and its reverse primer.
pub(super) fn read_pairs(input: &Input) -> Result<Vec<(String, Vec<Vec<u8>>)>> {
    match open(input)? {
        Some((name, text, false)) => read_table(&name, text, PRIMERS, Molecule::Dna),
        _ => Err(Error::input(
            "-pairs takes a table with a row for each pair: its name, the forward primer and the reverse primer",
        )),
    }
}

fn typed(input: &Input, molecule: Molecule) -> Option<Vec<Record>> {
    let text = input.path().filter(|path| !path.exists())?.to_str()?;
    // A word in lower case is far more often a misspelt file than a peptide.
    if molecule == Molecule::Protein && text.contains(char::is_lowercase) {
        return None;
    }
    let record =
        |word| codes(word, molecule).map(|codes| Record::new(molecule.decode(&codes), codes));
    text.split(',').map(record).collect()
}

type Text = Box<dyn BufRead + Send>;

/// The name and the text of an input that is one file, and whether it is FASTA or FASTQ.
fn open(input: &Input) -> Result<Option<(String, Text, bool)>> {
    let (name, mut text): (String, Text) = match input {
        Input::Path(path) => (display_name(path), open_text(path)?),
        Input::Text(bytes) => ("the query".into(), Box::new(Cursor::new(bytes.clone()))),
        _ => return Ok(None),
    };
    let head = text
        .fill_buf()
        .map_err(|cause| Error::input(format!("{name}: {cause}")))?;
    let starts_record = |line: &[u8]| line.trim_ascii_start().starts_with(b">");
    let is_fasta = head.starts_with(b"@") || head.split(|&byte| byte == b'\n').any(starts_record);
    Ok(Some((name, text, is_fasta)))
}

fn cells(line: &str) -> Vec<String> {
    let mut is_quoted = false;
    let mut is_outside = |letter: char| {
        is_quoted ^= letter == '"';
        !is_quoted
    };
    let outside: String = line.chars().filter(|&letter| is_outside(letter)).collect();
    let delimiter = ['\t', ';', ',', '|']
        .into_iter()
        .find(|&letter| outside.contains(letter));
    let mut is_quoted = false;
    let cells = line.split(|letter: char| {
        is_quoted ^= letter == '"';
        !is_quoted && delimiter.map_or(letter.is_whitespace(), |delimiter| letter == delimiter)
    });
    let cells = cells.filter(|cell| delimiter.is_some() || !cell.is_empty());
    cells
        .map(|cell| cell.replace('"', "").trim().to_owned())
        .collect()
}

fn has_word(cell: &str, words: &str) -> bool {
    let mut own = cell.split(|letter: char| !letter.is_alphabetic());
    own.any(|word| {
        words
            .split(' ')
            .any(|known| known.eq_ignore_ascii_case(word))
    })
}

/// Whether a cell has enough bases for a query, and nothing else.
fn is_query(cell: &str) -> bool {
    codes(cell, Molecule::Dna).is_some_and(|codes| codes.len() >= *QUERY_LENGTHS.start())
}

/// Whether a cell was meant as a sequence, even if it has a slip.
fn is_like_sequence(cell: &str, molecule: Molecule) -> bool {
    let count = |test: fn(&u8) -> bool| cell.bytes().filter(test).count();
    match molecule {
        Molecule::Dna => {
            let (letters, bases) = (
                count(u8::is_ascii_alphabetic),
                count(|letter| b"ACGTUacgtu".contains(letter)),
            );
            letters > 3 && 3 * bases > 2 * letters || is_query(cell)
        }
        Molecule::Protein => {
            count(u8::is_ascii_uppercase) >= *QUERY_LENGTHS.start() && !has_word(cell, QUERY[0])
        }
    }
}

/// The column of the names, if there is one, and those of the sequences.
#[derive(Clone)]
struct Columns {
    name: Option<usize>,
    sequences: Vec<usize>,
}

impl Columns {
    /// What a row of headings says. Of several that fit, one that says "sequence" wins.
    fn of_headings(cells: &[String], roles: &[&str]) -> Option<Self> {
        // `peptide_1` is a name.
        let is_heading = |cell: &str| !has_word(cell, NAME) && !cell.ends_with(char::is_numeric);
        let column = |words: &&str| {
            let fits = |&at: &usize| has_word(&cells[at], words) && is_heading(&cells[at]);
            let mut fitting = Vec::from_iter((0..cells.len()).filter(fits));
            if fitting.len() > 1 {
                fitting.retain(|&at| has_word(&cells[at], SEQUENCE));
            }
            (fitting.len() == 1).then(|| fitting[0])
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

    /// What the filled cells of a row are, where there are no headings.
    fn of_row(cells: &[String], roles: &[&str], molecule: Molecule) -> Option<Self> {
        let mut sequences = Vec::from_iter((0..cells.len()).filter(|&at| !cells[at].is_empty()));
        let name = (sequences.len() == roles.len() + 1).then(|| sequences.remove(0));
        // Bases before the sequence may be its first block, or another primer, as well as its name.
        let is_doubtful = molecule == Molecule::Dna
            && name.is_some_and(|at| is_query(&cells[at]) && cells[at] != cells[sequences[0]]);
        (sequences.len() == roles.len() && !is_doubtful).then_some(Self { name, sequences })
    }
}

/// Each row's name, and a sequence for each of the `roles`. A row without a name is named by its letters.
fn read_table(
    file: &str,
    text: Text,
    roles: &[&str],
    molecule: Molecule,
) -> Result<Vec<(String, Vec<Vec<u8>>)>> {
    let mut rows = Vec::new();
    for (line, number) in text.split(b'\n').zip(1..) {
        let line = line.map_err(|cause| Error::at_line(file, number, cause))?;
        let line = String::from_utf8_lossy(&line);
        let cells = cells(&line);
        if !line.trim_start().starts_with('#') && cells.iter().any(|cell| !cell.is_empty()) {
            rows.push((number, cells));
        }
    }
    let has_no_sequence = |(_, cells): &&(u64, Vec<String>)| {
        !cells.iter().any(|cell| is_like_sequence(cell, molecule))
    };
    let head = rows
        .iter()
        .take(HEAD_ROWS)
        .take_while(has_no_sequence)
        .enumerate();
    let headings = head
        .filter_map(|(index, (_, cells))| Some((index, Columns::of_headings(cells, roles)?)))
        .last();
    let (first, headed) = headings.map_or((0, None), |(index, columns)| (index + 1, Some(columns)));

    let read_row = |(number, cells): &(u64, Vec<String>)| {
        let wanted = if roles.len() == 1 {
            "a sequence"
        } else {
            "two primers"
        };
        let misshapen = || {
            Error::at_line(
                file,
                *number,
                format!("give a name and {wanted}, or put headings above the columns"),
            )
        };
        let columns = (headed
            .clone()
            .or_else(|| Columns::of_row(cells, roles, molecule)))
        .ok_or_else(misshapen)?;
        let cell = |at: usize| cells.get(at).map_or("", String::as_str);
        let sequence = |&at: &usize| {
            let fault = || {
                Error::at_line(
                    file,
                    *number,
                    format!(
                        "'{:.60}' is not a sequence of {molecule}",
                        cell(at).escape_debug().to_string()
                    ),
                )
            };
            codes(cell(at), molecule).ok_or_else(fault)
        };
        let sequences: Vec<_> = columns
            .sequences
            .iter()
            .map(sequence)
            .collect::<Result<_>>()?;
        // An id would end at a space or a control character.
        let name = match columns.name.map_or("", cell) {
            "" => Vec::from_iter(sequences.iter().map(|codes| molecule.decode(codes))).join("_"),
            name => name.replace(
                |letter: char| letter.is_whitespace() || letter.is_control(),
                "_",
            ),
        };
        Ok((name, sequences))
    };
    rows[first..].iter().map(read_row).collect()
}
