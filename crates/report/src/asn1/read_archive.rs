//! Reads format 11. It names the subjects of a database and does not hold them, so each alignment is
//! checked against the letters that the database has now.

use super::align::listed;
use super::masks;
use super::read_align::{self, StoredHsp};
use super::strategy::{Strategy, StrategyQueries};
use crate::content::{Subject, read_in_frame};
use karlin_core::alphabet::protein;
use karlin_core::translate::GeneticCode;
use karlin_core::{Error, Frame, Molecule, Record, Result};
use karlin_db::{Asn1Text, Asn1Value, Bioseq, Database, Defline, SeqId};
use karlin_search::{Hit, Hsp, Options, Program, QueryResult, QueryStatistics};
use karlin_stats::Gumbel;
use std::collections::{HashMap, HashSet};
use std::io::BufRead;

/// A file of one or more of NCBI's archives.
pub struct NcbiArchive {
    name: String,
    text: Box<dyn BufRead + Send>,
    lines: u64,
    has_search: bool,
}

/// One archive: some of the queries of a search, or one round of a query.
pub struct ArchivedSearch {
    pub strategy: Strategy,
    name: String,
    hsps: Vec<StoredHsp>,
    /// For the id of a subject whose titles are not all shown, the ids of those that are.
    shown: HashMap<SeqId, HashSet<String>>,
    masks: Vec<masks::Interval>,
    /// Those of the first query.
    statistics: QueryStatistics,
}

impl NcbiArchive {
    /// Whether a file that starts so is one.
    pub fn starts(head: &[u8]) -> bool {
        head.trim_ascii_start().starts_with(b"Blast4-archive")
    }

    pub fn new(name: String, text: Box<dyn BufRead + Send>) -> Self {
        Self {
            name,
            text,
            lines: 0,
            has_search: false,
        }
    }

    pub fn next_search(&mut self) -> Result<Option<ArchivedSearch>> {
        while let Some(text) = Asn1Text::read_next(&self.name, &mut self.text, &mut self.lines)? {
            let archive = text.value()?;
            if let ("queue-search", search) =
                archive.need_field("request")?.need_field("body")?.choice()
            {
                self.has_search = true;
                let strategy = Strategy::of_search(search, true)?;
                return self
                    .read_results(strategy, archive.need_field("results")?)
                    .map(Some);
            }
            // BLAST+ adds an archive of messages alone, whose codes from 2 up are those of errors.
            for message in archive.list("messages") {
                if message.need_field("code")?.integer::<i32>()? >= 2 {
                    let text = message.need_field("message")?.text();
                    return Err(message.fault(format!("the search failed: {text:.200}")));
                }
            }
        }
        match self.has_search {
            true => Ok(None),
            false => Err(Error::input(format!("{} holds no search", self.name))),
        }
    }

    fn read_results(&self, strategy: Strategy, results: Asn1Value) -> Result<ArchivedSearch> {
        let mut search = ArchivedSearch {
            strategy,
            name: self.name.clone(),
            hsps: Vec::new(),
            shown: HashMap::new(),
            masks: Vec::new(),
            statistics: QueryStatistics::default(),
        };
        for (name, list) in results.items().map(Asn1Value::choice) {
            for item in list.items() {
                match name {
                    "alignments" => search.hsps.extend(read_align::read(item)?),
                    "masks" => search.masks.extend(masks::read(item)?),
                    "ka-blocks" => read_gumbel(item, &mut search.statistics)?,
                    "search-stats" => read_size(&item.text(), &mut search.statistics),
                    _ => {}
                }
            }
        }
        for hsp in search.hsps.iter_mut().filter(|hsp| !hsp.shown.is_empty()) {
            search
                .shown
                .insert(hsp.ids[1].clone(), hsp.shown.drain(..).collect());
        }
        Ok(search)
    }
}

fn read_gumbel(block: Asn1Value, statistics: &mut QueryStatistics) -> Result<()> {
    let real = |name| block.need_field(name)?.real();
    let (lambda, k, h) = (real("lambda")?, real("k")?, real("h")?);
    let gumbel = (lambda > 0.0).then_some(Gumbel { lambda, k, h });
    match &*block.need_field("gapped")?.text() {
        "TRUE" => statistics.gapped = gumbel,
        _ => statistics.ungapped = gumbel,
    }
    Ok(())
}

fn read_size(line: &str, statistics: &mut QueryStatistics) {
    match line
        .split_once(": ")
        .map(|(name, number)| (name, number.parse()))
    {
        Some(("Effective search space used", Ok(size))) => statistics.search_space = size,
        Some(("Length adjustment", Ok(size))) => statistics.length_adjustment = size,
        _ => {}
    }
}

impl ArchivedSearch {
    /// The result of each query, with the statistics of the first. `database` holds what was searched.
    pub fn results(&self, options: &Options, database: &Database) -> Result<Vec<QueryResult>> {
        let program = options.program();
        let frame = match program.query_molecule() {
            Molecule::Protein => Frame::Protein,
            _ if program.translates_query() => Frame::Translated(1),
            _ => Frame::Plus,
        };
        let (masks, subjects) = (
            masks::by_id(&self.masks),
            Subjects::new(self, options, database)?,
        );
        let (mut hsps, mut results) = (self.hsps.iter().peekable(), Vec::new());
        for Bioseq { ids, record, .. } in self.queries(options, database)? {
            let own = std::iter::from_fn(|| hsps.next_if(|hsp| ids.contains(&hsp.ids[0])));
            let masks = ids.iter().filter_map(|id| masks.get(id)).flatten();
            let masks = masks.filter_map(|interval| interval.span(frame, record.residues.len()));
            results.push(QueryResult {
                hits: subjects.hits(&record, own)?,
                masks: masks.collect(),
                query: record,
                accession: None,
                statistics: self.statistics,
                round: None,
                candidates: Vec::new(),
                refusal: None,
            });
        }
        match hsps.next() {
            Some(hsp) => Err(self.fault(format!(
                "has an alignment of {}, which is not among its queries",
                hsp.ids[0]
            ))),
            None => Ok(results),
        }
    }

    /// Whether a list of ids or taxa narrowed the database.
    pub fn is_narrowed(&self) -> bool {
        !self.shown.is_empty()
    }

    /// Drops the titles of subjects that the search's list of ids or taxa hid.
    pub(crate) fn hide_titles(&self, subjects: &mut [Subject]) {
        for subject in subjects.iter_mut().filter(|one| one.deflines.len() > 1) {
            let mut ids = subject.deflines.iter().flat_map(|defline| &defline.ids);
            let Some(shown) = ids.find_map(|id| self.shown.get(id)) else {
                continue;
            };
            let is_shown =
                |defline: &Defline| defline.ids.iter().any(|id| shown.contains(&listed(id)));
            if subject.deflines.iter().any(is_shown) {
                subject.deflines.retain(is_shown);
            }
        }
    }

    fn fault(&self, what: String) -> Error {
        Error::input(format!("{} {what}", self.name))
    }

    /// Queries that the archive only names are looked for in the database.
    fn queries(&self, options: &Options, database: &Database) -> Result<Vec<Bioseq>> {
        let StrategyQueries::Ids(ids) = &self.strategy.queries else {
            return Ok(self.strategy.queries.sequences().to_vec());
        };
        let fetch = |id: &SeqId| {
            let is_alike = database.molecule() == options.program().query_molecule();
            let found = database.find(&id.to_string()).unwrap_or_default();
            let Some(&oid) = found.first().filter(|_| is_alike) else {
                return Err(self.fault(format!(
                    "names the query {id} without its letters, and the database lacks it: search \
                     again with karlin, or without -parse_deflines"
                )));
            };
            let deflines = database.deflines(oid)?;
            let own = deflines.iter().find(|defline| defline.ids.contains(id));
            let defline = own.or(deflines.first()).cloned().unwrap_or_default();
            let title = format!("{} {}", SeqId::join(&defline.ids), defline.title);
            Ok(Bioseq {
                ids: vec![id.clone()],
                description: defline.title,
                record: Record::new(title, database.residues(oid, 0..database.length(oid)?)?),
            })
        };
        ids.iter().map(fetch).collect()
    }
}

/// Finds the subject of each HSP.
struct Subjects<'a> {
    search: &'a ArchivedSearch,
    options: &'a Options,
    database: &'a Database,
    /// The OIDs of the subjects that the archive holds itself.
    held: HashMap<&'a SeqId, Vec<u32>>,
    codes: [GeneticCode; 2],
}

impl<'a> Subjects<'a> {
    fn new(
        search: &'a ArchivedSearch,
        options: &'a Options,
        database: &'a Database,
    ) -> Result<Self> {
        let mut held: HashMap<_, Vec<_>> = HashMap::new();
        for (subject, oid) in search.strategy.subjects.iter().zip(0..) {
            subject
                .ids
                .iter()
                .for_each(|id| held.entry(id).or_default().push(oid));
        }
        let codes = [
            GeneticCode::new(options.query_genetic_code)?,
            GeneticCode::new(options.subject_genetic_code)?,
        ];
        Ok(Self {
            search,
            options,
            database,
            held,
            codes,
        })
    }

    fn hits<'h>(
        &self,
        query: &Record,
        hsps: impl Iterator<Item = &'h StoredHsp>,
    ) -> Result<Vec<Hit>> {
        let (mut hits, mut last_id, mut oids) = (Vec::<Hit>::new(), None, Vec::new());
        for stored in hsps {
            let id = &stored.ids[1];
            if last_id.replace(id) != Some(id) {
                oids = match self.held.is_empty() {
                    true => self.database.find(&id.to_string())?,
                    false => self.held.get(id).cloned().unwrap_or_default(),
                };
            }
            // Several sequences may have this id. The closest fit that lacks this HSP takes it.
            let fits = (oids.iter()).filter_map(|&oid| self.fit(query, stored, oid).transpose());
            let fits: Vec<_> = fits.collect::<Result<_>>()?;
            let is_taken = |oid: u32, hsp: &Hsp| {
                oids.len() > 1 && (hits.iter()).any(|hit| hit.oid == oid && hit.hsps.contains(hsp))
            };
            let closest =
                (fits.into_iter()).min_by_key(|(excess, oid, hsp)| (*excess, is_taken(*oid, hsp)));
            let Some((_, oid, hsp)) = closest else {
                let cause = match self.held.is_empty() {
                    true => format!(
                        "is damaged, or the database {} has changed",
                        self.database.name()
                    ),
                    false => "is damaged".into(),
                };
                let lack = if oids.is_empty() {
                    "there is no subject"
                } else {
                    "an alignment does not fit"
                };
                return Err(self.search.fault(format!("{cause}: {lack} {id}")));
            };
            match hits.last_mut().filter(|hit| hit.oid == oid) {
                Some(hit) => hit.hsps.push(hsp),
                None => hits.push(Hit {
                    oid,
                    hsps: vec![hsp],
                }),
            }
        }
        Ok(hits)
    }

    /// The HSP on this subject, if it lies within both sequences and has the identities that it claims.
    /// It comes after the number of identities that it may have beyond those.
    fn fit(
        &self,
        query: &Record,
        stored: &StoredHsp,
        oid: u32,
    ) -> Result<Option<(usize, u32, Hsp)>> {
        let (program, lengths) = (
            self.options.program(),
            [query.residues.len(), self.database.length(oid)?],
        );
        let Some(hsp) = stored.place(program, lengths) else {
            return Ok(None);
        };
        let read =
            |codes: Vec<u8>, frame, code| read_in_frame(&codes, frame, code).unwrap_or(codes);
        let own = query.residues[hsp.query.on_sequence(&[], lengths[0])].to_vec();
        let other = self
            .database
            .residues(oid, hsp.subject.on_sequence(&[], lengths[1]))?;
        let own = read(own, hsp.query.frame, &self.codes[0]);
        let other = read(other, hsp.subject.frame, &self.codes[1]);
        // Programs differ in how they count the letters that stand for several.
        let is_plain = |code: u8| match program.aligned_molecule() {
            Molecule::Protein => protein::STANDARD.contains(&code),
            Molecule::Dna => code < 4,
        };
        let pairs = (hsp.path.pieces())
            .flat_map(|(at, other_at, count)| own[at..at + count].iter().zip(&other[other_at..]));
        let (mut least, mut most) = (0, 0);
        for (&a, &b) in pairs {
            least += usize::from(a == b && is_plain(a));
            most += usize::from(a == b || !is_plain(a) || !is_plain(b));
        }
        // BLAST+'s rpstblastn counts the identities of other letters than those that it aligned.
        if program == Program::Rpstblastn {
            return Ok(Some((0, oid, hsp)));
        }
        // Masked letters may not have been counted.
        let is_masked = !self.search.masks.is_empty() || self.options.subject_hard_mask.is_some();
        let excess = most
            .checked_sub(stored.identities)
            .filter(|_| is_masked || least <= stored.identities);
        Ok(excess.map(|excess| (excess, oid, hsp)))
    }
}
