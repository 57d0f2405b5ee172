//! Replacing a database's files all at once.
//!
//! A build writes into a hidden folder beside the database. It commits by renaming one marker
//! into place, and then moves its files out. Readers that find the marker look in the folder
//! first, so they see the old database or the new one whenever the build is killed. The next
//! build finishes the move.

use crate::format::alias::Alias;
use crate::format::bytes::file_name;
use crate::format::checksums::BlockSums;
use crate::format::marker::{MARKER, Marker};
use crate::format::stem::{Stem, is_numbered};
use karlin_core::os::{self, sync};
use karlin_core::{Error, Molecule, Result};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

const LOCK: &str = "lock";
/// A folder in the staging folder, for replaced files that Windows cannot remove yet.
const IN_USE: &str = "in-use";
const BUFFER: usize = 256 * 1024;

fn ignore_absence(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| match error.kind() {
        io::ErrorKind::NotFound => Ok(()),
        _ => Err(error),
    })
}

/// A file in the staging folder, summed while it is written.
pub struct StagedFile {
    file: File,
    buffer: Vec<u8>,
    sums: BlockSums,
}

impl StagedFile {
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        for piece in bytes.chunks(BUFFER) {
            self.buffer.extend_from_slice(piece);
            if self.buffer.len() >= BUFFER {
                self.flush()?;
            }
        }
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sums.update(&self.buffer);
        self.file.write_all(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<BlockSums> {
        self.flush()?;
        sync(&self.file)?;
        Ok(self.sums)
    }
}

pub struct Staging {
    target: Stem,
    pub folder: PathBuf,
    /// Held for the whole build, so that builds of one database take turns.
    lock: Option<File>,
    committed: bool,
}

impl Staging {
    pub fn begin(path: &Path, molecule: Molecule) -> Result<Self> {
        let target = Stem::plain(path.into(), molecule);
        let folder = path.with_file_name(format!(".{}", file_name(&target.file("build"))));
        let lock = lock(&folder).map_err(|error| cannot_write(path, &error))?;
        let mut staging = Self {
            target,
            folder,
            lock: Some(lock),
            // Until an earlier build's files are all moved, the folder is part of the database.
            committed: true,
        };
        if let Some(marker) = Marker::read(&staging.target.file(MARKER))? {
            staging
                .complete(&marker)
                .map_err(|error| staging.failure(&error))?;
        }
        staging.committed = false;
        let clear = |name: &String| fs::remove_file(staging.folder.join(name));
        let cleared = staging
            .staged()
            .and_then(|names| names.iter().try_for_each(clear));
        cleared.map_err(|error| staging.failure(&error))?;
        Ok(staging)
    }

    pub fn failure(&self, error: &io::Error) -> Error {
        cannot_write(&self.target.path, error)
    }

    pub fn create(&self, name: &str) -> io::Result<StagedFile> {
        Ok(StagedFile {
            file: File::create(self.folder.join(name))?,
            buffer: Vec::new(),
            sums: BlockSums::default(),
        })
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> io::Result<BlockSums> {
        let mut file = self.create(name)?;
        file.write(bytes)?;
        file.finish()
    }

    pub fn append(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let mut file = File::options().append(true).open(self.folder.join(name))?;
        file.write_all(bytes)?;
        sync(&file)
    }

    pub fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        fs::rename(self.folder.join(from), self.folder.join(to))
    }

    fn staged(&self) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in self.folder.read_dir()? {
            names.push(file_name(&entry?.path()));
        }
        names.retain(|name| name != LOCK && name != IN_USE);
        Ok(names)
    }

    /// The files of the database that is being replaced. Of what its alias lists, only its own
    /// numbered volumes belong to it.
    pub fn old_files(&self) -> Vec<PathBuf> {
        let Stem { path, molecule, .. } = &self.target;
        if !self.target.file("al").exists() && !self.target.file("in").exists() {
            return Vec::new();
        }
        let text = fs::read(self.target.file("al")).unwrap_or_default();
        let members = Alias::parse(&String::from_utf8_lossy(&text))
            .unwrap_or_default()
            .members;
        let volumes = members.iter().map(|member| path.with_file_name(member));
        let own =
            volumes.filter(|volume| is_numbered(volume) && volume.with_extension("") == *path);
        let stems = own
            .chain([path.clone()])
            .map(|path| Stem::plain(path, *molecule));
        let files = stems.flat_map(|stem| stem.files());
        files
            .filter(|file| file.is_symlink() || file.is_file())
            .collect()
    }

    /// Puts the staged files in place of the old database, unless that would harm an input.
    pub fn commit(mut self, inputs: &[PathBuf]) -> Result<()> {
        let staged = self.staged().map_err(|error| self.failure(&error))?;
        let old = self.old_files().into_iter().map(|file| file_name(&file));
        let marker = Marker {
            folder: file_name(&self.folder),
            obsolete: old.filter(|name| !staged.contains(name)).collect(),
            staged,
        };
        let inputs: Vec<_> = inputs.iter().filter_map(|path| os::file_id(path)).collect();
        for name in marker.staged.iter().chain(&marker.obsolete) {
            let path = self.folder.with_file_name(name);
            let fault = match os::file_id(&path) {
                Some(file) if inputs.contains(&file) => "is also an input",
                Some(_) if path.is_dir() => "is a folder",
                _ => continue,
            };
            return Err(Error::input(format!(
                "{} {fault}: choose another -out",
                path.display()
            )));
        }
        self.put_in_place(&marker)
            .map_err(|error| self.failure(&error))
    }

    fn put_in_place(&mut self, marker: &Marker) -> io::Result<()> {
        self.write(MARKER, marker.to_string().as_bytes())?;
        sync_folder(&self.folder);
        fs::rename(self.folder.join(MARKER), self.target.file(MARKER))?;
        self.committed = true;
        self.complete(marker)?;
        self.committed = false;
        Ok(())
    }

    /// Moves the files that a marker lists, from wherever it was interrupted.
    fn complete(&self, marker: &Marker) -> io::Result<()> {
        let home = self.folder.with_file_name(".");
        sync_folder(&home);
        for name in &marker.staged {
            self.displace(name, |old| fs::rename(self.folder.join(name), old))?;
        }
        for name in &marker.obsolete {
            self.displace(name, |old| fs::remove_file(old))?;
        }
        sync_folder(&home);
        fs::remove_file(self.target.file(MARKER))
    }

    /// Replaces or removes a file of the old database. While a search has it mapped, Windows
    /// only lets it be moved.
    fn displace(&self, name: &str, act: impl Fn(&Path) -> io::Result<()>) -> io::Result<()> {
        let old = self.folder.with_file_name(name);
        let outcome = ignore_absence(act(&old));
        if cfg!(unix) || outcome.is_ok() {
            return outcome;
        }
        let aside = self.folder.join(IN_USE);
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        fs::create_dir_all(&aside)?;
        match fs::rename(&old, aside.join(format!("{now}-{name}"))) {
            Ok(()) => ignore_absence(act(&old)),
            Err(_) => outcome,
        }
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // The lock goes last: once it is gone, the next build may use the folder.
        if !self.committed {
            let aside = self.folder.join(IN_USE);
            for file in aside.read_dir().into_iter().flatten().flatten() {
                let _ = fs::remove_file(file.path());
            }
            let _ = fs::remove_dir(aside);
            let staged = self.staged().unwrap_or_default();
            for name in staged.iter().chain([&LOCK.into()]) {
                let _ = fs::remove_file(self.folder.join(name));
            }
            // On Windows a removed file may stay in its folder until it is closed.
            drop(self.lock.take());
            let _ = fs::remove_dir(&self.folder);
        }
    }
}

/// Some file systems cannot do this, and order their renames without it.
fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| sync(&folder));
}

fn lock(folder: &Path) -> io::Result<File> {
    let path = folder.join(LOCK);
    // Windows denies access to a removed lock until all the builds that waited have closed it.
    let mut retries = if cfg!(windows) { 50 } else { 0 };
    let mut options = File::options();
    options.write(true).create(true).truncate(false);
    loop {
        fs::create_dir_all(folder)?;
        let file = match options.open(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && !folder.exists() => continue,
            Err(_) if retries > 0 => {
                retries -= 1;
                std::thread::sleep(Duration::from_millis(20));
                continue;
            }
            file => file?,
        };
        // Where the file system has no locks, a build goes ahead without one.
        let _ = file.lock();
        // The build that held the lock has removed it, unless it was killed.
        if os::has_name(&file, &path)? {
            return Ok(file);
        }
    }
}

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::output(format!("cannot write database {}: {error}", path.display()))
}
