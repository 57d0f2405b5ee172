//! A database as a search sees it: its volumes, narrowed by the filters of its aliases and its user.
//!
//! This file reads sequences and deflines by OID. The files beside it add look-ups, masks, profiles,
//! paging, the list of files and the check for damage.

mod inventory;
mod lookups;
pub mod masks;
mod paging;
pub mod profiles;
pub mod run;
pub mod verify;

use crate::filter::selection::Selection;
use crate::format::defline::Defline;
use crate::format::dna::PackedDna;
use crate::format::masks::Masks;
use crate::format::profiles::ProfileVolume;
use crate::format::volumes::{Totals, Volumes};
use crate::ids::lookup::LazyIndexes;
use crate::ids::titles::TitleIndexes;
use karlin_core::{Molecule, Result};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

/// What one of the names in `-db` stands for, before any filter of the user's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub name: String,
    pub title: String,
    pub date: String,
    pub sequences: u64,
    pub letters: u64,
}

#[derive(Clone, Copy, Debug)]
pub enum Sequence<'a> {
    Protein(&'a [u8]),
    Dna(PackedDna<'a>),
}

impl Sequence<'_> {
    /// The codes in `range`, clipped to the sequence.
    pub fn residues(&self, range: Range<usize>) -> Vec<u8> {
        match self {
            Self::Dna(dna) => dna.unpack(range),
            Self::Protein(residues) => {
                let end = range.end.min(residues.len());
                residues[range.start.min(end)..end].to_vec()
            }
        }
    }
}

/// An open database. It can be shared between threads.
pub struct Database {
    pub(crate) volumes: Volumes,
    pub(crate) selection: Selection,
    pub(crate) totals: Totals,
    /// What aliases tell the statistics to use in place of the totals; 0 where they do not.
    pub(crate) stated_for_statistics: Totals,
    pub(crate) parts: Vec<Part>,
    /// The alias files that were read.
    pub(crate) sources: Vec<PathBuf>,
    /// The lists and masks that aliases name.
    pub(crate) lists: Vec<PathBuf>,
    /// The volumes and aliases that the names in `-db` list.
    pub(crate) members: Vec<PathBuf>,
    pub(crate) indexes: LazyIndexes,
    pub(crate) titles: TitleIndexes,
    pub(crate) masks: OnceLock<Result<Masks>>,
    pub(crate) profiles: OnceLock<Result<Vec<ProfileVolume>>>,
    /// Whether its alias puts masks that are indexed by GI in place of the stored ones.
    pub(crate) has_gi_masks: bool,
    pub(crate) lower_case: Vec<Vec<Range<usize>>>,
}

impl Database {
    pub(crate) fn new(volumes: Volumes) -> Self {
        Self {
            totals: volumes.totals(),
            volumes,
            selection: Selection::default(),
            stated_for_statistics: Totals::default(),
            parts: Vec::new(),
            sources: Vec::new(),
            lists: Vec::new(),
            members: Vec::new(),
            indexes: LazyIndexes::default(),
            titles: TitleIndexes::default(),
            masks: OnceLock::new(),
            profiles: OnceLock::new(),
            has_gi_masks: false,
            lower_case: Vec::new(),
        }
    }

    pub fn molecule(&self) -> Molecule {
        self.volumes.molecule
    }

    pub fn title(&self) -> &str {
        &self.volumes.title
    }

    /// When it was built, such as `Dec 31, 2026  3:28 PM`; empty for a database in memory.
    pub fn date(&self) -> &str {
        crate::date::latest(self.volumes.iter().map(|volume| &*volume.head.date))
    }

    /// The version of the format, 4 or 5.
    pub fn version(&self) -> u32 {
        self.volumes.version()
    }

    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The names that it was opened by, for messages.
    pub fn name(&self) -> String {
        let names: Vec<_> = self.parts.iter().map(|part| &*part.name).collect();
        names.join(" ")
    }

    /// The first OID and the name of each volume.
    pub fn volume_names(&self) -> impl Iterator<Item = (u32, String)> {
        let volumes = self.volumes.iter().enumerate();
        volumes.map(|(number, volume)| (self.volumes.oids_of(number).start, volume.stem.name()))
    }

    /// One past the highest OID, whether or not a filter leaves some out.
    pub fn oid_count(&self) -> u32 {
        self.volumes.oid_count()
    }

    /// Whether the filters let this sequence through.
    #[inline]
    pub fn includes(&self, oid: u32) -> bool {
        match &self.selection.included {
            Some(included) => included.contains(oid),
            None => oid < self.oid_count(),
        }
    }

    /// The sequences that the filters let through, in order.
    pub fn oids(&self) -> impl Iterator<Item = u32> {
        self.oids_in(0..self.oid_count())
    }

    /// Those of them that lie in `range`. The ones that are left out cost no time.
    pub fn oids_in(&self, range: Range<u32>) -> impl Iterator<Item = u32> {
        let (all, some) = match &self.selection.included {
            Some(included) if !range.is_empty() => (0..0, Some(included.range(range))),
            _ => (range.start..range.end.min(self.oid_count()), None),
        };
        all.chain(some.into_iter().flatten())
    }

    /// The totals as BLAST+ lists them: those that an alias states, or else those of the
    /// sequences that the filters let through, with nucleotide lengths then estimated.
    pub fn totals(&self) -> Totals {
        self.totals
    }

    /// The true totals of the sequences that pass the filters.
    pub fn exact_totals(&self) -> Result<Totals> {
        let letters = match (&self.selection.included, self.molecule()) {
            (None, _) => self.volumes.totals().letters,
            (Some(included), Molecule::Protein) => self.volumes.count_totals(included)?.letters,
            _ => self
                .oids()
                .map(|oid| self.length(oid))
                .sum::<Result<usize>>()? as u64,
        };
        Ok(Totals {
            sequences: self.selection.included(&self.volumes).len(),
            letters,
            is_counted: false,
        })
    }

    /// The number of sequences, as the statistics use it.
    pub fn sequence_count(&self) -> u64 {
        match self.stated_for_statistics.sequences {
            0 => self.totals.sequences,
            stated => stated,
        }
    }

    /// The number of letters, as the statistics use it.
    pub fn letter_count(&self) -> u64 {
        match self.stated_for_statistics.letters {
            0 => self.totals.letters,
            stated => stated,
        }
    }

    /// The length of the longest sequence: of those that pass the filters if the totals were
    /// counted, and then estimated as they were unless `exact`; or else as the volumes state it.
    pub fn longest(&self, exact: bool) -> Result<usize> {
        if !self.totals.is_counted {
            let lengths = self.volumes.iter().map(|volume| volume.head.longest);
            return Ok(lengths.max().unwrap_or(0) as usize);
        }
        self.oids().try_fold(0, |longest, oid| {
            let (volume, local) = self.volumes.locate(oid)?;
            Ok(longest.max(match exact {
                true => volume.length(local)?,
                false => volume.estimated_letters(local..local + 1)? as usize,
            }))
        })
    }

    #[inline]
    pub fn length(&self, oid: u32) -> Result<usize> {
        let (volume, oid) = self.volumes.locate(oid)?;
        volume.length(oid)
    }

    /// A sequence of a protein database, in place. Every code is in the alphabet.
    #[inline]
    pub fn protein(&self, oid: u32) -> Result<&[u8]> {
        debug_assert_eq!(self.volumes.molecule, Molecule::Protein);
        let (volume, oid) = self.volumes.locate(oid)?;
        volume.protein(oid)
    }

    /// A sequence of a nucleotide database, in place.
    #[inline]
    pub fn packed(&self, oid: u32) -> Result<PackedDna<'_>> {
        debug_assert_eq!(self.volumes.molecule, Molecule::Dna);
        let (volume, oid) = self.volumes.locate(oid)?;
        volume.packed(oid)
    }

    /// A sequence of either molecule, in place.
    pub fn sequence(&self, oid: u32) -> Result<Sequence<'_>> {
        match self.volumes.molecule {
            Molecule::Dna => self.packed(oid).map(Sequence::Dna),
            Molecule::Protein => self.protein(oid).map(Sequence::Protein),
        }
    }

    /// The codes in `range`, clipped to the sequence.
    pub fn residues(&self, oid: u32, range: Range<usize>) -> Result<Vec<u8>> {
        Ok(self.sequence(oid)?.residues(range))
    }

    /// The descriptions of a sequence that the filters let through.
    pub fn deflines(&self, oid: u32) -> Result<Vec<Defline>> {
        let mut deflines = self.volumes.deflines(oid)?;
        let shown = |defline: &Defline| self.selection.shows(&self.volumes, oid, defline);
        // A sequence that is searched is never left without a name.
        if deflines.len() > 1 && deflines.iter().any(shown) {
            deflines.retain(shown);
        }
        Ok(deflines)
    }

    /// Whether an alias or a list may leave out sequences, or some of their deflines.
    pub fn is_filtered(&self) -> bool {
        self.selection.included.is_some()
    }

    /// Whether the filters hide every defline of a sequence that they let through.
    pub fn hides_all_deflines(&self, oid: u32) -> Result<bool> {
        Ok(self.is_filtered() && self.selection.hides_all(&self.volumes, oid)?)
    }
}
