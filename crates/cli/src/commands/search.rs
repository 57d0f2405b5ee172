//! The searches. They share one set of flags, of which each takes its part.

pub mod auto;

use crate::command::{Refusal, Run};
use crate::flags::{Memory, PlotFile, Profiles, Reporting, Settings, Subjects, values};
use crate::progress::Bar;
use crate::threads::Threads;
use crate::{Call, Command};
use karlin::choose::{Choice, neglect_warning};
use karlin::output::write_all;
use karlin::{QueryStream, Unread};
use karlin_core::input::{HmmReader, Source};
use karlin_core::{Error, Record, Result};
use karlin_db::Database;
use karlin_report::plot::DotPlot;
use karlin_report::{Format, Layout, LiveReport, Origin, Target};
use karlin_search::{History, Options, Plan, Program, Progress, QueryResult, Search, Shard};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub const BLASTP: Command = search("blastp", "Search proteins with proteins")
    .blast_title("Protein-Protein BLAST")
    .examples(&[
        "-query proteins.fa -subject others.fa",
        "-query proteins.fa -db swissprot -evalue 1e-5 -outfmt '6 std qcovs stitle' -out hits.tsv",
    ]);
pub const BLASTN: Command = search("blastn", "Search DNA with DNA")
    .blast_title("Nucleotide-Nucleotide BLAST")
    .examples(&[
        "-query genes.fa -subject genome.fa",
        "-task blastn-short -query primers.fa -db genomes -outfmt 6",
    ]);
pub const BLASTX: Command = search("blastx", "Search proteins with translated DNA")
    .blast_title("Translated Query-Protein Subject BLAST")
    .examples(&["-query contigs.fa -db swissprot -query_gencode 11 -outfmt 6"]);
pub const TBLASTN: Command = search("tblastn", "Search translated DNA with proteins")
    .blast_title("Protein Query-Translated Subject BLAST")
    .examples(&["-query proteins.fa -subject genome.fa -db_gencode 11 -outfmt 6"]);
pub const TBLASTX: Command = search("tblastx", "Search translated DNA with translated DNA")
    .blast_title("Translated Query-Translated Subject BLAST")
    .examples(&["-query phage.fa -subject other_phage.fa -evalue 1e-3 -outfmt 6"]);
pub const PSIBLAST: Command = search(
    "psiblast",
    "Search proteins in rounds, to find distant relatives",
)
.blast_title("Position-Specific Iterated BLAST")
.examples(&[
    "-query protein.fa -db swissprot -num_iterations 3 -out_pssm family.pssm",
    "-in_msa family.sto -db swissprot -outfmt 6",
]);

const REFUSALS: &[Refusal] = &[
    Refusal {
        flags: &["remote", "entrez_query"],
        advice: "karlin never uses the network; download the database, or use BLAST+",
    },
    Refusal {
        flags: &["import_search_strategy", "export_search_strategy"],
        advice: "keep the flags in a script instead",
    },
    Refusal {
        flags: &["window_masker_*", "filtering_db"],
        advice: "put the repeats in lower case beforehand, and give -lcase_masking",
    },
    Refusal {
        flags: &["ipglist", "negative_ipglist"],
        advice: "list the accessions, and give -seqidlist or -negative_seqidlist",
    },
    Refusal {
        flags: &["phi_pattern"],
        advice: "searching by pattern needs BLAST+",
    },
];

const fn search(name: &'static str, summary: &'static str) -> Command {
    let mut command = Command::new::<Flags>(name, summary).refusing(REFUSALS);
    command.define = define;
    command
}

fn program(name: &str) -> Program {
    // psiblast is blastp in rounds.
    Program::named(name).unwrap_or(Program::Blastp)
}

/// The tasks that a command takes, the default first.
pub fn task_names(command: &str) -> Vec<&'static str> {
    let takes = |own: &Program| command == auto::COMMAND.name || *own == program(command);
    let tasks = Program::ALL
        .into_iter()
        .filter(takes)
        .flat_map(Program::tasks);
    tasks.map(|task| task.name()).collect()
}

fn define(bare: clap::Command) -> clap::Command {
    let program = program(bare.get_name());
    let in_rounds = bare.get_name() == PSIBLAST.name;
    let tasks = task_names(bare.get_name());
    let task_help = format!(
        "A set of defaults: {}. Default: {}",
        tasks.join(", "),
        tasks[0]
    );
    <Flags as clap::Args>::augment_args(bare).mut_args(|flag| match flag.get_id().as_str() {
        name if !takes(program, in_rounds, name) => flag.hide(true),
        "task" => flag.help(&task_help),
        _ => flag,
    })
}

fn takes(program: Program, in_rounds: bool, flag: &str) -> bool {
    use Program::*;
    match flag {
        "ungapped" | "mt_mode" | "in_hmm" if in_rounds => false,
        "sum_stats" if in_rounds => true,
        "in_pssm" => in_rounds || program == Tblastn,
        _ if flag == "gap_trigger" || Profiles::is_for_rounds(flag) => in_rounds,
        "reward"
        | "penalty"
        | "dust"
        | "perc_identity"
        | "no_greedy"
        | "min_raw_gapped_score"
        | "template_type"
        | "template_length"
        | "off_diagonal_range"
        | "use_index"
        | "index_name" => program == Blastn,
        "in_hmm" => matches!(program, Blastp | Tblastn),
        "threshold" | "seg" => program != Blastn,
        "comp_based_stats" | "use_sw_tback" => matches!(program, Blastp | Blastx | Tblastn),
        "sum_stats" | "max_intron_length" => matches!(program, Blastx | Tblastn | Tblastx),
        "strand" => matches!(program, Blastn | Blastx | Tblastx),
        "query_gencode" => program.translates_query(),
        "db_gencode" => program.translates_subject(),
        "task" | "gapopen" | "gapextend" | "ungapped" | "xdrop_gap" | "xdrop_gap_final"
        | "mt_mode" => program != Tblastx,
        _ => true,
    }
}

#[derive(clap::Args)]
#[command(rename_all = "snake_case")]
struct Flags {
    /// The queries, in FASTA or FASTQ, compressed or not; - is standard input
    #[arg(long, value_name = "FILE", default_value = "-", help_heading = "Input")]
    query: PathBuf,
    /// Search with the profile HMMs of this HMMER3 file, by hybrid alignment
    #[arg(long, value_name = "FILE", help_heading = "Input", conflicts_with_all = ["query", "miss_rate"])]
    in_hmm: Option<PathBuf>,
    #[command(flatten)]
    subjects: Subjects,
    /// Read the files as this program's kind of sequence, whatever they look like
    #[arg(long, help_heading = "Input")]
    force_molecule: bool,
    #[command(flatten)]
    reporting: Reporting,
    /// Also draw the alignments as a dot plot, in SVG
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    plot: Option<PlotFile>,
    #[command(flatten)]
    settings: Settings,
    /// Choose the cheapest -word_size and -threshold that miss no more than this share of the
    /// alignments at the E-value cutoff
    #[arg(long, value_name = "P", value_parser = values::chance, help_heading = "Seeds")]
    #[arg(conflicts_with_all = ["word_size", "threshold"])]
    miss_rate: Option<f64>,
    #[command(flatten)]
    profiles: Profiles,

    #[command(flatten, next_help_heading = "Running")]
    threads: Threads,
    #[command(flatten)]
    memory: Memory,
    /// Search only the Ith of N parts of the database, and write a partial result for
    /// karlin merge, which takes the flags of the format
    #[arg(long, value_name = "I/N", help_heading = "Running")]
    #[arg(conflicts_with_all = ["outfmt", "html", "line_length", "sorthits", "sorthsps", "show_gis"])]
    #[arg(conflicts_with_all = ["num_descriptions", "num_alignments", "plot"])]
    shard: Option<Shard>,
    /// Print each stage's counts and time on standard error
    #[arg(long, help_heading = "Running")]
    stages: bool,
    /// Has no effect: threads always share both queries and subjects
    #[arg(long, value_name = "MODE", help_heading = "Running")]
    #[arg(value_parser = clap::value_parser!(u8).range(0..=2))]
    mt_mode: Option<u8>,
    /// Has no effect: karlin needs no index
    #[arg(long, value_name = "BOOLEAN", value_parser = values::boolean, help_heading = "Running")]
    use_index: Option<bool>,
    /// Has no effect: karlin needs no index
    #[arg(long, value_name = "NAME", help_heading = "Running")]
    index_name: Option<String>,
}

/// What the flags make of a task's defaults, and of the report.
struct Setup {
    options: Options,
    layout: Layout,
    format: Format,
    target: Target,
    in_rounds: bool,
    choice: Option<Choice>,
}

enum Queries<Profile = PathBuf> {
    Sequences(Box<QueryStream>),
    Models(HmmReader),
    /// A checkpoint or an alignment: its path, until there is a plan to read it by.
    Profile(Profile),
}

impl<Profile> Queries<Profile> {
    /// Each of `rounds` passes over the queries anew; 0 stands for any number of them.
    fn bar(&self, progress: Arc<Progress>, rounds: usize, call: &Call) -> Bar {
        let intake = match self {
            Self::Sequences(records) if rounds > 0 => Some(records.intake()),
            _ => None,
        };
        let share = move || {
            intake
                .as_ref()?
                .share(progress.query_letters() / rounds as f64)
        };
        Bar::start(call, "searching", share)
    }
}

impl Run for Flags {
    fn run(self, call: &Call) -> Result<()> {
        self.threads.install(call, || self.search(call))
    }
}

impl Flags {
    fn search(&self, call: &Call) -> Result<()> {
        let program = program(call.name);
        let options = self.settings.options(program)?;
        let mut setup = self.set_up(options, call.name == PSIBLAST.name, call)?;
        self.check_standard_input(call)?;
        let queries = self.open_queries(program, None, call)?;
        let (parse_ids, forced) = (self.reporting.parse_deflines, self.force_molecule);
        let database = (self.subjects).open(&mut setup.options, parse_ids, forced, call)?;
        self.execute(setup, queries, &database, call)
    }

    fn set_up(&self, mut options: Options, in_rounds: bool, call: &Call) -> Result<Setup> {
        if self.in_hmm.is_some() {
            self.settings.for_hmms(&mut options)?;
        }
        if options.program() == Program::Tblastn && self.profiles.source().is_some() {
            self.settings.for_translated_pssm(&mut options);
        }
        let layout = self.reporting.layout(options.max_subjects, call);
        options.max_subjects = layout.subjects();
        options.check()?;
        if self.shard.is_some() && in_rounds {
            return Err(Error::input(
                "-shard: each round of psiblast needs the whole database; split the queries instead",
            ));
        }
        let format = self
            .shard
            .map_or_else(|| self.reporting.format(call), |_| Format::Archive);
        format.check(options.program(), &self.reporting.out)?;
        let target = self.subjects.target()?;
        Ok(Setup {
            options,
            layout,
            format,
            target,
            in_rounds,
            choice: None,
        })
    }

    fn execute(
        &self,
        setup: Setup,
        queries: Queries,
        database: &Database,
        call: &Call,
    ) -> Result<()> {
        let Setup {
            options,
            layout,
            format,
            target,
            in_rounds,
            choice,
        } = setup;
        let out = &self.reporting.out;
        let mut plan = Plan::new(options)?;
        if let Some(limit) = self.miss_rate {
            let seeds;
            (plan, seeds) = plan.with_miss_rate(limit, database)?;
            call.log
                .tell("Note", call.name, format_args!("-miss_rate chose {seeds}"));
        }
        // Before the report starts, so that a bad file leaves no half of one.
        let queries = match queries {
            Queries::Sequences(records) => Queries::Sequences(records),
            Queries::Models(hmms) => Queries::Models(hmms),
            Queries::Profile(path) => Queries::Profile(self.profiles.read(&path, &plan)?),
        };
        let progress = Arc::<Progress>::default();
        let search = Search::new(&plan, database)?
            .only(self.shard)
            .within(self.memory.bytes(database))
            .watch(&progress);

        let mut origin = Origin::new(&plan, target, database)?;
        origin.parse_deflines = self.reporting.parse_deflines;
        origin.in_rounds = in_rounds;
        origin.shard = self.shard;
        origin.command_line = call.command_line();
        let mut inputs = self.subjects.files(database);
        inputs.push(self.query_path().into());
        inputs.extend(crate::flags::matrix_file(&plan.options().matrix));
        let mut others: Vec<_> = inputs.iter().chain([out]).cloned().collect();
        let plot = self
            .plot
            .as_ref()
            .map(|plot| plot.create(&others))
            .transpose()?;
        let mut plot = plot.map(|file| (file, DotPlot::new(&origin, database)));
        others.extend(self.plot.iter().map(PlotFile::path));
        let mut saver = self.profiles.saver(&plan, others)?;
        let mut report = LiveReport::create(format, layout, origin, database, out, inputs)?;

        let rounds = self.profiles.rounds();
        let bar = queries.bar(progress.clone(), rounds.most, call);
        let (mut tally, mut neglected, mut queries) = (Tally::default(), 0, queries);
        loop {
            let earlier = tally.queries;
            let mut sink = |mut result: QueryResult| {
                if result.round.as_ref().is_none_or(|round| round.number == 1) {
                    tally.count(&result.query, plan.options());
                    let length = result.query.residues.len();
                    neglected += usize::from(choice.is_some_and(|choice| choice.neglects(length)));
                }
                result
                    .round
                    .iter_mut()
                    .for_each(|round| round.query += earlier);
                plot.iter_mut().for_each(|(_, dots)| dots.add(&result));
                bar.aside(out, || report.add(result))
            };
            let mut sink_rounds = |history: History| {
                history.rounds.into_iter().try_for_each(&mut sink)?;
                history
                    .scores
                    .into_iter()
                    .try_for_each(|scores| saver.add(scores))
            };
            match &mut queries {
                Queries::Sequences(records) if in_rounds => {
                    search.run_rounds(records.until_pause(), &rounds, sink_rounds)?
                }
                Queries::Profile(query) if in_rounds => {
                    sink_rounds(search.run_rounds_from(query.clone(), &rounds)?)?
                }
                Queries::Profile(query) => sink(search.run_profile(query)?)?,
                Queries::Sequences(records) => search.run(records.until_pause(), sink)?,
                Queries::Models(hmms) => search.run_hmms(hmms, sink)?,
            }
            if !matches!(&queries, Queries::Sequences(records) if records.is_paused()) {
                break;
            }
            bar.aside(out, || report.flush())?;
        }
        drop(bar);
        report.finish()?;
        if let Some((file, dots)) = plot {
            write_all(file, &dots.svg()?)?;
        }
        saver.finish(tally.queries, call)?;
        tally.tell(call);
        if neglected > 0 {
            call.warn(neglect_warning(neglected));
        }
        if self.stages {
            eprintln!("{}", search.stages());
            call.stopwatch
                .serial_share()
                .inspect(|line| eprintln!("{line}"));
        }
        Ok(())
    }

    fn query_path(&self) -> &Path {
        self.in_hmm
            .as_ref()
            .or(self.profiles.source())
            .unwrap_or(&self.query)
    }

    /// `opened` is the file of `-query`, if that is open already.
    fn open_queries(
        &self,
        program: Program,
        opened: Option<Unread>,
        call: &Call,
    ) -> Result<Queries> {
        if let Some(path) = self.profiles.source() {
            return Ok(Queries::Profile(path.clone()));
        }
        if let Some(path) = &self.in_hmm {
            return HmmReader::open(path).map(Queries::Models);
        }
        let source = opened.map_or_else(|| Source::open_live(&self.query).map(Unread::from), Ok)?;
        let records = source.read(program.query_molecule(), self.force_molecule, &call.watch)?;
        Ok(Queries::Sequences(Box::new(QueryStream::new(records))))
    }

    fn check_standard_input(&self, call: &Call) -> Result<()> {
        let standard_input = Path::new("-");
        if self.query_path() != standard_input {
            return Ok(());
        }
        if self.subjects.subject.as_deref() == Some(standard_input) {
            return Err(Error::input(
                "-subject - reads standard input, so -query needs a file",
            ));
        }
        if std::io::stdin().is_terminal() {
            call.note("there is no -query: type or paste the queries, and end with Ctrl-D");
        }
        Ok(())
    }
}

/// The queries that gave the search nothing to work on.
#[derive(Default)]
pub struct Tally {
    queries: usize,
    outside_window: usize,
    first_outside: Option<String>,
}

impl Tally {
    pub fn count(&mut self, query: &Record, options: &Options) {
        self.queries += 1;
        let length = query.residues.len();
        if length > 0 && options.query_range(length).is_empty() {
            self.outside_window += 1;
            self.first_outside.get_or_insert_with(|| query.id().into());
        }
    }

    pub fn tell(&self, call: &Call) {
        if self.queries == 0 {
            call.note("there are no queries in the input");
        }
        if let Some(id) = &self.first_outside {
            let (count, all) = (self.outside_window, self.queries);
            call.warn(format_args!(
                "-query_loc starts past the end of {count} of the {all} queries, first of '{id}'; \
                 they were not searched"
            ));
        }
    }
}
