//! `karlin matrix`: builds a log-odds matrix, or tells what one implies.

mod counts;

use crate::answer::{Answer, rounded, write_all};
use crate::command::Run;
use crate::flags::{SchemeFlags, count_background, values};
use crate::{Call, Command};
use karlin_core::input::Source;
use karlin_core::scoring::{GapCosts, Matrix};
use karlin_core::{Error, Molecule, Result};
use karlin_search::MatrixFile;
use karlin_stats::{Frequencies, PairFrequencies, ScoreDistribution, standard_codes};
use std::f64::consts::LN_2;
use std::path::{Path, PathBuf};

pub const COMMAND: Command = Command::new::<Flags>(
    "matrix",
    "Build a substitution matrix, or tell what one implies",
)
.examples(&[
    "-pam 120 -out pam120.txt",
    "-blosum 62 family1.sto family2.afa -pseudocount 1",
    "-identity 95",
    "-matrix BLOSUM62 -implied",
]);

/// Like NCBI's, matrices with less information than this a pair come in thirds of a bit.
const FAINT_BITS: f64 = 0.675;

#[derive(clap::Args)]
#[command(rename_all = "snake_case")]
#[command(group(clap::ArgGroup::new("source").conflicts_with_all(["matrix", "reward", "penalty", "background"])))]
struct Flags {
    /// For -blosum: alignments, as aligned FASTA, Clustal or Stockholm
    #[arg(value_name = "FILE", requires = "blosum")]
    alignments: Vec<PathBuf>,
    /// Write here; - is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    out: PathBuf,
    /// Write the pair frequencies that the scores imply, in place of the scores
    #[arg(long, conflicts_with = "json")]
    implied: bool,
    /// Write JSON, with both
    #[arg(long)]
    json: bool,

    /// Build Dayhoff's matrix for this many mutations in 100 amino acids
    #[arg(long, value_name = "N", group = "source", help_heading = "Building")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=2000))]
    pam: Option<u32>,
    /// Count pairs in the gap-free columns of the alignments; rows this identical weigh as one
    #[arg(long, value_name = "PERCENT", value_parser = values::share, group = "source")]
    #[arg(requires = "alignments", help_heading = "Building")]
    blosum: Option<f64>,
    /// Build a DNA matrix for alignments of this identity
    #[arg(long, value_name = "PERCENT", value_parser = values::share, group = "source", help_heading = "Building")]
    identity: Option<f64>,
    /// Build from a table of pair counts or frequencies, whole or its lower triangle
    #[arg(long, value_name = "FILE", group = "source", help_heading = "Building")]
    frequencies: Option<PathBuf>,
    /// The units of score to a bit. Default: 2, or 3 for distant relatives
    #[arg(long, value_name = "X", value_parser = values::above_zero, requires = "source", help_heading = "Building")]
    units: Option<f64>,
    /// Add this to the count of every pair
    #[arg(long, value_name = "X", value_parser = values::above_zero, requires = "source")]
    #[arg(conflicts_with_all = ["pam", "identity"], help_heading = "Building")]
    pseudocount: Option<f64>,
    /// The lowest score, which pairs that never occur get too
    #[arg(long, value_name = "N", requires = "source", help_heading = "Building")]
    #[arg(value_parser = clap::value_parser!(i32).range(-1000..0))]
    floor: Option<i32>,

    #[command(flatten)]
    scheme: SchemeFlags,
    /// Judge the matrix against the letters of this FASTA file. Default: those of a search
    #[arg(long, value_name = "FILE")]
    background: Option<PathBuf>,
}

impl Run for Flags {
    fn run(self, call: &Call) -> Result<()> {
        let mut answer = Answer::default();
        let scoring = &self.scheme.scoring;
        let (molecule, matrix, background) = match self.source()? {
            Some((name, pairs)) => {
                let matrix = self.build(name, &pairs, &mut answer)?;
                (
                    pairs.molecule,
                    matrix,
                    Frequencies::standard(pairs.molecule),
                )
            }
            None => self.given(&mut answer)?,
        };
        let (implied, lambda) = PairFrequencies::implied(molecule, &matrix, background)
            .map_err(|cause| Error::input(format!("no search can use {}: {cause}", matrix.name)))?;
        let mean = ScoreDistribution::of_matrix(&matrix, &background, &background).mean();
        answer.number("lambda", "lambda without gaps", lambda);
        answer.number("implied_units", "implied units to a bit", LN_2 / lambda);
        answer.number("identity", "implied identity", implied.identity());
        answer.number("entropy", "implied bits a pair", implied.entropy_bits());
        answer.number("expected_score", "mean score of a random pair", mean);
        let gaps = match (scoring.gapopen, scoring.gapextend) {
            (Some(open @ 0..), Some(extend @ 1..)) => Some(GapCosts { open, extend }),
            (None, None) => None,
            _ => {
                return Err(Error::input(
                    "to name default gap costs, give both -gapopen, 0 or more, and -gapextend, 1 or more",
                ));
            }
        };

        let text = if self.json {
            answer.field("gapopen", scoring.gapopen);
            answer.field("gapextend", scoring.gapextend);
            let codes = standard_codes(molecule);
            answer.field("letters", molecule.decode(codes));
            answer.field("scores", grid(codes, |a, b| matrix.rows[a][b]));
            answer.field("frequencies", grid(codes, |a, b| implied.pairs[a][b]));
            answer.json()
        } else {
            let table = if self.implied {
                frequency_table(&implied)
            } else {
                matrix.to_text(molecule)
            };
            answer.table("# ") + &gaps.map(MatrixFile::gaps_comment).unwrap_or_default() + &table
        };
        let files = self
            .alignments
            .iter()
            .chain(&self.frequencies)
            .chain(&self.background);
        let inputs = self
            .scheme
            .inputs(&files.map(PathBuf::as_path).collect::<Vec<_>>());
        let inputs: Vec<&Path> = inputs.iter().map(PathBuf::as_path).collect();
        write_all(call.output(&self.out, &inputs)?, &text)
    }
}

impl Flags {
    /// The pair frequencies to build from, and a name for them.
    fn source(&self) -> Result<Option<(String, PairFrequencies)>> {
        let percent = |share: f64| rounded(100.0 * share, 4);
        let from_counts = |(molecule, mut counts): (Molecule, karlin_stats::PairTable)| {
            let codes = || {
                standard_codes(molecule)
                    .iter()
                    .map(|&code| usize::from(code))
            };
            for (a, b) in codes().flat_map(|a| codes().map(move |b| (a, b))) {
                counts[a][b] += self.pseudocount.unwrap_or(0.0);
            }
            PairFrequencies::from_counts(molecule, &counts)
        };
        let (name, pairs) = if let Some(distance) = self.pam {
            (format!("PAM{distance}"), PairFrequencies::pam(distance))
        } else if let Some(identity) = self.identity {
            (
                format!("DNA of {}% identity", percent(identity)),
                PairFrequencies::dna(identity)?,
            )
        } else if let Some(level) = self.blosum {
            let counts = counts::of_alignments(&self.alignments, level, self.scheme.molecule)?;
            (
                format!("the matrix of blocks clustered at {}%", percent(level)),
                from_counts(counts)?,
            )
        } else if let Some(path) = &self.frequencies {
            (
                format!("the matrix of {}", path.display()),
                from_counts(counts::of_table(path)?)?,
            )
        } else {
            return Ok(None);
        };
        match self.scheme.molecule {
            Some(asked) if asked != pairs.molecule => Err(Error::input(format!(
                "-molecule: {name} is not for {asked}"
            ))),
            _ => Ok(Some((name, pairs))),
        }
    }

    fn build(&self, name: String, pairs: &PairFrequencies, answer: &mut Answer) -> Result<Matrix> {
        let entropy = pairs.entropy_bits();
        let units = self
            .units
            .unwrap_or(if entropy < FAINT_BITS { 3.0 } else { 2.0 });
        let matrix = pairs.matrix(&name, units, self.floor)?;
        answer.fact("name", "name", name);
        answer.number("units", "units to a bit", units);
        answer.number(
            "source_identity",
            "identity of its source",
            pairs.identity(),
        );
        answer.number("source_entropy", "bits a pair of its source", entropy);
        Ok(matrix)
    }

    fn given(&self, answer: &mut Answer) -> Result<(Molecule, Matrix, Frequencies)> {
        let source = self.background.as_ref().map(Source::open).transpose()?;
        let chosen = self
            .scheme
            .resolve(source.as_ref().and_then(Source::evident_molecule))?;
        let background = match source.zip(self.background.as_ref()) {
            Some((source, path)) => count_background(
                source,
                path,
                chosen.molecule,
                self.scheme.molecule.is_some(),
            )?,
            None => Frequencies::standard(chosen.molecule),
        };
        answer.fact("name", "name", chosen.scores_name());
        Ok((chosen.molecule, chosen.matrix, background))
    }
}

fn grid<T>(codes: &[u8], value: impl Fn(usize, usize) -> T) -> Vec<Vec<T>> {
    let row = |&a: &u8| codes.iter().map(|&b| value(a.into(), b.into())).collect();
    codes.iter().map(row).collect()
}

/// The table that `-frequencies` reads.
fn frequency_table(frequencies: &PairFrequencies) -> String {
    let codes = standard_codes(frequencies.molecule);
    let letters = frequencies.molecule.decode(codes);
    let rows = grid(codes, |a, b| {
        format!(" {:>10}", rounded(frequencies.pairs[a][b], 5))
    });
    let header: String = letters
        .chars()
        .map(|letter| format!(" {letter:>10}"))
        .collect();
    let lines = letters
        .chars()
        .zip(rows)
        .map(|(letter, row)| format!("{letter}{}\n", row.concat()));
    format!(" {header}\n{}", lines.collect::<String>())
}
