//! A target that is opened once, and its searches.

use super::flags::{self, Parsed};
use super::{Input, Setup, Watch};
use crate::commands::restrict::RestrictArgs;
use crate::commands::search::Tally;
use crate::flags::{Memory, Settings, Subjects};
use crate::threads::Threads;
use karlin::Unread;
use karlin::choose::{self, Choice, Lengths};
use karlin_core::{Molecule, Result};
use karlin_report::{Hit, HitReader, Origin, Target};
use karlin_search::{Options, Plan, Search, Task};
use std::ffi::OsString;

/// A BLAST database, or sequences held in memory. Threads may search it at once.
pub struct Database {
    sequences: karlin_db::Database,
    target: Target,
}

/// What a search found.
#[derive(Clone, Debug)]
pub struct Results {
    /// In the order of `-outfmt 6`.
    pub hits: Vec<Hit>,
    /// The task that ran, which tells the program too.
    pub task: Task,
    /// What the command would warn of.
    pub warnings: Vec<String>,
}

impl Database {
    /// Opens a database, or reads a file or records. [`Self::open_with`] gives the warnings too.
    pub fn open(target: impl Into<Input>) -> Result<Self> {
        Self::open_with(target, [""; 0], &Watch::default())
    }

    /// The same, with any of [`Self::opening_flags`].
    pub fn open_with(
        target: impl Into<Input>,
        flags: impl IntoIterator<Item = impl Into<OsString>>,
        watch: &Watch,
    ) -> Result<Self> {
        let words = flags.into_iter().map(Into::into).collect();
        Self::open_input(target.into(), words, watch)
    }

    /// The flags, without their dash, that choose part of a database or say how it is read.
    /// `program` and `task` settle its molecule.
    pub fn opening_flags() -> Vec<String> {
        flags::for_opening()
    }

    fn open_input(input: Input, mut words: Vec<OsString>, watch: &Watch) -> Result<Self> {
        let task = flags::take_task(&mut words)?;
        let wanted = task.map(|task| task.program().subject_molecule());
        let find = match flags::choose_part(&words) {
            true => choose::Target::find_database,
            false => choose::Target::find,
        };
        let parse = |molecule, is_file| {
            let program = task.map_or(choose::program_for(molecule, molecule), Task::program);
            Parsed::new(program, words, is_file, &flags::for_opening(), watch)
        };
        let name = match &input {
            Input::Path(path) => path.display().to_string(),
            _ => "the target".into(),
        };
        let unread = match input {
            Input::Path(_) => match find(&name, wanted.unwrap_or(Molecule::Protein))? {
                choose::Target::File(source) => Unread::from(source),
                choose::Target::Database(found) => {
                    let molecule = wanted.unwrap_or(found);
                    let parsed = parse(molecule, false)?;
                    let mut sequences = karlin_db::Database::open(&name, molecule)?;
                    for warning in parsed.group::<RestrictArgs>()?.apply(&mut sequences)? {
                        parsed.call.warn(warning);
                    }
                    let target = Target::Database(name);
                    return Ok(Self { sequences, target });
                }
            },
            input => input.open(&name)?,
        };
        let molecule = wanted.unwrap_or(unread.molecule());
        let parsed = parse(molecule, true)?;
        let records = unread.read(molecule, parsed.is_set("force_molecule"), watch)?;
        let parse_ids = parsed.is_set("parse_deflines");
        Ok(Self {
            sequences: karlin_db::Database::from_records(molecule, &name, records, parse_ids)?,
            target: Target::File(name),
        })
    }

    pub fn molecule(&self) -> Molecule {
        self.sequences.molecule()
    }

    pub fn title(&self) -> &str {
        self.sequences.title()
    }

    pub fn sequence_count(&self) -> u64 {
        self.sequences.sequence_count()
    }

    pub fn letter_count(&self) -> u64 {
        self.sequences.letter_count()
    }

    /// Searches with each query, on every core unless `-num_threads` says otherwise.
    pub fn search(&self, queries: impl Into<Input>, setup: impl Into<Setup>) -> Result<Results> {
        let (watch, mut hits) = (Watch::default(), Vec::new());
        let task = self.stream(queries, setup, &watch, |found| {
            hits.extend(found);
            Ok(())
        })?;
        Ok(Results {
            hits,
            task,
            warnings: watch.take_warnings(),
        })
    }

    /// As [`Self::search`], but hands `sink` the hits of each query in turn, even if it has none.
    ///
    /// ```
    /// # std::env::set_current_dir("../..").unwrap();
    /// let database = karlin_cli::Database::open("examples/protein_subjects.fa")?;
    /// let (watch, mut counts) = (karlin_cli::Watch::default(), Vec::new());
    /// let flags = ["-max_target_seqs", "2", "-max_hsps", "1"];
    /// database.stream("examples/dna_queries.fa", flags, &watch, |hits| {
    ///     counts.push(hits.len());
    ///     Ok(())
    /// })?;
    /// assert_eq!(counts, [2, 2, 2]);
    ///
    /// watch.cancel();
    /// assert!(database.stream("examples/dna_queries.fa", flags, &watch, |_| Ok(())).is_err());
    /// # Ok::<(), karlin_cli::Error>(())
    /// ```
    pub fn stream(
        &self,
        queries: impl Into<Input>,
        setup: impl Into<Setup>,
        watch: &Watch,
        mut sink: impl FnMut(Vec<Hit>) -> Result<()> + Send,
    ) -> Result<Task> {
        self.run(queries.into(), setup.into(), watch, &mut sink)
    }

    fn run(
        &self,
        queries: Input,
        setup: Setup,
        watch: &Watch,
        sink: &mut (dyn FnMut(Vec<Hit>) -> Result<()> + Send),
    ) -> Result<Task> {
        let (mut words, options) = match setup {
            Setup::Flags(words) => (words, None),
            Setup::Options(options) => (Vec::new(), Some(*options)),
        };
        let task = flags::take_task(&mut words)?.or(options.as_ref().map(|options| options.task));
        let queries = queries.open("the query")?;
        let program = task.map_or_else(
            || choose::program_for(queries.molecule_against(self.molecule()), self.molecule()),
            Task::program,
        );
        let is_file = matches!(self.target, Target::File(_));
        let parsed = Parsed::new(program, words, is_file, &flags::for_searching(), watch)?;
        let call = &parsed.call;
        let task = task.or(parsed
            .is_given("template_type")
            .then_some(Task::DcMegablast));

        parsed.group::<Threads>()?.install(call, || {
            let forced = parsed.is_set("force_molecule");
            let records = queries.read(program.query_molecule(), forced, watch)?;
            let (lengths, records) = Lengths::read_ahead(records)?;
            let chosen = || Choice::new(program, lengths, self.letter_count());
            let choice = task.map_or_else(chosen, Choice::given);
            let plan = match options {
                Some(options) => Plan::new(options)?,
                None => self.plan(choice.options(), &parsed)?,
            };
            let search = Search::new(&plan, &self.sequences)?
                .within(parsed.group::<Memory>()?.bytes(&self.sequences))
                .watch(watch.progress());
            let mut origin = Origin::new(&plan, self.target.clone(), &self.sequences)?;
            origin.parse_deflines = parsed.is_set("parse_deflines");
            let mut reader = HitReader::new(origin, &self.sequences)?;
            let (mut tally, mut neglected) = (Tally::default(), 0);
            search.run(records, |result| {
                tally.count(&result.query, plan.options());
                neglected += usize::from(choice.neglects(result.query.residues.len()));
                sink(reader.hits(result)?)
            })?;
            tally.tell(call);
            if neglected > 0 && task.is_none() {
                call.warn(choose::neglect_warning(neglected));
            }
            Ok(choice.task)
        })
    }

    fn plan(&self, defaults: Options, parsed: &Parsed) -> Result<Plan> {
        let mut options = parsed.group::<Settings>()?.options_from(defaults)?;
        let most = parsed.value("max_target_seqs");
        options.max_subjects = most.unwrap_or(options.max_subjects);
        (parsed.group::<Subjects>()?).choose_masks(&mut options, &self.sequences)?;
        let plan = Plan::new(options)?;
        match parsed.value("miss_rate") {
            Some(limit) => Ok(plan.with_miss_rate(limit, &self.sequences)?.0),
            None => Ok(plan),
        }
    }
}
