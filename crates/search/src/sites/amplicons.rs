//! Pairs the sites of two primers into the products of a PCR.
//!
//! A product lies between any site on the plus strand and any later one on the minus strand, of
//! either primer, unless the two overlap.

use super::piece::around;
use super::verify::Site;
use karlin_core::alphabet::dna::reverse_complement;
use karlin_core::{Result, topology};
use karlin_db::{Database, Defline};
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
    /// Of one pair.
    pub most_products: usize,
}

/// A site, and whether it is the forward primer's.
type Primed = (Site, bool);

impl Reaction<'_> {
    /// The products of a forward and a reverse primer, in the order of their places; none if they
    /// are too many. The sites have no gaps, and include those across origins.
    pub fn amplicons(
        &self,
        primers: [&[u8]; 2],
        sites: [Vec<Site>; 2],
    ) -> Result<Option<Vec<Amplicon>>> {
        let [forward, mut reverse] = sites;
        // Two equal primers are one, and would give each product four times.
        if primers[0] == primers[1] {
            reverse.clear();
        }
        let tagged = forward.into_iter().map(|site| (site, true));
        let mut sites = Vec::from_iter(tagged.chain(reverse.into_iter().map(|site| (site, false))));
        sites.sort_by_key(|(site, _)| (site.oid, site.is_minus, site.start));
        if self.has_too_many(&sites)? {
            return Ok(None);
        }
        let subjects = sites.par_chunk_by(|one, other| one.0.oid == other.0.oid);
        let lists = subjects.try_fold(Vec::new, |mut found, sites| {
            self.add_of_subject(primers, sites, &mut found)
                .map(|()| found)
        });
        Ok(Some(lists.collect::<Result<Vec<_>>>()?.concat()))
    }

    /// Counts the products without making them, and only up to the limit.
    fn has_too_many(&self, sites: &[Primed]) -> Result<bool> {
        let subjects = || sites.chunk_by(|one, other| one.0.oid == other.0.oid);
        // There are most if half of a subject's sites face the other half.
        let bounds = subjects().map(|sites| sites.len().saturating_pow(2) / 4);
        if bounds.fold(0, usize::saturating_add) <= self.most_products {
            return Ok(false);
        }
        let mut count = 0;
        for sites in subjects() {
            self.each_product(sites, |_, _| {
                count += 1;
                Ok(count <= self.most_products)
            })?;
            if count > self.most_products {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn add_of_subject(
        &self,
        primers: [&[u8]; 2],
        sites: &[Primed],
        found: &mut Vec<Amplicon>,
    ) -> Result<()> {
        let (oid, first) = (sites[0].0.oid, found.len());
        let mut known = vec![None; sites.len()];
        let mut binding = |at: usize| -> Result<Binding> {
            let binding = known[at].map_or_else(|| self.binding(primers, &sites[at]), Ok)?;
            Ok(*known[at].insert(binding))
        };
        self.each_product(sites, |[left, right], range| {
            let is_minus = !sites[left].1 && sites[right].1;
            let ends = if is_minus {
                [right, left]
            } else {
                [left, right]
            };
            found.push(Amplicon {
                oid,
                range,
                is_minus,
                primers: [binding(ends[0])?, binding(ends[1])?],
            });
            Ok(true)
        })?;
        found[first..].sort_by_key(|amplicon| (amplicon.range.start, amplicon.range.end));
        Ok(())
    }

    fn binding(&self, primers: [&[u8]; 2], (site, is_forward): &Primed) -> Result<Binding> {
        let primer = primers[usize::from(!is_forward)];
        let codes = read(self.database, site.oid, site.range(), site.is_minus)?;
        Ok(Binding {
            is_forward: *is_forward,
            length: primer.len(),
            mismatches: site.mismatches.into(),
            melting_temperature: self.buffer.melting_temperature(primer, &codes),
        })
    }

    /// Hands `take` each product of one subject, for as long as it answers true: the indexes of the
    /// left and the right site, and the product's range.
    fn each_product(
        &self,
        sites: &[Primed],
        mut take: impl FnMut([usize; 2], Range<usize>) -> Result<bool>,
    ) -> Result<()> {
        let (oid, lefts) = (
            sites[0].0.oid,
            sites.partition_point(|(site, _)| !site.is_minus),
        );
        let (length, mut is_circular) = (self.database.length(oid)?, None);
        for left in 0..lefts {
            let Range { start, end } = sites[left].0.range();
            let next = lefts + sites[lefts..].partition_point(|right| right.0.range().start < end);
            // On a circle, the sites before this one are met again after the origin.
            let again = (lefts..next).map(|right| (right, length));
            for (right, turn) in (next..sites.len()).map(|right| (right, 0)).chain(again) {
                let other = sites[right].0.range();
                let other = other.start + turn..other.end + turn;
                if other.start > start.saturating_add(*self.lengths.end()) {
                    break;
                }
                if other.start < end || !self.lengths.contains(&(other.end - start)) {
                    continue;
                }
                if other.end > length && is_circular.is_none() {
                    is_circular = Some(self.is_circular(oid)?);
                }
                let is_product = other.end <= length || is_circular == Some(true);
                if is_product && !take([left, right], start..other.end)? {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn is_circular(&self, oid: u32) -> Result<bool> {
        let is_marked = |defline: &Defline| topology::is_circular(&defline.title);
        Ok(self.all_circular || self.database.deflines(oid)?.iter().any(is_marked))
    }
}
