//! `-html`: one page that needs no other file and no network.
//!
//! Each query's results are JSON in inert script elements, which the page reads only when
//! that query is chosen or filtered. It therefore opens as quickly with many queries as with one.

mod data;

use crate::content::{Context, DOUBTFUL_EVALUE, Query, Target};
use crate::print::{put, unit};
use crate::writer::Writer;
use karlin_core::{Molecule, Result};
use karlin_search::{Finder, Program};
use serde::Serialize;
use serde_json::json;

/// The files share one scope, and the last starts the page.
const SCRIPT: &str = concat!(
    "\"use strict\";\n",
    include_str!("script/elements.js"),
    include_str!("script/rows.js"),
    include_str!("script/queries.js"),
    include_str!("script/graphic.js"),
    include_str!("script/domains.js"),
    include_str!("script/table.js"),
    include_str!("script/alignments.js"),
    include_str!("script/save.js"),
    include_str!("script/page.js"),
);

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
        let cutoff = origin.cutoff();
        let cutoff = cutoff.split_once(' ').map_or("", |(_article, rest)| rest);
        let letters = Molecule::Protein.letters();
        let pairs = letters
            .iter()
            .flat_map(|&a| letters.iter().map(move |&b| [a, b]));
        let positives = pairs.filter(|&[a, b]| a != b && context.positives.of_letters(a, b));
        let search = json!({
            "version": env!("CARGO_PKG_VERSION"),
            "task": if origin.in_rounds { origin.program_name() } else { options.task.name() },
            "hasFiles": !origin.files.is_empty(),
            "hasStrands": !matches!(options.program(), Program::Blastp | Program::Rpsblast),
            "doubtfulEvalue": DOUBTFUL_EVALUE,
            "isDna": options.program() == Program::Blastn,
            "target": target,
            "sequences": origin.size().0,
            "letters": origin.size().1,
            "listsDomains": origin.lists_domains(),
            "scheme": match options.finder {
                Finder::Hybrid if origin.lists_domains() => format!("profile HMMs; {cutoff}"),
                _ => format!("{scores}; {gaps}; {cutoff}"),
            },
            "command": origin.command_line,
            "queryUnit": unit(options.program().query_molecule()),
            "subjectUnit": unit(options.program().subject_molecule()),
            "lineLength": context.layout.line_length,
            "positives": Vec::from_iter(positives.map(|pair| String::from_iter(pair.map(char::from)))),
        });
        let mut text = include_str!("page.html").replace("/* style */", include_str!("page.css"));
        write_data("search", &search, &mut text);
        text
    }

    fn write(&self, mut query: Query, out: &mut String) -> Result<()> {
        let (view, subjects) = &query.in_rows();
        let (subjects, limit) = data::shown(view, subjects);
        let (heading, hits) = data::describe(view, &subjects, limit);
        write_data("query", &heading, out);
        write_data("hits", &hits, out);
        write_data("letters", &data::letters(view, &subjects), out);
        Ok(())
    }

    fn closing(&self, _: &Context, _: usize, _: &[String]) -> String {
        format!("<script>\n{SCRIPT}</script>\n</body>\n</html>\n")
    }
}

fn write_data(class: &str, data: &impl Serialize, out: &mut String) {
    let json = serde_json::to_string(data).expect("the data has no map with other keys than text");
    // With every `<` escaped, no title can end the element.
    let json = json.replace('<', "\\u003c");
    put!(
        out,
        "<script type=\"application/json\" class=\"{class}\">{json}</script>\n"
    );
}
