//! What the lines above an entry's features say of its name, its length, its molecule and its shape.

use crate::Molecule;

#[derive(Default)]
pub(super) struct Header {
    /// That of the `LOCUS` or `ID` line.
    name: String,
    /// Whether a long name has run into the length, as in Prokka's files.
    is_run_together: bool,
    accession: String,
    /// The accession with its version.
    version: String,
    /// Whether the entry is a part that was cut from the sequence of its accession.
    is_region: bool,
    description: String,
    is_in_description: bool,
    is_protein: bool,
    says_circular: bool,
    /// The stated number of letters, and the line that states it.
    pub length: Option<(usize, u64)>,
}

/// Whether a word can be an id. Programs put marks such as `.`, `XXX` or `####.[1]` for a missing one.
pub(super) fn is_id(word: &str) -> bool {
    word.starts_with(char::is_alphanumeric) && word != "XXX" && !word.contains(['[', ' '])
}

impl Header {
    pub fn take(&mut self, line: &str, number: u64) {
        let is_continued = line.starts_with("    ") || line.starts_with('\t');
        if is_continued && self.is_in_description {
            self.description += line;
        }
        if is_continued {
            return;
        }
        let line = line.trim_start_matches('\u{feff}').trim();
        let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let words: Vec<_> = rest
            .split([' ', '\t', ';'])
            .filter(|word| !word.is_empty())
            .collect();
        let first = words.first().copied().unwrap_or_default();
        let is_circular = |word: &&str| word.eq_ignore_ascii_case("circular");
        self.is_in_description = keyword == "DEFINITION";
        match keyword {
            "LOCUS" => {
                let place = self.take_length(&words, number);
                self.is_run_together = place.is_some() && self.length.is_none();
                let count = place.map_or(1, |place| place + usize::from(self.is_run_together));
                self.name = words[..count.min(words.len())].join("_");
                self.says_circular = words.iter().skip(count).any(is_circular);
            }
            "ID" => {
                self.take_length(&words, number);
                self.name = first.into();
                self.says_circular = words.iter().skip(1).any(is_circular);
                if let [_, "SV", version, ..] = words[..] {
                    self.version = format!("{first}.{version}");
                }
            }
            "SQ" => _ = self.take_length(&words, number),
            "DEFINITION" | "DE" => self.description.extend([" ", rest]),
            "VERSION" | "SV" => self.version = first.into(),
            "ACCESSION" => self.is_region = words.contains(&"REGION:"),
            // This is how a submission to ENA names its contigs.
            "AC" if first == "*" => {
                self.name = words.concat().trim_start_matches(['*', '_']).into()
            }
            "AC" if self.accession.is_empty() => self.accession = first.into(),
            _ => {}
        }
    }

    /// Reads the number before the unit, and returns its place among the words.
    fn take_length(&mut self, words: &[&str], line: u64) -> Option<usize> {
        let is_unit = |word: &str, unit| word.trim_end_matches('.').eq_ignore_ascii_case(unit);
        let place =
            (words.iter().skip(1)).position(|word| is_unit(word, "bp") || is_unit(word, "aa"))?;
        self.is_protein = is_unit(words[place + 1], "aa");
        self.length = words[place]
            .parse()
            .ok()
            .map(|length| (length, line))
            .or(self.length);
        Some(place)
    }

    pub fn molecule(&self) -> Molecule {
        match self.is_protein {
            true => Molecule::Protein,
            false => Molecule::Dna,
        }
    }

    pub fn is_circular(&self) -> bool {
        self.says_circular && !self.is_region && !self.is_protein
    }

    /// The id that the entry's FASTA form has, if it has one. `length` is that of its sequence.
    pub fn id(&self, length: usize) -> Option<String> {
        let is_version = |(_, number): (&str, &str)| number.parse::<u32>().is_ok();
        // Positions in a region are not those of its accession.
        let is_versioned = self.version.rsplit_once('.').is_some_and(is_version) && !self.is_region;
        let version = is_versioned.then_some(&*self.version);
        let accession = self.is_protein.then_some(&*self.accession);
        let name = self
            .name
            .strip_suffix(&length.to_string())
            .filter(|_| self.is_run_together);
        let ids = [version, accession, name, Some(&self.name)];
        ids.into_iter()
            .flatten()
            .find(|id| is_id(id))
            .map(String::from)
    }

    pub fn description(&self) -> &str {
        // UniProt lists a protein's names, the recommended one first.
        let names = self.description.split_once("Name: Full=");
        let name = names.and_then(|(_, names)| names.split([';', '{']).next());
        name.unwrap_or(&self.description)
            .trim_end()
            .trim_end_matches('.')
    }
}
