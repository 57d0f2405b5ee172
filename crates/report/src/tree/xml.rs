//! Format 5, after NCBI's `NCBI_BlastOutput.dtd`.

use super::writer::{Dialect, Writer};
use crate::alignment::Pair;
use crate::name::Name;
use crate::view::{QueryView, each_subject};
use crate::{Origin, Subject, Target};
use karlin_core::Result;

const NO_TITLE: &str = "No definition line";
pub const CLOSING: &str = "\n</BlastOutput_iterations>\n</BlastOutput>\n\n";

/// The head of the document names its first query, so it is written with that one.
pub fn opening(origin: &Origin, first: Option<&QueryView>, out: &mut String) {
    *out += "<?xml version=\"1.0\"?>\n<!DOCTYPE BlastOutput PUBLIC \"-//NCBI//NCBI BlastOutput/EN\" \
             \"http://www.ncbi.nlm.nih.gov/dtd/NCBI_BlastOutput.dtd\">\n<BlastOutput>";
    let tree = &mut Writer::new(Dialect::Xml, 1, "BlastOutput", out);
    super::write_program(origin, tree);
    match &origin.target {
        Target::Database(name) => tree.text("db", name),
        Target::File(_) => tree.text("db", ""),
    }
    write_query(first, tree);
    tree.object("param", "Parameters", |tree| {
        super::write_parameters(&origin.options, tree)
    });
    *out += "\n<BlastOutput_iterations>";
}

fn write_query(view: Option<&QueryView>, tree: &mut Writer) {
    let name = view.map(QueryView::name);
    let id = name.as_ref().map(|name| name.best().bare());
    let title = name
        .as_ref()
        .map(Name::tidy_title)
        .filter(|title| !title.is_empty());
    tree.text("query-ID", &id.unwrap_or_default());
    tree.text("query-def", title.as_deref().unwrap_or(NO_TITLE));
    tree.plain("query-len", view.map_or(0, QueryView::searched_length));
}

pub fn write(view: &QueryView, subjects: &[Subject], out: &mut String) -> Result<()> {
    let origin = &view.context.origin;
    if view.number == 1 {
        opening(origin, Some(view), out);
    }
    Writer::new(Dialect::Xml, 0, "", out).item("Iteration", |tree| {
        tree.plain("iter-num", view.number);
        write_query(Some(view), tree);
        *tree.out() += "\n<Iteration_hits>";
        each_subject(subjects, tree.out(), |index, subject, out| {
            let tree = &mut Writer::new(Dialect::Xml, 0, "", out);
            tree.item("Hit", |tree| write_hit(view, index, subject, tree));
            Ok(())
        })?;
        *tree.out() += "\n</Iteration_hits>";
        tree.object("stat", "Statistics", |tree| {
            let (sequences, letters) = if origin.is_file() {
                (0, 0)
            } else {
                origin.size()
            };
            tree.plain("db-num", sequences);
            tree.plain("db-len", letters);
            super::write_statistics(view, tree);
        });
        super::write_message(view, subjects, tree);
        Ok(())
    })
}

fn write_hit(view: &QueryView, index: usize, subject: &Subject, tree: &mut Writer) {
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
    tree.plain("num", index + 1);
    tree.text("id", &id);
    tree.text("def", if title.is_empty() { NO_TITLE } else { &title });
    tree.text("accession", &name.label(false));
    super::write_alignments(view, subject, tree);
}

pub fn write_figures(view: &QueryView, pair: &Pair, subject_length: usize, tree: &mut Writer) {
    let [query, subject] = super::places(view, pair, subject_length);
    tree.plain("query-from", query.0);
    tree.plain("query-to", query.1);
    tree.plain("hit-from", subject.0);
    tree.plain("hit-to", subject.1);
    let (query, subject) = pair.spans(subject_length);
    tree.plain("query-frame", query.frame.number());
    tree.plain("hit-frame", subject.frame.number());
    tree.plain("identity", pair.identities());
    tree.plain("positive", pair.positives(&view.context.positives));
    tree.plain("gaps", pair.gaps().1);
    tree.plain("align-len", pair.length());
}
