//! Writes and reads an archive. It is text: a line with the version, one of JSON for the search and
//! one for each query, and a last that counts the queries. Each line of JSON is led by its CRC-32.

use super::check;
use crate::asn1::NcbiArchive;
use crate::content::{Context, Findings, Needs, Origin, Query, shorten};
use crate::print::put;
use crate::writer::Writer;
use karlin_core::{Error, Result, input};
use karlin_search::Program;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::io::BufRead;
use std::path::Path;

const SIGNATURE: &str = "karlin archive ";
const VERSION: &str = "1";
const END: &str = "end ";

pub struct ArchiveWriter;

impl Writer for ArchiveWriter {
    fn needs(&self) -> Needs {
        Needs {
            subject_ids: true,
            ..Needs::default()
        }
    }

    fn opening(&self, context: &Context) -> String {
        let mut text = format!("{SIGNATURE}{VERSION}\n");
        write_entry(&context.origin, &mut text);
        text
    }

    fn write(&self, mut query: Query, out: &mut String) -> Result<()> {
        let (context, findings) = (query.context, &mut query.findings);
        // A shard keeps all its subjects, since the filters have yet to see those of the others.
        if context.origin.shard.is_none() {
            let (options, count) = (&context.origin.options, context.longest_list);
            shorten(
                options,
                findings.residues.len(),
                &mut findings.subjects,
                count,
            );
        }
        write_entry(findings, out);
        Ok(())
    }

    fn closing(&self, _: &Context, queries: usize, _: &[String]) -> String {
        format!("{END}{queries}\n")
    }
}

fn write_entry(entry: &impl Serialize, out: &mut String) {
    let json = serde_json::to_string(entry).expect("entries have no maps, and so cannot fail");
    put!(out, "{:08x} {json}\n", crc32fast::hash(json.as_bytes()));
}

/// An archive being read. It yields each query's findings.
pub struct Archive {
    name: String,
    lines: Box<dyn BufRead + Send>,
    queries: usize,
    program: Program,
}

impl Archive {
    /// Starts to read the text of the file `name`.
    pub fn read(name: String, lines: Box<dyn BufRead + Send>) -> Result<(Origin, Self)> {
        let (origin, archive) = Self::read_part(name, lines)?;
        match origin.shard {
            Some(shard) => {
                Err(archive.fault(&format!("is only shard {shard}; give all to karlin merge")))
            }
            None => Ok((origin, archive)),
        }
    }

    pub(crate) fn open_part(path: &Path) -> Result<(Origin, Self)> {
        Self::read_part(path.display().to_string(), input::open_text(path)?)
    }

    fn read_part(name: String, lines: Box<dyn BufRead + Send>) -> Result<(Origin, Self)> {
        let mut archive = Self {
            name,
            lines,
            queries: 0,
            program: Program::Blastp,
        };
        let first = archive.line()?;
        match first.strip_prefix(SIGNATURE) {
            Some(VERSION) => {}
            Some(_) => return Err(archive.fault("is from another version of karlin; search again")),
            None if NcbiArchive::starts(first.as_bytes()) => {
                return Err(archive.fault("is a whole search, not the result of -shard"));
            }
            None => {
                return Err(archive.fault("is not an archive; make one with -outfmt 11 or archive"));
            }
        }
        let line = archive.line()?;
        let origin: Origin = archive.entry(&line)?;
        archive.program = origin.options.program();
        Ok((origin, archive))
    }

    pub(super) fn fault(&self, what: &str) -> Error {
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
        if line == format!("{END}{}", self.queries) {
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
