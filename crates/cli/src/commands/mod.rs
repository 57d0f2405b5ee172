//! One module for each command, or family of commands.

mod formatter;
mod link;
mod mask;
mod search;

use crate::Command;

/// Every command, in the order of the help.
pub const ALL: &[Command] = &[
    // Searches.
    search::BLASTP,
    search::BLASTN,
    search::BLASTX,
    search::TBLASTN,
    search::TBLASTX,
    formatter::COMMAND,
    // Databases.

    // Maskers.
    mask::DUSTMASKER,
    mask::SEGMASKER,
    // Tools for alignments and their statistics.

    // Setting up.
    link::COMMAND,
];
