//! A database's files: their names, their sizes, and NCBI's JSON description of them.

use crate::database::Database;
use crate::format::bytes::file_name;
use crate::format::stem::{KINDS, Stem};
use crate::ids::tables::table_groups;
use karlin_core::{Error, Molecule, Result};
use serde::Serialize;
use std::collections::BTreeMap;
use std::ffi::OsStr;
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
        aliases.chain(self.volume_paths()).collect()
    }

    /// Its volumes, without extensions.
    pub fn volume_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.volumes.iter().map(|volume| volume.stem.path.clone())
    }

    /// The stems of the volumes, and those of the files that they share.
    fn stems(&self) -> Result<Vec<Stem>> {
        let mut stems = Vec::from_iter(self.volumes.iter().map(|volume| volume.stem.clone()));
        for (path, group) in table_groups(&self.volumes) {
            if path != self.volumes[group[0]].stem.path {
                stems.push(Stem::new(path, self.molecule())?);
            }
        }
        Ok(stems)
    }

    /// Every file that it is read from or has, which no output may replace.
    pub fn files(&self) -> Vec<PathBuf> {
        let stems = self.stems().unwrap_or_default();
        let own = stems.iter().flat_map(Stem::files);
        let named = self.sources.iter().chain(&self.lists).cloned();
        own.filter(|path| path.exists()).chain(named).collect()
    }

    /// The size of each file that BLAST+ counts.
    fn sizes(&self) -> Result<BTreeMap<PathBuf, u64>> {
        let size = |path: &PathBuf| Some((path.clone(), path.metadata().ok()?.len()));
        let mut sizes: BTreeMap<_, _> = self.sources.iter().filter_map(size).collect();
        let is_counted = |kind: &&str| !["al", "js", "ck"].contains(kind);
        for stem in self.stems()? {
            for kind in KINDS.into_iter().filter(is_counted) {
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
        let (mut files, mut bytes_to_cache) = (Vec::new(), 0);
        for (path, size) in &sizes {
            let file = Path::new(prefix).join(file_name(path));
            files.push(file.display().to_string());
            if let Some("pin" | "psq" | "nin" | "nsq") = path.extension().and_then(OsStr::to_str) {
                bytes_to_cache += size;
            }
        }
        files.sort();
        let taxids = match self.version() {
            5 => self.taxid_counts()?,
            _ => BTreeMap::new(),
        };
        let has_taxids = taxids.keys().any(|&taxid| taxid != 0);
        let names = Vec::from_iter(self.parts.iter().map(|part| file_name(part.name.as_ref())));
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
            number_of_taxids: has_taxids.then_some(taxids.len()),
            bytes_total: sizes.values().sum(),
            bytes_to_cache,
            files,
        };
        let text = serde_json::to_string_pretty(&metadata);
        Ok(text.map_err(|error| Error::output(error.to_string()))? + "\n")
    }
}
