//! A database as a search sees it: sequences numbered from 0 across all its volumes.

use crate::stem::Stem;
use crate::volume::Volume;
use crate::{Defline, PackedDna, SeqId};
use karlin_core::{Error, Molecule, Result};
use std::ops::Range;

/// The masking algorithm under which a database in memory keeps its records' lower case.
pub const LOWER_CASE: u32 = u32::MAX;

pub struct Database {
    molecule: Molecule,
    title: String,
    volumes: Vec<Volume>,
    /// The first OID of each volume, then their total.
    starts: Vec<u32>,
    pub(crate) lower_case: Vec<Vec<Range<usize>>>,
}

impl Database {
    /// Opens the databases whose names are in `names`, separated by spaces.
    pub fn open(names: &str, molecule: Molecule) -> Result<Self> {
        let open = |name: &str| Volume::open(&mut Stem::new(name.into(), molecule)?);
        let volumes: Vec<_> = names.split(' ').map(open).collect::<Result<_>>()?;
        let titles: Vec<_> = volumes.iter().map(|v| v.head.title.as_str()).collect();
        Self::from_volumes(molecule, titles.join("; "), volumes)
    }

    pub(crate) fn from_volumes(
        molecule: Molecule,
        title: String,
        volumes: Vec<Volume>,
    ) -> Result<Self> {
        let mut starts = vec![0u32];
        for (number, volume) in volumes.iter().enumerate() {
            let end = starts[number].checked_add(volume.head.count);
            let crowded = || Error::database(format!("{title}: over {} sequences", u32::MAX));
            starts.push(end.ok_or_else(crowded)?);
        }
        Ok(Self {
            molecule,
            title,
            volumes,
            starts,
            lower_case: Vec::new(),
        })
    }

    pub fn molecule(&self) -> Molecule {
        self.molecule
    }

    pub fn title(&self) -> &str {
        &self.title
    }

    /// When it was built, such as `Dec 31, 2026  3:28 PM`; empty for a database in memory.
    pub fn date(&self) -> &str {
        self.volumes.first().map_or("", |volume| &volume.head.date)
    }

    /// One past the highest OID, whether or not a filter leaves some out.
    pub fn oid_count(&self) -> u32 {
        self.starts[self.volumes.len()]
    }

    /// Whether the filters let this sequence through.
    #[inline]
    pub fn includes(&self, oid: u32) -> bool {
        oid < self.oid_count()
    }

    /// The number of sequences, as the statistics use it.
    pub fn sequence_count(&self) -> u64 {
        self.oid_count().into()
    }

    /// The number of letters, as the statistics use it.
    pub fn letter_count(&self) -> u64 {
        self.volumes.iter().map(|volume| volume.head.letters).sum()
    }

    /// The length of the longest sequence, as the volumes state it.
    pub fn longest(&self) -> usize {
        let lengths = self.volumes.iter().map(|volume| volume.head.longest);
        lengths.max().unwrap_or(0) as usize
    }

    /// The volume that holds a sequence, and its number there.
    #[inline]
    fn locate(&self, oid: u32) -> Result<(&Volume, usize)> {
        let number = self.starts[1..].partition_point(|&end| end <= oid);
        match self.volumes.get(number) {
            Some(volume) => Ok((volume, (oid - self.starts[number]) as usize)),
            None => Err(self.lacks(oid)),
        }
    }

    #[cold]
    fn lacks(&self, oid: u32) -> Error {
        Error::database(format!("database {} has no sequence {oid}", self.title))
    }

    #[inline]
    pub fn length(&self, oid: u32) -> Result<usize> {
        let (volume, oid) = self.locate(oid)?;
        volume.length(oid)
    }

    /// A sequence of a protein database, in place. Every code is in the alphabet.
    #[inline]
    pub fn protein(&self, oid: u32) -> Result<&[u8]> {
        debug_assert_eq!(self.molecule, Molecule::Protein);
        let (volume, oid) = self.locate(oid)?;
        volume.protein(oid)
    }

    /// A sequence of a nucleotide database, in place.
    #[inline]
    pub fn packed(&self, oid: u32) -> Result<PackedDna<'_>> {
        debug_assert_eq!(self.molecule, Molecule::Dna);
        let (volume, oid) = self.locate(oid)?;
        volume.packed(oid)
    }

    /// The codes in `range`, clipped to the sequence.
    pub fn residues(&self, oid: u32, range: Range<usize>) -> Result<Vec<u8>> {
        Ok(match self.molecule {
            Molecule::Dna => self.packed(oid)?.unpack(range),
            Molecule::Protein => {
                let residues = self.protein(oid)?;
                let end = range.end.min(residues.len());
                residues[range.start.min(end)..end].to_vec()
            }
        })
    }

    /// The stretches that a masking algorithm marked, in order.
    pub fn masks(&self, oid: u32, algorithm: u32) -> Result<Vec<Range<usize>>> {
        if algorithm != LOWER_CASE {
            return Err(Error::database(format!("{} has no masks", self.title)));
        }
        Ok(self
            .lower_case
            .get(oid as usize)
            .cloned()
            .unwrap_or_default())
    }

    /// The descriptions of a sequence that the filters let through.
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
