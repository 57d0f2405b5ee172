//! A file that is written out of sight, and given its name once it is whole.
//!
//! If a file of that name exists, a script may hold it open, or it may have other names. So the
//! result is copied into that same file. While the copy runs, the finished draft stands under the
//! name, and so a kill never leaves half a result there. Windows cannot move a file that is open,
//! so there the copy is made only if the file is open or has other names, and nothing stands in.

use crate::os;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use tempfile::{NamedTempFile, TempPath};

pub struct Draft {
    pub file: File,
    /// Where it can, the draft has no name, so that not even a kill leaves it behind.
    hidden_name: Option<TempPath>,
    target: PathBuf,
}

impl Draft {
    pub fn new(target: PathBuf) -> io::Result<Self> {
        if !super::is_file_name(&target) {
            return Err(io::Error::other("this is not the name of a file"));
        }
        let existing = open_existing(&target)?.map(|file| file.metadata());
        let existing = existing.transpose()?;
        // The files that `tempfile` creates are private, and this one gets the usual mode.
        #[cfg(unix)]
        let create = |path: &Path| File::create_new(path);
        #[cfg(windows)]
        let create = os::create_fleeting;
        let (file, hidden_name) = match unnamed_in(folder_of(&target)) {
            Some(file) => (file, None),
            None => match hidden_beside(&target, create).map(NamedTempFile::into_parts) {
                Ok((file, name)) => (file, Some(name)),
                // Job runners hand out a writable file in a folder that is not.
                Err(_) if existing.is_some() => (tempfile::tempfile()?, None),
                Err(error) => return Err(error),
            },
        };
        if let Some(existing) = existing {
            // Some file systems have no permissions to set.
            let _ = file.set_permissions(existing.permissions());
        }
        Ok(Self {
            file,
            hidden_name,
            target,
        })
    }

    pub fn commit(mut self) -> io::Result<()> {
        os::sync(&self.file)?;
        match open_existing(&self.target)? {
            Some(old) => self.replace(old),
            None => self.take_name(),
        }
    }

    #[cfg(windows)]
    fn replace(&mut self, old: File) -> io::Result<()> {
        let has_one_name = os::has_one_name(&old);
        drop(old);
        if has_one_name && let Some(name) = self.hidden_name.take() {
            os::keep(&self.file);
            // Unlike `fs::rename`, this fails if any program has the old file open.
            match name.persist(&self.target) {
                Ok(()) => return Ok(()),
                Err(failure) => self.hidden_name = Some(failure.path),
            }
        }
        let mut old = OpenOptions::new().write(true).open(&self.target)?;
        copy_over(&mut self.file, &mut old)
    }

    #[cfg(unix)]
    fn replace(&mut self, mut old: File) -> io::Result<()> {
        use std::os::unix::fs::MetadataExt;
        // In a shared folder, a link to another user's file could not be removed again.
        let is_ours = old.metadata()?.uid() == self.file.metadata()?.uid();
        let link = || hidden_beside(&self.target, |path| fs::hard_link(&self.target, path)).ok();
        match is_ours.then(link).flatten() {
            Some(aside) if self.take_name().is_ok() => {
                copy_over(&mut self.file, &mut old).map_err(|cause| {
                    let lack = "the result is whole, but a program that held the file open does not see it";
                    io::Error::new(cause.kind(), format!("{lack}: {cause}"))
                })?;
                Ok(aside.into_temp_path().persist(&self.target)?)
            }
            // The folder is read-only, the file is mounted by itself, or there are no hard links.
            _ => copy_over(&mut self.file, &mut old),
        }
    }

    fn take_name(&mut self) -> io::Result<()> {
        let mut name = match self.hidden_name.take() {
            Some(name) => name,
            None => {
                hidden_beside(&self.target, |path| give_name(&self.file, path))?.into_temp_path()
            }
        };
        #[cfg(windows)]
        os::keep(&self.file);
        // `persist` cannot take the long paths of Windows.
        fs::rename(&name, &self.target)?;
        name.disable_cleanup(true);
        Ok(())
    }
}

fn open_existing(path: &Path) -> io::Result<Option<File>> {
    match OpenOptions::new().write(true).open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        file => file.map(Some),
    }
}

/// The part that needs new room is copied first, so that a full disk leaves `old` as it was.
/// A later failure leaves it empty, and never half written.
fn copy_over(draft: &mut File, old: &mut File) -> io::Result<()> {
    let (length, old_length) = (draft.metadata()?.len(), old.metadata()?.len());
    let shared = length.min(old_length);
    for (start, end, length_on_failure) in [(shared, length, old_length), (0, shared, 0)] {
        let mut copy = || {
            draft.seek(SeekFrom::Start(start))?;
            old.seek(SeekFrom::Start(start))?;
            io::copy(&mut draft.take(end - start), old)?;
            os::sync(old)
        };
        if start < end
            && let Err(cause) = copy()
        {
            old.set_len(length_on_failure)?;
            return Err(cause);
        }
    }
    old.set_len(length)
}

fn folder_of(file: &Path) -> &Path {
    let folder = file.parent().filter(|folder| *folder != Path::new(""));
    folder.unwrap_or(Path::new("."))
}

fn hidden_beside<T>(
    target: &Path,
    create: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<NamedTempFile<T>> {
    let mut builder = tempfile::Builder::new();
    builder
        .prefix(".karlin-")
        .suffix(".part")
        .make_in(folder_of(target), create)
}

#[cfg(target_os = "linux")]
fn descriptor_path(file: &File) -> PathBuf {
    use std::os::fd::AsRawFd;
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

#[cfg(target_os = "linux")]
pub fn unnamed_in(folder: &Path) -> Option<File> {
    use rustix::fs::{Mode, OFlags, open};
    let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
    let file = File::from(open(folder, flags, Mode::from_raw_mode(0o666)).ok()?);
    descriptor_path(&file).exists().then_some(file)
}

#[cfg(target_os = "linux")]
fn give_name(file: &File, path: &Path) -> io::Result<()> {
    use rustix::fs::{AtFlags, CWD, linkat};
    Ok(linkat(
        CWD,
        descriptor_path(file),
        CWD,
        path,
        AtFlags::SYMLINK_FOLLOW,
    )?)
}

#[cfg(not(target_os = "linux"))]
pub fn unnamed_in(_folder: &Path) -> Option<File> {
    None
}

#[cfg(not(target_os = "linux"))]
fn give_name(_file: &File, _path: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
