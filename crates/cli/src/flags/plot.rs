//! The file of `-plot`.

use karlin_core::Result;
use karlin_core::output::Output;
use std::path::{Path, PathBuf};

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
        Output::create(&self.0, &others)
    }
}
