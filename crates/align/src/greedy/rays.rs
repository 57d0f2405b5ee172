//! The letters ahead of an extension, copied as it advances so that it always reads forwards.

use crate::xdrop::Direction;
use std::ops::{Range, RangeInclusive};

/// A DNA sequence in any storage.
pub trait Letters {
    fn length(&self) -> usize;

    /// Fills `codes` with the letters from `start` on.
    fn copy(&self, start: usize, codes: &mut [u8]);

    /// Fills `bytes` with the letters of `range`, which starts at a multiple of four, four to a
    /// byte and the first in the highest bits. Appends the stretches that are not plain bases, and
    /// so may be packed as any, to `ambiguous`.
    fn pack(&self, range: Range<usize>, bytes: &mut [u8], ambiguous: &mut Vec<Range<usize>>) {
        let mut codes = vec![0; 4 * bytes.len()];
        self.copy(range.start, &mut codes[..range.len()]);
        for (byte, four) in bytes.iter_mut().zip(codes.chunks(4)) {
            *byte = four.iter().fold(0, |byte, code| byte << 2 | code & 3);
        }
        let odd = range.zip(codes).filter(|&(_, code)| code > 3);
        ambiguous.extend(odd.map(|(position, _)| position..position + 1));
    }
}

impl Letters for &[u8] {
    fn length(&self) -> usize {
        self.len()
    }

    fn copy(&self, start: usize, codes: &mut [u8]) {
        codes.copy_from_slice(&self[start..][..codes.len()]);
    }
}

/// The letters compared at once.
pub const WORD: usize = 8;
const FIRST_COPY: usize = 256;
const LARGEST_COPY: usize = 1 << 14;
/// What follows a ray's letters. A subject's ambiguous letters also become its end mark.
const QUERY_END: u8 = 0x40;
const SUBJECT_END: u8 = 0x80;

#[derive(Default)]
pub struct Rays {
    query: Memory,
    subject: Memory,
}

#[derive(Default)]
struct Memory {
    codes: Vec<u8>,
    packed: Vec<u8>,
}

/// Letters of a ray from the offset `start` on, four to a byte with the first in the lowest bits.
pub struct Window<'a> {
    pub start: i32,
    pub bytes: &'a [u8],
}

/// The most bytes of a window that are read.
const WINDOW_BYTES: usize = 128;

impl Rays {
    pub fn aim<'a>(
        &'a mut self,
        (query, subject): (&'a dyn Letters, &'a dyn Letters),
        origin: (usize, usize),
        direction: Direction,
        diagonals: &RangeInclusive<isize>,
    ) -> RayPair<'a> {
        const FAR: isize = 1 << 29;
        let from_origin = |diagonal: &isize| {
            (diagonal - (origin.0 as isize - origin.1 as isize)).clamp(-FAR, FAR) as i32
        };
        let (below, above) = (from_origin(diagonals.start()), from_origin(diagonals.end()));
        let query = Ray::new(query, origin.0, direction, QUERY_END, &mut self.query);
        let subject = Ray::new(subject, origin.1, direction, SUBJECT_END, &mut self.subject);
        RayPair {
            band: match direction {
                Direction::Left => (-above, -below),
                Direction::Right => (below, above),
            },
            origin: match direction {
                Direction::Left => (-1 - origin.0 as i64, -1 - origin.1 as i64),
                Direction::Right => (origin.0 as i64, origin.1 as i64),
            },
            query_length: query.length as i32,
            subject_length: subject.length as i32,
            query,
            subject,
        }
    }
}

struct Ray<'a> {
    source: &'a dyn Letters,
    origin: usize,
    direction: Direction,
    length: usize,
    end_mark: u8,
    /// The letters copied so far; once they are all there, end marks follow. Its length is a power
    /// of two and a word more, so that a masked offset is always in bounds.
    codes: &'a mut Vec<u8>,
    loaded: usize,
    /// The letters four to a byte. They are right within `is_packed`, which holds only plain bases.
    packed: &'a mut Vec<u8>,
    is_packed: Range<i32>,
}

impl<'a> Ray<'a> {
    fn new(
        source: &'a dyn Letters,
        origin: usize,
        direction: Direction,
        end_mark: u8,
        Memory { codes, packed }: &'a mut Memory,
    ) -> Self {
        let length = match direction {
            Direction::Left => origin,
            Direction::Right => source.length() - origin,
        };
        Self {
            source,
            origin,
            direction,
            length,
            end_mark,
            codes,
            loaded: 0,
            packed,
            is_packed: 0..0,
        }
    }

    /// Makes a word readable at each offset up to `offset`.
    #[inline]
    fn load_to(&mut self, offset: usize) {
        if offset + WORD > self.loaded {
            self.grow(offset + WORD);
        }
    }

    #[cold]
    fn grow(&mut self, needed: usize) {
        let copied = self.loaded;
        let wanted = needed.max(copied + copied.clamp(FIRST_COPY, LARGEST_COPY));
        if wanted + WORD > self.codes.len() {
            self.codes.resize(wanted.next_power_of_two() + WORD, 0);
        }
        self.loaded = wanted;
        self.codes[self.length.clamp(copied, wanted)..wanted].fill(self.end_mark);
        if copied >= self.length {
            return;
        }
        let fresh = &mut self.codes[copied..wanted.min(self.length)];
        if self.direction == Direction::Right {
            self.source.copy(self.origin + copied, fresh);
        } else {
            self.source.copy(self.origin - copied - fresh.len(), fresh);
            fresh.reverse();
        }
        let end_mark = self.end_mark;
        for code in fresh {
            *code = if *code < 4 { *code } else { end_mark };
        }
    }

    /// Packs the letters at `offsets`, which are loaded, and says whether they are all plain bases.
    #[inline(always)]
    fn pack(&mut self, offsets: Range<i32>) -> bool {
        if offsets.end > self.is_packed.end {
            self.pack_more(offsets.clone());
        }
        offsets.start >= self.is_packed.start
    }

    #[inline(never)]
    fn pack_more(&mut self, offsets: Range<i32>) {
        const AHEAD: usize = 64;
        if offsets.start > self.is_packed.end {
            self.is_packed = offsets.start & !7..offsets.start & !7;
        }
        let (start, end) = (
            self.is_packed.end as usize & !7,
            (offsets.end as usize + AHEAD).next_multiple_of(8),
        );
        self.load_to(end);
        if self.packed.len() < end / 4 + WINDOW_BYTES {
            self.packed.resize(2 * (end / 4 + WINDOW_BYTES), 0);
        }
        let pairs = self.packed[start / 4..end / 4].as_chunks_mut().0;
        for ((pair, eight), first) in pairs
            .iter_mut()
            .zip(self.codes[start..end].as_chunks().0)
            .zip((start..).step_by(8))
        {
            let codes = u64::from_le_bytes(*eight);
            let bases = codes & 0x0303_0303_0303_0303;
            if bases != codes && first < self.length {
                let marks =
                    (codes ^ bases) & u64::MAX >> (8 * (first + 8).saturating_sub(self.length));
                if let Some(bit) = marks.checked_ilog2() {
                    self.is_packed.start = (first + bit as usize / 8 + 1) as i32;
                }
            }
            let quads = (bases | bases >> 6 | bases >> 12 | bases >> 18) & 0xff_0000_00ff;
            *pair = ((quads | quads >> 24) as u16).to_le_bytes();
        }
        self.is_packed.end = end as i32;
    }

    #[inline(always)]
    fn window(&self, start: i32) -> Window<'_> {
        Window {
            start: start & !3,
            bytes: &self.packed[start as usize / 4..][..WINDOW_BYTES],
        }
    }

    #[inline(always)]
    fn words(&self) -> Words<'_> {
        let mask = (self.codes.len() - WORD - 1) as u32 as usize;
        Words {
            codes: &self.codes[..mask + WORD],
            mask,
        }
    }

    fn chunks_from(&self, offset: i32) -> &[[u8; WORD]] {
        self.codes[offset as usize..self.loaded].as_chunks().0
    }
}

/// Reads a word at any offset of a ray. Outside what has been loaded, its letters mean nothing.
#[derive(Clone, Copy)]
pub struct Words<'a> {
    codes: &'a [u8],
    mask: usize,
}

impl Words<'_> {
    #[inline(always)]
    pub fn at(self, offset: i32) -> u64 {
        let start = offset as u32 as usize & self.mask;
        let letters = self.codes[start..start + WORD].try_into();
        u64::from_le_bytes(letters.expect("the range is a word long"))
    }
}

/// The least offsets of the points on `diagonals` that have made this progress.
#[inline(always)]
fn first_offsets(progress: i32, diagonals: (i32, i32)) -> [i32; 2] {
    [progress + diagonals.0, progress - diagonals.1].map(|twice| twice.max(0) / 2)
}

/// Both rays of one extension.
pub struct RayPair<'a> {
    query: Ray<'a>,
    subject: Ray<'a>,
    pub query_length: i32,
    pub subject_length: i32,
    /// The lowest and highest diagonal allowed.
    pub band: (i32, i32),
    /// Added to a point's offsets, this gives a place that is the same from every origin.
    pub origin: (i64, i64),
}

impl RayPair<'_> {
    /// Prepares the rays for points on `diagonals` whose offsets sum to at most `progress`, and
    /// says whether all such points are more than a word from the ends.
    #[inline(always)]
    pub fn load(&mut self, progress: i32, diagonals: (i32, i32)) -> bool {
        let query = ((progress + diagonals.1) / 2).max(0) as usize;
        let subject = ((progress - diagonals.0) / 2).max(0) as usize;
        self.query.load_to(query);
        self.subject.load_to(subject);
        query + WORD < self.query.length && subject + WORD < self.subject.length
    }

    /// Prepares windows of so many bytes over the points on `diagonals` with this `progress`, which
    /// are clear of the ends. Says whether they hold a word of plain bases from each point on.
    #[inline(always)]
    pub fn pack(&mut self, progress: Range<i32>, diagonals: (i32, i32), bytes: usize) -> bool {
        let [query, subject] = first_offsets(progress.start, diagonals);
        // A point reads four whole bytes, and a window starts at a whole byte.
        let length = ((progress.end - progress.start).max(0) + diagonals.1 - diagonals.0) / 2 + 2;
        length + 20 <= 4 * bytes as i32
            && self.query.pack(query..query + length + WORD as i32)
            && self.subject.pack(subject..subject + length + WORD as i32)
    }

    /// The windows of the query and of the subject that [`Self::pack`] has prepared.
    #[inline(always)]
    pub fn windows(&self, progress: i32, diagonals: (i32, i32)) -> [Window<'_>; 2] {
        let [query, subject] = first_offsets(progress, diagonals);
        [self.query.window(query), self.subject.window(subject)]
    }

    /// The words of the query and of the subject.
    #[inline(always)]
    pub fn words(&self) -> (Words<'_>, Words<'_>) {
        (self.query.words(), self.subject.words())
    }

    /// The number of matches from a point on.
    #[inline]
    pub fn run(&mut self, query: i32, subject: i32) -> i32 {
        match self.query.words().at(query) ^ self.subject.words().at(subject) {
            0 => self.long_run(query, subject),
            difference => (difference.trailing_zeros() / 8) as i32,
        }
    }

    /// As [`Self::run`], loading the rays as needed.
    #[inline(never)]
    pub fn long_run(&mut self, query: i32, subject: i32) -> i32 {
        let mut run = 0;
        loop {
            self.query.load_to((query + run) as usize);
            self.subject.load_to((subject + run) as usize);
            let query_words = self.query.chunks_from(query + run);
            for (one, other) in query_words
                .iter()
                .zip(self.subject.chunks_from(subject + run))
            {
                let difference = u64::from_le_bytes(*one) ^ u64::from_le_bytes(*other);
                if difference != 0 {
                    return run + (difference.trailing_zeros() / 8) as i32;
                }
                run += WORD as i32;
            }
        }
    }
}
