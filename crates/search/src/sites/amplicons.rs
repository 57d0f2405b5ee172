//! Pairs the sites of two primers into the products of a PCR.
//!
//! A product lies between any site on the plus strand and any later one on the minus strand, of
//! either primer, unless the two overlap.

use super::piece::around;
use super::verify::Site;
use karlin_core::Result;
use karlin_core::alphabet::dna::reverse_complement;
use karlin_db::Database;
use karlin_stats::melting::Buffer;
use rayon::prelude::*;
use std::ops::{Range, RangeInclusive};

/// One primer at an end of a product.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Binding {
    pub is_forward: bool,
    pub length: usize,
    pub mismatches: usize,
    /// In °C, with the mismatches.
    pub melting_temperature: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Amplicon {
    pub oid: u32,
    /// The product with its primers, on the plus strand. Across the origin of a circle, it ends past
    /// the end of the subject.
    pub range: Range<usize>,
    /// Whether the forward primer reads along the minus strand. A product of one primer with itself
    /// is on the plus strand.
    pub is_minus: bool,
    /// The primer at its start and the one at its end, as its own strand reads.
    pub primers: [Binding; 2],
}

impl Amplicon {
    /// Its place without the sites of the primers.
    pub fn insert(&self) -> Range<usize> {
        let [left, right] =
            [self.is_minus, !self.is_minus].map(|end| self.primers[usize::from(end)].length);
        self.range.start + left..self.range.end - right
    }

    /// The codes of the subject in its `range` or its insert, as its own strand reads.
    pub fn codes(&self, range: Range<usize>, database: &Database) -> Result<Vec<u8>> {
        read(database, self.oid, range, self.is_minus)
    }
}

fn read(database: &Database, oid: u32, range: Range<usize>, is_minus: bool) -> Result<Vec<u8>> {
    let codes = around(&database.sequence(oid)?, database.length(oid)?, range);
    Ok(if is_minus {
        reverse_complement(&codes)
    } else {
        codes
    })
}

pub struct Reaction<'a> {
    pub database: &'a Database,
    /// Of a product with its primers.
    pub lengths: RangeInclusive<usize>,
    pub buffer: Buffer,
    /// Whether all subjects are circles, and not only those whose titles say so.
    pub all_circular: bool,
}

impl Reaction<'_> {
    /// The products of a forward and a reverse primer, in the order of their places. The sites have
    /// no gaps, and include those across origins.
    pub fn amplicons(&self, primers: [&[u8]; 2], sites: [Vec<Site>; 2]) -> Result<Vec<Amplicon>> {
        let [forward, mut reverse] = sites;
        // Two equal primers are one, and would give each product four times.
        if primers[0] == primers[1] {
            reverse.clear();
        }
        let tagged = forward.into_iter().map(|site| (site, true));
        let mut sites = Vec::from_iter(tagged.chain(reverse.into_iter().map(|site| (site, false))));
        sites.sort_by_key(|(site, _)| (site.oid, site.is_minus, site.start));
        let subjects = sites.par_chunk_by(|one, other| one.0.oid == other.0.oid);
        let lists = subjects.try_fold(Vec::new, |mut found, sites| {
            self.add_of_subject(primers, sites, &mut found)
                .map(|()| found)
        });
        Ok(lists
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect())
    }

    /// Each site comes with whether it is the forward primer's.
    fn add_of_subject(
        &self,
        primers: [&[u8]; 2],
        sites: &[(Site, bool)],
        found: &mut Vec<Amplicon>,
    ) -> Result<()> {
        let (lefts, rights) = sites.split_at(sites.partition_point(|(site, _)| !site.is_minus));
        let (oid, first) = (sites[0].0.oid, found.len());
        let (length, mut is_circular) = (self.database.length(oid)?, None);
        let binding = |(site, is_forward): &(Site, bool)| {
            let primer = primers[usize::from(!is_forward)];
            let codes = read(self.database, oid, site.range(), site.is_minus)?;
            Ok(Binding {
                is_forward: *is_forward,
                length: primer.len(),
                mismatches: site.mismatches.into(),
                melting_temperature: self.buffer.melting_temperature(primer, &codes),
            })
        };
        for left in lefts {
            let Range { start, end } = left.0.range();
            let (before, after) =
                rights.split_at(rights.partition_point(|right| right.0.range().start < end));
            // On a circle, the sites before this one are met again after the origin.
            let met = after
                .iter()
                .map(|right| (right, 0))
                .chain(before.iter().map(|right| (right, length)));
            for (right, turn) in met {
                let other = right.0.range().start + turn..right.0.range().end + turn;
                if other.start > start.saturating_add(*self.lengths.end()) {
                    break;
                }
                if other.start < end || !self.lengths.contains(&(other.end - start)) {
                    continue;
                }
                if other.end > length && is_circular.is_none() {
                    is_circular = Some(self.is_circular(oid)?);
                }
                if other.end <= length || is_circular == Some(true) {
                    let is_minus = !left.1 && right.1;
                    let ends = if is_minus {
                        [right, left]
                    } else {
                        [left, right]
                    };
                    found.push(Amplicon {
                        oid,
                        range: start..other.end,
                        is_minus,
                        primers: [binding(ends[0])?, binding(ends[1])?],
                    });
                }
            }
        }
        found[first..].sort_by_key(|amplicon| (amplicon.range.start, amplicon.range.end));
        Ok(())
    }

    fn is_circular(&self, oid: u32) -> Result<bool> {
        /// As NCBI's submission tools, Unicycler, and Canu mark a circle.
        const MARKS: [&str; 3] = ["topology=circular", "circular=true", "suggestcircular=yes"];
        let is_marked = |title: String| MARKS.iter().any(|mark| title.contains(mark));
        Ok(self.all_circular
            || self
                .database
                .deflines(oid)?
                .iter()
                .any(|one| is_marked(one.title.to_lowercase())))
    }
}
