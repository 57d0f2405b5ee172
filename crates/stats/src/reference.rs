//! A fixed sample of real proteins, on which each query of a hybrid search is tried first. They
//! share with it what unrelated proteins share, so they tell how often chance will reach a score.
//! Nothing depends on the database, and so nothing on the shard.

use crate::context::expected_letters;
use crate::data;
use karlin_align::hybrid::{Chances, Striped, gapless};
use karlin_core::Molecule;
use karlin_core::simd::Level;
use std::sync::LazyLock;

static PROTEINS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let lines = data::lines(include_str!("../data/reference.txt"));
    Vec::from_iter(lines.map(|fields| Molecule::Protein.encode(fields[0])))
});

/// The best of every so many scores are taken for the tail of their distribution.
const TAIL: usize = 4;

pub struct Reference {
    subjects: gapless::Subjects<'static>,
    expected: Option<Vec<Vec<Chances>>>,
}

impl Reference {
    /// With `expects_letters`, its scores are those against the letters that each protein suggests.
    pub fn new(level: Level, expects_letters: bool) -> Self {
        let expected = PROTEINS.iter().map(|one| expected_letters(level, one));
        Self {
            subjects: gapless::Subjects::new(level, PROTEINS.iter().map(Vec::as_slice).collect()),
            expected: expects_letters.then(|| expected.collect()),
        }
    }

    /// The c of e^c·n·e^−x, the number of hybrid scores of x nats that n letters have by chance. It is
    /// the likeliest c for the tail, and good to about 0.18. A few relatives hardly move it.
    ///
    /// High scores need room, so shuffled proteins reach them less often than this says. Real ones
    /// reach them more often than shuffled ones, by about as much, so there is no edge correction.
    pub fn hybrid_offset(&self, model: &Striped) -> f64 {
        let rate = |(index, letters): (usize, &Vec<u8>)| {
            let expected = self.expected.as_ref().map(|all| &all[index][..]);
            letters.len() as f64 * libm::exp(-model.sums(letters, expected).peak.score.min(100.0))
        };
        let mut rates = Vec::from_iter(PROTEINS.iter().enumerate().map(rate));
        rates.sort_by(f64::total_cmp);
        let count = rates.len() / TAIL;
        let capped = rates.iter().map(|rate| rate.min(rates[count - 1]));
        libm::log(count as f64 / capped.sum::<f64>())
    }

    /// The c of e^c·n·e^−x, the number of gap-free segments of x nats that n letters have by chance.
    pub fn gapless_offset(&self, model: &gapless::Scores) -> f64 {
        let mut scores = self.subjects.scores(model);
        let rank = scores.len() - scores.len() / TAIL;
        let nats = f64::from(*scores.select_nth_unstable(rank).1) / gapless::UNITS_PER_NAT;
        nats + libm::log(-libm::log1p(-1.0 / TAIL as f64) / PROTEINS[0].len() as f64)
    }
}
