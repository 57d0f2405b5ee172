//! What can be known of the terminal.

use std::env;

const USUAL_WIDTH: usize = 80;

/// The columns of the terminal behind standard output, unless `COLUMNS` says otherwise.
pub fn width() -> usize {
    let measured =
        terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| width.0.into());
    let told = env::var("COLUMNS").ok().and_then(|text| text.parse().ok());
    told.filter(|&width| width > 0)
        .or(measured)
        .unwrap_or(USUAL_WIDTH)
}

/// See <https://no-color.org>.
pub fn takes_colour() -> bool {
    env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && env::var_os("TERM").is_none_or(|name| name != "dumb")
        && karlin_core::os::enable_escapes()
}
