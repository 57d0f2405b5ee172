//! Writes sequences, as FASTA or as lines of fields.

use super::template::Template;
use super::title::TitleStyle;
use karlin_core::alphabet::dna::COMPLEMENT;
use karlin_core::{Error, Result};
use karlin_db::{Database, Defline, Ranking, TaxonNames, Taxonomy};
use std::io::Write;
use std::ops::Range;

pub const FIELDS: &str = "fsagoitlhTXeLCSNBKPm";
pub const NOT_AVAILABLE: &str = "N/A";
/// A chromosome is unpacked in pieces of about this many letters.
const PIECE: usize = 1 << 16;

/// The part and the form of a sequence that is wanted.
#[derive(Clone, Default)]
pub struct View {
    pub range: Option<Range<usize>>,
    pub minus: bool,
    /// The masks to write in lower case.
    pub mask_algorithm: Option<u32>,
}

impl View {
    /// The range on a sequence of this length, or why there is none.
    pub fn clip(&self, length: usize) -> std::result::Result<Range<usize>, String> {
        match &self.range {
            None => Ok(0..length),
            Some(range) if range.start < length => Ok(range.start..range.end.min(length)),
            Some(range) => Err(format!(
                "the range starts at {}, past its {length} letters",
                range.start + 1
            )),
        }
    }
}

pub struct EntryWriter<'a> {
    database: &'a Database,
    template: Template,
    style: TitleStyle,
    line_length: usize,
    listed_masks: Option<u32>,
    taxonomy: Taxonomy,
    /// The letter of each code on the plus strand, and on the minus strand.
    letters: [[u8; 32]; 2],
}

impl<'a> EntryWriter<'a> {
    pub fn new(
        database: &'a Database,
        format: &str,
        style: TitleStyle,
        line_length: usize,
    ) -> Result<Self> {
        let template = Template::parse(format, "-outfmt", FIELDS)?;
        let listed = template
            .mask_algorithm
            .as_ref()
            .map(|id| database.mask_algorithm(id));
        let letter = |code: u8| database.molecule().letter(code);
        Ok(Self {
            database,
            style,
            line_length,
            listed_masks: listed.transpose()?,
            taxonomy: if template.uses("LCSNBK") {
                Taxonomy::find()?
            } else {
                Taxonomy::default()
            },
            template,
            letters: [
                std::array::from_fn(|code| letter(code as u8)),
                std::array::from_fn(|code| letter(COMPLEMENT[code % 16])),
            ],
        })
    }

    /// Writes `range` of a sequence; with a `target`, only under the defline that has that id.
    pub fn write(
        &self,
        out: &mut impl Write,
        oid: u32,
        (view, range): (&View, Range<usize>),
        target: Option<&str>,
    ) -> Result<()> {
        let mut deflines = match self.template.uses("fagitTXeLCSNBKP") {
            true => self.database.deflines(oid)?,
            false => vec![Defline::default()],
        };
        if let Some(at) = target.and_then(|id| deflines.iter().position(|it| it.answers_to(id))) {
            deflines = vec![deflines.swap_remove(at)];
        }
        let mut put = |bytes: &[u8]| {
            out.write_all(bytes)
                .map_err(|e| Error::output(e.to_string()))
        };
        if self.template.uses("f") {
            let span = match (&view.range, view.minus) {
                (None, _) => String::new(),
                (_, false) => format!(":{}-{}", range.start + 1, range.end),
                (_, true) => format!(":c{}-{}", range.end, range.start + 1),
            };
            [
                ">",
                &self.style.title(&deflines, self.database.molecule(), &span),
                "\n",
            ]
            .iter()
            .try_for_each(|it| put(it.as_bytes()))?;
            let piece = PIECE.next_multiple_of(self.line_length);
            return self.each_piece(oid, view, range, piece, |letters| {
                letters
                    .chunks(self.line_length)
                    .try_for_each(|line| put(line).and_then(|()| put(b"\n")))
            });
        }
        let mut line = Vec::new();
        for defline in &deflines {
            self.template.render(&mut line, |letter, line| {
                if letter != 's' {
                    line.extend(self.field(letter, oid, defline)?.as_bytes());
                    return Ok(());
                }
                put(line)?;
                line.clear();
                self.each_piece(oid, view, range.clone(), PIECE, &mut put)
            })?;
        }
        put(&line)
    }

    /// Calls `visit` with the letters of a range as they are to be read, `size` at a time.
    fn each_piece(
        &self,
        oid: u32,
        view: &View,
        mut rest: Range<usize>,
        size: usize,
        mut visit: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let masks = view
            .mask_algorithm
            .map(|algorithm| self.database.masks(oid, algorithm));
        let masks = masks.transpose()?.unwrap_or_default();
        let table = &self.letters[usize::from(view.minus)];
        let sequence = self.database.sequence(oid)?;
        while !rest.is_empty() {
            let size = size.min(rest.len());
            let piece = if view.minus {
                rest.end - size..rest.end
            } else {
                rest.start..rest.start + size
            };
            rest = if view.minus {
                rest.start..piece.start
            } else {
                piece.end..rest.end
            };
            let mut letters = sequence.residues(piece.clone());
            letters
                .iter_mut()
                .for_each(|code| *code = table[usize::from(*code % 32)]);
            let later = &masks[masks.partition_point(|mask| mask.end <= piece.start)..];
            for mask in later.iter().take_while(|mask| mask.start < piece.end) {
                let (start, end) = (mask.start.max(piece.start), mask.end.min(piece.end));
                letters[start - piece.start..end - piece.start].make_ascii_lowercase();
            }
            if view.minus {
                letters.reverse();
            }
            visit(&letters)?;
        }
        Ok(())
    }

    fn name(&self, taxid: u32, pick: fn(TaxonNames) -> String) -> Result<String> {
        Ok(self
            .taxonomy
            .names(taxid)?
            .map_or(NOT_AVAILABLE.into(), pick))
    }

    fn field(&self, letter: char, oid: u32, defline: &Defline) -> Result<String> {
        let best = || defline.best_id(Ranking::Text);
        let or_missing = |text: Option<String>| text.unwrap_or_else(|| NOT_AVAILABLE.into());
        let of_leaves = |describe: &dyn Fn(u32) -> Result<String>| {
            let mut leaves = defline.leaf_taxids.clone();
            leaves.extend(leaves.is_empty().then_some(defline.taxid));
            leaves.sort_unstable();
            leaves.dedup();
            Ok(leaves
                .into_iter()
                .map(describe)
                .collect::<Result<Vec<_>>>()?
                .join(";"))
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
            'l' => self.database.length(oid)?.to_string(),
            'h' => {
                let (mut hash, whole) = (crc32fast::Hasher::new(), 0..self.database.length(oid)?);
                self.each_piece(oid, &View::default(), whole, PIECE, |letters| {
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
                let masks = self
                    .listed_masks
                    .map(|algorithm| self.database.masks(oid, algorithm));
                match &masks.transpose()?.unwrap_or_default()[..] {
                    [] => "none".into(),
                    masks => masks
                        .iter()
                        .map(|it| format!("{}-{};", it.start, it.end))
                        .collect(),
                }
            }
        })
    }
}
