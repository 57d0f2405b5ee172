//! `karlin dustmasker` and `karlin segmasker`.

use crate::command::Run;
use crate::threads::Threads;
use crate::{Call, Command};
use karlin_core::input::Source;
use karlin_core::mask::{Dust, Seg};
use karlin_core::output::Output;
use karlin_core::{Error, Molecule, Record, Result};
use karlin_db::{Asn1, Database, Defline, MaskInfo, Ranking, SeqId};
use rayon::prelude::*;
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

pub const DUSTMASKER: Command =
    Command::new::<DustFlags>("dustmasker", "Find low-complexity stretches of DNA")
        .blast_title("Symmetric DUST masker, version")
        .examples(&[
            "-in genome.fa",
            "-in genome.fa -outfmt fasta -out masked.fa",
            "-in genome.fa -parse_seqids -outfmt maskinfo_asn1_bin -out genome.asnb",
        ]);

pub const SEGMASKER: Command =
    Command::new::<SegFlags>("segmasker", "Find low-complexity stretches of protein")
        .blast_title("SEG masker, version")
        .examples(&[
            "-in proteins.fa",
            "-in proteins.fa -outfmt fasta -out masked.fa",
        ]);

/// Sequences are read, and then masked side by side, in batches of about so many bytes.
const BATCH: usize = 1 << 22;
const LINE_WIDTH: usize = 60;

#[derive(clap::Args)]
#[command(rename_all = "snake_case")]
struct DustFlags {
    #[command(flatten)]
    common: Common,
    /// The longest stretch that is scored, from 8 to 64
    #[arg(long, value_name = "N", default_value_t = Dust::default().window)]
    window: usize,
    /// Ten times the score that a masked stretch must exceed, from 2 to 64
    #[arg(long, value_name = "N", default_value_t = Dust::default().level)]
    level: usize,
    /// Masks with fewer bases than this between them are joined, from 1 to 32
    #[arg(long, value_name = "N", default_value_t = Dust::default().linker)]
    linker: usize,
    /// With -outfmt fasta, write N for a masked base, not lower case
    #[arg(long)]
    hard_masking: bool,
}

#[derive(clap::Args)]
struct SegFlags {
    #[command(flatten)]
    common: Common,
    /// The letters in a window
    #[arg(long, value_name = "N", default_value_t = Seg::default().window)]
    window: usize,
    /// A window with at most this entropy starts a mask
    #[arg(long, value_name = "BITS", default_value_t = Seg::default().trigger)]
    locut: f64,
    /// A window with at most this entropy extends a mask
    #[arg(long, value_name = "BITS", default_value_t = Seg::default().extension)]
    hicut: f64,
}

#[derive(clap::Args)]
#[command(rename_all = "snake_case")]
struct Common {
    /// The sequences; - is standard input
    #[arg(long = "in", value_name = "FILE", default_value = "-")]
    input: PathBuf,
    /// Whether -in is a file of sequences or a database
    #[arg(long, value_name = "FORMAT", default_value = "fasta")]
    infmt: InputFormat,
    /// Where to write; - is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    out: PathBuf,
    /// Intervals count from 0 and include their end. makeblastdb -mask_data reads maskinfo_*
    #[arg(long, value_name = "FORMAT", default_value = "interval")]
    outfmt: Format,
    /// Read the first word of each title as ids, as makeblastdb -parse_seqids does
    #[arg(long)]
    parse_seqids: bool,
    /// Read the input even if it looks like the other kind of molecule
    #[arg(long)]
    force_molecule: bool,
    #[command(flatten)]
    threads: Threads,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum InputFormat {
    Fasta,
    Blastdb,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
#[value(rename_all = "snake_case")]
enum Format {
    Interval,
    Fasta,
    Acclist,
    MaskinfoAsn1Bin,
    MaskinfoAsn1Text,
    SeqlocAsn1Bin,
    SeqlocAsn1Text,
}

impl Run for DustFlags {
    fn run(self, call: &Call) -> Result<()> {
        let Self {
            common,
            window,
            level,
            linker,
            hard_masking,
        } = self;
        let dust = Dust {
            level,
            window,
            linker,
        };
        dust.check()?;
        if hard_masking && common.outfmt != Format::Fasta {
            return Err(Error::input("-hard_masking needs -outfmt fasta"));
        }
        let masker = Masker {
            molecule: Molecule::Dna,
            program: MaskInfo::DUST,
            options: format!("window={window}; level={level}; linker={linker}"),
            hard: hard_masking,
            find: &|residues| dust.mask_with_gaps(residues),
        };
        common.threads.install(call, || common.mask(&masker, call))
    }
}

impl Run for SegFlags {
    fn run(self, call: &Call) -> Result<()> {
        let Self {
            common,
            window,
            locut,
            hicut,
        } = self;
        let seg = Seg {
            window,
            trigger: locut,
            extension: hicut,
        };
        seg.check()?;
        let masker = Masker {
            molecule: Molecule::Protein,
            program: MaskInfo::SEG,
            options: format!("window={window}; locut={locut}; hicut={hicut}"),
            hard: false,
            find: &|residues| seg.segments(residues),
        };
        common.threads.install(call, || common.mask(&masker, call))
    }
}

type Masks = Vec<Range<usize>>;

/// All that the two commands differ in.
struct Masker<'a> {
    molecule: Molecule,
    program: u32,
    options: String,
    hard: bool,
    find: &'a (dyn Fn(&[u8]) -> Masks + Sync),
}

struct Sequence {
    id: SeqId,
    header: String,
    residues: Vec<u8>,
}

impl Common {
    fn mask(&self, masker: &Masker, call: &Call) -> Result<()> {
        let molecule = masker.molecule;
        if self.infmt == InputFormat::Blastdb {
            let database = Database::open_built(&self.input.to_string_lossy(), molecule)?;
            let stored = |oid| {
                let defline = database
                    .deflines(oid)?
                    .into_iter()
                    .next()
                    .unwrap_or_default();
                let residues = database.residues(oid, 0..database.length(oid)?)?;
                Ok(self.named(defline, SeqId::ordinal(oid), residues))
            };
            return self.write(masker, database.oids().map(stored), &database.files());
        }
        let mut source = Source::open(&self.input)?
            .read(molecule, self.force_molecule)?
            .keeping_hyphens();
        let empty = format!("{} holds no sequences", source.name());
        let mut reader = source.by_ref().peekable();
        if reader.peek().is_none() {
            call.warn(empty);
        }
        let read = |(record, number): (Result<Record>, u64)| {
            let Record {
                title, residues, ..
            } = record?;
            let defline = match self.parse_seqids {
                true => Defline::parse(&title),
                false => Defline {
                    title,
                    ..Defline::default()
                },
            };
            Ok(self.named(defline, SeqId::Local(number.to_string()), residues))
        };
        self.write(
            masker,
            reader.zip(1..).map(read),
            std::slice::from_ref(&self.input),
        )?;
        source
            .warning()
            .into_iter()
            .for_each(|line| call.warn(line));
        Ok(())
    }

    fn named(&self, defline: Defline, fallback: SeqId, residues: Vec<u8>) -> Sequence {
        let id = defline
            .best_id(Ranking::Stable)
            .cloned()
            .unwrap_or(fallback);
        let header = match self.parse_seqids {
            true => format!("{} {}", SeqId::join(&defline.ids), defline.title),
            false => defline.title,
        };
        Sequence {
            id,
            header,
            residues,
        }
    }

    fn write(
        &self,
        masker: &Masker,
        mut sequences: impl Iterator<Item = Result<Sequence>>,
        inputs: &[PathBuf],
    ) -> Result<()> {
        let inputs: Vec<&Path> = inputs.iter().map(PathBuf::as_path).collect();
        let mut writer = Writer {
            out: Output::create(&self.out, &inputs)?,
            format: self.outfmt,
            info: MaskInfo {
                program: masker.program,
                options: masker.options.clone(),
                masks: Vec::new(),
            },
        };
        let failed = |cause: io::Error| Error::output(cause.to_string());
        loop {
            let batch = next_batch(&mut sequences)?;
            if batch.is_empty() {
                writer.end().map_err(failed)?;
                return writer.out.finish();
            }
            let found: Vec<Masks> = batch
                .par_iter()
                .map(|one| (masker.find)(&one.residues))
                .collect();
            for (sequence, masks) in batch.into_iter().zip(found) {
                writer.add(masker, sequence, masks).map_err(failed)?;
            }
        }
    }
}

fn next_batch(sequences: &mut impl Iterator<Item = Result<Sequence>>) -> Result<Vec<Sequence>> {
    let (mut batch, mut bytes) = (Vec::new(), 0);
    while bytes < BATCH
        && let Some(sequence) = sequences.next().transpose()?
    {
        bytes += size_of::<Sequence>() + sequence.header.len() + sequence.residues.len();
        batch.push(sequence);
    }
    Ok(batch)
}

struct Writer {
    out: Output,
    format: Format,
    /// What the `maskinfo` formats write at the end.
    info: MaskInfo,
}

impl Writer {
    fn add(&mut self, masker: &Masker, sequence: Sequence, masks: Masks) -> io::Result<()> {
        let Sequence {
            id,
            header,
            residues,
        } = sequence;
        let out = &mut self.out;
        let mut ends = masks.iter().map(|mask| (mask.start, mask.end - 1));
        match self.format {
            Format::Interval => {
                writeln!(out, ">{header}")?;
                ends.try_for_each(|(first, last)| writeln!(out, "{first} - {last}"))
            }
            Format::Fasta => {
                writeln!(out, ">{header}")?;
                masked_letters(masker, residues, &masks)
                    .chunks(LINE_WIDTH)
                    .try_for_each(|line| {
                        out.write_all(line)?;
                        out.write_all(b"\n")
                    })
            }
            Format::Acclist => {
                let header = header.replace('\t', " ");
                ends.try_for_each(|(first, last)| writeln!(out, ">{header}\t{first}\t{last}"))
            }
            _ if masks.is_empty() => Ok(()),
            Format::SeqlocAsn1Bin => {
                out.write_all(&MaskInfo::encode_location(&(id, masks), Asn1::Binary))
            }
            Format::SeqlocAsn1Text => {
                out.write_all(&MaskInfo::encode_location(&(id, masks), Asn1::Text))
            }
            Format::MaskinfoAsn1Bin | Format::MaskinfoAsn1Text => {
                self.info.masks.push((id, masks));
                Ok(())
            }
        }
    }

    fn end(&mut self) -> io::Result<()> {
        match self.format {
            Format::MaskinfoAsn1Bin => self.out.write_all(&self.info.encode(Asn1::Binary)),
            Format::MaskinfoAsn1Text => self.out.write_all(&self.info.encode(Asn1::Text)),
            _ => Ok(()),
        }
    }
}

fn masked_letters(masker: &Masker, mut residues: Vec<u8>, masks: &Masks) -> Vec<u8> {
    let molecule = masker.molecule;
    residues
        .iter_mut()
        .for_each(|code| *code = molecule.letter(*code));
    for mask in masks {
        let stretch = &mut residues[mask.clone()];
        match masker.hard {
            true => stretch.fill(molecule.letter(molecule.unknown())),
            false => stretch.make_ascii_lowercase(),
        }
    }
    residues
}
