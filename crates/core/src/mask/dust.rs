//! Symmetric DUST (Morgulis et al. 2006): stretches of DNA that repeat few triplets.
//!
//! A stretch of `t` triplets with `p` pairs of equal ones scores `p / (t - 1)`. It is perfect,
//! and masked, if it scores above a tenth of the level and no part of it scores higher. That
//! depends on the stretch alone, so blocks of a sequence are searched side by side.

use super::Dust;
use crate::alphabet::dna;
use crate::{Error, Result};
use rayon::prelude::*;
use std::borrow::Cow;
use std::ops::Range;

const LONGEST_WINDOW: usize = 64;
const BLOCK: usize = 1 << 15;

impl Dust {
    /// Refuses parameters that BLAST+ would silently replace by its defaults.
    pub fn check(&self) -> Result<()> {
        let limits = [
            ("level", self.level, 2, 64),
            ("window", self.window, 8, LONGEST_WINDOW),
            ("linker", self.linker, 1, 32),
        ];
        for (name, value, least, most) in limits {
            if !(least..=most).contains(&value) {
                let message = format!("the DUST {name} is {value}: use {least} to {most}");
                return Err(Error::input(message));
            }
        }
        Ok(())
    }

    /// The low-complexity stretches of DNA, in order and apart.
    ///
    /// A long sequence is shared out over the current rayon pool.
    ///
    /// ```
    /// use karlin_core::{Molecule::Dna, mask::Dust};
    /// assert_eq!(Dust::default().mask(&Dna.encode("GCTAGTCAAAAAAAGTCGATC")), [7..14]);
    /// assert_eq!(Dust::default().mask(&Dna.encode("GCTAGTCAAAAAAGTCGATC")), []);
    /// ```
    pub fn mask(&self, residues: &[u8]) -> Vec<Range<usize>> {
        self.mask_bases(&StandIns::default().resolve(residues), 0)
    }

    /// As `dustmasker` masks: a run of N that is longer than the window, or at either end, is
    /// masked whole, and the pieces between such runs each by themselves.
    pub fn mask_with_gaps(&self, residues: &[u8]) -> Vec<Range<usize>> {
        let (mut masks, mut stand_ins) = (Vec::new(), StandIns::default());
        let (mut piece_start, mut at) = (0, 0);
        while piece_start < residues.len() {
            let rest = &residues[at..];
            let start = at + memchr::memchr(dna::UNKNOWN, rest).unwrap_or(rest.len());
            let run = residues[start..]
                .iter()
                .take_while(|&&code| code == dna::UNKNOWN);
            at = start + run.count();
            if start == 0 || at == residues.len() || at - start > self.window {
                let bases = stand_ins.resolve(&residues[piece_start..start]);
                let found = self.mask_bases(&bases, piece_start).into_iter();
                for stretch in found.chain((start < at).then_some(start..at)) {
                    self.link(&mut masks, stretch);
                }
                piece_start = at;
            }
        }
        masks
    }

    fn mask_bases(&self, bases: &[u8], offset: usize) -> Vec<Range<usize>> {
        if bases.len() <= BLOCK {
            return self.mask_block(bases, offset);
        }
        let block = |index: usize| {
            let start = index * BLOCK;
            let end = bases.len().min(start + BLOCK + LONGEST_WINDOW);
            self.mask_block(&bases[start..end], offset + start)
        };
        let blocks = (0..bases.len().div_ceil(BLOCK)).into_par_iter();
        let mut parts: Vec<_> = blocks.flat_map_iter(block).collect();
        parts.sort_by_key(|part| part.end);
        let mut masks = Vec::new();
        parts
            .into_iter()
            .for_each(|part| self.link(&mut masks, part));
        masks
    }

    /// Adds a stretch that ends no earlier than any before it.
    fn link(&self, masks: &mut Vec<Range<usize>>, mut stretch: Range<usize>) {
        while let Some(last) = masks.pop_if(|last| stretch.start < last.end + self.linker.max(1)) {
            stretch.start = stretch.start.min(last.start);
        }
        masks.push(stretch);
    }

    fn mask_block(&self, bases: &[u8], offset: usize) -> Vec<Range<usize>> {
        let triplet = |bases: &[u8]| bases[0] << 4 | bases[1] << 2 | bases[2];
        let triplets: Vec<u8> = bases.windows(3).map(triplet).collect();
        let level = self.level.min(1000) as i32;
        let span = self.window.clamp(4, LONGEST_WINDOW) - 3;
        let survey = Survey::new(&triplets, level, span);
        let mut best = vec![Score::NONE; triplets.len()];
        let mut masks = Vec::new();
        for &last in &survey.candidates {
            let last = usize::from(last);
            let (earliest, top) = (last.saturating_sub(span), survey.excess[last]);
            let (mut counts, mut pairs) = ([0_u8; 64], 0);
            counts[usize::from(triplets[last] & 63)] = 1;
            let (mut to_beat, mut perfect) = (Score::NONE, None);
            for first in (earliest..last)
                .rev()
                .take_while(|&first| survey.excess[first] < top)
            {
                let count = &mut counts[usize::from(triplets[first] & 63)];
                pairs += u16::from(*count);
                *count += 1;
                let score = Score {
                    pairs,
                    steps: (last - first) as u16,
                };
                if best[first].reaches(to_beat) {
                    to_beat = best[first];
                }
                if 10 * i32::from(pairs) > level * i32::from(score.steps) && score.reaches(to_beat)
                {
                    (best[first], to_beat, perfect) = (score, score, Some(first));
                }
            }
            if let Some(first) = perfect {
                self.link(&mut masks, offset + first..offset + last + 3);
            }
        }
        masks
    }
}

/// The fraction `pairs / steps`.
#[derive(Clone, Copy)]
struct Score {
    pairs: u16,
    steps: u16,
}

impl Score {
    const NONE: Self = Self { pairs: 0, steps: 1 };

    fn reaches(self, other: Self) -> bool {
        u32::from(self.pairs) * u32::from(other.steps)
            >= u32::from(other.pairs) * u32::from(self.steps)
    }
}

/// One pass without branches that rules out nearly every end of a stretch.
///
/// Cutting triplets off the end of a perfect stretch cannot raise its score, so the last k of them
/// bring more than k × level / 10 pairs, for every k. A triplet brings at most as many pairs as
/// it has copies in the window before it.
struct Survey {
    /// The running sum of 10 × copies − level. Within a perfect stretch it peaks at the end.
    excess: Vec<i32>,
    /// The triplets at which a perfect stretch may end.
    candidates: Vec<u16>,
}

impl Survey {
    fn new(triplets: &[u8], level: i32, span: usize) -> Self {
        // The last triplet of a perfect stretch has at least this many copies within it.
        let needed = level as u32 / 10 + 1;
        let mut excess = vec![0; triplets.len()];
        let mut candidates = vec![0; triplets.len() + 1];
        let (mut copies, mut sum, mut found) = ([0_u8; 64], 0, 0);
        for (at, (&triplet, excess)) in triplets.iter().zip(&mut excess).enumerate() {
            let count = copies[usize::from(triplet & 63)];
            copies[usize::from(triplet & 63)] = count + 1;
            if at >= span {
                copies[usize::from(triplets[at - span] & 63)] -= 1;
            }
            sum += 10 * i32::from(count) - level;
            *excess = sum;
            candidates[found] = at as u16;
            found += usize::from(u32::from(count) >= needed);
        }
        candidates.truncate(found);
        Self { excess, candidates }
    }
}

/// The bases that stand in for ambiguity codes: A, but for N a pseudo-random one.
///
/// The generator is the additive one, with lags 33 and 13, that BLAST+ starts afresh for each
/// query, so that the two mask the same bases around an N.
struct StandIns {
    state: [u8; 33],
    at: usize,
}

impl Default for StandIns {
    fn default() -> Self {
        // The low three bits of the NCBI toolkit's seeds (CRandom), which alone decide a base.
        let state = [
            2, 3, 6, 7, 7, 2, 2, 2, 4, 5, 6, 1, 6, 2, 7, 1, 7, 2, 6, 0, 5, 7, 6, 4, 2, 3, 5, 0, 4,
            6, 5, 0, 5,
        ];
        Self { state, at: 0 }
    }
}

impl StandIns {
    fn draw(&mut self) -> u8 {
        let back = |at: usize, steps: usize| {
            if at >= steps {
                at - steps
            } else {
                at + 33 - steps
            }
        };
        self.at = back(self.at, 1);
        self.state[self.at] = self.state[self.at].wrapping_add(self.state[back(self.at, 20)]);
        self.state[self.at] >> 1 & 3
    }

    fn resolve<'a>(&mut self, residues: &'a [u8]) -> Cow<'a, [u8]> {
        let plain = |codes: &[u8]| codes.iter().fold(0, |all, code| all | code) < 4;
        if plain(residues) {
            return Cow::Borrowed(residues);
        }
        let mut bases = residues.to_vec();
        for code in bases.chunks_mut(64).filter(|chunk| !plain(chunk)).flatten() {
            *code = match *code {
                0..4 => *code,
                dna::UNKNOWN => self.draw(),
                _ => 0,
            };
        }
        Cow::Owned(bases)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Molecule::Dna;
    use rand_xoshiro::Xoshiro256PlusPlus;
    use rand_xoshiro::rand_core::{RngCore, SeedableRng};

    /// DUST from its definition: score every stretch, shortest first.
    fn plain(dust: &Dust, bases: &[u8]) -> Vec<Range<usize>> {
        let triplets: Vec<&[u8]> = bases.windows(3).collect();
        let mut pairs = vec![0; triplets.len()];
        let mut best_within = vec![0.0_f64; triplets.len()];
        let mut perfect = Vec::new();
        for steps in 1..=dust.window - 3 {
            for first in 0..triplets.len().saturating_sub(steps) {
                let (earlier, last) = (&triplets[first..first + steps], triplets[first + steps]);
                pairs[first] += earlier.iter().filter(|&&other| other == last).count();
                let score = pairs[first] as f64 / steps as f64;
                let rival = best_within[first].max(best_within[first + 1]);
                if 10 * pairs[first] > dust.level * steps && score >= rival {
                    perfect.push(first..first + steps + 3);
                }
                best_within[first] = rival.max(score);
            }
        }
        perfect.sort_by_key(|stretch| stretch.start);
        let mut masks: Vec<Range<usize>> = Vec::new();
        for stretch in perfect {
            match masks.last_mut() {
                Some(last) if stretch.start < last.end + dust.linker => {
                    last.end = last.end.max(stretch.end);
                }
                _ => masks.push(stretch),
            }
        }
        masks
    }

    /// Noise and damaged tandem repeats.
    fn repetitive(random: &mut Xoshiro256PlusPlus, length: usize) -> Vec<u8> {
        let mut below = |limit: usize| random.next_u32() as usize % limit;
        let mut bases = Vec::new();
        while bases.len() < length {
            let unit: Vec<u8> = (0..1 + below(9)).map(|_| below(4) as u8).collect();
            let damage = [1, 1, 3, 8, 1000][below(5)];
            for &base in unit.iter().cycle().take(below(90)) {
                bases.push(if below(damage) == 0 {
                    below(4) as u8
                } else {
                    base
                });
            }
        }
        bases.truncate(length);
        bases
    }

    #[test]
    fn equals_the_definition() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let schemes = [
            (20, 64, 1),
            (2, 8, 1),
            (15, 30, 7),
            (64, 64, 32),
            (29, 63, 2),
        ];
        let mut found = 0;
        for (length, (level, window, linker)) in (0..400).zip(schemes.into_iter().cycle()) {
            let dust = Dust {
                level,
                window,
                linker,
            };
            let bases = repetitive(&mut random, length);
            let expected = plain(&dust, &bases);
            assert_eq!(
                dust.mask(&bases),
                expected,
                "{dust:?} {}",
                Dna.decode(&bases)
            );
            found += expected.len();
        }
        assert!(found > 400);
    }

    #[test]
    fn blocks_leave_no_seams() {
        let mut bases = repetitive(&mut Xoshiro256PlusPlus::seed_from_u64(2), 2 * BLOCK + 70);
        bases[BLOCK - 3..BLOCK + 4].fill(0);
        assert_eq!(
            Dust::default().mask(&bases),
            plain(&Dust::default(), &bases)
        );
    }
}
