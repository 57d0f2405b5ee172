//! One fetched sequence: the part and the strand that were asked for, read when they are needed.

use karlin_core::Result;
use karlin_core::alphabet::dna;
use karlin_db::{Database, Defline, Ranking, SeqId};
use std::ops::Range;

/// A chromosome is unpacked in pieces of about this many letters.
pub(super) const PIECE: usize = 1 << 16;

/// The part and the form of a sequence that is wanted.
#[derive(Clone, Debug, Default)]
pub struct View {
    /// From 0 and half-open. An end past the sequence is clipped.
    pub range: Option<Range<usize>>,
    /// The reverse complement.
    pub minus: bool,
    /// The masks to write in lower case, as [`Database::mask_algorithm`] gives their id.
    pub mask_algorithm: Option<u32>,
}

impl View {
    /// Sets the range from text. On the minus strand it may run backward, as a search prints it.
    pub fn set_range(&mut self, text: &str) -> std::result::Result<(), String> {
        let swapped = text.split_once('-').filter(|_| self.minus);
        let backward =
            swapped.and_then(|(start, stop)| parse_range(&format!("{stop}-{start}")).ok());
        self.range = Some(parse_range(text).or_else(|cause| backward.ok_or(cause))?);
        Ok(())
    }

    /// Splits an id such as `chr1:101-400` or `chr1:c400-101`, as fetched sequences have.
    pub(super) fn in_id<'a>(&self, id: &'a str) -> Option<(&'a str, Self)> {
        let (id, place) = id.rsplit_once(':').filter(|_| self.range.is_none())?;
        let mut view = self.clone();
        view.minus |= place.starts_with('c');
        view.set_range(place.strip_prefix('c').unwrap_or(place))
            .ok()?;
        Some((id, view))
    }
}

/// Reads `start-stop` or `start-`, which count from 1 and include both ends.
pub fn parse_range(text: &str) -> std::result::Result<Range<usize>, String> {
    let ends = text
        .split_once('-')
        .and_then(|(start, stop)| match stop.trim() {
            "" => Some((start.trim().parse().ok()?, usize::MAX)),
            stop => start.trim().parse().ok().zip(stop.parse().ok()),
        });
    match ends {
        None => Err("write a range as start-stop, or as start-".into()),
        Some((0, _)) => Err("positions count from 1".into()),
        Some((start, stop)) if start > stop => Err(format!(
            "the range {start}-{stop} runs backward; for the other strand of DNA, add minus"
        )),
        Some((start, stop)) => Ok(start - 1..stop),
    }
}

/// Which of a sequence's merged deflines are wanted.
#[derive(Clone, Copy)]
pub(super) enum Deflines<'a> {
    All,
    WithId(&'a str),
    /// The taxids are sorted.
    WithTaxid(&'a [u32]),
}

#[derive(Clone)]
pub struct Entry<'a> {
    pub database: &'a Database,
    pub oid: u32,
    /// Its range lies inside the sequence.
    pub view: View,
    pub(super) wanted: Deflines<'a>,
    /// Whether it was asked for by name, and so keeps that name where ids were not parsed.
    pub(super) is_named: bool,
}

impl Entry<'_> {
    pub fn deflines(&self) -> Result<Vec<Defline>> {
        let mut deflines = self.database.deflines(self.oid)?;
        if let [defline] = &mut deflines[..]
            && self.is_named
            && defline.is_unparsed()
            && let Some(word) = defline.title.split_whitespace().next()
        {
            defline.ids = vec![SeqId::Local(word.into())];
            defline.title = defline.title.trim_start()[word.len()..].trim_start().into();
        }
        let is_wanted = |defline: &Defline| match self.wanted {
            Deflines::All => true,
            Deflines::WithId(id) => defline.answers_to(id),
            Deflines::WithTaxid(taxids) => {
                defline.taxids().any(|it| taxids.binary_search(&it).is_ok())
            }
        };
        if deflines.iter().any(is_wanted) {
            deflines.retain(is_wanted);
            if let Deflines::WithId(_) = self.wanted {
                deflines.truncate(1);
            }
        }
        Ok(deflines)
    }

    /// The id that a search shows for its first defline, the rest of that title, and its taxid.
    pub fn name(&self) -> Result<(String, String, Option<u32>)> {
        let defline = self.deflines()?.into_iter().next().unwrap_or_default();
        let title = defline.title.trim();
        let (word, rest) = title.split_once(char::is_whitespace).unwrap_or((title, ""));
        let (id, description) = match defline.best_id(Ranking::Text) {
            Some(id) if !defline.is_unparsed() || word.is_empty() => {
                (id.accession_version(), title)
            }
            _ => (word.into(), rest.trim_start()),
        };
        let taxid = Some(defline.taxid).filter(|&taxid| taxid != 0);
        Ok((id, description.into(), taxid))
    }

    pub(super) fn masks(&self, algorithm: Option<u32>) -> Result<Vec<Range<usize>>> {
        algorithm.map_or(Ok(Vec::new()), |id| self.database.masks(self.oid, id))
    }

    /// Its letters, as FASTA has them.
    pub fn letters(&self) -> Result<Vec<u8>> {
        let mut letters = Vec::new();
        self.each_piece(PIECE, |piece| {
            letters.extend(piece);
            Ok(())
        })?;
        Ok(letters)
    }

    /// Calls `visit` with those letters, `size` at a time, so that memory need not hold them all.
    pub fn each_piece(
        &self,
        size: usize,
        mut visit: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let (database, oid, view) = (self.database, self.oid, &self.view);
        let masks = self.masks(view.mask_algorithm)?;
        let sequence = database.sequence(oid)?;
        let mut rest = view.range.clone().unwrap_or(0..database.length(oid)?);
        while !rest.is_empty() {
            let size = size.clamp(1, rest.len());
            let piece;
            (piece, rest) = match view.minus {
                true => (rest.end - size..rest.end, rest.start..rest.end - size),
                false => (rest.start..rest.start + size, rest.start + size..rest.end),
            };
            let mut letters = sequence.residues(piece.clone());
            if view.minus {
                dna::to_other_strand(&mut letters);
            }
            database.molecule().spell(&mut letters);
            let later = &masks[masks.partition_point(|mask| mask.end <= piece.start)..];
            for mask in later.iter().take_while(|mask| mask.start < piece.end) {
                let (start, end) = (mask.start.max(piece.start), mask.end.min(piece.end));
                let masked = match view.minus {
                    true => piece.end - end..piece.end - start,
                    false => start - piece.start..end - piece.start,
                };
                letters[masked].make_ascii_lowercase();
            }
            visit(&letters)?;
        }
        Ok(())
    }
}
