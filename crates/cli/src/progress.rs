//! A progress bar on standard error, where that is a terminal and the work takes a while.
//!
//! A thread of its own asks how far the work has come, so the work itself never draws.

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};
use karlin_core::os;
use std::io::{IsTerminal, stderr};
use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// Work that is done sooner than this shows no bar.
const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(200);
const STEPS: u64 = 1_000_000;

static SCREEN: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// A bar is shown until it is dropped, and is then wiped out.
pub struct Bar(Option<(Sender<()>, JoinHandle<()>)>);

impl Bar {
    /// `share` tells how much of the work is done, where that can be known.
    pub fn start(label: &'static str, share: impl Fn() -> Option<f64> + Send + 'static) -> Self {
        let (stop, stopped) = mpsc::channel();
        let paint = move || {
            let bar = ProgressBar::with_draw_target(Some(STEPS), ProgressDrawTarget::hidden());
            while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                if bar.elapsed() < DELAY || os::is_in_background() {
                    continue;
                }
                let share = share();
                let template = match share {
                    None => "{prefix}  {elapsed}",
                    Some(..=0.0) => "{prefix} {bar:25} {percent:>2}%  {elapsed}",
                    Some(_) => "{prefix} {bar:25} {percent:>2}%  {elapsed}, about {eta} left",
                };
                let style = ProgressStyle::with_template(template).expect("the template is valid");
                bar.set_style(style.progress_chars("━·"));
                if bar.is_hidden() {
                    bar.set_prefix(label);
                    SCREEN.add(bar.clone());
                }
                let position = share.unwrap_or(0.0).clamp(0.0, 0.99) * STEPS as f64;
                bar.update(|state| state.set_pos(position as u64));
            }
            bar.finish_and_clear();
        };
        // The work can do without a bar, if no thread is to be had.
        let thread = stderr()
            .is_terminal()
            .then(|| thread::Builder::new().spawn(paint).ok());
        Self(thread.flatten().map(|thread| (stop, thread)))
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

/// Keeps any bar off the screen while `write` runs.
pub fn hidden<T>(write: impl FnOnce() -> T) -> T {
    SCREEN.suspend(write)
}
