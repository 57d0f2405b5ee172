//! Symmetric DUST (Morgulis et al. 2006): stretches of DNA that repeat few triplets.
//!
//! A stretch of `t` triplets with `p` pairs of equal ones scores `p / (t - 1)`. It is perfect,
//! and masked, if it scores above a tenth of the level and no part of it scores higher. That
//! depends on the stretch alone, so blocks of a sequence are searched side by side.

use super::{Dust, copies};
use crate::alphabet::dna;
use crate::{Error, Result};
use rayon::prelude::*;
use std::borrow::Cow;
use std::hint::select_unpredictable;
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
        self.mask_piece(residues, 0, &mut StandIns::default())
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
                let piece = &residues[piece_start..start];
                let found = self
                    .mask_piece(piece, piece_start, &mut stand_ins)
                    .into_iter();
                for stretch in found.chain((start < at).then_some(start..at)) {
                    self.link(&mut masks, stretch);
                }
                piece_start = at;
            }
        }
        masks
    }

    fn mask_piece(
        &self,
        piece: &[u8],
        offset: usize,
        stand_ins: &mut StandIns,
    ) -> Vec<Range<usize>> {
        let mut masks = self.mask_bases(&stand_ins.resolve(piece), offset);
        // BLAST+ reads the last window a second time, with new bases for any N in it. What it
        // then finds can lengthen the last mask or follow it.
        let start = piece.len().saturating_sub(self.window);
        if start > 0 && piece[start..].contains(&dna::UNKNOWN) {
            for stretch in self.mask_bases(&stand_ins.resolve(&piece[start..]), offset + start) {
                match masks.last_mut() {
                    Some(last) if stretch.start < last.end + self.linker => {
                        last.end = last.end.max(stretch.end)
                    }
                    _ => masks.push(stretch),
                }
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
        let span = self.window.clamp(4, LONGEST_WINDOW) - 3;
        // BLAST+ masks a whole window of one base even where that cannot reach the level.
        let level = self.level.min(5 * (span + 1) - 1).min(64) as u32;
        // Padding that equals no triplet gives the first ones a whole window too.
        let mut padded = vec![u8::MAX; span];
        padded.extend(
            bases
                .windows(3)
                .map(|bases| bases[0] << 4 | bases[1] << 2 | bases[2]),
        );
        let (triplets, copies) = (&padded[span..], copies::in_windows(&padded, span + 1, span));
        // The highest score so far of a perfect stretch that starts at each triplet.
        let mut best = vec![0; triplets.len()];
        let mut masks = Vec::new();
        for last in memchr::memchr_iter(1, &possible_ends(&copies, level as u8)) {
            let mut counts = [0_u8; 64];
            counts[usize::from(triplets[last] & 63)] = 1;
            let (mut pairs, mut most_pairs) = (0, 0);
            let (mut to_beat, mut longest) = (score(level, 10) + 1, 0);
            for steps in 1..span.min(last) + 1 {
                let first = last - steps;
                most_pairs += u32::from(copies[first + 1]);
                if 10 * most_pairs <= level * steps as u32 {
                    break;
                }
                let count = &mut counts[usize::from(triplets[first] & 63)];
                pairs += u32::from(*count);
                *count += 1;
                let score = score(pairs, steps);
                to_beat = to_beat.max(best[first]);
                let perfect = score >= to_beat;
                best[first] = select_unpredictable(perfect, score, best[first]);
                longest = select_unpredictable(perfect, steps, longest);
                to_beat = to_beat.max(score);
            }
            if longest > 0 {
                self.link(&mut masks, offset + last - longest..offset + last + 3);
            }
        }
        masks
    }
}

/// `pairs / steps` to 16 binary places, which keeps both the order and the ties of all scores.
#[inline]
fn score(pairs: u32, steps: usize) -> u32 {
    const RECIPROCALS: [u64; LONGEST_WINDOW] = {
        let (mut table, mut steps) = ([0; LONGEST_WINDOW], 1);
        while steps < LONGEST_WINDOW {
            table[steps] = (1_u64 << 40).div_ceil(steps as u64);
            steps += 1;
        }
        table
    };
    ((u64::from(pairs) * RECIPROCALS[steps % LONGEST_WINDOW]) >> 24) as u32
}

/// Marks with 1 the few triplets at which a perfect stretch may end.
///
/// Cutting triplets off the end of a perfect stretch cannot raise its score, so the last k of them
/// bring more than k × level / 10 pairs, for every k. A triplet brings at most as many pairs as
/// it has `copies` in the window before it. This tests k up to 4, but no further than the shortest
/// stretch that can pass the level.
fn possible_ends(copies: &[u8], level: u8) -> Vec<u8> {
    let mut marks = vec![1; copies.len()];
    let mut sums = vec![0_u8; copies.len()];
    for k in 1..=(level / 5).clamp(1, 4) {
        let bar = (u16::from(k) * u16::from(level) / 10) as u8;
        let ends = marks.iter_mut().zip(&mut sums).skip(usize::from(k) - 1);
        for ((mark, sum), copies) in ends.zip(copies) {
            *sum += copies;
            *mark &= u8::from(*sum > bar);
        }
    }
    marks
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

    /// Expected masks are those of BLAST+ 2.16's dustmasker.
    #[test]
    fn n_is_read_as_blast_reads_it() {
        let spacer = "CGTCAGCTGACTGGATCCGTAGCTTCGAGCATGCTACGGTCATCGCAGTGCATCCTGAGTCGGATC";
        let unit = format!("{spacer}GAAANAAAG");
        let masks = Dust::default().mask(&Dna.encode(unit.repeat(12) + spacer));
        let units: Vec<usize> = masks.iter().map(|mask| mask.start / unit.len()).collect();
        assert_eq!(units, [1, 4, 8]);
        // Alone, the unit's N is in the last window, and so also gets the second base drawn.
        assert_eq!(Dust::default().mask(&Dna.encode(&unit)), vec![67..74; 1]);

        let gapped = format!("NN{spacer}{}AAAAAAAA{spacer}N", "N".repeat(65));
        let masks = Dust::default().mask_with_gaps(&Dna.encode(gapped));
        assert_eq!(masks, [0..2, 68..141, 207..208]);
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
