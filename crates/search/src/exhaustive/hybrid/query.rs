//! Turns each context of a batch into a model, in the forms that the kernels take, and finds its
//! statistics.

use crate::evalue::hybrid::{Statistics, UNITS_PER_NAT};
use crate::plan::options::Composition;
use crate::prepare::batch::{Batch, Context};
use crate::tuning;
use karlin_align::hybrid::{Model, Node, ShortModel, Steps, Striped, gapless};
use karlin_core::Result;
use karlin_core::alphabet::protein;
use karlin_core::input::Hmm;
use karlin_stats::Gumbel;
use karlin_stats::context::{Prediction, predict_from_sequence};
use karlin_stats::forward::{self, ForwardTail};
use karlin_stats::pssm::Pssm;
use karlin_stats::reference::Reference;
use rayon::prelude::*;

pub(super) struct HybridQuery {
    pub model: Model,
    pub striped: Striped,
    pub short: ShortModel,
    pub gapless: gapless::Scores,
    /// See [`Reference::gapless_offset`].
    pub gapless_offset: f64,
}

/// The odds of each amino acid in a relative, up to a factor. Nothing is known where the query's
/// `letter` is masked, or is none of the twenty.
pub(crate) fn predicted_odds(letter: u8, prediction: &Prediction) -> [f64; 20] {
    if !protein::STANDARD.contains(&letter) {
        return [1.0; _];
    }
    let sharpness = tuning::SENSITIVE_SHARPNESS.get() as f32;
    (prediction.log_odds).map(|nats| libm::expf(sharpness * nats).into())
}

/// The model of a sensitive task. Its chances of gaps always come from the letters of the query,
/// since a checkpoint has no place for them.
fn sensitive_model(batch: &Batch, context: &Context, pssm: Option<&Pssm>) -> Model {
    let (plan, letters) = (batch.plan, &batch.letters[context.range.clone()]);
    let (background, lambda) = (&plan.scheme.background().0, plan.scheme.ideal.lambda);
    let first = batch.queries[context.query].window.range.start;
    let predictions = predict_from_sequence(plan.level, letters);
    let extend = tuning::SENSITIVE_GAP_EXTENSION.get();
    let node = |(at, &letter): (usize, &u8)| {
        let odds = match pssm {
            Some(pssm) if protein::STANDARD.contains(&letter) => protein::STANDARD
                .map(usize::from)
                .map(|code| match pssm.frequencies[first + at][code] {
                    0.0 => libm::exp(lambda * f64::from(pssm.rows[first + at][code])),
                    chance => chance / background[code],
                }),
            _ => predicted_odds(letter, &predictions[at]),
        };
        let mut steps = Steps::affine(predictions[at].gap / 2.0, extend);
        if letter == protein::STOP {
            steps.pair_to_pair *= Node::STOP_ODDS;
        }
        Node::new(odds, background, steps)
    };
    Model {
        start: Steps::affine(0.0, extend),
        nodes: letters.iter().enumerate().map(node).collect(),
    }
}

/// Builds each context's model, and gives the context that model's statistics. `hmms` and `pssms`
/// each have one for every query, or none.
pub(super) fn prepare(
    batch: &mut Batch,
    hmms: &[Hmm],
    pssms: &[&Pssm],
) -> Result<Vec<HybridQuery>> {
    let plan = batch.plan;
    let lambda = plan.scheme.ideal.lambda;
    let background = match hmms {
        [] => plan.scheme.background(),
        _ => &forward::BACKGROUND,
    };
    let steps = Steps::of_costs(plan.gaps, lambda)?;
    let expects_letters = hmms.is_empty() && plan.options.composition != Composition::Off;
    let reference = Reference::new(plan.level, expects_letters);
    let prepare = |(index, context): (usize, &Context)| {
        let hmm = hmms.get(context.query);
        let model = match hmm {
            Some(hmm) => Model::of_hmm(hmm, &background.0),
            None if plan.options.task.is_sensitive() => {
                sensitive_model(batch, context, pssms.get(context.query).copied())
            }
            None => {
                Model::of_profile(batch.profile(index), lambda, steps).normalised(&background.0)
            }
        };
        let striped = Striped::new(plan.level, model.start, &model.nodes);
        let statistics = match hmm {
            Some(hmm) => Statistics::Forward(ForwardTail::new(hmm.forward)),
            None => Statistics::Peak(reference.hybrid_offset(&striped)),
        };
        let gapless = gapless::Scores::new(&model, &background.0);
        let gumbel = Gumbel {
            lambda: 1.0 / UNITS_PER_NAT,
            k: match statistics {
                Statistics::Peak(offset) => libm::exp(offset) / model.nodes.len() as f64,
                Statistics::Forward(_) => 1.0,
            },
            h: model.entropy(&background.0),
        };
        let query = HybridQuery {
            short: ShortModel::new(&model, hmm.is_some()),
            gapless_offset: reference.gapless_offset(&gapless),
            model,
            striped,
            gapless,
        };
        ((statistics, gumbel), query)
    };
    let (statistics, queries): (Vec<_>, _) =
        batch.contexts.par_iter().enumerate().map(prepare).unzip();
    for (Context { cutoffs, .. }, (statistics, gumbel)) in batch.contexts.iter_mut().zip(statistics)
    {
        (cutoffs.hybrid, cutoffs.gumbel, cutoffs.gapped) = (Some(statistics), gumbel, 1);
    }
    Ok(queries)
}
