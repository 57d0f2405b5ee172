//! Joins equal words into runs along diagonals, and finds each pair's best runs.
//!
//! A run gains the scores of its letters against themselves, loses 1 for each letter between two
//! words, and ends when nothing is left. Nine word hits in ten continue no run. So for each word
//! of the subject, a first loop without a branch treats every hit as the start of a run, and lists
//! those that an earlier run reaches. A second loop lengthens these few runs.

use crate::tuning::{FASTA_BEST_RUNS as BEST_RUNS, FASTA_STRETCH as STRETCH};
use karlin_core::Molecule;
use karlin_core::alphabet::{CODES, protein};
use karlin_core::scoring::Matrix;
use std::cmp::Reverse;
use std::hint::select_unpredictable;
use std::ops::Range;

/// A stretch's runs are cut back to the best when there are so many.
const MOST_RUNS: usize = 128;
const NO_DIGIT: u8 = u8::MAX;

/// Two or more equal words on one diagonal. Positions are in the subject's frame, but for `query`,
/// which is in the context.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Run {
    pub score: i32,
    pub start: u32,
    pub query: u32,
    pub last_word: u32,
}

impl Run {
    /// The best run sorts first. Of equal scores, that is the later one.
    #[inline]
    fn rank(&self) -> Reverse<i128> {
        let origin = u64::from(self.start) << 32 | u64::from(self.query);
        Reverse(i128::from(self.score) << 64 | i128::from(origin))
    }
}

/// What is known of a diagonal, in one number. From the top: the time at which its run will have
/// ended, the start of its last word in the stretch, and whether that word was listed. Time passes
/// by 1 for each letter of the subjects.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
struct Diagonal(u32);

impl Diagonal {
    const TICK: u32 = 2 * STRETCH as u32;
    /// Past this time the clock starts anew, before any run's end can overflow.
    const LATEST: u32 = u32::MAX / Self::TICK / 2;

    fn new(end: u32, last_word: u32, is_listed: bool) -> Self {
        Self(end * Self::TICK + 2 * last_word + u32::from(is_listed))
    }

    fn reaches(self, time: u32) -> bool {
        self >= Self::new(time + 1, 0, false)
    }

    fn last_word(self) -> u32 {
        self.0 % Self::TICK / 2
    }

    fn is_listed(self) -> bool {
        self.0 % 2 == 1
    }
}

/// Numbers the words of standard letters.
struct Words {
    size: usize,
    bits: usize,
    digits: [u8; CODES],
}

impl Words {
    fn new(molecule: Molecule, size: usize) -> Self {
        let (standard, bits) = match molecule {
            Molecule::Dna => (&[0, 1, 2, 3][..], 2),
            Molecule::Protein => (&protein::STANDARD[..], 5),
        };
        let mut digits = [NO_DIGIT; CODES];
        for (&code, digit) in standard.iter().zip(0..) {
            digits[usize::from(code)] = digit;
        }
        Self { size, bits, digits }
    }

    fn count(&self) -> usize {
        1 << (self.bits * self.size)
    }

    /// Calls `visit` with the start and the number of each word within `range`.
    #[inline(always)]
    fn each(&self, letters: &[u8], range: Range<usize>, mut visit: impl FnMut(usize, usize)) {
        let (mut number, mut first_end) = (0, range.start + self.size);
        for (end, &letter) in (range.start + 1..).zip(&letters[range]) {
            let digit = self.digits[usize::from(letter) % CODES];
            number = (number << self.bits | usize::from(digit)) & (self.count() - 1);
            if digit == NO_DIGIT {
                first_end = end + self.size;
            } else if end >= first_end {
                visit(end - self.size, number);
            }
        }
    }
}

/// A word of the queries.
#[derive(Clone, Copy, Default)]
struct Place {
    /// The letters of its context that come before it.
    offset: u32,
    stretch: u32,
    /// The scores of its letters against themselves.
    reward: i32,
}

#[derive(Clone, Copy, Default)]
struct Bucket {
    /// Where its positions start in the index; the next word's bucket says where they end.
    first: u32,
    /// The scores of its letters against themselves.
    reward: i32,
}

/// The words of a batch of queries, whose contexts are cut into stretches.
pub struct WordIndex {
    words: Words,
    self_scores: [i32; CODES],
    buckets: Vec<Bucket>,
    positions: Vec<u32>,
    /// For each position in the batch.
    places: Vec<Place>,
    longest_bucket: usize,
    /// For each stretch, its context.
    contexts: Vec<usize>,
}

/// One stretch of a subject that is being scanned.
struct Scan<'a> {
    subject: &'a [u8],
    origin: u32,
    length: u32,
    /// The time of its first letter.
    clock: u32,
}

/// The runs of one stretch of the queries, each at its highest score.
#[derive(Clone)]
struct Candidates {
    runs: Vec<Run>,
    /// No run with a lower score can be among the best.
    least: i32,
}

pub struct Scratch {
    /// They are numbered modulo this length, a power of two, so two that
    /// share a number are never both inside the batch.
    diagonals: Vec<Diagonal>,
    /// Each scan starts after all the runs of the last have ended, so nothing needs clearing.
    clock: u32,
    /// The position of each listed hit, and its diagonal as it was before.
    listed: Vec<(u32, Diagonal)>,
    /// The run on each diagonal whose last word was listed.
    open: Vec<Run>,
    candidates: Vec<Candidates>,
    /// The stretches that have any candidates.
    touched: Vec<usize>,
}

impl WordIndex {
    /// Each context is given by its place in `letters`, and the parts of it where words may lie.
    pub fn new<'a>(
        molecule: Molecule,
        size: usize,
        matrix: &Matrix,
        letters: &[u8],
        contexts: impl Iterator<Item = (Range<usize>, &'a [Range<usize>])>,
    ) -> Self {
        let words = Words::new(molecule, size);
        let self_scores: [_; CODES] =
            std::array::from_fn(|code| i32::from(matrix.rows[code][code]));
        let mut buckets = vec![Bucket::default(); words.count() + 1];
        let mut places = vec![Place::default(); letters.len()];
        let (mut entries, mut owners) = (Vec::new(), Vec::new());
        for (context, (range, seedable)) in contexts.enumerate() {
            for part in seedable {
                words.each(&letters[range.clone()], part.clone(), |offset, word| {
                    let position = range.start + offset;
                    let word_letters = letters[position..position + size].iter();
                    let reward = word_letters
                        .map(|&code| self_scores[usize::from(code)])
                        .sum();
                    buckets[word].reward = reward;
                    buckets[word].first += 1;
                    places[position] = Place {
                        offset: offset as u32,
                        stretch: (owners.len() + offset / STRETCH) as u32,
                        reward,
                    };
                    entries.push((word as u32, position as u32));
                });
            }
            owners.extend(std::iter::repeat_n(context, range.len().div_ceil(STRETCH)));
        }
        let (mut total, mut longest_bucket) = (0, 0);
        for bucket in &mut buckets {
            longest_bucket = longest_bucket.max(bucket.first as usize);
            (bucket.first, total) = (total, total + bucket.first);
        }
        entries.sort_unstable();
        Self {
            words,
            self_scores,
            buckets,
            positions: entries.iter().map(|entry| entry.1).collect(),
            places,
            longest_bucket,
            contexts: owners,
        }
    }

    pub fn scratch(&self) -> Scratch {
        let none = Candidates {
            runs: Vec::new(),
            least: i32::MIN,
        };
        let diagonals = self.places.len().next_power_of_two();
        Scratch {
            diagonals: vec![Diagonal::default(); diagonals],
            clock: 0,
            listed: vec![Default::default(); self.longest_bucket],
            open: vec![Run::default(); diagonals],
            candidates: vec![none; self.contexts.len()],
            touched: Vec::new(),
        }
    }

    /// Joins the words within the `parts` of `subject`, which are in order and start in the
    /// stretch from `origin`. For each stretch of the queries, `visit` gets its context and its
    /// best runs, in no order.
    pub fn best_runs(
        &self,
        subject: &[u8],
        origin: usize,
        parts: impl Iterator<Item = Range<usize>>,
        scratch: &mut Scratch,
        mut visit: impl FnMut(usize, &[Run]),
    ) {
        if scratch.clock > Diagonal::LATEST {
            scratch.diagonals.fill(Diagonal::default());
            scratch.clock = 0;
        }
        let scan = Scan {
            subject,
            origin: origin as u32,
            length: STRETCH.min(subject.len() - origin) as u32,
            clock: scratch.clock,
        };
        scratch.clock += scan.length;
        for part in parts {
            self.words.each(subject, part, |start, word| {
                let start = (start - origin) as u32;
                let count = self.list_hits(&scan, word, start, scratch);
                if count > 0 {
                    self.lengthen(&scan, start, count, scratch);
                }
            });
        }
        for stretch in scratch.touched.drain(..) {
            let candidates = &mut scratch.candidates[stretch];
            candidates.keep_best();
            visit(self.contexts[stretch], &candidates.runs);
            candidates.runs.clear();
            candidates.least = i32::MIN;
        }
    }

    /// The time at which a run with this score after the word at `start` ends.
    #[inline(always)]
    fn end(&self, scan: &Scan, start: u32, score: i32) -> u32 {
        scan.clock
            + scan
                .length
                .min(start + self.words.size as u32 + score.max(0) as u32)
    }

    /// The first loop, for the word at `start` in the stretch. It returns how many hits it listed.
    #[inline(always)]
    fn list_hits(&self, scan: &Scan, word: usize, start: u32, scratch: &mut Scratch) -> usize {
        let (Bucket { first, reward }, next) = (self.buckets[word], self.buckets[word + 1]);
        let mask = scratch.diagonals.len() - 1;
        let (diagonals, listed) = (&mut scratch.diagonals[..=mask], &mut scratch.listed[..]);
        let fresh = Diagonal::new(self.end(scan, start, reward), start, false);
        let mut count = 0;
        for &position in &self.positions[first as usize..next.first as usize] {
            let diagonal = &mut diagonals[start.wrapping_sub(position) as usize & mask];
            let earlier = std::mem::replace(diagonal, fresh);
            listed[count] = (position, earlier);
            count += usize::from(earlier.reaches(scan.clock + start));
        }
        count
    }

    /// The second loop.
    #[inline(never)]
    fn lengthen(&self, scan: &Scan, start: u32, count: usize, scratch: &mut Scratch) {
        let (size, mask) = (self.words.size as u32, scratch.open.len() - 1);
        let last_word = scan.origin + start;
        let last_letter = scan.subject[(last_word + size - 1) as usize];
        let last_score = self.self_scores[usize::from(last_letter) % CODES];
        for &(position, earlier) in &scratch.listed[..count] {
            let (place, step) = (self.places[position as usize], start - earlier.last_word());
            let diagonal = start.wrapping_sub(position) as usize & mask;
            let mut run = match earlier.is_listed() {
                // That run lies in another context.
                _ if step > place.offset => continue,
                true => scratch.open[diagonal],
                false => Run {
                    score: self.places[(position - step) as usize].reward,
                    start: last_word - step,
                    query: place.offset - step,
                    last_word,
                },
            };
            run.score -= step.saturating_sub(size) as i32;
            if run.score <= 0 {
                continue;
            }
            // Between two hits that overlap, every word is a hit. So such a hit adds one letter.
            run.score += select_unpredictable(step == 1, last_score, place.reward);
            run.last_word = last_word;
            scratch.open[diagonal] = run;
            scratch.diagonals[diagonal] =
                Diagonal::new(self.end(scan, start, run.score), start, true);
            let candidates = &mut scratch.candidates[place.stretch as usize];
            if candidates.runs.is_empty() {
                scratch.touched.push(place.stretch as usize);
            }
            candidates.enter(run, earlier.is_listed());
        }
    }
}

impl Candidates {
    #[inline]
    fn enter(&mut self, run: Run, may_be_entered: bool) {
        if run.score < self.least {
            return;
        }
        let is_same = |old: &&mut Run| (old.start, old.query) == (run.start, run.query);
        if may_be_entered && let Some(old) = self.runs.iter_mut().rfind(is_same) {
            if run.score >= old.score {
                *old = run;
            }
            return;
        }
        self.runs.push(run);
        if self.runs.len() == MOST_RUNS {
            self.keep_best();
        }
    }

    fn keep_best(&mut self) {
        if self.runs.len() > BEST_RUNS {
            let (_, weakest, _) = self
                .runs
                .select_nth_unstable_by_key(BEST_RUNS - 1, Run::rank);
            self.least = weakest.score;
            self.runs.truncate(BEST_RUNS);
        }
    }
}
