//! The flags that say what is searched.

use crate::Call;
use crate::commands::restrict::RestrictArgs;
use crate::progress::Bar;
use karlin::{Input, Records};
use karlin_core::{Error, Molecule, Result};
use karlin_db::{Database, LOWER_CASE};
use karlin_report::Target;
use karlin_search::Options;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(rename_all = "snake_case", next_help_heading = "Input")]
pub struct Subjects {
    /// The database to search, or several in quotes. A FASTA file will do too
    #[arg(long, value_name = "NAME")]
    db: Option<String>,
    /// A FASTA file to search, in place of a database
    #[arg(long, value_name = "FILE", conflicts_with_all = ["db", "list", "no_taxid_expansion"])]
    pub subject: Option<PathBuf>,
    /// Start no alignment in what this algorithm masked in the database: its id or name
    #[arg(long, value_name = "ALGORITHM", conflicts_with_all = ["subject", "db_hard_mask"])]
    db_soft_mask: Option<String>,
    /// Align nothing that this algorithm masked in the database
    #[arg(long, value_name = "ALGORITHM", conflicts_with = "subject")]
    db_hard_mask: Option<String>,
    #[command(flatten, next_help_heading = "Part of a database")]
    restriction: RestrictArgs,
}

impl Subjects {
    pub fn target(&self) -> Result<Target> {
        match (&self.db, &self.subject) {
            (Some(names), _) => Ok(Target::Database(names.trim().into())),
            (_, Some(path)) => Ok(Target::File(path.display().to_string())),
            _ => Err(Error::input(
                "give -db or -subject, to say what is searched",
            )),
        }
    }

    /// The files that were read, which no output may replace.
    pub fn files(&self, database: &Database) -> Vec<PathBuf> {
        [
            database.files(),
            self.restriction.files(),
            Vec::from_iter(self.subject.clone()),
        ]
        .concat()
    }

    /// Opens the subjects, and notes in `options` which of their masks to use.
    pub fn open(
        &self,
        options: &mut Options,
        parse_ids: bool,
        force_molecule: bool,
        call: &Call,
    ) -> Result<Database> {
        let molecule = options.program().subject_molecule();
        let database = match &self.subject {
            Some(path) => {
                let records =
                    Input::from(path)
                        .open("")?
                        .read(molecule, force_molecule, &call.watch)?;
                load(records, molecule, parse_ids, call)?
            }
            None => self.open_database(molecule, call)?,
        };
        self.choose_masks(options, &database)?;
        Ok(database)
    }

    pub fn open_database(&self, molecule: Molecule, call: &Call) -> Result<Database> {
        let names = self.db.as_deref().unwrap_or_default().trim();
        let mut database = Database::open(names, molecule)?;
        for warning in self.restriction.apply(&mut database)? {
            call.warn(warning);
        }
        Ok(database)
    }

    pub fn choose_masks(&self, options: &mut Options, database: &Database) -> Result<()> {
        let algorithm = |name: &Option<String>| {
            let id = name.as_deref().map(|name| database.mask_algorithm(name));
            id.transpose()
        };
        options.subject_soft_mask = match self.subject {
            Some(_) => options.lower_case_masking.then_some(LOWER_CASE),
            None => algorithm(&self.db_soft_mask)?,
        };
        options.subject_hard_mask = algorithm(&self.db_hard_mask)?;
        Ok(())
    }

    /// The value of `-db` or `-subject`.
    pub fn name(&self) -> Option<&str> {
        let file = || self.subject.as_deref()?.to_str();
        self.db.as_deref().map(str::trim).or_else(file)
    }

    /// Makes `name` the value of one of those two.
    pub fn set(&mut self, name: &str, is_file: bool) {
        self.subject = is_file.then(|| name.into());
        self.db = (!is_file).then(|| name.into());
    }
}

/// Reads a file of subjects into memory.
pub fn load(
    records: Records,
    molecule: Molecule,
    parse_ids: bool,
    call: &Call,
) -> Result<Database> {
    let (name, bar) = (
        records.name().to_owned(),
        Bar::reading(call, records.gauge()),
    );
    let database = Database::from_records(molecule, &name, records, parse_ids)?;
    drop(bar);
    match u64::from(database.oid_count()) - database.sequence_count() {
        0 => {}
        empty => call.warn(format_args!(
            "{name}: {empty} of the records had no letters to search"
        )),
    }
    Ok(database)
}
