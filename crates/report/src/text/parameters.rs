//! The parts of a text report that describe the search: the head, the foot, and each query's Gumbel
//! parameters.

use super::wrap;
use crate::content::{Origin, Part, QueryView, Slopes};
use crate::print::{number, put, reference};
use karlin_search::{Program, Task};
use karlin_stats::Gumbel;

pub fn write_head(origin: &Origin, out: &mut String) {
    *out += "\n\n\n";
    if origin.domains.is_some() {
        let line = format!("Reference for DELTA-BLAST: {}", reference::DELTA);
        wrap::paragraph(&line, out);
        *out += "\n\n";
    }
    let paper = match origin.options.task {
        _ if origin.options.pattern.is_some() => reference::PATTERNS,
        Task::Megablast | Task::DcMegablast => reference::GREEDY,
        _ => reference::GAPPED,
    };
    let version = env!("CARGO_PKG_VERSION");
    let paper = paper.replace("&auml;", "a");
    wrap::paragraph(&format!("Reference: karlin {version}, after {paper}"), out);
    if origin.domains.is_some() {
        *out += "\n\n";
        let paper = reference::ADJUSTMENT;
        let line = format!("Reference for compositional score matrix adjustment: {paper}");
        wrap::paragraph(&line, out);
    } else if origin.options.program() == Program::Blastp && origin.options.pattern.is_none() {
        *out += "\n\n";
        let paper = reference::COMPOSITION.replace("&auml;", "a");
        let line = format!("Reference for composition-based statistics: {paper}");
        wrap::paragraph(&line, out);
    }
    *out += "\n\n\n";
    if let parts @ [_, ..] = domain_parts(origin) {
        *out += "\n\nConserved Domain ";
        write_total(parts, None, out);
    }
    write_total(&origin.parts, origin.mask.as_ref(), out);
}

/// The parts of the database of domains, if the report has its hits.
fn domain_parts(origin: &Origin) -> &[Part] {
    origin
        .domains
        .as_ref()
        .map_or(&[], |domains| &domains.parts)
}

fn write_total(parts: &[Part], mask: Option<&(String, String)>, out: &mut String) {
    *out += "Database: ";
    let titles: Vec<_> = parts.iter().map(|part| &*part.title).collect();
    wrap::paragraph(&titles.join("; "), out);
    write_mask(mask, "", out);
    let (sequences, letters) = Part::total(parts);
    let [sequences, letters] = [sequences, letters].map(number::with_commas);
    *out += &format!(
        "{:11}{sequences} sequences; {letters} total letters\n\n",
        ""
    );
}

fn write_parts(parts: &[Part], mask: Option<&(String, String)>, out: &mut String) {
    for part in parts {
        let [sequences, letters] = [part.sequences, part.letters].map(number::with_commas);
        *out += "  Database: ";
        wrap::paragraph(&part.title, out);
        write_mask(mask, "  ", out);
        put!(out, "    Posted date:  {}\n", part.date);
        put!(out, "  Number of letters in database: {letters}\n");
        put!(out, "  Number of sequences in database:  {sequences}\n\n");
    }
}

pub fn write_foot(origin: &Origin, out: &mut String) {
    *out += "\n\n";
    if let parts @ [_, ..] = domain_parts(origin) {
        *out += "Conserved Domain";
        write_parts(parts, None, out);
    }
    write_parts(&origin.parts, origin.mask.as_ref(), out);
    let options = &origin.options;
    let mut extend = f64::from(options.gap_extend);
    if options.program() == Program::Blastn {
        let (reward, penalty) = (options.reward, options.penalty);
        put!(out, "\n\nMatrix: blastn matrix {reward} {penalty}\n");
        if options.gap_extend == 0 {
            extend = f64::from(reward) / 2.0 - f64::from(penalty);
        }
    } else {
        put!(out, "\n\nMatrix: {}\n", options.matrix);
    }
    if options.gapped {
        let open = options.gap_open;
        *out += &format!("Gap Penalties: Existence: {open}, Extension: {extend}\n");
    }
    if let Some(cost) = options.frameshift {
        put!(out, "Frameshift penalty: {cost}\n");
    }
    if options.task.is_sensitive() {
        return;
    }
    if options.threshold != 0.0 {
        let threshold = number::general(options.threshold, 6);
        put!(out, "Neighboring words threshold: {threshold}\n");
    }
    if let window @ 1.. = options.blast_window() {
        put!(out, "Window for multiple hits: {window}\n");
    }
}

fn write_mask(mask: Option<&(String, String)>, indent: &str, out: &mut String) {
    if let Some((name, settings)) = mask {
        put!(out, "{indent}Masked using: '{name}'");
        out.extend((!settings.is_empty()).then(|| format!(", options: '{settings}'")));
        out.push('\n');
    }
}

pub fn write_statistics(view: &QueryView, out: &mut String) {
    // A pattern has no finite-size correction, and BLAST+ shows zeros in its place.
    let none = Slopes {
        ungapped: [0.0; 2],
        gapped: [0.0; 3],
    };
    let slopes = view.pattern().and(Some(&none));
    let slopes = slopes.or(view.context.origin.slopes.as_ref());
    out.push('\n');
    if let Some(gumbel) = view.statistics.ungapped {
        write_gumbel(gumbel, slopes.map_or(&[], |slopes| &slopes.ungapped), out);
    }
    out.push('\n');
    if let Some(gumbel) = view.statistics.gapped {
        *out += "Gapped\n";
        write_gumbel(gumbel, slopes.map_or(&[], |slopes| &slopes.gapped), out);
    }
    let space = view.statistics.search_space;
    put!(out, "\nEffective search space used: {space}\n");
}

fn write_gumbel(gumbel: Gumbel, slopes: &[f64], out: &mut String) {
    *out += "Lambda      K        H";
    *out += &["        a", "         alpha", "    sigma"][..slopes.len()].concat();
    out.push('\n');
    for &value in [gumbel.lambda, gumbel.k, gumbel.h].iter().chain(slopes) {
        put!(out, "{:>8} ", number::significant(value, 3));
    }
    out.push('\n');
}
