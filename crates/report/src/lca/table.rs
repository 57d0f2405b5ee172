//! A table with an id and a lineage on each line, as GTDB and QIIME have them. A heading needs no
//! care, since no subject has its first cell for an id.

use super::lineage::{Lineage, from_names};
use crate::content::Name;
use karlin_core::input::Lines;
use karlin_core::{Error, Result};
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

/// Each id's names, with `;` between them. The ids of one taxon share their text.
pub struct Table(HashMap<Box<str>, Arc<str>>);

fn unquoted(cell: &str) -> &str {
    cell.trim().trim_matches('"').trim()
}

/// The id and the names of a line. They are in the first cell that has a `;`, or each in a cell.
fn split(line: &str) -> Option<(&str, String)> {
    let separator = match line.contains('\t') {
        true => '\t',
        false => line.chars().find(|letter| ",; ".contains(*letter))?,
    };
    let (id, rest) = line.split_once(separator)?;
    let names = match separator {
        ' ' | ';' => rest.into(),
        _ => match rest.split(separator).find(|cell| cell.contains(';')) {
            Some(cell) => cell.into(),
            None if !rest.contains(separator) => rest.into(),
            // A number beside the names is a count or a confidence.
            None => {
                let is_name = |cell: &&str| !unquoted(cell).parse().is_ok_and(f64::is_finite);
                Vec::from_iter(rest.split(separator).filter(is_name)).join(";")
            }
        },
    };
    Some((unquoted(id).trim_start_matches('>'), names))
}

impl Table {
    pub fn read(path: &Path) -> Result<Self> {
        let (lines, mut table) = (Lines::open(path)?, HashMap::new());
        let (file, mut texts) = (lines.name().to_owned(), HashSet::<Arc<str>>::new());
        for line in lines {
            let line = line?;
            let fault = |cause: &str| Err(Error::at_line(&file, line.number, cause));
            let is_entry = |(id, _): &(&str, _)| !id.is_empty() && !id.starts_with('#');
            let Some((id, names)) = split(&line.text).filter(is_entry) else {
                continue;
            };
            if unquoted(&names).parse::<u32>().is_ok() {
                return fault(
                    "this is a taxid, not a lineage: give the table to makeblastdb -taxid_map",
                );
            }
            let names = texts.get(&*names).cloned().unwrap_or_else(|| names.into());
            texts.insert(names.clone());
            let earlier = table.insert(Box::from(id), names.clone());
            if earlier.is_some_and(|earlier| earlier != names) {
                return fault(&format!(
                    "the first column should hold ids, but {id} has another lineage in an earlier line"
                ));
            }
        }
        Ok(Self(table))
    }

    /// A subject is found by its id in any usual form. GTDB's ids start with that of the genome.
    pub fn lineage(&self, name: &Name) -> Option<Lineage<'_>> {
        let find = |id: &str| self.0.get(id);
        let id = name.plain_id();
        let names = find(&id)
            .or_else(|| find(id.split_once('~')?.0))
            .or_else(|| find(id.split('|').nth(1)?))
            .or_else(|| {
                let (accession, version) = id.rsplit_once('.')?;
                find(accession).filter(|_| version.parse::<u16>().is_ok())
            })
            .or_else(|| {
                let forms = name
                    .is_parsed()
                    .then(|| [name.label(false), name.long_id()])?;
                forms.iter().find_map(|form| find(form))
            })?;
        from_names(names.split(';'))
    }
}
