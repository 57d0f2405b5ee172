//! Format 18, the organism report: each query's subjects, grouped by taxon.

use super::wrap;
use crate::content::{Needs, Query, QueryView, Subject};
use crate::print::{number, put};
use crate::writer::Writer;
use karlin_core::Result;
use std::collections::HashMap;

const WIDTH: usize = 100;
/// Long ids leave at least this much for a description.
const LEAST_DESCRIPTION: usize = 20;
/// BLAST+'s headings of a table without rows.
const EMPTY_HEADINGS: &str = "Accession...  Description... Score... E-value... \n";

pub struct Organisms;

struct Line {
    taxid: u32,
    accession: String,
    description: String,
    bits: String,
    evalue: String,
}

impl Writer for Organisms {
    fn needs(&self) -> Needs {
        Needs {
            taxon_names: true,
            each_occurrence: true,
            ..Needs::default()
        }
    }

    fn write(&self, mut query: Query, out: &mut String) -> Result<()> {
        let (view, subjects) = &query.arranged();
        put!(out, "\n{}\n\nQuery= ", centred("Tax BLAST report", WIDTH));
        wrap::paragraph(&view.title_line(), out);
        put!(out, "\nLength={}\n", view.length());
        put!(out, "\n{}\n", centred("Organism Report", WIDTH));
        match subjects.is_empty() {
            true => *out += EMPTY_HEADINGS,
            false => write_table(view, subjects, out)?,
        }
        out.extend(view.convergence_line());
        Ok(())
    }
}

fn write_table(view: &QueryView, subjects: &[Subject], out: &mut String) -> Result<()> {
    let mut lines = Vec::new();
    for subject in subjects {
        let best = &subject.hsps[0];
        lines.extend(view.names(subject).map(|name| Line {
            taxid: name.defline.taxid,
            accession: name.label(false),
            description: match name.defline.title.is_empty() {
                true => name.tidy_title().into(),
                false => name.defline.title.clone(),
            },
            bits: number::text(|out| number::bits(out, best.hsp.bits)),
            evalue: number::short_evalue(best.evalue()),
        }));
    }
    // Each taxon comes where its best subject does.
    let mut places = HashMap::new();
    for (place, line) in lines.iter().enumerate() {
        places.entry(line.taxid).or_insert(place);
    }
    lines.sort_by_key(|line| places[&line.taxid]);

    let width = |heading: &str, of: fn(&Line) -> &String| {
        let lengths = lines.iter().map(|line| of(line).chars().count());
        lengths.fold(heading.len(), usize::max)
    };
    let id = width("Accession", |line| &line.accession);
    let bits = width("Score", |line| &line.bits);
    let evalue = width("E-value", |line| &line.evalue);
    let room = (WIDTH.saturating_sub(id + bits + evalue + 4)).max(LEAST_DESCRIPTION);
    let heading = centred("Description", room);
    put!(
        out,
        "{:id$} {heading}{:bits$} {:evalue$} \n",
        "Accession",
        "Score",
        "E-value"
    );
    for taxon in lines.chunk_by(|one, next| one.taxid == next.taxid) {
        put!(
            out,
            "\n{}\n",
            centred(&taxon_name(view, taxon[0].taxid)?, WIDTH)
        );
        for line in taxon {
            let description = match line.description.chars().count() > room {
                true => format!("{:.*}...", room - 3, line.description),
                false => line.description.clone(),
            };
            put!(out, " {:id$} {description:room$} ", line.accession);
            put!(out, "{:bits$} {:evalue$} \n", line.bits, line.evalue);
        }
    }
    Ok(())
}

fn taxon_name(view: &QueryView, taxid: u32) -> Result<String> {
    Ok(match view.context.taxonomy.names(taxid)? {
        None if taxid == 0 => "no taxid".into(),
        None => format!("taxid {taxid}"),
        Some(names) if names.common == names.scientific => {
            format!("{}  [{}]", names.scientific, names.blast)
        }
        Some(names) => format!("{} ({}) [{}]", names.scientific, names.common, names.blast),
    })
}

/// Both margins are rounded up.
fn centred(text: &str, width: usize) -> String {
    let margin = width.saturating_sub(text.chars().count()).div_ceil(2);
    format!("{:margin$}{text}{:margin$}", "", "")
}
