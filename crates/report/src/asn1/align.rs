//! Writes a query's HSPs as `Seq-align`s.
//!
//! With gaps, each HSP is one `Seq-align`. Without, each subject is one, and its HSPs are the
//! segments. Translated searches list each segment's places, and the others only its starts.

use crate::content::{Name, QueryView, ReportedHsp, Subject};
use karlin_align::Column;
use karlin_core::Frame;
use karlin_db::{Asn1Writer, Ranking, SeqId};
use karlin_search::{Program, Rescoring, filter};
use std::ops::Range;

pub const SHOWN_IDS: &str = "use_this_seqid";

/// A run of columns, as its place on each stored sequence that has letters in it.
type Segment = [Option<Range<usize>>; 2];

/// The id by which an alignment names a sequence.
pub fn id_of(name: &Name) -> SeqId {
    let parsed = name.defline.best_id(Ranking::Stable);
    let parsed = parsed.filter(|_| name.is_parsed());
    parsed.unwrap_or(name.best()).clone()
}

/// Writes the alignments with one subject. `ids` are those of the query and of the subject.
pub fn write_subject(view: &QueryView, subject: &Subject, ids: [&SeqId; 2], out: &mut Asn1Writer) {
    let program = view.options().program();
    let is_translated = program.translates_query() || program.translates_subject();
    let hsps = subject.hsps.iter().filter(|one| one.hsp.path.length() > 0);
    let hsps = hsps.map(|reported| Alignment {
        view,
        reported,
        ids,
        lengths: [view.length(), subject.length],
    });
    if view.options().gapped {
        return hsps.for_each(|hsp| {
            out.sequence(|out| {
                hsp.write_gapped(is_translated, out);
                write_shown_ids(view, subject, ids[1], out);
            });
        });
    }
    out.sequence(|out| {
        out.field(0, "type").enumerated(2, "diags");
        match is_translated {
            true => (out.field(3, "segs").choice(2, "std"))
                .list(|out| hsps.for_each(|hsp| hsp.write_standard(out))),
            false => (out.field(3, "segs").choice(0, "dendiag"))
                .list(|out| hsps.for_each(|hsp| out.sequence(|out| hsp.write_diagonal(out)))),
        }
        write_shown_ids(view, subject, ids[1], out);
    });
}

/// How an alignment lists an id of one of the subject's titles.
pub fn listed(id: &SeqId) -> String {
    let kind = if id.gi().is_some() { "gi" } else { "seqid" };
    format!("{kind}:{}", id.accession_version())
}

/// A list of ids or taxa may hide some of a subject's titles, so the others are named.
fn write_shown_ids(view: &QueryView, subject: &Subject, id: &SeqId, out: &mut Asn1Writer) {
    if !view.context.origin.is_narrowed {
        return;
    }
    let ids = subject.deflines.iter().flat_map(|defline| &defline.ids);
    let ids = Vec::from_iter(ids.filter(|one| one.gi().is_some() || id.gi().is_none()));
    let entry = |out: &mut Asn1Writer| {
        out.field(0, "label").choice(1, "str").string("SEQIDS");
        out.field(1, "num").integer(ids.len() as i64);
        let out = out.field(2, "data").choice(6, "strs");
        out.list(|out| ids.iter().for_each(|id| out.string(&listed(id))));
    };
    out.field(6, "ext").list(|out| {
        out.sequence(|out| {
            out.field(1, "type").choice(1, "str").string(SHOWN_IDS);
            out.field(2, "data").list(|out| out.sequence(entry));
        });
    });
}

struct Alignment<'a> {
    view: &'a QueryView<'a>,
    reported: &'a ReportedHsp,
    ids: [&'a SeqId; 2],
    lengths: [usize; 2],
}

impl Alignment<'_> {
    fn frames(&self) -> [Frame; 2] {
        [
            self.reported.hsp.query.frame,
            self.reported.hsp.subject.frame,
        ]
    }

    fn segments(&self) -> Vec<Segment> {
        let hsp = &self.reported.hsp;
        let (mut next, frames) = ([hsp.query.start, hsp.subject.start], self.frames());
        let segment = |run: &karlin_align::Run| {
            [(0, Column::SubjectOnly), (1, Column::QueryOnly)].map(|(side, absent)| {
                (run.column != absent).then(|| {
                    let start = next[side];
                    next[side] += run.length as usize;
                    frames[side].on_sequence(start..next[side], self.lengths[side])
                })
            })
        };
        hsp.path.runs().iter().map(segment).collect()
    }

    fn write_gapped(&self, is_translated: bool, out: &mut Asn1Writer) {
        out.field(0, "type").enumerated(3, "partial");
        out.field(1, "dim").integer(2);
        out.field(2, "score").set(|out| self.write_scores(out));
        let out = out.field(3, "segs");
        match is_translated {
            true => out.choice(2, "std").list(|out| self.write_standard(out)),
            false => out
                .choice(1, "denseg")
                .sequence(|out| self.write_dense(out)),
        }
    }

    fn write_dense(&self, out: &mut Asn1Writer) {
        let (segments, runs) = (self.segments(), self.reported.hsp.path.runs());
        out.field(0, "dim").integer(2);
        out.field(1, "numseg").integer(segments.len() as i64);
        self.write_ids(out.field(2, "ids"));
        out.field(3, "starts").integers(starts(&segments));
        (out.field(4, "lens")).integers(runs.iter().map(|run| run.length.into()));
        self.write_strands(segments.len(), out.field(5, "strands"));
    }

    fn write_diagonal(&self, out: &mut Asn1Writer) {
        out.field(0, "dim").integer(2);
        self.write_ids(out.field(1, "ids"));
        out.field(2, "starts").integers(starts(&self.segments()));
        (out.field(3, "len")).integer(self.reported.hsp.path.length() as i64);
        self.write_strands(1, out.field(4, "strands"));
        out.field(5, "scores").set(|out| self.write_scores(out));
    }

    fn write_standard(&self, out: &mut Asn1Writer) {
        for segment in self.segments() {
            out.sequence(|out| {
                out.field(0, "dim").integer(2);
                self.write_ids(out.field(1, "ids"));
                out.field(2, "loc").list(|out| {
                    for ((place, frame), id) in segment.iter().zip(self.frames()).zip(self.ids) {
                        write_place(place.as_ref(), frame, id, out);
                    }
                });
                if !self.view.options().gapped {
                    out.field(3, "scores").set(|out| self.write_scores(out));
                }
            });
        }
    }

    fn write_ids(&self, out: &mut Asn1Writer) {
        out.list(|out| self.ids.iter().for_each(|id| id.write(out)));
    }

    fn write_strands(&self, segments: usize, out: &mut Asn1Writer) {
        let frames = (0..segments).flat_map(|_| self.frames());
        out.list(|out| frames.for_each(|frame| write_strand(frame, out)));
    }

    fn write_scores(&self, out: &mut Asn1Writer) {
        let (view, hsp) = (self.view, &self.reported.hsp);
        let count = |out: &mut Asn1Writer, name, value: i64| {
            write_score(name, out, |out| out.choice(1, "int").integer(value));
        };
        let real = |out: &mut Asn1Writer, name, value| {
            write_score(name, out, |out| out.choice(0, "real").real(value));
        };
        count(out, "score", hsp.score.into());
        count(out, "blast_score", hsp.score.into());
        if hsp.linked > 1 {
            count(out, "sum_n", hsp.linked.into());
        }
        let name = if hsp.linked > 1 { "sum_e" } else { "e_value" };
        real(out, name, self.reported.evalue());
        real(out, "bit_score", hsp.bits);
        let aligned = view.aligned(self.lengths[1], self.reported);
        count(out, "num_ident", aligned.identities() as i64);
        match hsp.rescoring {
            Rescoring::None => {}
            Rescoring::Rescaled => count(out, "comp_adjustment_method", 1),
            Rescoring::Adjusted => count(out, "comp_adjustment_method", 2),
        }
        if view.options().program() != Program::Blastn {
            let positives = aligned.positives(&view.context.positives);
            count(out, "num_positives", positives as i64);
        }
        let searched = view.options().searched_letters(&hsp.query, view.length());
        let coverage = filter::coverage(hsp.query.length(), searched);
        real(out, "hsp_percent_coverage", coverage);
    }
}

fn starts(segments: &[Segment]) -> impl Iterator<Item = i64> {
    let places = segments.iter().flatten();
    places.map(|place| place.as_ref().map_or(-1, |range| range.start as i64))
}

fn write_score(name: &str, out: &mut Asn1Writer, value: impl FnOnce(&mut Asn1Writer)) {
    out.sequence(|out| {
        out.field(0, "id").choice(1, "str").string(name);
        value(out.field(1, "value"));
    });
}

fn write_place(place: Option<&Range<usize>>, frame: Frame, id: &SeqId, out: &mut Asn1Writer) {
    let Some(range) = place else {
        return id.write(out.choice(1, "empty"));
    };
    out.choice(3, "int").sequence(|out| {
        out.field(0, "from").integer(range.start as i64);
        out.field(1, "to").integer(range.end as i64 - 1);
        write_strand(frame, out.field(2, "strand"));
        id.write(out.field(3, "id"));
    });
}

fn write_strand(frame: Frame, out: &mut Asn1Writer) {
    match frame.number() {
        0 => out.enumerated(0, "unknown"),
        1.. => out.enumerated(1, "plus"),
        _ => out.enumerated(2, "minus"),
    }
}
