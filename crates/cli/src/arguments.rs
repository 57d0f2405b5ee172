//! Reads flags in BLAST+'s style.
//!
//! clap expects `--name=value`, so the words are rewritten for it, and its errors are reworded as
//! one line that spells the flags as the user did.

use crate::command::Command;
use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgMatches};
use karlin::settings::{flag_name, joined_value, unknown, values};
use karlin_core::{Error, Result};
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

/// The flags that every program of NCBI's takes, though its help does not list them.
#[derive(Default)]
pub struct Standard {
    pub logfile: Option<PathBuf>,
    pub conffile: Option<PathBuf>,
    pub dryrun: bool,
    /// The values of the other flags, any of which may name a file.
    pub values: Vec<PathBuf>,
}

pub enum Request {
    Run(ArgMatches, Standard),
    Version,
    Usage,
    Help,
}

/// The flags of the retired `blastall` and `formatdb`, and today's.
const RETIRED: &[(&str, &str)] = &[
    ("G", "gapopen"),
    ("E", "gapextend"),
    ("q", "penalty"),
    ("r", "reward"),
    ("e", "evalue"),
    ("W", "word_size"),
    ("M", "matrix"),
    ("i", "query"),
    ("i", "in"),
    ("d", "db"),
    ("o", "out"),
    ("m", "outfmt"),
    ("a", "num_threads"),
    ("v", "num_descriptions"),
    ("b", "num_alignments"),
];

pub fn parse(command: &Command, arguments: &[OsString]) -> Result<Request> {
    let flags = command.flags();
    let (mut rewritten, mut given) = (Vec::new(), Vec::new());
    let mut standard = Standard::default();
    let mut words = arguments.iter().peekable();
    while let Some(word) = words.next() {
        if word == "--" {
            rewritten.push(word.clone());
            rewritten.extend(words.cloned());
            break;
        }
        let text = word.to_string_lossy();
        let Some(name) = flag_name(&text) else {
            standard.values.push(word.into());
            rewritten.push(word.clone());
            continue;
        };
        let joined = joined_value(word);
        // A value may start with a dash, unless it is itself a flag.
        let is_value = |next: &&OsString| {
            flag_name(&next.to_string_lossy()).is_none_or(|name| find(&flags, name).is_none())
        };
        let mut value = || {
            let value = joined.or_else(|| words.next_if(is_value).map(OsString::as_os_str));
            value.ok_or_else(|| Error::input(format!("-{name} needs a value")))
        };
        let Some(flag) = find(&flags, name) else {
            match name {
                "h" => return Ok(Request::Usage),
                "help" | "help-full" => return Ok(Request::Help),
                "version" | "version-full" => return Ok(Request::Version),
                "logfile" => standard.logfile = Some(value()?.into()),
                "conffile" => standard.conffile = Some(value()?.into()),
                "dryrun" => standard.dryrun = true,
                _ => return Err(unknown_flag(command, &flags, name)),
            }
            continue;
        };
        given.push(format!("-{name}"));
        let mut long = OsString::from(format!("--{name}"));
        let is_true = |text: &OsStr| values::boolean(&text.to_string_lossy()) == Ok(true);
        let is_plain_switch = !flag.get_action().takes_values() && joined.is_none_or(is_true);
        if flag.get_num_args() == Some(1.into()) || joined.is_some() && !is_plain_switch {
            let value = value()?;
            standard.values.push(value.into());
            long.push("=");
            long.push(value);
        }
        rewritten.push(long);
    }
    let matches = flags.try_get_matches_from(rewritten);
    let matches = matches.map_err(|error| one_line(&error, &given))?;
    Ok(Request::Run(matches, standard))
}

/// A hidden flag belongs to a sibling command that shares the definition.
pub fn visible(flags: &clap::Command) -> impl Iterator<Item = &Arg> {
    flags.get_arguments().filter(|flag| !flag.is_hide_set())
}

fn find<'a>(flags: &'a clap::Command, name: &str) -> Option<&'a Arg> {
    visible(flags).find(|flag| flag.get_long() == Some(name))
}

fn unknown_flag(command: &Command, flags: &clap::Command, name: &str) -> Error {
    if let Some(refusal) = command.refusals.iter().find(|refusal| refusal.covers(name)) {
        return Error::input(format!("-{name} is not supported: {}", refusal.advice));
    }
    if name == "xmlhelp" || name.starts_with("version-full-") {
        return Error::input(format!("-{name} is not supported: use -help or -version"));
    }
    let is_named = |flag: &Arg| flag.get_long() == Some(name);
    if flags.get_arguments().any(is_named) {
        return Error::input(format!("-{name} does not apply to {}", command.name));
    }
    let has_successor = |(old, new): &&(&str, &str)| *old == name && find(flags, new).is_some();
    if let Some((_, new)) = RETIRED.iter().find(has_successor) {
        return Error::input(format!("-{name} is a flag of the old BLAST; use -{new}"));
    }
    unknown(name, visible(flags).filter_map(Arg::get_long))
}

fn one_line(error: &clap::Error, given: &[String]) -> Error {
    let context = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    // clap shows a flag as `--name <VALUE>`.
    let names = |kind| {
        let text = context(kind);
        let has_flags = text.contains("--");
        let parts = text.split([' ', ',', '|']).filter(|part| !part.is_empty());
        let parts = parts.filter(|part| !has_flags || part.contains("--"));
        let bare = |part: &str| part.replace(['<', '>'], "").replace("--", "-");
        parts.map(bare).collect::<Vec<_>>()
    };
    let flag = names(ContextKind::InvalidArg).join(", ");
    let value = context(ContextKind::InvalidValue);
    let choices = context(ContextKind::ValidValue);
    let cause = std::error::Error::source(error).map(ToString::to_string);
    Error::input(match (error.kind(), cause) {
        (ErrorKind::InvalidValue, _) if choices.is_empty() => format!("{flag} needs a value"),
        (ErrorKind::InvalidValue, _) => format!("{flag} '{value}' is not one of: {choices}"),
        (ErrorKind::ValueValidation, Some(cause)) => format!("{flag} '{value}': {cause}"),
        (ErrorKind::MissingRequiredArgument, _) => {
            let joint = if context(ContextKind::InvalidArg).contains('|') {
                " or "
            } else {
                " and "
            };
            let missing = names(ContextKind::InvalidArg).join(joint);
            format!("{missing} must be given")
        }
        (ErrorKind::ArgumentConflict, _) => {
            // For a group, clap lists all its flags.
            let mut others = names(ContextKind::PriorArg);
            others.retain(|other| given.contains(other) || !other.starts_with('-'));
            match others.join(" or ") {
                other if other == flag => format!("{flag} is given twice"),
                other => format!("{flag} cannot be used with {other}"),
            }
        }
        (ErrorKind::UnknownArgument, _) => format!(
            "'{}' follows no flag; put quotes round a value that has spaces",
            context(ContextKind::InvalidArg)
        ),
        _ => {
            let text = error.to_string();
            let first = text.lines().next().unwrap_or_default();
            first.trim_start_matches("error: ").replace("--", "-")
        }
    })
}
