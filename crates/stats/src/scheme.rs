//! The statistics of a search's scoring scheme. NCBI's tables are used wherever they have the
//! scheme, so that E-values equal those of BLAST+; any other scheme is simulated.

use crate::published::is_builtin;
use crate::simulate::Simulator;
use crate::tables::{self, Gapped, reward_and_penalty};
use crate::{Frequencies, Gumbel, MeanLength, ScoreDistribution, SearchSpace, Series, Spouge};
use karlin_core::scoring::{GapCosts, Matrix};
use karlin_core::{Molecule, Result, simd};

const SEED: u64 = 1;

/// The statistics of a matrix with its gap costs.
#[derive(Clone, Debug)]
pub struct Scheme {
    molecule: Molecule,
    matrix: Matrix,
    background: Frequencies,
    /// The parameters without gaps, when both sequences have the background's composition.
    pub ideal: Gumbel,
    /// None without gaps, and in DNA where gaps are too costly to matter.
    pub gapped: Option<Gapped>,
    /// NCBI's mean length without gaps, if it has one; else that follows from each query's λ and H.
    ungapped_length: Option<MeanLength>,
    /// The slopes a and α without gaps, where the constants with gaps were simulated and do not imply them.
    pub ungapped_slopes: Option<[f64; 2]>,
    /// Whether E-values are taken from scores rounded down to even.
    even_scores: bool,
}

impl Scheme {
    /// `gaps` is None for a search without gaps. In DNA, 0/0 stands for the linear costs of
    /// greedy extension. A scheme that NCBI's tables lack is simulated, with a fixed seed.
    pub fn new(molecule: Molecule, matrix: &Matrix, gaps: Option<GapCosts>) -> Result<Self> {
        if let Some(scheme) = Self::tabulated(molecule, matrix, gaps)? {
            return Ok(scheme);
        }
        let scheme = Self::without_gaps(molecule, matrix)?;
        let model = Simulator::new(simd::chosen()?, molecule, matrix, gaps, scheme.background)?;
        model.check_phase(SEED)?;
        Ok(scheme.simulated(model.constants(&model.by_importance(SEED, None)?)))
    }

    fn simulated(self, gapped: Gapped) -> Self {
        let scores = ScoreDistribution::of_matrix(&self.matrix, &self.background, &self.background);
        Self {
            gapped: Some(gapped),
            ungapped_slopes: Some(scores.length_slopes(self.ideal.lambda)),
            ..self
        }
    }

    /// For a protein against DNA, where a frameshift has this cost.
    pub fn with_frameshifts(matrix: &Matrix, gaps: GapCosts, cost: i32) -> Result<Self> {
        let scheme = Self::new(Molecule::Protein, matrix, Some(gaps))?;
        let tabled = is_builtin(matrix).then(|| tables::frameshifts(&matrix.name, gaps, cost));
        if let Some(gapped) = tabled.flatten() {
            return Ok(scheme.simulated(gapped));
        }
        let (level, background) = (simd::chosen()?, scheme.background);
        let model = Simulator::new(level, Molecule::Protein, matrix, Some(gaps), background)?;
        let usual = scheme.gumbel(&scheme.ideal).lambda;
        Ok(scheme.simulated(model.constants(&model.with_frameshifts(cost, usual, SEED)?)))
    }

    /// The scheme, if it needs no simulation.
    pub fn tabulated(
        molecule: Molecule,
        matrix: &Matrix,
        gaps: Option<GapCosts>,
    ) -> Result<Option<Self>> {
        let scheme = Self::without_gaps(molecule, matrix)?;
        let name = || is_builtin(matrix).then_some(matrix.name.as_str());
        Ok(match (molecule, gaps) {
            (Molecule::Protein, None) => {
                let ungapped_length = name().and_then(tables::protein_ungapped_length);
                Some(Self {
                    ungapped_length,
                    ..scheme
                })
            }
            (Molecule::Protein, Some(gaps)) => {
                let gapped = name().and_then(|name| tables::protein(name, gaps));
                gapped.is_some().then_some(Self { gapped, ..scheme })
            }
            (Molecule::Dna, None) => Some(scheme),
            (Molecule::Dna, Some(gaps)) => reward_and_penalty(matrix)
                .and_then(|(reward, penalty)| tables::dna(reward, penalty, gaps))
                .map(|entry| Self {
                    gapped: entry.gapped,
                    even_scores: entry.even_scores,
                    ..scheme
                }),
        })
    }

    fn without_gaps(molecule: Molecule, matrix: &Matrix) -> Result<Self> {
        let background = Frequencies::standard(molecule);
        let scores = ScoreDistribution::of_matrix(matrix, &background, &background);
        Ok(Self {
            molecule,
            matrix: matrix.clone(),
            background,
            ideal: scores.gumbel(Series::Short)?,
            gapped: None,
            ungapped_length: None,
            ungapped_slopes: None,
            even_scores: false,
        })
    }

    pub fn background(&self) -> &Frequencies {
        &self.background
    }

    fn scores_of(&self, query: &[u8]) -> Option<ScoreDistribution> {
        let letters = Frequencies::of_query(self.molecule, query)?;
        Some(ScoreDistribution::of_matrix(
            &self.matrix,
            &letters,
            &self.background,
        ))
    }

    /// The parameters without gaps for this query's composition; none if it cannot be searched.
    pub fn ungapped(&self, query: &[u8]) -> Option<Gumbel> {
        let plain_dna = self.molecule == Molecule::Dna
            && reward_and_penalty(&self.matrix).is_some()
            && !query.is_empty()
            && query.iter().fold(0, |all, code| all | code) < 4;
        if plain_dna {
            return Some(self.ideal);
        }
        self.scores_of(query)?.gumbel(Series::Short).ok()
    }

    /// The same for a frame of a translated query, whose λ is never above the ideal one.
    pub fn ungapped_translated(&self, frame: &[u8]) -> Option<Gumbel> {
        let scores = self.scores_of(frame)?;
        let lambda = scores.lambda().ok()?;
        if lambda >= self.ideal.lambda {
            return Some(self.ideal);
        }
        scores.gumbel_at(lambda, Series::Short).ok()
    }

    /// The parameters behind the bits and E-values of a query that has `ungapped` without gaps.
    pub fn gumbel(&self, ungapped: &Gumbel) -> Gumbel {
        self.gapped.map_or(*ungapped, |gapped| gapped.gumbel)
    }

    /// The same for position-specific scores on the matrix's scale. Their K changes with gaps
    /// in the same proportion as the matrix's.
    pub fn profile_gumbel(&self, ungapped: &Gumbel) -> Gumbel {
        let own = |Gapped { gumbel, .. }| Gumbel {
            k: gumbel.k * ungapped.k / self.ideal.k,
            ..gumbel
        };
        self.gapped.map_or(*ungapped, own)
    }

    /// The E-values of gapped protein alignments come from this, not from the search space.
    pub fn spouge(&self) -> Option<&Spouge> {
        self.gapped.as_ref()?.spouge.as_ref()
    }

    pub fn mean_length(&self, ungapped: &Gumbel) -> MeanLength {
        let tabulated = self.gapped.map(|gapped| gapped.length);
        tabulated.or(self.ungapped_length).unwrap_or_else(|| {
            let is_dna = self.molecule == Molecule::Dna;
            let short = matches!(reward_and_penalty(&self.matrix), Some((1, -1) | (2, -3)));
            MeanLength {
                a: ungapped.lambda / ungapped.h,
                b: if is_dna && short { -2.0 } else { 0.0 },
            }
        })
    }

    /// For a query or frame against a database of `letters` (a third of its bases, if it is
    /// translated) in `sequences`.
    pub fn search_space(
        &self,
        ungapped: &Gumbel,
        query_length: u64,
        letters: u64,
        sequences: u64,
    ) -> SearchSpace {
        let length = self.mean_length(ungapped);
        length.search_space(&self.gumbel(ungapped), query_length, letters, sequences)
    }

    /// The least score that reaches `evalue` for a query of the background's composition.
    pub fn cutoff(&self, evalue: f64, query_length: u64, letters: u64, sequences: u64) -> i32 {
        if let Some(spouge) = self.spouge() {
            let mean_length = (letters / sequences.max(1)).max(1);
            return spouge.cutoff(evalue, query_length, mean_length, letters) + 1;
        }
        let space = self.search_space(&self.ideal, query_length, letters, sequences);
        let least = self.gumbel(&self.ideal).cutoff(evalue, space.cells as f64);
        self.score_for_evalue(least.saturating_add(self.even_scores.into()))
    }

    /// The score that an E-value is taken from: some DNA schemes round odd scores down.
    pub fn score_for_evalue(&self, score: i32) -> i32 {
        score & !i32::from(self.even_scores)
    }
}
