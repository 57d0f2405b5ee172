//! One run of a command: how it was called, and its lines on standard error.

use crate::Watch;
use crate::stopwatch::Stopwatch;
use karlin_core::output::is_same_file;
use karlin_core::{Error, Result};
use std::ffi::OsString;
use std::fmt::Display;
use std::fs::File;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Call {
    pub name: &'static str,
    /// Whether it was started as `blastp`, say, and not as `karlin blastp`.
    pub under_blast_name: bool,
    /// What followed the command's name, as typed.
    pub arguments: Vec<OsString>,
    pub host: Host,
    pub watch: Watch,
    pub log: Diagnostics,
    pub(crate) stopwatch: Stopwatch,
}

/// What the command runs in.
pub enum Host {
    Program,
    /// The interpreter of this script.
    Script(PathBuf),
    /// Another program, which gets the warnings.
    Library,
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
        self.watch.warn(message);
    }

    /// Whether a person reads standard error.
    pub fn is_watched(&self) -> bool {
        !matches!(self.host, Host::Library) && std::io::stderr().is_terminal()
    }

    /// Says something routine, to a person only: some wrappers fail on any standard error.
    pub fn note(&self, message: impl Display) {
        if self.is_watched() {
            self.log.tell("Note", self.name, message);
        }
    }
}

/// Where warnings and errors go: to standard error, or to the end of `-logfile`.
#[derive(Clone, Default)]
pub struct Diagnostics(Option<Arc<File>>);

impl Diagnostics {
    /// The log must be none of the files that `arguments` name otherwise.
    pub fn open(path: &Path, arguments: &[PathBuf]) -> Result<Self> {
        if path == Path::new("-") {
            return Ok(Self(None));
        }
        let name = path.display();
        if arguments.iter().any(|other| is_same_file(path, other)) {
            return Err(Error::input(format!(
                "-logfile {name} is also an input or an output"
            )));
        }
        match File::options().create(true).append(true).open(path) {
            Ok(file) => Ok(Self(Some(Arc::new(file)))),
            Err(cause) => Err(Error::output(format!("cannot write {name}: {cause}"))),
        }
    }

    /// Writes one line, whatever the file names and titles in the message hold. An error always
    /// goes to standard error too, and so does a line that the log does not take.
    pub fn tell(&self, level: &str, name: &str, message: impl Display) {
        let message = message.to_string().replace(char::is_control, " ");
        let line = format!("{level}: [{name}] {message}\n");
        let write = |mut file: &File| file.write_all(line.as_bytes()).is_ok();
        if !self.0.as_deref().is_some_and(write) || level == "Error" {
            // With standard error closed there is nobody left to tell.
            let _ = std::io::stderr().write_all(line.as_bytes());
        }
    }
}
