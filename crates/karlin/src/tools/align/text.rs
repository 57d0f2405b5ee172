//! A pair's result as text for reading, laid out much as in a search's pairwise report.

use super::pair::{MOST_TIES, Pair};
use karlin_align::Column;
use karlin_align::optimal::Alignment;
use karlin_core::Molecule;
use std::collections::HashSet;
use std::f64::consts::LN_2;
use std::fmt::{self, Display, Formatter};

/// The columns of an alignment on one line.
const LINE_LENGTH: usize = 60;

fn chance(value: f64) -> String {
    match value {
        0.0 => "0".into(),
        ..0.001 => format!("{value:.1e}"),
        ..10.0 => format!("{value:.3}"),
        _ => format!("{value:.0}"),
    }
}

impl Display for Pair<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let (outcome, score) = (self.outcome, self.outcome.score);
        for (label, record) in [("\nQuery  ", self.query), ("Subject", self.subject)] {
            let length = record.residues.len();
            writeln!(out, "{label}  {} ({length} letters)", record.title)?;
        }
        match outcome.hybrid_score {
            Some(nats) => write!(
                out,
                "Score {nats:.2} nats (the best single path scores {score})"
            )?,
            None => write!(out, "Score {score}")?,
        }
        if let Some(found) = outcome.significance {
            let (evalue, pvalue) = (chance(found.evalue), chance(found.pvalue()));
            write!(out, ", {:.1} bits, E {evalue}, P {pvalue}", found.bits)?;
        }
        if outcome.is_reverse {
            write!(out, ", on the query's minus strand")?;
        }
        writeln!(out)?;
        let Some(alignment) = &outcome.alignment else {
            return Ok(());
        };
        let rows = self.rows(alignment);
        let (equal, length, gaps) = (rows.identities, rows.length, rows.gaps);
        if length == 0 {
            writeln!(out, "No alignment scores above 0")?;
        } else {
            let percent = 100.0 * equal as f64 / length as f64;
            write!(out, "Identities {equal}/{length} ({percent:.1}%), ")?;
            writeln!(out, "gaps {gaps}/{length}")?;
        }
        let posteriors = outcome.posteriors.as_ref();
        if let Some(bits) = posteriors.map(|found| found.log_ratio / LN_2) {
            write!(out, "Likelihood ratio of all local alignments: ")?;
            writeln!(out, "{bits:.2} bits")?;
        }
        out.write_str(&self.blocks(alignment, posteriors.map(|found| &found.columns[..])))?;
        if let Some(matrix) = &outcome.matrix {
            out.write_str(&self.matrix(matrix, alignment))?;
        }
        let ties = outcome.ties.as_deref().unwrap_or_default();
        let count = match ties.len() {
            1 => return writeln!(out, "\nNo other alignment has this score"),
            count @ ..=MOST_TIES => count.to_string(),
            _ => format!("more than {MOST_TIES}"),
        };
        for (number, tie) in (1..=MOST_TIES).zip(ties).skip(1) {
            write!(out, "\nTie {number} of {count}\n{}", self.blocks(tie, None))?;
        }
        Ok(())
    }
}

impl Pair<'_> {
    fn blocks(&self, alignment: &Alignment, posteriors: Option<&[f64]>) -> String {
        let rows = self.rows(alignment);
        let (query, subject) = (rows.query_row, rows.subject_row);
        let highest = self
            .query_position(alignment.query.start)
            .max(rows.query_end);
        let digits = highest.max(rows.subject_end).to_string().len();
        let on_query = |place| self.query_position(place);
        let numbered =
            |label: &str, letters: &str, used: &mut usize, position: &dyn Fn(usize) -> usize| {
                let count = letters.bytes().filter(|&letter| letter != b'-').count();
                let first = *used + usize::from(count > 0);
                *used += count;
                let (first, last) = (position(first), position(*used));
                format!("{label}  {first:<digits$}  {letters}  {last}\n")
            };
        let (mut query_used, mut subject_used) = (alignment.query.start, alignment.subject.start);
        let mut text = String::new();
        for start in (0..query.len()).step_by(LINE_LENGTH) {
            let part = start..query.len().min(start + LINE_LENGTH);
            let (query, subject) = (&query[part.clone()], &subject[part.clone()]);
            let columns = query.bytes().zip(subject.bytes());
            let marks: String = columns.map(|(a, b)| self.mark(a, b)).collect();
            text += "\n";
            text += &numbered("Query", query, &mut query_used, &on_query);
            text += format!("       {:digits$}  {marks}", "").trim_end();
            text += "\n";
            text += &numbered("Sbjct", subject, &mut subject_used, &|place| place);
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
        let molecule = self.scheme.molecule;
        let code = |letter| usize::from(molecule.code(letter).unwrap_or(molecule.unknown()));
        match molecule {
            _ if a == b'-' || b == b'-' => ' ',
            Molecule::Dna if a == b => '|',
            Molecule::Protein if a == b => char::from(a),
            Molecule::Protein if self.scheme.matrix.rows[code(a)][code(b)] > 0 => '+',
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
        let widths = matrix.iter().flatten().map(|score| score.to_string().len());
        let width = 1 + widths.max().unwrap_or(0);
        let labels = |codes: &[u8]| format!(" {}", self.scheme.molecule.decode(codes));
        let query = labels(&self.query_codes(0..self.query.residues.len()));
        let label = |letter| format!("{letter:>width$} ");
        let heading: String = labels(&self.subject.residues).chars().map(label).collect();
        let mut text = format!("\n {}\n", heading.trim_end());
        for (row, (scores, letter)) in matrix.iter().zip(query.chars()).enumerate() {
            let star = |column| [' ', '*'][usize::from(path.contains(&(row, column)))];
            let cell = |(column, score): (usize, &i32)| format!("{score:>width$}{}", star(column));
            let cells: String = scores.iter().enumerate().map(cell).collect();
            text += &format!("{letter}{}\n", cells.trim_end());
        }
        text
    }
}
