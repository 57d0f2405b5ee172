//! What can be known of the terminal.

#![allow(unsafe_code)]

use std::env;
use std::os::fd::{AsFd, AsRawFd};

const USUAL_WIDTH: usize = 80;

/// The columns of the terminal behind `stream`, unless `COLUMNS` says otherwise.
pub fn width(stream: impl AsFd) -> usize {
    let mut size = libc::winsize {
        ws_row: 0,
        ws_col: 0,
        ws_xpixel: 0,
        ws_ypixel: 0,
    };
    // SAFETY: the descriptor is open, and this request writes one `winsize` or nothing.
    unsafe { libc::ioctl(stream.as_fd().as_raw_fd(), libc::TIOCGWINSZ, &mut size) };
    let told = env::var("COLUMNS").ok().and_then(|text| text.parse().ok());
    let mut widths = told.into_iter().chain([size.ws_col]);
    widths
        .find(|&width| width > 0)
        .map_or(USUAL_WIDTH, usize::from)
}

/// See <https://no-color.org>.
pub fn takes_colour() -> bool {
    env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && env::var_os("TERM").is_none_or(|name| name != "dumb")
}

/// Whether the terminal behind `stream` belongs to another job, such as the shell's prompt.
pub fn is_in_background(stream: impl AsFd) -> bool {
    // SAFETY: both calls only read the state of the process, and the descriptor is open.
    let (owner, own) = unsafe { (libc::tcgetpgrp(stream.as_fd().as_raw_fd()), libc::getpgrp()) };
    owner > 0 && owner != own
}
