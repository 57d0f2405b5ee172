//! `karlin merge`: the results of shards as one report.

use crate::command::Run;
use crate::flags::Reporting;
use crate::{Call, Command};
use karlin_core::Result;
use karlin_report::Shards;
use std::path::PathBuf;

pub const COMMAND: Command =
    Command::new::<Flags>("merge", "Join the results of -shard into one report")
        .examples(&["part1 part2 part3 -outfmt 6 -out hits.tsv"]);

#[derive(clap::Args)]
struct Flags {
    /// Every shard of one set of queries, in any order; then those of the next set, if any
    #[arg(value_name = "FILES", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    reporting: Reporting,
}

impl Run for Flags {
    fn run(self, call: &Call) -> Result<()> {
        let shards = Shards::open(&self.files)?;
        let mut report =
            self.reporting
                .of_stored(shards.origin.clone(), self.files.clone(), call)?;
        shards.merge(|findings| report.add(findings))?;
        report.finish()
    }
}
