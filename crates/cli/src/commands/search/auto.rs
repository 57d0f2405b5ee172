//! `karlin search`: the search that suits two inputs, with a table to read.

use super::{Flags, PSIBLAST, Queries, REFUSALS, takes};
use crate::flags::Profiles;
use crate::{Call, Command, command, terminal};
use clap::builder::PossibleValuesParser;
use clap::parser::ValueSource;
use karlin::Unread;
use karlin::choose::{self, Choice, Lengths, Target};
use karlin_core::input::{Source, display_name};
use karlin_core::{Error, Molecule, Result};
use karlin_db::Database;
use karlin_report::{Format, Screen, Table};
use karlin_search::{Program, Task};
use std::io::{IsTerminal, stdout};
use std::path::{Path, PathBuf};

pub const COMMAND: Command = Command {
    name: "search",
    summary: "Search a file or a database, with the program that suits it",
    blast_title: None,
    examples: &[
        "genes.fa genome.fa",
        "proteins.fa swissprot -evalue 1e-5 > hits.tsv",
        "contigs.fa.gz genome.fa -html -out hits.html -plot dots.svg",
    ],
    refusals: REFUSALS,
    define,
    run: |matches, call| {
        let is_typed = |id: &&str| matches.value_source(id) == Some(ValueSource::CommandLine);
        let given = matches.ids().map(clap::Id::as_str).filter(is_typed);
        let auto = Auto {
            given: given.map(String::from).collect(),
            ..command::read(matches)?
        };
        auto.flags.threads.install(call, || auto.search(call))
    },
};

/// The rows for a query on a terminal, unless a flag says how many subjects are wanted.
const SCREEN_ROWS: usize = 20;
const PIPED_FIELDS: &str = "std qcovs scovs";

#[derive(clap::Args)]
struct Auto {
    /// The queries, DNA or protein, in FASTA or FASTQ, compressed or not; - is standard input
    #[arg(value_name = "QUERY", help_heading = "Input")]
    first: Option<PathBuf>,
    /// What is searched: such a file, or a database
    #[arg(value_name = "TARGET", help_heading = "Input")]
    second: Option<PathBuf>,
    /// Use this program, and not the one that the letters suggest
    #[arg(long, value_name = "NAME", help_heading = "Search")]
    #[arg(value_parser = PossibleValuesParser::new(Program::ALL.map(Program::name)))]
    program: Option<String>,
    #[command(flatten)]
    flags: Flags,
    /// The ids of the flags that were typed.
    #[arg(skip)]
    given: Vec<String>,
}

fn define(bare: clap::Command) -> clap::Command {
    <Auto as clap::Args>::augment_args(bare).mut_args(|flag| match flag.get_id().as_str() {
        "query" => flag.help("The queries, in place of QUERY"),
        "task" => flag.help(format!(
            "A set of defaults, and with it the program: {}. Default: what suits the queries",
            super::task_names(COMMAND.name).join(", ")
        )),
        "outfmt" => {
            let formats = flag.get_help().map(ToString::to_string).unwrap_or_default();
            flag.hide_default_value(true).help(format!(
                "One of BLAST+'s formats, in place of the table: {formats}"
            ))
        }
        _ => flag,
    })
}

impl Auto {
    fn search(mut self, call: &Call) -> Result<()> {
        let operand = self.take_operands()?;
        self.choose_format();
        let has_profile = self.flags.in_hmm.is_some() || self.flags.profiles.source().is_some();
        let name = operand.as_deref().or(self.flags.subjects.name());
        let name = name.ok_or_else(usage)?.to_owned();
        if name == "-" && self.flags.query_path() == Path::new("-") {
            return Err(Error::input(
                "only one of QUERY and TARGET can be standard input",
            ));
        }
        self.flags.check_standard_input(call)?;

        let named = self.named_program()?;
        let source = (!has_profile).then(|| Source::open(&self.flags.query).map(Unread::from));
        let source = source.transpose()?;
        let own = source.as_ref().map_or(Molecule::Protein, Unread::molecule);
        let target = self.find_target(&name, named.map_or(own, Program::subject_molecule))?;
        let program = named.unwrap_or_else(|| match &source {
            Some(source) => choose::program_for(
                source.molecule_against(target.molecule()),
                target.molecule(),
            ),
            None => choose::program_for(own, target.molecule()),
        });
        let in_rounds = self.check_flags(program)?;

        let flags = &self.flags;
        let mut lengths = Lengths::default();
        let mut queries = flags.open_queries(program, source, call)?;
        if let Queries::Sequences(records) = &mut queries {
            lengths = records.read_ahead()?;
        }
        let database = self.open(target, program, call)?;
        if database.oid_count() == 0 {
            let name = display_name(&name);
            return Err(Error::input(format!("{name} has no sequences")));
        }
        let is_open = !(has_profile || in_rounds || self.is_given("task"));
        let choice = match is_open {
            true if program == Program::Blastn && self.is_given("template_type") => {
                Choice::given(Task::DcMegablast)
            }
            true => Choice::new(program, lengths, database.letter_count()),
            false => Choice::given(flags.settings.task(program)?),
        };
        let options = flags.settings.options_from(choice.options())?;
        let mut setup = flags.set_up(options, in_rounds, call)?;
        setup.choice = is_open.then_some(choice);
        flags.subjects.choose_masks(&mut setup.options, &database)?;
        let picked = match has_profile {
            _ if in_rounds => PSIBLAST.name.into(),
            true => program.name().into(),
            false => choice.command(),
        };
        call.log.tell(
            "Note",
            call.name,
            format_args!("{picked} ({})", choice.explanation()),
        );

        flags.execute(setup, queries, &database, call)
    }

    fn is_given(&self, flag: &str) -> bool {
        self.given.iter().any(|id| id == flag)
    }

    /// Gives QUERY to `-query`, and returns TARGET. A flag may stand in for either.
    fn take_operands(&mut self) -> Result<Option<String>> {
        let mut operands = [self.first.take(), self.second.take()]
            .into_iter()
            .flatten();
        if !["query", "in_hmm", "in_pssm", "in_msa"]
            .iter()
            .any(|flag| self.is_given(flag))
        {
            self.flags.query = operands.next().ok_or_else(usage)?;
        }
        let is_named = self.flags.subjects.name().is_some();
        let target = if is_named { None } else { operands.next() };
        match operands.next() {
            Some(extra) => Err(Error::input(format!(
                "{} is one input too many: a flag names the queries or the target already",
                extra.display()
            ))),
            None => Ok(target.map(|path| path.display().to_string())),
        }
    }

    fn choose_format(&mut self) {
        if self.is_given("outfmt") || self.is_given("html") {
            return;
        }
        let is_counted = self.is_given("max_target_seqs") || self.is_given("num_alignments");
        let reporting = &mut self.flags.reporting;
        reporting.outfmt = Some(
            match reporting.out == Path::new("-") && stdout().is_terminal() {
                true => Format::Screen(Screen {
                    width: terminal::width(stdout()),
                    colour: terminal::takes_colour(),
                    rows: if is_counted { usize::MAX } else { SCREEN_ROWS },
                }),
                false => Format::Table(Table::with_header(PIPED_FIELDS)),
            },
        );
    }

    /// The program of `-program`, or else that of `-task`.
    fn named_program(&self) -> Result<Option<Program>> {
        let named = self.program.as_deref().and_then(Program::named);
        let (None, Some(task)) = (named, &self.flags.settings.task) else {
            return Ok(named);
        };
        let has_task = |program: &Program| self.flags.settings.task(*program).is_ok();
        let unknown = || {
            let names = super::task_names(COMMAND.name).join(", ");
            Error::input(format!("-task '{task}' is not one of: {names}"))
        };
        Program::ALL
            .into_iter()
            .find(has_task)
            .ok_or_else(unknown)
            .map(Some)
    }

    /// Finds what `name` stands for, and makes it the value of `-db` or `-subject`.
    fn find_target(&mut self, name: &str, preferred: Molecule) -> Result<Target> {
        let for_databases = ["list", "no_taxid_expansion", "db_soft_mask", "db_hard_mask"];
        let needs_database = for_databases.iter().any(|flag| self.is_given(flag));
        let target = match self.is_given("subject") {
            true => Target::File(Source::open(name)?),
            false if needs_database || self.is_given("db") => {
                Target::find_database(name, preferred)?
            }
            false => Target::find(name, preferred)?,
        };
        let is_file = matches!(target, Target::File(_));
        if is_file && needs_database {
            return Err(Error::input(format!(
                "lists of ids or taxa and stored masks need a database, and {name} is a file: \
                 build one with makeblastdb"
            )));
        }
        if !is_file && self.is_given("subject_loc") {
            return Err(Error::input(format!(
                "-subject_loc needs a file, and {name} is a database"
            )));
        }
        self.flags.subjects.set(name, is_file);
        Ok(target)
    }

    /// Refuses the flags of other programs, and tells whether the rest ask for `psiblast`.
    fn check_flags(&self, program: Program) -> Result<bool> {
        let asks = |flag: &String| Profiles::is_for_rounds(flag) || flag == "in_pssm";
        let in_rounds = program == Program::Blastp && self.given.iter().any(asks);
        let is_foreign = |flag: &&String| *flag != "task" && !takes(program, in_rounds, flag);
        let name = if in_rounds {
            PSIBLAST.name
        } else {
            program.name()
        };
        match self.given.iter().find(is_foreign) {
            Some(flag) => Err(Error::input(format!(
                "-{flag} does not apply to {name}, which is the program for this search"
            ))),
            None => Ok(in_rounds),
        }
    }

    fn open(&self, target: Target, program: Program, call: &Call) -> Result<Database> {
        let (flags, molecule) = (&self.flags, program.subject_molecule());
        match target {
            Target::File(source) => {
                let records =
                    Unread::from(source).read(molecule, flags.force_molecule, &call.watch)?;
                crate::flags::load(records, molecule, flags.reporting.parse_deflines, call)
            }
            Target::Database(_) => flags.subjects.open_database(molecule, call),
        }
    }
}

fn usage() -> Error {
    Error::input("give the queries and what to search, as in: karlin search genes.fa genome.fa")
}
