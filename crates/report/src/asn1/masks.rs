//! `Blast4-mask`: the masks of one frame of a query, as places on its stored letters.
//!
//! BLAST+ ends the mask of a forward frame at the first base of its last codon, and leaves the last
//! codon of a reverse frame out.

use karlin_core::{Frame, Result};
use karlin_db::{Asn1Value, Asn1Writer, SeqId};
use karlin_search::Span;
use std::collections::HashMap;
use std::ops::Range;

/// Writes masks that share a frame, of a query of this length.
pub fn write(id: &SeqId, length: usize, masks: &[Span], out: &mut Asn1Writer) {
    let frame = masks[0].frame;
    let intervals = |out: &mut Asn1Writer| {
        for mask in masks.iter().filter(|mask| mask.length() > 0) {
            let Range { start, end } = frame.on_sequence(mask.range(), length);
            let (start, end) = match frame {
                Frame::Translated(1..) => (start, end - 2),
                Frame::Translated(_) => (start + 3, end),
                _ => (start, end),
            };
            out.sequence(|out| {
                out.named("from").integer(start.min(end - 1) as i64);
                out.named("to").integer(end as i64 - 1);
                id.write(out.named("id"));
            });
        }
    };
    out.sequence(|out| {
        (out.named("locations")).list(|out| out.named("packed-int").list(intervals));
        let name = match frame.number() {
            0 => "notset".into(),
            number @ 1.. => format!("plus{number}"),
            number => format!("minus{}", -number),
        };
        out.named("frame").enumerated(0, &name);
    });
}

/// One interval of a mask, as it is written.
pub struct Interval {
    id: SeqId,
    range: Range<usize>,
    is_reverse: bool,
}

pub fn read(mask: Asn1Value) -> Result<Vec<Interval>> {
    let is_reverse = (mask.field("frame")).is_some_and(|frame| frame.text().starts_with("minus"));
    let mut intervals = Vec::new();
    for (kind, location) in mask.list("locations").map(Asn1Value::choice) {
        let parts = match kind {
            "packed-int" => location.items().collect(),
            "int" => vec![location],
            _ => Vec::new(),
        };
        for part in parts {
            let range = range_of(part)?;
            let ids = SeqId::list_in(part.need_field("id")?);
            intervals.extend(ids.into_iter().next().map(|id| Interval {
                id,
                range,
                is_reverse,
            }));
        }
    }
    Ok(intervals)
}

/// The letters of a `Seq-interval`.
pub fn range_of(interval: Asn1Value) -> Result<Range<usize>> {
    let place = |name| Ok(interval.need_field(name)?.integer::<u32>()? as usize);
    place("from").and_then(|start| Ok(start..place("to")? + 1))
}

impl Interval {
    /// Its place in a query of this length, unless that is empty. `frame` is a forward one of the
    /// kind that the query is read in.
    pub fn span(&self, frame: Frame, length: usize) -> Option<Span> {
        let (start, end) = (self.range.start, self.range.end.min(length));
        // The frame's name counts from the end of `-query_loc`, so only its strand is used.
        let (frame, start, end) = match frame {
            Frame::Translated(_) if self.is_reverse => {
                let first = length - end;
                let frame = Frame::Translated(-1 - (first % 3) as i8);
                (
                    frame,
                    first / 3,
                    first / 3 + end.checked_sub(start)? / 3 + 1,
                )
            }
            Frame::Translated(_) => {
                let frame = Frame::Translated(1 + (start % 3) as i8);
                (
                    frame,
                    start / 3,
                    start / 3 + end.checked_sub(start)? / 3 + 1,
                )
            }
            _ => (frame, start, end),
        };
        let end = end.min(frame.length(length));
        (start < end).then_some(Span { frame, start, end })
    }
}

pub fn by_id(intervals: &[Interval]) -> HashMap<&SeqId, Vec<&Interval>> {
    let mut groups: HashMap<_, Vec<_>> = HashMap::new();
    for interval in intervals {
        groups.entry(&interval.id).or_default().push(interval);
    }
    groups
}
