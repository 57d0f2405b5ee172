//! What a command says while it works: warnings, notes, errors and a progress bar.
//!
//! Some wrappers of BLAST+ fail on any text on standard error. So notes and the bar appear only
//! where that is a terminal.

use crate::progress::{self, Bar};
use karlin::databases::Database;
use karlin::{Error, Listener, Result};
use karlin_core::output::{appending, is_same_file};
use std::fmt::Display;
use std::fs::File;
use std::io::{IsTerminal, Write, stderr, stdout};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

pub struct Console {
    name: &'static str,
    prints_to_screen: bool,
    log: OnceLock<File>,
    bar: Mutex<Option<Bar>>,
}

impl Console {
    pub fn new(name: &'static str) -> Self {
        Self {
            name,
            prints_to_screen: stdout().is_terminal(),
            log: OnceLock::new(),
            bar: Mutex::default(),
        }
    }

    /// Sends later lines to the end of this file, which must be none of `others`, nor part of a
    /// database that one of them names.
    pub fn log_to(&self, path: Option<&Path>, others: &[PathBuf]) -> Result<()> {
        // Standard error may share its file with standard output, as in a batch job's log.
        let Some(path) = path.filter(|&path| path != "-" && path != "/dev/stderr") else {
            return Ok(());
        };
        let name = path.display();
        let open = |name: &PathBuf| Database::open_built(&name.to_string_lossy(), None).ok();
        let databases = others.iter().filter_map(open);
        let mut taken = databases.flat_map(|one| one.files()).chain(others.to_vec());
        if taken.any(|other| is_same_file(path, &other)) {
            let message = format!("-logfile {name} is also an input or an output");
            return Err(Error::input(message));
        }
        let file = appending(path).create(true).open(path);
        let file = file.map_err(|cause| Error::output(format!("cannot write {name}: {cause}")))?;
        self.log.get_or_init(|| file);
        Ok(())
    }

    /// Says what a database tool did, in the log or else on standard output.
    pub fn log(&self, text: &str) -> Result<()> {
        let Some(mut file) = self.log.get() else {
            return print(text);
        };
        let written = file.write_all(text.as_bytes());
        written.map_err(|cause| Error::output(format!("cannot write the log: {cause}")))
    }

    /// Writes one line, whatever the file names and titles in the message hold. An error always
    /// goes to standard error too, and so does a line that the log does not take.
    pub fn tell(&self, level: &str, message: impl Display) {
        let message = message.to_string().replace(char::is_control, " ");
        let line = format!("{level}: [{}] {message}\n", self.name);
        let write = |mut file: &File| file.write_all(line.as_bytes()).is_ok();
        if !self.log.get().is_some_and(write) || level == "Error" {
            // With standard error closed there is nobody left to tell.
            let _ = progress::hidden(|| stderr().write_all(line.as_bytes()));
        }
    }

    /// Wipes out the bar of the library's last activity.
    pub fn end_bar(&self) {
        self.show(None);
    }

    fn show(&self, bar: Option<Bar>) {
        *self.bar.lock().unwrap_or_else(PoisonError::into_inner) = bar;
    }
}

impl Listener for Console {
    fn warn(&self, message: &str) {
        self.tell("Warning", message);
    }

    fn begin(&self, activity: &'static str, share: Box<dyn Fn() -> Option<f64> + Send>) {
        self.show(Some(Bar::start(activity, share)));
    }

    fn printing(&self, print: &mut dyn FnMut()) {
        match self.prints_to_screen {
            true => progress::hidden(print),
            false => print(),
        }
    }
}

pub fn print(text: &str) -> Result<()> {
    let mut output = stdout().lock();
    let written = output.write_all(text.as_bytes()).and(output.flush());
    written.map_err(|cause| Error::output(format!("cannot write to standard output: {cause}")))
}
