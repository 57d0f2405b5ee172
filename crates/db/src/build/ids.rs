//! The ids and taxids of a database that is being built, and the files that index them.

use crate::format::defline::Defline;
use crate::format::lmdb::write::LmdbWriter;
use crate::format::seqid::SeqId;
use crate::ids::isam::{name_files, name_line, number_files};
use crate::ids::keys::{filed_in_isam, filed_in_table};
use crate::ids::lists::put_short_text;
use crate::ids::tables::{COUNT_TABLE, NAME_TABLE, TAXID_TABLE, VOLUME_TABLE, table_key};
use hashbrown::hash_table::{Entry, HashTable};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// Files by the end of their extension.
pub type Files = Vec<(&'static str, Vec<u8>)>;

/// Many short keys, each with an OID, kept without an allocation each.
#[derive(Default)]
struct Keys {
    text: Vec<u8>,
    rows: Vec<KeyRow>,
}

struct KeyRow {
    /// The key's first bytes, which decide most comparisons without a look at the text.
    head: u64,
    start: usize,
    length: u32,
    oid: u32,
}

impl KeyRow {
    fn key<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        &text[self.start..][..self.length as usize]
    }
}

impl Keys {
    fn push(&mut self, key: &[u8], oid: u32) {
        let head = std::array::from_fn(|at| key.get(at).copied().unwrap_or(0));
        self.rows.push(KeyRow {
            head: u64::from_be_bytes(head),
            start: self.text.len(),
            length: key.len() as u32,
            oid,
        });
        self.text.extend(key);
    }

    fn sorted(&mut self) -> impl Iterator<Item = (&[u8], u32)> {
        let text = &self.text;
        let entry = |row: &KeyRow| (row.key(text), row.oid);
        let order =
            |a: &KeyRow, b: &KeyRow| a.head.cmp(&b.head).then_with(|| entry(a).cmp(&entry(b)));
        self.rows.sort_unstable_by(order);
        self.rows.dedup_by(|a, b| order(a, b).is_eq());
        self.rows.iter().map(entry)
    }
}

/// The ids so far, none of which may come again.
#[derive(Default)]
pub struct SeenIds {
    ids: Keys,
    /// The hash of each, and its row in `ids`. Small entries keep the table in the cache.
    table: HashTable<(u32, u32)>,
}

impl SeenIds {
    /// Returns whether the id is new.
    pub fn insert(&mut self, id: &str) -> bool {
        let hash = FxBuildHasher.hash_one(id) as u32;
        // The table reads both ends of a hash of 64 bits.
        let widen = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let is_same = |&(other, row): &(u32, u32)| {
            other == hash && self.ids.rows[row as usize].key(&self.ids.text) == id.as_bytes()
        };
        let Entry::Vacant(room) = self.table.entry(widen(hash), is_same, |seen| widen(seen.0))
        else {
            return false;
        };
        room.insert((hash, self.ids.rows.len() as u32));
        self.ids.push(id.as_bytes(), 0);
        true
    }
}

/// What each volume indexes for itself.
#[derive(Default)]
pub struct VolumeIds {
    gis: Vec<(u64, u32)>,
    protein_groups: Vec<(u64, u32)>,
    first_gis: Vec<u32>,
    names: Keys,
}

impl VolumeIds {
    pub fn add(&mut self, deflines: &[Defline], oid: u32, version: u32) {
        let ids = || deflines.iter().flat_map(|defline| &defline.ids);
        self.gis
            .extend(ids().filter_map(SeqId::gi).map(|gi| (gi, oid)));
        self.first_gis
            .push(ids().find_map(SeqId::gi).map_or(u32::MAX, |gi| gi as u32));
        let group = deflines.iter().find_map(|defline| defline.protein_group);
        self.protein_groups
            .extend(group.map(|group| (group.into(), oid)));
        if version == 4 {
            for key in ids().flat_map(filed_in_isam) {
                self.names.push(name_line(&key, oid).as_bytes(), oid);
            }
        }
    }

    pub fn files(mut self) -> Files {
        let head = [1, 0, 4, self.first_gis.len() as u32, 0, 0, 0, 0];
        let words = head.iter().chain(&self.first_gis);
        let mut files = vec![("og", words.flat_map(|word| word.to_be_bytes()).collect())];
        for (kinds, rows) in [
            (["ni", "nd"], self.gis),
            (["pi", "pd"], self.protein_groups),
        ] {
            if !rows.is_empty() {
                files.extend(kinds.into_iter().zip(number_files(rows)));
            }
        }
        if !self.names.rows.is_empty() {
            let lines = self.names.sorted().map(|row| row.0);
            files.extend(["si", "sd"].into_iter().zip(name_files(lines)));
        }
        files
    }
}

/// A list for each OID: their count, where each ends, and their content.
#[derive(Default)]
struct ListsByOid {
    ends: Vec<u8>,
    content: Vec<u8>,
}

impl ListsByOid {
    /// Ends an OID's list; offsets count units of this many bytes.
    fn end(&mut self, unit: usize) {
        self.ends
            .extend(((self.content.len() / unit) as u64).to_le_bytes());
    }

    fn to_bytes(&self) -> Vec<u8> {
        let count = (self.ends.len() as u64 / 8).to_le_bytes();
        [&count[..], &self.ends, &self.content].concat()
    }
}

/// What the volumes of version 5 index together.
#[derive(Default)]
pub struct SharedIds {
    names: Keys,
    names_by_oid: ListsByOid,
    taxids: Vec<(u32, u32)>,
    taxids_by_oid: ListsByOid,
}

impl SharedIds {
    pub fn add_names(&mut self, deflines: &[Defline], oid: u32) {
        let mut own = Vec::new();
        for id in deflines.iter().flat_map(|defline| &defline.ids) {
            let keys = filed_in_table(id);
            keys.iter()
                .for_each(|key| self.names.push(table_key(key), oid));
            own.extend(keys.into_iter().next());
        }
        own.sort_unstable();
        own.iter()
            .for_each(|key| put_short_text(&mut self.names_by_oid.content, key));
        self.names_by_oid.end(1);
    }

    pub fn add_taxids(&mut self, deflines: &[Defline], oid: u32) {
        let mut taxids: Vec<_> = deflines.iter().flat_map(Defline::taxids).collect();
        taxids.sort_unstable();
        taxids.dedup();
        for taxid in taxids {
            self.taxids.push((taxid, oid));
            self.taxids_by_oid.content.extend(taxid.to_le_bytes());
        }
        self.taxids_by_oid.end(4);
    }

    /// `volumes` holds the name and the number of sequences of each.
    pub fn files(mut self, volumes: &[(String, u32)]) -> Files {
        let mut files = vec![("ot", self.taxids_by_oid.to_bytes())];
        let mut table = LmdbWriter::new();
        let names = volumes.iter().map(|volume| &volume.0);
        table.numbered_table(VOLUME_TABLE, names);
        let counts = volumes.iter().map(|volume| volume.1.to_le_bytes());
        table.numbered_table(COUNT_TABLE, counts);
        if !self.names_by_oid.ends.is_empty() {
            let rows = self.names.sorted();
            table.table(NAME_TABLE, rows.map(|(key, oid)| (key, oid.to_le_bytes())));
            files.push(("os", self.names_by_oid.to_bytes()));
        }
        files.push(("db", table.finish()));

        self.taxids.sort_unstable();
        let (mut lists, mut offsets) = (Vec::new(), Vec::new());
        for group in self.taxids.chunk_by(|a, b| a.0 == b.0) {
            offsets.push((group[0].0.to_le_bytes(), (lists.len() as u64).to_le_bytes()));
            lists.extend((group.len() as u32).to_le_bytes());
            lists.extend(group.iter().flat_map(|row| row.1.to_le_bytes()));
        }
        // The table orders its keys as bytes, not as numbers.
        offsets.sort_unstable();
        let mut table = LmdbWriter::new();
        let rows = offsets.iter().map(|(key, offset)| (&key[..], *offset));
        table.table(TAXID_TABLE, rows);
        files.extend([("tf", table.finish()), ("to", lists)]);
        files
    }
}
