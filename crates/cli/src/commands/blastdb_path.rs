//! `karlin blastdb_path`: where a database is.

use crate::command::{Call, Command, Run};
use crate::flags::{DB_TYPES, choice};
use karlin::databases::Location;
use karlin::output::save;
use karlin::{Error, Molecule, Result};
use std::path::PathBuf;

pub const COMMAND: Command = Command::new::<Flags>("blastdb_path", "Print where a database is")
    .blast_title("BLAST database client, version")
    .examples(&["-db swissprot -dbtype prot", "-db genomes -getvolumespath"]);

#[derive(clap::Args)]
struct Flags {
    /// The database's name
    #[arg(long, value_name = "NAME", default_value = "nr")]
    db: String,
    /// Its kind
    #[arg(long, value_name = "TYPE", default_value = "nucl", value_parser = choice(DB_TYPES))]
    dbtype: Molecule,
    /// Print the index and the file of sequences of each volume, with spaces between them
    #[arg(long)]
    getvolumespath: bool,
    /// Where to write; - is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    out: PathBuf,
    /// Add the error line of a failed run to this file too
    #[arg(long, value_name = "FILE")]
    logfile: Option<PathBuf>,
}

impl Run for Flags {
    fn run(self, call: &Call) -> Result<()> {
        let named = [self.db.clone().into(), self.out.clone()];
        call.console.log_to(self.logfile.as_deref(), &named)?;
        // BLAST+ exits with 1 here, and not with the 2 of a missing database.
        let found = Location::of(&self.db, self.dbtype);
        let location = found.map_err(|fault| Error::input(fault.message))?;
        let bytes = |path: &PathBuf| path.as_os_str().as_encoded_bytes().to_vec();
        let text = match self.getvolumespath {
            true => Vec::from_iter(location.volumes.iter().flatten().map(bytes)).join(&b' '),
            false => [bytes(&location.path), b"\n".into()].concat(),
        };
        save(&self.out, &location.files, &text)
    }
}
