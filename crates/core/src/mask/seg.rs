//! SEG (Wootton and Federhen 1993): stretches of protein with few kinds of letter.
//!
//! Entropies and probabilities are sums of tabled integers, so each window or candidate costs a
//! few additions, and every platform decides alike.

use super::{Seg, copies, merged};
use crate::{Error, Result};
use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

/// The one kind that all non-standard letters count as.
const OTHER: usize = 20;
/// A window with more non-standard letters than this never qualifies.
const MOST_OTHERS: usize = 2;
/// Trimming takes fewer letters than this off a raw segment.
const TRIM_LIMIT: usize = 50;
/// Logarithms are held as multiples of 1 / `UNIT`.
const UNIT: f64 = 1e9;
const LN_20: i64 = 2_995_732_274;
const LONGEST_WINDOW: usize = 255;

/// A standard letter's place among the twenty, which have the codes 1, 3 to 20, and 22.
#[inline]
fn kind(code: u8) -> u8 {
    match code {
        3..=20 => code - 2,
        1 => 0,
        22 => 19,
        _ => OTHER as u8,
    }
}

/// `n log₂ n`.
fn n_log_n(n: usize) -> i64 {
    (n as f64 * libm::log2(n.max(1) as f64) * UNIT).round() as i64
}

/// `ln n!`, to the six decimals at which BLAST+ decides between candidates of equal probability.
fn ln_factorial(n: usize) -> i64 {
    (libm::lgamma(n as f64 + 1.0) * 1e6).round() as i64 * 1000
}

/// The increments `f(n + 1) - f(n)` of a function.
fn step(function: fn(usize) -> i64) -> impl Fn(usize) -> i64 {
    move |n| function(n + 1) - function(n)
}

static N_LOG_N: LazyLock<[i64; 256]> = LazyLock::new(|| std::array::from_fn(step(n_log_n)));
static LN_FACTORIAL: LazyLock<[i64; 256]> =
    LazyLock::new(|| std::array::from_fn(step(ln_factorial)));

// The class of a window is the number of the two cutoffs that its entropy meets.
const COMPLEX: u8 = 0;
const EXTENDS: u8 = 1;
const TRIGGERS: u8 = 2;

impl Seg {
    /// Refuses parameters that mean nothing.
    pub fn check(&self) -> Result<()> {
        let window = self.window;
        if !(1..=LONGEST_WINDOW).contains(&window) {
            let message = format!("the SEG window is {window}: use 1 to {LONGEST_WINDOW}");
            return Err(Error::input(message));
        }
        let invalid = |bits: &f64| !(0.0..f64::INFINITY).contains(bits);
        match [self.trigger, self.extension].into_iter().find(invalid) {
            Some(bits) => Err(Error::input(format!(
                "a SEG cutoff is {bits}: use 0 or more"
            ))),
            None => Ok(()),
        }
    }

    /// The low-complexity stretches of a protein, in order and apart.
    ///
    /// ```
    /// use karlin_core::{Molecule::Protein, mask::Seg};
    /// let protein = Protein.encode("MKTAYIAKQRQISFVKSHFSRQQQQQQQQQQPQQQQQLEERLGLIEVQAPILSRVGDGT");
    /// assert_eq!(Seg::default().mask(&protein), [21..37]);
    /// ```
    pub fn mask(&self, residues: &[u8]) -> Vec<Range<usize>> {
        merged(self.segments(residues))
    }

    /// The segments as they are found, which may overlap; `segmasker` lists these.
    pub fn segments(&self, residues: &[u8]) -> Vec<Range<usize>> {
        if !(1..=LONGEST_WINDOW).contains(&self.window) || residues.len() < self.window {
            return Vec::new();
        }
        let windows = self.classify(residues);
        self.scan(residues, &windows, 0)
    }

    /// The class of the window that starts at each position.
    fn classify(&self, residues: &[u8]) -> Vec<u8> {
        let steps = &*N_LOG_N;
        // With t standard letters, the entropy is at most h once Σ c log₂ c reaches
        // t log₂ t − t h. The sum below takes in the other letters too, so the cutoffs must as well.
        let cutoffs: [[i64; 2]; MOST_OTHERS + 2] = std::array::from_fn(|others| {
            let Some(total) = self
                .window
                .checked_sub(others)
                .filter(|_| others <= MOST_OTHERS)
            else {
                return [i64::MAX; 2];
            };
            let base: i64 = steps[..total].iter().chain(&steps[..others]).sum();
            // The slack lets an entropy that equals the cutoff pass, however its terms were rounded.
            let cutoff =
                |bits: f64| base - (total as f64 * bits.clamp(0.0, 5.0) * UNIT) as i64 - 32;
            [
                cutoff(self.extension.max(self.trigger)),
                cutoff(self.trigger),
            ]
        });

        let kinds: Vec<u8> = residues.iter().map(|&code| kind(code)).collect();
        let (filling, entering) = kinds.split_at(self.window - 1);
        let (mut counts, mut sum) = ([0; OTHER + 1], 0);
        for &kind in filling {
            sum += steps[counts[usize::from(kind)]];
            counts[usize::from(kind)] += 1;
        }
        let mut others = counts[OTHER];
        let copies_of_last = copies::in_windows(&kinds, self.window, self.window - 1);
        let copies_of_first = copies::in_windows(&kinds, self.window, 0);
        let mut classes = vec![COMPLEX; entering.len()];
        for at in 0..classes.len() {
            sum += steps[usize::from(copies_of_last[at])];
            others += usize::from(usize::from(entering[at]) == OTHER);
            let [extension, trigger] = cutoffs[others.min(MOST_OTHERS + 1)];
            if sum >= extension {
                classes[at] = if sum >= trigger { TRIGGERS } else { EXTENDS };
            }
            sum -= steps[usize::from(copies_of_first[at])];
            others -= usize::from(usize::from(kinds[at]) == OTHER);
        }
        classes
    }

    /// The segments that the windows from `from` on give rise to.
    fn scan(&self, residues: &[u8], windows: &[u8], mut from: usize) -> Vec<Range<usize>> {
        let mut segments = Vec::new();
        let low = |&&class: &&u8| class != COMPLEX;
        while let Some(offset) = memchr::memchr(TRIGGERS, &windows[from..]) {
            let trigger = from + offset;
            let first = trigger - windows[from..trigger].iter().rev().take_while(low).count();
            let after = trigger + windows[trigger..].iter().take_while(low).count();
            let kept = least_probable(&residues[first..after - 1 + self.window]);
            let kept = first + kept.start..first + kept.end;
            if trigger + self.window <= kept.start {
                // Trimming removed the trigger window. BLAST+ keeps one segment of the removed part.
                let cut_away = &windows[..=kept.start - self.window];
                segments.extend(self.scan(residues, cut_away, first).pop());
            }
            from = after.min(kept.end);
            segments.push(kept);
        }
        segments
    }
}

/// The letter counts of a stretch, and the logarithm of the chance of counts like them:
/// (20! / Π r!) (n! / Π c!) / 20ⁿ, where each r is the number of letters that share a count.
struct Tally<'a> {
    ln: &'a [i64],
    counts: [u32; OTHER],
    letters_with_count: Vec<u8>,
    length: usize,
    ln_chance: i64,
}

impl Tally<'_> {
    /// Moves one letter from the count `from` to the count `to`.
    #[inline]
    fn regroup(&mut self, from: usize, to: usize) {
        self.letters_with_count[from] -= 1;
        self.ln_chance += self.ln[usize::from(self.letters_with_count[from])];
        self.ln_chance -= self.ln[usize::from(self.letters_with_count[to])];
        self.letters_with_count[to] += 1;
    }

    #[inline]
    fn add(&mut self, code: u8) {
        self.ln_chance += self.ln[self.length] - LN_20;
        self.length += 1;
        let kind = usize::from(kind(code));
        if kind != OTHER {
            let count = self.counts[kind] as usize;
            self.counts[kind] += 1;
            self.ln_chance -= self.ln[count];
            self.regroup(count, count + 1);
        }
    }

    #[inline]
    fn remove(&mut self, code: u8) {
        self.length -= 1;
        self.ln_chance -= self.ln[self.length] - LN_20;
        let kind = usize::from(kind(code));
        if kind != OTHER {
            self.counts[kind] -= 1;
            let count = self.counts[kind] as usize;
            self.ln_chance += self.ln[count];
            self.regroup(count + 1, count);
        }
    }
}

/// The part of a raw segment with the least probable counts: the longest, then the leftmost.
fn least_probable(raw: &[u8]) -> Range<usize> {
    let shortest = (raw.len() + 1).saturating_sub(TRIM_LIMIT).max(2);
    if raw.len() < shortest {
        return 0..raw.len();
    }
    let ln = match raw.len() < LN_FACTORIAL.len() {
        true => Cow::Borrowed(&LN_FACTORIAL[..]),
        false => (0..=raw.len()).map(step(ln_factorial)).collect(),
    };
    let mut tally = Tally {
        ln: &ln,
        counts: [0; OTHER],
        letters_with_count: vec![0; raw.len() + 1],
        length: 0,
        ln_chance: 0,
    };
    tally.letters_with_count[0] = OTHER as u8;
    let (mut least, mut best) = (UNIT as i64, 0..raw.len());
    let mut consider = |tally: &Tally, start: usize| {
        let better =
            tally.ln_chance < least || (tally.ln_chance == least && tally.length > best.len());
        if better && usize::from(tally.letters_with_count[0]) < OTHER {
            (least, best) = (tally.ln_chance, start..start + tally.length);
        }
    };

    // The end sweeps right for one start and back for the next, so each candidate is one step.
    raw[..shortest].iter().for_each(|&code| tally.add(code));
    for start in 0..=raw.len() - shortest {
        consider(&tally, start);
        let ends = &raw[start + shortest..];
        if start % 2 == 0 {
            for &code in ends {
                tally.add(code);
                consider(&tally, start);
            }
        } else {
            for &code in ends.iter().rev() {
                tally.remove(code);
                consider(&tally, start);
            }
            ends.first().into_iter().for_each(|&code| tally.add(code));
        }
        tally.remove(raw[start]);
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Molecule::Protein;
    use crate::alphabet::protein;
    use rand_xoshiro::Xoshiro256PlusPlus;
    use rand_xoshiro::rand_core::{RngCore, SeedableRng};

    fn counts(stretch: &[u8]) -> [usize; 20] {
        protein::STANDARD.map(|letter| stretch.iter().filter(|&&code| code == letter).count())
    }

    fn entropy(window: &[u8]) -> f64 {
        let total: usize = counts(window).iter().sum();
        let shares = counts(window).into_iter().filter(|&count| count > 0);
        let shares = shares.map(|count| count as f64 / total as f64);
        match window.len() - total {
            0..=MOST_OTHERS => shares.map(|share| -share * libm::log2(share)).sum(),
            _ => f64::INFINITY,
        }
    }

    fn ln_chance(stretch: &[u8], ln_factorials: &[i64]) -> i64 {
        let mut counts = counts(stretch);
        counts.sort_unstable();
        let groups = counts.chunk_by(|a, b| a == b).map(<[usize]>::len);
        let divisors: i64 = groups.chain(counts).map(|n| ln_factorials[n]).sum();
        ln_factorials[20] + ln_factorials[stretch.len()] - divisors - stretch.len() as i64 * LN_20
    }

    /// SEG from its definition, with nothing carried from one window or candidate to the next.
    fn plain(seg: &Seg, residues: &[u8]) -> Vec<Range<usize>> {
        let ln_factorials: Vec<i64> = (0..=residues.len().max(20)).map(ln_factorial).collect();
        let entropies: Vec<f64> = residues.windows(seg.window).map(entropy).collect();
        let within = |at: usize, bits: f64| entropies.get(at).is_some_and(|&h| h <= bits + 1e-12);
        let (mut segments, mut resumed, mut at) = (Vec::new(), 0, 0);
        while at < entropies.len() {
            if !within(at, seg.trigger) {
                at += 1;
                continue;
            }
            let extends = |at: &usize| within(*at, seg.extension);
            let first = (resumed..=at).rev().take_while(extends).last().unwrap();
            let last = (at..).take_while(extends).last().unwrap();
            let raw = last + seg.window - first;
            let kept = (raw.saturating_sub(TRIM_LIMIT).max(1) + 1..=raw)
                .rev()
                .flat_map(|length| (first..=first + raw - length).map(move |s| s..s + length))
                .filter(|part| counts(&residues[part.clone()]) != [0; 20])
                .min_by_key(|part| ln_chance(&residues[part.clone()], &ln_factorials))
                .unwrap();
            if at + seg.window <= kept.start {
                let left = plain(seg, &residues[first..kept.start]).pop();
                segments.extend(left.map(|part| first + part.start..first + part.end));
            }
            at = (last + 1).min(kept.end);
            resumed = at;
            segments.push(kept);
        }
        segments
    }

    #[test]
    fn entropies_of_known_windows() {
        for (window, bits) in [("QQQQQQQQPQQQ", 0.413_817), ("MKTAYIAKQRQI", 2.918_296)] {
            let masks = |trigger: f64| {
                let seg = Seg {
                    trigger,
                    ..Seg::default()
                };
                !seg.mask(&Protein.encode(window)).is_empty()
            };
            assert!(masks(bits + 1e-6) && !masks(bits - 1e-6), "{window}");
        }
    }

    #[test]
    fn a_long_run_is_masked_whole_and_unknown_letters_are_not() {
        let seg = Seg::default();
        assert_eq!(
            seg.mask(&Protein.encode("Q".repeat(5000))),
            vec![0..5000; 1]
        );
        assert_eq!(seg.mask(&Protein.encode("X".repeat(50))), []);
        assert_eq!(seg.mask(&Protein.encode("QQQQQ")), []);
    }

    #[test]
    fn equals_the_definition() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut below = |limit: u32| random.next_u32() % limit;
        let schemes = [
            (12, 2.2, 2.5),
            (10, 1.8, 2.1),
            (8, 2.0, 2.0),
            (25, 3.0, 3.3),
        ];
        let mut found = 0;
        for (window, trigger, extension) in schemes.into_iter().cycle().take(200) {
            let mut residues = Vec::new();
            for _ in 0..below(8) {
                let (lowest, kinds) = (below(27), [2, 3, 5, 8, 27][below(5) as usize]);
                residues.extend((0..below(45)).map(|_| 1 + ((lowest + below(kinds)) % 27) as u8));
            }
            let seg = Seg {
                window,
                trigger,
                extension,
            };
            let expected = plain(&seg, &residues);
            assert_eq!(
                seg.segments(&residues),
                expected,
                "{}",
                Protein.decode(&residues)
            );
            found += expected.len();
        }
        assert!(found > 200);
    }
}
