//! The file of `-plot`.

use karlin_core::output::Output;
use karlin_core::{Error, Result};
use std::path::{Path, PathBuf, absolute};

#[derive(Clone, Debug)]
pub struct PlotFile(PathBuf);

impl std::str::FromStr for PlotFile {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match Path::new(text).extension() {
            Some(ending) if ending.eq_ignore_ascii_case("svg") => Ok(Self(text.into())),
            _ => Err("the picture is an SVG file, so its name must end in .svg"),
        }
    }
}

impl PlotFile {
    pub fn path(&self) -> PathBuf {
        self.0.clone()
    }

    /// `others` are the command's inputs and its other outputs.
    pub fn create(&self, others: &[impl AsRef<Path>]) -> Result<Output> {
        let others: Vec<_> = others.iter().map(AsRef::as_ref).collect();
        // An output that is not there yet can be told only by its name.
        let place = |path: &Path| {
            let path = absolute(path).ok()?;
            Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
        };
        let own = place(&self.0);
        if own.is_some() && others.iter().any(|other| place(other) == own) {
            let name = self.0.display();
            return Err(Error::input(format!(
                "{name} is named twice: give -plot its own file"
            )));
        }
        Output::create(&self.0, &others)
    }
}
