//! Finds the low-complexity stretches of sequences, as `dustmasker` and `segmasker` do.
//!
//! Sequences are read in batches and masked side by side on the current rayon pool.

use crate::input::Input;
use crate::output::{Output, create, write_error};
use crate::watch::Watch;
pub use karlin_core::mask::{Dust, Seg};
use karlin_core::{Error, Molecule, Record, Result};
use karlin_db::{Asn1, Database, Defline, MaskInfo, Ranking, SeqId};
use rayon::prelude::*;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

const BATCH_BYTES: usize = 1 << 22;
const LINE_WIDTH: usize = 60;

#[derive(Clone, Copy, Debug)]
pub enum Masker {
    Dust(Dust),
    Seg(Seg),
}

/// What to mask, and how.
#[derive(Clone, Debug)]
pub struct Request {
    pub masker: Masker,
    /// Sequences, `-` for standard input, or with `is_database` the name of a database.
    pub input: Input,
    pub is_database: bool,
    pub parse_seqids: bool,
    pub force_molecule: bool,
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
    fn molecule(self) -> Molecule {
        match self {
            Self::Dust(_) => Molecule::Dna,
            Self::Seg(_) => Molecule::Protein,
        }
    }

    /// The letters of `codes`, with those in `masks` in lower case, or with `hard` as N or X.
    pub fn letters(self, mut codes: Vec<u8>, masks: &[Range<usize>], hard: bool) -> Vec<u8> {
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
    fn info(self) -> MaskInfo {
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
        };
        let masks = Vec::new();
        MaskInfo {
            program,
            options,
            masks,
        }
    }
}

impl Request {
    /// Hands each sequence to `sink`, in the order of the input.
    pub fn run(&self, watch: &Watch, mut sink: impl FnMut(Masked) -> Result<()>) -> Result<()> {
        self.run_on(self.open_database()?, watch, &mut sink)
    }

    /// Writes the masks to `out`, or to standard output for `-`.
    pub fn write(&self, format: Format, out: &Path, watch: &Watch) -> Result<()> {
        let database = self.open_database()?;
        let inputs = database
            .as_ref()
            .map_or(self.input.files(), Database::files);
        let (mut output, mut info) = (create(out, &inputs)?, self.masker.info());
        self.run_on(database, watch, &mut |one| {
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
    fn open_database(&self) -> Result<Option<Database>> {
        match self.masker {
            Masker::Dust(dust) => dust.check()?,
            Masker::Seg(seg) => seg.check()?,
        }
        let open = || match self.input.path() {
            Some(name) => Database::open_built(&name.to_string_lossy(), self.masker.molecule()),
            None => Err(Error::input("-infmt blastdb takes the name of a database")),
        };
        self.is_database.then(open).transpose()
    }

    fn run_on(&self, database: Option<Database>, watch: &Watch, sink: Sink) -> Result<()> {
        if let Some(database) = database {
            let stored = |oid| {
                let defline = database.deflines(oid)?.into_iter().next();
                let residues = database.residues(oid, 0..database.length(oid)?)?;
                Ok(self.named(defline.unwrap_or_default(), SeqId::ordinal(oid), residues))
            };
            return self.mask_all(database.oids().map(stored), watch, sink);
        }
        let unread = self.input.clone().open("the input")?;
        let records = unread.read(self.masker.molecule(), self.force_molecule, watch)?;
        let mut records = records.keeping_hyphens();
        let mut count = 0_u64;
        let read = |record: Result<Record>| {
            let record = record?;
            let defline = match self.parse_seqids {
                true => Defline::parse(&record.title),
                false => Defline {
                    title: record.title,
                    ..Defline::default()
                },
            };
            count += 1;
            Ok(self.named(defline, SeqId::Local(count.to_string()), record.residues))
        };
        self.mask_all(records.by_ref().map(read), watch, sink)?;
        if count == 0 {
            watch.warn(format_args!("{} holds no sequences", records.name()));
        }
        Ok(())
    }

    fn named(&self, defline: Defline, fallback: SeqId, residues: Vec<u8>) -> Masked {
        let best = defline.best_id(Ranking::Stable);
        Masked {
            id: best.cloned().unwrap_or(fallback),
            header: match self.parse_seqids {
                true => format!("{} {}", SeqId::join(&defline.ids), defline.title),
                false => defline.title,
            },
            residues,
            masks: Vec::new(),
        }
    }

    fn mask_all(
        &self,
        mut sequences: impl Iterator<Item = Result<Masked>>,
        watch: &Watch,
        sink: Sink,
    ) -> Result<()> {
        loop {
            watch.progress().check()?;
            let (mut batch, mut bytes) = (Vec::new(), 0);
            while bytes < BATCH_BYTES
                && let Some(one) = sequences.next().transpose()?
            {
                bytes += size_of::<Masked>() + one.header.len() + one.residues.len();
                batch.push(one);
            }
            if batch.is_empty() {
                return Ok(());
            }
            batch.par_iter_mut().for_each(|one| {
                one.masks = match self.masker {
                    Masker::Dust(dust) => dust.mask_with_gaps(&one.residues),
                    Masker::Seg(seg) => seg.segments(&one.residues),
                }
            });
            batch.into_iter().try_for_each(&mut *sink)?;
        }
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

type Sink<'a> = &'a mut dyn FnMut(Masked) -> Result<()>;
