//! Finds and opens what is searched: a BLAST database, or sequences that are read into memory.

use crate::heading::holds_hmms;
use crate::input::{Input, Unread};
use crate::settings::Settings;
use crate::watch::Watch;
use karlin_core::{Error, Molecule, Result};
use karlin_db::{LOWER_CASE, SearchPath, split_names};
use karlin_report::Target;
use karlin_search::{Finder, Options, StoredHmm};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A BLAST database, or sequences held in memory. Threads may search it at once, and its clones
/// share the sequences.
#[derive(Clone)]
pub struct Database {
    pub(super) sequences: Arc<karlin_db::Database>,
    /// If it is a file of profile HMMs, the model behind each sequence.
    pub(super) hmms: Option<Arc<[StoredHmm]>>,
    /// How reports name it.
    pub(super) name: Target,
    pub(super) files: Vec<PathBuf>,
    /// If it was given as several files or databases, the first OID and the name of each file.
    pub(super) parts: Vec<(u32, String)>,
    pub(super) has_unread_proteins: bool,
}

impl Database {
    pub fn molecule(&self) -> Molecule {
        self.sequences.molecule()
    }

    pub fn title(&self) -> &str {
        self.sequences.title()
    }

    pub fn sequence_count(&self) -> u64 {
        self.sequences.sequence_count()
    }

    pub fn letter_count(&self) -> u64 {
        self.sequences.letter_count()
    }

    /// How many files or databases it was given as.
    pub(super) fn target_count(&self) -> usize {
        match self.name {
            Target::File(_) => self.parts.len(),
            Target::Database(_) => self.sequences.parts().len(),
        }
    }

    /// The sequences, to [fetch](crate::databases::Fetch) from or to describe.
    pub fn sequences(&self) -> &karlin_db::Database {
        &self.sequences
    }

    /// The files that were read, which no output may replace.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Whether it is the DNA of a GenBank or EMBL file, which may hold proteins too.
    pub fn has_unread_proteins(&self) -> bool {
        self.has_unread_proteins
    }

    /// Opens the databases of these names, and never a file of the same name.
    pub fn open_built(names: &str, molecule: impl Into<Option<Molecule>>) -> Result<Self> {
        let sequences = karlin_db::Database::open_built(names, molecule)?;
        let several = sequences
            .volume_names()
            .filter(|_| sequences.parts().len() > 1);
        Ok(Self {
            name: Target::Database(names.into()),
            hmms: None,
            files: sequences.files(),
            parts: several.collect(),
            has_unread_proteins: false,
            sequences: Arc::new(sequences),
        })
    }

    /// Opens what `-db` names in BLAST+'s commands: databases, or else sequence files. Without a
    /// molecule, the first file decides.
    pub fn open_named(
        names: &str,
        molecule: Option<Molecule>,
        forced: bool,
        watch: &Watch,
    ) -> Result<Self> {
        let Some(files) = SearchPath::from_environment().stand_in_files(names, molecule) else {
            return Self::open_built(names, molecule);
        };
        if files.first().is_some_and(|path| holds_hmms(path)) {
            return Self::of_hmms(Target::Database(names.into()), files, watch);
        }
        let unread = Input::Several(files.iter().map(Input::from).collect()).open(names)?;
        let (name, molecule) = (
            Target::Database(names.into()),
            molecule.unwrap_or(unread.molecule()),
        );
        let settings = Settings {
            force_molecule: forced,
            ..Settings::default()
        };
        Self::read(unread, name, files, molecule, &settings, watch)
    }

    /// Every target that is no database is read here, so that positions agree in all commands.
    fn read(
        unread: Unread,
        name: Target,
        files: Vec<PathBuf>,
        molecule: Molecule,
        settings: &Settings,
        watch: &Watch,
    ) -> Result<Self> {
        let has_unread_proteins = unread.is_annotated_dna() && molecule == Molecule::Dna;
        let mut records = unread.read(molecule, settings.force_molecule, watch)?;
        let shown = match &name {
            Target::File(_) if files.len() <= 1 => records.name().to_owned(),
            Target::File(name) | Target::Database(name) => name.clone(),
        };
        let (gauge, mut parts) = (records.gauge(), Vec::new());
        watch.begin("reading", move || gauge.share());
        let noting_files = (0..).map_while(|oid| {
            let record = records.next()?;
            let file = records.name();
            if files.len() > 1 && parts.last().is_none_or(|(_, last)| last != file) {
                parts.push((oid, file.to_owned()));
            }
            Some(record)
        });
        let parse_ids = settings.parse_deflines;
        let sequences =
            karlin_db::Database::from_records(molecule, &shown, noting_files, parse_ids)?;
        let empty = u64::from(sequences.oid_count()) - sequences.sequence_count();
        if empty > 0 {
            watch.warn(format!(
                "{shown}: {empty} of the records had no letters to search"
            ));
        }
        Ok(Self {
            sequences: Arc::new(sequences),
            hmms: None,
            name,
            files,
            parts,
            has_unread_proteins,
        })
    }

    /// Notes in `options` which masks of the subjects the settings ask for.
    pub(super) fn choose_masks(&self, settings: &Settings, options: &mut Options) -> Result<()> {
        let id = |name: &Option<String>| {
            name.as_deref()
                .map(|name| self.sequences.mask_algorithm(name))
        };
        options.subject_soft_mask = match self.name {
            Target::File(_) => options.lower_case_masking.then_some(LOWER_CASE),
            Target::Database(_) => id(&settings.db_soft_mask).transpose()?,
        };
        options.subject_hard_mask = id(&settings.db_hard_mask).transpose()?;
        // Without word hits, a soft mask on the subjects of a file would do nothing.
        if options.finder != Finder::Seeds && matches!(self.name, Target::File(_)) {
            let lower_case = options.subject_soft_mask.take();
            options.subject_hard_mask = options.subject_hard_mask.or(lower_case);
        }
        Ok(())
    }
}

/// A target that has been found. Its molecule helps to choose the program, which in turn says how
/// the target is read.
pub(super) enum Found {
    Open(Database),
    /// One or more names of databases.
    Databases(String, Molecule),
    /// Sequences with their name and their files. They are open already, as a pipe opens only once.
    Sequences(Unread, String, Vec<PathBuf>),
    /// Files of profile HMMs, with their name.
    Hmms(String, Vec<PathBuf>),
}

impl Found {
    /// A file goes before a database of the same name, which may be older than it, unless the
    /// settings need a database. Where a name has a database of each molecule, `preferred` decides.
    pub fn either(input: Input, preferred: Molecule, settings: &Settings) -> Result<Self> {
        let Some(path) = input.path() else {
            return Self::several(input, preferred, settings);
        };
        let name = path.display().to_string();
        if !is_file(path) || settings.needing_database().is_some() {
            return Self::databases(&name, preferred);
        }
        let stem = name.rsplit_once('.').map(|(stem, _)| stem);
        Self::sequences(input).map_err(|error| {
            match stem.filter(|stem| database_molecule(stem, preferred).is_some()) {
                Some(stem) => Error::input(format!("{error}; the database is named {stem}")),
                None => error,
            }
        })
    }

    /// Targets that are searched as one are all files, or else all databases.
    fn several(input: Input, preferred: Molecule, settings: &Settings) -> Result<Self> {
        let paths = input.files();
        let needs_database = settings.needing_database().is_some();
        let Some(odd) = paths.iter().find(|path| needs_database || !is_file(path)) else {
            return Self::sequences(input);
        };
        let Self::Databases(_, molecule) = Self::databases(&odd.to_string_lossy(), preferred)?
        else {
            return Self::sequences(input);
        };
        let names = paths.iter().map(|path| path.to_string_lossy());
        if let Some(other) = names
            .clone()
            .find(|name| database_molecule(name, molecule).is_none())
        {
            return Err(Error::input(format!(
                "{} is a database, and {other} is not: give only files, or only databases",
                odd.display()
            )));
        }
        let names: Vec<_> = names.map(|name| format!("\"{name}\"")).collect();
        Ok(Self::Databases(names.join(" "), molecule))
    }

    /// Databases, or else files in their folders.
    pub fn databases(names: &str, preferred: Molecule) -> Result<Self> {
        if let Some(molecule) = database_molecule(names, preferred) {
            return Ok(Self::Databases(names.into(), molecule));
        }
        let absent = || format!("no file or database is named {names}, here or on BLASTDB");
        let paths = SearchPath::from_environment().find_sequence_files(names);
        let paths = paths.ok_or_else(|| Error::database(absent()))?;
        let input = Input::Several(paths.into_iter().map(Input::Path).collect());
        let files = input.files();
        Self::files(input, names.into(), files)
    }

    pub fn sequences(input: Input) -> Result<Self> {
        let files = input.files();
        let name = match &files[..] {
            [] => "the target".into(),
            [only] => only.display().to_string(),
            [first, rest @ ..] => format!("{} and {} more", first.display(), rest.len()),
        };
        Self::files(input, name, files)
    }

    fn files(input: Input, name: String, files: Vec<PathBuf>) -> Result<Self> {
        let starts_with_hmms = files.first().is_some_and(|path| holds_hmms(path));
        Ok(match starts_with_hmms && input.is_only_files() {
            true => Self::Hmms(name, files),
            false => Self::Sequences(input.open(&name)?, name, files),
        })
    }

    pub fn molecule(&self) -> Molecule {
        match self {
            Self::Open(database) => database.molecule(),
            Self::Databases(_, molecule) => *molecule,
            Self::Sequences(unread, ..) => unread.molecule(),
            Self::Hmms(..) => Molecule::Protein,
        }
    }

    pub fn is_annotated_dna(&self) -> bool {
        matches!(self, Self::Sequences(unread, ..) if unread.is_annotated_dna())
    }

    /// Refuses the settings that suit only the other kind of target.
    pub fn check(&self, settings: &Settings) -> Result<()> {
        let (name, is_file) = match self {
            Self::Open(database) => match &database.name {
                Target::File(name) => (name, true),
                Target::Database(name) => (name, false),
            },
            Self::Sequences(_, name, _) | Self::Hmms(name, _) => (name, true),
            Self::Databases(name, _) => (name, false),
        };
        Err(Error::input(match settings.needing_database() {
            Some(setting) if is_file => format!(
                "-{setting} needs a database, and {name} is a file: build one with makeblastdb"
            ),
            _ if !is_file && settings.subject_loc.is_some() => {
                format!("-subject_loc needs a file, and {name} is a database")
            }
            _ => return Ok(()),
        }))
    }

    pub fn open(self, molecule: Molecule, settings: &Settings, watch: &Watch) -> Result<Database> {
        match self {
            Self::Open(database) => Ok(database),
            Self::Databases(names, _) => {
                let forced = settings.force_molecule;
                let mut database = Database::open_named(&names, Some(molecule), forced, watch)?;
                let sequences = Arc::get_mut(&mut database.sequences).expect("it has no clone yet");
                settings.narrow(sequences, watch)?;
                database.files.extend(settings.list_files());
                Ok(database)
            }
            Self::Sequences(unread, name, files) => {
                Database::read(unread, Target::File(name), files, molecule, settings, watch)
            }
            Self::Hmms(name, files) => Database::of_hmms(Target::File(name), files, watch),
        }
    }
}

fn is_file(path: &Path) -> bool {
    path == "-" || karlin_core::os::is_device(path) || path.is_file()
}

/// Of several names the first decides. Opening them reports any that disagrees.
fn database_molecule(names: &str, preferred: Molecule) -> Option<Molecule> {
    let folders = SearchPath::from_environment();
    let first = split_names(names).into_iter().next()?;
    let has = |name: &str, molecule| folders.has_database(name, molecule);
    let molecules = [preferred, Molecule::Protein, Molecule::Dna].into_iter();
    let named = |name| molecules.clone().find(|&molecule| has(name, molecule));
    named(names).or_else(|| named(&first))
}
