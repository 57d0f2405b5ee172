//! The `karlin` command.
//!
//! Each command turns its flags into a request of the `karlin` library, and prints the result.
//! [`run`] is the whole program; the Python package calls it for its own `karlin` command.

mod arguments;
mod command;
mod commands;
mod console;
mod flags;
mod help;
mod progress;
mod stopwatch;
mod terminal;

use arguments::Request;
use command::{Call, Command};
use console::{Console, print};
use karlin::{Error, ErrorKind, Result, Watch};
use karlin_core::os;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Runs the program on its arguments, its own name first, and returns the exit status.
///
/// Under one of BLAST+'s names it is that program; under any other, the first argument
/// names the command.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
    let arguments = arguments.into_iter().map(Into::into).collect();
    os::with_full_stack(|| run_from(None, arguments))
}

/// As [`run`], for an interpreter: the first argument is the path of the script that it runs.
pub fn run_as_script(arguments: Vec<OsString>) -> u8 {
    os::with_full_stack(|| run_from(arguments.first().map(PathBuf::from), arguments))
}

fn run_from(script: Option<PathBuf>, arguments: Vec<OsString>) -> u8 {
    let mut arguments = arguments.into_iter();
    let program = arguments.next().unwrap_or_default();
    let program = Path::new(&program).file_stem().unwrap_or_default();
    let is_program = |name| program == name || cfg!(windows) && program.eq_ignore_ascii_case(name);
    let is_linked =
        |command: &&Command| command.blast_title.is_some() && command.names().any(is_program);
    let linked = commands::ALL.iter().find(is_linked);
    let word = || arguments.next().unwrap_or_else(|| "help".into());
    let word = linked.map_or_else(word, |command| command.name.into());
    let is_named = |command: &&Command| command.names().any(|name| word == name);
    let Some(command) = commands::ALL.iter().find(is_named) else {
        return finish(&Console::new("karlin"), answer(&word.to_string_lossy()));
    };
    let console = Arc::new(Console::new(command.name));
    let call = Call {
        name: command.name,
        under_blast_name: linked.is_some(),
        arguments: arguments.collect(),
        script,
        commands: commands::ALL,
        watch: Watch::with_listener(console.clone()),
        console,
    };
    finish(&call.console, execute(command, &call))
}

/// Answers a first word that names no command.
fn answer(word: &str) -> Result<()> {
    match word.trim_start_matches('-') {
        "h" | "help" => print(&help::overview(commands::ALL)),
        "V" | "version" => print(&format!("karlin {}\n", help::VERSION)),
        _ => {
            let names = commands::ALL.iter().map(|command| command.name);
            let advice = match karlin::settings::nearest(word, names) {
                Some(name) => format!("did you mean {name}?"),
                None => "`karlin -help` lists them".into(),
            };
            Err(Error::input(format!("unknown command '{word}'; {advice}")))
        }
    }
}

fn execute(command: &Command, call: &Call) -> Result<()> {
    match arguments::parse(command, &call.arguments)? {
        Request::Run(_, standard) if standard.dryrun => Ok(()),
        Request::Run(matches, standard) => {
            match &standard.conffile {
                Some(path) => karlin_db::use_settings_file(path)?,
                None => karlin_db::use_settings_of(command.name)?,
            }
            call.console
                .log_to(standard.logfile.as_deref(), &standard.values)?;
            (command.run)(&matches, call)
        }
        Request::Version => print(&help::version(command)),
        Request::Usage => print(&help::usage(command, call)),
        Request::Help => print(&help::manual(command, call)),
    }
}

/// Tells of any error, and returns the exit status that NCBI's manual gives it.
fn finish(console: &Console, outcome: Result<()>) -> u8 {
    console.end_bar();
    let Err(error) = outcome else {
        return 0;
    };
    if error.kind == ErrorKind::Output && os::has_lost_reader() {
        // A shell on Unix gives this status to `karlin … | head`, and nothing is said there either.
        return 141;
    }
    console.tell("Error", &error);
    match error.kind {
        ErrorKind::Input => 1,
        ErrorKind::Database => 2,
        ErrorKind::Memory => 4,
        ErrorKind::Output => 6,
    }
}
