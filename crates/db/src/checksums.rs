//! The checksum file (`.pck` or `.nck`) of a volume that karlin built.
//!
//! All numbers are little-endian. The file holds the magic and version, a seal, and a count of
//! files; each file's extension (4 bytes) and size (8); a CRC-32 of all that; then a CRC-32 for
//! every block of every file. The volume's index ends with the same magic and seal, past the
//! point where BLAST+ stops reading. An index that BLAST+ has since rewritten has no seal, which
//! tells a stale checksum file from damage.

use crate::cursor::Cursor;
use crate::file::{Bytes, damaged};
use karlin_core::Result;
use std::path::Path;
use std::sync::Arc;

/// Small enough to stay in the first-level cache between its check and its use.
pub const BLOCK: usize = 16 * 1024;
const MAGIC: &[u8; 7] = b"karlin\0";
const VERSION: u8 = 1;

/// The seal at the end of an index file, if it has one.
pub fn seal_of(index: &[u8]) -> Option<u32> {
    let mut tail = Cursor(index.last_chunk::<12>()?);
    (tail.take(8)?.starts_with(MAGIC)).then(|| tail.little_u32())?
}

/// The checksums of one file.
#[derive(Clone)]
pub struct FileSums {
    pub file_size: u64,
    table: Arc<Bytes>,
    start: usize,
}

impl FileSums {
    pub fn agrees(&self, block: usize, bytes: &[u8]) -> bool {
        self.table[self.start + 4 * block..].starts_with(&crc32fast::hash(bytes).to_le_bytes())
    }
}

/// The checksums of a volume's files, by extension.
#[derive(Clone, Default)]
pub struct Checksums(Vec<(String, FileSums)>);

impl Checksums {
    /// Empty if the file was written for another build than the one with this `seal`.
    pub fn parse(path: &Path, bytes: Bytes, seal: u32) -> Result<Self> {
        let (found, checksums) = Self::parse_table(Arc::new(bytes))
            .ok_or_else(|| damaged(path, "not a whole checksum file of version 1"))?;
        Ok(Some(checksums)
            .filter(|_| found == seal)
            .unwrap_or_default())
    }

    fn parse_table(table: Arc<Bytes>) -> Option<(u32, Self)> {
        let mut input = Cursor(&table);
        (input.take(7)? == MAGIC && input.array()? == [VERSION]).then_some(())?;
        let (seal, count) = (input.little_u32()?, input.little_u32()?);
        let sizes = (0..count).map(|_| Some((input.text(4)?, input.little_u64()?)));
        let sizes: Vec<_> = sizes.collect::<Option<_>>()?;
        let directory = &table[..table.len() - input.0.len()];
        (input.little_u32()? == crc32fast::hash(directory)).then_some(())?;
        let mut files = Vec::new();
        for (extension, file_size) in sizes {
            let start = table.len() - input.0.len();
            input.take(4 * usize::try_from(file_size).ok()?.div_ceil(BLOCK))?;
            let table = Arc::clone(&table);
            let sums = FileSums {
                file_size,
                table,
                start,
            };
            files.push((extension, sums));
        }
        Some((seal, Self(files)))
    }

    /// The ends of the extensions of the files that have checksums.
    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|entry| entry.0.get(1..))
    }

    pub fn of(&self, extension: &str) -> Option<FileSums> {
        let entry = self.0.iter().find(|entry| entry.0 == extension);
        entry.map(|entry| entry.1.clone())
    }
}

/// Sums a file's blocks while it is written.
#[derive(Default)]
pub struct Summer {
    size: u64,
    block: crc32fast::Hasher,
    finished: Vec<u8>,
}

impl Summer {
    pub fn update(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let room = BLOCK - self.size as usize % BLOCK;
            let (piece, rest) = bytes.split_at(room.min(bytes.len()));
            self.block.update(piece);
            self.size += piece.len() as u64;
            if piece.len() == room {
                let block = std::mem::take(&mut self.block);
                self.finished.extend(block.finalize().to_le_bytes());
            }
            bytes = rest;
        }
    }

    fn sums(&self) -> Vec<u8> {
        let mut sums = self.finished.clone();
        if !self.size.is_multiple_of(BLOCK as u64) {
            sums.extend(self.block.clone().finalize().to_le_bytes());
        }
        sums
    }
}

/// A seal that depends on the content of these files, by extension.
pub fn seal_for(files: &[(String, Summer)]) -> u32 {
    let sums: Vec<_> = files.iter().map(|(_, summer)| summer.sums()).collect();
    crc32fast::hash(&sums.concat())
}

/// The bytes that end a sealed index and start its checksum file.
pub fn seal_bytes(seal: u32) -> Vec<u8> {
    [&MAGIC[..], &[VERSION], &seal.to_le_bytes()].concat()
}

/// The checksum file for these files, by extension.
pub fn table_bytes(seal: u32, files: &[(String, Summer)]) -> Vec<u8> {
    let mut table = seal_bytes(seal);
    table.extend((files.len() as u32).to_le_bytes());
    for (extension, summer) in files {
        table.extend(extension.bytes().chain([0; 4]).take(4));
        table.extend(summer.size.to_le_bytes());
    }
    table.extend(crc32fast::hash(&table).to_le_bytes());
    table.extend(files.iter().flat_map(|(_, summer)| summer.sums()));
    table
}
