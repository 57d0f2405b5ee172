//! The value of `-outfmt`.

use crate::Screen;
use crate::sam::Sam;
use crate::table::Table;
use crate::text::{Arrangement, Markup, Text};
use karlin_core::{Error, Result};
use std::str::FromStr;

#[derive(Clone, Debug, PartialEq)]
pub enum Format {
    Text(Text),
    /// The interactive page of `-html`.
    Page,
    /// The table of `karlin search` on a terminal.
    Screen(Screen),
    Xml,
    Table(Table),
    Archive,
    /// `split` writes a file for each query, beside an index.
    Json {
        split: bool,
    },
    Xml2 {
        split: bool,
    },
    Sam(Sam),
}

impl Format {
    /// Whether this is one of the formats for reading, with a list of descriptions.
    pub fn is_text(&self) -> bool {
        matches!(self, Self::Text(_) | Self::Page)
    }

    /// Whether it shows each alignment on its own, for reading.
    pub fn is_pairwise(&self) -> bool {
        match self {
            Self::Text(text) => text.arrangement == Arrangement::Pairwise,
            _ => *self == Self::Page,
        }
    }

    /// Formats 0 to 4 with the markup of `-html`. Other formats stay as they are.
    pub fn with_html(mut self) -> Self {
        if let Self::Text(text) = &mut self {
            text.markup = Markup::Html;
        }
        self
    }

    /// Whether this is either table of `karlin search`.
    pub fn is_overview(&self) -> bool {
        match self {
            Self::Table(table) => table.is_overview(),
            _ => matches!(self, Self::Screen(_)),
        }
    }
}

impl Default for Format {
    fn default() -> Self {
        Self::Text(Text::plain(Arrangement::Pairwise))
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // Wrappers join long lists of fields with line breaks, or with commas that stand alone.
        // A tab separates nothing, since it may be the value of `delim=`.
        let words = text.split([' ', '\n', '\r']);
        let mut words = words.filter(|word| !word.trim_matches([',', '\t']).is_empty());
        let number = words.next().unwrap_or_default();
        let anchored = |flat, dots| Self::Text(Text::plain(Arrangement::Anchored { flat, dots }));
        // As in BLAST+, words after a format that has no fields mean nothing.
        Ok(match number.parse::<u8>() {
            Ok(0) => Self::default(),
            Ok(1) => anchored(false, true),
            Ok(2) => anchored(false, false),
            Ok(3) => anchored(true, true),
            Ok(4) => anchored(true, false),
            Ok(5) => Self::Xml,
            Ok(number @ (6 | 7 | 10 | 20)) => Self::Table(Table::new(number, words)?),
            Ok(11) => Self::Archive,
            Ok(13) => Self::Json { split: true },
            Ok(14) => Self::Xml2 { split: true },
            Ok(15) => Self::Json { split: false },
            Ok(16) => Self::Xml2 { split: false },
            Ok(17) => sam(words.collect())?,
            Ok(8 | 9 | 12) => {
                return Err(Error::input(
                    "Seq-align output is not supported; use 15 (JSON) or 16 (XML)",
                ));
            }
            Ok(18) => {
                return Err(Error::input(
                    "the organism report is not supported; use '6 std staxid ssciname'",
                ));
            }
            _ => {
                return Err(Error::input(
                    "the formats are 0 to 7, 10, 11, 13 to 17 and 20",
                ));
            }
        })
    }
}

fn sam(words: Vec<&str>) -> Result<Format> {
    if let Some(word) = words.iter().find(|word| !["SQ", "SR"].contains(word)) {
        return Err(Error::input(format!("SAM takes SQ and SR, and not {word}")));
    }
    Ok(Format::Sam(Sam {
        with_letters: words.contains(&"SQ"),
        subject_is_reference: words.contains(&"SR"),
    }))
}
