//! Sets of OIDs.
//!
//! They are Roaring bitmaps (Lemire et al. 2016), which store a few OIDs as a list and long
//! stretches as runs. So a set of a few sequences, or of all but a few, is small and quick to walk
//! however large the database is.

use std::ops::Range;

pub use roaring::RoaringBitmap as OidSet;

pub fn set_of(range: Range<u32>) -> OidSet {
    let mut set = OidSet::new();
    set.insert_range(range);
    set
}

/// The stretches of consecutive OIDs in a set, in order.
pub fn runs(set: &OidSet) -> impl Iterator<Item = Range<u32>> {
    let mut oids = set.iter();
    std::iter::from_fn(move || oids.next_range().map(|run| *run.start()..run.end() + 1))
}

/// The OIDs of a set that pass a test which may fail.
pub fn passing<E>(
    oids: impl IntoIterator<Item = u32>,
    mut test: impl FnMut(u32) -> Result<bool, E>,
) -> Result<OidSet, E> {
    let passed = |oid| test(oid).map(|passes| passes.then_some(oid)).transpose();
    oids.into_iter().filter_map(passed).collect()
}
