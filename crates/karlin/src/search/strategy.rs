//! Search strategies: NCBI's files of a search's queries, target and settings.

use super::database::Database;
use super::request::{Request, Target};
use super::run::{Queries, Search};
use crate::input::Input;
use crate::output::save;
use crate::settings::{Settings, program_name};
use karlin_core::input::display_name;
use karlin_core::{Error, Result};
use karlin_report::{Export, ExportedQueries, Origin, Strategy, StrategyQueries};
use std::path::{Path, PathBuf};

/// The settings that belong to the strategy's own queries, and those of its own target.
const OF_QUERIES: [&str; 1] = ["query_loc"];
const OF_TARGET: &str = "db subject_loc db_soft_mask db_hard_mask no_taxid_expansion gilist \
    negative_gilist seqidlist negative_seqidlist taxids negative_taxids taxidlist negative_taxidlist";

fn is_of_target(flag: &str) -> bool {
    OF_TARGET.split_whitespace().any(|name| name == flag)
}

impl Settings {
    /// Adds those of a strategy's flags that are `wanted`, and that no setting here overrides.
    pub(super) fn adopt(
        &mut self,
        strategy: &Strategy,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let (program, own) = (strategy.task.program(), self.clone());
        for (name, value) in &strategy.flags {
            if wanted(name) && own.has_room_for(name, program, strategy.in_rounds) {
                self.set(name, value)?;
            }
        }
        self.task.get_or_insert(strategy.task.name().into());
        self.program = Some(program);
        Ok(())
    }
}

impl Database {
    /// The subjects that a strategy holds. They go by the name `file` unless it has another.
    pub(super) fn of_strategy(strategy: &Strategy, file: &Path, parse_ids: bool) -> Result<Self> {
        let name = (strategy.subject_file.clone()).unwrap_or_else(|| display_name(file));
        let molecule = strategy.task.program().subject_molecule();
        let records = strategy.subjects.iter().map(|one| Ok(one.record.clone()));
        let sequences = karlin_db::Database::from_records(molecule, &name, records, parse_ids)?;
        Ok(Self {
            sequences: sequences.into(),
            hmms: None,
            name: karlin_report::Target::File(name),
            files: Vec::new(),
            parts: Vec::new(),
            has_unread_proteins: false,
        })
    }
}

impl Request {
    /// Fills in what the request leaves open from the file of `import_search_strategy`.
    pub(super) fn import_strategy(&mut self) -> Result<()> {
        let Some(path) = self.settings.import_search_strategy.clone() else {
            return Ok(());
        };
        let strategy = Strategy::read(&path)?;
        let fault = |cause: String| Error::input(format!("{}: {cause}", display_name(&path)));
        let program = strategy.task.program();
        let is_other = |named| {
            let is_unlike = strategy.in_rounds && !self.in_rounds
                || strategy.from_domains && !self.from_domains;
            named != program || is_unlike && !self.automatic
        };
        if self.named_program()?.is_some_and(is_other) {
            let name = match strategy.from_domains {
                true => "deltablast",
                false => program_name(program, strategy.in_rounds),
            };
            return Err(fault(format!("this strategy is for {name}")));
        }
        let settings = &mut self.settings;
        let has_queries = self.queries.is_some() || settings.query_file().is_some();
        let has_target =
            self.target.is_some() || settings.db.is_some() || settings.subject.is_some();
        let has_list = has_target || !settings.list_files().is_empty();
        match strategy
            .unknown
            .iter()
            .find(|name| !(has_list && name.ends_with("GiList")))
        {
            Some(name) if name.ends_with("GiList") => {
                return Err(fault(
                    "karlin reads GIs only from a file: give -gilist or -negative_gilist too"
                        .into(),
                ));
            }
            Some(name) => {
                return Err(fault(format!(
                    "karlin has no flag for the parameter {name:.40}"
                )));
            }
            None => {}
        }
        let is_replaced = |flag: &str| {
            has_queries && OF_QUERIES.contains(&flag) || has_target && is_of_target(flag)
        };
        (settings.adopt(&strategy, |flag| !is_replaced(flag)))
            .map_err(|cause| fault(cause.to_string()))?;
        self.in_rounds |= strategy.in_rounds;
        self.from_domains |= strategy.from_domains;
        if !has_target && settings.db.is_none() {
            let subjects = Database::of_strategy(&strategy, &path, settings.parse_deflines)?;
            self.target = Some(Target::Open(subjects));
        }
        match strategy.queries {
            _ if has_queries => {}
            StrategyQueries::Sequences(queries) => {
                let records = queries.into_iter().map(|query| query.record).collect();
                self.queries = Some(Input::Records(program.query_molecule(), records));
            }
            StrategyQueries::Profile(_) => settings.in_pssm = Some(path),
            StrategyQueries::Ids(_) => {
                return Err(fault(
                    "the queries are named without their letters: give -query too".into(),
                ));
            }
        }
        Ok(())
    }
}

impl Search {
    /// Writes the search to a file that is none of `taken`. All the queries are read for that.
    pub(super) fn export_strategy(
        &self,
        path: &Path,
        origin: &Origin,
        queries: &mut Queries,
        taken: &[PathBuf],
    ) -> Result<()> {
        let settings = &self.settings;
        let mut export = Export::new(origin, Some(&self.database.sequences))?;
        export.rounds = settings.rounds().most;
        export.pseudocount = settings.pseudocount.unwrap_or(0);
        (export.list, export.list_flags) = (settings.numbered_list()?, settings.list_flags());
        let text = match queries {
            Queries::Sequences(stream) => {
                let records = stream.read_all()?.cloned().zip(1..);
                let queries =
                    Vec::from_iter(records.map(|(one, number)| export.query(number, one)));
                export.strategy(&ExportedQueries::Sequences(&queries))
            }
            Queries::Profile(query) => {
                export.strategy(&ExportedQueries::Profile(query, &self.plan))
            }
            Queries::Models(_) => return Err(Error::input("a search strategy cannot hold HMMs")),
        };
        save(path, taken, &text)
    }
}
