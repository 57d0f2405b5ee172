//! Reads a database, whole or in part, to find damage.

use super::Listing;
use karlin_core::{Error, Molecule, Result};
use karlin_db::{Database, Sample, SearchPath, Verified};
use std::path::Path;

/// Checks the database of this name, and fails at the first damage. Without a molecule, a name
/// that has both a protein and a nucleotide database has both checked.
///
/// ```
#[doc = include_str!("example.txt")]
/// let checked = karlin::databases::check(&name, None)?;
/// assert_eq!(checked[0].1.volumes_with_checksums, 1);
/// # Ok::<(), karlin::Error>(())
/// ```
pub fn check(name: &str, molecule: Option<Molecule>) -> Result<Vec<(Molecule, Verified)>> {
    let checked = Inspection::default().of_name(name, molecule).into_iter();
    checked.map(|one| one.outcome).collect()
}

/// How closely databases are checked. By default, all of each is read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Inspection {
    pub sample: Option<Sample>,
    /// Does not look the ids up in their index.
    pub skips_index: bool,
    /// Takes a sequence without a taxid for a fault.
    pub needs_taxids: bool,
}

/// What was read of one database, or its first fault.
#[derive(Clone, Debug)]
pub struct Checked {
    pub name: String,
    pub outcome: Result<(Molecule, Verified)>,
}

impl Inspection {
    /// As [`check`], but a fault in one of two databases does not hide the other.
    pub fn of_name(&self, name: &str, molecule: Option<Molecule>) -> Vec<Checked> {
        let (both, search_path) = (
            [Molecule::Protein, Molecule::Dna],
            SearchPath::from_environment(),
        );
        match molecule.is_none() && both.iter().all(|&one| search_path.has_database(name, one)) {
            true => both.map(|one| self.of_one(name, Some(one))).into(),
            false => vec![self.of_one(name, molecule)],
        }
    }

    /// Checks each database in a folder.
    pub fn of_folder(
        &self,
        folder: &Path,
        molecule: Option<Molecule>,
        recursive: bool,
    ) -> Result<Vec<Checked>> {
        let list = |outermost| {
            let folder = folder.into();
            Listing {
                folder,
                molecule,
                recursive,
                outermost,
            }
            .run()
        };
        // Volumes are checked through their aliases, unless a fault hides which those are.
        let found = list(true).or_else(|_| list(false))?.into_iter();
        let checked = found.map(|(path, own)| self.of_one(&path.to_string_lossy(), Some(own)));
        Ok(checked.collect())
    }

    fn of_one(&self, name: &str, molecule: Option<Molecule>) -> Checked {
        let outcome = Database::open_built(name, molecule).and_then(|database| {
            let verified = database.verify_part(self.sample, !self.skips_index)?;
            if self.needs_taxids
                && let Some(count) = database.taxid_counts()?.get(&0)
            {
                return Err(Error::database(format!(
                    "{count} of the sequences in {name} have no taxid"
                )));
            }
            Ok((database.molecule(), verified))
        });
        let name = name.into();
        Checked { name, outcome }
    }
}
