//! Databases that exist only in memory, made from the records of a FASTA file.

use crate::database::{Database, Part};
use crate::format::bytes::Bytes;
use crate::format::defline::Defline;
use crate::format::file::{BlockCheck, DataFile};
use crate::format::index::IndexHead;
use crate::format::layout::{Entry, VolumeLayout};
use crate::format::stem::Stem;
use crate::format::volume::Volume;
use crate::format::volumes::Volumes;
use karlin_core::{Molecule, Record, Result};

struct OpenVolume {
    layout: VolumeLayout,
    headers: Vec<u8>,
    sequences: Vec<u8>,
}

impl OpenVolume {
    fn new(molecule: Molecule, title: &str) -> Self {
        Self {
            layout: VolumeLayout::new(IndexHead::empty(molecule, title)),
            headers: Vec::new(),
            sequences: VolumeLayout::BORDER.into(),
        }
    }

    fn finish(self, molecule: Molecule, title: &str) -> Result<Volume> {
        let file = |bytes| DataFile::new(title.into(), Bytes::Owned(bytes), BlockCheck::None);
        let index = file(self.layout.finish())?;
        Volume::new(
            Stem::plain(Default::default(), molecule),
            index,
            file(self.sequences)?,
            file(self.headers)?,
        )
    }
}

impl Database {
    /// A database that holds `records` as `makeblastdb` would store them, and their lower case
    /// under the masking algorithm [`LOWER_CASE`](crate::LOWER_CASE).
    pub fn from_records(
        molecule: Molecule,
        title: &str,
        records: impl Iterator<Item = Result<Record>>,
        parse_ids: bool,
    ) -> Result<Self> {
        let (mut volumes, mut lower_case) = (Vec::new(), Vec::new());
        let mut open = OpenVolume::new(molecule, title);
        let (mut entry, mut filled) = (Entry::default(), 0);
        for record in records {
            let record = record?;
            let describe = |oid| Defline::of_record(&record.title, molecule, parse_ids, oid);
            entry.set_residues(molecule, &record.residues);
            entry.set_deflines(&describe(open.layout.count()));
            if !open.layout.has_room(&entry, u32::MAX) {
                let full = std::mem::replace(&mut open, OpenVolume::new(molecule, title));
                volumes.push(full.finish(molecule, title)?);
                entry.set_deflines(&describe(0));
            }
            open.layout.push(&entry);
            open.headers.extend(&entry.header);
            open.sequences.extend(&entry.sequence);
            filled += u64::from(!record.residues.is_empty());
            lower_case.push(record.lower_case);
        }
        volumes.push(open.finish(molecule, title)?);
        let mut database = Self::new(Volumes::new(molecule, title.into(), volumes)?);
        database.lower_case = lower_case;
        // Records without letters keep their numbers, but do not count.
        database.totals.sequences = filled;
        database.parts = vec![Part {
            name: title.into(),
            title: title.into(),
            date: String::new(),
            sequences: database.sequence_count(),
            letters: database.letter_count(),
        }];
        Ok(database)
    }
}
