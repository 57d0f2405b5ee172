//! Turns a raw score, bits, an E-value or a P-value into the others.

use super::request::Request;
use super::statistics::Statistics;
use karlin_core::{Error, Result};
use karlin_stats::simulate::{Estimate, Shuffled};
use karlin_stats::{Gapped, Gumbel};

/// What gives the E-value of a score, with the edge correction that suits the method.
pub enum Evalues {
    /// The flag says whether odd scores are rounded down, as in some of NCBI's DNA schemes.
    Formula(Gapped, bool),
    /// A fit to pairs of these very lengths needs no edge correction.
    Fitted(Shuffled),
}

impl Evalues {
    fn gumbel(&self) -> Gumbel {
        match self {
            Self::Formula(constants, _) => constants.gumbel,
            // Pairs of one size say nothing of H, and no conversion needs it.
            Self::Fitted(fit) => Gumbel {
                lambda: fit.lambda.value,
                k: fit.k.value,
                h: f64::NAN,
            },
        }
    }

    /// In a database of `letters`, whose sequences are all as long as the subject.
    fn of(&self, score: f64, [query, subject]: [u64; 2], letters: u64) -> Estimate {
        let (constants, score) = match self {
            Self::Fitted(fit) => return fit.evalue(score).times(letters as f64 / subject as f64),
            Self::Formula(constants, true) => (constants, (score / 2.0).floor() * 2.0),
            Self::Formula(constants, false) => (constants, score),
        };
        if let Some(spouge) = constants.spouge {
            return Estimate::exact(spouge.evalue(score, query, subject, letters));
        }
        let Gapped { gumbel, length, .. } = constants;
        let space = length.search_space(gumbel, query, letters, letters / subject);
        Estimate::exact(gumbel.evalue(score, space.cells as f64))
    }

    fn least_score(&self, evalue: f64, lengths: [u64; 2], letters: u64) -> f64 {
        let (mut common, mut rare) = (0, i32::MAX);
        while rare - common > 1 {
            let middle = i32::midpoint(common, rare);
            let is_common = self.of(middle.into(), lengths, letters).value > evalue;
            *if is_common { &mut common } else { &mut rare } = middle;
        }
        rare.into()
    }
}

pub fn fill(request: &Request, evalues: &Evalues, found: &mut Statistics) -> Result<()> {
    let gumbel = evalues.gumbel();
    let of_bits = request.bits.map(|bits| gumbel.score_of_bits(bits));
    let of_pvalue = request.pvalue.map(|chance| -(-chance).ln_1p());
    let mut score = found.pair_score.or(request.score).or(of_bits);
    let wanted = request.evalue.or(of_pvalue);
    let mut lengths = (request.query_length.zip(request.subject_length)).map(<[_; 2]>::from);
    match &found.shuffled {
        Some(fit) if request.pair.is_some() => lengths = Some(fit.lengths),
        None if lengths.is_some() && score.or(wanted).is_none() => {
            let needs = "-query_length needs -score, -bits, -evalue or -pvalue";
            return Err(Error::input(needs));
        }
        _ => {}
    }
    let mut evalue = wanted.map(Estimate::exact);
    if let Some(lengths) = lengths.map(|lengths| lengths.map(|length| length as u64)) {
        let letters = request.dbsize.map_or(lengths[1], |size| size as u64);
        if letters < lengths[1] {
            let message = "-dbsize cannot be less than the subject's length";
            return Err(Error::input(message));
        }
        score = score.or(wanted.map(|evalue| evalues.least_score(evalue, lengths, letters)));
        evalue = score.map(|score| evalues.of(score, lengths, letters));
    }
    if request.dbsize.is_some() && (lengths.is_none() || evalue.is_none())
        || request.hits.is_some() && evalue.is_none()
    {
        let needs = "-db, -dbsize and -hits need a score, with -query_length";
        return Err(Error::input(needs));
    }
    (found.score, found.bits) = (score, score.map(|score| gumbel.bits(score)));
    (found.evalue, found.hits) = (evalue, request.hits);
    Ok(())
}
