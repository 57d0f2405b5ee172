//! Opening a database by its names.
//!
//! Each name is resolved to a tree of aliases and volumes ([`tree`]), and the trees are then joined into
//! one database ([`assemble`]). Records become a database in memory ([`memory`]).

mod assemble;
mod memory;
mod tree;

use crate::database::Database;
use crate::format::alias::{Alias, split_names};
use crate::format::stem::{KINDS, Stem, extension};
use crate::search_path::SearchPath;
use assemble::assemble;
use karlin_core::{Error, Molecule, Result, os};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use tree::{Node, Resolver, in_real_folder};

const MOLECULES: [Molecule; 2] = [Molecule::Protein, Molecule::Dna];

/// The trees of some names, or the first name that is no database.
type Found = Result<Vec<(String, Node)>, String>;

fn resolve(resolver: &mut Resolver, names: &str) -> Result<Found> {
    // Spaces separate names, unless they are part of a path that exists.
    if let Some(node) = resolver.find(names)? {
        return Ok(Ok(vec![(names.into(), node)]));
    }
    let mut roots = Vec::<(String, Node)>::new();
    for name in split_names(names) {
        match resolver.find(&name)? {
            Some(node) if roots.iter().any(|root| root.1.stem.path == node.stem.path) => {}
            Some(node) => roots.push((name, node)),
            None => return Ok(Err(name)),
        }
    }
    Ok(if roots.is_empty() {
        Err(names.into())
    } else {
        Ok(roots)
    })
}

pub fn molecule_name(molecule: Molecule) -> &'static str {
    match molecule {
        Molecule::Protein => "protein",
        Molecule::Dna => "nucleotide",
    }
}

fn is_extension(ending: &OsStr, molecule: Molecule) -> bool {
    KINDS
        .iter()
        .any(|kind| ending == &*extension(molecule, kind))
}

fn not_found(name: &str, molecule: Option<Molecule>, search_path: &SearchPath) -> Error {
    let has = |name: &str, molecule| {
        let found =
            Resolver::undisturbed(molecule, search_path, |resolver| resolve(resolver, name));
        matches!(found, Ok(Ok(_)))
    };
    let mut molecules = MOLECULES.into_iter();
    let wanted = molecule.map_or("protein or nucleotide", molecule_name);
    let advice = if let Some(other) = molecules.clone().find(|&other| has(name, other)) {
        format!("it is a {} database", molecule_name(other))
    } else if let Some((stem, ending)) = name.rsplit_once('.')
        && molecules.any(|m| is_extension(ending.as_ref(), m) && has(stem, m))
    {
        format!("leave out .{ending}")
    } else {
        "build it with makeblastdb, or set BLASTDB".into()
    };
    // Wrappers look for BLAST+'s words to learn that they must build the database.
    Error::database(format!(
        "No alias or index file found for {wanted} database [{name}] in search path \
         [{search_path}]; {advice}"
    ))
}

impl SearchPath {
    /// The file of this name, or else those of each of the names that spaces separate.
    pub fn find_sequence_files(&self, names: &str) -> Option<Vec<PathBuf>> {
        let is_of_database = |path: &Path| {
            let ending = path.extension().unwrap_or_default();
            MOLECULES
                .iter()
                .any(|&molecule| is_extension(ending, molecule))
        };
        let find = |name: &str| {
            self.find_file(name)
                .filter(|path| !path.is_dir() && !is_of_database(path))
        };
        if let Some(path) = find(names.trim_matches('"')) {
            return Some(vec![path]);
        }
        let mut paths = Vec::new();
        for name in split_names(names) {
            let path = find(&name)?;
            paths.extend((!paths.contains(&path)).then_some(path));
        }
        (!paths.is_empty()).then_some(paths)
    }

    /// Whether there is a database of this one name, sound or not.
    pub fn has_database(&self, name: &str, molecule: Molecule) -> bool {
        let found = Resolver::undisturbed(molecule, self, |resolver| resolver.find(name));
        !matches!(found, Ok(None))
    }

    /// The sequence files of these names, unless databases of this molecule, or of any, have them.
    pub fn stand_in_files(&self, names: &str, molecule: Option<Molecule>) -> Option<Vec<PathBuf>> {
        let is_built = |name: &str| match molecule {
            Some(molecule) => self.has_database(name, molecule),
            None => MOLECULES.iter().any(|&one| self.has_database(name, one)),
        };
        let paths = self.find_sequence_files(names)?;
        let are_built = is_built(names) || split_names(names).iter().all(|name| is_built(name));
        (!are_built).then_some(paths)
    }
}

impl Database {
    /// Opens the databases in `names`, which spaces separate. Without a molecule, protein is tried
    /// first.
    pub fn open_built(names: &str, molecule: impl Into<Option<Molecule>>) -> Result<Self> {
        let (wanted, search_path) = (molecule.into(), SearchPath::from_environment());
        let mut missing = Vec::new();
        for molecule in MOLECULES {
            if wanted.is_none_or(|wanted| wanted == molecule) {
                match Self::try_open(names, molecule, &search_path)? {
                    Ok(database) => return Ok(database),
                    Err(name) => missing.push(name),
                }
            }
        }
        // With the wrong molecule the first name fails, so the later failure is the real one.
        let mut listed = split_names(names).into_iter();
        let name = listed.rfind(|name| missing.contains(name));
        let name = name.as_deref().unwrap_or(names);
        Err(not_found(name, wanted, &search_path))
    }

    fn try_open(
        names: &str,
        molecule: Molecule,
        search_path: &SearchPath,
    ) -> Result<Result<Self, String>> {
        Resolver::undisturbed(molecule, search_path, |resolver| {
            match resolve(resolver, names)? {
                Ok(roots) => assemble(molecule, &roots).map(Ok),
                // Files may stand in for databases, so a name that is neither is the one at fault.
                Err(name) => {
                    let is_absent = |name: &String| {
                        search_path.find_file(name).is_none()
                            && !search_path.has_database(name, molecule)
                    };
                    Ok(Err(split_names(names)
                        .into_iter()
                        .find(is_absent)
                        .unwrap_or(name)))
                }
            }
        })
    }

    /// Opens what an alias would stand for if it were saved under the name `path`.
    pub fn open_alias(path: &Path, alias: &Alias, molecule: Molecule) -> Result<Self> {
        let no_folder = || Error::output(format!("the folder of {} is missing", path.display()));
        let stem = Stem::new(in_real_folder(path).ok_or_else(no_folder)?, molecule)?;
        Resolver::undisturbed(molecule, &SearchPath::from_environment(), |resolver| {
            let node = resolver.expand(stem.clone(), alias.clone())?;
            assemble(molecule, &[(path.display().to_string(), node)])
        })
    }
}

/// The names of the databases in a folder, sorted, each with its molecule.
pub fn databases_in(folder: &Path, recursive: bool) -> Result<Vec<(PathBuf, Molecule)>> {
    let (mut found, mut waiting) = (Vec::new(), vec![folder.to_owned()]);
    let mut visited = std::collections::HashSet::new();
    while let Some(folder) = waiting.pop() {
        let failed = |error| Error::input(format!("cannot list {}: {error}", folder.display()));
        // Links may lead in a circle.
        if !visited.insert(os::real_path(&folder).map_err(failed)?) {
            continue;
        }
        for entry in folder.read_dir().map_err(failed)? {
            let path = entry.map_err(failed)?.path();
            let molecule = match path.extension().and_then(|ending| ending.to_str()) {
                Some("pin" | "pal") => Molecule::Protein,
                Some("nin" | "nal") => Molecule::Dna,
                Some("pbuild" | "nbuild") => continue,
                _ => {
                    waiting.extend((recursive && path.is_dir()).then_some(path));
                    continue;
                }
            };
            found.push((path.with_extension(""), molecule));
        }
    }
    found.sort_by_key(|(path, molecule)| (path.clone().into_os_string(), *molecule as u8));
    found.dedup();
    Ok(found)
}
