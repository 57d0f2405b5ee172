//! How many threads a command gets.

use crate::command::Call;
use karlin_core::Result;

#[derive(clap::Args, Clone, Copy, Debug)]
pub struct Threads {
    /// Threads to use. The output does not depend on it. Default: every core that the job
    /// was given, or one when started under a BLAST+ name
    #[arg(long = "num_threads", value_name = "N", value_parser = karlin::settings::values::positive)]
    num_threads: Option<usize>,
}

impl Threads {
    /// Runs `work` with a rayon pool of the right size as the current one.
    pub fn install<T: Send>(
        self,
        call: &Call,
        work: impl FnOnce() -> Result<T> + Send,
    ) -> Result<T> {
        karlin::threads::with_threads(call.threads(self.num_threads), work)
    }
}
