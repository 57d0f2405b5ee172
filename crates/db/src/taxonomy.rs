//! NCBI's taxonomy files: names in `taxdb.bti` and `taxdb.btd`, the tree in
//! `taxonomy4blast.sqlite3`.

use crate::SearchPath;
use crate::file::{Bytes, DataFile, Guard, bisect, damaged, unreadable};
use crate::sqlite::Sqlite;
use karlin_core::Result;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const INDEX_MAGIC: u32 = 0x8739;
const INDEX_HEAD: usize = 24;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TaxonNames {
    pub scientific: String,
    pub common: String,
    /// The broad group that BLAST's reports use, such as `primates`.
    pub blast: String,
    pub kingdom: String,
}

/// Whichever of the taxonomy files the user has.
#[derive(Default)]
pub struct Taxonomy {
    /// Sorted rows of a taxid and an offset, and the names that they point to.
    names: Option<(DataFile, DataFile)>,
    tree: Option<PathBuf>,
}

fn open(path: &Path) -> Result<DataFile> {
    let bytes = Bytes::map(path).map_err(|error| unreadable(path, &error))?;
    DataFile::new(path.into(), bytes, Guard::None)
}

impl Taxonomy {
    /// Looks where databases are looked for.
    pub fn find() -> Result<Self> {
        Self::find_on(&SearchPath::from_environment())
    }

    pub fn find_on(search_path: &SearchPath) -> Result<Self> {
        let open_names = |path: PathBuf| {
            let index = open(&path)?;
            let head = index.span(0)?;
            if head.start != INDEX_MAGIC as usize || index.size() != INDEX_HEAD + 8 * head.end {
                return Err(index.damaged("not a whole index of taxon names"));
            }
            Ok((index, open(&path.with_extension("btd"))?))
        };
        Ok(Self {
            names: search_path
                .find_file("taxdb.bti")
                .map(open_names)
                .transpose()?,
            tree: search_path.find_file("taxonomy4blast.sqlite3"),
        })
    }

    pub fn has_names(&self) -> bool {
        self.names.is_some()
    }

    pub fn names(&self, taxid: u32) -> Result<Option<TaxonNames>> {
        let Some((index, data)) = &self.names else {
            return Ok(None);
        };
        let count = (index.size() - INDEX_HEAD) / 8;
        let word = |at: usize| Ok(u32::from_be_bytes(index.array(INDEX_HEAD + 4 * at)?));
        let row = bisect(count, |row| Ok(word(2 * row)? < taxid))?;
        if row == count || word(2 * row)? != taxid {
            return Ok(None);
        }
        let end = if row + 1 < count {
            word(2 * row + 3)? as usize
        } else {
            data.size()
        };
        let text = String::from_utf8_lossy(data.get(word(2 * row + 1)? as usize..end)?);
        match text.split('\t').collect::<Vec<_>>()[..] {
            [scientific, common, blast, kingdom] => Ok(Some(TaxonNames {
                scientific: scientific.into(),
                common: common.into(),
                blast: blast.into(),
                kingdom: kingdom.into(),
            })),
            _ => Err(data.damaged(format_args!("taxid {taxid} does not have four names"))),
        }
    }

    /// These taxids and all below them, sorted; `None` without the tree.
    pub fn with_descendants(&self, taxids: &[u32]) -> Result<Option<Vec<u32>>> {
        let Some(path) = &self.tree else {
            return Ok(None);
        };
        let file = open(path)?;
        let pairs =
            Sqlite::new(file.all()?).and_then(|it| it.pairs("TaxidInfo", "taxid", "parent"));
        let pairs = pairs.ok_or_else(|| damaged(path, "it has no whole table TaxidInfo"))?;
        let mut edges: Vec<_> = pairs
            .into_iter()
            .map(|(own, up)| (up as u32, own as u32))
            .collect();
        edges.sort_unstable();
        let (mut found, mut waiting) = (BTreeSet::new(), taxids.to_vec());
        while let Some(parent) = waiting.pop() {
            // 0 labels the sequences without a taxid, and is nothing's ancestor.
            if found.insert(parent) && parent != 0 {
                let below = &edges[edges.partition_point(|edge| edge.0 < parent)..];
                waiting.extend(
                    below
                        .iter()
                        .take_while(|edge| edge.0 == parent)
                        .map(|edge| edge.1),
                );
            }
        }
        Ok(Some(found.into_iter().collect()))
    }
}
