//! `karlin manpages`: the help of every command, as pages for `man`.

use crate::arguments::visible;
use crate::command::{Call, Command, Run};
use crate::help::{self, VERSION};
use karlin::output::save;
use karlin_core::{Error, Result};
use std::path::PathBuf;

pub const COMMAND: Command = Command::new::<Flags>("manpages", "Write a man page for each command")
    .examples(&["~/.local/share/man/man1 && man karlin-search"]);

#[derive(clap::Args)]
struct Flags {
    /// The folder, which is made if need be. man looks in folders named man1
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Run for Flags {
    fn run(self, call: &Call) -> Result<()> {
        let folder = self.folder.display();
        std::fs::create_dir_all(&self.folder)
            .map_err(|cause| Error::output(format!("cannot create {folder}: {cause}")))?;
        let write = |name: &str, text: String| {
            save(&self.folder.join(format!("{name}.1")), &[], text.as_bytes())
        };
        write("karlin", overview(call.commands))?;
        for command in call.commands {
            write(&format!("karlin-{}", command.name), page(command))?;
        }
        let count = call.commands.len() + 1;
        call.note(format_args!("wrote {count} pages to {folder}"));
        Ok(())
    }
}

/// A line of text that roff shows as it is.
fn literal(text: &str) -> String {
    let mut line = String::from(r"\&");
    for letter in text.chars() {
        match letter {
            '\\' => line += r"\e",
            '-' => line += r"\-",
            '\'' => line += r"\(aq",
            '`' => line += r"\(ga",
            '~' => line += r"\(ti",
            '\n' => line += " ",
            ' '..='}' => line.push(letter),
            _ => line += &format!(r"\[u{:04X}]", u32::from(letter)),
        }
    }
    line + "\n"
}

fn opening(name: &str, summary: &str, synopsis: &str, examples: &[String]) -> String {
    let title = name.to_uppercase();
    let mut text = format!(".TH {title} 1 \"\" \"karlin {VERSION}\"\n.nh\n.ad l\n");
    text += &format!(".SH NAME\n{name} \\- {}", literal(summary));
    text += &format!(".SH SYNOPSIS\n{}", literal(synopsis));
    if !examples.is_empty() {
        text += ".SH EXAMPLES\n";
    }
    for example in examples {
        text += &format!(".PP\n{}", literal(example));
    }
    text
}

fn item(term: &str, meaning: &str) -> String {
    format!(
        ".TP\n\\fB{}\\fR\n{}",
        literal(term).trim_end(),
        literal(meaning)
    )
}

fn overview(commands: &[Command]) -> String {
    let examples: Vec<_> = help::EXAMPLES
        .iter()
        .map(|line| format!("karlin {line}"))
        .collect();
    let mut text = opening("karlin", help::SUMMARY, "karlin COMMAND [FLAGS]", &examples);
    text += ".SH COMMANDS\n";
    for command in commands {
        text += &item(&format!("karlin-{}(1)", command.name), command.summary);
    }
    text
}

fn page(command: &Command) -> String {
    let flags = command.flags();
    let program = format!("karlin {}", command.name);
    let examples = command
        .examples
        .iter()
        .map(|words| format!("{program} {words}"));
    let named = visible(&flags).filter(|flag| flag.is_positional() || flag.is_required_set());
    let synopsis = named.fold(program.clone(), |line, flag| {
        line + " " + &help::usage_item(flag)
    });
    let has_flags = visible(&flags).any(|flag| !flag.is_positional());
    let mut text = opening(
        &format!("karlin-{}", command.name),
        command.summary,
        &(synopsis + if has_flags { " [FLAGS]" } else { "" }),
        &examples.collect::<Vec<_>>(),
    );
    for (heading, flags) in help::sections(&flags) {
        text += &format!(".SH \"{}\"\n", heading.to_uppercase());
        for flag in flags {
            text += &item(&help::synopsis(flag), &help::description(flag));
        }
    }
    text + ".SH \"SEE ALSO\"\n.BR karlin (1)\n"
}
