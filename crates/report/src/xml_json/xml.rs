//! Format 5, after NCBI's `NCBI_BlastOutput.dtd`.

use super::common;
use super::serializer::{Dialect, Serializer};
use crate::content::{AlignedHsp, Context, Name, Needs, Origin, Query, QueryView, Subject, Target};
use crate::writer::{Writer, each_subject};
use karlin_core::Result;

const NO_TITLE: &str = "No definition line";

/// The head of the document names its first query, so it is written with that one.
fn write_head(origin: &Origin, first: Option<&QueryView>, out: &mut String) {
    *out += "<?xml version=\"1.0\"?>\n<!DOCTYPE BlastOutput PUBLIC \"-//NCBI//NCBI BlastOutput/EN\" \
             \"http://www.ncbi.nlm.nih.gov/dtd/NCBI_BlastOutput.dtd\">\n<BlastOutput>";
    let doc = &mut Serializer::new(Dialect::Xml, 1, "BlastOutput", out);
    common::write_program(origin, doc);
    match &origin.target {
        Target::Database(name) => doc.text("db", name),
        Target::File(_) => doc.text("db", ""),
    }
    write_query(first, doc);
    doc.object("param", "Parameters", |doc| {
        common::write_parameters(&origin.options, doc)
    });
    *out += "\n<BlastOutput_iterations>";
}

fn write_query(view: Option<&QueryView>, doc: &mut Serializer) {
    let name = view.map(QueryView::name);
    let id = name.as_ref().map(|name| name.best().bare());
    let title = name
        .as_ref()
        .map(Name::tidy_title)
        .filter(|title| !title.is_empty());
    doc.text("query-ID", &id.unwrap_or_default());
    doc.text("query-def", title.as_deref().unwrap_or(NO_TITLE));
    doc.integer("query-len", view.map_or(0, QueryView::searched_length));
}

pub struct Xml;

impl Writer for Xml {
    fn needs(&self) -> Needs {
        Needs {
            xml_positives: true,
            each_occurrence: true,
            ..Needs::default()
        }
    }

    fn write(&self, mut query: Query, out: &mut String) -> Result<()> {
        let (view, subjects) = &query.arranged();
        let origin = &view.context.origin;
        if view.number == 1 {
            write_head(origin, Some(view), out);
        }
        Serializer::new(Dialect::Xml, 0, "", out).item("Iteration", |doc| {
            doc.integer("iter-num", view.number);
            write_query(Some(view), doc);
            *doc.out() += "\n<Iteration_hits>";
            each_subject(subjects, doc.out(), |index, subject, out| {
                let doc = &mut Serializer::new(Dialect::Xml, 0, "", out);
                doc.item("Hit", |doc| write_hit(view, index, subject, doc));
                Ok(())
            })?;
            *doc.out() += "\n</Iteration_hits>";
            doc.object("stat", "Statistics", |doc| {
                let (sequences, letters) = match origin.target {
                    Target::Database(_) => origin.size(),
                    Target::File(_) => (0, 0),
                };
                doc.integer("db-num", sequences);
                doc.integer("db-len", letters);
                common::write_statistics(view, doc);
            });
            common::write_message(view, subjects, doc);
            Ok(())
        })
    }

    fn closing(&self, context: &Context, queries: usize, _: &[String]) -> String {
        let mut text = String::new();
        if queries == 0 {
            write_head(&context.origin, None, &mut text);
        }
        text + "\n</BlastOutput_iterations>\n</BlastOutput>\n\n"
    }
}

fn write_hit(view: &QueryView, index: usize, subject: &Subject, doc: &mut Serializer) {
    let name = view.first_name(subject);
    let (id, mut title) = match view.context.origin.is_file() {
        true => (
            name.tidy_word().unwrap_or_else(|| name.full_id()),
            name.tidy_title().into_owned(),
        ),
        false => (name.full_id(), name.defline.title.clone()),
    };
    for other in view.names(subject).skip(1) {
        title += &format!(" >{} {}", other.full_id(), other.defline.title);
    }
    doc.integer("num", index + 1);
    doc.text("id", &id);
    doc.text("def", if title.is_empty() { NO_TITLE } else { &title });
    doc.text("accession", &name.label(false));
    common::write_hsps(view, subject, write_figures, doc);
}

fn write_figures(view: &QueryView, aligned: &AlignedHsp, doc: &mut Serializer) {
    let [query, subject] = common::places(aligned);
    doc.integer("query-from", query.0);
    doc.integer("query-to", query.1);
    doc.integer("hit-from", subject.0);
    doc.integer("hit-to", subject.1);
    let (query, subject) = aligned.spans();
    doc.integer("query-frame", query.frame.number());
    doc.integer("hit-frame", subject.frame.number());
    doc.integer("identity", aligned.identities());
    doc.integer("positive", aligned.positives(&view.context.positives));
    doc.integer("gaps", aligned.gaps().1);
    doc.integer("align-len", aligned.length());
}
