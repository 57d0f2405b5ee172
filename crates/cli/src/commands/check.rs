//! `karlin check`: reads a whole database and reports the first damage.

use super::blastdbcmd::print;
use super::makeblastdb::DbType;
use crate::command::Run;
use crate::{Call, Command};
use karlin_core::{Molecule, Result};
use karlin_db::{Database, SearchPath, Verified, molecule_name};

pub const COMMAND: Command = Command::new::<Flags>("check", "Check a database for damage")
    .examples(&["db/proteins", "-dbtype nucl genomes"]);

#[derive(clap::Args)]
struct Flags {
    /// The database's name, as for -db
    #[arg(value_name = "DB")]
    name: String,
    /// Which to check, if the name has both a protein and a nucleotide database. By default, both
    #[arg(long, value_name = "TYPE")]
    dbtype: Option<DbType>,
}

impl Run for Flags {
    fn run(self, _: &Call) -> Result<()> {
        let first = Database::open_built(&self.name, self.dbtype.map(Molecule::from))?;
        let has_twin = self.dbtype.is_none()
            && first.molecule() == Molecule::Protein
            && SearchPath::from_environment().has_database(&self.name, Molecule::Dna);
        let twin = has_twin.then(|| Database::open_built(&self.name, Molecule::Dna));
        let mut report = String::new();
        for database in [Ok(first)].into_iter().chain(twin) {
            let database = database?;
            let Verified {
                volumes,
                volumes_with_checksums,
                sequences,
            } = database.verify()?;
            report += &format!(
                "{}: no damage found ({} sequences: {sequences}; volumes: {volumes}, of which \
                 with checksums: {volumes_with_checksums})\n",
                self.name,
                molecule_name(database.molecule())
            );
            if volumes_with_checksums < volumes {
                report += "Without checksums a changed letter cannot be seen; \
                           karlin makeblastdb writes them.\n";
            }
        }
        print("-".as_ref(), &[], report.as_bytes())
    }
}
