//! Format 0: each alignment on its own.

use super::lines::{Cursor, Gutter};
use super::markup::Markup;
use super::pattern::Stars;
use super::wrap;
use crate::content::{AlignedHsp, QueryView, Subject, lower_case};
use crate::print::{number, put};
use karlin_core::{Frame, Molecule};
use karlin_search::Rescoring;
use std::ops::Range;

pub fn write(
    view: &QueryView,
    subject: &Subject,
    markup: Markup,
    occurrence: Option<&Range<usize>>,
    out: &mut String,
) {
    write_deflines(view, subject, markup, out);
    for alignment in &subject.hsps {
        let aligned = view.aligned(subject.length, alignment);
        write_scores(&aligned, out);
        write_counts(view, &aligned, out);
        write_rows(view, &aligned, occurrence, out);
    }
}

fn write_deflines(view: &QueryView, subject: &Subject, markup: Markup, out: &mut String) {
    let is_file = view.context.origin.is_file();
    for (index, name) in view.names(subject).enumerate() {
        out.push(if index == 0 { '>' } else { ' ' });
        if name.is_parsed() {
            let id = match name.gi() {
                Some(_) if view.context.layout.show_gis => name.full_id(),
                _ => name.best().bare(),
            };
            markup.id(&name, &id, out);
        }
        markup.anchor(&name, out);
        if name.is_parsed() || is_file || index > 0 || markup == Markup::Html {
            out.push(' ');
        }
        markup.text(out, |out| match is_file || name.defline.title.is_empty() {
            true => wrap::defline(&name.tidy_title(), out),
            false => wrap::defline(&name.defline.title, out),
        });
        out.push('\n');
    }
    put!(out, "Length={}\n\n", subject.length);
}

fn write_scores(aligned: &AlignedHsp, out: &mut String) {
    let hsp = &aligned.alignment.hsp;
    *out += " Score = ";
    number::bits(out, hsp.bits);
    put!(out, " bits ({}),  Expect", hsp.score);
    if hsp.linked > 1 {
        put!(out, "({})", hsp.linked);
    }
    *out += " = ";
    number::evalue(out, aligned.alignment.evalue(), 0);
    *out += match hsp.rescoring {
        Rescoring::None => "\n",
        Rescoring::Rescaled => ", Method: Composition-based stats.\n",
        Rescoring::Adjusted => ", Method: Compositional matrix adjust.\n",
    };
}

fn write_counts(view: &QueryView, aligned: &AlignedHsp, out: &mut String) {
    let length = aligned.length();
    let mut share = |name: &str, count: usize| {
        let percent = number::percent(count, length);
        for (before, value) in [(name, count), ("/", length), (" (", percent)] {
            *out += before;
            number::integer(out, value as u64);
        }
        *out += "%)";
    };
    share(" Identities = ", aligned.identities());
    if aligned.molecule == Molecule::Protein {
        share(", Positives = ", aligned.positives(&view.context.positives));
    }
    share(", Gaps = ", aligned.gaps().1);
    out.push('\n');
    let (query, subject) = aligned.spans();
    match (query.frame, subject.frame) {
        (_, Frame::Plus) => *out += " Strand=Plus/Plus\n",
        (_, Frame::Minus) => *out += " Strand=Plus/Minus\n",
        (Frame::Translated(a), Frame::Translated(b)) => put!(out, " Frame = {a:+}/{b:+}\n"),
        (Frame::Translated(only), _) | (_, Frame::Translated(only)) => {
            put!(out, " Frame = {only:+}\n");
        }
        _ => {}
    }
    out.push('\n');
}

fn write_rows(
    view: &QueryView,
    aligned: &AlignedHsp,
    occurrence: Option<&Range<usize>>,
    out: &mut String,
) {
    let (mut query, mut subject) = aligned.rows();
    let midline = query.midline(&subject, &view.context.positives);
    query.mask(view.masks_in(&query), lower_case);
    subject.mask_stored(&aligned.alignment.subject_masks);

    let mut gutter = Gutter::new([("Query", &query), ("Sbjct", &subject)]);
    let stars = Stars::new(occurrence, &query, &mut gutter);
    let (mut query_cursor, mut subject_cursor) = (Cursor::new(&query), Cursor::new(&subject));
    let width = view.context.layout.line_length;
    let lines = query
        .letters
        .chunks(width)
        .zip(subject.letters.chunks(width));
    for (line, ((query, subject), midline)) in lines.zip(midline.chunks(width)).enumerate() {
        stars.write(line * width..line * width + query.len(), &gutter, out);
        gutter.write("Query", &mut query_cursor, query, 0, out);
        gutter.write_plain(midline, out);
        gutter.write("Sbjct", &mut subject_cursor, subject, 0, out);
        out.push('\n');
    }
    out.push('\n');
}
