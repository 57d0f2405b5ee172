//! The products of a PCR, as values and in the formats that suit them.
//!
//! A product is no alignment, and may run across the origin of a circle, so it is no HSP either.
//! It shares the names of sequences, the subject's fields and the notations with the other reports.

mod format;

pub use format::ProductFormat;

use crate::content::{
    Context, Gatherer, Layout, Needs, Origin, Query, QueryView, SUBJECTS_PER_TASK, Subject,
};
use karlin_core::{Molecule, Record, Result};
use karlin_db::Database;
use karlin_search::sites::Amplicon;
use karlin_search::{Hit, QueryResult, QueryStatistics};
use rayon::prelude::*;
use std::ops::Range;

/// One product. Each field is the column of its name in `karlin pcr`, but not rounded.
#[derive(Clone, Debug, PartialEq)]
pub struct Product {
    /// The name of the pair.
    pub qaccver: String,
    pub saccver: String,
    /// The first and the last base, counted from 1, as the product's own strand reads.
    pub sstart: usize,
    pub send: usize,
    /// `plus` or `minus`.
    pub sstrand: &'static str,
    pub length: usize,
    /// `FR`, or `FF` or `RR` for a product of one primer with itself.
    pub primers: &'static str,
    /// The mismatches of the primer at the start, and of the one at the end.
    pub fmismatch: usize,
    pub rmismatch: usize,
    /// Their melting temperatures there, in °C.
    pub ftm: Option<f64>,
    pub rtm: Option<f64>,
    pub staxid: Option<u32>,
    pub stitle: String,
    pub sseq: String,
}

/// Completes products with the names and the letters of their subjects.
pub struct ProductReader<'a> {
    context: Context,
    gatherer: Gatherer<'a>,
    database: &'a Database,
    trims_primers: bool,
}

/// A product with its subject.
struct Placed<'a> {
    view: &'a QueryView<'a>,
    subject: &'a Subject,
    amplicon: &'a Amplicon,
    /// What is shown of it, with its primers or without.
    range: Range<usize>,
    database: &'a Database,
}

impl<'a> ProductReader<'a> {
    pub fn new(
        origin: Origin,
        database: &'a Database,
        format: Option<&ProductFormat>,
        trims_primers: bool,
    ) -> Result<Self> {
        let needs = format.map_or(Needs::default(), ProductFormat::needs);
        Ok(Self {
            gatherer: Gatherer::new(&origin, database)?,
            context: Context::new(origin, Layout::whole(0), needs)?,
            database,
            trims_primers,
        })
    }

    /// The products of the pair of this name.
    pub fn products(&self, pair: &str, amplicons: &[Amplicon]) -> Result<Vec<Product>> {
        let add =
            |placed: &Placed, products: &mut Vec<_>| placed.values().map(|one| products.push(one));
        Ok(self
            .each(pair, amplicons, add)?
            .into_iter()
            .flatten()
            .collect())
    }

    /// Their part of a report, in pieces.
    pub fn texts(
        &self,
        format: &ProductFormat,
        pair: &str,
        amplicons: &[Amplicon],
    ) -> Result<Vec<String>> {
        self.each(pair, amplicons, |placed, out| format.write(placed, out))
    }

    /// Has threads `add` each product to one of several results, which are in order.
    fn each<T: Default + Send>(
        &self,
        pair: &str,
        amplicons: &[Amplicon],
        add: impl Fn(&Placed, &mut T) -> Result<()> + Sync,
    ) -> Result<Vec<T>> {
        let task = |amplicons: &[Amplicon]| {
            let by_subject = || amplicons.chunk_by(|one, other| one.oid == other.oid);
            let hit = |own: &[Amplicon]| Hit {
                oid: own[0].oid,
                hsps: Vec::new(),
            };
            let findings = self.gatherer.findings(QueryResult {
                query: Record::new(pair, Vec::new()),
                hits: by_subject().map(hit).collect(),
                masks: Vec::new(),
                statistics: QueryStatistics::default(),
                round: None,
                candidates: Vec::new(),
                refusal: None,
                accession: None,
            })?;
            let (mut query, mut result) = (Query::new(&self.context, 1, findings), T::default());
            let (view, subjects) = &query.arranged();
            for (subject, own) in subjects.iter().zip(by_subject()) {
                for amplicon in own {
                    let range = if self.trims_primers {
                        amplicon.insert()
                    } else {
                        amplicon.range.clone()
                    };
                    add(
                        &Placed {
                            view,
                            subject,
                            amplicon,
                            range,
                            database: self.database,
                        },
                        &mut result,
                    )?;
                }
            }
            Ok(result)
        };
        amplicons.par_chunks(SUBJECTS_PER_TASK).map(task).collect()
    }
}

impl Placed<'_> {
    /// The first and the last base, counted from 1, in the direction of reading.
    fn ends(&self) -> (usize, usize) {
        let [low, high] =
            [self.range.start, self.range.end - 1].map(|at| at % self.subject.length + 1);
        if self.amplicon.is_minus {
            (high, low)
        } else {
            (low, high)
        }
    }

    /// Its stretches of the stored sequence: one, or across an origin two.
    fn pieces(&self) -> impl Iterator<Item = Range<usize>> {
        let (Range { start, end }, length) = (self.range.clone(), self.subject.length);
        let within = move |turn: usize| {
            start.max(turn * length) - turn * length..length.min(end - turn * length)
        };
        (start / length..end.div_ceil(length)).map(within)
    }

    fn strand(&self) -> &'static str {
        if self.amplicon.is_minus {
            "minus"
        } else {
            "plus"
        }
    }

    fn primers(&self) -> &'static str {
        match self.amplicon.primers.map(|primer| primer.is_forward) {
            [true, true] => "FF",
            [false, false] => "RR",
            _ => "FR",
        }
    }

    fn letters(&self) -> Result<String> {
        let mut letters = self.amplicon.codes(self.range.clone(), self.database)?;
        letters
            .iter_mut()
            .for_each(|code| *code = Molecule::Dna.letter(*code));
        Ok(String::from_utf8(letters).expect("sequence letters are ASCII"))
    }

    fn values(&self) -> Result<Product> {
        let ((sstart, send), [first, last]) = (self.ends(), self.amplicon.primers);
        Ok(Product {
            qaccver: self.view.name().plain_id(),
            saccver: self.view.first_name(self.subject).plain_id(),
            sstart,
            send,
            sstrand: self.strand(),
            length: self.range.len(),
            primers: self.primers(),
            fmismatch: first.mismatches,
            rmismatch: last.mismatches,
            ftm: first.melting_temperature,
            rtm: last.melting_temperature,
            staxid: self.subject.taxid(),
            stitle: self.subject.deflines[0].title.clone(),
            sseq: self.letters()?,
        })
    }
}
