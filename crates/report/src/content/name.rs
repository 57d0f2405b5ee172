//! The ids and titles of sequences. Each of BLAST+'s formats names a sequence in its own way, and
//! parsers depend on those ways, so all are kept here.

use super::origin::Origin;
use crate::print::printable;
use karlin_core::Molecule;
use karlin_db::{Defline, Ranking, SeqId};
use std::borrow::Cow;

pub struct Name<'a> {
    pub defline: &'a Defline,
    /// The id of a sequence whose title was not parsed: `Query_1`, `Subject_1` or `gnl|BL_ORD_ID|0`,
    /// or else the title's first word.
    made_up: Option<Cow<'a, SeqId>>,
    pub molecule: Molecule,
}

/// A query's title as a defline.
pub fn query_defline(origin: &Origin, title: &str) -> Defline {
    let mut defline = match origin.parse_deflines && !title.trim().is_empty() {
        true => Defline::parse(title),
        false => Defline::unparsed(title.trim(), 0),
    };
    defline.title = up_to_control(&defline.title).into();
    defline
}

/// A search ends a FASTA title at a tab, or at the ^A that joins it to another.
pub fn up_to_control(title: &str) -> &str {
    title
        .split(|letter| letter < ' ')
        .next()
        .unwrap_or_default()
}

fn is_unnamed(defline: &Defline) -> bool {
    defline.is_unparsed() || defline.ids.is_empty()
}

/// The first word of the title, in a report that names sequences so.
fn own_id(origin: &Origin, defline: &Defline) -> Option<Cow<'static, SeqId>> {
    let word = origin
        .has_own_names
        .then(|| defline.title.split_whitespace().next())??;
    Some(Cow::Owned(SeqId::Local(word.into())))
}

impl<'a> Name<'a> {
    pub fn of_query(origin: &Origin, number: usize, defline: &'a Defline) -> Self {
        let id = || Cow::Owned(SeqId::Local(format!("Query_{number}")));
        Self {
            defline,
            made_up: is_unnamed(defline).then(|| own_id(origin, defline).unwrap_or_else(id)),
            molecule: origin.options.program().query_molecule(),
        }
    }

    pub fn of_subject(origin: &Origin, oid: u32, defline: &'a Defline) -> Self {
        let id = || match defline.ids.first() {
            Some(ordinal) if !origin.is_file() => Cow::Borrowed(ordinal),
            _ => Cow::Owned(SeqId::Local(format!("Subject_{}", u64::from(oid) + 1))),
        };
        Self {
            defline,
            made_up: is_unnamed(defline).then(|| own_id(origin, defline).unwrap_or_else(id)),
            molecule: origin.options.program().subject_molecule(),
        }
    }

    pub fn is_parsed(&self) -> bool {
        self.made_up.is_none()
    }

    pub fn best(&self) -> &SeqId {
        let parsed = || self.defline.best_id(Ranking::Text);
        let best = self.made_up.as_deref().or_else(parsed);
        best.expect("a defline without ids gets one made up")
    }

    pub fn gi(&self) -> Option<u64> {
        self.defline.gi()
    }

    /// The best id in FASTA form, but for a local one, which goes without its tag.
    pub fn long_id(&self) -> String {
        match self.best() {
            SeqId::Local(name) => name.clone(),
            id => id.to_string(),
        }
    }

    /// The GI, if any, and the best id: `gi|4504349|ref|NP_000509.1|`.
    pub fn full_id(&self) -> String {
        match self.gi() {
            Some(gi) if self.best().gi().is_none() => format!("gi|{gi}|{}", self.long_id()),
            _ => self.long_id(),
        }
    }

    /// The accession, or the tag of a `gnl` id.
    pub fn label(&self, with_version: bool) -> String {
        match self.best() {
            SeqId::General { tag, .. } => tag.clone(),
            id if with_version => id.accession_version(),
            id => id.accession(),
        }
    }

    /// The first word of a title that was not parsed.
    pub fn word(&self) -> Option<String> {
        self.first_word(|| self.defline.title.as_str().into())
    }

    /// The id and the rest of the title. `form` spells an id that was parsed.
    pub fn split_title(&self, form: fn(&SeqId) -> String) -> (String, &'a str) {
        let title = self.defline.title.trim();
        match self.word() {
            Some(word) => (word.clone(), title[word.len()..].trim_start()),
            None => (form(self.best()), title),
        }
    }

    /// The id and the rest of the title, safe to print on a terminal or in a picture.
    pub fn id_and_description(&self) -> (String, String) {
        let (id, description) = self.split_title(SeqId::accession_version);
        (printable(&id), printable(description))
    }

    /// The id by which other tools find the sequence in its FASTA file, without control characters.
    pub fn plain_id(&self) -> String {
        self.id_and_description().0.replace(' ', "_")
    }

    /// The first word of the tidied title, if that was not parsed.
    pub fn tidy_word(&self) -> Option<String> {
        self.first_word(|| self.tidy_title())
    }

    fn first_word(&self, title: impl FnOnce() -> Cow<'a, str>) -> Option<String> {
        self.made_up.as_ref()?;
        title().split_whitespace().next().map(String::from)
    }

    /// The title as BLAST+ tidies it for lists and for XML.
    pub fn tidy_title(&self) -> Cow<'a, str> {
        let decoded = quick_xml::escape::unescape(&self.defline.title);
        let title = match decoded {
            Ok(Cow::Owned(decoded)) => tidy(&decoded, self.molecule).into_owned().into(),
            _ => tidy(&self.defline.title, self.molecule),
        };
        match title {
            title if title.is_empty() && self.molecule == Molecule::Protein => {
                "unnamed protein product".into()
            }
            title => title,
        }
    }
}

fn tidy(title: &str, molecule: Molecule) -> Cow<'_, str> {
    let title = match title.trim_end_matches(['.', ',', ';', '~', ' ']) {
        "" => title.trim(),
        trimmed => trimmed.trim_start(),
    };
    // No branch is taken, so that the loop compiles to vector code.
    let is_untidy = |(&a, &b): (&u8, &u8)| {
        let after_space = (b == b' ') | (b == b')') | (b == b',') | (b == b';') | (b == b'[');
        (a == b' ') & after_space | (a == b'(') & (b == b' ') | (a == b',') & (b == b',')
    };
    let bytes = title.as_bytes();
    let pairs = bytes.iter().zip(bytes.get(1..).unwrap_or_default());
    if !pairs.fold(false, |found, pair| found | is_untidy(pair)) {
        return title.into();
    }
    let mut tidied = String::with_capacity(title.len());
    for next in title.chars() {
        match next {
            ' ' if tidied.ends_with([' ', '(']) => {}
            ',' if tidied.ends_with(", ") => {}
            ';' if tidied.ends_with("; ") => {}
            ',' if tidied.ends_with(',') => tidied.push(' '),
            ')' | ',' | ';' if tidied.ends_with(' ') => {
                tidied.pop();
                tidied.push(next);
                tidied.extend((next != ')').then_some(' '));
            }
            _ => tidied.push(next),
        }
    }
    match molecule {
        Molecule::Protein => tidied.replace(". [", " [").replace(", [", " [").into(),
        Molecule::Dna => tidied.into(),
    }
}
