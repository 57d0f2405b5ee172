//! The profiles of a database that `makeprofiledb` built, by OID. Each belongs to the protein of
//! that OID, which is its consensus or the query that it was made from.

use crate::database::Database;
use crate::format::counts::Counts;
use crate::format::profiles::{CERTAIN, ProfileScheme, ProfileVolume, StoredRows};
use crate::format::volumes::Volumes;
use karlin_core::alphabet::CODES;
use karlin_core::{Error, Molecule, Result};

/// A database's profiles, read in place.
#[derive(Clone, Copy)]
pub struct Profiles<'a> {
    volumes: &'a Volumes,
    files: &'a [ProfileVolume],
}

impl Database {
    /// Whether files of profiles lie beside its sequences, sound or not.
    pub fn has_profiles(&self) -> bool {
        let is_protein = self.molecule() == Molecule::Protein;
        is_protein && self.volumes.iter().any(|volume| volume.stem.has_profiles())
    }

    /// Opens the profiles at the first call.
    pub fn profiles(&self) -> Result<Profiles<'_>> {
        let files = self.profiles.get_or_init(|| self.open_profiles());
        Ok(Profiles {
            volumes: &self.volumes,
            files: files.as_ref().map_err(Clone::clone)?,
        })
    }

    fn open_profiles(&self) -> Result<Vec<ProfileVolume>> {
        if !self.has_profiles() {
            let name = Some(self.name()).filter(|name| !name.is_empty());
            return Err(Error::database(format!(
                "{} is not a database of profiles, as makeprofiledb builds: it has no .rps file",
                name.as_deref().unwrap_or(self.title())
            )));
        }
        if let Some(plain) = self.volumes.iter().find(|one| !one.stem.has_profiles()) {
            return Err(Error::database(format!(
                "{} holds sequences, which cannot be searched together with profiles",
                plain.stem.path.display()
            )));
        }
        let files = self.volumes.iter().map(ProfileVolume::open);
        let files = files.collect::<Result<Vec<_>>>()?;
        let Some(odd) = files.iter().position(|one| one.scheme != files[0].scheme) else {
            return Ok(files);
        };
        let [first, other] = [0, odd].map(|at| {
            let path = self.volumes[at].stem.path.display();
            format!("{path} has {}", files[at].scheme)
        });
        Err(Error::database(format!(
            "{first}, but {other}: search them one at a time"
        )))
    }
}

impl<'a> Profiles<'a> {
    fn locate(&self, oid: u32) -> (&'a ProfileVolume, usize) {
        let volume = self.volumes.volume_of(oid);
        let first = self.volumes.oids_of(volume).start;
        (&self.files[volume], (oid - first) as usize)
    }

    pub fn scheme(&self) -> &'a ProfileScheme {
        &self.files[0].scheme
    }

    /// The positions of the longest.
    pub fn longest(&self) -> usize {
        let lengths = self.files.iter().map(ProfileVolume::longest);
        lengths.max().unwrap_or(0)
    }

    /// The Gumbel parameter K of a profile, with gaps.
    pub fn k(&self, oid: u32) -> f64 {
        let (volume, oid) = self.locate(oid);
        volume.k[oid]
    }

    /// The scores, on the scheme's scale.
    pub fn scores(&self, oid: u32) -> Result<StoredRows<'a>> {
        let (volume, oid) = self.locate(oid);
        volume.scores(oid)
    }

    /// Fails if the frequencies are missing, as in old databases, or are not those of the profiles.
    pub fn check_frequencies(&self) -> Result<()> {
        let fault = self
            .files
            .iter()
            .find_map(|one| one.frequencies.as_ref().err());
        fault.cloned().map_or(Ok(()), Err)
    }

    /// Whether a volume was built without frequencies.
    pub fn lacks_frequencies(&self) -> bool {
        self.files.iter().any(|one| one.lacks_frequencies)
    }

    fn lack_of_counts(&self, volume: usize) -> Error {
        Error::database(format!(
            "{} was not built with makeprofiledb -dbtype delta: it has no .wcounts file",
            self.volumes[volume].stem.path.display()
        ))
    }

    /// Fails unless it has the counts that `deltablast` needs.
    pub fn check_counts(&self) -> Result<()> {
        (self.files.iter().enumerate()).try_for_each(|(volume, files)| match &files.counts {
            Ok(Some(_)) => Ok(()),
            Ok(None) => Err(self.lack_of_counts(volume)),
            Err(fault) => Err(fault.clone()),
        })
    }

    /// For each position, what was seen in the profile's family.
    pub fn counts(&self, oid: u32) -> Result<Vec<Counts>> {
        let (volume, own) = self.locate(oid);
        let counts = volume.counts(own)?;
        counts.ok_or_else(|| self.lack_of_counts(self.volumes.volume_of(oid)))
    }

    /// Fails if frequencies or counts are damaged. A database need not have either.
    pub(crate) fn check_optional_files(&self) -> Result<()> {
        if !self.lacks_frequencies() {
            self.check_frequencies()?;
        }
        let fault = self.files.iter().find_map(|one| one.counts.as_ref().err());
        fault.cloned().map_or(Ok(()), Err)
    }

    /// For each position, the chance of each letter in a relative.
    pub fn frequencies(&self, oid: u32) -> Result<Vec<[f64; CODES]>> {
        let (volume, oid) = self.locate(oid);
        let rows = volume.frequencies(oid)?;
        let chance = |stored: i32| (f64::from(stored) / CERTAIN).clamp(0.0, 1.0);
        let row = |at| std::array::from_fn(|letter| rows.get(at, letter as u8).map_or(0.0, chance));
        Ok((0..rows.length()).map(row).collect())
    }

    /// Whether the database lists a word as a hit where it starts at this position of a profile.
    pub fn lists(&self, oid: u32, position: usize, word: &[u8]) -> Result<bool> {
        let (volume, oid) = self.locate(oid);
        volume.lists(oid, position, word)
    }
}
