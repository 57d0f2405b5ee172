//! The file by which a build commits (`.psw` or `.nsw`).
//!
//! A database is many files, which cannot all be renamed in one step. So a build renames only this
//! marker into place. From then on, readers take the staged files that it lists for the database.

use crate::format::bytes::{damaged, is_absence, unreadable};
use karlin_core::Result;
use std::path::Path;
use std::{fmt, fs};

/// The end of its extension.
pub const MARKER: &str = "sw";
const HEADING: &str = "karlin switch 1";

/// What a marker says: the staging folder, the files that move out of it, and those that go.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Marker {
    pub folder: String,
    pub staged: Vec<String>,
    pub obsolete: Vec<String>,
}

impl Marker {
    pub fn read(marker: &Path) -> Result<Option<Self>> {
        match fs::read_to_string(marker) {
            Ok(text) => match Self::parse(&text) {
                None => Err(damaged(marker, "not a build marker of version 1")),
                marker => Ok(marker),
            },
            Err(error) if is_absence(&error) => Ok(None),
            Err(error) => Err(unreadable(marker, &error)),
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let mut lines = text.lines();
        lines.next().filter(|&line| line == HEADING)?;
        let mut marker = Self::default();
        for line in lines {
            let (key, name) = line.split_once(' ')?;
            // A marker may name nothing outside its own folder.
            Path::new(name).file_name().filter(|&last| last == name)?;
            match key {
                "folder" => marker.folder = name.into(),
                "staged" => marker.staged.push(name.into()),
                "obsolete" => marker.obsolete.push(name.into()),
                _ => return None,
            }
        }
        Some(marker)
    }
}

impl fmt::Display for Marker {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{HEADING}\nfolder {}", self.folder)?;
        for (key, names) in [("staged", &self.staged), ("obsolete", &self.obsolete)] {
            names
                .iter()
                .try_for_each(|name| writeln!(out, "{key} {name}"))?;
        }
        Ok(())
    }
}
