//! A file that is written out of sight, and then put in place in one step.

use std::fs::{File, OpenOptions};
use std::io::{self, Seek};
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
        if target.as_os_str().is_empty() || target.as_os_str().as_encoded_bytes().ends_with(b"/") {
            return Err(io::Error::other("this is not the name of a file"));
        }
        // Renaming would replace even a file that the user may not write to.
        let existing = match OpenOptions::new().write(true).open(&target) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            file => Some(file?.metadata()?),
        };
        // Unlike `tempfile`'s own, such a file has the usual mode.
        let create = |path: &Path| File::create_new(path);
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
        // A network file system may report a full disk no sooner than this.
        self.file.sync_data()?;
        let name = self.hidden_name.take();
        let link = || hidden_beside(&self.target, |path| give_name(&self.file, path));
        let name = name.map_or_else(|| link().map(NamedTempFile::into_temp_path), Ok);
        match name.and_then(|name| Ok(name.persist(&self.target)?)) {
            // A file in a read-only folder, or mounted by itself, can be filled but not replaced.
            Err(error) if cannot_be_replaced(&error) && self.target.is_file() => {
                self.file.rewind()?;
                io::copy(&mut self.file, &mut File::create(&self.target)?).map(drop)
            }
            outcome => outcome,
        }
    }
}

fn cannot_be_replaced(error: &io::Error) -> bool {
    use io::ErrorKind::*;
    matches!(
        error.kind(),
        PermissionDenied | ReadOnlyFilesystem | ResourceBusy | CrossesDevices | Unsupported
    )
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
