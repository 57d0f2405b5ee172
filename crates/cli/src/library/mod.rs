//! Searches and tools for other programs, with the flags of the command line.

mod database;
mod flags;

pub use database::{Database, Results};
pub use flags::Setup;
pub use karlin::{Input, Watch};

use crate::arguments::{self, Request};
use crate::call::{Call, Host};
use crate::{Command, commands};
use clap::ArgMatches;
use karlin_core::{Error, Result};
use std::ffi::OsString;

const TOOLS: [&str; 5] = ["align", "stats", "seeds", "matrix", "train"];

/// Runs `align`, `stats`, `seeds`, `matrix` or `train`, and returns what it would print.
///
/// ```
/// let answer = karlin_cli::tool("stats", ["-matrix", "BLOSUM62", "-json"], &Default::default())?;
/// assert!(answer.contains(r#""lambda": 0.267"#));
/// # Ok::<(), karlin_cli::Error>(())
/// ```
pub fn tool(
    name: &str,
    arguments: impl IntoIterator<Item = impl Into<OsString>>,
    watch: &Watch,
) -> Result<String> {
    if !TOOLS.contains(&name) {
        let tools = TOOLS.join(", ");
        return Err(Error::input(format!("{name} is not one of: {tools}")));
    }
    let arguments = arguments.into_iter().map(Into::into).collect();
    let (matches, call) = parse(name, arguments, watch)?;
    let outcome = (command(name).run)(&matches, &call);
    let answer = watch.take_answer();
    outcome.map(|()| answer)
}

fn command(name: &str) -> &'static Command {
    let found = commands::ALL.iter().find(|command| command.name == name);
    found.expect("every program and tool is a command")
}

fn parse(name: &str, arguments: Vec<OsString>, watch: &Watch) -> Result<(ArgMatches, Call)> {
    let command = command(name);
    let Request::Run(matches, _) = arguments::parse(command, &arguments)? else {
        return Err(Error::input(format!(
            "-help and -version are for the command line: run `karlin {name} -help`"
        )));
    };
    let call = Call {
        stopwatch: crate::stopwatch::Stopwatch::start(),
        name: command.name,
        under_blast_name: false,
        arguments,
        host: Host::Library,
        watch: watch.clone(),
        log: Default::default(),
    };
    Ok((matches, call))
}
