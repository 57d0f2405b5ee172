//! The law of the hybrid scores of position-specific models.

use crate::answer::{Answer, rounded};
use karlin_align::hybrid::{Model, Steps};
use karlin_core::input::HmmReader;
use karlin_core::scoring::Profile;
use karlin_core::{Error, Molecule, Result, simd};
use karlin_search::{Plan, ProfileQuery, Program};
use karlin_stats::Frequencies;
use karlin_stats::hybrid::{HybridGumbel, random_scores};
use karlin_stats::simulate::gumbel_lambda;
use rayon::prelude::*;
use serde_json::{Value, json};
use std::path::Path;

/// Long enough for the edge effect to be small, and enough of them to fit λ to 2%.
const LENGTH: usize = 1000;
const SEQUENCES: usize = 1500;

pub fn of_hmms(path: &Path, seed: u64) -> Result<Answer> {
    let background = Frequencies::standard(Molecule::Protein);
    let named = HmmReader::open(path)?.map(|hmm| {
        let hmm = hmm?;
        let name = hmm.title.split(' ').next().unwrap_or_default().to_owned();
        Ok((name, Model::of_hmm(&hmm, &background.0)))
    });
    of_models(named, &background, seed)
}

pub fn of_pssm(path: &Path, plan: &Plan, seed: u64) -> Result<Answer> {
    if plan.options().program() != Program::Blastp {
        return Err(Error::input("-in_pssm needs a -matrix for proteins"));
    }
    let ProfileQuery { title, pssm, .. } = ProfileQuery::read_checkpoint(path, plan)?;
    let profile = Profile {
        letters: &pssm.query,
        rows: &pssm.rows,
        by_position: true,
    };
    let lambda = plan.scheme().ideal.lambda;
    let model = Model::of_profile(profile, lambda, Steps::of_costs(plan.gaps(), lambda)?);
    let name = title.split_whitespace().next().unwrap_or("PSSM").to_owned();
    of_models(
        [Ok((name, model))].into_iter(),
        plan.scheme().background(),
        seed,
    )
}

/// For each model, the λ fitted to its scores against random sequences, which should be near 1,
/// and its K and H.
fn of_models(
    mut named: impl Iterator<Item = Result<(String, Model)>>,
    background: &Frequencies,
    seed: u64,
) -> Result<Answer> {
    const BATCH: usize = 64;
    let level = simd::chosen()?;
    let study = |(name, model): (String, Model)| {
        let model = model.normalised(&background.0);
        let lambda = gumbel_lambda(&random_scores(
            &model,
            background,
            level,
            (LENGTH, SEQUENCES),
            seed,
        ));
        (
            name,
            model.nodes.len(),
            lambda,
            HybridGumbel::of_model(&model, background, level),
        )
    };
    let (mut answer, mut models) = (Answer::default(), Vec::new());
    loop {
        let batch: Vec<_> = named.by_ref().take(BATCH).collect::<Result<_>>()?;
        if batch.is_empty() {
            answer.field("models", Value::Array(models));
            return Ok(answer);
        }
        for (name, length, lambda, law) in batch.into_par_iter().map(study).collect::<Vec<_>>() {
            let flat = || {
                Error::input(format!(
                    "every random sequence has the same score with {name}, so no law can be fitted"
                ))
            };
            let lambda = lambda.ok_or_else(flat)?;
            let error = 0.78 * lambda / (SEQUENCES as f64).sqrt();
            let (k, h) = (rounded(law.k, 2), rounded(law.h, 2));
            answer.line(
                &name,
                format!("lambda {lambda:.2} ± {error:.2}, K {k}, H {h}, {length} positions"),
            );
            models.push(json!({"name": name, "length": length, "lambda": lambda, "lambda_error": error, "k": law.k, "h": law.h}));
        }
    }
}
