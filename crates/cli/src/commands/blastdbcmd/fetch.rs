//! Finds the entries that were asked for, and keeps account of those that are not there.

use super::entry::{EntryWriter, View};
use crate::Call;
use crate::commands::restrict::sample;
use karlin_core::output::Output;
use karlin_core::{Error, Molecule, Result};
use karlin_db::Database;
use karlin_db::lists::{each_line, unquoted};
use std::ops::Range;
use std::path::Path;

/// `start-stop` or `start-`, one-based and inclusive.
pub fn parse_range(text: &str) -> std::result::Result<Range<usize>, String> {
    let ends = text
        .split_once('-')
        .and_then(|(start, stop)| match stop.trim() {
            "" => Some((start.trim().parse().ok()?, usize::MAX)),
            stop => start.trim().parse().ok().zip(stop.parse().ok()),
        });
    match ends {
        None => Err("write a range as start-stop, or as start-".into()),
        Some((0, _)) => Err("positions count from 1".into()),
        Some((start, stop)) if start > stop => Err(format!(
            "the range runs backward; for the other strand, give {stop}-{start} and minus"
        )),
        Some((start, stop)) => Ok(start - 1..stop),
    }
}

pub struct Fetcher<'a> {
    pub database: &'a Database,
    pub writer: EntryWriter<'a>,
    pub output: Output,
    pub target_only: bool,
    pub written: u64,
    /// Each entry that could not be written, and why.
    pub failures: Vec<(String, String)>,
}

impl Fetcher<'_> {
    /// `id` is how the user named the sequence, if they did.
    pub fn write(&mut self, oid: u32, view: &View, id: Option<&str>) -> Result<()> {
        match view.clip(self.database.length(oid)?) {
            Ok(range) => {
                self.written += 1;
                let target = id.filter(|_| self.target_only);
                self.writer
                    .write(&mut self.output, oid, (view, range), target)
            }
            Err(cause) => {
                self.failures
                    .push((id.map_or(format!("OID {oid}"), String::from), cause));
                Ok(())
            }
        }
    }

    pub fn write_all(&mut self, view: &View) -> Result<()> {
        for oid in self.database.oids() {
            if !self.database.hides_all_deflines(oid)? {
                self.write(oid, view, None)?;
            }
        }
        Ok(())
    }

    /// Writes the first `most` sequences that have this id.
    fn write_named(&mut self, id: &str, view: &View, most: usize) -> Result<()> {
        let oids = self.database.find(id)?;
        if oids.is_empty() {
            self.database.require_ids()?;
            self.failures.push((id.into(), "Entry not found".into()));
        }
        oids.into_iter()
            .take(most)
            .try_for_each(|oid| self.write(oid, view, Some(id)))
    }

    /// Commas separate the ids, unless they are part of one.
    pub fn write_entries(&mut self, ids: &str, view: &View) -> Result<()> {
        let is_one = !self.database.find(ids)?.is_empty();
        let ids = ids.split(|c| c == ',' && !is_one).map(str::trim);
        ids.filter(|id| !id.is_empty())
            .try_for_each(|id| self.write_named(id, view, usize::MAX))
    }

    pub fn write_batch(&mut self, path: &Path, duplicates: bool) -> Result<()> {
        let (most, mut fault) = (if duplicates { usize::MAX } else { 1 }, None);
        let read = each_line(path, |line| {
            let mut words = line
                .trim_start_matches('>')
                .split_whitespace()
                .map(unquoted);
            let id = words.next().unwrap_or_default();
            match self.view(words) {
                Ok(view) => fault = self.write_named(id, &view, most).err(),
                Err(cause) => self.failures.push((id.into(), cause)),
            }
            fault.as_ref().map_or(Ok(()), |_| Err(String::new()))
        });
        fault.map_or(read, Err)
    }

    /// Reads what follows the id on a line of a batch. Other words are the user's own notes.
    fn view<'w>(&self, words: impl Iterator<Item = &'w str>) -> std::result::Result<View, String> {
        let mut view = View::default();
        for word in words {
            let is_numeric = word
                .bytes()
                .all(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'.' | b','));
            if word.eq_ignore_ascii_case("minus") || word == "-" {
                view.minus = self.database.molecule() == Molecule::Dna;
            } else if word.parse::<u32>().is_ok() {
                let algorithm = self.database.mask_algorithm(word);
                let hint = |error: Error| format!("{error} (a range is written start-stop)");
                view.mask_algorithm = Some(algorithm.map_err(hint)?);
            } else if is_numeric && (word.contains('-') || word.contains("..")) {
                view.range = Some(parse_range(word)?);
            }
        }
        Ok(view)
    }

    /// Keeps what was written, if anything was, and fails if anything was not.
    pub fn finish(self, call: &Call) -> Result<()> {
        if self.written > 0 || self.failures.is_empty() {
            self.output.finish()?;
        }
        let lines = self
            .failures
            .iter()
            .map(|(id, cause)| format!("{cause}: {id}"));
        let ids: Vec<_> = self.failures.iter().map(|failure| &failure.0).collect();
        match ids.len() {
            0 => Ok(()),
            1 => Err(Error::input(lines.collect::<String>())),
            count => {
                lines.for_each(|line| call.warn(line));
                Err(Error::input(format!(
                    "{count} entries were skipped: {}",
                    sample(&ids)
                )))
            }
        }
    }
}
