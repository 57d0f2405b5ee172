//! The list of subjects at the head of a query's report.

use super::markup::Markup;
use super::wrap::WIDTH;
use crate::content::{Name, QueryView, Subject};
use crate::print::{number, pad, put};

const HEADING: &str = "Sequences producing significant alignments:";
const FOUND_AGAIN: &str = "Sequences used in model and found again:\n\n";
const FOUND_NEWLY: &str = "\nSequences not found previously or not previously below threshold:\n\n";

/// The figures in a subject's line.
struct Figures {
    bits: String,
    total_bits: String,
    evalue: String,
    linked: String,
}

pub fn write(view: &QueryView, subjects: &[Subject], markup: Markup, out: &mut String) {
    let count @ 1.. = view.context.layout.descriptions else {
        return;
    };
    let subjects = &view.best(subjects, count);
    let figures: Vec<_> = subjects.iter().map(figures).collect();
    let width = |least: usize, of: fn(&Figures) -> &String| {
        let lengths = figures.iter().map(|line| of(line).len());
        lengths.fold(least, usize::max)
    };
    let bits = width("(Bits)".len(), |line| &line.bits);
    let total = width("Total".len(), |line| &line.total_bits);
    let evalue = width("Value".len(), |line| &line.evalue);
    let linked = width(1, |line| &line.linked);
    let shows_linked = view.options().sum_statistics && !view.options().gapped;
    let is_wide = view.context.layout.subject_order.is_some();

    put!(out, "{:WIDTH$}  {:bits$}  ", "", "Score");
    match is_wide {
        true => put!(out, "{:total$}  Query    {:evalue$} Max\n", "Total", "E"),
        false => *out += "  E\n",
    }
    put!(out, "{HEADING:WIDTH$} {:bits$}  ", "(Bits)");
    if is_wide {
        put!(out, " {:total$}  cover   ", "Score");
    }
    match is_wide || shows_linked {
        true => put!(out, "{:evalue$}  ", "Value"),
        false => *out += "Value",
    }
    out.extend(shows_linked.then_some("N"));
    out.extend(is_wide.then_some("Ident"));
    *out += "\n";

    // A later round of psiblast first lists the subjects that its PSSM was built from.
    let before = view.round.map_or(&[][..], |round| &round.included_before);
    let lines = subjects.iter().zip(&figures);
    let (again, new): (Vec<_>, Vec<_>) =
        lines.partition(|(subject, _)| before.binary_search(&subject.oid).is_ok());
    let parts = match before {
        [] => vec![("\n", new)],
        _ => vec![(FOUND_AGAIN, again), (FOUND_NEWLY, new)],
    };
    for (heading, lines) in parts {
        *out += heading;
        for (subject, line) in lines {
            let name = view.first_name(subject);
            write_description(&name, view.context.layout.show_gis, markup, out);
            *out += "  ";
            markup.score(&name, &line.bits, out);
            pad(out, bits - line.bits.len());
            if is_wide {
                let coverage = 100 * subject.query_covered(view.length()) / view.length().max(1);
                let coverage = format!("{coverage}%");
                put!(out, "   {:total$}  {coverage:5}", line.total_bits);
            }
            out.extend(["  ", &line.evalue]);
            pad(out, evalue - line.evalue.len());
            if shows_linked {
                put!(out, "  {:linked$}", line.linked);
            }
            if is_wide {
                let best = view.aligned(subject.length, subject.highest_scoring());
                let identity = 100.0 * best.identity();
                put!(out, "  {:10}", format!("{}%", (identity + 0.5) as u32));
            }
            out.push('\n');
        }
    }
}

fn figures(subject: &Subject) -> Figures {
    let best = subject.highest_scoring();
    let total_bits = number::text(|out| number::bits(out, subject.total_bits()));
    Figures {
        bits: number::text(|out| number::bits(out, best.hsp.bits)),
        total_bits: total_bits.trim().into(),
        evalue: number::short_evalue(best.evalue()),
        linked: subject.hsps[0].hsp.linked.to_string(),
    }
}

/// The id and title, cut or padded to [`WIDTH`] bytes.
fn write_description(name: &Name, show_gis: bool, markup: Markup, out: &mut String) {
    let id = match name.gi() {
        _ if !name.is_parsed() => String::new(),
        Some(_) if show_gis => name.full_id() + "  ",
        None if show_gis => name.long_id() + " ",
        _ => name.best().bare() + " ",
    };
    let mut line = [&id, &*name.tidy_title()].concat();
    if line.len() > WIDTH {
        line.truncate(line.floor_char_boundary(WIDTH - 3));
        line += "...";
    }
    let (id, title) = line.split_at(line.floor_char_boundary(id.len()));
    markup.id(name, id, out);
    markup.text(out, |out| *out += title);
    pad(out, WIDTH - line.len());
}
