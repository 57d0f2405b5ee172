//! Where the lineages of subjects come from, as `-taxonomy` says.

use super::lineage::{Lineage, from_title};
use super::ncbi::{NODES, Tree};
use super::table::Table;
use crate::content::Name;
use karlin_core::{Error, Result};
use karlin_db::{SearchPath, Taxonomy};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const NO_TREE: &str = "-outfmt lca needs a tree: unpack NCBI's taxdump.tar.gz, and give its folder with \
                       -taxonomy or put it on BLASTDB. For SILVA, UNITE or GTDB, give -taxonomy titles, \
                       or a table of ids and lineages";

#[derive(Default)]
pub enum Source {
    #[default]
    Titles,
    Table(Table),
    Ncbi(Box<Tree>),
}

impl Source {
    /// Adds the files that it reads to `inputs`.
    pub fn open(given: Option<&Path>, inputs: &mut Vec<PathBuf>) -> Result<Self> {
        let mut places = SearchPath::from_environment();
        let nodes = match given {
            Some(word) if word == "titles" => return Ok(Self::Titles),
            Some(folder) if folder.is_dir() => {
                (places.from_variable, places.from_settings) = (vec![folder.into()], Vec::new());
                Some(folder.join(NODES)).filter(|nodes| nodes.exists())
            }
            Some(file) if file.ends_with(NODES) => Some(file.into()),
            Some(file) => {
                inputs.push(file.into());
                return Table::read(file).map(Self::Table);
            }
            None => places.find_file(NODES),
        };
        let tree = match nodes {
            Some(nodes) => Tree::from_dumps(&nodes.with_file_name(""), inputs)?,
            None => Tree::from_taxdb(Taxonomy::find_on(&places)?)?.ok_or(Error::input(NO_TREE))?,
        };
        Ok(Self::Ncbi(tree.into()))
    }

    /// The lineages of one subject, which has several where identical sequences were merged.
    pub fn lineages<'a>(&'a self, names: impl Iterator<Item = Name<'a>>) -> Vec<Lineage<'a>> {
        match self {
            Self::Titles => {
                Vec::from_iter(names.filter_map(|name| from_title(&name.defline.title)))
            }
            Self::Table(table) => Vec::from_iter(names.filter_map(|name| table.lineage(&name))),
            Self::Ncbi(tree) => {
                let taxids = BTreeSet::from_iter(names.flat_map(|name| name.defline.taxids()));
                let known = taxids.into_iter().filter(|&taxid| taxid != 0);
                known.filter_map(|taxid| tree.lineage(taxid)).collect()
            }
        }
    }

    /// Completes the names of a lineage that is to be shown.
    pub fn add_names(&self, lineage: &mut Lineage) -> Result<()> {
        match self {
            Self::Ncbi(tree) => tree.add_names(lineage),
            _ => Ok(()),
        }
    }

    pub fn check_ranks(&self) -> Result<()> {
        match self {
            Self::Ncbi(tree) if !tree.has_ranks() => Err(Error::input(
                "-kraken_report needs the ranks of taxa, which NCBI's taxdb files lack: unpack \
                 taxdump.tar.gz, and give its folder with -taxonomy",
            )),
            _ => Ok(()),
        }
    }

    /// The error for subjects of which none has a lineage.
    pub fn no_taxa(&self) -> Error {
        Error::input(match self {
            Self::Titles => {
                "-taxonomy titles: the subjects' titles hold no lineages, such as Bacteria;Bacillota;Bacilli"
            }
            Self::Table(_) => {
                "-taxonomy: the subjects' ids are not in the first column of the table"
            }
            Self::Ncbi(_) => {
                "-outfmt lca: the subjects have no taxids that are in NCBI's tree. Build the database with \
                 -taxid_map, or give -taxonomy titles, or a table of ids and lineages"
            }
        })
    }
}
