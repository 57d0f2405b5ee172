//! Building databases, fetching from them, describing them, narrowing them and checking them.
//!
//! Each job is a typed request with a typed result. `makeblastdb`, `blastdbcmd`, `check` and the
//! other commands only turn flags into these requests and their results into text.
//!
//! ```
//! use karlin::databases::{Build, Database, Entries, Fetch, Summary};
//! use karlin::{Input, Molecule, Watch};
//! # let folder = tempfile::tempdir().unwrap();
//! # let name = folder.path().join("genes").display().to_string();
//! let fasta = Input::Text(">g1 first\nAACCGGTT\n>g2 second\nACGT\n".into());
//! let mut build = Build::new(fasta, Molecule::Dna, &name);
//! build.parse_seqids = true;
//! build.run(&Watch::default())?;
//!
//! let database = Database::open_built(&name, None)?;
//! assert_eq!(Summary::of(&database, false)?.letters, 12);
//! let fetch = Fetch::new(Entries::Ids(vec!["g2".into()]));
//! fetch.run(&database, &Watch::default(), |entry| {
//!     assert_eq!(entry.letters()?, b"ACGT");
//!     Ok(())
//! })?;
//! # Ok::<(), karlin::Error>(())
//! ```

mod alias;
mod build;
mod check;
mod entry;
mod families;
mod fetch;
mod format;
mod profile_types;
mod profiles;
mod subset;
mod summary;
mod template;
mod title;

pub use alias::{AliasList, NewAlias, convert_gi_list, convert_id_list};
pub use build::{Build, BuildInput, Built, MaskFile, Taxids};
pub use check::{Checked, Inspection, check};
pub use entry::{Entry, View, parse_range};
pub use fetch::{Entries, Fetch, Fetched, NOT_FOUND};
pub use format::{EntryFormat, NOT_AVAILABLE};
pub use karlin_db::{
    Database, Defline, MaskAlgorithm, Sample, SeqId, TaxonNames, Totals, Verified,
};
pub use profile_types::ProfileType;
pub use profiles::{BuildProfiles, listed_files};
pub use subset::{Taxa, first_few};
pub use summary::{Listing, Location, Summary, Taxon, taxa_in};
pub use template::Template;
pub use title::TitleStyle;
