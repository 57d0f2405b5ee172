//! `karlin train`: scores that suit two sets of sequences, fitted to what a search finds.

use crate::command::{Call, Command, Run};
use crate::flags::{SchemeFlags, Threads, request};
use karlin::output::{self, write_all};
use karlin::settings::values;
use karlin::{Input, Result};
use std::path::PathBuf;

pub const COMMAND: Command = Command::new::<Flags>(
    "train",
    "Fit substitution and gap scores to unaligned sequences",
)
.examples(&[
    "reads.fa genome.fa -out scheme.txt",
    "proteins.fa others.fa -symmetric -json",
]);

#[derive(clap::Args)]
#[command(rename_all = "snake_case")]
struct Flags {
    /// The queries, in FASTA or FASTQ; - is standard input
    #[arg(value_name = "QUERY")]
    queries: PathBuf,
    /// The sequences that they are related to
    #[arg(value_name = "SUBJECTS")]
    subjects: PathBuf,
    /// Read the files as the chosen molecule, whatever they look like
    #[arg(long)]
    force_molecule: bool,
    /// Train on this many letters of the queries, taken evenly from all of them
    #[arg(long, value_name = "N", default_value = "1000000", value_parser = values::positive)]
    sample: Option<usize>,
    /// Train on alignments with at most this E-value
    #[arg(long, value_name = "E", default_value = "1e-5")]
    evalue: Option<f64>,
    /// Give a pair of amino acids the same score in either order
    #[arg(long)]
    symmetric: bool,
    /// Score units per bit, from 1 to 50. Default: 2 for proteins and 3 for DNA
    #[arg(long, value_name = "N")]
    scale: Option<u8>,
    #[command(flatten)]
    scheme: SchemeFlags,
    /// Where to write the scheme, which -matrix reads
    #[arg(long, value_name = "FILE", default_value = "-")]
    #[arg(help_heading = "Output")]
    out: PathBuf,
    /// Write JSON instead
    #[arg(long)]
    json: bool,
    #[command(flatten, next_help_heading = "Running")]
    threads: Threads,
}

impl Run for Flags {
    fn run(self, call: &Call) -> Result<()> {
        let request = request!(train from self: force_molecule sample evalue symmetric scale);
        let inputs = [self.queries, self.subjects].map(Input::Path);
        let output = output::create(&self.out, &request.files(&inputs))?;
        let trained = (self.threads).install(call, || request.run(inputs, &call.watch))?;
        match self.json {
            true => write_all(output, &format!("{}\n", trained.fields())),
            false => write_all(output, &trained.text()),
        }
    }
}
