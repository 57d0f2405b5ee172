//! Finds the word hits of many queries, as a database joins two tables on a key. Subject positions
//! are sorted by word, so that those of one word fill the lanes of the window test against every
//! query position that hits the word. The few hits that pass are then tested one by one.

use super::positions::WordPositions;
use super::rule::{ProteinRule, WordHit};
use super::segment::Stretch;
use super::windows::{Columns, Windows};
use super::word_bucket::{Log, QueryPosition, WordBucket, lanes};
use super::words::{ByWord, Neighbourhood, number_words, word_count};
use crate::runtime::cache::prefetch;
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use std::ops::Range;

/// Below this many letters, a page's hits are few enough to list position by position.
const SHORT_PAGE: usize = 1 << 17;

/// Between repeats every hit passes, so a bucket must be small enough to hold them all.
const MOST_QUERY_POSITIONS: usize = 1 << 12;

/// Enough hits that the letters of each are fetched in time.
const CONFIRMED_AT_ONCE: usize = 1 << 10;

/// A stretch of subjects, sorted by word and ready for every page.
#[derive(Default)]
pub(super) struct Subjects {
    windows: Windows,
    subject_positions: WordPositions,
}

impl Subjects {
    pub fn load(
        &mut self,
        level: Level,
        rule: &ProteinRule,
        letters: &[u8],
        positions: Range<usize>,
    ) {
        dispatch!(level, _ => self.subject_positions.sort(letters, positions.clone(), rule.indexed.size));
        dispatch!(level, simd => self.windows.load(simd, rule, letters, positions));
    }
}

/// The query positions of one page, under the subject words that they hit.
pub(super) struct Join {
    pub page: Range<usize>,
    query_positions: QueryPositions,
    /// The subject words that hit any.
    words: Vec<u32>,
}

enum QueryPositions {
    /// A short page, or one with scores by position, lists the positions under every word that they
    /// hit.
    Listed(ByWord<QueryPosition>),
    /// A long page lists each neighbourhood once.
    Shared {
        neighbours: ByWord<Neighbour>,
        /// The positions of each query word, with the whole cutoffs of their windows.
        positions: ByWord<QueryPosition>,
    },
}

/// A query word that a subject word hits, and their score.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Neighbour(u32);

impl Neighbour {
    fn new(word: u32, score: i8) -> Self {
        Self(word << 8 | u32::from(score.cast_unsigned()))
    }

    fn word(self) -> u32 {
        self.0 >> 8
    }

    fn score(self) -> i8 {
        self.0 as i8
    }
}

impl Join {
    pub fn new(rule: &ProteinRule, page: Range<usize>) -> Self {
        let is_shared = !rule.profile.by_position && page.len() >= SHORT_PAGE;
        Self::sharing(rule, page, is_shared)
    }

    /// As [`Self::new`], with a choice of how the positions are listed. That changes only the
    /// speed.
    pub fn sharing(rule: &ProteinRule, page: Range<usize>, is_shared: bool) -> Self {
        let (size, mut words) = (rule.indexed.size, vec![0; page.len()]);
        let all = || 0..word_count(size) as u32;
        number_words(&rule.profile.letters[page.start..], size, &mut words);
        let window_cutoffs = rule.window_cutoffs[page.clone()].iter().zip(0..);
        let starts = words.iter().copied().zip(
            window_cutoffs
                .map(|(&window_cutoff, offset)| QueryPosition::new(offset, window_cutoff)),
        );
        let starts = starts.filter(|(_, query_position)| query_position.needed() > 0);
        let position = |query_position: &QueryPosition| page.start + query_position.offset();

        let query_positions = if !is_shared {
            let listed: Vec<_> = starts
                .map(|(_, query_position)| (position(&query_position), query_position))
                .collect();
            QueryPositions::Listed(neighbours(rule, &listed, QueryPosition::less))
        } else {
            let positions = ByWord::new(size, starts);
            let first = |word: u32| Some((position(positions.get(word).first()?), word));
            let listed: Vec<_> = all().filter_map(first).collect();
            QueryPositions::Shared {
                neighbours: neighbours(rule, &listed, Neighbour::new),
                positions,
            }
        };
        let hits_any = |&word: &u32| match &query_positions {
            QueryPositions::Listed(query_positions) => !query_positions.get(word).is_empty(),
            QueryPositions::Shared { neighbours, .. } => !neighbours.get(word).is_empty(),
        };
        Self {
            words: all().filter(hits_any).collect(),
            page,
            query_positions,
        }
    }

    /// Appends every hit on the `subjects` among `letters` that passes the prefilters. It stops
    /// once there are over `limit`.
    pub fn find(
        &self,
        level: Level,
        rule: &ProteinRule,
        (letters, subjects): (&[u8], &Subjects),
        limit: usize,
        hits: &mut Vec<WordHit>,
    ) {
        self.pass_windows(level, rule, subjects, &mut |passed| {
            dispatch!(level, _ => confirm(rule, letters, passed, hits));
            hits.len() <= limit
        });
    }

    /// Hands `take` the hits that pass the kernel's window test, for as long as it asks for more.
    pub fn pass_windows(
        &self,
        level: Level,
        rule: &ProteinRule,
        subjects: &Subjects,
        take: &mut dyn FnMut(&[WordHit]) -> bool,
    ) {
        let Subjects {
            windows,
            subject_positions,
        } = subjects;
        let (mut scratch, mut passed) = (Box::new((Columns::new(), Log::new())), Vec::new());
        let (mut list, mut met) = (Vec::new(), None);
        let lanes = dispatch!(level, simd => lanes(simd));
        let groups = |&word: &u32| {
            subject_positions
                .groups(word, lanes)
                .map(move |group| (word, group))
        };
        let mut groups = self.words.iter().flat_map(groups).peekable();
        while let Some((word, subject_positions)) = groups.next() {
            let is_new = met.replace(word) != Some(word);
            let upcoming = groups.peek().map_or(&[][..], |(_, group)| group.padded);
            for query_positions in self
                .query_positions(word, is_new, &mut list)
                .chunks(MOST_QUERY_POSITIONS)
            {
                let bucket = WordBucket {
                    rule,
                    windows: windows.bytes(),
                    origin: (self.page.start, windows.positions.start),
                    query_positions,
                    subject_positions,
                    upcoming,
                };
                dispatch!(level, simd => bucket.score(simd, &mut scratch, &mut passed));
                if passed.len() >= CONFIRMED_AT_ONCE || upcoming.is_empty() {
                    if !take(&passed) {
                        return;
                    }
                    passed.clear();
                }
            }
        }
    }

    /// Unless the word `is_new`, `list` is as its last call left it.
    fn query_positions<'a>(
        &'a self,
        word: u32,
        is_new: bool,
        list: &'a mut Vec<QueryPosition>,
    ) -> &'a [QueryPosition] {
        match &self.query_positions {
            QueryPositions::Listed(query_positions) => query_positions.get(word),
            QueryPositions::Shared { .. } if !is_new => list,
            QueryPositions::Shared {
                neighbours,
                positions,
            } => {
                list.clear();
                for neighbour in neighbours.get(word) {
                    prefetch(positions.get(neighbour.word()), 0);
                }
                for neighbour in neighbours.get(word) {
                    let positions = positions.get(neighbour.word()).iter();
                    list.extend(
                        positions.map(|query_position| query_position.less(neighbour.score())),
                    );
                }
                list
            }
        }
    }
}

/// Under each subject word that hits one of the `listed` query positions, an `entry` made of that
/// position's key and the word's score.
fn neighbours<Key: Copy + Sync, Entry: Pod + Send>(
    rule: &ProteinRule,
    listed: &[(usize, Key)],
    entry: impl Fn(Key, i8) -> Entry + Sync,
) -> ByWord<Entry> {
    let neighbourhood = Neighbourhood::new(rule);
    let list = |chunk: &[(usize, Key)]| {
        let mut pairs = Vec::new();
        for &(position, key) in chunk {
            neighbourhood.at(position, |word, score| {
                pairs.push((word, entry(key, score)))
            });
        }
        pairs
    };
    let pairs: Vec<_> = listed.par_chunks(1024).map(list).collect();
    ByWord::new(rule.indexed.size, pairs.iter().flatten().copied())
}

/// Appends those of the hits that a kernel has `passed` which pass both prefilters.
#[inline(always)]
fn confirm(rule: &ProteinRule, letters: &[u8], passed: &[WordHit], hits: &mut Vec<WordHit>) {
    const GROUP: usize = 8;
    let (mut later, mut stretches) = (passed.chunks(GROUP).skip(2), [Stretch::EMPTY; GROUP]);
    for group in passed.chunks(GROUP) {
        for (stretch, hit) in stretches.iter_mut().zip(group) {
            *stretch = rule.segments.stretch(hit.query(), letters, hit.subject());
        }
        let (mut reached, mut later) = (0_u32, later.next().unwrap_or_default().iter());
        for (index, (stretch, hit)) in stretches.iter().zip(group).enumerate() {
            if let Some(later) = later.next() {
                prefetch(&rule.segment_cutoffs, later.query());
                rule.segments
                    .prefetch(later.query(), letters, later.subject());
            }
            reached |= u32::from(rule.passes_segment_test(hit.query(), stretch)) << index;
        }
        while let Some(&hit) = group.get(reached.trailing_zeros() as usize) {
            if rule.confirms_window(hit, letters) {
                hits.push(hit);
            }
            reached &= reached - 1;
        }
    }
}
