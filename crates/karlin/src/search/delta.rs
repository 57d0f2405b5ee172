//! Sets up the search of domains with which `deltablast` starts.

use super::database::Database;
use crate::settings::Settings;
use karlin_core::{Error, Molecule, Result};
use karlin_report::{DomainOrigin, Format};
use karlin_search::{Options, Plan, Task};

const USUAL_DATABASE: &str = "cdd_delta";
const USUAL_INCLUSION: f64 = 0.05;

pub(super) struct Domains {
    pub database: Database,
    pub plan: Plan,
}

impl Domains {
    /// Of the options of the rounds, only those that say which letters are searched apply here.
    pub fn open(settings: &Settings, rounds: &Options) -> Result<Option<Self>> {
        let Some(name) = &settings.rpsdb else {
            return Ok(None);
        };
        let named = |cause: Error| Error::new(cause.kind, format!("-rpsdb: {cause}"));
        let database = Database::open_built(name, Molecule::Protein).map_err(named)?;
        let profiles = database.sequences.profiles().map_err(named)?;
        profiles.check_counts().map_err(named)?;
        profiles.check_frequencies().map_err(named)?;
        let mut options = Options {
            evalue: settings.domain_inclusion(),
            query_window: rounds.query_window.clone(),
            lower_case_masking: rounds.lower_case_masking,
            soft_masking: rounds.soft_masking,
            ..Options::for_task(Task::Rpsblast)
        };
        options.set_profile_scheme(profiles.scheme());
        let plan = Plan::new(options)?;
        Ok(Some(Self { database, plan }))
    }
}

impl Settings {
    /// Makes the search `deltablast`, with NCBI's database of domains unless another is named.
    pub(super) fn start_from_domains(&mut self) {
        self.rpsdb.get_or_insert_with(|| USUAL_DATABASE.into());
    }

    fn domain_inclusion(&self) -> f64 {
        self.domain_inclusion_ethresh.unwrap_or(USUAL_INCLUSION)
    }

    /// What a report says of the domains, if the search starts from them.
    pub(super) fn domain_origin(&self) -> Option<DomainOrigin> {
        let (name, has_one_round) = (self.rpsdb.clone()?, self.rounds().most == 1);
        Some(DomainOrigin::new(
            name,
            self.domain_inclusion(),
            has_one_round,
        ))
    }

    /// Only BLAST+'s reports have a place for the hits in a second database.
    pub(super) fn check_domain_hits(&self) -> Result<()> {
        use Format::*;
        match self.format() {
            _ if !self.show_domain_hits => Ok(()),
            Text(_) | Xml | Table(_) | SeqAlign(_) | Xml2(_) | Organisms => Ok(()),
            _ => Err(Error::input(
                "-show_domain_hits needs a numbered -outfmt other than 11; or run rpsblast too",
            )),
        }
    }
}
