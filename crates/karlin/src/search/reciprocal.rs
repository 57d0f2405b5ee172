//! Reciprocal best hits, from one search. Each pair gets one score, which ranks it both among the
//! subjects of its query and among the queries of its subject.

use karlin_align::Column;
use karlin_core::Result;
use karlin_db::Database;
use karlin_search::{Hit, Plan, Program, QueryResult};
use std::collections::HashMap;

/// Gathers the results of a search that reports every subject, each with its best HSP alone.
pub(super) struct Pairs<'a> {
    plan: &'a Plan,
    database: &'a Database,
    /// Each query with only its best subjects, and their score.
    results: Vec<(QueryResult, f64)>,
    /// The highest score that any query has with a subject, by its OID.
    best_of_subject: HashMap<u32, f64>,
}

impl<'a> Pairs<'a> {
    pub fn new(plan: &'a Plan, database: &'a Database) -> Self {
        Self {
            plan,
            database,
            results: Vec::new(),
            best_of_subject: HashMap::new(),
        }
    }

    pub fn add(&mut self, mut result: QueryResult) -> Result<()> {
        let mut best = f64::MIN;
        for hit in std::mem::take(&mut result.hits) {
            let score = self.score(&result.query.residues, &hit)?;
            let of_subject = self.best_of_subject.entry(hit.oid).or_insert(score);
            *of_subject = of_subject.max(score);
            if score > best {
                best = score;
                result.hits.clear();
            }
            result.hits.extend((score == best).then_some(hit));
        }
        self.results.push((result, best));
        Ok(())
    }

    /// Every query in turn, with the subjects that have no better query.
    pub fn finish(self) -> impl Iterator<Item = QueryResult> {
        self.results.into_iter().map(move |(mut result, score)| {
            (result.hits).retain(|hit| self.best_of_subject[&hit.oid] == score);
            result
        })
    }

    /// Two proteins are scored by the plain matrix. A score that is adjusted for composition depends
    /// on which of them is the query, by more than near-identical paralogs differ.
    fn score(&self, query: &[u8], hit: &Hit) -> Result<f64> {
        let hsp = &hit.hsps[0];
        if self.plan.options().program() != Program::Blastp {
            return Ok(hsp.bits);
        }
        let (rows, gaps) = (&self.plan.matrix().rows, self.plan.gaps());
        let (query, subject) = (
            &query[hsp.query.range()],
            &self.database.protein(hit.oid)?[hsp.subject.range()],
        );
        let mut score = 0;
        for (on_query, on_subject, length) in hsp.path.pieces() {
            for (&one, &other) in query[on_query..][..length]
                .iter()
                .zip(&subject[on_subject..])
            {
                score += i32::from(rows[usize::from(one)][usize::from(other)]);
            }
        }
        let runs = hsp
            .path
            .runs()
            .iter()
            .filter(|run| run.column != Column::Pair);
        let cost: i32 = runs
            .map(|run| gaps.open + gaps.extend * run.length as i32)
            .sum();
        Ok((score - cost).into())
    }
}
