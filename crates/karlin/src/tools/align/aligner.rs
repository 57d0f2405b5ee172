//! Aligns each query to every subject, on all threads. The subjects are held in memory, and the
//! queries pass through in batches.

use super::pair::{MOST_TIES, Outcome, Pair};
use super::request::{Mode, Request};
use super::significance::NullModel;
use crate::queries::{Intake, Lengths};
use crate::tools::scheme::ScoringScheme;
use crate::{Input, Strand, Watch};
use karlin_align::hybrid::Model;
use karlin_align::optimal::{self, Alignment, FullTable, Problem, Subjects};
use karlin_align::pair_hmm::PairHmm;
use karlin_core::alphabet::dna::reverse_complement;
use karlin_core::scoring::{FORBIDDEN, GapCosts, Profile};
use karlin_core::simd::{self, Level};
use karlin_core::{Error, Molecule, Record, Result};
use karlin_report::plot::AlignedPair;
use karlin_stats::{Frequencies, ScoreDistribution};
use rayon::prelude::*;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

const LONGEST_FOR_MATRIX: usize = 200;
const LONGEST_FOR_TIES: usize = 2000;

/// The subjects that share vectors, and the pairs that threads share before any is handed over.
const GROUP: usize = 2048;
const BATCH_PAIRS: usize = 16_384;
const BATCH_LETTERS: usize = 1 << 24;

/// A request with its subjects, ready for queries.
pub struct Aligner {
    pub(super) request: Request,
    pub(super) scheme: ScoringScheme,
    pub(super) subjects: Vec<Record>,
    pub(super) null_model: NullModel,
    /// The scheme as probabilities, for posteriors and hybrid scores.
    hmm: Option<PairHmm>,
    /// The highest score of a pair of letters, less the lowest.
    spread: i32,
    /// For each strand of a query that is tried, whether it is the reverse one.
    strands: &'static [bool],
    level: Level,
    scratch: Mutex<Vec<optimal::Aligner>>,
    /// The pairs of letters in all the problems that are solved.
    cells: AtomicU64,
    intake: Arc<Intake>,
    watch: Watch,
}

fn letters(records: &[Record]) -> u64 {
    records.iter().map(|one| one.residues.len() as u64).sum()
}

/// A plot shows the id, so that of a reverse complement says what it is.
fn on_strand(query: &Record, is_reverse: bool) -> Record {
    match is_reverse {
        true => Record::new(
            format!("{}/reverse", query.id()),
            reverse_complement(&query.residues),
        ),
        false => query.clone(),
    }
}

impl Request {
    /// Of the two `inputs`, reads the subjects, and returns the queries for [`Aligner::run`].
    pub fn open(
        self,
        inputs: [Input; 2],
        watch: &Watch,
    ) -> Result<(Aligner, impl Iterator<Item = Result<Record>> + use<>)> {
        self.check()?;
        let (named, forced) = (self.molecule, self.force_molecule);
        let (scheme, [mut queries, subjects], gauge) =
            ScoringScheme::open_pair(inputs, &self.scoring, named, forced, watch)?;
        let (matrix, background) = (&scheme.matrix, Frequencies::standard(scheme.molecule));
        let strands: &[bool] = match (scheme.molecule, self.strand) {
            (Molecule::Protein, Some(_)) => return Err(Error::input("-strand is for DNA only")),
            (Molecule::Protein, None) | (_, Some(Strand::Plus)) => &[false],
            (_, Some(Strand::Minus)) => &[true],
            _ => &[false, true],
        };
        let subjects = subjects.collect::<Result<_>>()?;
        let mut hmm = None;
        if self.posterior || self.mode == Mode::Hybrid {
            let lambda = ScoreDistribution::of_matrix(matrix, &background, &background).lambda()?;
            let gaps = (!self.ungapped).then_some(scheme.gaps);
            hmm = Some(PairHmm::of_scheme(matrix, lambda, gaps)?);
        }
        let scores = (matrix.rows.as_flattened().iter()).filter(|&&score| score != FORBIDDEN);
        let widen = |(low, high), &score: &i16| (score.min(low), score.max(high));
        let (lowest, highest) = scores.fold((0, 0), widen);
        let aligner = Aligner {
            null_model: NullModel::new(&self, &scheme, hmm.as_ref(), watch)?,
            request: self,
            scheme,
            subjects,
            hmm,
            spread: i32::from(highest) - i32::from(lowest),
            strands,
            level: simd::chosen()?,
            scratch: Mutex::default(),
            cells: AtomicU64::new(0),
            intake: Intake::new(gauge),
            watch: watch.clone(),
        };
        let intake = aligner.intake.clone();
        let mut counted = std::iter::from_fn(move || intake.count(queries.next()));
        // Batches are small, so only queries that are read ahead tell how many there are.
        let (_, first) = Lengths::read_ahead(&mut counted)?;
        Ok((aligner, first.into_iter().map(Ok).chain(counted)))
    }
}

impl Aligner {
    pub fn scheme(&self) -> &ScoringScheme {
        &self.scheme
    }

    /// The mode and the scheme, in a sentence.
    pub fn description(&self) -> String {
        let mode = ["Local", "Global", "Semi-global", "Hybrid"][self.request.mode as usize];
        let GapCosts { open, extend } = self.scheme.gaps;
        let gaps = match self.request.ungapped {
            true => "no gaps".into(),
            false => format!("a gap of k letters costs {open} + {extend}k"),
        };
        format!("{mode} alignment with {}; {gaps}", self.scheme.name())
    }

    /// The share of the work that is done, if that is known. Another thread may ask.
    pub fn share(&self) -> Option<f64> {
        let cells = self.cells.load(Relaxed) as f64 / self.strands.len() as f64;
        self.intake
            .share(cells / letters(&self.subjects).max(1) as f64)
    }

    /// A query's outcomes, each with its sequences.
    pub fn pairs<'a>(
        &'a self,
        query: &'a Record,
        outcomes: &'a [Outcome],
    ) -> impl Iterator<Item = Pair<'a>> {
        (self.subjects.iter().zip(outcomes)).map(move |(subject, outcome)| Pair {
            scheme: &self.scheme,
            query,
            subject,
            outcome,
        })
    }

    /// Gives `sink` each query in turn, with an outcome for each subject. If the request asks for
    /// a plot, returns that of the highest-scoring pair as SVG.
    pub fn run(
        &self,
        queries: impl Iterator<Item = Result<Record>>,
        mut sink: impl FnMut(Record, Vec<Outcome>) -> Result<()>,
    ) -> Result<Option<String>> {
        // Where only local scores are wanted, many subjects share the lanes of a vector.
        let in_lanes = self.request.mode == Mode::Local && self.request.score_only;
        let groups = self.subjects.par_chunks(GROUP).map(|group| {
            let letters = group.iter().map(|one| &one.residues[..]);
            Subjects::new(self.level, letters.collect())
        });
        let groups: Option<Vec<_>> = in_lanes.then(|| groups.collect());
        let (mut queries, width) = (queries.peekable(), self.subjects.len());
        let (mut batch, mut letters, mut pairs, mut best) = (Vec::new(), 0, 0, None);
        while let Some(query) = queries.next().transpose()? {
            (letters, pairs) = (letters + query.residues.len() * width, pairs + width);
            batch.push(query);
            let is_full = batch.len() * width >= BATCH_PAIRS || letters >= BATCH_LETTERS;
            if !is_full && queries.peek().is_some() {
                continue;
            }
            let align = |query| self.outcomes(query, groups.as_deref());
            let all: Vec<_> = batch.par_iter().map(align).collect();
            for (query, outcomes) in batch.drain(..).zip(all) {
                let outcomes = outcomes?;
                for (subject, outcome) in self.subjects.iter().zip(&outcomes) {
                    let is_better = |best: &(_, _, Alignment)| outcome.score > best.2.score;
                    if self.request.plot && best.as_ref().is_none_or(is_better) {
                        let query = on_strand(&query, outcome.is_reverse);
                        best = (outcome.alignment.clone()).map(|path| (query, subject, path));
                    }
                }
                sink(query, outcomes)?;
            }
            letters = 0;
        }
        Ok(best.map(|(query, subject, alignment)| {
            let pair = AlignedPair {
                query: &query,
                subject,
                alignment: &alignment,
                matrix: &self.scheme.matrix,
                gaps: self.scheme.gaps,
            };
            pair.svg(match pairs {
                1 => self.description(),
                _ => format!("The best of {pairs} pairs. {}", self.description()),
            })
        }))
    }

    /// For each subject, the outcome of the better strand, or of the plus strand if they tie.
    fn outcomes(&self, query: &Record, groups: Option<&[Subjects]>) -> Result<Vec<Outcome>> {
        let mut best = self.of_strand(query, self.strands[0], groups)?;
        for &is_reverse in &self.strands[1..] {
            for (best, other) in best
                .iter_mut()
                .zip(self.of_strand(query, is_reverse, groups)?)
            {
                if other.merit() > best.merit() {
                    *best = other;
                }
            }
        }
        Ok(best)
    }

    fn of_strand(
        &self,
        query: &Record,
        is_reverse: bool,
        groups: Option<&[Subjects]>,
    ) -> Result<Vec<Outcome>> {
        let query = &on_strand(query, is_reverse);
        self.watch.progress().check()?;
        let length = query.residues.len();
        let count = |subjects| (self.cells).fetch_add(length as u64 * letters(subjects), Relaxed);
        let mut outcomes = Vec::with_capacity(self.subjects.len());
        if let Some(groups) = groups {
            let profile = Profile::of_sequence(&query.residues, &self.scheme.matrix);
            let parts = groups.par_iter().zip(self.subjects.par_chunks(GROUP));
            let parts = parts.map(|(group, part)| {
                let scores =
                    self.with_scratch(|own| group.local_scores(own, profile, self.gaps(length)));
                count(part);
                scores
            });
            for scores in parts.collect::<Vec<_>>() {
                outcomes.extend(scores?.into_iter().map(|score| Outcome {
                    score,
                    ..Outcome::default()
                }));
            }
        } else {
            let hmm = (self.hmm.as_ref()).filter(|_| self.request.mode == Mode::Hybrid);
            let hybrid = hmm.map(|hmm| Model::of_sequence(hmm, &query.residues));
            let parts = self.subjects.par_chunks(1).map(|one| {
                let outcome = self.outcome(query, &one[0], hybrid.as_ref());
                count(one);
                outcome
            });
            for outcome in parts.collect::<Vec<_>>() {
                outcomes.push(outcome?);
            }
        }
        outcomes
            .iter_mut()
            .for_each(|outcome| outcome.is_reverse = is_reverse);
        if let Some(ungapped) = self.null_model.of_query(&query.residues).ungapped {
            for (outcome, subject) in outcomes.iter_mut().zip(&self.subjects) {
                let lengths = [length, subject.residues.len()];
                outcome.significance = self.null_model.judge(ungapped, outcome.merit(), lengths);
            }
        }
        Ok(outcomes)
    }

    /// To forbid gaps, one is made to cost more than it could ever gain.
    fn gaps(&self, length: usize) -> GapCosts {
        let length = i32::try_from(length).unwrap_or(i32::MAX);
        let open = length.saturating_mul(self.spread);
        match self.request.ungapped {
            true => GapCosts { open, extend: 1 },
            false => self.scheme.gaps,
        }
    }

    fn with_scratch<T>(&self, work: impl FnOnce(&mut optimal::Aligner) -> T) -> T {
        let idle = || self.scratch.lock().expect("no panic while it is held");
        let taken = idle().pop();
        let mut aligner = taken.unwrap_or_else(|| optimal::Aligner::new(self.level));
        let result = work(&mut aligner);
        idle().push(aligner);
        result
    }

    fn outcome(&self, query: &Record, subject: &Record, hybrid: Option<&Model>) -> Result<Outcome> {
        self.check_lengths(query, subject)?;
        let (request, query, subject) = (&self.request, &query.residues, &subject.residues);
        let peak = hybrid.map(|model| model.peak(subject));
        let ends = peak.map(|peak| (peak.query_end, peak.subject_end));
        let (height, width) = ends.unwrap_or((query.len(), subject.len()));
        let problem = Problem {
            profile: Profile::of_sequence(&query[..height], &self.scheme.matrix),
            subject: &subject[..width],
            mode: match request.mode {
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
        if request.score_only {
            outcome.score = self.with_scratch(|aligner| aligner.score(&problem))?;
            return Ok(outcome);
        }
        let alignment = self.with_scratch(|aligner| aligner.align(&problem))?;
        if let Some(hmm) = self.hmm.as_ref().filter(|_| request.posterior) {
            let start = (alignment.query.start, alignment.subject.start);
            outcome.posteriors = Some(hmm.posteriors(query, subject, start, &alignment.path));
        }
        if request.show_matrix || request.ties {
            let table = FullTable::new(problem)?;
            let row = |row| (0..=width).map(|column| table.score(row, column)).collect();
            outcome.matrix = request.show_matrix.then(|| (0..=height).map(row).collect());
            outcome.ties = request.ties.then(|| table.best_alignments(MOST_TIES + 1));
        }
        (outcome.score, outcome.alignment) = (alignment.score, Some(alignment));
        Ok(outcome)
    }

    fn check_lengths(&self, query: &Record, subject: &Record) -> Result<()> {
        let (height, width) = (query.residues.len(), subject.residues.len());
        let rule = match height.max(width) {
            longer if self.request.show_matrix && longer > LONGEST_FOR_MATRIX => {
                format!("-show_matrix takes up to {LONGEST_FOR_MATRIX} letters a side")
            }
            longer if self.request.ties && longer > LONGEST_FOR_TIES => {
                format!("-ties takes up to {LONGEST_FOR_TIES} letters a side")
            }
            _ if self.request.ungapped && self.request.mode == Mode::Global && height != width => {
                "-mode global with -ungapped needs equal lengths".into()
            }
            _ => return Ok(()),
        };
        let (query, subject) = (query.id(), subject.id());
        let message = format!("{rule}, but '{query}' has {height} and '{subject}' has {width}");
        Err(Error::input(message))
    }
}
