//! Which DNA word hits are extended, and which extensions are kept. The index and the prefilters
//! only spare it work, so the HSPs are the same for any batch.

use super::strides::Strides;
use super::ungapped::{Room, Scorer};
use super::word::DnaWord;
use crate::pair::UngappedHsp;
use crate::prepare::batch::Batch;
use crate::prepare::packed::Point;
use crate::prepare::packed::{Grid, SPAN};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Words of this length are first extended by whole bytes, which must give most of the cutoff.
const LONG_WORD: usize = 11;

/// The two-hit window of `dc-megablast`.
const USUAL_WINDOW: usize = 40;

const CONTEXT_STRIDE: usize = 256;

/// A stretch of a subject, as the rule sees it.
#[derive(Clone)]
pub(super) struct SubjectStretch<'a> {
    pub grid: Grid<'a>,
    pub subject_frame: usize,
    /// Where words may lie.
    pub seedable: Range<usize>,
    /// Where extensions may run.
    pub bounds: Range<usize>,
}

/// On each diagonal, where the last HSP ended in the subject.
#[derive(Default)]
pub(super) struct HspEnds {
    ends: FxHashMap<usize, usize>,
    /// The size at which ends that the scan has left behind are dropped.
    limit: usize,
}

impl HspEnds {
    pub fn clear(&mut self) {
        self.ends.clear();
    }

    #[inline(always)]
    fn on(&self, point: Point) -> usize {
        self.ends.get(&point.diagonal()).copied().unwrap_or(0)
    }

    /// No hit will again look back before `horizon`.
    fn set(&mut self, end: Point, horizon: usize) {
        if self.ends.len() >= self.limit {
            self.ends.retain(|_, end| *end > horizon);
            self.limit = 2 * self.ends.len() + 256;
        }
        self.ends.insert(end.diagonal(), end.subject);
    }
}

pub(super) struct DnaRule<'a> {
    batch: &'a Batch<'a>,
    pub word: DnaWord,
    /// How far back a first hit may start; with 0 one hit is enough.
    pub window: usize,
    /// How many diagonals to either side it may lie.
    pub off_diagonals: usize,
    pub scorer: Scorer<'a>,
    /// For every [`CONTEXT_STRIDE`]th letter of the batch, the first context that ends after it.
    first_contexts: Vec<u32>,
}

impl<'a> DnaRule<'a> {
    pub fn new(batch: &'a Batch<'a>) -> Self {
        let options = &batch.plan.options;
        let word = DnaWord::new(options);
        let window = options.two_hit_window();
        let mut first_contexts = Vec::new();
        for (context, index) in batch.contexts.iter().zip(0..) {
            first_contexts.resize(context.range.end.div_ceil(CONTEXT_STRIDE), index);
        }
        Self {
            batch,
            off_diagonals: (options.off_diagonal_range).min(window.saturating_sub(word.length)),
            word,
            window,
            first_contexts,
            scorer: Scorer {
                letters: &batch.letters,
                matrix: &batch.plan.matrix,
                reward: options.reward,
                penalty: options.penalty,
                strides: Strides::new(options.reward, options.penalty),
            },
        }
    }

    /// Judges a template's hit, or the start of a run of matches. Hits come in order along each
    /// diagonal.
    #[inline(always)]
    pub fn judge(
        &self,
        subject_stretch: &SubjectStretch,
        hit: Point,
        ends: &mut HspEnds,
    ) -> Option<UngappedHsp> {
        let hsp = self.judge_word(subject_stretch, hit, ends);
        if hsp.is_none()
            && self.window > 0
            && self.word.is_exact()
            && self.is_hit(subject_stretch, hit)
        {
            // A run of two words is two hits.
            return self.judge_second_word(subject_stretch, hit.ahead(self.word.length), ends);
        }
        hsp
    }

    #[inline(never)]
    fn judge_second_word(
        &self,
        subject_stretch: &SubjectStretch,
        hit: Point,
        ends: &mut HspEnds,
    ) -> Option<UngappedHsp> {
        self.judge_word(subject_stretch, hit, ends)
    }

    #[inline(always)]
    fn judge_word(
        &self,
        subject_stretch: &SubjectStretch,
        hit: Point,
        ends: &mut HspEnds,
    ) -> Option<UngappedHsp> {
        let last_end = ends.on(hit);
        if hit.subject < last_end || !self.is_hit(subject_stretch, hit) {
            return None;
        }
        let contexts = &self.batch.contexts;
        let mut index = self.first_contexts[hit.query / CONTEXT_STRIDE] as usize;
        while contexts[index].range.end <= hit.query {
            index += 1;
        }
        let (range, cutoffs) = (&contexts[index].range, &contexts[index].cutoffs);
        let room = Room {
            left: (hit.query - range.start).min(hit.subject - subject_stretch.bounds.start),
            right: (range.end - hit.query).min(subject_stretch.bounds.end - hit.subject),
        };
        let behind = room.left.min(hit.subject - last_end);
        let paired = self.window == 0 || self.is_second_hit(subject_stretch, hit, behind);
        if !paired && !self.has_neighbour(subject_stretch, hit, range.start) {
            return None;
        }
        // Two hits on different diagonals suggest a gap, so the score without gaps is no guide.
        let cutoff = if paired { cutoffs.ungapped } else { 0 };
        let (scorer, xdrop) = (&self.scorer, cutoffs.xdrop_ungapped);
        let least = cutoff * 4 / 5;
        let by_bytes = self.word.length >= LONG_WORD && paired;
        if by_bytes && !scorer.reaches_by_bytes(subject_stretch.grid, hit, room, xdrop, least) {
            return None;
        }
        let stretch = scorer.extend(subject_stretch.grid, hit, room, xdrop);
        if stretch.score < cutoff {
            return None;
        }
        let horizon = hit.subject.saturating_sub(2 * self.look_back() + SPAN);
        ends.set(hit.ahead(stretch.right), horizon);
        Some(UngappedHsp {
            one_hit: false,
            subject_frame: subject_stretch.subject_frame as u32,
            context: index as u32,
            query_start: (hit.query - stretch.left - range.start) as u32,
            subject_start: (hit.subject - stretch.left) as u32,
            length: (stretch.left + stretch.right) as u32,
            score: stretch.score,
            word: (hit.query - range.start) as u32,
        })
    }

    #[inline(always)]
    fn is_hit(&self, subject_stretch: &SubjectStretch, point: Point) -> bool {
        subject_stretch.seedable.start <= point.subject
            && point.subject + self.word.length <= subject_stretch.seedable.end
            && self.word.matches(subject_stretch.grid, point)
    }

    fn look_back(&self) -> usize {
        self.window + self.word.length
    }

    /// Going along the diagonal from at most `behind` pairs back, a hit counts unless it overlaps
    /// the last one that did. Says whether `hit` counts, within the window of the one before.
    fn is_second_hit(&self, subject_stretch: &SubjectStretch, hit: Point, behind: usize) -> bool {
        // Which word of a run BLAST+ meets depends on its batch, and in a narrow window which hit of
        // a template counts may be settled far back. In both cases any of them counts here.
        if self.word.is_exact() || self.window < USUAL_WINDOW {
            let reach = match self.word.is_exact() {
                true => self.look_back(),
                false => self.window,
            };
            let mut backs = self.word.length..=behind.min(reach);
            return backs.any(|back| self.is_hit(subject_stretch, hit.back(back)));
        }
        let (mut back, mut last) = (behind.min(self.look_back()), usize::MAX);
        while back > 0 {
            if !self.is_hit(subject_stretch, hit.back(back)) {
                back -= 1;
            } else if back < self.word.length {
                return false;
            } else {
                (last, back) = (back, back - self.word.length);
            }
        }
        last <= self.window
    }

    /// Whether a nearby diagonal has a hit that is clear of this one and within the window, on
    /// both sequences.
    fn has_neighbour(
        &self,
        subject_stretch: &SubjectStretch,
        hit: Point,
        context_start: usize,
    ) -> bool {
        let room = (hit.query - context_start, hit.subject);
        (1..=self.off_diagonals.min(room.0.max(room.1))).any(|shift| {
            let backs = self.word.length..=(self.window - shift).min(room.0).min(room.1);
            let mut steps = backs.flat_map(|back| [(back + shift, back), (back, back + shift)]);
            steps.any(|(on_query, on_subject)| {
                let point = || Point {
                    query: hit.query - on_query,
                    subject: hit.subject - on_subject,
                };
                on_query <= room.0 && on_subject <= room.1 && self.is_hit(subject_stretch, point())
            })
        })
    }
}
