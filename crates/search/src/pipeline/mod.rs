//! The way of a query through the stages. Queries are read in batches, each batch makes one pass
//! over the database, and its ranked hits go to a sink in the order of the queries.

pub mod bound;
pub mod finish;
pub mod hmms;
pub mod pass;

use crate::domains::DomainSearch;
use crate::exhaustive::exact::ExactSearch;
use crate::exhaustive::hybrid::HybridSearch;
use crate::extend::dna::DnaExtension;
use crate::extend::protein::ProteinExtension;
use crate::extend::protein::frameshifts::FrameshiftExtension;
use crate::extend::protein::rapid::RapidExtension;
use crate::hsp::{QueryResult, QueryStatistics};
use crate::patterns::PatternSearch;
use crate::plan::Plan;
use crate::plan::budget::{BatchSize, Budget, FULL_LIST};
use crate::plan::engine::Engine;
use crate::plan::options::Finder;
use crate::plan::shard::Shard;
use crate::prepare::batch::Batch;
use crate::prepare::cutoffs::Totals;
use crate::rank::candidates::keep_candidates;
use crate::rank::shortlist::Shortlist;
use crate::rank::{filter, gathering, loci};
use crate::runtime::progress::Progress;
use crate::runtime::stages::{Stage, Stages};
use crate::seed::seeder_for;
use karlin_core::input::Hmm;
use karlin_core::{Error, Molecule, Record, Result};
use karlin_db::Database;
use karlin_stats::pssm::Pssm;
use pass::{Pass, Scope};
use rayon::prelude::*;
use std::time::Instant;

/// Runs a plan against a database.
pub struct Search<'a> {
    pub(crate) plan: &'a Plan,
    pub(crate) scope: Scope<'a>,
}

impl<'a> Search<'a> {
    pub fn new(plan: &'a Plan, database: &'a Database) -> Result<Self> {
        if database.molecule() != plan.program.subject_molecule() {
            let needed = match plan.program.subject_molecule() {
                Molecule::Protein => "protein",
                Molecule::Dna => "nucleotide",
            };
            let message = format!("{} needs a {needed} database", plan.program.name());
            return Err(Error::database(message));
        }
        plan.check_profiles(database)?;
        let windowed = plan.options.subject_window.is_some() && database.sequence_count() > 0;
        if windowed && Totals::new(plan, database).stored_letters == 0 {
            return Err(Error::input(
                "-subject_loc starts past the end of every subject",
            ));
        }
        plan.read_window_masker()?;
        let scope = Scope {
            database,
            stages: Stages::default(),
            progress: None,
            shard: None,
            budget: Budget::UNLIMITED,
        };
        Ok(Self { plan, scope })
    }

    /// Reports to `progress`, and stops when that is cancelled.
    pub fn watch(mut self, progress: &'a Progress) -> Self {
        self.scope.progress = Some(progress);
        self
    }

    /// Sizes batches and blocks to keep within about this much memory. A database of more than
    /// half of it is read piece by piece, and not kept.
    pub fn within(mut self, bytes: u64) -> Self {
        self.scope.budget = Budget::new(bytes, self.scope.database.mapped_bytes());
        self
    }

    /// Whether the database is read piece by piece, so that a report should release it too.
    pub fn is_streamed(&self) -> bool {
        self.scope.budget.is_streamed
    }

    /// Searches only part of the database, with the statistics of the whole. Each query's hits
    /// from all shards, put through [`filter::across_subjects`], are those of one search.
    pub fn only(mut self, shard: Option<Shard>) -> Self {
        self.scope.shard = shard;
        self
    }

    /// Searches with each query and hands the results to `sink` in the order of the queries.
    /// The work runs on the current rayon pool.
    pub fn run(
        &self,
        queries: impl Iterator<Item = Result<Record>>,
        mut sink: impl FnMut(QueryResult) -> Result<()>,
    ) -> Result<()> {
        let mut queries = queries.fuse();
        let mut alignments_per_query = self.most_subjects();
        loop {
            let start = Instant::now();
            let size = self.batch_size(alignments_per_query, false);
            let records = size.take(&mut queries, |record| record.residues.len())?;
            if records.is_empty() {
                return Ok(());
            }
            let (count, mut total) = (records.len(), 0);
            for result in self.search(self.plan, records, &[], &[], start)? {
                let start = Instant::now();
                let alignments = result.hits.iter().map(|hit| hit.hsps.len()).sum();
                sink(result)?;
                self.scope.stages.add(Stage::Report, start, 1, alignments);
                total += alignments;
            }
            alignments_per_query = total / count;
        }
    }

    /// As [`Self::run`] with profile HMMs, for a plan whose finder is [`Finder::Hybrid`]. Each
    /// result's query is the model's consensus.
    pub fn run_hmms(
        &self,
        hmms: impl Iterator<Item = Result<Hmm>>,
        mut sink: impl FnMut(QueryResult) -> Result<()>,
    ) -> Result<()> {
        let (mut hmms, size) = (hmms.fuse(), self.batch_size(self.most_subjects(), true));
        let options = &self.plan.options;
        let is_whole =
            options.query_window.is_none() && options.seg.is_none() && !options.lower_case_masking;
        if options.finder != Finder::Hybrid || !is_whole {
            return Err(Error::input(
                "-in_hmm takes whole models in a hybrid search, so not -query_loc, -seg or -lcase_masking",
            ));
        }
        loop {
            let start = Instant::now();
            let batch = size.take(&mut hmms, |hmm| hmm.nodes.len())?;
            if batch.is_empty() {
                return Ok(());
            }
            let results = self.search_hmms(&batch, start)?;
            for (mut result, hmm) in results.into_iter().zip(batch) {
                result.accession = hmm.accession;
                sink(result)?;
            }
        }
    }

    /// The statistics that a search would give these queries.
    pub fn statistics(&self, queries: Vec<Record>) -> Vec<QueryStatistics> {
        let totals = Totals::new(self.plan, self.scope.database);
        let batch = Batch::new(self.plan, totals, queries);
        Vec::from_iter((0..batch.queries.len()).map(|query| batch.statistics(query)))
    }

    pub fn stages(&self) -> &Stages {
        &self.scope.stages
    }

    /// The most subjects that one query reports. `-top_percent` has no such limit, but its lists
    /// are seldom long.
    pub(crate) fn most_subjects(&self) -> usize {
        let options = &self.plan.options;
        // A pass of a rapid task is dear, and few subjects of a read are near its best.
        let most = match options.top_percent {
            Some(_) if options.task.is_rapid() => Shortlist::expected(options),
            Some(_) => FULL_LIST,
            None => usize::MAX,
        };
        (self.scope.database.sequence_count() as usize).min(options.max_subjects.min(most))
    }

    /// A batch's alignments are all in memory at once, so their expected number limits it too.
    pub(crate) fn batch_size(&self, alignments_per_query: usize, has_profiles: bool) -> BatchSize {
        self.scope.budget.batch(
            self.plan,
            self.most_subjects(),
            alignments_per_query,
            has_profiles,
        )
    }

    /// `hmms` and `pssms` each have one for every record, or none.
    pub(crate) fn search(
        &self,
        plan: &Plan,
        records: Vec<Record>,
        hmms: &[Hmm],
        pssms: &[&Pssm],
        start: Instant,
    ) -> Result<Vec<QueryResult>> {
        let mut batch = Batch::new(plan, Totals::new(plan, self.scope.database), records);
        batch.score_by_position(pssms);
        if plan.options.gathering {
            batch.gatherings = hmms.iter().map(gathering::of).collect::<Result<_>>()?;
        }
        let lists = match plan.engine.in_round(!pssms.is_empty()) {
            Engine::Protein(seeds) => {
                let (pass, seeder) = (Pass::new(&batch, &self.scope), seeder_for(seeds, &batch));
                match plan.options.frameshift {
                    Some(cost) => {
                        pass.run(&*seeder, &FrameshiftExtension::new(&batch, cost)?, start)?
                    }
                    None if plan.options.extends_once() => {
                        pass.run(&*seeder, &RapidExtension::new(&batch), start)?
                    }
                    None => pass.run(&*seeder, &ProteinExtension::new(&batch)?, start)?,
                }
            }
            Engine::Dna(seeds) => {
                let extension = DnaExtension::new(&batch);
                Pass::new(&batch, &self.scope).run(
                    &*seeder_for(seeds, &batch),
                    &extension,
                    start,
                )?
            }
            Engine::Domains => {
                let domains = DomainSearch::new(&batch, self.scope.database.profiles()?)?;
                let lists = Pass::new(&batch, &self.scope).run(&domains, &domains, start)?;
                domains.finish()?;
                lists
            }
            Engine::Pattern if self.scope.shard.is_some() => {
                return Err(Error::input(
                    "-shard: a pattern is counted in the whole database",
                ));
            }
            Engine::Pattern => PatternSearch::new(&mut batch)?.run(&self.scope, start)?,
            Engine::Exact => {
                let exact = ExactSearch::new(&batch)?;
                Pass::new(&batch, &self.scope).run(&exact, &exact, start)?
            }
            Engine::Hybrid => {
                let hybrid = HybridSearch::new(&mut batch, hmms, pssms)?;
                Pass::new(hybrid.batch, &self.scope).run(&hybrid, &hybrid, start)?
            }
        };

        let start = Instant::now();
        let found = lists.iter().map(|list| list.hits.len()).sum();
        let statistics: Vec<_> = (0..lists.len())
            .map(|query| batch.statistics(query))
            .collect();
        let options = &plan.options;
        let each = (batch.queries, lists, statistics).into_par_iter();
        let results: Vec<_> = each
            .map(|(query, list, statistics)| {
                let (refusal, length) = (query.refusal.into_inner(), query.record.residues.len());
                let Shortlist {
                    mut hits,
                    mut candidates,
                    ..
                } = if refusal.is_none() {
                    list
                } else {
                    Shortlist::default()
                };
                let by_range = options.culls_by_range(length);
                let filters_at_merge =
                    self.scope.shard.is_some() && (options.needs_all_subjects() || by_range);
                if !(filters_at_merge && options.subjects_compete()) {
                    keep_candidates(options, length, &mut candidates, &mut hits);
                }
                if filters_at_merge && by_range && options.prunes_by_range() {
                    loci::prune(options, length, &mut hits);
                }
                if filters_at_merge {
                    hits.sort_by(filter::subject_order);
                } else {
                    filter::across_subjects(options, length, &mut hits);
                    candidates = Vec::new();
                }
                QueryResult {
                    query: query.record,
                    accession: None,
                    masks: query.masks,
                    statistics,
                    hits,
                    round: None,
                    candidates,
                    refusal,
                }
            })
            .collect();
        let kept = results.iter().map(|result| result.hits.len()).sum();
        self.scope.stages.add(Stage::Rank, start, found, kept);
        Ok(results)
    }
}
