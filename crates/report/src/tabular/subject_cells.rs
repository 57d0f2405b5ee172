//! The cells that describe a subject.

use super::field::{Field, Id, SubjectField, Taxon};
use crate::content::{Name, QueryView, ReportedHsp, Subject, union_length};
use crate::print::number;
use karlin_core::Result;
use karlin_db::Defline;
use karlin_search::{Program, filter};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

pub const ABSENT: &str = "N/A";

/// `word` is the first word of a title that was not parsed. It stands for every id but the GI.
pub fn id(name: &Name, word: Option<String>, kind: Id) -> String {
    match (kind, word) {
        (Id::Gi, _) => name.gi().unwrap_or(0).to_string(),
        (_, Some(word)) => word,
        (Id::Full, None) => name.full_id(),
        (Id::Accession, None) => name.best().accession(),
        (Id::AccessionVersion, None) => name.best().accession_version(),
    }
}

/// A profile HMM goes by its name in the standard columns, so only `qacc` shows its accession.
pub fn query_id(view: &QueryView, kind: Id) -> String {
    let name = view.name();
    hmm_accession(view.accession, kind).unwrap_or_else(|| id(&name, name.word(), kind))
}

fn hmm_accession(accession: Option<&str>, kind: Id) -> Option<String> {
    let accession = accession.filter(|_| kind == Id::Accession)?;
    Some(match accession.rsplit_once('.') {
        Some((bare, version)) if version.parse::<u32>().is_ok() => bare.into(),
        _ => accession.into(),
    })
}

pub fn subject_id(view: &QueryView, name: &Name, kind: Id) -> String {
    let origin = &view.context.origin;
    let as_typed = (origin.is_file() || origin.has_own_names).then(|| name.word());
    id(name, as_typed.flatten().or_else(|| name.tidy_word()), kind)
}

pub fn write(
    view: &QueryView,
    subject: &Subject,
    field: SubjectField,
    out: &mut String,
) -> Result<()> {
    let origin = &view.context.origin;
    let title = |name: Name| match name.defline.title.as_str() {
        title if title.is_empty() || origin.is_file() && !origin.has_own_names => ABSENT.into(),
        title => title.to_owned(),
    };
    let joined = |entry: &dyn Fn(Name) -> String| {
        let separator = Field::Subject(field).separator().unwrap_or_default();
        Vec::from_iter(view.names(subject).map(entry)).join(separator)
    };
    let own_id = |name: Name, kind| {
        let accession = hmm_accession(subject.accession.as_deref(), kind);
        accession.unwrap_or_else(|| subject_id(view, &name, kind))
    };
    let percent = |covered, length| filter::coverage(covered, length) as u64;
    match field {
        SubjectField::Id(kind) => *out += &own_id(view.first_name(subject), kind),
        SubjectField::AllIds(kind) => *out += &joined(&|name| own_id(name, kind)),
        SubjectField::Title => *out += &title(view.first_name(subject)),
        SubjectField::AllTitles => *out += &joined(&title),
        SubjectField::Taxon(kind) => *out += &taxa(view, subject.taxid(), kind)?,
        SubjectField::AllTaxa(kind) => *out += &taxa(view, all_taxids(view, subject), kind)?,
        SubjectField::File => match &origin.domains {
            Some(domains) if view.is_of_domains() => {
                *out += &crate::print::printable(&domains.database)
            }
            _ => *out += &origin.file_of(subject.oid),
        },
        SubjectField::Length => number::integer(out, subject.length as u64),
        SubjectField::QueryCoverage => {
            let covered = subject.query_covered(view.length());
            number::integer(out, percent(covered, view.searched_length()));
        }
        SubjectField::UniqueQueryCoverage if view.options().program() == Program::Blastn => {
            let covered = covered_by_new_letters(subject, view.length());
            number::integer(out, percent(covered, view.searched_length()));
        }
        SubjectField::UniqueQueryCoverage => *out += ABSENT,
        SubjectField::Coverage => number::integer(out, percent(subject.covered(), subject.length)),
    }
    Ok(())
}

fn all_taxids(view: &QueryView, subject: &Subject) -> BTreeSet<u32> {
    match view.context.origin.is_file() {
        true => BTreeSet::new(),
        false => subject.deflines.iter().flat_map(Defline::taxids).collect(),
    }
}

/// Names of species follow the taxids one for one; those of broad groups are sorted and unique.
fn taxa(view: &QueryView, taxids: impl IntoIterator<Item = u32>, kind: Taxon) -> Result<String> {
    let mut entries = Vec::new();
    let is_group = |name: &String| !["", "-", "unclassified"].contains(&name.as_str());
    for taxid in taxids {
        let names = || view.context.taxonomy.names(taxid);
        entries.extend(match kind {
            Taxon::Id => Some(taxid.to_string()),
            Taxon::Scientific => Some(names()?.map_or(ABSENT.into(), |names| names.scientific)),
            Taxon::Common => Some(names()?.map_or(ABSENT.into(), |names| names.common)),
            Taxon::Blast => names()?.map(|names| names.blast).filter(is_group),
            Taxon::Kingdom => names()?.map(|names| names.kingdom).filter(is_group),
        });
    }
    if matches!(kind, Taxon::Blast | Taxon::Kingdom) {
        entries.sort();
        entries.dedup();
    }
    let cell = entries.join(";");
    Ok(if cell.is_empty() { ABSENT.into() } else { cell })
}

/// For `qcovus`: counts the query letters that face subject letters which no better HSP has used.
fn covered_by_new_letters(subject: &Subject, query_length: usize) -> usize {
    // This maps the start of each used stretch of the subject to its end.
    let mut used: BTreeMap<usize, usize> = BTreeMap::new();
    let mut covered = Vec::new();
    for alignment in &subject.hsps {
        let Range { start, end } = alignment.hsp.subject.range();
        let before = used.range(..start).next_back();
        let mut reached = before.map_or(start, |(_, &end)| end.max(start));
        let mut fresh = Vec::new();
        for (&next_start, &next_end) in used.range(start..end).chain([(&end, &end)]) {
            fresh.extend((reached < next_start).then_some(reached..next_start));
            reached = reached.max(next_end);
        }
        for stretch in fresh {
            used.insert(stretch.start, stretch.end);
            let first = query_position(alignment, stretch.start);
            let last = query_position(alignment, stretch.end - 1);
            let frame = alignment.hsp.query.frame;
            covered.push(frame.on_sequence(first..last + 1, query_length));
        }
    }
    union_length(covered)
}

/// The query position across from a subject position, or the next one where that is a gap.
fn query_position(alignment: &ReportedHsp, subject_position: usize) -> usize {
    let hsp = &alignment.hsp;
    let offset = subject_position - hsp.subject.start;
    let mut pieces = hsp.path.pieces();
    match pieces.find(|&(_, subject, length)| offset < subject + length) {
        Some((query, subject, _)) => hsp.query.start + query + offset.saturating_sub(subject),
        None => hsp.query.end - 1,
    }
}
