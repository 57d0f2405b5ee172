//! The parts of a text report that describe the search: the head, the foot, and each query's Gumbel
//! parameters.

use super::wrap;
use crate::content::{Origin, Part, QueryView};
use crate::print::{number, put, reference};
use karlin_search::{Program, Task};
use karlin_stats::Gumbel;

pub fn write_head(origin: &Origin, out: &mut String) {
    *out += "\n\n\n";
    let paper = match origin.options.task {
        Task::Megablast | Task::DcMegablast => reference::GREEDY,
        _ => reference::GAPPED,
    };
    let version = env!("CARGO_PKG_VERSION");
    let paper = paper.replace("&auml;", "a");
    wrap::paragraph(&format!("Reference: karlin {version}, after {paper}"), out);
    if origin.options.program() == Program::Blastp {
        *out += "\n\n";
        let paper = reference::COMPOSITION.replace("&auml;", "a");
        wrap::paragraph(
            &format!("Reference for composition-based statistics: {paper}"),
            out,
        );
    }
    *out += "\n\n\nDatabase: ";
    let titles: Vec<_> = origin.parts.iter().map(|part| &*part.title).collect();
    wrap::paragraph(&titles.join("; "), out);
    write_mask(origin, "", out);
    let (sequences, letters) = origin.size();
    let [sequences, letters] = [sequences, letters].map(number::with_commas);
    put!(
        out,
        "{:11}{sequences} sequences; {letters} total letters\n\n",
        ""
    );
}

pub fn write_foot(origin: &Origin, out: &mut String) {
    *out += "\n\n";
    for Part {
        title,
        date,
        sequences,
        letters,
    } in &origin.parts
    {
        let [sequences, letters] = [*sequences, *letters].map(number::with_commas);
        *out += "  Database: ";
        wrap::paragraph(title, out);
        write_mask(origin, "  ", out);
        put!(out, "    Posted date:  {date}\n");
        put!(out, "  Number of letters in database: {letters}\n");
        put!(out, "  Number of sequences in database:  {sequences}\n\n");
    }
    let options = &origin.options;
    let mut gap_extend = f64::from(options.gap_extend);
    if options.program() == Program::Blastn {
        put!(
            out,
            "\n\nMatrix: blastn matrix {} {}\n",
            options.reward,
            options.penalty
        );
        if options.gap_extend == 0 {
            gap_extend = f64::from(options.reward) / 2.0 - f64::from(options.penalty);
        }
    } else {
        put!(out, "\n\nMatrix: {}\n", options.matrix);
    }
    if options.gapped {
        let open = options.gap_open;
        put!(
            out,
            "Gap Penalties: Existence: {open}, Extension: {gap_extend}\n"
        );
    }
    if options.threshold != 0.0 {
        put!(
            out,
            "Neighboring words threshold: {}\n",
            number::general(options.threshold, 6)
        );
    }
    if options.blast_window() != 0 {
        put!(
            out,
            "Window for multiple hits: {}\n",
            options.blast_window()
        );
    }
}

fn write_mask(origin: &Origin, indent: &str, out: &mut String) {
    match &origin.mask {
        Some((name, settings)) if settings.is_empty() => {
            put!(out, "{indent}Masked using: '{name}'\n")
        }
        Some((name, settings)) => put!(
            out,
            "{indent}Masked using: '{name}', options: '{settings}'\n"
        ),
        None => {}
    }
}

pub fn write_statistics(view: &QueryView, out: &mut String) {
    let slopes = view.context.origin.slopes.as_ref();
    out.push('\n');
    if let Some(gumbel) = view.statistics.ungapped {
        write_gumbel(gumbel, slopes.map_or(&[], |slopes| &slopes.ungapped), out);
    }
    out.push('\n');
    if let Some(gumbel) = view.statistics.gapped {
        *out += "Gapped\n";
        write_gumbel(gumbel, slopes.map_or(&[], |slopes| &slopes.gapped), out);
    }
    put!(
        out,
        "\nEffective search space used: {}\n",
        view.statistics.search_space
    );
}

fn write_gumbel(gumbel: Gumbel, slopes: &[f64], out: &mut String) {
    *out += "Lambda      K        H";
    out.extend(
        ["        a", "         alpha", "    sigma"]
            .into_iter()
            .take(slopes.len()),
    );
    out.push('\n');
    for &value in [gumbel.lambda, gumbel.k, gumbel.h].iter().chain(slopes) {
        put!(out, "{:>8} ", number::significant(value, 3));
    }
    out.push('\n');
}
