//! Where the database tools say what they did: standard output, or the end of `-logfile`.

use karlin_core::{Error, Result};
use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};

pub struct Log(Box<dyn Write>);

impl Log {
    pub fn open(path: Option<&Path>, inputs: &[PathBuf]) -> Result<Self> {
        let Some(path) = path.filter(|&path| path != Path::new("-")) else {
            return Ok(Self(Box::new(std::io::stdout())));
        };
        let real = path.canonicalize().ok().filter(|real| real.is_file());
        if real.is_some() && inputs.iter().any(|input| input.canonicalize().ok() == real) {
            return Err(Error::input(format!(
                "-logfile {} is also an input",
                path.display()
            )));
        }
        match OpenOptions::new().create(true).append(true).open(path) {
            Ok(file) => Ok(Self(Box::new(file))),
            Err(error) => Err(Error::output(format!(
                "cannot write {}: {error}",
                path.display()
            ))),
        }
    }

    pub fn write(&mut self, text: &str) -> Result<()> {
        let written = self
            .0
            .write_all(text.as_bytes())
            .and_then(|()| self.0.flush());
        written.map_err(|error| Error::output(format!("cannot write the log: {error}")))
    }
}
