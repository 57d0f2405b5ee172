//! Writes counts in NCBI's four formats, byte for byte as BLAST+ does.

use super::hashed::HashTable;
use super::unit::{reverse_complement, unit_count};
use super::{Thresholds, UnitCounts};
use crate::{Error, Result};
use rayon::prelude::*;
use std::io::{self, BufWriter, Write};

// The first words of the binary formats. A header may come before any of the others.
pub(super) const LIST: u32 = 0;
pub(super) const TABLE: u32 = 1;
pub(super) const TABLE_WITH_BITS: u32 = 2;
pub(super) const HEADER: u32 = 3;
/// The first line of `oascii`, after the header.
pub(super) const TEXT_TABLE: &str = "AAAA";

/// The format of a file of counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CountsFormat {
    pub is_binary: bool,
    /// For a hash table in place of a list, the most bytes that it may take in memory.
    pub table_bytes: Option<u64>,
}

impl CountsFormat {
    /// The formats by the names that BLAST+ gives them.
    pub const ALL: [(&str, Self); 4] = [
        ("ascii", Self::new(false, None)),
        ("binary", Self::new(true, None)),
        ("oascii", Self::new(false, Some(512 << 20))),
        ("obinary", Self::new(true, Some(512 << 20))),
    ];

    const fn new(is_binary: bool, table_bytes: Option<u64>) -> Self {
        Self {
            is_binary,
            table_bytes,
        }
    }

    fn name(self) -> &'static str {
        Self::ALL[2 * usize::from(self.table_bytes.is_some()) + usize::from(self.is_binary)].0
    }
}

impl UnitCounts {
    /// Errors of `out` are passed on in its own words.
    pub fn write(mut self, format: CountsFormat, out: &mut dyn Write) -> Result<()> {
        if self.note.contains(['\n', '\r', '\0']) {
            return Err(Error::input("the note of the counts must be one line"));
        }
        self.counts.par_sort_unstable();
        self.counts.dedup_by_key(|one| one.0);
        let table = |bytes| HashTable::new(&self.counts, self.unit, bytes);
        let table = format.table_bytes.map(table).transpose()?;
        let out = &mut BufWriter::with_capacity(1 << 16, out);
        let written = self.write_header(format, out).and_then(|()| {
            match (table, format.is_binary) {
                (None, false) => self.write_text_list(out),
                (None, true) => self.write_binary_list(out),
                (Some(table), false) => self.write_text_table(&table, out),
                (Some(table), true) => self.write_binary_table(&table, out),
            }?;
            out.flush()
        });
        written.map_err(|cause| Error::output(cause.to_string()))
    }

    /// The line of the header that repeats what the rest of the file says.
    pub(super) fn parameters(&self) -> String {
        let (unit, low, high) = (self.unit, self.thresholds.low.max(1), self.thresholds.high);
        format!("##parameters:unit={unit} t_low={low} t_high={high}")
    }

    fn write_header(&self, format: CountsFormat, out: &mut impl Write) -> io::Result<()> {
        let name = format.name();
        let mut lines = vec![
            format!("##windowmasker-statistics-format-version:{name} 1.1.0"),
            "##windowmasker-statistics-algorithm-version:1.0.0".into(),
            self.parameters(),
        ];
        lines.extend((!self.note.is_empty()).then(|| format!("##note:{}", self.note)));
        if !format.is_binary {
            let percentiles = self.percentiles.iter().enumerate();
            lines.extend(percentiles.map(|(count, percent)| format!("##pct: {count} {percent}")));
            return writeln!(out, "{}", lines.join("\n"));
        }
        if let Some(last) = self.percentiles.len().checked_sub(1) {
            let percentiles = Vec::from_iter(self.percentiles.iter().map(f64::to_string));
            lines.push(format!("##pct: {last} {}", percentiles.join(" ")));
        }
        let header = lines.join("\0") + "\0";
        write_words([HEADER, header.len() as u32], out)?;
        out.write_all(header.as_bytes())
    }

    fn write_text_list(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}", self.unit)?;
        for (unit, count) in &self.counts {
            writeln!(out, "{unit:x} {count}")?;
        }
        writeln!(out)?;
        for comment in &self.comments {
            writeln!(out, "#{comment}")?;
        }
        writeln!(out)?;
        for (name, value) in Thresholds::<u32>::NAMES
            .iter()
            .zip(self.thresholds.into_array())
        {
            writeln!(out, ">{name} {value}")?;
        }
        writeln!(out)
    }

    fn write_binary_list(&self, out: &mut impl Write) -> io::Result<()> {
        write_words([LIST, self.unit as u32], out)?;
        write_words(self.counts.iter().flat_map(|one| [one.0, one.1]), out)?;
        write_words(self.thresholds.into_array(), out)
    }

    fn write_text_table(&self, table: &HashTable, out: &mut impl Write) -> io::Result<()> {
        let dimensions = dimensions(table).map(|number| number.to_string());
        writeln!(out, "{TEXT_TABLE}\n{}\n{}", self.unit, dimensions.join(" "))?;
        let thresholds = self.thresholds.into_array().into_iter();
        let mut numbers = thresholds
            .chain(table.slots.iter().copied())
            .chain(table.collisions.iter().map(|&one| one.into()));
        // Most slots are empty.
        numbers.try_for_each(|number| match number {
            0 => out.write_all(b"0\n"),
            _ => writeln!(out, "{number}"),
        })
    }

    fn write_binary_table(&self, table: &HashTable, out: &mut impl Write) -> io::Result<()> {
        write_words([TABLE_WITH_BITS, self.unit as u32], out)?;
        write_words(dimensions(table), out)?;
        write_words(self.thresholds.into_array(), out)?;
        write_words([1], out)?;
        write_words(self.extending_units(), out)?;
        write_words(table.slots.iter().copied(), out)?;
        (table.collisions.iter()).try_for_each(|one| out.write_all(&one.to_le_bytes()))
    }

    /// A bit for each unit that could extend a mask. BLAST+ skips the windows that have none.
    fn extending_units(&self) -> Vec<u32> {
        let mut words = vec![0; (unit_count(self.unit) / 32) as usize];
        let extending = self
            .counts
            .iter()
            .filter(|one| one.1 >= self.thresholds.extend);
        for unit in extending.flat_map(|one| [one.0, reverse_complement(one.0, self.unit)]) {
            // The shortest units do not fill one word, and get none.
            if let Some(word) = words.get_mut(unit as usize / 32) {
                *word |= 1 << (unit % 32);
            }
        }
        words
    }
}

fn dimensions(table: &HashTable) -> [u32; 4] {
    let (shape, collisions) = (table.shape, table.collisions.len() as u32);
    [collisions, shape.key_bits, shape.offset, shape.size_bits]
}

fn write_words(words: impl IntoIterator<Item = u32>, out: &mut impl Write) -> io::Result<()> {
    (words.into_iter()).try_for_each(|word| out.write_all(&word.to_le_bytes()))
}
