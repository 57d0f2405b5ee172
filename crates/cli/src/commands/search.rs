//! The search commands. All take their flags from the library's table of settings.

use crate::command::{Call, Command, Refusal};
use crate::flags::table;
use crate::stopwatch::Stopwatch;
use crate::terminal;
use clap::{Arg, ArgMatches};
use karlin::settings::TABLE;
use karlin::{Error, Format, Input, Program, Request, Result, Settings, Summary, Target, Task};
use karlin_report::{Screen, Table};
use std::io::{IsTerminal, stdin, stdout};
use std::path::{Path, PathBuf};

pub const SEARCH: Command = Command::with(
    "search",
    "Search a file or a database, with the program that suits it",
    define_automatic,
    run_automatic,
)
.refusing(REFUSALS)
.examples(&[
    "genes.fa genome.fa",
    "genes.fa *.fna",
    "assembly.fa resfinder.fa -max_target_seqs 1",
    "proteins.fa swissprot -evalue 1e-5 > hits.tsv",
    "proteins.fa Pfam-A.hmm.gz -cut_ga",
    "contigs.fa.gz genome.fa -html -out hits.html -plot dots.svg",
]);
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
    "-query protein.fa -db swissprot -phi_pattern PS00017.txt",
]);
pub const DELTABLAST: Command = search(
    "deltablast",
    "Search proteins with scores from the domains of each query",
)
.blast_title("Domain enhanced lookup time accelarated BLAST")
.examples(&[
    "-query proteins.fa -db swissprot -rpsdb cdd_delta -outfmt 6",
    "-query protein.fa -db swissprot -num_iterations 2 -show_domain_hits",
]);
pub const RPSBLAST: Command = search(
    "rpsblast",
    "Find the domains of proteins, in a database of profiles",
)
.blast_title("Reverse Position Specific BLAST")
.also_named("rpsblast+")
.refusing(&[NETWORK])
.examples(&["-query proteins.fa -db Cdd -evalue 0.01 -outfmt '6 std stitle'"]);
pub const RPSTBLASTN: Command = search(
    "rpstblastn",
    "Find the domains of translated DNA, in a database of profiles",
)
.blast_title("Translated Reverse Position Specific BLAST")
.refusing(&[
    NETWORK,
    Refusal {
        flags: &["ungapped"],
        advice: "profiles have statistics only with gaps; leave it out",
    },
])
.examples(&["-query transcripts.fa -db Cog -evalue 0.01 -outfmt 6"]);

/// The columns of `karlin search` in a pipe.
pub const COLUMNS: &str = "std qcovs scovs stitle";

const NETWORK: Refusal = Refusal {
    flags: &["remote", "entrez_query"],
    advice: "karlin never uses the network; download the database, or use BLAST+",
};
const REFUSALS: &[Refusal] = &[
    NETWORK,
    Refusal {
        flags: &["window_masker_taxid"],
        advice: "give that taxon's wmasker.obinary to -window_masker_db",
    },
    Refusal {
        flags: &["filtering_db"],
        advice: "put the repeats in lower case beforehand, and give -lcase_masking",
    },
    Refusal {
        flags: &["ipglist", "negative_ipglist"],
        advice: "list the accessions, and give -seqidlist or -negative_seqidlist",
    },
];

const fn search(name: &'static str, summary: &'static str) -> Command {
    Command::with(name, summary, define, run).refusing(REFUSALS)
}

/// The program of a command, and whether it runs in rounds.
fn program(name: &str) -> (Program, bool) {
    Program::named(name).map_or((Program::Blastp, true), |program| (program, false))
}

/// The tasks that a command takes, the default first.
pub fn task_names(command: &str) -> Vec<&'static str> {
    let takes = |own: &Program| command == SEARCH.name || *own == program(command).0;
    let programs = Program::ALL.into_iter().filter(takes);
    programs
        .flat_map(Program::tasks)
        .map(|task| task.name())
        .collect()
}

/// The flags of other programs stay, hidden, so that an error can say whose they are.
fn define(bare: clap::Command) -> clap::Command {
    let ((program, in_rounds), tasks) = (program(bare.get_name()), task_names(bare.get_name()));
    let task_help = format!(
        "A set of defaults: {}. Default: {}",
        tasks.join(", "),
        tasks[0]
    );
    let from_domains = bare.get_name() == DELTABLAST.name;
    let is_foreign = |name: &str| {
        let mut named = TABLE.iter().filter(|one| one.name == name);
        named.any(|one| !(one.applies_to(program, in_rounds) && one.suits_start(from_domains)))
    };
    let flags = table::define(bare, |setting| setting.name != "program");
    flags.mut_args(|flag| match flag.get_id().as_str() {
        name if is_foreign(name) => flag.hide(true),
        "task" => flag.help(&task_help),
        _ => flag,
    })
}

fn run(matches: &ArgMatches, call: &Call) -> Result<()> {
    let mut request = Request::default();
    let (program, in_rounds) = program(call.name);
    request.settings = read(matches, call)?;
    (request.settings.program, request.in_rounds) = (Some(program), in_rounds);
    request.from_domains = call.name == DELTABLAST.name;
    execute(request, call)
}

pub fn operand(name: &'static str, help: &'static str) -> Arg {
    let operand = Arg::new(name)
        .value_name(name)
        .help(help)
        .help_heading("Input");
    operand.value_parser(clap::value_parser!(PathBuf))
}

fn define_automatic(bare: clap::Command) -> clap::Command {
    let bare = bare.args([
        operand("QUERY", "The queries, DNA or protein, in FASTA, FASTQ, GenBank or EMBL, compressed or not; - is standard input. An HMM, an alignment of proteins or a PSSM will do too"),
        operand("TARGET", "What is searched: one or more files of sequences, or databases. Profile HMMs or a database of profiles give each query's domains").num_args(1..),
    ]);
    table::define(bare, |_| true).mut_args(|flag| match flag.get_id().as_str() {
        "query" => flag.help(
            "The queries, in place of QUERY. The rows of an alignment are then searched one by one",
        ),
        "task" => flag.help(format!(
            "A set of defaults, and with it the program: {}. Default: what suits the queries",
            task_names(SEARCH.name).join(", ")
        )),
        "outfmt" => {
            let formats = flag.get_help().map(ToString::to_string).unwrap_or_default();
            let formats = formats.trim_end_matches(". Default: 0");
            flag.help(format!(
                "One of BLAST+'s formats, in place of the table: {formats}"
            ))
        }
        _ => flag,
    })
}

/// A flag may stand in for either operand.
fn run_automatic(matches: &ArgMatches, call: &Call) -> Result<()> {
    let usage = || {
        Error::input("give the queries and what to search, as in: karlin search genes.fa genome.fa")
    };
    let mut settings = read(matches, call)?;
    let operands = |name| matches.get_many::<PathBuf>(name).into_iter().flatten();
    let mut operands = ["QUERY", "TARGET"].into_iter().flat_map(operands);
    if settings.query_file().is_none() {
        settings.set_query_file(operands.next().ok_or_else(usage)?.clone());
    }
    let targets: Vec<_> = operands.collect();
    let target = match (
        settings.db.is_some() || settings.subject.is_some(),
        &targets[..],
    ) {
        (true, []) => None,
        (true, [extra, ..]) => {
            return Err(Error::input(format!(
                "{} is one input too many: a flag names the target already",
                extra.display()
            )));
        }
        (false, []) => return Err(usage()),
        (false, [one]) => Some(Input::from(one)),
        (false, several) => Some(Input::Several(several.iter().map(Input::from).collect())),
    };
    if settings.outfmt.is_none() && settings.shard.is_none() {
        settings.outfmt = Some(overview(&settings));
    }
    let request = Request {
        target: target.map(Target::Input),
        settings,
        automatic: true,
        ..Request::default()
    };
    execute(request, call)
}

/// The table of `karlin search`, for a person or for a pipe.
fn overview(settings: &Settings) -> Format {
    const SCREEN_ROWS: usize = 20;
    if settings.out() != Path::new("-") || !stdout().is_terminal() {
        return Format::Table(Table::with_header(COLUMNS));
    }
    Format::Screen(Screen {
        width: terminal::width(),
        colour: terminal::takes_colour(),
        rows: if settings.sets_list_length() {
            usize::MAX
        } else {
            SCREEN_ROWS
        },
    })
}

/// The settings of a command that writes a report, with the defaults that depend on its name.
pub fn read(matches: &ArgMatches, call: &Call) -> Result<Settings> {
    // In BLAST+'s searches of profiles, 0 threads leaves their number to the program.
    let takes_all_cores = program(call.name).0.searches_profiles()
        && (matches.get_raw("num_threads")).is_some_and(|mut values| values.any(|n| n == "0"));
    let mut settings = table::read(matches, |one| !takes_all_cores || one.name != "num_threads")?;
    settings.check()?;
    settings.num_threads = (call.threads(settings.num_threads)).filter(|_| !takes_all_cores);
    if settings.html && !call.under_blast_name {
        settings.outfmt.get_or_insert(Format::Page);
    }
    Ok(settings)
}

pub fn tell_notes(settings: &Settings, call: &Call) {
    for note in settings.report_notes() {
        call.note(note);
    }
}

fn advice_for_primers(summary: &Summary) -> Option<String> {
    let (count, all) = (summary.short_without_hits, summary.queries);
    let task = match summary.task {
        task if count == 0 || task.program() != Program::Blastn => return None,
        Task::BlastnShort => "",
        _ => "-task blastn-short suits them, and ",
    };
    Some(format!(
        "no hits for {count} of the {all} queries, as short as primers: {task}karlin sites finds \
         every site with mismatches"
    ))
}

pub fn execute(request: Request, call: &Call) -> Result<()> {
    tell_notes(&request.settings, call);
    let (settings, automatic, stopwatch) =
        (&request.settings, request.automatic, Stopwatch::start());
    let has_target =
        request.target.is_some() || settings.db.is_some() || settings.subject.is_some();
    let query = request
        .queries
        .as_ref()
        .map_or(settings.query_file(), Input::path);
    if has_target && query.is_none_or(|path| path == "-") && stdin().is_terminal() {
        call.note("there is no -query: type or paste the queries, and end with Ctrl-D");
    }
    let has_usual_table = settings.outfmt.as_ref().is_some_and(Format::is_overview);
    let mut search = request.prepare(&call.watch)?;
    if has_usual_table {
        search.label_rows()?;
    }
    if automatic {
        let (command, why) = (search.command(), search.explanation());
        call.console.tell("Note", format_args!("{command} ({why})"));
    }
    if let Some(seeds) = search.chosen_seeds() {
        call.console
            .tell("Note", format_args!("-miss_rate chose {seeds}"));
    }
    let summary = search.write_report(call.command_line())?;
    call.console.end_bar();
    if summary.queries == 0 {
        call.note("there are no queries in the input");
    }
    if let Some(note) = &summary.note_of_cut {
        call.console.tell("Note", note);
    }
    if let Some(advice) = advice_for_primers(&summary) {
        call.note(advice);
    }
    if let Some(stages) = summary.stages {
        eprintln!("{stages}");
        (stopwatch.serial_share(summary.threads)).inspect(|line| eprintln!("{line}"));
    }
    Ok(())
}
