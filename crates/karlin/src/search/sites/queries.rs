//! Reads short sequences as people keep them: in FASTA, in a table from a spreadsheet, or typed.

use super::table::{PRIMERS, QUERY, Sequences, read_table};
use crate::input::{Input, Unread};
use crate::watch::Watch;
use karlin_core::input::{Source, display_name, open_text};
use karlin_core::{Error, Molecule, Record, Result};
use karlin_search::sites::QUERY_LENGTHS;
use std::io::{BufRead, Cursor, Read};

pub(super) type Text = Box<dyn BufRead + Send>;

/// The codes of a sequence that may be written as on an order form: `5'-ACG TIC-3'`.
pub(super) fn codes(text: &str, molecule: Molecule) -> Option<Vec<u8>> {
    let is_mark = |letter: char| "'′’-".contains(letter);
    let text: String = text.split_whitespace().collect();
    let text = text
        .strip_prefix('5')
        .map_or(&*text, |rest| rest.trim_start_matches(is_mark));
    let text = (text.trim_end_matches(is_mark).strip_suffix('3'))
        .map_or(text, |rest| rest.trim_end_matches(is_mark));
    // The sugars of `rArCrG` and `mAmCmG` would pass for IUPAC codes.
    let is_modified = |pair: &[u8]| b"dmr".contains(&pair[0]) && b"ACGTU".contains(&pair[1]);
    let has_sugars = |letters: &[u8]| letters.chunks(2).all(is_modified);
    if molecule == Molecule::Dna && text.as_bytes().windows(6).any(has_sugars) {
        return None;
    }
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

/// The same, for a text at this line of a file.
pub(super) fn codes_at(file: &str, line: u64, text: &str, molecule: Molecule) -> Result<Vec<u8>> {
    codes(text, molecule).ok_or_else(|| {
        let text = text.escape_debug().to_string().replace("\\'", "'");
        Error::at_line(
            file,
            line,
            format!("'{text:.60}' is not a sequence of {molecule}"),
        )
    })
}

/// Whether a text has enough letters for a query, and nothing else.
pub(super) fn is_query(text: &str, molecule: Molecule) -> bool {
    codes(text, molecule).is_some_and(|codes| codes.len() >= *QUERY_LENGTHS.start())
}

/// The queries of FASTA or of a table. A path that names no file may be sequences, between commas.
pub(super) fn read_queries(
    input: &Input,
    molecule: Molecule,
    forced: bool,
    watch: &Watch,
) -> Result<Vec<Record>> {
    let mut queries = match typed(input, molecule)? {
        Some(typed) => typed,
        None => read_input(input, molecule, forced, watch)?,
    };
    for (query, number) in queries.iter_mut().zip(1..) {
        if query.id().is_empty() {
            query.title = format!("Query_{number}");
        }
    }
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

fn read_input(
    input: &Input,
    molecule: Molecule,
    forced: bool,
    watch: &Watch,
) -> Result<Vec<Record>> {
    if let Input::Several(parts) = input {
        let read = |part| read_input(part, molecule, forced, watch);
        return Ok(parts.iter().map(read).collect::<Result<Vec<_>>>()?.concat());
    }
    let unread = match open(input)? {
        Some((name, text, false)) => {
            let rows = read_table(&name, text, QUERY, molecule, watch)?.into_iter();
            return Ok(rows
                .map(|(name, mut codes)| Record::new(name, codes.remove(0)))
                .collect());
        }
        Some((name, mut text, true)) => {
            let checked = check_fasta(&name, &mut text, molecule)?;
            Source::new(name, Cursor::new(checked).chain(text))?.into()
        }
        None => input.clone().open("the query")?,
    };
    read_records(unread, molecule, forced, watch)
}

/// Refuses the records that a table would refuse, such as `ACGT-TAMRA`, of which the FASTA reader
/// would make other sequences. Returns what it has read, which ends at a record that is too long.
fn check_fasta(file: &str, text: &mut Text, molecule: Molecule) -> Result<Vec<u8>> {
    // The first line and the text of the record that is being read.
    let (mut read, mut open) = (Vec::new(), None::<(u64, String)>);
    for number in 1.. {
        let start = read.len();
        let count = (text.read_until(b'\n', &mut read))
            .map_err(|cause| Error::at_line(file, number, cause))?;
        let line = String::from_utf8_lossy(&read[start..]);
        let line = line.trim_start_matches('\u{feff}').trim();
        if count == 0 || line.starts_with('>') {
            let whole = open.replace((number + 1, String::new()));
            if let Some((first, joined)) = whole.filter(|(_, joined)| !joined.is_empty()) {
                codes_at(file, first, &joined, molecule)?;
            }
        } else if let Some((_, joined)) = open.as_mut().filter(|_| !line.starts_with(['#', '!'])) {
            // Lines may be numbered, but 3 and 5 name the ends.
            let is_position = |word: &str| word.parse::<u32>().is_ok_and(|at| at != 3 && at != 5);
            let words = line.split(';').take(1).flat_map(str::split_whitespace);
            joined.extend(words.filter(|word| !is_position(word)));
            if joined.bytes().filter(u8::is_ascii_alphabetic).count() > *QUERY_LENGTHS.end() {
                break;
            }
        }
        let is_fastq = start == 0 && line.starts_with('@');
        if count == 0 || is_fastq {
            break;
        }
    }
    Ok(read)
}

fn read_records(
    unread: Unread,
    molecule: Molecule,
    forced: bool,
    watch: &Watch,
) -> Result<Vec<Record>> {
    let mut queries = Vec::new();
    for record in unread.read(molecule, forced, watch)? {
        let query = record?;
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
pub(super) fn read_pairs(input: &Input, watch: &Watch) -> Result<Vec<Sequences>> {
    match open(input)? {
        Some((name, text, false)) => read_table(&name, text, PRIMERS, Molecule::Dna, watch),
        _ => Err(Error::input(
            "-pairs takes a table with a row for each pair: its name, the forward primer and the reverse primer",
        )),
    }
}

fn typed(input: &Input, molecule: Molecule) -> Result<Option<Vec<Record>>> {
    let text = input
        .path()
        .filter(|path| !path.exists())
        .and_then(|path| path.to_str());
    // A word in lower case is far more often a misspelt file than a peptide.
    let is_file = |text: &str| molecule == Molecule::Protein && text.contains(char::is_lowercase);
    let Some(text) = text.filter(|text| !is_file(text)) else {
        return Ok(None);
    };
    let is_several = |part: &&str| {
        let words = Vec::from_iter(part.split_whitespace());
        words.len() > 1 && words.iter().all(|word| is_query(word, molecule))
    };
    if let Some(part) = text.split(',').find(is_several) {
        return Err(Error::input(format!(
            "-query '{:.60}': put commas between several queries, or leave the spaces out of one",
            Vec::from_iter(part.split_whitespace()).join(" ")
        )));
    }
    let record =
        |word| codes(word, molecule).map(|codes| Record::new(molecule.decode(&codes), codes));
    Ok(text.split(',').map(record).collect())
}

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
