//! The content of a database's file, mapped or in memory, and the errors that name such a file.

use karlin_core::{Error, ErrorKind};
use memmap2::{Mmap, MmapOptions};
use std::fmt::Display;
use std::ops::{Deref, Range};
use std::path::Path;
use std::{fs, io};

pub enum Bytes {
    Mapped(Mmap),
    Owned(Vec<u8>),
}

impl Bytes {
    /// The file is closed once it is mapped, so the limit on open files does not apply.
    pub fn map(path: &Path) -> io::Result<Self> {
        let file = fs::File::open(path)?;
        Self::map_part(&file, 0..file.metadata()?.len())
    }

    pub fn map_part(file: &fs::File, part: Range<u64>) -> io::Result<Self> {
        let mut options = MmapOptions::new();
        options
            .offset(part.start)
            .len((part.end - part.start) as usize);
        #[allow(unsafe_code)]
        // SAFETY: the map is read-only, and its bytes are never trusted as anything but bytes.
        // Builds replace a database's files by renaming, so mapped ones do not change.
        let map = unsafe { options.map(file) }?;
        Ok(Self::Mapped(map))
    }
}

impl Deref for Bytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(map) => map,
            Self::Owned(bytes) => bytes,
        }
    }
}

pub fn unreadable(path: &Path, error: &io::Error) -> Error {
    let path = path.display();
    match error.kind() {
        io::ErrorKind::NotFound => Error::database(format!("database file {path} is missing")),
        io::ErrorKind::OutOfMemory => Error::new(
            ErrorKind::Memory,
            format!("cannot map {path}: it needs more virtual memory than this job may use"),
        ),
        _ => Error::database(format!("cannot read {path}: {error}")),
    }
}

#[cold]
pub fn damaged(path: &Path, cause: impl Display) -> Error {
    Error::database(format!(
        "database file {} is damaged ({cause}); build or copy it again",
        path.display()
    ))
}

pub fn is_absence(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    matches!(error.kind(), NotFound | NotADirectory | InvalidFilename)
}

pub fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}
