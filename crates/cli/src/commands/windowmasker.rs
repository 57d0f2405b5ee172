//! `karlin windowmasker`: counts a genome's units, converts the counts, or masks by them.

use super::mask::Common;
use crate::command::{Call, Command, Refusal, Run};
use crate::flags::choice;
use clap::{ArgGroup, value_parser};
use karlin::mask::window::{Counting, CountsFormat, Scoring, Thresholds};
use karlin::mask::{
    CountRequest, CountsFile, IdFilter, Limits, Masker, Repeats, Request, Sequences,
};
use karlin::settings::values;
use karlin::{Input, Result};
use karlin_db::lists::each_line;
use std::path::PathBuf;

pub const COMMAND: Command = Command::new::<Flags>("windowmasker", "Find the repeats of a genome")
    .blast_title("Window based sequence masker, version")
    .examples(&[
        "-mk_counts -in genome.fa -out genome.counts",
        "-ustat genome.counts -in genome.fa -dust true -outfmt fasta -out masked.fa",
        "-convert -in genome.counts -sformat obinary -out genome.obinary",
    ])
    .refusing(&[Refusal {
        flags: &["text_match"],
        advice: "ids are always matched as text; leave it out",
    }]);

const NOT_COUNTING: [&str; 2] = ["ustat", "convert"];
const NOT_MASKING: [&str; 2] = ["mk_counts", "convert"];

#[derive(clap::Args)]
#[command(rename_all = "snake_case")]
#[command(group = ArgGroup::new("stage").args(["mk_counts", "ustat", "convert"]).required(true))]
struct Flags {
    /// Count the units, or short words, of the genome in -in. Commas separate several files
    #[arg(long, conflicts_with = "outfmt")]
    mk_counts: bool,
    /// Mask the sequences in -in by this file of counts
    #[arg(long, value_name = "FILE")]
    ustat: Option<PathBuf>,
    /// Write the counts in -in in another format
    #[arg(long, conflicts_with_all = ["outfmt", "infmt", "parse_seqids", "force_molecule"])]
    convert: bool,
    #[command(flatten)]
    common: Common,
    /// Read only the sequences whose ids are in this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["convert", "exclude_ids"])]
    ids: Option<PathBuf>,
    /// Leave out the sequences whose ids are in this file
    #[arg(long, value_name = "FILE", conflicts_with = "convert")]
    exclude_ids: Option<PathBuf>,

    /// Whether -in lists the files to count, one on each line. Default: false
    #[arg(long, value_name = "BOOLEAN", value_parser = values::boolean, conflicts_with_all = NOT_COUNTING)]
    fa_list: Option<bool>,
    /// Whether to warn of sequences of 10,000 bases or more that come twice. Default: false
    #[arg(long, value_name = "BOOLEAN", value_parser = values::boolean, conflicts_with_all = NOT_COUNTING)]
    checkdup: Option<bool>,
    /// The bases in a unit, from 1 to 16. Default: what suits the size of the genome
    #[arg(long, value_name = "N", conflicts_with_all = NOT_COUNTING)]
    unit: Option<usize>,
    /// Choose the unit for a genome of this many bases
    #[arg(long, value_name = "N", conflicts_with_all = ["ustat", "convert", "unit"])]
    genome_size: Option<u64>,
    /// The most memory for counters. Default: 1536
    #[arg(long, value_name = "MB", value_parser = value_parser!(u32).range(1..), conflicts_with_all = NOT_COUNTING)]
    mem: Option<u32>,
    /// The format of the counts. BLAST+'s blastn needs obinary. Default: ascii
    #[arg(long, value_name = "FORMAT", value_parser = choice(&CountsFormat::ALL), conflicts_with = "ustat")]
    sformat: Option<CountsFormat>,
    /// The largest size of the hash table in oascii and obinary. Default: 512
    #[arg(long, value_name = "MB", conflicts_with = "ustat")]
    smem: Option<u32>,
    /// A note to store with the counts
    #[arg(long, value_name = "TEXT", conflicts_with = "ustat")]
    meta: Option<String>,

    /// Rarer units are not stored, and get the score of -set_t_low
    #[arg(long, value_name = "COUNT", value_parser = value_parser!(u32).range(1..), conflicts_with = "convert")]
    t_low: Option<u32>,
    /// Windows with this mean score join the masks on either side of them
    #[arg(long, value_name = "COUNT", conflicts_with_all = NOT_MASKING)]
    t_extend: Option<u32>,
    /// Windows with this mean score are masked
    #[arg(long, value_name = "COUNT", value_parser = value_parser!(u32).range(1..), conflicts_with_all = NOT_MASKING)]
    t_thres: Option<u32>,
    /// Higher counts are stored as this, and get the score of -set_t_high
    #[arg(long, value_name = "COUNT", value_parser = value_parser!(u32).range(1..), conflicts_with = "convert")]
    t_high: Option<u32>,
    /// -t_low as a percentile of the units. Default: 90, or as stored
    #[arg(long, value_name = "PERCENT", value_parser = Limits::percentile, conflicts_with = "convert")]
    t_low_pct: Option<f64>,
    /// -t_extend as a percentile. Default: 99, or as stored
    #[arg(long, value_name = "PERCENT", value_parser = Limits::percentile, conflicts_with = "convert")]
    t_extend_pct: Option<f64>,
    /// -t_thres as a percentile. Default: 99.5, or as stored
    #[arg(long, value_name = "PERCENT", value_parser = Limits::percentile, conflicts_with = "convert")]
    t_thres_pct: Option<f64>,
    /// -t_high as a percentile. Default: 99.8, or as stored
    #[arg(long, value_name = "PERCENT", value_parser = Limits::percentile, conflicts_with = "convert")]
    t_high_pct: Option<f64>,

    /// The bases in a window, up to 255. Default: four more than in a unit
    #[arg(long, value_name = "N", conflicts_with_all = NOT_MASKING)]
    window: Option<usize>,
    /// The score of a unit that is rarer than -t_low. Default: half of that
    #[arg(long, value_name = "SCORE", value_parser = value_parser!(u32).range(1..), conflicts_with_all = NOT_MASKING)]
    set_t_low: Option<u32>,
    /// The score of a unit that is more frequent than -t_high. Default: that
    #[arg(long, value_name = "SCORE", value_parser = value_parser!(u32).range(1..), conflicts_with_all = NOT_MASKING)]
    set_t_high: Option<u32>,
    /// Whether to mask what DUST finds too. Default: false
    #[arg(long, value_name = "BOOLEAN", value_parser = values::boolean, conflicts_with_all = NOT_MASKING)]
    dust: Option<bool>,
    /// With -dust true, the -level of dustmasker. Default: 20
    #[arg(long, value_name = "N", conflicts_with_all = NOT_MASKING)]
    dust_level: Option<usize>,
}

fn bytes(megabytes: u32) -> u64 {
    u64::from(megabytes) << 20
}

impl Run for Flags {
    fn run(self, call: &Call) -> Result<()> {
        let (common, watch) = (&self.common, &call.watch);
        common.threads.install(call, || match &self.ustat {
            Some(counts) => self
                .masking(counts.clone())?
                .write(common.outfmt, &common.out, watch),
            None if self.convert => self.counts_file()?.convert_from(&common.input),
            None => self.counting()?.write(&self.counts_file()?, watch),
        })
    }
}

impl Flags {
    fn sequences(&self) -> Sequences {
        let excludes = self.exclude_ids.is_some();
        let list = self.ids.clone().or(self.exclude_ids.clone());
        Sequences {
            ids: list.map(|file| IdFilter { file, excludes }),
            ..self.common.sequences()
        }
    }

    fn counts_file(&self) -> Result<CountsFile> {
        let (path, format) = (self.common.out.clone(), self.sformat.unwrap_or_default());
        CountsFile::new(path, format, self.smem.map(bytes), self.meta.clone())
    }

    fn limits(&self) -> Limits {
        Limits {
            counts: Thresholds {
                low: self.t_low,
                extend: self.t_extend,
                mask: self.t_thres,
                high: self.t_high,
            },
            percentiles: Thresholds {
                low: self.t_low_pct,
                extend: self.t_extend_pct,
                mask: self.t_thres_pct,
                high: self.t_high_pct,
            },
        }
    }

    fn counting(&self) -> Result<CountRequest> {
        let (input, mut sequences) = (&self.common.input, self.sequences());
        let list = (self.fa_list == Some(true)).then(|| input.clone());
        if list.is_some() {
            let mut files = Vec::new();
            each_line(input, |line| {
                files.push(line.into());
                Ok(())
            })?;
            sequences.input = Input::Several(files);
        } else if let Some(names) = input.to_str().filter(|_| !input.exists()) {
            sequences.input = Input::Several(names.split(',').map(Input::from).collect());
        }
        let usual = self.limits().counting()?;
        let counting = Counting {
            unit: self.unit,
            genome_size: self.genome_size.filter(|&size| size > 0),
            memory: self.mem.map_or(usual.memory, bytes),
            ..usual
        };
        Ok(CountRequest {
            sequences,
            list,
            counting,
            checks_duplicates: self.checkdup == Some(true),
        })
    }

    fn masking(&self, counts: PathBuf) -> Result<Request> {
        let scoring = Scoring {
            window: self.window,
            thresholds: self.limits().for_masking()?,
            rare_score: self.set_t_low,
            frequent_score: self.set_t_high,
        };
        let dust = Repeats::dust_of(self.dust == Some(true), self.dust_level)?;
        Ok(Request {
            masker: Masker::Window(Repeats {
                counts,
                scoring,
                dust,
            }),
            sequences: self.sequences(),
        })
    }
}
