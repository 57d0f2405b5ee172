//! The index of taxids in a database of version 5.
//!
//! It goes both ways: `.ptf` and `.pto` list the OIDs of each taxid, and `.pot` the taxids of each
//! OID. A filter may keep one species of nr or drop one, so each question is answered from
//! whichever side has less to read.

use super::tables::{SharedTables, TAXID_TABLE};
use crate::format::cursor::Cursor;
use crate::format::file::DataFile;
use crate::format::lmdb::read::{BTree, Lmdb};
use crate::oid_set::{OidSet, passing};
use karlin_core::Result;
use std::collections::BTreeSet;

/// A taxid, and where its list of OIDs starts.
type Taxon = (u32, usize);

pub struct TaxidIndex<'a> {
    shared: &'a SharedTables,
    offsets: Lmdb,
    table: BTree,
    /// For each taxid, a count and then that many OIDs.
    lists: DataFile,
}

/// The number of OIDs, where the taxids of each one end, and the taxids.
struct TaxidsByOid(DataFile);

fn words(file: &DataFile, start: usize, count: usize) -> Result<impl Iterator<Item = u32>> {
    let bytes = file.get(start..start.saturating_add(count.saturating_mul(4)))?;
    Ok(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes))
}

impl TaxidsByOid {
    fn of(&self, oid: u32) -> Result<impl Iterator<Item = u32>> {
        let number = |at: usize| Ok(u64::from_le_bytes(self.0.array(8 * at)?) as usize);
        let (count, oid) = (number(0)?, oid as usize);
        let (start, end) = (if oid == 0 { 0 } else { number(oid)? }, number(oid + 1)?);
        if oid >= count || start > end || count.max(end) > self.0.size() {
            return Err(self.0.damaged("its offsets are out of order"));
        }
        words(&self.0, 8 * (count + 1) + 4 * start, end - start)
    }
}

impl<'a> TaxidIndex<'a> {
    pub fn open(shared: &'a SharedTables) -> Result<Self> {
        let offsets = Lmdb::new(shared.stem.open("tf")?)?;
        Ok(Self {
            shared,
            table: offsets
                .table(TAXID_TABLE)?
                .ok_or_else(|| offsets.malformed())?,
            offsets,
            lists: shared.stem.open("to")?,
        })
    }

    fn taxon(&self, key: &[u8], value: &[u8]) -> Result<Taxon> {
        let row = Cursor(key).little_u32().zip(Cursor(value).little_u64());
        let (taxid, offset) = row.ok_or_else(|| self.offsets.malformed())?;
        Ok((taxid, offset as usize))
    }

    fn all_taxa(&self) -> Result<Vec<Taxon>> {
        let entries = self.offsets.entries(self.table)?;
        entries
            .into_iter()
            .map(|(key, value)| self.taxon(key, value))
            .collect()
    }

    fn find(&self, taxid: u32) -> Result<Option<Taxon>> {
        let key = taxid.to_le_bytes();
        let values = self.offsets.values(self.table, &key)?;
        values
            .first()
            .map(|value| self.taxon(&key, value))
            .transpose()
    }

    fn size(&self, (_, offset): Taxon) -> Result<usize> {
        Ok(u32::from_le_bytes(self.lists.array(offset)?) as usize)
    }

    /// A taxon's sequences in the volumes that are open.
    fn oids(&self, taxon: Taxon) -> Result<impl Iterator<Item = u32>> {
        let size = self.size(taxon)?;
        Ok(words(&self.lists, taxon.1 + 4, size)?.filter_map(|oid| self.shared.in_database(oid)))
    }

    pub fn has_any(&self, taxids: &[u32]) -> Result<bool> {
        for &taxid in taxids {
            if let Some(taxon) = self.find(taxid)?
                && self.oids(taxon)?.next().is_some()
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The sequences of `among` that have one of `taxids` if `listed`, or else any other taxid.
    pub fn select(&self, taxids: &BTreeSet<u32>, listed: bool, among: &OidSet) -> Result<OidSet> {
        let among = self.shared.own(among);
        let found = taxids
            .iter()
            .filter_map(|&taxid| self.find(taxid).transpose());
        let found: Vec<_> = found.collect::<Result<_>>()?;
        let oids_of_side = |of_listed: bool| {
            let mut taxa = if of_listed {
                found.clone()
            } else {
                self.all_taxa()?
            };
            taxa.retain(|taxon| taxids.contains(&taxon.0) == of_listed);
            let mut oids = OidSet::new();
            for taxon in taxa {
                oids.extend(self.oids(taxon)?);
            }
            Ok(oids & &among)
        };
        let is_wanted = |taxid| taxids.contains(&taxid) == listed;
        let having = |wanted: bool, oids: &OidSet| {
            let by_oid = TaxidsByOid(self.shared.stem.open("ot")?);
            passing(oids, |oid| {
                Ok(by_oid.of(self.shared.in_tables(oid))?.any(is_wanted) == wanted)
            })
        };
        let sizes = found.iter().map(|&taxon| Ok(self.size(taxon)? + 1));
        let listed_size = sizes.sum::<Result<usize>>()?;
        let other_size = (self.lists.size() / 4).saturating_sub(listed_size);
        let (wanted, unwanted) = match listed {
            true => (listed_size, other_size),
            false => (other_size, listed_size),
        };
        // The unwanted side is read twice, since a sequence may have a wanted taxid as well.
        if (among.len() as usize) < wanted.min(2 * unwanted) {
            having(true, &among)
        } else if wanted <= 2 * unwanted {
            oids_of_side(listed)
        } else {
            Ok(&among - having(false, &oids_of_side(!listed)?)?)
        }
    }

    /// Calls `add` with taxids, and with numbers of the sequences of `among` that they label.
    pub fn count(&self, among: &OidSet, add: &mut impl FnMut(u32, u64)) -> Result<()> {
        let among = self.shared.own(among);
        // Counting one sequence at a time is several times slower than counting a list.
        if 16 * among.len() < self.lists.size() as u64 / 4 {
            let by_oid = TaxidsByOid(self.shared.stem.open("ot")?);
            for oid in &among {
                by_oid
                    .of(self.shared.in_tables(oid))?
                    .for_each(|taxid| add(taxid, 1));
            }
            return Ok(());
        }
        for taxon in self.all_taxa()? {
            match self.oids(taxon)?.filter(|&oid| among.contains(oid)).count() {
                0 => {}
                count => add(taxon.0, count as u64),
            }
        }
        Ok(())
    }
}
