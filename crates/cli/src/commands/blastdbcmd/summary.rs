//! What `blastdbcmd` says about whole databases.

use crate::commands::makeblastdb::capitalised;
use karlin::databases::{Database, Listing, NOT_AVAILABLE, Summary, Template, taxa_in};
use karlin::{Molecule, Result};
use karlin_report::with_commas;

pub fn info(summary: Summary) -> String {
    let (title, date, version) = (&summary.title, &summary.date, summary.version);
    let unit = match summary.molecule {
        Molecule::Protein => "residues",
        Molecule::Dna => "bases",
    };
    let [sequences, letters, longest] =
        [summary.sequences, summary.letters, summary.longest].map(with_commas);
    let mut text = format!(
        "Database: {title}\n\t{sequences} sequences; {letters} total {unit}\n\n\
         Date: {date}\tLongest sequence: {longest} {unit}\n\nBLASTDB Version: {version}\n"
    );
    let row = |id: &str, name: &str, options: &str| format!("{id:13}{name:40}{options:40}\n");
    if !summary.masks.is_empty() {
        text += "\nAvailable filtering algorithms applied to database sequences:\n\n";
        text += &row("Algorithm ID", "Algorithm name", "Algorithm options");
    }
    for algorithm in &summary.masks {
        let options = Some(&*algorithm.options).filter(|options| !options.is_empty());
        text += &row(
            &algorithm.id.to_string(),
            &algorithm.name,
            options.unwrap_or("default options used"),
        );
    }
    text += "\nVolumes:\n";
    for member in &summary.members {
        text += &format!("\t{}\n", member.display());
    }
    text
}

pub fn taxa(database: &Database, format: &str) -> Result<Vec<u8>> {
    let format = format.replace("%f", "%T\t%S\t%L\t%K\t%B");
    let template = Template::parse(&format, "-outfmt", "TSLKBn")?;
    let taxa = taxa_in(database)?;
    let mut text = format!("# of Tax IDs in Database: {}\n", taxa.len()).into_bytes();
    for taxon in taxa {
        template.render(&mut text, |letter, text| {
            let value = match (letter, &taxon.names) {
                ('T', _) => &taxon.taxid.to_string(),
                ('n', _) => &taxon.sequences.to_string(),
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

pub fn list(listing: &Listing, format: &str) -> Result<Vec<u8>> {
    let template = Template::parse(format, "-list_outfmt", "fptdlnUv")?;
    let mut text = Vec::new();
    for (path, molecule) in listing.run()? {
        let open = || Database::open_built(&path.to_string_lossy(), molecule);
        let database = template.uses("tdlnUv").then(open).transpose()?;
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
