//! Builds a database from sequences or from other databases, with their taxids and masks.

use crate::input::{Input, Records};
use crate::watch::Watch;
use karlin_core::input::display_name;
use karlin_core::{Error, Molecule, Result};
use karlin_db::{
    BuildOptions, Builder, Database, Defline, MaskSources, SeqId, SequenceMasks, TaxidMap,
};
use std::path::{Path, PathBuf};

/// What a new database is made from.
#[derive(Clone, Debug)]
pub enum BuildInput {
    Sequences(Input),
    /// Names separated by spaces. Their ids, taxids and masks are copied.
    Databases(String),
}

impl BuildInput {
    /// The molecule of the first database, or the better guess from the first letters.
    pub fn molecule(&self) -> Result<Molecule> {
        match self {
            Self::Databases(names) => Ok(Database::open_built(names, None)?.molecule()),
            // A pipe could not be read a second time.
            Self::Sequences(input) if input.files().iter().any(|file| is_pipe(file)) => {
                Err(Error::input("give -dbtype to say what a pipe holds"))
            }
            Self::Sequences(input) => Ok(input.clone().open(ROLE)?.molecule()),
        }
    }
}

fn is_pipe(path: &Path) -> bool {
    path == "-" || karlin_core::os::is_device(path)
}

#[derive(Clone, Debug)]
pub enum Taxids {
    /// One taxid for all the sequences.
    All(u32),
    /// A file with an id and its taxid on each line.
    Map(PathBuf),
}

/// A file that a masker wrote as `maskinfo_asn1_bin` or `maskinfo_asn1_text`.
#[derive(Clone, Debug, Default)]
pub struct MaskFile {
    pub path: PathBuf,
    /// By default, the masker's.
    pub name: Option<String>,
    /// Stored only with a name.
    pub description: String,
}

/// A database to build. An older one of its name stays whole until the new one is complete.
///
/// ```
/// use karlin::databases::{Build, Taxids};
/// use karlin::{Input, Molecule, Watch};
/// # let folder = tempfile::tempdir().unwrap();
/// let fasta = Input::Text(">p1\nMKVLW\n>empty\n".into());
/// let build = Build {
///     taxids: Some(Taxids::All(562)),
///     ..Build::new(fasta, Molecule::Protein, folder.path().join("proteins"))
/// };
/// let built = build.run(&Watch::default())?;
/// assert_eq!((built.sequences, built.empty), (1, vec!["empty".into()]));
/// # Ok::<(), karlin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Build {
    pub input: BuildInput,
    pub molecule: Molecule,
    /// The database's name, with its folder.
    pub out: PathBuf,
    /// By default that of the databases that are copied, or else the new one's name.
    pub title: Option<String>,
    /// Read ids from the titles, so that sequences can be fetched and filtered by id.
    pub parse_seqids: bool,
    /// Take the input as `molecule`, even if it looks like the other one.
    pub force_molecule: bool,
    pub taxids: Option<Taxids>,
    pub masks: Vec<MaskFile>,
    /// The version of the format: 4 or 5.
    pub version: u32,
    /// A new volume starts before a file grows past this many bytes.
    pub max_file_size: u32,
    /// The folder that the metadata gives for the database's files.
    pub metadata_prefix: String,
}

/// What a build did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Built {
    pub title: String,
    pub sequences: u64,
    /// Whether there was a database of this name before.
    pub replaced: bool,
    /// The ids of the records that were left out because they have no letters.
    pub empty: Vec<String>,
    /// A line on each profile that was left out of a database for `deltablast`.
    pub excluded: Vec<String>,
}

/// The files and texts of an input, each by itself, since maskers number the records of each.
fn parts(input: Input) -> Vec<Input> {
    match input {
        Input::Several(inputs) => inputs.into_iter().flat_map(parts).collect(),
        input => vec![input],
    }
}

impl Build {
    /// A build with `makeblastdb`'s defaults.
    pub fn new(input: impl Into<Input>, molecule: Molecule, out: impl Into<PathBuf>) -> Self {
        let defaults = BuildOptions::new(molecule, "");
        Self {
            input: BuildInput::Sequences(input.into()),
            molecule,
            out: out.into(),
            title: None,
            parse_seqids: false,
            force_molecule: false,
            taxids: None,
            masks: Vec::new(),
            version: defaults.version,
            max_file_size: defaults.max_file_size,
            metadata_prefix: defaults.metadata_prefix,
        }
    }

    /// The files that it reads, which no output may replace.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        let mut files = match &self.input {
            BuildInput::Sequences(input) => input.files(),
            BuildInput::Databases(names) => Database::open_built(names, self.molecule)?.files(),
        };
        files.extend(self.masks.iter().map(|masks| masks.path.clone()));
        if let Some(Taxids::Map(path)) = &self.taxids {
            files.push(path.clone());
        }
        Ok(files)
    }

    pub fn run(mut self, watch: &Watch) -> Result<Built> {
        let (files, nothing) = (self.files()?, BuildInput::Databases(String::new()));
        let (original, inputs, name) = match std::mem::replace(&mut self.input, nothing) {
            BuildInput::Databases(names) => {
                let original = Database::open_built(&names, self.molecule)?;
                (Some(original), Vec::new(), names)
            }
            BuildInput::Sequences(input) => {
                let mut names: Vec<_> = input.files().iter().map(display_name).collect();
                names.extend(names.is_empty().then(|| ROLE.into()));
                (None, parts(input), names.join(" "))
            }
        };
        let (taxid_map, masks) = self.labels(original.as_ref())?;
        // The first file is opened before anything is made, so a mistyped name leaves nothing behind.
        let mut inputs = inputs.into_iter().map(|input| input.open(ROLE));
        let first = inputs.next().transpose()?;
        let copied_title = original.as_ref().map(|it| it.title().into());
        let title = self.title.clone().or(copied_title);
        let title = title.unwrap_or_else(|| self.out.display().to_string());
        let options = BuildOptions {
            version: self.version,
            index_ids: self.parse_seqids || original.is_some(),
            max_file_size: self.max_file_size,
            mask_algorithms: masks.algorithms.clone(),
            metadata_prefix: self.metadata_prefix.clone(),
            ..BuildOptions::new(self.molecule, &title)
        };
        let builder = Builder::new(&self.out, options)?;
        let built = Built {
            title,
            replaced: builder.replaces(),
            ..Built::default()
        };
        let mut filler = Filler {
            request: &self,
            builder,
            taxid_map,
            was_mapped: false,
            masks,
            built,
        };
        if let Some(original) = &original {
            filler.copy(original, watch)?;
        }
        for input in first.map(Ok).into_iter().chain(inputs) {
            let records = input?.read(self.molecule, self.force_molecule, watch)?;
            let gauge = records.gauge();
            watch.begin("reading", move || gauge.share());
            filler.read(records.keeping_hyphens())?;
        }
        if filler.built.sequences == 0 {
            return Err(Error::input(format!("{name} holds no sequences")));
        }
        filler.masks.require_use()?;
        watch.begin("indexing", || None);
        filler.builder.finish(&files)?;
        if let (Some(Taxids::Map(path)), false) = (&self.taxids, filler.was_mapped) {
            watch.warn(format!("no sequence has an id in {}", path.display()));
        }
        Ok(filler.built)
    }

    /// Checks the settings, and reads the files of taxids and masks.
    fn labels(&self, original: Option<&Database>) -> Result<(TaxidMap, MaskSources)> {
        let taxid_map = match &self.taxids {
            _ if !matches!(self.version, 4 | 5) => {
                Err(Error::input("-blastdb_version must be 4 or 5"))
            }
            Some(Taxids::All(taxid)) if *taxid > i32::MAX as u32 => {
                Err(Error::input(format!("-taxid {taxid} is too large")))
            }
            Some(Taxids::Map(_)) if !self.parse_seqids && original.is_none() => {
                Err(Error::input("-taxid_map needs -parse_seqids"))
            }
            Some(Taxids::Map(path)) => TaxidMap::read(path),
            _ => Ok(TaxidMap::default()),
        }?;
        let mut masks = MaskSources::default();
        masks.algorithms = original
            .map_or(Ok(&[][..]), Database::mask_algorithms)?
            .to_vec();
        for file in &self.masks {
            let name = file.name.as_deref();
            if let Some(number) = name.filter(|name| name.parse::<i64>().is_ok()) {
                return Err(Error::input(format!(
                    "-mask_id {number} would read as an id; use a word"
                )));
            }
            masks.add(&file.path, name.map(|name| (name, &*file.description)))?;
        }
        Ok((taxid_map, masks))
    }
}

/// What messages call sequences that come from memory.
const ROLE: &str = "the input";

/// Gives each sequence its taxids and masks on its way into the database.
struct Filler<'a> {
    request: &'a Build,
    builder: Builder,
    taxid_map: TaxidMap,
    was_mapped: bool,
    masks: MaskSources,
    built: Built,
}

impl Filler<'_> {
    fn add(
        &mut self,
        residues: &[u8],
        mut deflines: Vec<Defline>,
        masks: &SequenceMasks,
    ) -> Result<()> {
        for defline in &mut deflines {
            let taxid = match self.request.taxids {
                Some(Taxids::All(taxid)) => Some(taxid),
                Some(Taxids::Map(_)) => self.taxid_map.taxid(&defline.ids),
                None => None,
            };
            self.was_mapped |= taxid.is_some();
            defline.taxid = taxid.unwrap_or(defline.taxid);
        }
        self.built.sequences += 1;
        self.builder.add(residues, deflines, masks)
    }

    fn read(&mut self, records: Records) -> Result<()> {
        let (molecule, parse_seqids) = (self.request.molecule, self.request.parse_seqids);
        for (index, record) in records.enumerate() {
            let record = record?;
            if record.residues.is_empty() {
                self.built.empty.push(record.id().into());
                continue;
            }
            let deflines = Defline::of_record(&record.title, molecule, parse_seqids, 0);
            let mut masks = Vec::new();
            if !self.request.masks.is_empty() {
                // Maskers name the sequences of unparsed FASTA by their place in the file.
                let place = [SeqId::Local((index + 1).to_string())];
                let ids = if deflines[0].is_unparsed() {
                    &place
                } else {
                    &deflines[0].ids[..]
                };
                masks = self.masks.of(ids, record.residues.len())?;
            }
            self.add(&record.residues, deflines, &masks)?;
        }
        Ok(())
    }

    fn copy(&mut self, original: &Database, watch: &Watch) -> Result<()> {
        for oid in original.oids() {
            watch.progress().check()?;
            let residues = original.residues(oid, 0..usize::MAX)?;
            let deflines = original.deflines(oid)?;
            let ids: Vec<_> = deflines.iter().flat_map(|it| it.ids.clone()).collect();
            let mut masks = self.masks.of(&ids, residues.len())?;
            for algorithm in original.mask_algorithms()? {
                masks.push((algorithm.id, original.masks(oid, algorithm.id)?));
            }
            self.add(&residues, deflines, &masks)?;
        }
        Ok(())
    }
}
