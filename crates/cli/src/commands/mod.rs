//! One module for each command, or family of commands.

mod aliastool;
mod align;
mod blastdb_path;
mod blastdbcmd;
mod check;
mod completions;
mod link;
mod makeblastdb;
mod makeprofiledb;
mod manpages;
mod mask;
mod matrix;
mod rbh;
mod search;
mod seeds;
mod sites;
mod stats;
mod stored;
mod train;
mod windowmasker;

use crate::command::Command;

/// Every command, in the order of the help.
pub const ALL: &[Command] = &[
    // Searches.
    search::SEARCH,
    search::BLASTP,
    search::BLASTN,
    search::BLASTX,
    search::TBLASTN,
    search::TBLASTX,
    search::PSIBLAST,
    search::DELTABLAST,
    search::RPSBLAST,
    search::RPSTBLASTN,
    rbh::COMMAND,
    sites::SITES,
    sites::PCR,
    stored::FORMATTER,
    stored::MERGE,
    // Databases.
    makeblastdb::COMMAND,
    makeprofiledb::COMMAND,
    blastdbcmd::COMMAND,
    aliastool::COMMAND,
    check::COMMAND,
    check::BLASTDBCHECK,
    blastdb_path::COMMAND,
    // Maskers.
    mask::DUSTMASKER,
    mask::SEGMASKER,
    windowmasker::COMMAND,
    mask::CONVERTER,
    // Tools for alignments and their statistics.
    stats::COMMAND,
    matrix::COMMAND,
    seeds::COMMAND,
    align::COMMAND,
    train::COMMAND,
    // Setting up.
    link::COMMAND,
    completions::COMMAND,
    manpages::COMMAND,
];
