//! `-miss_rate`: chooses the cheapest word size and threshold that miss no more than a given share
//! of the alignments at the E-value cutoff.

use crate::plan::Plan;
use crate::plan::options::{Finder, Options};
use crate::prepare::cutoffs::Totals;
use karlin_core::{Error, Result};
use karlin_db::Database;
use karlin_stats::seeds::{self, SeedRule};
use std::fmt;

/// Seeds serve every query, so they are chosen for a short one. A longer one needs a higher
/// score for the same E-value, and loses fewer alignments.
const QUERY_LETTERS: u64 = 100;

/// What [`Plan::with_miss_rate`] chose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChosenSeeds {
    pub rule: SeedRule,
    /// The score of the E-value cutoff, and the share of such alignments that is missed.
    pub score: i32,
    pub miss: f64,
}

impl fmt::Display for ChosenSeeds {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "-word_size {}", self.rule.word_size)?;
        if let Some(threshold) = self.rule.threshold {
            write!(formatter, " -threshold {threshold}")?;
        }
        write!(
            formatter,
            ", which misses {:.2e} of the gap-free alignments that score {}, the E-value cutoff of a query of {QUERY_LETTERS} letters",
            self.miss, self.score
        )
    }
}

impl Options {
    /// What starts an extension, unless words follow a template.
    pub fn seed_rule(&self) -> SeedRule {
        SeedRule {
            word_size: self.word_size,
            threshold: (self.threshold > 0.0).then_some(self.threshold as i32),
            equal_words: true,
            window: Some(self.two_hit_window()).filter(|&window| window > 0),
        }
    }
}

impl Plan {
    /// The same plan with the cheapest word size and threshold that miss no more than `limit` of
    /// the alignments at the E-value cutoff.
    pub fn with_miss_rate(
        mut self,
        limit: f64,
        database: &Database,
    ) -> Result<(Self, ChosenSeeds)> {
        if self.options.finder != Finder::Seeds {
            return Err(Error::input(
                "-miss_rate chooses seeds, and an exact or hybrid search has none",
            ));
        }
        if self.options.task.is_fasta() || self.options.task.is_rapid() {
            let task = self.options.task.name();
            let message = format!("-miss_rate cannot choose the words of -task {task}");
            return Err(Error::input(message));
        }
        if self.options.template.is_some() {
            return Err(Error::input(
                "-miss_rate chooses contiguous words: use -task blastn or megablast, without a template",
            ));
        }
        let totals = Totals::new(&self, database);
        let score = self.scheme.cutoff(
            self.options.evalue,
            QUERY_LETTERS,
            totals.letters,
            totals.sequences,
        );
        let (molecule, window) = (
            self.program.aligned_molecule(),
            self.options.seed_rule().window,
        );
        let choice = seeds::cheapest(molecule, &self.matrix, window, score, limit, 1)
            .map_err(|cause| Error::input(format!("-miss_rate: {cause}")))?;
        self.options.word_size = choice.rule.word_size;
        self.options.threshold = choice.rule.threshold.map_or(0.0, f64::from);
        self.options.check()?;
        Ok((
            self,
            ChosenSeeds {
                rule: choice.rule,
                score,
                miss: choice.miss.value,
            },
        ))
    }
}

#[cfg(test)]
mod tests {
    use crate::pipeline::Search;
    use crate::plan::Plan;
    use crate::plan::options::Composition;
    use crate::plan::options::Options;
    use crate::plan::task::Task;
    use karlin_core::Record;
    use karlin_db::Database;
    use karlin_stats::random::{Random, Urn};
    use karlin_stats::seeds::PairDistribution;
    use karlin_stats::{Frequencies, PairFrequencies};

    /// The share of simulated alignments of this score that a search misses, and the prediction.
    fn missed_and_predicted(options: Options, score: i32) -> (f64, f64) {
        const COUNT: usize = 1500;
        let (molecule, rule) = (options.program().aligned_molecule(), options.seed_rule());
        let (matrix, background) = (
            options.scoring_matrix().unwrap(),
            Frequencies::standard(molecule),
        );
        let (related, _) = PairFrequencies::implied(molecule, &matrix, background).unwrap();
        let urn = Urn::from_weights(
            karlin_stats::standard_pairs(molecule).map(|(a, b)| ((a, b), related.pairs[a][b])),
        );
        let mut random = Random::new(1, 0);
        let (mut queries, mut subjects) = (Vec::new(), Vec::new());
        while queries.len() < COUNT {
            let (mut x, mut y, mut sum) = (Vec::new(), Vec::new(), 0);
            while x.is_empty() || (1..score).contains(&sum) {
                let (a, b) = urn.draw(&mut random);
                sum += i32::from(matrix.rows[a][b]);
                x.push(a as u8);
                y.push(b as u8);
            }
            if sum == score {
                queries.push(Ok(Record::new("query", x)));
                subjects.push(Ok(Record::new("subject", y)));
            }
        }
        let database = Database::from_records(molecule, "", subjects.into_iter(), false).unwrap();
        let plan = Plan::new(Options {
            composition: Composition::Off,
            dust: None,
            ..options
        })
        .unwrap();
        let mut found = Vec::new();
        let tally = |result: crate::QueryResult| {
            let own = found.len() as u32;
            found.push(result.hits.iter().any(|hit| hit.oid == own));
            Ok(())
        };
        Search::new(&plan, &database)
            .unwrap()
            .run(queries.into_iter(), tally)
            .unwrap();
        let missed = found.iter().filter(|&&found| !found).count() as f64 / COUNT as f64;
        let predicted = PairDistribution::new(&matrix, &related)
            .miss_at_score(&rule, score, 1)
            .unwrap();
        (missed, predicted.value)
    }

    #[test]
    fn searches_miss_what_is_predicted() {
        let blastp = Options::for_task(Task::Blastp);
        let cases = [
            (
                Options {
                    threshold: 13.0,
                    ..blastp.clone()
                },
                50,
            ),
            (
                Options {
                    window_size: Some(40),
                    ..blastp
                },
                50,
            ),
            (Options::for_task(Task::Blastn), 40),
        ];
        for (options, score) in cases {
            let (missed, predicted) = missed_and_predicted(options, score);
            assert!(
                predicted > 0.1 && (missed - predicted).abs() < 0.03,
                "{missed} {predicted}"
            );
        }
    }
}
