//! Nucleotides as databases store them: four bases a byte, then a list of ambiguous runs.
//!
//! Seeds are found on the packed bases, and the ambiguity codes are restored only for alignment.

use karlin_core::alphabet::dna::{BASE_SET, UNKNOWN};
use std::ops::Range;

/// Set in the first word of a run list whose entries take two words.
const WIDE_RUNS: u32 = 1 << 31;
const LONGEST_WIDE_RUN: usize = 0xfff;
const LONGEST_NARROW_RUN: usize = 0xf;
const LONGEST_NARROW_SEQUENCE: usize = 0xff_ffff;

static UNPACKED: [[u8; 4]; 256] = {
    let mut table = [[0; 4]; 256];
    let mut at = 0;
    while at < 256 {
        let byte = at as u8;
        table[at] = [byte >> 6, byte >> 4 & 3, byte >> 2 & 3, byte & 3];
        at += 1;
    }
    table
};

/// The code for each set of bases; the empty set reads as N.
static CODE_OF_SET: [u8; 16] = {
    let mut table = [UNKNOWN; 16];
    let mut code = 0;
    while code < UNKNOWN {
        table[BASE_SET[code as usize] as usize] = code;
        code += 1;
    }
    table
};

/// A nucleotide sequence in place.
#[derive(Clone, Copy, Debug)]
pub struct PackedDna<'a> {
    /// `length / 4 + 1` bytes, the first base in the highest bits. An ambiguous position holds
    /// one of the bases that it stands for, and the last two bits are `length % 4`.
    pub bases: &'a [u8],
    pub length: usize,
    runs: &'a [[u8; 4]],
    words_per_run: usize,
}

impl<'a> PackedDna<'a> {
    /// `None` if the two parts of a stored sequence are malformed.
    pub(crate) fn new(bases: &'a [u8], ambiguities: &'a [u8]) -> Option<Self> {
        let remainder = usize::from(bases.last()? & 3);
        let (words, _) = ambiguities.as_chunks();
        let head = words.first().map_or(0, |&word| u32::from_be_bytes(word));
        Some(Self {
            bases,
            length: (bases.len() - 1) * 4 + remainder,
            runs: match (head & !WIDE_RUNS) as usize {
                0 => &[],
                count => words.get(1..=count)?,
            },
            words_per_run: if head & WIDE_RUNS == 0 { 1 } else { 2 },
        })
    }

    /// The same bases as they are packed, with one in place of each ambiguous letter.
    pub fn without_ambiguities(self) -> Self {
        Self { runs: &[], ..self }
    }

    fn run_count(&self) -> usize {
        self.runs.len() / self.words_per_run
    }

    /// A run as it is stored, which in a damaged file may lie past the end.
    fn run(&self, index: usize) -> (Range<usize>, u8) {
        let word = |at: usize| u32::from_be_bytes(self.runs[index * self.words_per_run + at]);
        let (start, extra) = match self.words_per_run {
            1 => (word(0) & 0xff_ffff, word(0) >> 24 & 0xf),
            _ => (word(1), word(0) >> 16 & 0xfff),
        };
        let code = CODE_OF_SET[(word(0) >> 28) as usize];
        (start as usize..start as usize + extra as usize + 1, code)
    }

    /// Whether the stored runs are in order and inside the sequence.
    pub(crate) fn has_sound_ambiguities(&self) -> bool {
        let mut runs = (0..self.run_count()).map(|index| self.run(index).0);
        let end = runs.try_fold(0, |end, run| (run.start >= end).then_some(run.end));
        end.is_some_and(|end| end <= self.length)
    }

    /// The runs of ambiguity codes in `range`, in order. A long run may come in several pieces.
    pub fn ambiguities_in(
        &self,
        range: Range<usize>,
    ) -> impl Iterator<Item = (Range<usize>, u8)> + use<'a> {
        let (dna, start, end) = (*self, range.start, range.end.min(self.length));
        let (mut first, mut past) = (0, dna.run_count());
        while first < past {
            let middle = first.midpoint(past);
            if dna.run(middle).0.end <= start {
                first = middle + 1;
            } else {
                past = middle;
            }
        }
        (first..dna.run_count())
            .map(move |index| dna.run(index))
            .take_while(move |(run, _)| run.start < end)
            .map(move |(run, code)| (run.start.max(start)..run.end.min(end), code))
            .filter(|(run, _)| !run.is_empty())
    }

    /// The codes in `range`, clipped to the sequence, with the ambiguity codes restored.
    pub fn unpack(&self, range: Range<usize>) -> Vec<u8> {
        let end = range.end.min(self.length);
        let start = range.start.min(end);
        let spread = |byte: u8| UNPACKED[usize::from(byte)];
        let mut codes = Vec::with_capacity(end - start + 8);
        codes.extend(&spread(self.bases[start / 4])[start % 4..]);
        let whole = &self.bases[start / 4 + 1..=end / 4];
        codes.extend(whole.iter().flat_map(|&byte| spread(byte)));
        codes.truncate(end - start);
        for (run, code) in self.ambiguities_in(start..end) {
            codes[run.start - start..run.end - start].fill(code);
        }
        codes
    }
}

/// Appends a sequence in its stored form, and returns the size of its first part, the bases.
pub fn pack(codes: &[u8], out: &mut Vec<u8>) -> usize {
    const STRIDE: usize = 64;
    let origin = out.len();
    let join = |quad: [u8; 4]| {
        ((u32::from_le_bytes(quad) & 0x0303_0303).wrapping_mul(0x4010_0401) >> 24) as u8
    };
    let (quads, tail) = codes.as_chunks();
    out.extend(quads.iter().map(|&quad| join(quad)));
    let mut last = [0, 0, 0, tail.len() as u8];
    last[..tail.len()].copy_from_slice(tail);
    out.push(join(last));

    let mut runs: Vec<(Range<usize>, u8)> = Vec::new();
    let mut picker = None;
    for (index, chunk) in codes.chunks(STRIDE).enumerate() {
        if chunk.iter().fold(0, |any, code| any | code) < 4 {
            continue;
        }
        let picker = picker.get_or_insert_with(|| BasePicker::new(codes.len() as u32));
        for (at, &code) in (index * STRIDE..).zip(chunk).filter(|(_, code)| **code > 3) {
            let set = BASE_SET[usize::from(code.min(UNKNOWN))];
            let (byte, shift) = (&mut out[origin + at / 4], 6 - 2 * (at % 4));
            *byte = *byte & !(3 << shift) | picker.base_among(set) << shift;
            match runs.last_mut() {
                Some((run, last))
                    if (run.end, *last) == (at, set) && run.len() < LONGEST_WIDE_RUN =>
                {
                    run.end += 1;
                }
                _ => runs.push((at..at + 1, set)),
            }
        }
    }
    let size = out.len() - origin;
    if !runs.is_empty() {
        put_runs(&runs, codes.len(), out);
    }
    size
}

fn put_runs(runs: &[(Range<usize>, u8)], length: usize, out: &mut Vec<u8>) {
    let wide = length > LONGEST_NARROW_SEQUENCE
        || runs.iter().any(|(run, _)| run.len() > LONGEST_NARROW_RUN);
    let count = runs.len() as u32;
    let mut put = |word: u32| out.extend(word.to_be_bytes());
    put(if wide { WIDE_RUNS | (2 * count) } else { count });
    for (run, set) in runs {
        let set = u32::from(*set) << 28;
        let (extra, start) = (run.len() as u32 - 1, run.start as u32);
        if wide {
            put(set | extra << 16);
            put(start);
        } else {
            put(set | extra << 24 | start);
        }
    }
}

/// Chooses the base that stands in for an ambiguity code. Seeds are found on these bases, so they
/// must be the ones that NCBI's databases hold: drawn from a lagged Fibonacci sequence,
/// x(n) = x(n - 33) + x(n - 13), which starts from the length of the sequence.
struct BasePicker {
    recent: [u32; Self::LONG_LAG],
    oldest: usize,
}

impl BasePicker {
    const LONG_LAG: usize = 33;
    const SHORT_LAG: usize = 13;

    fn new(mut seed: u32) -> Self {
        let mut recent = [0; Self::LONG_LAG];
        for value in recent.iter_mut().rev() {
            *value = seed;
            seed = seed.wrapping_mul(1_103_515_245).wrapping_add(12_345);
        }
        let mut picker = Self { recent, oldest: 0 };
        for _ in 0..10 * Self::LONG_LAG {
            picker.next_random();
        }
        picker
    }

    fn next_random(&mut self) -> u32 {
        let lagged = (self.oldest + Self::LONG_LAG - Self::SHORT_LAG) % Self::LONG_LAG;
        let value = self.recent[self.oldest].wrapping_add(self.recent[lagged]);
        self.recent[self.oldest] = value;
        self.oldest = (self.oldest + 1) % Self::LONG_LAG;
        value >> 1
    }

    fn base_among(&mut self, set: u8) -> u8 {
        let passed_over = self.next_random() % set.count_ones();
        let left = (0..passed_over).fold(set, |set, _| set & (set - 1));
        left.trailing_zeros() as u8
    }
}
