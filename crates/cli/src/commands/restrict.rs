//! The flags that narrow a database to some ids or taxa.

use karlin_core::{Error, Result};
use karlin_db::lists::{parse_numbers, read_ids, read_numbers};
use karlin_db::{Database, IdList, Restriction, SearchPath, Sense, Taxonomy};
use std::path::{Path, PathBuf};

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

/// Lists may also lie where databases do.
fn located(path: &Path) -> PathBuf {
    SearchPath::from_environment()
        .find_file(path)
        .unwrap_or_else(|| path.into())
}

/// The one of a flag and its negative that was given.
fn either<'a, T>(only: &'a Option<T>, except: &'a Option<T>) -> Option<(&'a T, Sense)> {
    let only = only.as_ref().map(|value| (value, Sense::Only));
    only.or(except.as_ref().map(|value| (value, Sense::Except)))
}

impl RestrictArgs {
    /// The list files, which no output may replace.
    pub fn files(&self) -> Vec<PathBuf> {
        let files = [
            either(&self.gilist, &self.negative_gilist),
            either(&self.seqidlist, &self.negative_seqidlist),
            either(&self.taxidlist, &self.negative_taxidlist),
        ];
        files
            .into_iter()
            .flatten()
            .map(|(path, _)| located(path))
            .collect()
    }

    /// Narrows the database, and returns what the user should be warned of.
    pub fn apply(&self, database: &mut Database) -> Result<Vec<String>> {
        if let Some((path, sense)) = either(&self.gilist, &self.negative_gilist) {
            let gis = read_numbers(&located(path), "GI")?;
            return by_ids(database, &IdList::Gis(gis), sense, path);
        }
        if let Some((path, sense)) = either(&self.seqidlist, &self.negative_seqidlist) {
            return by_ids(
                database,
                &IdList::Ids(read_ids(&located(path))?),
                sense,
                path,
            );
        }
        let typed = either(&self.taxids, &self.negative_taxids);
        let filed = either(&self.taxidlist, &self.negative_taxidlist);
        let (taxa, sense) = match (typed, filed) {
            (Some((text, sense)), _) => (Taxa::typed(text, self.no_taxid_expansion)?, sense),
            (_, Some((path, sense))) => (Taxa::filed(path, self.no_taxid_expansion)?, sense),
            _ => return Ok(Vec::new()),
        };
        let matched = database.restrict(&taxa.list, sense)?.matched;
        Ok(taxa.judge(matched, sense, database)?.into_iter().collect())
    }
}

/// The first few of many, for a message.
pub fn sample(items: &[impl ToString]) -> String {
    const SHOWN: usize = 5;
    let shown: Vec<_> = items.iter().take(SHOWN).map(ToString::to_string).collect();
    match items.len().saturating_sub(SHOWN) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

fn by_ids(
    database: &mut Database,
    list: &IdList,
    sense: Sense,
    path: &Path,
) -> Result<Vec<String>> {
    let Restriction { matched, unknown } = database.restrict(list, sense)?;
    let (path, name) = (path.display(), database.name());
    let lack = match &unknown[..] {
        [] if matched || sense == Sense::Except => return Ok(Vec::new()),
        [] => format!("{path} lists no ids"),
        _ => format!("{path}: database {name} does not have {}", sample(&unknown)),
    };
    if !matched && sense == Sense::Only {
        return Err(Error::input(format!(
            "{lack}, which leaves nothing to search"
        )));
    }
    Ok(vec![lack])
}

/// How the taxa below those that were asked for are treated.
#[derive(PartialEq)]
enum Descendants {
    Included,
    Declined,
    Unknown,
}

/// The taxids that a user asked for, widened if the taxonomy is at hand.
pub struct Taxa {
    pub list: IdList,
    asked: String,
    descendants: Descendants,
}

impl Taxa {
    pub fn typed(text: &str, exactly: bool) -> Result<Self> {
        Self::new(parse_numbers(text, "taxid").map_err(Error::input)?, exactly)
    }

    pub fn filed(path: &Path, exactly: bool) -> Result<Self> {
        Self::new(read_numbers(&located(path), "taxid")?, exactly)
    }

    fn new(taxids: Vec<u32>, exactly: bool) -> Result<Self> {
        if taxids.is_empty() {
            return Err(Error::input("the list of taxids is empty"));
        }
        let asked = sample(&taxids);
        let (taxids, descendants) = if exactly {
            (taxids, Descendants::Declined)
        } else if let Some(wider) = Taxonomy::find()?.with_descendants(&taxids)? {
            (wider, Descendants::Included)
        } else {
            (taxids, Descendants::Unknown)
        };
        Ok(Self {
            list: IdList::Taxids(taxids),
            asked,
            descendants,
        })
    }

    /// The warning or error that is due, given whether any of the taxids labels a sequence.
    pub fn judge(
        &self,
        matched: bool,
        sense: Sense,
        database: &Database,
    ) -> Result<Option<String>> {
        const ADVICE: &str = "put taxonomy4blast.sqlite3 on BLASTDB, or give -no_taxid_expansion";
        let none = format!(
            "no sequence in {} has taxid {}",
            database.name(),
            self.asked
        );
        match (&self.descendants, matched) {
            (Descendants::Declined, _) | (Descendants::Included, true) => Ok(None),
            (Descendants::Included, false) if sense == Sense::Except => Ok(Some(none)),
            (Descendants::Included, false) => Err(Error::input(format!("{none}, or one below"))),
            (Descendants::Unknown, true) => Ok(Some(format!(
                "only the exact taxids are matched, not the taxa below them; {ADVICE}"
            ))),
            (Descendants::Unknown, false) => Err(Error::input(format!(
                "{none}, and the taxa below are not known; {ADVICE}"
            ))),
        }
    }
}
