//! `karlin rbh`: the reciprocal best hits of two sets of sequences.

use super::search::{COLUMNS, execute, operand, read};
use crate::command::{Call, Command};
use crate::flags::table;
use clap::ArgMatches;
use karlin::settings::TABLE;
use karlin::{Error, Format, Request, Result, Target};
use karlin_report::Table;
use std::path::PathBuf;

pub const COMMAND: Command = Command::with(
    "rbh",
    "Find the reciprocal best hits of two proteomes: their likely orthologs",
    define,
    run,
)
.examples(&[
    "one.faa other.faa > orthologs.tsv",
    "one.faa other.faa -evalue 1e-10 -qcov_hsp_perc 50 -scov_hsp_perc 50",
]);

/// The flags that other searches take stay, hidden, so that an error can say that they do not apply.
fn define(bare: clap::Command) -> clap::Command {
    let bare = bare.args([
        operand("A", "Proteins or genes, in a file, or a genome in GenBank or EMBL format for its proteins; - is standard input"),
        operand("B", "Those of the other organism, in a file or a database"),
    ]);
    let is_foreign = |name: &str| {
        ["query", "db", "subject"].contains(&name)
            || TABLE
                .iter()
                .any(|one| one.name == name && !one.applies_to_pairs())
    };
    table::define(bare, |_| true).mut_args(|flag| match flag.get_id().as_str() {
        name if is_foreign(name) => flag.hide(true),
        "task" => flag.help("A set of defaults, and with it the program. Default: blastp-fast for proteins, and blastn for genes"),
        "evalue" => flag.help("The largest E-value of a pair. Default: 0.001"),
        "outfmt" => flag.help("Any format of the searches, in place of the table"),
        _ => flag,
    })
}

fn run(matches: &ArgMatches, call: &Call) -> Result<()> {
    let [Some(queries), Some(target)] = ["A", "B"].map(|name| matches.get_one::<PathBuf>(name))
    else {
        return Err(Error::input(
            "give two sets of sequences, as in: karlin rbh one.faa other.faa",
        ));
    };
    let mut settings = read(matches, call)?;
    settings
        .outfmt
        .get_or_insert_with(|| Format::Table(Table::with_header(COLUMNS)));
    let request = Request {
        queries: Some(queries.into()),
        target: Some(Target::Input(target.into())),
        settings,
        automatic: true,
        reciprocal: true,
        ..Request::default()
    };
    execute(request, call)
}
