//! What a report says of the search as a whole.

use crate::print::{number, printable};
use karlin_core::Result;
use karlin_db::Database;
use karlin_search::sites::Rules;
use karlin_search::{Options, Plan, Shard};
use karlin_stats::{Line, Spouge};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// What was searched, as the user named it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Target {
    Database(String),
    File(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub options: Options,
    pub target: Target,
    /// Whether the first word of a query's title is parsed for ids.
    pub parse_deflines: bool,
    pub command_line: String,
    /// The part of the database that was searched, if not all of it.
    pub shard: Option<Shard>,
    /// Whether the search is `psiblast`, whose options are those of `blastp`.
    pub in_rounds: bool,
    /// Whether sequences go by the first word of their titles, where BLAST+ would make an id up.
    #[serde(default)]
    pub has_own_names: bool,
    /// If the target is several files or databases, the first OID and the name of each file.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<(u32, String)>,
    /// The E-value below which a round of `psiblast` includes a subject. Older archives lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inclusion: Option<f64>,
    /// Where the first round's scores came from, if the search is `deltablast`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub domains: Option<DomainOrigin>,
    /// What counts as a site, if the HSPs are sites.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sites: Option<Rules>,
    /// Whether a list of ids or taxa narrowed the database.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_narrowed: bool,
    /// Whether the database is too large to keep, so that each subject is released once it is read.
    #[serde(skip)]
    pub is_streamed: bool,
    /// If the subjects are profile HMMs, the accession of each. Findings store their own.
    #[serde(skip)]
    pub accessions: Arc<[Option<String>]>,
    pub(crate) parts: Vec<Part>,
    /// The name and settings of the database mask in use.
    pub(crate) mask: Option<(String, String)>,
    /// The ids of all the sequences of a file, for the formats that list them.
    pub(crate) subject_ids: Vec<String>,
    pub(crate) slopes: Option<Slopes>,
}

/// The search of domains with which `deltablast` starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DomainOrigin {
    pub(crate) database: String,
    /// The E-value below which a domain counts.
    pub(crate) inclusion: f64,
    /// Whether one round was asked for, which reports then do not number.
    pub(crate) has_one_round: bool,
    /// The parts of that database, if its hits are reported too.
    #[serde(skip)]
    pub(crate) parts: Vec<Part>,
}

impl DomainOrigin {
    pub fn new(database: String, inclusion: f64, has_one_round: bool) -> Self {
        Self {
            database,
            inclusion,
            has_one_round,
            parts: Vec::new(),
        }
    }

    /// Has the head and the foot of a report describe the database of domains too.
    pub fn show(&mut self, database: &Database) {
        self.parts = database.parts().iter().map(Part::from).collect();
    }
}

/// One of the databases that were searched together.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    pub title: String,
    pub date: String,
    pub sequences: u64,
    pub letters: u64,
}

/// The constants of the finite-size correction: a and α without gaps, and a, α and σ with them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slopes {
    pub ungapped: [f64; 2],
    pub gapped: [f64; 3],
}

impl Part {
    /// The sequences and letters of several.
    pub(crate) fn total(parts: &[Self]) -> (u64, u64) {
        let sum = |of: fn(&Self) -> u64| parts.iter().map(of).fold(0, u64::saturating_add);
        (sum(|part| part.sequences), sum(|part| part.letters))
    }
}

impl From<&karlin_db::Part> for Part {
    fn from(part: &karlin_db::Part) -> Self {
        let title = Some(&part.title).filter(|title| !title.is_empty());
        Self {
            title: title.unwrap_or(&part.name).clone(),
            date: part.date.clone(),
            sequences: part.sequences,
            letters: part.letters,
        }
    }
}

fn letters_in_window(options: &Options, database: &Database) -> Result<u64> {
    let Some(window) = &options.subject_window else {
        return Ok(database.letter_count());
    };
    let within = |length: usize| length.min(window.end).saturating_sub(window.start) as u64;
    database
        .oids()
        .map(|oid| database.length(oid).map(within))
        .sum()
}

fn mask_in_use(options: &Options, database: &Database) -> Result<Option<(String, String)>> {
    let Some(id) = options.subject_soft_mask.or(options.subject_hard_mask) else {
        return Ok(None);
    };
    let masks = database.mask_algorithms()?;
    let mask = masks.iter().find(|mask| mask.id == id);
    Ok(mask.map(|mask| (mask.name.clone(), mask.options.clone())))
}

impl Origin {
    pub fn new(plan: &Plan, target: Target, database: &Database) -> Result<Self> {
        let mut origin = Self::of_options(plan.options(), plan.spouge(), target, database)?;
        if let (Some(slopes), Some(exact)) = (&mut origin.slopes, plan.scheme().ungapped_slopes) {
            slopes.ungapped = exact;
        }
        Ok(origin)
    }

    /// For alignments that come from no search, and whose scheme may have no statistics.
    pub fn of_options(
        options: &Options,
        spouge: Option<&Spouge>,
        target: Target,
        database: &Database,
    ) -> Result<Self> {
        let parts = match &target {
            Target::Database(_) => database.parts().iter().map(Part::from).collect(),
            Target::File(name) => vec![Part {
                title: format!("User specified sequence set (Input: {name})."),
                date: "Unknown".into(),
                sequences: database.sequence_count(),
                letters: letters_in_window(options, database)?,
            }],
        };
        let shortest_gap = f64::from(options.gap_open + options.gap_extend);
        let without_gaps = |line: Line| line.slope + line.intercept / (2.0 * shortest_gap);
        Ok(Self {
            options: options.clone(),
            shard: None,
            target,
            parse_deflines: false,
            in_rounds: false,
            has_own_names: false,
            files: Vec::new(),
            inclusion: None,
            domains: None,
            sites: None,
            is_narrowed: false,
            is_streamed: false,
            accessions: Arc::default(),
            command_line: String::new(),
            parts,
            mask: mask_in_use(options, database)?,
            subject_ids: Vec::new(),
            slopes: spouge.map(|fit| Slopes {
                ungapped: [fit.mean, fit.variance].map(without_gaps),
                gapped: [fit.mean, fit.variance, fit.covariance].map(|line| line.slope),
            }),
        })
    }

    pub(crate) fn is_file(&self) -> bool {
        matches!(self.target, Target::File(_))
    }

    pub(crate) fn lists_domains(&self) -> bool {
        self.options.domain_overlap.is_some()
    }

    /// What an HSP must have to be reported.
    pub(crate) fn cutoff(&self) -> String {
        match self.options.gathering {
            true => "a score that reaches GA".into(),
            false => format!(
                "an E-value up to {}",
                number::general(self.options.evalue, 6)
            ),
        }
    }

    /// The file or the database that a subject comes from.
    pub(crate) fn file_of(&self, oid: u32) -> String {
        let (Target::Database(whole) | Target::File(whole)) = &self.target;
        let earlier = &self.files[..self.files.partition_point(|(first, _)| *first <= oid)];
        printable(earlier.last().map_or(whole, |(_, name)| name))
    }

    /// The same, if there are several.
    pub(crate) fn file_among_several(&self, oid: u32) -> Option<String> {
        (!self.files.is_empty()).then(|| self.file_of(oid))
    }

    /// The sequences and letters of all the parts.
    pub(crate) fn size(&self) -> (u64, u64) {
        Part::total(&self.parts)
    }

    /// Whether reports give the numbers of the rounds.
    pub(crate) fn numbers_rounds(&self) -> bool {
        self.in_rounds && !self.domains.as_ref().is_some_and(|one| one.has_one_round)
    }

    pub(crate) fn program_name(&self) -> &'static str {
        if self.domains.is_some() {
            "deltablast"
        } else if self.options.pattern.is_some() {
            "phiblastp"
        } else if self.in_rounds {
            "psiblast"
        } else {
            self.options.program().name()
        }
    }

    /// Such as `BLASTP 2.16.0+`, which parsers look for.
    pub(crate) fn program_version(&self) -> String {
        let name = self.program_name().to_uppercase();
        format!("{name} {}", crate::BLAST_VERSION)
    }
}
