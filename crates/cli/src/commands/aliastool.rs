//! `blastdb_aliastool`: alias files, and the binary forms of lists.

use crate::command::{Call, Command, Refusal, Run};
use crate::flags::{DB_TYPES, choice};
use karlin::databases::{AliasList, Database, NewAlias, convert_gi_list, convert_id_list};
use karlin::{Error, Molecule, Result};
use karlin_db::lists::{BinaryIdList, each_line};
use karlin_db::{SearchPath, molecule_name, split_names};
use std::path::{Path, PathBuf};

pub const COMMAND: Command = Command::new::<Flags>(
    "blastdb_aliastool",
    "Join or narrow databases under a new name",
)
.blast_title("Application to create BLAST database aliases, version")
.examples(&[
    "-dblist 'plasmids chromosomes' -dbtype nucl -title Genomes -out genomes",
    "-db proteins -seqidlist kinases.txt -out kinases",
])
.refusing(&[
    Refusal {
        flags: &["vdblist*"],
        advice: "export the runs as FASTA, and build a database with makeblastdb",
    },
    Refusal {
        flags: &["oid_masks"],
        advice: "list the sequences to keep, and give -seqidlist",
    },
]);

#[derive(clap::Args)]
#[command(rename_all = "snake_case")]
#[command(group = clap::ArgGroup::new("job").required(true))]
struct Flags {
    /// The databases to join, separated by spaces
    #[arg(long, value_name = "NAMES", group = "job", requires = "out")]
    dblist: Option<String>,
    /// A file with one of them on each line
    #[arg(long, value_name = "FILE", group = "job", requires = "out")]
    dblist_file: Option<PathBuf>,
    /// Join this many volumes, whose names are that of -out with .00, .01 and so on
    #[arg(long, value_name = "N", group = "job", requires = "out")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..100_000))]
    num_volumes: Option<u32>,
    /// The database to narrow with a list
    #[arg(long, value_name = "NAME", group = "job", requires_all = ["out", "list"])]
    db: Option<String>,
    /// Keep the sequences whose GIs are in this file
    #[arg(long, value_name = "FILE", group = "list", requires = "out")]
    gilist: Option<PathBuf>,
    /// Keep the sequences whose ids are in this file
    #[arg(long, value_name = "FILE", group = "list", requires = "out")]
    seqidlist: Option<PathBuf>,
    /// Keep the sequences whose exact taxids are in this file
    #[arg(long, value_name = "FILE", group = "list", requires = "out")]
    taxidlist: Option<PathBuf>,
    /// What the databases hold
    #[arg(long, value_name = "TYPE", default_value = "prot", value_parser = choice(DB_TYPES))]
    dbtype: Molecule,
    /// The title that reports show
    #[arg(long, value_name = "TEXT", requires = "out")]
    title: Option<String>,
    /// The alias's name, with its folder
    #[arg(long, value_name = "NAME")]
    #[arg(conflicts_with_all = ["gi_file_in", "seqid_file_in", "seqid_file_info"])]
    out: Option<PathBuf>,

    /// A text file of GIs to turn into a binary list
    #[arg(long, value_name = "FILE", group = "job", help_heading = "Lists")]
    gi_file_in: Option<PathBuf>,
    /// Where that list goes. By default, the input's name with .bgl
    #[arg(long, value_name = "FILE", requires = "gi_file_in")]
    gi_file_out: Option<PathBuf>,
    /// A text file of ids to turn into a binary list
    #[arg(long, value_name = "FILE", group = "job")]
    seqid_file_in: Option<PathBuf>,
    /// Where that list goes. By default, the input's name with .bsl added
    #[arg(long, value_name = "FILE", requires = "seqid_file_in")]
    seqid_file_out: Option<PathBuf>,
    /// That list's title. By default, the input's name
    #[arg(long, value_name = "TEXT", requires = "seqid_file_in")]
    seqid_title: Option<String>,
    /// Keep in that list only the ids that this database has
    #[arg(long, value_name = "NAME", requires = "seqid_file_in")]
    seqid_db: Option<String>,
    /// What that database holds
    #[arg(long, value_name = "TYPE", requires = "seqid_db", value_parser = choice(DB_TYPES))]
    seqid_dbtype: Option<Molecule>,
    /// Describe a binary list of ids
    #[arg(long, value_name = "FILE", group = "job")]
    seqid_file_info: Option<PathBuf>,

    /// Add the log to this file, in place of standard output
    #[arg(long, value_name = "FILE", help_heading = "Flags")]
    logfile: Option<PathBuf>,
}

impl Run for Flags {
    fn run(self, call: &Call) -> Result<()> {
        let inputs = [
            &self.gi_file_in,
            &self.seqid_file_in,
            &self.seqid_file_info,
            &self.gilist,
            &self.seqidlist,
            &self.taxidlist,
            &self.dblist_file,
        ];
        let inputs: Vec<_> = inputs.into_iter().flatten().cloned().collect();
        call.console.log_to(self.logfile.as_deref(), &inputs)?;
        if let Some(input) = &self.seqid_file_in {
            return self.convert_ids(input);
        }
        if let Some(path) = &self.seqid_file_info {
            return crate::console::print(&describe(path)?);
        }
        let line = match (&self.gi_file_in, &self.out) {
            (Some(input), _) => self.convert_gis(input)?,
            (None, out) => self.write_alias(out.as_deref().unwrap_or("".as_ref()), &inputs)?,
        };
        call.console.log(&format!("{line}\n"))
    }
}

impl Flags {
    fn convert_gis(&self, input: &Path) -> Result<String> {
        let output = self.gi_file_out.clone();
        let output = output.unwrap_or_else(|| input.with_extension("bgl"));
        let count = convert_gi_list(input, &output)?;
        let (from, to) = (input.display(), output.display());
        Ok(format!(
            "Converted {count} GIs from {from} to binary format in {to}"
        ))
    }

    fn convert_ids(&self, input: &Path) -> Result<()> {
        let open = |name| Database::open_built(name, self.seqid_dbtype);
        let database = self.seqid_db.as_deref().map(open).transpose()?;
        let name = input.file_name().unwrap_or_default().to_string_lossy();
        let title = self.seqid_title.clone().unwrap_or_else(|| name.into());
        let output = self.seqid_file_out.clone();
        let output = output.unwrap_or_else(|| input.with_added_extension("bsl"));
        convert_id_list(input, &output, title, database.as_ref()).map(drop)
    }

    fn members(&self, out: &Path) -> Result<Vec<String>> {
        let mut members = Vec::new();
        if let Some(names) = self.db.as_ref().or(self.dblist.as_ref()) {
            let is_one = SearchPath::from_environment().has_database(names, self.dbtype);
            members = match is_one {
                true => vec![names.clone()],
                false => split_names(names),
            };
        } else if let Some(path) = &self.dblist_file {
            each_line(path, |line| {
                members.push(line.trim_matches('"').into());
                Ok(())
            })?;
        } else if let Some(count) = self.num_volumes {
            let digits = if count > 100 {
                count.to_string().len()
            } else {
                2
            };
            members.extend((0..count).map(|n| format!("{}.{n:0digits$}", out.display())));
        }
        Ok(members)
    }

    fn write_alias(&self, out: &Path, inputs: &[PathBuf]) -> Result<String> {
        let lists = [
            (AliasList::Gis, &self.gilist),
            (AliasList::Ids, &self.seqidlist),
            (AliasList::Taxids, &self.taxidlist),
        ];
        let list = lists
            .into_iter()
            .find_map(|(kind, path)| Some((kind, path.clone()?)));
        let limited = self.db.as_ref().zip(list.as_ref()).map(|(name, list)| {
            let name = name.rsplit(std::path::is_separator).next().unwrap_or(name);
            format!("{name} limited by {}", list.1.display())
        });
        let alias = NewAlias {
            out: out.into(),
            molecule: self.dbtype,
            title: self.title.clone().or(limited),
            members: self.members(out)?,
            list,
        };
        let count = alias.write(inputs)?.sequences;
        let (molecule, name) = (molecule_name(alias.molecule), out.display());
        Ok(format!(
            "Created {molecule} BLAST (alias) database {name} with {count} sequences"
        ))
    }
}

fn describe(path: &Path) -> Result<String> {
    let not_binary = || Error::input(format!("{} is not a binary list of ids", path.display()));
    let list = BinaryIdList::read(path)?.ok_or_else(not_binary)?;
    let (count, title, date) = (list.ids.len(), list.title, list.date);
    let mut text = format!("Num of Ids: {count}\nTitle: {title}\nCreate Date: {date}\n");
    if let Some(origin) = list.origin {
        text += &format!(
            "DB Info: \n\tTotal Vol Length: {}\n\tDB Create Date: {}\n\tDB Vols: \n\t\t{}",
            origin.letters,
            origin.date,
            origin.volumes.replace(' ', "\n\t\t")
        );
    }
    Ok(text + "\n")
}
