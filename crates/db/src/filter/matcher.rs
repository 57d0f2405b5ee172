//! Tells whether a list names a defline.
//!
//! Identical sequences are stored once, with a defline each. The indexes say which sequences a list
//! names, but not which of their deflines.

use crate::format::defline::Defline;
use crate::format::seqid::SeqId;
use crate::ids::keys::{TypedId, spellings};
use crate::ids::lists::IdList;
use std::collections::HashSet;

pub enum DeflineMatcher {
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

impl DeflineMatcher {
    pub fn new(list: &IdList, version: u32) -> Self {
        match list {
            IdList::Gis(gis) => Self::Gis(gis.iter().copied().collect()),
            IdList::Traces(traces) => Self::Traces(traces.iter().copied().collect()),
            IdList::Taxids(taxids) => Self::Taxids(taxids.iter().copied().collect()),
            IdList::Ids(ids) => {
                let mut forms = HashSet::new();
                for id in ids {
                    forms.extend(TypedId::new(id).forms().map(|form| folded(form, version)));
                }
                Self::Ids(forms, version)
            }
        }
    }

    pub fn names(&self, defline: &Defline) -> bool {
        let mut ids = defline.ids.iter();
        match self {
            DeflineMatcher::Gis(gis) => ids.filter_map(SeqId::gi).any(|gi| gis.contains(&gi)),
            DeflineMatcher::Traces(traces) => {
                ids.any(|id| id.trace().is_some_and(|n| traces.contains(&n)))
            }
            DeflineMatcher::Ids(forms, version) => ids
                .flat_map(spellings)
                .any(|spelling| forms.contains(&folded(spelling, *version))),
            DeflineMatcher::Taxids(taxids) => defline.taxids().any(|taxid| taxids.contains(&taxid)),
        }
    }

    /// Whether excluding this list leaves nothing of a defline.
    pub fn covers(&self, defline: &Defline) -> bool {
        match self {
            DeflineMatcher::Taxids(taxids) => defline.taxids().all(|taxid| taxids.contains(&taxid)),
            _ => self.names(defline),
        }
    }
}
