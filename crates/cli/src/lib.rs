//! Sequence search that stands in for NCBI BLAST+.
//!
//! [`Database`] searches, and [`run`] is the whole program.
//!
//! ```
//! # std::env::set_current_dir("../..").unwrap();
//! let database = karlin_cli::Database::open("examples/protein_subjects.fa")?;
//! let results = database.search("examples/protein_queries.fa", ["-evalue", "1e-5"])?;
//! for hit in &results.hits {
//!     println!("{} {} {:.1}% {:.0e}", hit.qaccver, hit.saccver, hit.pident, hit.evalue);
//!     println!("{}\n{}", hit.qseq, hit.sseq);
//! }
//! assert_eq!(results.hits[0].saccver, "tr|E8QGB4|E8QGB4_HELP7");
//! # Ok::<(), karlin_cli::Error>(())
//! ```
//!
//! Records may stand in for files, and [`Options`] for flags:
//!
//! ```
//! use karlin_cli::{Database, Input, Molecule::Dna, Options, Record, Task};
//!
//! let dna = |id, letters| Input::Records(Dna, vec![Record::new(id, Dna.encode(letters))]);
//! let database = Database::open(dna("gene", "TTGAAGAGTTTGATCATGGCTCAGATTG"))?;
//! let mut options = Options::for_task(Task::BlastnShort);
//! options.evalue = 1e-3;
//! let hits = database.search(dna("primer", "CTGAGCCATGATCAAACTCT"), options)?.hits;
//! assert_eq!((hits[0].sstart, hits[0].send, hits[0].nident), (24, 5, 20));
//! # Ok::<(), karlin_cli::Error>(())
//! ```

mod arguments;
mod call;
mod command;
mod commands;
mod flags;
mod help;
mod library;
mod progress;
mod stopwatch;
mod terminal;
mod threads;

use arguments::Request;
use call::{Call, Diagnostics, Host};
use command::Command;
use std::ffi::OsString;
use std::io::Write;
use std::path::Path;

pub use karlin_core::{Error, ErrorKind, Molecule, Record, Result};
pub use karlin_report::Hit;
pub use karlin_search::{Options, Program, Progress, Task};
pub use library::{Database, Input, Results, Setup, Watch};

/// Runs the program on its arguments, its own name first, and returns the exit status.
///
/// Under one of BLAST+'s names it is that program; under any other, the first argument
/// names the command.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
    run_in(
        Host::Program,
        arguments.into_iter().map(Into::into).collect(),
    )
}

/// As [`run`], for an interpreter: the first argument is the path of the script that it runs.
pub fn run_as_script(arguments: Vec<OsString>) -> u8 {
    let script = arguments.first().cloned().unwrap_or_default();
    run_in(Host::Script(script.into()), arguments)
}

fn run_in(host: Host, arguments: Vec<OsString>) -> u8 {
    let mut arguments = arguments.into_iter();
    let program = arguments.next().unwrap_or_default();
    let program = Path::new(&program).file_stem().unwrap_or_default();
    let linked = commands::ALL
        .iter()
        .find(|command| command.blast_title.is_some() && program == command.name);

    let (mut name, mut log) = ("karlin", Diagnostics::default());
    let outcome = match linked {
        Some(command) => Ok(Some(command)),
        None => choose(arguments.next()),
    }
    .and_then(|command| {
        let Some(command) = command else {
            return Ok(());
        };
        name = command.name;
        let mut call = Call {
            stopwatch: stopwatch::Stopwatch::start(),
            name,
            under_blast_name: linked.is_some(),
            arguments: arguments.collect(),
            host,
            watch: Watch::default(),
            log: Diagnostics::default(),
        };
        let outcome = execute(command, &mut call);
        log = call.log;
        outcome
    });
    match outcome {
        Ok(()) => 0,
        Err(error) => {
            log.tell("Error", name, &error.message);
            exit_status(error.kind)
        }
    }
}

/// The command that a word names, or None where the word asked about karlin itself.
fn choose(word: Option<OsString>) -> Result<Option<&'static Command>> {
    let word = word.unwrap_or_else(|| "help".into());
    let word = word.to_string_lossy();
    if let Some(command) = commands::ALL.iter().find(|command| command.name == word) {
        return Ok(Some(command));
    }
    match word.trim_start_matches('-') {
        "h" | "help" => print(&help::overview())?,
        "V" | "version" => print(&format!("karlin {}\n", help::VERSION))?,
        _ => {
            let names = commands::ALL.iter().map(|command| command.name);
            let advice = match arguments::nearest(&word, names) {
                Some(name) => format!("did you mean {name}?"),
                None => "`karlin -help` lists them".into(),
            };
            return Err(Error::input(format!("unknown command '{word}'; {advice}")));
        }
    }
    Ok(None)
}

fn execute(command: &Command, call: &mut Call) -> Result<()> {
    match arguments::parse(command, &call.arguments)? {
        Request::Run(_, standard) if standard.dryrun => Ok(()),
        Request::Run(matches, standard) => {
            if let Some(path) = &standard.conffile {
                karlin_db::use_settings_file(path)?;
            }
            if let Some(path) = &standard.logfile {
                call.log = Diagnostics::open(path, &standard.values)?;
            }
            let (log, name) = (call.log.clone(), call.name);
            call.watch = Watch::with_listener(move |message| log.tell("Warning", name, message));
            (command.run)(&matches, call)
        }
        Request::Version => print(&help::version(command)),
        Request::Usage(flags) => print(&help::usage(command, &flags, call)),
        Request::Help(flags) => print(&help::manual(command, &flags, call)),
    }
}

fn print(text: &str) -> Result<()> {
    let mut output = std::io::stdout().lock();
    let written = output.write_all(text.as_bytes()).and(output.flush());
    written.map_err(|cause| Error::output(format!("cannot write to standard output: {cause}")))
}

/// The codes of NCBI's manual.
fn exit_status(kind: ErrorKind) -> u8 {
    match kind {
        ErrorKind::Input => 1,
        ErrorKind::Database => 2,
        ErrorKind::Memory => 4,
        ErrorKind::Output => 6,
    }
}
