//! From a name to the tree of aliases and volumes that it stands for.
//!
//! Readers take no locks. They note what each file was, and start again if a build replaced one.

use crate::format::alias::Alias;
use crate::format::bytes::{Bytes, damaged, unreadable};
use crate::format::stem::{Snapshot, Stem};
use crate::oid_set::OidSet;
use crate::search_path::SearchPath;
use karlin_core::{Error, Molecule, Result};
use std::path::{Path, PathBuf};

/// NCBI's own aliases nest three deep.
const MAX_NESTING: usize = 64;
/// A bound on the work that aliases which list each other many times can cause.
const MAX_NODES: usize = 100_000;
/// How often to start again when a build replaces the database while it is being opened.
const ATTEMPTS: usize = 100;

pub struct Node {
    pub stem: Stem,
    /// `None` for a volume.
    pub alias: Option<Alias>,
    pub children: Vec<Node>,
}

impl Node {
    /// This node and all below it.
    pub fn all(&self) -> Vec<&Self> {
        [self]
            .into_iter()
            .chain(self.children.iter().flat_map(Self::all))
            .collect()
    }
}

pub struct Resolver<'a> {
    molecule: Molecule,
    search_path: &'a SearchPath,
    /// The aliases that are being expanded, outermost first.
    above: Vec<PathBuf>,
    nodes: usize,
    /// Each place that was looked at, and what was there beforehand.
    seen: Vec<(PathBuf, Result<Snapshot>)>,
}

impl<'a> Resolver<'a> {
    /// Runs `look`, and runs it again if a build replaced any of the files meanwhile. An error
    /// counts only from an undisturbed run, since a file may have been missing for just a moment.
    pub fn undisturbed<T>(
        molecule: Molecule,
        search_path: &'a SearchPath,
        look: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut changing = PathBuf::new();
        for _ in 0..ATTEMPTS {
            let mut resolver = Self {
                molecule,
                search_path,
                above: Vec::new(),
                nodes: 0,
                seen: Vec::new(),
            };
            let outcome = look(&mut resolver);
            let now = |path: &PathBuf| Stem::new(path.clone(), molecule)?.snapshot();
            let mut seen = resolver.seen.into_iter();
            match seen.find(|(path, before)| now(path) != *before) {
                None => return outcome,
                Some((path, _)) => changing = path,
            }
        }
        Err(Error::database(format!(
            "database {} keeps being rebuilt",
            changing.display()
        )))
    }

    /// The database of this name on the search path.
    pub fn find(&mut self, name: &str) -> Result<Option<Node>> {
        let search_path = self.search_path;
        self.first_of(search_path.candidates(name.as_ref()))
    }

    fn first_of(&mut self, paths: impl Iterator<Item = PathBuf>) -> Result<Option<Node>> {
        for path in paths {
            if let Some(node) = self.at(&path)? {
                return Ok(Some(node));
            }
        }
        Ok(None)
    }

    fn at(&mut self, path: &Path) -> Result<Option<Node>> {
        let Some(path) = in_real_folder(path) else {
            return Ok(None);
        };
        let stem = Stem::new(path, self.molecule)?;
        let snapshot = stem.snapshot();
        self.seen.push((stem.path.clone(), snapshot.clone()));
        let snapshot = snapshot?;
        // An alias that lists its own name means the volume of that name.
        if self.above.last() != Some(&stem.path) && snapshot.alias.is_some() {
            let bytes = stem.bytes("al")?;
            let alias = Alias::parse(&String::from_utf8_lossy(&bytes));
            let alias = alias.map_err(|cause| faulty_alias(&stem, &cause))?;
            return self.expand(stem, alias).map(Some);
        }
        Ok(snapshot.index.map(|_| Node {
            stem,
            alias: None,
            children: Vec::new(),
        }))
    }

    /// The tree of an alias that lies, or is about to lie, at `stem`.
    pub fn expand(&mut self, stem: Stem, alias: Alias) -> Result<Node> {
        self.nodes += alias.members.len();
        let fault = if self.above.contains(&stem.path) {
            Some("it includes itself, through other aliases".into())
        } else if self.above.len() >= MAX_NESTING {
            Some(format!(
                "aliases nest deeper than the limit of {MAX_NESTING}"
            ))
        } else {
            (self.nodes > MAX_NODES).then(|| format!("over the limit of {MAX_NODES} members"))
        };
        if let Some(fault) = fault {
            return Err(faulty_alias(&stem, &fault));
        }
        self.above.push(stem.path.clone());
        let (mut children, search_path) = (Vec::<Node>::new(), self.search_path);
        let mut seen = std::collections::HashSet::new();
        for member in &alias.members {
            let beside = stem.path.with_file_name(member);
            let places = [beside]
                .into_iter()
                .chain(search_path.candidates(member.as_ref()));
            let missing = || faulty_alias(&stem, &format!("its member {member} is missing"));
            let child = self.first_of(places)?.ok_or_else(missing)?;
            if seen.insert(child.stem.path.clone()) {
                children.push(child);
            }
        }
        self.above.pop();
        Ok(Node {
            stem,
            alias: Some(alias),
            children,
        })
    }
}

/// The path with its folder made absolute and free of links, so that one volume has one name.
pub fn in_real_folder(path: &Path) -> Option<PathBuf> {
    let folder = Path::new(".").join(path.parent()?);
    Some(
        karlin_core::os::real_path(&folder)
            .ok()?
            .join(path.file_name()?),
    )
}

pub fn faulty_alias(stem: &Stem, cause: &str) -> Error {
    Error::database(format!("alias {}: {cause}", stem.file("al").display()))
}

/// Reads an OID mask: the last OID, then a bit for each, from the highest bit of the first byte.
pub fn read_oid_mask(path: &Path) -> Result<OidSet> {
    let bytes = Bytes::map(path).map_err(|error| unreadable(path, &error))?;
    let bits = match bytes.split_first_chunk() {
        Some((&last, bits)) if bits.len() > u32::from_be_bytes(last) as usize / 8 => bits,
        _ => return Err(damaged(path, "it is cut short")),
    };
    let mut mask = OidSet::new();
    for (first, chunk) in (0..=u32::MAX).step_by(8 * 64).zip(bits.chunks(64)) {
        if chunk != [0; 64] {
            let set = (0..8 * chunk.len()).filter(|bit| chunk[bit / 8] << (bit % 8) >= 0x80);
            mask.extend(set.map(|bit| first + bit as u32));
        }
    }
    Ok(mask)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    #[test]
    fn a_member_that_a_build_took_away_meanwhile_is_no_failure() {
        let folder = tempfile::tempdir().unwrap();
        let file = |name: &str| folder.path().join(name);
        fs::write(file("db.pal"), "DBLIST db.00\n").unwrap();
        let search_path = SearchPath::from_environment();
        let look = |resolver: &mut Resolver| resolver.at(&file("db"));
        assert!(Resolver::undisturbed(Molecule::Protein, &search_path, look).is_err());
        let found = Resolver::undisturbed(Molecule::Protein, &search_path, |resolver| {
            let found = look(resolver);
            let _ = fs::rename(file("db.pal"), file("db.pin"));
            found
        });
        assert!(found.unwrap().unwrap().alias.is_none());
    }
}
