//! NCBI's taxonomy files: names in `taxdb.bti` and `taxdb.btd`, the tree in
//! `taxonomy4blast.sqlite3`.

use crate::format::bytes::{Bytes, damaged, unreadable};
use crate::format::file::{BlockCheck, DataFile, bisect};
use crate::search_path::SearchPath;
use karlin_core::Result;
use rusqlite::{Connection, OpenFlags};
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
    DataFile::new(path.into(), bytes, BlockCheck::None)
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
                .filter(|index| index.with_extension("btd").exists())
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
        let (word, taxid) = (|at: usize| index.word(INDEX_HEAD + 4 * at), taxid as usize);
        let row = bisect(count, |row| Ok(word(2 * row)? < taxid))?;
        if row == count || word(2 * row)? != taxid {
            return Ok(None);
        }
        let end = if row + 1 < count {
            word(2 * row + 3)?
        } else {
            data.size()
        };
        let text = String::from_utf8_lossy(data.get(word(2 * row + 1)?..end)?);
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
        let below = |path: &PathBuf| descendants(path, taxids).map_err(|e| damaged(path, e));
        self.tree.as_ref().map(below).transpose()
    }

    /// Every taxid that has a parent, in order, with that parent; `None` without the tree.
    pub fn parents(&self) -> Result<Option<Vec<(u32, u32)>>> {
        let read = |path: &PathBuf| parents(path).map_err(|e| damaged(path, e));
        self.tree.as_ref().map(read).transpose()
    }
}

fn parents(tree: &Path) -> rusqlite::Result<Vec<(u32, u32)>> {
    const QUERY: &str = "SELECT taxid, parent FROM TaxidInfo WHERE parent NOT NULL ORDER BY taxid";
    let connection = connect(tree)?;
    let mut query = connection.prepare(QUERY)?;
    let rows = query.query_map([], |row| row.try_into())?;
    rows.collect()
}

fn descendants(tree: &Path, taxids: &[u32]) -> rusqlite::Result<Vec<u32>> {
    // Taxid 0 labels the sequences that have none, so it is no taxon's ancestor.
    const QUERY: &str = "WITH RECURSIVE below(id) AS (
            SELECT value FROM json_each(?1)
            UNION SELECT taxid FROM below JOIN TaxidInfo ON parent = id WHERE id != 0
        ) SELECT id FROM below ORDER BY id";
    let connection = connect(tree)?;
    let mut query = connection.prepare(QUERY)?;
    let rows = query.query_map([format!("{taxids:?}")], |row| row.get(0))?;
    rows.collect()
}

fn connect(tree: &Path) -> rusqlite::Result<Connection> {
    // An immutable file is read without locks or a journal, as a read-only network drive needs.
    let bytes = tree.as_os_str().as_encoded_bytes();
    let escaped: String = bytes.iter().map(|byte| format!("%{byte:02X}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connection = Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)?;
    connection.pragma_update(None, "temp_store", "memory")?;
    Ok(connection)
}
