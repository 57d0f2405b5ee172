//! `makeblastdb`: builds a database from FASTA files or from other databases.

use crate::command::{Call, Command, Refusal, Run};
use crate::flags::{DB_TYPES, choice};
use karlin::databases::{Build, BuildInput, MaskFile, Taxids};
use karlin::settings::values;
use karlin::{Error, Input, Molecule, Result};
use karlin_db::split_names;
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

fn input_type(text: &str) -> Result<InputType, String> {
    match text {
        "fasta" => Ok(InputType::Fasta),
        "blastdb" => Ok(InputType::Database),
        "asn1_bin" | "asn1_txt" => {
            Err("ASN.1 sequences are not read; convert them to FASTA".into())
        }
        _ => Err("give fasta or blastdb".into()),
    }
}

#[derive(clap::Args)]
#[command(rename_all = "snake_case")]
struct Flags {
    /// FASTA or FASTQ files, plain or compressed, separated by spaces; - is standard input
    #[arg(long = "in", value_name = "FILES", default_value = "-")]
    input: String,
    /// What the sequences are
    #[arg(long, value_name = "TYPE", value_parser = choice(DB_TYPES))]
    dbtype: Molecule,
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
    #[arg(long, value_name = "FILE", conflicts_with = "taxid")]
    taxid_map: Option<PathBuf>,

    /// Files that a masker wrote as maskinfo_asn1_bin or maskinfo_asn1_text, separated by commas
    #[arg(long, value_name = "FILES", value_delimiter = ',')]
    #[arg(help_heading = "Masks")]
    mask_data: Vec<PathBuf>,
    /// A name for each of those files, for -db_soft_mask and -db_hard_mask
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    #[arg(requires = "mask_data")]
    mask_id: Vec<String>,
    /// A description for each of those names
    #[arg(long, value_name = "TEXTS", value_delimiter = ',')]
    #[arg(requires = "mask_id")]
    mask_desc: Vec<String>,

    /// The version of the format: 4 or 5
    #[arg(long, value_name = "N", default_value_t = 5, help_heading = "Files")]
    #[arg(value_parser = clap::value_parser!(u32).range(4..=5))]
    blastdb_version: u32,
    /// Start a new volume before a file grows past this size
    #[arg(long, value_name = "SIZE", default_value = "3GB")]
    #[arg(value_parser = values::file_size)]
    max_file_sz: u32,
    /// The folder that the metadata file gives for the database's files
    #[arg(long, value_name = "PATH")]
    metadata_output_prefix: Option<String>,
    /// Add the log to this file, in place of standard output
    #[arg(long, value_name = "FILE")]
    logfile: Option<PathBuf>,
    /// Accepted for BLAST+'s sake; no search uses such an index
    #[arg(long)]
    hash_index: bool,
}

impl Run for Flags {
    fn run(self, call: &Call) -> Result<()> {
        let (started, now) = (Instant::now(), karlin_db::date::numeric_now());
        let build = self.request()?;
        let path = std::path::absolute(&build.out).unwrap_or_else(|_| build.out.clone());
        call.console
            .log_to(self.logfile.as_deref(), &build.files()?)?;
        let built = build.run(&call.watch)?;
        call.console.end_bar();

        // Wrappers count the lines of this log, and read some of them.
        let (path, molecule) = (path.display(), capitalised(self.dbtype));
        let mut text = format!(
            "\n\nBuilding a new DB, current time: {now}\nNew DB name:   {path}\n\
             New DB title:  {}\nSequence type: {molecule}\n",
            built.title
        );
        if built.replaced {
            text += &format!("Deleted existing {molecule} BLAST database named {path}\n");
        }
        text += &format!("Keep MBits: T\nMaximum file size: {}B\n", self.max_file_sz);
        for file in &self.mask_data {
            text += &format!("Mask file: {}\n", file.display());
        }
        for id in &built.empty {
            text += &format!("Ignoring sequence '{id}' as it has no sequence data\n");
        }
        let source = match self.input_type {
            InputType::Fasta => "FASTA",
            InputType::Database => "raw db source",
        };
        let (count, seconds) = (built.sequences, started.elapsed().as_secs_f64());
        call.console.log(&format!(
            "{text}Adding sequences from {source}; added {count} sequences in {seconds:.6} seconds.\n\n\n"
        ))
    }
}

impl Flags {
    fn request(&self) -> Result<Build> {
        // Spaces separate names, unless they are part of a path that exists.
        let names = match Path::new(&self.input).exists() {
            true => vec![self.input.clone()],
            false => split_names(&self.input),
        };
        let has_file_name = self.input_type == InputType::Fasta && names != ["-"];
        let out = match (&self.out, &names[..]) {
            (Some(out), [_, ..]) if out != Path::new("-") => out.clone(),
            (None, [name]) if has_file_name => name.into(),
            (_, []) => return Err(Error::input("-in names no file")),
            _ => return Err(Error::input("give the new database a name with -out")),
        };
        for (flag, values) in [("-mask_id", &self.mask_id), ("-mask_desc", &self.mask_desc)] {
            if !values.is_empty() && values.len() != self.mask_data.len() {
                return Err(Error::input(format!(
                    "{flag} needs one value for each -mask_data file"
                )));
            }
        }
        let mask = |(at, path): (usize, &PathBuf)| MaskFile {
            path: path.clone(),
            name: self.mask_id.get(at).cloned(),
            description: self.mask_desc.get(at).cloned().unwrap_or_default(),
        };
        let usual_title = has_file_name.then(|| self.input.clone());
        let map = self.taxid_map.clone();
        let files = Input::Several(names.iter().map(Input::from).collect());
        Ok(Build {
            input: match self.input_type {
                InputType::Fasta => BuildInput::Sequences(files),
                InputType::Database => BuildInput::Databases(self.input.clone()),
            },
            molecule: self.dbtype,
            out,
            title: self.title.clone().or(usual_title),
            parse_seqids: self.parse_seqids,
            force_molecule: self.force_molecule,
            taxids: self.taxid.map(Taxids::All).or(map.map(Taxids::Map)),
            masks: self.mask_data.iter().enumerate().map(mask).collect(),
            version: self.blastdb_version,
            max_file_size: self.max_file_sz,
            metadata_prefix: self.metadata_output_prefix.clone().unwrap_or_default(),
        })
    }
}
