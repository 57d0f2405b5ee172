//! `karlin seeds`: what a seed rule misses, and what it costs.

use crate::answer::{Answer, rounded, write_all};
use crate::command::Run;
use crate::flags::{Chosen, PlotFile, SchemeFlags, values};
use crate::progress::Bar;
use crate::threads::Threads;
use crate::{Call, Command};
use karlin_core::{Error, Molecule, Result};
use karlin_report::plot::miss_curve;
use karlin_stats::seeds::{PairDistribution, SeedRule, cheapest};
use karlin_stats::simulate::StepCounter;
use karlin_stats::{Frequencies, Scheme};
use serde_json::json;
use std::sync::Arc;

pub const COMMAND: Command = Command::new::<Flags>(
    "seeds",
    "Give the chance that seeding misses an alignment, and its work",
)
.examples(&[
    "-threshold 13 -score 50",
    "-molecule nucl -word_size 28 -length 100 -identity 90",
    "-evalue 0.001 -query_length 250 -dbsize 200000000 -miss_rate 0.01",
    "-word PQG",
]);

const MOST_NEIGHBOURS: usize = 100_000;

#[derive(clap::Args)]
#[command(rename_all = "snake_case")]
struct Flags {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Draw the share of alignments that is missed against their score
    #[arg(long, value_name = "FILE")]
    plot: Option<PlotFile>,
    /// The seed of the random numbers
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    threads: Threads,

    /// The letters of a word: 2 to 7 in protein, 4 to 100 in DNA. Default: as in a search
    #[arg(long, value_name = "N", value_parser = values::positive, help_heading = "Seeds")]
    word_size: Option<usize>,
    /// The least score of two protein words that hit. Default: as in blastp
    #[arg(long, value_name = "X", value_parser = values::above_zero, help_heading = "Seeds")]
    threshold: Option<f64>,
    /// Ask for a second hit within this distance on the diagonal. Default: one hit is enough
    #[arg(long, value_name = "N", value_parser = values::count, help_heading = "Seeds")]
    window_size: Option<usize>,
    /// Let equal protein words hit only if they reach the threshold, as in the papers
    #[arg(long, help_heading = "Seeds")]
    threshold_only: bool,
    /// Choose the cheapest word size and threshold that miss no more than this share
    #[arg(long, value_name = "P", value_parser = values::chance, help_heading = "Seeds", requires = "goal")]
    #[arg(conflicts_with_all = ["word_size", "threshold", "threshold_only", "identity", "word"])]
    miss_rate: Option<f64>,
    /// List the words that this one hits
    #[arg(long, value_name = "LETTERS", help_heading = "Seeds")]
    word: Option<String>,

    /// Its raw score
    #[arg(long, value_name = "N", group = "goal", help_heading = "The alignment")]
    #[arg(value_parser = clap::value_parser!(i32).range(1..=1_000_000_000))]
    score: Option<i32>,
    /// Its E-value, which the gap costs and the next two flags turn into a score
    #[arg(long, value_name = "X", value_parser = values::above_zero, group = "goal")]
    #[arg(requires_all = ["query_length", "dbsize"], help_heading = "The alignment")]
    evalue: Option<f64>,
    /// The length of the query
    #[arg(long, value_name = "N", value_parser = values::positive, requires = "evalue", help_heading = "The alignment")]
    query_length: Option<usize>,
    /// The letters in the database
    #[arg(long, value_name = "N", value_parser = values::positive, requires = "evalue", help_heading = "The alignment")]
    dbsize: Option<usize>,
    /// Its length in pairs. Default: 30, 50 and 100, if there is no score
    #[arg(long, value_name = "N", value_parser = values::positive, help_heading = "The alignment")]
    length: Option<usize>,
    /// Its percent identity. Default: the one that the scores imply
    #[arg(long, value_name = "PERCENT", value_parser = values::share, help_heading = "The alignment")]
    identity: Option<f64>,

    #[command(flatten)]
    scheme: SchemeFlags,
}

impl Run for Flags {
    fn run(self, call: &Call) -> Result<()> {
        self.threads
            .install(call, || self.answer(call))?
            .print(self.json, call)
    }
}

impl Flags {
    fn given_rule(&self, chosen: &Chosen) -> Result<SeedRule> {
        if chosen.molecule == Molecule::Dna && (self.threshold.is_some() || self.threshold_only) {
            return Err(Error::input(
                "DNA words must be equal to hit, so they take no threshold",
            ));
        }
        let mut options = chosen.options.clone();
        if let Some(size) = self
            .word_size
            .or(self.word.as_ref().map(|word| word.chars().count()))
        {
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

    fn goal(&self, chosen: &Chosen) -> Result<Option<i32>> {
        let (Some(evalue), Some(query), Some(letters)) =
            (self.evalue, self.query_length, self.dbsize)
        else {
            return Ok(self.score);
        };
        let scheme = Scheme::new(chosen.molecule, &chosen.matrix, Some(chosen.gaps))?;
        Ok(Some(scheme.cutoff(evalue, query as u64, letters as u64, 1)))
    }

    /// The curve runs on until it is past `score` and nearly nothing is missed.
    fn curve(
        &self,
        related: &PairDistribution,
        rule: &SeedRule,
        score: Option<i32>,
        steps: &StepCounter,
    ) -> Result<Vec<[f64; 2]>> {
        const POINTS: i32 = 20;
        const FEW_MISSES: f64 = 0.01;
        const WIDEST_STEP: i32 = 32;
        let miss = |score| related.miss_at_score(rule, score, self.seed);
        let mut step = score.unwrap_or(0) / POINTS + 1;
        while step < WIDEST_STEP && miss(step * POINTS)?.value > FEW_MISSES {
            step += (step / 2).max(1);
        }
        steps.begin(POINTS as usize);
        let point = |score: i32| {
            let share = miss(score)?.value;
            steps.take();
            Ok([score.into(), share])
        };
        (1..=POINTS).map(|place| point(place * step)).collect()
    }

    fn answer(&self, call: &Call) -> Result<Answer> {
        let inputs = self.scheme.inputs(&[]);
        let plot = self.plot.as_ref().map(|plot| plot.create(&inputs));
        let plot = plot.transpose()?;
        let steps = Arc::<StepCounter>::default();
        let watched = steps.clone();
        let _bar = Bar::start(call, "simulating", move || watched.share());
        let chosen = self.scheme.resolve(None)?;
        let Chosen {
            molecule,
            ref matrix,
            ..
        } = chosen;
        let (mut rule, score) = (self.given_rule(&chosen)?, self.goal(&chosen)?);
        if let (Some(limit), Some(score)) = (self.miss_rate, score) {
            rule = cheapest(molecule, matrix, rule.window, score, limit, self.seed)?.rule;
        }
        let background = Frequencies::standard(molecule);
        let implied = PairDistribution::implied(molecule, matrix, background)?;
        let related = self
            .identity
            .map_or(implied.clone(), |identity| implied.at_identity(identity));
        let work = PairDistribution::unrelated(molecule, matrix, background).work(&rule);

        let mut answer = Answer::default();
        answer.fact("scores", "scores", chosen.scores_name());
        answer.fact("word_size", "word size", rule.word_size);
        if let Some(threshold) = rule.threshold {
            answer.fact("threshold", "threshold", threshold);
        }
        let hits = (rule.window).map_or("one".into(), |window| format!("two within {window}"));
        answer.line("hits needed", &hits);
        answer.field("window_size", rule.window.unwrap_or(0));
        answer.number("hits_per_cell", "chance hits a cell", work.hits);
        answer.number(
            "extensions_per_cell",
            "chance extensions a cell",
            work.extensions,
        );
        answer.line(
            "identity of the alignment",
            format!("{}%", rounded(100.0 * related.identity(), 3)),
        );
        answer.field("identity", related.identity());
        let mut asked = None;
        if let Some(score) = score {
            let miss = related.miss_at_score(&rule, score, self.seed)?;
            asked = Some([score.into(), miss.value]);
            answer.field("score", score);
            answer.estimate(
                "miss_at_score",
                &format!("share missed at score {score}"),
                miss,
            );
        }
        let lengths = match self.length {
            Some(length) => vec![(length, "miss_at_length".into())],
            None if score.is_some() || self.word.is_some() => Vec::new(),
            None => [30, 50, 100]
                .map(|length| (length, format!("miss_at_length_{length}")))
                .into(),
        };
        for (length, key) in lengths {
            answer.estimate(
                &key,
                &format!("share missed at length {length}"),
                related.miss_at_length(&rule, length, self.seed),
            );
        }
        if let Some(word) = &self.word {
            list_neighbours(&chosen, &rule, word, &mut answer)?;
        }
        if let Some(file) = plot {
            let threshold = rule.threshold.map(|least| format!(", threshold {least}"));
            let subtitle = format!(
                "{}, {}% identity; word size {}{}; hits needed: {hits}",
                chosen.scores_name(),
                rounded(100.0 * related.identity(), 3),
                rule.word_size,
                threshold.unwrap_or_default()
            );
            let points = self.curve(&related, &rule, score, &steps)?;
            write_all(file, &miss_curve(&points, asked, subtitle))?;
        }
        Ok(answer)
    }
}

fn list_neighbours(
    chosen: &Chosen,
    rule: &SeedRule,
    word: &str,
    answer: &mut Answer,
) -> Result<()> {
    let molecule = chosen.molecule;
    let standard = |letter| {
        molecule
            .code(letter)
            .filter(|code| karlin_stats::standard_codes(molecule).contains(code))
    };
    let codes: Option<Vec<u8>> = word.bytes().map(standard).collect();
    let codes = codes
        .filter(|codes| codes.len() == rule.word_size)
        .ok_or_else(|| {
            Error::input(format!(
                "-word: '{word}' is not {} standard letters of {molecule}",
                rule.word_size
            ))
        })?;
    let words = rule
        .neighbours(molecule, &chosen.matrix, &codes, MOST_NEIGHBOURS)
        .ok_or_else(|| {
            Error::input(format!(
                "-word: {word} hits over {MOST_NEIGHBOURS} words; raise -threshold"
            ))
        })?;
    answer.line(
        format!("words that {} hits", molecule.decode(&codes)),
        words.len().to_string(),
    );
    let mut listed = Vec::new();
    for (codes, score) in words {
        let word = molecule.decode(&codes);
        answer.line(format!("  {word}"), score.to_string());
        listed.push(json!({ "word": word, "score": score }));
    }
    answer.field("neighbours", listed);
    Ok(())
}
