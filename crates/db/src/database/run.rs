//! Consecutive sequences as one string of stored bytes.
//!
//! One short query finds nothing in nearly all of a large database's sequences. Scanning them as one
//! string, and asking which sequence a byte belongs to only after a match, costs nothing for the others.

use crate::database::Database;
use crate::format::file::bisect;
use crate::format::volume::Volume;
use karlin_core::Result;
use std::ops::Range;

/// Sequences of one volume, as they are stored: each is followed by a border, or by its list of
/// ambiguous bases.
pub struct PackedRun<'a> {
    pub oids: Range<u32>,
    volume: &'a Volume,
    /// The place of the first sequence in its volume.
    first: usize,
    bytes: Range<usize>,
}

impl Database {
    /// The first sequences of `oids` that fit `most_bytes`. There is no run if none does, or if a
    /// filter leaves out most of them.
    pub fn packed_run(&self, oids: Range<u32>, most_bytes: usize) -> Result<Option<PackedRun<'_>>> {
        if oids.is_empty() || !self.includes(oids.start) {
            return Ok(None);
        }
        let (volume, first) = self.volumes.locate(oids.start)?;
        let (start, room) = (volume.start(first)?, volume.head.count as usize - first);
        let fits = |more: usize| Ok(volume.start(first + more + 1)? <= start + most_bytes);
        let count = bisect(room.min(oids.len()), fits)?;
        let oids = oids.start..oids.start + count as u32;
        let included = match &self.selection.included {
            Some(included) => included.range_cardinality(oids.clone()) as usize,
            None => count,
        };
        if count == 0 || included < count.div_ceil(2) {
            return Ok(None);
        }
        Ok(Some(PackedRun {
            oids,
            volume,
            first,
            bytes: start..volume.start(first + count)?,
        }))
    }
}

impl PackedRun<'_> {
    pub fn bytes(&self) -> Result<&[u8]> {
        self.volume.files()[1].get(self.bytes.clone())
    }

    /// The sequence that holds a byte of the run, or the last one.
    pub fn oid_at(&self, byte: usize) -> Result<u32> {
        let ends_before =
            |index| Ok(self.volume.start(self.first + index + 1)? <= self.bytes.start + byte);
        Ok(self.oids.start + bisect(self.oids.len().saturating_sub(1), ends_before)? as u32)
    }
}
