//! Which sequences of a database are searched, and which of their merged deflines are shown.

use crate::lookup::keys::{Wanted, spellings};
use crate::oid_set::{OidSet, passing, runs, set_of};
use crate::{Database, Defline, IdList, SeqId, Totals};
use karlin_core::{Molecule, Result};
use std::borrow::Cow;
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

impl Names {
    fn new(list: &IdList, version: u32) -> Self {
        match list {
            IdList::Gis(gis) => Self::Gis(gis.iter().copied().collect()),
            IdList::Traces(traces) => Self::Traces(traces.iter().copied().collect()),
            IdList::Taxids(taxids) => Self::Taxids(taxids.iter().copied().collect()),
            IdList::Ids(ids) => {
                let mut forms = HashSet::new();
                for id in ids {
                    forms.extend(Wanted::new(id).forms().map(|form| folded(form, version)));
                }
                Self::Ids(forms, version)
            }
        }
    }

    fn names(&self, defline: &Defline) -> bool {
        let mut ids = defline.ids.iter();
        match self {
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
        match self {
            Names::Taxids(taxids) => defline.taxids().all(|taxid| taxids.contains(&taxid)),
            _ => self.names(defline),
        }
    }
}

/// A list in an alias, and the sequences that it names.
pub struct Listed {
    names: Names,
    oids: OidSet,
}

impl Listed {
    pub fn new(list: &IdList, database: &Database) -> Result<Self> {
        Ok(Self {
            names: Names::new(list, database.version()),
            oids: database.named(list)?.0,
        })
    }
}

/// One condition that an alias puts on the volumes below it.
pub enum Filter {
    /// OIDs of the whole database.
    Range(Range<u32>),
    /// OIDs that count from the start of a volume.
    Mask(OidSet),
    /// Shows only the deflines that have this bit, counted from 1.
    Membership(u32),
    /// Hides the deflines of RefSeq's predicted models.
    NoModels,
    List(Arc<Listed>),
}

/// The filters on one way from a name in `-db` down to a volume.
#[derive(Clone, Default)]
pub struct Route(pub Vec<Arc<Filter>>);

impl Route {
    /// The sequences that it lets through, of the volume that has these OIDs.
    pub fn admitted(&self, volume: Range<u32>) -> OidSet {
        let mut admitted = set_of(volume.clone());
        for filter in &self.0 {
            match &**filter {
                Filter::Range(range) => {
                    admitted.remove_range(..range.start);
                    admitted.remove_range(range.end..);
                }
                Filter::Mask(mask) => {
                    let own = mask.range(..volume.len() as u32);
                    admitted &= own.map(|oid| volume.start + oid).collect::<OidSet>();
                }
                Filter::List(listed) => admitted &= &listed.oids,
                Filter::Membership(_) | Filter::NoModels => {}
            }
        }
        admitted
    }

    /// `start` is the volume's first OID.
    fn admits(&self, oid: u32, start: u32) -> bool {
        self.0.iter().all(|filter| match &**filter {
            Filter::Range(range) => range.contains(&oid),
            Filter::Mask(mask) => mask.contains(oid - start),
            Filter::List(listed) => listed.oids.contains(oid),
            Filter::Membership(_) | Filter::NoModels => true,
        })
    }

    fn hides_deflines(&self) -> bool {
        let takes_whole = |it: &Arc<Filter>| matches!(**it, Filter::Range(_) | Filter::Mask(_));
        !self.0.iter().all(takes_whole)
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
                Filter::NoModels if defline.ids.iter().any(SeqId::is_model) => return false,
                Filter::List(list) if is_listed != Some(true) => {
                    is_listed = Some(list.names.names(defline))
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
    /// The ids that name none, in the order of the list.
    pub unknown: Vec<String>,
}

#[derive(Default)]
pub struct Selection {
    /// `None` where nothing is left out.
    pub included: Option<OidSet>,
    /// For each volume; empty where no alias filters anything.
    pub routes: Vec<Vec<Route>>,
    lists: Vec<(Names, Sense)>,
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

    /// The sequences that pass the filters.
    pub(crate) fn included(&self) -> Cow<'_, OidSet> {
        let all = || Cow::Owned(set_of(0..self.oid_count()));
        self.selection
            .included
            .as_ref()
            .map_or_else(all, Cow::Borrowed)
    }

    /// The totals of these sequences, with nucleotide lengths estimated as BLAST+ does.
    pub(crate) fn count_totals(&self, oids: &OidSet) -> Result<Totals> {
        let mut letters = 0;
        for mut run in runs(oids) {
            while !run.is_empty() {
                let (volume, first) = self.locate(run.start)?;
                let count = run.len().min(volume.head.count as usize - first);
                letters += volume.estimated_letters(first..first + count)?;
                run.start += count as u32;
            }
        }
        Ok(Totals {
            sequences: oids.len(),
            letters,
            is_counted: true,
        })
    }

    /// The true totals of the sequences that pass the filters.
    pub fn exact_totals(&self) -> Result<Totals> {
        let letters = match (&self.selection.included, self.molecule()) {
            (None, _) => self.volumes.iter().map(|volume| volume.head.letters).sum(),
            (Some(included), Molecule::Protein) => self.count_totals(included)?.letters,
            _ => self
                .oids()
                .map(|oid| self.length(oid))
                .sum::<Result<usize>>()? as u64,
        };
        Ok(Totals {
            sequences: self.included().len(),
            letters,
            is_counted: false,
        })
    }

    /// The sequences that a list names, and its ids that name none. Sequences that the filters
    /// leave out may be among them.
    fn named(&self, list: &IdList) -> Result<(OidSet, Vec<String>)> {
        let (mut oids, mut unknown) = (OidSet::new(), Vec::new());
        let mut add = |entry: &dyn ToString, found: Result<Vec<u32>>| {
            found.map(|found| {
                unknown.extend(found.is_empty().then(|| entry.to_string()));
                oids.extend(found);
            })
        };
        match list {
            IdList::Gis(gis) => gis.iter().try_for_each(|&gi| add(&gi, self.with_gi(gi)))?,
            IdList::Ids(ids) => ids.iter().try_for_each(|id| add(id, self.with_id(id)))?,
            IdList::Traces(traces) => traces
                .iter()
                .try_for_each(|trace| add(trace, self.with_id(&format!("gnl|ti|{trace}"))))?,
            IdList::Taxids(taxids) => oids = self.with_taxids(taxids, Sense::Only)?,
        }
        Ok((oids, unknown))
    }

    /// The sequences that a list names and the filters let through, in order.
    pub fn listed(&self, list: &IdList) -> Result<Vec<u32>> {
        Ok((self.named(list)?.0 & &*self.included()).iter().collect())
    }

    /// Narrows the database, and its totals, to the sequences in a list or to the others. A
    /// sequence with merged deflines stays as long as one of them does.
    pub fn restrict(&mut self, list: &IdList, sense: Sense) -> Result<Restriction> {
        let (names, before) = (Names::new(list, self.version()), self.included());
        // Two filters may each let through another defline of one sequence.
        let may_disagree = !self.selection.lists.is_empty()
            || self
                .selection
                .routes
                .iter()
                .flatten()
                .any(Route::hides_deflines);
        let (mut kept, named, outcome);
        if let IdList::Taxids(taxids) = list {
            kept = self.with_taxids(taxids, sense)?;
            // The taxa that are left out may be most of the database, so they are listed only at need.
            named = match sense {
                Sense::Only => kept.clone(),
                _ if may_disagree || kept.len() == before.len() => self.named(list)?.0,
                Sense::Except => &*before - &kept,
            };
            outcome = Restriction {
                matched: !named.is_empty() || self.tables_have_any(taxids)?,
                unknown: Vec::new(),
            };
        } else {
            self.require_ids()?;
            let unknown;
            (named, unknown) = self.named(list)?;
            let is_covered = |oid| Ok(self.stored_deflines(oid)?.iter().all(|it| names.covers(it)));
            kept = match sense {
                Sense::Only => &named & &*before,
                Sense::Except => &*before - passing(&named, is_covered)?,
            };
            let matched = !named.is_empty();
            outcome = Restriction { matched, unknown };
        }
        self.selection.lists.push((names, sense));
        if may_disagree {
            let is_hidden = |oid| {
                Ok(!self
                    .stored_deflines(oid)?
                    .iter()
                    .any(|it| self.shows(oid, it)))
            };
            kept -= passing(named & &kept, is_hidden)?;
        }
        self.totals = self.count_totals(&kept)?;
        self.selection.included = Some(kept);
        Ok(outcome)
    }
}
