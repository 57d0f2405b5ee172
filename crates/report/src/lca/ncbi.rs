//! NCBI's tree, from the files of `taxdump.tar.gz` or those of `taxdb.tar.gz`.

use super::lineage::{Lineage, NO_RANK, Taxon};
use karlin_core::input::Lines;
use karlin_core::{Error, Result};
use karlin_db::Taxonomy;
use std::ops::Range;
use std::path::{Path, PathBuf};

pub const NODES: &str = "nodes.dmp";

/// No lineage is longer than this, unless the tree is damaged and has a loop.
const DEEPEST: usize = 255;

struct Node {
    taxid: u32,
    parent: u32,
    /// Where its rank and its name lie in the tree's text.
    rank: Range<u32>,
    name: Range<u32>,
}

#[derive(Default)]
pub struct Tree {
    /// In the order of their taxids.
    nodes: Vec<Node>,
    /// Each taxid that is no longer in use, in order, and the one that has taken its place.
    merged: Vec<(u32, u32)>,
    text: String,
    /// The files of `taxdb.tar.gz`, which have names but no ranks.
    taxdb: Option<Taxonomy>,
}

/// Hands `take` the first fields of each line of a dump. It gives none if they are wrong.
fn read_dump<const FIELDS: usize>(
    path: PathBuf,
    inputs: &mut Vec<PathBuf>,
    mut take: impl FnMut([&str; FIELDS]) -> Option<()>,
) -> Result<()> {
    let lines = Lines::open(&path)?;
    let name = lines.name().to_owned();
    for line in lines {
        let line = line?;
        let mut fields = line.text.split('|').map(str::trim);
        let fields = std::array::from_fn(|_| fields.next().unwrap_or_default());
        if !line.text.trim().is_empty() && take(fields).is_none() {
            let cause = "this is no line of such a file in NCBI's taxdump.tar.gz";
            return Err(Error::at_line(&name, line.number, cause));
        }
    }
    inputs.push(path);
    Ok(())
}

impl Tree {
    /// Reads the dumps in a folder, and adds them to `inputs`.
    pub fn from_dumps(folder: &Path, inputs: &mut Vec<PathBuf>) -> Result<Self> {
        let mut tree = Self::default();
        let mut ranks: Vec<Range<u32>> = Vec::new();
        read_dump(folder.join(NODES), inputs, |[taxid, parent, rank]| {
            let known = ranks.iter().find(|known| tree.text_at(known) == rank);
            let rank = known.cloned().or_else(|| {
                ranks.push(tree.store(rank)?);
                ranks.last().cloned()
            });
            tree.nodes.push(Node {
                taxid: taxid.parse().ok()?,
                parent: parent.parse().ok()?,
                rank: rank?,
                name: 0..0,
            });
            Some(())
        })?;
        tree.nodes.sort_by_key(|node| node.taxid);
        read_dump(
            folder.join("names.dmp"),
            inputs,
            |[taxid, name, _, kind]| {
                let taxid = taxid.parse().ok()?;
                if let Some(index) = (kind == "scientific name")
                    .then(|| tree.index(taxid))
                    .flatten()
                {
                    tree.nodes[index].name = tree.store(name)?;
                }
                Some(())
            },
        )?;
        let merged = folder.join("merged.dmp");
        if merged.exists() {
            read_dump(merged, inputs, |[old, new]| {
                tree.merged.push((old.parse().ok()?, new.parse().ok()?));
                Some(())
            })?;
            tree.merged.sort_unstable();
        }
        Ok(tree)
    }

    /// None unless both the tree and the names were found.
    pub fn from_taxdb(taxdb: Taxonomy) -> Result<Option<Self>> {
        let Some(parents) = taxdb.parents()?.filter(|_| taxdb.has_names()) else {
            return Ok(None);
        };
        let node = |(taxid, parent)| Node {
            taxid,
            parent,
            rank: 0..NO_RANK.len() as u32,
            name: 0..0,
        };
        Ok(Some(Self {
            nodes: parents.into_iter().map(node).collect(),
            merged: Vec::new(),
            text: NO_RANK.into(),
            taxdb: Some(taxdb),
        }))
    }

    pub fn has_ranks(&self) -> bool {
        self.taxdb.is_none()
    }

    fn store(&mut self, text: &str) -> Option<Range<u32>> {
        let start = self.text.len() as u32;
        self.text += text;
        Some(start..self.text.len().try_into().ok()?)
    }

    fn text_at(&self, place: &Range<u32>) -> &str {
        &self.text[place.start as usize..place.end as usize]
    }

    fn index(&self, taxid: u32) -> Option<usize> {
        (self.nodes.binary_search_by_key(&taxid, |node| node.taxid)).ok()
    }

    /// None for a taxid that does not lead to the root. Its names may wait for [`Self::add_names`].
    pub fn lineage(&self, taxid: u32) -> Option<Lineage<'_>> {
        let merged = self.merged.binary_search_by_key(&taxid, |pair| pair.0);
        let mut taxid = merged.map_or(taxid, |index| self.merged[index].1);
        let mut lineage = Lineage::new();
        while taxid != 1 {
            let node = &self.nodes[self.index(taxid).filter(|_| lineage.len() < DEEPEST)?];
            lineage.push(Taxon {
                taxid: Some(taxid),
                name: self.text_at(&node.name).into(),
                rank: self.text_at(&node.rank),
            });
            taxid = node.parent;
        }
        lineage.reverse();
        Some(lineage)
    }

    /// Names the taxa that have no name yet: from `taxdb`, or else by their taxids.
    pub fn add_names(&self, lineage: &mut Lineage) -> Result<()> {
        for taxon in lineage.iter_mut().filter(|taxon| taxon.name.is_empty()) {
            let taxid = taxon.taxid.unwrap_or_default();
            let names = self.taxdb.as_ref().map(|taxdb| taxdb.names(taxid));
            let name = names.transpose()?.flatten().map(|names| names.scientific);
            taxon.name = name.unwrap_or_else(|| taxid.to_string()).into();
        }
        Ok(())
    }
}
