//! The tables that the volumes of a version 5 database share: names to OIDs, and taxids.
//!
//! The tables number the sequences of all the volumes that were built together. An alias may open
//! only some of those, beside others, so each OID is translated.

use crate::format::cursor::Cursor;
use crate::format::lmdb::LONGEST_KEY;
use crate::format::lmdb::read::{BTree, Lmdb};
use crate::format::stem::{Stem, is_numbered};
use crate::format::volume::Volume;
use crate::format::volumes::Volumes;
use crate::oid_set::OidSet;
use karlin_core::{Error, Result};
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

pub const NAME_TABLE: &str = "acc2oid";
pub const COUNT_TABLE: &str = "volinfo";
pub const VOLUME_TABLE: &str = "volname";
pub const TAXID_TABLE: &str = "taxid2offset";

/// A name as the table files it; longer ones are told apart by their deflines.
pub fn table_key(name: &str) -> &[u8] {
    &name.as_bytes()[..name.len().min(LONGEST_KEY)]
}

/// Where the shared files of a volume would be if they were renamed or copied with it.
fn path_by_present_name(stem: &Stem) -> PathBuf {
    if is_numbered(&stem.path) && stem.size("db") == Ok(None) {
        stem.path.with_extension("")
    } else {
        stem.path.clone()
    }
}

/// Where the shared files of a volume are. Its index names them, but a database that was renamed
/// or copied must find its own, so they are first looked for under the volume's present name.
fn shared_path(Volume { stem, head, .. }: &Volume) -> PathBuf {
    let exists = |path: &PathBuf| {
        Stem::new(path.clone(), stem.molecule).is_ok_and(|it| it.size("db") != Ok(None))
    };
    let present = path_by_present_name(stem);
    let stated = Path::new(&head.id_table).file_stem();
    let stated = stated.map(|name| stem.path.with_file_name(name));
    stated
        .filter(|stated| *stated != present && !exists(&present) && exists(stated))
        .unwrap_or(present)
}

/// The shared files of a volume, under the checksums that the first volume keeps for them.
pub fn shared_stem(volume: &Volume) -> Result<Stem> {
    let mut stem = Stem::new(shared_path(volume), volume.stem.molecule)?;
    stem.checksums = volume.stem.checksums.clone();
    Ok(stem)
}

/// The place of a volume among the `names` in the tables at `shared`. As in NCBI's reader the name
/// decides: volumes that were built apart and then joined all have the number 0 in their indexes.
fn place_of(volume: &Volume, names: &[PathBuf], shared: &Path) -> Option<usize> {
    let own = &volume.stem.path;
    let named = names
        .iter()
        .position(|name| name.file_name() == own.file_name());
    // A database that was renamed keeps the endings of its volumes, such as `.03`.
    let renamed = || {
        let has_ending = |name: &PathBuf| is_numbered(own) && name.extension() == own.extension();
        let place = names.iter().position(has_ending);
        (path_by_present_name(&volume.stem) == shared)
            .then(|| place.unwrap_or(volume.head.number as usize))
    };
    named.or_else(renamed)
}

/// The volumes of version 5, by the path of the tables that they share.
pub fn table_groups(volumes: &[Volume]) -> BTreeMap<PathBuf, Vec<usize>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (at, volume) in volumes.iter().enumerate() {
        if volume.head.version == 5 && volume.head.count > 0 {
            groups.entry(shared_path(volume)).or_default().push(at);
        }
    }
    groups
}

pub struct SharedTables {
    pub stem: Stem,
    names: Lmdb,
    name_table: Option<BTree>,
    /// For each open volume: its OIDs in these tables, and its first OID in the database.
    spans: Vec<(Range<u32>, u32)>,
    spans_in_database_order: Vec<(Range<u32>, u32)>,
}

impl SharedTables {
    /// `None` if the tables are missing, which matters only to a look-up.
    pub fn open(volumes: &Volumes, group: &[usize]) -> Result<Option<Self>> {
        let stem = shared_stem(&volumes[group[0]])?;
        if stem.size("db")?.is_none() {
            return Ok(None);
        }
        let names = Lmdb::new(stem.open("db")?)?;
        let rows = |table| names.entries(names.table(table)?.ok_or_else(|| names.malformed())?);
        let path = |(_, name)| PathBuf::from(&*String::from_utf8_lossy(name));
        let volume_names: Vec<_> = rows(VOLUME_TABLE)?.into_iter().map(path).collect();
        let mut ends = vec![0u32];
        for (_, count) in rows(COUNT_TABLE)? {
            let end = Cursor(count)
                .little_u32()
                .and_then(|n| n.checked_add(*ends.last()?));
            ends.push(end.ok_or_else(|| names.malformed())?);
        }
        let mut spans = Vec::new();
        for &at in group {
            let volume = &volumes[at];
            match place_of(volume, &volume_names, &stem.path).and_then(|at| ends.get(at..)) {
                Some(&[start, end, ..]) if end - start == volume.head.count => {
                    spans.push((start..end, volumes.oids_of(at).start));
                }
                _ => {
                    return Err(Error::database(format!(
                        "volume {} does not match {}: they come from different builds",
                        volume.stem.path.display(),
                        stem.file("db").display()
                    )));
                }
            }
        }
        let spans_in_database_order = spans.clone();
        spans.sort_by_key(|span| span.0.start);
        Ok(Some(Self {
            stem,
            name_table: names.table(NAME_TABLE)?,
            names,
            spans,
            spans_in_database_order,
        }))
    }

    /// An OID of these tables as the database numbers it, if its volume is open.
    pub fn in_database(&self, oid: u32) -> Option<u32> {
        let (range, start) = self
            .spans
            .get(self.spans.partition_point(|s| s.0.end <= oid))?;
        range.contains(&oid).then(|| start + (oid - range.start))
    }

    /// The reverse of [`Self::in_database`], for an OID of one of these volumes.
    pub fn in_tables(&self, oid: u32) -> u32 {
        let at = self
            .spans_in_database_order
            .partition_point(|span| span.1 <= oid);
        let (range, start) = &self.spans_in_database_order[at - 1];
        range.start + (oid - start)
    }

    /// Those of `oids` that lie in these volumes.
    pub fn own(&self, oids: &OidSet) -> OidSet {
        let mut own = OidSet::new();
        for (range, start) in &self.spans {
            own.insert_range(*start..start + range.len() as u32);
        }
        own & oids
    }

    pub fn has_names(&self) -> bool {
        self.name_table.is_some()
    }

    pub fn find(&self, name: &str) -> Result<Vec<u32>> {
        let Some(table) = self.name_table else {
            return Ok(Vec::new());
        };
        let mut oids = Vec::new();
        for value in self.names.values(table, table_key(name))? {
            let oid = Cursor(value)
                .little_u32()
                .ok_or_else(|| self.names.malformed())?;
            oids.extend(self.in_database(oid));
        }
        Ok(oids)
    }
}
