//! What can be said of whole databases: their size, their place, their taxa, and which ones a folder holds.

use karlin_core::{Molecule, Result};
use karlin_db::{Database, MaskAlgorithm, TaxonNames, Taxonomy, databases_in, extension};
use std::collections::HashSet;
use std::path::PathBuf;

/// What `blastdbcmd -info` tells.
///
/// ```
#[doc = include_str!("example.txt")]
/// use karlin::databases::Summary;
/// let summary = Summary::of(&Database::open_built(&name, None)?, false)?;
/// assert_eq!((summary.sequences, summary.letters, summary.longest), (2, 12, 8));
/// # Ok::<(), karlin::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Summary {
    pub title: String,
    pub molecule: Molecule,
    pub sequences: u64,
    pub letters: u64,
    pub longest: u64,
    /// When it was built, such as `Dec 31, 2026  3:28 PM`.
    pub date: String,
    pub version: u32,
    pub masks: Vec<MaskAlgorithm>,
    /// The volumes and aliases that its names list.
    pub members: Vec<PathBuf>,
}

impl Summary {
    /// Without `exact`, the lengths in a filtered nucleotide database are estimated as in BLAST+.
    pub fn of(database: &Database, exact: bool) -> Result<Self> {
        let totals = match database.totals() {
            totals if exact && totals.is_counted => database.exact_totals()?,
            totals => totals,
        };
        Ok(Self {
            title: database.title().into(),
            molecule: database.molecule(),
            sequences: totals.sequences,
            letters: totals.letters,
            longest: database.longest(exact)? as u64,
            date: database.date().into(),
            version: database.version(),
            masks: database.mask_algorithms()?.into(),
            members: database.members().into_iter().map(PathBuf::from).collect(),
        })
    }
}

/// Where a database is, as `blastdb_path` tells.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// Its alias or its only volume, without the extension.
    pub path: PathBuf,
    /// The index and the file of sequences of each volume.
    pub volumes: Vec<[PathBuf; 2]>,
    /// All its files.
    pub files: Vec<PathBuf>,
}

impl Location {
    pub fn of(name: &str, molecule: Molecule) -> Result<Self> {
        let database = Database::open_built(name, molecule)?;
        let file = |volume: &PathBuf, kind| volume.with_added_extension(extension(molecule, kind));
        let files = |volume| ["in", "sq"].map(|kind| file(&volume, kind));
        Ok(Self {
            path: database.components().swap_remove(0),
            volumes: database.volume_paths().map(files).collect(),
            files: database.files(),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Taxon {
    /// 0 stands for the sequences that have none.
    pub taxid: u32,
    pub sequences: u64,
    /// Known only where `taxdb.bti` and `taxdb.btd` are at hand.
    pub names: Option<TaxonNames>,
}

/// The taxa of a database's sequences, in the order of their taxids.
pub fn taxa_in(database: &Database) -> Result<Vec<Taxon>> {
    let (counts, taxonomy) = (database.taxid_counts()?, Taxonomy::find()?);
    let taxon = |(taxid, sequences)| {
        Ok(Taxon {
            taxid,
            sequences,
            names: taxonomy.names(taxid)?,
        })
    };
    counts.into_iter().map(taxon).collect()
}

/// A request for the databases in a folder.
///
/// ```
#[doc = include_str!("example.txt")]
/// use karlin::databases::Listing;
/// let listing = Listing { folder: folder.path().into(), ..Listing::default() };
/// assert_eq!(listing.run()?, [(name.into(), karlin::Molecule::Dna)]);
/// # Ok::<(), karlin::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub folder: PathBuf,
    /// By default, both.
    pub molecule: Option<Molecule>,
    pub recursive: bool,
    /// Leave out those that a listed alias includes.
    pub outermost: bool,
}

impl Listing {
    /// Their names, sorted.
    pub fn run(&self) -> Result<Vec<(PathBuf, Molecule)>> {
        let mut found = databases_in(&self.folder, self.recursive)?;
        found.retain(|(_, molecule)| self.molecule.is_none_or(|wanted| wanted == *molecule));
        if self.outermost {
            let (mut inner, mut own_paths) = (HashSet::new(), Vec::new());
            for (path, molecule) in &found {
                let components =
                    Database::open_built(&path.to_string_lossy(), *molecule)?.components();
                let others = components.iter().filter(|other| **other != components[0]);
                inner.extend(others.map(|other| (other.clone(), *molecule)));
                own_paths.push((components[0].clone(), *molecule));
            }
            let mut own_paths = own_paths.iter();
            found.retain(|_| own_paths.next().is_some_and(|own| !inner.contains(own)));
        }
        Ok(found)
    }
}
