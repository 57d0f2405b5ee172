//! Reads a whole database to find damage, where a search checks only what it happens to read.

use crate::database::Database;
use crate::format::bytes::damaged;
use crate::format::seqid::SeqId;

use crate::ids::keys::TypedId;
use crate::ids::tables::shared_stem;
use karlin_core::{Error, Molecule, Result};

/// What [`Database::verify`] went through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verified {
    pub volumes: usize,
    pub volumes_with_checksums: usize,
    pub sequences: u32,
}

impl Database {
    /// Reads everything: each block that has a checksum, each sequence, title and mask, and the
    /// index entry of each id.
    pub fn verify(&self) -> Result<Verified> {
        let mut volumes_with_checksums = 0;
        for volume in self.volumes.iter() {
            volumes_with_checksums += usize::from(volume.stem.checksums.kinds().count() > 0);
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
        self.taxid_counts()?;
        let has_ids = self.lookup()?.has_ids();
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
        let fault = |cause: String| damaged(&volume.stem.file("in"), cause);
        let mut is_indexed = None;
        for oid in self.volumes.oids_of(at) {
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
        match volume.head.letters {
            stated if stated == letters => Ok(()),
            stated => Err(fault(format!("it counts {stated} letters of {letters}"))),
        }
    }
}
