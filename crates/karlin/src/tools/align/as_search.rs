//! Exact alignments in the shape of a search's results, so that every output format can write
//! them. Each subject is a hit with one HSP.

use super::aligner::Aligner;
use super::pair::Outcome;
use super::significance::NullModel;
use karlin_core::{Frame, Molecule, Record, Result};
use karlin_db::Database;
use karlin_report::{Origin, Target};
use karlin_search::{Composition, Hit, Hsp, QueryResult, Rescoring, Span};
use std::ops::Range;

impl Aligner {
    /// The subjects as a database called `name`, and what a report says of the search.
    pub fn as_search(&self, name: String) -> Result<(Database, Origin)> {
        let records = self.subjects.iter().cloned().map(Ok);
        let database = Database::from_records(self.scheme.molecule, &name, records, false)?;
        let mut options = self.scheme.options.clone();
        options.gapped = !self.request.ungapped;
        (options.composition, options.dust) = (Composition::Off, None);
        let spouge = match &self.null_model {
            NullModel::Local(scheme) => scheme.spouge(),
            _ => None,
        };
        let origin = Origin::of_options(&options, spouge, Target::File(name), &database)?;
        Ok((database, origin))
    }

    pub fn query_result(&self, query: Record, outcomes: Vec<Outcome>) -> QueryResult {
        let frame = match self.scheme.molecule {
            Molecule::Protein => Frame::Protein,
            Molecule::Dna => Frame::Plus,
        };
        let span = |Range { start, end }| Span { frame, start, end };
        let hit = |((outcome, subject), oid): ((Outcome, &Record), u32)| {
            let cells = query.residues.len() as f64 * subject.residues.len() as f64;
            let alignment = outcome.alignment.unwrap_or_default();
            let hsps = vec![Hsp {
                query: Span {
                    frame: if outcome.is_reverse {
                        Frame::Minus
                    } else {
                        frame
                    },
                    ..span(alignment.query)
                },
                subject: span(alignment.subject),
                path: alignment.path,
                frameshifts: Vec::new(),
                score: outcome.score,
                bits: outcome.significance.map_or(0.0, |found| found.bits),
                evalue: outcome.significance.map_or(cells, |found| found.evalue),
                linked: 1,
                rescoring: Rescoring::None,
                occurrence: 0,
            }];
            Hit { oid, hsps }
        };
        let pairs = outcomes.into_iter().zip(&self.subjects);
        QueryResult {
            hits: pairs.zip(0..).map(hit).collect(),
            statistics: self.null_model.of_query(&query.residues),
            query,
            accession: None,
            masks: Vec::new(),
            round: None,
            candidates: Vec::new(),
            refusal: None,
        }
    }
}
