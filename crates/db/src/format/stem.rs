//! The path that the files of a volume or an alias share, and the way to open each of them.
//!
//! A stem follows the marker of a build that has committed, and puts each file under its checksums.

use crate::format::bytes::{Bytes, file_name, is_absence, unreadable};
use crate::format::checksums::Checksums;
use crate::format::file::{BlockCheck, DataFile};
use crate::format::marker::{MARKER, Marker};
use crate::format::profiles;
use karlin_core::{Error, Molecule, Result, os};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

/// The kinds of file that a volume or a whole database can have: the ends of their extensions.
pub const KINDS: [&str; 25] = [
    "al", "in", "hr", "sq", "ni", "nd", "si", "sd", "pi", "pd", "aa", "ab", "ac", "og", "hi", "hd",
    "ti", "td", "db", "os", "ot", "tf", "to", "js", "ck",
];

/// What lies at a stem at one moment. Two snapshots differ if a build changed it in between.
#[derive(Clone, PartialEq, Eq)]
pub struct Snapshot {
    marker: Option<Marker>,
    pub alias: Option<Identity>,
    pub index: Option<Identity>,
}

/// A file's inode, size and time of writing. The inode alone is not enough, since it may be reused.
type Identity = (u64, u64, Option<SystemTime>);

/// A path without its extension, such as `data/nr.00`.
#[derive(Clone)]
pub struct Stem {
    pub path: PathBuf,
    pub molecule: Molecule,
    pub checksums: Checksums,
    marker: Option<Marker>,
}

impl Stem {
    pub fn new(path: PathBuf, molecule: Molecule) -> Result<Self> {
        let mut stem = Self::plain(path, molecule);
        stem.marker = Marker::read(&stem.file(MARKER))?;
        if stem.marker.is_none() && is_numbered(&stem.path) {
            stem.marker = Marker::read(&stem.path.with_extension(extension(molecule, MARKER)))?;
        }
        Ok(stem)
    }

    /// The files as they lie, whatever a marker says. An empty path has none.
    pub fn plain(path: PathBuf, molecule: Molecule) -> Self {
        Self {
            path,
            molecule,
            checksums: Checksums::default(),
            marker: None,
        }
    }

    /// The name without its folder.
    pub fn name(&self) -> String {
        file_name(&self.path)
    }

    pub fn snapshot(&self) -> Result<Snapshot> {
        let identity = |path: &Path| {
            fs::metadata(path).map(|file| (os::generation(&file), file.len(), file.modified().ok()))
        };
        Ok(Snapshot {
            marker: self.marker.clone(),
            alias: self.find("al", identity)?,
            index: self.find("in", identity)?,
        })
    }

    /// The size of a file, if it exists.
    pub fn size(&self, kind: &str) -> Result<Option<u64>> {
        self.find(kind, |path| Ok(fs::metadata(path)?.len()))
    }

    /// The path of the file whose extension ends in `kind`, such as `sq`.
    pub fn file(&self, kind: &str) -> PathBuf {
        let mut path = self.path.clone().into_os_string();
        path.push(format!(".{}", extension(self.molecule, kind)));
        path.into()
    }

    /// Whether it is a volume of profiles, sound or not.
    pub fn has_profiles(&self) -> bool {
        let has = |kind: &str| self.size(kind).is_ok_and(|size| size.is_some());
        self.molecule == Molecule::Protein && (has("rps") || has("loo"))
    }

    /// Every file that it may have. Without profiles, a `.aux` or `.freq` file is another program's.
    pub fn files(&self) -> Vec<PathBuf> {
        let of_profiles = self.has_profiles().then_some(profiles::KINDS);
        let kinds = KINDS.into_iter().chain(of_profiles.into_iter().flatten());
        kinds.map(|kind| self.file(kind)).collect()
    }

    /// Applies `open` to a file, wherever a build has left it. `None` if there is no such file.
    pub fn find<T>(&self, kind: &str, open: impl Fn(&Path) -> io::Result<T>) -> Result<Option<T>> {
        if self.path.as_os_str().is_empty() {
            return Ok(None);
        }
        let path = self.file(kind);
        let attempt = |place: &Path| match open(place) {
            Ok(found) => Ok(Some(found)),
            Err(error) if is_absence(&error) => Ok(None),
            Err(error) => Err(unreadable(place, &error)),
        };
        if let (Some(marker), Some(name)) = (&self.marker, path.file_name()) {
            let lists = |names: &[String]| names.iter().any(|listed| name == listed.as_str());
            if lists(&marker.obsolete) {
                return Ok(None);
            }
            if lists(&marker.staged)
                && let Some(found) = attempt(&path.with_file_name(&marker.folder).join(name))?
            {
                return Ok(Some(found));
            }
        }
        attempt(&path)
    }

    pub fn missing(&self, kind: &str) -> Error {
        unreadable(&self.file(kind), &io::ErrorKind::NotFound.into())
    }

    pub fn bytes(&self, kind: &str) -> Result<Bytes> {
        self.find(kind, Bytes::map)?
            .ok_or_else(|| self.missing(kind))
    }

    /// Puts a file's bytes under its checksums, or under `fallback` where it has none.
    pub fn checked(&self, kind: &str, bytes: Bytes, fallback: BlockCheck) -> Result<DataFile> {
        let sums = self.checksums.of(&extension(self.molecule, kind));
        DataFile::new(
            self.file(kind),
            bytes,
            sums.map_or(fallback, BlockCheck::Checksums),
        )
    }

    pub fn open(&self, kind: &str) -> Result<DataFile> {
        self.checked(kind, self.bytes(kind)?, BlockCheck::None)
    }

    /// Opens a file that need not exist, unless the checksums say that it was built.
    pub fn open_optional(&self, kind: &str) -> Result<Option<DataFile>> {
        let built = self.checksums.of(&extension(self.molecule, kind)).is_some();
        (built || self.size(kind)?.is_some())
            .then(|| self.open(kind))
            .transpose()
    }
}

pub fn extension(molecule: Molecule, kind: &str) -> String {
    match molecule {
        _ if profiles::KINDS.contains(&kind) => kind.into(),
        Molecule::Protein => format!("p{kind}"),
        Molecule::Dna => format!("n{kind}"),
    }
}

/// Whether a name ends as those of a database's several volumes do, as in `nr.00`.
pub fn is_numbered(path: &Path) -> bool {
    let number = path.extension().unwrap_or_default().as_encoded_bytes();
    number.len() >= 2 && number.iter().all(u8::is_ascii_digit)
}
