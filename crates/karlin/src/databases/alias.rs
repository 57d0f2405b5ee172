//! Writes alias files, which join or narrow databases without copying them, and binary lists.

use crate::output::save;
use karlin_core::{Error, Molecule, Result};
use karlin_db::lists::{BinaryIdList, binary_gi_list, read_ids, read_numbers};
use karlin_db::{Alias, Database, SearchPath, Totals, extension};
use std::path::{Path, PathBuf};

/// What a list in an alias holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AliasList {
    Gis,
    Ids,
    /// They are matched exactly, without the taxa below them.
    Taxids,
}

/// An alias to write.
///
/// ```
#[doc = include_str!("example.txt")]
/// use karlin::databases::{AliasList, NewAlias};
/// let list = folder.path().join("ids.txt");
/// std::fs::write(&list, "g2").unwrap();
/// let alias = NewAlias {
///     out: folder.path().join("few"),
///     molecule: karlin::Molecule::Dna,
///     title: None,
///     members: vec![name],
///     list: Some((AliasList::Ids, list)),
/// };
/// assert_eq!(alias.write(&[])?.letters, 4);
/// # Ok::<(), karlin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct NewAlias {
    /// Its name, with its folder.
    pub out: PathBuf,
    pub molecule: Molecule,
    pub title: Option<String>,
    /// The names of the databases that it joins.
    pub members: Vec<String>,
    /// A file that lists the sequences to keep.
    pub list: Option<(AliasList, PathBuf)>,
}

impl NewAlias {
    /// Writes it, unless that would replace its list or one of `inputs`, and returns its totals.
    pub fn write(&self, inputs: &[PathBuf]) -> Result<Totals> {
        let (out, molecule, members) = (&self.out, self.molecule, &self.members);
        if members.is_empty() {
            return Err(Error::input("no database is named to make an alias of"));
        }
        // Readers look beside the alias first, so what lies in the user's folder is named from there.
        let folder = Path::new(".").join(out.parent().unwrap_or(out));
        let member = |name: &String| match SearchPath::default().has_database(name, molecule) {
            true => seen_from(&folder, name.as_ref()),
            false => name.clone(),
        };
        let file = |kind| {
            let list = self.list.as_ref().filter(|list| list.0 == kind);
            list.map(|list| seen_from(&folder, &list.1))
        };
        let mut alias = Alias {
            title: self.title.clone(),
            members: members.iter().map(member).collect(),
            gi_list: file(AliasList::Gis),
            id_list: file(AliasList::Ids),
            taxid_list: file(AliasList::Taxids),
            ..Alias::default()
        };
        let database = Database::open_alias(out, &alias, molecule)?;
        if alias.gi_list.is_some() || alias.id_list.is_some() {
            database.require_ids()?;
        }
        let totals = database.exact_totals()?;
        let list = self.list.as_ref().map(|list| &list.1);
        if let Some(list) = list.filter(|_| totals.sequences == 0) {
            let (names, list) = (members.join(" "), list.display());
            return Err(Error::input(format!(
                "no sequence of {names} is listed in {list}"
            )));
        }
        (alias.sequences, alias.letters) = (Some(totals.sequences), Some(totals.letters));
        let inputs: Vec<_> = inputs.iter().chain(list).cloned().collect();
        let path = out.with_added_extension(extension(molecule, "al"));
        save(&path, &inputs, alias.to_string().as_bytes())?;
        Ok(totals)
    }
}

/// A path as it must be written to lead to the same file from another folder.
fn seen_from(folder: &Path, path: &Path) -> String {
    let real = |folder: &Path| karlin_core::os::real_path(&Path::new(".").join(folder)).ok();
    let home = path.parent().and_then(real).filter(|_| path.is_relative());
    let (Some(from), Some(home)) = (real(folder), home) else {
        return path.display().to_string();
    };
    let shared = from.iter().zip(&home).take_while(|(a, b)| a == b).count();
    // No relative path leads to another drive.
    if shared == 0 {
        let whole: PathBuf = home.iter().chain(path.file_name()).collect();
        return whole.display().to_string();
    }
    let up = from.iter().skip(shared).map(|_| "..".as_ref());
    let way = up.chain(home.iter().skip(shared)).chain(path.file_name());
    // Every system reads this separator, so the alias can be copied to another.
    Vec::from_iter(way.map(|part| part.to_string_lossy())).join("/")
}

/// Turns a text file of GIs into NCBI's binary list, and returns their number.
pub fn convert_gi_list(input: &Path, output: &Path) -> Result<usize> {
    let gis = read_numbers(input, "GI")?;
    let count = gis.len();
    save(output, &[input.into()], &binary_gi_list(gis))?;
    Ok(count)
}

/// Turns a text file of ids into NCBI's binary list, and returns their number. With a database,
/// only the ids that it has are kept.
pub fn convert_id_list(
    input: &Path,
    output: &Path,
    title: String,
    database: Option<&Database>,
) -> Result<usize> {
    database.map_or(Ok(()), Database::require_ids)?;
    let mut ids = Vec::new();
    for id in read_ids(input)? {
        let found = database.map(|known| known.find(&id)).transpose()?;
        ids.extend(found.is_none_or(|oids| !oids.is_empty()).then_some(id));
    }
    if ids.is_empty() {
        return Err(Error::input(format!(
            "{} has no id to keep",
            input.display()
        )));
    }
    let list = BinaryIdList::new(title, &ids, database.and_then(Database::as_list_origin));
    let mut inputs = database.map(Database::files).unwrap_or_default();
    inputs.push(input.into());
    save(output, &inputs, &list.to_bytes())?;
    Ok(list.ids.len())
}
