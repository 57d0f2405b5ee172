//! The head of a volume's index file (`.pin` or `.nin`), which its arrays of offsets follow.

use crate::format::cursor::Cursor;
use karlin_core::Molecule;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IndexHead {
    /// 4 or 5.
    pub version: u32,
    pub molecule: Molecule,
    /// Version 5: this volume's place in its database.
    pub number: u32,
    pub title: String,
    /// Version 5: the name of the id table that the volumes share.
    pub id_table: String,
    pub date: String,
    pub count: u32,
    pub letters: u64,
    pub longest: u32,
}

impl IndexHead {
    /// The head of a volume of version 4 that holds nothing yet.
    pub fn empty(molecule: Molecule, title: &str) -> Self {
        Self {
            version: 4,
            molecule,
            number: 0,
            title: title.into(),
            id_table: String::new(),
            date: String::new(),
            count: 0,
            letters: 0,
            longest: 0,
        }
    }

    /// The head, and its size in bytes.
    pub fn parse(bytes: &[u8]) -> Option<(Self, usize)> {
        let mut input = Cursor(bytes);
        let version = input.big_u32().filter(|version| matches!(version, 4 | 5))?;
        let molecule = match input.big_u32()? {
            0 => Molecule::Dna,
            1 => Molecule::Protein,
            _ => return None,
        };
        let head = Self {
            version,
            molecule,
            number: if version == 5 { input.big_u32()? } else { 0 },
            title: input.counted_text()?,
            id_table: match version {
                5 => input.counted_text()?,
                _ => String::new(),
            },
            date: input.counted_text()?,
            count: input.big_u32()?,
            // The one little-endian number of the format.
            letters: input.little_u64()?,
            longest: input.big_u32()?,
        };
        Some((head, bytes.len() - input.0.len()))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        let put_text = |out: &mut Vec<u8>, text: &str, padding: usize| {
            out.extend(((text.len() + padding) as u32).to_be_bytes());
            out.extend(text.as_bytes());
            out.resize(out.len() + padding, 0);
        };
        out.extend(self.version.to_be_bytes());
        out.extend(u32::from(self.molecule == Molecule::Protein).to_be_bytes());
        if self.version == 5 {
            out.extend(self.number.to_be_bytes());
        }
        put_text(&mut out, &self.title, 0);
        if self.version == 5 {
            put_text(&mut out, &self.id_table, 0);
        }
        // The date is padded so that the numbers after it are aligned.
        let end = out.len() + 4 + self.date.len();
        put_text(&mut out, &self.date, end.next_multiple_of(8) - end);
        out.extend(self.count.to_be_bytes());
        out.extend(self.letters.to_le_bytes());
        out.extend(self.longest.to_be_bytes());
        out
    }
}
