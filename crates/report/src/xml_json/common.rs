//! The elements that the schemas of XML and XML2 have in common.

use super::serializer::{Dialect, Serializer};
use crate::content::{AlignedHsp, Origin, QueryView, Subject, lower_case, printed};
use crate::print::reference;
use karlin_core::Frame;
use karlin_core::mask::{Dust, Seg};
use karlin_search::{Options, Program, Task};

/// The significant digits of scores and E-values, and of every other real number.
const SCORE_DIGITS: usize = 6;
const FULL_DIGITS: usize = 15;

pub fn write_program(origin: &Origin, doc: &mut Serializer) {
    doc.text("program", origin.program_name());
    doc.text("version", &origin.program_version());
    let paper = match origin.options.task {
        _ if origin.domains.is_some() => reference::DELTA,
        _ if origin.options.pattern.is_some() => reference::PATTERNS,
        _ if origin.in_rounds => reference::COMPOSITION,
        Task::Megablast => reference::GREEDY,
        _ => reference::GAPPED,
    };
    doc.text("reference", paper);
}

/// The parameters that the two schemas share.
pub fn write_parameters(options: &Options, doc: &mut Serializer) {
    let is_dna = options.program() == Program::Blastn;
    if !is_dna {
        doc.text("matrix", &options.matrix);
    }
    doc.real("expect", options.evalue, FULL_DIGITS);
    if is_dna {
        doc.integer("sc-match", options.reward);
        doc.integer("sc-mismatch", options.penalty);
    }
    if options.gapped || doc.dialect() == Dialect::Xml {
        doc.integer("gap-open", options.gap_open);
        doc.integer("gap-extend", options.gap_extend);
    }
    doc.text("filter", &filter_string(options));
    if let Some(pattern) = &options.pattern {
        doc.text("pattern", &pattern.to_string());
    }
}

/// The masking, in the notation of the old `blastall -F`.
fn filter_string(options: &Options) -> String {
    let mut text = match (options.dust, options.seg) {
        (Some(dust), _) if dust != Dust::default() => {
            format!("D {} {} {};", dust.level, dust.window, dust.linker)
        }
        (_, Some(seg)) if seg != Seg::default() => {
            format!("S {} {:.1} {:.1};", seg.window, seg.trigger, seg.extension)
        }
        (None, None) => String::new(),
        _ => "L;".into(),
    };
    text.extend(
        options
            .window_masker_db
            .iter()
            .map(|path| format!("W -d {path};")),
    );
    text.extend(options.soft_masking.then_some("m;"));
    if text.is_empty() { "F".into() } else { text }
}

/// The statistics that follow the size of the database.
pub fn write_statistics(view: &QueryView, doc: &mut Serializer) {
    let statistics = view.statistics;
    doc.integer("hsp-len", statistics.length_adjustment);
    match doc.dialect() {
        Dialect::Xml => doc.real("eff-space", statistics.search_space as f64, FULL_DIGITS),
        _ => doc.integer("eff-space", statistics.search_space),
    }
    let gumbel = statistics.gapped.or(statistics.ungapped);
    let values = gumbel.map_or([-1.0; 3], |gumbel| [gumbel.k, gumbel.lambda, gumbel.h]);
    for (name, value) in ["kappa", "lambda", "entropy"].into_iter().zip(values) {
        doc.real(name, value, FULL_DIGITS);
    }
}

pub fn write_message(view: &QueryView, subjects: &[Subject], doc: &mut Serializer) {
    if view.statistics.ungapped.is_none() {
        doc.text(
            "message",
            "The query has no letters that can be searched. No hits found",
        );
    } else if subjects.is_empty() {
        doc.text("message", "No hits found");
    }
}

/// `write_figures` writes an HSP's positions and counts, which each schema orders in its own way.
pub fn write_hsps(
    view: &QueryView,
    subject: &Subject,
    write_figures: fn(&QueryView, &AlignedHsp, &mut Serializer),
    doc: &mut Serializer,
) {
    doc.integer("len", subject.length);
    doc.list("hsps", |doc| {
        for (index, alignment) in subject.hsps.iter().enumerate() {
            doc.item("Hsp", |doc| {
                doc.integer("num", index + 1);
                doc.real("bit-score", alignment.hsp.bits, SCORE_DIGITS);
                doc.integer("score", alignment.hsp.score);
                doc.real("evalue", alignment.evalue(), SCORE_DIGITS);
                let aligned = view.aligned(subject.length, alignment);
                write_figures(view, &aligned, doc);
                write_rows(view, &aligned, doc);
            });
        }
    });
}

/// The ends of an alignment on each side. Only a DNA subject is ever given backwards.
pub fn places(aligned: &AlignedHsp) -> [(usize, usize); 2] {
    let query = aligned.alignment.on_query(aligned.query_length);
    let subject = aligned.alignment.on_subject(aligned.subject_length);
    let subject = match aligned.is_flipped() {
        true => (subject.end, subject.start + 1),
        false => (subject.start + 1, subject.end),
    };
    [(query.start + 1, query.end), subject]
}

fn write_rows(view: &QueryView, aligned: &AlignedHsp, doc: &mut Serializer) {
    let (mut query, subject) = aligned.rows();
    let midline = query.midline(&subject, &view.context.positives);
    // BLAST+ leaves out a mask that starts before the alignment.
    let start = query.span.start;
    let masks = view.masks_in(&query).filter(|mask| mask.start >= start);
    match (doc.dialect(), query.span.frame) {
        (Dialect::Xml, Frame::Plus) => {}
        (Dialect::Xml, _) => query.mask(masks, |_| b'X'),
        _ => query.mask(masks, lower_case),
    }
    doc.text("qseq", &printed(&query.letters));
    doc.text("hseq", &printed(&subject.letters));
    doc.text("midline", &printed(&midline));
}
