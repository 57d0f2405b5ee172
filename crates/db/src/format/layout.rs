//! The stored form of a sequence, and the index of a volume that is being written.

use crate::format::defline::Defline;
use crate::format::dna::pack;
use crate::format::index::IndexHead;
use karlin_core::Molecule;

/// The offsets and totals of a volume that is being written.
pub struct VolumeLayout {
    head: IndexHead,
    headers: Vec<u32>,
    sequences: Vec<u32>,
    ambiguities: Vec<u32>,
}

/// One sequence as a volume stores it.
#[derive(Default)]
pub struct Entry {
    pub header: Vec<u8>,
    pub sequence: Vec<u8>,
    bases_size: usize,
    length: usize,
}

impl Entry {
    pub fn set_residues(&mut self, molecule: Molecule, residues: &[u8]) {
        self.length = residues.len();
        self.sequence.clear();
        match molecule {
            Molecule::Protein => {
                self.sequence.extend(residues);
                self.sequence.push(0);
            }
            Molecule::Dna => self.bases_size = pack(residues, &mut self.sequence),
        }
    }

    pub fn set_deflines(&mut self, deflines: &[Defline]) {
        self.header.clear();
        Defline::encode_set(deflines, &mut self.header);
    }
}

impl VolumeLayout {
    /// What a file of sequences starts with.
    pub const BORDER: [u8; 1] = [0];

    /// Takes the version, names and date from `head`.
    pub fn new(head: IndexHead) -> Self {
        Self {
            head,
            headers: vec![0],
            sequences: vec![Self::BORDER.len() as u32],
            ambiguities: Vec::new(),
        }
    }

    pub fn count(&self) -> u32 {
        self.head.count
    }

    fn ends(&self) -> (u32, u32) {
        let count = self.head.count as usize;
        (self.headers[count], self.sequences[count])
    }

    /// Whether no file would pass `limit` bytes with this entry added.
    pub fn has_room(&self, entry: &Entry, limit: u32) -> bool {
        let (headers, sequences) = self.ends();
        let fits = |end: u32, more: usize| u64::from(end) + more as u64 <= u64::from(limit);
        fits(headers, entry.header.len()) && fits(sequences, entry.sequence.len())
    }

    pub fn push(&mut self, entry: &Entry) {
        let (headers, sequences) = self.ends();
        self.headers.push(headers + entry.header.len() as u32);
        self.sequences.push(sequences + entry.sequence.len() as u32);
        if self.head.molecule == Molecule::Dna {
            self.ambiguities.push(sequences + entry.bases_size as u32);
        }
        self.head.count += 1;
        self.head.letters += entry.length as u64;
        self.head.longest = self.head.longest.max(entry.length as u32);
    }

    /// The index file.
    pub fn finish(mut self) -> Vec<u8> {
        if self.head.molecule == Molecule::Dna {
            self.ambiguities.push(self.ends().1);
        }
        let mut index = self.head.to_bytes();
        for array in [self.headers, self.sequences, self.ambiguities] {
            index.extend(array.into_iter().flat_map(u32::to_be_bytes));
        }
        index
    }
}
