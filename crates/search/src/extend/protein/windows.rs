//! DOC

use crate::pair::{Alignment, Pair};
use crate::plan::task::{Program};
use std::ops::Range;

/// The letters of a translated frame on either side of an alignment that its window takes in.
const MARGIN: usize = 200;

/// Sketches of one context and one section that lie close together, best first.
pub(super) struct Region {
    pub query: Range<usize>,
    pub subject: Range<usize>,
    pub sketches: Vec<Alignment>,
}

/// A window decides the composition of a translated sequence, and so the scores. One-hit sketches
/// therefore get windows of their own, after the others, and leave BLAST+'s windows as they are.
pub(super) fn is_apart(pair: &Pair, sketch: &Alignment) -> bool {
    sketch.lone && pair.plan.program != Program::Blastp && !pair.plan.options.exact_traceback
}

/// The windows of a pair, by context and then from left to right.
pub(crate) fn windows(pair: &Pair, mut sketches: Vec<Alignment>) -> Vec<Region> {
    let program = pair.plan.program;
    let span = |translated: bool, part: &Range<usize>, length: usize| match translated {
        true => part.start.saturating_sub(MARGIN)..length.min(part.end + MARGIN),
        false => 0..length,
    };
    let spans = |sketch: &Alignment| {
        let (profile, subject) = pair.sides(sketch);
        (
            span(program.translates_query(), &sketch.query, profile.length()),
            span(program.translates_subject(), &sketch.subject, subject.len()),
        )
    };
    let group = |sketch: &Alignment| (sketch.context, is_apart(pair, sketch));
    sketches.sort_by_key(|sketch| {
        let (query, subject) = spans(sketch);
        (group(sketch), sketch.section, query.start, subject.start)
    });
    let mut windows: Vec<Region> = Vec::new();
    for sketch in sketches {
        let (query, subject) = spans(&sketch);
        let joins = |last: &&mut Region| {
            let first = &last.sketches[0];
            (group(first), first.section) == (group(&sketch), sketch.section)
                && query.start <= last.query.end
                && subject.start <= last.subject.end
        };
        if let Some(last) = windows.last_mut().filter(joins) {
            last.query.end = last.query.end.max(query.end);
            last.subject.end = last.subject.end.max(subject.end);
            last.sketches.push(sketch);
        } else {
            let sketches = vec![sketch];
            windows.push(Region {
                query,
                subject,
                sketches,
            });
        }
    }
    for window in &mut windows {
        window.sketches.sort_by_key(Alignment::rank);
    }
    windows.sort_by_key(|window| {
        let place = (window.subject.start, window.subject.end, window.query.start);
        (group(&window.sketches[0]), place)
    });
    windows
}

