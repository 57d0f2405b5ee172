//! Turns masks that another program made into a file for `makeblastdb -mask_data`.

use super::Format;
use super::sequences::{defline_of, id_of, numbered};
use crate::input::Unread;
use crate::output::{create, write_all};
use crate::watch::Watch;
use karlin_core::input::{LONGEST_LINE, LONGEST_SEQUENCE, Source, display_name, open_text};
use karlin_core::{Error, Result};
use karlin_db::{Asn1, MaskInfo};
use std::io::{self, BufRead, Cursor, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

/// What `convert2blastmask` does.
#[derive(Clone, Debug)]
pub struct Conversion {
    /// Sequences whose masks are in lower case, or a masker's intervals. `-` is standard input.
    pub input: PathBuf,
    pub parse_seqids: bool,
    /// `dust`, `seg`, `windowmasker` or `repeat`. Any other name stands for `other`.
    pub algorithm: String,
    /// The masker's parameters, in any words.
    pub options: String,
}

/// Takes the title and the masks of each sequence.
type Sink<'a> = &'a mut dyn FnMut(String, Vec<Range<usize>>);

impl Conversion {
    /// The formats that can be written.
    pub const FORMATS: &[(&str, Format)] = &[
        ("maskinfo_asn1_text", Format::MaskInfo(Asn1::Text)),
        ("maskinfo_asn1_bin", Format::MaskInfo(Asn1::Binary)),
        ("interval", Format::Interval),
    ];

    pub fn run(&self, watch: &Watch) -> Result<MaskInfo> {
        let (name, mut text) = (display_name(&self.input), open_text(&self.input)?);
        let (mut masks, mut count) = (Vec::new(), 0);
        let sink: Sink = &mut |title, ranges| {
            count += 1;
            if !ranges.is_empty() {
                let defline = defline_of(title, self.parse_seqids);
                masks.push((id_of(&defline, numbered(count)), ranges));
            }
        };
        let (head, has_intervals) =
            read_head(&mut text).map_err(|cause| unreadable(&name, cause))?;
        let text = Cursor::new(head).chain(text);
        if has_intervals {
            read_intervals(&name, text, sink)?;
        } else {
            let unread = Unread::from(Source::new(&name, text)?);
            let molecule = unread.molecule();
            for record in unread.read(molecule, true, watch)?.keeping_hyphens() {
                record.map(|record| sink(record.title, record.lower_case))?;
            }
        }
        if masks.is_empty() {
            watch.warn(format_args!("{name} has no lower case and no intervals"));
        }
        Ok(MaskInfo {
            program: MaskInfo::program_named(&self.algorithm),
            options: self.options.clone(),
            masks,
        })
    }

    /// Writes one of [`Self::FORMATS`] to `out`, or to standard output for `-`.
    pub fn write(&self, format: Format, out: &Path, watch: &Watch) -> Result<()> {
        let output = create(out, &[&self.input])?;
        match format {
            Format::MaskInfo(form) => write_all(output, &self.run(watch)?.encode(form)),
            Format::Interval => {
                let masks = self.run(watch)?.masks.into_iter().flat_map(|one| one.1);
                let lines = masks.map(|mask| format!("{} - {}\n", mask.start, mask.end - 1));
                write_all(output, &lines.collect::<String>())
            }
            _ => Err(Error::input("masks convert only to maskinfo or intervals")),
        }
    }
}

fn unreadable(name: &str, cause: io::Error) -> Error {
    Error::input(format!("cannot read {name}: {cause}"))
}

/// Reads up to the first line that is no title, and tells whether that is an interval.
fn read_head(text: &mut impl BufRead) -> io::Result<(Vec<u8>, bool)> {
    let mut head = Vec::new();
    loop {
        let start = head.len();
        let length = text
            .take(LONGEST_LINE as u64)
            .read_until(b'\n', &mut head)?;
        match head[start..].trim_ascii() {
            [] | [b'>', ..] if length > 0 => {}
            line => {
                let is_of_interval = |byte: &u8| b"0123456789- \t".contains(byte);
                let has_digits = line.first().is_none_or(u8::is_ascii_digit);
                let is_interval = has_digits && line.iter().all(is_of_interval);
                return Ok((head, is_interval));
            }
        }
    }
}

fn read_intervals(name: &str, text: impl BufRead, sink: Sink) -> Result<()> {
    let mut sequences = Vec::new();
    for (number, line) in (1..).zip(text.split(b'\n')) {
        let line = line.map_err(|cause| unreadable(name, cause))?;
        let line = String::from_utf8_lossy(line.trim_ascii());
        match (
            line.strip_prefix('>'),
            sequences.last_mut(),
            interval(&line),
        ) {
            _ if line.is_empty() => {}
            (Some(title), ..) => sequences.push((title.to_owned(), Vec::new())),
            (_, Some((_, masks)), Some(mask)) => masks.push(mask),
            _ => {
                let cause = "expected a title, or after one an interval such as 10 - 25";
                return Err(Error::at_line(name, number, cause));
            }
        }
    }
    (sequences.into_iter()).for_each(|(title, masks)| sink(title, masks));
    Ok(())
}

fn interval(line: &str) -> Option<Range<usize>> {
    let (first, last) = line.split_once('-')?;
    let (first, last): (usize, usize) = (first.trim().parse().ok()?, last.trim().parse().ok()?);
    (first <= last && last < LONGEST_SEQUENCE).then(|| first..last + 1)
}
