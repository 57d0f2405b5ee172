//! The keys under which each version files an id, and those to try for what a user typed.

use crate::format::seqid::SeqId;

fn upper_case_too(keys: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut keys: Vec<_> = keys.into_iter().collect();
    for at in 0..keys.len() {
        let upper = keys[at].to_ascii_uppercase();
        if !keys.contains(&upper) {
            keys.push(upper);
        }
    }
    keys
}

/// The keys of version 5; the first is the id's own, the others shorter or in upper case.
pub fn filed_in_table(id: &SeqId) -> Vec<String> {
    let own = id.bare();
    match id {
        SeqId::Gi(_) => Vec::new(),
        _ if id.has_version() => vec![own, id.accession()],
        SeqId::Archived { .. } => vec![own],
        SeqId::Pdb { entry, .. } => [vec![own], upper_case_too([entry.clone()])].concat(),
        _ => upper_case_too([own]),
    }
}

/// The keys of version 4, which ignores case.
pub fn filed_in_isam(id: &SeqId) -> Vec<String> {
    let mut keys = match id {
        SeqId::Gi(_) => Vec::new(),
        SeqId::Local(name) | SeqId::General { tag: name, .. } => match name.parse::<u32>() {
            Ok(number) if number.to_string() == *name => vec![id.to_string()],
            _ => vec![id.to_string(), name.clone()],
        },
        SeqId::Archived {
            accession, name, ..
        } => vec![accession.clone(), name.clone(), id.accession_version()],
        SeqId::Pdb { entry, chain } => vec![
            entry.clone(),
            id.to_string(),
            format!("{entry}|{chain}"),
            format!("{entry} {chain}"),
        ],
        _ => vec![id.to_string()],
    };
    keys.retain(|key| !key.is_empty());
    keys
}

/// An id as a user typed it.
pub struct TypedId<'a> {
    pub text: &'a str,
    pub ids: Vec<SeqId>,
}

impl<'a> TypedId<'a> {
    pub fn new(text: &'a str) -> Self {
        let ids = SeqId::parse(text);
        Self { text, ids }
    }

    fn names(&self) -> impl Iterator<Item = &SeqId> {
        self.ids.iter().filter(|id| id.gi().is_none())
    }

    /// The FASTA form of a patent application ends its number with the type of document, such as
    /// `A1`, which version 5 leaves out of its key.
    pub fn without_document_types(&self) -> impl Iterator<Item = String> {
        self.ids.iter().filter_map(|id| {
            let SeqId::Patent {
                country,
                number,
                sequence,
                ..
            } = id
            else {
                return None;
            };
            let (number, _) = number.rsplit_once(|c: char| c.is_ascii_alphabetic())?;
            Some(format!("{country}{number}_{sequence}"))
        })
    }

    /// The keys to try in version 5 after the text itself, best first.
    pub fn other_table_keys(&self) -> Vec<String> {
        let mut keys = vec![self.text.to_owned()];
        keys.extend(self.names().map(SeqId::bare));
        keys.extend(self.without_document_types());
        keys.dedup();
        upper_case_too(keys).split_off(1)
    }

    /// The keys to try in version 4, best first. Which of them an index holds depends on its age.
    pub fn isam_keys(&self) -> Vec<String> {
        let mut keys = vec![self.text.to_owned()];
        for id in self.names() {
            keys.push(id.to_string());
            match id {
                SeqId::Archived { .. } => keys.extend([id.accession_version(), id.accession()]),
                SeqId::Pdb { entry, chain } if chain == " " => keys.push(entry.clone()),
                SeqId::Local(name) => {
                    keys.push(name.clone());
                    let general = name.split_once(':');
                    keys.extend(general.map(|(database, tag)| format!("gnl|{database}|{tag}")));
                }
                _ => {}
            }
        }
        keys.push(format!("lcl|{}", self.text));
        keys
    }

    /// The forms of this id to compare with [`spellings`].
    pub fn forms(&self) -> impl Iterator<Item = String> {
        self.ids.iter().map(SeqId::bare).chain([self.text.into()])
    }
}

/// Everything by which a user may mean this id.
pub fn spellings(id: &SeqId) -> Vec<String> {
    let mut spellings = vec![id.bare()];
    match id {
        SeqId::Archived { name, .. } => spellings.extend([id.accession(), name.clone()]),
        SeqId::General { tag, .. } => spellings.push(tag.clone()),
        SeqId::Patent { .. } => {
            spellings.extend(SeqId::parse(&id.to_string()).iter().map(SeqId::bare))
        }
        SeqId::Pdb { entry, .. } => spellings.push(entry.clone()),
        _ => {}
    }
    spellings
}
