//! `blastdbcmd`: fetches sequences from a database, and describes databases.

mod summary;

use crate::command::{Call, Command, Refusal, Run};
use crate::flags::choice;
use karlin::databases::{
    Database, Entries, EntryFormat, Fetch, Fetched, Listing, NOT_FOUND, Summary, Taxa, TitleStyle,
    View, first_few,
};
use karlin::output::{create, save};
use karlin::settings::values;
use karlin::{Error, Molecule, Result};
use karlin_db::{SearchPath, blast_setting};
use std::path::PathBuf;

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

const DB_TYPES: &[(&str, Option<Molecule>)] = &[
    ("nucl", Some(Molecule::Dna)),
    ("prot", Some(Molecule::Protein)),
    ("guess", None),
];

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
    /// The database's name; several are separated by spaces. To fetch entries, FASTA files will do
    #[arg(long, value_name = "NAMES", default_value = "nr")]
    db: String,
    /// What it holds
    #[arg(long, value_name = "TYPE", default_value = "guess", value_parser = choice(DB_TYPES))]
    // The full path keeps clap from taking this for a flag that may be missing.
    dbtype: std::option::Option<Molecule>,
    /// Where the result goes; - is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    out: PathBuf,

    /// Ids separated by commas, or all
    #[arg(long, value_name = "IDS", group = "job", help_heading = "Fetching")]
    entry: Option<String>,
    /// A file with an id on each line, which a range such as 100-200 or 100 200, minus and a
    /// mask's id may follow
    #[arg(long, value_name = "FILE", group = "job")]
    #[arg(conflicts_with_all = ["range", "strand", "mask_sequence_with"])]
    entry_batch: Option<PathBuf>,
    /// The sequences of these taxa and those below them, such as 562,9606
    #[arg(long, value_name = "TAXIDS", group = "job")]
    taxids: Option<String>,
    /// As -taxids, from a file
    #[arg(long, value_name = "FILE", group = "job")]
    taxidlist: Option<PathBuf>,
    /// Match the given taxids exactly, without the taxa below them
    #[arg(long, conflicts_with_all = ["entry", "entry_batch"])]
    no_taxid_expansion: bool,
    /// Only this part: start-stop, or start- to the end, counted from 1. With -strand minus it may
    /// run backward, as a search prints it
    #[arg(long, value_name = "RANGE")]
    range: Option<String>,
    /// minus gives the reverse complement
    #[arg(long, value_name = "STRAND", default_value = "plus", value_parser = ["plus", "minus"])]
    strand: String,
    /// Write the masks of this id or name, which -info lists, in lower case
    #[arg(long, value_name = "MASKS")]
    mask_sequence_with: Option<String>,
    /// Of merged deflines, write only the one that was asked for
    #[arg(long)]
    target_only: bool,
    /// In a batch, write every sequence that has an id, not only the first
    #[arg(long, conflicts_with = "target_only")]
    get_dups: bool,

    /// %f for FASTA, or a line with any of: %s letters, %a accession, %i id, %g GI, %o OID,
    /// %t title, %l length, %h hash, %T taxid, %S scientific name, %L common name, %B group,
    /// %K kingdom, %X %N %C taxids and names of a cluster's members, %e membership bits,
    /// %P protein group, %m11 the ranges of masks 11. With -tax_info: %T %S %L %K %B, %n count
    #[arg(long, value_name = "FORMAT", default_value = "%f")]
    #[arg(help_heading = "Format")]
    outfmt: String,
    /// Letters in a line of FASTA
    #[arg(long, value_name = "N", default_value_t = 80)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    line_length: u32,
    /// Separate merged deflines with Ctrl-A, as makeblastdb reads them
    #[arg(long)]
    ctrl_a: bool,
    /// Write ids in their long form, such as gi|4504349|ref|NP_000509.1|
    #[arg(long)]
    long_seqids: bool,

    /// Give the database's title, size, date, masks and volumes
    #[arg(long, group = "job", help_heading = "Describing")]
    #[arg(conflicts_with_all = SHAPING, conflicts_with = "outfmt")]
    info: bool,
    /// With -info, count the letters of a filtered database, in place of an estimate
    #[arg(long, requires = "info")]
    exact_length: bool,
    /// Describe the database and its files in JSON
    #[arg(long, group = "job")]
    #[arg(conflicts_with_all = SHAPING, conflicts_with = "outfmt")]
    metadata: bool,
    /// The folder that -metadata gives for the files
    #[arg(long, value_name = "PATH", requires = "metadata")]
    metadata_output_prefix: Option<String>,
    /// List the database's taxids and their names
    #[arg(long, group = "job", conflicts_with_all = SHAPING)]
    tax_info: bool,

    /// List the databases in this folder
    #[arg(long, value_name = "DIR", group = "job")]
    #[arg(help_heading = "Finding databases")]
    #[arg(conflicts_with_all = SHAPING, conflicts_with_all = ["db", "outfmt"])]
    list: Option<PathBuf>,
    /// List those in the folders below it too
    #[arg(long, requires = "list")]
    recursive: bool,
    /// Leave out those that a listed alias includes
    #[arg(long, requires = "list")]
    remove_redundant_dbs: bool,
    /// A line with any of: %f name, %p molecule, %t title, %d date, %l letters, %n sequences,
    /// %U bytes, %v version
    #[arg(long, value_name = "FORMAT", default_value = "%f %p")]
    #[arg(requires = "list")]
    list_outfmt: String,
    /// Print the folders in which databases are looked for
    #[arg(long, group = "job", conflicts_with_all = SHAPING)]
    show_blastdb_search_path: bool,
    /// Add the error line of a failed run to this file too
    #[arg(long, value_name = "FILE", help_heading = "Flags")]
    logfile: Option<PathBuf>,
}

impl Run for Flags {
    fn run(self, call: &Call) -> Result<()> {
        let mut named = vec![self.db.clone().into(), self.out.clone()];
        named.extend(self.entry_batch.iter().chain(&self.taxidlist).cloned());
        call.console.log_to(self.logfile.as_deref(), &named)?;
        if self.show_blastdb_search_path {
            let line = format!("{}\n", SearchPath::from_environment());
            return save(&self.out, &[], line.as_bytes());
        }
        if let Some(folder) = &self.list {
            let listing = Listing {
                folder: folder.clone(),
                molecule: self.dbtype,
                recursive: self.recursive,
                outermost: self.remove_redundant_dbs,
            };
            return save(&self.out, &[], &summary::list(&listing, &self.list_outfmt)?);
        }
        // Wrappers ask for -info to learn whether a file has been made into a database yet.
        let opened = match self.entry.is_some() || self.entry_batch.is_some() {
            true => karlin::Database::open_named(&self.db, self.dbtype, false, &call.watch)?,
            false => karlin::Database::open_built(&self.db, self.dbtype)?,
        };
        call.console.end_bar();
        let (database, mut inputs) = (opened.sequences(), opened.files().to_vec());
        inputs.extend(self.entry_batch.iter().chain(&self.taxidlist).cloned());
        let text = if self.info {
            summary::info(Summary::of(database, self.exact_length)?).into()
        } else if self.metadata {
            let prefix = self.metadata_output_prefix.as_deref().unwrap_or_default();
            database.metadata(prefix)?.into()
        } else if self.tax_info {
            summary::taxa(database, &self.outfmt)?
        } else {
            return self.fetch(&opened, &inputs, call);
        };
        save(&self.out, &inputs, &text)
    }
}

impl Flags {
    fn entries(&self, database: &Database) -> Result<Entries> {
        let exactly = self.no_taxid_expansion;
        Ok(if let Some(text) = &self.taxids {
            Entries::Taxa(Taxa::new(
                values::taxids(text).map_err(Error::input)?,
                exactly,
            )?)
        } else if let Some(path) = &self.taxidlist {
            Entries::Taxa(Taxa::read(path, exactly)?)
        } else if let Some(path) = self.entry_batch.clone() {
            Entries::Batch {
                path,
                duplicates: self.get_dups,
            }
        } else if let Some(ids) = self.entry.as_ref().filter(|ids| *ids != "all") {
            // Commas separate the ids, unless they are part of one.
            let is_one = !database.find(ids)?.is_empty();
            let ids = ids.split(|c| c == ',' && !is_one).map(str::trim);
            Entries::Ids(ids.filter(|id| !id.is_empty()).map(String::from).collect())
        } else {
            Entries::All
        })
    }

    fn fetch(&self, opened: &karlin::Database, inputs: &[PathBuf], call: &Call) -> Result<()> {
        let (database, masks) = (opened.sequences(), self.mask_sequence_with.as_ref());
        let mut fetch = Fetch {
            entries: self.entries(database)?,
            view: View {
                range: None,
                minus: self.strand == "minus",
                mask_algorithm: masks
                    .map(|name| database.mask_algorithm(name))
                    .transpose()?,
            },
            target_only: self.target_only,
        };
        if let Some(text) = &self.range {
            let fault = |cause| Error::input(format!("-range '{text}': {cause}"));
            fetch.view.set_range(text).map_err(fault)?;
        }
        let style = TitleStyle {
            long_ids: self.long_seqids || blast_setting("LONG_SEQID").is_some_and(|it| it == "1"),
            ctrl_a: self.ctrl_a,
        };
        let format = EntryFormat::new(database, &self.outfmt, style, self.line_length as usize)?;
        let mut output = create(&self.out, inputs)?;
        let Fetched { count, skipped } = fetch.run(database, &call.watch, |entry| {
            format.write(&mut output, &entry)
        })?;
        // If nothing could be fetched, an older file of that name is left as it was.
        if count > 0 || skipped.is_empty() {
            output.finish()?;
        }
        let lines = skipped.iter().map(|(id, cause)| format!("{cause}: {id}"));
        let advice =
            match opened.has_unread_proteins() && skipped.iter().any(|it| it.1 == NOT_FOUND) {
                true => "; for the proteins of CDS features, add -dbtype prot",
                false => "",
            };
        match skipped.len() {
            0 => Ok(()),
            1 => Err(Error::input(lines.collect::<String>() + advice)),
            count => {
                lines.for_each(|line| call.watch.warn(line));
                let ids = first_few(&skipped.iter().map(|it| &it.0).collect::<Vec<_>>());
                Err(Error::input(format!(
                    "{count} entries were skipped: {ids}{advice}"
                )))
            }
        }
    }
}
