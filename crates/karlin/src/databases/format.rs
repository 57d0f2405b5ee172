//! Writes fetched sequences as `blastdbcmd -outfmt` does: as FASTA, or as lines of fields.

use super::entry::{Entry, PIECE, View};
use super::template::Template;
use super::title::TitleStyle;
use crate::output::write_error;
use karlin_core::{Error, Result};
use karlin_db::{Database, Defline, Ranking, TaxonNames, Taxonomy};
use std::io::Write;

const FIELDS: &str = "fsagoitlhTXeLCSNBKPm";
/// Stands for a field that has no value.
pub const NOT_AVAILABLE: &str = "N/A";

/// A format for the entries of one database.
///
/// ```
#[doc = include_str!("example.txt")]
/// use karlin::databases::{Entries, EntryFormat, Fetch};
/// let database = Database::open_built(&name, None)?;
/// let (format, mut text) = (EntryFormat::new(&database, "%a %l", Default::default(), 80)?, Vec::new());
/// Fetch::new(Entries::All).run(&database, &Default::default(), |it| format.write(&mut text, &it))?;
/// assert_eq!(text, b"g1 8\ng2 4\n");
/// # Ok::<(), karlin::Error>(())
/// ```
pub struct EntryFormat {
    template: Template,
    style: TitleStyle,
    line_length: usize,
    listed_masks: Option<u32>,
    taxonomy: Taxonomy,
}

impl EntryFormat {
    /// `style` and `line_length` shape FASTA, which is the format `%f`.
    pub fn new(
        database: &Database,
        format: &str,
        style: TitleStyle,
        line_length: usize,
    ) -> Result<Self> {
        if line_length == 0 {
            return Err(Error::input("-line_length must be at least 1"));
        }
        let template = Template::parse(format, "-outfmt", FIELDS)?;
        let listed = template.mask_algorithm.as_ref();
        let listed = listed.map(|id| database.mask_algorithm(id));
        Ok(Self {
            style,
            line_length,
            listed_masks: listed.transpose()?,
            taxonomy: if template.uses("LCSNBK") {
                Taxonomy::find()?
            } else {
                Taxonomy::default()
            },
            template,
        })
    }

    pub fn write(&self, out: &mut dyn Write, entry: &Entry) -> Result<()> {
        let deflines = match self.template.uses("fagitTXeLCSNBKP") {
            true => entry.deflines()?,
            false => vec![Defline::default()],
        };
        let mut put = |bytes: &[u8]| out.write_all(bytes).map_err(write_error);
        if self.template.uses("f") {
            let span = match (&entry.view.range, entry.view.minus) {
                (None, _) => String::new(),
                (Some(range), false) => format!(":{}-{}", range.start + 1, range.end),
                (Some(range), true) => format!(":c{}-{}", range.end, range.start + 1),
            };
            let molecule = entry.database.molecule();
            let title = self.style.title(&deflines, molecule, &span);
            let mut text = [">", &title, "\n"].concat().into_bytes();
            entry.each_piece(PIECE.next_multiple_of(self.line_length), |letters| {
                text.reserve(letters.len() + letters.len().div_ceil(self.line_length));
                for line in letters.chunks(self.line_length) {
                    text.extend(line);
                    text.push(b'\n');
                }
                put(&text).map(|()| text.clear())
            })?;
            return put(&text);
        }
        let mut line = Vec::new();
        for defline in &deflines {
            self.template.render(&mut line, |letter, line| {
                if letter != 's' {
                    line.extend(self.field(letter, entry, defline)?.as_bytes());
                    return Ok(());
                }
                put(line)?;
                line.clear();
                entry.each_piece(PIECE, &mut put)
            })?;
        }
        put(&line)
    }

    fn name(&self, taxid: u32, pick: fn(TaxonNames) -> String) -> Result<String> {
        let names = self.taxonomy.names(taxid)?;
        Ok(names.map_or(NOT_AVAILABLE.into(), pick))
    }

    fn field(&self, letter: char, entry: &Entry, defline: &Defline) -> Result<String> {
        let Entry { database, oid, .. } = *entry;
        let best = || defline.best_id(Ranking::Text);
        let or_missing = |text: Option<String>| text.unwrap_or_else(|| NOT_AVAILABLE.into());
        let of_leaves = |describe: &dyn Fn(u32) -> Result<String>| {
            let mut leaves = defline.leaf_taxids.clone();
            leaves.extend(leaves.is_empty().then_some(defline.taxid));
            leaves.sort_unstable();
            leaves.dedup();
            let names: Result<Vec<_>> = leaves.into_iter().map(describe).collect();
            Ok(names?.join(";"))
        };
        let group = |pick| {
            let name = self.name(defline.taxid, pick)?;
            Ok(or_missing(
                Some(name).filter(|name| name != "-" && name != "unclassified"),
            ))
        };
        Ok(match letter {
            'a' => or_missing(best().map(|id| id.bare())),
            'i' => or_missing(best().map(|id| id.to_string())),
            'g' => or_missing(defline.gi().map(|gi| gi.to_string())),
            'o' => oid.to_string(),
            't' => defline.title.clone(),
            'l' => database.length(oid)?.to_string(),
            'h' => {
                let mut hash = crc32fast::Hasher::new();
                let whole = Entry {
                    view: View::default(),
                    ..entry.clone()
                };
                whole.each_piece(PIECE, |letters| {
                    hash.update(letters);
                    Ok(())
                })?;
                format!("0X{:X}", !hash.finalize())
            }
            'e' => defline
                .memberships
                .iter()
                .fold(0i32, |sum, &n| sum.wrapping_add(n as i32))
                .to_string(),
            'P' => defline
                .protein_group
                .map_or(-1, |group| group as i32)
                .to_string(),
            'T' => defline.taxid.to_string(),
            'L' => self.name(defline.taxid, |names| names.common)?,
            'S' => self.name(defline.taxid, |names| names.scientific)?,
            'B' => return group(|names| names.blast),
            'K' => return group(|names| names.kingdom),
            'X' => return of_leaves(&|taxid| Ok(taxid.to_string())),
            'C' => return of_leaves(&|taxid| self.name(taxid, |names| names.common)),
            'N' => return of_leaves(&|taxid| self.name(taxid, |names| names.scientific)),
            _ => {
                let masks = entry.masks(self.listed_masks)?;
                let listed = masks.iter().map(|it| format!("{}-{};", it.start, it.end));
                if masks.is_empty() {
                    "none".into()
                } else {
                    listed.collect()
                }
            }
        })
    }
}
