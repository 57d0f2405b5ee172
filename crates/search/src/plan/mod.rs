//! [`Options`] are checked once and become a [`Plan`], which holds the scoring
//! scheme and names the engine. Later stages read the plan and cannot fail on a setting.

pub mod budget;
pub mod check;
pub mod codons;
pub mod engine;
pub mod matrix_file;
pub mod options;
pub mod scoring;
pub mod shard;
pub mod task;

use crate::patterns::Pattern;
use codons::PackedCode;
use engine::Engine;
use karlin_align::greedy::Scores;
use karlin_core::mask::window::{Scoring, UnitCounts, WindowMasker};
use karlin_core::scoring::{GapCosts, Matrix};
use karlin_core::simd::{self, Level};
use karlin_core::translate::GeneticCode;
use karlin_core::{Error, Result};
use karlin_db::{Database, Profiles};
use karlin_stats::composition::Mode;
use karlin_stats::pssm::PssmMaker;
use karlin_stats::{Scheme, Spouge};
use options::{Composition, Options};
use std::sync::{Arc, OnceLock};
use task::{Program, Task};

/// A search that is known to be possible. It never changes.
#[derive(Clone)]
pub struct Plan {
    pub(crate) options: Options,
    pub(crate) program: Program,
    pub(crate) engine: Engine,
    pub(crate) matrix: Matrix,
    /// Whether its scores are those of BLOSUM62, under any name.
    pub(crate) has_usual_matrix: bool,
    pub(crate) gaps: GapCosts,
    pub(crate) scheme: Scheme,
    pub(crate) query_code: GeneticCode,
    pub(crate) subject_code: PackedCode,
    pub(crate) level: Level,
    /// It is read when a search starts, since formatting an archive needs a plan but no counts.
    pub(crate) window_masker: OnceLock<Arc<WindowMasker>>,
    pub(crate) exchanged: Option<Exchanged>,
    warning: Option<&'static str>,
}

/// Marks a search whose subjects are a batch of the user's queries, and whose queries are the
/// profile HMMs that the user gave as the target.
#[derive(Clone, Copy)]
pub(crate) struct Exchanged {
    /// The number of models in the target, which each subject is compared with.
    pub models: u64,
    /// The positions of those that this shard searches with.
    pub positions: u64,
}

impl Plan {
    pub fn new(mut options: Options) -> Result<Self> {
        // There are no pair frequencies behind this matrix to adjust.
        let is_identity = options.matrix == "IDENTITY" && options.matrix_file.is_none();
        let warning = (is_identity && options.composition != Composition::Off).then(|| {
            options.composition = Composition::Off;
            "the IDENTITY matrix cannot be adjusted for composition, so -comp_based_stats is 0"
        });
        let warning = warning.or(options.pattern.as_ref().is_some_and(Pattern::names_ends).then_some(
            "as in BLAST+, < and > do not tie the pattern of -phi_pattern to the ends of a protein",
        ));
        options.check()?;
        let program = options.program();
        let matrix = options.scoring_matrix()?;
        if program == Program::Blastn && karlin_stats::reward_and_penalty(&matrix).is_none() {
            return Err(Error::input(format!(
                "-matrix: blastn has one score for all matches and one for all mismatches, and {} has more",
                matrix.name
            )));
        }
        let gaps = GapCosts {
            open: options.gap_open,
            extend: options.gap_extend,
        };
        let molecule = program.aligned_molecule();
        Ok(Self {
            scheme: match options.frameshift {
                Some(cost) => Scheme::with_frameshifts(&matrix, gaps, cost)?,
                None => Scheme::new(molecule, &matrix, options.gapped.then_some(gaps))?,
            },
            query_code: GeneticCode::new(options.query_genetic_code)?,
            subject_code: PackedCode::new(GeneticCode::new(options.subject_genetic_code)?),
            engine: Engine::of(&options),
            level: simd::chosen()?,
            window_masker: OnceLock::new(),
            exchanged: None,
            has_usual_matrix: Matrix::builtin("BLOSUM62")
                .is_some_and(|usual| usual.rows == matrix.rows),
            options,
            program,
            matrix,
            gaps,
            warning,
        })
    }

    pub(crate) fn read_window_masker(&self) -> Result<()> {
        if let Some(path) = &self.options.window_masker_db
            && self.window_masker.get().is_none()
        {
            let masker = WindowMasker::new(&UnitCounts::read(path.as_ref())?, &Scoring::default())?;
            self.window_masker.get_or_init(|| masker.into());
        }
        Ok(())
    }

    /// The same plan on another instruction set; the results do not change.
    pub fn on_level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// A setting that the plan had to override.
    pub fn warning(&self) -> Option<&str> {
        self.warning
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn matrix(&self) -> &Matrix {
        &self.matrix
    }

    pub fn gaps(&self) -> GapCosts {
        self.gaps
    }

    pub fn scheme(&self) -> &Scheme {
        &self.scheme
    }

    /// The finite-size correction, unless the user has fixed the search space.
    pub fn spouge(&self) -> Option<&Spouge> {
        let fixed = self.options.search_space.is_some_and(|cells| cells > 0);
        self.scheme.spouge().filter(|_| !fixed)
    }

    /// Whether protein words are found through four letters, not three. Reads come in numbers that
    /// repay the larger index, but under another matrix or a lower threshold it may be huge.
    pub(crate) fn indexes_long_words(&self) -> bool {
        let Options {
            task,
            word_size,
            threshold,
            ..
        } = self.options;
        task == Task::BlastxFast
            && self.has_usual_matrix
            && word_size > 4
            && threshold >= 4.0 * word_size as f64
    }

    /// How the matrix is fitted to each pair, if it is.
    pub(crate) fn composition_mode(&self) -> Option<Mode> {
        match self.options.composition {
            _ if !self.options.gapped => None,
            Composition::Off | Composition::Deduct => None,
            Composition::Rescale => Some(Mode::Rescale),
            Composition::Conditional => Some(Mode::Conditional),
            Composition::Adjust => Some(Mode::Adjust),
        }
    }

    /// Refuses a database whose profiles this plan cannot search, if it is for profiles.
    pub(crate) fn check_profiles(&self, database: &Database) -> Result<()> {
        if !self.program.searches_profiles() {
            return Ok(());
        }
        let profiles = database.profiles()?;
        let scheme = profiles.scheme();
        if (&scheme.matrix, scheme.gaps) != (&self.options.matrix, self.gaps) {
            let name = database.name();
            return Err(Error::input(format!(
                "{name} must be searched with its {scheme}"
            )));
        }
        let advise =
            |cause| Error::database(format!("{cause}; -comp_based_stats 0 does not need it"));
        match self.options.composition {
            Composition::Off => Ok(()),
            _ => profiles.check_frequencies().map_err(advise),
        }
    }

    /// The profiles of a database that has passed [`Self::check_profiles`], if they are searched.
    pub(crate) fn profiles<'a>(&self, database: &'a Database) -> Option<Profiles<'a>> {
        (self.program.searches_profiles()).then(|| database.profiles().ok())?
    }

    pub(crate) fn pssm_maker(&self) -> PssmMaker {
        PssmMaker::new(&self.matrix, &self.scheme)
    }

    /// Whether E-values come from sums over linked alignments.
    pub(crate) fn links(&self) -> bool {
        // An intron too short for one codon leaves nothing to link.
        let no_room = self.options.gapped && (1..5).contains(&self.options.max_intron_length);
        self.options.sum_statistics && !no_room
    }

    /// The prior weight of an HSP on its own, among linked sets of every size.
    pub(crate) fn weight_of_one(&self) -> f64 {
        if self.links() {
            1.0 - self.options.link_decay()
        } else {
            1.0
        }
    }

    pub(crate) fn dna_scores(&self) -> Scores {
        let (reward, penalty, gaps) = (self.options.reward, self.options.penalty, self.gaps);
        Scores {
            reward,
            penalty,
            gaps,
        }
    }

    /// The E-value that an alignment needs before its traceback, since adjusting the matrix
    /// may still raise its score.
    pub(crate) fn preliminary_evalue(&self) -> f64 {
        const HEADROOM: f64 = 5.0;
        match self.options.composition {
            Composition::Conditional | Composition::Adjust if self.spouge().is_some() => {
                HEADROOM * self.options.evalue
            }
            _ => self.options.evalue,
        }
    }
}
