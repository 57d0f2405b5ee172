//! The dot plot of two sequences, with their alignment and its running score.

use super::chart::{Axis, BLUE, Chart, GREY, Mark, Panel, Point};
use karlin_align::Column;
use karlin_align::optimal::Alignment;
use karlin_core::Record;
use karlin_core::scoring::{GapCosts, Matrix};
use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Beyond so many pairs of letters, looking for dots would take longer than aligning.
const MOST_CELLS: usize = 1_000_000_000;
const MOST_DOTS: usize = 1500;

pub struct AlignedPair<'a> {
    pub query: &'a Record,
    pub subject: &'a Record,
    pub alignment: &'a Alignment,
    pub matrix: &'a Matrix,
    pub gaps: GapCosts,
}

/// A stretch without gaps: its score, its start in query and subject, and its length.
type Stretch = (i64, [usize; 2], usize);

impl AlignedPair<'_> {
    pub fn svg(&self, subtitle: String) -> String {
        let (path, scores) = self.walk();
        let [width, height] = [self.query, self.subject].map(|record| record.residues.len());
        let has_dots = width.saturating_mul(height) <= MOST_CELLS;
        let stretches = match has_dots {
            true => self.stretches(),
            false => Vec::new(),
        };
        let dot = |&(_, start, length): &Stretch| {
            let ends = [0, length].map(|on| start.map(|place| (place + on) as f64));
            Mark::line(ends.into(), GREY, 1.2)
        };
        let dots = stretches.iter().map(dot);
        let mut legend = vec![(BLUE, "the alignment".into())];
        legend.extend(has_dots.then(|| (GREY, "the best stretches without gaps".into())));

        let axis = |record: &Record, unnamed| {
            let id = Some(record.id()).filter(|id| !id.is_empty());
            Axis::of_sequences("", &[(id.unwrap_or(unnamed), record.residues.len())])
        };
        let (low, high) = scores.iter().fold((0.0, 0.0), |(low, high), point| {
            (point[1].min(low), point[1].max(high))
        });
        let dot_plot = Panel {
            height: 560.0,
            x: axis(self.query, "query"),
            y: axis(self.subject, "subject"),
            marks: dots.chain([Mark::line(path, BLUE, 2.5)]).collect(),
        };
        let running_score = Panel {
            height: 160.0,
            x: axis(self.query, "query"),
            y: Axis::counting("running score", 1.05 * low, 1.05 * high),
            marks: vec![Mark::line(scores, BLUE, 1.5)],
        };
        let chart = Chart {
            title: format!("Alignment of score {}", self.alignment.score),
            subtitle,
            legend,
            panels: vec![dot_plot, running_score],
        };
        chart.svg()
    }

    fn score(&self, query: usize, subject: usize) -> i64 {
        let row = &self.matrix.rows[usize::from(self.query.residues[query])];
        row[usize::from(self.subject.residues[subject])].into()
    }

    /// The corners of the path, and the score so far at each place on the query.
    fn walk(&self) -> (Vec<Point>, Vec<Point>) {
        let runs = self.alignment.path.runs();
        if runs.is_empty() {
            return Default::default();
        }
        let (mut x, mut y) = (self.alignment.query.start, self.alignment.subject.start);
        let mut score = 0;
        let (mut path, mut scores) = (vec![[x as f64, y as f64]], vec![[x as f64, 0.0]]);
        for run in runs {
            let length = run.length as usize;
            if run.column == Column::Pair {
                for _ in 0..length {
                    score += self.score(x, y);
                    (x, y) = (x + 1, y + 1);
                    scores.push([x as f64, score as f64]);
                }
            } else {
                match run.column {
                    Column::QueryOnly => x += length,
                    _ => y += length,
                }
                score -= i64::from(self.gaps.open) + i64::from(self.gaps.extend) * length as i64;
                scores.push([x as f64, score as f64]);
            }
            path.push([x as f64, y as f64]);
        }
        (path, scores)
    }

    /// The highest-scoring stretches of all diagonals, more of them for longer sequences.
    fn stretches(&self) -> Vec<Stretch> {
        let [width, height] = [self.query, self.subject].map(|record| record.residues.len());
        let most = ((width + height) / 2).min(MOST_DOTS);
        let keep = |best: &mut BinaryHeap<Reverse<Stretch>>, stretch: Stretch| {
            if best.len() < most {
                best.push(Reverse(stretch));
            } else if let Some(mut worst) = best.peek_mut().filter(|worst| stretch > worst.0) {
                worst.0 = stretch;
            }
        };
        let scan = |mut best, diagonal: usize| {
            let (x, y) = (
                diagonal.saturating_sub(height),
                height.saturating_sub(diagonal),
            );
            let length = (width - x).min(height - y);
            let (mut start, mut sum, mut peak, mut end) = (0, 0, 0, 0);
            for on in 0..length {
                sum += self.score(x + on, y + on);
                if sum > peak {
                    (peak, end) = (sum, on + 1);
                }
                if sum <= 0 || on + 1 == length {
                    if peak > 0 {
                        keep(&mut best, (peak, [x + start, y + start], end - start));
                    }
                    (start, sum, peak) = (on + 1, 0, 0);
                }
            }
            best
        };
        let parts = (0..width + height)
            .into_par_iter()
            .fold(BinaryHeap::new, scan);
        let best = parts.reduce(BinaryHeap::new, |mut best, other| {
            other.into_iter().for_each(|next| keep(&mut best, next.0));
            best
        });
        let sorted = best.into_sorted_vec().into_iter();
        sorted.map(|stretch| stretch.0).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use karlin_align::optimal::{Aligner, Mode, Problem};
    use karlin_core::scoring::Profile;
    use karlin_core::{Molecule, simd};

    #[test]
    fn the_running_score_ends_at_the_score_and_the_best_stretch_is_found() {
        let [query, subject] = ["PPPWCHWCHKKKKMFYMFYW", "WCHWCHMFYMFYWGGGGG"]
            .map(|letters| Record::new("", Molecule::Protein.encode(letters)));
        let matrix = &Matrix::builtin("BLOSUM62").unwrap();
        let gaps = GapCosts { open: 5, extend: 1 };
        for mode in [Mode::Local, Mode::Global, Mode::Semiglobal] {
            let problem = Problem {
                profile: Profile::of_sequence(&query.residues, matrix),
                subject: &subject.residues,
                mode,
                gaps,
            };
            let mut aligner = Aligner::new(simd::chosen().unwrap());
            let alignment = &aligner.align(&problem).unwrap();
            let pair = AlignedPair {
                query: &query,
                subject: &subject,
                alignment,
                matrix,
                gaps,
            };
            let (path, scores) = pair.walk();
            let end = [alignment.query.end, alignment.subject.end].map(|end| end as f64);
            assert_eq!(path.last(), Some(&end));
            assert_eq!(scores.last(), Some(&[end[0], alignment.score.into()]));
            assert_eq!(pair.stretches()[0], (56, [3, 0], 6));
        }
    }
}
