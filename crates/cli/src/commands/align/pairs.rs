//! Aligns each query to every subject, on all threads.

use super::Mode;
use super::judge::{Judge, Significance};
use crate::flags::Chosen;
use karlin_align::hybrid::Model;
use karlin_align::optimal::{self, Aligner, Alignment, FullTable, Problem, Subjects};
use karlin_align::pair_hmm::Posteriors;
use karlin_core::scoring::{FORBIDDEN, GapCosts, Profile};
use karlin_core::simd::{self, Level};
use karlin_core::{Error, Record, Result};
use rayon::prelude::*;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

const LONGEST_FOR_MATRIX: usize = 200;
const LONGEST_FOR_TIES: usize = 2000;
pub const MOST_TIES: usize = 100;

/// The subjects that share vectors, and the pairs that threads share before any is written.
const GROUP: usize = 2048;
const BATCH_PAIRS: usize = 16_384;
const BATCH_LETTERS: usize = 1 << 24;

#[derive(Clone, Copy)]
pub struct Wanted {
    pub path: bool,
    pub posterior: bool,
    pub matrix: bool,
    pub ties: bool,
}

#[derive(Default)]
pub struct Outcome {
    /// In hybrid mode, that of the best path up to the peak.
    pub score: i32,
    /// In nats.
    pub hybrid_score: Option<f64>,
    pub significance: Option<Significance>,
    pub alignment: Option<Alignment>,
    pub posteriors: Option<Posteriors>,
    pub matrix: Option<Vec<Vec<i32>>>,
    /// One more than [`MOST_TIES`] means that there are more.
    pub ties: Option<Vec<Alignment>>,
}

pub struct Pairs<'a> {
    chosen: &'a Chosen,
    mode: Mode,
    ungapped: bool,
    /// The highest score of a pair of letters, less the lowest.
    spread: i32,
    wanted: Wanted,
    judge: &'a Judge,
    subjects: &'a [Record],
    /// Where only local scores are wanted, the subjects laid side by side.
    groups: Option<Vec<Subjects<'a>>>,
    level: Level,
    idle_aligners: Mutex<Vec<Aligner>>,
    /// The pairs of letters in all the problems that are solved.
    cells: Arc<AtomicU64>,
}

fn letters(records: &[Record]) -> u64 {
    records
        .iter()
        .map(|record| record.residues.len() as u64)
        .sum()
}

impl<'a> Pairs<'a> {
    pub fn new(
        chosen: &'a Chosen,
        mode: Mode,
        ungapped: bool,
        wanted: Wanted,
        judge: &'a Judge,
        subjects: &'a [Record],
    ) -> Result<Self> {
        let level = simd::chosen()?;
        let group = |records: &'a [Record]| {
            Subjects::new(
                level,
                records.iter().map(|record| &record.residues[..]).collect(),
            )
        };
        let scores = chosen
            .matrix
            .rows
            .as_flattened()
            .iter()
            .filter(|&&score| score != FORBIDDEN);
        let (lowest, highest) = scores.fold((0, 0), |(low, high), &score| {
            (score.min(low), score.max(high))
        });
        Ok(Self {
            chosen,
            mode,
            ungapped,
            spread: i32::from(highest) - i32::from(lowest),
            wanted,
            judge,
            subjects,
            groups: (mode == Mode::Local && !wanted.path)
                .then(|| subjects.par_chunks(GROUP).map(group).collect()),
            level,
            idle_aligners: Mutex::default(),
            cells: Arc::default(),
        })
    }

    /// Tells, on any thread, how many query letters' worth of the work is done.
    pub fn query_letters(&self) -> impl Fn() -> f64 + use<> {
        let (cells, subject_letters) = (self.cells.clone(), letters(self.subjects).max(1));
        move || cells.load(Relaxed) as f64 / subject_letters as f64
    }

    fn count(&self, query: &Record, subjects: &[Record]) {
        let cells = query.residues.len() as u64 * letters(subjects);
        self.cells.fetch_add(cells, Relaxed);
    }

    /// Gives `sink` each query in turn, with an outcome for each subject.
    pub fn run(
        &self,
        queries: impl Iterator<Item = Result<Record>>,
        mut sink: impl FnMut(Record, Vec<Outcome>) -> Result<()>,
    ) -> Result<()> {
        let mut queries = queries.peekable();
        let (mut batch, mut letters) = (Vec::new(), 0);
        while let Some(query) = queries.next().transpose()? {
            letters += query.residues.len() * self.subjects.len().max(1);
            batch.push(query);
            if batch.len() * self.subjects.len() >= BATCH_PAIRS
                || letters >= BATCH_LETTERS
                || queries.peek().is_none()
            {
                let outcomes: Vec<_> = batch.par_iter().map(|query| self.outcomes(query)).collect();
                for (query, outcomes) in batch.drain(..).zip(outcomes) {
                    sink(query, outcomes?)?;
                }
                letters = 0;
            }
        }
        Ok(())
    }

    fn outcomes(&self, query: &Record) -> Result<Vec<Outcome>> {
        let profile = Profile::of_sequence(&query.residues, &self.chosen.matrix);
        let mut outcomes = Vec::with_capacity(self.subjects.len());
        if let Some(groups) = &self.groups {
            let gaps = self.gaps(query.residues.len());
            let scores = |group: &Subjects| {
                self.with_aligner(|aligner| group.local_scores(aligner, profile, gaps))
            };
            let parts = groups.par_iter().zip(self.subjects.par_chunks(GROUP));
            let parts =
                parts.map(|(group, part)| scores(group).inspect(|_| self.count(query, part)));
            for scores in parts.collect::<Vec<_>>() {
                outcomes.extend(scores?.into_iter().map(|score| Outcome {
                    score,
                    ..Outcome::default()
                }));
            }
        } else {
            let hmm = self
                .judge
                .hmm
                .as_ref()
                .filter(|_| self.mode == Mode::Hybrid);
            let hybrid = hmm.map(|hmm| Model::of_sequence(hmm, &query.residues));
            let outcome = |subject| {
                let outcome = self.outcome(query, subject, hybrid.as_ref());
                outcome.inspect(|_| self.count(query, std::slice::from_ref(subject)))
            };
            for outcome in self.subjects.par_iter().map(outcome).collect::<Vec<_>>() {
                outcomes.push(outcome?);
            }
        }
        let ungapped = self.judge.summary(&query.residues).ungapped;
        for (outcome, subject) in outcomes.iter_mut().zip(self.subjects) {
            let score = outcome.hybrid_score.unwrap_or(outcome.score.into());
            outcome.significance = self.judge.significance(
                ungapped,
                score,
                query.residues.len(),
                subject.residues.len(),
            );
        }
        Ok(outcomes)
    }

    /// Without gaps, one costs more than it could ever gain.
    fn gaps(&self, length: usize) -> GapCosts {
        let open = i32::try_from(length)
            .unwrap_or(i32::MAX)
            .saturating_mul(self.spread);
        if self.ungapped {
            GapCosts { open, extend: 1 }
        } else {
            self.chosen.gaps
        }
    }

    fn with_aligner<T>(&self, work: impl FnOnce(&mut Aligner) -> T) -> T {
        let idle = || {
            self.idle_aligners
                .lock()
                .expect("no panic while it is held")
        };
        let mut aligner = idle().pop().unwrap_or_else(|| Aligner::new(self.level));
        let result = work(&mut aligner);
        idle().push(aligner);
        result
    }

    fn outcome(&self, query: &Record, subject: &Record, hybrid: Option<&Model>) -> Result<Outcome> {
        self.check_lengths(query, subject)?;
        let (query, subject) = (&query.residues[..], &subject.residues[..]);
        let peak = hybrid.map(|model| model.peak(subject));
        let (height, width) = peak.map_or((query.len(), subject.len()), |peak| {
            (peak.query_end, peak.subject_end)
        });
        let problem = Problem {
            profile: Profile::of_sequence(&query[..height], &self.chosen.matrix),
            subject: &subject[..width],
            mode: match self.mode {
                Mode::Local | Mode::Hybrid => optimal::Mode::Local,
                Mode::Global => optimal::Mode::Global,
                Mode::Semiglobal => optimal::Mode::Semiglobal,
            },
            gaps: self.gaps(height.min(width)),
        };
        let mut outcome = Outcome {
            hybrid_score: peak.map(|peak| peak.score),
            ..Outcome::default()
        };
        if !self.wanted.path {
            outcome.score = self.with_aligner(|aligner| aligner.score(&problem))?;
            return Ok(outcome);
        }
        let alignment = self.with_aligner(|aligner| aligner.align(&problem))?;
        if let Some(hmm) = self.judge.hmm.as_ref().filter(|_| self.wanted.posterior) {
            let start = (alignment.query.start, alignment.subject.start);
            outcome.posteriors = Some(hmm.posteriors(query, subject, start, &alignment.path));
        }
        if self.wanted.matrix || self.wanted.ties {
            let table = FullTable::new(problem)?;
            let row = |row| (0..=width).map(|column| table.score(row, column)).collect();
            outcome.matrix = self.wanted.matrix.then(|| (0..=height).map(row).collect());
            outcome.ties = self
                .wanted
                .ties
                .then(|| table.best_alignments(MOST_TIES + 1));
        }
        Ok(Outcome {
            score: alignment.score,
            alignment: Some(alignment),
            ..outcome
        })
    }

    fn check_lengths(&self, query: &Record, subject: &Record) -> Result<()> {
        let (height, width) = (query.residues.len(), subject.residues.len());
        let rule = match height.max(width) {
            longer if self.wanted.matrix && longer > LONGEST_FOR_MATRIX => {
                format!("-show_matrix takes up to {LONGEST_FOR_MATRIX} letters a side")
            }
            longer if self.wanted.ties && longer > LONGEST_FOR_TIES => {
                format!("-ties takes up to {LONGEST_FOR_TIES} letters a side")
            }
            _ if self.ungapped && self.mode == Mode::Global && height != width => {
                "-mode global with -ungapped needs equal lengths".into()
            }
            _ => return Ok(()),
        };
        let (query, subject) = (query.id(), subject.id());
        Err(Error::input(format!(
            "{rule}, but '{query}' has {height} and '{subject}' has {width}"
        )))
    }
}
