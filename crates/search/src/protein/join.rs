//! Finds the promising hits of many queries, as a join on words.
//!
//! The places of subject words are dropped into a bucket for each word. A full bucket fills the
//! lanes of the window test, and meets all the query positions that hit its word.

use super::buckets::{Buckets, Closed, RUN};
use super::rule::{MOST_HITS, Rule, WordHit};
use super::windows::{Columns, Meeting, Windows, lanes};
use super::words::{ByWord, Neighbourhood, WORDS, letters_of, number_words};
use crate::cache::prefetch_all;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use std::ops::Range;

/// Below this many letters, a page's hits are few enough to list position by position.
const SHORT_PAGE: usize = if cfg!(test) { 1 << 10 } else { 1 << 17 };

/// The query positions of one page, under the subject words that they hit.
pub(super) struct Join {
    /// The positions of each query word, so that a long page lists each neighbourhood once.
    /// None for a short page, or one with scores by position.
    positions: Option<ByWord>,
    /// For each subject word, the query words or positions that it hits.
    neighbours: ByWord,
    /// The subject words that hit any.
    words: Vec<u32>,
}

impl Join {
    pub fn new(rule: &Rule, page: Range<usize>) -> Self {
        let (size, mut words) = (rule.indexed.size, vec![0; page.len()]);
        number_words(&rule.profile.letters[page.start..], size, &mut words);
        let starts = words.iter().copied().zip(page.start as u32..);
        let starts = starts.filter(|&(_, position)| rule.bars[position as usize] > 0);

        let is_short = rule.profile.by_position || page.len() < SHORT_PAGE;
        let positions = (!is_short).then(|| ByWord::new(starts.clone()));
        let all = || 0..WORDS as u32;
        // Each position whose neighbourhood is listed, and what stands for it there.
        let listed: Vec<_> = match &positions {
            None => starts.map(|(_, position)| (position, position)).collect(),
            Some(positions) => all()
                .filter_map(|word| Some((*positions.get(word).first()?, word)))
                .collect(),
        };
        let neighbourhood = Neighbourhood::new(rule.indexed, rule.profile);
        let list = |chunk: &[(u32, u32)]| {
            let mut pairs = Vec::new();
            for &(position, key) in chunk {
                neighbourhood.at(position as usize, |word| pairs.push((word, key)));
            }
            pairs
        };
        let pairs: Vec<_> = listed.par_chunks(1024).map(list).collect();
        let neighbours = ByWord::new(pairs.iter().flatten().copied());
        Self {
            positions,
            words: all()
                .filter(|&word| !neighbours.get(word).is_empty())
                .collect(),
            neighbours,
        }
    }

    /// Appends every promising hit on the places of `windows`, and a few more whose windows cross
    /// a border.
    pub fn find(
        &self,
        level: Level,
        rule: &Rule,
        (letters, windows): (&[u8], &Windows),
        buckets: &mut Buckets,
        hits: &mut Vec<WordHit>,
    ) {
        let (size, mut columns) = (rule.indexed.size, Columns::new());
        let Range { start, end } = windows.positions;
        buckets.start(&self.words, dispatch!(level, simd => lanes(simd)));
        let (mut words, mut runs) = ([0; RUN], (start..end).step_by(RUN));
        while runs.len() > 0 {
            dispatch!(level, _ => while buckets.has_room() && let Some(first) = runs.next() {
                let words = &mut words[..RUN.min(end - first)];
                number_words(&letters[first..], size, words);
                buckets.fill((first - start) as u32, words);
            });
            self.meet(level, rule, windows, buckets, &mut columns, hits);
            buckets.recycle();
        }
        self.words.iter().for_each(|&word| buckets.close(word));
        self.meet(level, rule, windows, buckets, &mut columns, hits);
    }

    /// Scores the buckets that are closed.
    fn meet(
        &self,
        level: Level,
        rule: &Rule,
        windows: &Windows,
        buckets: &Buckets,
        columns: &mut Columns,
        hits: &mut Vec<WordHit>,
    ) {
        let (closed, mut partners) = (buckets.closed(), Vec::new());
        let places = |index: usize| closed.get(index).map_or(&[][..], |one| buckets.places(one));
        for (index, &Closed { word, count, .. }) in closed.iter().enumerate() {
            if let [next, later, ..] = &closed[index + 1..] {
                prefetch_all(buckets.places(later));
                self.neighbours.prefetch(later.word);
                prefetch_all(self.neighbours.get(next.word));
            }
            if hits.len() > MOST_HITS {
                break;
            }
            let classes = letters_of(word).map(|letter| rule.classes.of_letter[letter]);
            let meeting = Meeting {
                rule,
                windows: windows.bytes(),
                origin: windows.positions.start,
                word: &classes[classes.len() - rule.indexed.size..],
                partners: self.partners(word, &mut partners),
                places: places(index),
                upcoming: places(index + 1),
                count,
            };
            dispatch!(level, simd => meeting.score(simd, columns, hits));
        }
    }

    fn partners<'a>(&'a self, word: u32, list: &'a mut Vec<u32>) -> &'a [u32] {
        let Some(positions) = &self.positions else {
            return self.neighbours.get(word);
        };
        list.clear();
        for &query_word in self.neighbours.get(word) {
            list.extend_from_slice(positions.get(query_word));
        }
        list
    }
}
