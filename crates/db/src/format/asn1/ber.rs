//! The part of ASN.1's Basic Encoding Rules that NCBI's deflines use: one-byte tags, and both
//! definite and indefinite lengths.
//!
//! It decodes in place and skips the fields that it does not know, since a report may read millions
//! of deflines.

pub const INTEGER: u8 = 0x02;
pub const STRING: u8 = 0x1a;
pub const SEQUENCE: u8 = 0x30;
const CONSTRUCTED: u8 = 0x20;
pub const INDEFINITE: u8 = 0x80;
/// Real deflines nest 11 deep.
const MAX_DEPTH: usize = 64;

/// The tag that wraps field `number` of a sequence, or that branch of a choice.
pub const fn field(number: u8) -> u8 {
    0xa0 | number
}

/// Reads values in order. Every method gives `None` on malformed input.
pub struct Decoder<'a> {
    rest: &'a [u8],
    depth: usize,
}

impl<'a> Decoder<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            rest: bytes,
            depth: 0,
        }
    }

    /// The next value's tag, or `None` at the end of the enclosing value.
    pub fn peek(&self) -> Option<u8> {
        self.rest.first().copied().filter(|&tag| tag != 0)
    }

    /// Takes a tag and its length, which is `None` where it is indefinite.
    fn header(&mut self, tag: u8) -> Option<Option<usize>> {
        let &[found, first] = self.rest.split_off(..2)? else {
            return None;
        };
        match first {
            _ if found != tag => None,
            INDEFINITE => Some(None),
            0..INDEFINITE => Some(Some(first.into())),
            0x81..=0x84 => {
                let bytes = self.rest.split_off(..usize::from(first - INDEFINITE))?;
                let length = bytes.iter().fold(0, |n, &byte| n << 8 | usize::from(byte));
                Some(Some(length))
            }
            _ => None,
        }
    }

    pub fn primitive(&mut self, tag: u8) -> Option<&'a [u8]> {
        let length = self.header(tag)??;
        self.rest.split_off(..length)
    }

    pub fn integer(&mut self) -> Option<i64> {
        let bytes = self.primitive(INTEGER)?;
        let sign = -i64::from(bytes.first()? >> 7);
        (bytes.len() <= 8).then(|| bytes.iter().fold(sign, |n, &byte| n << 8 | i64::from(byte)))
    }

    pub fn string(&mut self) -> Option<String> {
        Some(String::from_utf8_lossy(self.primitive(STRING)?).into_owned())
    }

    /// Reads the start of a constructed value with `read`, and skips what that leaves of it.
    pub fn within<T>(&mut self, tag: u8, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let length = self.header(tag).filter(|_| self.depth < MAX_DEPTH)?;
        let mut inner = Self {
            rest: length.map_or(Some(self.rest), |length| self.rest.split_off(..length))?,
            depth: self.depth + 1,
        };
        let value = read(&mut inner)?;
        if length.is_none() {
            while let Some(tag) = inner.peek() {
                inner.skip(tag)?;
            }
            self.rest = inner.rest.strip_prefix(&[0, 0])?;
        }
        Some(value)
    }

    fn skip(&mut self, tag: u8) -> Option<()> {
        if tag & CONSTRUCTED == 0 {
            self.primitive(tag).map(drop)
        } else {
            self.within(tag, |_| Some(()))
        }
    }

    /// Reads field `number` if it comes next.
    pub fn optional<T>(
        &mut self,
        number: u8,
        read: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<Option<T>> {
        if self.peek() == Some(field(number)) {
            self.within(field(number), read).map(Some)
        } else {
            Some(None)
        }
    }

    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        self.within(SEQUENCE, |list| {
            let mut items = Vec::with_capacity(1);
            while list.peek().is_some() {
                items.push(read(list)?);
            }
            Some(items)
        })
    }
}

/// Appends values, with indefinite lengths as NCBI writes them.
pub struct Encoder<'a>(pub &'a mut Vec<u8>);

impl Encoder<'_> {
    pub fn within<T>(&mut self, tag: u8, write: impl FnOnce(&mut Self) -> T) -> T {
        self.0.extend([tag, INDEFINITE]);
        let outcome = write(self);
        self.0.extend([0, 0]);
        outcome
    }

    pub fn integer(&mut self, value: i64) {
        let magnitude_bits = 64 - (value ^ (value >> 63)).leading_zeros() as usize;
        let size = magnitude_bits / 8 + 1;
        self.0.extend([INTEGER, size as u8]);
        self.0.extend(&value.to_be_bytes()[8 - size..]);
    }

    pub fn string(&mut self, text: &str) {
        self.0.push(STRING);
        let length = text.len() as u64;
        if length < u64::from(INDEFINITE) {
            self.0.push(length as u8);
        } else {
            let bytes = &length.to_be_bytes()[length.leading_zeros() as usize / 8..];
            self.0.push(INDEFINITE | bytes.len() as u8);
            self.0.extend(bytes);
        }
        self.0.extend(text.as_bytes());
    }

    pub fn sequence_field(&mut self, number: u8, write: impl FnOnce(&mut Self)) {
        self.within(field(number), |out| out.within(SEQUENCE, write));
    }

    pub fn integer_field(&mut self, number: u8, value: i64) {
        self.within(field(number), |out| out.integer(value));
    }

    pub fn string_field(&mut self, number: u8, text: &str) {
        self.within(field(number), |out| out.string(text));
    }
}
