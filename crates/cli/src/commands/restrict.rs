//! The flags that narrow a database to some ids or taxa.

use karlin::databases::Subset;
use karlin::{Error, Result, Watch};
use karlin_db::Database;
use karlin_db::lists::parse_numbers;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(rename_all = "snake_case")]
pub struct RestrictArgs {
    /// Search only the sequences whose GIs are in this file
    #[arg(long, value_name = "FILE", group = "list")]
    gilist: Option<PathBuf>,
    /// Leave out the sequences whose GIs are in this file
    #[arg(long, value_name = "FILE", group = "list")]
    negative_gilist: Option<PathBuf>,
    /// Search only the sequences whose ids are in this file
    #[arg(long, value_name = "FILE", group = "list")]
    seqidlist: Option<PathBuf>,
    /// Leave out the sequences whose ids are in this file
    #[arg(long, value_name = "FILE", group = "list")]
    negative_seqidlist: Option<PathBuf>,
    /// Search only these taxa and those below them, such as 562,9606
    #[arg(long, value_name = "TAXIDS", group = "list")]
    taxids: Option<String>,
    /// Leave out these taxa and those below them
    #[arg(long, value_name = "TAXIDS", group = "list")]
    negative_taxids: Option<String>,
    /// As -taxids, from a file
    #[arg(long, value_name = "FILE", group = "list")]
    taxidlist: Option<PathBuf>,
    /// As -negative_taxids, from a file
    #[arg(long, value_name = "FILE", group = "list")]
    negative_taxidlist: Option<PathBuf>,
    /// Match the given taxids exactly, without the taxa below them
    #[arg(long)]
    no_taxid_expansion: bool,
}

impl RestrictArgs {
    fn subset(&self) -> Result<Subset> {
        let parse = |text: &Option<String>| {
            let taxids = text.as_ref().map(|text| parse_numbers(text, "taxid"));
            taxids.transpose().map_err(Error::input)
        };
        Ok(Subset {
            gilist: self.gilist.clone(),
            negative_gilist: self.negative_gilist.clone(),
            seqidlist: self.seqidlist.clone(),
            negative_seqidlist: self.negative_seqidlist.clone(),
            taxids: parse(&self.taxids)?,
            negative_taxids: parse(&self.negative_taxids)?,
            taxidlist: self.taxidlist.clone(),
            negative_taxidlist: self.negative_taxidlist.clone(),
            no_taxid_expansion: self.no_taxid_expansion,
        })
    }

    /// The list files, which no output may replace.
    pub fn files(&self) -> Vec<PathBuf> {
        self.subset().unwrap_or_default().files()
    }

    /// Narrows the database, and returns what the user should be warned of.
    pub fn apply(&self, database: &mut Database) -> Result<Vec<String>> {
        let watch = Watch::default();
        self.subset()?.apply(database, &watch)?;
        Ok(watch.take_warnings())
    }
}
