//! `karlin train`: scores that suit two sets of sequences, fitted to what a search finds.

use crate::answer::write_all;
use crate::command::Run;
use crate::flags::{Chosen, SchemeFlags, open_pair};
use crate::threads::Threads;
use crate::{Call, Command};
use karlin_align::pair_hmm::PairHmm;
use karlin_core::alphabet::dna;
use karlin_core::mask::{Dust, Seg};
use karlin_core::scoring::{GapCosts, Matrix};
use karlin_core::{Error, Molecule, Record, Result};
use karlin_db::Database;
use karlin_search::{Hsp, MatrixFile, Plan, QueryResult, Search};
use karlin_stats::training::{Example, Fit};
use karlin_stats::{Frequencies, Scheme, standard_codes};
use serde_json::json;
use std::f64::consts::LN_2;

use std::ops::Range;
use std::path::PathBuf;

pub const COMMAND: Command = Command::new::<Flags>(
    "train",
    "Fit substitution and gap scores to unaligned sequences",
)
.examples(&[
    "reads.fa genome.fa -out scheme.txt",
    "proteins.fa others.fa -symmetric -json",
]);

const VERSION: u32 = 1;

/// The queries are sampled in pieces of this many letters.
const PIECE: usize = 2000;

#[derive(clap::Args)]
#[command(rename_all = "snake_case")]
struct Flags {
    /// The queries, in FASTA or FASTQ; - is standard input
    #[arg(value_name = "QUERY")]
    queries: PathBuf,
    /// The sequences that they are related to
    #[arg(value_name = "SUBJECTS")]
    subjects: PathBuf,
    /// Read the files as the chosen molecule, whatever they look like
    #[arg(long)]
    force_molecule: bool,
    /// Train on this many letters of the queries, taken evenly from all of them
    #[arg(long, value_name = "N", default_value = "1000000", value_parser = crate::flags::values::positive)]
    sample: usize,
    /// Train on alignments with at most this E-value
    #[arg(long, value_name = "E", default_value = "1e-5")]
    evalue: f64,
    /// Give a pair of amino acids the same score in either order
    #[arg(long)]
    symmetric: bool,
    /// Score units per bit, from 1 to 50. Default: 2 for proteins and 3 for DNA
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=50))]
    scale: Option<u8>,
    #[command(flatten)]
    scheme: SchemeFlags,
    /// Where to write the scheme, which -matrix reads
    #[arg(
        long,
        value_name = "FILE",
        default_value = "-",
        help_heading = "Output"
    )]
    out: PathBuf,
    /// Write JSON instead
    #[arg(long, help_heading = "Output")]
    json: bool,
    #[command(flatten, next_help_heading = "Running")]
    threads: Threads,
}

impl Run for Flags {
    fn run(self, call: &Call) -> Result<()> {
        self.threads.install(call, || self.train(call))
    }
}

impl Flags {
    fn train(&self, call: &Call) -> Result<()> {
        let files = [self.queries.as_path(), self.subjects.as_path()];
        let (chosen, [queries, subjects]) =
            open_pair(files, &self.scheme, self.force_molecule, call)?;
        let mut options = chosen.options.clone();
        (options.evalue, options.greedy) = (self.evalue, false);
        options.seg = (chosen.molecule == Molecule::Protein).then(Seg::default);
        let plan = Plan::new(options)?;
        let inputs = self.scheme.inputs(&files);
        let output = call.output(
            &self.out,
            &inputs.iter().map(PathBuf::as_path).collect::<Vec<_>>(),
        )?;

        let queries: Vec<Record> = queries.collect::<Result<_>>()?;
        let database = Database::from_records(chosen.molecule, "", subjects, false)?;
        let pieces = sample(&queries, self.sample);
        let records = pieces
            .iter()
            .map(|(query, range)| Ok(Record::new("", query.residues[range.clone()].to_vec())));
        let (mut examples, mut sources) = (Vec::new(), pieces.iter());
        Search::new(&plan, &database)?.run(records, |result| {
            let (source, _) = sources.next().expect("a result for each piece");
            add_examples(&mut examples, chosen.molecule, source, result, &database)
        })?;
        if examples.is_empty() {
            return Err(Error::input(format!(
                "there is nothing to train on: no query has an alignment with an E-value of {} or less",
                self.evalue
            )));
        }

        let start = PairHmm::of_scheme(
            &chosen.matrix,
            plan.scheme().ideal.lambda,
            Some(chosen.gaps),
        )?;
        let fit = Fit::new(
            &examples,
            &start,
            plan.scheme().background(),
            self.symmetric,
        );
        let trained = Trained::new(fit, &chosen, self.scale, examples.len())?;
        let text = if self.json {
            trained.json()
        } else {
            trained.text()
        };
        write_all(output, &text)
    }
}

/// Evenly spaced pieces of the queries, about `letters` in all.
fn sample(queries: &[Record], letters: usize) -> Vec<(&Record, Range<usize>)> {
    let total: usize = queries.iter().map(|query| query.residues.len()).sum();
    let share = letters as f64 / total as f64;
    let (mut pieces, mut passed, mut taken) = (Vec::new(), 0, 0);
    for query in queries {
        for start in (0..query.residues.len()).step_by(PIECE) {
            let range = start..query.residues.len().min(start + PIECE);
            passed += range.len();
            if (taken as f64) < passed as f64 * share {
                taken += range.len();
                pieces.push((query, range));
            }
        }
    }
    pieces
}

/// Takes the best alignment of each stretch of a piece, so that repeats and gene families do
/// not outweigh the rest. A sequence that is in both files does not count against itself.
fn add_examples(
    examples: &mut Vec<Example>,
    molecule: Molecule,
    source: &Record,
    result: QueryResult,
    database: &Database,
) -> Result<()> {
    let mut query = result.query.residues;
    let masks = match molecule {
        Molecule::Protein => Seg::default().mask(&query),
        Molecule::Dna => Dust::default().mask(&query),
    };
    masks
        .into_iter()
        .for_each(|mask| query[mask].fill(molecule.unknown()));

    let mut found: Vec<(u32, Hsp)> = Vec::new();
    for hit in result.hits {
        let is_itself = database.length(hit.oid)? == source.residues.len()
            && database
                .deflines(hit.oid)?
                .iter()
                .any(|defline| defline.title == source.title)
            && database.residues(hit.oid, 0..source.residues.len())? == source.residues;
        found.extend(
            hit.hsps
                .into_iter()
                .filter(|_| !is_itself)
                .map(|hsp| (hit.oid, hsp)),
        );
    }
    found.sort_by_key(|(_, hsp)| std::cmp::Reverse(hsp.score));
    let mut is_used = vec![false; query.len()];
    for (oid, hsp) in found {
        let is_used = &mut is_used[hsp.query.frame.on_sequence(hsp.query.range(), query.len())];
        if 10 * is_used.iter().filter(|&&used| used).count() > is_used.len() {
            continue;
        }
        is_used.fill(true);
        let around = hsp.subject.start.saturating_sub(Example::REACH)
            ..database.length(oid)?.min(hsp.subject.end + Example::REACH);
        let start = (hsp.query.start, hsp.subject.start - around.start);
        let strand = hsp
            .query
            .frame
            .is_reverse()
            .then(|| dna::reverse_complement(&query));
        let subject = database.residues(oid, around)?;
        examples.push(Example::around(
            strand.as_ref().unwrap_or(&query),
            &subject,
            start,
            &hsp.path,
        ));
    }
    Ok(())
}

/// A fit, rounded to a scheme that is known to have E-values.
struct Trained {
    fit: Fit,
    alignments: usize,
    molecule: Molecule,
    scale: u8,
    matrix: Matrix,
    gaps: GapCosts,
    scheme: Scheme,
}

impl Trained {
    fn new(fit: Fit, chosen: &Chosen, scale: Option<u8>, alignments: usize) -> Result<Self> {
        let molecule = chosen.molecule;
        let scale = scale.unwrap_or(if molecule == Molecule::Dna { 3 } else { 2 });
        let units = |nats: f64| (nats / LN_2 * f64::from(scale)).round() as i32;
        let score = |odds: f64| units(fit.pair_score(odds));
        let matrix = match molecule {
            // blastn takes one score for a match and one for a mismatch.
            Molecule::Dna => {
                let (same, base) = (fit.identity(), Frequencies::standard(molecule).0[0]);
                Matrix::dna(score(same / base), score((1.0 - same) / (1.0 - base)))
            }
            Molecule::Protein => {
                let codes = standard_codes(molecule);
                let mut text: String = codes
                    .iter()
                    .flat_map(|&code| [molecule.letter(code).into(), ' '])
                    .collect();
                for &a in codes {
                    let odds = &fit.model.odds[usize::from(a)];
                    text += "\n";
                    text.extend(
                        codes
                            .iter()
                            .map(|&b| format!("{} ", score(odds[usize::from(b)]))),
                    );
                }
                Matrix::parse("the trained matrix", &text, molecule)?
            }
        };
        let (first_letter, further_letter) = fit.gap_costs();
        let extend = units(further_letter).max(1);
        let gaps = GapCosts {
            open: (units(first_letter) - extend).max(0),
            extend,
        };
        let scheme = Scheme::new(molecule, &matrix, Some(gaps)).map_err(|cause| {
            Error::input(format!("the fitted scheme is of no use to a search; try a larger -scale or a smaller -evalue: {cause}"))
        })?;
        Ok(Self {
            fit,
            alignments,
            molecule,
            scale,
            matrix,
            gaps,
            scheme,
        })
    }

    fn text(&self) -> String {
        let Self {
            fit,
            alignments,
            scale,
            ..
        } = self;
        let law = self.scheme.gumbel(&self.scheme.ideal);
        let comments = [
            format!(
                "karlin train, format {VERSION}: {:.0} letter pairs in {alignments} alignments, {} rounds",
                fit.pairs_seen,
                fit.history.len()
            ),
            format!("Identity {:.2}%", 100.0 * fit.identity()),
            format!(
                "A gap opens on each side with chance {:.4}, and goes on with chance {:.3}",
                fit.model.open, fit.model.extend
            ),
            format!(
                "Scores in 1/{scale} bits; with gaps, lambda {:.4} and K {:.3}",
                law.lambda, law.k
            ),
        ];
        let comments: String = comments.map(|line| format!("# {line}\n")).concat();
        comments + &MatrixFile::gaps_comment(self.gaps) + &self.matrix.to_text(self.molecule)
    }

    fn json(&self) -> String {
        let codes = standard_codes(self.molecule);
        let indices = || codes.iter().map(|&code| usize::from(code));
        let table = |value: &dyn Fn(usize, usize) -> serde_json::Value| -> Vec<Vec<_>> {
            indices()
                .map(|a| indices().map(|b| value(a, b)).collect())
                .collect()
        };
        let law = self.scheme.gumbel(&self.scheme.ideal);
        let document = json!({
            "version": VERSION,
            "alignments": self.alignments,
            "letter_pairs": self.fit.pairs_seen,
            "log_likelihood_ratios": self.fit.history,
            "identity": self.fit.identity(),
            "gap_open_probability": self.fit.model.open,
            "gap_extend_probability": self.fit.model.extend,
            "letters": self.molecule.decode(codes),
            "pair_frequencies": table(&|a, b| self.fit.pairs[a][b].into()),
            "scale": self.scale,
            "scores": table(&|a, b| self.matrix.rows[a][b].into()),
            "gapopen": self.gaps.open,
            "gapextend": self.gaps.extend,
            "lambda": law.lambda,
            "k": law.k,
        });
        format!("{document}\n")
    }
}
