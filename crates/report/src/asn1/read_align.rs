//! Reads the HSPs of a `Seq-align`, and places them in the frames of their sequences.

use super::align::SHOWN_IDS;
use super::masks::range_of;
use karlin_align::{Column, Path};
use karlin_core::{Frame, Molecule, Result};
use karlin_db::{Asn1Value, SeqId};
use karlin_search::{Hsp, Program, Rescoring, Span};
use std::ops::Range;

/// An HSP as an archive has it, before the lengths of its sequences are known.
#[derive(Default)]
pub struct StoredHsp {
    /// The ids of the query and of the subject.
    pub ids: Vec<SeqId>,
    /// Each run of columns, as its place on each stored sequence that has letters in it.
    segments: Vec<[Option<Range<usize>>; 2]>,
    is_reverse: [bool; 2],
    score: i32,
    bits: f64,
    evalue: f64,
    linked: u32,
    rescoring: Rescoring,
    pub identities: usize,
    /// The [`listed`](super::align::listed) ids of the subject's titles, if not all are shown.
    pub shown: Vec<String>,
}

pub fn read(alignment: Asn1Value) -> Result<Vec<StoredHsp>> {
    let is_ungapped = alignment.need_field("type")?.text() == "diags";
    let (kind, segments) = alignment.need_field("segs")?.choice();
    let is_of_ids = |note: &Asn1Value| {
        note.field("type")
            .is_some_and(|it| it.choice().1.text() == SHOWN_IDS)
    };
    let entries = alignment
        .list("ext")
        .filter(is_of_ids)
        .flat_map(|note| note.list("data"));
    let ids = entries
        .filter_map(|entry| entry.field("data"))
        .flat_map(|data| data.choice().1.items());
    let shown = Vec::from_iter(ids.map(|id| id.text().into_owned()));
    let hsp = |parts: &[Asn1Value], scores: Asn1Value| {
        let mut hsp = StoredHsp {
            shown: shown.clone(),
            ..StoredHsp::default()
        };
        if let Some(first) = parts.first() {
            hsp.ids = SeqId::list_in(first.need_field("ids")?);
        }
        for &part in parts {
            match kind {
                "std" => hsp.read_places(part)?,
                _ => hsp.read_starts(part)?,
            }
        }
        hsp.read_scores(scores)?;
        match hsp.ids.len() {
            2 => Ok(hsp),
            _ => Err(segments.fault("this is not an alignment of two sequences")),
        }
    };
    let scores = || alignment.need_field("score");
    match kind {
        "denseg" => Ok(vec![hsp(&[segments], scores()?)?]),
        "std" if !is_ungapped => Ok(vec![hsp(&Vec::from_iter(segments.items()), scores()?)?]),
        "std" | "dendiag" => (segments.items())
            .map(|one| hsp(&[one], one.need_field("scores")?))
            .collect(),
        _ => Err(segments.fault("BLAST+ writes no alignment of this kind")),
    }
}

impl StoredHsp {
    /// Reads a `Dense-seg` or a `Dense-diag`.
    fn read_starts(&mut self, dense: Asn1Value) -> Result<()> {
        let starts = dense.list("starts").map(Asn1Value::integer);
        let starts: Vec<i32> = starts.collect::<Result<_>>()?;
        let lengths = dense.list("lens").chain(dense.field("len"));
        let lengths: Vec<u32> = lengths.map(Asn1Value::integer).collect::<Result<_>>()?;
        if starts.len() != 2 * lengths.len() {
            return Err(dense.fault("each segment needs two starts and a length"));
        }
        for (starts, length) in starts.as_chunks::<2>().0.iter().zip(lengths) {
            let place = |start: i32| {
                usize::try_from(start)
                    .ok()
                    .map(|at| at..at + length as usize)
            };
            self.segments.push(starts.map(place));
        }
        for (is_reverse, strand) in self.is_reverse.iter_mut().zip(dense.list("strands")) {
            *is_reverse = strand.text() == "minus";
        }
        Ok(())
    }

    /// Reads a `Std-seg`.
    fn read_places(&mut self, segment: Asn1Value) -> Result<()> {
        let mut places = [None, None];
        for (side, (kind, place)) in (0..2).zip(segment.list("loc").map(Asn1Value::choice)) {
            if kind == "int" {
                places[side] = Some(range_of(place)?);
                self.is_reverse[side] =
                    place.field("strand").is_some_and(|it| it.text() == "minus");
            }
        }
        self.segments.push(places);
        Ok(())
    }

    fn read_scores(&mut self, scores: Asn1Value) -> Result<()> {
        let (mut evalue, mut bits) = (None, None);
        for score in scores.items() {
            let value = score.need_field("value")?.choice().1;
            match &*score.need_field("id")?.choice().1.text() {
                "score" => self.score = value.integer()?,
                "e_value" | "sum_e" => evalue = Some(value.real()?),
                "bit_score" => bits = Some(value.real()?),
                "sum_n" => self.linked = value.integer()?,
                "num_ident" => self.identities = value.integer()?,
                "comp_adjustment_method" => {
                    self.rescoring = match value.integer::<u8>()? {
                        0 => Rescoring::None,
                        1 => Rescoring::Rescaled,
                        _ => Rescoring::Adjusted,
                    }
                }
                _ => {}
            }
        }
        let missing = || scores.fault("an alignment lacks its E-value or its bit score");
        (self.evalue, self.bits) = evalue.zip(bits).ok_or_else(missing)?;
        Ok(())
    }

    /// The HSP, if its segments follow each other within a query and a subject of these lengths.
    pub fn place(&self, program: Program, lengths: [usize; 2]) -> Option<Hsp> {
        let (mut segments, mut is_reverse) = (self.segments.clone(), self.is_reverse);
        if program == Program::Blastn && is_reverse[1] {
            segments.reverse();
            is_reverse = is_reverse.map(|strand| !strand);
        }
        let molecules = [program.query_molecule(), program.subject_molecule()];
        let (mut spans, mut path) = ([None::<Span>; 2], Path::default());
        for segment in segments {
            let mut letters = [None; 2];
            for (side, place) in segment.into_iter().enumerate() {
                let Some(place) = place else { continue };
                let frame = match molecules[side] {
                    Molecule::Protein => Frame::Protein,
                    _ if program != Program::Blastn => {
                        Frame::Translated(if is_reverse[side] { -1 } else { 1 })
                    }
                    _ if is_reverse[side] => Frame::Minus,
                    _ => Frame::Plus,
                };
                let next = in_frame(place, frame, lengths[side])?;
                let span = spans[side].get_or_insert(Span {
                    end: next.start,
                    ..next
                });
                if (span.frame, span.end) != (next.frame, next.start) {
                    return None;
                }
                (span.end, letters[side]) = (next.end, Some(next.length()));
            }
            match letters {
                [Some(one), Some(other)] if one == other => path.push(Column::Pair, one),
                [Some(count), None] => path.push(Column::QueryOnly, count),
                [None, Some(count)] => path.push(Column::SubjectOnly, count),
                _ => return None,
            }
        }
        Some(Hsp {
            query: spans[0]?,
            subject: spans[1]?,
            path,
            frameshifts: Vec::new(),
            score: self.score,
            bits: self.bits,
            evalue: self.evalue,
            linked: self.linked.max(1),
            rescoring: self.rescoring,
            occurrence: 0,
        })
    }
}

/// A place on a stored sequence as a span. Of a translated `frame`, only the strand counts.
fn in_frame(place: Range<usize>, frame: Frame, length: usize) -> Option<Span> {
    let after = length
        .checked_sub(place.end)
        .filter(|_| !place.is_empty())?;
    let (first, count) = (
        if frame.is_reverse() {
            after
        } else {
            place.start
        },
        place.len(),
    );
    Some(match frame {
        Frame::Translated(_) if count % 3 != 0 => return None,
        Frame::Translated(sign) => Span {
            frame: Frame::Translated(sign * (1 + (first % 3) as i8)),
            start: first / 3,
            end: (first + count) / 3,
        },
        _ => Span {
            frame,
            start: first,
            end: first + count,
        },
    })
}
