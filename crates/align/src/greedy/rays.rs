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
    query: Vec<u8>,
    subject: Vec<u8>,
}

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
    /// The letters copied so far; once they are all there, end marks follow.
    codes: &'a mut Vec<u8>,
}

impl<'a> Ray<'a> {
    fn new(
        source: &'a dyn Letters,
        origin: usize,
        direction: Direction,
        end_mark: u8,
        codes: &'a mut Vec<u8>,
    ) -> Self {
        codes.clear();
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
        }
    }

    /// Makes a word readable at each offset up to `offset`.
    #[inline]
    fn load_to(&mut self, offset: usize) {
        if offset + WORD > self.codes.len() {
            self.grow(offset + WORD);
        }
    }

    #[cold]
    fn grow(&mut self, needed: usize) {
        let copied = self.codes.len();
        let wanted = needed.max(copied + copied.clamp(FIRST_COPY, LARGEST_COPY));
        self.codes.resize(wanted, self.end_mark);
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

    #[inline]
    fn word(&self, offset: i32) -> u64 {
        word(self.codes, offset).expect("the ray was loaded this far")
    }
}

#[inline(always)]
fn word(codes: &[u8], offset: i32) -> Option<u64> {
    let offset = offset as u32 as usize;
    let letters = codes.get(offset..offset + WORD)?;
    Some(u64::from_le_bytes(letters.try_into().ok()?))
}

/// Both rays of one extension.
pub struct RayPair<'a> {
    query: Ray<'a>,
    subject: Ray<'a>,
    pub query_length: i32,
    pub subject_length: i32,
    /// The lowest and highest diagonal allowed.
    pub band: (i32, i32),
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

    /// Moves the live points of a front, which starts on `diagonal`, over their matches. Stops
    /// at the first with `limit` matches or more, a word at most, and returns its index.
    #[inline(always)]
    pub fn follow_short_runs(&self, front: &mut [i32], diagonal: i32, limit: i32) -> usize {
        let (query, subject) = (&self.query.codes[..], &self.subject.codes[..]);
        let within_limit = u64::MAX >> (64 - 8 * limit);
        for ((index, cell), diagonal) in front.iter_mut().enumerate().zip(diagonal..) {
            // An unreached point lies outside the rays.
            if let Some(one) = word(query, *cell + diagonal)
                && let Some(other) = word(subject, *cell)
            {
                let difference = (one ^ other) & within_limit;
                if difference == 0 {
                    return index;
                }
                *cell += (difference.trailing_zeros() / 8) as i32;
            }
        }
        front.len()
    }

    /// The number of matches from a point on.
    #[inline]
    pub fn run(&mut self, query: i32, subject: i32) -> i32 {
        match self.query.word(query) ^ self.subject.word(subject) {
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
            let query_words = self.query.codes[(query + run) as usize..].as_chunks::<WORD>();
            let subject_words = self.subject.codes[(subject + run) as usize..].as_chunks::<WORD>();
            for (one, other) in query_words.0.iter().zip(subject_words.0) {
                let difference = u64::from_le_bytes(*one) ^ u64::from_le_bytes(*other);
                if difference != 0 {
                    return run + (difference.trailing_zeros() / 8) as i32;
                }
                run += WORD as i32;
            }
        }
    }
}
