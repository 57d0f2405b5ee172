//! `karlin dustmasker`, `karlin segmasker` and `karlin convert2blastmask`.

use crate::command::{Call, Command, Run};
use crate::flags::{Threads, choice};
use karlin::mask::{Conversion, Dust, Format, Masker, Request, Seg, Sequences};
use karlin::{Error, Result};
use std::path::PathBuf;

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

pub const CONVERTER: Command = Command::new::<ConverterFlags>(
    "convert2blastmask",
    "Turn lower case or intervals into masks for makeblastdb",
)
.blast_title("Mask converter, version")
.examples(&["-in genome.fa -parse_seqids -masking_algorithm repeat -masking_options RepeatMasker -out genome.asn"]);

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
pub(super) struct Common {
    /// The sequences; - is standard input
    #[arg(long = "in", value_name = "FILE", default_value = "-")]
    pub input: PathBuf,
    /// Whether -in is a file of sequences or a database
    #[arg(long, value_name = "FORMAT", default_value = "fasta", value_parser = ["fasta", "blastdb"])]
    infmt: String,
    /// Where to write; - is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    pub out: PathBuf,
    /// Intervals count from 0 and include their end. makeblastdb -mask_data reads maskinfo_*
    #[arg(long, value_name = "FORMAT", default_value = "interval", value_parser = choice(&Format::ALL))]
    pub outfmt: Format,
    /// Read the first word of each title as ids, as makeblastdb -parse_seqids does
    #[arg(long)]
    parse_seqids: bool,
    /// Read the input even if it looks like the other kind of molecule
    #[arg(long)]
    force_molecule: bool,
    #[command(flatten)]
    pub threads: Threads,
}

#[derive(clap::Args)]
#[command(rename_all = "snake_case")]
struct ConverterFlags {
    /// Sequences whose masks are in lower case, or a masker's -outfmt interval; - is standard input
    #[arg(long = "in", value_name = "FILE", default_value = "-")]
    input: PathBuf,
    /// Where to write; - is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    out: PathBuf,
    /// makeblastdb -mask_data reads maskinfo_*. Intervals have no titles here
    #[arg(long, value_name = "FORMAT", default_value = "maskinfo_asn1_text", value_parser = choice(Conversion::FORMATS))]
    outfmt: Format,
    /// Read the first word of each title as ids, as makeblastdb -parse_seqids does
    #[arg(long)]
    parse_seqids: bool,
    /// What made the masks: dust, seg, windowmasker or repeat. Any other name stands for other
    #[arg(long, value_name = "NAME")]
    masking_algorithm: String,
    /// Its parameters, in any words
    #[arg(long, value_name = "TEXT")]
    masking_options: String,
}

impl Run for ConverterFlags {
    fn run(self, call: &Call) -> Result<()> {
        let conversion = Conversion {
            input: self.input,
            parse_seqids: self.parse_seqids,
            algorithm: self.masking_algorithm,
            options: self.masking_options,
        };
        conversion.write(self.outfmt, &self.out, &call.watch)
    }
}

impl Run for DustFlags {
    fn run(mut self, call: &Call) -> Result<()> {
        match &mut self.common.outfmt {
            Format::Fasta { hard } => *hard = self.hard_masking,
            _ if self.hard_masking => {
                return Err(Error::input("-hard_masking needs -outfmt fasta"));
            }
            _ => {}
        }
        let dust = Dust {
            level: self.level,
            window: self.window,
            linker: self.linker,
        };
        self.common.mask(Masker::Dust(dust), call)
    }
}

impl Run for SegFlags {
    fn run(self, call: &Call) -> Result<()> {
        let seg = Seg {
            window: self.window,
            trigger: self.locut,
            extension: self.hicut,
        };
        self.common.mask(Masker::Seg(seg), call)
    }
}

impl Common {
    pub fn sequences(&self) -> Sequences {
        Sequences {
            input: (&self.input).into(),
            is_database: self.infmt == "blastdb",
            parse_seqids: self.parse_seqids,
            force_molecule: self.force_molecule,
            ids: None,
        }
    }

    fn mask(self, masker: Masker, call: &Call) -> Result<()> {
        let sequences = self.sequences();
        let request = Request { masker, sequences };
        let write = || request.write(self.outfmt, &self.out, &call.watch);
        self.threads.install(call, write)
    }
}
