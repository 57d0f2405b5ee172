//! `-html`: one page that needs no other file and no network.
//!
//! Each query's results are JSON in an inert script element, which the page reads only when
//! that query is chosen. It therefore opens as quickly with many queries as with one.

use crate::alignment::{ends, lower_case};
use crate::view::{Context, QueryView, put};
use crate::{Alignment, Subject, Target, number};
use karlin_core::Molecule;
use karlin_search::Program;
use serde_json::{Value, json};

pub fn opening(context: &Context) -> String {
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

pub fn closing() -> String {
    format!(
        "<script>\n{}</script>\n</body>\n</html>\n",
        include_str!("page.js")
    )
}

fn unit(molecule: Molecule) -> &'static str {
    match molecule {
        Molecule::Protein => "aa",
        Molecule::Dna => "nt",
    }
}

fn write_data(class: &str, data: &Value, out: &mut String) {
    // Without a `<`, no title can end the element.
    let json = data.to_string().replace('<', "\\u003c");
    put!(
        out,
        "<script type=\"application/json\" class=\"{class}\">{json}</script>\n"
    );
}

pub fn write(view: &QueryView, subjects: &[Subject], out: &mut String) {
    let title = match crate::text::query_line(view) {
        title if title.is_empty() => view.name().long_id(),
        title => title,
    };
    let query = json!({ "title": title, "length": view.length(), "hits": subjects.len() });
    write_data("query", &query, out);
    let shown = view.context.layout.alignments;
    let hit = |(index, subject)| describe(view, subject, index < shown);
    write_data("hits", &subjects.iter().enumerate().map(hit).collect(), out);
}

fn describe(view: &QueryView, subject: &Subject, with_letters: bool) -> Value {
    let name = view.first_name(subject);
    let title = name.defline.title.trim();
    let (id, title) = match name.word() {
        Some(word) => (word.clone(), title[word.len()..].trim_start()),
        None => (name.best().bare(), title),
    };
    let best = subject.highest_scoring();
    let pair = view.pair(best);
    // What the page filters on is not rounded.
    let percent = |part: usize, whole: usize| 100.0 * part as f64 / whole.max(1) as f64;
    let alignment = |alignment| describe_alignment(view, subject, alignment, with_letters);
    json!({
        "id": id,
        "title": title,
        "length": subject.length,
        "bits": tenths(best.hsp.bits),
        "totalBits": tenths(subject.total_bits()),
        "evalue": subject.alignments[0].evalue(),
        "shownEvalue": shown_evalue(&subject.alignments[0]),
        "identity": percent(pair.identities(), pair.length()),
        "queryCover": percent(subject.query_covered(view.length()), view.searched_length()),
        "subjectCover": percent(subject.covered(), subject.length),
        "alignments": Value::from_iter(subject.alignments.iter().map(alignment)),
    })
}

fn describe_alignment(
    view: &QueryView,
    subject: &Subject,
    alignment: &Alignment,
    with_letters: bool,
) -> Value {
    let pair = view.pair(alignment);
    let (query_span, subject_span) = pair.spans(subject.length);
    let rows = with_letters.then(|| {
        let (mut query, subject) = pair.rows(subject.length);
        query.mask(view.masks_in(&query), lower_case);
        [query, subject].map(|row| text(&row.letters))
    });
    json!({
        "bits": tenths(alignment.hsp.bits),
        "score": alignment.hsp.score,
        "evalue": alignment.evalue(),
        "shownEvalue": shown_evalue(alignment),
        "columns": pair.length(),
        "identities": pair.identities(),
        "positives": pair.positives(&view.context.positives),
        "gaps": pair.gaps().1,
        "ends": [ends(query_span, view.length()), ends(subject_span, subject.length)],
        "frames": [query_span.frame.number(), subject_span.frame.number()],
        "rows": rows,
    })
}

/// The page needs stored hyphens apart from gaps, to count positions.
fn text(letters: &[u8]) -> String {
    String::from_utf8_lossy(letters).into()
}

fn shown_evalue(alignment: &Alignment) -> String {
    number::text(|out| number::evalue(out, alignment.evalue(), 0))
}

fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}
