//! The rounds of PSI-BLAST. Each searches with scores made from the hits of the one before, and a
//! whole batch of queries shares each pass over the database.

use super::query::{ProfileQuery, pssm_of};
use super::stacking::{Trimmer, row_of};
use crate::hsp::{Hit, QueryResult, Round};
use crate::patterns::of_first_occurrence;
use crate::pipeline::Search;
use crate::rank::filter;
use crate::tuning;
use karlin_core::{Record, Result};
use karlin_stats::pssm::{PssmMaker, Recipe, StackedAlignment};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::time::Instant;

/// How rounds follow each other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rounds {
    /// 0 goes on until no new subject is included.
    pub most: usize,
    /// Alignments with an E-value below this go into the next round's scores.
    pub inclusion: f64,
    pub recipe: Recipe,
    /// Hand over the scores that each round searched with; and those made from the last one too.
    pub keep_scores: bool,
    pub keep_last_scores: bool,
}

impl Rounds {
    /// A result with only the alignments that are significant enough to go into scores.
    pub fn included(&self, result: &QueryResult) -> QueryResult {
        let mut result = result.clone();
        result.hits = of_first_occurrence(&result.hits).into_owned();
        result.hits.retain_mut(|hit| {
            hit.hsps.retain(|hsp| hsp.evalue < self.inclusion);
            !hit.hsps.is_empty()
        });
        result
    }

    fn makes_scores(&self) -> bool {
        self.most != 1 || self.keep_last_scores
    }
}

/// All that came of one query.
#[derive(Debug, Default)]
pub struct History {
    pub rounds: Vec<QueryResult>,
    /// The scores that [`Rounds`] asked for, oldest first.
    pub scores: Vec<ProfileQuery>,
}

/// A query on its way through the rounds.
struct QueryRounds {
    number: usize,
    record: Record,
    profile: Option<ProfileQuery>,
    included: Vec<u32>,
    /// In a sensitive task, the stretches of each subject that have been included.
    stretches: FxHashMap<u32, Vec<Range<usize>>>,
    is_over: bool,
    history: History,
}

impl QueryRounds {
    fn new(number: usize, record: Record, profile: Option<ProfileQuery>) -> Self {
        Self {
            number,
            record,
            profile,
            included: Vec::new(),
            stretches: FxHashMap::default(),
            is_over: false,
            history: History::default(),
        }
    }
}

impl Search<'_> {
    /// One search with position-specific scores.
    pub fn run_profile(&self, query: &ProfileQuery) -> Result<QueryResult> {
        let mut results = self.search(
            self.plan,
            vec![query.record()],
            &[],
            &[&query.pssm],
            Instant::now(),
        )?;
        Ok(results.remove(0))
    }

    /// The rounds of a search that starts from position-specific scores.
    pub fn run_rounds_from(&self, query: ProfileQuery, rounds: &Rounds) -> Result<History> {
        let mut batch = [QueryRounds::new(1, query.record(), Some(query))];
        self.iterate(&mut batch, rounds)?;
        Ok(std::mem::take(&mut batch[0].history))
    }

    /// The rounds of each query, handed to `sink` in the order of the queries. A whole batch of
    /// queries shares each pass over the database.
    pub fn run_rounds(
        &self,
        queries: impl Iterator<Item = Result<Record>>,
        rounds: &Rounds,
        sink: impl FnMut(History) -> Result<()>,
    ) -> Result<()> {
        self.run_rounds_of(queries.map(|record| Ok((record?, None))), rounds, sink)
    }

    /// The same for queries that all come with the scores of their first round, or all without.
    pub(super) fn run_rounds_of(
        &self,
        queries: impl Iterator<Item = Result<(Record, Option<ProfileQuery>)>>,
        rounds: &Rounds,
        mut sink: impl FnMut(History) -> Result<()>,
    ) -> Result<()> {
        /// Searches that run until they converge seldom take more.
        const USUAL_ROUNDS: usize = 10;
        let query = |(start, number): (Result<_>, _)| {
            start.map(|(record, profile)| QueryRounds::new(number, record, profile))
        };
        let mut queries = queries.fuse().zip(1..).map(query);
        // Every round of a batch is in memory until its last query is done.
        let held = if rounds.most == 0 {
            USUAL_ROUNDS
        } else {
            rounds.most.min(USUAL_ROUNDS)
        };
        let included = (self.scope.database.sequence_count() as usize).min(tuning::MOST_INCLUDED);
        let included = if rounds.makes_scores() { included } else { 0 };
        let size = self.batch_size(
            self.most_subjects().saturating_mul(held).max(included),
            true,
        );
        loop {
            let mut batch = size.take(&mut queries, |query| query.record.residues.len())?;
            if batch.is_empty() {
                return Ok(());
            }
            self.iterate(&mut batch, rounds)?;
            batch
                .into_iter()
                .try_for_each(|query| sink(query.history))?;
        }
    }

    fn iterate(&self, batch: &mut [QueryRounds], rounds: &Rounds) -> Result<()> {
        /// Hits can come and go in a cycle, which would never converge.
        const ENDLESS: usize = 100;
        let maker = self.plan.pssm_maker();
        let last = if rounds.most == 0 {
            ENDLESS
        } else {
            rounds.most
        };
        // The scores are made from a longer list than the one that is reported.
        let mut plan = self.plan.clone();
        if rounds.makes_scores() {
            plan.options.max_subjects = plan.options.max_subjects.max(tuning::MOST_INCLUDED);
            plan.options.top_percent = None;
        }
        for number in 1..=last {
            let going: Vec<_> = batch.iter_mut().filter(|query| !query.is_over).collect();
            if going.is_empty() {
                break;
            }
            let records = going.iter().map(|query| query.record.clone()).collect();
            let pssms: Vec<_> = going
                .iter()
                .filter_map(|query| Some(&query.profile.as_ref()?.pssm))
                .collect();
            let results = self.search(&plan, records, &[], &pssms, Instant::now())?;
            let conclude =
                |(query, result)| self.conclude(query, result, &maker, rounds, number == last);
            going.into_par_iter().zip(results).try_for_each(conclude)?;
        }
        Ok(())
    }

    /// Files a round's result, and makes the next round's scores.
    fn conclude(
        &self,
        query: &mut QueryRounds,
        mut result: QueryResult,
        maker: &PssmMaker,
        rounds: &Rounds,
        is_last: bool,
    ) -> Result<()> {
        let is_included = |hit: &&Hit| hit.hsps.iter().any(|hsp| hsp.evalue < rounds.inclusion);
        let hits = of_first_occurrence(&result.hits);
        let mut included: Vec<u32> = hits.iter().filter(is_included).map(|hit| hit.oid).collect();
        included.sort_unstable();
        let (number, has_hits) = (query.history.rounds.len() + 1, !result.hits.is_empty());
        let is_old = |oid: &u32| query.included.binary_search(oid).is_ok();
        let converged = number > 1 && has_hits && included.iter().all(is_old);
        query.is_over = is_last || converged || !has_hits;
        let stack = (has_hits && (!query.is_over || rounds.keep_last_scores))
            .then(|| self.stack(query, &hits, maker, rounds.inclusion));
        let searched = query.profile.take().filter(|_| rounds.keep_scores);
        query.history.scores.extend(searched);

        if let Some(stack) = stack.transpose()? {
            // A query whose family gives scores without statistics ends with this round.
            let recipe = Recipe {
                ignore_query: false,
                ..rounds.recipe
            };
            let made = pssm_of(self.plan, maker, stack, recipe).ok();
            query.profile = made.map(|(pssm, bases)| {
                let bases = if rounds.keep_scores {
                    bases
                } else {
                    Vec::new()
                };
                ProfileQuery {
                    title: query.record.title.clone(),
                    ids: Vec::new(),
                    pssm,
                    bases,
                }
            });
            if query.is_over {
                query.history.scores.extend(query.profile.take());
            }
            query.is_over |= query.profile.is_none();
        }
        let included_before = std::mem::replace(&mut query.included, included);
        result.round = Some(Round {
            query: query.number,
            number,
            included_before,
            converged,
            has_next: !query.is_over,
        });
        let length = query.record.residues.len();
        filter::keep_best(&self.plan.options, length, &mut result.hits);
        result.hits.shrink_to_fit();
        query.history.rounds.push(result);
        Ok(())
    }

    /// The alignments below `inclusion`, laid over their query.
    fn stack(
        &self,
        query: &mut QueryRounds,
        hits: &[Hit],
        maker: &PssmMaker,
        inclusion: f64,
    ) -> Result<StackedAlignment> {
        let mut stack = StackedAlignment::new(query.record.residues.clone());
        let (plan, mut of_query) = (self.plan, None);
        let searched = match &query.profile {
            _ if !plan.options.task.is_sensitive() => None,
            Some(profile) => Some(&profile.pssm),
            None => match pssm_of(plan, maker, stack.clone(), Recipe::default()) {
                Ok((pssm, _)) => Some(&*of_query.insert(pssm)),
                Err(_) => None,
            },
        };
        let trimmer = searched.map(|pssm| Trimmer {
            rows: &pssm.rows,
            gaps: plan.gaps,
            lambda: plan.scheme.ideal.lambda,
        });
        for hit in hits {
            let hsps = Vec::from_iter(hit.hsps.iter().filter(|hsp| hsp.evalue < inclusion));
            if !hsps.is_empty() {
                let sides = (stack.query.len(), self.scope.database.protein(hit.oid)?);
                let kept = query.stretches.entry(hit.oid).or_default();
                stack
                    .rows
                    .push(row_of(&hsps, sides, trimmer.as_ref(), kept));
                (self.scope.budget).release(self.scope.database, hit.oid..hit.oid + 1);
            }
        }
        Ok(stack)
    }
}
