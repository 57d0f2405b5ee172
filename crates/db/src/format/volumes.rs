//! The volumes of a database, whose sequences are numbered from 0 across all of them.
//!
//! That number is a sequence's OID (ordinal id). No filter applies at this level.

use crate::format::defline::Defline;
use crate::format::seqid::SeqId;
use crate::format::volume::Volume;
use crate::oid_set::{OidSet, runs};
use karlin_core::{Error, Molecule, Result};
use std::ops::{Deref, Range};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    pub sequences: u64,
    pub letters: u64,
    /// Whether the sequences that pass the filters were counted, with the lengths of nucleotide
    /// sequences taken from the index alone, to within three bases each.
    pub is_counted: bool,
}

pub struct Volumes {
    pub molecule: Molecule,
    pub title: String,
    list: Vec<Volume>,
    /// The first OID of each volume, then their total.
    starts: Vec<u32>,
}

impl Deref for Volumes {
    type Target = [Volume];

    fn deref(&self) -> &[Volume] {
        &self.list
    }
}

impl Volumes {
    pub fn new(molecule: Molecule, title: String, list: Vec<Volume>) -> Result<Self> {
        let mut starts = vec![0u32];
        for (at, volume) in list.iter().enumerate() {
            let too_many = || Error::database(format!("{title} has over {} sequences", u32::MAX));
            let end = starts[at].checked_add(volume.head.count);
            starts.push(end.ok_or_else(too_many)?);
        }
        Ok(Self {
            molecule,
            title,
            list,
            starts,
        })
    }

    pub fn oid_count(&self) -> u32 {
        self.starts[self.list.len()]
    }

    pub fn version(&self) -> u32 {
        self.first().map_or(4, |volume| volume.head.version)
    }

    /// The totals that the volumes state.
    pub fn totals(&self) -> Totals {
        Totals {
            sequences: self.oid_count().into(),
            letters: self.iter().map(|volume| volume.head.letters).sum(),
            is_counted: false,
        }
    }

    /// The totals of these sequences, with nucleotide lengths estimated as BLAST+ does.
    pub fn count_totals(&self, oids: &OidSet) -> Result<Totals> {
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

    /// The OIDs of one volume.
    pub fn oids_of(&self, volume: usize) -> Range<u32> {
        self.starts[volume]..self.starts[volume + 1]
    }

    /// The number of the volume that holds a sequence.
    #[inline]
    pub fn volume_of(&self, oid: u32) -> usize {
        self.starts[1..].partition_point(|&end| end <= oid)
    }

    /// The volume that holds a sequence, and its number there.
    #[inline]
    pub fn locate(&self, oid: u32) -> Result<(&Volume, usize)> {
        let number = self.volume_of(oid);
        match self.list.get(number) {
            Some(volume) => Ok((volume, (oid - self.starts[number]) as usize)),
            None => Err(self.lacks(oid)),
        }
    }

    #[cold]
    fn lacks(&self, oid: u32) -> Error {
        Error::database(format!("database {} has no sequence {oid}", self.title))
    }

    /// All the deflines of a sequence, whatever a filter hides.
    pub fn deflines(&self, oid: u32) -> Result<Vec<Defline>> {
        let (volume, local) = self.locate(oid)?;
        let mut deflines = volume.deflines(local)?;
        // A volume numbers its sequences from 0.
        let start = oid - local as u32;
        for id in deflines.iter_mut().flat_map(|defline| &mut defline.ids) {
            if start > 0
                && let Some(ordinal) = id.as_ordinal()
            {
                *id = SeqId::ordinal(ordinal.saturating_add(start));
            }
        }
        Ok(deflines)
    }
}
