//! `-html`: one page that needs no other file and no network.
//!
//! Each query's results are JSON in an inert script element, which the page reads only when
//! that query is chosen. It therefore opens as quickly with many queries as with one.

use crate::content::{Context, Query, QueryView, ReportedHsp, Subject, Target, lower_case};
use crate::print::{number, put, unit};
use crate::writer::Writer;
use karlin_core::{Molecule, Result};
use karlin_db::SeqId;
use karlin_search::Program;
use serde_json::{Value, json};
use std::collections::HashSet;

pub struct HtmlPage;

impl Writer for HtmlPage {
    fn opening(&self, context: &Context) -> String {
        let (origin, options) = (&context.origin, &context.origin.options);
        let (Target::Database(target) | Target::File(target)) = &origin.target;
        let scores = match options.program() {
            Program::Blastn => format!("match {}, mismatch {}", options.reward, options.penalty),
            _ => options.matrix.clone(),
        };
        let gaps = match options.gapped {
            true if options.gap_extend == 0 => "linear gap costs".into(),
            true => format!(
                "gap costs {} + {} a letter",
                options.gap_open, options.gap_extend
            ),
            false => "no gaps".into(),
        };
        let letters = Molecule::Protein.letters();
        let pairs = letters
            .iter()
            .flat_map(|&a| letters.iter().map(move |&b| [a, b]));
        let positives = pairs.filter(|&[a, b]| a != b && context.positives.of_letters(a, b));
        let search = json!({
            "version": env!("CARGO_PKG_VERSION"),
            "task": options.task.name(),
            "isDna": options.program() == Program::Blastn,
            "target": target,
            "sequences": origin.size().0,
            "letters": origin.size().1,
            "scheme": format!("{scores}; {gaps}; E-value up to {}", number::general(options.evalue, 6)),
            "command": origin.command_line,
            "queryUnit": unit(options.program().query_molecule()),
            "subjectUnit": unit(options.program().subject_molecule()),
            "lineLength": context.layout.line_length,
            "positives": Vec::from_iter(positives.map(|pair| text(&pair))),
        });
        let mut text = include_str!("page.html").replace("/* style */", include_str!("page.css"));
        write_data("search", &search, &mut text);
        text
    }

    fn write(&self, mut query: Query, out: &mut String) -> Result<()> {
        let (view, subjects) = &query.arranged();
        let title = match view.title_line() {
            title if title.is_empty() => view.name().long_id(),
            title => title,
        };
        let query = json!({ "title": title, "length": view.length(), "hits": subjects.len() });
        write_data("query", &query, out);
        let shown = view.best(subjects, view.context.layout.alignments);
        let shown: HashSet<_> = shown.iter().map(|subject| subject.oid).collect();
        let hit = |subject: &Subject| describe(view, subject, shown.contains(&subject.oid));
        write_data("hits", &subjects.iter().map(hit).collect(), out);
        Ok(())
    }

    fn closing(&self, _: &Context, _: usize, _: &[String]) -> String {
        format!(
            "<script>\n{}</script>\n</body>\n</html>\n",
            include_str!("page.js")
        )
    }
}

fn write_data(class: &str, data: &Value, out: &mut String) {
    // With every `<` escaped, no title can end the element.
    let json = data.to_string().replace('<', "\\u003c");
    put!(
        out,
        "<script type=\"application/json\" class=\"{class}\">{json}</script>\n"
    );
}

fn describe(view: &QueryView, subject: &Subject, with_letters: bool) -> Value {
    let name = view.first_name(subject);
    let (id, title) = name.split_title(SeqId::bare);
    let best = subject.highest_scoring();
    let aligned = view.aligned(subject.length, best);
    // What the page filters on is not rounded.
    let percent = |part: usize, whole: usize| 100.0 * part as f64 / whole.max(1) as f64;
    let alignment = |alignment| describe_alignment(view, subject, alignment, with_letters);
    json!({
        "id": id,
        "title": title,
        "length": subject.length,
        "bits": tenths(best.hsp.bits),
        "totalBits": tenths(subject.total_bits()),
        "evalue": subject.hsps[0].evalue(),
        "shownEvalue": number::short_evalue(subject.hsps[0].evalue()),
        "identity": percent(aligned.identities(), aligned.length()),
        "queryCover": percent(subject.query_covered(view.length()), view.searched_length()),
        "subjectCover": percent(subject.covered(), subject.length),
        "alignments": Value::from_iter(subject.hsps.iter().map(alignment)),
    })
}

fn describe_alignment(
    view: &QueryView,
    subject: &Subject,
    alignment: &ReportedHsp,
    with_letters: bool,
) -> Value {
    let aligned = view.aligned(subject.length, alignment);
    let (query_span, subject_span) = aligned.spans();
    let rows = with_letters.then(|| {
        let (mut query, subject) = aligned.rows();
        query.mask(view.masks_in(&query), lower_case);
        [query, subject].map(|row| text(&row.letters))
    });
    json!({
        "bits": tenths(alignment.hsp.bits),
        "score": alignment.hsp.score,
        "evalue": alignment.evalue(),
        "shownEvalue": number::short_evalue(alignment.evalue()),
        "columns": aligned.length(),
        "identities": aligned.identities(),
        "positives": aligned.positives(&view.context.positives),
        "gaps": aligned.gaps().1,
        "ends": aligned.ends(),
        "frames": [query_span.frame.number(), subject_span.frame.number()],
        "rows": rows,
    })
}

/// The page needs stored hyphens apart from gaps, to count positions.
fn text(letters: &[u8]) -> String {
    String::from_utf8_lossy(letters).into()
}

fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}
