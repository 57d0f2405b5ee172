//! The checksums of a volume that karlin built: a CRC-32 for every block of each of its files.
//!
//! They are stored at the end of the volume's index, past the point where BLAST+ stops reading.
//! So a database has only the files that BLAST+ would give it, its checksums go wherever it is
//! copied, and a rebuild by either program leaves no stale ones.
//!
//! All numbers are little-endian. The table holds a mark; a count of files; each file's extension
//! (its first 4 bytes) and size (8); a CRC-32 of all that; and the CRC-32 of each block. A second mark ends
//! the index. A mark is the magic, a version and a number. In version 2 that number is the size of
//! the table. In version 1 the table is a file of its own, `.pck` or `.nck`, and belongs to the
//! index only if their numbers agree.

use crate::format::bytes::{Bytes, damaged};
use crate::format::cursor::Cursor;
use crate::format::profiles;
use karlin_core::Result;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

/// Small enough to stay in the first-level cache between its check and its use.
pub const BLOCK: usize = 16 * 1024;
const MAGIC: &[u8; 7] = b"karlin\0";
const MARK_SIZE: usize = 12;
const IN_OWN_FILE: u8 = 1;
const IN_INDEX: u8 = 2;

/// The version and the number of a mark.
pub type Mark = (u8, u32);

fn take_mark(input: &mut Cursor) -> Option<Mark> {
    input.take(MAGIC.len()).filter(|magic| magic == MAGIC)?;
    input.byte().zip(input.little_u32())
}

/// Where the checksums of a volume are.
pub enum Stored {
    Nowhere,
    InOwnFile(Mark),
    InIndex(Mark, Bytes),
}

/// Maps an index without the checksums that end it, and says where those are.
pub fn map_index(path: &Path) -> io::Result<(Bytes, Stored)> {
    let (mut file, mut tail) = (File::open(path)?, [0; MARK_SIZE]);
    let size = file.metadata()?.len();
    let end = size.saturating_sub(MARK_SIZE as u64);
    file.seek(SeekFrom::Start(end))?;
    file.read_exact(&mut tail[..(size - end) as usize])?;
    let (size, stored) = match take_mark(&mut Cursor(&tail)) {
        Some(mark @ (IN_OWN_FILE, _)) => (size, Stored::InOwnFile(mark)),
        Some(mark @ (IN_INDEX, length)) => {
            let start = end.saturating_sub(length.into());
            let table = Bytes::map_part(&file, start..end)?;
            (start, Stored::InIndex(mark, table))
        }
        _ => (size, Stored::Nowhere),
    };
    Ok((Bytes::map_part(&file, 0..size)?, stored))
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
    /// Empty if the table was written for another build than the index with this `mark`.
    pub fn parse(path: &Path, table: Bytes, mark: Mark) -> Result<Self> {
        let (found, checksums) = Self::parse_table(Arc::new(table))
            .ok_or_else(|| damaged(path, "its table of checksums is not whole"))?;
        Ok(Some(checksums)
            .filter(|_| found == mark)
            .unwrap_or_default())
    }

    fn parse_table(table: Arc<Bytes>) -> Option<(Mark, Self)> {
        let mut input = Cursor(&table);
        let (mark, count) = (take_mark(&mut input)?, input.little_u32()?);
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
            let whole = (profiles::KINDS.iter()).find(|kind| kind.get(..4) == Some(&*extension));
            files.push((whole.map_or(extension, |&kind| kind.into()), sums));
        }
        Some((mark, Self(files)))
    }

    /// The ends of the extensions of the files that have checksums.
    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|(extension, _)| {
            extension.get(usize::from(!profiles::KINDS.contains(&&**extension))..)
        })
    }

    pub fn of(&self, extension: &str) -> Option<FileSums> {
        let entry = self.0.iter().find(|entry| entry.0 == extension);
        entry.map(|entry| entry.1.clone())
    }
}

/// Sums a file's blocks while it is written.
#[derive(Default)]
pub struct BlockSums {
    size: u64,
    block: crc32fast::Hasher,
    finished: Vec<u8>,
}

impl BlockSums {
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

    fn to_bytes(&self) -> Vec<u8> {
        let mut sums = self.finished.clone();
        if !self.size.is_multiple_of(BLOCK as u64) {
            sums.extend(self.block.clone().finalize().to_le_bytes());
        }
        sums
    }
}

/// What ends the index of a volume with these files, by extension.
pub fn index_ending(files: &[(String, BlockSums)]) -> Vec<u8> {
    let mut directory = (files.len() as u32).to_le_bytes().to_vec();
    for (extension, sums) in files {
        directory.extend(extension.bytes().chain([0; 4]).take(4));
        directory.extend(sums.size.to_le_bytes());
    }
    let sums: Vec<_> = files.iter().flat_map(|file| file.1.to_bytes()).collect();
    let size = (MARK_SIZE + directory.len() + 4 + sums.len()) as u32;
    let mark = [&MAGIC[..], &[IN_INDEX], &size.to_le_bytes()].concat();
    let head = [&mark[..], &directory].concat();
    let check = crc32fast::hash(&head).to_le_bytes();
    [&head[..], &check, &sums, &mark].concat()
}
