//! Completes a query's result with the titles and letters of its subjects. This is the only place
//! where a report of text reads the database.

use super::aligned::read_in_frame;
use super::findings::{Findings, ReportedHsp, SUBJECTS_PER_TASK, Subject};
use super::name::{Name, up_to_control};
use super::origin::Origin;
use karlin_core::Result;
use karlin_core::mask::merged;
use karlin_core::translate::GeneticCode;
use karlin_db::{Database, Defline};
use karlin_search::sites::Pam;
use karlin_search::{Hit, Hsp, QueryResult, Round};
use rayon::prelude::*;
use std::sync::Arc;

/// Reads from a database what findings need of it.
pub struct Gatherer<'a> {
    database: &'a Database,
    is_file: bool,
    is_streamed: bool,
    code: GeneticCode,
    mask_algorithm: Option<u32>,
    pam: Option<Pam>,
    accessions: Arc<[Option<String>]>,
    /// See [`Needs::flank`](super::Needs::flank).
    pub flank: Option<usize>,
    /// The database of the domains that `deltablast` reports.
    pub domains: Option<&'a Database>,
}

impl<'a> Gatherer<'a> {
    pub fn new(origin: &Origin, database: &'a Database) -> Result<Self> {
        let options = &origin.options;
        let algorithm = options.subject_soft_mask.or(options.subject_hard_mask);
        let is_shown = !options.program().translates_subject();
        Ok(Self {
            database,
            is_file: origin.is_file(),
            is_streamed: origin.is_streamed,
            code: GeneticCode::new(options.subject_genetic_code)?,
            mask_algorithm: algorithm.filter(|_| is_shown),
            pam: origin.sites.as_ref().and_then(|rules| rules.pam.clone()),
            accessions: origin.accessions.clone(),
            flank: None,
            domains: None,
        })
    }

    pub fn findings(&self, result: QueryResult) -> Result<Findings> {
        if let Some(database) = self.domains
            && result.round.as_ref().is_some_and(Round::is_of_domains)
        {
            let of_domains = Self {
                database,
                is_file: false,
                is_streamed: false,
                code: self.code.clone(),
                mask_algorithm: None,
                pam: None,
                accessions: Arc::default(),
                flank: None,
                domains: None,
            };
            return of_domains.findings(result);
        }
        let oids: Vec<_> = result.hits.iter().map(|hit| hit.oid).collect();
        let hits = result.hits.into_par_iter().with_min_len(SUBJECTS_PER_TASK);
        let subject = |(index, hit)| {
            self.database.prefetch(&oids[index..]);
            self.subject(hit)
        };
        let subjects: Vec<_> = hits.enumerate().map(subject).collect();
        Ok(Findings {
            title: result.query.title,
            accession: result.accession,
            residues: result.query.residues,
            masks: result.masks,
            statistics: result.statistics,
            round: result.round,
            candidates: result.candidates,
            subjects: subjects.into_iter().collect::<Result<_>>()?,
        })
    }

    fn pam(&self, oid: u32, site: &Hsp) -> Result<Vec<u8>> {
        let (Some(pam), strand) = (&self.pam, site.query.frame) else {
            return Ok(Vec::new());
        };
        let place = pam.beside(site.subject.range(), strand.is_reverse());
        let codes = self.database.residues(oid, place)?;
        Ok(read_in_frame(&codes, strand, &self.code).unwrap_or(codes))
    }

    fn subject(&self, Hit { oid, hsps }: Hit) -> Result<Subject> {
        let length = self.database.length(oid)?;
        let masks = match self.mask_algorithm {
            Some(algorithm) => self.database.masks(oid, algorithm)?,
            None => Vec::new(),
        };
        let alignment = |hsp: Hsp| {
            let stored = hsp.subject.on_sequence(&hsp.frameshifts, length);
            let first = masks.partition_point(|mask| mask.end <= stored.start);
            let reaching = masks[first..]
                .iter()
                .take_while(|mask| mask.start < stored.end);
            let subject_masks = reaching.cloned().collect();
            let codes = self.database.residues(oid, stored)?;
            let mended = hsp.subject.mend(&hsp.frameshifts, &codes);
            let read = read_in_frame(&mended, hsp.subject.frame, &self.code);
            Ok(ReportedHsp {
                subject_codes: read.unwrap_or(codes),
                subject_masks,
                pam: self.pam(oid, &hsp)?,
                hsp,
            })
        };
        let mut deflines = self.database.deflines(oid)?;
        if deflines.is_empty() {
            deflines.push(Defline::unparsed("", oid));
        }
        if self.is_file {
            deflines.truncate(1);
            deflines[0].title = up_to_control(&deflines[0].title).into();
        }
        let hsps: Vec<_> = hsps.into_iter().map(alignment).collect::<Result<_>>()?;
        let flanked = hsps
            .iter()
            .filter_map(|one| Some(one.flanked(length, self.flank?)));
        let mut excerpts = Vec::new();
        for range in merged(flanked.collect()) {
            excerpts.push((range.start, self.database.residues(oid, range)?));
        }
        if self.is_streamed {
            self.database.release(oid..oid + 1);
        }
        Ok(Subject {
            oid,
            length,
            deflines,
            accession: self.accessions.get(oid as usize).cloned().flatten(),
            hsps,
            excerpts,
        })
    }
}

/// The ids of a file's sequences, for the formats that list them.
pub fn subject_ids(origin: &Origin, database: &Database) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for oid in 0..database.oid_count() {
        ids.extend(database.deflines(oid)?.first().map(|defline| {
            let name = Name::of_subject(origin, oid, defline);
            name.gi()
                .map_or(name.best().bare(), |gi| format!("gi|{gi}"))
        }));
    }
    Ok(ids)
}
