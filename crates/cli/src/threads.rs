//! How many threads a command gets.

use crate::Call;
use karlin_core::Result;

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
        // Wrappers of BLAST+ run many at once.
        let usual = call.under_blast_name.then_some(1);
        let count = self.num_threads.map(|count| count as usize).or(usual);
        karlin::threads::with_threads(count, work)
    }
}
