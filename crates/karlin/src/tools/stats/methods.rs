//! Finds a scheme's Gumbel parameters: from NCBI's tables, by formula, or by simulation.
//! Unless the request names a method, it is the one that a search would use.

use super::convert::Evalues;
use super::request::{Method, Request};
use super::statistics::Statistics;
use crate::Watch;
use crate::tools::scheme::ScoringScheme;
use karlin_core::{Error, Result, simd};
use karlin_stats::simulate::{Estimate, Fit, Simulator};
use karlin_stats::{Frequencies, Gapped, MeanLength, Scheme, ScoreDistribution, Series};

pub fn find(
    request: &Request,
    scheme: &ScoringScheme,
    counted: Option<Frequencies>,
    pair: Option<[Vec<u8>; 2]>,
    watch: &Watch,
) -> Result<(Statistics, Evalues)> {
    let (molecule, matrix, seed) = (scheme.molecule, &scheme.matrix, request.seed.unwrap_or(1));
    // The formulas are for no gaps, unless the request names gap costs.
    let by_default = request.scoring.gapopen.is_none() && request.scoring.gapextend.is_none();
    let ungapped = request.ungapped || request.method == Some(Method::Exact) && by_default;
    let gaps = (!ungapped).then_some(scheme.gaps);
    let tabulated = || match counted {
        Some(_) => Ok(None),
        None => Scheme::tabulated(molecule, matrix, gaps),
    };
    let method = match named_method(request)? {
        Some(method) => method,
        None if ungapped => Method::Exact,
        None if tabulated()?.is_some() => Method::Table,
        None => Method::Importance,
    };
    let share = |(code, share): (usize, f64)| (char::from(molecule.letter(code as u8)), share);
    let mut found = Statistics {
        scores: scheme.name(),
        gaps,
        method,
        background: counted.map(|all| (all.present().map(share).collect(), all.entropy_bits())),
        ..Statistics::default()
    };
    let background = counted.unwrap_or_else(|| Frequencies::standard(molecule));
    if method == Method::Table {
        let lacking =
            "NCBI's tables lack this scheme or background: leave out -method, and it is estimated";
        let evalues = found.take_table(&tabulated()?.ok_or(Error::input(lacking))?);
        return Ok((found, evalues));
    }
    if method == Method::Exact && ungapped {
        let scores = ScoreDistribution::of_matrix(matrix, &background, &background);
        let evalues = found.take_formulas(&scores, tabulated()?)?;
        return Ok((found, evalues));
    }

    let simulator = Simulator::new(simd::chosen()?, molecule, matrix, gaps, background)?;
    let simulator = simulator.watch(watch.steps().clone());
    found.seed = Some(seed);
    if method != Method::Exact && !ungapped {
        found.phase_slope = Some(simulator.check_phase(seed)?);
    }
    let fit = match method {
        Method::Shuffle => {
            let pairs = request.pairs.unwrap_or(10_000) as usize;
            let lengths = [request.query_length, request.subject_length].map(|n| n.unwrap_or(400));
            let fit = match &pair {
                Some([x, y]) => simulator.by_shuffling(seed, pairs, [x, y])?,
                None => simulator.by_random_pairs(seed, pairs, lengths)?,
            };
            let pair_score = pair.map(|[x, y]| simulator.local_score(&x, &y));
            found.pair_score = pair_score.transpose()?;
            (found.lambda, found.k, found.shuffled) = (fit.lambda, fit.k, Some(fit.clone()));
            return Ok((found, Evalues::Fitted(fit)));
        }
        Method::Exact => {
            let needs = "-method exact needs -ungapped, or DNA with -gapopen 0 and a -gapextend of half the penalty";
            let lambda = simulator.solvable_lambda().ok_or(Error::input(needs))??;
            simulator.with_lambda(seed, lambda)?
        }
        Method::Island => {
            simulator.by_islands(seed, 1e6 * f64::from(request.area.unwrap_or(2000)))?
        }
        _ => simulator.by_importance(seed, request.repeats.map(|repeats| repeats as usize))?,
    };
    found.take_fit(&fit);
    Ok((found, Evalues::Formula(simulator.constants(&fit), false)))
}

/// The method that the request names, or that one of its settings belongs to.
fn named_method(request: &Request) -> Result<Option<Method>> {
    let needs = [
        (request.pair.is_some(), "two sequences go", Method::Shuffle),
        (request.pairs.is_some(), "-pairs goes", Method::Shuffle),
        (request.plot, "-plot goes", Method::Shuffle),
        (request.area.is_some(), "-area goes", Method::Island),
        (
            request.repeats.is_some(),
            "-repeats goes",
            Method::Importance,
        ),
    ];
    let mut method = request.method;
    for (_, what, needed) in needs.into_iter().filter(|need| need.0) {
        if *method.get_or_insert(needed) != needed {
            let message = format!("{what} with -method {} only", needed.name());
            return Err(Error::input(message));
        }
    }
    Ok(method)
}

impl Statistics {
    fn take_exact(&mut self, constants: Gapped, even_scores: bool) -> Evalues {
        let Gapped { gumbel, length, .. } = constants;
        [self.lambda, self.k] = [gumbel.lambda, gumbel.k].map(Estimate::exact);
        [self.h, self.a, self.b] = [gumbel.h, length.a, length.b].map(exact);
        if let Some(spouge) = constants.spouge {
            [self.alpha, self.sigma] = [spouge.variance.slope, spouge.covariance.slope].map(exact);
        }
        Evalues::Formula(constants, even_scores)
    }

    fn take_table(&mut self, scheme: &Scheme) -> Evalues {
        let constants = Gapped {
            gumbel: scheme.gumbel(&scheme.ideal),
            length: scheme.mean_length(&scheme.ideal),
            spouge: scheme.spouge().copied(),
        };
        self.take_exact(constants, scheme.score_for_evalue(1) == 0)
    }

    fn take_formulas(
        &mut self,
        scores: &ScoreDistribution,
        table: Option<Scheme>,
    ) -> Result<Evalues> {
        let gumbel = scores.gumbel(Series::Converged)?;
        let [a, alpha] = scores.length_slopes(gumbel.lambda);
        let b = table.map_or(0.0, |scheme| scheme.mean_length(&gumbel).b);
        [self.alpha, self.clumping_k] = [alpha, scores.clumping_k()].map(exact);
        self.expected_score = exact(scores.mean());
        let constants = Gapped {
            gumbel,
            length: MeanLength { a, b },
            spouge: None,
        };
        Ok(self.take_exact(constants, false))
    }

    fn take_fit(&mut self, fit: &Fit) {
        let lengths = fit.lengths;
        (self.islands, self.lambda, self.k) = (Some(fit.islands), fit.lambda, fit.k);
        [self.h, self.a, self.b] = [fit.h(), lengths.mean.slope, lengths.mean.intercept].map(Some);
        [self.alpha, self.sigma] = [lengths.variance.slope, lengths.covariance.slope].map(Some);
    }
}

fn exact(value: f64) -> Option<Estimate> {
    Some(Estimate::exact(value))
}
