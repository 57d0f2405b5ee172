//! Lays the included hits of a round over their query.
//!
//! An alignment often runs a little past its domain by chance. The next round's scores then favour
//! the letters that the subject has there, so it runs further, until the neighbouring domain is
//! searched for too (Gonzalez and Pearson 2010). The sensitive tasks stop that in two ways: weak
//! ends are cut off, and a subject keeps the ends that it was first included with (Li et al. 2012).

use crate::hsp::Hsp;
use crate::tuning;
use karlin_core::alphabet::CODES;
use karlin_core::alphabet::protein::GAP;
use karlin_core::scoring::{GapCosts, Row};
use karlin_stats::pssm::ABSENT;
use std::ops::Range;

/// A position of the query, and the one of the subject that is paired with it.
type Paired = (usize, usize);

fn pairs(hsp: &Hsp) -> Vec<Paired> {
    let (query, subject) = (hsp.query.start, hsp.subject.start);
    let run = |(row, column, length)| {
        (0..length).map(move |at| (query + row + at, subject + column + at))
    };
    hsp.path.pieces().flat_map(run).collect()
}

/// The scores that a round searched with, by which the ends of its alignments are judged.
pub(super) struct Trimmer<'a> {
    pub rows: &'a [Row],
    pub gaps: GapCosts,
    /// The nats in one point of those.
    pub lambda: f64,
}

impl Trimmer<'_> {
    /// How many of these pairs, from an end inwards, come before the score stays above a margin.
    fn weak<'p>(&self, pairs: impl Iterator<Item = &'p Paired>, subject: &[u8]) -> usize {
        let margin = (tuning::SENSITIVE_END_NATS.get() / self.lambda) as i32;
        let (mut sum, mut before, mut weak) = (0, None, 0);
        for (index, &(row, column)) in pairs.enumerate() {
            let (last_row, last_column) = before.replace((row, column)).unwrap_or((row, column));
            let skipped = row
                .abs_diff(last_row)
                .abs_diff(column.abs_diff(last_column)) as i32;
            sum -= i32::from(skipped > 0) * self.gaps.open + skipped * self.gaps.extend;
            if sum < margin {
                weak = index;
            }
            sum += i32::from(self.rows[row][usize::from(subject[column]) % CODES]);
        }
        weak
    }

    /// The pairs without their weak ends. A cut that would leave no room for another domain beyond
    /// it, in either sequence, is not made.
    fn trim<'p>(&self, pairs: &'p [Paired], subject: &[u8]) -> &'p [Paired] {
        let has_room = |query: usize, subject: usize| query.min(subject) >= tuning::SMALLEST_DOMAIN;
        let start = self.weak(pairs.iter(), subject);
        let end = pairs.len() - self.weak(pairs.iter().rev(), subject);
        let (first, last) = (pairs[start], pairs[end - 1]);
        let start = if has_room(first.0, first.1) { start } else { 0 };
        match has_room(self.rows.len() - 1 - last.0, subject.len() - 1 - last.1) {
            true => pairs.get(start..end).unwrap_or_default(),
            false => &pairs[start..],
        }
    }
}

/// A subject's letters over a query of this length, from its included HSPs, best first. Where those
/// overlap, the better one counts.
///
/// With a `trimmer`, `kept` has the stretches of the subject that earlier rounds took. An HSP that
/// meets any stays within them, and any other adds its own.
pub(super) fn row_of(
    hsps: &[&Hsp],
    (length, subject): (usize, &[u8]),
    trimmer: Option<&Trimmer>,
    kept: &mut Vec<Range<usize>>,
) -> Vec<u8> {
    let (mut row, earlier) = (vec![ABSENT; length], kept.len());
    for hsp in hsps.iter().rev() {
        let mut pairs = pairs(hsp);
        if let Some(trimmer) = trimmer {
            pairs = trimmer.trim(&pairs, subject).to_vec();
            let meets =
                |old: &&Range<usize>| old.start < hsp.subject.end && hsp.subject.start < old.end;
            let met = kept[..earlier].iter().filter(meets).cloned();
            match met.reduce(|one, other| one.start.min(other.start)..one.end.max(other.end)) {
                Some(old) => pairs.retain(|pair| old.contains(&pair.1)),
                None => kept.extend(
                    pairs
                        .first()
                        .zip(pairs.last())
                        .map(|(first, last)| first.1..last.1 + 1),
                ),
            }
        }
        if let Some((first, last)) = pairs.first().zip(pairs.last()) {
            row[first.0..=last.0].fill(GAP);
        }
        pairs
            .iter()
            .for_each(|&(position, at)| row[position] = subject[at]);
    }
    row
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_weak_end_is_cut_where_another_domain_could_follow() {
        // The letter 1 gains a nat, and the letter 2 loses one.
        let rows = vec![std::array::from_fn(|code| if code == 1 { 1 } else { -1 }); 200];
        let gaps = GapCosts { open: 3, extend: 1 };
        let trimmer = Trimmer {
            rows: &rows,
            gaps,
            lambda: 1.0,
        };
        let margin = tuning::SENSITIVE_END_NATS.get() as usize;
        let kept = |after: usize| {
            let subject = [
                &[1; 50][..],
                &[2; 6],
                &[1, 2].repeat(5),
                &[1; 7],
                &vec![2; after],
            ]
            .concat();
            let pairs = Vec::from_iter((0..73).map(|at| (at, at)));
            let kept = trimmer.trim(&pairs, &subject);
            (kept[0].0, kept.len())
        };
        assert_eq!(kept(60), (0, 50 - (margin - 2)));
        // The weak end itself is room enough, but a short one at the end of the subject is not.
        assert_eq!(kept(0), kept(60));
        let whole = Vec::from_iter((0..60).map(|at| (at, at)));
        assert_eq!(trimmer.trim(&whole, &[1; 70]), whole);
    }
}
