//! Reads counts in any of NCBI's four formats.
//!
//! No number in a file is trusted with memory: a list grows only as its entries are read.

use super::hashed::{HashTable, Shape};
use super::unit::{LONGEST_UNIT, unit_count};
use super::write::{HEADER, LIST, TABLE, TABLE_WITH_BITS, TEXT_TABLE};
use super::{Thresholds, UnitCounts};
use crate::input::{LONGEST_LINE, decode_text, display_name, open_file};
use crate::{Error, Result};
use std::io::{self, BufRead, Cursor, Read};
use std::path::Path;

impl UnitCounts {
    /// Reads a file, or standard input for `-`. The two text formats may be compressed.
    pub fn read(path: &Path) -> Result<Self> {
        match path == Path::new("-") {
            true => Self::read_from(&display_name(path), io::stdin()),
            false => Self::read_from(&display_name(path), open_file(path)?),
        }
    }

    pub(super) fn read_from(name: &str, mut input: impl Read + Send + 'static) -> Result<Self> {
        let failed = |cause: io::Error| Error::input(format!("cannot read {name}: {cause}"));
        let (mut counts, mut bytes) = (Self::empty(), Vec::new());
        let mut first_word = input.by_ref().take(4);
        first_word.read_to_end(&mut bytes).map_err(failed)?;
        let parsed = if Words(&bytes).next().is_some_and(|word| word <= HEADER) {
            input.read_to_end(&mut bytes).map_err(failed)?;
            counts.parse_binary(Words(&bytes))
        } else {
            let mut lines = TextLines {
                text: decode_text(name, Cursor::new(bytes).chain(input))?,
                line: Vec::new(),
                failure: None,
            };
            let parsed = counts.parse_text(&mut lines);
            lines.failure.map_or(Ok(parsed), Err).map_err(failed)?
        };
        let is_unit = |one: &(u32, u32)| u64::from(one.0) < unit_count(counts.unit);
        match parsed.is_some() && counts.counts.iter().all(is_unit) {
            true => Ok(counts),
            false => Err(Error::input(format!(
                "{name} is damaged or cut short, or is not a file of counts from windowmasker -mk_counts"
            ))),
        }
    }

    fn empty() -> Self {
        Self {
            unit: 0,
            counts: Vec::new(),
            thresholds: Thresholds::default(),
            percentiles: Vec::new(),
            comments: Vec::new(),
            note: String::new(),
        }
    }

    fn set_unit(&mut self, unit: u32) -> Option<()> {
        self.unit = unit as usize;
        (1..=LONGEST_UNIT).contains(&self.unit).then_some(())
    }

    /// Text has a line for each percentile, after its count. A binary file has one line for all,
    /// after the last count.
    fn parse_header_line(&mut self, line: &[u8]) -> Option<()> {
        let line = String::from_utf8_lossy(line);
        if let Some(note) = line.strip_prefix("##note:") {
            self.note = note.into();
        } else if let Some(numbers) = line.strip_prefix("##pct:") {
            for percent in numbers.split_whitespace().skip(1) {
                self.percentiles.push(percent.parse().ok()?);
            }
        }
        Some(())
    }

    /// The shape of a table, and its number of collisions.
    fn shape(&self, [collisions, key_bits, offset, size_bits]: [u32; 4]) -> Option<(Shape, usize)> {
        let shape = Shape {
            key_bits,
            offset,
            size_bits,
        };
        (shape.is_possible(self.unit)).then_some((shape, collisions as usize))
    }

    fn parse_binary(&mut self, mut words: Words) -> Option<()> {
        // On standard output, BLAST+ puts a stray word before the header of a list.
        if words.0.get(12..14) == Some(b"##") && words.0.starts_with(&LIST.to_le_bytes()) {
            words.next();
        }
        let (mut kind, mut header) = (words.next()?, Vec::new());
        if kind == HEADER {
            let length = words.next()?;
            header.extend(words.bytes(length as usize)?.split(|&byte| byte == 0));
            (header.iter()).try_for_each(|line| self.parse_header_line(line))?;
            kind = words.next()?;
        }
        self.set_unit(words.next()?)?;
        match kind {
            LIST => {
                for _ in 0..words.0.len().checked_sub(16)? / 8 {
                    self.counts.push((words.next()?, words.next()?));
                }
                self.thresholds = Thresholds::from_array(words.four()?);
            }
            TABLE | TABLE_WITH_BITS => self.parse_binary_table(kind, &mut words)?,
            _ => return None,
        }
        // A list does not say how long it is, so only its header shows that its end is missing.
        let stated = header
            .iter()
            .find(|line| line.starts_with(b"##parameters:"));
        let agrees = stated.is_none_or(|line| *line == self.parameters().as_bytes());
        (agrees && words.0.is_empty()).then_some(())
    }

    fn parse_binary_table(&mut self, kind: u32, words: &mut Words) -> Option<()> {
        let (shape, collisions) = self.shape(words.four()?)?;
        self.thresholds = Thresholds::from_array(words.four()?);
        if kind == TABLE_WITH_BITS && words.next()? != 0 {
            words.bytes(4 * (unit_count(self.unit) / 32) as usize)?;
        }
        let slots = words.bytes(4 << shape.key_bits)?.as_chunks().0;
        let collisions = words.bytes(2 * collisions)?.as_chunks().0;
        let table = HashTable {
            shape,
            slots: slots.iter().copied().map(u32::from_le_bytes).collect(),
            collisions: collisions.iter().copied().map(u16::from_le_bytes).collect(),
        };
        self.counts = table.counts(self.unit)?;
        Some(())
    }

    fn parse_text(&mut self, lines: &mut TextLines) -> Option<()> {
        let mut line = lines.next()?;
        while line.starts_with(b"#") {
            self.parse_header_line(line)?;
            line = lines.next()?;
        }
        if line == TEXT_TABLE.as_bytes() {
            return self.parse_text_table(lines);
        }
        self.set_unit(number(line, 10)?)?;
        let mut thresholds = [None; 4];
        while let Some(line) = lines.next() {
            if line.starts_with(b"#") {
                continue;
            }
            let (first, second) = line.split_at(line.iter().position(u8::is_ascii_whitespace)?);
            let value = number(second.trim_ascii_start(), 10)?;
            if let Some(name) = first.strip_prefix(b">") {
                let mut names = Thresholds::<u32>::NAMES.iter();
                thresholds[names.position(|known| known.as_bytes() == name)?] = Some(value);
            } else {
                self.counts.push((number(first, 16)?, value));
            }
        }
        let [low, extend, mask, high] = thresholds;
        self.thresholds = Thresholds::from_array([low?, extend?, mask?, high?]);
        Some(())
    }

    fn parse_text_table(&mut self, lines: &mut TextLines) -> Option<()> {
        self.set_unit(lines.number()?)?;
        let dimensions = lines.next()?.split(|&byte| byte == b' ');
        let dimensions: Option<Vec<_>> = dimensions.map(|word| number(word, 10)).collect();
        let (shape, collisions) = self.shape(dimensions?.try_into().ok()?)?;
        self.thresholds = Thresholds::from_array(lines.numbers(4)?.try_into().ok()?);
        let table = HashTable {
            shape,
            slots: lines.numbers(1 << shape.key_bits)?,
            collisions: lines.numbers(collisions)?,
        };
        self.counts = table.counts(self.unit)?;
        lines.next().is_none().then_some(())
    }
}

fn number(digits: &[u8], radix: u32) -> Option<u32> {
    digits.first()?;
    digits.iter().try_fold(0_u32, |number, &digit| {
        let digit = char::from(digit).to_digit(radix)?;
        number.checked_mul(radix)?.checked_add(digit)
    })
}

/// What is left of a binary file.
struct Words<'a>(&'a [u8]);

impl<'a> Words<'a> {
    fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    fn next(&mut self) -> Option<u32> {
        Some(u32::from_le_bytes(self.bytes(4)?.try_into().ok()?))
    }

    fn four(&mut self) -> Option<[u32; 4]> {
        Some([self.next()?, self.next()?, self.next()?, self.next()?])
    }
}

/// The lines that are not blank. There may be a hundred million, so they share one buffer.
struct TextLines {
    text: Box<dyn BufRead + Send>,
    line: Vec<u8>,
    failure: Option<io::Error>,
}

impl TextLines {
    /// A last line without its ending is left out, since its number may have lost digits.
    fn next(&mut self) -> Option<&[u8]> {
        self.line.clear();
        while self.line.trim_ascii().is_empty() {
            self.line.clear();
            let mut text = self.text.by_ref().take(LONGEST_LINE as u64);
            self.failure = text.read_until(b'\n', &mut self.line).err();
            self.line.pop_if(|last| *last == b'\n')?;
        }
        Some(self.line.trim_ascii())
    }

    fn number(&mut self) -> Option<u32> {
        number(self.next()?, 10)
    }

    fn numbers<T: TryFrom<u32>>(&mut self, count: usize) -> Option<Vec<T>> {
        (0..count).map(|_| self.number()?.try_into().ok()).collect()
    }
}
