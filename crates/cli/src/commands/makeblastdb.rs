//! `makeblastdb`: builds a database from FASTA files or from other databases.

use super::log::Log;
use crate::command::{Refusal, Run};
use crate::flags::values;
use crate::progress::Bar;
use crate::{Call, Command};
use karlin_core::input::Source;
use karlin_core::{Error, Molecule, Result};
use karlin_db::{
    BuildOptions, Builder, Database, Defline, MaskSources, SeqId, SequenceMasks, TaxidMap,
    split_names,
};
use std::path::{Path, PathBuf};
use std::time::Instant;

pub const COMMAND: Command =
    Command::new::<Flags>("makeblastdb", "Build a database from FASTA files")
        .blast_title("Application to create BLAST databases, version")
        .examples(&[
            "-in proteins.fa -dbtype prot -out db/proteins",
            "-in genomes.fa.gz -dbtype nucl -parse_seqids -taxid_map taxa.tsv -out genomes",
        ])
        .refusing(&[
            Refusal {
                flags: &["gi_mask*"],
                advice: "store masks in the database itself, with -mask_data alone",
            },
            Refusal {
                flags: &["oid_masks"],
                advice: "leave sequences out with -negative_seqidlist when you search",
            },
        ]);

/// The value of `-dbtype`.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum DbType {
    Nucl,
    Prot,
}

impl From<DbType> for Molecule {
    fn from(dbtype: DbType) -> Self {
        match dbtype {
            DbType::Nucl => Self::Dna,
            DbType::Prot => Self::Protein,
        }
    }
}

/// As BLAST+ names a molecule in logs and lists.
pub fn capitalised(molecule: Molecule) -> &'static str {
    match molecule {
        Molecule::Dna => "Nucleotide",
        Molecule::Protein => "Protein",
    }
}

#[derive(Clone, Copy, PartialEq)]
enum InputType {
    Fasta,
    Database,
}

fn input_type(text: &str) -> std::result::Result<InputType, String> {
    match text {
        "fasta" => Ok(InputType::Fasta),
        "blastdb" => Ok(InputType::Database),
        "asn1_bin" | "asn1_txt" => {
            Err("ASN.1 sequences are not read; convert them to FASTA".into())
        }
        _ => Err("give fasta or blastdb".into()),
    }
}

/// Bytes, with a unit of powers of 1000 (`KB`) or 1024 (`KiB`).
fn file_size(text: &str) -> std::result::Result<u32, String> {
    let bytes = values::bytes(text).and_then(|bytes| bytes.try_into().ok());
    bytes.ok_or_else(|| "give a size below 4GiB, such as 500MB".into())
}

#[derive(clap::Args)]
#[command(rename_all = "snake_case")]
struct Flags {
    /// FASTA or FASTQ files, plain or compressed, separated by spaces; - is standard input
    #[arg(long = "in", value_name = "FILES", default_value = "-")]
    input: String,
    /// What the sequences are
    #[arg(long, value_name = "TYPE")]
    dbtype: DbType,
    /// The database's name, with its folder. By default, the input's
    #[arg(long, value_name = "NAME")]
    out: Option<PathBuf>,
    /// The title that reports show. By default, the input's name
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Read ids from the titles, so that sequences can be fetched and filtered by id
    #[arg(long)]
    parse_seqids: bool,
    /// fasta, or blastdb to copy from other databases
    #[arg(long, value_name = "TYPE", default_value = "fasta", value_parser = input_type)]
    input_type: InputType,
    /// Take the input as -dbtype says, even if it looks like the other molecule
    #[arg(long)]
    force_molecule: bool,

    /// One taxid for all the sequences
    #[arg(long, value_name = "TAXID", help_heading = "Taxonomy")]
    #[arg(value_parser = clap::value_parser!(u32).range(..=i64::from(i32::MAX)))]
    taxid: Option<u32>,
    /// A file with an id and its taxid on each line
    #[arg(
        long,
        value_name = "FILE",
        help_heading = "Taxonomy",
        conflicts_with = "taxid"
    )]
    taxid_map: Option<PathBuf>,

    /// Files that a masker wrote as maskinfo_asn1_bin or maskinfo_asn1_text, separated by commas
    #[arg(
        long,
        value_name = "FILES",
        value_delimiter = ',',
        help_heading = "Masks"
    )]
    mask_data: Vec<PathBuf>,
    /// A name for each of those files, for -db_soft_mask and -db_hard_mask
    #[arg(
        long,
        value_name = "NAMES",
        value_delimiter = ',',
        help_heading = "Masks"
    )]
    #[arg(requires = "mask_data")]
    mask_id: Vec<String>,
    /// A description for each of those names
    #[arg(
        long,
        value_name = "TEXTS",
        value_delimiter = ',',
        help_heading = "Masks"
    )]
    #[arg(requires = "mask_id")]
    mask_desc: Vec<String>,

    /// The version of the format: 4 or 5
    #[arg(long, value_name = "N", default_value_t = 5, help_heading = "Files")]
    #[arg(value_parser = clap::value_parser!(u32).range(4..=5))]
    blastdb_version: u32,
    /// Start a new volume before a file grows past this size
    #[arg(
        long,
        value_name = "SIZE",
        default_value = "3GB",
        help_heading = "Files"
    )]
    #[arg(value_parser = file_size)]
    max_file_sz: u32,
    /// The folder that the metadata file gives for the database's files
    #[arg(long, value_name = "PATH", help_heading = "Files")]
    metadata_output_prefix: Option<String>,
    /// Add the log to this file, in place of standard output
    #[arg(long, value_name = "FILE", help_heading = "Files")]
    logfile: Option<PathBuf>,
    /// Accepted for BLAST+'s sake; no search uses such an index
    #[arg(long, help_heading = "Files")]
    hash_index: bool,
}

impl Run for Flags {
    fn run(self, call: &Call) -> Result<()> {
        let (started, molecule) = (Instant::now(), Molecule::from(self.dbtype));
        // Spaces separate names, unless they are part of a path that exists.
        let names = match Path::new(&self.input).exists() {
            true => vec![self.input.clone()],
            false => split_names(&self.input),
        };
        let out = match (&self.out, &names[..]) {
            (Some(out), [_, ..]) if out != Path::new("-") => out.clone(),
            (None, [name]) if name != "-" && self.input_type == InputType::Fasta => name.into(),
            (_, []) => return Err(Error::input("-in names no file")),
            _ => return Err(Error::input("give the new database a name with -out")),
        };
        let mut inputs: Vec<_> = names.iter().map(PathBuf::from).collect();
        inputs.extend(self.mask_data.iter().chain(&self.taxid_map).cloned());
        let original = (self.input_type == InputType::Database)
            .then(|| Database::open_built(&self.input, molecule))
            .transpose()?;
        inputs.extend(original.iter().flat_map(Database::files));
        let mut labels = self.labels(original.as_ref())?;
        let title = match (&self.title, &original) {
            (Some(title), _) => title.clone(),
            (None, Some(original)) => original.title().into(),
            (None, None) if names == ["-"] => out.display().to_string(),
            (None, None) => self.input.clone(),
        };
        // A mistyped name is told before anything is made.
        let mut first = original
            .is_none()
            .then(|| Source::open(&names[0]))
            .transpose()?;
        let mut log = Log::open(self.logfile.as_deref(), &inputs)?;
        let options = BuildOptions {
            version: self.blastdb_version,
            index_ids: self.parse_seqids || original.is_some(),
            max_file_size: self.max_file_sz,
            mask_algorithms: labels.masks.algorithms.clone(),
            metadata_prefix: self.metadata_output_prefix.clone().unwrap_or_default(),
            ..BuildOptions::new(molecule, &title)
        };
        let mut builder = Builder::new(&out, options)?;
        let mut text = self.heading(&out, &title, builder.replaces());
        if let Some(original) = &original {
            labels.copy(original, &mut builder)?;
        } else {
            for name in &names {
                let source = first.take().map_or_else(|| Source::open(name), Ok)?;
                self.read(source, &mut labels, &mut builder, &mut text, call)?;
            }
        }
        if labels.added == 0 {
            let name = karlin_core::input::display_name(&self.input);
            return Err(Error::input(format!("{name} holds no sequences")));
        }
        labels.masks.require_use()?;
        let bar = Bar::start(call, "indexing", || None);
        builder.finish(&inputs)?;
        drop(bar);
        if let Some(map) = self.taxid_map.as_ref().filter(|_| !labels.was_mapped) {
            call.warn(format_args!("no sequence has an id in {}", map.display()));
        }
        text += &format!(
            "Adding sequences from {}; added {} sequences in {:.6} seconds.\n\n\n",
            if original.is_some() {
                "raw db source"
            } else {
                "FASTA"
            },
            labels.added,
            started.elapsed().as_secs_f64()
        );
        log.write(&text)
    }
}

impl Flags {
    fn labels(&self, original: Option<&Database>) -> Result<Labels> {
        if self.taxid_map.is_some() && !self.parse_seqids && original.is_none() {
            return Err(Error::input("-taxid_map needs -parse_seqids"));
        }
        for (flag, values) in [("-mask_id", &self.mask_id), ("-mask_desc", &self.mask_desc)] {
            if !values.is_empty() && values.len() != self.mask_data.len() {
                return Err(Error::input(format!(
                    "{flag} needs one value for each -mask_data file"
                )));
            }
        }
        if let Some(number) = self.mask_id.iter().find(|name| name.parse::<i64>().is_ok()) {
            return Err(Error::input(format!(
                "-mask_id {number} would read as an id; use a word"
            )));
        }
        let mut masks = MaskSources::default();
        masks.algorithms = original
            .map_or(Ok(&[][..]), Database::mask_algorithms)?
            .to_vec();
        for (at, path) in self.mask_data.iter().enumerate() {
            let description = self.mask_desc.get(at).map_or("", String::as_str);
            masks.add(
                path,
                self.mask_id.get(at).map(|name| (&**name, description)),
            )?;
        }
        Ok(Labels {
            taxid: self.taxid,
            taxid_map: self.taxid_map.as_deref().map(TaxidMap::read).transpose()?,
            masks,
            was_mapped: false,
            added: 0,
        })
    }

    /// The start of the log, line for line as wrappers expect it.
    fn heading(&self, out: &Path, title: &str, replaces: bool) -> String {
        let path = std::path::absolute(out).unwrap_or_else(|_| out.into());
        let (path, molecule) = (path.display(), capitalised(self.dbtype.into()));
        let mut text = format!(
            "\n\nBuilding a new DB, current time: {}\nNew DB name:   {path}\n\
             New DB title:  {title}\nSequence type: {molecule}\n",
            karlin_db::date::numeric_now()
        );
        if replaces {
            text += &format!("Deleted existing {molecule} BLAST database named {path}\n");
        }
        text += &format!("Keep MBits: T\nMaximum file size: {}B\n", self.max_file_sz);
        for file in &self.mask_data {
            text += &format!("Mask file: {}\n", file.display());
        }
        text
    }

    fn read(
        &self,
        source: Source,
        labels: &mut Labels,
        builder: &mut Builder,
        log: &mut String,
        call: &Call,
    ) -> Result<()> {
        let molecule = self.dbtype.into();
        let mut records = source
            .read(molecule, self.force_molecule)?
            .keeping_hyphens();
        let bar = Bar::reading(call, records.gauge());
        for (index, record) in records.by_ref().enumerate() {
            let record = record?;
            if record.residues.is_empty() {
                *log += &format!(
                    "Ignoring sequence '{}' as it has no sequence data\n",
                    record.id()
                );
                continue;
            }
            let deflines = Defline::of_record(&record.title, molecule, self.parse_seqids, 0);
            let mut masks = Vec::new();
            if !self.mask_data.is_empty() {
                // Maskers name the sequences of unparsed FASTA by their place in the file.
                let place = [SeqId::Local((index + 1).to_string())];
                let ids = if deflines[0].is_unparsed() {
                    &place
                } else {
                    &deflines[0].ids[..]
                };
                masks = labels.masks.of(ids, record.residues.len())?;
            }
            labels.add(builder, &record.residues, deflines, &masks)?;
        }
        drop(bar);
        records
            .warning()
            .into_iter()
            .for_each(|warning| call.warn(warning));
        Ok(())
    }
}

/// What the flags attach to each sequence on its way into the database.
struct Labels {
    taxid: Option<u32>,
    taxid_map: Option<TaxidMap>,
    masks: MaskSources,
    was_mapped: bool,
    added: u64,
}

impl Labels {
    fn add(
        &mut self,
        builder: &mut Builder,
        residues: &[u8],
        mut deflines: Vec<Defline>,
        masks: &SequenceMasks,
    ) -> Result<()> {
        for defline in &mut deflines {
            let mapped = self
                .taxid_map
                .as_ref()
                .and_then(|map| map.taxid(&defline.ids));
            self.was_mapped |= mapped.is_some();
            defline.taxid = mapped.or(self.taxid).unwrap_or(defline.taxid);
        }
        self.added += 1;
        builder.add(residues, deflines, masks)
    }

    fn copy(&mut self, original: &Database, builder: &mut Builder) -> Result<()> {
        for oid in original.oids() {
            let (residues, deflines) = (
                original.residues(oid, 0..usize::MAX)?,
                original.deflines(oid)?,
            );
            let ids: Vec<_> = deflines
                .iter()
                .flat_map(|defline| defline.ids.clone())
                .collect();
            let mut masks = self.masks.of(&ids, residues.len())?;
            for algorithm in original.mask_algorithms()? {
                masks.push((algorithm.id, original.masks(oid, algorithm.id)?));
            }
            self.add(builder, &residues, deflines, &masks)?;
        }
        Ok(())
    }
}
