//! What a text report shows of a search by pattern: its occurrences in the query, the subjects of
//! each, and a line of stars over it in the alignments.

use super::lines::Gutter;
use super::{Text, summary};
use crate::content::{GAP, QueryView, Row, Subject, by_occurrence, sort};
use crate::print::{number, put};
use karlin_core::Result;
use karlin_search::Pattern;
use std::ops::Range;

const LABEL: &str = "pattern";

/// Writes all that lies between the query's length and its statistics.
pub fn write(
    text: &Text,
    view: &QueryView,
    pattern: &Pattern,
    subjects: &[Subject],
    out: &mut String,
) -> Result<()> {
    let occurrences = view.occurrences(pattern);
    let starts = Vec::from_iter(occurrences.iter().map(|one| (one.start + 1).to_string()));
    put!(out, "{} occurrence(s) of pattern: \n", starts.len());
    (text.markup).text(out, |out| *out += &pattern.to_string().to_uppercase());
    put!(
        out,
        " at position(s) {} of query sequence\n",
        starts.join(", ")
    );
    let probability = number::general(pattern.probability(), 6);
    put!(out, "pattern probability={probability}\n");
    if subjects.is_empty() {
        *out += super::NO_HITS;
        return Ok(());
    }
    let mut lists = by_occurrence(subjects, starts.len());
    for list in &mut lists {
        sort(view, list);
        summary::write(view, list, text.markup, out);
        out.push('\n');
    }
    out.push('\n');
    for (index, (list, place)) in lists.iter().zip(&occurrences).enumerate() {
        let (number, start) = (index + 1, &starts[index]);
        put!(
            out,
            "\nSignificant alignments for pattern occurrence {number} at position {start}\n\n"
        );
        text.write_alignments(view, list, Some(place), out)?;
        out.push('\n');
    }
    Ok(())
}

/// The columns of an alignment that an occurrence of the pattern spans.
pub struct Stars(Range<usize>);

impl Stars {
    /// Makes room for the label in a gutter, if there is an occurrence to show over the query's row.
    pub fn new(occurrence: Option<&Range<usize>>, query: &Row, gutter: &mut Gutter) -> Self {
        let Some(occurrence) = occurrence else {
            return Self(0..0);
        };
        gutter.make_room(LABEL);
        let columns = (0..query.letters.len()).filter(|&column| query.letters[column] != GAP);
        let mut own = (query.span.start..)
            .zip(columns)
            .filter(|one| occurrence.contains(&one.0));
        let first = own.next();
        let ends = first.zip(own.last().or(first));
        Self(ends.map_or(0..0, |(first, last)| first.1..last.1 + 1))
    }

    /// Writes the line over these columns, if it has any star.
    pub fn write(&self, columns: Range<usize>, gutter: &Gutter, out: &mut String) {
        if self.0.start < columns.end && columns.start < self.0.end {
            let mark = |column| if self.0.contains(&column) { b'*' } else { b' ' };
            gutter.write_labelled(LABEL, &Vec::from_iter(columns.map(mark)), out);
        }
    }
}
