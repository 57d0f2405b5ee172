//! Measures how much of a file has been read, so that another thread can show progress.

use std::fs::File;
use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Counts bytes as they are stored, so it serves compressed files too.
#[derive(Clone, Debug, Default)]
pub struct Gauge {
    read: Arc<AtomicU64>,
    size: Option<u64>,
}

impl Gauge {
    pub(super) fn fit(file: File) -> (Self, impl Read + Send) {
        let regular = file.metadata().ok().filter(|found| found.is_file());
        let gauge = Self {
            read: Arc::default(),
            size: regular.map(|found| found.len()).filter(|&size| size > 0),
        };
        let read = gauge.read.clone();
        (gauge, Counted { file, read })
    }

    /// The share that has been read. It is None for a pipe, whose size is not known.
    pub fn share(&self) -> Option<f64> {
        Some(self.read.load(Relaxed) as f64 / self.size? as f64)
    }
}

struct Counted {
    file: File,
    read: Arc<AtomicU64>,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.read.fetch_add(count as u64, Relaxed);
        Ok(count)
    }
}
