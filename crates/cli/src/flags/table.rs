//! Makes flags of the library's settings, which reads and checks their values itself.

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches};
use karlin::settings::{Setting, TABLE};
use karlin::{Program, Result, Settings};
use std::ffi::{OsStr, OsString};

/// Adds a flag for each setting that is `wanted`.
pub fn define(
    command: clap::Command,
    wanted: impl Fn(&Setting<Settings>) -> bool,
) -> clap::Command {
    command.args(TABLE.iter().filter(|setting| wanted(setting)).map(flag))
}

fn flag(setting: &Setting<Settings>) -> Arg {
    let flag = Arg::new(setting.name).long(setting.name);
    let flag = flag.help(setting.help).help_heading(setting.heading);
    if setting.value_name.is_empty() {
        return flag.action(ArgAction::SetTrue);
    }
    let flag = flag
        .value_name(setting.value_name)
        .value_parser(clap::value_parser!(OsString));
    match setting.name {
        "query" | "out" => flag.default_value("-"),
        "program" => flag.value_parser(Program::ALL.map(Program::name)),
        "outfmt" => {
            let fields = Vec::from_iter(karlin_report::field_names()).join(" ");
            flag.help(format!(
                "{}. The fields: {fields}. Default: 0",
                setting.help
            ))
        }
        _ => flag,
    }
}

/// The settings among the flags that were typed, as far as they are `wanted`.
pub fn read(matches: &ArgMatches, wanted: impl Fn(&Setting<Settings>) -> bool) -> Result<Settings> {
    let mut settings = Settings::default();
    let is_typed = |name| {
        matches.ids().any(|id| id == name)
            && matches.value_source(name) == Some(ValueSource::CommandLine)
    };
    for setting in TABLE.iter().filter(|one| wanted(one) && is_typed(one.name)) {
        let value = matches
            .get_raw(setting.name)
            .and_then(|mut values| values.next());
        settings.set(setting.name, value.unwrap_or(OsStr::new("true")))?;
    }
    Ok(settings)
}

/// The flags of a scoring scheme, for the tools.
#[derive(Clone, Debug)]
pub struct Scoring(pub karlin::Scoring);

fn is_scoring(setting: &Setting<Settings>) -> bool {
    setting.heading == "Scoring"
}

impl clap::Args for Scoring {
    fn augment_args(command: clap::Command) -> clap::Command {
        define(command, is_scoring)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Scoring {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let invalid = |cause| clap::Error::raw(clap::error::ErrorKind::InvalidValue, cause);
        Ok(Self(read(matches, is_scoring).map_err(invalid)?.scoring()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}
