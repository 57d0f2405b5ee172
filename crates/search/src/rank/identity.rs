//! `-perc_identity`, counted on the letters that a report shows, whatever masks hid from the search.

use crate::hsp::Span;
use crate::pair::{Alignment, Pair};
use karlin_core::Frame;
use karlin_core::alphabet::dna::reverse_complement;
use karlin_core::translate::GeneticCode;

/// Whether a traced alignment has enough identical columns.
pub(crate) fn is_identical_enough(pair: &Pair, alignment: &Alignment) -> bool {
    let (plan, least) = (pair.plan, pair.plan.options.min_identity);
    if least <= 0.0 {
        return true;
    }
    let (on_query, on_subject) = pair.spans(alignment);
    let frameshifts = &alignment.frameshifts;
    let stored = |span: Span, length| span.on_sequence(frameshifts, length);
    let residues = &pair.batch.queries[pair.query].record.residues;
    let query = on_query
        .mend(frameshifts, &residues[stored(on_query, residues.len())])
        .into();
    let query = in_frame(query, on_query.frame, &plan.query_code);
    let subject = stored(on_subject, pair.subject.window.sequence_length);
    let subject = pair.subject.residues(subject);
    let subject = on_subject.mend(frameshifts, &subject).into();
    let subject = in_frame(subject, on_subject.frame, &plan.subject_code.code);
    let equal = |(query_start, subject_start, length): (usize, usize, usize)| {
        let columns = query[query_start..][..length]
            .iter()
            .zip(&subject[subject_start..]);
        columns.filter(|(one, other)| one == other).count()
    };
    let identities: usize = alignment.path.pieces().map(equal).sum();
    identities as f64 * 100.0 >= alignment.path.length() as f64 * least
}

fn in_frame(stored: Vec<u8>, frame: Frame, code: &GeneticCode) -> Vec<u8> {
    match frame {
        Frame::Protein | Frame::Plus => stored,
        Frame::Minus => reverse_complement(&stored),
        Frame::Translated(number) => code.translate(&stored, Frame::Translated(number.signum())),
    }
}
