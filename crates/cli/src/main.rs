use std::process::ExitCode;

fn main() -> ExitCode {
    end_quietly_on_closed_pipe();
    ExitCode::from(karlin_cli::run(std::env::args_os()))
}

/// Rust ignores SIGPIPE, which would turn `karlin … | head` into a failed write.
#[allow(unsafe_code)]
fn end_quietly_on_closed_pipe() {
    #[cfg(unix)]
    // SAFETY: this restores the default action, before any other thread exists.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
    }
}
