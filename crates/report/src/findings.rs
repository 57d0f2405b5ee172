//! A query's result, together with all that a report shows of its subjects.

use crate::Origin;
use crate::name::up_to_control;
use karlin_core::alphabet::{dna, protein};
use karlin_core::translate::GeneticCode;
use karlin_core::{Frame, Molecule, Result};
use karlin_db::{Database, Defline};
use karlin_search::filter::LEAST_EVALUE;
use karlin_search::{Hit, Hsp, QueryResult, QueryStatistics, Round, Span};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Fewer subjects than this are not worth another thread.
pub const SUBJECTS_PER_TASK: usize = 64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    pub title: String,
    #[serde(with = "crate::archive::codes")]
    pub residues: Vec<u8>,
    pub masks: Vec<Span>,
    pub statistics: QueryStatistics,
    pub subjects: Vec<Subject>,
    pub round: Option<Round>,
    /// In a shard, the subjects that a merged list may be drawn from under `-perc_identity`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<karlin_search::filter::Candidate>,
}

/// It has at least one defline and one alignment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    pub oid: u32,
    pub length: usize,
    pub deflines: Vec<Defline>,
    pub alignments: Vec<Alignment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alignment {
    pub hsp: Hsp,
    /// The subject's codes in the alignment, read in their frame.
    #[serde(with = "crate::archive::codes")]
    pub subject_codes: Vec<u8>,
    /// The subject's masks that reach into it, on the stored sequence.
    pub subject_masks: Vec<Range<usize>>,
}

/// Reads from a database what findings need of it.
pub struct Gatherer<'a> {
    database: &'a Database,
    is_file: bool,
    is_streamed: bool,
    code: GeneticCode,
    mask_algorithm: Option<u32>,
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
        })
    }

    pub fn findings(&self, result: QueryResult) -> Result<Findings> {
        let hits = result.hits.into_par_iter().with_min_len(SUBJECTS_PER_TASK);
        let subjects: Vec<_> = hits.map(|hit| self.subject(hit)).collect();
        Ok(Findings {
            title: result.query.title,
            residues: result.query.residues,
            masks: result.masks,
            statistics: result.statistics,
            round: result.round,
            candidates: result.candidates,
            subjects: subjects.into_iter().collect::<Result<_>>()?,
        })
    }

    fn subject(&self, Hit { oid, hsps }: Hit) -> Result<Subject> {
        let length = self.database.length(oid)?;
        let masks = match self.mask_algorithm {
            Some(algorithm) => self.database.masks(oid, algorithm)?,
            None => Vec::new(),
        };
        let alignment = |hsp: Hsp| {
            let stored = hsp.subject.frame.on_sequence(hsp.subject.range(), length);
            let first = masks.partition_point(|mask| mask.end <= stored.start);
            let reaching = masks[first..]
                .iter()
                .take_while(|mask| mask.start < stored.end);
            let subject_masks = reaching.cloned().collect();
            let codes = self.database.residues(oid, stored)?;
            Ok(Alignment {
                subject_codes: read_in_frame(&codes, hsp.subject.frame, &self.code)
                    .unwrap_or(codes),
                subject_masks,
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
        let alignments = hsps.into_iter().map(alignment).collect::<Result<_>>()?;
        if self.is_streamed {
            self.database.release(oid..oid + 1);
        }
        Ok(Subject {
            oid,
            length,
            deflines,
            alignments,
        })
    }
}

/// The stored codes of an aligned stretch as its frame reads them; None where that is as stored.
pub fn read_in_frame(stored: &[u8], frame: Frame, code: &GeneticCode) -> Option<Vec<u8>> {
    match frame {
        Frame::Protein | Frame::Plus => None,
        Frame::Minus => Some(dna::reverse_complement(stored)),
        Frame::Translated(1..) => Some(translate(stored, code)),
        Frame::Translated(_) => Some(translate(&dna::reverse_complement(stored), code)),
    }
}

/// A search reads every doubtful codon as X, but reports show B, Z or J where one fits.
fn translate(bases: &[u8], code: &GeneticCode) -> Vec<u8> {
    let mut translation = code.translate(bases, Frame::Translated(1));
    let codons = translation.iter_mut().zip(bases.as_chunks::<3>().0);
    for (amino_acid, codon) in codons.filter(|(known, _)| **known == protein::UNKNOWN) {
        let sets = codon.map(|base| dna::BASE_SET[usize::from(base & 15)]);
        let plain = (0..64_u8).map(|number| [number >> 4, number >> 2 & 3, number & 3]);
        let readings =
            plain.filter(|bases: &[u8; 3]| (0..3).all(|at| sets[at] >> bases[at] & 1 == 1));
        let letters: Vec<_> = readings
            .map(|[a, b, c]| Molecule::Protein.letter(code.codon(a, b, c)))
            .collect();
        let fits = |class: &&[u8; 3]| {
            !letters.is_empty() && letters.iter().all(|letter| class[1..].contains(letter))
        };
        if let Some(class) = [b"BDN", b"ZEQ", b"JIL"].into_iter().find(fits) {
            *amino_acid = Molecule::Protein.encode(class)[0];
        }
    }
    translation
}

impl Subject {
    /// The first of the alignments with the highest bit score.
    pub fn highest_scoring(&self) -> &Alignment {
        let higher = |best: &'_ Alignment, next: &'_ Alignment| next.hsp.bits > best.hsp.bits;
        let (first, rest) = (&self.alignments[0], self.alignments[1..].iter());
        rest.fold(
            first,
            |best, next| if higher(best, next) { next } else { best },
        )
    }

    pub fn total_bits(&self) -> f64 {
        self.alignments
            .iter()
            .map(|alignment| alignment.hsp.bits)
            .sum()
    }

    /// The stored letters of the query that lie in any alignment.
    pub fn query_covered(&self, query_length: usize) -> usize {
        let ranges = self.alignments.iter().map(|a| a.on_query(query_length));
        union_length(ranges.collect())
    }

    pub fn covered(&self) -> usize {
        let ranges = self.alignments.iter().map(|a| a.on_subject(self.length));
        union_length(ranges.collect())
    }
}

pub fn union_length(ranges: Vec<Range<usize>>) -> usize {
    let apart = karlin_core::mask::merged(ranges);
    apart.iter().map(ExactSizeIterator::len).sum()
}

impl Alignment {
    /// The E-value as it is reported.
    pub fn evalue(&self) -> f64 {
        match self.hsp.evalue < LEAST_EVALUE {
            true => 0.0,
            false => self.hsp.evalue,
        }
    }

    /// Its place on the stored query.
    pub fn on_query(&self, query_length: usize) -> Range<usize> {
        let span = self.hsp.query;
        span.frame.on_sequence(span.range(), query_length)
    }

    /// Its place on the stored subject.
    pub fn on_subject(&self, subject_length: usize) -> Range<usize> {
        let span = self.hsp.subject;
        span.frame.on_sequence(span.range(), subject_length)
    }
}
