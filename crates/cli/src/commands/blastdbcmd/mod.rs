//! `blastdbcmd`: fetches sequences from a database, and describes databases.

mod entry;
mod fetch;
mod summary;
mod template;
mod title;

use super::log::Log;
use super::restrict::Taxa;
use crate::command::{Refusal, Run};
use crate::{Call, Command};
use entry::{EntryWriter, View};
use fetch::{Fetcher, parse_range};
use karlin_core::output::Output;
use karlin_core::{Error, Molecule, Result};
use karlin_db::{Database, Sense, blast_setting};
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use title::TitleStyle;

pub const COMMAND: Command = Command::new::<Flags>(
    "blastdbcmd",
    "Fetch sequences from a database, or describe it",
)
.blast_title("BLAST database client, version")
.examples(&[
    "-db proteins -info",
    "-db genomes -entry chr1 -range 1000-2000 -strand minus",
    "-db proteins -entry all -outfmt '%a %l %t'",
])
.refusing(&[Refusal {
    flags: &["ipg*"],
    advice: "fetch one of the group's proteins by its accession, with -entry",
}]);

#[derive(Clone, Copy, clap::ValueEnum)]
enum DbType {
    Nucl,
    Prot,
    Guess,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Strand {
    Plus,
    Minus,
}

/// The flags that only shape fetched sequences.
const SHAPING: [&str; 8] = [
    "range",
    "strand",
    "mask_sequence_with",
    "target_only",
    "get_dups",
    "line_length",
    "ctrl_a",
    "long_seqids",
];

#[derive(clap::Args)]
#[command(rename_all = "snake_case")]
#[command(group = clap::ArgGroup::new("job").required(true))]
struct Flags {
    /// The database's name; several are separated by spaces
    #[arg(long, value_name = "NAMES", default_value = "nr")]
    db: String,
    /// What it holds
    #[arg(long, value_name = "TYPE", default_value = "guess")]
    dbtype: DbType,
    /// Where the result goes; - is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    out: PathBuf,

    /// Ids separated by commas, or all
    #[arg(long, value_name = "IDS", group = "job", help_heading = "Fetching")]
    entry: Option<String>,
    /// A file with an id on each line, which a range, minus and a mask's id may follow
    #[arg(long, value_name = "FILE", group = "job", help_heading = "Fetching")]
    #[arg(conflicts_with_all = ["range", "strand", "mask_sequence_with"])]
    entry_batch: Option<PathBuf>,
    /// The sequences of these taxa and those below them, such as 562,9606
    #[arg(long, value_name = "TAXIDS", group = "job", help_heading = "Fetching")]
    taxids: Option<String>,
    /// As -taxids, from a file
    #[arg(long, value_name = "FILE", group = "job", help_heading = "Fetching")]
    taxidlist: Option<PathBuf>,
    /// Match the given taxids exactly, without the taxa below them
    #[arg(long, conflicts_with_all = ["entry", "entry_batch"], help_heading = "Fetching")]
    no_taxid_expansion: bool,
    /// Only this part: start-stop, or start- to the end, counted from 1
    #[arg(long, value_name = "RANGE", value_parser = parse_range, help_heading = "Fetching")]
    range: Option<Range<usize>>,
    /// minus gives the reverse complement
    #[arg(
        long,
        value_name = "STRAND",
        default_value = "plus",
        help_heading = "Fetching"
    )]
    strand: Strand,
    /// Write the masks of this id or name, which -info lists, in lower case
    #[arg(long, value_name = "MASKS", help_heading = "Fetching")]
    mask_sequence_with: Option<String>,
    /// Of merged deflines, write only the one that was asked for
    #[arg(long, help_heading = "Fetching")]
    target_only: bool,
    /// In a batch, write every sequence that has an id, not only the first
    #[arg(long, conflicts_with = "target_only", help_heading = "Fetching")]
    get_dups: bool,

    /// %f for FASTA, or a line with any of: %s letters, %a accession, %i id, %g GI, %o OID,
    /// %t title, %l length, %h hash, %T taxid, %S scientific name, %L common name, %B group,
    /// %K kingdom, %X %N %C taxids and names of a cluster's members, %e membership bits,
    /// %P protein group, %m11 the ranges of masks 11. With -tax_info: %T %S %L %K %B, %n count
    #[arg(
        long,
        value_name = "FORMAT",
        default_value = "%f",
        help_heading = "Format"
    )]
    outfmt: String,
    /// Letters in a line of FASTA
    #[arg(long, value_name = "N", default_value_t = 80, help_heading = "Format")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    line_length: u32,
    /// Separate merged deflines with Ctrl-A, as makeblastdb reads them
    #[arg(long, help_heading = "Format")]
    ctrl_a: bool,
    /// Write ids in their long form, such as gi|4504349|ref|NP_000509.1|
    #[arg(long, help_heading = "Format")]
    long_seqids: bool,

    /// Give the database's title, size, date, masks and volumes
    #[arg(long, group = "job", help_heading = "Describing")]
    #[arg(conflicts_with_all = SHAPING, conflicts_with = "outfmt")]
    info: bool,
    /// With -info, count the letters of a filtered database, in place of an estimate
    #[arg(long, requires = "info", help_heading = "Describing")]
    exact_length: bool,
    /// Describe the database and its files in JSON
    #[arg(long, group = "job", help_heading = "Describing")]
    #[arg(conflicts_with_all = SHAPING, conflicts_with = "outfmt")]
    metadata: bool,
    /// The folder that -metadata gives for the files
    #[arg(
        long,
        value_name = "PATH",
        requires = "metadata",
        help_heading = "Describing"
    )]
    metadata_output_prefix: Option<String>,
    /// List the database's taxids and their names
    #[arg(long, group = "job", conflicts_with_all = SHAPING, help_heading = "Describing")]
    tax_info: bool,

    /// List the databases in this folder
    #[arg(
        long,
        value_name = "DIR",
        group = "job",
        help_heading = "Finding databases"
    )]
    #[arg(conflicts_with_all = SHAPING, conflicts_with_all = ["db", "outfmt"])]
    list: Option<PathBuf>,
    /// List those in the folders below it too
    #[arg(long, requires = "list", help_heading = "Finding databases")]
    recursive: bool,
    /// Leave out those that a listed alias includes
    #[arg(long, requires = "list", help_heading = "Finding databases")]
    remove_redundant_dbs: bool,
    /// A line with any of: %f name, %p molecule, %t title, %d date, %l letters, %n sequences,
    /// %U bytes, %v version
    #[arg(
        long,
        value_name = "FORMAT",
        default_value = "%f %p",
        requires = "list"
    )]
    #[arg(help_heading = "Finding databases")]
    list_outfmt: String,
    /// Print the folders in which databases are looked for
    #[arg(long, group = "job", conflicts_with_all = SHAPING, help_heading = "Finding databases")]
    show_blastdb_search_path: bool,
    /// Add the error line of a failed run to this file too
    #[arg(long, value_name = "FILE")]
    logfile: Option<PathBuf>,
}

fn create(path: &Path, inputs: &[PathBuf]) -> Result<Output> {
    Output::create(
        path,
        &inputs.iter().map(PathBuf::as_path).collect::<Vec<_>>(),
    )
}

/// Writes a whole result to a file that is none of `inputs`, or to standard output for `-`.
pub fn print(path: &Path, inputs: &[PathBuf], bytes: &[u8]) -> Result<()> {
    let mut output = create(path, inputs)?;
    output
        .write_all(bytes)
        .map_err(|error| Error::output(error.to_string()))?;
    output.finish()
}

impl Run for Flags {
    fn run(self, call: &Call) -> Result<()> {
        let Some(path) = &self.logfile else {
            return self.answer(call);
        };
        let database = Database::open_built(&self.db, None);
        let mut inputs = database.map(|found| found.files()).unwrap_or_default();
        inputs.extend(self.entry_batch.iter().chain(&self.taxidlist).cloned());
        let mut log = Log::open(Some(path), &inputs)?;
        self.answer(call).or_else(|error| {
            log.write(&format!("Error: [{}] {error}\n", call.name))?;
            Err(error)
        })
    }
}

impl Flags {
    fn answer(self, call: &Call) -> Result<()> {
        let molecule = match self.dbtype {
            DbType::Nucl => Some(Molecule::Dna),
            DbType::Prot => Some(Molecule::Protein),
            DbType::Guess => None,
        };
        if self.show_blastdb_search_path {
            return print(&self.out, &[], summary::search_path().as_bytes());
        }
        if let Some(folder) = &self.list {
            let listing = summary::Listing {
                folder,
                molecule,
                recursive: self.recursive,
                outermost: self.remove_redundant_dbs,
            };
            return print(&self.out, &[], &listing.render(&self.list_outfmt)?);
        }
        let database = Database::open_built(&self.db, molecule)?;
        let mut inputs = database.files();
        inputs.extend(self.entry_batch.iter().chain(&self.taxidlist).cloned());
        let text = if self.info {
            summary::info(&database, self.exact_length)?.into()
        } else if self.metadata {
            let prefix = self.metadata_output_prefix.as_deref().unwrap_or_default();
            database.metadata(prefix)?.into()
        } else if self.tax_info {
            summary::taxa(&database, &self.outfmt)?
        } else {
            return self.fetch(database, &inputs, call);
        };
        print(&self.out, &inputs, &text)
    }

    /// The sequences of the taxa that were asked for, if any were.
    fn of_taxa(&self, database: &mut Database, call: &Call) -> Result<Option<Vec<u32>>> {
        let taxa = match (&self.taxids, &self.taxidlist) {
            (Some(text), _) => Taxa::typed(text, self.no_taxid_expansion)?,
            (_, Some(path)) => Taxa::filed(path, self.no_taxid_expansion)?,
            _ => return Ok(None),
        };
        let oids = database.listed(&taxa.list)?;
        let warning = taxa.judge(!oids.is_empty(), Sense::Only, database)?;
        if oids.is_empty() {
            return Err(Error::input(format!(
                "no sequence in {} has those taxids",
                self.db
            )));
        }
        warning.into_iter().for_each(|warning| call.warn(warning));
        if self.target_only {
            database.restrict(&taxa.list, Sense::Only)?;
        }
        Ok(Some(oids))
    }

    fn fetch(&self, mut database: Database, inputs: &[PathBuf], call: &Call) -> Result<()> {
        let of_taxa = self.of_taxa(&mut database, call)?;
        let masks = self
            .mask_sequence_with
            .as_ref()
            .map(|name| database.mask_algorithm(name));
        let view = View {
            range: self.range.clone(),
            minus: self.strand == Strand::Minus,
            mask_algorithm: masks.transpose()?,
        };
        if view.minus && database.molecule() == Molecule::Protein {
            return Err(Error::input(
                "-strand minus does not apply to a protein database",
            ));
        }
        let style = TitleStyle {
            long_ids: self.long_seqids || blast_setting("LONG_SEQID").is_some_and(|it| it == "1"),
            ctrl_a: self.ctrl_a,
        };
        let mut fetcher = Fetcher {
            database: &database,
            writer: EntryWriter::new(&database, &self.outfmt, style, self.line_length as usize)?,
            output: create(&self.out, inputs)?,
            target_only: self.target_only,
            written: 0,
            failures: Vec::new(),
        };
        match (of_taxa, &self.entry_batch, self.entry.as_deref()) {
            (Some(oids), ..) => oids
                .iter()
                .try_for_each(|&oid| fetcher.write(oid, &view, None))?,
            (_, Some(path), _) => fetcher.write_batch(path, self.get_dups)?,
            (.., None | Some("all")) => fetcher.write_all(&view)?,
            (.., Some(ids)) => fetcher.write_entries(ids, &view)?,
        }
        fetcher.finish(call)
    }
}
