//! Lists of GIs, ids and taxids, as text and in NCBI's binary forms.

use crate::format::cursor::Cursor;
use crate::format::seqid::SeqId;
use karlin_core::input::{Line, Lines};
use karlin_core::{Error, Result};
use std::fs;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

/// The first word of a binary list of numbers; traces, and 8-byte numbers, clear one more bit.
const NUMBER_LIST: u32 = u32::MAX;
const EIGHT_BYTES: u32 = 1;
const OF_TRACES: u32 = 2;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum IdList {
    Gis(Vec<u64>),
    /// Numbers of sequencing traces.
    Traces(Vec<u64>),
    Ids(Vec<String>),
    Taxids(Vec<u32>),
}

/// Whether a list names the sequences to search, or those to leave out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    Only,
    Except,
}

/// Calls `visit` with each line of a text file that is neither blank nor a comment. What `visit`
/// finds wrong is reported with the file and the line.
pub fn each_line(path: &Path, mut visit: impl FnMut(&str) -> Result<(), String>) -> Result<()> {
    for line in Lines::open(path)? {
        let Line { number, text } = line?;
        let fail = |cause| Error::at_line(&path.display().to_string(), number, cause);
        if text.contains('\0') {
            return Err(fail("this is not a text file".into()));
        }
        let line = text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if !line.is_empty() && !line.starts_with('#') {
            visit(line).map_err(fail)?;
        }
    }
    Ok(())
}

/// A cell without the quotes that a spreadsheet puts round it.
pub fn unquoted(cell: &str) -> &str {
    let inner = cell
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    inner.unwrap_or(cell)
}

/// The content of a regular file that starts as `is_binary` expects.
fn binary_content(path: &Path, is_binary: fn(&[u8]) -> bool) -> Option<Vec<u8>> {
    // A pipe can be read only once, and is read as text.
    karlin_core::os::is_regular_file(path).then_some(())?;
    let (file, mut start) = (fs::File::open(path).ok()?, Vec::new());
    file.take(9).read_to_end(&mut start).ok()?;
    is_binary(&start).then(|| fs::read(path).ok())?
}

fn cut_short(path: &Path) -> Error {
    Error::input(format!(
        "{}: this binary list is cut short or damaged",
        path.display()
    ))
}

/// Reads a list of GIs, traces or taxids; `what` names one of them.
pub fn read_numbers<T: FromStr + TryFrom<u64>>(path: &Path, what: &str) -> Result<Vec<T>> {
    if let Some(bytes) = binary_content(path, |start| start.starts_with(&[0xff; 3])) {
        return parse_binary_numbers(&bytes).ok_or_else(|| cut_short(path));
    }
    let mut numbers = Vec::new();
    each_line(path, |line| {
        parse_numbers(line, what).map(|found| numbers.extend(found))
    })?;
    Ok(numbers)
}

/// Numbers separated by commas, semicolons or white space, up to a comment.
pub fn parse_numbers<T: FromStr>(text: &str, what: &str) -> Result<Vec<T>, String> {
    let text = text.split('#').next().unwrap_or(text);
    let cells = text.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';'));
    let parse = |cell: &str| {
        cell.parse()
            .map_err(|_| format!("{cell:.40} is not a {what}"))
    };
    cells
        .map(unquoted)
        .filter(|cell| !cell.is_empty())
        .map(parse)
        .collect()
}

fn parse_binary_numbers<T: TryFrom<u64>>(bytes: &[u8]) -> Option<Vec<T>> {
    let mut input = Cursor(bytes);
    let (marker, count) = (input.big_u32()?, input.big_u32()?);
    (marker | EIGHT_BYTES | OF_TRACES == NUMBER_LIST).then_some(())?;
    let mut next = || match marker & EIGHT_BYTES {
        0 => input.big_u64(),
        _ => input.big_u32().map(u64::from),
    };
    let numbers = (0..count)
        .map(|_| next()?.try_into().ok())
        .collect::<Option<_>>()?;
    input.0.is_empty().then_some(numbers)
}

/// A binary list of GIs, sorted.
pub fn binary_gi_list(mut gis: Vec<u64>) -> Vec<u8> {
    gis.sort_unstable();
    let is_long = gis.last().is_some_and(|&gi| gi > u32::MAX.into());
    let (marker, skipped) = match is_long {
        true => (NUMBER_LIST ^ EIGHT_BYTES, 0),
        false => (NUMBER_LIST, 4),
    };
    let mut bytes = [marker, gis.len() as u32].map(u32::to_be_bytes).concat();
    gis.iter()
        .for_each(|gi| bytes.extend(&gi.to_be_bytes()[skipped..]));
    bytes
}

/// Reads a list of ids. In text, words that follow a `>` and its id are a title.
pub fn read_ids(path: &Path) -> Result<Vec<String>> {
    if let Some(list) = BinaryIdList::read(path)? {
        return Ok(list.ids);
    }
    let mut ids = Vec::new();
    each_line(path, |line| {
        let most = if line.starts_with('>') { 1 } else { usize::MAX };
        let words = line.trim_start_matches('>').split_whitespace().take(most);
        let words = words.take_while(|word| !word.starts_with('#'));
        ids.extend(words.map(|word| unquoted(word).to_owned()));
        Ok(())
    })?;
    Ok(ids)
}

/// The database that a binary list of ids was checked against.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListOrigin {
    pub letters: u64,
    pub date: String,
    /// Names, separated by spaces.
    pub volumes: String,
}

/// The list of ids that `blastdb_aliastool -seqid_file_in` writes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BinaryIdList {
    pub title: String,
    pub date: String,
    pub origin: Option<ListOrigin>,
    pub ids: Vec<String>,
}

/// Appends a text after its length: one byte, or 255 and a little-endian word.
pub(crate) fn put_short_text(out: &mut Vec<u8>, text: &str) {
    out.push(text.len().min(255) as u8);
    if text.len() >= 255 {
        out.extend((text.len() as u32).to_le_bytes());
    }
    out.extend(text.as_bytes());
}

impl BinaryIdList {
    /// Sorts the ids, and gives each its short form.
    pub fn new(title: String, ids: &[String], origin: Option<ListOrigin>) -> Self {
        let short = |id: &String| {
            let parsed = SeqId::parse(id);
            let named = parsed.iter().find(|id| id.gi().is_none());
            named.unwrap_or(&parsed[0]).bare()
        };
        let mut ids: Vec<_> = ids.iter().map(short).collect();
        ids.sort_unstable();
        ids.dedup();
        Self {
            title,
            date: crate::date::long_now(),
            origin,
            ids,
        }
    }

    /// `None` if the file is not a binary list.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        // A zero, then the file's size; text in UTF-16 has no two zeros in a row.
        let bytes = binary_content(path, |start| matches!(start, [0, .., 0, 0]));
        bytes
            .map(|bytes| Self::parse(&bytes).ok_or_else(|| cut_short(path)))
            .transpose()
    }

    fn parse(bytes: &[u8]) -> Option<Self> {
        let mut input = Cursor(bytes.get(1..)?);
        let long_text = |input: &mut Cursor| {
            let length = input.little_u32()?;
            input.text(length as usize)
        };
        let short_text = |input: &mut Cursor| match input.byte()? {
            255 => long_text(input),
            length => input.text(length.into()),
        };
        input
            .little_u64()
            .filter(|&size| size == bytes.len() as u64)?;
        let count = input.little_u64()?;
        Some(Self {
            title: long_text(&mut input)?,
            date: short_text(&mut input)?,
            origin: match input.little_u64()? {
                0 => None,
                letters => Some(ListOrigin {
                    letters,
                    date: short_text(&mut input)?,
                    volumes: long_text(&mut input)?,
                }),
            },
            ids: (0..count)
                .map(|_| short_text(&mut input))
                .collect::<Option<_>>()?,
        })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let put_long_text = |out: &mut Vec<u8>, text: &str| {
            out.extend((text.len() as u32).to_le_bytes());
            out.extend(text.as_bytes());
        };
        let mut out = vec![0; 9];
        out.extend((self.ids.len() as u64).to_le_bytes());
        put_long_text(&mut out, &self.title);
        put_short_text(&mut out, &self.date);
        let letters = self.origin.as_ref().map_or(0, |origin| origin.letters);
        out.extend(letters.to_le_bytes());
        if let Some(origin) = &self.origin {
            put_short_text(&mut out, &origin.date);
            put_long_text(&mut out, &origin.volumes);
        }
        self.ids.iter().for_each(|id| put_short_text(&mut out, id));
        let size = out.len() as u64;
        out[1..9].copy_from_slice(&size.to_le_bytes());
        out
    }
}
