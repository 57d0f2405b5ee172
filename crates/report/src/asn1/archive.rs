//! Writes format 11, NCBI's `Blast4-archive`.
//!
//! An archive lists its queries before their alignments, so queries are held back until there are
//! enough for one. A long search is several archives in a row, as it is in BLAST+.

use super::align::{id_of, write_subject};
use super::export::{Export, ExportedQueries};
use super::masks;
use crate::content::{Context, Findings, Name, Needs, Origin, Query};
use crate::writer::Writer;
use karlin_core::{Error, Record, Result};
use karlin_db::{Asn1, Asn1Writer, Bioseq, Database, Ranking, SeqId};
use karlin_search::{Finder, QueryStatistics};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// An archive is written once its queries and their results count for this many letters.
const ARCHIVE_LETTERS: usize = 8 << 20;
/// Each query and each HSP counts as this many letters more.
const OVERHEAD_LETTERS: usize = 200;

#[derive(Default)]
pub struct NcbiArchiveWriter {
    export: Option<Export>,
    /// Every archive repeats the subjects of a file, so it may hold as much again.
    subject_letters: usize,
    queries: Vec<Bioseq>,
    findings: Vec<Findings>,
    ids: HashSet<SeqId>,
    letters: usize,
    has_written: bool,
}

impl Writer for NcbiArchiveWriter {
    fn needs(&self) -> Needs {
        Needs {
            xml_positives: true,
            holds_queries: true,
            ..Needs::default()
        }
    }

    fn prepare(
        &mut self,
        origin: &Origin,
        database: Option<&Database>,
        _: &Path,
        _: &mut Vec<PathBuf>,
    ) -> Result<()> {
        if origin.sites.is_some() {
            return Err(Error::input(
                "-outfmt 11 holds only the searches of BLAST+: use -outfmt archive",
            ));
        }
        if origin.is_file() && database.is_none() {
            return Err(Error::input(
                "-outfmt 11 holds the whole of -subject, and stored results do not: use -outfmt archive",
            ));
        }
        let export = self.export.insert(Export::new(origin, database)?);
        let size = |subject: &Bioseq| subject.record.residues.len() + OVERHEAD_LETTERS;
        self.subject_letters = export.subjects.iter().map(size).sum();
        Ok(())
    }

    fn hold(
        &mut self,
        Query {
            context,
            number,
            findings,
        }: Query,
    ) -> Vec<u8> {
        let number = findings.round.as_ref().map_or(number, |round| round.query);
        let record = Record::new(&findings.title, findings.residues.clone());
        let query = self.export().query(number, record);
        // Alignments name their query by its id. And an archive has the statistics of only its
        // first query, which a reader cannot work out for a profile or a hybrid search.
        let is_alone = findings.round.is_some() || context.origin.options.finder == Finder::Hybrid;
        let is_full = self.letters >= ARCHIVE_LETTERS.max(self.subject_letters);
        let is_repeated = query.ids.iter().any(|id| self.ids.contains(id));
        let earlier = match is_alone || is_full || is_repeated {
            true => self.release(context, false),
            false => Vec::new(),
        };
        let hsps = findings.subjects.iter().flat_map(|subject| &subject.hsps);
        let aligned: usize = hsps
            .map(|one| one.subject_codes.len() + OVERHEAD_LETTERS)
            .sum();
        self.letters += aligned + findings.residues.len() + OVERHEAD_LETTERS;
        self.ids.extend(query.ids.iter().cloned());
        self.queries.push(query);
        self.findings.push(findings);
        earlier
    }

    fn release(&mut self, context: &Context, is_last: bool) -> Vec<u8> {
        // A search without queries still leaves a file that can be read.
        if self.queries.is_empty() && (self.has_written || !is_last) {
            return Vec::new();
        }
        let (queries, findings) = (
            std::mem::take(&mut self.queries),
            std::mem::take(&mut self.findings),
        );
        (self.letters, self.has_written) = (0, true);
        self.ids.clear();
        let export = self.export();
        if let Some(round) = findings.first().and_then(|first| first.round.as_ref()) {
            export.rounds = round.number;
        }
        Asn1Writer::write(Asn1::Text, "Blast4-archive", |out| {
            out.sequence(|out| {
                export.write(&ExportedQueries::Sequences(&queries), out.named("request"));
                (out.named("results"))
                    .sequence(|out| write_results(export, context, &queries, findings, out));
            });
        })
    }
}

impl NcbiArchiveWriter {
    fn export(&mut self) -> &mut Export {
        self.export.as_mut().expect("a writer is prepared first")
    }
}

fn write_results(
    export: &Export,
    context: &Context,
    queries: &[Bioseq],
    findings: Vec<Findings>,
    out: &mut Asn1Writer,
) {
    let statistics = findings.first().map(|first| first.statistics);
    let query = |(findings, query): (Findings, &Bioseq)| {
        let id = SeqId::best(&query.ids, Ranking::Stable).expect("a query has an id");
        (id.clone(), Query::new(context, 0, findings))
    };
    let mut queries = Vec::from_iter(findings.into_iter().zip(queries).map(query));
    out.named("alignments").set(|out| {
        for (id, query) in &mut queries {
            let (view, subjects) = query.arranged();
            for subject in subjects {
                let name = Name::of_subject(&export.origin, subject.oid, &subject.deflines[0]);
                write_subject(&view, subject, [id, &id_of(&name)], out);
            }
        }
    });
    out.named("masks").list(|out| {
        for (id, Query { findings, .. }) in &queries {
            // BLAST+ lists the forward frames first.
            let mut frames = Vec::from_iter(findings.masks.chunk_by(|a, b| a.frame == b.frame));
            frames
                .sort_by_key(|masks| (masks[0].frame.is_reverse(), masks[0].frame.number().abs()));
            for masks in frames {
                masks::write(id, findings.residues.len(), masks, out);
            }
        }
    });
    write_statistics(statistics.unwrap_or_default(), out);
}

fn write_statistics(statistics: QueryStatistics, out: &mut Asn1Writer) {
    out.named("ka-blocks").list(|out| {
        for (gumbel, is_gapped) in [(statistics.ungapped, false), (statistics.gapped, true)] {
            out.sequence(|out| {
                let values = gumbel.map_or([-1.0; 3], |gumbel| [gumbel.lambda, gumbel.k, gumbel.h]);
                for (name, value) in ["lambda", "k", "h"].into_iter().zip(values) {
                    out.named(name).real(value);
                }
                out.named("gapped").boolean(is_gapped);
            });
        }
    });
    out.named("search-stats").list(|out| {
        let space = statistics.search_space;
        out.string(&format!("Effective search space: {space}"));
        out.string(&format!("Effective search space used: {space}"));
        out.string(&format!(
            "Length adjustment: {}",
            statistics.length_adjustment
        ));
    });
}
