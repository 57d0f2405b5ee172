//! Format 11: all that a search found, to be turned into any other format later.
//!
//! It is text: a line with the version, one of JSON for the search and one for each query, and a
//! last that counts the queries. Each line of JSON is led by its CRC-32.

mod check;

use crate::view::put;
use crate::{Findings, Origin};
use karlin_core::{Error, Result, input};
use karlin_search::Program;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::io::BufRead;
use std::path::Path;

const SIGNATURE: &str = "karlin archive ";
const VERSION: &str = "1";
const END: &str = "end ";

pub fn opening(origin: &Origin) -> String {
    let mut text = format!("{SIGNATURE}{VERSION}\n");
    write(origin, &mut text);
    text
}

pub fn write(entry: &impl Serialize, out: &mut String) {
    let json = serde_json::to_string(entry).expect("entries have no maps, and so cannot fail");
    put!(out, "{:08x} {json}\n", crc32fast::hash(json.as_bytes()));
}

pub fn closing(queries: usize) -> String {
    format!("{END}{queries}\n")
}

/// An archive being read. It yields each query's findings.
pub struct Archive {
    name: String,
    lines: Box<dyn BufRead + Send>,
    queries: usize,
    program: Program,
}

impl Archive {
    pub fn open(path: &Path) -> Result<(Origin, Self)> {
        let (origin, archive) = Self::open_part(path)?;
        match origin.shard {
            Some(shard) => {
                Err(archive.fault(&format!("is only shard {shard}; give all to karlin merge")))
            }
            None => Ok((origin, archive)),
        }
    }

    pub(crate) fn open_part(path: &Path) -> Result<(Origin, Self)> {
        let mut archive = Self {
            name: path.display().to_string(),
            lines: input::open_text(path)?,
            queries: 0,
            program: Program::Blastp,
        };
        let first = archive.line()?;
        match first.strip_prefix(SIGNATURE) {
            Some(VERSION) => {}
            Some(_) => return Err(archive.fault("is from another version of karlin; search again")),
            None if first.starts_with("Blast4-archive") => {
                return Err(archive.fault(
                    "was written by BLAST+, and only its blast_formatter reads it; \
                     or search again with karlin and -outfmt 11",
                ));
            }
            None => return Err(archive.fault("is not an archive; make one with -outfmt 11")),
        }
        let line = archive.line()?;
        let origin: Origin = archive.entry(&line)?;
        archive.program = origin.options.program();
        Ok((origin, archive))
    }

    fn fault(&self, what: &str) -> Error {
        Error::input(format!("{} {what}", self.name))
    }

    /// Empty at the end of the file.
    fn line(&mut self) -> Result<String> {
        let mut line = String::new();
        let read = self.lines.read_line(&mut line);
        read.map_err(|cause| self.fault(&format!("cannot be read: {cause}")))?;
        line.truncate(line.trim_end().len());
        Ok(line)
    }

    fn entry<T: DeserializeOwned>(&self, line: &str) -> Result<T> {
        let (sum, json) = line.split_once(' ').unwrap_or_default();
        let is_whole = u32::from_str_radix(sum, 16) == Ok(crc32fast::hash(json.as_bytes()));
        let entry = serde_json::from_str(json).ok().filter(|_| is_whole);
        entry.ok_or_else(|| self.fault("is cut short or damaged"))
    }

    pub fn next_findings(&mut self) -> Result<Option<Findings>> {
        let line = self.line()?;
        if line == closing(self.queries).trim_end() {
            return match self.line()?.is_empty() {
                true => Ok(None),
                false => {
                    Err(self.fault("goes on after its end; format joined archives one by one"))
                }
            };
        }
        self.queries += 1;
        let findings = self.entry(&line)?;
        match check::is_consistent(&findings, self.program) {
            true => Ok(Some(findings)),
            false => Err(self.fault("is damaged: an alignment does not fit its sequences")),
        }
    }
}

/// Sequence codes as a string, one character for each.
pub mod codes {
    use serde::{Deserialize, Deserializer, Serializer};

    const FIRST: u8 = b'0';

    pub fn serialize<S: Serializer>(codes: &[u8], to: S) -> Result<S::Ok, S::Error> {
        let text: String = codes.iter().map(|code| char::from(FIRST + code)).collect();
        to.serialize_str(&text)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<u8>, D::Error> {
        let text = String::deserialize(from)?;
        Ok(text.bytes().map(|byte| byte.wrapping_sub(FIRST)).collect())
    }
}
