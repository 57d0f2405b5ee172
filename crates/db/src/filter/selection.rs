//! What is left of a database after the filters of its aliases and of its user.

use crate::filter::matcher::DeflineMatcher;
use crate::filter::route::Route;
use crate::format::defline::Defline;
use crate::format::volumes::Volumes;
use crate::ids::lists::{IdList, Sense};
use crate::ids::lookup::Lookup;
use crate::oid_set::{OidSet, passing, set_of};
use karlin_core::Result;
use std::borrow::Cow;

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
    lists: Vec<(DeflineMatcher, Sense)>,
}

impl Selection {
    pub fn shows(&self, volumes: &Volumes, oid: u32, defline: &Defline) -> bool {
        let volume = volumes.volume_of(oid);
        let leads_here = |route: &Route| {
            route.admits(oid, volumes.oids_of(volume).start) && route.shows(defline)
        };
        let Self { routes, lists, .. } = self;
        routes
            .get(volume)
            .is_none_or(|routes| routes.iter().any(leads_here))
            && lists.iter().all(|(list, sense)| match sense {
                Sense::Only => list.names(defline),
                Sense::Except => !list.covers(defline),
            })
    }

    pub fn hides_all(&self, volumes: &Volumes, oid: u32) -> Result<bool> {
        let shown = |defline: &Defline| self.shows(volumes, oid, defline);
        Ok(!volumes.deflines(oid)?.iter().any(shown))
    }

    /// The sequences that pass the filters.
    pub fn included(&self, volumes: &Volumes) -> Cow<'_, OidSet> {
        let all = || Cow::Owned(set_of(0..volumes.oid_count()));
        self.included.as_ref().map_or_else(all, Cow::Borrowed)
    }

    /// Keeps the sequences that have a defline in the list, or one outside it.
    pub fn restrict(&mut self, lookup: Lookup, list: &IdList, sense: Sense) -> Result<Restriction> {
        let volumes = lookup.volumes;
        let (matcher, before) = (
            DeflineMatcher::new(list, volumes.version()),
            self.included(volumes),
        );
        // Two filters may each let through another defline of one sequence.
        let may_disagree =
            !self.lists.is_empty() || self.routes.iter().flatten().any(Route::hides_deflines);
        let (mut kept, named, outcome);
        if let IdList::Taxids(taxids) = list {
            kept = lookup.with_taxids(taxids, sense, &before)?;
            // The taxa that are left out may be most of the database, so they are looked up only
            // where the difference between the two sets does not tell enough.
            named = match sense {
                Sense::Only => kept.clone(),
                _ if may_disagree || kept.len() == before.len() => lookup.named(list, &before)?.0,
                Sense::Except => &*before - &kept,
            };
            outcome = Restriction {
                matched: !named.is_empty() || lookup.tables_have_any(taxids)?,
                unknown: Vec::new(),
            };
        } else {
            let unknown;
            (named, unknown) = lookup.named(list, &before)?;
            let is_covered = |oid| Ok(volumes.deflines(oid)?.iter().all(|it| matcher.covers(it)));
            kept = match sense {
                Sense::Only => &named & &*before,
                Sense::Except => &*before - passing(&named, is_covered)?,
            };
            let matched = !named.is_empty();
            outcome = Restriction { matched, unknown };
        }
        self.lists.push((matcher, sense));
        if may_disagree {
            let is_hidden = |oid| self.hides_all(volumes, oid);
            kept -= passing(named & &kept, is_hidden)?;
        }
        self.included = Some(kept);
        Ok(outcome)
    }
}
