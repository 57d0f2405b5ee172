//! Masks stored in a database: a column (`.paa`, `.pab`, `.pac`) of ranges for each sequence.

use crate::format::cursor::Cursor;
use crate::format::file::DataFile;
use crate::format::volume::Volume;
use karlin_core::Result;
use std::collections::HashMap;
use std::ops::Range;

const COLUMN_TITLE: &str = "BlastDb/MaskData";
/// Stands for a colon inside a field of an algorithm's description.
const ESCAPED_COLON: &str = "\x01";

/// NCBI's numbers for masking programs. Algorithms take their ids from there upward.
pub(crate) const PROGRAMS: [(u32, &str); 5] = [
    (10, "dust"),
    (20, "seg"),
    (30, "windowmasker"),
    (40, "repeat"),
    (OTHER_PROGRAM, "other"),
];
pub(crate) const OTHER_PROGRAM: u32 = 100;

/// One set of masks in a database.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MaskAlgorithm {
    pub id: u32,
    pub program: u32,
    /// The program's name, or the one that the builder chose.
    pub name: String,
    pub options: String,
    pub description: String,
}

impl MaskAlgorithm {
    pub(crate) fn program_name(program: u32) -> &'static str {
        PROGRAMS
            .iter()
            .find(|known| known.0 == program)
            .map_or("other", |known| known.1)
    }

    fn parse(id: &str, text: &str) -> Option<Self> {
        let mut fields = text
            .split(':')
            .map(|field| field.replace(ESCAPED_COLON, ":"));
        let program = fields.next()?.parse().ok()?;
        Some(Self {
            id: id.parse().ok()?,
            program,
            options: fields.next()?,
            name: fields
                .next()
                .unwrap_or_else(|| Self::program_name(program).into()),
            description: fields.next().unwrap_or_default(),
        })
    }

    fn to_text(&self) -> String {
        let fields = [&self.options, &self.name, &self.description];
        let used = if self.program == OTHER_PROGRAM { 3 } else { 1 };
        let escaped = fields[..used]
            .iter()
            .map(|field| field.replace(':', ESCAPED_COLON));
        escaped.fold(self.program.to_string(), |text, field| {
            format!("{text}:{field}")
        })
    }
}

/// A number in groups of 7 bits, of which the last has 6 and no continuation bit.
fn take_number(input: &mut Cursor) -> Option<usize> {
    let mut number = 0usize;
    loop {
        match usize::from(input.byte()?) {
            byte @ 0x80.. => number = number.checked_mul(0x80)? | byte & 0x7f,
            byte => return Some(number.checked_mul(0x40)? | byte & 0x3f),
        }
    }
}

fn put_number(out: &mut Vec<u8>, number: usize) {
    let start = out.len();
    out.push(number as u8 & 0x3f);
    let mut rest = number >> 6;
    while rest > 0 {
        out.insert(start, rest as u8 | 0x80);
        rest >>= 7;
    }
}

fn take_text(input: &mut Cursor) -> Option<String> {
    let length = take_number(input)?;
    input.text(length)
}

fn put_text(out: &mut Vec<u8>, text: &str) {
    put_number(out, text.len());
    out.extend(text.as_bytes());
}

pub struct Column {
    index: DataFile,
    data: DataFile,
    offsets: usize,
    /// Each algorithm's id in this volume, by its id in the whole database.
    ids: HashMap<u32, u32>,
}

impl Column {
    /// Adds the volume's algorithms to `known`. Volumes that were built apart may use one id for
    /// two algorithms; the later one then takes the next free id.
    fn open(volume: &Volume, known: &mut Vec<MaskAlgorithm>) -> Result<Option<Self>> {
        for letter in 'a'..='c' {
            let Some(index) = volume.stem.open_optional(&format!("{letter}a"))? else {
                break;
            };
            let offsets = index.word(28)?;
            let mut head = Cursor(index.get(32..offsets)?);
            if take_text(&mut head).as_deref() != Some(COLUMN_TITLE) {
                continue;
            }
            let algorithms =
                Self::algorithms(head).ok_or_else(|| index.damaged("a malformed head"))?;
            if index.word(12)? != volume.head.count as usize {
                return Err(index.damaged("it was built for other sequences"));
            }
            let mut ids = HashMap::new();
            for mut algorithm in algorithms {
                let own = algorithm.id;
                if let Some(same) = known.iter().find(|it| it.to_text() == algorithm.to_text()) {
                    ids.entry(same.id).or_insert(own);
                    continue;
                }
                while known.iter().any(|other| other.id == algorithm.id) {
                    algorithm.id = algorithm.id.wrapping_add(1);
                }
                ids.insert(algorithm.id, own);
                known.push(algorithm);
            }
            let data = volume.stem.open(&format!("{letter}b"))?;
            return Ok(Some(Self {
                index,
                data,
                offsets,
                ids,
            }));
        }
        Ok(None)
    }

    fn algorithms(mut head: Cursor) -> Option<Vec<MaskAlgorithm>> {
        let _date = take_text(&mut head)?;
        (0..take_number(&mut head)?)
            .map(|_| MaskAlgorithm::parse(&take_text(&mut head)?, &take_text(&mut head)?))
            .collect()
    }

    pub fn ranges(&self, oid: usize, algorithm: u32, length: usize) -> Result<Vec<Range<usize>>> {
        let mut input = Cursor(self.data.get(self.index.span(self.offsets + 4 * oid)?)?);
        let own = self.ids.get(&algorithm).copied();
        let mut read = || {
            let mut ranges = Vec::new();
            for _ in 0..input.big_u32().unwrap_or(0) {
                let (id, count) = (input.big_u32()?, input.big_u32()? as usize);
                let mut pairs = Cursor(input.take(8 * count)?);
                while let (Some(start), true) = (pairs.big_u32(), Some(id) == own) {
                    ranges.push(start as usize..length.min(pairs.big_u32()? as usize));
                }
            }
            Some(merged(ranges))
        };
        read().ok_or_else(|| self.data.damaged("a list of masks is cut short"))
    }
}

/// The ranges in order, without empty ones or overlaps.
pub(crate) fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    ranges
}

/// The masks of all volumes.
pub struct Masks {
    pub algorithms: Vec<MaskAlgorithm>,
    pub columns: Vec<Option<Column>>,
}

impl Masks {
    pub fn open(volumes: &[Volume]) -> Result<Self> {
        let mut algorithms = Vec::new();
        let columns = volumes
            .iter()
            .map(|volume| Column::open(volume, &mut algorithms));
        let columns = columns.collect::<Result<_>>()?;
        algorithms.sort_by_key(|algorithm| algorithm.id);
        Ok(Self {
            algorithms,
            columns,
        })
    }
}

/// The ranges of one sequence under each algorithm's id.
pub type SequenceMasks = Vec<(u32, Vec<Range<usize>>)>;

/// A sequence's entry in the two data files: one with big-endian ranges, one with little-endian.
pub fn column_entry(masks: &SequenceMasks) -> [Vec<u8>; 2] {
    let masks: Vec<_> = masks
        .iter()
        .filter(|(_, ranges)| !ranges.is_empty())
        .collect();
    [u32::to_be_bytes, u32::to_le_bytes].map(|bytes_of| {
        let mut entry = Vec::new();
        if !masks.is_empty() {
            entry.extend((masks.len() as u32).to_be_bytes());
        }
        for (id, ranges) in &masks {
            entry.extend([*id, ranges.len() as u32].map(u32::to_be_bytes).concat());
            let ends = ranges.iter().flat_map(|range| [range.start, range.end]);
            entry.extend(ends.flat_map(|end| bytes_of(end as u32)));
        }
        entry
    })
}

/// The index of a column whose entries start, and finally end, at `offsets`.
pub fn column_index(algorithms: &[MaskAlgorithm], offsets: &[u32]) -> Vec<u8> {
    let mut index = vec![0; 32];
    put_text(&mut index, COLUMN_TITLE);
    put_text(&mut index, &crate::date::numeric_now());
    let algorithms_start = index.len() as u32;
    put_number(&mut index, algorithms.len());
    for algorithm in algorithms {
        put_text(&mut index, &algorithm.id.to_string());
        put_text(&mut index, &algorithm.to_text());
    }
    index.resize((index.len() + 1).next_multiple_of(8) - 1, b'#');
    index.push(0);
    let (count, size) = (offsets.len() as u32 - 1, offsets[offsets.len() - 1]);
    let offsets_start = index.len() as u32;
    let head = [1, 1, 4, count, 0, size, algorithms_start, offsets_start];
    index[..32].copy_from_slice(head.map(u32::to_be_bytes).as_flattened());
    index.extend(offsets.iter().flat_map(|offset| offset.to_be_bytes()));
    index
}
