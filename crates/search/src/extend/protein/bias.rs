//! The rapid tasks' correction for composition: points are taken off a finished alignment.
//!
//! A score weighs "these are related" against "the subject is random". As in HMMER (Eddy 2011), a
//! third explanation is allowed for, that the subject is merely rich in what the aligned part of
//! the query is rich in. Where that fits much better than chance, the score is weighed against it.

use crate::plan::Plan;
use crate::tuning;
use karlin_core::alphabet::CODES;
use karlin_stats::count_codes;

pub(crate) struct BiasCorrection {
    /// The odds of each pair of letters that its score implies.
    odds: Box<[[f32; CODES]; CODES]>,
    /// The logarithm of the prior odds that a subject has the query's bias.
    log_prior: f64,
    lambda: f64,
}

impl BiasCorrection {
    pub fn new(plan: &Plan) -> Self {
        let ideal = &plan.scheme.ideal;
        let odds = |score: i16| libm::exp(ideal.lambda * f64::from(score)) as f32;
        Self {
            odds: Box::new(plan.matrix.rows.map(|row| row.map(odds))),
            log_prior: -tuning::BIAS_PRIOR_NATS.get(),
            lambda: plan.scheme.gumbel(ideal).lambda,
        }
    }

    /// The points that an alignment of these two stretches loses.
    pub fn deduction(&self, query: &[u8], subject: &[u8]) -> i32 {
        // The product of this many odds cannot overflow.
        const FACTORS: usize = 32;
        let mut odds = [0.0; CODES];
        for (count, row) in count_codes(query).into_iter().zip(self.odds.iter()) {
            let share = count as f32 / query.len() as f32;
            for (sum, odds) in odds.iter_mut().zip(row) {
                *sum += share * odds;
            }
        }
        let of_letter = |&letter: &u8| f64::from(odds[usize::from(letter) % CODES]);
        let of_letters = |letters: &[u8]| libm::log(letters.iter().map(of_letter).product());
        let bias = self.log_prior + subject.chunks(FACTORS).map(of_letters).sum::<f64>();
        let nats = bias.max(0.0) + libm::log1p(libm::exp(-bias.abs()));
        (nats / self.lambda) as i32
    }
}
