//! What a seed rule misses, and how many chance word hits it costs (Altschul et al. 1990, 1997).

use super::answer::{Answer, rounded};
use super::scheme::{ScoringScheme, files};
use crate::check::{Share, given, positive, within};
use crate::{Scoring, Watch};
use karlin_core::{Error, Molecule, Result};
use karlin_report::plot::miss_curve;
use karlin_search::{Options, SpacedSeeds, Task};
use karlin_stats::seeds::{PairDistribution, SeedRule, Work, cheapest};
use karlin_stats::simulate::Estimate;
use karlin_stats::{Frequencies, Scheme, standard_codes};
use serde_json::{Value, json};
use std::path::PathBuf;

const MOST_NEIGHBOURS: usize = 100_000;

/// A seed rule and an alignment. `karlin seeds -help` explains each field.
///
/// ```
/// let mut request = karlin::seeds::Request::default();
/// (request.word, request.threshold) = (Some("PQG".into()), Some(15.0));
/// let found = request.run(&karlin::Watch::default())?;
/// assert_eq!(found.neighbours, [("PQG".into(), 18), ("PEG".into(), 15)]);
/// # Ok::<(), karlin::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub scoring: Scoring,
    pub molecule: Option<Molecule>,
    pub task: Option<String>,
    pub word_size: Option<usize>,
    pub threshold: Option<f64>,
    pub window_size: Option<usize>,
    pub threshold_only: bool,
    pub miss_rate: Option<f64>,
    pub word: Option<String>,
    pub score: Option<i32>,
    pub evalue: Option<f64>,
    pub query_length: Option<usize>,
    pub dbsize: Option<usize>,
    pub length: Option<usize>,
    pub identity: Option<Share>,
    pub plot: bool,
    pub seed: Option<u64>,
}

/// What the rule misses, and what it costs.
pub struct Sensitivity {
    pub scheme: ScoringScheme,
    /// With a rapid task, the words are spaced, and the rule has a word size of 0.
    pub task: Option<Task>,
    pub rule: SeedRule,
    pub work: Work,
    /// The share of equal pairs in the alignments.
    pub identity: f64,
    /// A score, and the share of its alignments that have no seed.
    pub miss_at_score: Option<(i32, Estimate)>,
    pub miss_at_lengths: Vec<(usize, Estimate)>,
    /// The request's word in capitals, and the words that it hits with their scores.
    pub word: Option<String>,
    pub neighbours: Vec<(String, i32)>,
    /// The share that is missed against the score, as SVG.
    pub plot: Option<String>,
}

impl Request {
    /// The files that it reads, which no output may replace.
    pub fn files(&self) -> Vec<PathBuf> {
        files(&self.scoring, &[], &[])
    }

    pub fn run(&self, watch: &Watch) -> Result<Sensitivity> {
        self.check()?;
        let seed = self.seed.unwrap_or(1);
        let scheme = ScoringScheme::new(&self.scoring, self.molecule, None)?;
        let (molecule, matrix) = (scheme.molecule, &scheme.matrix);
        let (mut rule, mut score) = (self.rule(&scheme)?, self.score);
        if let Some((evalue, (query, letters))) =
            self.evalue.zip(self.query_length.zip(self.dbsize))
        {
            let statistics = Scheme::new(molecule, matrix, Some(scheme.gaps))?;
            score = Some(statistics.cutoff(evalue, query as u64, letters as u64, 1));
        }
        if let Some((limit, score)) = self.miss_rate.zip(score) {
            rule = cheapest(molecule, matrix, rule.window, score, limit, seed)?.rule;
        }
        let lengths = match self.length {
            None if score.is_none() && self.word.is_none() => &[30, 50, 100],
            _ => self.length.as_slice(),
        };
        if let Some(task) = &self.task {
            return self.of_rapid_task(task, scheme, score, lengths);
        }
        let background = Frequencies::standard(molecule);
        let mut related = PairDistribution::implied(molecule, matrix, background)?;
        if let Some(Share(identity)) = self.identity {
            related = related.at_identity(identity);
        }
        let at_score = |score| Ok((score, related.miss_at_score(&rule, score, seed)?));
        let at_length = |&length| (length, related.miss_at_length(&rule, length, seed));
        let mut found = Sensitivity {
            task: None,
            rule,
            work: PairDistribution::unrelated(molecule, matrix, background).work(&rule),
            identity: related.identity(),
            miss_at_score: score.map(at_score).transpose()?,
            miss_at_lengths: lengths.iter().map(at_length).collect(),
            word: None,
            neighbours: Vec::new(),
            plot: None,
            scheme,
        };
        if let Some(word) = &self.word {
            found.list_neighbours(word)?;
        }
        if self.plot {
            let points = related.miss_curve(&rule, score.unwrap_or(0), seed, watch.steps())?;
            found.draw(&points);
        }
        Ok(found)
    }

    fn of_rapid_task(
        &self,
        name: &str,
        scheme: ScoringScheme,
        score: Option<i32>,
        lengths: &[usize],
    ) -> Result<Sensitivity> {
        let mut tasks = [Task::BlastpRapid, Task::BlastxRapid].into_iter();
        let Some(task) = tasks.find(|task| task.name() == name) else {
            return Err(Error::input(format!(
                "-task '{name}' is not blastp-rapid or blastx-rapid; for other words, give -word_size and -threshold"
            )));
        };
        if scheme.molecule == Molecule::Dna {
            return Err(Error::input(
                "-task: the rapid tasks align proteins, not DNA",
            ));
        }
        let (seed, identity) = (self.seed.unwrap_or(1), self.identity.map(|share| share.0));
        let seeds = SpacedSeeds::new(task, &scheme.matrix, identity)?;
        let hits = seeds.hits_per_cell(seed);
        let at_score = |score| Ok((score, seeds.miss_at_score(score, seed)?));
        let at_length = |&length| (length, seeds.miss_at_length(length, seed));
        Ok(Sensitivity {
            task: Some(task),
            rule: Options::for_task(task).seed_rule(),
            work: Work {
                hits,
                extensions: hits,
            },
            identity: seeds.identity(),
            miss_at_score: score.map(at_score).transpose()?,
            miss_at_lengths: lengths.iter().map(at_length).collect(),
            word: None,
            neighbours: Vec::new(),
            plot: None,
            scheme,
        })
    }

    fn check(&self) -> Result<()> {
        let given = given!(self: word_size threshold threshold_only miss_rate word score evalue
            query_length dbsize identity task window_size plot);
        given.exclude(
            "task",
            "word_size threshold threshold_only window_size miss_rate word plot",
        )?;
        let chosen_by_rate = "word_size threshold threshold_only identity word";
        given.exclude("miss_rate", chosen_by_rate)?;
        given.exclude("score", "evalue")?;
        given.require("miss_rate", "score evalue")?;
        given.require("query_length dbsize", "evalue")?;
        given.require_all("evalue", "query_length dbsize")?;
        within("score", self.score, 1..=1_000_000_000)?;
        within("window_size", self.window_size, 0..=1_000_000_000)?;
        within("length", self.length, 1..)?;
        within("query_length", self.query_length, 1..)?;
        within("dbsize", self.dbsize, 1..)?;
        within("identity", self.identity.map(|share| share.0), 0.0..=1.0)?;
        positive("threshold", self.threshold, f64::INFINITY)?;
        positive("evalue", self.evalue, f64::INFINITY)?;
        positive("miss_rate", self.miss_rate, 1.0)
    }

    fn rule(&self, scheme: &ScoringScheme) -> Result<SeedRule> {
        if scheme.molecule == Molecule::Dna && (self.threshold.is_some() || self.threshold_only) {
            let message = "DNA words must be equal to hit, so they take no threshold";
            return Err(Error::input(message));
        }
        let mut options = scheme.options.clone();
        let of_word = self.word.as_ref().map(|word| word.chars().count());
        if let Some(size) = self.word_size.or(of_word) {
            options.set_word_size(size);
        }
        options.threshold = self.threshold.unwrap_or(options.threshold);
        options.window_size = self.window_size;
        options.check()?;
        Ok(SeedRule {
            equal_words: !self.threshold_only,
            ..options.seed_rule()
        })
    }
}

impl Sensitivity {
    fn list_neighbours(&mut self, word: &str) -> Result<()> {
        let (molecule, size) = (self.scheme.molecule, self.rule.word_size);
        let is_standard = |code: &u8| standard_codes(molecule).contains(code);
        let code = |letter| molecule.code(letter).filter(is_standard);
        let codes: Option<Vec<u8>> = word.bytes().map(code).collect();
        let odd = format!("-word: '{word}' is not {size} standard letters of {molecule}");
        let codes = codes.filter(|codes| codes.len() == size);
        let codes = codes.ok_or(Error::input(odd))?;
        let many = format!("-word: {word} hits over {MOST_NEIGHBOURS} words; raise -threshold");
        let words = (self.rule).neighbours(molecule, &self.scheme.matrix, &codes, MOST_NEIGHBOURS);
        let spell = |(codes, score): &(Vec<u8>, i32)| (molecule.decode(codes), *score);
        self.neighbours = words.ok_or(Error::input(many))?.iter().map(spell).collect();
        self.word = Some(molecule.decode(&codes));
        Ok(())
    }

    fn hits_needed(&self) -> String {
        (self.rule.window).map_or("one".into(), |window| format!("two within {window}"))
    }

    fn draw(&mut self, points: &[[f64; 2]]) {
        let threshold = (self.rule.threshold).map(|least| format!(", threshold {least}"));
        let subtitle = format!(
            "{}, {}% identity; word size {}{}; hits needed: {}",
            self.scheme.name(),
            rounded(100.0 * self.identity, 3),
            self.rule.word_size,
            threshold.unwrap_or_default(),
            self.hits_needed()
        );
        let asked = (self.miss_at_score).map(|(score, miss)| [score.into(), miss.value]);
        self.plot = Some(miss_curve(points, asked, subtitle));
    }

    pub fn answer(&self) -> Answer {
        let mut answer = Answer::default();
        answer.fact("scores", "scores", self.scheme.name());
        match self.task {
            Some(task) => answer.fact("task", "spaced words of", task.name()),
            None => answer.fact("word_size", "word size", self.rule.word_size),
        }
        if let Some(threshold) = self.rule.threshold {
            answer.fact("threshold", "threshold", threshold);
        }
        answer.line("hits needed", self.hits_needed());
        answer.field("window_size", self.rule.window.unwrap_or(0));
        let Work { hits, extensions } = self.work;
        answer.number("hits_per_cell", "chance hits a cell", hits);
        answer.number(
            "extensions_per_cell",
            "chance extensions a cell",
            extensions,
        );
        let percent = rounded(100.0 * self.identity, 3) + "%";
        answer.line("identity of the alignment", percent);
        answer.field("identity", self.identity);
        if let Some((score, miss)) = self.miss_at_score {
            let label = format!("share missed at score {score}");
            answer.field("score", score);
            answer.estimate("miss_at_score", &label, miss);
        }
        for &(length, miss) in &self.miss_at_lengths {
            let key = match self.miss_at_lengths.len() {
                1 => "miss_at_length".into(),
                _ => format!("miss_at_length_{length}"),
            };
            answer.estimate(&key, &format!("share missed at length {length}"), miss);
        }
        if let Some(word) = &self.word {
            let count = self.neighbours.len().to_string();
            answer.line(format!("words that {word} hits"), count);
            let list = |(word, score): &(String, i32)| {
                answer.line(format!("  {word}"), score.to_string());
                json!({ "word": word, "score": score })
            };
            let listed: Value = self.neighbours.iter().map(list).collect();
            answer.field("neighbours", listed);
        }
        answer
    }
}
