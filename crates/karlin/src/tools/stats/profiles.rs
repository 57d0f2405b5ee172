//! The Gumbel parameters of the hybrid scores of profiles (Yu and Hwa 2001). Theory gives λ = 1,
//! so fitting λ to random sequences shows how far a profile's E-values can be trusted.

use crate::tools::answer::{Answer, rounded};
use karlin_align::hybrid::{Model, Steps};
use karlin_core::input::HmmReader;
use karlin_core::scoring::Profile;
use karlin_core::{Error, Molecule, Result, simd};
use karlin_search::{Plan, ProfileQuery, Program};
use karlin_stats::Frequencies;
use karlin_stats::hybrid::{HybridGumbel, random_scores};
use karlin_stats::simulate::gumbel_lambda;
use rayon::prelude::*;
use serde_json::json;
use std::path::Path;

/// Long enough for the edge effect to be small, and enough of them to fit λ to 2%.
const LENGTH: usize = 1000;
const SEQUENCES: usize = 1500;
/// Profiles are read so many at a time, since a library of them may be large.
const BATCH: usize = 64;

#[derive(Clone, Debug, serde::Serialize)]
pub struct ProfileFit {
    pub name: String,
    pub length: usize,
    pub lambda: f64,
    pub lambda_error: f64,
    pub k: f64,
    pub h: f64,
}

pub fn of_hmms(path: &Path, seed: u64) -> Result<Vec<ProfileFit>> {
    let background = Frequencies::standard(Molecule::Protein);
    let (mut reader, mut fits) = (HmmReader::open(path)?.fuse(), Vec::new());
    loop {
        let batch: Vec<_> = reader.by_ref().take(BATCH).collect::<Result<_>>()?;
        if batch.is_empty() {
            return fits.into_iter().collect();
        }
        fits.par_extend(batch.par_iter().map(|hmm| {
            let name = hmm.title.split(' ').next().unwrap_or_default();
            fit(name, Model::of_hmm(hmm, &background.0), &background, seed)
        }));
    }
}

pub fn of_pssm(path: &Path, plan: &Plan, seed: u64) -> Result<Vec<ProfileFit>> {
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
    let name = title.split_whitespace().next().unwrap_or("PSSM");
    Ok(vec![fit(name, model, plan.scheme().background(), seed)?])
}

fn fit(name: &str, model: Model, background: &Frequencies, seed: u64) -> Result<ProfileFit> {
    let (level, model) = (simd::chosen()?, model.normalised(&background.0));
    let scores = random_scores(&model, background, level, (LENGTH, SEQUENCES), seed);
    let flat = format!(
        "every random sequence has the same score with {name}, so no Gumbel parameters can be fitted"
    );
    let lambda = gumbel_lambda(&scores).ok_or(Error::input(flat))?;
    let HybridGumbel { k, h, .. } = HybridGumbel::of_model(&model, background, level);
    Ok(ProfileFit {
        name: name.into(),
        length: model.nodes.len(),
        lambda,
        lambda_error: 0.78 * lambda / (SEQUENCES as f64).sqrt(),
        k,
        h,
    })
}

pub fn answer(fits: &[ProfileFit]) -> Answer {
    let mut answer = Answer::default();
    for fit in fits {
        let (lambda, error, length) = (fit.lambda, fit.lambda_error, fit.length);
        let (k, h) = (rounded(fit.k, 2), rounded(fit.h, 2));
        let text = format!("lambda {lambda:.2} ± {error:.2}, K {k}, H {h}, {length} positions");
        answer.line(&fit.name, text);
    }
    answer.field("models", json!(fits));
    answer
}
