//! Takes the queries in batches, and makes one pass over the database for each.

use super::pattern::{Alphabet, Pattern};
use super::piece::{Cutting, Piece, Segment};
use super::rules::Rules;
use super::scan::spread;
use super::strategy::{Filters, Strategy};
use super::verify::{Site, Verifier, keep_distinct};
use crate::plan::budget::Budget;
use crate::runtime::pool::Pool;
use crate::runtime::progress::Progress;
use karlin_core::simd::{self, Level};
use karlin_core::{Record, Result};
use karlin_db::Database;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const PIECE_LETTERS: usize = 1 << 14;
/// Short subjects are asked for from the disk, and cut into pieces, about so many letters at a time.
const BLOCK_LETTERS: u64 = 1 << 21;
const MOST_ENTRIES: usize = 1 << 25;
/// A batch is small enough for each query to have this many entries in the index.
const ENTRIES_PER_QUERY: usize = 1 << 10;
/// These two are generous, so that the index and the sites each keep within a third of the memory.
const BYTES_PER_ENTRY: u64 = 64;
const BYTES_PER_SITE: u64 = 256;

/// Sites, each with the number of its query in the batch.
type Found = Vec<(u32, Site)>;

/// A search for sites. The work runs on the current rayon pool.
pub struct SiteSearch<'a> {
    pub rules: &'a Rules,
    pub database: &'a Database,
    pub progress: &'a Progress,
    /// The bytes to keep within, as far as one query's sites allow.
    pub memory: u64,
    /// The masking algorithm in whose stretches no site may have a letter.
    pub mask: Option<u32>,
    /// Whether to find the sites that each subject would have across its origin, if it were a circle.
    pub crosses_origins: bool,
}

impl SiteSearch<'_> {
    /// Hands `sink` each query's number and sites, in order. The sites are sorted by their places.
    pub fn run(
        &self,
        queries: &[Record],
        mut sink: impl FnMut(usize, Vec<Site>) -> Result<()>,
    ) -> Result<()> {
        let most_entries = ((self.memory / BYTES_PER_ENTRY) as usize).min(MOST_ENTRIES);
        let (alphabet, level) = (Alphabet::new(self.rules.matching), simd::chosen()?);
        let largest = (most_entries / ENTRIES_PER_QUERY).max(1);
        let (mut done, mut size) = (0, largest);
        while done < queries.len() {
            let batch = &queries[done..queries.len().min(done + size)];
            let (patterns, letters) = (patterns(batch, self.rules), self.database.totals().letters);
            let strategy = Strategy {
                patterns: &patterns,
                rules: self.rules,
                alphabet: &alphabet,
                database_letters: letters as f64,
                most_entries,
            };
            let query_letters = batch.iter().map(|query| query.residues.len() as u64);
            self.progress.begin_pass(query_letters.sum(), letters);
            let Some(lists) =
                Pass::new(self, &strategy, strategy.cheapest(), level, PIECE_LETTERS).run()?
            else {
                size = batch.len().div_ceil(4);
                continue;
            };
            for sites in lists {
                sink(done, sites)?;
                done += 1;
            }
            // The queries with many sites may be past.
            size = largest.min(2 * size);
        }
        Ok(())
    }

    /// Whether the database is too large to keep, so that a report should release it too.
    pub fn is_streamed(&self) -> bool {
        self.budget().is_streamed
    }

    fn budget(&self) -> Budget {
        Budget::new(self.memory, self.database.mapped_bytes())
    }
}

/// The patterns of each query in turn.
pub(super) fn patterns(queries: &[Record], rules: &Rules) -> Vec<Pattern> {
    let of_query = |query| {
        rules
            .strands()
            .iter()
            .map(move |&is_minus| (query, is_minus))
    };
    let pattern =
        |(query, is_minus): (&Record, bool)| Pattern::new(&query.residues, rules, is_minus);
    queries.iter().flat_map(of_query).map(pattern).collect()
}

pub(super) struct Pass<'a> {
    search: &'a SiteSearch<'a>,
    patterns: &'a [Pattern],
    alphabet: &'a Alphabet,
    filters: Filters,
    level: Level,
    cutting: Cutting,
    scratch: Pool<Scratch>,
    site_count: AtomicUsize,
}

#[derive(Default)]
struct Scratch {
    piece: Piece,
    spread: Vec<u8>,
    /// The positions that passed a filter, each with its pattern in the low half.
    passed: Vec<u64>,
}

impl<'a> Pass<'a> {
    pub fn new(
        search: &'a SiteSearch<'a>,
        strategy: &Strategy<'a>,
        filters: Filters,
        level: Level,
        piece_letters: usize,
    ) -> Self {
        let longest = strategy
            .patterns
            .iter()
            .map(|pattern| pattern.codes.len())
            .max();
        Self {
            search,
            patterns: strategy.patterns,
            alphabet: strategy.alphabet,
            filters,
            level,
            cutting: Cutting {
                size: piece_letters,
                reach: longest.unwrap_or(0) + search.rules.gaps,
                crosses_origins: search.crosses_origins,
            },
            scratch: Pool::default(),
            site_count: AtomicUsize::new(0),
        }
    }

    /// Each query's sites; none if they would not fit the memory, and fewer queries must be taken.
    pub fn run(&self) -> Result<Option<Vec<Vec<Site>>>> {
        let SiteSearch {
            database, rules, ..
        } = *self.search;
        let totals = database.totals();
        let subjects = (BLOCK_LETTERS * totals.sequences / totals.letters.max(1)).max(1) as usize;
        let firsts = database.oids().step_by(subjects);
        let bounds = Vec::from_iter(firsts.chain([database.oid_count()]));
        let budget = self.search.budget();
        let blocks = bounds.par_windows(2).map(|bounds| {
            let oids = bounds[0]..bounds[1];
            // Where a filter leaves few subjects, most of what lies between them is not needed.
            if oids.len() <= 4 * subjects {
                database.read_ahead(oids.clone());
            }
            let found = self.search_block(oids.clone());
            budget.release(database, oids);
            found
        });
        let blocks: Vec<_> = blocks.collect::<Result<_>>()?;
        if self.is_too_large() {
            return Ok(None);
        }
        let mut lists = vec![Vec::new(); self.query_count()];
        for (query, site) in blocks.into_iter().flatten().flatten() {
            lists[query as usize].push(site);
        }
        lists.par_iter_mut().for_each(|sites| {
            sites.sort_by_key(|site| (site.oid, site.start, site.is_minus));
            if rules.gaps > 0 {
                keep_distinct(sites, rules.gaps);
                sites.retain(|site| !site.is_masked);
            }
        });
        Ok(Some(lists))
    }

    fn query_count(&self) -> usize {
        self.patterns.len() / self.search.rules.strands().len()
    }

    fn is_too_large(&self) -> bool {
        let sites = self.site_count.load(Relaxed) as u64;
        self.query_count() > 1 && sites > self.search.memory / BYTES_PER_SITE
    }

    fn search_block(&self, oids: Range<u32>) -> Result<Vec<Found>> {
        let SiteSearch {
            database,
            progress,
            mask,
            rules,
            ..
        } = *self.search;
        let search = |segments: Vec<Segment>| {
            progress.check()?;
            if self.is_too_large() {
                return Ok(Vec::new());
            }
            let found = self.scratch.with(Scratch::default, |scratch| {
                self.search_piece(&segments, scratch)
            });
            self.site_count.fetch_add(found.len(), Relaxed);
            progress.advance(segments.iter().map(|segment| segment.starts.len()).sum());
            Ok(found)
        };
        let pieces = self.cutting.pieces(database, oids)?;
        let mut found: Vec<Found> = pieces.into_par_iter().map(search).collect::<Result<_>>()?;
        found.retain(|sites| !sites.is_empty());
        if let Some(algorithm) = mask {
            note_masked(&mut found, database, algorithm)?;
            // With gaps, a masked site must first displace its worse alignments, which may avoid the mask.
            if rules.gaps == 0 {
                for sites in &mut found {
                    *sites = Vec::from_iter(sites.drain(..).filter(|(_, site)| !site.is_masked));
                }
            }
        }
        Ok(found)
    }

    fn search_piece(&self, segments: &[Segment], scratch: &mut Scratch) -> Found {
        let Scratch { piece, passed, .. } = scratch;
        piece.fill(segments, self.alphabet);
        passed.clear();
        let mut pass = |position: usize, pattern: u32| {
            passed.push((position as u64) << 32 | u64::from(pattern))
        };
        if let Some(index) = &self.filters.index {
            index.search(self.level, piece, &mut pass);
        }
        if !self.filters.scanners.is_empty() {
            spread(
                self.level,
                piece,
                self.alphabet.bits,
                self.cutting.reach,
                &mut scratch.spread,
            );
        }
        for (pattern, scanner) in &self.filters.scanners {
            scanner.scan(self.level, &scratch.spread, piece.end, &mut |position| {
                pass(position, *pattern)
            });
        }
        passed.sort_unstable();
        passed.dedup();

        let rules = self.search.rules;
        let mut verifier = Verifier::new(rules, self.alphabet);
        let verify = |&entry: &u64| {
            let (segment, start) = piece.locate(segments, (entry >> 32) as usize)?;
            let pattern = &self.patterns[entry as u32 as usize];
            let codes = segment.codes(start, pattern.codes.len() + rules.gaps);
            let site = verifier.site(pattern, &codes, segment.oid, start)?;
            // The segment across the origin repeats the end of the one before it.
            let length = segment.subject_length;
            let is_new = (site.range().end > length) == (segment.end > length);
            (is_new && usize::from(site.length) <= length)
                .then(|| (entry as u32 / rules.strands().len() as u32, site))
        };
        passed.iter().filter_map(verify).collect()
    }
}

/// The sites come subject by subject, so the masks of each are read once.
fn note_masked(found: &mut [Found], database: &Database, algorithm: u32) -> Result<()> {
    let (mut oid, mut masks, mut length) = (None, Vec::new(), 0);
    for (_, site) in found.iter_mut().flatten() {
        if oid.replace(site.oid) != Some(site.oid) {
            (masks, length) = (
                database.masks(site.oid, algorithm)?,
                database.length(site.oid)?,
            );
        }
        let Range { start, end } = site.range();
        let next = masks.get(masks.partition_point(|mask| mask.end <= start));
        let after_origin = masks.first().is_some_and(|mask| mask.start + length < end);
        site.is_masked = next.is_some_and(|mask| mask.start < end) || after_origin;
    }
    Ok(())
}
