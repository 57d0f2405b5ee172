//! Searches with profile HMMs on either side.
//!
//! The engine takes models only as queries. Where they are the subjects, each batch of queries
//! becomes a database, all the models search that, and the sides of their HSPs are exchanged.

use super::Search;
use crate::hsp::{Hit, Hsp, QueryResult, QueryStatistics};
use crate::plan::options::{Finder, Options, Strand};
use crate::plan::task::Task;
use crate::plan::{Exchanged, Plan};
use crate::prepare::cutoffs::Totals;
use crate::rank::{filter, gathering};
use karlin_core::alphabet::{CODES, protein::STANDARD};
use karlin_core::input::{Hmm, Transitions};
use karlin_core::{Error, Record, Result};
use karlin_db::Database;
use rayon::prelude::*;
use std::time::Instant;

/// The letters of a short protein and of a usual one.
const SHORT_PROTEIN: u64 = 100;
const USUAL_PROTEIN: u64 = 350;

/// A model that is a subject. All of those stay in memory, so it takes a third of the room of an [`Hmm`].
pub struct StoredHmm {
    /// The model without its nodes.
    header: Hmm,
    nodes: Box<[([f32; STANDARD.len()], [f32; 7])]>,
}

impl StoredHmm {
    /// With the record that stands for it in a database.
    pub fn new(mut hmm: Hmm) -> (Self, Record) {
        let record = consensus(&hmm);
        let narrow = |(emissions, steps): ([f64; CODES], Transitions)| {
            let emissions = STANDARD.map(|code| emissions[usize::from(code)] as f32);
            (emissions, steps.map(|chance| chance as f32))
        };
        let nodes = std::mem::take(&mut hmm.nodes).into_iter().map(narrow);
        let nodes = nodes.collect();
        (Self { header: hmm, nodes }, record)
    }

    pub fn accession(&self) -> Option<&str> {
        self.header.accession.as_deref()
    }

    fn model(&self) -> Hmm {
        let widen = |(chances, steps): &([f32; STANDARD.len()], [f32; 7])| {
            let mut emissions = [0.0; CODES];
            for (code, &chance) in STANDARD.into_iter().zip(chances) {
                emissions[usize::from(code)] = chance.into();
            }
            (emissions, steps.map(f64::from))
        };
        Hmm {
            nodes: self.nodes.iter().map(widen).collect(),
            ..self.header.clone()
        }
    }
}

impl Options {
    /// Refuses what a search cannot do whose subjects are these models.
    pub fn check_against_hmms(&self, hmms: &[StoredHmm]) -> Result<()> {
        let refused = [
            ("-query_loc", self.query_window.is_some()),
            ("-subject_loc", self.subject_window.is_some()),
            ("-seg", self.seg.is_some()),
            ("-lcase_masking", self.lower_case_masking),
            ("-dbsize", self.database_size.is_some()),
            ("any search but a hybrid one", self.finder != Finder::Hybrid),
        ];
        if let Some((what, _)) = refused.iter().find(|(_, is_given)| *is_given) {
            return Err(Error::input(format!(
                "{what} cannot be used with profile HMMs as the target"
            )));
        }
        let mut needing = hmms.iter().filter(|_| self.gathering);
        needing.try_for_each(|hmm| gathering::of(&hmm.header).map(drop))
    }

    /// The options with the sides exchanged, and without the filters that compare a query's HSPs.
    fn exchanged(&self, models: u64) -> Self {
        let task = match self.program().translates_query() {
            true => Task::Tblastn,
            false => Task::Blastp,
        };
        Self {
            task,
            strand: Strand::Both,
            subject_genetic_code: self.query_genetic_code,
            // No cutoff may follow from the size of a batch.
            database_size: Some(models * USUAL_PROTEIN * task.program().subject_step()),
            min_query_coverage: self.min_subject_coverage,
            min_subject_coverage: 0.0,
            max_subjects: usize::MAX,
            long_query: None,
            max_hsps: None,
            top_percent: None,
            culling_limit: None,
            best_hit: None,
            subject_best_hit: false,
            domain_overlap: None,
            ..self.clone()
        }
    }
}

/// The likeliest letters of an HMM stand for it in a report.
fn consensus(hmm: &Hmm) -> Record {
    Record::new(&hmm.title, hmm.consensus())
}

fn exchanged(hsp: Hsp) -> Hsp {
    Hsp {
        query: hsp.subject,
        subject: hsp.query,
        path: hsp.path.exchanged(),
        ..hsp
    }
}

impl Search<'_> {
    /// Searches with a batch of models. Under `-cut_ga`, each gets an E-value limit that lets all
    /// through that can reach its thresholds.
    pub(super) fn search_hmms(&self, hmms: &[Hmm], start: Instant) -> Result<Vec<QueryResult>> {
        let search = |plan: &Plan, hmms: &[Hmm], start| {
            self.search(plan, hmms.iter().map(consensus).collect(), hmms, &[], start)
        };
        if !self.plan.options.gathering {
            return search(self.plan, hmms, start);
        }
        let chance = |hmm| gathering::of(hmm).map(gathering::largest_chance);
        let chances = hmms.iter().map(chance).collect::<Result<Vec<_>>>()?;
        let totals = Totals::new(self.plan, self.scope.database);
        let (mut plan, mut results) = (self.plan.clone(), Vec::new());
        for run in chances.chunk_by(|one, next| one == next) {
            plan.options.evalue = run[0] * totals.comparisons(&plan, SHORT_PROTEIN).max(1.0);
            let alike = &hmms[results.len()..][..run.len()];
            results.extend(search(&plan, alike, Instant::now())?);
        }
        Ok(results)
    }

    /// As [`Self::run`], where the database holds the records of `hmms`. An E-value is that of one
    /// query against all the models.
    pub fn run_against_hmms(
        &self,
        hmms: &[StoredHmm],
        queries: impl Iterator<Item = Result<Record>>,
        mut sink: impl FnMut(QueryResult) -> Result<()>,
    ) -> Result<()> {
        let options = &self.plan.options;
        options.check_against_hmms(hmms)?;
        let count = hmms.len() as u32;
        let oids = self.scope.shard.map_or(0..count, |shard| shard.oids(count));
        let own = &hmms[oids.start as usize..oids.end as usize];
        let mut plan = Plan::new(options.exchanged(count.into()))?.on_level(self.plan.level);
        plan.exchanged = Some(Exchanged {
            models: count.into(),
            positions: own.iter().map(|hmm| hmm.nodes.len() as u64).sum(),
        });
        let size = self.scope.budget.batch_against_hmms(options, own.len());
        let mut queries = queries.fuse();
        loop {
            let records = size.take(&mut queries, |record| record.residues.len())?;
            if records.is_empty() {
                return Ok(());
            }
            let lists = self.hits_of_hmms(&plan, own, oids.start, &records)?;
            let mut batch = records.into_iter().zip(lists).peekable();
            // The statistics of a query take much more memory than its letters.
            while batch.peek().is_some() {
                let part: Vec<_> = batch.by_ref().take(1024).collect();
                let result = |(query, hits)| self.result_against_hmms(query, hits);
                let results: Vec<_> = part.into_par_iter().map(result).collect();
                results.into_iter().try_for_each(&mut sink)?;
            }
        }
    }

    /// The hits of each record, in no order. The first of `hmms` has the OID `first`.
    fn hits_of_hmms(
        &self,
        plan: &Plan,
        hmms: &[StoredHmm],
        first: u32,
        records: &[Record],
    ) -> Result<Vec<Vec<Hit>>> {
        let letters = |record: &Record| Ok(Record::new("", record.residues.clone()));
        let molecule = plan.program.subject_molecule();
        let database = Database::from_records(molecule, "", records.iter().map(letters), false)?;
        let mut search = Search::new(plan, &database)?;
        (search.scope.budget, search.scope.progress) = (self.scope.budget, self.scope.progress);
        let (mut lists, mut oid) = (vec![Vec::new(); records.len()], first);
        let is_searched = |hsp: &Hsp| match self.plan.options.strand {
            Strand::Both => true,
            strand => hsp.query.frame.is_reverse() == (strand == Strand::Minus),
        };
        search.run_hmms(hmms.iter().map(|hmm| Ok(hmm.model())), |result| {
            for hit in result.hits {
                let hsps = hit.hsps.into_iter().map(exchanged).filter(is_searched);
                let hsps = hsps.collect();
                lists[hit.oid as usize].push(Hit { oid, hsps });
            }
            oid += 1;
            Ok(())
        })?;
        self.scope.stages.absorb(search.stages());
        Ok(lists)
    }

    fn result_against_hmms(&self, query: Record, mut hits: Vec<Hit>) -> QueryResult {
        let (options, length) = (&self.plan.options, query.residues.len());
        for hit in &mut hits {
            filter::within_subject(options, length, &mut hit.hsps);
        }
        hits.retain(|hit| !hit.hsps.is_empty());
        match self.scope.shard {
            Some(_) => hits.sort_by(filter::subject_order),
            None => filter::across_subjects(options, length, &mut hits),
        }
        // Each model has Gumbel parameters of its own, so the query has only those without gaps.
        let statistics = QueryStatistics {
            ungapped: self.statistics(vec![query.clone()])[0].ungapped,
            ..QueryStatistics::default()
        };
        QueryResult {
            query,
            accession: None,
            masks: Vec::new(),
            statistics,
            hits,
            round: None,
            candidates: Vec::new(),
            refusal: None,
        }
    }
}
