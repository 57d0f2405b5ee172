//! What `blastdbcmd` says about whole databases.

use super::entry::NOT_AVAILABLE;
use super::template::Template;
use crate::commands::makeblastdb::capitalised;
use karlin_core::{Molecule, Result};
use karlin_db::{Database, SearchPath, Taxonomy, databases_in};
use std::collections::HashSet;
use std::path::Path;

fn with_commas(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    groups.join(",")
}

pub fn info(database: &Database, exact_length: bool) -> Result<String> {
    let (mut totals, title, date) = (database.totals(), database.title(), database.date());
    if exact_length && totals.is_counted {
        totals = database.exact_totals()?;
    }
    let unit = match database.molecule() {
        Molecule::Protein => "residues",
        Molecule::Dna => "bases",
    };
    let [sequences, letters, longest] = [
        totals.sequences,
        totals.letters,
        database.longest(exact_length)? as u64,
    ]
    .map(with_commas);
    let mut text = format!(
        "Database: {title}\n\t{sequences} sequences; {letters} total {unit}\n\n\
         Date: {date}\tLongest sequence: {longest} {unit}\n\nBLASTDB Version: {}\n",
        database.version()
    );
    let algorithms = database.mask_algorithms()?;
    let row = |id: &str, name: &str, options: &str| format!("{id:13}{name:40}{options:40}\n");
    if !algorithms.is_empty() {
        text += "\nAvailable filtering algorithms applied to database sequences:\n\n";
        text += &row("Algorithm ID", "Algorithm name", "Algorithm options");
    }
    for algorithm in algorithms {
        let options = Some(&*algorithm.options).filter(|options| !options.is_empty());
        text += &row(
            &algorithm.id.to_string(),
            &algorithm.name,
            options.unwrap_or("default options used"),
        );
    }
    text += "\nVolumes:\n";
    text.extend(
        database
            .members()
            .iter()
            .map(|member| format!("\t{}\n", member.display())),
    );
    Ok(text)
}

pub fn taxa(database: &Database, format: &str) -> Result<Vec<u8>> {
    let template = Template::parse(
        &format.replace("%f", "%T\t%S\t%L\t%K\t%B"),
        "-outfmt",
        "TSLKBn",
    )?;
    let (counts, taxonomy) = (database.taxid_counts()?, Taxonomy::find()?);
    let mut text = format!("# of Tax IDs in Database: {}\n", counts.len()).into_bytes();
    for (taxid, count) in counts {
        let names = taxonomy.names(taxid)?;
        template.render(&mut text, |letter, text| {
            let value = match (letter, &names) {
                ('T', _) => &taxid.to_string(),
                ('n', _) => &count.to_string(),
                (_, None) => NOT_AVAILABLE,
                ('S', Some(names)) => &names.scientific,
                ('L', Some(names)) => &names.common,
                ('K', Some(names)) => &names.kingdom,
                (_, Some(names)) => &names.blast,
            };
            text.extend(value.as_bytes());
            Ok(())
        })?;
    }
    Ok(text)
}

pub fn search_path() -> String {
    format!("{}\n", SearchPath::from_environment())
}

/// Which databases of a folder to list.
pub struct Listing<'a> {
    pub folder: &'a Path,
    pub molecule: Option<Molecule>,
    pub recursive: bool,
    /// Leave out those that a listed alias includes.
    pub outermost: bool,
}

impl Listing<'_> {
    pub fn render(&self, format: &str) -> Result<Vec<u8>> {
        let template = Template::parse(format, "-list_outfmt", "fptdlnUv")?;
        let mut found = databases_in(self.folder, self.recursive)?;
        found.retain(|(_, molecule)| self.molecule.is_none_or(|wanted| wanted == *molecule));
        let open = |path: &Path, molecule: Molecule| {
            Database::open_built(&path.to_string_lossy(), molecule)
        };
        if self.outermost {
            let (mut inner, mut own_paths) = (HashSet::new(), Vec::new());
            for (path, molecule) in &found {
                let components = open(path, *molecule)?.components();
                let others = components.iter().filter(|other| **other != components[0]);
                inner.extend(others.map(|other| (other.clone(), *molecule)));
                own_paths.push((components[0].clone(), *molecule));
            }
            let mut own_paths = own_paths.iter();
            found.retain(|_| own_paths.next().is_some_and(|own| !inner.contains(own)));
        }
        let mut text = Vec::new();
        for (path, molecule) in found {
            let database = template
                .uses("tdlnUv")
                .then(|| open(&path, molecule))
                .transpose()?;
            template.render(&mut text, |letter, text| {
                let value = match (letter, &database) {
                    ('t', Some(database)) => database.title().into(),
                    ('d', Some(database)) => database.date().into(),
                    ('l', Some(database)) => database.totals().letters.to_string(),
                    ('n', Some(database)) => database.totals().sequences.to_string(),
                    ('U', Some(database)) => database.disk_usage()?.to_string(),
                    ('v', Some(database)) => database.version().to_string(),
                    ('p', _) => capitalised(molecule).into(),
                    _ => path.display().to_string(),
                };
                text.extend(value.as_bytes());
                Ok(())
            })?;
        }
        Ok(text)
    }
}
