//! The two-hit rule (Altschul et al. 1997) along a diagonal of a profile, with the word hits that
//! the database lists.

use super::score;
use crate::seed::xdrop::xdrop_ungapped;
use karlin_core::Result;
use karlin_db::{PROFILE_WORD as WORD, StoredRows};
use std::ops::Range;

/// A gap-free alignment. Its columns count from the start of the stretch that was played.
pub(super) struct Segment {
    pub columns: Range<usize>,
    pub score: i32,
    /// The first column of the word that it grew from.
    pub word: usize,
}

/// The rule for one profile. `Lists` says whether a word is a hit at a position.
pub(super) struct TwoHits<'a, Lists> {
    rows: StoredRows<'a>,
    window: usize,
    lists: Lists,
    /// A profile's threshold is stored only in which words are listed. These scores are those that
    /// the words looked up so far leave in doubt: lower ones are no hits, and higher ones are.
    doubtful: Range<i32>,
    columns: Vec<i32>,
}

impl<'a, Lists: Fn(usize, &[u8]) -> Result<bool>> TwoHits<'a, Lists> {
    /// With a `window` of 0, one hit is enough.
    pub fn new(rows: StoredRows<'a>, window: usize, lists: Lists) -> Self {
        Self {
            rows,
            window,
            lists,
            doubtful: i32::MIN..i32::MAX,
            columns: Vec::new(),
        }
    }

    fn is_hit(&mut self, score: i32, position: usize, word: &[u8]) -> Result<bool> {
        if self.doubtful.contains(&score) {
            match (self.lists)(position, word)? {
                true => self.doubtful.end = score,
                false => self.doubtful.start = score + 1,
            }
        }
        Ok(score >= self.doubtful.end)
    }

    /// Hands `found` each extension on the diagonal where `letters` start at `position`.
    pub fn play(
        &mut self,
        letters: &[u8],
        position: usize,
        xdrop: i32,
        mut found: impl FnMut(Segment),
    ) -> Result<()> {
        let column = |(&letter, at)| i32::from(score(&self.rows, at, letter));
        self.columns.clear();
        self.columns
            .extend(letters.iter().zip(position..).map(column));
        // The last hit that waits for a second, and the first word after the last extension.
        let (mut waiting, mut resume) = (None, 0);
        for (word, own) in letters.windows(WORD).enumerate() {
            let sum = self.columns[word..word + WORD].iter().sum();
            if word < resume || !self.is_hit(sum, position + word, own)? {
                continue;
            }
            let reach = match waiting.filter(|&last| word - last < self.window) {
                _ if self.window == 0 => usize::MAX,
                Some(last) if word < last + WORD => continue,
                Some(last) => last + WORD,
                None => {
                    waiting = Some(word);
                    continue;
                }
            };
            let (segment, explored) = extend(&self.columns, word, reach, xdrop);
            found(segment);
            waiting = explored.is_none().then_some(word);
            resume = explored.map_or(0, |end| (end + 1).saturating_sub(WORD));
        }
        Ok(())
    }
}

/// Extends leftwards from the best prefix of a word, and then, if that gets as far as `reach`,
/// rightwards. In that case it also returns the column at which it gave up.
fn extend(columns: &[i32], word: usize, reach: usize, xdrop: i32) -> (Segment, Option<usize>) {
    let origin = word
        + xdrop_ungapped(
            columns[word..word + WORD].iter().copied(),
            0,
            i32::MAX,
            i32::MIN,
        )
        .0;
    let (before, after) = columns.split_at(origin);
    let (left, mut score, _) = xdrop_ungapped(before.iter().rev().copied(), 0, xdrop, i32::MIN);
    let (mut right, mut explored) = (0, None);
    if origin - left <= reach {
        let stop;
        (right, score, stop) = xdrop_ungapped(after.iter().copied(), score, xdrop, 0);
        explored = Some(origin + stop.unwrap_or(after.len()));
    }
    let columns = origin - left..origin + right;
    (
        Segment {
            columns,
            score,
            word,
        },
        explored,
    )
}
