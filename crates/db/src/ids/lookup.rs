//! Finds sequences by GI, name or taxid in all the volumes of a database, whatever their version.

use crate::format::bytes::unreadable;
use crate::format::defline::Defline;
use crate::format::lmdb::LONGEST_KEY;
use crate::format::seqid::SeqId;
use crate::format::stem::extension;
use crate::format::volumes::Volumes;
use crate::ids::isam::{NameIndex, NumberIndex};
use crate::ids::keys::{TypedId, spellings};
use crate::ids::lists::{IdList, Sense};
use crate::ids::tables::{SharedTables, table_groups};
use crate::ids::taxids::TaxidIndex;
use crate::oid_set::{OidSet, passing};
use karlin_core::{Error, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::OnceLock;

struct VolumeIndexes {
    gis: Option<NumberIndex>,
    traces: Option<NumberIndex>,
    names: Option<NameIndex>,
}

struct Indexes {
    volumes: Vec<VolumeIndexes>,
    shared: Vec<SharedTables>,
}

impl Defline {
    /// Whether `text` is one of this defline's ids, in any of their forms.
    pub fn answers_to(&self, text: &str) -> bool {
        let is_gi = text
            .parse()
            .is_ok_and(|gi| self.ids.contains(&SeqId::Gi(gi)));
        is_gi || self.matches(&TypedId::new(text), str::eq_ignore_ascii_case)
    }

    fn matches(&self, wanted: &TypedId, same: fn(&str, &str) -> bool) -> bool {
        let own: Vec<_> = self.ids.iter().flat_map(spellings).collect();
        wanted
            .forms()
            .any(|form| own.iter().any(|spelling| same(spelling, &form)))
    }
}

/// A database's indexes, which are opened on first use since most searches need none.
#[derive(Default)]
pub struct LazyIndexes(OnceLock<Result<Indexes>>);

/// The volumes of a database with their indexes. It finds sequences whatever a filter says.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub volumes: &'a Volumes,
    indexes: &'a Indexes,
}

impl Indexes {
    fn open(all: &Volumes) -> Result<Self> {
        let (mut volumes, mut shared) = (Vec::new(), Vec::new());
        for volume in all.iter() {
            volumes.push(VolumeIndexes {
                gis: NumberIndex::open(&volume.stem, 'n')?,
                traces: NumberIndex::open(&volume.stem, 't')?,
                names: match volume.head.version {
                    4 => NameIndex::open(&volume.stem)?,
                    _ => None,
                },
            });
        }
        for (path, group) in table_groups(all) {
            let missing = || {
                let table = path.with_added_extension(extension(all.molecule, "db"));
                unreadable(&table, &io::ErrorKind::NotFound.into())
            };
            shared.push(SharedTables::open(all, &group)?.ok_or_else(missing)?);
        }
        Ok(Indexes { volumes, shared })
    }
}

impl<'a> Lookup<'a> {
    pub fn new(volumes: &'a Volumes, indexes: &'a LazyIndexes) -> Result<Self> {
        let indexes = indexes.0.get_or_init(|| Indexes::open(volumes));
        Ok(Self {
            volumes,
            indexes: indexes.as_ref().map_err(Error::clone)?,
        })
    }

    pub fn has_ids(&self) -> bool {
        let Indexes { volumes, shared } = self.indexes;
        let has_ids = |own: &VolumeIndexes| own.gis.is_some() || own.names.is_some();
        volumes.iter().any(has_ids) || shared.iter().any(SharedTables::has_names)
    }

    /// Gathers what `find` gives for each volume, as OIDs of the whole database.
    fn in_volumes(
        &self,
        find: impl Fn(&VolumeIndexes) -> Option<Result<Vec<u32>>>,
    ) -> Result<Vec<u32>> {
        let mut oids = Vec::new();
        for (at, indexes) in self.indexes.volumes.iter().enumerate() {
            let range = self.volumes.oids_of(at);
            for oid in find(indexes).transpose()?.unwrap_or_default() {
                oids.push(range.clone().nth(oid as usize).ok_or_else(|| {
                    let volume = self.volumes[at].stem.path.display();
                    Error::database(format!("the index of ids does not match volume {volume}"))
                })?);
            }
        }
        Ok(oids)
    }

    pub fn with_gi(&self, gi: u64) -> Result<Vec<u32>> {
        self.in_volumes(|own| Some(own.gis.as_ref()?.find(gi)))
    }

    fn with_trace(&self, trace: u64) -> Result<Vec<u32>> {
        self.in_volumes(|own| Some(own.traces.as_ref()?.find(trace)))
    }

    /// Keeps the sequences that have the wanted id among their deflines.
    pub fn confirmed(
        &self,
        oids: &[u32],
        wanted: &TypedId,
        same: fn(&str, &str) -> bool,
    ) -> Result<Vec<u32>> {
        let mut confirmed = Vec::new();
        for &oid in oids {
            let deflines = self.volumes.deflines(oid)?;
            if deflines.iter().any(|defline| defline.matches(wanted, same)) {
                confirmed.push(oid);
            }
        }
        Ok(confirmed)
    }

    /// The sequences with this id, in order.
    pub fn with_id(&self, wanted: &TypedId) -> Result<Vec<u32>> {
        let (text, indexes) = (wanted.text, self.indexes);
        let mut oids = Vec::new();
        for tables in &indexes.shared {
            // Nearly every id is filed as it was typed, so the other keys are seldom made.
            oids.extend(match tables.find(text)? {
                found if !found.is_empty() => found,
                _ => first_found(&wanted.other_table_keys(), |key| tables.find(key))?,
            });
        }
        if text.len() >= LONGEST_KEY || wanted.without_document_types().count() > 0 {
            oids = self.confirmed(&oids, wanted, str::eq_ignore_ascii_case)?;
        }
        if indexes.volumes.iter().any(|own| own.names.is_some()) {
            let keys = wanted.isam_keys();
            let find = |names: &NameIndex| first_found(&keys, |key| names.find(key));
            let found = self.in_volumes(|own| own.names.as_ref().map(find))?;
            // The shorter keys also find other versions of the accession.
            oids.extend(match wanted.ids.iter().any(SeqId::has_version) {
                true => self.confirmed(&found, wanted, str::eq_ignore_ascii_case)?,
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

    /// The sequences that a list names, and its ids that name none. Taxids are looked for
    /// only in `among`.
    pub fn named(&self, list: &IdList, among: &OidSet) -> Result<(OidSet, Vec<String>)> {
        let (mut oids, mut unknown) = (OidSet::new(), Vec::new());
        let mut add = |entry: &dyn ToString, found: Result<Vec<u32>>| {
            found.map(|found| {
                unknown.extend(found.is_empty().then(|| entry.to_string()));
                oids.extend(found);
            })
        };
        match list {
            IdList::Gis(gis) => gis.iter().try_for_each(|&gi| add(&gi, self.with_gi(gi)))?,
            IdList::Ids(ids) => ids
                .iter()
                .try_for_each(|id| add(id, self.with_id(&TypedId::new(id))))?,
            IdList::Traces(traces) => traces.iter().try_for_each(|trace| {
                add(
                    trace,
                    self.with_id(&TypedId::new(&format!("gnl|ti|{trace}"))),
                )
            })?,
            IdList::Taxids(taxids) => oids = self.with_taxids(taxids, Sense::Only, among)?,
        }
        Ok((oids, unknown))
    }

    fn taxid_indexes(&self) -> impl Iterator<Item = Result<TaxidIndex<'_>>> {
        self.indexes.shared.iter().map(TaxidIndex::open)
    }

    /// The sequences of `among` in volumes of version 4. These have no index of
    /// taxids, so their deflines must be read.
    fn unindexed_oids(&self, among: &OidSet) -> impl Iterator<Item = u32> {
        let old = (0..self.volumes.len()).filter(|&at| self.volumes[at].head.version == 4);
        old.flat_map(|at| among.range(self.volumes.oids_of(at)))
    }

    fn taxids_in_deflines(&self, oid: u32) -> Result<BTreeSet<u32>> {
        let deflines = self.volumes.deflines(oid)?;
        Ok(deflines.iter().flat_map(Defline::taxids).collect())
    }

    /// The sequences of `among` that have one of these taxids, or one of the others.
    pub fn with_taxids(&self, taxids: &[u32], sense: Sense, among: &OidSet) -> Result<OidSet> {
        let (taxids, listed): (BTreeSet<_>, _) =
            (taxids.iter().copied().collect(), sense == Sense::Only);
        let is_wanted = |taxid| taxids.contains(&taxid) == listed;
        let mut found = passing(self.unindexed_oids(among), |oid| {
            Ok(self.taxids_in_deflines(oid)?.into_iter().any(is_wanted))
        })?;
        for index in self.taxid_indexes() {
            found |= index?.select(&taxids, listed, among)?;
        }
        Ok(found)
    }

    /// Whether one of these taxids labels a sequence in a volume of version 5.
    pub fn tables_have_any(&self, taxids: &[u32]) -> Result<bool> {
        for index in self.taxid_indexes() {
            if index?.has_any(taxids)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Each taxid of the sequences of `among`, and how many of them it labels.
    pub fn taxid_counts(&self, among: &OidSet) -> Result<BTreeMap<u32, u64>> {
        let mut counts = BTreeMap::new();
        let mut add = |taxid, count| *counts.entry(taxid).or_default() += count;
        for index in self.taxid_indexes() {
            index?.count(among, &mut add)?;
        }
        for oid in self.unindexed_oids(among) {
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
