//! The filters of aliases.
//!
//! Aliases nest, and several may lead to one volume. Along one route from a name in `-db` down to
//! a volume, a sequence must pass every filter. It is searched if any route lets it through.

use crate::filter::matcher::DeflineMatcher;
use crate::format::defline::Defline;
use crate::format::seqid::SeqId;
use crate::ids::lists::IdList;
use crate::ids::lookup::Lookup;
use crate::oid_set::{OidSet, set_of};
use karlin_core::Result;
use std::ops::Range;
use std::sync::Arc;

/// A list in an alias, and the sequences that it names.
pub struct AliasList {
    matcher: DeflineMatcher,
    oids: OidSet,
}

impl AliasList {
    pub fn new(list: &IdList, lookup: Lookup) -> Result<Self> {
        Ok(Self {
            matcher: DeflineMatcher::new(list, lookup.volumes.version()),
            oids: lookup
                .named(list, &set_of(0..lookup.volumes.oid_count()))?
                .0,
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
    List(Arc<AliasList>),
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
    pub fn admits(&self, oid: u32, start: u32) -> bool {
        self.0.iter().all(|filter| match &**filter {
            Filter::Range(range) => range.contains(&oid),
            Filter::Mask(mask) => mask.contains(oid - start),
            Filter::List(listed) => listed.oids.contains(oid),
            Filter::Membership(_) | Filter::NoModels => true,
        })
    }

    /// A membership usually comes with a mask of its sequences. Without one, only deflines tell them.
    pub fn has_bare_membership(&self) -> bool {
        let has = |test: fn(&Filter) -> bool| self.0.iter().any(|filter| test(filter));
        has(|it| matches!(it, Filter::Membership(_))) && !has(|it| matches!(it, Filter::Mask(_)))
    }

    pub fn hides_deflines(&self) -> bool {
        let takes_whole = |it: &Arc<Filter>| matches!(**it, Filter::Range(_) | Filter::Mask(_));
        !self.0.iter().all(takes_whole)
    }

    /// A defline needs every membership, and a place in any one of the lists.
    pub fn shows(&self, defline: &Defline) -> bool {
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
                    is_listed = Some(list.matcher.names(defline))
                }
                _ => {}
            }
        }
        is_listed.unwrap_or(true)
    }
}
