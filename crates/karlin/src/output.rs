//! Writes the files that a result is rendered to, whole or not at all.

pub use karlin_core::output::Output;
use karlin_core::{Error, Result};
use std::io::Write;
use std::path::{Path, PathBuf};

/// The path of a plot.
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

    /// `others` are the inputs and the other outputs.
    pub fn create(&self, others: &[impl AsRef<Path>]) -> Result<Output> {
        create(&self.0, others)
    }
}

/// Opens `path`, or standard output for `-`. It must be none of `inputs`.
pub fn create(path: &Path, inputs: &[impl AsRef<Path>]) -> Result<Output> {
    Output::create(path, &Vec::from_iter(inputs.iter().map(AsRef::as_ref)))
}

/// An [`Output`] names its file in each error already.
pub fn write_error(cause: std::io::Error) -> Error {
    Error::output(cause.to_string())
}

/// Writes the last of the text, and puts the file in place.
pub fn write_all(mut output: Output, text: &(impl AsRef<[u8]> + ?Sized)) -> Result<()> {
    output.write_all(text.as_ref()).map_err(write_error)?;
    output.finish()
}

/// Writes a whole result to a file that is none of `inputs`, or to standard output for `-`.
pub fn save(path: &Path, inputs: &[PathBuf], bytes: &[u8]) -> Result<()> {
    write_all(create(path, inputs)?, bytes)
}
