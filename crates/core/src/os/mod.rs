//! What differs between Unix and Windows. Both halves offer the same functions, which `unix.rs`
//! describes.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use system::*;

/// Equal for all the names of one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileId {
    device: u64,
    number: u64,
}

/// Whether this is a file that can be read twice.
pub fn is_regular_file(path: &std::path::Path) -> bool {
    !is_device(path) && path.is_file()
}
