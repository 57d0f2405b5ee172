//! Linux and macOS.

use super::FileId;
use rustix::io::Errno;
use rustix::process::{Resource, getpgrp, getrlimit};
use rustix::time::{ClockId, clock_gettime};
use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// What stands between the folders of `PATH` and `BLASTDB`.
pub const LIST_SEPARATOR: char = ':';

/// The file that a path leads to, through any links.
pub fn file_id(path: &Path) -> Option<FileId> {
    let file = fs::metadata(path).ok()?;
    let (device, number) = (file.dev(), file.ino());
    Some(FileId { device, number })
}

/// The file behind standard input.
pub fn stdin_id() -> Option<FileId> {
    file_id("/dev/stdin".as_ref())
}

/// Whether an open file still has this name.
pub fn has_name(file: &File, path: &Path) -> io::Result<bool> {
    let held = file.metadata()?.ino();
    Ok(fs::metadata(path).is_ok_and(|present| present.ino() == held))
}

/// A number that tends to change when another file takes this one's name.
pub fn generation(file: &Metadata) -> u64 {
    file.ino()
}

/// Whether this names a pipe or a device, and so neither a regular file nor a folder.
pub fn is_device(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// The absolute path without links, as other programs spell it.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path)
}

/// Waits until a file is stored. A network file system may report a full disk no sooner than this.
pub fn sync(file: &File) -> io::Result<()> {
    // On macOS `File::sync_data` asks for a flush of the drive, which SMB and FUSE mounts refuse.
    let unsupported = [Errno::INVAL, Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOSYS];
    match rustix::io::retry_on_intr(|| rustix::fs::fsync(file)) {
        Err(cause) if !unsupported.contains(&cause) => Err(cause.into()),
        _ => Ok(()),
    }
}

/// The most memory that the system lets a process fill beside files of `mapped_bytes`.
pub fn memory_limit(mapped_bytes: u64) -> Option<u64> {
    // Grid Engine limits addresses, of which stacks and the allocator take many that they never fill.
    let addresses = getrlimit(Resource::As).current;
    let usable = addresses.map(|limit| limit.saturating_sub(mapped_bytes) / 2);
    installed_memory().into_iter().chain(usable).min()
}

/// `rustix` has no call for this on macOS.
fn installed_memory() -> Option<u64> {
    #[allow(unsafe_code)]
    // SAFETY: sysconf only reads a setting.
    let setting = |name| u64::try_from(unsafe { libc::sysconf(name) }).ok();
    setting(libc::_SC_PHYS_PAGES)?.checked_mul(setting(libc::_SC_PAGESIZE)?)
}

/// The time that all threads of the process have worked.
pub fn processor_seconds() -> f64 {
    let time = clock_gettime(ClockId::ProcessCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

/// Whether the terminal behind standard error belongs to another job, such as the shell's prompt.
pub fn is_in_background() -> bool {
    rustix::termios::tcgetpgrp(io::stderr()).is_ok_and(|owner| owner != getpgrp())
}

/// Has the terminal behind standard output obey escape sequences, and says whether it does.
pub fn enable_escapes() -> bool {
    true
}

/// Whether standard output is a pipe that its reader has left, and no signal ends the process for it.
pub fn has_lost_reader() -> bool {
    false
}

/// Runs `work` with as much stack as the main thread has on Unix.
pub fn with_full_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    work()
}
