//! Sets a search up. Every search, from the command, Python or Rust, goes through [`Request::prepare`].

use super::choice::{Choice, program_for};
use super::database::{Database, Found};
use super::delta::Domains;
use super::run::{Queries, Search};
use crate::input::{Input, Unread};
use crate::queries::{Lengths, QueryStream};
use crate::settings::{Scope, Settings};
use crate::threads;
use crate::watch::Watch;
use karlin_core::input::{HmmReader, Source, aligned_molecule, display_name, read_alignments};
use karlin_core::{Error, Molecule, Result};
use karlin_search::{Composition, Options, Plan, ProfileQuery, Program, Task};
use std::path::Path;
use std::sync::Arc;

/// A search of any kind: with sequences or profiles, in rounds, or of one shard.
///
/// ```
/// # std::env::set_current_dir("../..").unwrap();
/// use karlin::{Event, Request, Settings, Watch};
///
/// let settings = Settings {
///     query: Some("examples/protein_queries.fa".into()),
///     subject: Some("examples/protein_subjects.fa".into()),
///     num_iterations: Some(2),
///     ..Settings::default()
/// };
/// let search = Request { settings, ..Request::default() }.prepare(&Watch::default())?;
/// assert_eq!(search.command(), "psiblast");
/// let mut rounds = Vec::new();
/// search.run(|event| {
///     if let Event::Result(result) = event {
///         rounds.extend(result.round.map(|round| round.number));
///     }
///     Ok(())
/// })?;
/// assert_eq!(rounds, [1, 2, 1, 2, 1, 2]);
/// # Ok::<(), karlin::Error>(())
/// ```
#[derive(Default)]
pub struct Request {
    /// Without these, the queries are those that the settings name, or else standard input.
    pub queries: Option<Input>,
    /// Without this, the target is the settings' `db` or `subject`.
    pub target: Option<Target>,
    pub settings: Settings,
    /// The pipeline's own options, in place of the settings that they would be made from.
    pub options: Option<Options>,
    /// Makes the search `psiblast`, even if no setting asks for rounds.
    pub in_rounds: bool,
    /// Makes it `deltablast`, even if no setting asks for domains.
    pub from_domains: bool,
    /// Does as `karlin search` does: chooses the task by the queries even where `program` is given,
    /// keeps every locus of a long query, and names sequences by their own ids in every format.
    pub automatic: bool,
    /// Keeps only the pairs in which each is the other's best hit, with one HSP for each pair. No
    /// result comes until all the queries have been searched.
    pub reciprocal: bool,
}

/// What is searched.
pub enum Target {
    Open(Database),
    /// Sequences, or the name of a file or of databases. Several are searched as one.
    Input(Input),
}

/// The queries, as far as they can be opened before the program is known.
enum Opened {
    Sequences(Unread),
    Models(HmmReader),
    Profile,
}

impl Request {
    /// Checks the settings, opens the queries and the target, and plans the search.
    pub fn prepare(mut self, watch: &Watch) -> Result<Search> {
        self.import_strategy()?;
        if self.from_domains || self.settings.ask_for_domains() {
            self.settings.start_from_domains();
        }
        self.check()?;
        let pool = Arc::new(threads::pool(self.settings.num_threads)?);
        pool.clone().install(|| self.prepare_in(pool, watch))
    }

    fn prepare_in(mut self, pool: Arc<rayon::ThreadPool>, watch: &Watch) -> Result<Search> {
        let has_profile = self.settings.in_hmm.is_some() || self.settings.profile_file().is_some();
        let of_options = self.options.as_ref().map(|options| options.task);
        let named = self.named_program()?;
        let usual = named
            .filter(|_| !self.automatic)
            .map(|program| self.sensitive_task(program).unwrap_or(program.tasks()[0]));
        let fixed_task = self.settings.named_task()?.or(of_options).or(usual);
        // Where the task is known, a wrong setting is refused before any input is waited for.
        if let Some(task) = fixed_task {
            self.options_for(Choice::given(task))?;
        }

        let path = self.settings.query_file().unwrap_or(Path::new("-"));
        let input = self.queries.take().unwrap_or(path.into());
        let query_files = input.files();
        let opened = self.open_queries(input, fixed_task.is_some())?;
        // Where genes are compared, GenBank and EMBL files stand for the proteins of their CDS features.
        let needs_proteins = self.reciprocal || self.in_rounds || self.settings.need_psiblast();
        let unread = match &opened {
            Opened::Sequences(unread) if needs_proteins && unread.is_annotated_dna() => None,
            Opened::Sequences(unread) => Some(unread),
            _ => None,
        };
        let own = unread.map_or(Molecule::Protein, Unread::molecule);
        let found = self.find_target(
            named.map_or(own, Program::subject_molecule),
            usual.is_some(),
        )?;
        if let Found::Open(database) = &found
            && database.has_unread_proteins()
            && needs_proteins
            && named.is_none()
        {
            return Err(Error::input(format!(
                "{} was opened as DNA: open it with the program blastp for the proteins of its CDS features",
                database.title()
            )));
        }
        let target = match needs_proteins && found.is_annotated_dna() {
            true => Molecule::Protein,
            false => found.molecule(),
        };
        let own = unread.map_or(own, |unread| unread.molecule_against(target));
        let program = named.unwrap_or(program_for(own, target));
        let (settings, in_rounds) = (&self.settings, self.is_in_rounds(program));
        settings.check_program(program, in_rounds)?;
        found.check(settings)?;

        let chooses_task = fixed_task.is_none() && !has_profile && !in_rounds;
        let mut lengths = Lengths::default();
        let queries = match opened {
            Opened::Sequences(unread) => {
                let records =
                    unread.read(program.query_molecule(), settings.force_molecule, watch)?;
                let mut stream = QueryStream::new(records);
                if chooses_task {
                    lengths = stream.read_ahead()?;
                }
                Some(Queries::Sequences(Box::new(stream)))
            }
            Opened::Models(models) => Some(Queries::Models(models)),
            Opened::Profile => None,
        };
        let database = found.open(program.subject_molecule(), settings, watch)?;
        if self.automatic && database.sequences.oid_count() == 0 {
            let name = display_name(database.sequences.name());
            return Err(Error::input(format!("{name} has no sequences")));
        }

        let task = fixed_task.or(self.sensitive_task(program));
        let task = task.or(settings.template_type.map(|_| Task::DcMegablast));
        let mut choice = match task {
            _ if self.reciprocal => Choice::reciprocal(program, task),
            Some(task) => Choice::given(task),
            None if chooses_task => Choice::new(
                program,
                lengths,
                database.sequence_count(),
                database.letter_count(),
            ),
            None => Choice::given(program.tasks()[0]),
        };
        if task.is_none() && choice.task.is_rapid() && settings.rule_out_rapid() {
            choice = Choice::given(program.tasks()[0]);
        }
        if let Some(for_domains) = self.choice_for_domains(&database, program)? {
            choice = for_domains;
        } else if (self.automatic || named.is_none()) && !self.reciprocal {
            if !settings.range_culling && settings.long_query.is_none() {
                choice = choice.with_loci(lengths);
            }
            if !settings.sets_list_length() {
                choice = choice.with_room_for(database.target_count());
            }
        }
        let mut options = self.options_for(choice)?;
        if self.options.is_none() {
            database.choose_masks(settings, &mut options)?;
        }
        self.check_domains(&database, &options)?;
        if options.program().searches_profiles() {
            let profiles = database.sequences.profiles()?;
            options.set_profile_scheme(profiles.scheme());
            // Like BLAST+, only rpsblast goes on without frequencies.
            let rescales = options.composition != Composition::Off && self.options.is_none();
            if rescales && options.program() == Program::Rpsblast && profiles.lacks_frequencies() {
                options.composition = Composition::Off;
                let name = database.sequences.name();
                watch.warn(format!(
                    "{name} has no .freq file, so it is searched with -comp_based_stats 0"
                ));
            }
        }
        let (mut plan, mut seeds) = (Plan::new(options)?, None);
        if let Some(limit) = settings.miss_rate {
            let (fitted, chosen) = plan.with_miss_rate(limit, &database.sequences)?;
            (plan, seeds) = (fitted, Some(chosen));
        }
        watch.relay(plan.warning());
        let profile = || read_profile(settings, &plan).map(|one| Queries::Profile(Box::new(one)));
        let usual_subjects = self
            .options
            .unwrap_or_else(|| choice.options())
            .max_subjects;
        let layout = settings.layout(usual_subjects);
        let queries = queries.map_or_else(profile, Ok)?;
        let domains = Domains::open(settings, plan.options())?;
        // The subjects are read by now, so this concerns only the query.
        let mut settings = self.settings;
        settings.parse_deflines |= matches!(&queries, Queries::Profile(one) if !one.ids.is_empty());
        Ok(Search {
            layout,
            queries: Some(queries),
            query_files,
            database,
            domains,
            plan,
            choice,
            seeds,
            in_rounds,
            is_automatic: self.automatic,
            is_reciprocal: self.reciprocal,
            settings,
            pool,
            watch: watch.clone(),
        })
    }

    pub(super) fn check(&self) -> Result<()> {
        let settings = &self.settings;
        settings.check()?;
        settings.check_domain_hits()?;
        // The threads, the memory and the rate of misses are no part of the options.
        let is_option = |name| !matches!(name, "num_threads" | "memory" | "miss_rate");
        let mut shaping = settings
            .given()
            .filter(|one| one.scope == Scope::Hits && is_option(one.name));
        if let Some(one) = shaping.next().filter(|_| self.options.is_some()) {
            return Err(Error::input(format!(
                "-{} cannot be used with Options",
                one.name
            )));
        }
        if self.reciprocal {
            self.check_reciprocal()?;
        }
        let names_target = settings.db.is_some() || settings.subject.is_some();
        let standard_input = Some(Path::new("-"));
        let query =
            (self.queries.as_ref()).map_or(settings.query_file().or(standard_input), Input::path);
        let target = match &self.target {
            Some(Target::Input(input)) => input.path(),
            _ => settings.subject.as_deref(),
        };
        Err(Error::input(if self.target.is_none() && !names_target {
            "give -db or -subject, to say what is searched"
        } else if self.target.is_some() && names_target {
            "the target is given twice"
        } else if self.queries.is_some() && settings.query_file().is_some() {
            "the queries are given twice"
        } else if query == standard_input && target == standard_input {
            "only one of the queries and the target can be standard input"
        } else {
            return Ok(());
        }))
    }

    fn check_reciprocal(&self) -> Result<()> {
        let foreign = match self.settings.given().find(|one| !one.applies_to_pairs()) {
            Some(setting) => format!("-{}", setting.name),
            None if self.options.is_some() => "Options".into(),
            None if self.in_rounds => "rounds".into(),
            None => return Ok(()),
        };
        Err(Error::input(format!(
            "{foreign} cannot be used for reciprocal best hits"
        )))
    }

    /// The program that the settings or the options name.
    pub(super) fn named_program(&self) -> Result<Option<Program>> {
        let named = self.settings.named_task()?.map(Task::program);
        Ok(named
            .or(self.settings.program)
            .or(self.options.as_ref().map(Options::program)))
    }

    /// The program's sensitive task, if it has one and that is asked for.
    fn sensitive_task(&self, program: Program) -> Option<Task> {
        let mut tasks = program.tasks().iter().copied();
        tasks.find(|task| self.settings.sensitive && task.is_sensitive())
    }

    fn is_in_rounds(&self, program: Program) -> bool {
        program == Program::Blastp && (self.in_rounds || self.settings.ask_for_rounds())
    }

    /// The checked options of a task.
    fn options_for(&self, choice: Choice) -> Result<Options> {
        let (settings, program) = (&self.settings, choice.task.program());
        let in_rounds = self.is_in_rounds(program);
        settings.check_program(program, in_rounds)?;
        let mut options = settings.apply(choice.options())?;
        options.max_subjects = settings.layout(options.max_subjects).subjects();
        let options = self.options.clone().unwrap_or(options);
        options.check()?;
        if options.task.is_rapid() && in_rounds {
            return Err(Error::input(
                "-task blastp-rapid cannot search with a PSSM: leave it out of psiblast",
            ));
        }
        if settings.shard.is_some() && in_rounds {
            return Err(Error::input(
                "-shard: each round of psiblast needs the whole database; split the queries instead",
            ));
        }
        settings.format().check(&options, settings.out())?;
        Ok(options)
    }

    /// A pipe is read `live` unless its first records must choose the task.
    fn open_queries(&self, input: Input, live: bool) -> Result<Opened> {
        Ok(match (&self.settings.in_hmm, input) {
            (Some(path), _) => Opened::Models(HmmReader::open(path)?),
            _ if self.settings.profile_file().is_some() => Opened::Profile,
            (_, Input::Path(path)) if live => Opened::Sequences(Source::open_live(path)?.into()),
            (_, input) => Opened::Sequences(input.open("the query")?),
        })
    }

    /// Unless `molecule` is `required`, it only decides between two databases of one name.
    pub(super) fn find_target(&mut self, molecule: Molecule, required: bool) -> Result<Found> {
        let settings = &self.settings;
        match (self.target.take(), settings.db.as_deref().map(str::trim)) {
            (Some(Target::Open(database)), _) => Ok(Found::Open(database)),
            (Some(Target::Input(input)), _) => Found::either(input, molecule, settings),
            (_, Some(names)) if required => Ok(Found::Databases(names.into(), molecule)),
            (_, Some(names)) => Found::databases(names, molecule),
            _ => Found::sequences(settings.subject.clone().unwrap_or_default().into()),
        }
    }
}

/// Reads the checkpoint or the alignment that stands in for the query.
fn read_profile(settings: &Settings, plan: &Plan) -> Result<ProfileQuery> {
    let path = settings.profile_file().expect("the query is a profile");
    if settings.in_pssm.is_some() {
        return ProfileQuery::read_checkpoint(path, plan);
    }
    let fault = |cause: &str| Error::input(format!("-in_msa: {} {cause}", display_name(path)));
    let [rows] = &read_alignments(path)?[..] else {
        return Err(fault("holds more than one alignment"));
    };
    if aligned_molecule(rows) == Molecule::Dna {
        return Err(fault("looks like DNA or RNA, and psiblast needs proteins"));
    }
    let master = settings.msa_master_idx.unwrap_or(1).wrapping_sub(1);
    ProfileQuery::from_alignment(plan, rows, master, settings.rounds().recipe)
}
