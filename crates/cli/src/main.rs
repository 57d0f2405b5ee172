use std::process::ExitCode;

/// With many short alignments, the system's allocator takes a fifth of a search's time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    end_quietly_on_closed_pipe();
    ExitCode::from(karlin_cli::run(std::env::args_os()))
}

/// The allocator would reserve a gigabyte at a time, which under `ulimit -v` a database may need.
/// Rust allocates before `main`, so the loader must change that.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
#[used]
// SAFETY: the section lists functions of this type, and this one needs nothing of Rust's runtime.
#[unsafe(link_section = ".init_array")]
static RESERVE_SPARINGLY: extern "C" fn() = {
    extern "C" fn set_option() {
        use mimalloc::sys::{mi_option_arena_reserve, mi_option_set};
        const KIBIBYTES: std::ffi::c_long = 64 << 10;
        // SAFETY: no other thread exists yet.
        unsafe { mi_option_set(mi_option_arena_reserve, KIBIBYTES) };
    }
    set_option
};

/// Rust ignores SIGPIPE, which would turn `karlin … | head` into a failed write.
#[allow(unsafe_code)]
fn end_quietly_on_closed_pipe() {
    #[cfg(unix)]
    // SAFETY: this restores the default action, before any other thread exists.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
    }
}
