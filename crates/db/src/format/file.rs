//! One file of a database, checked block by block as it is read.
//!
//! Checking a whole file when it is opened would cost a search of a few sequences as much as a search
//! of all. So each block is checked at its first use, and a flag remembers that it passed.

use crate::format::bytes::{Bytes, damaged};
use crate::format::checksums::{BLOCK, FileSums};
use karlin_core::alphabet::protein;
use karlin_core::simd::prefetch_address;
use karlin_core::{Error, Result};
use memmap2::Mmap;
#[cfg(unix)]
use memmap2::{Advice, UncheckedAdvice};
use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// What a block must pass before its first use.
pub enum BlockCheck {
    None,
    Checksums(FileSums),
    /// Without checksums, at least no byte may lie outside the alphabet.
    AminoAcids,
}

pub struct DataFile {
    path: PathBuf,
    bytes: Bytes,
    check: BlockCheck,
    /// One flag for each block; none without a check.
    passed: Box<[AtomicBool]>,
}

impl DataFile {
    pub fn new(path: PathBuf, bytes: Bytes, check: BlockCheck) -> Result<Self> {
        let blocks = match &check {
            BlockCheck::None => 0,
            BlockCheck::Checksums(sums) if sums.file_size != bytes.len() as u64 => {
                let cause = format!("{} bytes, but built with {}", bytes.len(), sums.file_size);
                return Err(damaged(&path, cause));
            }
            _ => bytes.len().div_ceil(BLOCK),
        };
        #[allow(unsafe_code)]
        // SAFETY: an `AtomicBool` of zero bits is false. Zeroed pages cost nothing until they are
        // written, so the blocks that a search never reads take no memory.
        let passed = unsafe { Box::new_zeroed_slice(blocks).assume_init() };
        Ok(Self {
            path,
            bytes,
            check,
            passed,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    pub fn is_mapped(&self) -> bool {
        matches!(self.bytes, Bytes::Mapped(_))
    }

    /// The map, with the start and the length of what it holds of `range`.
    fn mapped(&self, range: Range<usize>) -> Option<(&Mmap, usize, usize)> {
        let range = range.start..range.end.min(self.size());
        match &self.bytes {
            Bytes::Mapped(map) if !range.is_empty() => Some((map, range.start, range.len())),
            _ => None,
        }
    }

    /// Asks the system to start reading `range`. If it declines, the search is only slower.
    pub fn read_ahead(&self, range: Range<usize>) {
        // Linux reads no more than one window for each request.
        const WINDOW: usize = 128 << 10;
        for start in range.step_by(WINDOW) {
            if let Some((map, start, length)) = self.mapped(start..start + WINDOW) {
                #[cfg(unix)]
                let _ = map.advise_range(Advice::WillNeed, start, length);
                #[cfg(windows)]
                karlin_core::os::read_ahead(&map[start..][..length]);
            }
        }
    }

    /// Starts to load the first few lines of `range` into the processor's cache.
    #[inline]
    pub fn prefetch(&self, range: Range<usize>) {
        let lines = (range.start / 64..range.end.div_ceil(64)).take(16);
        lines.for_each(|line| prefetch_address(self.bytes.as_ptr().wrapping_add(64 * line)));
    }

    /// Unmaps the pages of `range`, and those round it that a read may have mapped with them.
    pub fn release(&self, range: Range<usize>) {
        const AROUND: usize = 2 << 20;
        let range = range.start.saturating_sub(AROUND)..range.end + AROUND;
        if let Some((map, start, length)) = self.mapped(range) {
            #[cfg(windows)]
            karlin_core::os::release(&map[start..][..length]);
            #[cfg(unix)]
            #[allow(unsafe_code)]
            // SAFETY: the map is read-only and shared, so the pages come back from the file as they were.
            let _ = unsafe { map.unchecked_advise_range(UncheckedAdvice::DontNeed, start, length) };
        }
    }

    pub fn damaged(&self, cause: impl Display) -> Error {
        damaged(&self.path, cause)
    }

    #[inline]
    pub fn get(&self, range: Range<usize>) -> Result<&[u8]> {
        let Some(bytes) = self.bytes.get(range.clone()) else {
            return Err(self.damaged("an offset points outside it"));
        };
        let blocks = range.start / BLOCK..range.end.div_ceil(BLOCK);
        let flags = self.passed.get(blocks.clone()).unwrap_or_default();
        if !flags.iter().all(|passed| passed.load(Relaxed)) {
            self.check(blocks)?;
        }
        Ok(bytes)
    }

    pub fn all(&self) -> Result<&[u8]> {
        self.get(0..self.size())
    }

    #[inline]
    pub fn array<const N: usize>(&self, at: usize) -> Result<[u8; N]> {
        let mut array = [0; N];
        array.copy_from_slice(self.get(at..at.saturating_add(N))?);
        Ok(array)
    }

    /// The big-endian word at `at`.
    #[inline]
    pub fn word(&self, at: usize) -> Result<usize> {
        Ok(u32::from_be_bytes(self.array(at)?) as usize)
    }

    /// The stretch between the big-endian word at `at` and the next.
    #[inline]
    pub fn span(&self, at: usize) -> Result<Range<usize>> {
        let pair = u64::from_be_bytes(self.array(at)?);
        Ok((pair >> 32) as usize..pair as u32 as usize)
    }

    #[cold]
    fn check(&self, blocks: Range<usize>) -> Result<()> {
        for block in blocks.filter(|&block| !self.passed[block].load(Relaxed)) {
            let start = block * BLOCK;
            let end = self.size().min(start + BLOCK);
            let bytes = &self.bytes[start..end];
            let fault = match &self.check {
                BlockCheck::Checksums(sums) if !sums.agrees(block, bytes) => "fail their checksum",
                BlockCheck::AminoAcids if !are_amino_acids(bytes) => "are not all amino acids",
                _ => {
                    self.passed[block].store(true, Relaxed);
                    continue;
                }
            };
            return Err(self.damaged(format_args!("bytes {start} to {end} {fault}")));
        }
        Ok(())
    }
}

/// The first of `0..count` for which `is_before` is false, by bisection.
pub fn bisect(count: usize, is_before: impl Fn(usize) -> Result<bool>) -> Result<usize> {
    let (mut first, mut past) = (0, count);
    while first < past {
        let middle = first.midpoint(past);
        if is_before(middle)? {
            first = middle + 1;
        } else {
            past = middle;
        }
    }
    Ok(first)
}

fn are_amino_acids(bytes: &[u8]) -> bool {
    let highest = bytes.iter().fold(0, |highest, &code| code.max(highest));
    usize::from(highest) < protein::LETTERS.len()
}
