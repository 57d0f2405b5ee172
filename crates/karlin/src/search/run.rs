//! Runs a search that is set up, and counts the queries that it could not serve.

use super::choice::{Choice, is_short};
use super::database::Database;
use super::delta::Domains;
use super::reciprocal::Pairs;
use crate::memory;
use crate::queries::QueryStream;
use crate::settings::Settings;
use crate::watch::Watch;
use karlin_core::Result;
use karlin_core::input::HmmReader;
use karlin_report::{Format, Layout, Origin};
use karlin_search::{ChosenSeeds, History, Plan, ProfileQuery, QueryResult, Task, loci};
use std::path::PathBuf;
use std::sync::Arc;

/// A search that is ready to run. [`Request::prepare`](crate::Request::prepare) makes one.
pub struct Search {
    /// These are taken out when the search runs.
    pub(super) queries: Option<Queries>,
    pub(super) query_files: Vec<PathBuf>,
    pub(super) database: Database,
    /// Only `deltablast` has these.
    pub(super) domains: Option<Domains>,
    pub(super) plan: Plan,
    pub(super) layout: Layout,
    pub(super) choice: Choice,
    pub(super) seeds: Option<ChosenSeeds>,
    pub(super) in_rounds: bool,
    pub(super) is_automatic: bool,
    pub(super) is_reciprocal: bool,
    pub(super) settings: Settings,
    pub(super) pool: Arc<rayon::ThreadPool>,
    pub(super) watch: Watch,
}

pub(super) enum Queries {
    Sequences(Box<QueryStream>),
    Models(HmmReader),
    Profile(Box<ProfileQuery>),
}

/// What a running search hands over, in the order of the queries.
pub enum Event {
    /// The hits of one query, or of one of its rounds. With `show_domain_hits`, its domains come
    /// first, as round 0.
    Result(QueryResult),
    /// A PSSM of the last query, if `out_pssm` or `out_ascii_pssm` asks for them.
    Pssm(ProfileQuery),
    /// The queries come from a pipe, and all that it has sent so far have been answered.
    Pause,
}

/// How a search went.
#[derive(Clone, Debug)]
pub struct Summary {
    pub task: Task,
    pub queries: usize,
    /// A message for each query that passed a limit on repeats or lacks the pattern, and so has no hits.
    pub refusals: Vec<String>,
    /// In an automatic search, says that lists may lack subjects, unless their length was given or the
    /// report says so itself.
    pub note_of_cut: Option<String>,
    /// How many queries are as short as a primer or a peptide, and have no hits.
    pub short_without_hits: usize,
    pub threads: usize,
    /// The counts and the time of each stage, as a table, if `stages` asks for them.
    pub stages: Option<String>,
}

impl Search {
    /// The task, and why it was picked.
    pub fn choice(&self) -> Choice {
        self.choice
    }

    /// Whether the search is `psiblast` or `deltablast`.
    pub fn is_in_rounds(&self) -> bool {
        self.in_rounds
    }

    /// The name of the program that runs.
    pub fn program(&self) -> &'static str {
        (self.settings).command_name(self.choice.task.program(), self.in_rounds)
    }

    /// The program, with the flags that give it the defaults of this search.
    pub fn command(&self) -> String {
        match self.queries {
            Some(Queries::Sequences(_)) if !self.in_rounds => self.choice.command(),
            _ => self.program().into(),
        }
    }

    /// What is compared with what, and why in this way.
    pub fn explanation(&self) -> String {
        let (settings, sides) = (&self.settings, self.choice.explanation());
        if settings.in_hmm.is_some() {
            format!("{sides}, with each HMM as a query")
        } else if settings.in_pssm.is_some() {
            format!("{sides}, with the PSSM as the query")
        } else if settings.in_msa.is_some() {
            format!("{sides}, with the whole alignment as one query")
        } else if let Some(name) = &settings.rpsdb {
            format!("{sides}, with scores from each query's domains in {name}")
        } else if settings.phi_pattern.is_some() {
            format!("{sides}, from the matches of the pattern")
        } else {
            sides
        }
    }

    /// Ends a table with the fields that tell its rows apart: `sfile` if there are several targets,
    /// and `round` if there may be several rounds.
    pub fn label_rows(&mut self) -> Result<()> {
        let has_rounds =
            self.in_rounds && (self.settings.rounds().most != 1 || self.settings.show_domain_hits);
        if let Some(Format::Table(table)) = &mut self.settings.outfmt {
            if !self.database.parts.is_empty() {
                table.add_field("sfile")?;
            }
            if has_rounds {
                table.add_field("round")?;
            }
        }
        Ok(())
    }

    /// The word size and the threshold that `miss_rate` chose.
    pub fn chosen_seeds(&self) -> Option<&ChosenSeeds> {
        self.seeds.as_ref()
    }

    /// Runs the search, and hands `sink` the pipeline's own results.
    pub fn run(self, mut sink: impl FnMut(Event) -> Result<()> + Send) -> Result<Summary> {
        self.start(|search, queries| search.drive(queries, &mut sink))
    }

    /// Does `work` on the search's threads.
    pub(super) fn start<T: Send>(mut self, work: impl FnOnce(&Self, Queries) -> T + Send) -> T {
        let queries = self.queries.take().expect("a search runs once");
        self.pool.clone().install(move || work(&self, queries))
    }

    fn pipeline(&self) -> Result<karlin_search::Search<'_>> {
        self.pipeline_of(&self.plan, &self.database)
    }

    fn pipeline_of<'a>(
        &'a self,
        plan: &'a Plan,
        database: &'a Database,
    ) -> Result<karlin_search::Search<'a>> {
        let (sequences, memory) = (&database.sequences, self.settings.memory);
        Ok(karlin_search::Search::new(plan, sequences)?
            .only(self.settings.shard)
            .within(memory.unwrap_or_else(|| memory::granted(sequences.mapped_bytes())))
            .watch(self.watch.progress()))
    }

    /// What a report says of the search as a whole.
    pub(super) fn origin(&self) -> Result<Origin> {
        let mut origin = Origin::new(
            &self.plan,
            self.database.name.clone(),
            &self.database.sequences,
        )?;
        origin.parse_deflines = self.settings.parse_deflines;
        origin.in_rounds = self.in_rounds;
        origin.has_own_names = self.is_automatic || self.database.hmms.is_some();
        origin.accessions = (self.database.hmms.iter().flat_map(|hmms| hmms.iter()))
            .map(|hmm| hmm.accession().map(String::from))
            .collect();
        origin.files = self.database.parts.clone();
        origin.inclusion = self.in_rounds.then(|| self.settings.rounds().inclusion);
        origin.domains = self.settings.domain_origin();
        if let (Some(shown), Some(domains)) = (&mut origin.domains, &self.domains)
            && self.settings.show_domain_hits
        {
            shown.show(&domains.database.sequences);
        }
        origin.is_narrowed = !self.settings.list_flags().is_empty();
        origin.shard = self.settings.shard;
        origin.is_streamed = self.pipeline()?.is_streamed();
        Ok(origin)
    }

    pub(super) fn drive(
        &self,
        queries: Queries,
        sink: &mut dyn FnMut(Event) -> Result<()>,
    ) -> Result<Summary> {
        if !self.is_reciprocal {
            return self.drive_one_way(queries, sink);
        }
        let mut pairs = Pairs::new(&self.plan, &self.database.sequences);
        let summary = self.drive_one_way(queries, &mut |event| match event {
            Event::Result(result) => pairs.add(result),
            Event::Pssm(_) | Event::Pause => Ok(()),
        })?;
        pairs
            .finish()?
            .into_iter()
            .map(Event::Result)
            .try_for_each(sink)?;
        Ok(summary)
    }

    fn drive_one_way(
        &self,
        mut queries: Queries,
        sink: &mut dyn FnMut(Event) -> Result<()>,
    ) -> Result<Summary> {
        let (pipeline, rounds) = (self.pipeline()?, self.settings.rounds());
        let domains = (self.domains.as_ref()).map(|one| self.pipeline_of(&one.plan, &one.database));
        let domains = domains.transpose()?;
        let passes = usize::from(rounds.most > 0 && domains.is_some());
        self.show_progress(&queries, rounds.most.saturating_add(passes));
        let mut tally = Tally::default();
        loop {
            // The pipeline numbers the queries anew after each pause.
            let earlier = tally.queries;
            let mut send = |mut event| {
                if let Event::Result(result) = &mut event {
                    if let Some(round) = &mut result.round {
                        round.query += earlier;
                    }
                    tally.count(result, self);
                }
                sink(event)
            };
            let mut send_rounds = |History { rounds, scores }| {
                let results = rounds.into_iter().map(Event::Result);
                results
                    .chain(scores.into_iter().map(Event::Pssm))
                    .try_for_each(&mut send)
            };
            match &mut queries {
                Queries::Sequences(stream) if self.in_rounds => match &domains {
                    None => pipeline.run_rounds(stream.until_pause(), &rounds, send_rounds)?,
                    Some(domains) => {
                        let queries = stream.until_pause();
                        pipeline.run_rounds_from_domains(
                            domains,
                            queries,
                            &rounds,
                            |found, mut history| {
                                if self.settings.show_domain_hits && found.refusal.is_none() {
                                    history.rounds.insert(0, found);
                                }
                                send_rounds(history)
                            },
                        )?
                    }
                },
                Queries::Profile(query) if self.in_rounds => {
                    send_rounds(pipeline.run_rounds_from((**query).clone(), &rounds)?)?
                }
                Queries::Sequences(stream) => {
                    let send = |result| send(Event::Result(result));
                    match &self.database.hmms {
                        Some(hmms) => {
                            pipeline.run_against_hmms(hmms, stream.until_pause(), send)?
                        }
                        None => pipeline.run(stream.until_pause(), send)?,
                    }
                }
                Queries::Profile(query) => send(Event::Result(pipeline.run_profile(query)?))?,
                Queries::Models(hmms) => {
                    pipeline.run_hmms(hmms, |result| send(Event::Result(result)))?
                }
            }
            if !matches!(&queries, Queries::Sequences(stream) if stream.is_paused()) {
                break;
            }
            sink(Event::Pause)?;
        }
        tally.warn(&self.watch);
        Ok(Summary {
            task: self.choice.task,
            queries: tally.queries,
            refusals: tally.refusals,
            short_without_hits: tally.short_without_hits,
            note_of_cut: self.note_of_cut(tally.cut_lists),
            threads: self.pool.current_num_threads(),
            stages: self.settings.stages.then(|| pipeline.stages().to_string()),
        })
    }

    fn note_of_cut(&self, lists: usize) -> Option<String> {
        let is_shown = matches!(self.settings.outfmt, Some(Format::Screen(_) | Format::Page));
        let which = match lists {
            _ if !self.is_automatic || self.settings.sets_list_length() || is_shown => return None,
            0 => return None,
            1 => "1 query".into(),
            count => format!("{count} queries"),
        };
        let limit = self.plan.options().max_subjects;
        Some(format!(
            "for {which}, a list is cut at {limit} subjects; -max_target_seqs sets that"
        ))
    }

    /// Each of `rounds` passes over the queries anew. With 0, their number is not known.
    fn show_progress(&self, queries: &Queries, rounds: usize) {
        let intake = match queries {
            Queries::Sequences(stream) if rounds > 0 => Some(stream.intake()),
            _ => None,
        };
        let progress = self.watch.progress().clone();
        let share = move || {
            intake
                .as_ref()?
                .share(progress.query_letters() / rounds as f64)
        };
        self.watch.begin("searching", share);
    }
}

/// Counts the queries, and those among them that the search served badly or not at all.
#[derive(Default)]
struct Tally {
    queries: usize,
    too_short: usize,
    short_without_hits: usize,
    cut_lists: usize,
    outside_window: usize,
    first_outside: Option<String>,
    refusals: Vec<String>,
}

impl Tally {
    fn count(&mut self, result: &QueryResult, search: &Search) {
        self.refusals.extend(result.refusal.clone());
        if result.round.as_ref().is_some_and(|round| round.number != 1) {
            return;
        }
        let length = result.query.residues.len();
        self.queries += 1;
        self.too_short += usize::from(search.choice.neglects(length));
        let options = search.plan.options();
        self.short_without_hits +=
            usize::from(result.hits.is_empty() && is_short(options.program(), length));
        let (limit, lists) = (
            options.max_subjects,
            result.hits.iter().map(|hit| hit.hsps.iter()),
        );
        let could_be_more = (limit as u64) < search.database.sequence_count();
        self.cut_lists +=
            usize::from(could_be_more && loci::is_full(options, limit, length, lists));
        if length > 0 && options.query_range(length).is_empty() {
            self.outside_window += 1;
            self.first_outside
                .get_or_insert_with(|| result.query.id().into());
        }
    }

    fn warn(&self, watch: &Watch) {
        if let Some(id) = &self.first_outside {
            let (count, all) = (self.outside_window, self.queries);
            watch.warn(format_args!(
                "-query_loc starts past the end of {count} of the {all} queries, first of '{id}'; \
                 they were not searched"
            ));
        }
        if let count @ 1.. = self.too_short {
            watch.warn(format_args!(
                "{count} of the queries may be too short for settings that suit the others: \
                 search with the short ones alone, and more may be found"
            ));
        }
    }
}
