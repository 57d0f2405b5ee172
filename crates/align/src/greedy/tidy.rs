//! Gathers the scattered gaps of a greedy path, as BLAST+ does before it reports one.

use crate::{Column, Path, Run};

/// A gap-free piece of this length pushes aside the gaps near it.
const LONG_PIECE: u32 = 12;
/// Opposite gaps may cancel if they and the piece between them are shorter than this.
const SHORT_DETOUR: u32 = 12;

/// A path with the same ends and fewer gaps. `query` and `subject` are the letters it spans.
pub fn tidy_gaps(path: &Path, query: &[u8], subject: &[u8]) -> Path {
    let widened = cancel_touching_gaps(&widen_long_pieces(path.runs(), query, subject));
    cancel_touching_gaps(&straighten_detours(widened.runs(), query, subject))
}

fn pairs(length: usize) -> Run {
    Run {
        column: Column::Pair,
        length: length as u32,
    }
}

/// The query and subject letters of a run.
fn letters(run: Run) -> (usize, usize) {
    let length = run.length as usize;
    match run.column {
        Column::Pair => (length, length),
        Column::QueryOnly => (length, 0),
        Column::SubjectOnly => (0, length),
    }
}

fn passed(at: (usize, usize), run: Run) -> (usize, usize) {
    let (query, subject) = letters(run);
    (at.0 + query, at.1 + subject)
}

/// Takes `count` letters of each sequence off the top of a stack of runs. What is left of the
/// runs touched becomes pairs and one gap. Returns false, changing nothing, if there are too few.
fn take_letters(stack: &mut Vec<Run>, count: usize) -> bool {
    let (mut taken, mut kept) = ((0, 0), stack.len());
    while taken.0.min(taken.1) < count {
        if kept == 0 {
            return false;
        }
        kept -= 1;
        taken = passed(taken, stack[kept]);
    }
    if count > 0 {
        stack.truncate(kept);
        stack.push(pairs(taken.0.min(taken.1) - count));
        stack.push(Run {
            column: if taken.0 > taken.1 {
                Column::QueryOnly
            } else {
                Column::SubjectOnly
            },
            length: taken.0.abs_diff(taken.1) as u32,
        });
    }
    true
}

/// Lets each long piece take in the equal letters on its diagonal before and after it.
fn widen_long_pieces(runs: &[Run], query: &[u8], subject: &[u8]) -> Vec<Run> {
    let mut ahead: Vec<Run> = runs.iter().rev().copied().collect();
    let mut behind = Vec::with_capacity(runs.len());
    let mut at = (0, 0);
    while let Some(mut run) = ahead.pop() {
        let start = at;
        at = passed(at, run);
        if run.column == Column::Pair && run.length >= LONG_PIECE {
            let equal = |(one, other): &(&u8, &u8)| one == other;
            let leftwards = (query[..start.0].iter().rev()).zip(subject[..start.1].iter().rev());
            let before = leftwards.take_while(equal).count();
            // The last letter of each sequence stays where it is.
            let room = (query.len() - at.0).min(subject.len() - at.1);
            let rightwards = query[at.0..].iter().zip(&subject[at.1..]);
            let after = (rightwards.take(room.saturating_sub(1)).take_while(equal)).count();
            if take_letters(&mut behind, before) {
                run.length += before as u32;
            }
            if take_letters(&mut ahead, after) {
                run.length += after as u32;
                at = passed(at, pairs(after));
            }
        }
        behind.push(run);
    }
    behind
}

/// Drops empty runs, and pairs up the letters of opposite gaps that touch.
fn cancel_touching_gaps(runs: &[Run]) -> Path {
    let mut path = Path::default();
    let mut open = (0, 0);
    let close = |path: &mut Path, (query, subject): (usize, usize)| {
        let paired = query.min(subject);
        path.push(Column::Pair, paired);
        path.push(Column::QueryOnly, query - paired);
        path.push(Column::SubjectOnly, subject - paired);
    };
    for &run in runs.iter().filter(|run| run.length > 0) {
        if run.column == Column::Pair {
            close(&mut path, std::mem::take(&mut open));
            path.push(Column::Pair, run.length as usize);
        } else {
            open = passed(open, run);
        }
    }
    close(&mut path, open);
    path
}

/// Cancels opposite gaps around a short piece, where that loses few matches.
fn straighten_detours(runs: &[Run], query: &[u8], subject: &[u8]) -> Vec<Run> {
    let matches = |at: (usize, usize), length: usize| {
        let columns = query[at.0..][..length].iter().zip(&subject[at.1..]);
        columns.filter(|(one, other)| one == other).count()
    };
    let mut runs = runs.to_vec();
    let mut at = (0, 0);
    for index in 0..runs.len() {
        let start = at;
        at = passed(at, runs[index]);
        let [.., out, piece, back] = &mut runs[..=index] else {
            continue;
        };
        let total = out.length + piece.length + back.length;
        let opposite = piece.column == Column::Pair && out.column != back.column;
        if !opposite || out.length == 0 || total >= SHORT_DETOUR {
            continue;
        }
        let (shift, length) = (out.length.min(back.length), piece.length as usize);
        let bent = (start.0 - length, start.1 - length);
        let straight = match out.column {
            Column::QueryOnly => (bent.0 - shift as usize, bent.1),
            _ => (bent.0, bent.1 - shift as usize),
        };
        let kept = matches(straight, length + shift as usize) + shift as usize;
        if total == 3 || kept >= matches(bent, length) {
            out.length -= shift;
            piece.length += shift;
            back.length -= shift;
        }
    }
    runs
}
