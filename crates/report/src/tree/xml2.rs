//! Formats 13 to 16, after NCBI's `NCBI_BlastOutput2.xsd`: a whole report for each query.

use super::writer::{Dialect, Writer, escape_xml};
use crate::alignment::Pair;
use crate::name::Name;
use crate::view::{QueryView, each_subject, put};
use crate::{Origin, Subject, Target};
use karlin_core::{Frame, Molecule, Result};
use karlin_db::SeqId;
use karlin_search::{Composition, Span};

const DECLARATION: &str = "<?xml version=\"1.0\"?>\n";
const NAMESPACES: [&str; 3] = [
    "xmlns=\"http://www.ncbi.nlm.nih.gov\"",
    "xmlns:xs=\"http://www.w3.org/2001/XMLSchema-instance\"",
    "xs:schemaLocation=\"http://www.ncbi.nlm.nih.gov \
     http://www.ncbi.nlm.nih.gov/data_specs/schema_alt/NCBI_BlastOutput2.xsd\"",
];

fn xml_root(tag: &str) -> String {
    format!("{DECLARATION}<{tag}\n    {}\n>", NAMESPACES.join("\n    "))
}

/// What stands before and after the reports in a single file.
pub fn envelope(dialect: Dialect) -> [String; 2] {
    match dialect {
        Dialect::Json => ["{\n\"BlastOutput2\": [\n".into(), "]\n}\n".into()],
        _ => [xml_root("BlastXML2"), "</BlastXML2>\n".into()],
    }
}

/// The index of reports that have a file each.
pub fn index(dialect: Dialect, files: &[String]) -> String {
    if dialect == Dialect::Json {
        let entry =
            |file: &String| format!("\t\t{{\"File\": {} }}", serde_json::Value::from(&**file));
        let entries: Vec<_> = files.iter().map(entry).collect();
        return format!("{{\n\t\"BlastJSON\": [\n{}\n\t]\n}}", entries.join(",\n"));
    }
    let [ncbi, instance, schema] = NAMESPACES;
    let include = "xmlns:xi=\"http://www.w3.org/2003/XInclude\"";
    let mut text = format!("{DECLARATION}<BlastXML2\n{ncbi}\n{include}\n{instance}\n{schema}>\n");
    for file in files {
        put!(&mut text, "\t<xi:include href=\"{}\"/>\n", escape_xml(file));
    }
    text + "</BlastXML2>\n"
}

/// `alone` makes the report a document of its own.
pub fn write(
    dialect: Dialect,
    alone: bool,
    view: &QueryView,
    subjects: &[Subject],
    out: &mut String,
) -> Result<()> {
    let (before, depth, after) = match (dialect, alone) {
        (Dialect::Json, true) => ("{\n  \"BlastOutput2\": {".into(), 2, "\n  }\n}\n"),
        (Dialect::Json, false) if view.number == 1 => ("{".into(), 2, "\n  }\n"),
        (Dialect::Json, false) => (",\n{".into(), 2, "\n  }\n"),
        (_, true) => (xml_root("BlastOutput2"), 1, "\n</BlastOutput2>\n"),
        (_, false) => ("\n<BlastOutput2>".into(), 1, "\n</BlastOutput2>\n"),
    };
    *out += &before;
    let origin = &view.context.origin;
    Writer::new(dialect, depth, "", out).object("report", "Report", |tree| {
        super::write_program(origin, tree);
        tree.object("search-target", "Target", |tree| write_target(origin, tree));
        tree.object("params", "Parameters", |tree| {
            write_parameters(origin, tree)
        });
        tree.object("results", "Results", |tree| {
            let search = |tree: &mut Writer| write_search(view, subjects, tree);
            match (origin.is_file(), view.round) {
                (true, _) => tree.list("bl2seq", |tree| tree.item("Search", search)),
                (false, None) => tree.object("search", "Search", search),
                (false, Some(round)) => tree.list("iterations", |tree| {
                    tree.item("Iteration", |tree| {
                        tree.plain("iter-num", round.number);
                        tree.object("search", "Search", search)
                    })
                }),
            }
        })
    })?;
    *out += after;
    Ok(())
}

fn write_target(origin: &Origin, tree: &mut Writer) {
    let ids = origin.subject_ids.iter();
    match (&origin.target, tree.dialect()) {
        (Target::Database(name), _) => tree.text("db", name),
        (_, Dialect::Json) => tree.list("subjects", |tree| ids.for_each(|id| tree.text("", id))),
        _ => ids.for_each(|id| tree.text("subjects", id)),
    }
}

fn write_parameters(origin: &Origin, tree: &mut Writer) {
    let options = &origin.options;
    super::write_parameters(options, tree);
    if options.composition != Composition::Off {
        tree.plain("cbs", options.composition as u8);
    }
    if options.program().translates_query() {
        tree.plain("query-gencode", options.query_genetic_code);
    }
    if options.program().translates_subject() {
        tree.plain("db-gencode", options.subject_genetic_code);
    }
}

fn write_search(view: &QueryView, subjects: &[Subject], tree: &mut Writer) -> Result<()> {
    let name = view.name();
    tree.text("query-id", &name.best().bare());
    if !name.tidy_title().is_empty() {
        tree.text("query-title", &name.tidy_title());
    }
    tree.plain("query-len", view.searched_length());
    write_masks(view, tree);
    tree.list("hits", |tree| {
        let resume = tree.resumer();
        each_subject(subjects, tree.out(), |index, subject, out| {
            resume(index, out).item("Hit", |tree| write_hit(view, index, subject, tree))
        })
    })?;
    tree.object("stat", "Statistics", |tree| {
        let origin = &view.context.origin;
        if !origin.is_file() {
            tree.plain("db-num", origin.size().0);
            tree.plain("db-len", origin.size().1);
        }
        super::write_statistics(view, tree);
    });
    super::write_message(view, subjects, tree);
    Ok(())
}

/// The masks of the forward frames. Here positions count from 0, and a codon is its first base.
fn write_masks(view: &QueryView, tree: &mut Writer) {
    if view.masks.is_empty() || view.statistics.ungapped.is_none() {
        return;
    }
    let position = |mask: &Span, at: usize| mask.frame.on_sequence(at..at + 1, view.length()).start;
    tree.list("query-masking", |tree| {
        for mask in view.masks.iter().filter(|mask| !mask.frame.is_reverse()) {
            tree.item("Range", |tree| {
                tree.plain("from", position(mask, mask.start));
                tree.plain("to", position(mask, mask.end - 1));
            });
        }
    });
}

fn write_hit(view: &QueryView, index: usize, subject: &Subject, tree: &mut Writer) -> Result<()> {
    tree.plain("num", index + 1);
    tree.list("description", |tree| {
        let mut names = view.names(subject);
        names
            .try_for_each(|name| tree.item("HitDescr", |tree| write_description(view, &name, tree)))
    })?;
    super::write_alignments(view, subject, tree);
    Ok(())
}

fn write_description(view: &QueryView, name: &Name, tree: &mut Writer) -> Result<()> {
    if view.context.origin.is_file() {
        tree.text("id", &name.tidy_word().unwrap_or_else(|| name.full_id()));
        if !matches!(name.best(), SeqId::Local(_)) {
            tree.text("accession", &name.label(false));
        }
        tree.text("title", &name.tidy_title());
        return Ok(());
    }
    tree.text("id", &name.full_id());
    tree.text("accession", &name.label(false));
    tree.text("title", &name.defline.title);
    if name.defline.taxid != 0 {
        tree.plain("taxid", name.defline.taxid);
        if let Some(names) = view.context.taxonomy.names(name.defline.taxid)? {
            tree.text("sciname", &names.scientific);
        }
    }
    Ok(())
}

pub fn write_figures(view: &QueryView, pair: &Pair, subject_length: usize, tree: &mut Writer) {
    tree.plain("identity", pair.identities());
    if pair.molecule == Molecule::Protein {
        tree.plain("positive", pair.positives(&view.context.positives));
    }
    let (query, subject) = pair.spans(subject_length);
    let sides = [
        (
            ["query-from", "query-to", "query-strand", "query-frame"],
            query,
        ),
        (["hit-from", "hit-to", "hit-strand", "hit-frame"], subject),
    ];
    let places = super::places(view, pair, subject_length);
    for (([from, to, strand, frame], span), place) in sides.into_iter().zip(places) {
        tree.plain(from, place.0);
        tree.plain(to, place.1);
        match span.frame {
            Frame::Protein => {}
            Frame::Plus => tree.text(strand, "Plus"),
            Frame::Minus => tree.text(strand, "Minus"),
            Frame::Translated(number) => tree.plain(frame, number),
        }
    }
    tree.plain("align-len", pair.length());
    tree.plain("gaps", pair.gaps().1);
}
