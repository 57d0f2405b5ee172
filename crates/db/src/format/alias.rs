//! Alias files (`.pal`, `.nal`): lines of a key and a value that join and filter databases.

use std::fmt;

/// The known keys of an alias file. Numbers of OIDs count from 1, and ranges include both ends.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Alias {
    pub title: Option<String>,
    pub members: Vec<String>,
    pub gi_list: Option<String>,
    pub trace_list: Option<String>,
    pub id_list: Option<String>,
    pub taxid_list: Option<String>,
    pub oid_mask: Option<String>,
    /// What the mask leaves out: 1 is RefSeq's predicted models.
    pub oid_mask_type: Option<u64>,
    /// Names masks that are indexed by GI.
    pub gi_masks: Option<String>,
    pub first_oid: Option<u64>,
    pub last_oid: Option<u64>,
    pub membership_bit: Option<u64>,
    pub sequences: Option<u64>,
    pub letters: Option<u64>,
    pub sequences_for_statistics: Option<u64>,
    pub letters_for_statistics: Option<u64>,
}

/// Names separated by white space; one that holds a space stands in double quotes.
pub fn split_names(names: &str) -> Vec<String> {
    let pieces = names
        .split('"')
        .enumerate()
        .flat_map(|(index, piece)| piece.split(move |c: char| index % 2 == 0 && c.is_whitespace()));
    pieces
        .filter(|name| !name.is_empty())
        .map(String::from)
        .collect()
}

impl Alias {
    /// Reads an alias file's text, or says what is wrong with it.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut alias = Self::default();
        for line in text
            .trim_start_matches('\u{feff}')
            .split(['\n', '\r'])
            .map(str::trim)
        {
            let (key, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            let value = value.trim_start();
            let file = || Some(value.trim_matches('"').to_owned());
            let number = || match value.parse::<u64>() {
                Ok(number) if number < 1 << 60 => Ok(Some(number)),
                _ => Err(format!("{key} must be a whole number, not {value:.40}")),
            };
            match key {
                "TITLE" => alias.title = Some(value.replace('\t', " ")),
                "DBLIST" => alias.members = split_names(value),
                "GILIST" => alias.gi_list = file(),
                "TILIST" => alias.trace_list = file(),
                "SEQIDLIST" => alias.id_list = file(),
                "TAXIDLIST" => alias.taxid_list = file(),
                "OIDLIST" => alias.oid_mask = file(),
                "OID_MASK_TYPE" => alias.oid_mask_type = number()?,
                "MASKLIST" => alias.gi_masks = file(),
                "FIRST_OID" => alias.first_oid = number()?,
                "LAST_OID" => alias.last_oid = number()?,
                "MEMB_BIT" => alias.membership_bit = number()?,
                "NSEQ" => alias.sequences = number()?,
                "LENGTH" => alias.letters = number()?,
                "STATS_NSEQ" => alias.sequences_for_statistics = number()?,
                "STATS_TOTLEN" => alias.letters_for_statistics = number()?,
                // No other key that NCBI's reader knows changes what is searched or shown.
                _ => {}
            }
        }
        if alias.members.is_empty() {
            return Err("no DBLIST line names a database".into());
        }
        Ok(alias)
    }

    /// The lists and masks that it names, by key.
    pub(crate) fn list_files(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let files = [
            ("GILIST", &self.gi_list),
            ("TILIST", &self.trace_list),
            ("SEQIDLIST", &self.id_list),
            ("TAXIDLIST", &self.taxid_list),
            ("OIDLIST", &self.oid_mask),
        ];
        files
            .into_iter()
            .filter_map(|(key, file)| Some((key, file.as_deref()?)))
    }
}

impl fmt::Display for Alias {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            out,
            "#\n# Alias file created {}\n#",
            crate::date::numeric_now()
        )?;
        if let Some(title) = &self.title {
            writeln!(out, "TITLE {}", title.replace(['\n', '\r'], " "))?;
        }
        let quoted = |name: &String| match name.contains(char::is_whitespace) {
            true => format!("\"{name}\""),
            false => name.clone(),
        };
        let members: Vec<_> = self.members.iter().map(quoted).collect();
        writeln!(out, "DBLIST {}", members.join(" "))?;
        let gi_masks = self.gi_masks.as_deref().map(|file| ("MASKLIST", file));
        for (key, file) in self.list_files().chain(gi_masks) {
            writeln!(out, "{key} {file}")?;
        }
        let numbers = [
            ("OID_MASK_TYPE", self.oid_mask_type),
            ("FIRST_OID", self.first_oid),
            ("LAST_OID", self.last_oid),
            ("MEMB_BIT", self.membership_bit),
            ("NSEQ", self.sequences),
            ("LENGTH", self.letters),
            ("STATS_NSEQ", self.sequences_for_statistics),
            ("STATS_TOTLEN", self.letters_for_statistics),
        ];
        for (key, number) in numbers {
            number.map_or(Ok(()), |number| writeln!(out, "{key} {number}"))?;
        }
        Ok(())
    }
}
