//! `karlin stats`: the constants of a scoring scheme, and what they make of a score.

use crate::command::{Call, Command, Run};
use crate::flags::{SchemeFlags, Threads, choice, files_or_letters, request, simulate};
use karlin::Result;
use karlin::output::PlotFile;
use karlin::settings::values;
use karlin::stats::Method;
use std::path::PathBuf;

pub const COMMAND: Command = Command::new::<Flags>(
    "stats",
    "Give lambda, K and H of a scoring scheme, and E-values of scores",
)
.examples(&[
    "-matrix BLOSUM62 -gapopen 14 -gapextend 2",
    "-score 60 -query_length 250 -subject_length 300 -dbsize 2e8",
    "-evalue 1e-3 -query_length 250 -db swissprot",
    "first.fa second.fa",
]);

#[derive(clap::Args)]
#[command(rename_all = "snake_case")]
struct Flags {
    /// Two files of one sequence each, or their letters: align them, and judge their score by shuffling them
    #[arg(value_name = "FILE", num_args = 2)]
    files: Vec<PathBuf>,
    /// Fit the hybrid scores of each profile HMM of this HMMER3 file
    #[arg(long, value_name = "FILE")]
    in_hmm: Option<PathBuf>,
    /// Fit the hybrid scores of this PSSM, a checkpoint of psiblast
    #[arg(long, value_name = "FILE")]
    in_pssm: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Draw the scores of -method shuffle, which it implies, with their Gumbel fit
    #[arg(long, value_name = "FILE")]
    plot: Option<PlotFile>,
    #[command(flatten)]
    scheme: SchemeFlags,
    /// Allow no gaps
    #[arg(long)]
    ungapped: bool,
    /// Count the letters of random sequences from this FASTA file. Default: those of a search
    #[arg(long, value_name = "FILE")]
    background: Option<PathBuf>,

    /// table (NCBI's), exact (formulas: without gaps, or for DNA whose gap letters cost half a
    /// mismatch), shuffle (a fit to random or shuffled pairs), island or importance (sampling).
    /// Default: as in a search
    #[arg(long, value_name = "NAME", value_parser = choice(&Method::ALL), help_heading = "Method")]
    method: Option<Method>,
    /// The pairs that shuffle aligns. Default: 10000
    #[arg(long, value_name = "N")]
    pairs: Option<u32>,
    /// The millions of cells in which island counts. Default: 2000
    #[arg(long, value_name = "N")]
    area: Option<u32>,
    /// The repeats of importance, each of 3000 pairs. Default: until lambda is good to 0.2%
    #[arg(long, value_name = "N")]
    repeats: Option<u32>,
    /// The seed of the random numbers
    #[arg(long, value_name = "N", default_value = "1")]
    seed: Option<u64>,
    #[command(flatten)]
    threads: Threads,

    /// The length of the query; shuffle draws 400 letters if there is none
    #[arg(long, value_name = "N", value_parser = values::size)]
    #[arg(help_heading = "A score")]
    query_length: Option<usize>,
    /// The length of the subject. Default: the mean of -db; with -dbsize, all of it for DNA and 350
    /// for protein; or else the query's
    #[arg(long, value_name = "N", value_parser = values::size)]
    subject_length: Option<usize>,
    /// A raw score, to turn into bits, E and P
    #[arg(long, value_name = "X", value_parser = values::above_zero)]
    score: Option<f64>,
    /// The same for a bit score
    #[arg(long, value_name = "X", value_parser = values::above_zero)]
    bits: Option<f64>,
    /// An E-value, to turn into P, or with the lengths into the least score that reaches it
    #[arg(long, value_name = "X", value_parser = values::above_zero)]
    evalue: Option<f64>,
    /// The same for a P-value
    #[arg(long, value_name = "P", value_parser = values::chance)]
    pvalue: Option<f64>,
    /// The letters in the whole database. Default: those of the subject
    #[arg(long, value_name = "N", value_parser = values::size)]
    dbsize: Option<usize>,
    /// Take those letters, and the molecule, from this database or file
    #[arg(long, value_name = "NAME")]
    db: Option<String>,
    /// Also give the chance of this many such hits
    #[arg(long, value_name = "N")]
    hits: Option<u32>,
}

impl Run for Flags {
    fn run(self, call: &Call) -> Result<()> {
        let pair = <[_; 2]>::try_from(self.files).ok();
        let request = request!(stats from self: in_hmm in_pssm ungapped background method pairs area
            repeats seed query_length subject_length score bits evalue pvalue dbsize db hits,
            pair = pair.map(|pair| files_or_letters(pair.each_ref())), plot = self.plot.is_some());
        let files = (self.plot, request.files());
        simulate(call, (self.threads, self.json), files, |watch| {
            Ok(request.run(watch)?.render())
        })
    }
}
