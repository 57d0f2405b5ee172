//! `karlin align`: the exact alignment of every pair of records from two files.

mod json;
mod judge;
mod pairs;
mod picture;
mod text;

use crate::answer::write_all;
use crate::command::Run;
use crate::flags::{Chosen, PlotFile, SchemeFlags, open_pair};
use crate::progress::Bar;
use crate::threads::Threads;
use crate::{Call, Command};
use judge::Judge;
use karlin::{Intake, choose::Lengths};
use karlin_core::{Error, Frame, Molecule, Record, Result};
use karlin_db::Database;
use karlin_report::{AlignmentOrder, Format, Layout, LiveReport, Origin, Target};
use karlin_search::{Composition, Hit, Hsp, QueryResult, Rescoring, Span};
use pairs::{Outcome, Pairs, Wanted};
use picture::Picture;
use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;

pub const COMMAND: Command = Command::new::<Flags>(
    "align",
    "Align every pair of sequences from two files, exactly",
)
.examples(&[
    "one.fa other.fa",
    "one.fa other.fa -mode global -gapopen 10 -gapextend 2 -json",
    "proteins.fa proteins.fa -outfmt '6 qseqid sseqid score'",
]);

const LINE_LENGTH: usize = 60;

/// Takes each query with its outcomes.
type Sink<'a> = &'a mut dyn FnMut(Record, Vec<Outcome>) -> Result<()>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Local,
    Global,
    Semiglobal,
    Hybrid,
}

#[derive(clap::Args)]
#[command(rename_all = "snake_case")]
struct Flags {
    /// The queries, in FASTA or FASTQ; - is standard input
    #[arg(value_name = "A")]
    queries: PathBuf,
    /// The subjects, which are held in memory
    #[arg(value_name = "B")]
    subjects: PathBuf,
    /// local takes the best part of each sequence, and global all of both. semiglobal is global
    /// with free gaps at the ends. hybrid is local, but sums all the paths to each end
    #[arg(long, value_name = "MODE", default_value = "local")]
    mode: Mode,
    /// Read the files as the chosen molecule, whatever they look like
    #[arg(long)]
    force_molecule: bool,
    #[command(flatten)]
    scheme: SchemeFlags,
    /// Allow no gaps
    #[arg(long, conflicts_with_all = ["gapopen", "gapextend"])]
    ungapped: bool,

    /// Where to write. A file appears only once it is whole
    #[arg(
        long,
        value_name = "FILE",
        default_value = "-",
        help_heading = "Output"
    )]
    out: PathBuf,
    /// Write one of the formats of a search; see karlin blastp -help
    #[arg(long, value_name = "FORMAT", help_heading = "Output")]
    #[arg(conflicts_with_all = ["json", "score_only", "posterior", "show_matrix", "ties"])]
    outfmt: Option<Format>,
    /// Write JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Leave out the alignments, which is several times faster
    #[arg(long, conflicts_with_all = ["posterior", "show_matrix", "ties"], help_heading = "Output")]
    score_only: bool,
    /// Add the chance that each column is right, and the likelihood ratio of all alignments
    #[arg(long, help_heading = "Output")]
    posterior: bool,
    /// Add the filled matrix and the path through it, for up to 200 letters a side
    #[arg(long, help_heading = "Output")]
    show_matrix: bool,
    /// List up to 100 alignments that tie for best, for up to 2,000 letters a side
    #[arg(long, help_heading = "Output")]
    ties: bool,
    /// Draw the highest-scoring pair: a dot plot, with the running score under it
    #[arg(
        long,
        value_name = "FILE",
        conflicts_with = "score_only",
        help_heading = "Output"
    )]
    plot: Option<PlotFile>,

    /// The seed of the simulation behind hybrid E-values
    #[arg(long, value_name = "N", help_heading = "Running")]
    seed: Option<u64>,
    #[command(flatten, next_help_heading = "Running")]
    threads: Threads,
}

impl Run for Flags {
    fn run(self, call: &Call) -> Result<()> {
        self.threads.install(call, || self.align(call))
    }
}

impl Flags {
    fn align(&self, call: &Call) -> Result<()> {
        if self.mode == Mode::Hybrid && (self.show_matrix || self.ties) {
            return Err(Error::input(
                "-show_matrix and -ties are about best paths, so not for -mode hybrid",
            ));
        }
        if self.mode != Mode::Hybrid && self.seed.is_some() {
            return Err(Error::input("-seed is for -mode hybrid only"));
        }
        let files = [self.queries.as_path(), self.subjects.as_path()];
        let (chosen, [queries, subjects]) =
            open_pair(files, &self.scheme, self.force_molecule, call)?;
        let subjects: Vec<Record> = subjects.collect::<Result<_>>()?;
        let judge = Judge::new(self, &chosen, call)?;
        let wanted = Wanted {
            path: match &self.outfmt {
                Some(Format::Table(table)) => table.needs_path() || self.plot.is_some(),
                _ => !self.score_only,
            },
            posterior: self.posterior,
            matrix: self.show_matrix,
            ties: self.ties,
        };
        let pairs = Pairs::new(&chosen, self.mode, self.ungapped, wanted, &judge, &subjects)?;
        let others = self
            .scheme
            .inputs(&[&self.queries, &self.subjects, &self.out]);
        let plot = self.plot.as_ref().map(|plot| plot.create(&others));
        let mut plot = plot.transpose()?.map(|file| (file, Picture::default()));

        let intake = Intake::new(queries.gauge());
        // Batches are small, so only queries that are read ahead tell how many there are.
        let (counter, mut queries) = (intake.clone(), queries);
        let counted = std::iter::from_fn(move || counter.count(queries.next()));
        let (_, queries) = Lengths::read_ahead(counted)?;
        let run = |sink: Sink| {
            let letters = pairs.query_letters();
            let bar = Bar::start(call, "aligning", move || intake.share(letters()));
            pairs.run(queries, |query, outcomes| {
                if let Some((_, picture)) = &mut plot {
                    picture.consider(&query, &outcomes);
                }
                bar.aside(&self.out, || sink(query, outcomes))
            })
        };
        match &self.outfmt {
            Some(format) => self.report(format, &chosen, &judge, &subjects, run, call)?,
            None => self.describe(&chosen, &subjects, run, call)?,
        }
        plot.map_or(Ok(()), |(file, picture)| {
            let scheme = text::opening(self, &chosen);
            write_all(file, &picture.svg(&chosen, &subjects, scheme.trim_end()))
        })
    }

    /// Writes the results as text or JSON.
    fn describe(
        &self,
        chosen: &Chosen,
        subjects: &[Record],
        run: impl FnOnce(Sink) -> Result<()>,
        call: &Call,
    ) -> Result<()> {
        let inputs = self.scheme.inputs(&[&self.queries, &self.subjects]);
        let mut output = call.output(
            &self.out,
            &inputs.iter().map(PathBuf::as_path).collect::<Vec<_>>(),
        )?;
        let mut write = |text: &str| {
            let written = output.write_all(text.as_bytes());
            written.map_err(|cause| Error::output(cause.to_string()))
        };
        let (opening, between, closing) = match self.json {
            true => (json::opening(self, chosen), ",\n", json::CLOSING),
            false => (text::opening(self, chosen), "", ""),
        };
        write(&opening)?;
        let mut separator = "";
        run(&mut |query, outcomes| {
            for (subject, outcome) in subjects.iter().zip(&outcomes) {
                let shown = text::Shown {
                    chosen,
                    query: &query,
                    subject,
                    outcome,
                };
                write(std::mem::replace(&mut separator, between))?;
                write(&if self.json {
                    json::pair(&shown)
                } else {
                    shown.text()
                })?;
            }
            Ok(())
        })?;
        write(closing)?;
        output.finish()
    }

    /// Writes the results as those of a search, with every subject in its order.
    fn report(
        &self,
        format: &Format,
        chosen: &Chosen,
        judge: &Judge,
        subjects: &[Record],
        run: impl FnOnce(Sink) -> Result<()>,
        call: &Call,
    ) -> Result<()> {
        let name = self.subjects.display().to_string();
        let records = subjects.iter().cloned().map(Ok);
        let database = Database::from_records(chosen.molecule, &name, records, false)?;
        let mut options = chosen.options.clone();
        (options.gapped, options.composition, options.dust) =
            (!self.ungapped, Composition::Off, None);
        let mut origin =
            Origin::of_options(&options, judge.spouge(), Target::File(name), &database)?;
        origin.command_line = call.command_line();
        let layout = Layout {
            descriptions: usize::MAX,
            alignments: usize::MAX,
            line_length: LINE_LENGTH,
            show_gis: false,
            subject_order: None,
            alignment_order: AlignmentOrder::Evalue,
        };
        let inputs = self.scheme.inputs(&[&self.queries, &self.subjects]);
        let mut report =
            LiveReport::create(format.clone(), layout, origin, &database, &self.out, inputs)?;

        let frame = match chosen.molecule {
            Molecule::Protein => Frame::Protein,
            Molecule::Dna => Frame::Plus,
        };
        let span = |Range { start, end }| Span { frame, start, end };
        run(&mut |query, outcomes| {
            let hit = |(oid, (outcome, subject)): (u32, (Outcome, &Record))| {
                let cells = query.residues.len() as f64 * subject.residues.len() as f64;
                let alignment = outcome.alignment.unwrap_or_default();
                let hsp = Hsp {
                    query: span(alignment.query),
                    subject: span(alignment.subject),
                    path: alignment.path,
                    score: outcome.score,
                    bits: outcome.significance.map_or(0.0, |found| found.bits),
                    evalue: outcome.significance.map_or(cells, |found| found.evalue),
                    linked: 1,
                    rescoring: Rescoring::None,
                };
                Hit {
                    oid,
                    hsps: vec![hsp],
                }
            };
            let hits = (0..)
                .zip(outcomes.into_iter().zip(subjects))
                .map(hit)
                .collect();
            let statistics = judge.summary(&query.residues);
            report.add(QueryResult {
                query,
                masks: Vec::new(),
                statistics,
                hits,
                round: None,
                candidates: Vec::new(),
                refusal: None,
            })
        })?;
        report.finish()
    }
}
