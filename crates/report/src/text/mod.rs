//! Formats 0 to 4, which are for reading.

mod anchored;
mod html;
mod lines;
mod pairwise;
mod summary;
mod wrap;

use crate::origin::Part;
use crate::view::{QueryView, each_subject, put};
use crate::{Origin, Subject, number, reference};
use karlin_core::Result;
use karlin_search::{Program, Task};
use karlin_stats::Gumbel;

pub use html::Markup;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Text {
    pub arrangement: Arrangement,
    pub markup: Markup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrangement {
    Pairwise,
    /// Every subject under the query. `flat` opens gaps in the query for insertions, and `dots`
    /// shows identical letters as dots.
    Anchored {
        flat: bool,
        dots: bool,
    },
}

impl Text {
    pub fn plain(arrangement: Arrangement) -> Self {
        let markup = Markup::Plain;
        Self {
            arrangement,
            markup,
        }
    }

    pub(crate) fn opening(self, origin: &Origin) -> String {
        let mut text = String::new();
        text.extend((self.markup == Markup::Html).then_some(html::OPENING));
        self.markup.bold(&origin.program_version(), &mut text);
        self.markup.text(&mut text, |out| write_head(origin, out));
        text
    }

    pub(crate) fn closing(self, origin: &Origin) -> String {
        let mut text = String::new();
        self.markup.text(&mut text, |out| write_foot(origin, out));
        text.extend((self.markup == Markup::Html).then_some(html::CLOSING));
        text
    }

    pub(crate) fn write(
        self,
        view: &QueryView,
        subjects: &[Subject],
        out: &mut String,
    ) -> Result<()> {
        let markup = self.markup;
        if let Some(round) = view.round {
            put!(out, "Results from round {}\n", round.number);
        }
        *out += "\n\n";
        markup.bold("Query=", out);
        out.push(' ');
        markup.text(out, |out| wrap::paragraph(&query_line(view), out));
        put!(out, "\nLength={}\n", view.length());
        if subjects.is_empty() {
            *out += "\n\n***** No hits found *****\n\n\n";
        } else {
            let layout = &view.context.layout;
            let first = |count: usize| &subjects[..subjects.len().min(count)];
            summary::write(view, first(layout.descriptions), markup, out);
            *out += "\n\n";
            let shown = first(layout.alignments);
            match self.arrangement {
                Arrangement::Anchored { flat, dots } => {
                    markup.text(out, |out| anchored::write(view, shown, flat, dots, out));
                }
                Arrangement::Pairwise => each_subject(shown, out, |_, subject, out| {
                    pairwise::write(view, subject, markup, out);
                    Ok(())
                })?,
            }
        }
        write_statistics(view, out);
        Ok(())
    }
}

fn write_head(origin: &Origin, out: &mut String) {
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

fn write_foot(origin: &Origin, out: &mut String) {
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

/// The query's id, where it was parsed, and its title.
pub fn query_line(view: &QueryView) -> String {
    let name = view.name();
    match name.is_parsed() || view.context.origin.parse_deflines {
        true => format!("{} {}", name.best().bare(), name.defline.title)
            .trim()
            .into(),
        false => name.defline.title.clone(),
    }
}

fn write_statistics(view: &QueryView, out: &mut String) {
    let slopes = view.context.origin.slopes.as_ref();
    out.push('\n');
    if let Some(law) = view.statistics.ungapped {
        write_law(law, slopes.map_or(&[], |slopes| &slopes.ungapped), out);
    }
    out.push('\n');
    if let Some(law) = view.statistics.gapped {
        *out += "Gapped\n";
        write_law(law, slopes.map_or(&[], |slopes| &slopes.gapped), out);
    }
    put!(
        out,
        "\nEffective search space used: {}\n",
        view.statistics.search_space
    );
}

fn write_law(law: Gumbel, slopes: &[f64], out: &mut String) {
    *out += "Lambda      K        H";
    out.extend(
        ["        a", "         alpha", "    sigma"]
            .into_iter()
            .take(slopes.len()),
    );
    out.push('\n');
    for &value in [law.lambda, law.k, law.h].iter().chain(slopes) {
        put!(out, "{:>8} ", number::significant(value, 3));
    }
    out.push('\n');
}
