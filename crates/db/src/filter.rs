//! Which sequences of a database are searched, and which of their merged deflines are shown.

use crate::lookup::keys::{Wanted, spellings};
use crate::oid_set::OidSet;
use crate::{Database, Defline, IdList, SeqId, Totals};
use karlin_core::{Molecule, Result};
use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

/// A list in the form that answers whether it names a defline.
enum Names {
    Gis(HashSet<u64>),
    Traces(HashSet<u64>),
    /// Folded for the version of the database.
    Ids(HashSet<String>, u32),
    Taxids(HashSet<u32>),
}

/// An id in upper case; but version 5 tells the chain `1ABC_a` from `1ABC_A`.
fn folded(mut id: String, version: u32) -> String {
    match id.as_bytes() {
        [b'0'..=b'9', _, _, _, b'_', ..] if version == 5 => id[..4].make_ascii_uppercase(),
        _ => id.make_ascii_uppercase(),
    }
    id
}

/// A list, and the sequences that it names.
pub struct Listed {
    names: Names,
    oids: OidSet,
    /// The entries that name no sequence.
    unknown: Vec<String>,
}

impl Listed {
    pub fn new(list: &IdList, database: &Database) -> Result<Self> {
        let (mut oids, mut unknown) = (OidSet::default(), Vec::new());
        let mut add = |entry: &dyn ToString, found: Vec<u32>| {
            unknown.extend(found.is_empty().then(|| entry.to_string()));
            oids.extend(found);
        };
        let names = match list {
            IdList::Gis(gis) => {
                gis.iter()
                    .try_for_each(|&gi| database.with_gi(gi).map(|found| add(&gi, found)))?;
                Names::Gis(gis.iter().copied().collect())
            }
            IdList::Traces(traces) => {
                for &trace in traces {
                    add(&trace, database.with_id(&format!("gnl|ti|{trace}"))?);
                }
                Names::Traces(traces.iter().copied().collect())
            }
            IdList::Ids(ids) => {
                let mut forms = HashSet::new();
                for id in ids {
                    add(id, database.with_id(id)?);
                    forms.extend(
                        Wanted::new(id)
                            .forms()
                            .map(|form| folded(form, database.version())),
                    );
                }
                Names::Ids(forms, database.version())
            }
            IdList::Taxids(taxids) => {
                let wanted: HashSet<_> = taxids.iter().copied().collect();
                let mut seen = HashSet::new();
                database.each_taxid(&|taxid| wanted.contains(&taxid), &mut |taxid, oid| {
                    seen.insert(taxid);
                    oids.insert(oid);
                })?;
                let unseen = taxids.iter().filter(|taxid| !seen.contains(*taxid));
                unknown.extend(unseen.map(u32::to_string));
                Names::Taxids(wanted)
            }
        };
        Ok(Self {
            names,
            oids,
            unknown,
        })
    }

    fn names(&self, defline: &Defline) -> bool {
        let mut ids = defline.ids.iter();
        match &self.names {
            Names::Gis(gis) => ids.filter_map(SeqId::gi).any(|gi| gis.contains(&gi)),
            Names::Traces(traces) => ids.any(|id| id.trace().is_some_and(|n| traces.contains(&n))),
            Names::Ids(forms, version) => ids
                .flat_map(spellings)
                .any(|spelling| forms.contains(&folded(spelling, *version))),
            Names::Taxids(taxids) => defline.taxids().any(|taxid| taxids.contains(&taxid)),
        }
    }

    /// Whether excluding this list leaves nothing of a defline.
    fn covers(&self, defline: &Defline) -> bool {
        match &self.names {
            Names::Taxids(taxids) => defline.taxids().all(|taxid| taxids.contains(&taxid)),
            _ => self.names(defline),
        }
    }

    /// The sequences of which excluding this list leaves nothing.
    fn covered(&self, database: &Database) -> Result<OidSet> {
        let mut covered = OidSet::default();
        if let Names::Taxids(taxids) = &self.names {
            let mut spared = OidSet::default();
            database.each_taxid(&|taxid| !taxids.contains(&taxid), &mut |_, oid| {
                spared.insert(oid)
            })?;
            covered.extend(self.oids.iter().filter(|&oid| !spared.contains(oid)));
            return Ok(covered);
        }
        for oid in self.oids.iter() {
            if database
                .stored_deflines(oid)?
                .iter()
                .all(|defline| self.covers(defline))
            {
                covered.insert(oid);
            }
        }
        Ok(covered)
    }
}

/// One condition that an alias puts on the volumes below it.
pub enum Filter {
    /// OIDs of the whole database.
    Range(Range<u32>),
    /// One bit for each OID of a volume, from the highest bit of the first byte.
    Mask(Vec<u8>),
    /// Shows only the deflines that have this bit, counted from 1.
    Membership(u32),
    List(Arc<Listed>),
}

/// The filters on one way from a name in `-db` down to a volume.
#[derive(Clone, Default)]
pub struct Route(pub Vec<Arc<Filter>>);

impl Route {
    /// `start` is the volume's first OID.
    pub fn admits(&self, oid: u32, start: u32) -> bool {
        let local = (oid - start) as usize;
        self.0.iter().all(|filter| match &**filter {
            Filter::Range(range) => range.contains(&oid),
            Filter::Mask(bits) => bits
                .get(local / 8)
                .is_some_and(|b| b << (local % 8) >= 0x80),
            Filter::Membership(_) => true,
            Filter::List(listed) => listed.oids.contains(oid),
        })
    }

    /// A defline needs every membership, and a place in any one of the lists.
    fn shows(&self, defline: &Defline) -> bool {
        let mut is_listed = None;
        for filter in &self.0 {
            match &**filter {
                Filter::Membership(bit) => {
                    let word = defline.memberships.get((bit - 1) as usize / 32);
                    if word.is_none_or(|word| word >> ((bit - 1) % 32) & 1 == 0) {
                        return false;
                    }
                }
                Filter::List(list) if is_listed != Some(true) => {
                    is_listed = Some(list.names(defline))
                }
                _ => {}
            }
        }
        is_listed.unwrap_or(true)
    }
}

/// Whether a list names the sequences to search, or those to leave out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    Only,
    Except,
}

/// How much of a list the database knew.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Restriction {
    /// Whether any entry names a sequence.
    pub matched: bool,
    /// The entries that name none, in the order of the list.
    pub unknown: Vec<String>,
}

#[derive(Default)]
pub struct Selection {
    /// `None` where nothing is left out.
    pub included: Option<OidSet>,
    /// For each volume; empty where no alias filters anything.
    pub routes: Vec<Vec<Route>>,
    lists: Vec<(Listed, Sense)>,
}

impl Database {
    pub(crate) fn shows(&self, oid: u32, defline: &Defline) -> bool {
        let volume = self.volume_of(oid);
        let leads_here =
            |route: &Route| route.admits(oid, self.oids_of(volume).start) && route.shows(defline);
        let Selection { routes, lists, .. } = &self.selection;
        routes
            .get(volume)
            .is_none_or(|routes| routes.iter().any(leads_here))
            && lists.iter().all(|(list, sense)| match sense {
                Sense::Only => list.names(defline),
                Sense::Except => !list.covers(defline),
            })
    }

    /// Whether the filters hide every defline of a sequence that they let through.
    pub fn is_nameless(&self, oid: u32) -> Result<bool> {
        let shown = |defline: &Defline| self.shows(oid, defline);
        Ok(self.is_filtered() && !self.stored_deflines(oid)?.iter().any(shown))
    }

    fn is_filtered(&self) -> bool {
        self.selection.included.is_some()
    }

    /// The totals of these sequences, with nucleotide lengths estimated as BLAST+ does.
    pub(crate) fn estimate_totals(&self, oids: impl Iterator<Item = u32>) -> Result<Totals> {
        let totals = self.sum_lengths(oids, |oid| {
            let (volume, oid) = self.locate(oid)?;
            volume.estimated_length(oid)
        })?;
        Ok(Totals {
            is_estimate: self.molecule() == Molecule::Dna,
            ..totals
        })
    }

    /// The true totals of the sequences that pass the filters.
    pub fn exact_totals(&self) -> Result<Totals> {
        if self.is_filtered() {
            return self.sum_lengths(self.oids(), |oid| self.length(oid));
        }
        Ok(Totals {
            sequences: self.oid_count().into(),
            letters: self.volumes.iter().map(|volume| volume.head.letters).sum(),
            longest: self.longest(),
            is_estimate: false,
        })
    }

    fn sum_lengths(
        &self,
        mut oids: impl Iterator<Item = u32>,
        length: impl Fn(u32) -> Result<usize>,
    ) -> Result<Totals> {
        oids.try_fold(Totals::default(), |totals, oid| {
            let length = length(oid)?;
            Ok(Totals {
                sequences: totals.sequences + 1,
                letters: totals.letters + length as u64,
                longest: totals.longest.max(length),
                is_estimate: false,
            })
        })
    }

    /// The sequences that a list names and the filters let through, in order.
    pub fn listed(&self, list: &IdList) -> Result<Vec<u32>> {
        let oids = Listed::new(list, self)?.oids;
        Ok(oids.iter().filter(|&oid| self.includes(oid)).collect())
    }

    /// Narrows the database, and its totals, to the sequences in a list or to the others. A
    /// sequence with merged deflines stays as long as one of them does.
    pub fn restrict(&mut self, list: &IdList, sense: Sense) -> Result<Restriction> {
        if !matches!(list, IdList::Taxids(_)) {
            self.require_ids()?;
        }
        let mut listed = Listed::new(list, self)?;
        let outcome = Restriction {
            matched: !listed.oids.is_empty(),
            unknown: std::mem::take(&mut listed.unknown),
        };
        let mut included = OidSet::default();
        match sense {
            Sense::Only => included.extend(listed.oids.iter().filter(|&oid| self.includes(oid))),
            Sense::Except => {
                let covered = listed.covered(self)?;
                included.extend(self.oids().filter(|&oid| !covered.contains(oid)));
            }
        }
        let named = std::mem::take(&mut listed.oids);
        self.selection.lists.push((listed, sense));
        // Two filters may each let through another defline of one sequence.
        if !self.selection.routes.is_empty() || self.selection.lists.len() > 1 {
            for oid in std::mem::take(&mut included).iter() {
                let shown = |defline: &Defline| self.shows(oid, defline);
                if !named.contains(oid) || self.stored_deflines(oid)?.iter().any(shown) {
                    included.insert(oid);
                }
            }
        }
        self.totals = self.estimate_totals(included.iter())?;
        self.selection.included = Some(included);
        Ok(outcome)
    }
}
