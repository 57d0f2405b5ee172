//! What a pair's score says against chance.

use super::{Flags, Mode};
use crate::Call;
use crate::flags::Chosen;
use karlin_align::pair_hmm::PairHmm;
use karlin_core::Result;
use karlin_search::QueryStatistics;
use karlin_stats::hybrid::HybridGumbel;
use karlin_stats::{Frequencies, Gumbel, Scheme, ScoreDistribution, Spouge};

#[derive(Clone, Copy)]
pub struct Significance {
    pub bits: f64,
    pub evalue: f64,
}

pub struct Judge {
    /// The scheme as probabilities, for posteriors and hybrid scores.
    pub hmm: Option<PairHmm>,
    law: Law,
}

enum Law {
    None,
    Local(Box<Scheme>),
    Hybrid(HybridGumbel),
}

impl Judge {
    pub fn new(flags: &Flags, chosen: &Chosen, call: &Call) -> Result<Self> {
        let gaps = (!flags.ungapped).then_some(chosen.gaps);
        let background = Frequencies::standard(chosen.molecule);
        let hmm = || {
            let lambda =
                ScoreDistribution::of_matrix(&chosen.matrix, &background, &background).lambda()?;
            PairHmm::of_scheme(&chosen.matrix, lambda, gaps)
        };
        let hmm = (flags.posterior || flags.mode == Mode::Hybrid)
            .then(hmm)
            .transpose()?;
        // A search's formats have no way to leave E out, so there every mode has the local law.
        let law = match (flags.mode, &hmm) {
            (Mode::Hybrid, Some(hmm)) => Law::Hybrid(HybridGumbel::simulate(
                hmm,
                &background,
                flags.seed.unwrap_or(1),
            )?),
            (Mode::Global | Mode::Semiglobal, _) if flags.outfmt.is_none() => Law::None,
            _ => match Scheme::new(chosen.molecule, &chosen.matrix, gaps) {
                Ok(scheme) => Law::Local(Box::new(scheme)),
                Err(cause) => {
                    call.warn(format_args!(
                        "the scores come without bits and E-values: {cause}"
                    ));
                    Law::None
                }
            },
        };
        Ok(Self { hmm, law })
    }

    pub fn spouge(&self) -> Option<&Spouge> {
        match &self.law {
            Law::Local(scheme) => scheme.spouge(),
            _ => None,
        }
    }

    /// The laws for this query. Without gaps, they depend on its composition.
    pub fn summary(&self, query: &[u8]) -> QueryStatistics {
        let (ungapped, gapped) = match &self.law {
            Law::None => (None, None),
            Law::Local(scheme) => (
                Some(scheme.ungapped(query).unwrap_or(scheme.ideal)),
                scheme.gapped.map(|gapped| gapped.gumbel),
            ),
            Law::Hybrid(law) => (Some(law.gumbel()), Some(law.gumbel())),
        };
        QueryStatistics {
            ungapped,
            gapped,
            ..QueryStatistics::default()
        }
    }

    /// As a search of this one subject would give it. `ungapped` is from [`Self::summary`].
    pub fn significance(
        &self,
        ungapped: Option<Gumbel>,
        score: f64,
        height: usize,
        width: usize,
    ) -> Option<Significance> {
        let (height, width) = (height as u64, width as u64);
        let (law, evalue) = match (&self.law, ungapped) {
            (Law::Local(scheme), Some(ungapped)) => {
                let law = scheme.gumbel(&ungapped);
                (
                    law,
                    match scheme.spouge() {
                        Some(spouge) => spouge.evalue(score, height, width, width),
                        None => {
                            let space = scheme.search_space(&ungapped, height, width, 1).cells;
                            law.evalue(scheme.score_for_evalue(score as i32).into(), space as f64)
                        }
                    },
                )
            }
            (Law::Hybrid(law), _) => (law.gumbel(), law.evalue(score, height, width)),
            _ => return None,
        };
        // No more alignments can be expected than there are places to end.
        let evalue = evalue.min((height.max(1) * width.max(1)) as f64);
        Some(Significance {
            bits: law.bits(score),
            evalue,
        })
    }
}
