//! How many threads a command gets.

use crate::Call;
use karlin_core::{Error, ErrorKind, Result};

/// Threads beyond this many a core only cost memory.
const MOST_PER_CORE: usize = 4;

#[derive(clap::Args, Clone, Copy, Debug)]
pub struct Threads {
    /// Threads to use. The output does not depend on it. Default: every core that the job
    /// was given, or one when started under a BLAST+ name
    #[arg(long = "num_threads", value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    num_threads: Option<u32>,
}

impl Threads {
    /// Runs `work` with a rayon pool of the right size as the current one.
    pub fn install<T: Send>(
        self,
        call: &Call,
        work: impl FnOnce() -> Result<T> + Send,
    ) -> Result<T> {
        let count = match self.num_threads {
            Some(1) => 1,
            Some(asked) => (asked as usize).min(MOST_PER_CORE * cores()),
            // Wrappers of BLAST+ run many at once.
            None if call.under_blast_name => 1,
            None => cores().min(scheduler_share().unwrap_or(usize::MAX)),
        };
        let mut builder = rayon::ThreadPoolBuilder::new().num_threads(count);
        if cfg!(debug_assertions) {
            // Unoptimised, as in the debug build of a program that uses the library, a kernel
            // has a frame of megabytes.
            builder = builder.stack_size(64 << 20);
        }
        let pool = builder.build();
        let refused = |cause| {
            let message = format!("cannot start {count} threads: {cause}; lower -num_threads");
            Error::new(ErrorKind::Memory, message)
        };
        pool.map_err(refused)?.install(work)
    }
}

/// The cores that affinity and cgroup limits leave.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The cores that Slurm or Grid Engine granted.
fn scheduler_share() -> Option<usize> {
    let share = |name| std::env::var(name).ok()?.trim().parse().ok();
    let shares = ["SLURM_CPUS_PER_TASK", "NSLOTS"].into_iter();
    shares.filter_map(share).find(|&cores| cores > 0)
}
