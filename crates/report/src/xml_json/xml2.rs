//! Formats 13 to 16, after NCBI's `NCBI_BlastOutput2.xsd`: a whole report for each query.

use super::common;
use super::serializer::{Dialect, Serializer, escape_xml};
use crate::content::{AlignedHsp, Context, Name, Needs, Origin, Query, QueryView, Subject, Target};
use crate::print::put;
use crate::writer::{Writer, each_subject};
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Xml2 {
    pub dialect: Dialect,
    /// Whether each query has a file of its own, beside an index.
    pub split: bool,
}

impl Writer for Xml2 {
    fn needs(&self) -> Needs {
        Needs {
            taxon_names: true,
            subject_ids: true,
            xml_positives: true,
            each_occurrence: true,
            ..Needs::default()
        }
    }

    fn file_extension(&self) -> Option<&'static str> {
        let is_json = self.dialect == Dialect::Json;
        self.split.then_some(if is_json { "json" } else { "xml" })
    }

    fn opening(&self, _: &Context) -> String {
        match self.dialect {
            _ if self.split => String::new(),
            Dialect::Json => "{\n\"BlastOutput2\": [\n".into(),
            _ => xml_root("BlastXML2"),
        }
    }

    fn write(&self, mut query: Query, out: &mut String) -> Result<()> {
        let (view, subjects) = &query.arranged();
        let (before, depth, after) = match (self.dialect, self.split) {
            (Dialect::Json, true) => ("{\n  \"BlastOutput2\": {".into(), 2, "\n  }\n}\n"),
            (Dialect::Json, false) if view.number == 1 => ("{".into(), 2, "\n  }\n"),
            (Dialect::Json, false) => (",\n{".into(), 2, "\n  }\n"),
            (_, true) => (xml_root("BlastOutput2"), 1, "\n</BlastOutput2>\n"),
            (_, false) => ("\n<BlastOutput2>".into(), 1, "\n</BlastOutput2>\n"),
        };
        *out += &before;
        let origin = &view.context.origin;
        Serializer::new(self.dialect, depth, "", out).object("report", "Report", |doc| {
            common::write_program(origin, doc);
            doc.object("search-target", "Target", |doc| write_target(origin, doc));
            doc.object("params", "Parameters", |doc| write_parameters(origin, doc));
            doc.object("results", "Results", |doc| {
                let search = |doc: &mut Serializer| write_search(view, subjects, doc);
                // BLAST+ numbers no round of a search that starts from a pattern.
                let round = view.round.filter(|_| origin.options.pattern.is_none());
                match (origin.is_file(), round) {
                    (true, _) => doc.list("bl2seq", |doc| doc.item("Search", search)),
                    (false, None) => doc.object("search", "Search", search),
                    (false, Some(round)) => doc.list("iterations", |doc| {
                        doc.item("Iteration", |doc| {
                            doc.integer("iter-num", round.number);
                            doc.object("search", "Search", search)
                        })
                    }),
                }
            })
        })?;
        *out += after;
        Ok(())
    }

    fn closing(&self, _: &Context, _: usize, files: &[String]) -> String {
        match self.dialect {
            _ if self.split => index(self.dialect, files),
            Dialect::Json => "]\n}\n".into(),
            _ => "</BlastXML2>\n".into(),
        }
    }
}

fn xml_root(tag: &str) -> String {
    format!("{DECLARATION}<{tag}\n    {}\n>", NAMESPACES.join("\n    "))
}

/// The index of reports that have a file each.
fn index(dialect: Dialect, files: &[String]) -> String {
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

fn write_target(origin: &Origin, doc: &mut Serializer) {
    let ids = origin.subject_ids.iter();
    match (&origin.target, doc.dialect()) {
        (Target::Database(name), _) => doc.text("db", name),
        (_, Dialect::Json) => doc.list("subjects", |doc| ids.for_each(|id| doc.text("", id))),
        _ => ids.for_each(|id| doc.text("subjects", id)),
    }
}

fn write_parameters(origin: &Origin, doc: &mut Serializer) {
    let options = &origin.options;
    common::write_parameters(options, doc);
    if options.composition != Composition::Off && options.pattern.is_none() {
        doc.integer("cbs", options.composition as u8);
    }
    if options.program().translates_query() {
        doc.integer("query-gencode", options.query_genetic_code);
    }
    if options.program().translates_subject() {
        doc.integer("db-gencode", options.subject_genetic_code);
    }
}

fn write_search(view: &QueryView, subjects: &[Subject], doc: &mut Serializer) -> Result<()> {
    let name = view.name();
    doc.text("query-id", &name.best().bare());
    if !name.tidy_title().is_empty() {
        doc.text("query-title", &name.tidy_title());
    }
    doc.integer("query-len", view.searched_length());
    write_masks(view, doc);
    doc.list("hits", |doc| {
        let resume = doc.resumer();
        each_subject(subjects, doc.out(), |index, subject, out| {
            resume(index, out).item("Hit", |doc| write_hit(view, index, subject, doc))
        })
    })?;
    doc.object("stat", "Statistics", |doc| {
        let origin = &view.context.origin;
        if !origin.is_file() {
            doc.integer("db-num", origin.size().0);
            doc.integer("db-len", origin.size().1);
        }
        common::write_statistics(view, doc);
    });
    common::write_message(view, subjects, doc);
    Ok(())
}

/// The masks of the forward frames. Here positions count from 0, and a codon is its first base.
fn write_masks(view: &QueryView, doc: &mut Serializer) {
    if view.masks.is_empty() || view.statistics.ungapped.is_none() {
        return;
    }
    let position = |mask: &Span, at: usize| mask.frame.on_sequence(at..at + 1, view.length()).start;
    doc.list("query-masking", |doc| {
        for mask in view.masks.iter().filter(|mask| !mask.frame.is_reverse()) {
            doc.item("Range", |doc| {
                doc.integer("from", position(mask, mask.start));
                doc.integer("to", position(mask, mask.end.saturating_sub(1)));
            });
        }
    });
}

fn write_hit(
    view: &QueryView,
    index: usize,
    subject: &Subject,
    doc: &mut Serializer,
) -> Result<()> {
    doc.integer("num", index + 1);
    doc.list("description", |doc| {
        let mut names = view.names(subject);
        names.try_for_each(|name| doc.item("HitDescr", |doc| write_description(view, &name, doc)))
    })?;
    common::write_hsps(view, subject, write_figures, doc);
    Ok(())
}

fn write_description(view: &QueryView, name: &Name, doc: &mut Serializer) -> Result<()> {
    if view.context.origin.is_file() {
        doc.text("id", &name.tidy_word().unwrap_or_else(|| name.full_id()));
        if !matches!(name.best(), SeqId::Local(_)) {
            doc.text("accession", &name.label(false));
        }
        doc.text("title", &name.tidy_title());
        return Ok(());
    }
    doc.text("id", &name.full_id());
    doc.text("accession", &name.label(false));
    doc.text("title", &name.defline.title);
    if name.defline.taxid != 0 {
        doc.integer("taxid", name.defline.taxid);
        if let Some(names) = view.context.taxonomy.names(name.defline.taxid)? {
            doc.text("sciname", &names.scientific);
        }
    }
    Ok(())
}

fn write_figures(view: &QueryView, aligned: &AlignedHsp, doc: &mut Serializer) {
    doc.integer("identity", aligned.identities());
    if aligned.molecule == Molecule::Protein {
        doc.integer("positive", aligned.positives(&view.context.positives));
    }
    let (query, subject) = aligned.spans();
    let names = [
        ["query-from", "query-to", "query-strand", "query-frame"],
        ["hit-from", "hit-to", "hit-strand", "hit-frame"],
    ];
    let sides = [query, subject].into_iter().zip(common::places(aligned));
    for ([from, to, strand, frame], (span, place)) in names.into_iter().zip(sides) {
        doc.integer(from, place.0);
        doc.integer(to, place.1);
        match span.frame {
            Frame::Protein => {}
            Frame::Plus => doc.text(strand, "Plus"),
            Frame::Minus => doc.text(strand, "Minus"),
            Frame::Translated(number) => doc.integer(frame, number),
        }
    }
    doc.integer("align-len", aligned.length());
    doc.integer("gaps", aligned.gaps().1);
}
