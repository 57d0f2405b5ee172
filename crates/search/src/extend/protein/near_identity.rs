//! Whether a subject is nearly a copy of the query, in which case SEG leaves it unmasked.
//!
//! BLAST+ decides this from an estimate, not from an alignment, and near 95% the two differ. The
//! mask changes the score, so karlin makes the same estimate: it follows runs of equal letters
//! from both ends, and then from each word of eight letters that the rest still shares.

const WORD: usize = 8;
/// A run is taken up again after at most this many letters, which may be mismatches or a gap.
const LONGEST_SKIP: usize = 7;

/// The equal letters that a walk has met, and how far it has come in each sequence.
#[derive(Default)]
struct Walk {
    equal: usize,
    query: usize,
    subject: usize,
}

/// Whether over 95% of the shorter of two stretches seems to be matched exactly.
pub(super) fn is_nearly_identical(query: &[u8], subject: &[u8]) -> bool {
    let head = forwards(query, subject);
    let rest = (&query[head.query..], &subject[head.subject..]);
    let tail = backwards(rest.0, rest.1);
    let middle = in_middle(
        &rest.0[..rest.0.len() - tail.query],
        &rest.1[..rest.1.len() - tail.subject],
    );
    100 * (head.equal + middle + tail.equal) > 95 * query.len().min(subject.len())
}

fn forwards(query: &[u8], subject: &[u8]) -> Walk {
    let lengths = (query.len(), subject.len());
    walk(lengths, |one, other| query[one] == subject[other])
}

/// This walk never takes the first letter of either stretch.
fn backwards(query: &[u8], subject: &[u8]) -> Walk {
    let last = (
        query.len().saturating_sub(1),
        subject.len().saturating_sub(1),
    );
    walk(last, |one, other| {
        query[last.0 - one] == subject[last.1 - other]
    })
}

/// Follows equal letters, and skips to the nearest two in a row wherever they end.
fn walk(lengths: (usize, usize), is_equal: impl Fn(usize, usize) -> bool) -> Walk {
    let mut at = Walk::default();
    loop {
        let room = (lengths.0 - at.query).min(lengths.1 - at.subject);
        let run = |(query, subject): (usize, usize), most: usize| {
            let equal =
                |&step: &usize| is_equal(at.query + query + step, at.subject + subject + step);
            (0..most).take_while(equal).count()
        };
        let skips = (1..=LONGEST_SKIP.min(room.saturating_sub(2)))
            .flat_map(|length| [(length, length), (length, 0), (0, length)]);
        let (skip, equal) = match run((0, 0), room) {
            0 => match skips.into_iter().find(|&skip| run(skip, 2) == 2) {
                Some(skip) => (skip, 2),
                None => return at,
            },
            equal => ((0, 0), equal),
        };
        at = Walk {
            equal: at.equal + equal,
            query: at.query + skip.0 + equal,
            subject: at.subject + skip.1 + equal,
        };
    }
}

/// The equal letters in and around shared words, taken from left to right.
fn in_middle(mut query: &[u8], mut subject: &[u8]) -> usize {
    fn words(letters: &[u8]) -> impl Iterator<Item = &[u8]> {
        letters[..letters.len().saturating_sub(1)].windows(WORD)
    }
    let mut equal = 0;
    while let Some((on_query, on_subject)) = words(subject)
        .enumerate()
        .find_map(|(start, word)| Some((words(query).position(|own| own == word)?, start)))
    {
        let before = backwards(&query[..on_query], &subject[..on_subject]);
        (query, subject) = (&query[on_query + WORD..], &subject[on_subject + WORD..]);
        let after = forwards(query, subject);
        (query, subject) = (&query[after.query..], &subject[after.subject..]);
        equal += before.equal + WORD + after.equal;
    }
    equal
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_estimate_counts_runs_and_finds_them_again_after_a_long_change() {
        let query: Vec<u8> = (0..400_u32).map(|at| (at * at / 7 % 251) as u8).collect();
        let changed = |places: &mut dyn Iterator<Item = usize>| {
            let mut subject = query.clone();
            places.for_each(|at| subject[at] = 255);
            is_nearly_identical(&query, &subject)
        };
        assert!(changed(&mut (10..200).step_by(10)));
        assert!(!changed(&mut (10..210).step_by(10)));
        assert!(changed(&mut (100..108).chain(300..308)));
        // Ten of these letters are equal, but they lie alone between mismatches.
        assert!(!changed(&mut (100..130).step_by(2)));
    }
}
