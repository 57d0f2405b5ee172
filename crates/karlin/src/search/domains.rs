//! Searches that list the domains of each query: those of a file of profile HMMs, and those of a
//! database of profiles whose program the user leaves open.

use super::choice::Choice;
use super::database::Database;
use super::request::Request;
use crate::watch::Watch;
use karlin_core::input::HmmReader;
use karlin_core::{Error, Molecule, Result};
use karlin_report::{Format, Target};
use karlin_search::{Options, Program, StoredHmm, Task};
use std::path::PathBuf;

impl Database {
    /// Reads files of profile HMMs. Its sequences are their likeliest letters.
    pub(super) fn of_hmms(name: Target, files: Vec<PathBuf>, watch: &Watch) -> Result<Self> {
        watch.begin("reading", || None);
        let (mut hmms, mut records, mut parts) = (Vec::new(), Vec::new(), Vec::new());
        for path in &files {
            if files.len() > 1 {
                parts.push((hmms.len() as u32, path.display().to_string()));
            }
            for hmm in HmmReader::open(path)? {
                watch.progress().check()?;
                let (hmm, record) = StoredHmm::new(hmm?);
                hmms.push(hmm);
                records.push(Ok(record));
            }
        }
        let (Target::File(title) | Target::Database(title)) = &name;
        let sequences = karlin_db::Database::from_records(
            Molecule::Protein,
            title,
            records.into_iter(),
            false,
        )?;
        Ok(Self {
            sequences: sequences.into(),
            hmms: Some(hmms.into()),
            name,
            files,
            parts,
            has_unread_proteins: false,
        })
    }
}

impl Request {
    /// The choice that lists domains, if this search does so. `program` suits the two molecules, or
    /// was named.
    pub(super) fn choice_for_domains(
        &self,
        database: &Database,
        program: Program,
    ) -> Result<Option<Choice>> {
        let (settings, named) = (&self.settings, self.named_program()?);
        let obstacle = match settings.query_file() {
            _ if self.reciprocal => Some("reciprocal best hits"),
            Some(_) if settings.query.is_none() => Some("a profile as the query"),
            _ if self.in_rounds || settings.need_psiblast() => Some("psiblast"),
            _ => None,
        };
        let is_translated = program.translates_query();
        if database.hmms.is_none() {
            let is_open = named.is_none_or(|named| self.automatic && named.searches_profiles());
            let is_open = is_open && !settings.sensitive;
            let lists = is_open && obstacle.is_none() && database.sequences.has_profiles();
            return Ok(lists.then(|| match is_translated {
                true => Choice::of_domains(Task::Rpstblastn),
                false => Choice::of_domains(Task::Rpsblast),
            }));
        }
        let what = match obstacle {
            Some(what) => what,
            None if !matches!(program, Program::Blastp | Program::Blastx) => program.name(),
            None if settings.task.is_some() => "-task",
            None if settings.sensitive => "-sensitive",
            None if settings.gapopen.or(settings.gapextend).is_some() => "-gapopen or -gapextend",
            None if settings.miss_rate.is_some() => "-miss_rate",
            None if settings.export_search_strategy.is_some() => "-export_search_strategy",
            None if settings.outfmt == Some(Format::NcbiArchive) => "-outfmt 11",
            None => return Ok(Some(Choice::of_domains(program.tasks()[0]))),
        };
        Err(Error::input(format!(
            "{} holds profile HMMs, which are no target for {what}",
            database.title()
        )))
    }

    /// Refuses the options that need profiles where there are none, and those that HMMs rule out.
    pub(super) fn check_domains(&self, database: &Database, options: &Options) -> Result<()> {
        Err(Error::input(match &database.hmms {
            Some(hmms) => return options.check_against_hmms(hmms),
            None if options.gathering && self.settings.in_hmm.is_none() => {
                "-cut_ga needs profile HMMs, as the target or from -in_hmm"
            }
            None if options.domain_overlap.is_some() && !options.program().searches_profiles() => {
                "-domain_overlap needs profile HMMs as the target, or rpsblast"
            }
            None => return Ok(()),
        }))
    }
}
