//! Writes a `Blast4-request`, which is a search strategy, and the first half of an archive.

use super::masks;
use super::parameters::{self, Flag, OWN_PREFIX, Value};
use crate::content::{Name, Origin, Target, query_defline};
use karlin_core::{Frame, Molecule, Record, Result};
use karlin_db::{Asn1, Asn1Writer, Bioseq, Database, IdList, LOWER_CASE, Sense, SeqId, escaped};
use karlin_search::{Plan, ProfileQuery, Program, Span, Task};
use std::ops::Range;

/// A search as NCBI describes one.
pub struct Export {
    /// Its ids are BLAST+'s, even if reports show others.
    pub(super) origin: Origin,
    has_own_names: bool,
    /// Those of a file. A database is only named.
    pub(super) subjects: Vec<Bioseq>,
    /// The most rounds of `psiblast`, or in an archive the number of the round.
    pub rounds: usize,
    pub pseudocount: usize,
    /// The GIs or taxids that narrow the database. NCBI has no parameter for other lists.
    pub list: Option<(IdList, Sense)>,
    /// The flags that name the list.
    pub list_flags: Vec<Flag>,
}

pub enum ExportedQueries<'a> {
    Sequences(&'a [Bioseq]),
    Profile(&'a ProfileQuery, &'a Plan),
}

fn bioseq(name: &Name, record: Record) -> Bioseq {
    Bioseq {
        ids: match name.is_parsed() {
            true => name.defline.ids.clone(),
            false => vec![name.best().clone()],
        },
        description: name.defline.title.clone(),
        record,
    }
}

impl Export {
    /// `database` is read only if the target is a file.
    pub fn new(origin: &Origin, database: Option<&Database>) -> Result<Self> {
        let mut export = Self {
            origin: origin.clone(),
            has_own_names: origin.has_own_names,
            subjects: Vec::new(),
            rounds: 1,
            pseudocount: 0,
            list: None,
            list_flags: Vec::new(),
        };
        export.origin.has_own_names = false;
        if let Some(database) = database.filter(|_| origin.is_file()) {
            let subjects = (0..database.oid_count()).map(|oid| export.subject(database, oid));
            export.subjects = subjects.collect::<Result<_>>()?;
        }
        Ok(export)
    }

    fn subject(&self, database: &Database, oid: u32) -> Result<Bioseq> {
        let defline = database
            .deflines(oid)?
            .into_iter()
            .next()
            .unwrap_or_default();
        let name = Name::of_subject(&self.origin, oid, &defline);
        let title = match name.is_parsed() {
            true => format!("{} {}", SeqId::join(&defline.ids), defline.title),
            false => defline.title.clone(),
        };
        let mut record = Record::new(title, database.residues(oid, 0..database.length(oid)?)?);
        if self.origin.options.subject_soft_mask.is_some() {
            record.lower_case = database.masks(oid, LOWER_CASE)?;
        }
        Ok(bioseq(&name, record))
    }

    /// The query of this number, counted from 1, with its ids.
    pub fn query(&self, number: usize, mut record: Record) -> Bioseq {
        if !self.origin.options.lower_case_masking {
            record.lower_case.clear();
        }
        let defline = query_defline(&self.origin, &record.title);
        bioseq(&Name::of_query(&self.origin, number, &defline), record)
    }

    /// The file of `-export_search_strategy`.
    pub fn strategy(&self, queries: &ExportedQueries) -> Vec<u8> {
        Asn1Writer::write(Asn1::Text, "Blast4-request", |out| self.write(queries, out))
    }

    pub(super) fn write(&self, queries: &ExportedQueries, out: &mut Asn1Writer) {
        let (origin, options) = (&self.origin, &self.origin.options);
        let program = options.program();
        let is_greedy_service = matches!(options.task, Task::Megablast | Task::DcMegablast);
        let name = match program {
            Program::Rpsblast => "blastp",
            Program::Rpstblastn => "tblastn",
            _ => program.name(),
        };
        let service = match queries {
            _ if program.searches_profiles() => "rpsblast",
            _ if origin.domains.is_some() => "delta_blast",
            ExportedQueries::Profile(..) => "psi",
            _ if origin.in_rounds && options.pattern.is_none() => "psi",
            _ if is_greedy_service => "megablast",
            _ => "plain",
        };
        let search = |out: &mut Asn1Writer| {
            out.named("program").string(name);
            out.named("service").string(service);
            write_queries(queries, program, out);
            match &origin.target {
                Target::Database(name) => out.named("subject database").visible(name),
                Target::File(_) => out.named("subject sequences").list(|out| {
                    for subject in &self.subjects {
                        subject.write(program.subject_molecule(), out);
                    }
                }),
            }
            (out.named("algorithm-options")).list(|out| self.write_algorithm_options(out));
            out.named("program-options").list(|out| {
                self.write_limits(out);
                if let ExportedQueries::Sequences(queries) = queries {
                    queries
                        .iter()
                        .for_each(|query| write_lower_case(query, program, out));
                }
            });
            (out.named("format-options")).list(|out| self.write_format_options(out));
        };
        out.sequence(|out| {
            out.named("ident").string(crate::BLAST_VERSION);
            out.named("body queue-search").sequence(search);
        });
    }

    fn write_algorithm_options(&self, out: &mut Asn1Writer) {
        for (name, value) in parameters::of_options(&self.origin.options) {
            value.write(name, out);
        }
        if let Some(evalue) = self.origin.inclusion {
            Value::Real(evalue).write("InclusionThreshold", out);
            Value::count(self.pseudocount).write("PseudoCountWeight", out);
        }
        if let Some(domains) = &self.origin.domains {
            Value::Real(domains.inclusion).write("DomainInclusionThreshold", out);
        }
    }

    /// Writes which parts of the queries and of the database are searched.
    fn write_limits(&self, out: &mut Asn1Writer) {
        let options = &self.origin.options;
        if let Some(window) = &options.query_window {
            Value::count(window.start).write("RequiredStart", out);
            Value::count(window.end - 1).write("RequiredEnd", out);
        }
        for (kind, mask) in [
            (1, options.subject_soft_mask),
            (2, options.subject_hard_mask),
        ] {
            if let Some(id) = mask.filter(|_| !self.origin.is_file()) {
                Value::Integer(id.into()).write("DbFilteringAlgorithmId", out);
                Value::Integer(kind).write("SubjectMaskingType", out);
            }
        }
        let Some((list, sense)) = &self.list else {
            return;
        };
        let negative = if *sense == Sense::Except {
            "Negative"
        } else {
            ""
        };
        match list {
            IdList::Gis(gis) => Value::BigIntegers(gis.iter().map(|&gi| gi as i64).collect())
                .write(&format!("{negative}GiList"), out),
            IdList::Taxids(taxids) => Value::Integers(taxids.iter().map(|&id| id.into()).collect())
                .write(&format!("{negative}TaxidList"), out),
            IdList::Ids(_) | IdList::Traces(_) => {}
        }
    }

    fn write_format_options(&self, out: &mut Asn1Writer) {
        if self.origin.numbers_rounds() {
            Value::count(self.rounds).write("Web_StepNumber", out);
        }
        let mut own = parameters::own_flags(&self.origin.options);
        own.extend(self.list_flags.iter().cloned());
        own.extend((self.origin.domains.iter()).map(|one| ("rpsdb", one.database.clone())));
        match &self.origin.target {
            Target::Database(name) if name.is_ascii() => {}
            Target::Database(name) => own.push(("db", name.clone())),
            Target::File(name) => own.push(("subject", name.clone())),
        }
        own.extend(self.has_own_names.then(|| ("own_names", "true".into())));
        for (flag, text) in own {
            Value::Text(escaped(&text)).write(&format!("{OWN_PREFIX}{flag}"), out);
        }
    }
}

fn write_queries(queries: &ExportedQueries, program: Program, out: &mut Asn1Writer) {
    match queries {
        ExportedQueries::Profile(query, plan) => {
            query.write_checkpoint(plan, out.named("queries pssm"))
        }
        ExportedQueries::Sequences(queries) => out.named("queries bioseq-set").sequence(|out| {
            out.named("seq-set").list(|out| {
                for query in *queries {
                    query.write(program.query_molecule(), out.named("seq"));
                }
            });
        }),
    }
}

fn write_lower_case(query: &Bioseq, program: Program, out: &mut Asn1Writer) {
    let Record {
        residues,
        lower_case,
        ..
    } = &query.record;
    if lower_case.is_empty() {
        return;
    }
    let frames: &[_] = match program.query_molecule() {
        Molecule::Protein => &[Frame::Protein],
        Molecule::Dna if program.translates_query() => &[Frame::Plus, Frame::Minus],
        Molecule::Dna => &[Frame::Plus],
    };
    for &frame in frames {
        let ranges = lower_case
            .iter()
            .map(|range| frame.on_sequence(range.clone(), residues.len()));
        let spans = Vec::from_iter(ranges.map(|Range { start, end }| Span { frame, start, end }));
        out.sequence(|out| {
            out.named("name").string("LCaseMask");
            masks::write(
                &query.ids[0],
                residues.len(),
                &spans,
                out.named("value query-mask"),
            );
        });
    }
}
