//! `karlin seeds`: what a seed rule misses, and what it costs.

use crate::command::{Call, Command, Run};
use crate::flags::{SchemeFlags, Threads, request, simulate};
use karlin::output::PlotFile;
use karlin::settings::values;
use karlin::{Result, Share};

pub const COMMAND: Command = Command::new::<Flags>(
    "seeds",
    "Give the chance that seeding misses an alignment, and its work",
)
.examples(&[
    "-threshold 13 -score 50",
    "-molecule nucl -word_size 28 -length 100 -identity 90",
    "-evalue 0.001 -query_length 250 -dbsize 200000000 -miss_rate 0.01",
    "-task blastx-rapid -length 50 -identity 60",
    "-word PQG",
]);

#[derive(clap::Args)]
#[command(rename_all = "snake_case")]
struct Flags {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Draw the share of alignments that is missed against their score
    #[arg(long, value_name = "FILE")]
    plot: Option<PlotFile>,
    /// The seed of the random numbers
    #[arg(long, value_name = "N", default_value = "1")]
    seed: Option<u64>,
    #[command(flatten)]
    threads: Threads,

    /// The letters of a word: 2 to 7 in protein, 4 to 100 in DNA. Default: as in a search
    #[arg(long, value_name = "N", value_parser = values::positive, help_heading = "Seeds")]
    word_size: Option<usize>,
    /// The least score of two protein words that hit. Default: as in blastp
    #[arg(long, value_name = "X", value_parser = values::above_zero)]
    threshold: Option<f64>,
    /// Ask for a second hit within this distance on the diagonal. Default: one hit is enough
    #[arg(long, value_name = "N", value_parser = values::count)]
    window_size: Option<usize>,
    /// Let equal protein words hit only if they reach the threshold, as in the papers
    #[arg(long)]
    threshold_only: bool,
    /// Choose the cheapest word size and threshold that miss no more than this share
    #[arg(long, value_name = "P", value_parser = values::chance)]
    miss_rate: Option<f64>,
    /// Take the spaced words of blastp-rapid or blastx-rapid
    #[arg(long, value_name = "NAME")]
    task: Option<String>,
    /// List the words that this one hits
    #[arg(long, value_name = "LETTERS")]
    word: Option<String>,

    /// Its raw score
    #[arg(long, value_name = "N", help_heading = "The alignment")]
    score: Option<i32>,
    /// Its E-value, which the gap costs and the next two flags turn into a score
    #[arg(long, value_name = "X", value_parser = values::above_zero)]
    evalue: Option<f64>,
    /// The length of the query
    #[arg(long, value_name = "N", value_parser = values::positive)]
    query_length: Option<usize>,
    /// The letters in the database
    #[arg(long, value_name = "N", value_parser = values::positive)]
    dbsize: Option<usize>,
    /// Its length in pairs. Default: 30, 50 and 100, if there is no score
    #[arg(long, value_name = "N", value_parser = values::positive)]
    length: Option<usize>,
    /// Its percent identity. Default: the one that the scores imply
    #[arg(long, value_name = "PERCENT")]
    identity: Option<Share>,

    #[command(flatten)]
    scheme: SchemeFlags,
}

impl Run for Flags {
    fn run(self, call: &Call) -> Result<()> {
        let request = request!(seeds from self: seed task word_size threshold window_size threshold_only
            miss_rate word score evalue query_length dbsize length identity,
            plot = self.plot.is_some());
        let files = (self.plot, request.files());
        simulate(call, (self.threads, self.json), files, |watch| {
            request.run(watch).map(|found| (found.answer(), found.plot))
        })
    }
}
