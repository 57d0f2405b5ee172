//! One module for each command, or family of commands.

mod aliastool;
mod align;
mod blastdbcmd;
mod check;
mod completions;
mod formatter;
mod link;
mod log;
mod makeblastdb;
mod manpages;
mod mask;
mod matrix;
mod merge;
pub mod restrict;
pub mod search;
mod seeds;
mod stats;
mod train;

use crate::Command;

/// Every command, in the order of the help.
pub const ALL: &[Command] = &[
    // Searches.
    search::auto::COMMAND,
    search::BLASTP,
    search::BLASTN,
    search::BLASTX,
    search::TBLASTN,
    search::TBLASTX,
    search::PSIBLAST,
    formatter::COMMAND,
    merge::COMMAND,
    // Databases.
    makeblastdb::COMMAND,
    blastdbcmd::COMMAND,
    aliastool::COMMAND,
    check::COMMAND,
    // Maskers.
    mask::DUSTMASKER,
    mask::SEGMASKER,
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
