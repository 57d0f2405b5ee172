//! Masks sequences: their low-complexity stretches, as `dustmasker` and `segmasker` do, or their
//! repeats, as `windowmasker` does.
//!
//! Sequences are read in batches and masked side by side on the current rayon pool.

mod convert;
mod counts;
mod sequences;

pub use convert::Conversion;
pub use counts::{CountRequest, CountsFile, Limits, Repeats};
pub use karlin_core::mask::{Dust, Seg, window};
pub use sequences::{IdFilter, Sequences};

use crate::output::{Output, create, write_error};
use crate::watch::Watch;
use karlin_core::mask::merged;
use karlin_core::{Molecule, Result};
use karlin_db::{Asn1, MaskInfo, SeqId};
use rayon::prelude::*;
use sequences::Opened;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

const BATCH_BYTES: usize = 1 << 22;
const LINE_WIDTH: usize = 60;

#[derive(Clone, Debug)]
pub enum Masker {
    Dust(Dust),
    Seg(Seg),
    Window(Repeats),
}

/// What to mask, and how.
#[derive(Clone, Debug)]
pub struct Request {
    pub masker: Masker,
    pub sequences: Sequences,
}

/// A sequence with its masks, which count from 0. Those of SEG may overlap.
#[derive(Clone, Debug)]
pub struct Masked {
    pub id: SeqId,
    pub header: String,
    pub residues: Vec<u8>,
    pub masks: Vec<Range<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Interval,
    /// Masked letters are in lower case, or with `hard` they are N or X.
    Fasta {
        hard: bool,
    },
    Acclist,
    MaskInfo(Asn1),
    SeqLoc(Asn1),
}

impl Format {
    /// The formats by the names that BLAST+ gives them.
    pub const ALL: [(&str, Self); 7] = [
        ("interval", Self::Interval),
        ("fasta", Self::Fasta { hard: false }),
        ("acclist", Self::Acclist),
        ("maskinfo_asn1_bin", Self::MaskInfo(Asn1::Binary)),
        ("maskinfo_asn1_text", Self::MaskInfo(Asn1::Text)),
        ("seqloc_asn1_bin", Self::SeqLoc(Asn1::Binary)),
        ("seqloc_asn1_text", Self::SeqLoc(Asn1::Text)),
    ];
}

impl Masker {
    fn molecule(&self) -> Molecule {
        match self {
            Self::Dust(_) | Self::Window(_) => Molecule::Dna,
            Self::Seg(_) => Molecule::Protein,
        }
    }

    /// The letters of `codes`, with those in `masks` in lower case, or with `hard` as N or X.
    pub fn letters(&self, mut codes: Vec<u8>, masks: &[Range<usize>], hard: bool) -> Vec<u8> {
        let molecule = self.molecule();
        molecule.spell(&mut codes);
        for mask in masks {
            let stretch = &mut codes[mask.clone()];
            match hard {
                true => stretch.fill(molecule.letter(molecule.unknown())),
                false => stretch.make_ascii_lowercase(),
            }
        }
        codes
    }

    /// How a database names this algorithm and its parameters.
    fn info(&self) -> MaskInfo {
        let (program, options) = match self {
            Self::Dust(dust) => {
                let (window, level, linker) = (dust.window, dust.level, dust.linker);
                (
                    MaskInfo::DUST,
                    format!("window={window}; level={level}; linker={linker}"),
                )
            }
            Self::Seg(seg) => {
                let (window, locut, hicut) = (seg.window, seg.trigger, seg.extension);
                (
                    MaskInfo::SEG,
                    format!("window={window}; locut={locut}; hicut={hicut}"),
                )
            }
            Self::Window(_) => (MaskInfo::WINDOW_MASKER, String::new()),
        };
        let masks = Vec::new();
        MaskInfo {
            program,
            options,
            masks,
        }
    }

    /// Checks the parameters, and reads any counts.
    fn prepare(&self, watch: &Watch) -> Result<Finder> {
        Ok(match *self {
            Self::Dust(dust) => {
                dust.check()?;
                Box::new(move |residues| dust.mask_with_gaps(residues))
            }
            Self::Seg(seg) => {
                seg.check()?;
                Box::new(move |residues| seg.segments(residues))
            }
            Self::Window(ref repeats) => {
                let dust = repeats.dust;
                dust.as_ref().map_or(Ok(()), Dust::check)?;
                let masker = repeats.masker(watch)?;
                Box::new(move |residues| match dust {
                    Some(dust) => merged([masker.mask(residues), dust.mask(residues)].concat()),
                    None => masker.mask(residues),
                })
            }
        })
    }
}

impl Request {
    /// Hands each sequence to `sink`, in the order of the input.
    pub fn run(&self, watch: &Watch, mut sink: impl FnMut(Masked) -> Result<()>) -> Result<()> {
        let (find, opened) = self.open(watch)?;
        mask_all(opened, find, watch, &mut sink)
    }

    /// Writes the masks to `out`, or to standard output for `-`.
    pub fn write(&self, format: Format, out: &Path, watch: &Watch) -> Result<()> {
        let (find, opened) = self.open(watch)?;
        let mut inputs = opened.files();
        if let Masker::Window(repeats) = &self.masker {
            inputs.push(repeats.counts.clone());
        }
        let (mut output, mut info) = (create(out, &inputs)?, self.masker.info());
        mask_all(opened, find, watch, &mut |one| {
            self.write_one(one, format, &mut output, &mut info)
                .map_err(write_error)
        })?;
        if let Format::MaskInfo(encoding) = format {
            output
                .write_all(&info.encode(encoding))
                .map_err(write_error)?;
        }
        output.finish()
    }

    /// Checks the masker first, so that a wrong parameter waits for no input.
    fn open(&self, watch: &Watch) -> Result<(Finder, Opened<'_>)> {
        let find = self.masker.prepare(watch)?;
        Ok((find, self.sequences.open(self.masker.molecule())?))
    }

    /// The `maskinfo` formats only gather their masks here, in `info`.
    fn write_one(
        &self,
        one: Masked,
        format: Format,
        out: &mut Output,
        info: &mut MaskInfo,
    ) -> io::Result<()> {
        let (header, masks) = (one.header, one.masks);
        let mut ends = masks.iter().map(|mask| (mask.start, mask.end - 1));
        match format {
            Format::Interval => {
                writeln!(out, ">{header}")?;
                ends.try_for_each(|(first, last)| writeln!(out, "{first} - {last}"))
            }
            Format::Fasta { hard } => {
                writeln!(out, ">{header}")?;
                let letters = self.masker.letters(one.residues, &masks, hard);
                let mut lines = letters.chunks(LINE_WIDTH);
                lines.try_for_each(|line| out.write_all(line).and_then(|()| out.write_all(b"\n")))
            }
            Format::Acclist => {
                let header = header.replace('\t', " ");
                ends.try_for_each(|(first, last)| writeln!(out, ">{header}\t{first}\t{last}"))
            }
            _ if masks.is_empty() => Ok(()),
            Format::SeqLoc(encoding) => {
                out.write_all(&MaskInfo::encode_location(&(one.id, masks), encoding))
            }
            Format::MaskInfo(_) => {
                info.masks.push((one.id, masks));
                Ok(())
            }
        }
    }
}

fn mask_all(opened: Opened, find: Finder, watch: &Watch, sink: Sink) -> Result<()> {
    let mut finish = |mut batch: Vec<Masked>| {
        (batch.par_iter_mut()).for_each(|one| one.masks = find(&one.residues));
        batch.into_iter().try_for_each(&mut *sink)
    };
    let (mut batch, mut bytes) = (Vec::new(), 0);
    opened.read(watch, &mut |one| {
        bytes += size_of::<Masked>() + one.header.len() + one.residues.len();
        batch.push(one);
        if bytes < BATCH_BYTES {
            return Ok(());
        }
        bytes = 0;
        finish(std::mem::take(&mut batch))
    })?;
    finish(batch)
}

type Finder = Box<dyn Fn(&[u8]) -> Vec<Range<usize>> + Sync>;
type Sink<'a> = &'a mut dyn FnMut(Masked) -> Result<()>;
