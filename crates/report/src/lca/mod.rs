//! `-outfmt lca`: a taxon for each query, the lowest common ancestor of those of its best subjects
//! (Huson et al. 2007).

mod kraken;
mod lineage;
mod ncbi;
mod source;
mod table;

use crate::content::{Name, Needs, Origin, Query, refilter};
use crate::print::{number, printable, put};
use crate::report::{create_output, write_to};
use crate::writer::Writer;
use karlin_core::output::Output;
use karlin_core::{Error, Result};
use karlin_db::Database;
use karlin_search::{Options, filter};
use kraken::Counts;
use lineage::{Lineage, NO_RANK, common_ancestor};
use source::Source;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[derive(Clone, Debug, PartialEq)]
pub struct Lca {
    /// A folder of NCBI's files, a table of lineages, or `titles`. None looks for NCBI's files where
    /// databases are looked for.
    pub taxonomy: Option<PathBuf>,
    /// The percentage of the subjects that must lie in the taxon. It is above 50.
    pub majority: f64,
    /// Where the counts go, in the format of Kraken's report.
    pub kraken_report: Option<PathBuf>,
}

impl Default for Lca {
    fn default() -> Self {
        Self {
            taxonomy: None,
            majority: 100.0,
            kraken_report: None,
        }
    }
}

impl Lca {
    /// The defaults of a search in this format. Under the usual E-value, chance hits would give
    /// nearly every query a taxon.
    pub const TOP_PERCENT: f64 = 10.0;
    pub const EVALUE: f64 = 0.001;
}

#[derive(Default)]
pub struct LcaWriter {
    settings: Lca,
    source: Source,
    /// For stored results, the filters that a search in this format would have had.
    filters: Option<Options>,
    /// The length at which their lists were cut, if the search did not ask for that.
    cut_at: Option<usize>,
    kraken_report: Option<Mutex<(Output, Counts)>>,
    has_hits: AtomicBool,
    has_taxa: AtomicBool,
}

impl LcaWriter {
    pub fn new(settings: Lca) -> Self {
        Self {
            settings,
            ..Self::default()
        }
    }

    /// Refuses a database in which a sample of the subjects has no taxa, before it is searched.
    fn check_sample(&self, origin: &Origin, database: &Database) -> Result<()> {
        const SAMPLE: u32 = 1000;
        let all = database.oid_count();
        let starts = (0..all).step_by(all.div_ceil(SAMPLE).max(1) as usize);
        let mut next = 0;
        for start in starts {
            let Some(oid) = database.oids_in(start.max(next)..all).next() else {
                break;
            };
            next = oid + 1;
            let deflines = database.deflines(oid)?;
            let names = deflines
                .iter()
                .map(|one| Name::of_subject(origin, oid, one));
            if !self.source.lineages(names).is_empty() {
                return Ok(());
            }
        }
        Err(self.source.no_taxa())
    }
}

impl Writer for LcaWriter {
    fn needs(&self) -> Needs {
        Needs {
            last_round: true,
            ..Needs::default()
        }
    }

    fn prepare(
        &mut self,
        origin: &Origin,
        database: Option<&Database>,
        out: &Path,
        inputs: &mut Vec<PathBuf>,
    ) -> Result<()> {
        self.source = Source::open(self.settings.taxonomy.as_deref(), inputs)?;
        match database {
            Some(database) => self.check_sample(origin, database)?,
            None => {
                let filters = self.filters.insert(origin.options.clone());
                let usual = Options::for_task(filters.task).max_subjects;
                let is_cut = filters.top_percent.is_none() && filters.max_subjects == usual;
                self.cut_at = is_cut.then_some(usual);
                filters.top_percent.get_or_insert(Lca::TOP_PERCENT);
                if filters.evalue == Options::for_task(filters.task).evalue {
                    filters.evalue = Lca::EVALUE;
                }
            }
        }
        let Some(path) = &self.settings.kraken_report else {
            return Ok(());
        };
        self.source.check_ranks()?;
        if path == out {
            let message = "-kraken_report and -out name the same place: give each its own file";
            return Err(Error::input(message));
        }
        let output = create_output(path, inputs)?;
        self.kraken_report = Some(Mutex::new((output, Counts::default())));
        inputs.push(path.clone());
        Ok(())
    }

    fn write(&self, mut query: Query, out: &mut String) -> Result<()> {
        if let Some(filters) = &self.filters {
            let length = query.findings.residues.len();
            refilter(&mut query.findings.subjects, |hits| {
                for hit in hits.iter_mut() {
                    hit.hsps.retain(|hsp| hsp.evalue <= filters.evalue);
                }
                hits.retain(|hit| !hit.hsps.is_empty());
                filter::keep_best(filters, length, hits);
            });
            if self.cut_at == Some(query.findings.subjects.len()) {
                return Err(Error::input(format!(
                    "the stored list of query {} was cut before all of its best subjects were in it, \
                     so its taxon may be wrong: search again with -top_percent {}",
                    query.arranged().0.name().plain_id(),
                    Lca::TOP_PERCENT
                )));
            }
        }
        let (view, subjects) = &query.arranged();
        let votes = (subjects.iter()).flat_map(|subject| self.source.lineages(view.names(subject)));
        let mut lineage = common_ancestor(votes.collect(), self.settings.majority);
        if let Some(lineage) = &mut lineage {
            self.source.add_names(lineage)?;
            self.has_taxa.store(true, Relaxed);
        }
        self.has_hits.fetch_or(!subjects.is_empty(), Relaxed);
        let evalue = subjects.first().map(|best| best.hsps[0].evalue());
        write_row(&view.name().plain_id(), evalue, lineage.as_ref(), out);
        if let Some(report) = &self.kraken_report {
            let mut report = report.lock().expect("counting does not panic");
            report.1.add(lineage.as_deref());
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        // Only stored results come here unchecked.
        if self.filters.is_some() && *self.has_hits.get_mut() && !*self.has_taxa.get_mut() {
            return Err(self.source.no_taxa());
        }
        let Some(report) = self.kraken_report.take() else {
            return Ok(());
        };
        let (mut output, counts) = report.into_inner().expect("counting does not panic");
        write_to(&mut output, &counts.report())?;
        output.finish()
    }
}

fn write_row(query: &str, evalue: Option<f64>, lineage: Option<&Lineage>, out: &mut String) {
    let (taxid, rank, name) = match lineage.map(|lineage| lineage.last()) {
        None => (Some(0), NO_RANK, "unclassified"),
        Some(None) => (Some(1), NO_RANK, "root"),
        Some(Some(taxon)) => (taxon.taxid, taxon.rank, &*taxon.name),
    };
    put!(out, "{query}\t");
    match taxid {
        Some(taxid) => put!(out, "{taxid}\t"),
        None => *out += "N/A\t",
    }
    match evalue {
        Some(evalue) => number::evalue(out, evalue, 2),
        None => *out += "N/A",
    }
    let names = Vec::from_iter(lineage.into_iter().flatten().map(|taxon| &*taxon.name));
    let cells = [rank, name, &names.join(";")].map(printable);
    put!(out, "\t{}\n", cells.join("\t"));
}
