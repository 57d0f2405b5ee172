//! The Gumbel parameters of a scoring scheme, and what they make of a score.
//!
//! A request first finds the parameters by one of five methods, and then converts its score,
//! bits, E-value or P-value into the others.

mod convert;
mod methods;
mod profiles;
mod request;
mod sizes;
mod statistics;

pub use profiles::ProfileFit;
pub use request::{Method, Request};
pub use statistics::Statistics;

use super::answer::Answer;
use super::scheme::{ScoringScheme, open_both};
use crate::{Input, Unread, Watch};
use karlin_core::{Error, Molecule, Result};
use karlin_report::plot::score_histogram;
use karlin_search::Plan;

pub enum Outcome {
    Scheme(Box<Statistics>),
    /// The answer to `in_hmm` or `in_pssm`.
    Profiles(Vec<ProfileFit>),
}

impl Outcome {
    /// The answer, and the plot if one was asked for.
    pub fn render(self) -> (Answer, Option<String>) {
        match self {
            Self::Scheme(found) => (found.answer(), found.plot),
            Self::Profiles(fits) => (profiles::answer(&fits), None),
        }
    }
}

impl Request {
    /// ```
    /// use karlin::stats::{Outcome, Request};
    ///
    /// let mut request = Request::default();
    /// (request.score, request.query_length, request.subject_length) = (Some(60.0), Some(250), Some(300));
    /// let Outcome::Scheme(found) = request.run(&karlin::Watch::default())? else { panic!() };
    /// assert_eq!(found.lambda.value, 0.267);
    /// assert!(found.evalue.is_some_and(|evalue| evalue.value < 1e-3));
    /// # Ok::<(), karlin::Error>(())
    /// ```
    pub fn run(&self, watch: &Watch) -> Result<Outcome> {
        self.check()?;
        self.clone().answer(watch)
    }

    fn answer(mut self, watch: &Watch) -> Result<Outcome> {
        let (seed, mean_length) = (self.seed.unwrap_or(1), self.measure_database(watch)?);
        if let Some(path) = &self.in_hmm {
            return profiles::of_hmms(path, seed).map(Outcome::Profiles);
        }
        if let Some(path) = &self.in_pssm {
            let plan = Plan::new(ScoringScheme::new(&self.scoring, None, None)?.options)?;
            return profiles::of_pssm(path, &plan, seed).map(Outcome::Profiles);
        }
        let (scheme, background, pair) = match self.pair.clone() {
            Some(inputs) => {
                let (scheme, pair) = self.read_pair(inputs, watch)?;
                (scheme, None, Some(pair))
            }
            None => {
                let path = self.background.as_deref();
                let (scheme, counted) =
                    ScoringScheme::with_background(&self.scoring, self.molecule, path, watch)?;
                (scheme, counted, None)
            }
        };
        let assumed = self.assume_subject_length(mean_length, scheme.molecule);
        let (mut found, evalues) = methods::find(&self, &scheme, background, pair, watch)?;
        found.subject_length = assumed;
        found.dbsize = self.dbsize.filter(|_| self.db.is_some());
        convert::fill(&self, &evalues, &mut found)?;
        if let Some(fit) = found.shuffled.as_ref().filter(|_| self.plot) {
            let gaps = found.gap_costs().map(|costs| format!("gap costs {costs}"));
            let scheme = format!("{}, {}", found.scores, gaps.unwrap_or("no gaps".into()));
            found.plot = Some(score_histogram(fit, found.pair_score, &scheme));
        }
        Ok(Outcome::Scheme(Box::new(found)))
    }

    fn read_pair(
        &self,
        inputs: [Input; 2],
        watch: &Watch,
    ) -> Result<(ScoringScheme, [Vec<u8>; 2])> {
        let ([first, second], evident) = open_both(inputs)?;
        let scheme = ScoringScheme::new(&self.scoring, self.molecule, evident)?;
        let read = |unread| only_sequence(unread, scheme.molecule, self.molecule.is_some(), watch);
        let pair = [read(first)?, read(second)?];
        Ok((scheme, pair))
    }
}

fn only_sequence(
    unread: Unread,
    molecule: Molecule,
    forced: bool,
    watch: &Watch,
) -> Result<Vec<u8>> {
    let mut records = unread.read(molecule, forced, watch)?;
    let cause = match (records.next().transpose()?, records.next().transpose()?) {
        (Some(record), None) if !record.residues.is_empty() => return Ok(record.residues),
        (_, None) => "no letters",
        _ => "more than one sequence; karlin align judges many pairs",
    };
    Err(Error::input(format!("{} has {cause}", records.name())))
}
