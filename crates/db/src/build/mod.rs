//! Writing a database.
//!
//! Sequences and deflines stream to disk, one volume at a time, and only the indexes of ids are held in
//! memory ([`ids`]). All files are written out of sight and then put in place together ([`staging`]).

mod ids;
pub mod labels;
pub mod profiles;
mod staging;

use crate::database::Database;
use crate::format::alias::Alias;
use crate::format::checksums::{BlockSums, index_ending};
use crate::format::defline::Defline;
use crate::format::index::IndexHead;
use crate::format::layout::{Entry, VolumeLayout};
use crate::format::masks::{MaskAlgorithm, SequenceMasks, column_entry, column_index};
use crate::format::profiles::ProfileScheme;
use crate::format::seqid::SeqId;
use crate::format::stem::extension;
use ids::{SeenIds, SharedIds, VolumeIds};
use karlin_core::input::LONGEST_SEQUENCE;
use karlin_core::output::is_file_name;
use karlin_core::{Error, Molecule, Result};
use profiles::{NewProfile, ProfileFiles};
use staging::{StagedFile, Staging};
use std::io;
use std::path::{Path, PathBuf};

pub struct BuildOptions {
    pub molecule: Molecule,
    pub title: String,
    /// 4 or 5.
    pub version: u32,
    /// Whether sequences can be fetched by id. Ids must then be distinct.
    pub index_ids: bool,
    /// A new volume starts before a file of sequences, titles or masks passes this size.
    pub max_file_size: u32,
    pub mask_algorithms: Vec<MaskAlgorithm>,
    /// Put before each file name in the metadata.
    pub metadata_prefix: String,
    /// Makes it a database of profiles, which takes [`Builder::add_profile`] alone.
    pub profiles: Option<ProfileScheme>,
}

impl BuildOptions {
    pub fn new(molecule: Molecule, title: impl Into<String>) -> Self {
        Self {
            molecule,
            title: title.into(),
            version: 5,
            index_ids: false,
            max_file_size: 3_000_000_000,
            mask_algorithms: Vec::new(),
            metadata_prefix: String::new(),
            profiles: None,
        }
    }
}

struct OpenVolume {
    layout: VolumeLayout,
    /// Titles and sequences, then the two forms of the masks if there are any.
    streams: Vec<StagedFile>,
    mask_offsets: Vec<u32>,
    ids: VolumeIds,
    profiles: Option<ProfileFiles>,
}

const STREAMS: [&str; 4] = ["hr", "sq", "ab", "ac"];

/// A volume whose files are staged under its number, since their names depend on how many follow.
struct ClosedVolume {
    count: u32,
    /// By extension.
    files: Vec<(String, BlockSums)>,
}

/// Builds a database. Until [`finish`](Self::finish) succeeds, the old one stays as it is.
///
/// ```
/// use karlin_core::Molecule::Dna;
/// use karlin_db::{BuildOptions, Builder, Database, Defline};
/// let folder = tempfile::tempdir().unwrap();
/// let path = folder.path().join("genes");
/// let mut builder = Builder::new(&path, BuildOptions::new(Dna, "Genes"))?;
/// builder.add(&Dna.encode("ACGTN"), Defline::of_record("g1", Dna, false, 0), &Vec::new())?;
/// builder.finish(&[])?;
/// let database = Database::open_built(path.to_str().unwrap(), Dna)?;
/// assert_eq!(Dna.decode(&database.residues(0, 0..5)?), "ACGTN");
/// # Ok::<(), karlin_core::Error>(())
/// ```
pub struct Builder {
    name: String,
    options: BuildOptions,
    date: String,
    open: Option<OpenVolume>,
    closed: Vec<ClosedVolume>,
    shared: SharedIds,
    seen: SeenIds,
    count: u32,
    entry: Entry,
    staging: Staging,
}

impl Builder {
    pub fn new(path: &Path, options: BuildOptions) -> Result<Self> {
        let name = path.file_name().and_then(|name| name.to_str());
        let is_usable = |name: &&str| {
            path.to_string_lossy().ends_with(name)
                && is_file_name(path)
                && !name.contains(['"', '\n', '\r'])
        };
        let Some(name) = name.filter(is_usable) else {
            return Err(Error::input(format!(
                "{} cannot name a database: it must end in a valid file name without double quotes",
                path.display()
            )));
        };
        Ok(Self {
            name: name.into(),
            date: crate::date::long_now(),
            open: None,
            closed: Vec::new(),
            shared: SharedIds::default(),
            seen: SeenIds::default(),
            count: 0,
            entry: Entry::default(),
            staging: Staging::begin(path, options.molecule)?,
            options,
        })
    }

    /// Whether a database of this name exists.
    pub fn replaces(&self) -> bool {
        !self.staging.old_files().is_empty()
    }

    /// Adds a sequence. A defline whose id is a position gets the right one.
    pub fn add(
        &mut self,
        residues: &[u8],
        mut deflines: Vec<Defline>,
        masks: &SequenceMasks,
    ) -> Result<()> {
        if residues.len() > LONGEST_SEQUENCE || self.count == i32::MAX as u32 {
            return Err(Error::input(format!(
                "sequence {} passes the format's limit of {LONGEST_SEQUENCE} letters in a \
                 sequence, or sequences in a database",
                self.count + 1
            )));
        }
        if self.options.index_ids {
            self.require_new_ids(&deflines)?;
        }
        let written = self.write(residues, &mut deflines, masks);
        written.map_err(|error| self.staging.failure(&error))
    }

    /// Adds a profile, with its protein.
    pub fn add_profile(&mut self, profile: &NewProfile, defline: Defline) -> Result<()> {
        self.add(&profile.letters, vec![defline], &Vec::new())?;
        let files = self.open.as_mut().and_then(|open| open.profiles.as_mut());
        let pushed = files.expect("the options have a scheme").push(profile);
        pushed.map_err(|error| self.staging.failure(&error))
    }

    /// Has the next sequence start a volume.
    pub fn end_volume(&mut self) -> Result<()> {
        let closed = (self.open.take()).map_or(Ok(()), |volume| self.close_volume(volume));
        closed.map_err(|error| self.staging.failure(&error))
    }

    fn require_new_ids(&mut self, deflines: &[Defline]) -> Result<()> {
        let ids = deflines.iter().flat_map(|defline| &defline.ids);
        let mut names: Vec<_> = ids
            .filter(|id| id.as_ordinal().is_none())
            .map(SeqId::bare)
            .collect();
        names.sort_unstable();
        names.dedup();
        for name in names {
            if !self.seen.insert(&name) {
                let without_ids = match self.options.profiles {
                    Some(_) => "with -index false",
                    None => "without -parse_seqids",
                };
                return Err(Error::input(format!(
                    "the id {name} is used twice; rename one, or build {without_ids}"
                )));
            }
        }
        Ok(())
    }

    fn write(
        &mut self,
        residues: &[u8],
        deflines: &mut [Defline],
        masks: &SequenceMasks,
    ) -> io::Result<()> {
        let mask_entry = column_entry(masks);
        self.entry.set_residues(self.options.molecule, residues);
        let mut volume = self.open.take().map_or_else(|| self.open_volume(), Ok)?;
        self.describe(deflines, volume.layout.count());
        let (oid, limit) = (volume.layout.count(), self.options.max_file_size);
        let masks_end = volume.mask_offsets[oid as usize] as usize + mask_entry[0].len();
        if oid > 0 && (!volume.layout.has_room(&self.entry, limit) || masks_end > limit as usize) {
            self.close_volume(volume)?;
            volume = self.open_volume()?;
            self.describe(deflines, 0);
        }
        let oid = volume.layout.count();
        let Entry {
            header, sequence, ..
        } = &self.entry;
        let parts = [header, sequence].into_iter().chain(&mask_entry);
        for (stream, bytes) in volume.streams.iter_mut().zip(parts) {
            stream.write(bytes)?;
        }
        volume.layout.push(&self.entry);
        volume
            .mask_offsets
            .push(volume.mask_offsets[oid as usize] + mask_entry[0].len() as u32);
        if self.options.index_ids {
            volume.ids.add(deflines, oid, self.options.version);
        }
        if self.options.version == 5 {
            self.shared.add_taxids(deflines, self.count);
            if self.options.index_ids {
                self.shared.add_names(deflines, self.count);
            }
        }
        self.count += 1;
        self.open = Some(volume);
        Ok(())
    }

    fn describe(&mut self, deflines: &mut [Defline], oid: u32) {
        for defline in deflines.iter_mut().filter(|defline| defline.is_unparsed()) {
            defline.ids[0] = SeqId::ordinal(oid);
        }
        self.entry.set_deflines(deflines);
    }

    fn extension(&self, kind: &str) -> String {
        extension(self.options.molecule, kind)
    }

    fn open_volume(&self) -> io::Result<OpenVolume> {
        let number = self.closed.len() as u32;
        let has_masks = !self.options.mask_algorithms.is_empty();
        let mut streams = Vec::new();
        for kind in &STREAMS[..if has_masks { 4 } else { 2 }] {
            let name = format!("{number}{}", self.extension(kind));
            streams.push(self.staging.create(&name)?);
        }
        streams[1].write(&VolumeLayout::BORDER)?;
        Ok(OpenVolume {
            layout: VolumeLayout::new(IndexHead {
                version: self.options.version,
                number,
                id_table: format!("{}.{}", self.name, self.extension("db")),
                date: self.date.clone(),
                ..IndexHead::empty(self.options.molecule, &self.options.title)
            }),
            streams,
            mask_offsets: vec![0],
            ids: VolumeIds::default(),
            profiles: self.options.profiles.as_ref().map(ProfileFiles::new),
        })
    }

    fn close_volume(&mut self, volume: OpenVolume) -> io::Result<()> {
        let (number, count, mut files) = (self.closed.len(), volume.layout.count(), Vec::new());
        for (kind, stream) in STREAMS.iter().zip(volume.streams) {
            files.push((self.extension(kind), stream.finish()?));
        }
        let mut whole = vec![("in", volume.layout.finish())];
        if !self.options.mask_algorithms.is_empty() {
            let index = column_index(&self.options.mask_algorithms, &volume.mask_offsets);
            whole.push(("aa", index));
        }
        if self.options.index_ids {
            whole.extend(volume.ids.files());
        }
        whole.extend(volume.profiles.into_iter().flat_map(ProfileFiles::files));
        for (kind, bytes) in whole {
            let extension = self.extension(kind);
            let sums = self
                .staging
                .write(&format!("{number}{extension}"), &bytes)?;
            files.push((extension, sums));
        }
        self.closed.push(ClosedVolume { count, files });
        Ok(())
    }

    /// Writes what remains, and gives every file its name.
    fn stage(&mut self) -> io::Result<()> {
        let last = self.open.take().map_or_else(|| self.open_volume(), Ok)?;
        self.close_volume(last)?;
        let mut volumes = std::mem::take(&mut self.closed);
        let digits = match volumes.len() {
            ..=100 => 2,
            count => count.to_string().len(),
        };
        let mut named = Vec::new();
        for (number, volume) in volumes.iter().enumerate() {
            let name = match volumes.len() {
                1 => self.name.clone(),
                _ => format!("{}.{number:0digits$}", self.name),
            };
            for (extension, _) in &volume.files {
                self.staging.rename(
                    &format!("{number}{extension}"),
                    &format!("{name}.{extension}"),
                )?;
            }
            named.push((name, volume.count));
        }
        if self.options.version == 5 {
            for (kind, bytes) in std::mem::take(&mut self.shared).files(&named) {
                let sums = self.write_whole(&self.name, kind, &bytes)?;
                volumes[0].files.push((self.extension(kind), sums));
            }
        }
        for (volume, (name, _)) in volumes.iter().zip(&named) {
            let index = format!("{name}.{}", self.extension("in"));
            self.staging.append(&index, &index_ending(&volume.files))?;
        }
        if named.len() > 1 {
            let alias = Alias {
                title: Some(self.options.title.clone()),
                members: named.into_iter().map(|volume| volume.0).collect(),
                ..Alias::default()
            };
            self.write_whole(&self.name, "al", alias.to_string().as_bytes())?;
        }
        Ok(())
    }

    fn write_whole(&self, name: &str, kind: &str, bytes: &[u8]) -> io::Result<BlockSums> {
        self.staging
            .write(&format!("{name}.{}", self.extension(kind)), bytes)
    }

    /// Puts the database in place, unless one of its files is among `inputs`.
    pub fn finish(mut self, inputs: &[PathBuf]) -> Result<()> {
        self.seen = SeenIds::default();
        self.stage().map_err(|error| self.staging.failure(&error))?;
        let staged = self.staging.folder.join(&self.name);
        let staged = Database::open_built(&staged.to_string_lossy(), self.options.molecule)?;
        let metadata = staged.metadata(&self.options.metadata_prefix)?;
        drop(staged);
        let written = self.write_whole(&self.name, "js", metadata.as_bytes());
        written.map_err(|error| self.staging.failure(&error))?;
        self.staging.commit(inputs)
    }
}
