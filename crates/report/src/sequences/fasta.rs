//! The matched parts of the subjects, in their stored molecule and on the query's strand.

use super::{source_tags, write_record};
use crate::content::{Needs, Query, ReportedHsp, Subject};
use crate::writer::{Writer, each_subject};
use karlin_core::alphabet::dna::reverse_complement;
use karlin_core::{Molecule, Result, topology};
use std::collections::HashSet;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fasta {
    /// The letters to add at each end. With `usize::MAX`, each subject is written whole, once.
    pub flank: usize,
}

impl Writer for Fasta {
    fn needs(&self) -> Needs {
        Needs {
            flank: Some(self.flank),
            last_round: true,
            ..Needs::default()
        }
    }

    fn write(&self, mut query: Query, out: &mut String) -> Result<()> {
        let (view, subjects) = &query.arranged();
        let is_whole = self.flank == usize::MAX;
        each_subject(subjects, out, |_, subject, out| {
            let name = view.first_name(subject);
            let (id, description) = (name.plain_id(), name.id_and_description().1);
            let (tags, mut written) = (source_tags(view, subject), HashSet::new());
            for alignment in subject.placed_hsps() {
                let range = alignment.flanked(subject.length, self.flank);
                if !written.insert(range.clone()) {
                    continue;
                }
                let mut codes = stored_codes(subject, alignment, &range);
                let (first, last) = (range.start + 1, range.end);
                // Places are written as `blastdbcmd` writes them.
                let place = if name.molecule == Molecule::Dna && alignment.is_reverse() {
                    codes = reverse_complement(&codes);
                    format!(":c{last}-{first}")
                } else if is_whole {
                    String::new()
                } else {
                    format!(":{first}-{last}")
                };
                codes
                    .iter_mut()
                    .for_each(|code| *code = name.molecule.letter(*code));
                let description = match range.len() == subject.length {
                    true => description.clone(),
                    false => topology::unmarked(description.clone()),
                };
                let title = format!("{id}{place} {description}");
                write_record(
                    &format!("{} {tags}", title.trim_end()),
                    &codes,
                    view.context.layout.line_length,
                    out,
                );
            }
            Ok(())
        })
    }
}

/// Stored results have no excerpts, but without flanks or translation the HSP's own codes serve.
fn stored_codes(subject: &Subject, alignment: &ReportedHsp, range: &Range<usize>) -> Vec<u8> {
    let excerpts = &subject.excerpts;
    match excerpts[..excerpts.partition_point(|(start, _)| *start <= range.start)].last() {
        Some((start, codes)) => codes[range.start - start..range.end - start].to_vec(),
        None => alignment.subject_codes.clone(),
    }
}
