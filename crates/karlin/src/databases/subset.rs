//! Narrows a database to some ids or taxa, and says what of a list it could not match.
//!
//! A list that selects nothing is an error, since an empty report would read as "no hits".

use crate::settings::Settings;
use crate::watch::Watch;
use karlin_core::{Error, Result};
use karlin_db::lists::{read_ids, read_numbers};
use karlin_db::{Database, IdList, Restriction, SearchPath, Sense, Taxonomy};
use std::path::{Path, PathBuf};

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

impl Settings {
    /// The list files, which no output may replace.
    pub(crate) fn list_files(&self) -> Vec<PathBuf> {
        let ids = [
            &self.gilist,
            &self.negative_gilist,
            &self.seqidlist,
            &self.negative_seqidlist,
        ];
        let files = ids
            .into_iter()
            .chain([&self.taxidlist, &self.negative_taxidlist]);
        files.flatten().map(|path| located(path)).collect()
    }

    /// Narrows a database by the list of ids or taxa, if there is one. `watch` is warned of ids
    /// that it lacks, and of taxa that may be missed.
    ///
    /// ```
    #[doc = include_str!("example.txt")]
    /// let mut database = Database::open_built(&name, None)?;
    /// let path = folder.path().join("ids.txt");
    /// std::fs::write(&path, "g2").unwrap();
    /// let settings = karlin::Settings { seqidlist: Some(path), ..Default::default() };
    /// settings.narrow(&mut database, &Default::default())?;
    /// assert!(database.oids().eq([1]));
    /// # Ok::<(), karlin::Error>(())
    /// ```
    pub fn narrow(&self, database: &mut Database, watch: &Watch) -> Result<()> {
        self.check()?;
        if let Some((path, sense)) = either(&self.gilist, &self.negative_gilist) {
            let gis = IdList::Gis(read_numbers(&located(path), "GI")?);
            return by_ids(database, &gis, sense, path, watch);
        }
        if let Some((path, sense)) = either(&self.seqidlist, &self.negative_seqidlist) {
            let ids = IdList::Ids(read_ids(&located(path))?);
            return by_ids(database, &ids, sense, path, watch);
        }
        let Some((taxa, sense)) = self.taxa()? else {
            return Ok(());
        };
        let matched = database
            .restrict(&IdList::Taxids(taxa.taxids.clone()), sense)?
            .matched;
        taxa.report(matched, sense, database, watch)
    }

    fn taxa(&self) -> Result<Option<(Taxa, Sense)>> {
        let (typed, exactly) = (
            either(&self.taxids, &self.negative_taxids),
            self.no_taxid_expansion,
        );
        Ok(
            match (typed, either(&self.taxidlist, &self.negative_taxidlist)) {
                (Some((taxids, sense)), _) => Some((Taxa::new(taxids.clone(), exactly)?, sense)),
                (_, Some((path, sense))) => Some((Taxa::read(path, exactly)?, sense)),
                _ => None,
            },
        )
    }

    /// The list, if it is one of GIs or of taxa.
    pub(crate) fn numbered_list(&self) -> Result<Option<(IdList, Sense)>> {
        if let Some((path, sense)) = either(&self.gilist, &self.negative_gilist) {
            return Ok(Some((
                IdList::Gis(read_numbers(&located(path), "GI")?),
                sense,
            )));
        }
        Ok((self.taxa()?).map(|(taxa, sense)| (IdList::Taxids(taxa.taxids), sense)))
    }

    /// The flags that give the list, with their values as text.
    pub(crate) fn list_flags(&self) -> Vec<(&'static str, String)> {
        let file = |path: &Option<PathBuf>| Some(path.as_ref()?.display().to_string());
        let typed = |taxids: &Option<Vec<u32>>| {
            Some(Vec::from_iter(taxids.as_ref()?.iter().map(u32::to_string)).join(","))
        };
        let flags = [
            ("gilist", file(&self.gilist)),
            ("negative_gilist", file(&self.negative_gilist)),
            ("seqidlist", file(&self.seqidlist)),
            ("negative_seqidlist", file(&self.negative_seqidlist)),
            ("taxidlist", file(&self.taxidlist)),
            ("negative_taxidlist", file(&self.negative_taxidlist)),
            ("taxids", typed(&self.taxids)),
            ("negative_taxids", typed(&self.negative_taxids)),
            (
                "no_taxid_expansion",
                self.no_taxid_expansion.then(|| "true".into()),
            ),
        ];
        Vec::from_iter(
            flags
                .into_iter()
                .filter_map(|(name, value)| Some((name, value?))),
        )
    }
}

/// The first few of many, for a message.
pub fn first_few(items: &[impl ToString]) -> String {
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
    watch: &Watch,
) -> Result<()> {
    let Restriction { matched, unknown } = database.restrict(list, sense)?;
    let (path, name) = (path.display(), database.name());
    let lack = match &unknown[..] {
        [] if matched || sense == Sense::Except => return Ok(()),
        [] => format!("{path} lists no ids"),
        _ => format!(
            "{path}: database {name} does not have {}",
            first_few(&unknown)
        ),
    };
    if !matched && sense == Sense::Only {
        return Err(Error::input(format!(
            "{lack}, which leaves nothing to search"
        )));
    }
    watch.warn(lack);
    Ok(())
}

/// How the taxa below those that were asked for are treated.
#[derive(Clone, Debug)]
enum Descendants {
    Included,
    Declined,
    Unknown,
}

/// The taxids that a user asked for, with the taxa below them if the taxonomy is at hand.
#[derive(Clone, Debug)]
pub struct Taxa {
    pub(super) taxids: Vec<u32>,
    asked: String,
    descendants: Descendants,
}

impl Taxa {
    /// Reads a file of taxids.
    pub fn read(path: &Path, exactly: bool) -> Result<Self> {
        Self::new(read_numbers(&located(path), "taxid")?, exactly)
    }

    /// With `exactly`, the taxa below these are left out.
    pub fn new(taxids: Vec<u32>, exactly: bool) -> Result<Self> {
        if taxids.is_empty() {
            return Err(Error::input("the list of taxids is empty"));
        }
        let asked = first_few(&taxids);
        let (taxids, descendants) = if exactly {
            (taxids, Descendants::Declined)
        } else if let Some(wider) = Taxonomy::find()?.with_descendants(&taxids)? {
            (wider, Descendants::Included)
        } else {
            (taxids, Descendants::Unknown)
        };
        Ok(Self {
            taxids,
            asked,
            descendants,
        })
    }

    /// Gives the warning or the error that is due, given whether any of them labels a sequence.
    pub(super) fn report(
        &self,
        matched: bool,
        sense: Sense,
        database: &Database,
        watch: &Watch,
    ) -> Result<()> {
        const ADVICE: &str = "put taxonomy4blast.sqlite3 on BLASTDB, or give -no_taxid_expansion";
        let none = format!(
            "no sequence in {} has taxid {}",
            database.name(),
            self.asked
        );
        match (&self.descendants, matched) {
            (Descendants::Declined, _) | (Descendants::Included, true) => {}
            (Descendants::Included, false) if sense == Sense::Except => watch.warn(none),
            (Descendants::Included, false) => {
                return Err(Error::input(format!("{none}, or one below")));
            }
            (Descendants::Unknown, true) => watch.warn(format!(
                "only the exact taxids are matched, not the taxa below them; {ADVICE}"
            )),
            (Descendants::Unknown, false) => {
                return Err(Error::input(format!(
                    "{none}, and the taxa below are not known; {ADVICE}"
                )));
            }
        }
        Ok(())
    }
}
