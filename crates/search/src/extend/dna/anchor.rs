//! Where gapped extensions start. An X-drop extension depends on that, so these are BLAST+'s rules.

use crate::pair::Alignment;
use std::ops::{Deref, Range};

/// The pair of letters that an HSP is extended from by dynamic programming: a little way into its
/// word, if the HSP reaches well past that.
pub(crate) fn inside_word(hsp: &Alignment) -> (usize, usize) {
    let (query, subject) = hsp.anchor;
    let inset = if subject + 8 <= hsp.subject.end { 3 } else { 0 };
    (query + inset, subject + inset)
}

/// The first border between the subject's bytes after `anchor`, if both sequences reach it.
pub(crate) fn byte_border(anchor: (usize, usize), lengths: (usize, usize)) -> (usize, usize) {
    let shift = 4 - anchor.1 % 4;
    let border = (anchor.0 + shift, anchor.1 + shift);
    if border.0 <= lengths.0 && border.1 <= lengths.1 {
        border
    } else {
        let back = border.0.min(4);
        (border.0 - back, border.1 - back)
    }
}

/// A run of this many equal letters round an anchor is safe to trace from.
const SAFE_RUN: usize = 11;
/// Otherwise the first run of this many on its diagonal is taken, or else the longest.
const AMPLE_RUN: usize = 16;

/// The anchor of a preliminary HSP's traceback. `subject(range)` gives the subject's letters.
pub(crate) fn in_long_run<L: Deref<Target = [u8]>>(
    preliminary: &Alignment,
    query: &[u8],
    subject: impl Fn(Range<usize>) -> L,
) -> (usize, usize) {
    let (on_query, on_subject) = preliminary.anchor;
    let room_after = |(query, subject): (usize, usize)| {
        (preliminary.query.end.saturating_sub(query))
            .min(preliminary.subject.end.saturating_sub(subject))
    };
    let equal = |(one, other): &(&u8, &u8)| one == other;
    let before = SAFE_RUN.min(on_query).min(on_subject);
    let after = SAFE_RUN.min(room_after(preliminary.anchor));
    let near = subject(on_subject - before..on_subject + after);
    let rightwards = query[on_query..].iter().zip(&near[before..]);
    let leftwards = (query[..on_query].iter().rev()).zip(near[..before].iter().rev());
    let onwards = rightwards.take_while(equal).count();
    if onwards > 0 && onwards + leftwards.take_while(equal).count() >= SAFE_RUN {
        return preliminary.anchor;
    }

    let back = (on_query as isize - preliminary.query.start as isize)
        .min(on_subject as isize - preliminary.subject.start as isize);
    let start = (
        on_query.wrapping_add_signed(-back),
        on_subject.wrapping_add_signed(-back),
    );
    let letters = subject(start.1..start.1 + room_after(start));
    let (mut run, mut longest, mut best) = (0, 0, preliminary.anchor);
    for (offset, pair) in query[start.0..].iter().zip(&*letters).enumerate() {
        run = if equal(&pair) { run + 1 } else { 0 };
        if run > longest {
            let middle = offset + 1 - run / 2;
            (longest, best) = (run, (start.0 + middle, start.1 + middle));
            if run == AMPLE_RUN {
                break;
            }
        }
    }
    best
}
