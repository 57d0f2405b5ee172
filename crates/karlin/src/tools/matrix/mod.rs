//! Builds a log-odds matrix, or tells which relatives one is made for (Altschul 1991).

mod counts;

use super::answer::{Answer, grid, rounded};
use super::scheme::{ScoringScheme, files};
use crate::check::{Share, given, positive, within};
use crate::{Scoring, Watch};
use karlin_core::scoring::{GapCosts, Matrix};
use karlin_core::{Error, Molecule, Result};
use karlin_search::MatrixFile;
use karlin_stats::{Frequencies, PairFrequencies, PairTable, ScoreDistribution, standard_codes};
use std::f64::consts::LN_2;
use std::path::PathBuf;

/// Like NCBI's, matrices with less information than this a pair come in thirds of a bit.
const FAINT_BITS: f64 = 0.675;

/// A source of pair frequencies to build from, or else the matrix of `scoring`.
/// `karlin matrix -help` explains each field.
///
/// ```
/// let mut request = karlin::matrix::Request::default();
/// request.pam = Some(30);
/// let built = request.run(&karlin::Watch::default())?;
/// assert!((0.7..0.8).contains(&built.implied.identity()));
/// assert!(built.text(false).contains("PAM30"));
/// # Ok::<(), karlin::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub scoring: Scoring,
    pub molecule: Option<Molecule>,
    pub pam: Option<u32>,
    pub blosum: Option<Share>,
    pub alignments: Vec<PathBuf>,
    pub identity: Option<Share>,
    pub frequencies: Option<PathBuf>,
    pub units: Option<f64>,
    pub pseudocount: Option<f64>,
    pub floor: Option<i32>,
    pub background: Option<PathBuf>,
}

/// A matrix, and what it implies.
pub struct Analysis {
    pub name: String,
    pub matrix: Matrix,
    /// The frequencies that it was built from, and its units of score to a bit.
    pub source: Option<(PairFrequencies, f64)>,
    /// The pairs of the alignments that it is best at finding.
    pub implied: PairFrequencies,
    /// λ without gaps.
    pub lambda: f64,
    pub expected_score: f64,
    /// The default gap costs for its file.
    pub gaps: Option<GapCosts>,
}

impl Request {
    /// The files that it reads, which no output may replace.
    pub fn files(&self) -> Vec<PathBuf> {
        let tables = [self.frequencies.as_slice(), self.background.as_slice()].concat();
        [files(&self.scoring, &[], &tables), self.alignments.clone()].concat()
    }

    pub fn run(&self, watch: &Watch) -> Result<Analysis> {
        self.check()?;
        let (name, molecule, matrix, source, background) = match self.source()? {
            Some((name, pairs)) => {
                let is_faint = pairs.entropy_bits() < FAINT_BITS;
                let units = self.units.unwrap_or(if is_faint { 3.0 } else { 2.0 });
                let matrix = pairs.matrix(&name, units, self.floor)?;
                (name, pairs.molecule, matrix, Some((pairs, units)), None)
            }
            None => {
                let path = self.background.as_deref();
                let (given, counted) =
                    ScoringScheme::with_background(&self.scoring, self.molecule, path, watch)?;
                (given.name(), given.molecule, given.matrix, None, counted)
            }
        };
        let background = background.unwrap_or_else(|| Frequencies::standard(molecule));
        let (implied, lambda) = PairFrequencies::implied(molecule, &matrix, background)
            .map_err(|cause| Error::input(format!("no search can use {}: {cause}", matrix.name)))?;
        let gaps = match (self.scoring.gapopen, self.scoring.gapextend) {
            (Some(open @ 0..), Some(extend @ 1..)) => Some(GapCosts { open, extend }),
            (None, None) => None,
            _ => {
                return Err(Error::input(
                    "to name default gap costs, give both -gapopen, 0 or more, and -gapextend, 1 or more",
                ));
            }
        };
        Ok(Analysis {
            expected_score: ScoreDistribution::of_matrix(&matrix, &background, &background).mean(),
            name,
            matrix,
            source,
            implied,
            lambda,
            gaps,
        })
    }

    fn check(&self) -> Result<()> {
        const SOURCES: &str = "pam blosum identity frequencies";
        let mut given = given!(self: pam blosum identity frequencies units pseudocount floor
            background; self.scoring: matrix reward penalty);
        given.0.extend(self.alignments.first().map(|_| "FILE..."));
        given.exclude(SOURCES, SOURCES)?;
        given.exclude(SOURCES, "matrix reward penalty background")?;
        given.exclude("pam identity", "pseudocount")?;
        given.require("units pseudocount floor", SOURCES)?;
        given.require("FILE...", "blosum")?;
        given.require("blosum", "FILE...")?;
        within("pam", self.pam, 1..=2000)?;
        within("floor", self.floor, -1000..0)?;
        within("blosum", self.blosum.map(|share| share.0), 0.0..=1.0)?;
        positive("units", self.units, f64::INFINITY)?;
        positive("pseudocount", self.pseudocount, f64::INFINITY)
    }

    /// The pair frequencies to build from, and a name for them.
    fn source(&self) -> Result<Option<(String, PairFrequencies)>> {
        let percent = |share: f64| rounded(100.0 * share, 4);
        let from_counts = |(molecule, mut counts): (Molecule, PairTable)| {
            for (a, b) in karlin_stats::standard_pairs(molecule) {
                counts[a][b] += self.pseudocount.unwrap_or(0.0);
            }
            PairFrequencies::from_counts(molecule, &counts)
        };
        let (name, pairs) = if let Some(distance) = self.pam {
            (format!("PAM{distance}"), PairFrequencies::pam(distance))
        } else if let Some(Share(identity)) = self.identity {
            let name = format!("DNA of {}% identity", percent(identity));
            (name, PairFrequencies::dna(identity)?)
        } else if let Some(Share(level)) = self.blosum {
            let counts = counts::of_alignments(&self.alignments, level, self.molecule)?;
            let name = format!("the matrix of blocks clustered at {}%", percent(level));
            (name, from_counts(counts)?)
        } else if let Some(path) = &self.frequencies {
            let name = format!("the matrix of {}", path.display());
            (name, from_counts(counts::of_table(path)?)?)
        } else {
            return Ok(None);
        };
        if let Some(asked) = self.molecule.filter(|&asked| asked != pairs.molecule) {
            let message = format!("-molecule: {name} is not for {asked}");
            return Err(Error::input(message));
        }
        Ok(Some((name, pairs)))
    }
}

impl Analysis {
    pub fn answer(&self) -> Answer {
        let (mut answer, implied) = (Answer::default(), &self.implied);
        answer.fact("name", "name", &self.name[..]);
        if let Some((pairs, units)) = &self.source {
            let (identity, entropy) = (pairs.identity(), pairs.entropy_bits());
            answer.number("units", "units to a bit", *units);
            answer.number("source_identity", "identity of its source", identity);
            answer.number("source_entropy", "bits a pair of its source", entropy);
        }
        let (mean, codes) = (self.expected_score, standard_codes(implied.molecule));
        answer.number("lambda", "lambda without gaps", self.lambda);
        answer.number(
            "implied_units",
            "implied units to a bit",
            LN_2 / self.lambda,
        );
        answer.number("identity", "implied identity", implied.identity());
        answer.number("entropy", "implied bits a pair", implied.entropy_bits());
        answer.number("expected_score", "mean score of a random pair", mean);
        answer.field("gapopen", self.gaps.map(|gaps| gaps.open));
        answer.field("gapextend", self.gaps.map(|gaps| gaps.extend));
        answer.field("letters", implied.molecule.decode(codes));
        answer.field("scores", grid(codes, |a, b| self.matrix.rows[a][b]));
        answer.field("frequencies", grid(codes, |a, b| implied.pairs[a][b]));
        answer
    }

    /// The file that the setting `matrix` reads; or, if `implied`, the one for `frequencies`.
    pub fn text(&self, implied: bool) -> String {
        let gaps = self.gaps.map(MatrixFile::gaps_comment).unwrap_or_default();
        let (mut text, molecule) = (self.answer().table("# ") + &gaps, self.implied.molecule);
        if !implied {
            return text + &self.matrix.to_text(molecule);
        }
        let codes = standard_codes(molecule);
        let letters = molecule.decode(codes);
        text += " ";
        text.extend(letters.chars().map(|letter| format!(" {letter:>10}")));
        let cell = |a: usize, b: usize| format!(" {:>10}", rounded(self.implied.pairs[a][b], 5));
        for (letter, row) in letters.chars().zip(grid(codes, cell)) {
            text += &format!("\n{letter}{}", row.concat());
        }
        text + "\n"
    }
}
