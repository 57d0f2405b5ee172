//! One query's results as the page's script reads them, in three parts: what the list of queries
//! needs, what the table needs, and the letters of the alignments.

use crate::content::{QueryView, ReportedHsp, Subject, lower_case};
use crate::print::number::{self, with_commas};
use karlin_core::Molecule;
use karlin_db::SeqId;
use karlin_search::loci::{LONG_DNA, Locus};
use serde::Serialize;
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Heading {
    id: String,
    title: String,
    length: usize,
    searched_length: usize,
    subjects: usize,
    /// 0 where a list by locus would add nothing.
    loci: usize,
    /// Whether the page starts with the list by locus.
    by_locus: bool,
    /// A sentence, if the list of subjects may have been cut.
    cut: Option<String>,
    round: Option<Round>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Round {
    number: usize,
    converged: bool,
    new_subjects: usize,
}

#[derive(Serialize)]
pub struct Hits<'a> {
    subjects: Vec<Hit<'a>>,
    loci: Vec<Vec<Member>>,
}

/// A subject at a locus: its index, and those of its HSPs there.
type Member = (usize, Vec<usize>);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Hit<'a> {
    oid: u32,
    id: String,
    title: &'a str,
    /// Only where several files were searched.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    length: usize,
    is_new: bool,
    hsps: Vec<Hsp>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Hsp {
    bits: f64,
    score: i32,
    evalue: f64,
    shown_evalue: String,
    columns: usize,
    identities: usize,
    positives: usize,
    gaps: usize,
    ends: [(usize, usize); 2],
    frames: [i8; 2],
}

/// The subjects to show, and the limit that may have cut their list. A list by locus is kept short,
/// or the page of a genome would be too large to open.
pub fn shown<'a>(view: &QueryView, subjects: &'a [Subject]) -> (Cow<'a, [Subject]>, Option<usize>) {
    let count = view.context.layout.subjects_per_locus;
    let hsps = |subjects: &[Subject]| subjects.iter().map(|one| one.hsps.len()).sum::<usize>();
    if view.is_long()
        && count < subjects.len()
        && view.reads_by_locus(subjects, &view.loci(subjects))
    {
        let best = view.best(subjects, count);
        if hsps(&best) < hsps(subjects) {
            return (best, Some(count));
        }
    }
    (subjects.into(), view.limit_reached(subjects))
}

pub fn describe<'a>(
    view: &QueryView,
    subjects: &'a [Subject],
    limit: Option<usize>,
) -> (Heading, Hits<'a>) {
    let is_dna = view.options().program().query_molecule() == Molecule::Dna;
    let lists_domains = view.context.origin.lists_domains();
    let is_long = !lists_domains && (view.is_long() || is_dna && view.length() >= LONG_DNA);
    let mut loci = view.loci(if lists_domains { &[] } else { subjects });
    let by_locus = is_long && view.reads_by_locus(subjects, &loci);
    if !by_locus && loci.len() < 2 {
        loci.clear();
    }
    let hits = Hits {
        subjects: subjects.iter().map(|one| hit(view, one)).collect(),
        loci: loci.iter().map(members).collect(),
    };
    let name = view.name();
    let heading = Heading {
        id: name.split_title(SeqId::bare).0,
        title: match view.title_line() {
            title if title.is_empty() => name.long_id(),
            title => title,
        },
        length: view.length(),
        searched_length: view.searched_length(),
        subjects: subjects.len(),
        loci: loci.len(),
        by_locus,
        cut: limit.map(|limit| cut(view, limit, is_long)),
        round: view.round.map(|round| Round {
            number: round.number,
            converged: round.converged,
            new_subjects: hits.subjects.iter().filter(|hit| hit.is_new).count(),
        }),
    };
    (heading, hits)
}

fn cut(view: &QueryView, limit: usize, is_long: bool) -> String {
    let limit = with_commas(limit as u64);
    match (view.is_long(), is_long) {
        (true, _) => format!(
            "Every locus is listed, but where more than {limit} subjects match, the list is cut at \
             the best {limit}. -max_target_seqs sets that number."
        ),
        (false, true) => format!(
            "The list is cut at the best {limit} subjects, so whole loci may be missing. \
             -range_culling keeps the best subjects for each locus."
        ),
        (false, false) => format!(
            "The list is cut at the best {limit} subjects, and more may match. -max_target_seqs \
             sets that number."
        ),
    }
}

/// The subjects at a locus, best first.
fn members(locus: &Locus) -> Vec<Member> {
    let (mut members, mut places) = (Vec::<Member>::new(), HashMap::new());
    for &(subject, hsp) in &locus.hsps {
        let place = *places.entry(subject).or_insert_with(|| {
            members.push((subject, Vec::new()));
            members.len() - 1
        });
        members[place].1.push(hsp);
    }
    members
}

fn hit<'a>(view: &QueryView, subject: &'a Subject) -> Hit<'a> {
    let (id, title) = view.first_name(subject).split_title(SeqId::bare);
    let hsps = subject.hsps.iter().map(|one| hsp(view, subject, one));
    Hit {
        oid: subject.oid,
        id,
        title,
        file: view.context.origin.file_among_several(subject.oid),
        length: subject.length,
        is_new: is_new(view, subject),
        hsps: hsps.collect(),
    }
}

/// Whether this round of `psiblast` includes the subject, and the one before did not.
fn is_new(view: &QueryView, subject: &Subject) -> bool {
    let inclusion = view.context.origin.inclusion.unwrap_or(f64::INFINITY);
    let mut evalues = subject.hsps.iter().map(|one| one.hsp.evalue);
    view.round.is_some_and(|round| {
        round.number > 1
            && round.included_before.binary_search(&subject.oid).is_err()
            && evalues.any(|evalue| evalue < inclusion)
    })
}

fn hsp(view: &QueryView, subject: &Subject, alignment: &ReportedHsp) -> Hsp {
    let aligned = view.aligned(subject.length, alignment);
    let (query_span, subject_span) = aligned.spans();
    Hsp {
        bits: alignment.hsp.bits,
        score: alignment.hsp.score,
        evalue: alignment.evalue(),
        shown_evalue: number::short_evalue(alignment.evalue()),
        columns: aligned.length(),
        identities: aligned.identities(),
        positives: aligned.positives(&view.context.positives),
        gaps: aligned.gaps().1,
        ends: aligned.ends(),
        frames: [query_span.frame.number(), subject_span.frame.number()],
    }
}

/// For each subject, the two rows of each HSP; or none, past the subjects of `-num_alignments`.
pub fn letters(view: &QueryView, subjects: &[Subject]) -> Vec<Vec<[String; 2]>> {
    let shown = view.best(subjects, view.context.layout.alignments);
    let shown: HashSet<_> = shown.iter().map(|subject| subject.oid).collect();
    let of_subject = |subject: &Subject| {
        let rows = |alignment| {
            let (mut query, subject) = view.aligned(subject.length, alignment).rows();
            query.mask(view.masks_in(&query), lower_case);
            // Stored hyphens stay apart from gaps, so that the page can count positions.
            [query, subject].map(|row| String::from_utf8_lossy(&row.letters).into())
        };
        match shown.contains(&subject.oid) {
            true => subject.hsps.iter().map(rows).collect(),
            false => Vec::new(),
        }
    };
    subjects.iter().map(of_subject).collect()
}
