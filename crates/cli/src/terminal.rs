//! What can be known of the terminal.

use std::env;
use std::os::fd::AsFd;

const USUAL_WIDTH: usize = 80;

/// The columns of the terminal behind `stream`, unless `COLUMNS` says otherwise.
pub fn width(stream: impl AsFd) -> usize {
    let measured = terminal_size::terminal_size_of(stream).map(|(width, _)| width.0.into());
    let told = env::var("COLUMNS").ok().and_then(|text| text.parse().ok());
    told.filter(|&width| width > 0)
        .or(measured)
        .unwrap_or(USUAL_WIDTH)
}

/// See <https://no-color.org>.
pub fn takes_colour() -> bool {
    env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && env::var_os("TERM").is_none_or(|name| name != "dumb")
}

/// Whether the terminal behind `stream` belongs to another job, such as the shell's prompt.
pub fn is_in_background(stream: impl AsFd) -> bool {
    rustix::termios::tcgetpgrp(stream).is_ok_and(|owner| owner != rustix::process::getpgrp())
}
