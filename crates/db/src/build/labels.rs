//! Taxids and masks that come in files of their own, matched to sequences by id.

use crate::format::mask_info::MaskInfo;
use crate::format::masks::{MaskAlgorithm, OTHER_PROGRAM, PROGRAMS, SequenceMasks, merged};
use crate::format::seqid::SeqId;
use crate::ids::keys::spellings;
use crate::ids::lists::{each_line, unquoted};
use karlin_core::{Error, Result};
use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

/// The lines of a `-taxid_map`: an id, then its taxid.
#[derive(Default)]
pub struct TaxidMap {
    exact: HashMap<String, u32>,
    /// By accession alone, for a map and a FASTA file that differ in their versions.
    unversioned: HashMap<String, u32>,
}

impl TaxidMap {
    pub fn read(path: &Path) -> Result<Self> {
        let mut map = Self::default();
        each_line(path, |line| map.add(line))?;
        Ok(map)
    }

    fn add(&mut self, line: &str) -> Result<(), String> {
        let is_separator = |c: char| c.is_whitespace() || matches!(c, ',' | ';');
        let wrong = || format!("expected an id and a taxid, not {line:.60}");
        let cells = line
            .trim_end_matches(is_separator)
            .rsplit_once(is_separator);
        let (id, taxid) = cells.ok_or_else(wrong)?;
        let id = unquoted(id.trim_end_matches(is_separator)).trim_start_matches('>');
        let taxid = unquoted(taxid)
            .parse()
            .ok()
            .filter(|&taxid| taxid <= i32::MAX as u32);
        let is_one_word = !id.is_empty() && !id.contains(char::is_whitespace);
        let taxid = taxid.filter(|_| is_one_word).ok_or_else(wrong)?;
        for id in SeqId::parse(id) {
            if id.has_version() {
                self.unversioned.insert(id.accession(), taxid);
            }
            self.exact.insert(id.bare(), taxid);
        }
        Ok(())
    }

    pub fn taxid(&self, ids: &[SeqId]) -> Option<u32> {
        let exact = |id: &SeqId| {
            let mut names = spellings(id).into_iter().chain([id.accession()]);
            names.find_map(|name| self.exact.get(&name))
        };
        let unversioned = |id: &SeqId| {
            let accession = id.accession();
            let stem = accession.split('.').next()?;
            self.unversioned.get(stem).or_else(|| self.exact.get(stem))
        };
        ids.iter()
            .find_map(exact)
            .or_else(|| ids.iter().find_map(unversioned))
            .copied()
    }
}

struct MaskFile {
    name: String,
    algorithm: u32,
    ranges: HashMap<String, Vec<Range<usize>>>,
    was_used: bool,
}

/// The masks that a build stores.
#[derive(Default)]
pub struct MaskSources {
    pub algorithms: Vec<MaskAlgorithm>,
    files: Vec<MaskFile>,
}

impl MaskSources {
    /// Adds a masker's file, under its program's name or under a name and description.
    pub fn add(&mut self, path: &Path, label: Option<(&str, &str)>) -> Result<()> {
        let info = MaskInfo::read(path)?;
        let is_known = label.is_none() && PROGRAMS.iter().any(|known| known.0 == info.program);
        let program = if is_known {
            info.program
        } else {
            OTHER_PROGRAM
        };
        let file = path.display().to_string();
        let (name, description) = label.unwrap_or(match program {
            OTHER_PROGRAM => (&file, ""),
            _ => (MaskAlgorithm::program_name(program), ""),
        });
        // The first id of a masker is kept for its default options.
        let mut id = program + u32::from(program < 40 && !info.options.is_empty());
        while self.algorithms.iter().any(|other| other.id == id) {
            id += 1;
        }
        let is_twin = |other: &MaskAlgorithm| {
            other.name == name && (!is_known || other.options == info.options)
        };
        if self.algorithms.iter().any(is_twin) {
            return Err(Error::input(format!(
                "{file} repeats the masks named {name}; tell them apart with -mask_id"
            )));
        }
        self.algorithms.push(MaskAlgorithm {
            id,
            program,
            name: name.into(),
            options: info.options,
            description: description.into(),
        });
        let mut ranges = HashMap::<_, Vec<_>>::new();
        for (id, masked) in info.masks {
            ranges.entry(id.bare()).or_default().extend(masked);
        }
        self.files.push(MaskFile {
            name: file,
            algorithm: id,
            was_used: ranges.is_empty(),
            ranges,
        });
        Ok(())
    }

    /// The masks of the sequence of this length that has these ids.
    pub fn of(&mut self, ids: &[SeqId], length: usize) -> Result<SequenceMasks> {
        let mut masks = Vec::new();
        for file in &mut self.files {
            let found = ids.iter().filter_map(|id| file.ranges.get(&id.bare()));
            let ranges = merged(found.flatten().cloned().collect());
            if ranges.last().is_some_and(|last| last.end > length) {
                return Err(Error::input(format!(
                    "{} masks {} past its end: it was made from other sequences",
                    file.name, ids[0]
                )));
            }
            file.was_used |= !ranges.is_empty();
            masks.push((file.algorithm, ranges));
        }
        Ok(masks)
    }

    /// Fails if a file's masks all belonged to other sequences.
    pub fn require_use(&self) -> Result<()> {
        match self.files.iter().find(|file| !file.was_used) {
            None => Ok(()),
            Some(file) => Err(Error::input(format!(
                "no sequence has an id in {}; give -parse_seqids to both the masker and \
                 makeblastdb, or to neither",
                file.name
            ))),
        }
    }
}
