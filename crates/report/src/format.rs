//! The table of output formats: the value of `-outfmt` that names each, and the writer behind it.

use crate::archive::file::ArchiveWriter;
use crate::asn1::{NcbiArchiveWriter, SeqAlign};
use crate::html::HtmlPage;
use crate::intervals::{Features, Notation, Paf};
use crate::lca::{Lca, LcaWriter};
use crate::sam::SamWriter;
use crate::sam::line::Sam;
use crate::sequences::{self, Fasta, Msa};
use crate::tabular::screen::{Screen, ScreenWriter};
use crate::tabular::table::Table;
use crate::text::markup::Markup;
use crate::text::organisms::Organisms;
use crate::text::{Arrangement, Text};
use crate::writer::Writer;
use crate::xml_json::serializer::Dialect;
use crate::xml_json::xml::Xml;
use crate::xml_json::xml2::Xml2;
use karlin_core::{Error, Result};
use karlin_db::Asn1;
use karlin_search::{Options, Program};
use std::path::Path;
use std::str::FromStr;

const TEXT_LINE_LENGTH: usize = 60;

#[derive(Clone, Debug, PartialEq)]
pub enum Format {
    Text(Text),
    /// The interactive page of `-html`.
    Page,
    /// The table of `karlin search` on a terminal.
    Screen(Screen),
    Xml,
    Table(Table),
    /// karlin's own archive, which needs no database.
    Archive,
    /// NCBI's archive, format 11.
    NcbiArchive,
    /// Formats 8, 9 and 12.
    SeqAlign(Asn1),
    /// The subjects by taxon, format 18.
    Organisms,
    Xml2(Xml2),
    Sam(Sam),
    /// GFF3 or BED.
    Features(Features),
    Paf,
    /// The matched parts of the subjects.
    Fasta(Fasta),
    /// The subjects aligned under the query, in FASTA.
    Msa,
    /// A taxon for each query.
    Lca(Lca),
}

impl Format {
    fn named(name: &str) -> Option<Self> {
        let features = |notation| {
            Self::Features(Features {
                notation,
                side: None,
            })
        };
        Some(match &*name.to_lowercase() {
            "gff" | "gff3" => features(Notation::Gff),
            "bed" => features(Notation::Bed),
            "archive" => Self::Archive,
            "paf" => Self::Paf,
            "fasta" => Self::Fasta(Fasta { flank: 0 }),
            "msa" => Self::Msa,
            "lca" => Self::Lca(Lca::default()),
            _ => return None,
        })
    }

    pub(crate) fn writer(&self) -> Box<dyn Writer> {
        match self {
            Self::Text(text) => Box::new(*text),
            Self::Page => Box::new(HtmlPage),
            Self::Screen(screen) => Box::new(ScreenWriter::new(*screen)),
            Self::Xml => Box::new(Xml),
            Self::Table(table) => Box::new(table.clone()),
            Self::Archive => Box::new(ArchiveWriter),
            Self::NcbiArchive => Box::<NcbiArchiveWriter>::default(),
            Self::SeqAlign(form) => Box::new(SeqAlign(*form)),
            Self::Organisms => Box::new(Organisms),
            Self::Xml2(xml2) => Box::new(*xml2),
            Self::Sam(sam) => Box::new(SamWriter::new(*sam)),
            Self::Features(features) => Box::new(*features),
            Self::Paf => Box::new(Paf),
            Self::Fasta(fasta) => Box::new(*fasta),
            Self::Msa => Box::new(Msa),
            Self::Lca(lca) => Box::new(LcaWriter::new(lca.clone())),
        }
    }

    /// Refuses a format that cannot show this search's results, or go to this path.
    pub fn check(&self, options: &Options, path: &Path) -> Result<()> {
        if options.frameshift.is_some() && !self.shows_frameshifts() {
            return Err(Error::input(
                "this -outfmt cannot show the alignments of -frameshift; use 0, 5, 6 or archive",
            ));
        }
        if options.pattern.is_some() && matches!(self, Self::NcbiArchive | Self::SeqAlign(_)) {
            return Err(Error::input(
                "-outfmt 8, 9, 11 and 12 cannot show the hits of -phi_pattern; use 0, 5, 6 or archive",
            ));
        }
        let writer = self.writer();
        match writer.file_extension().is_some() && path == Path::new("-") {
            true => Err(Error::input(
                "-outfmt 13 and 14 write a file for each query: give -out, or use 15 or 16",
            )),
            false => writer.check(options.program()),
        }
    }

    /// Refuses a format that needs more of the subjects than an archive of this program holds.
    pub fn check_stored(&self, program: Program) -> Result<()> {
        match self {
            Self::Fasta(_) if program.translates_subject() => Err(Error::input(
                "-outfmt fasta needs the subjects' bases, and stored results hold only their \
                 translation: give that format to the search itself",
            )),
            _ => Ok(()),
        }
    }

    fn shows_frameshifts(&self) -> bool {
        use Format::*;
        self.is_pairwise()
            || matches!(self, Screen(_) | Xml | Table(_) | Archive | Xml2(_))
            || matches!(self, Features(_) | Paf | Fasta(_) | Lca(_) | Organisms)
    }

    /// Whether it has columns that only NCBI's `taxdb` files can fill.
    pub fn needs_taxon_names(&self) -> bool {
        matches!(self, Self::Table(table) if table.needs().taxon_names) || *self == Self::Organisms
    }

    /// Whether this is one of the formats for reading, with a list of descriptions.
    pub fn is_text(&self) -> bool {
        matches!(self, Self::Text(_) | Self::Page)
    }

    /// Whether it goes by a name, where BLAST+'s formats have numbers.
    pub fn is_named(&self) -> bool {
        self.is_fasta() || matches!(self, Self::Features(_) | Self::Paf | Self::Lca(_))
    }

    /// Whether it is FASTA, aligned or not.
    pub fn is_fasta(&self) -> bool {
        matches!(self, Self::Fasta(_) | Self::Msa)
    }

    /// The letters or columns in a line, unless a setting gives them.
    pub fn usual_line_length(&self) -> usize {
        match self.is_fasta() {
            true => sequences::LINE_LENGTH,
            false => TEXT_LINE_LENGTH,
        }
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

/// The words of a value of `-outfmt`. Wrappers join long lists of fields with line breaks, or with
/// commas that stand alone. A tab separates nothing, since it may be the value of `delim=`.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split([' ', '\n', '\r']);
    words.filter(|word| !word.trim_matches([',', '\t']).is_empty())
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut words = words(text);
        let number = words.next().unwrap_or_default();
        if let Some(format) = Self::named(number) {
            return words.next().map_or(Ok(format), |word| {
                Err(Error::input(format!(
                    "{number} takes no fields, so leave out {word}"
                )))
            });
        }
        let anchored = |flat, dots| Self::Text(Text::plain(Arrangement::Anchored { flat, dots }));
        let xml2 = |dialect, split| Self::Xml2(Xml2 { dialect, split });
        // As in BLAST+, words after a format that has no fields mean nothing.
        Ok(match number.parse::<u8>() {
            Ok(0) => Self::default(),
            Ok(1) => anchored(false, true),
            Ok(2) => anchored(false, false),
            Ok(3) => anchored(true, true),
            Ok(4) => anchored(true, false),
            Ok(5) => Self::Xml,
            Ok(number @ (6 | 7 | 10 | 20)) => Self::Table(Table::new(number, words)?),
            Ok(8) => Self::SeqAlign(Asn1::Text),
            Ok(9) => Self::SeqAlign(Asn1::Binary),
            Ok(11) => Self::NcbiArchive,
            Ok(12) => Self::SeqAlign(Asn1::Json),
            Ok(13) => xml2(Dialect::Json, true),
            Ok(14) => xml2(Dialect::Xml2, true),
            Ok(15) => xml2(Dialect::Json, false),
            Ok(16) => xml2(Dialect::Xml2, false),
            Ok(17) => Self::Sam(Sam::new(words.collect())?),
            Ok(18) => Self::Organisms,
            _ => {
                return Err(Error::input(
                    "the formats are 0 to 18, 20, gff, bed, paf, fasta, msa, lca and archive",
                ));
            }
        })
    }
}
