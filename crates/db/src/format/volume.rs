//! One volume: an index of offsets into a file of sequences and a file of deflines.

use crate::format::bytes::Bytes;
use crate::format::checksums::{Checksums, Stored, map_index};
use crate::format::defline::Defline;
use crate::format::dna::PackedDna;
use crate::format::file::{BlockCheck, DataFile};
use crate::format::index::IndexHead;
use crate::format::stem::Stem;
use karlin_core::{Molecule, Result};
use std::ops::Range;

/// Where some sequences are stored, then their deflines, then each array of their offsets.
pub type StoredRanges<'a> = [(&'a DataFile, Range<usize>); 5];

pub struct Volume {
    pub head: IndexHead,
    pub stem: Stem,
    index: DataFile,
    sequences: DataFile,
    headers: DataFile,
    /// Where each array of offsets starts in the index.
    header_offsets: usize,
    sequence_offsets: usize,
    ambiguity_offsets: usize,
}

impl Volume {
    pub fn open(mut stem: Stem) -> Result<Self> {
        let (index, stored) = stem
            .find("in", map_index)?
            .ok_or_else(|| stem.missing("in"))?;
        let table = match stored {
            Stored::Nowhere => None,
            Stored::InIndex(mark, table) => Some(("in", table, mark)),
            Stored::InOwnFile(mark) => stem.find("ck", Bytes::map)?.map(|it| ("ck", it, mark)),
        };
        if let Some((kind, table, mark)) = table {
            stem.checksums = Checksums::parse(&stem.file(kind), table, mark)?;
        }
        let index = stem.checked("in", index, BlockCheck::None)?;
        // BLAST+ writes only the index of a volume without sequences.
        let is_empty = Self::read_head(&index)?.0.count == 0;
        let bytes = |kind| match stem.find(kind, Bytes::map)? {
            None if is_empty => Ok(Bytes::Owned(Vec::new())),
            found => found.ok_or_else(|| stem.missing(kind)),
        };
        let check = match stem.molecule {
            Molecule::Protein => BlockCheck::AminoAcids,
            Molecule::Dna => BlockCheck::None,
        };
        let sequences = stem.checked("sq", bytes("sq")?, check)?;
        let headers = stem.checked("hr", bytes("hr")?, BlockCheck::None)?;
        Self::new(stem, index, sequences, headers)
    }

    pub fn new(
        stem: Stem,
        index: DataFile,
        sequences: DataFile,
        headers: DataFile,
    ) -> Result<Self> {
        let (head, size) = Self::read_head(&index)?;
        if head.molecule != stem.molecule {
            return Err(index.damaged("it is marked as the other type of molecule"));
        }
        let array = 4 * (head.count as usize + 1);
        let arrays = if head.molecule == Molecule::Dna { 3 } else { 2 };
        if index.size() < size + arrays * array {
            return Err(index.damaged("it is cut short"));
        }
        for (file, end) in [(&headers, size + array), (&sequences, size + 2 * array)] {
            let expected = index.word(end - 4)?;
            if file.size() != expected && head.count > 0 {
                let (size, index) = (file.size(), index.path().display());
                return Err(file.damaged(format!("{size} bytes, where {index} expects {expected}")));
            }
        }
        if head.letters > 4 * sequences.size() as u64 {
            return Err(index.damaged("it counts more letters than there are"));
        }
        Ok(Self {
            head,
            stem,
            index,
            sequences,
            headers,
            header_offsets: size,
            sequence_offsets: size + array,
            ambiguity_offsets: size + 2 * array,
        })
    }

    /// Reads no more of the index than its head needs, whose size the title decides.
    fn read_head(index: &DataFile) -> Result<(IndexHead, usize)> {
        let mut size = 1024;
        loop {
            match IndexHead::parse(index.get(0..size.min(index.size()))?) {
                Some(head) => return Ok(head),
                None if size < index.size() => size *= 16,
                None => return Err(index.damaged("not a whole index of version 4 or 5")),
            }
        }
    }

    /// The bytes of a sequence, with the border or the ambiguities that follow its letters.
    #[inline]
    fn extent(&self, oid: usize) -> Result<Range<usize>> {
        let extent = self.index.span(self.sequence_offsets + 4 * oid)?;
        if extent.is_empty() || extent.end > self.sequences.size() {
            return Err(self.index.damaged("its offsets are out of order"));
        }
        Ok(extent)
    }

    /// Where a sequence starts in its file; one past the last, where the file ends.
    pub fn start(&self, oid: usize) -> Result<usize> {
        self.index.word(self.sequence_offsets + 4 * oid)
    }

    fn bases_end(&self, oid: usize, extent: &Range<usize>) -> Result<usize> {
        let end = self.index.word(self.ambiguity_offsets + 4 * oid)?;
        if end <= extent.start || end > extent.end {
            return Err(self.index.damaged("its offsets are out of order"));
        }
        Ok(end)
    }

    #[inline]
    pub fn length(&self, oid: usize) -> Result<usize> {
        let extent = self.extent(oid)?;
        if self.head.molecule == Molecule::Protein {
            return Ok(extent.len() - 1);
        }
        let last = self.bases_end(oid, &extent)? - 1;
        let [byte] = self.sequences.array(last)?;
        Ok((last - extent.start) * 4 + usize::from(byte & 3))
    }

    /// The letters of these sequences as BLAST+ counts them for a filtered database, from the index
    /// alone: an OID's last two bits stand in for the number of bases in its last byte.
    pub fn estimated_letters(&self, oids: Range<usize>) -> Result<u64> {
        let offset = |word: &[u8; 4]| i64::from(u32::from_be_bytes(*word));
        let letters = if self.head.molecule == Molecule::Protein {
            let start = |oid| self.index.array(self.sequence_offsets + 4 * oid);
            offset(&start(oids.end)?) - offset(&start(oids.start)?) - oids.len() as i64
        } else {
            let sum = |array: usize| {
                let words = self.index.get(array + 4 * oids.start..array + 4 * oids.end);
                words.map(|words| words.as_chunks().0.iter().map(offset).sum::<i64>())
            };
            let bytes = sum(self.ambiguity_offsets)? - sum(self.sequence_offsets)?;
            let last_bases: usize = oids.clone().map(|oid| oid % 4).sum();
            (bytes - oids.len() as i64)
                .saturating_mul(4)
                .saturating_add(last_bases as i64)
        };
        let most = 4 * self.sequences.size() as u64;
        let sound = u64::try_from(letters).ok().filter(|&sum| sum <= most);
        sound.ok_or_else(|| self.index.damaged("its offsets are out of order"))
    }

    #[inline]
    pub fn protein(&self, oid: usize) -> Result<&[u8]> {
        match self.sequences.get(self.extent(oid)?)? {
            [residues @ .., 0] => Ok(residues),
            _ => Err(self.sequences.damaged("a sequence ends in the wrong place")),
        }
    }

    #[inline]
    pub fn packed(&self, oid: usize) -> Result<PackedDna<'_>> {
        let extent = self.extent(oid)?;
        let size = self.bases_end(oid, &extent)? - extent.start;
        let (bases, ambiguities) = self.sequences.get(extent)?.split_at(size);
        PackedDna::new(bases, ambiguities)
            .ok_or_else(|| self.sequences.damaged("a list of ambiguities is cut short"))
    }

    pub fn files(&self) -> [&DataFile; 3] {
        [&self.index, &self.sequences, &self.headers]
    }

    pub fn parts(&self, oids: Range<usize>) -> Result<StoredRanges<'_>> {
        let offsets = |array: usize| array + 4 * oids.start..array + 4 * oids.end;
        let stored = |array: usize| {
            let Range { start, end } = offsets(array);
            Ok(self.index.word(start)?..self.index.word(end)?)
        };
        Ok([
            (&self.sequences, stored(self.sequence_offsets)?),
            (&self.headers, stored(self.header_offsets)?),
            (&self.index, offsets(self.header_offsets)),
            (&self.index, offsets(self.sequence_offsets)),
            (&self.index, offsets(self.ambiguity_offsets)),
        ])
    }

    /// Starts to load the offsets of a sequence and of its title.
    pub fn prefetch_offsets(&self, oid: usize) {
        let arrays = [
            self.header_offsets,
            self.sequence_offsets,
            self.ambiguity_offsets,
        ];
        for start in arrays.map(|array| array + 4 * oid) {
            self.index.prefetch(start..start + 8);
        }
    }

    /// Starts to load a sequence and its title. Damage is reported when they are read.
    pub fn prefetch(&self, oid: usize) {
        let files = [
            (&self.headers, self.header_offsets),
            (&self.sequences, self.sequence_offsets),
        ];
        for (file, array) in files {
            file.prefetch(self.index.span(array + 4 * oid).unwrap_or_default());
        }
    }

    pub fn deflines(&self, oid: usize) -> Result<Vec<Defline>> {
        let span = self.index.span(self.header_offsets + 4 * oid)?;
        let malformed = || self.headers.damaged(format!("title {oid} is malformed"));
        Defline::decode_set(self.headers.get(span)?).ok_or_else(malformed)
    }
}
