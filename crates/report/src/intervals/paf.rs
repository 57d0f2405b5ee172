//! The pairwise mapping format, as the manual of minimap2 defines it. The subject is the target.

use crate::content::{AlignedHsp, Needs, Query};
use crate::print::{number, put};
use crate::writer::{Writer, each_subject};
use karlin_align::Column;
use karlin_core::Result;

pub struct Paf;

impl Writer for Paf {
    fn needs(&self) -> Needs {
        Needs {
            last_round: true,
            ..Needs::default()
        }
    }

    fn write(&self, mut query: Query, out: &mut String) -> Result<()> {
        let (view, subjects) = &query.arranged();
        let (query, program) = (view.name().plain_id(), view.options().program());
        let is_translated = program.translates_query() || program.translates_subject();
        // As in miniprot, the columns of a translated alignment are counted in bases.
        let step = if is_translated { 3 } else { 1 };
        each_subject(subjects, out, |_, subject, out| {
            let target = view.first_name(subject).plain_id();
            for alignment in subject.placed_hsps() {
                let (aligned, hsp) = (view.aligned(subject.length, alignment), &alignment.hsp);
                let (length, range) = (view.length(), alignment.on_query(view.length()));
                let strand = if alignment.is_reverse() { '-' } else { '+' };
                put!(
                    out,
                    "{query}\t{length}\t{}\t{}\t{strand}\t",
                    range.start,
                    range.end
                );
                let (length, range) = (subject.length, alignment.on_subject(subject.length));
                put!(out, "{target}\t{length}\t{}\t{}\t", range.start, range.end);
                let (matches, columns) = (aligned.identities(), aligned.length());
                put!(
                    out,
                    "{}\t{}\t255\tAS:i:{}\tBS:f:",
                    step * matches,
                    step * columns,
                    hsp.score
                );
                number::fixed(out, hsp.bits, 1);
                *out += "\tEV:f:";
                number::evalue(out, alignment.evalue(), 2);
                if !is_translated {
                    put!(out, "\tNM:i:{}\tcg:Z:", columns - matches);
                    write_cigar(&aligned, out);
                }
                out.push('\n');
            }
            Ok(())
        })
    }
}

/// A CIGAR runs forwards on the target, as the path of an untranslated HSP does.
fn write_cigar(aligned: &AlignedHsp, out: &mut String) {
    for run in aligned.alignment.hsp.path.runs() {
        number::integer(out, run.length.into());
        out.push(match run.column {
            Column::Pair => 'M',
            Column::QueryOnly => 'I',
            Column::SubjectOnly => 'D',
        });
    }
}
