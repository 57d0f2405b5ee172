//! One run of a command: how it was called, and its lines on standard error.

use crate::Watch;
use crate::stopwatch::Stopwatch;
use karlin_core::Result;
use karlin_core::output::Output;
use std::ffi::OsString;
use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

pub struct Call {
    pub name: &'static str,
    /// Whether it was started as `blastp`, say, and not as `karlin blastp`.
    pub under_blast_name: bool,
    /// What followed the command's name, as typed.
    pub arguments: Vec<OsString>,
    pub host: Host,
    pub(crate) stopwatch: Stopwatch,
}

/// What the command runs in.
pub enum Host {
    Program,
    /// The interpreter of this script.
    Script(PathBuf),
    /// Another program, which gets the answer and the warnings.
    Library(Watch),
}

impl Call {
    /// The words that start this command.
    pub fn program(&self) -> String {
        if self.under_blast_name {
            self.name.into()
        } else {
            format!("karlin {}", self.name)
        }
    }

    pub fn command_line(&self) -> String {
        let arguments = self.arguments.iter().map(|word| word.to_string_lossy());
        arguments.fold(self.program(), |line, word| line + " " + &word)
    }

    /// Says that input was left out, or that a filter was narrower than asked.
    pub fn warn(&self, message: impl Display) {
        match &self.host {
            Host::Library(watch) => watch.warn(message.to_string()),
            _ => tell("Warning", self.name, message),
        }
    }

    /// As [`Output::create`], for a tool whose answer the library returns.
    pub fn output(&self, path: &Path, inputs: &[&Path]) -> Result<Output> {
        match &self.host {
            Host::Library(watch) if path == Path::new("-") => {
                Ok(Output::to_writer(watch.answer_writer()))
            }
            _ => Output::create(path, inputs),
        }
    }

    /// Whether a person reads standard error.
    pub fn is_watched(&self) -> bool {
        !matches!(self.host, Host::Library(_)) && std::io::stderr().is_terminal()
    }

    /// Says something routine, to a person only: some wrappers fail on any standard error.
    pub fn note(&self, message: impl Display) {
        if self.is_watched() {
            tell("Note", self.name, message);
        }
    }
}

/// Writes one line, whatever the file names and titles in the message hold.
pub fn tell(level: &str, name: &str, message: impl Display) {
    let message = message.to_string().replace(char::is_control, " ");
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(std::io::stderr(), "{level}: [{name}] {message}");
}
