//! The short way to search: open a [`Database`] once, and get the rows of each search as values.

use super::database::{Database, Found};
use super::request::{Request, Target};
use super::run::Event;
use crate::input::Input;
use crate::settings::{Scope, Settings};
use crate::watch::Watch;
use karlin_core::{Error, Molecule, Result};
use karlin_report::{Hit, HitReader};
use karlin_search::{Options, Program, Task};
use std::ffi::OsString;

/// How to search. Arrays of strings, [`Settings`] and [`Options`] all convert to this.
///
/// The program and the task are chosen as by `karlin search`, unless they are named.
#[derive(Clone, Debug)]
pub enum Setup {
    /// Names and values, as on the command line.
    Flags(Vec<OsString>),
    Settings(Box<Settings>),
    Options(Box<Options>),
}

impl Default for Setup {
    fn default() -> Self {
        Self::Flags(Vec::new())
    }
}

impl<const N: usize> From<[&str; N]> for Setup {
    fn from(flags: [&str; N]) -> Self {
        Self::Flags(flags.map(OsString::from).into())
    }
}

impl From<Settings> for Setup {
    fn from(settings: Settings) -> Self {
        Self::Settings(Box::new(settings))
    }
}

impl From<Options> for Setup {
    fn from(options: Options) -> Self {
        Self::Options(Box::new(options))
    }
}

impl Setup {
    fn request(self, scope: Scope) -> Result<Request> {
        let mut request = Request::default();
        match self {
            Self::Flags(words) => request.settings = Settings::from_flags(&words)?,
            Self::Settings(settings) => request.settings = *settings,
            Self::Options(options) => request.options = Some(*options),
        }
        request.settings.check_scope(&[scope])?;
        Ok(request)
    }
}

/// What a search found.
#[derive(Clone, Debug)]
pub struct Results {
    /// In the order of `-outfmt 6`.
    pub hits: Vec<Hit>,
    /// The task that ran, which tells the program too.
    pub task: Task,
    /// What the command would warn of, and each query that passed a limit on repeats.
    pub warnings: Vec<String>,
}

impl Database {
    /// Opens a database, or reads a file or records. [`Self::open_with`] gives the warnings too.
    pub fn open(target: impl Into<Input>) -> Result<Self> {
        Self::open_with(target, Setup::default(), &Watch::default())
    }

    /// The same, with settings that choose part of a database or say how it is read. Where the
    /// molecule is in doubt, `program` or `task` settles it.
    pub fn open_with(
        target: impl Into<Input>,
        setup: impl Into<Setup>,
        watch: &Watch,
    ) -> Result<Self> {
        let request = setup.into().request(Scope::Opening)?;
        let settings = &request.settings;
        settings.check()?;
        let wanted = request.named_program()?.map(Program::subject_molecule);
        let found = Found::either(target.into(), wanted.unwrap_or(Molecule::Protein), settings)?;
        found.check(settings)?;
        let molecule = wanted.unwrap_or(found.molecule());
        found.open(molecule, settings, watch)
    }

    /// A search of any kind in this database. Without `queries`, the settings name a profile.
    /// Unless they name a program, it does as `karlin search` does, and so knows a file that holds
    /// a profile.
    pub fn request(&self, queries: Option<Input>, mut settings: Settings) -> Result<Request> {
        settings.check_scope(&[Scope::Hits, Scope::Request])?;
        let (automatic, names_queries) =
            (settings.program.is_none(), settings.query_file().is_some());
        let queries = match queries {
            None if !names_queries => {
                return Err(Error::input(
                    "give queries, or -in_hmm, -in_msa or -in_pssm",
                ));
            }
            Some(Input::Path(path)) if automatic && !names_queries => {
                settings.set_query_file(path);
                None
            }
            queries => queries,
        };
        Ok(Request {
            queries,
            target: Some(Target::Open(self.clone())),
            settings,
            // The command refuses an empty target, but a program may well make one.
            automatic: automatic && self.sequence_count() > 0,
            ..Request::default()
        })
    }

    /// Searches with each query, on every core unless `num_threads` says otherwise.
    pub fn search(&self, queries: impl Into<Input>, setup: impl Into<Setup>) -> Result<Results> {
        let (watch, mut hits) = (Watch::default(), Vec::new());
        let task = self.stream(queries, setup, &watch, |found| {
            hits.extend(found);
            Ok(())
        })?;
        let warnings = watch.take_warnings();
        Ok(Results {
            hits,
            task,
            warnings,
        })
    }

    /// As [`Self::search`], but hands `sink` the hits of each query in turn, even if it has none.
    ///
    /// ```
    /// # std::env::set_current_dir("../..").unwrap();
    /// let database = karlin::Database::open("examples/protein_subjects.fa")?;
    /// let (watch, mut counts) = (karlin::Watch::default(), Vec::new());
    /// let flags = ["-max_target_seqs", "2", "-max_hsps", "1"];
    /// database.stream("examples/dna_queries.fa", flags, &watch, |hits| {
    ///     counts.push(hits.len());
    ///     Ok(())
    /// })?;
    /// assert_eq!(counts, [2, 2, 2]);
    ///
    /// watch.cancel();
    /// assert!(database.stream("examples/dna_queries.fa", flags, &watch, |_| Ok(())).is_err());
    /// # Ok::<(), karlin::Error>(())
    /// ```
    pub fn stream(
        &self,
        queries: impl Into<Input>,
        setup: impl Into<Setup>,
        watch: &Watch,
        mut sink: impl FnMut(Vec<Hit>) -> Result<()> + Send,
    ) -> Result<Task> {
        let request = Request {
            queries: Some(queries.into()),
            target: Some(Target::Open(self.clone())),
            ..setup.into().request(Scope::Hits)?
        };
        let summary = request.prepare(watch)?.start(|search, queries| {
            let mut reader = HitReader::new(search.origin()?, &self.sequences)?;
            search.drive(queries, &mut |event| match event {
                Event::Result(result) => sink(reader.hits(result)?),
                Event::Pssm(_) | Event::Pause => Ok(()),
            })
        })?;
        summary.refusals.iter().for_each(|text| watch.warn(text));
        Ok(summary.task)
    }
}
