//! The rapid tasks' correction for composition: points are taken off a finished alignment.
//!
//! A score weighs "these are related" against "the subject is random". As in HMMER (Eddy 2011), a
//! third explanation is allowed for, that the subject is merely rich in what the aligned part of
//! the query is rich in. Where that fits much better than chance, the score is weighed against it.

use crate::plan::Plan;
use crate::tuning;
use fearless_simd::{Level, Simd, dispatch, f32x16, prelude::*};
use karlin_core::alphabet::CODES;
use karlin_stats::count_codes;

pub(crate) struct BiasCorrection {
    /// The odds of each pair of letters that its score implies.
    odds: Box<[[f32; CODES]; CODES]>,
    /// The logarithm of the prior odds that a subject has the query's bias.
    log_prior: f64,
    lambda: f64,
    level: Level,
}

impl BiasCorrection {
    pub fn new(plan: &Plan) -> Self {
        let ideal = &plan.scheme.ideal;
        let odds = |score: i16| libm::exp(ideal.lambda * f64::from(score)) as f32;
        Self {
            odds: Box::new(plan.matrix.rows.map(|row| row.map(odds))),
            log_prior: -tuning::RAPID_BIAS_PRIOR_NATS.get(),
            lambda: plan.scheme.gumbel(ideal).lambda,
            level: plan.level,
        }
    }

    /// The odds of each subject letter against a random letter of the query.
    #[inline(always)]
    fn mean_odds<S: Simd>(&self, simd: S, query: &[u8]) -> [f32; CODES] {
        let (mut low, mut high) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
        for (&count, row) in count_codes(query).iter().zip(self.odds.iter()) {
            low += f32x16::from_slice(simd, &row[..16]) * count as u32 as f32;
            high += f32x16::from_slice(simd, &row[16..]) * count as u32 as f32;
        }
        let mut odds = [0.0; CODES];
        (low / query.len() as f32).store_slice(&mut odds[..16]);
        (high / query.len() as f32).store_slice(&mut odds[16..]);
        odds
    }

    /// The points that an alignment of these two stretches loses.
    pub fn deduction(&self, query: &[u8], subject: &[u8]) -> i32 {
        // The product of this many odds cannot overflow.
        const FACTORS: usize = 32;
        let odds = dispatch!(self.level, simd => self.mean_odds(simd, query));
        let of_letter = |&letter: &u8| f64::from(odds[usize::from(letter) % CODES]);
        let of_letters = |letters: &[u8]| libm::log(letters.iter().map(of_letter).product());
        let bias = self.log_prior + subject.chunks(FACTORS).map(of_letters).sum::<f64>();
        let nats = bias.max(0.0) + libm::log1p(libm::exp(-bias.abs()));
        (nats / self.lambda) as i32
    }
}
