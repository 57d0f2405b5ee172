//! Opens, builds, describes and checks databases, and fetches from them.

use crate::given::Given;
use crate::job::{Job, Sender, exception};
use crate::search::{self, settings};
use crate::tools::{Keywords, refusal};
use karlin::databases::{
    AliasList, Build, BuildInput, Entries, Entry, Fetch, MaskFile, NewAlias, Summary, Taxa, Taxids,
    View, first_few, parse_range, taxa_in,
};
use karlin::settings::values;
use karlin::{Error, Input, MOLECULES, Molecule, Result, Watch};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::path::{Path, PathBuf};

/// Entries go to Python in lists of about this many bytes.
const BATCH_BYTES: usize = 1 << 18;

#[pyclass(frozen, module = "karlin._native")]
pub struct Database(pub karlin::Database);

/// An id, perhaps with a first and a last position, which run backward for the minus strand.
type Place = (String, Option<(usize, usize)>);

/// The fields of Python's `Entry`: the id, the description, the letters and the taxid.
type EntryFields = (String, String, String, Option<u32>);

#[pymethods]
impl Database {
    #[getter]
    fn is_protein(&self) -> bool {
        self.0.molecule() == Molecule::Protein
    }

    #[getter]
    fn has_unread_proteins(&self) -> bool {
        self.0.has_unread_proteins()
    }

    #[getter]
    fn title(&self) -> &str {
        self.0.title()
    }

    #[getter]
    fn sequences(&self) -> u64 {
        self.0.sequence_count()
    }

    #[getter]
    fn letters(&self) -> u64 {
        self.0.letter_count()
    }

    fn info<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let summary = py.detach(|| Summary::of(self.0.sequences(), true));
        let (summary, info) = (summary.map_err(exception)?, PyDict::new(py));
        info.set_item("longest", summary.longest)?;
        info.set_item("date", summary.date)?;
        info.set_item("version", summary.version)?;
        let masks = summary.masks.into_iter().map(|mask| mask.name);
        info.set_item("masks", Vec::from_iter(masks))?;
        Ok(info)
    }

    /// The taxid, the number of sequences and the scientific name of each taxon.
    fn taxa(&self, py: Python<'_>) -> PyResult<Vec<(u32, u64, Option<String>)>> {
        let taxa = py.detach(|| taxa_in(self.0.sequences()));
        let taxa = taxa.map_err(exception)?.into_iter();
        let named = taxa.map(|it| (it.taxid, it.sequences, it.names.map(|it| it.scientific)));
        Ok(named.collect())
    }

    /// Yields lists of entries, each with the ids that were skipped and why.
    fn fetch(&self, wanted: Option<Vec<Place>>, keywords: Keywords) -> PyResult<Job> {
        let usual = self.fetch_request(&keywords)?;
        let request = |ids: &[Place]| {
            let mut fetch = usual.clone();
            fetch.entries = Entries::Ids(ids.iter().map(|one| one.0.clone()).collect());
            if let Some((first, last)) = ids[0].1 {
                let range = parse_range(&format!("{}-{}", first.min(last), first.max(last)));
                (fetch.view.range, fetch.view.minus) =
                    (Some(range.map_err(refusal)?), first > last);
            }
            Ok(fetch)
        };
        let has_places = wanted.iter().flatten().any(|one| one.1.is_some());
        let requests: Vec<_> = match &wanted {
            None => vec![usual.clone()],
            Some(_) if !matches!(usual.entries, Entries::All) => {
                return Err(refusal("give either ids or taxa".into()));
            }
            Some(_) if has_places && (usual.view.range.is_some() || usual.view.minus) => {
                let advice = "an id with its own positions takes neither range nor strand";
                return Err(refusal(advice.into()));
            }
            Some(ids) => (ids.chunk_by(|a, b| a.1 == b.1).map(request)).collect::<PyResult<_>>()?,
        };
        keywords.finish()?;
        let database = self.0.clone();
        Job::start(move |watch, send| send_entries(&database, &requests, watch, send))
    }
}

impl Database {
    fn fetch_request(&self, keywords: &Keywords) -> PyResult<Fetch> {
        let exactly = keywords.switch("no_taxid_expansion")?;
        let taxa = match (
            keywords.read("taxids", values::taxids)?,
            keywords.take::<PathBuf>("taxidlist")?,
        ) {
            (Some(_), Some(_)) => return Err(refusal("give either taxids or taxidlist".into())),
            (Some(taxids), _) => Some(Taxa::new(taxids, exactly)),
            (None, None) if exactly => return Err(refusal("no_taxid_expansion needs taxa".into())),
            (_, path) => path.map(|path| Taxa::read(&path, exactly)),
        };
        let masks = keywords.take::<String>("mask_sequence_with")?;
        let masks = masks.map(|name| self.0.sequences().mask_algorithm(&name));
        let strands = [("plus", false), ("minus", true)];
        let minus = keywords.choice("strand", &strands)?.unwrap_or(false);
        let range = keywords.read("range", |text| {
            let mut view = View {
                minus,
                ..View::default()
            };
            view.set_range(text).map(|()| view.range)
        })?;
        Ok(Fetch {
            entries: (taxa.transpose().map_err(exception)?).map_or(Entries::All, Entries::Taxa),
            view: View {
                range: range.flatten(),
                minus,
                mask_algorithm: masks.transpose().map_err(exception)?,
            },
            // An entry has one id, which should be the one that was asked for.
            target_only: true,
        })
    }
}

fn send_entries(
    database: &karlin::Database,
    requests: &[Fetch],
    watch: &Watch,
    send: Sender,
) -> Result<()> {
    let send = |entries: Vec<EntryFields>, skipped: Vec<(String, String)>| {
        send(Box::new(|py| (entries, skipped).into_py_any(py)))
    };
    let (mut entries, mut skipped, mut bytes) = (Vec::new(), Vec::new(), 0);
    for request in requests {
        let fetched = request.run(database.sequences(), watch, |entry| {
            let fields = entry_fields(&entry)?;
            bytes += size_of::<EntryFields>() + fields.2.len();
            entries.push(fields);
            if bytes >= BATCH_BYTES {
                bytes = 0;
                send(std::mem::take(&mut entries), Vec::new())?;
            }
            Ok(())
        })?;
        skipped.extend(fetched.skipped);
    }
    send(entries, skipped)
}

fn entry_fields(entry: &Entry) -> Result<EntryFields> {
    let (id, description, taxid) = entry.name()?;
    let letters = String::from_utf8(entry.letters()?).expect("sequence letters are ASCII");
    Ok((id, description, letters, taxid))
}

#[pyfunction]
pub fn open(target: Given, keywords: search::Keywords) -> PyResult<Job> {
    let (target, settings) = (Input::from(target), settings(keywords)?);
    Job::start(move |watch, send| {
        let database = karlin::Database::open_with(target, settings, watch)?;
        send(Box::new(|py| Database(database).into_py_any(py)))
    })
}

fn send_built(name: &Path, molecule: Molecule, send: Sender) -> Result<()> {
    let database = karlin::Database::open_built(&name.to_string_lossy(), molecule)?;
    send(Box::new(|py| Database(database).into_py_any(py)))
}

/// Yields the new database. Each of `masks` is a file, its name and its description.
#[pyfunction]
pub fn build(
    input: Given,
    out: PathBuf,
    masks: Vec<(PathBuf, Option<String>, String)>,
    keywords: Keywords,
) -> PyResult<Job> {
    let input = Input::from(input);
    let copies = keywords.choice("input_type", &[("fasta", false), ("blastdb", true)])?;
    let input = match (copies, input.path()) {
        (Some(true), Some(names)) => BuildInput::Databases(names.to_string_lossy().into()),
        (Some(true), None) => return Err(refusal("input_type blastdb takes a name".into())),
        _ => BuildInput::Sequences(input),
    };
    let molecule = keywords.choice("dbtype", &MOLECULES)?;
    let molecule = molecule.map_or_else(|| input.molecule().map_err(exception), Ok)?;
    let mut build = Build::new(Input::Several(Vec::new()), molecule, &out);
    build.input = input;
    build.title = keywords.take("title")?;
    build.parse_seqids = keywords.switch("parse_seqids")?;
    build.force_molecule = keywords.switch("force_molecule")?;
    build.taxids = match (keywords.take("taxid")?, keywords.take("taxid_map")?) {
        (Some(_), Some(_)) => return Err(refusal("give either taxid or taxid_map".into())),
        (taxid, map) => taxid.map(Taxids::All).or(map.map(Taxids::Map)),
    };
    let mask_file = |(path, name, description)| MaskFile {
        path,
        name,
        description,
    };
    build.masks = masks.into_iter().map(mask_file).collect();
    build.version = keywords.take("blastdb_version")?.unwrap_or(build.version);
    let size = keywords.read("max_file_sz", values::file_size)?;
    build.max_file_size = size.unwrap_or(build.max_file_size);
    keywords.finish()?;
    Job::start(move |watch, send| {
        let empty = build.run(watch)?.empty;
        if !empty.is_empty() {
            let ids = first_few(&empty);
            watch.warn(format!("records without letters were left out: {ids}"));
        }
        send_built(&out, molecule, send)
    })
}

/// Yields the new alias as a database.
#[pyfunction]
pub fn alias(members: Vec<String>, out: PathBuf, keywords: Keywords) -> PyResult<Job> {
    let (title, molecule) = (
        keywords.take("title")?,
        keywords.choice("dbtype", &MOLECULES)?,
    );
    let mut lists = Vec::new();
    for (name, kind) in [
        ("gilist", AliasList::Gis),
        ("seqidlist", AliasList::Ids),
        ("taxidlist", AliasList::Taxids),
    ] {
        lists.extend(keywords.take::<PathBuf>(name)?.map(|path| (kind, path)));
    }
    if lists.len() > 1 {
        return Err(refusal("an alias takes only one list".into()));
    }
    keywords.finish()?;
    Job::start(move |_, send| {
        let first = members.first();
        let first =
            first.ok_or_else(|| Error::input("no database is named to make an alias of"))?;
        let molecule = karlin::databases::Database::open_built(first, molecule)?.molecule();
        let alias = NewAlias {
            out,
            molecule,
            title,
            members,
            list: lists.pop(),
        };
        alias.write(&[])?;
        send_built(&alias.out, molecule, send)
    })
}

#[pyfunction]
pub fn check(name: String, keywords: Keywords) -> PyResult<Job> {
    let molecule = keywords.choice("dbtype", &MOLECULES)?;
    keywords.finish()?;
    Job::start(move |_, _| karlin::databases::check(&name, molecule).map(drop))
}
