//! What the program knows about each of its commands.

use crate::Call;
use clap::ArgMatches;
use karlin_core::{Error, Result};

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
        Self {
            name,
            summary,
            blast_title: None,
            examples: &[],
            refusals: &[],
            define: Flags::augment_args,
            run: |matches, call| read::<Flags>(matches)?.run(call),
        }
    }

    /// Makes this a stand-in for the BLAST+ program of its name.
    pub const fn blast_title(mut self, title: &'static str) -> Self {
        self.blast_title = Some(title);
        self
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
            .disable_help_subcommand(true)
            .allow_negative_numbers(true);
        let mut flags = (self.define)(bare);
        flags.build();
        flags
    }
}

pub fn read<Flags: clap::FromArgMatches>(matches: &ArgMatches) -> Result<Flags> {
    Flags::from_arg_matches(matches).map_err(|error| Error::input(error.to_string()))
}
