//! The markup that `-html` adds to formats 0 to 4.
//!
//! Web front ends find their way through such a report by its lines and tags, so both are those
//! of BLAST+. Every method writes plain text when the report is not HTML.

use crate::content::Name;
use crate::print::put;
use karlin_core::Molecule;
use karlin_db::SeqId;

pub const HTML_OPENING: &str = "<HTML>\n<HEAD><TITLE>BLAST Search Results</TITLE></HEAD>\n\
    <BODY BGCOLOR=\"#FFFFFF\" LINK=\"#0000FF\" VLINK=\"#660099\" ALINK=\"#660099\">\n<PRE>\n\n";
pub const HTML_CLOSING: &str = "</PRE>\n</BODY>\n</HTML>\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    Plain,
    Html,
}

impl Markup {
    /// Appends what `write` gives, as text. It is escaped last, so that lines wrap and columns
    /// line up as they do without markup.
    pub(crate) fn text(self, out: &mut String, write: impl FnOnce(&mut String)) {
        let start = out.len();
        write(out);
        if self == Self::Plain {
            return;
        }
        for letter in out.split_off(start).chars() {
            match letter {
                '&' => *out += "&amp;",
                '<' => *out += "&lt;",
                '>' => *out += "&gt;",
                '"' => *out += "&quot;",
                // The document names no encoding.
                '\u{80}'.. => put!(out, "&#{};", u32::from(letter)),
                _ => out.push(letter),
            }
        }
    }

    pub(crate) fn bold(self, words: &str, out: &mut String) {
        match self {
            Self::Plain => *out += words,
            Self::Html => put!(out, "<b>{words}</b>"),
        }
    }

    /// A subject's id. An accession links to its record at NCBI.
    pub(crate) fn id(self, name: &Name, id: &str, out: &mut String) {
        let is_private = matches!(name.best(), SeqId::Local(_) | SeqId::General { .. });
        if self == Self::Plain || is_private {
            return self.text(out, |out| *out += id);
        }
        let accession = url_encoded(&name.best().accession_version());
        let collection = match name.molecule {
            Molecule::Protein => "protein",
            Molecule::Dna => "nucleotide",
        };
        put!(
            out,
            "<a title=\"Show report for {accession}\" \
             href=\"https://www.ncbi.nlm.nih.gov/{collection}/{accession}?report=genbank\" >"
        );
        self.text(out, |out| *out += id);
        *out += "</a>";
    }

    /// Marks the place of a subject's alignments.
    pub(crate) fn anchor(self, name: &Name, out: &mut String) {
        if self == Self::Html {
            put!(out, "<a name={}></a>", anchor_name(name));
        }
    }

    /// A subject's score, which links to its alignments.
    pub(crate) fn score(self, name: &Name, score: &str, out: &mut String) {
        match self {
            Self::Plain => *out += score,
            Self::Html => put!(out, "<a href=#{}>{score}</a>", anchor_name(name)),
        }
    }
}

fn anchor_name(name: &Name) -> String {
    match name.gi() {
        Some(gi) => gi.to_string(),
        None => url_encoded(&name.best().accession_version()),
    }
}

/// What is left is safe in a URL and in an attribute without quotation marks.
fn url_encoded(text: &str) -> String {
    let mut encoded = String::new();
    for byte in text.bytes() {
        match byte.is_ascii_alphanumeric() || b"_.:-".contains(&byte) {
            true => encoded.push(char::from(byte)),
            false => put!(&mut encoded, "%{byte:02X}"),
        }
    }
    encoded
}
