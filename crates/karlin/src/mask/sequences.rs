//! The sequences that a masker reads, under the names that `makeblastdb` will know them by.

use super::{Masked, Sink};
use crate::input::Input;
use crate::watch::Watch;
use karlin_core::{Error, Molecule, Result};
use karlin_db::{Database, Defline, Ranking, SeqId, lists};
use std::collections::HashSet;
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct Sequences {
    /// Sequences, `-` for standard input, or with `is_database` the names of databases.
    pub input: Input,
    pub is_database: bool,
    pub parse_seqids: bool,
    pub force_molecule: bool,
    pub ids: Option<IdFilter>,
}

/// A file of ids. One names a sequence if it is any part, between bars, of the sequence's ids or of
/// the first word of its title if it has no id.
#[derive(Clone, Debug)]
pub struct IdFilter {
    pub file: PathBuf,
    /// Whether these are the sequences to leave out, and not those to read.
    pub excludes: bool,
}

pub(super) struct Opened<'a> {
    sequences: &'a Sequences,
    molecule: Molecule,
    parts: Vec<Part>,
    listed: HashSet<String>,
}

enum Part {
    Database(Box<Database>),
    File(Input),
}

impl Sequences {
    /// Opens the databases and the list of ids. Files are opened as their turn comes.
    pub(super) fn open(&self, molecule: Molecule) -> Result<Opened<'_>> {
        let inputs = match &self.input {
            Input::Several(inputs) => inputs,
            one => std::slice::from_ref(one),
        };
        let open = |input: &Input| match input.path() {
            _ if !self.is_database => Ok(Part::File(input.clone())),
            Some(name) => Database::open_built(&name.to_string_lossy(), molecule)
                .map(|database| Part::Database(database.into())),
            None => Err(Error::input("-infmt blastdb takes the name of a database")),
        };
        let ids = self.ids.as_ref().map(|ids| lists::read_ids(&ids.file));
        let ids = ids.transpose()?.into_iter().flatten();
        Ok(Opened {
            sequences: self,
            molecule,
            parts: inputs.iter().map(open).collect::<Result<_>>()?,
            listed: ids.map(|id| id.trim_end_matches('|').into()).collect(),
        })
    }
}

impl Opened<'_> {
    /// The files that no output may replace.
    pub fn files(&self) -> Vec<PathBuf> {
        let of_part = |part: &Part| match part {
            Part::Database(database) => database.files(),
            Part::File(input) => input.files(),
        };
        let list = self.sequences.ids.iter().map(|ids| ids.file.clone());
        self.parts.iter().flat_map(of_part).chain(list).collect()
    }

    /// Hands each chosen sequence to `sink`, as yet without masks.
    pub fn read(mut self, watch: &Watch, sink: Sink) -> Result<()> {
        let (parts, settings) = (std::mem::take(&mut self.parts), self.sequences);
        let (mut count, mut chosen) = (0, 0);
        let mut offer = |defline: Defline, fallback, residues| {
            watch.progress().check()?;
            if !self.is_chosen(&defline) {
                return Ok(());
            }
            chosen += 1;
            sink(Masked {
                id: id_of(&defline, fallback),
                header: match settings.parse_seqids {
                    true => format!("{} {}", SeqId::join(&defline.ids), defline.title),
                    false => defline.title,
                },
                residues,
                masks: Vec::new(),
            })
        };
        for part in parts {
            match part {
                Part::Database(database) => {
                    for oid in database.oids() {
                        let defline = database.deflines(oid)?.into_iter().next();
                        let residues = database.residues(oid, 0..database.length(oid)?)?;
                        offer(defline.unwrap_or_default(), SeqId::ordinal(oid), residues)?;
                    }
                }
                Part::File(input) => {
                    let unread = input.open("the input")?;
                    let records = unread.read(self.molecule, settings.force_molecule, watch)?;
                    let (mut records, before) = (records.keeping_hyphens(), count);
                    while let Some(record) = records.next().transpose()? {
                        count += 1;
                        let defline = defline_of(record.title, settings.parse_seqids);
                        offer(defline, numbered(count), record.residues)?;
                    }
                    if count == before {
                        watch.warn(format_args!("{} holds no sequences", records.name()));
                    }
                }
            }
        }
        if let Some(ids) = settings.ids.as_ref().filter(|_| chosen == 0) {
            let list = ids.file.display();
            watch.warn(format_args!("the ids in {list} leave no sequence"));
        }
        Ok(())
    }

    fn is_chosen(&self, defline: &Defline) -> bool {
        let Some(filter) = &self.sequences.ids else {
            return true;
        };
        let is_listed = |name: &str| {
            let fields = Vec::from_iter(name.split('|'));
            let mut runs = (1..=fields.len()).flat_map(|length| fields.windows(length));
            runs.any(|run| self.listed.contains(&run.join("|")))
        };
        // The number of a sequence in its database is no name.
        let ids = defline.ids.iter().filter(|id| id.as_ordinal().is_none());
        let ids = SeqId::join(&Vec::from_iter(ids.cloned()));
        let first_word = defline
            .title
            .split_whitespace()
            .next()
            .filter(|_| ids.is_empty());
        (is_listed(&ids) || first_word.is_some_and(is_listed)) != filter.excludes
    }
}

pub(super) fn defline_of(title: String, parse_seqids: bool) -> Defline {
    match parse_seqids {
        true => Defline::parse(&title),
        false => Defline {
            title,
            ..Defline::default()
        },
    }
}

pub(super) fn id_of(defline: &Defline, fallback: SeqId) -> SeqId {
    let best = defline.best_id(Ranking::Stable);
    best.cloned().unwrap_or(fallback)
}

/// A sequence without ids is named by its place in the file, from 1.
pub(super) fn numbered(place: u64) -> SeqId {
    SeqId::Local(place.to_string())
}
