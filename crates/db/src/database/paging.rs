//! Reading a database that is larger than memory: ahead of its use, and without keeping it.
//!
//! The files are mapped, so these are only hints to the system, and no result depends on them.

use crate::database::Database;
use crate::format::file::DataFile;
use crate::format::volume::StoredRanges;
use std::ops::Range;

impl Database {
    /// The size of its sequences, titles, offsets and open profiles, as far as they are read from files.
    pub fn mapped_bytes(&self) -> u64 {
        let files = self.volumes.iter().flat_map(|volume| volume.files());
        let scores = self.scores_of(0..self.oid_count()).map(|(file, _)| file);
        (files.chain(scores))
            .filter(|file| file.is_mapped())
            .map(|file| file.size() as u64)
            .sum()
    }

    /// Has the system start to read these sequences.
    pub fn read_ahead(&self, oids: Range<u32>) {
        /// Of each volume. More might push out of memory what was read before it is used.
        const MOST_BYTES: usize = 32 << 20;
        for [(file, bytes), ..] in self.parts_of(oids) {
            file.read_ahead(bytes.start..bytes.end.min(bytes.start + MOST_BYTES));
        }
    }

    /// For a loop that reads sequences and titles in no order: each turn passes the OIDs that are
    /// still to come, and some of the next are loaded into the processor's cache meanwhile.
    pub fn prefetch(&self, coming: &[u32]) {
        let ahead = |turns: usize| self.volumes.locate(*coming.get(turns)?).ok();
        if let Some((volume, oid)) = ahead(4) {
            volume.prefetch_offsets(oid);
        }
        if let Some((volume, oid)) = ahead(2) {
            volume.prefetch(oid);
        }
    }

    /// Gives back the memory of these sequences and their titles, which will not be needed soon.
    pub fn release(&self, oids: Range<u32>) {
        let parts = self.parts_of(oids.clone()).flatten();
        (parts.chain(self.scores_of(oids))).for_each(|(file, bytes)| file.release(bytes));
    }

    /// Where the scores of these sequences' profiles are, if those are open.
    fn scores_of(&self, oids: Range<u32>) -> impl Iterator<Item = (&DataFile, Range<usize>)> {
        let profiles = self.profiles.get().and_then(|opened| opened.as_ref().ok());
        let scores = move |(number, oids): (usize, _)| Some(profiles?[number].stored_scores(oids));
        self.by_volume(oids).filter_map(scores)
    }

    fn parts_of(&self, oids: Range<u32>) -> impl Iterator<Item = StoredRanges<'_>> {
        // Damage is reported when the sequence is read.
        (self.by_volume(oids)).filter_map(|(number, oids)| self.volumes[number].parts(oids).ok())
    }

    /// The number of each volume that holds some of these sequences, and their numbers in it.
    fn by_volume(&self, oids: Range<u32>) -> impl Iterator<Item = (usize, Range<usize>)> {
        let numbers = self.volumes.volume_of(oids.start)..self.volumes.len();
        let held = numbers.map(|number| (number, self.volumes.oids_of(number)));
        held.take_while(move |(_, held)| held.start < oids.end)
            .map(move |(number, held)| {
                let local = |oid: u32| (oid.clamp(held.start, held.end) - held.start) as usize;
                (number, local(oids.start)..local(oids.end))
            })
    }
}
