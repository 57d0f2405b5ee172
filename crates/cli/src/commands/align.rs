//! `karlin align`: the exact alignment of every pair of records from two files.

use crate::command::{Call, Command, Run};
use crate::flags::{SchemeFlags, Threads, choice, files_or_letters, request};
use karlin::align::{Aligner, Mode, Outcome};
use karlin::output::{self, PlotFile, write_all, write_error};
use karlin::settings::values;
use karlin::{Result, Strand};
use karlin_core::Record;
use karlin_report::{Format, Layout, LiveReport};
use serde_json::json;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

pub const COMMAND: Command = Command::new::<Flags>(
    "align",
    "Align every pair of sequences from two files, exactly",
)
.examples(&[
    "one.fa other.fa",
    "HEAGAWGHEE PAWHEAE",
    "one.fa other.fa -mode global -gapopen 10 -gapextend 2 -json",
    "proteins.fa proteins.fa -outfmt '6 qseqid sseqid score'",
]);

const JSON_VERSION: u32 = 1;

/// Takes each query with its outcomes.
type Sink<'a> = &'a mut dyn FnMut(Record, Vec<Outcome>) -> Result<()>;

#[derive(clap::Args)]
#[command(rename_all = "snake_case")]
struct Flags {
    /// A file of queries, or the letters of one; - is standard input
    #[arg(value_name = "A")]
    queries: PathBuf,
    /// The same for the subjects, which are held in memory
    #[arg(value_name = "B")]
    subjects: PathBuf,
    /// local takes the best part of each sequence, and global all of both. semiglobal is global
    /// with free gaps at the ends. hybrid is local, but sums all the paths to each end
    #[arg(long, value_name = "MODE", default_value = "local", value_parser = choice(&Mode::ALL))]
    mode: Mode,
    /// The strands of a DNA query to try, of which the better counts: both (the default), plus or minus
    #[arg(long, value_name = "STRAND", value_parser = values::strand)]
    strand: Option<Strand>,
    /// Read the files as the chosen molecule, whatever they look like
    #[arg(long)]
    force_molecule: bool,
    #[command(flatten)]
    scheme: SchemeFlags,
    /// Allow no gaps
    #[arg(long)]
    ungapped: bool,

    /// Where to write. A file appears only once it is whole
    #[arg(long, value_name = "FILE", default_value = "-")]
    #[arg(help_heading = "Output")]
    out: PathBuf,
    /// Write one of the formats of a search; see karlin blastp -help
    #[arg(long, value_name = "FORMAT")]
    #[arg(conflicts_with_all = ["json", "score_only", "posterior", "show_matrix", "ties"])]
    outfmt: Option<Format>,
    /// Write JSON
    #[arg(long)]
    json: bool,
    /// Leave out the alignments, which is several times faster
    #[arg(long)]
    score_only: bool,
    /// Add the chance that each column is right, and the likelihood ratio of all alignments
    #[arg(long)]
    posterior: bool,
    /// Add the filled matrix and the path through it, for up to 200 letters a side
    #[arg(long)]
    show_matrix: bool,
    /// List up to 100 alignments that tie for best, for up to 2,000 letters a side
    #[arg(long)]
    ties: bool,
    /// Draw the highest-scoring pair: a dot plot, with the running score under it
    #[arg(long, value_name = "FILE")]
    plot: Option<PlotFile>,

    /// The seed of the simulation behind hybrid E-values
    #[arg(long, value_name = "N", help_heading = "Running")]
    seed: Option<u64>,
    #[command(flatten)]
    threads: Threads,
}

impl Run for Flags {
    fn run(self, call: &Call) -> Result<()> {
        self.threads.install(call, || self.align(call))
    }
}

impl Flags {
    fn align(&self, call: &Call) -> Result<()> {
        let score_only = match &self.outfmt {
            Some(Format::Table(table)) => !table.needs_path() && self.plot.is_none(),
            _ => self.score_only,
        };
        let request = request!(align from self: force_molecule mode strand ungapped posterior show_matrix
            ties seed, score_only = score_only, plot = self.plot.is_some(),
            always_evalue = self.outfmt.is_some());
        let inputs = files_or_letters([&self.queries, &self.subjects]);
        let files = request.files(&inputs);
        let (aligner, queries) = request.open(inputs, &call.watch)?;
        let others = [&files[..], std::slice::from_ref(&self.out)].concat();
        let plot = (self.plot.as_ref().map(|plot| plot.create(&others))).transpose()?;

        let aligner = Arc::new(aligner);
        let (watched, mut svg) = (aligner.clone(), None);
        let run = |sink: Sink| {
            call.watch.begin("aligning", move || watched.share());
            let aside = |query, outcomes| call.watch.writing(&self.out, || sink(query, outcomes));
            svg = aligner.run(queries, aside)?;
            call.console.end_bar();
            Ok(())
        };
        match &self.outfmt {
            Some(format) => self.report(format, &aligner, files, run, call)?,
            None => self.describe(&aligner, &files, run)?,
        }
        (plot.zip(svg)).map_or(Ok(()), |(file, svg)| write_all(file, &svg))
    }

    /// Writes the results as text, or as one JSON document with a line for each pair.
    fn describe(
        &self,
        aligner: &Aligner,
        files: &[PathBuf],
        run: impl FnOnce(Sink) -> Result<()>,
    ) -> Result<()> {
        let mut output = output::create(&self.out, files)?;
        let mut opening = aligner.description() + "\n";
        if self.json {
            let (scheme, mode) = (aligner.scheme(), self.mode.name());
            let gaps = (!self.ungapped).then_some(scheme.gaps);
            let (open, extend) = gaps.map(|gaps| (gaps.open, gaps.extend)).unzip();
            let scheme = json!({"scores": scheme.name(), "gapopen": open, "gapextend": extend});
            opening = format!(
                "{{\"version\":{JSON_VERSION},\"mode\":\"{mode}\",\"scheme\":{scheme},\"alignments\":[\n"
            );
        }
        output.write_all(opening.as_bytes()).map_err(write_error)?;
        let mut separator = "";
        run(&mut |query, outcomes| {
            let written = aligner.pairs(&query, &outcomes).try_for_each(|pair| {
                if !self.json {
                    return write!(output, "{pair}");
                }
                output.write_all(std::mem::replace(&mut separator, ",\n").as_bytes())?;
                Ok(serde_json::to_writer(&mut output, &pair)?)
            });
            written.map_err(write_error)
        })?;
        write_all(output, if self.json { "\n]}\n" } else { "" })
    }

    /// Writes the results as those of a search, with every subject in its order.
    fn report(
        &self,
        format: &Format,
        aligner: &Aligner,
        files: Vec<PathBuf>,
        run: impl FnOnce(Sink) -> Result<()>,
        call: &Call,
    ) -> Result<()> {
        let (database, mut origin) = aligner.as_search(self.subjects.display().to_string())?;
        origin.command_line = call.command_line();
        let layout = Layout::whole(format.usual_line_length());
        let mut report =
            LiveReport::create(format.clone(), layout, origin, &database, &self.out, files)?;
        run(&mut |query, outcomes| report.add(aligner.query_result(query, outcomes)))?;
        report.finish()
    }
}
