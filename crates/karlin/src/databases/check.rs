//! Reads a whole database to find damage.

use karlin_core::{Molecule, Result};
use karlin_db::{Database, SearchPath, Verified};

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
    let first = Database::open_built(name, molecule)?;
    let mut checked = vec![(first.molecule(), first.verify()?)];
    if molecule.is_none()
        && first.molecule() == Molecule::Protein
        && SearchPath::from_environment().has_database(name, Molecule::Dna)
    {
        checked.extend(check(name, Some(Molecule::Dna))?);
    }
    Ok(checked)
}
