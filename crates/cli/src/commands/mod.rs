//! One module for each command, or family of commands.

mod link;

use crate::Command;

/// Every command, in the order of the help.
pub const ALL: &[Command] = &[
    // Searches.

    // Databases.

    // Maskers.

    // Tools for alignments and their statistics.

    // Setting up.
    link::COMMAND,
];
