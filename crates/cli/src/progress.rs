//! A progress bar on standard error, where that is a terminal and the work takes a while.

use crate::{Call, terminal};
use karlin_core::input::Gauge;
use std::io::{IsTerminal, Write, stderr, stdout};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// Work that is done sooner than this shows no bar.
const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(200);
const WIDEST_BAR: usize = 30;

/// Shown until it is dropped, and then wiped out.
pub struct Bar {
    line: Arc<Mutex<Line>>,
    painter: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Bar {
    /// `share` tells how much of the work is done, where that can be known.
    pub fn start(
        call: &Call,
        label: &'static str,
        share: impl Fn() -> Option<f64> + Send + 'static,
    ) -> Self {
        let line = Arc::<Mutex<Line>>::default();
        let (stop, stopped) = mpsc::channel();
        let painted = line.clone();
        let paint = move || {
            let (start, mut pace) = (Instant::now(), Pace::default());
            while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let (elapsed, share) = (start.elapsed(), share());
                let left = share.and_then(|share| pace.seconds_left(elapsed.as_secs_f64(), share));
                if elapsed >= DELAY && !terminal::is_in_background(stderr()) {
                    let width = terminal::width(stderr()) - 1;
                    lock(&painted).show(&text(label, share, elapsed.as_secs(), left, width));
                }
            }
        };
        // The work can do without a bar, if no thread is to be had.
        let thread = call
            .is_watched()
            .then(|| thread::Builder::new().spawn(paint).ok());
        let painter = thread.flatten().map(|thread| (stop, thread));
        Self { line, painter }
    }

    /// For work that ends when a file does.
    pub fn reading(call: &Call, gauge: Gauge) -> Self {
        Self::start(call, "reading", move || gauge.share())
    }

    /// Keeps the bar away while `write` writes to `path`, if that may end up on the screen.
    pub fn aside<T>(&self, path: &Path, write: impl FnOnce() -> T) -> T {
        if self.painter.is_none() || path != Path::new("-") || !stdout().is_terminal() {
            return write();
        }
        let mut line = lock(&self.line);
        line.show("");
        write()
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.painter.take() {
            drop(stop);
            let _ = thread.join();
            lock(&self.line).show("");
        }
    }
}

/// The line of the screen that the bar is on. The cursor rests at its start.
#[derive(Default)]
struct Line {
    width: usize,
}

impl Line {
    fn show(&mut self, text: &str) {
        let width = std::mem::replace(&mut self.width, text.chars().count());
        if width + self.width > 0 {
            // With standard error closed there is nobody left to tell.
            let _ = stderr().write_all(format!("\r{text:width$}\r").as_bytes());
        }
    }
}

fn lock(line: &Mutex<Line>) -> MutexGuard<'_, Line> {
    line.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The speed of the work since it was first seen to move, which leaves out its preparation.
#[derive(Default)]
struct Pace {
    /// A time in seconds, and the share then.
    first: Option<(f64, f64)>,
    last_share: f64,
}

impl Pace {
    fn seconds_left(&mut self, now: f64, share: f64) -> Option<u64> {
        // A share that falls by much is that of a new stage.
        if share < std::mem::replace(&mut self.last_share, share) / 2.0 || share <= 0.0 {
            self.first = None;
            return None;
        }
        let (then, before) = *self.first.get_or_insert((now, share));
        let left = (1.0 - share) * (now - then) / (share - before);
        (before < share && share < 1.0).then(|| left.ceil() as u64)
    }
}

fn text(label: &str, share: Option<f64>, spent: u64, left: Option<u64>, width: usize) -> String {
    let mut times = clock(spent);
    if let Some(left) = left {
        times += &format!(", about {} left", clock(left));
    }
    let text = match share.map(|share| share.clamp(0.0, 0.999)) {
        None => format!("{label}  {times}"),
        Some(share) => {
            // The same room whether or not the time left is known, so that the bar keeps still.
            let cells = width.saturating_sub(label.len() + 36).min(WIDEST_BAR);
            let full = (share * cells as f64).round() as usize;
            let bar = "━".repeat(full) + &"·".repeat(cells - full);
            format!("{label} {bar} {:2}%  {times}", (100.0 * share) as u32)
        }
    };
    text.chars().take(width).collect()
}

fn clock(seconds: u64) -> String {
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_leaves_out_preparation_and_starts_anew_with_a_stage() {
        let mut pace = Pace::default();
        let seen = [
            (9.0, 0.0),
            (10.0, 0.25),
            (20.0, 0.5),
            (21.0, 0.125),
            (22.0, 0.25),
            (23.0, 0.5),
        ];
        let left = seen.map(|(now, share)| pace.seconds_left(now, share));
        assert_eq!(left, [None, None, Some(20), None, None, Some(2)]);
    }

    #[test]
    fn the_line_fits_the_terminal() {
        assert_eq!(
            text("reading", Some(0.5), 3725, Some(61), 47),
            "reading ━━·· 50%  1:02:05, about 1:01 left"
        );
        for width in 0..100 {
            assert!(
                text("searching", Some(1.5), 9, Some(1), width)
                    .chars()
                    .count()
                    <= width
            );
        }
    }
}
