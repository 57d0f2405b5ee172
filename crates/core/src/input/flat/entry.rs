//! Sorts the lines of one entry into its header, its CDS features and its letters.

use super::header::Header;
use crate::input::LONGEST_SEQUENCE;

/// A feature's key stands in column 6 and all else in column 22, so this tells them apart.
const DEEPEST_KEY: usize = 12;
const QUALIFIER_INDENT: &str = "                     ";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Section {
    #[default]
    Start,
    Header,
    Features,
    Letters,
}

/// The lines of a CDS feature, laid out as GenBank's are, and the number of the first.
pub(super) struct Cds {
    pub line: u64,
    pub text: String,
}

#[derive(Default)]
pub(super) struct Entry {
    pub header: Header,
    pub features: Vec<Cds>,
    /// The lines of the translations that belong to no CDS.
    pub stray_translations: Vec<u64>,
    /// As they are written.
    pub letters: Vec<u8>,
    /// Whether its `//` has been read.
    pub is_closed: bool,
    keeps_features: bool,
    section: Section,
    is_in_cds: bool,
    /// The first line of letters whose number does not fit those before it.
    misnumbered: Option<u64>,
}

/// The word that a line starts with, unless the line is indented under an earlier one.
fn keyword(line: &str) -> &str {
    let line = line.trim_start_matches('\u{feff}');
    match line.starts_with("   ") || line.starts_with('\t') {
        true => "",
        false => line.split_whitespace().next().unwrap_or_default(),
    }
}

/// Any part of an entry may come first, so that one whose first lines are lost is not passed over.
pub(super) fn starts_entry(line: &str) -> bool {
    let (keyword, line) = (keyword(line), line.trim_start_matches([' ', '\u{feff}']));
    match keyword {
        "LOCUS" | "ID" | "FH" | "FT" | "SQ" => {
            line[keyword.len()..].starts_with([' ', '\t']) && !is_spaced_sequence(line)
        }
        "FEATURES" => line.contains("Location"),
        keyword => keyword == "ORIGIN",
    }
}

/// A protein without a header may start with such a word too, if it is typed in pairs of letters.
fn is_spaced_sequence(line: &str) -> bool {
    line.split_whitespace().all(|word| word.len() <= 2)
}

impl Entry {
    pub fn new(keeps_features: bool) -> Self {
        Self {
            keeps_features,
            ..Self::default()
        }
    }

    /// Whether a line is the first of the next entry, though this one has had no `//`.
    pub fn is_followed_by(&self, line: &str) -> bool {
        self.section != Section::Start && matches!(keyword(line), "LOCUS" | "ID")
    }

    pub fn take(&mut self, line: &str, number: u64) -> Result<(), String> {
        match (keyword(line), self.section) {
            _ if line.trim_start().is_empty() => {}
            ("//", _) => self.is_closed = true,
            (_, Section::Letters) => return self.take_letters(line, number),
            ("ORIGIN" | "SQ", _) => {
                self.header.take(line, number);
                self.section = Section::Letters;
            }
            ("FEATURES" | "FH", _) => self.section = Section::Features,
            ("FT", _) => self.take_feature(&line.replacen("FT", "  ", 1), number),
            (
                "BASE" | "CONTIG" | "COMMENT" | "WGS" | "TSA" | "TLS" | "CO" | "XX",
                Section::Features,
            ) => {
                (self.section, self.is_in_cds) = (Section::Header, false);
            }
            (_, Section::Features) => self.take_feature(line, number),
            _ if line.starts_with("     CDS  ") => self.take_feature(line, number),
            _ => {
                self.header.take(line, number);
                self.section = Section::Header;
            }
        }
        Ok(())
    }

    fn take_feature(&mut self, line: &str, number: u64) {
        self.section = Section::Features;
        let text = line.trim();
        if !self.keeps_features || text.is_empty() {
            return;
        }
        // Editors of plasmids let a note run on at the start of a line.
        let indent = line.len() - line.trim_start().len();
        let (key, location) = text.split_once([' ', '\t']).unwrap_or_default();
        let has_location =
            location.contains(|letter: char| letter.is_ascii_digit() || letter == '(');
        if (1..=DEEPEST_KEY).contains(&indent) && !key.starts_with('/') && has_location {
            self.is_in_cds = key == "CDS";
            self.features.extend(self.is_in_cds.then(|| Cds {
                line: number,
                text: format!("     CDS             {}\n", location.trim_start()),
            }));
            return;
        }
        let cds = self.features.last_mut().filter(|_| self.is_in_cds);
        let is_taken = |cds: &&mut Cds| cds.text.contains(" /translation=");
        if text.starts_with("/translation=") && cds.as_ref().is_none_or(is_taken) {
            self.stray_translations.push(number);
        }
        if let Some(cds) = cds {
            cds.text.extend([QUALIFIER_INDENT, text, "\n"]);
        }
    }

    fn take_letters(&mut self, line: &str, number: u64) -> Result<(), String> {
        let (before, mut position) = (self.letters.len(), 0_usize);
        for letter in line.chars() {
            match letter {
                'a'..='z' | 'A'..='Z' | '-' | '*' | '.' | '?' => self.letters.push(letter as u8),
                '0'..='9' => {
                    position = position.wrapping_mul(10).wrapping_add(letter as usize - 48)
                }
                _ if letter.is_whitespace() => {}
                _ => return Err(format!("{letter:?} is inside the sequence")),
            }
        }
        // GenBank numbers a line's first letter, and EMBL its last.
        if ![0, before + 1, self.letters.len()].contains(&position) {
            self.misnumbered.get_or_insert(number);
        }
        match self.letters.len() > LONGEST_SEQUENCE {
            true => Err(format!(
                "the sequence is longer than the limit of {LONGEST_SEQUENCE} letters"
            )),
            false => Ok(()),
        }
    }

    /// Refuses an entry that is not whole, with the line at which that first shows.
    pub fn check(&self, id: &str, last_line: u64) -> Result<(), (u64, String)> {
        let count = self.letters.len();
        match self.header.length {
            Some((stated, _)) if stated == count && count > 0 => Ok(()),
            _ if !self.is_closed && self.misnumbered.is_none() => {
                Err((last_line, format!("the record '{id:.60}' is cut short")))
            }
            Some((stated, line)) if self.section == Section::Letters && count > 0 => Err((
                self.misnumbered.unwrap_or(last_line),
                format!("the record '{id:.60}' has {count} letters, but line {line} says {stated}"),
            )),
            _ => self.misnumbered.map_or(Ok(()), |line| {
                Err((
                    line,
                    format!("letters of the record '{id:.60}' are missing or repeated here"),
                ))
            }),
        }
    }
}
