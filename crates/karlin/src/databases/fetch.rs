//! Finds the entries that were asked for, and keeps account of those that are not there.
//!
//! One missing id does not stop the others: a batch of thousands often has a few that are obsolete.

use super::entry::{Deflines, Entry, View};
use super::subset::Taxa;
use crate::watch::Watch;
use karlin_core::{Error, Molecule, Result};
use karlin_db::lists::{each_line, unquoted};
use karlin_db::{Database, Defline, IdList, Sense};
use std::path::{Path, PathBuf};

/// The ids of a batch that are looked up together.
const IDS_AT_ONCE: usize = 1 << 16;

/// Why an id that no sequence has is skipped, in BLAST+'s words.
pub const NOT_FOUND: &str = "Entry not found";

/// The sequences to fetch.
#[derive(Clone, Debug)]
pub enum Entries {
    All,
    /// Every sequence that has one of these ids.
    Ids(Vec<String>),
    /// A file with an id on each line, which a range, `minus` and a mask's id may follow. These
    /// take the place of the request's view. Without `duplicates`, an id gives one sequence, and is
    /// skipped if it is only a word that several titles start with.
    Batch {
        path: PathBuf,
        duplicates: bool,
    },
    Taxa(Taxa),
}

/// A request for sequences.
///
/// ```
#[doc = include_str!("example.txt")]
/// use karlin::databases::{Entries, Fetch};
/// let database = Database::open_built(&name, None)?;
/// let mut fetch = Fetch::new(Entries::Ids(vec!["g1".into(), "typo".into()]));
/// (fetch.view.range, fetch.view.minus) = (Some(0..3), true);
/// let fetched = fetch.run(&database, &Default::default(), |entry| {
///     assert_eq!(entry.letters()?, b"GTT");
///     Ok(())
/// })?;
/// assert_eq!((fetched.count, &*fetched.skipped[0].0), (1, "typo"));
/// # Ok::<(), karlin::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Fetch {
    pub entries: Entries,
    pub view: View,
    /// Of merged deflines, give only those with the id or the taxid that was asked for.
    pub target_only: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fetched {
    pub count: u64,
    /// Each entry that could not be fetched, and why.
    pub skipped: Vec<(String, String)>,
}

impl Fetch {
    /// Whole sequences, with all their deflines.
    pub fn new(entries: Entries) -> Self {
        Self {
            entries,
            view: View::default(),
            target_only: false,
        }
    }

    /// Calls `visit` with each entry, in the order of the request.
    pub fn run(
        &self,
        database: &Database,
        watch: &Watch,
        mut visit: impl FnMut(Entry) -> Result<()>,
    ) -> Result<Fetched> {
        if self.view.minus && database.molecule() == Molecule::Protein {
            return Err(Error::input(
                "-strand minus does not apply to a protein database",
            ));
        }
        let mut fetcher = Fetcher {
            database,
            visit: &mut |entry| watch.progress().check().and_then(|()| visit(entry)),
            target_only: self.target_only,
            fetched: Fetched::default(),
        };
        match &self.entries {
            Entries::All => {
                for oid in database.oids() {
                    if !database.hides_all_deflines(oid)? {
                        fetcher.by_oid(oid, &self.view, Deflines::All)?;
                    }
                }
            }
            Entries::Ids(ids) => {
                let with_view = |id: &String| (id.clone(), Ok(self.view.clone()));
                fetcher.by_ids(&Vec::from_iter(ids.iter().map(with_view)), usize::MAX)?
            }
            Entries::Batch { path, duplicates } => fetcher.batch(path, *duplicates)?,
            Entries::Taxa(taxa) => fetcher.by_taxa(taxa, &self.view, watch)?,
        }
        Ok(fetcher.fetched)
    }
}

/// An id, with the view that is wanted or with what is wrong with its line.
type Wanted = (String, std::result::Result<View, String>);

struct Fetcher<'a> {
    database: &'a Database,
    visit: &'a mut dyn FnMut(Entry) -> Result<()>,
    target_only: bool,
    fetched: Fetched,
}

impl Fetcher<'_> {
    fn by_oid(&mut self, oid: u32, view: &View, asked: Deflines) -> Result<()> {
        let (database, mut view) = (self.database, view.clone());
        let length = database.length(oid)?;
        if let Some(range) = &mut view.range {
            if range.start >= length {
                let name = match asked {
                    Deflines::WithId(id) => id.into(),
                    _ => format!("OID {oid}"),
                };
                let start = range.start + 1;
                let cause = format!("the range starts at {start}, past its {length} letters");
                self.fetched.skipped.push((name, cause));
                return Ok(());
            }
            range.end = range.end.min(length);
        }
        self.fetched.count += 1;
        let wanted = if self.target_only {
            asked
        } else {
            Deflines::All
        };
        (self.visit)(Entry {
            database,
            oid,
            view,
            wanted,
            is_named: matches!(asked, Deflines::WithId(id) if !id.contains("BL_ORD_ID")),
        })
    }

    /// Fetches the first `most` sequences that have each id.
    fn by_ids(&mut self, wanted: &[Wanted], most: usize) -> Result<()> {
        let ids: Vec<_> = wanted.iter().map(|(id, _)| id.as_str()).collect();
        let found = self.database.find_all(&ids)?;
        let firsts = Vec::from_iter(found.iter().map(|oids| oids.first().copied().unwrap_or(0)));
        for (index, ((id, view), oids)) in wanted.iter().zip(&found).enumerate() {
            self.database.prefetch(&firsts[index..]);
            match view {
                Ok(view) => self.by_id(id, oids, view, most)?,
                Err(cause) => self.fetched.skipped.push((id.clone(), cause.clone())),
            }
        }
        Ok(())
    }

    /// `oids` are the sequences that have this id.
    fn by_id(&mut self, id: &str, oids: &[u32], view: &View, most: usize) -> Result<()> {
        if oids.is_empty() {
            let is_dna = self.database.molecule() == Molecule::Dna;
            if let Some((id, view)) = view.in_id(id).filter(|(_, view)| is_dna || !view.minus) {
                return self.by_id(id, &self.database.find(id)?, &view, most);
            }
            self.fetched.skipped.push((id.into(), NOT_FOUND.into()));
        }
        // An accession means one sequence, but every assembly has its own contig_1.
        if oids.len() > most
            && self
                .database
                .deflines(oids[0])?
                .iter()
                .all(Defline::is_unparsed)
        {
            let cause = format!(
                "{} sequences have this id (-get_dups writes them all, or give -db one file at a time)",
                oids.len()
            );
            self.fetched.skipped.push((id.into(), cause));
            return Ok(());
        }
        let mut oids = oids.iter().take(most);
        oids.try_for_each(|&oid| self.by_oid(oid, view, Deflines::WithId(id)))
    }

    fn by_taxa(&mut self, taxa: &Taxa, view: &View, watch: &Watch) -> Result<()> {
        let mut taxids = taxa.taxids.clone();
        taxids.sort_unstable();
        let oids = self.database.listed(&IdList::Taxids(taxids.clone()))?;
        taxa.report(!oids.is_empty(), Sense::Only, self.database, watch)?;
        if oids.is_empty() {
            let name = self.database.name();
            return Err(Error::input(format!(
                "no sequence in {name} has those taxids"
            )));
        }
        oids.into_iter()
            .try_for_each(|oid| self.by_oid(oid, view, Deflines::WithTaxid(&taxids)))
    }

    fn batch(&mut self, path: &Path, duplicates: bool) -> Result<()> {
        let (most, mut fault) = (if duplicates { usize::MAX } else { 1 }, None);
        let mut wanted = Vec::new();
        let read = each_line(path, |line| {
            let mut words = line
                .trim_start_matches('>')
                .split_whitespace()
                .map(unquoted);
            let id = words.next().unwrap_or_default();
            wanted.push((id.into(), self.view(words)));
            if wanted.len() == IDS_AT_ONCE {
                fault = self.by_ids(&wanted, most).err();
                wanted.clear();
            }
            // A fault of the database or the output ends the batch, but is not this line's.
            fault.as_ref().map_or(Ok(()), |_| Err(String::new()))
        });
        fault.map_or_else(|| self.by_ids(&wanted, most).and(read), Err)
    }

    /// Reads what follows the id on a line of a batch. Other words are the user's own notes.
    fn view<'w>(&self, words: impl Iterator<Item = &'w str>) -> std::result::Result<View, String> {
        let is_dna = self.database.molecule() == Molecule::Dna;
        let (mut view, mut range, mut words) = (View::default(), None, words.peekable());
        let (mut is_backward, mut is_plus) = (false, false);
        while let Some(word) = words.next() {
            let is_numeric = word
                .bytes()
                .all(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'.' | b','));
            if word.eq_ignore_ascii_case("minus") || word == "-" {
                view.minus = is_dna;
            } else if word.eq_ignore_ascii_case("plus") || word == "+" {
                is_plus = true;
            } else if let Ok(first) = word.parse::<u64>() {
                // Two numbers are a search's `sstart` and `send`.
                match words.peek().and_then(|next| next.parse::<u64>().ok()) {
                    Some(last) if range.is_none() => {
                        (range, is_backward) = (Some(format!("{first}-{last}")), first > last);
                        words.next();
                    }
                    _ => {
                        let algorithm = self.database.mask_algorithm(word);
                        let hint =
                            |error: Error| format!("{error} (a range is written start-stop)");
                        view.mask_algorithm = Some(algorithm.map_err(hint)?);
                    }
                }
            } else if is_numeric && (word.contains('-') || word.contains("..")) {
                range = Some(word.into());
            }
        }
        view.minus |= is_backward && is_dna && !is_plus;
        range.map_or(Ok(()), |text| view.set_range(&text))?;
        Ok(view)
    }
}
