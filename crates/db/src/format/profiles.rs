//! The four files that make a volume of proteins a volume of profiles, for RPS-BLAST.
//!
//! Each profile has a row for each letter of its protein, and a closing row. The rows of a volume
//! are numbered through. All binary numbers are 32 bits, little-endian.
//!
//! | file | holds |
//! |---|---|
//! | `.aux` | as text: the matrix, the gap costs and the scale; then each profile's length and K |
//! | `.rps` | a magic number, the count of profiles, the first row of each, and the rows of scores |
//! | `.freq` | the same with frequencies, which old databases lack |
//! | `.loo` | for each word of three letters, the rows in which it ends as a word hit |
//!
//! A volume for `deltablast` also has [its counts](super::counts). One for COBALT has `.blocks`, a
//! table of each profile's conserved blocks, which only that program reads.

use crate::format::counts::{CountFiles, Counts};
use crate::format::file::{DataFile, bisect};
use crate::format::volume::Volume;
use karlin_core::Result;
use karlin_core::alphabet::protein::LETTERS;
use karlin_core::scoring::{GapCosts, Matrix};
use std::fmt;
use std::ops::Range;
use std::str::FromStr;

/// The extensions, which have no letter for the molecule.
pub const KINDS: [&str; 7] = ["aux", "rps", "freq", "loo", "wcounts", "obsr", "blocks"];
/// The letters of a word.
pub const WORD: usize = 3;
/// The first number of the binary files. That of databases from before the letters O and J is one less.
pub const MAGIC: u32 = 0x1e17;
/// A stored frequency of 1.
pub const CERTAIN: f64 = 1e9;
pub const SOUND_K: Range<f64> = 1e-9..1e3;

/// `.loo` has a head, a cell for each word, a spare cell, and then the rest of the long lists.
pub const LOOKUP_HEAD: usize = 40;
pub const WORDS: usize = 1 << (5 * WORD);
pub const CELL: usize = 16;
/// A cell holds a count and up to this many rows; or else the first row, and where the others are.
pub const ROWS_IN_CELL: usize = 3;

pub fn word_number(word: &[u8]) -> usize {
    let append = |number: usize, &letter: &u8| number << 5 | usize::from(letter & 31);
    word.iter().fold(0, append)
}

/// What all the profiles of a database share.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProfileScheme {
    /// The name of the matrix whose units and statistics the profiles have.
    pub matrix: String,
    pub gaps: GapCosts,
    /// How many stored points make one of the matrix.
    pub scale: i32,
}

impl ProfileScheme {
    /// Says what keeps it from being searched with. Scaled scores and costs must fit 16 bits.
    pub fn check(&self) -> Result<(), String> {
        let GapCosts { open, extend } = self.gaps;
        let first_letter = (i64::from(open) + i64::from(extend)) * i64::from(self.scale);
        if Matrix::builtin(&self.matrix).is_none() {
            Err(format!("there is no matrix {:.20}", self.matrix))
        } else if !(1..=1000).contains(&self.scale) {
            Err(format!("the scale {} is not from 1 to 1000", self.scale))
        } else if open < 0 || extend < 1 || first_letter > i16::MAX.into() {
            Err(format!("the gap costs {open}/{extend} are out of range"))
        } else {
            Ok(())
        }
    }
}

impl fmt::Display for ProfileScheme {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (matrix, GapCosts { open, extend }, scale) = (&self.matrix, self.gaps, self.scale);
        write!(out, "{matrix}, gap costs {open}/{extend} and scale {scale}")
    }
}

/// The rows of one profile, in place.
#[derive(Clone, Copy)]
pub struct StoredRows<'a> {
    /// With the closing row, so that a kernel may read past the end of any other.
    pub numbers: &'a [[u8; 4]],
    /// The numbers in a row: one for each letter.
    pub width: usize,
}

impl StoredRows<'_> {
    pub fn length(&self) -> usize {
        self.numbers.len() / self.width - 1
    }

    /// None for a letter that the database does not know.
    #[inline]
    pub fn get(&self, position: usize, letter: u8) -> Option<i32> {
        let letter = usize::from(letter);
        (letter < self.width)
            .then(|| i32::from_le_bytes(self.numbers[position * self.width + letter]))
    }
}

pub fn number(file: &DataFile, at: usize) -> Result<usize> {
    Ok(u32::from_le_bytes(file.array(at)?) as usize)
}

/// The letters of the alphabet that a binary file was made for.
pub fn alphabet(file: &DataFile) -> Result<usize> {
    if file.size() < 8 {
        return Err(file.damaged("it is cut short"));
    }
    match MAGIC.wrapping_sub(number(file, 0)? as u32) {
        0 => Ok(LETTERS.len()),
        1 => Ok(LETTERS.len() - 2),
        _ => Err(file.damaged("it does not start as a file of profiles does")),
    }
}

/// A `.rps`, `.freq` or `.wcounts` file.
pub struct RowFile {
    file: DataFile,
    width: usize,
    /// Where its rows start.
    start: usize,
}

impl RowFile {
    pub fn new(file: DataFile, firsts: &[usize]) -> Result<Self> {
        let (width, start) = (alphabet(&file)?, 8 + 4 * firsts.len());
        let (size, expected) = (file.size(), start + 4 * width * firsts[firsts.len() - 1]);
        if size != expected {
            return Err(file.damaged(format!("{size} bytes, where its profiles take {expected}")));
        }
        let stated = file.get(8..start)?.as_chunks().0.iter();
        if !(stated.map(|first| u32::from_le_bytes(*first) as usize)).eq(firsts.iter().copied()) {
            return Err(file.damaged("its profiles are not those of the sequences"));
        }
        Ok(Self { file, width, start })
    }

    fn bytes(&self, rows: Range<usize>) -> Range<usize> {
        self.start + 4 * self.width * rows.start..self.start + 4 * self.width * rows.end
    }

    pub fn rows(&self, rows: Range<usize>) -> Result<StoredRows<'_>> {
        Ok(StoredRows {
            numbers: self.file.get(self.bytes(rows))?.as_chunks().0,
            width: self.width,
        })
    }
}

/// The scheme, and the length and the K of each profile.
fn parse_aux(text: &str, count: usize) -> Option<(ProfileScheme, Vec<(usize, f64)>)> {
    fn next<'a, T: FromStr>(words: &mut impl Iterator<Item = &'a str>) -> Option<T> {
        words.next()?.parse().ok()
    }
    let words = &mut text.split_ascii_whitespace();
    let (matrix, open, extend) = (words.next()?.to_uppercase(), next(words)?, next(words)?);
    // Four numbers that nothing uses come before the scale.
    let scale = next::<f64>(&mut words.by_ref().skip(4))? as i32;
    let profile = |_| next(words).zip(next(words).filter(|k| SOUND_K.contains(k)));
    let profiles = (0..count).map(profile).collect::<Option<_>>()?;
    let scheme = ProfileScheme {
        matrix,
        gaps: GapCosts { open, extend },
        scale,
    };
    // A file that is cut within its last number has no end to that line.
    (words.next().is_none() && text.ends_with(char::is_whitespace)).then_some((scheme, profiles))
}

pub struct ProfileVolume {
    pub scheme: ProfileScheme,
    /// Each profile's K, with gaps.
    pub k: Vec<f64>,
    /// The first row of each profile, then the number of rows.
    firsts: Vec<usize>,
    scores: RowFile,
    /// Only a search that needs these or the counts fails for their fault.
    pub frequencies: Result<RowFile>,
    /// Whether it was built without frequencies.
    pub lacks_frequencies: bool,
    pub counts: Result<Option<CountFiles>>,
    lookup: DataFile,
    /// Where the cells start in `lookup`.
    cells: usize,
}

impl ProfileVolume {
    pub fn open(volume: &Volume) -> Result<Self> {
        let (stem, aux) = (&volume.stem, volume.stem.open("aux")?);
        let count = volume.head.count as usize;
        let parsed = str::from_utf8(aux.all()?)
            .ok()
            .and_then(|text| parse_aux(text, count));
        let (scheme, profiles) =
            parsed.ok_or_else(|| aux.damaged(format!("it does not list {count} profiles")))?;
        scheme.check().map_err(|cause| aux.damaged(cause))?;
        let mut firsts = vec![0];
        for (oid, &(length, _)) in profiles.iter().enumerate() {
            if length != volume.length(oid)? {
                return Err(aux.damaged("its profiles are not those of the sequences"));
            }
            firsts.push(firsts[oid] + length + 1);
        }
        let lookup = stem.open("loo")?;
        alphabet(&lookup)?;
        let (cells, end) = (number(&lookup, 32)?, number(&lookup, 36)?);
        if lookup.size() < end.max(cells + CELL * (WORDS + 1)) {
            return Err(lookup.damaged("it is cut short"));
        }
        Ok(Self {
            scheme,
            k: profiles.iter().map(|profile| profile.1).collect(),
            scores: RowFile::new(stem.open("rps")?, &firsts)?,
            frequencies: (stem.open("freq")).and_then(|file| RowFile::new(file, &firsts)),
            lacks_frequencies: matches!(stem.open_optional("freq"), Ok(None)),
            counts: CountFiles::open(stem, &firsts),
            firsts,
            lookup,
            cells,
        })
    }

    pub fn longest(&self) -> usize {
        let lengths = self.firsts.windows(2).map(|pair| pair[1] - pair[0] - 1);
        lengths.max().unwrap_or(0)
    }

    pub fn scores(&self, oid: usize) -> Result<StoredRows<'_>> {
        self.scores.rows(self.firsts[oid]..self.firsts[oid + 1])
    }

    pub fn frequencies(&self, oid: usize) -> Result<StoredRows<'_>> {
        let file = self.frequencies.as_ref().map_err(Clone::clone)?;
        file.rows(self.firsts[oid]..self.firsts[oid + 1])
    }

    /// Nothing if it was built without counts.
    pub fn counts(&self, oid: usize) -> Result<Option<Vec<Counts>>> {
        let files = self.counts.as_ref().map_err(Clone::clone)?.as_ref();
        let rows = self.firsts[oid]..self.firsts[oid + 1];
        files.map(|files| files.read(oid, rows)).transpose()
    }

    /// The file of scores, and where it holds these profiles.
    pub fn stored_scores(&self, oids: Range<usize>) -> (&DataFile, Range<usize>) {
        let rows = self.firsts[oids.start]..self.firsts[oids.end];
        (&self.scores.file, self.scores.bytes(rows))
    }

    /// Whether a word is a hit where it starts at this position of a profile.
    pub fn lists(&self, oid: usize, position: usize, word: &[u8]) -> Result<bool> {
        let cell = self.cells + CELL * word_number(word);
        let (count, second) = (number(&self.lookup, cell)?, number(&self.lookup, cell + 8)?);
        let listed = |index: usize| match index {
            1.. if count > ROWS_IN_CELL => {
                let others = self.cells + CELL * (WORDS + 1) + second;
                number(&self.lookup, others + 4 * (index - 1))
            }
            _ => number(&self.lookup, cell + 4 * (index + 1)),
        };
        let row = self.firsts[oid] + position + WORD - 1;
        let index = bisect(count, |index| Ok(listed(index)? < row))?;
        Ok(index < count && listed(index)? == row)
    }
}
