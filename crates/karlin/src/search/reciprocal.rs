//! Reciprocal best hits, from one search. Each pair gets one score, which ranks it both among the
//! subjects of its query and among the queries of its subject.
//!
//! The path of two proteins depends on which is the query. So where several pairs come close to the
//! best, their optimal scores decide.

use karlin_align::Column;
use karlin_align::optimal::{Aligner, Mode, Problem};
use karlin_core::scoring::Profile;
use karlin_core::{Result, simd};
use karlin_db::Database;
use karlin_search::{Hit, Plan, Program, QueryResult};
use rayon::prelude::*;
use std::collections::{HashMap, HashSet};

/// Pairs of proteins within this share of the best score are aligned again.
const MARGIN: f64 = 0.2;
/// A pair with more cells than this keeps the score of its path. Titin would take a second.
const MOST_CELLS: usize = 25_000_000;

/// The index of a query, and the OID of a subject.
type Pair = (usize, u32);

/// The pairs of one sequence that are close to its best, with their scores.
#[derive(Default)]
struct Leaders {
    pairs: Vec<(Pair, f64)>,
    /// The least score that is close.
    floor: Option<f64>,
}

impl Leaders {
    fn admit(&self, score: f64) -> bool {
        self.floor.is_none_or(|floor| score >= floor)
    }

    fn add(&mut self, pair: Pair, score: f64, margin: f64) {
        let floor = score - margin * score.abs();
        if self.floor.is_none_or(|old| floor > old) {
            self.floor = Some(floor);
            self.pairs.retain(|one| one.1 >= floor);
        }
        if self.admit(score) {
            self.pairs.push((pair, score));
        }
    }

    /// Those that tie for the best, by their `optimal` scores where they have any.
    fn best(&self, optimal: &HashMap<Pair, f64>) -> impl Iterator<Item = Pair> {
        let score = |(pair, score): &(Pair, f64)| *optimal.get(pair).unwrap_or(score);
        let best = self.pairs.iter().map(score).fold(f64::MIN, f64::max);
        (self.pairs.iter()).filter_map(move |one| (score(one) == best).then_some(one.0))
    }
}

/// Gathers the results of a search that reports every subject, each with its best HSP alone.
pub(super) struct Pairs<'a> {
    plan: &'a Plan,
    database: &'a Database,
    /// Each query with only its leading subjects.
    results: Vec<QueryResult>,
    of_query: Vec<Leaders>,
    of_subject: HashMap<u32, Leaders>,
}

impl<'a> Pairs<'a> {
    pub fn new(plan: &'a Plan, database: &'a Database) -> Self {
        Self {
            plan,
            database,
            results: Vec::new(),
            of_query: Vec::new(),
            of_subject: HashMap::new(),
        }
    }

    fn realigns(&self) -> bool {
        self.plan.options().program() == Program::Blastp && self.plan.options().gapped
    }

    pub fn add(&mut self, mut result: QueryResult) -> Result<()> {
        let margin = if self.realigns() { MARGIN } else { 0.0 };
        let (mut leaders, mut scored) = (Leaders::default(), Vec::new());
        for hit in std::mem::take(&mut result.hits) {
            let (pair, score) = (
                (self.results.len(), hit.oid),
                self.score(&result.query.residues, &hit)?,
            );
            leaders.add(pair, score, margin);
            self.of_subject
                .entry(hit.oid)
                .or_default()
                .add(pair, score, margin);
            scored.push((hit, score));
        }
        let leading = scored.into_iter().filter(|one| leaders.admit(one.1));
        result.hits.extend(leading.map(|one| one.0));
        self.results.push(result);
        self.of_query.push(leaders);
        Ok(())
    }

    /// Every query in turn, with its best subjects that have no better query.
    pub fn finish(mut self) -> Result<Vec<QueryResult>> {
        let optimal = self.optimal_scores()?;
        let best = |leaders| Leaders::best(leaders, &optimal);
        let of_queries: HashSet<_> = self.of_query.iter().flat_map(best).collect();
        let of_subjects = self.of_subject.values().flat_map(best);
        let mutual: HashSet<_> = of_subjects
            .filter(|pair| of_queries.contains(pair))
            .collect();
        for (query, result) in self.results.iter_mut().enumerate() {
            result.hits.retain(|hit| mutual.contains(&(query, hit.oid)));
        }
        Ok(self.results)
    }

    /// The scores of the pairs that lead both ways and have rivals, and those of their rivals.
    fn optimal_scores(&self) -> Result<HashMap<Pair, f64>> {
        let leads_both = |&((query, oid), score): &(Pair, f64)| {
            self.of_query[query].admit(score) && self.of_subject[&oid].admit(score)
        };
        let contested: HashMap<Pair, f64> = (self.of_query.iter().chain(self.of_subject.values()))
            .filter(|one| {
                self.realigns() && one.pairs.len() > 1 && one.pairs.iter().any(leads_both)
            })
            .flat_map(|one| one.pairs.iter().copied())
            .collect();
        let level = simd::chosen()?;
        let realign = |aligner: &mut Aligner, (pair, of_path): (Pair, f64)| {
            Ok((
                pair,
                self.optimal_score(aligner, pair)?
                    .map_or(of_path, f64::from),
            ))
        };
        contested
            .into_par_iter()
            .map_init(|| Aligner::new(level), realign)
            .collect()
    }

    fn optimal_score(&self, aligner: &mut Aligner, (query, oid): Pair) -> Result<Option<i32>> {
        let options = self.plan.options();
        let (query, subject) = (
            &self.results[query].query.residues,
            self.database.protein(oid)?,
        );
        let query = &query[options.query_range(query.len())];
        let subject = match &options.subject_window {
            Some(window) => &subject[window.start..window.end.min(subject.len())],
            None => subject,
        };
        let problem = Problem {
            profile: Profile::of_sequence(query, self.plan.matrix()),
            subject,
            mode: Mode::Local,
            gaps: self.plan.gaps(),
        };
        let is_small = query.len().saturating_mul(subject.len()) <= MOST_CELLS;
        is_small.then(|| aligner.score(&problem)).transpose()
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
