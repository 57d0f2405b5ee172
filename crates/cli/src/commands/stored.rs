//! `blast_formatter` and `karlin merge`, which write reports of stored results.

use super::search::{read, tell_notes};
use crate::command::{Call, Command, Refusal};
use crate::flags::table;
use clap::{Arg, ArgMatches};
use karlin::{Result, Settings};
use std::path::PathBuf;

pub const FORMATTER: Command = Command::with(
    "blast_formatter",
    "Turn an archive (-outfmt 11 or archive) into any other format",
    |bare| {
        let help = "What karlin or BLAST+ wrote with -outfmt 11, or karlin with -outfmt archive; - is standard input";
        let archive = files("FILE", help).long("archive").help_heading("Input");
        table::define(bare.arg(archive), |one| {
            one.shapes_report() || one.name == "num_threads"
        })
    },
    |matches, call| {
        let (files, settings) = inputs(matches, call)?;
        karlin::reformat(&files[0], &settings)
    },
)
.blast_title("Stand-alone BLAST formatter client, version")
.examples(&["-archive search.archive -outfmt '6 std stitle' -out hits.tsv"])
.refusing(&[Refusal {
    flags: &["rid"],
    advice: "karlin never uses the network; BLAST+'s blast_formatter fetches results from NCBI",
}]);

pub const MERGE: Command = Command::with(
    "merge",
    "Join the results of -shard into one report",
    |bare| {
        let help =
            "Every shard of one set of queries, in any order; then those of the next set, if any";
        table::define(bare.arg(files("FILES", help).num_args(1..)), |one| {
            one.shapes_report()
        })
    },
    |matches, call| {
        let (files, settings) = inputs(matches, call)?;
        karlin::merge(&files, &settings)
    },
)
.examples(&["part1 part2 part3 -outfmt 6 -out hits.tsv"]);

fn files(value_name: &'static str, help: &'static str) -> Arg {
    let files = Arg::new("files").value_name(value_name).help(help);
    files
        .required(true)
        .value_parser(clap::value_parser!(PathBuf))
}

fn inputs(matches: &ArgMatches, call: &Call) -> Result<(Vec<PathBuf>, Settings)> {
    let settings = read(matches, call)?;
    tell_notes(&settings, call);
    let files = matches.get_many("files").unwrap_or_default();
    Ok((files.cloned().collect(), settings))
}
