//! A database's files: their list, their sizes, and a check of all that they hold.

use crate::stem::{KINDS, Stem};
use crate::{Database, SeqId};
use karlin_core::{Error, Molecule, Result};
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// NCBI's description of a database, as in a `.pjs` or `.njs` file.
#[derive(Serialize)]
#[serde(rename_all = "kebab-case")]
struct Metadata<'a> {
    version: &'a str,
    dbname: String,
    dbtype: &'a str,
    db_version: u32,
    description: &'a str,
    number_of_letters: u64,
    number_of_sequences: u64,
    last_updated: String,
    number_of_volumes: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    number_of_taxids: Option<usize>,
    bytes_total: u64,
    bytes_to_cache: u64,
    files: Vec<String>,
}

/// What [`Database::verify`] went through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verified {
    pub volumes: usize,
    pub volumes_with_checksums: usize,
    pub sequences: u32,
}

fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}

impl Database {
    /// The volumes and aliases that its names list, in the order of the volumes.
    pub fn members(&self) -> Vec<&Path> {
        let mut members: Vec<_> = self.members.iter().map(PathBuf::as_path).collect();
        members.sort_by_key(|path| (path.file_name(), path.as_os_str()));
        members.dedup();
        members
    }

    /// Its volumes and aliases at any depth, without extensions.
    pub fn components(&self) -> Vec<PathBuf> {
        let aliases = self.sources.iter().map(|alias| alias.with_extension(""));
        aliases
            .chain(self.volumes.iter().map(|volume| volume.stem.path.clone()))
            .collect()
    }

    /// The stems of the volumes, and those of the files that they share.
    fn stems(&self) -> Result<Vec<Stem>> {
        let mut stems: Vec<_> = self
            .volumes
            .iter()
            .map(|volume| volume.stem.clone())
            .collect();
        for (path, group) in self.table_groups() {
            if path != self.volumes[group[0]].stem.path {
                stems.push(Stem::new(path, self.molecule())?);
            }
        }
        Ok(stems)
    }

    /// Every file that it is read from or has, which no output may replace.
    pub fn files(&self) -> Vec<PathBuf> {
        let stems = self.stems().unwrap_or_default();
        let own = stems
            .iter()
            .flat_map(|stem| KINDS.map(|kind| stem.file(kind)));
        let named = self.sources.iter().chain(&self.lists).cloned();
        own.filter(|path| path.exists()).chain(named).collect()
    }

    /// The size of each file that BLAST+ counts.
    fn sizes(&self) -> Result<BTreeMap<PathBuf, u64>> {
        let size = |path: &PathBuf| Some((path.clone(), path.metadata().ok()?.len()));
        let mut sizes: BTreeMap<_, _> = self.sources.iter().filter_map(size).collect();
        for stem in self.stems()? {
            for kind in KINDS
                .into_iter()
                .filter(|kind| !["al", "js", "ck"].contains(kind))
            {
                sizes.extend(stem.size(kind)?.map(|size| (stem.file(kind), size)));
            }
        }
        Ok(sizes)
    }

    pub fn disk_usage(&self) -> Result<u64> {
        Ok(self.sizes()?.values().sum())
    }

    /// NCBI's JSON description, with `prefix` as the folder of its files.
    pub fn metadata(&self, prefix: &str) -> Result<String> {
        let (sizes, totals) = (self.sizes()?, self.totals);
        let is_searched = |path: &Path| {
            ["pin", "psq", "nin", "nsq"]
                .iter()
                .any(|&ending| path.extension() == Some(ending.as_ref()))
        };
        let in_prefix = |path: &PathBuf| {
            Path::new(prefix)
                .join(file_name(path))
                .display()
                .to_string()
        };
        let mut files: Vec<_> = sizes.keys().map(in_prefix).collect();
        files.sort();
        let taxids = if self.version() == 5 {
            self.taxid_counts()?
        } else {
            BTreeMap::new()
        };
        let names: Vec<_> = self
            .parts
            .iter()
            .map(|part| file_name(part.name.as_ref()))
            .collect();
        let metadata = Metadata {
            version: "1.2",
            dbname: names.join(" "),
            dbtype: match self.molecule() {
                Molecule::Protein => "Protein",
                Molecule::Dna => "Nucleotide",
            },
            db_version: self.version(),
            description: self.title(),
            number_of_letters: totals.letters,
            number_of_sequences: totals.sequences,
            last_updated: crate::date::iso(self.date()),
            number_of_volumes: self.volumes.len(),
            number_of_taxids: taxids
                .keys()
                .any(|&taxid| taxid != 0)
                .then_some(taxids.len()),
            bytes_total: sizes.values().sum(),
            bytes_to_cache: sizes
                .iter()
                .filter(|file| is_searched(file.0))
                .map(|file| file.1)
                .sum(),
            files,
        };
        let text = serde_json::to_string_pretty(&metadata);
        Ok(text.map_err(|error| Error::output(error.to_string()))? + "\n")
    }

    /// Reads everything: each block that has a checksum, each sequence, title and mask, and the
    /// index entry of each id.
    pub fn verify(&self) -> Result<Verified> {
        let mut volumes_with_checksums = 0;
        for volume in &self.volumes {
            volumes_with_checksums += usize::from(volume.stem.checksums.kinds().count() > 0);
            let mut shared =
                Stem::new(crate::lookup::tables::shared_path(volume), self.molecule())?;
            shared.checksums = volume.stem.checksums.clone();
            for file in volume.files() {
                file.all()?;
            }
            let is_other = |kind: &&str| !["in", "sq", "hr"].contains(kind);
            for kind in volume.stem.checksums.kinds().filter(is_other) {
                let is_shared = ["db", "os", "ot", "tf", "to"].contains(&kind);
                if is_shared { &shared } else { &volume.stem }
                    .open(kind)?
                    .all()?;
            }
        }
        self.taxid_counts()?;
        let has_ids = self.has_ids()?;
        for at in 0..self.volumes.len() {
            self.verify_volume(at, has_ids)?;
        }
        Ok(Verified {
            volumes: self.volumes.len(),
            volumes_with_checksums,
            sequences: self.oid_count(),
        })
    }

    fn verify_volume(&self, at: usize, has_ids: bool) -> Result<()> {
        let (volume, mut letters) = (&self.volumes[at], 0);
        let fault = |cause: String| crate::file::damaged(&volume.stem.file("in"), cause);
        let mut is_indexed = None;
        for oid in self.oids_of(at) {
            let length = match self.molecule() {
                Molecule::Protein => self.protein(oid)?.len(),
                Molecule::Dna => {
                    let dna = self.packed(oid)?;
                    if !dna.has_sound_ambiguities() {
                        let cause = format!("the ambiguities of sequence {oid} are out of place");
                        return Err(crate::file::damaged(&volume.stem.file("sq"), cause));
                    }
                    dna.length
                }
            };
            letters += length as u64;
            for algorithm in self.mask_algorithms()? {
                self.masks(oid, algorithm.id)?;
            }
            let deflines = self.stored_deflines(oid)?;
            let is_named = |id: &&SeqId| id.gi().is_none() && id.as_ordinal().is_none();
            let id = deflines
                .iter()
                .flat_map(|defline| &defline.ids)
                .find(is_named);
            if let Some(id) = id.filter(|_| has_ids) {
                // An index may leave out a whole volume, or a whole type of id.
                let is_found = self.with_id(&id.to_string())?.contains(&oid);
                let expected = is_indexed.filter(|&tag| tag == id.tag()).is_some();
                if expected && !is_found {
                    let volume = volume.stem.path.display();
                    return Err(Error::database(format!(
                        "the index of {volume} has lost {id}"
                    )));
                }
                is_indexed = is_found.then_some(id.tag()).or(is_indexed);
            }
        }
        match volume.head.letters {
            stated if stated == letters => Ok(()),
            stated => Err(fault(format!("it counts {stated} letters of {letters}"))),
        }
    }
}
