//! The path that a database's files share, and how a build that is switching them is seen.

use crate::checksums::Checksums;
use crate::file::{Bytes, DataFile, Guard, damaged, unreadable};
use karlin_core::{Error, Molecule, Result};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

/// The marker that commits a build: from the moment it exists, the database is the staged files.
pub const SWITCH: &str = "sw";
const SWITCH_HEADING: &str = "karlin switch 1";

/// The kinds of file that a volume or a whole database can have: the ends of their extensions.
pub const KINDS: [&str; 25] = [
    "al", "in", "hr", "sq", "ni", "nd", "si", "sd", "pi", "pd", "aa", "ab", "ac", "og", "hi", "hd",
    "ti", "td", "db", "os", "ot", "tf", "to", "js", "ck",
];

/// What a marker says: the staging folder, the files that move out of it, and those that go.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Switch {
    pub folder: String,
    pub staged: Vec<String>,
    pub obsolete: Vec<String>,
}

impl Switch {
    pub fn read(marker: &Path) -> Result<Option<Self>> {
        match fs::read_to_string(marker) {
            Ok(text) => match Self::parse(&text) {
                None => Err(damaged(marker, "not a build marker of version 1")),
                switch => Ok(switch),
            },
            Err(error) if is_absence(&error) => Ok(None),
            Err(error) => Err(unreadable(marker, &error)),
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let mut lines = text.lines();
        lines.next().filter(|&line| line == SWITCH_HEADING)?;
        let mut switch = Self::default();
        for line in lines {
            let (key, name) = line.split_once(' ')?;
            // A marker may name nothing outside its own folder.
            Path::new(name).file_name().filter(|&last| last == name)?;
            match key {
                "folder" => switch.folder = name.into(),
                "staged" => switch.staged.push(name.into()),
                "obsolete" => switch.obsolete.push(name.into()),
                _ => return None,
            }
        }
        Some(switch)
    }
}

impl fmt::Display for Switch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{SWITCH_HEADING}\nfolder {}", self.folder)?;
        for (key, names) in [("staged", &self.staged), ("obsolete", &self.obsolete)] {
            names
                .iter()
                .try_for_each(|name| writeln!(out, "{key} {name}"))?;
        }
        Ok(())
    }
}

fn is_absence(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    matches!(error.kind(), NotFound | NotADirectory | InvalidFilename)
}

/// Tells what lies at a stem from what another build, or another step of one, leaves there.
#[derive(Clone, PartialEq, Eq)]
pub struct Edition {
    switch: Option<Switch>,
    pub alias: Option<Identity>,
    pub index: Option<Identity>,
}

/// A file's inode, size and time of writing: inodes are used again.
type Identity = (u64, u64, i64, i64);

/// A path without its extension, such as `data/nr.00`.
#[derive(Clone)]
pub struct Stem {
    pub path: PathBuf,
    pub molecule: Molecule,
    pub checksums: Checksums,
    switch: Option<Switch>,
}

impl Stem {
    pub fn new(path: PathBuf, molecule: Molecule) -> Result<Self> {
        let mut stem = Self::plain(path, molecule);
        stem.switch = Switch::read(&stem.file(SWITCH))?;
        if stem.switch.is_none() && is_numbered(&stem.path) {
            stem.switch = Switch::read(&stem.path.with_extension(extension(molecule, SWITCH)))?;
        }
        Ok(stem)
    }

    /// The files as they lie, whatever a marker says. An empty path has none.
    pub fn plain(path: PathBuf, molecule: Molecule) -> Self {
        Self {
            path,
            molecule,
            checksums: Checksums::default(),
            switch: None,
        }
    }

    /// The name without its folder.
    pub fn name(&self) -> String {
        self.path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into()
    }

    pub fn edition(&self) -> Result<Edition> {
        let identity = |path: &Path| {
            fs::metadata(path).map(|file| (file.ino(), file.len(), file.mtime(), file.mtime_nsec()))
        };
        Ok(Edition {
            switch: self.switch.clone(),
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

    /// Applies `open` to a file, wherever a switch has left it. `None` if there is no such file.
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
        if let (Some(switch), Some(name)) = (&self.switch, path.file_name()) {
            let lists = |names: &[String]| names.iter().any(|listed| name == listed.as_str());
            if lists(&switch.obsolete) {
                return Ok(None);
            }
            if lists(&switch.staged)
                && let Some(found) = attempt(&path.with_file_name(&switch.folder).join(name))?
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
    pub fn guarded(&self, kind: &str, bytes: Bytes, fallback: Guard) -> Result<DataFile> {
        let sums = self.checksums.of(&extension(self.molecule, kind));
        DataFile::new(
            self.file(kind),
            bytes,
            sums.map_or(fallback, Guard::Checksums),
        )
    }

    pub fn open(&self, kind: &str) -> Result<DataFile> {
        self.guarded(kind, self.bytes(kind)?, Guard::None)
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
        Molecule::Protein => format!("p{kind}"),
        Molecule::Dna => format!("n{kind}"),
    }
}

/// Whether a name ends as those of a database's several volumes do, as in `nr.00`.
pub fn is_numbered(path: &Path) -> bool {
    let number = path.extension().unwrap_or_default().as_encoded_bytes();
    number.len() >= 2 && number.iter().all(u8::is_ascii_digit)
}
