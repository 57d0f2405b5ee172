//! `karlin completions`: a script with which a shell completes commands, flags and values.

use crate::arguments::visible;
use crate::command::{Call, Command, Run};
use crate::flags::choice;
use clap::Arg;
use karlin_core::Result;
use karlin_core::scoring::Matrix;

pub const COMMAND: Command = Command::new::<Flags>(
    "completions",
    "Print a script that completes commands and flags in a shell",
)
.examples(&[
    "bash > ~/.local/share/bash-completion/completions/karlin",
    "zsh > ~/.zfunc/_karlin",
    "fish > ~/.config/fish/completions/karlin.fish",
]);

/// Writes the script of one shell.
type Script = fn(&[Entry]) -> String;

const SHELLS: &[(&str, Script)] = &[("bash", bash), ("zsh", zsh), ("fish", fish)];

#[derive(clap::Args)]
struct Flags {
    /// The shell
    #[arg(value_name = "SHELL", value_parser = choice(SHELLS))]
    shell: Script,
}

impl Run for Flags {
    fn run(self, call: &Call) -> Result<()> {
        let entries: Vec<_> = call.commands.iter().map(Entry::new).collect();
        crate::console::print(&(self.shell)(&entries))
    }
}

struct Entry {
    name: &'static str,
    summary: &'static str,
    flags: Vec<Flag>,
    /// What the words that follow no flag are, if there may be any.
    operands: Option<Value>,
}

struct Flag {
    /// Without the dash.
    name: String,
    summary: String,
    value: Option<Value>,
}

enum Value {
    Words(String),
    File,
    /// A number, say, for which there is nothing to offer.
    Free,
}

impl Entry {
    fn new(command: &Command) -> Self {
        let definition = command.flags();
        let flag = |flag: &Arg| {
            let help = flag.get_help().map(ToString::to_string).unwrap_or_default();
            Some(Flag {
                name: flag.get_long()?.into(),
                summary: first_clause(&help).into(),
                value: (flag.get_action().takes_values()).then(|| value(command, flag)),
            })
        };
        let common = [
            ("help", "Describe each flag"),
            ("version", "Print the version"),
        ];
        let common = common.map(|(name, summary)| Flag {
            name: name.into(),
            summary: summary.into(),
            value: None,
        });
        Self {
            name: command.name,
            summary: command.summary,
            flags: visible(&definition)
                .filter_map(flag)
                .chain(common)
                .collect(),
            operands: (definition.get_positionals().next()).map(|first| value(command, first)),
        }
    }
}

fn first_clause(help: &str) -> &str {
    let ends = [". ", "; ", ": "]
        .into_iter()
        .filter_map(|end| help.find(end));
    &help[..ends.min().unwrap_or(help.len())]
}

fn value(command: &Command, flag: &Arg) -> Value {
    let choices = flag.get_possible_values();
    let kind = flag.get_value_names().and_then(|names| names.first());
    let words: Vec<&str> = match (
        flag.get_id().as_str(),
        kind.map_or("", |kind| kind.as_str()),
    ) {
        _ if !choices.is_empty() => choices.iter().map(|choice| choice.get_name()).collect(),
        ("task", _) => super::search::task_names(command.name),
        ("matrix", _) if command.name != "blastn" => Matrix::builtin_names().collect(),
        ("strand", _) if command.name != "blastdbcmd" => vec!["both", "plus", "minus"],
        (_, "BOOLEAN") => vec!["true", "false"],
        (_, "FILE" | "FILES" | "DIR" | "PATH" | "NAME" | "NAMES") => return Value::File,
        _ if flag.is_positional() => return Value::File,
        _ => return Value::Free,
    };
    Value::Words(words.join(" "))
}

/// One word for bash and zsh.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

fn bash(entries: &[Entry]) -> String {
    let offer = |value: &Value| match value {
        Value::Words(words) => format!("words={}", quoted(words)),
        Value::File => "compopt -o default 2>/dev/null".into(),
        Value::Free => ":".into(),
    };
    let (mut values, mut flags, mut operands) = (String::new(), String::new(), String::new());
    for entry in entries {
        let name = entry.name;
        for flag in &entry.flags {
            if let Some(value) = &flag.value {
                values += &format!("        {name}:-{}) {} ;;\n", flag.name, offer(value));
            }
        }
        let all: Vec<_> = entry
            .flags
            .iter()
            .map(|flag| format!("-{}", flag.name))
            .collect();
        flags += &format!("            {name}:-*) words='{}' ;;\n", all.join(" "));
        if let Some(value) = &entry.operands {
            operands += &format!("            {name}:*) {} ;;\n", offer(value));
        }
    }
    let names: Vec<_> = entries.iter().map(|entry| entry.name).collect();
    let names = names.join(" ");
    format!(
        r#"_karlin() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} words=
    if ((COMP_CWORD == 1)); then
        words='{names}'
    else
        case ${{COMP_WORDS[1]}}:${{COMP_WORDS[COMP_CWORD - 1]}} in
{values}        *)
            case ${{COMP_WORDS[1]}}:$word in
{flags}{operands}            esac
            ;;
        esac
    fi
    COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -F _karlin karlin
"#
    )
}

fn zsh(entries: &[Entry]) -> String {
    let offer = |value: &Value| match value {
        Value::Words(words) => format!(":value:({words})"),
        Value::File => ":file:_files".into(),
        Value::Free => ":value: ".into(),
    };
    let (mut names, mut cases) = (String::new(), String::new());
    for entry in entries {
        let described = format!("{}:{}", entry.name, entry.summary);
        names += &format!("        {}\n", quoted(&described));
        let flag = |flag: &Flag| {
            let summary = flag.summary.replace('\\', r"\\").replace(']', r"\]");
            let value = flag.value.as_ref().map(offer).unwrap_or_default();
            format!("-{}[{summary}]{value}", flag.name)
        };
        let operands = entry
            .operands
            .iter()
            .map(|value| format!("*{}", offer(value)));
        cases += &format!("    {})\n        _arguments", entry.name);
        for specification in entry.flags.iter().map(flag).chain(operands) {
            cases += &format!(" \\\n            {}", quoted(&specification));
        }
        cases += "\n        ;;\n";
    }
    format!(
        r#"#compdef karlin

_karlin() {{
    local -a names=(
{names}    )
    if ((CURRENT == 2)); then
        _describe command names
        return
    fi
    shift words
    ((CURRENT--))
    case $words[1] in
{cases}    esac
}}

if [[ $funcstack[1] == _karlin ]]; then
    _karlin "$@"
else
    compdef _karlin karlin
fi
"#
    )
}

fn fish(entries: &[Entry]) -> String {
    let quoted = |text: &str| format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'"));
    let mut script = String::from("complete -c karlin -f\n");
    for entry in entries {
        let (name, summary) = (entry.name, quoted(entry.summary));
        script += &format!("complete -c karlin -n __fish_use_subcommand -a {name} -d {summary}\n");
        let start = format!("complete -c karlin -n '__fish_seen_subcommand_from {name}'");
        for flag in &entry.flags {
            let value = match &flag.value {
                Some(Value::Words(words)) => format!(" -x -a {}", quoted(words)),
                Some(Value::File) => " -r -F".into(),
                Some(Value::Free) => " -x".into(),
                None => String::new(),
            };
            let (name, summary) = (&flag.name, quoted(&flag.summary));
            script += &format!("{start} -o {name}{value} -d {summary}\n");
        }
        match &entry.operands {
            Some(Value::Words(words)) => script += &format!("{start} -a {}\n", quoted(words)),
            Some(Value::File) => script += &format!("{start} -F\n"),
            Some(Value::Free) | None => {}
        }
    }
    script
}
