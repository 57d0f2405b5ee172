//! NCBI's sorted files of ids and OIDs: numbers in both versions, and names in version 4.
//!
//! Each data file has an index of every so many keys. Bisecting the data file needs none of it.

use crate::format::file::{DataFile, bisect};
use crate::format::stem::Stem;
use karlin_core::Result;

const NUMBERS: usize = 0;
const NAMES: usize = 2;
const LONG_NUMBERS: usize = 5;
const NUMBERS_PER_PAGE: usize = 256;
const NAMES_PER_PAGE: usize = 64;
const LONGEST_LINE: usize = 4096;
const END_OF_NAME: u8 = 2;

/// Rows of a big-endian id and OID.
pub struct NumberIndex {
    rows: DataFile,
    id_width: usize,
}

impl NumberIndex {
    /// `letter` is `n` for GIs and `t` for traces.
    pub fn open(stem: &Stem, letter: char) -> Result<Option<Self>> {
        let Some(index) = stem.open_optional(&format!("{letter}i"))? else {
            return Ok(None);
        };
        let is_long = index.word(4)? == LONG_NUMBERS;
        let id_width = if is_long { 8 } else { 4 };
        let rows = stem.open(&format!("{letter}d"))?;
        if !rows.size().is_multiple_of(id_width + 4) {
            return Err(rows.damaged("it is cut short"));
        }
        Ok(Some(Self { rows, id_width }))
    }

    pub fn find(&self, id: u64) -> Result<Vec<u32>> {
        let width = self.id_width + 4;
        let row = |at: usize| {
            let bytes = self.rows.get(at * width..(at + 1) * width)?;
            let both = bytes.iter().fold(0, |n, &byte| n << 8 | u128::from(byte));
            Ok(((both >> 32) as u64, both as u32))
        };
        let count = self.rows.size() / width;
        let mut oids = Vec::new();
        for at in bisect(count, |at| Ok(row(at)?.0 < id))?..count {
            match row(at)? {
                (found, oid) if found == id => oids.push(oid),
                _ => break,
            }
        }
        Ok(oids)
    }
}

/// Lines of a lower-case name, a separator and a decimal OID.
pub struct NameIndex(DataFile);

impl NameIndex {
    pub fn open(stem: &Stem) -> Result<Option<Self>> {
        Ok(stem.open_optional("sd")?.map(Self))
    }

    /// The bytes from `start` up to the next line feed.
    fn rest_of_line(&self, start: usize) -> Result<&[u8]> {
        let mut reach = 128;
        loop {
            let bytes = self.0.get(start..self.0.size().min(start + reach))?;
            match memchr::memchr(b'\n', bytes) {
                Some(end) => return Ok(&bytes[..end]),
                None if bytes.len() < reach => return Err(self.0.damaged("it is cut short")),
                None => reach *= 8,
            }
        }
    }

    /// Where the first line starts that starts at or after `at`.
    fn line_start(&self, at: usize) -> Result<usize> {
        match at {
            0 => Ok(0),
            _ => Ok(at + self.rest_of_line(at - 1)?.len()),
        }
    }

    pub fn find(&self, name: &str) -> Result<Vec<u32>> {
        let mut key = name.to_ascii_lowercase().into_bytes();
        key.push(END_OF_NAME);
        let size = self.0.size();
        let is_before = |at| {
            let start = self.line_start(at)?;
            Ok(start < size && self.rest_of_line(start)? < &key[..])
        };
        let (mut start, mut oids) = (self.line_start(bisect(size, is_before)?)?, Vec::new());
        while start < size {
            let line = self.rest_of_line(start)?;
            let Some(digits) = line.strip_prefix(&key[..]) else {
                break;
            };
            let oid = String::from_utf8_lossy(digits).parse();
            oids.push(oid.map_err(|_| self.0.damaged("a line is malformed"))?);
            start += line.len() + 1;
        }
        Ok(oids)
    }
}

fn words(words: impl IntoIterator<Item = usize>) -> impl Iterator<Item = u8> {
    words
        .into_iter()
        .flat_map(|word| (word as u32).to_be_bytes())
}

fn index_head(kind: usize, data: &[u8], rows: usize, per_page: usize, longest: usize) -> Vec<u8> {
    let pages = rows.div_ceil(per_page);
    words([1, kind, data.len(), rows, pages, per_page, longest, 0, 0]).collect()
}

/// The index and the data file for pairs of an id and an OID.
pub fn number_files(mut rows: Vec<(u64, u32)>) -> [Vec<u8>; 2] {
    rows.sort_unstable();
    rows.dedup();
    let is_long = rows.last().is_some_and(|row| row.0 > u32::MAX.into());
    let kind = if is_long { LONG_NUMBERS } else { NUMBERS };
    let skipped = if is_long { 0 } else { 4 };
    let bytes = |&(id, oid): &(u64, u32)| {
        let id = id.to_be_bytes().into_iter().skip(skipped);
        id.chain(oid.to_be_bytes())
    };
    let data: Vec<u8> = rows.iter().flat_map(bytes).collect();
    let mut index = index_head(kind, &data, rows.len(), NUMBERS_PER_PAGE, 0);
    let samples = rows.iter().step_by(NUMBERS_PER_PAGE);
    index.extend(samples.chain(&[(u64::MAX, 0)]).flat_map(bytes));
    [index, data]
}

/// A line of the data file of names, without its line feed.
pub fn name_line(name: &str, oid: u32) -> String {
    let (name, separator) = (name.to_ascii_lowercase(), char::from(END_OF_NAME));
    format!("{name}{separator}{oid}")
}

/// The index and the data file for such lines, sorted and distinct.
pub fn name_files<'a>(lines: impl Iterator<Item = &'a [u8]>) -> [Vec<u8>; 2] {
    let (mut data, mut samples, mut count) = (Vec::new(), Vec::new(), 0usize);
    let (mut page_starts, mut sample_starts) = (Vec::new(), Vec::new());
    for line in lines {
        if count.is_multiple_of(NAMES_PER_PAGE) {
            page_starts.push(data.len());
            sample_starts.push(samples.len());
            samples.extend(line.iter().chain(&[0]));
        }
        data.extend(line.iter().chain(b"\n"));
        count += 1;
    }
    page_starts.push(data.len());
    sample_starts.push(samples.len());
    let mut index = index_head(NAMES, &data, count, NAMES_PER_PAGE, LONGEST_LINE);
    let origin = index.len() + 8 * page_starts.len();
    index.extend(words(page_starts));
    index.extend(words(sample_starts.iter().map(|start| origin + start)));
    index.append(&mut samples);
    [index, data]
}
