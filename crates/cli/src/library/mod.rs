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
