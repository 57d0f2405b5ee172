//! Reads a whole database to find damage, where a search checks only what it happens to read.

use crate::database::Database;
use crate::format::bytes::damaged;
use crate::format::seqid::SeqId;

use crate::ids::keys::TypedId;
use crate::ids::tables::shared_stem;
use karlin_core::{Error, Molecule, Result};
use std::ops::Range;

/// What [`Database::verify`] went through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verified {
    pub volumes: usize,
    pub volumes_with_checksums: usize,
    pub sequences: u32,
}

/// Which sequences of each volume are read: those that any of the fields names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sample {
    /// One in so many.
    pub stride: Option<u32>,
    /// So many, spread evenly.
    pub spread: Option<u32>,
    /// So many at each end.
    pub ends: Option<u32>,
}

impl Sample {
    fn of(self, oids: Range<u32>) -> Vec<u32> {
        let (length, mut chosen) = (oids.len() as u64, Vec::new());
        if let Some(stride) = self.stride {
            chosen.extend(oids.clone().step_by(stride.max(1) as usize));
        }
        let spread = length.min(self.spread.unwrap_or(0).into());
        chosen.extend((0..spread).map(|index| oids.start + (index * length / spread) as u32));
        let ends = self.ends.unwrap_or(0) as usize;
        chosen.extend(oids.clone().take(ends).chain(oids.rev().take(ends)));
        chosen.sort_unstable();
        chosen.dedup();
        chosen
    }
}

impl Database {
    /// Reads everything: each block that has a checksum, each sequence, title and mask, and the
    /// index entry of each id.
    pub fn verify(&self) -> Result<Verified> {
        self.verify_part(None, true)
    }

    /// As [`Self::verify`], but perhaps only for a sample, and only `with_index` for the ids.
    pub fn verify_part(&self, sample: Option<Sample>, with_index: bool) -> Result<Verified> {
        if self.has_profiles() {
            self.profiles()?.check_optional_files()?;
        }
        if sample.is_none() {
            self.verify_files()?;
        }
        let has_ids = with_index && self.lookup()?.has_ids();
        let mut verified = Verified {
            volumes: self.volumes.len(),
            volumes_with_checksums: 0,
            sequences: 0,
        };
        for (at, volume) in self.volumes.iter().enumerate() {
            let (oids, stated) = (self.volumes.oids_of(at), volume.head.letters);
            verified.volumes_with_checksums +=
                usize::from(volume.stem.checksums.kinds().count() > 0);
            if let Some(chosen) = sample.map(|sample| sample.of(oids.clone())) {
                verified.sequences += chosen.len() as u32;
                self.verify_sequences(at, chosen, has_ids)?;
                continue;
            }
            verified.sequences += oids.len() as u32;
            let letters = self.verify_sequences(at, oids, has_ids)?;
            if letters != stated {
                let cause = format!("it counts {stated} letters of {letters}");
                return Err(damaged(&volume.stem.file("in"), cause));
            }
        }
        Ok(verified)
    }

    fn verify_files(&self) -> Result<()> {
        for volume in self.volumes.iter() {
            let shared = shared_stem(volume)?;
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
        self.taxid_counts().map(drop)
    }

    /// Reads sequences of the volume `at`, and counts their letters.
    fn verify_sequences(
        &self,
        at: usize,
        oids: impl IntoIterator<Item = u32>,
        has_ids: bool,
    ) -> Result<u64> {
        let (volume, mut letters) = (&self.volumes[at], 0);
        let mut is_indexed = None;
        for oid in oids {
            let length = match self.molecule() {
                Molecule::Protein => self.protein(oid)?.len(),
                Molecule::Dna => {
                    let dna = self.packed(oid)?;
                    if !dna.has_sound_ambiguities() {
                        let cause = format!("the ambiguities of sequence {oid} are out of place");
                        return Err(damaged(&volume.stem.file("sq"), cause));
                    }
                    dna.length
                }
            };
            letters += length as u64;
            for algorithm in self.mask_algorithms()? {
                self.masks(oid, algorithm.id)?;
            }
            let deflines = self.volumes.deflines(oid)?;
            let is_named = |id: &&SeqId| id.gi().is_none() && id.as_ordinal().is_none();
            let id = deflines
                .iter()
                .flat_map(|defline| &defline.ids)
                .find(is_named);
            if let Some(id) = id.filter(|_| has_ids) {
                // An index may leave out a whole volume, or a whole type of id.
                let is_found = self
                    .lookup()?
                    .with_id(&TypedId::new(&id.to_string()))?
                    .contains(&oid);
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
        Ok(letters)
    }
}
