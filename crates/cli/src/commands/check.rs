//! `karlin check`: reads a whole database and reports the first damage.

use crate::command::{Call, Command, Run};
use crate::flags::{DB_TYPES, choice};
use karlin::databases::check;
use karlin::{Molecule, Result};
use karlin_db::molecule_name;

pub const COMMAND: Command = Command::new::<Flags>("check", "Check a database for damage")
    .examples(&["db/proteins", "-dbtype nucl genomes"]);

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
