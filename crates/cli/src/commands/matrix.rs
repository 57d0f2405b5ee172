//! `karlin matrix`: builds a log-odds matrix, or tells what one implies.

use crate::command::{Call, Command, Run};
use crate::flags::{SchemeFlags, request};
use karlin::output::{self, write_all};
use karlin::settings::values;
use karlin::{Result, Share};
use std::path::PathBuf;

pub const COMMAND: Command = Command::new::<Flags>(
    "matrix",
    "Build a substitution matrix, or tell what one implies",
)
.examples(&[
    "-pam 120 -out pam120.txt",
    "-blosum 62 family1.sto family2.afa -pseudocount 1",
    "-identity 95",
    "-matrix BLOSUM62 -implied",
]);

#[derive(clap::Args)]
#[command(rename_all = "snake_case")]
struct Flags {
    /// For -blosum: alignments, as aligned FASTA, Clustal or Stockholm
    #[arg(value_name = "FILE")]
    alignments: Vec<PathBuf>,
    /// Write here; - is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    out: PathBuf,
    /// Write the pair frequencies that the scores imply, in place of the scores
    #[arg(long, conflicts_with = "json")]
    implied: bool,
    /// Write JSON, with both
    #[arg(long)]
    json: bool,

    /// Build Dayhoff's matrix for this many mutations in 100 amino acids
    #[arg(long, value_name = "N", help_heading = "Building")]
    pam: Option<u32>,
    /// Count pairs in the gap-free columns of the alignments; rows this identical weigh as one
    #[arg(long, value_name = "PERCENT")]
    blosum: Option<Share>,
    /// Build a DNA matrix for alignments of this identity
    #[arg(long, value_name = "PERCENT")]
    identity: Option<Share>,
    /// Build from a table of pair counts or frequencies, whole or its lower triangle
    #[arg(long, value_name = "FILE")]
    frequencies: Option<PathBuf>,
    /// The units of score to a bit. Default: 2, or 3 for distant relatives
    #[arg(long, value_name = "X", value_parser = values::above_zero)]
    units: Option<f64>,
    /// Add this to the count of every pair
    #[arg(long, value_name = "X", value_parser = values::above_zero)]
    pseudocount: Option<f64>,
    /// The lowest score, which pairs that never occur get too
    #[arg(long, value_name = "N")]
    floor: Option<i32>,

    #[command(flatten)]
    scheme: SchemeFlags,
    /// Judge the matrix against the letters of this FASTA file. Default: those of a search
    #[arg(long, value_name = "FILE")]
    background: Option<PathBuf>,
}

impl Run for Flags {
    fn run(self, call: &Call) -> Result<()> {
        let request = request!(matrix from self: alignments pam blosum identity frequencies units
            pseudocount floor background);
        let found = request.run(&call.watch)?;
        let text = match self.json {
            true => format!("{:#}\n", found.answer().fields()),
            false => found.text(self.implied),
        };
        write_all(output::create(&self.out, &request.files())?, &text)
    }
}
