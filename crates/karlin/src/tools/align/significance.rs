//! The bits and E-value of a pair's score, as a search of that one subject would give them.

use super::request::{Mode, Request};
use crate::Watch;
use crate::tools::scheme::ScoringScheme;
use karlin_align::pair_hmm::PairHmm;
use karlin_core::Result;
use karlin_search::QueryStatistics;
use karlin_stats::hybrid::HybridGumbel;
use karlin_stats::{Frequencies, Gumbel, Scheme, pvalue};

#[derive(Clone, Copy, Debug)]
pub struct Significance {
    pub bits: f64,
    pub evalue: f64,
}

impl Significance {
    pub fn pvalue(&self) -> f64 {
        pvalue(self.evalue)
    }
}

/// The distribution of chance scores.
pub enum NullModel {
    Unknown,
    Local(Box<Scheme>),
    Hybrid(HybridGumbel),
}

impl NullModel {
    pub fn new(
        request: &Request,
        scheme: &ScoringScheme,
        hmm: Option<&PairHmm>,
        watch: &Watch,
    ) -> Result<Self> {
        let gaps = (!request.ungapped).then_some(scheme.gaps);
        Ok(match (request.mode, hmm) {
            (Mode::Hybrid, Some(hmm)) => {
                let (background, seed) = (Frequencies::standard(scheme.molecule), request.seed);
                Self::Hybrid(HybridGumbel::simulate(hmm, &background, seed.unwrap_or(1))?)
            }
            (Mode::Global | Mode::Semiglobal, _) if !request.always_evalue => Self::Unknown,
            _ => match Scheme::new(scheme.molecule, &scheme.matrix, gaps) {
                Ok(scheme) => Self::Local(Box::new(scheme)),
                Err(cause) => {
                    watch.warn(format!(
                        "the scores come without bits and E-values: {cause}"
                    ));
                    Self::Unknown
                }
            },
        })
    }

    /// The Gumbel parameters for this query. Without gaps, they depend on its composition.
    pub fn of_query(&self, query: &[u8]) -> QueryStatistics {
        let (ungapped, gapped) = match self {
            Self::Unknown => (None, None),
            Self::Local(scheme) => (
                Some(scheme.ungapped(query).unwrap_or(scheme.ideal)),
                scheme.gapped.map(|gapped| gapped.gumbel),
            ),
            Self::Hybrid(hybrid) => (Some(hybrid.gumbel()), Some(hybrid.gumbel())),
        };
        QueryStatistics {
            ungapped,
            gapped,
            ..QueryStatistics::default()
        }
    }

    /// `ungapped` is from [`Self::of_query`].
    pub fn judge(&self, ungapped: Gumbel, score: f64, lengths: [usize; 2]) -> Option<Significance> {
        let [height, width] = lengths.map(|length| length as u64);
        let (gumbel, evalue) = match self {
            Self::Unknown => return None,
            Self::Local(scheme) => {
                let gumbel = scheme.gumbel(&ungapped);
                let evalue = match scheme.spouge() {
                    Some(spouge) => spouge.evalue(score, height, width, width),
                    None => {
                        let space = scheme.search_space(&ungapped, height, width, 1).cells;
                        gumbel.evalue(scheme.score_for_evalue(score as i32).into(), space as f64)
                    }
                };
                (gumbel, evalue)
            }
            Self::Hybrid(hybrid) => (hybrid.gumbel(), hybrid.evalue(score, height, width)),
        };
        Some(Significance {
            bits: gumbel.bits(score),
            // No more alignments can be expected than there are places to end.
            evalue: evalue.min((height.max(1) * width.max(1)) as f64),
        })
    }
}
