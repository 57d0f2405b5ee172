//! One run of a command: how it was called, and its lines on standard error.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{IsTerminal, Write};

pub struct Call {
    pub name: &'static str,
    /// Whether it was started as `blastp`, say, and not as `karlin blastp`.
    pub under_blast_name: bool,
    /// What followed the command's name, as typed.
    pub arguments: Vec<OsString>,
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
        tell("Warning", self.name, message);
    }

    /// Says something routine, to a person only: some wrappers fail on any standard error.
    pub fn note(&self, message: impl Display) {
        if self.is_watched() {
            tell("Note", self.name, message);
        }
    }

    /// Whether a person reads standard error.
    pub fn is_watched(&self) -> bool {
        std::io::stderr().is_terminal()
    }
}

/// Writes one line, whatever the file names and titles in the message hold.
pub fn tell(level: &str, name: &str, message: impl Display) {
    let message = message.to_string().replace(char::is_control, " ");
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(std::io::stderr(), "{level}: [{name}] {message}");
}
