//! Finds the sequences of a database by id or taxid, and narrows it to them.

use crate::database::Database;
use crate::filter::selection::Restriction;
use crate::ids::keys::TypedId;
use crate::ids::lists::{IdList, ListOrigin, Sense};
use crate::ids::lookup::Lookup;
use karlin_core::simd::prefetch_address;
use karlin_core::{Error, Result};
use std::collections::BTreeMap;

impl Database {
    pub(crate) fn lookup(&self) -> Result<Lookup<'_>> {
        Lookup::new(&self.volumes, &self.indexes)
    }

    /// Fails unless sequences can be found by id.
    pub fn require_ids(&self) -> Result<()> {
        if self.lookup()?.has_ids() {
            return Ok(());
        }
        Err(Error::input(format!(
            "database {} has no index of ids; build it with makeblastdb -parse_seqids",
            self.name()
        )))
    }

    /// The sequences that have this id and pass the filters. A bare number is a GI if the
    /// database has that GI, and otherwise a name.
    pub fn find(&self, id: &str) -> Result<Vec<u32>> {
        let wanted = TypedId::new(id);
        let mut oids = match (id.parse(), wanted.ids[0].as_ordinal()) {
            (Ok(gi), _) => self.lookup()?.with_gi(gi)?,
            (_, ordinal) => ordinal.into_iter().collect(),
        };
        oids.retain(|&oid| self.includes(oid));
        if oids.is_empty() {
            oids = self.lookup()?.with_id(&wanted)?;
            oids.retain(|&oid| self.includes(oid));
        }
        if oids.is_empty() {
            return self.find_unparsed(id);
        }
        // Of ids that differ only in case, the one that was typed is meant.
        if oids.len() > 1 {
            let exact = self.lookup()?.confirmed(&oids, &wanted, |a, b| a == b)?;
            if !exact.is_empty() {
                return Ok(exact);
            }
        }
        Ok(oids)
    }

    /// Where ids were not parsed, reports show a title's first word, or a file's `Subject_1`.
    fn find_unparsed(&self, id: &str) -> Result<Vec<u32>> {
        let mut oids = (self.titles).find(&self.volumes, id, |oid| self.includes(oid))?;
        if oids.is_empty() && self.date().is_empty() {
            let number = id
                .strip_prefix("Subject_")
                .and_then(|text| text.parse::<u32>().ok());
            oids.extend(
                number
                    .and_then(|number| number.checked_sub(1))
                    .filter(|&oid| self.includes(oid)),
            );
        }
        Ok(oids)
    }

    /// What [`Self::find`] gives for each of many ids. They are looked up in the order of the
    /// index, so that each of its pages is fetched once.
    pub fn find_all(&self, ids: &[&str]) -> Result<Vec<Vec<u32>>> {
        let start = |id: &str| {
            let bytes = std::array::from_fn(|at| id.as_bytes().get(at).copied().unwrap_or(0));
            u128::from_be_bytes(bytes)
        };
        let mut order = Vec::from_iter(
            ids.iter()
                .zip(0..)
                .map(|(&id, index)| (start(id), id, index)),
        );
        order.sort_unstable_by_key(|&(start, ..)| start);
        let mut found = vec![Vec::new(); ids.len()];
        for (turn, &(_, id, index)) in order.iter().enumerate() {
            if let Some(&(_, later, index)) = order.get(turn + 4) {
                prefetch_address(later.as_ptr());
                prefetch_address(&raw const found[index]);
            }
            found[index] = self.find(id)?;
        }
        Ok(found)
    }

    /// The sequences that a list names and the filters let through, in order.
    pub fn listed(&self, list: &IdList) -> Result<Vec<u32>> {
        let included = self.selection.included(&self.volumes);
        let (named, _) = self.lookup()?.named(list, &included)?;
        Ok((named & &*included).iter().collect())
    }

    /// Each taxid of the sequences that pass the filters, and how many of them it labels.
    pub fn taxid_counts(&self) -> Result<BTreeMap<u32, u64>> {
        self.lookup()?
            .taxid_counts(&self.selection.included(&self.volumes))
    }

    /// Narrows the database, and its totals, to the sequences in a list or to the others. A
    /// sequence with merged deflines stays as long as one of them does.
    pub fn restrict(&mut self, list: &IdList, sense: Sense) -> Result<Restriction> {
        if !matches!(list, IdList::Taxids(_)) {
            self.require_ids()?;
        }
        let lookup = Lookup::new(&self.volumes, &self.indexes)?;
        let outcome = self.selection.restrict(lookup, list, sense)?;
        self.totals = self
            .volumes
            .count_totals(&self.selection.included(&self.volumes))?;
        Ok(outcome)
    }

    /// How a binary list of ids that was checked against this database describes it.
    pub fn as_list_origin(&self) -> Option<ListOrigin> {
        let names = Vec::from_iter(self.volumes.iter().map(|volume| volume.stem.name()));
        let letters = self.volumes.totals().letters;
        (letters > 0).then(|| ListOrigin {
            letters,
            date: self.date().into(),
            volumes: names.join(" "),
        })
    }
}
