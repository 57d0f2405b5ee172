//! The text of `-version`, `-h` and `-help`, in the layout that wrappers of BLAST+ parse.

use crate::arguments::visible;
use crate::command::{Call, Command};
use clap::Arg;
use karlin_report::BLAST_VERSION;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
pub const SUMMARY: &str = "sequence search that stands in for NCBI BLAST+";
pub const EXAMPLES: &[&str] = &[
    "search genes.fa genome.fa",
    "blastp -query proteins.fa -subject others.fa -outfmt 6",
    "blastn -query genes.fa -db genomes",
];
const WIDTH: usize = 80;

pub fn version(command: &Command) -> String {
    match command.blast_title {
        Some(_) => format!(
            "{}: {BLAST_VERSION}\n Package: blast {}, build karlin {VERSION}\n",
            command.name,
            BLAST_VERSION.trim_end_matches('+')
        ),
        None => format!("karlin {VERSION}\n"),
    }
}

pub fn overview(commands: &[Command]) -> String {
    let mut text = format!("karlin {VERSION}: {SUMMARY}\n\nEXAMPLES\n");
    for example in EXAMPLES {
        text += &format!("  karlin {example}\n");
    }
    text += "\nCOMMANDS\n";
    for command in commands {
        text += &format!("  {:<19}{}\n", command.name, command.summary);
    }
    text + "\n`karlin COMMAND -help` describes a command and its flags.\n"
}

pub fn usage(command: &Command, call: &Call) -> String {
    introduction(command, call) + "\n-help describes each flag.\n"
}

pub fn manual(command: &Command, call: &Call) -> String {
    let mut text = introduction(command, call);
    for (heading, flags) in sections(&command.flags()) {
        text += &format!("\n{}\n", heading.to_uppercase());
        for flag in flags {
            text += &format!(" {}\n", synopsis(flag));
            text += &wrap(description(flag).split_whitespace(), "     ", "     ");
        }
    }
    text
}

/// The flags under their headings, in the order in which they are defined. A heading holds until a
/// flag names another.
pub fn sections(flags: &clap::Command) -> Vec<(&str, Vec<&Arg>)> {
    let mut sections: Vec<(&str, Vec<&Arg>)> = Vec::new();
    let mut heading = "Flags";
    for flag in visible(flags) {
        heading = flag.get_help_heading().unwrap_or(heading);
        match sections.iter_mut().find(|section| section.0 == heading) {
            Some(section) => section.1.push(flag),
            None => sections.push((heading, vec![flag])),
        }
    }
    sections
}

fn introduction(command: &Command, call: &Call) -> String {
    let program = call.program();
    let mut text = String::new();
    if !command.examples.is_empty() {
        text += "EXAMPLES\n";
        for example in command.examples {
            text += &format!("  {program} {example}\n");
        }
        text += "\n";
    }
    let mut items = vec![program];
    items.extend(visible(&command.flags()).map(usage_item));
    items.extend(["[-h]", "[-help]", "[-version]"].map(String::from));
    text += "USAGE\n";
    text += &wrap(items.iter().map(String::as_str), "  ", "    ");
    text += "\nDESCRIPTION\n";
    if let Some(title) = command.blast_title {
        text += &format!("   {title} {BLAST_VERSION}\n\n");
    }
    text + &format!("   {} (karlin {VERSION}).\n", command.summary)
}

pub fn usage_item(flag: &Arg) -> String {
    match flag.is_required_set() {
        true => synopsis(flag),
        false => format!("[{}]", synopsis(flag)),
    }
}

pub fn synopsis(flag: &Arg) -> String {
    let mut words = Vec::from_iter(flag.get_long().map(|name| format!("-{name}")));
    if flag.get_action().takes_values() {
        match flag.get_value_names() {
            Some(names) => words.extend(names.iter().map(ToString::to_string)),
            None => words.push(flag.get_id().as_str().to_uppercase()),
        }
    }
    words.join(" ")
}

pub fn description(flag: &Arg) -> String {
    let help = flag.get_long_help().or(flag.get_help());
    let mut text = help.map(ToString::to_string).unwrap_or_default();
    if !text.is_empty() && !text.ends_with('.') {
        text.push('.');
    }
    if flag.get_action().takes_values() {
        let values = flag.get_possible_values();
        let choices: Vec<_> = values.iter().map(|value| value.get_name()).collect();
        if !choices.is_empty() {
            text += &format!(" One of: {}.", choices.join(", "));
        }
        if let [default] = flag.get_default_values() {
            text += &format!(" Default: {}", default.to_string_lossy());
        }
    }
    text
}

fn wrap<'a>(items: impl Iterator<Item = &'a str>, first_indent: &str, indent: &str) -> String {
    let mut text = String::new();
    let mut line = first_indent.to_owned();
    for (index, item) in items.enumerate() {
        if index > 0 && line.len() + 1 + item.len() > WIDTH {
            text += &std::mem::replace(&mut line, indent.to_owned());
            text += "\n";
        } else if index > 0 {
            line += " ";
        }
        line += item;
    }
    text + line.trim_end() + "\n"
}
