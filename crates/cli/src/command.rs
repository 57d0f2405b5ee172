//! What the program knows about each of its commands, and about one call of a command.

use crate::console::Console;
use clap::ArgMatches;
use karlin::{Error, Result, Watch};
use std::ffi::OsString;
use std::fmt::Display;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;

/// One run of a command.
pub struct Call {
    pub name: &'static str,
    /// Whether it was started as `blastp`, say, and not as `karlin blastp`.
    pub under_blast_name: bool,
    /// What followed the command's name, as typed.
    pub arguments: Vec<OsString>,
    /// The script that was started, if an interpreter runs the program.
    pub script: Option<PathBuf>,
    /// Every command of the program.
    pub commands: &'static [Command],
    pub console: Arc<Console>,
    /// It hands the library's warnings and progress to the console.
    pub watch: Watch,
}

impl Call {
    /// The words that start this command.
    pub fn program(&self) -> String {
        match self.under_blast_name {
            true => self.name.into(),
            false => format!("karlin {}", self.name),
        }
    }

    pub fn command_line(&self) -> String {
        let arguments = self.arguments.iter().map(|word| word.to_string_lossy());
        arguments.fold(self.program(), |line, word| line + " " + &word)
    }

    /// The usual number under a BLAST+ name is one, since wrappers of BLAST+ run many at once.
    pub fn threads(&self, asked: Option<usize>) -> Option<usize> {
        asked.or(self.under_blast_name.then_some(1))
    }

    /// Says something routine, and only to a person at a terminal.
    pub fn note(&self, message: impl Display) {
        if std::io::stderr().is_terminal() {
            self.console.tell("Note", message);
        }
    }
}

/// A command's flags, and what it does with them.
pub trait Run: clap::Args {
    fn run(self, call: &Call) -> Result<()>;
}

/// Flags of BLAST+ that karlin does not take.
pub struct Refusal {
    /// Without the dash. One that ends in `*` stands for all that start so.
    pub flags: &'static [&'static str],
    /// Why, and what to do instead.
    pub advice: &'static str,
}

impl Refusal {
    pub fn covers(&self, flag: &str) -> bool {
        self.flags.iter().any(|name| match name.strip_suffix('*') {
            Some(start) => flag.starts_with(start),
            None => *name == flag,
        })
    }
}

pub struct Command {
    pub name: &'static str,
    /// A second name that it answers to, such as Debian gives it.
    pub other_name: Option<&'static str>,
    /// One line, for the list of commands.
    pub summary: &'static str,
    /// For a stand-in for a BLAST+ program: the words before the version in `-h`.
    pub blast_title: Option<&'static str>,
    /// Arguments that show typical uses; the help starts with them.
    pub examples: &'static [&'static str],
    pub refusals: &'static [Refusal],
    pub define: fn(clap::Command) -> clap::Command,
    pub run: fn(&ArgMatches, &Call) -> Result<()>,
}

impl Command {
    pub const fn new<Flags: Run>(name: &'static str, summary: &'static str) -> Self {
        Self::with(name, summary, Flags::augment_args, |matches, call| {
            let flags = Flags::from_arg_matches(matches);
            let cause =
                |error: clap::Error| Error::input(error.to_string().trim_start_matches("error: "));
            flags.map_err(cause)?.run(call)
        })
    }

    pub const fn with(
        name: &'static str,
        summary: &'static str,
        define: fn(clap::Command) -> clap::Command,
        run: fn(&ArgMatches, &Call) -> Result<()>,
    ) -> Self {
        Self {
            name,
            other_name: None,
            summary,
            blast_title: None,
            examples: &[],
            refusals: &[],
            define,
            run,
        }
    }

    /// Makes this a stand-in for the BLAST+ program of its name.
    pub const fn blast_title(mut self, title: &'static str) -> Self {
        self.blast_title = Some(title);
        self
    }

    pub const fn also_named(mut self, name: &'static str) -> Self {
        self.other_name = Some(name);
        self
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        [self.name].into_iter().chain(self.other_name)
    }

    pub const fn examples(mut self, examples: &'static [&'static str]) -> Self {
        self.examples = examples;
        self
    }

    pub const fn refusing(mut self, refusals: &'static [Refusal]) -> Self {
        self.refusals = refusals;
        self
    }

    pub fn flags(&self) -> clap::Command {
        let bare = clap::Command::new(self.name)
            .no_binary_name(true)
            .disable_help_flag(true)
            .allow_negative_numbers(true);
        let mut flags = (self.define)(bare);
        flags.build();
        flags
    }
}
