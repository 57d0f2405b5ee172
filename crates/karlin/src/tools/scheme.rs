//! The scoring scheme of a tool that works on either molecule, and the sequences that it reads.
//!
//! The molecule is the one that the caller names, else that of the scores, else that of the
//! letters. The defaults are those of `blastp`, or of `blastn -task blastn`.

use crate::check::given;
use crate::{Input, Records, Scoring, Unread, Watch, matrix_file};
use karlin_core::input::{Gauge, Source};
use karlin_core::scoring::{GapCosts, Matrix};
use karlin_core::{Error, Molecule, Result};
use karlin_search::{MatrixFile, Options, Task};
use karlin_stats::{Frequencies, count_codes, reward_and_penalty, standard_codes};
use std::iter::Peekable;
use std::path::{Path, PathBuf};

/// The words for the setting `molecule`, in any case.
pub const MOLECULES: [(&str, Molecule); 4] = [
    ("prot", Molecule::Protein),
    ("protein", Molecule::Protein),
    ("nucl", Molecule::Dna),
    ("dna", Molecule::Dna),
];

/// A matrix and gap costs, with the search settings that go with them.
pub struct ScoringScheme {
    pub molecule: Molecule,
    pub matrix: Matrix,
    pub gaps: GapCosts,
    pub options: Options,
}

impl ScoringScheme {
    /// `evident` is the molecule of the tool's sequences, if they leave no doubt.
    pub(super) fn new(
        scoring: &Scoring,
        named: Option<Molecule>,
        evident: Option<Molecule>,
    ) -> Result<Self> {
        given!(scoring: matrix reward penalty).exclude("matrix", "reward penalty")?;
        let file = scoring.file()?;
        let of_file = file.as_ref().map(MatrixFile::molecule);
        let of_matrix = of_file.or(scoring.matrix.as_ref().map(|_| Molecule::Protein));
        let of_scores = of_matrix.or(scoring.scores_bases().then_some(Molecule::Dna));
        let molecule = named.or(of_scores).or(evident).unwrap_or(Molecule::Protein);
        let mut options = Options::for_task(match molecule {
            Molecule::Protein => Task::Blastp,
            Molecule::Dna => Task::Blastn,
        });
        scoring.apply_with(file, &mut options)?;
        // The costs 0/0 are those of greedy extension.
        options.greedy = molecule == Molecule::Dna;
        options.check()?;
        let (open, extend) = (options.gap_open, options.gap_extend);
        Ok(Self {
            molecule,
            matrix: options.scoring_matrix()?,
            gaps: GapCosts { open, extend },
            options,
        })
    }

    /// The scheme for two inputs, the records of each, and how much of the first has been read.
    /// Neither may be empty.
    pub(super) fn open_pair(
        inputs: [Input; 2],
        scoring: &Scoring,
        named: Option<Molecule>,
        forced: bool,
        watch: &Watch,
    ) -> Result<(Self, [Peekable<Records>; 2], Gauge)> {
        let ([first, second], evident) = open_both(inputs)?;
        // Short sequences leave doubt, and pass for DNA only if both look like it.
        let agreed = Some(first.molecule()).filter(|&molecule| molecule == second.molecule());
        let scheme = Self::new(scoring, named, evident.or(agreed))?;
        let read = |unread: Unread| {
            let records = unread.read(scheme.molecule, forced, watch)?;
            let empty = Error::input(format!("{} has no sequences", records.name()));
            let (gauge, mut records) = (records.gauge(), records.peekable());
            let first = records.peek().ok_or(empty)?;
            first.as_ref().map_err(Error::clone)?;
            Ok((records, gauge))
        };
        let ((first, gauge), (second, _)) = (read(first)?, read(second)?);
        Ok((scheme, [first, second], gauge))
    }

    /// The scheme, and the frequencies of the standard letters in `background` if there is one.
    pub(super) fn with_background(
        scoring: &Scoring,
        named: Option<Molecule>,
        background: Option<&Path>,
        watch: &Watch,
    ) -> Result<(Self, Option<Frequencies>)> {
        let Some(path) = background else {
            return Ok((Self::new(scoring, named, None)?, None));
        };
        let source = Unread::from(Source::open(path)?);
        let scheme = Self::new(scoring, named, source.evident_molecule())?;
        let mut weights = [0.0; _];
        for record in source.read(scheme.molecule, named.is_some(), watch)? {
            let counts = count_codes(&record?.residues);
            for &code in standard_codes(scheme.molecule) {
                weights[usize::from(code)] += counts[usize::from(code)] as f64;
            }
        }
        let empty = format!("-background: {} has no standard letters", path.display());
        let frequencies = Frequencies::from_weights(weights).ok_or(Error::input(empty))?;
        Ok((scheme, Some(frequencies)))
    }

    /// The scores in a few words.
    pub fn name(&self) -> String {
        match reward_and_penalty(&self.matrix) {
            Some((reward, penalty)) if self.molecule == Molecule::Dna => {
                format!("DNA {reward:+}/{penalty}")
            }
            _ => self.matrix.name.clone(),
        }
    }
}

/// Opens two inputs, and gives their molecule if the letters of either leave no doubt.
pub fn open_both([first, second]: [Input; 2]) -> Result<([Unread; 2], Option<Molecule>)> {
    if [first.path(), second.path()] == [Some(Path::new("-")); 2] {
        let message = "only one of the two files can be standard input";
        return Err(Error::input(message));
    }
    let both = [first.open("argument 1")?, second.open("argument 2")?];
    let evident = both.iter().find_map(Unread::evident_molecule);
    Ok((both, evident))
}

/// The files among `inputs` and `others`, and the matrix if that is a file.
pub fn files(scoring: &Scoring, inputs: &[Input], others: &[PathBuf]) -> Vec<PathBuf> {
    let mut all = others.to_vec();
    all.extend(scoring.matrix.as_deref().and_then(matrix_file));
    all.extend(inputs.iter().flat_map(Input::files));
    all
}
