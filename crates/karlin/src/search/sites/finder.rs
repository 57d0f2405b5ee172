//! What `sites` and `pcr` share: the open target, the checked queries, and the search for their sites.

use crate::input::Input;
use crate::search::database::{Database, Found};
use crate::search::request::{Request, Target};
use crate::settings::{Scope, Setting, Settings};
use crate::tools::rounded;
use crate::watch::Watch;
use crate::{memory, threads};
use karlin_core::{Error, Molecule, Record, Result};
use karlin_report::{Origin, with_commas};
use karlin_search::Options;
use karlin_search::sites::{Chance, QUERY_LENGTHS, Rules, Site, SiteSearch};
use std::path::{Path, PathBuf};

/// A query may expect this many sites by chance, unless `max_expected` says otherwise.
const MOST_EXPECTED: f64 = 1e6;
/// A query that matches more than this share of all places tells nothing, and may expect only few.
const VAGUE_CHANCE: f64 = 0.01;
const MOST_EXPECTED_IF_VAGUE: f64 = 1e3;

pub(super) struct Finder {
    pub rules: Rules,
    pub queries: Vec<Record>,
    pub settings: Settings,
    pub pool: rayon::ThreadPool,
    pub watch: Watch,
    database: Database,
    query_files: Vec<PathBuf>,
    mask: Option<u32>,
}

/// The settings that choose the target, the output file and the resources.
pub(super) fn takes(setting: &Setting<Settings>) -> bool {
    const NAMES: &str = "db subject db_hard_mask lcase_masking force_molecule parse_deflines out num_threads memory";
    setting.scope == Scope::Opening || NAMES.split(' ').any(|name| name == setting.name)
}

pub(super) fn check_settings(
    settings: &Settings,
    takes: fn(&Setting<Settings>) -> bool,
    command: &str,
) -> Result<()> {
    let foreign = settings.given().find(|setting| !takes(setting));
    foreign.map_or(Ok(()), |one| {
        Err(Error::input(format!(
            "-{} does not apply to {command}",
            one.name
        )))
    })
}

/// The queries and the target, wherever a request names them. `molecule` only decides
/// between two databases of one name.
pub(super) fn find(
    queries: Option<Input>,
    target: Option<Target>,
    settings: &Settings,
    molecule: Molecule,
) -> Result<(Input, Found)> {
    if matches!(target, Some(Target::Open(_))) {
        settings.check_scope(&[Scope::Hits, Scope::Request])?;
    }
    let mut request = Request {
        queries,
        target,
        settings: settings.clone(),
        ..Request::default()
    };
    request.check()?;
    let found = request.find_target(molecule, false)?;
    found.check(settings)?;
    let path = settings.query.as_deref().unwrap_or(Path::new("-"));
    Ok((request.queries.unwrap_or(path.into()), found))
}

/// Refuses a query whose length or letters the rules cannot serve.
fn check_query(query: &Record, rules: &Rules) -> Result<()> {
    let (length, unknown) = (query.residues.len(), rules.matching.molecule().unknown());
    let telling = query
        .residues
        .iter()
        .filter(|&&code| code != unknown)
        .count();
    let (least, most) = QUERY_LENGTHS.into_inner();
    let cause = if length > most {
        format!("has {length} letters, and the limit is {most}: karlin search takes longer queries")
    } else if length < least {
        format!("has {length} letters, and at least {least} are needed")
    } else if rules.exact_end > length {
        format!("has {length} letters, which are fewer than -exact_3prime")
    } else if telling <= rules.mismatches.saturating_add(rules.gaps) {
        format!(
            "has only {telling} letters that can differ, so it would match everywhere: allow fewer mismatches and gaps"
        )
    } else {
        return Ok(());
    };
    Err(Error::input(format!(
        "the query '{:.60}' {cause}",
        query.id()
    )))
}

impl Finder {
    pub fn open(
        found: Found,
        rules: Rules,
        queries: Vec<Record>,
        query_files: Vec<PathBuf>,
        settings: Settings,
        watch: &Watch,
    ) -> Result<Self> {
        queries
            .iter()
            .try_for_each(|query| check_query(query, &rules))?;
        if queries.is_empty() {
            watch.warn("there are no queries in the input");
        }
        let (pool, molecule) = (
            threads::pool(settings.num_threads)?,
            rules.matching.molecule(),
        );
        let database = found.open(molecule, &settings, watch)?;
        let name = database.sequences.name();
        if database.molecule() != molecule {
            return Err(Error::input(format!(
                "{name} holds {}, not {molecule}",
                database.molecule()
            )));
        }
        let mut options = rules.options();
        options.lower_case_masking = settings.lcase_masking;
        database.choose_masks(&settings, &mut options)?;
        if settings.lcase_masking && options.subject_soft_mask.is_none() {
            return Err(Error::input(format!(
                "-lcase_masking needs a file, and {name} is a database: give -db_hard_mask"
            )));
        }
        Ok(Self {
            mask: options.subject_soft_mask.or(options.subject_hard_mask),
            watch: watch.clone(),
            rules,
            queries,
            settings,
            pool,
            database,
            query_files,
        })
    }

    /// Refuses a query that chance alone would give more sites than anyone could use.
    pub fn check_chance(&self, max_expected: Option<f64>) -> Result<()> {
        let model = Chance::new(&self.rules, self.sequences());
        for query in &self.queries {
            let chance = model
                .at_one_place(&query.residues)
                .iter()
                .flatten()
                .sum::<f64>()
                .min(1.0);
            let expected = chance * model.places(query.residues.len());
            let usual = if chance > VAGUE_CHANCE {
                MOST_EXPECTED_IF_VAGUE
            } else {
                MOST_EXPECTED
            };
            let limit = max_expected.unwrap_or(usual);
            if expected > limit {
                let count = match expected >= 1.0 {
                    true => with_commas(expected.round() as u64),
                    false => rounded(expected, 2),
                };
                return Err(Error::input(format!(
                    "the query '{:.60}' would have about {count} sites by chance alone: allow fewer \
                     mismatches or gaps, or raise -max_expected from {limit}",
                    query.id()
                )));
            }
        }
        Ok(())
    }

    /// Refuses these settings, which `output` has no use for.
    pub fn refuse(&self, names: &str, output: &str) -> Result<()> {
        let idle = self
            .settings
            .given()
            .find(|one| names.split(' ').any(|name| name == one.name));
        idle.map_or(Ok(()), |one| {
            Err(Error::input(format!(
                "-{} cannot be used with {output}",
                one.name
            )))
        })
    }

    pub fn sequences(&self) -> &karlin_db::Database {
        &self.database.sequences
    }

    /// An alias may state any number, and a file's records without letters do not count.
    pub fn sequence_count(&self) -> u64 {
        match self.database.name {
            karlin_report::Target::File(_) => self.sequences().totals().sequences,
            karlin_report::Target::Database(_) => self.sequences().oids().count() as u64,
        }
    }

    /// The bytes to keep within.
    pub fn memory(&self) -> u64 {
        let granted = || memory::granted(self.sequences().mapped_bytes());
        self.settings.memory.unwrap_or_else(granted)
    }

    /// The files that no output may replace.
    pub fn inputs(&self) -> Vec<PathBuf> {
        [&self.database.files[..], &self.query_files].concat()
    }

    pub fn origin(&self, options: &Options) -> Result<Origin> {
        let mut origin =
            Origin::of_options(options, None, self.database.name.clone(), self.sequences())?;
        origin.parse_deflines = self.settings.parse_deflines;
        origin.has_own_names = true;
        origin.files = self.database.parts.clone();
        origin.is_streamed = self.search(false).is_streamed();
        origin.sites = Some(self.rules.clone());
        Ok(origin)
    }

    /// Hands `sink` the number and the sites of each query in turn, on the search's threads.
    pub fn run(
        &self,
        crosses_origins: bool,
        sink: impl FnMut(usize, Vec<Site>) -> Result<()> + Send,
    ) -> Result<()> {
        let letters: usize = self.queries.iter().map(|query| query.residues.len()).sum();
        let progress = self.watch.progress().clone();
        let earlier = progress.query_letters();
        let share =
            move || Some(((progress.query_letters() - earlier) / letters.max(1) as f64).min(1.0));
        self.watch.begin("searching", share);
        self.pool
            .install(|| self.search(crosses_origins).run(&self.queries, sink))
    }

    fn search(&self, crosses_origins: bool) -> SiteSearch<'_> {
        SiteSearch {
            rules: &self.rules,
            database: self.sequences(),
            progress: self.watch.progress(),
            memory: self.memory(),
            mask: self.mask,
            crosses_origins,
        }
    }
}
