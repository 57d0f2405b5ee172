//! `karlin check`, which reads a whole database, and `karlin blastdbcheck`, which reads a sample.

use crate::command::{Call, Command, Refusal, Run};
use crate::flags::{DB_TYPES, choice};
use karlin::databases::{Checked, Inspection, Sample, check};
use karlin::{Error, Molecule, Result};
use karlin_db::molecule_name;
use std::path::PathBuf;

pub const COMMAND: Command = Command::new::<Flags>("check", "Check a database for damage")
    .examples(&["db/proteins", "-dbtype nucl genomes"]);

pub const BLASTDBCHECK: Command =
    Command::new::<BlastFlags>("blastdbcheck", "Check a sample of each database for damage")
        .blast_title("BLAST database checker, version")
        .examples(&["-db genomes", "-dir db -recursive -full"])
        .refusing(&[
            Refusal {
                flags: &["legacy"],
                advice: "karlin does not look for the temporary files of old builds; leave it out",
            },
            Refusal {
                flags: &["cdd_delta"],
                advice: "without it, the sequences of a domain database are checked",
            },
        ]);

/// How many sequences of each volume `blastdbcheck` reads, unless it is told.
const USUAL_SAMPLE: u32 = 200;

#[derive(clap::Args)]
struct Flags {
    /// The database's name, as for -db
    #[arg(value_name = "DB")]
    name: String,
    /// Which to check, if the name has both a protein and a nucleotide database. By default, both
    #[arg(long, value_name = "TYPE", value_parser = choice(DB_TYPES))]
    dbtype: Option<Molecule>,
}

impl Run for Flags {
    fn run(self, _: &Call) -> Result<()> {
        let mut report = String::new();
        for (molecule, verified) in check(&self.name, self.dbtype)? {
            let (volumes, sequences) = (verified.volumes, verified.sequences);
            let volumes_with_checksums = verified.volumes_with_checksums;
            report += &format!(
                "{}: no damage found ({} sequences: {sequences}; volumes: {volumes}, of which \
                 with checksums: {volumes_with_checksums})\n",
                self.name,
                molecule_name(molecule)
            );
            if volumes_with_checksums < volumes {
                report += "Without checksums a changed letter cannot be seen; \
                           karlin makeblastdb writes them.\n";
            }
        }
        crate::console::print(&report)
    }
}

#[derive(clap::Args)]
#[command(rename_all = "snake_case")]
#[command(group = clap::ArgGroup::new("target").args(["db", "dir"]).required(true))]
struct BlastFlags {
    /// The database's name
    #[arg(long, value_name = "NAME")]
    db: Option<String>,
    /// Check each database in this folder
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
    /// With -dir, also those in the folders below
    #[arg(long, conflicts_with = "db")]
    recursive: bool,
    /// Which kind to check
    #[arg(long, value_name = "TYPE", default_value = "guess", value_parser = ["guess", "nucl", "prot"])]
    dbtype: String,
    /// 0 prints nothing, 1 the faults, 2 also a summary, and 3 or 4 also each sound database
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u8).range(0..=4))]
    verbosity: u8,
    /// Read everything, as karlin check does
    #[arg(long, conflicts_with_all = ["stride", "random", "ends"])]
    full: bool,
    /// Read one in N sequences
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    stride: Option<u32>,
    /// Read N sequences from all over each volume. Default: 200, if no other sample is asked for
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    random: Option<u32>,
    /// Read N sequences at each end of each volume
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    ends: Option<u32>,
    /// Do not look ids up in their index
    #[arg(long)]
    no_isam: bool,
    /// Fail if any sequence has no taxid
    #[arg(long)]
    must_have_taxids: bool,
}

impl Run for BlastFlags {
    fn run(self, call: &Call) -> Result<()> {
        let is_usual = self.stride.is_none() && self.ends.is_none();
        let sample = Sample {
            stride: self.stride,
            spread: self.random.or(is_usual.then_some(USUAL_SAMPLE)),
            ends: self.ends,
        };
        let inspection = Inspection {
            sample: (!self.full).then_some(sample),
            skips_index: self.no_isam,
            needs_taxids: self.must_have_taxids,
        };
        let molecule = DB_TYPES
            .iter()
            .find(|one| one.0 == self.dbtype)
            .map(|one| one.1);
        let checked = match &self.dir {
            Some(folder) => inspection.of_folder(folder, molecule, self.recursive)?,
            None => inspection.of_name(&self.db.unwrap_or_default(), molecule),
        };
        if let Some(folder) = self.dir.filter(|_| checked.is_empty()) {
            call.watch
                .warn(format_args!("{} holds no database", folder.display()));
        }
        crate::console::print(&report(&checked, self.verbosity))?;
        // BLAST+ exits with 1 here, and not with the 2 of a damaged database.
        let fault = checked.into_iter().find_map(|one| one.outcome.err());
        fault.map_or(Ok(()), |first| Err(Error::input(first.message)))
    }
}

/// Scripts look for BLAST+'s words `[ERROR]` and `Result=`.
fn report(checked: &[Checked], verbosity: u8) -> String {
    let (mut lines, mut volumes, mut faults) = (Vec::new(), 0, 0);
    for Checked { name, outcome } in checked {
        match outcome {
            Ok((molecule, verified)) => {
                let (kind, sequences) = (molecule_name(*molecule), verified.sequences);
                lines.push((3, format!("  {name}: read {sequences} {kind} sequences\n")));
                volumes += verified.volumes;
            }
            Err(fault) => {
                lines.push((1, format!("  [ERROR] {fault}\n")));
                faults += 1;
            }
        }
    }
    let summary = match (faults, checked.len()) {
        (0, _) => format!(" Result=SUCCESS. No errors reported for {volumes} volume(s).\n"),
        (_, all) => format!(" Result=FAILURE. {faults} errors reported in {all} database(s).\n"),
    };
    lines.push((2, summary));
    let shown = lines.into_iter().filter(|line| line.0 <= verbosity);
    shown.map(|line| line.1).collect()
}
