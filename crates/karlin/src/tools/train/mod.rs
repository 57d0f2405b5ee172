//! Fits scores to two sets of related sequences that are not aligned (Hamada et al. 2017).
//!
//! A search with the starting scheme finds examples, the pair HMM is fitted to those, and its
//! probabilities are rounded to a scheme that a search can use.

mod examples;

use super::answer::grid;
use super::scheme::{ScoringScheme, files};
use crate::check::within;
use crate::{Input, Scoring, Watch};
use karlin_align::pair_hmm::PairHmm;
use karlin_core::mask::Seg;
use karlin_core::scoring::{GapCosts, Matrix};
use karlin_core::{Error, Molecule, Result};
use karlin_db::Database;
use karlin_search::{MatrixFile, Plan};
use karlin_stats::training::Fit;
use karlin_stats::{Gumbel, Scheme, standard_codes};
use serde_json::{Value, json};
use std::path::PathBuf;

const VERSION: u32 = 1;

/// How to train. `karlin train -help` explains each field.
///
/// ```
/// # std::env::set_current_dir("../..").unwrap();
/// let inputs = ["examples/dna_queries.fa", "examples/dna_subjects.fa"].map(Into::into);
/// let trained = karlin::train::Request::default().run(inputs, &karlin::Watch::default())?;
/// assert!(trained.fit.identity() > 0.9 && trained.text().contains("# gapopen"));
/// # Ok::<(), karlin::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The scheme to start from.
    pub scoring: Scoring,
    pub molecule: Option<Molecule>,
    pub force_molecule: bool,
    pub sample: Option<usize>,
    pub evalue: Option<f64>,
    pub symmetric: bool,
    pub scale: Option<u8>,
}

/// A fit, rounded to a scheme that is known to have E-values.
pub struct Trained {
    pub fit: Fit,
    /// How many alignments it rests on.
    pub alignments: usize,
    pub molecule: Molecule,
    /// The units of score to a bit.
    pub scale: u8,
    pub matrix: Matrix,
    pub gaps: GapCosts,
    /// The parameters with gaps.
    pub gumbel: Gumbel,
}

impl Request {
    /// The files that it reads, which no output may replace.
    pub fn files(&self, inputs: &[Input; 2]) -> Vec<PathBuf> {
        files(&self.scoring, inputs, &[])
    }

    /// `inputs` are the queries and the subjects.
    pub fn run(&self, inputs: [Input; 2], watch: &Watch) -> Result<Trained> {
        within("sample", self.sample, 1..)?;
        within("scale", self.scale, 1..=50)?;
        let (named, forced) = (self.molecule, self.force_molecule);
        let (start, [queries, subjects], _) =
            ScoringScheme::open_pair(inputs, &self.scoring, named, forced, watch)?;
        let (molecule, evalue) = (start.molecule, self.evalue.unwrap_or(1e-5));
        let mut options = start.options;
        (options.evalue, options.greedy) = (evalue, false);
        options.seg = (molecule == Molecule::Protein).then(Seg::default);
        let plan = Plan::new(options)?;

        let queries: Vec<_> = queries.collect::<Result<_>>()?;
        let database = Database::from_records(molecule, "", subjects, false)?;
        let sample = self.sample.unwrap_or(1_000_000);
        let examples = examples::find(&plan, &queries, sample, &database, watch)?;
        if examples.is_empty() {
            return Err(Error::input(format!(
                "there is nothing to train on: no query has an alignment with an E-value of {evalue} or less"
            )));
        }

        let (lambda, background) = (plan.scheme().ideal.lambda, plan.scheme().background());
        let start = PairHmm::of_scheme(&start.matrix, lambda, Some(start.gaps))?;
        let fit = Fit::new(&examples, &start, background, self.symmetric);
        let usual_scale = if molecule == Molecule::Dna { 3 } else { 2 };
        let scale = self.scale.unwrap_or(usual_scale);
        let (matrix, gaps) = fit.rounded(molecule, scale)?;
        let scheme = Scheme::new(molecule, &matrix, Some(gaps)).map_err(|cause| {
            Error::input(format!("the fitted scheme is of no use to a search; try a larger -scale or a smaller -evalue: {cause}"))
        })?;
        Ok(Trained {
            fit,
            alignments: examples.len(),
            molecule,
            scale,
            matrix,
            gaps,
            gumbel: scheme.gumbel(&scheme.ideal),
        })
    }
}

impl Trained {
    /// The file that the setting `matrix` reads.
    pub fn text(&self) -> String {
        let (fit, alignments, scale) = (&self.fit, self.alignments, self.scale);
        let (pairs, rounds, percent) = (fit.pairs_seen, fit.history.len(), 100.0 * fit.identity());
        let (PairHmm { open, extend, .. }, Gumbel { lambda, k, .. }) = (&fit.model, self.gumbel);
        let comments = format!(
            "# karlin train, format {VERSION}: {pairs:.0} letter pairs in {alignments} alignments, {rounds} rounds\n\
             # Identity {percent:.2}%\n\
             # A gap opens on each side with chance {open:.4}, and goes on with chance {extend:.3}\n\
             # Scores in 1/{scale} bits; with gaps, lambda {lambda:.4} and K {k:.3}\n"
        );
        comments + &MatrixFile::gaps_comment(self.gaps) + &self.matrix.to_text(self.molecule)
    }

    /// The keys and values for a program.
    pub fn fields(&self) -> Value {
        let codes = standard_codes(self.molecule);
        json!({
            "version": VERSION,
            "alignments": self.alignments,
            "letter_pairs": self.fit.pairs_seen,
            "log_likelihood_ratios": self.fit.history,
            "identity": self.fit.identity(),
            "gap_open_probability": self.fit.model.open,
            "gap_extend_probability": self.fit.model.extend,
            "letters": self.molecule.decode(codes),
            "pair_frequencies": grid(codes, |a, b| self.fit.pairs[a][b]),
            "scale": self.scale,
            "scores": grid(codes, |a, b| self.matrix.rows[a][b]),
            "gapopen": self.gaps.open,
            "gapextend": self.gaps.extend,
            "lambda": self.gumbel.lambda,
            "k": self.gumbel.k,
        })
    }
}
