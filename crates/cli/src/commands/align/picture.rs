//! The pair that `-plot` draws: the one with the highest score.

use super::pairs::Outcome;
use crate::flags::Chosen;
use karlin_align::optimal::Alignment;
use karlin_core::Record;
use karlin_report::plot::AlignedPair;

#[derive(Default)]
pub struct Picture {
    pairs: usize,
    /// The query, the subject's index and their alignment.
    best: Option<(Record, usize, Alignment)>,
}

impl Picture {
    pub fn consider(&mut self, query: &Record, outcomes: &[Outcome]) {
        self.pairs += outcomes.len();
        for (subject, outcome) in outcomes.iter().enumerate() {
            if let Some(alignment) = &outcome.alignment
                && self
                    .best
                    .as_ref()
                    .is_none_or(|best| alignment.score > best.2.score)
            {
                self.best = Some((query.clone(), subject, alignment.clone()));
            }
        }
    }

    /// `scheme` says how the pairs were aligned.
    pub fn svg(&self, chosen: &Chosen, subjects: &[Record], scheme: &str) -> String {
        let (query, subject, alignment) = self.best.as_ref().expect("neither file is empty");
        let pair = AlignedPair {
            query,
            subject: &subjects[*subject],
            alignment,
            matrix: &chosen.matrix,
            gaps: chosen.gaps,
        };
        pair.svg(match self.pairs {
            1 => scheme.into(),
            count => format!("The best of {count} pairs. {scheme}"),
        })
    }
}
