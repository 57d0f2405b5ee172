//! The structured formats: XML (5), and XML2 and JSON (13 to 16), which share one schema.

mod writer;
pub mod xml;
pub mod xml2;

pub use writer::Dialect;

use crate::alignment::{Pair, lower_case, printed};
use crate::view::QueryView;
use crate::{Origin, Subject, reference};
use karlin_core::Frame;
use karlin_core::mask::{Dust, Seg};
use karlin_search::{Options, Program, Task};
use writer::Writer;

/// The significant digits of scores and E-values, and of every other real number.
const SCORE_DIGITS: usize = 6;
const FULL_DIGITS: usize = 15;

fn write_program(origin: &Origin, tree: &mut Writer) {
    tree.text("program", origin.program_name());
    tree.text("version", &origin.program_version());
    let paper = match origin.options.task {
        _ if origin.in_rounds => reference::COMPOSITION,
        Task::Megablast => reference::GREEDY,
        _ => reference::GAPPED,
    };
    tree.text("reference", paper);
}

/// The parameters that the two schemas share.
fn write_parameters(options: &Options, tree: &mut Writer) {
    let is_dna = options.program() == Program::Blastn;
    if !is_dna {
        tree.text("matrix", &options.matrix);
    }
    tree.real("expect", options.evalue, FULL_DIGITS);
    if is_dna {
        tree.plain("sc-match", options.reward);
        tree.plain("sc-mismatch", options.penalty);
    }
    if options.gapped || tree.dialect() == Dialect::Xml {
        tree.plain("gap-open", options.gap_open);
        tree.plain("gap-extend", options.gap_extend);
    }
    tree.text("filter", &filter_string(options));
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
    text.extend(options.soft_masking.then_some("m;"));
    if text.is_empty() { "F".into() } else { text }
}

/// The statistics that follow the size of the database.
fn write_statistics(view: &QueryView, tree: &mut Writer) {
    let statistics = view.statistics;
    tree.plain("hsp-len", statistics.length_adjustment);
    match tree.dialect() {
        Dialect::Xml => tree.real("eff-space", statistics.search_space as f64, FULL_DIGITS),
        _ => tree.plain("eff-space", statistics.search_space),
    }
    let law = statistics.gapped.or(statistics.ungapped);
    let values = law.map_or([-1.0; 3], |law| [law.k, law.lambda, law.h]);
    for (name, value) in ["kappa", "lambda", "entropy"].into_iter().zip(values) {
        tree.real(name, value, FULL_DIGITS);
    }
}

fn write_message(view: &QueryView, subjects: &[Subject], tree: &mut Writer) {
    if view.statistics.ungapped.is_none() {
        tree.text(
            "message",
            "The query has no letters that can be searched. No hits found",
        );
    } else if subjects.is_empty() {
        tree.text("message", "No hits found");
    }
}

fn write_alignments(view: &QueryView, subject: &Subject, tree: &mut Writer) {
    tree.plain("len", subject.length);
    tree.list("hsps", |tree| {
        for (index, alignment) in subject.alignments.iter().enumerate() {
            tree.item("Hsp", |tree| {
                tree.plain("num", index + 1);
                tree.real("bit-score", alignment.hsp.bits, SCORE_DIGITS);
                tree.plain("score", alignment.hsp.score);
                tree.real("evalue", alignment.evalue(), SCORE_DIGITS);
                let pair = view.pair(alignment);
                match tree.dialect() {
                    Dialect::Xml => xml::write_figures(view, &pair, subject.length, tree),
                    _ => xml2::write_figures(view, &pair, subject.length, tree),
                }
                write_rows(view, &pair, subject.length, tree);
            });
        }
    });
}

/// The ends of an alignment on each side. Only a DNA subject is ever given backwards.
fn places(view: &QueryView, pair: &Pair, subject_length: usize) -> [(usize, usize); 2] {
    let query = pair.alignment.on_query(view.length());
    let subject = pair.alignment.on_subject(subject_length);
    let subject = match pair.is_flipped() {
        true => (subject.end, subject.start + 1),
        false => (subject.start + 1, subject.end),
    };
    [(query.start + 1, query.end), subject]
}

fn write_rows(view: &QueryView, pair: &Pair, subject_length: usize, tree: &mut Writer) {
    let (mut query, subject) = pair.rows(subject_length);
    let midline = query.midline(&subject, &view.context.positives);
    // BLAST+ leaves out a mask that starts before the alignment.
    let start = query.span.start;
    let masks = view.masks_in(&query).filter(|mask| mask.start >= start);
    match (tree.dialect(), query.span.frame) {
        (Dialect::Xml, Frame::Plus) => {}
        (Dialect::Xml, _) => query.mask(masks, |_| b'X'),
        _ => query.mask(masks, lower_case),
    }
    tree.text("qseq", &printed(&query.letters));
    tree.text("hseq", &printed(&subject.letters));
    tree.text("midline", &printed(&midline));
}
