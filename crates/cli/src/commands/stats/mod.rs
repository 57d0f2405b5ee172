//! `karlin stats`: the constants of a scoring scheme, and what they make of a score.

mod convert;
mod methods;
mod models;

use crate::answer::{Answer, write_all};
use crate::command::Run;
use crate::flags::{PlotFile, SchemeFlags, count_background, values};
use crate::progress::Bar;
use crate::threads::Threads;
use crate::{Call, Command};
use convert::Conversion;
use karlin_core::input::Source;
use karlin_core::{Error, Molecule, Record, Result};
use karlin_report::plot::score_histogram;
use karlin_search::Plan;
use karlin_stats::Frequencies;
use karlin_stats::simulate::StepCounter;
use methods::{Method, Study};
use std::path::PathBuf;
use std::sync::Arc;

pub const COMMAND: Command = Command::new::<Flags>(
    "stats",
    "Give lambda, K and H of a scoring scheme, and E-values of scores",
)
.examples(&[
    "-matrix BLOSUM62 -gapopen 14 -gapextend 2",
    "-score 60 -query_length 250 -subject_length 300 -dbsize 200000000",
    "first.fa second.fa",
]);

const NOT_FOR_MODELS: [&str; 14] = [
    "files",
    "reward",
    "penalty",
    "molecule",
    "ungapped",
    "background",
    "method",
    "pairs",
    "area",
    "repeats",
    "given",
    "query_length",
    "subject_length",
    "plot",
];

#[derive(clap::Args)]
#[command(rename_all = "snake_case")]
struct Flags {
    /// Two files of one sequence each: align them, and judge their score by shuffling them
    #[arg(value_name = "FILE", num_args = 2)]
    #[arg(conflicts_with_all = ["given", "query_length", "subject_length"])]
    files: Vec<PathBuf>,
    /// Fit the hybrid scores of each profile HMM of this HMMER3 file
    #[arg(long, value_name = "FILE", conflicts_with_all = NOT_FOR_MODELS)]
    #[arg(conflicts_with_all = ["in_pssm", "matrix", "gapopen", "gapextend"])]
    in_hmm: Option<PathBuf>,
    /// Fit the hybrid scores of this PSSM, a checkpoint of psiblast
    #[arg(long, value_name = "FILE", conflicts_with_all = NOT_FOR_MODELS)]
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
    #[arg(long, conflicts_with_all = ["gapopen", "gapextend"])]
    ungapped: bool,
    /// Count the letters of random sequences from this FASTA file. Default: those of a search
    #[arg(long, value_name = "FILE", conflicts_with = "files")]
    background: Option<PathBuf>,

    /// table (NCBI's), exact (formulas: without gaps, or for DNA whose gap letters cost half a
    /// mismatch), shuffle (a fit to random or shuffled pairs), island or importance (sampling).
    /// Default: as in a search
    #[arg(long, value_name = "NAME", value_enum, help_heading = "Method")]
    method: Option<Method>,
    /// The pairs that shuffle aligns. Default: 10000
    #[arg(long, value_name = "N", help_heading = "Method")]
    #[arg(value_parser = clap::value_parser!(u32).range(20..=100_000_000))]
    pairs: Option<u32>,
    /// The millions of cells in which island counts. Default: 2000
    #[arg(long, value_name = "N", help_heading = "Method")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000))]
    area: Option<u32>,
    /// The repeats of importance, each of 3000 pairs. Default: until lambda is good to 0.2%
    #[arg(long, value_name = "N", help_heading = "Method")]
    #[arg(value_parser = clap::value_parser!(u32).range(2..=10_000))]
    repeats: Option<u32>,
    /// The seed of the random numbers
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "Method")]
    seed: u64,
    #[command(flatten)]
    threads: Threads,

    /// The length of the query; shuffle draws 400 letters if there is none
    #[arg(long, value_name = "N", value_parser = values::positive, requires = "subject_length")]
    #[arg(help_heading = "A score")]
    query_length: Option<usize>,
    /// The length of the subject
    #[arg(long, value_name = "N", value_parser = values::positive, requires = "query_length")]
    #[arg(help_heading = "A score")]
    subject_length: Option<usize>,
    #[command(flatten, next_help_heading = "A score")]
    conversion: Conversion,
}

impl Run for Flags {
    fn run(self, call: &Call) -> Result<()> {
        self.threads
            .install(call, || self.answer(call))?
            .print(self.json, call)
    }
}

impl Flags {
    fn answer(&self, call: &Call) -> Result<Answer> {
        if let Some(path) = &self.in_hmm {
            let _bar = Bar::start(call, "simulating", || None);
            return models::of_hmms(path, self.seed);
        }
        if let Some(path) = &self.in_pssm {
            let options = self.scheme.resolve(Some(Molecule::Protein))?.options;
            return models::of_pssm(path, &Plan::new(options)?, self.seed);
        }
        let paths = || self.files.iter().chain(&self.background);
        let sources: Vec<Source> = paths().map(Source::open).collect::<Result<_>>()?;
        let chosen = self
            .scheme
            .resolve(sources.iter().find_map(Source::evident_molecule))?;
        let (molecule, forced) = (chosen.molecule, self.scheme.molecule.is_some());
        let (mut sequences, mut counted) = (Vec::new(), None);
        for (source, path) in sources.into_iter().zip(paths()) {
            match self.background {
                Some(_) => counted = Some(count_background(source, path, molecule, forced)?),
                None => sequences.push(only_record(source, molecule, forced)?.residues),
            }
        }
        let sequences: Option<[Vec<u8>; 2]> = sequences.try_into().ok();
        let given_lengths = self
            .query_length
            .zip(self.subject_length)
            .map(<[usize; 2]>::from);
        let lengths = sequences
            .as_ref()
            .map(|pair| pair.each_ref().map(Vec::len))
            .or(given_lengths);

        let inputs = self
            .scheme
            .inputs(&paths().map(PathBuf::as_path).collect::<Vec<_>>());
        let plot = self.plot.as_ref().map(|plot| plot.create(&inputs));
        let plot = plot.transpose()?;
        let steps = Arc::<StepCounter>::default();
        let study = Study {
            steps: steps.clone(),
            flags: self,
            background: counted.unwrap_or_else(|| Frequencies::standard(molecule)),
            chosen,
            sequences,
            lengths,
        };
        let mut answer = Answer::default();
        let _bar = Bar::start(call, "simulating", move || steps.share());
        let (law, own_score) = study.run(&mut answer)?;
        if let Some(background) = counted {
            answer.number(
                "background_entropy",
                "background entropy (bits a letter)",
                background.entropy_bits(),
            );
            let share =
                |(code, share): (usize, f64)| (char::from(molecule.letter(code as u8)), share);
            answer.field(
                "background",
                background
                    .present()
                    .map(share)
                    .collect::<serde_json::Value>(),
            );
        }
        let is_drawn = matches!(law.edges, convert::Edges::Fitted(_));
        if given_lengths.is_some() && !is_drawn && !self.conversion.is_asked() {
            return Err(Error::input(
                "-query_length and -subject_length need -score, -bits, -evalue or -pvalue",
            ));
        }
        self.conversion
            .tell(&law, own_score, lengths, &mut answer)?;
        if let (Some(file), convert::Edges::Fitted(fit)) = (plot, &law.edges) {
            write_all(file, &score_histogram(fit, own_score, &study.scheme()))?;
        }
        Ok(answer)
    }
}

fn only_record(source: Source, molecule: Molecule, forced: bool) -> Result<Record> {
    let mut reader = source.read(molecule, forced)?;
    let cause = match (reader.next().transpose()?, reader.next().transpose()?) {
        (Some(record), None) if !record.residues.is_empty() => return Ok(record),
        (_, None) => "no letters",
        _ => "more than one sequence; karlin align judges many pairs",
    };
    Err(Error::input(format!("{} has {cause}", reader.name())))
}
