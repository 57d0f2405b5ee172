//! The dot plot of a search: the queries end to end along x, and their subjects along y.

use super::chart::{Axis, BLUE, Chart, Colour, GREY, Mark, ORANGE, Panel};
use crate::content::{DOUBTFUL_EVALUE, Name, Origin, Target, query_defline};
use crate::print::number;
use karlin_core::{Molecule, Result};
use karlin_db::{Database, Defline};
use karlin_search::{Hsp, QueryResult, Span, net_shift};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Each query's best subject is drawn, and the next best until there are this many.
const FAIR_SUBJECTS: usize = 20;
/// Of more alignments than this, the highest-scoring are drawn.
const MOST_ALIGNMENTS: usize = 10_000;

pub struct DotPlot<'a> {
    origin: Origin,
    database: &'a Database,
    drawn: Vec<Drawn>,
    queries: usize,
    alignments: usize,
    /// Those of all queries but the last.
    earlier_alignments: usize,
}

struct Query {
    number: usize,
    id: String,
    length: usize,
}

struct Drawn {
    query: Arc<Query>,
    /// The subject's place in the query's list, from 0.
    rank: usize,
    oid: u32,
    hsp: Hsp,
}

impl<'a> DotPlot<'a> {
    pub fn new(origin: &Origin, database: &'a Database) -> Self {
        Self {
            origin: origin.clone(),
            database,
            drawn: Vec::new(),
            queries: 0,
            alignments: 0,
            earlier_alignments: 0,
        }
    }

    /// A query's later round takes the place of the one before.
    pub fn add(&mut self, result: &QueryResult) {
        if (result.round.as_ref()).is_some_and(|round| round.is_of_domains()) {
            return;
        }
        if result.round.as_ref().is_some_and(|round| round.number > 1) {
            self.drawn.retain(|drawn| drawn.query.number < self.queries);
        } else {
            self.queries += 1;
            self.earlier_alignments = self.alignments;
        }
        let defline = query_defline(&self.origin, &result.query.title);
        let query = Arc::new(Query {
            number: self.queries,
            id: Name::of_query(&self.origin, self.queries, &defline)
                .id_and_description()
                .0,
            length: result.query.residues.len(),
        });
        let found: usize = result.hits.iter().map(|hit| hit.hsps.len()).sum();
        self.alignments = self.earlier_alignments + found;
        for (rank, hit) in result.hits.iter().take(FAIR_SUBJECTS).enumerate() {
            self.drawn.extend(hit.hsps.iter().map(|hsp| Drawn {
                query: query.clone(),
                rank,
                oid: hit.oid,
                hsp: hsp.clone(),
            }));
        }
        if self.drawn.len() > 2 * MOST_ALIGNMENTS {
            self.keep_best();
        }
    }

    fn keep_best(&mut self) {
        let order = |a: &Drawn, b: &Drawn| b.hsp.bits.total_cmp(&a.hsp.bits);
        self.drawn.sort_by(order);
        self.drawn.truncate(MOST_ALIGNMENTS);
    }

    /// The subjects to draw, in the order in which the queries meet them.
    fn subjects(&self) -> Vec<u32> {
        let place = |drawn: &Drawn| (drawn.rank, drawn.query.number, drawn.oid);
        let mut places: Vec<_> = self.drawn.iter().map(place).collect();
        places.sort_unstable();
        let mut chosen = BTreeMap::new();
        for (rank, query, oid) in places {
            if rank == 0 || chosen.len() < FAIR_SUBJECTS {
                chosen.entry(oid).or_insert((query, rank));
            }
        }
        let mut oids: Vec<_> = chosen.keys().copied().collect();
        oids.sort_by_key(|oid| chosen[oid]);
        oids
    }

    fn subject_id(&self, oid: u32) -> Result<String> {
        let first = self.database.deflines(oid)?.into_iter().next();
        if self.origin.is_streamed {
            self.database.release(oid..oid + 1);
        }
        let defline = first.unwrap_or_else(|| Defline::unparsed("", oid));
        Ok(Name::of_subject(&self.origin, oid, &defline)
            .id_and_description()
            .0)
    }

    pub fn svg(mut self) -> Result<String> {
        self.keep_best();
        let oids = self.subjects();
        let subjects = oids
            .iter()
            .map(|&oid| Ok((self.subject_id(oid)?, self.database.length(oid)?)));
        let subjects: Vec<_> = subjects.collect::<Result<_>>()?;
        let subjects: Vec<_> = subjects.iter().map(|(id, n)| (id.as_str(), *n)).collect();
        let rows = laid_end_to_end(oids.iter().copied().zip(subjects.iter().copied()));
        self.drawn.retain(|drawn| rows.contains_key(&drawn.oid));
        let queries = self.drawn.iter().map(|drawn| &*drawn.query);
        let queries: BTreeMap<_, _> = queries.map(|q| (q.number, (&*q.id, q.length))).collect();
        let columns = laid_end_to_end(queries.clone().into_iter());

        // The best come last, and so lie on top.
        let marks = self.drawn.iter().rev();
        let marks = marks.map(|drawn| mark(drawn, columns[&drawn.query.number], rows[&drawn.oid]));
        let panel = Panel {
            height: 600.0,
            x: Axis::of_sequences("queries", &Vec::from_iter(queries.values().copied())),
            y: Axis::of_sequences("subjects", &subjects),
            marks: marks.collect(),
        };
        let (Target::Database(target) | Target::File(target)) = &self.origin.target;
        let target = target
            .rsplit(std::path::is_separator)
            .next()
            .unwrap_or(target);
        let alignments = [self.drawn.len(), self.alignments];
        let [[shown, found], [placed, asked]] = [alignments, [queries.len(), self.queries]]
            .map(|counts| counts.map(|count| number::with_commas(count as u64)));
        let chart = Chart {
            title: format!("{} against {target}", self.origin.program_name()),
            subtitle: format!(
                "Alignments drawn: {shown} of {found}. Queries drawn: {placed} of {asked}."
            ),
            legend: self.legend(),
            panels: vec![panel],
        };
        Ok(chart.svg())
    }

    fn legend(&self) -> Vec<(Colour, String)> {
        let program = self.origin.options.program();
        let sides = [program.query_molecule(), program.subject_molecule()];
        let mut legend = match sides.contains(&Molecule::Dna) {
            true => vec![(BLUE, "forward".into()), (ORANGE, "reverse".into())],
            false => vec![(BLUE, "alignment".into())],
        };
        legend.push((GREY, format!("E-value above {DOUBTFUL_EVALUE}")));
        legend
    }
}

/// A sequence on an axis.
#[derive(Clone, Copy)]
struct Placed<'a> {
    id: &'a str,
    start: usize,
    length: usize,
}

impl Placed<'_> {
    /// Where the border lies that has `offset` letters of one side of an HSP before it.
    fn at(&self, hsp: &Hsp, span: Span, offset: usize) -> f64 {
        let frameshifts = span.own(&hsp.frameshifts);
        let passed =
            &frameshifts[..frameshifts.partition_point(|one| (one.codons as usize) < offset)];
        let end = (span.start + offset).wrapping_add_signed(net_shift(passed).div_euclid(3));
        let stored = Span { end, ..span }.on_sequence(passed, self.length);
        (self.start
            + if span.frame.is_reverse() {
                stored.start
            } else {
                stored.end
            }) as f64
    }
}

fn laid_end_to_end<'a, Key: Ord>(
    sequences: impl Iterator<Item = (Key, (&'a str, usize))>,
) -> BTreeMap<Key, Placed<'a>> {
    let mut end = 0;
    let place = |(key, (id, length))| {
        let start = end;
        end += length;
        (key, Placed { id, start, length })
    };
    sequences.map(place).collect()
}

fn mark(drawn: &Drawn, query: Placed, subject: Placed) -> Mark {
    let hsp = &drawn.hsp;
    let corners = |(x, y, length)| {
        [0, length].map(|on| {
            [
                query.at(hsp, hsp.query, x + on),
                subject.at(hsp, hsp.subject, y + on),
            ]
        })
    };
    let is_reverse = hsp.query.frame.is_reverse() != hsp.subject.frame.is_reverse();
    let evalue = number::short_evalue(hsp.evalue);
    Mark::Line {
        points: hsp.path.pieces().flat_map(corners).collect(),
        colour: match is_reverse {
            _ if hsp.evalue > DOUBTFUL_EVALUE => GREY,
            true => ORANGE,
            false => BLUE,
        },
        width: 2.0,
        tip: Some(format!(
            "{} and {}: {:.0} bits, E-value {evalue}",
            query.id, subject.id, hsp.bits
        )),
    }
}
