//! From ids and taxids to OIDs.

pub mod isam;
pub mod keys;
pub mod tables;
mod taxids;

use crate::file::unreadable;
use crate::oid_set::{OidSet, passing};
use crate::{Database, Defline, Sense, SeqId};
use isam::{NameIndex, NumberIndex};
use karlin_core::{Error, Result};
use keys::{Wanted, spellings};
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use tables::{SharedTables, shared_path};
use taxids::TaxidIndex;

struct VolumeIndexes {
    gis: Option<NumberIndex>,
    traces: Option<NumberIndex>,
    names: Option<NameIndex>,
}

/// A database's files for look-ups, opened on first use.
pub struct Indexes {
    volumes: Vec<VolumeIndexes>,
    shared: Vec<SharedTables>,
}

impl Defline {
    /// Whether `text` is one of this defline's ids, in any of their forms.
    pub fn answers_to(&self, text: &str) -> bool {
        let is_gi = text
            .parse()
            .is_ok_and(|gi| self.ids.contains(&SeqId::Gi(gi)));
        is_gi || self.matches(&Wanted::new(text), str::eq_ignore_ascii_case)
    }

    fn matches(&self, wanted: &Wanted, same: fn(&str, &str) -> bool) -> bool {
        let own: Vec<_> = self.ids.iter().flat_map(spellings).collect();
        wanted
            .forms()
            .any(|form| own.iter().any(|spelling| same(spelling, &form)))
    }
}

impl Database {
    /// The volumes of version 5, grouped by the tables that they share.
    pub(crate) fn table_groups(&self) -> BTreeMap<std::path::PathBuf, Vec<usize>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (at, volume) in self.volumes.iter().enumerate() {
            if volume.head.version == 5 && volume.head.count > 0 {
                groups.entry(shared_path(volume)).or_default().push(at);
            }
        }
        groups
    }

    fn open_indexes(&self) -> Result<Indexes> {
        let (mut volumes, mut shared) = (Vec::new(), Vec::new());
        for volume in &self.volumes {
            volumes.push(VolumeIndexes {
                gis: NumberIndex::open(&volume.stem, 'n')?,
                traces: NumberIndex::open(&volume.stem, 't')?,
                names: match volume.head.version {
                    4 => NameIndex::open(&volume.stem)?,
                    _ => None,
                },
            });
        }
        for (path, group) in self.table_groups() {
            let missing = || {
                let table =
                    path.with_added_extension(crate::stem::extension(self.molecule(), "db"));
                unreadable(&table, &io::ErrorKind::NotFound.into())
            };
            shared.push(SharedTables::open(self, &group)?.ok_or_else(missing)?);
        }
        Ok(Indexes { volumes, shared })
    }

    fn indexes(&self) -> Result<&Indexes> {
        let indexes = self.indexes.get_or_init(|| self.open_indexes());
        indexes.as_ref().map_err(Error::clone)
    }

    pub(crate) fn has_ids(&self) -> Result<bool> {
        let Indexes { volumes, shared } = self.indexes()?;
        let has_ids = |own: &VolumeIndexes| own.gis.is_some() || own.names.is_some();
        Ok(volumes.iter().any(has_ids) || shared.iter().any(SharedTables::has_names))
    }

    /// Fails unless sequences can be found by id.
    pub fn require_ids(&self) -> Result<()> {
        if self.has_ids()? {
            return Ok(());
        }
        Err(Error::input(format!(
            "database {} has no index of ids; build it with makeblastdb -parse_seqids",
            self.name()
        )))
    }

    /// Gathers what `find` gives for each volume, as OIDs of the whole database.
    fn in_volumes(
        &self,
        find: impl Fn(&VolumeIndexes) -> Option<Result<Vec<u32>>>,
    ) -> Result<Vec<u32>> {
        let mut oids = Vec::new();
        for (at, indexes) in self.indexes()?.volumes.iter().enumerate() {
            let range = self.oids_of(at);
            for oid in find(indexes).transpose()?.unwrap_or_default() {
                oids.push(range.clone().nth(oid as usize).ok_or_else(|| {
                    let volume = self.volumes[at].stem.path.display();
                    Error::database(format!("the index of ids does not match volume {volume}"))
                })?);
            }
        }
        Ok(oids)
    }

    pub(crate) fn with_gi(&self, gi: u64) -> Result<Vec<u32>> {
        self.in_volumes(|own| Some(own.gis.as_ref()?.find(gi)))
    }

    pub(crate) fn with_trace(&self, trace: u64) -> Result<Vec<u32>> {
        self.in_volumes(|own| Some(own.traces.as_ref()?.find(trace)))
    }

    /// Keeps the sequences that have the wanted id among their deflines.
    fn confirmed(
        &self,
        oids: &[u32],
        wanted: &Wanted,
        same: fn(&str, &str) -> bool,
    ) -> Result<Vec<u32>> {
        let mut confirmed = Vec::new();
        for &oid in oids {
            let deflines = self.stored_deflines(oid)?;
            if deflines.iter().any(|defline| defline.matches(wanted, same)) {
                confirmed.push(oid);
            }
        }
        Ok(confirmed)
    }

    /// The sequences with this id, filtered or not, in order.
    pub(crate) fn with_id(&self, text: &str) -> Result<Vec<u32>> {
        let (wanted, indexes) = (Wanted::new(text), self.indexes()?);
        let mut oids = Vec::new();
        for tables in &indexes.shared {
            oids.extend(first_found(&wanted.table_keys(), |key| tables.find(key))?);
        }
        if text.len() >= crate::lmdb::LONGEST_KEY || wanted.without_document_types().count() > 0 {
            oids = self.confirmed(&oids, &wanted, str::eq_ignore_ascii_case)?;
        }
        if indexes.volumes.iter().any(|own| own.names.is_some()) {
            let keys = wanted.isam_keys();
            let find = |names: &NameIndex| first_found(&keys, |key| names.find(key));
            let found = self.in_volumes(|own| own.names.as_ref().map(find))?;
            // The shorter keys also find other versions of the accession.
            let has_version = |id: &SeqId| id.accession_version() != id.accession();
            oids.extend(match wanted.ids.iter().any(has_version) {
                true => self.confirmed(&found, &wanted, str::eq_ignore_ascii_case)?,
                false => found,
            });
        }
        for id in &wanted.ids {
            let trace = id
                .trace()
                .or_else(|| text.strip_prefix("ti:")?.parse().ok());
            match (id.gi(), trace) {
                _ if !oids.is_empty() => break,
                (Some(gi), _) => oids = self.with_gi(gi)?,
                (_, Some(trace)) => oids = self.with_trace(trace)?,
                _ => {}
            }
        }
        oids.sort_unstable();
        oids.dedup();
        Ok(oids)
    }

    /// The sequences that have this id and pass the filters. A bare number is a GI if the
    /// database has that GI, and otherwise a name.
    pub fn find(&self, id: &str) -> Result<Vec<u32>> {
        let mut oids = match (id.parse(), SeqId::parse(id)[0].as_ordinal()) {
            (Ok(gi), _) => self.with_gi(gi)?,
            (_, ordinal) => ordinal.into_iter().collect(),
        };
        oids.retain(|&oid| self.includes(oid));
        if oids.is_empty() {
            oids = self.with_id(id)?;
            oids.retain(|&oid| self.includes(oid));
        }
        // Of ids that differ only in case, the one that was typed is meant.
        if oids.len() > 1 {
            let exact = self.confirmed(&oids, &Wanted::new(id), |a, b| a == b)?;
            if !exact.is_empty() {
                return Ok(exact);
            }
        }
        Ok(oids)
    }

    fn taxid_indexes(&self) -> Result<impl Iterator<Item = Result<TaxidIndex<'_>>>> {
        Ok(self.indexes()?.shared.iter().map(TaxidIndex::open))
    }

    /// The sequences that pass the filters in volumes of version 4. These have no index of
    /// taxids, so their deflines must be read.
    fn unindexed_oids(&self) -> impl Iterator<Item = u32> {
        let old = (0..self.volumes.len()).filter(|&at| self.volumes[at].head.version == 4);
        old.flat_map(|at| self.oids_in(self.oids_of(at)))
    }

    fn taxids_in_deflines(&self, oid: u32) -> Result<BTreeSet<u32>> {
        Ok(self
            .stored_deflines(oid)?
            .iter()
            .flat_map(Defline::taxids)
            .collect())
    }

    /// The sequences that pass the filters and have one of these taxids, or one of the others.
    pub(crate) fn with_taxids(&self, taxids: &[u32], sense: Sense) -> Result<OidSet> {
        let (taxids, listed): (BTreeSet<_>, _) =
            (taxids.iter().copied().collect(), sense == Sense::Only);
        let is_wanted = |taxid| taxids.contains(&taxid) == listed;
        let mut found = passing(self.unindexed_oids(), |oid| {
            Ok(self.taxids_in_deflines(oid)?.into_iter().any(is_wanted))
        })?;
        let included = self.included();
        for index in self.taxid_indexes()? {
            found |= index?.select(&taxids, listed, &included)?;
        }
        Ok(found)
    }

    /// Whether one of these taxids labels a sequence of version 5, filtered or not.
    pub(crate) fn tables_have_any(&self, taxids: &[u32]) -> Result<bool> {
        for index in self.taxid_indexes()? {
            if index?.has_any(taxids)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Each taxid of the sequences that pass the filters, and how many of them it labels.
    pub fn taxid_counts(&self) -> Result<BTreeMap<u32, u64>> {
        let (mut counts, included) = (BTreeMap::new(), self.included());
        let mut add = |taxid, count| *counts.entry(taxid).or_default() += count;
        for index in self.taxid_indexes()? {
            index?.count(&included, &mut add)?;
        }
        for oid in self.unindexed_oids() {
            self.taxids_in_deflines(oid)?
                .into_iter()
                .for_each(|taxid| add(taxid, 1));
        }
        Ok(counts)
    }
}

fn first_found(keys: &[String], find: impl Fn(&str) -> Result<Vec<u32>>) -> Result<Vec<u32>> {
    for key in keys {
        let oids = find(key)?;
        if !oids.is_empty() {
            return Ok(oids);
        }
    }
    Ok(Vec::new())
}
