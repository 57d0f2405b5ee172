//! Turning raw score, bits, E and P into one another.

use crate::answer::Answer;
use crate::flags::values;
use karlin_core::{Error, Result};
use karlin_stats::simulate::{Estimate, Shuffled};
use karlin_stats::{
    Gapped, Gumbel, MeanLength, Spouge, chance_of_at_least, chance_of_exactly, pvalue,
};

/// How a law allows for the ends of the sequences.
pub enum Edges {
    Spouge(Spouge),
    Adjusted(MeanLength),
    /// It was fitted to pairs of these very lengths.
    Fitted(Shuffled),
}

pub struct Law {
    pub gumbel: Gumbel,
    pub edges: Edges,
    pub even_scores: bool,
}

impl Law {
    pub fn of_gapped(
        Gapped {
            gumbel: law,
            length,
            spouge,
        }: Gapped,
    ) -> Self {
        let edges = spouge.map_or(Edges::Adjusted(length), Edges::Spouge);
        Self {
            gumbel: law,
            edges,
            even_scores: false,
        }
    }

    /// In a database of `letters`, whose sequences are all as long as the subject.
    fn evalue(&self, score: f64, [query, subject]: [u64; 2], letters: u64) -> Estimate {
        let score = if self.even_scores {
            (score / 2.0).floor() * 2.0
        } else {
            score
        };
        Estimate::exact(match &self.edges {
            Edges::Spouge(spouge) => spouge.evalue(score, query, subject, letters),
            Edges::Adjusted(length) => {
                let space = length.search_space(&self.gumbel, query, letters, letters / subject);
                self.gumbel.evalue(score, space.cells as f64)
            }
            Edges::Fitted(fit) => return fit.evalue(score).times(letters as f64 / subject as f64),
        })
    }

    fn least_score(&self, evalue: f64, lengths: [u64; 2], letters: u64) -> f64 {
        let (mut common, mut rare) = (0, i32::MAX);
        while rare - common > 1 {
            let middle = i32::midpoint(common, rare);
            let is_common = self.evalue(middle.into(), lengths, letters).value > evalue;
            *if is_common { &mut common } else { &mut rare } = middle;
        }
        rare.into()
    }
}

#[derive(clap::Args)]
pub struct Conversion {
    /// A raw score, to turn into bits, E and P
    #[arg(long, value_name = "X", value_parser = values::above_zero, group = "given")]
    score: Option<f64>,
    /// The same for a bit score
    #[arg(long, value_name = "X", value_parser = values::above_zero, group = "given")]
    bits: Option<f64>,
    /// An E-value, to turn into P, or with the lengths into the least score that reaches it
    #[arg(long, value_name = "X", value_parser = values::above_zero, group = "given")]
    evalue: Option<f64>,
    /// The same for a P-value
    #[arg(long, value_name = "P", value_parser = values::chance, group = "given")]
    pvalue: Option<f64>,
    /// The letters in the whole database. Default: those of the subject
    #[arg(long, value_name = "N", value_parser = values::positive)]
    dbsize: Option<usize>,
    /// Also give the chance of this many such hits
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(0..=1_000_000))]
    hits: Option<u32>,
}

impl Conversion {
    pub fn is_asked(&self) -> bool {
        [self.score, self.bits, self.evalue, self.pvalue]
            .iter()
            .any(Option::is_some)
    }

    pub fn tell(
        &self,
        law: &Law,
        own_score: Option<f64>,
        lengths: Option<[usize; 2]>,
        answer: &mut Answer,
    ) -> Result<()> {
        let mut score = own_score
            .or(self.score)
            .or(self.bits.map(|bits| law.gumbel.score_of_bits(bits)));
        let wanted = self.evalue.or(self.pvalue.map(|chance| -(-chance).ln_1p()));
        let mut evalue = wanted.map(Estimate::exact);
        if let Some(lengths) = lengths.map(|lengths| lengths.map(|length| length as u64)) {
            let letters = self.dbsize.map_or(lengths[1], |size| size as u64);
            if letters < lengths[1] {
                return Err(Error::input(
                    "-dbsize cannot be less than the subject's length",
                ));
            }
            score = score.or(wanted.map(|evalue| law.least_score(evalue, lengths, letters)));
            evalue = score.map(|score| law.evalue(score, lengths, letters));
        }
        if self.dbsize.is_some() && (lengths.is_none() || evalue.is_none())
            || self.hits.is_some() && evalue.is_none()
        {
            return Err(Error::input(
                "-dbsize and -hits need a score, with -query_length and -subject_length",
            ));
        }
        if let Some(score) = score {
            answer.number("score", "raw score", score);
            answer.number("bits", "bit score", law.gumbel.bits(score));
        }
        let Some(evalue) = evalue else {
            return Ok(());
        };
        answer.estimate("evalue", "E (chance hits expected)", evalue);
        let value = pvalue(evalue.value);
        answer.estimate(
            "pvalue",
            "P (of one or more)",
            Estimate {
                value,
                error: evalue.error * (1.0 - value),
            },
        );
        if let Some(hits) = self.hits {
            answer.number(
                "chance_of_exactly",
                &format!("chance of exactly {hits}"),
                chance_of_exactly(hits, evalue.value),
            );
            answer.number(
                "chance_of_at_least",
                &format!("chance of {hits} or more"),
                chance_of_at_least(hits, evalue.value),
            );
        }
        Ok(())
    }
}
