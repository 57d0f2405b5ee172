//! The local pair HMM (Durbin et al. 1998): sums over all alignments, where the other kernels
//! take the best.
//!
//! Its backward sums are its forward sums over the reversed sequences, so one sweep gives both.

mod steps;
#[cfg(test)]
mod tests;

pub use steps::Steps;

use crate::scale::{Scale, flushed};
use crate::{Column, Path};
use karlin_core::Result;
use karlin_core::alphabet::CODES;
use karlin_core::scoring::{GapCosts, Matrix};
use std::ops::Range;

/// A number for each query code and subject code.
pub type PairTable = [[f64; CODES]; CODES];

#[derive(Clone, Debug)]
pub struct PairHmm {
    /// How much likelier each pair is in an alignment than by chance.
    pub odds: PairTable,
    /// The chance that a gap on one given side follows a pair (δ).
    pub open: f64,
    /// The chance that a gap goes on (ε).
    pub extend: f64,
}

#[derive(Clone, Debug)]
pub struct Posteriors {
    /// The natural log of the summed likelihood ratios of all local alignments.
    pub log_ratio: f64,
    /// The chance of each column of the path.
    pub columns: Vec<f64>,
}

/// How often the alignments of a pair use each part of the model, on average.
#[derive(Clone, Debug, Default)]
pub struct Counts {
    pub log_ratio: f64,
    pub pairs: PairTable,
    /// Pairs that follow a pair.
    pub continuations: f64,
    pub gaps: f64,
    pub gap_letters: f64,
}

/// The weight of the paths that end at a cell, by their last column.
#[derive(Clone, Copy, Default)]
struct Cell {
    pair: f64,
    query_only: f64,
    subject_only: f64,
}

/// A row as a sweep leaves it. Positions and `cells` count in the direction of the sweep.
struct Sums<'a> {
    cells: &'a [Cell],
    /// The log of the factor that the cells have been divided by.
    offset: f64,
}

impl PairHmm {
    /// The model behind a scheme whose λ without gaps is `lambda`.
    pub fn of_scheme(matrix: &Matrix, lambda: f64, gaps: Option<GapCosts>) -> Result<Self> {
        let weight = |score: f64| libm::exp(lambda * score);
        let steps = gaps.map_or(Ok(Steps::affine(0.0, 0.0)), |gaps| {
            Steps::of_costs(gaps, lambda)
        })?;
        let (open, extend) = (steps.pair_to_deletion, steps.deletion_to_deletion);
        let odds = matrix.rows.map(|row| row.map(|score| weight(score.into())));
        Ok(Self { odds, open, extend })
    }

    /// The chances of the columns of `path`, which begins at `start`. It takes two passes over
    /// the whole table, in memory for one row.
    pub fn posteriors(
        &self,
        query: &[u8],
        subject: &[u8],
        start: (usize, usize),
        path: &Path,
    ) -> Posteriors {
        // Each column, with the numbers of letters that are used up after it.
        let mut places = Vec::with_capacity(path.length());
        let (mut row, mut used) = start;
        for column in path.columns() {
            row += usize::from(column != Column::SubjectOnly);
            used += usize::from(column != Column::QueryOnly);
            places.push((column, row, used));
        }
        let (height, width) = (query.len(), subject.len());
        let (log_ratio, before) = self.logs_at(query.iter(), subject, places.iter().copied());

        // Read backwards, a gap's column lies on the other side of the letters around it.
        let backward = places.iter().rev().map(|&(column, row, used)| {
            let row = height - row + usize::from(column != Column::SubjectOnly);
            (
                column,
                row,
                width - used + usize::from(column != Column::QueryOnly),
            )
        });
        let (_, after) = self.logs_at(query.iter().rev(), &reversed(subject), backward);

        let logs = before.iter().zip(after.iter().rev());
        let chance =
            |(&(column, row, used), (before, after)): (&(Column, usize, usize), (&f64, &f64))| {
                // Forward and backward sums both count a pair's odds, or a gap's opening, and
                // neither counts a gap's closing. `twice` corrects for that.
                let twice = match column {
                    Column::Pair => self.pair_odds(query[row - 1], subject[used - 1]),
                    _ => self.open / (1.0 - self.extend),
                };
                let chance = libm::exp(before + after - log_ratio) / twice;
                if chance > 0.0 { chance.min(1.0) } else { 0.0 }
            };
        let columns = places.iter().zip(logs).map(chance).collect();
        Posteriors { log_ratio, columns }
    }

    /// The expected counts over the alignments whose pairs lie in `band`: for each query position,
    /// the subject positions that it may pair with. Neither end of the band may move back.
    pub fn counts(&self, query: &[u8], subject: &[u8], band: &[Range<usize>]) -> Counts {
        let (height, width) = (query.len(), subject.len());
        // Read in either direction, the gaps between such pairs stay within this.
        let reach = |row: usize| {
            band[row.saturating_sub(1)].start.saturating_sub(1)
                ..width.min(band[(row + 1).min(height - 1)].end + 1)
        };
        let ranges = |row: usize| [band[row].clone(), reach(row)];
        let mirrored = |row: usize| {
            ranges(height - 1 - row).map(|range| width - range.end..width - range.start)
        };
        let mut kept = Vec::with_capacity((0..height).map(|row| reach(row).len()).sum());
        let mut rows = Vec::with_capacity(height);
        let log_ratio = self.sweep(
            query.iter().rev(),
            &reversed(subject),
            mirrored,
            |row, sums| {
                let [_, range] = mirrored(row);
                rows.push((reach(height - 1 - row), kept.len(), sums.offset));
                kept.extend(sums.cells[range].iter().rev());
            },
        );
        rows.reverse();
        let backward = |row: usize, position: usize| -> Cell {
            match rows
                .get(row)
                .filter(|(range, ..)| range.contains(&position))
            {
                Some((range, start, _)) => kept[start + position - range.start],
                None => Cell::default(),
            }
        };

        let mut counts = Counts {
            log_ratio,
            ..Counts::default()
        };
        self.sweep(query.iter(), subject, ranges, |row, sums| {
            let share = |row: usize| {
                rows.get(row).map_or(0.0, |(.., offset)| {
                    libm::exp(sums.offset + offset - log_ratio)
                })
            };
            let (share_here, share_below) = (share(row), share(row + 1));
            let pairs = &mut counts.pairs[usize::from(query[row]) % CODES];
            for position in reach(row) {
                let cell = sums.cells[position];
                let next_pair = backward(row + 1, position + 1).pair * share_below;
                pairs[usize::from(subject[position]) % CODES] +=
                    cell.pair * backward(row, position).pair * share_here;
                counts.continuations += cell.pair * next_pair;
                counts.gaps += (cell.query_only + cell.subject_only) * next_pair;
                counts.gap_letters += cell.query_only
                    * backward(row, position + 1).query_only
                    * share_here
                    + cell.subject_only * backward(row + 1, position).subject_only * share_below;
            }
        });
        let per = |sum: f64, weight: f64| if weight > 0.0 { sum / weight } else { 0.0 };
        for (count, &odds) in counts
            .pairs
            .as_flattened_mut()
            .iter_mut()
            .zip(self.odds.as_flattened())
        {
            *count = per(*count, odds);
        }
        counts.continuations *= 1.0 - 2.0 * self.open;
        counts.gaps *= 1.0 - self.extend;
        counts.gap_letters = per(counts.gap_letters * (1.0 - self.extend), self.open);
        counts
    }

    fn pair_odds(&self, query: u8, subject: u8) -> f64 {
        self.odds[usize::from(query) % CODES][usize::from(subject) % CODES]
    }

    /// The log of the total, and of the sums at `places`, which go by rows and count from 1.
    fn logs_at<'a>(
        &self,
        query: impl Iterator<Item = &'a u8>,
        subject: &[u8],
        places: impl ExactSizeIterator<Item = (Column, usize, usize)>,
    ) -> (f64, Vec<f64>) {
        let mut logs = vec![f64::NEG_INFINITY; places.len()];
        let mut places = places.zip(&mut logs).peekable();
        let total = self.sweep(
            query,
            subject,
            |_| [0..subject.len(), 0..subject.len()],
            |index, sums| {
                while let Some(((column, row, used), log)) =
                    places.next_if(|((_, row, _), _)| *row <= index + 1)
                {
                    if row > 0 && used > 0 {
                        let cell = sums.cells[used - 1];
                        *log = sums.offset
                            + libm::log(match column {
                                Column::Pair => cell.pair,
                                Column::QueryOnly => cell.query_only,
                                Column::SubjectOnly => cell.subject_only,
                            });
                    }
                }
            },
        );
        (total, logs)
    }

    /// Shows each row to `visit`, and returns the log of the weight of all alignments.
    /// `ranges` gives a row's cells that may be pairs, and those that are filled.
    fn sweep<'a>(
        &self,
        query: impl Iterator<Item = &'a u8>,
        subject: &[u8],
        ranges: impl Fn(usize) -> [Range<usize>; 2],
        mut visit: impl FnMut(usize, Sums),
    ) -> f64 {
        let (stay, close) = (1.0 - 2.0 * self.open, 1.0 - self.extend);
        let mut cells = vec![Cell::default(); subject.len()];
        let mut scale = Scale::default();
        let (mut log_total, mut total) = (f64::NEG_INFINITY, 0.0);
        let mut previous = 0..0;
        for (row, &letter) in query.enumerate() {
            let [pairing, range] = ranges(row);
            let odds = &self.odds[usize::from(letter) % CODES];
            let mut diagonal = range
                .start
                .checked_sub(1)
                .map_or(Cell::default(), |left| cells[left]);
            let (mut left, mut largest) = (Cell::default(), 0.0);
            for (position, cell) in range.clone().zip(&mut cells[range.clone()]) {
                let odds = if pairing.contains(&position) {
                    odds[usize::from(subject[position]) % CODES]
                } else {
                    0.0
                };
                let arriving =
                    stay * diagonal.pair + close * (diagonal.query_only + diagonal.subject_only);
                diagonal = *cell;
                *cell = Cell {
                    pair: odds * (scale.one + arriving),
                    query_only: flushed(self.open * cell.pair + self.extend * cell.query_only),
                    subject_only: flushed(self.open * left.pair + self.extend * left.subject_only),
                };
                left = *cell;
                total += cell.pair;
                largest = if cell.pair > largest {
                    cell.pair
                } else {
                    largest
                };
            }
            cells[previous.start..range.start.clamp(previous.start, previous.end)]
                .fill(Cell::default());
            cells[range.end.clamp(previous.start, previous.end)..previous.end]
                .fill(Cell::default());
            let offset = scale.offset;
            visit(
                row,
                Sums {
                    cells: &cells,
                    offset,
                },
            );
            if let Some(factor) = scale.follow(largest) {
                (log_total, total) = (log_sum(log_total, libm::log(total) + offset), 0.0);
                for cell in &mut cells[range.clone()] {
                    cell.pair *= factor;
                    cell.query_only *= factor;
                    cell.subject_only *= factor;
                }
            }
            previous = range;
        }
        log_sum(log_total, libm::log(total) + scale.offset)
    }
}

fn reversed(sequence: &[u8]) -> Vec<u8> {
    sequence.iter().rev().copied().collect()
}

fn log_sum(a: f64, b: f64) -> f64 {
    match a.min(b) {
        f64::NEG_INFINITY => a.max(b),
        low => a.max(b) + libm::log1p(libm::exp(low - a.max(b))),
    }
}
