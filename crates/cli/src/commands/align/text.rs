//! A pair's result for reading.

use super::pairs::{MOST_TIES, Outcome};
use super::{Flags, LINE_LENGTH, Mode};
use crate::flags::Chosen;
use karlin_align::Column;
use karlin_align::optimal::Alignment;
use karlin_core::{Molecule, Record};
use karlin_stats::pvalue;
use std::collections::HashSet;
use std::f64::consts::LN_2;

pub fn opening(flags: &Flags, chosen: &Chosen) -> String {
    let mode = match flags.mode {
        Mode::Local => "Local",
        Mode::Global => "Global",
        Mode::Semiglobal => "Semi-global",
        Mode::Hybrid => "Hybrid",
    };
    let gaps = match flags.ungapped {
        true => "no gaps".into(),
        false => format!(
            "a gap of k letters costs {} + {}k",
            chosen.gaps.open, chosen.gaps.extend
        ),
    };
    format!("{mode} alignment with {}; {gaps}\n", chosen.scores_name())
}

pub struct Shown<'a> {
    pub chosen: &'a Chosen,
    pub query: &'a Record,
    pub subject: &'a Record,
    pub outcome: &'a Outcome,
}

pub fn identities((query, subject): &(String, String)) -> usize {
    query
        .bytes()
        .zip(subject.bytes())
        .filter(|(a, b)| a == b)
        .count()
}

pub fn gap_columns(alignment: &Alignment) -> usize {
    alignment
        .path
        .columns()
        .filter(|&column| column != Column::Pair)
        .count()
}

fn chance(value: f64) -> String {
    match value {
        0.0 => "0".into(),
        ..0.001 => format!("{value:.1e}"),
        ..10.0 => format!("{value:.3}"),
        _ => format!("{value:.0}"),
    }
}

impl Shown<'_> {
    pub fn rows(&self, alignment: &Alignment) -> (String, String) {
        let molecule = self.chosen.molecule;
        let query = molecule.decode(&self.query.residues[alignment.query.clone()]);
        let subject = molecule.decode(&self.subject.residues[alignment.subject.clone()]);
        alignment.path.rows(query.as_bytes(), subject.as_bytes())
    }

    pub fn text(&self) -> String {
        let outcome = self.outcome;
        let mut text = String::from("\n");
        for (label, record) in [("Query  ", self.query), ("Subject", self.subject)] {
            text += &format!(
                "{label}  {} ({} letters)\n",
                record.title,
                record.residues.len()
            );
        }
        text += &match outcome.hybrid_score {
            Some(nats) => format!(
                "Score {nats:.2} nats (the best single path scores {})",
                outcome.score
            ),
            None => format!("Score {}", outcome.score),
        };
        if let Some(found) = outcome.significance {
            let (evalue, pvalue) = (chance(found.evalue), chance(pvalue(found.evalue)));
            text += &format!(", {:.1} bits, E {evalue}, P {pvalue}", found.bits);
        }
        text += "\n";
        let Some(alignment) = &outcome.alignment else {
            return text;
        };
        text += &match alignment.path.length() {
            0 => "No alignment scores above 0\n".into(),
            length => {
                let identities = identities(&self.rows(alignment));
                let percent = 100.0 * identities as f64 / length as f64;
                format!(
                    "Identities {identities}/{length} ({percent:.1}%), gaps {}/{length}\n",
                    gap_columns(alignment)
                )
            }
        };
        if let Some(posteriors) = &outcome.posteriors {
            text += &format!(
                "Likelihood ratio of all local alignments: {:.2} bits\n",
                posteriors.log_ratio / LN_2
            );
        }
        text += &self.blocks(
            alignment,
            outcome.posteriors.as_ref().map(|found| &found.columns[..]),
        );
        if let Some(matrix) = &outcome.matrix {
            text += &self.matrix(matrix, alignment);
        }
        match outcome.ties.as_deref() {
            None => {}
            Some([_]) => text += "\nNo other alignment has this score\n",
            Some(ties) => {
                let count = match ties.len() > MOST_TIES {
                    true => format!("more than {MOST_TIES}"),
                    false => ties.len().to_string(),
                };
                for (number, tie) in (1..=MOST_TIES).zip(ties).skip(1) {
                    text += &format!("\nTie {number} of {count}\n{}", self.blocks(tie, None));
                }
            }
        }
        text
    }

    fn blocks(&self, alignment: &Alignment, posteriors: Option<&[f64]>) -> String {
        let (query, subject) = self.rows(alignment);
        let digits = alignment
            .query
            .end
            .max(alignment.subject.end)
            .to_string()
            .len();
        let numbered = |label: &str, letters: &str, used: &mut usize| {
            let count = letters.bytes().filter(|&letter| letter != b'-').count();
            let first = *used + usize::from(count > 0);
            *used += count;
            format!("{label}  {first:<digits$}  {letters}  {used}\n")
        };
        let (mut query_used, mut subject_used) = (alignment.query.start, alignment.subject.start);
        let mut text = String::new();
        for start in (0..query.len()).step_by(LINE_LENGTH) {
            let part = start..query.len().min(start + LINE_LENGTH);
            let (query, subject) = (&query[part.clone()], &subject[part.clone()]);
            let marks: String = query
                .bytes()
                .zip(subject.bytes())
                .map(|(a, b)| self.mark(a, b))
                .collect();
            text += "\n";
            text += &numbered("Query", query, &mut query_used);
            text += format!("       {:digits$}  {marks}", "").trim_end();
            text += "\n";
            text += &numbered("Sbjct", subject, &mut subject_used);
            if let Some(posteriors) = posteriors {
                let tenths =
                    |chance: &f64| char::from(b"0123456789*"[(chance * 10.0).round() as usize]);
                let marks: String = posteriors[part].iter().map(tenths).collect();
                text += &format!("Prob.  {:digits$}  {marks}\n", "");
            }
        }
        text
    }

    fn mark(&self, a: u8, b: u8) -> char {
        let molecule = self.chosen.molecule;
        let code = |letter| usize::from(molecule.code(letter).unwrap_or(molecule.unknown()));
        match molecule {
            _ if a == b'-' || b == b'-' => ' ',
            Molecule::Dna if a == b => '|',
            Molecule::Protein if a == b => char::from(a),
            Molecule::Protein if self.chosen.matrix.rows[code(a)][code(b)] > 0 => '+',
            _ => ' ',
        }
    }

    /// The query runs down and the subject across; a star follows each cell of the path.
    fn matrix(&self, matrix: &[Vec<i32>], alignment: &Alignment) -> String {
        let mut cell = (alignment.query.start, alignment.subject.start);
        let mut path = HashSet::from([cell]);
        for column in alignment.path.columns() {
            cell.0 += usize::from(column != Column::SubjectOnly);
            cell.1 += usize::from(column != Column::QueryOnly);
            path.insert(cell);
        }
        let width = 1 + matrix
            .iter()
            .flatten()
            .fold(0, |width, score| score.to_string().len().max(width));
        let labels =
            |record: &Record| format!(" {}", self.chosen.molecule.decode(&record.residues));
        let heading: String = labels(self.subject)
            .chars()
            .map(|letter| format!("{letter:>width$} "))
            .collect();
        let mut text = format!("\n {}\n", heading.trim_end());
        for (row, (scores, letter)) in matrix.iter().zip(labels(self.query).chars()).enumerate() {
            let star = |column| {
                if path.contains(&(row, column)) {
                    '*'
                } else {
                    ' '
                }
            };
            let cell = |(column, score): (usize, &i32)| format!("{score:>width$}{}", star(column));
            let cells: String = scores.iter().enumerate().map(cell).collect();
            text += &format!("{letter}{}\n", cells.trim_end());
        }
        text
    }
}
