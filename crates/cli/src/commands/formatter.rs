//! `blast_formatter`: an archive in any other format.

use crate::command::{Refusal, Run};
use crate::flags::Reporting;
use crate::threads::Threads;
use crate::{Call, Command};
use karlin_core::Result;
use karlin_report::Archive;
use std::path::PathBuf;

pub const COMMAND: Command = Command::new::<Flags>(
    "blast_formatter",
    "Turn an archive (-outfmt 11) into any other format",
)
.blast_title("Stand-alone BLAST formatter client, version")
.examples(&["-archive search.archive -outfmt '6 std stitle' -out hits.tsv"])
.refusing(&[Refusal {
    flags: &["rid"],
    advice: "karlin never uses the network; BLAST+'s blast_formatter fetches results from NCBI",
}]);

#[derive(clap::Args)]
struct Flags {
    /// What a search wrote with -outfmt 11; - is standard input
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    archive: PathBuf,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten, next_help_heading = "Running")]
    threads: Threads,
}

impl Run for Flags {
    fn run(self, call: &Call) -> Result<()> {
        self.threads.install(call, || self.format(call))
    }
}

impl Flags {
    fn format(self, call: &Call) -> Result<()> {
        let (origin, mut archive) = Archive::open(&self.archive)?;
        let mut report = self.reporting.of_stored(origin, vec![self.archive], call)?;
        while let Some(findings) = archive.next_findings()? {
            report.add(findings)?;
        }
        report.finish()
    }
}
