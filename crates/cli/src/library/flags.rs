//! The flags of the library: those of the search commands that shape the hits.

use super::Watch;
use crate::commands::restrict::RestrictArgs;
use crate::flags::Settings;
use crate::{Call, command};
use clap::ArgMatches;
use clap::parser::ValueSource;
use karlin_core::{Error, Result};
use karlin_search::{Options, Program, Task};
use std::ffi::OsString;

/// How to search. Arrays of strings convert to flags, and [`Options`] to themselves.
#[derive(Clone, Debug)]
pub enum Setup {
    /// As on the command line. The program and the task are chosen as by `karlin search`, unless
    /// `-program` or `-task` names them.
    Flags(Vec<OsString>),
    Options(Box<Options>),
}

impl Default for Setup {
    fn default() -> Self {
        Self::Flags(Vec::new())
    }
}

impl<const N: usize> From<[&str; N]> for Setup {
    fn from(flags: [&str; N]) -> Self {
        Self::Flags(flags.map(OsString::from).into())
    }
}

impl From<Options> for Setup {
    fn from(options: Options) -> Self {
        Self::Options(Box::new(options))
    }
}

const READING: &[&str] = &["parse_deflines", "force_molecule"];
const SEARCHING: &[&str] = &[
    "max_target_seqs",
    "miss_rate",
    "db_soft_mask",
    "db_hard_mask",
    "num_threads",
    "memory",
];

/// The flags of a group, and others.
fn names<Group: clap::Args>(others: &[&[&str]]) -> Vec<String> {
    let group = Group::augment_args(clap::Command::new(""));
    let own = group.get_arguments().map(|flag| flag.get_id().as_str());
    own.chain(others.concat()).map(String::from).collect()
}

pub fn for_opening() -> Vec<String> {
    names::<RestrictArgs>(&[READING, &["program", "task"]])
}

pub fn for_searching() -> Vec<String> {
    names::<Settings>(&[READING, SEARCHING])
}

/// Whether they ask for part of a database, which a file of the same name cannot give.
pub fn choose_part(words: &[OsString]) -> bool {
    let lists = names::<RestrictArgs>(&[]);
    (words.iter()).any(|word| lists.iter().any(|list| names_flag(word, list)))
}

fn names_flag(word: &OsString, flag: &str) -> bool {
    crate::arguments::flag_name(&word.to_string_lossy()) == Some(flag)
}

/// Takes out `-program` and `-task`, which say whose flags the others are.
pub fn take_task(words: &mut Vec<OsString>) -> Result<Option<Task>> {
    let programs = Program::ALL.map(|program| (program.name(), program));
    let program = take(words, "program", &programs)?;
    let tasks: Vec<_> = (Program::ALL.into_iter())
        .filter(|&one| program.is_none_or(|program| program == one))
        .flat_map(|program| program.tasks().iter().map(|&task| (task.name(), task)))
        .collect();
    Ok(take(words, "task", &tasks)?.or(program.map(|program| program.tasks()[0])))
}

fn take<T: Copy>(
    words: &mut Vec<OsString>,
    flag: &str,
    choices: &[(&str, T)],
) -> Result<Option<T>> {
    let is_flag = |word: &OsString| names_flag(word, flag);
    let Some(at) = words.iter().position(is_flag) else {
        return Ok(None);
    };
    let value: String = match words.remove(at).to_string_lossy().split_once('=') {
        Some((_, value)) => value.into(),
        None if at < words.len() => words.remove(at).to_string_lossy().into(),
        None => return Err(Error::input(format!("-{flag} needs a value"))),
    };
    if words.iter().any(is_flag) {
        return Err(Error::input(format!("-{flag} is given twice")));
    }
    let found = choices.iter().find(|choice| choice.0 == value);
    found.map(|choice| Some(choice.1)).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
        let names = names.join(", ");
        Error::input(format!("-{flag} '{value}' is not one of: {names}"))
    })
}

/// Flags that a search command has parsed.
pub struct Parsed {
    matches: ArgMatches,
    pub call: Call,
}

impl Parsed {
    /// Refuses all flags but those `allowed`.
    pub fn new(
        program: Program,
        mut words: Vec<OsString>,
        is_file: bool,
        allowed: &[String],
        watch: &Watch,
    ) -> Result<Self> {
        // With this, the command itself refuses what does not suit the kind of target.
        let target = if is_file { "subject" } else { "db" };
        words.insert(0, format!("--{target}=target").into());
        let (matches, call) = super::parse(program.name(), words, watch)?;
        let definition = super::command(program.name()).flags();
        let flags = definition
            .get_arguments()
            .map(|flag| flag.get_id().as_str());
        let mut given = flags
            .filter(|&flag| flag != target)
            .filter(|flag| matches.value_source(flag) == Some(ValueSource::CommandLine));
        let is_among = |names: &[String], flag: &str| names.iter().any(|name| name == flag);
        let Some(flag) = given.find(|flag| !is_among(allowed, flag)) else {
            return Ok(Self { matches, call });
        };
        let place = if is_among(&for_opening(), flag) {
            "is given when the database is opened"
        } else if is_among(&for_searching(), flag) {
            "is given to each search, not when the database is opened"
        } else {
            "is for the command line only"
        };
        Err(Error::input(format!("-{flag} {place}")))
    }

    pub fn group<Group: clap::FromArgMatches>(&self) -> Result<Group> {
        command::read(&self.matches)
    }

    pub fn value<T: Copy + Send + Sync + 'static>(&self, flag: &str) -> Option<T> {
        self.matches.get_one(flag).copied()
    }

    pub fn is_given(&self, flag: &str) -> bool {
        self.matches.contains_id(flag)
    }

    pub fn is_set(&self, flag: &str) -> bool {
        self.matches.get_flag(flag)
    }
}
