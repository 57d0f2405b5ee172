//! Every site of a primer, a probe, a guide or a peptide: `karlin sites`.
//!
//! ```
//! # std::env::set_current_dir("../..").unwrap();
//! use karlin::{Input, Watch, sites::Request};
//!
//! let mut request = Request { mismatches: 2, ..Request::default() };
//! request.queries = Some(Input::Text("folD\tCGCCCACGCARACAATATCA".into()));
//! request.settings.subject = Some("examples/dna_subjects.fa".into());
//! let sites = request.prepare(&Watch::default())?.hits()?;
//! assert_eq!((sites.len(), sites[0].mismatch, sites[0].pident), (2, 0, 100.0));
//! # Ok::<(), karlin::Error>(())
//! ```

mod finder;
pub mod pcr;
mod queries;
mod table;

use super::request::Target;
use crate::check::{given, positive, within};
use crate::input::Input;
use crate::output::{create, write_all};
use crate::settings::{Setting, Settings};
use crate::tools::rounded;
use crate::watch::Watch;
use finder::Finder;
use karlin_core::{Error, Molecule, Result};
use karlin_report::{Format, Hit, HitReader, LiveReport, RowReader, Rows, Table, qaccver};
pub use karlin_search::sites::PamSide;
use karlin_search::sites::{Chance, MOST_GAPS, Matching, Pam, Rules};
use karlin_search::{Options, QueryResult, Strand};

const LONGEST_PAM: usize = 16;
/// The settings that only a written report has use for.
const OF_REPORTS: &str = "out outfmt html flank line_length";

/// The fields are named as the flags of `karlin sites`.
#[derive(Default)]
pub struct Request {
    /// FASTA, or a table of names and sequences. Without these, the queries are the settings' `query`,
    /// or else standard input.
    pub queries: Option<Input>,
    /// Without this, the target is the settings' `db` or `subject`.
    pub target: Option<Target>,
    /// Those that [`takes`] allows.
    pub settings: Settings,
    pub mismatches: usize,
    pub gaps: usize,
    pub pam: Option<String>,
    pub pam_side: Option<PamSide>,
    pub exact_3prime: usize,
    pub equate_il: bool,
    pub max_expected: Option<f64>,
}

/// Whether a search for sites takes this setting of the other searches.
pub fn takes(setting: &Setting<Settings>) -> bool {
    const OWN: &str = "query strand outfmt html flank line_length max_target_seqs max_hsps";
    finder::takes(setting) || OWN.split(' ').any(|name| name == setting.name)
}

/// Reads the value of `-pam_side`.
pub fn pam_side(text: &str) -> Result<PamSide, &'static str> {
    match text.trim_end_matches(['\'', '′']) {
        "3" => Ok(PamSide::ThreePrime),
        "5" => Ok(PamSide::FivePrime),
        _ => Err("give 3 for a PAM after the guide, or 5 for one before it"),
    }
}

/// A search for sites that is ready to run.
pub struct Sites {
    finder: Finder,
    options: Options,
}

/// How many sites of a query have so many mismatches and gaps.
#[derive(Clone, Debug, PartialEq)]
pub struct Count {
    pub qaccver: String,
    pub mismatch: usize,
    pub gaps: usize,
    pub sites: usize,
    /// In random subjects of the same size. With gaps, it is an upper bound.
    pub expected: f64,
}

impl Request {
    /// Checks the request, reads the queries and opens the target.
    pub fn prepare(mut self, watch: &Watch) -> Result<Sites> {
        within("gaps", Some(self.gaps), 0..=MOST_GAPS)?;
        positive("max_expected", self.max_expected, f64::INFINITY)?;
        given!(self: pam pam_side).require("pam_side", "pam")?;
        finder::check_settings(&self.settings, takes, "sites")?;
        if self.settings.is_lca() {
            return Err(Error::input("-outfmt lca does not apply to sites"));
        }
        let likely = if self.equate_il {
            Molecule::Protein
        } else {
            Molecule::Dna
        };
        let (input, found) = finder::find(
            self.queries.take(),
            self.target.take(),
            &self.settings,
            likely,
        )?;
        let rules = self.rules(found.molecule())?;
        let queries = queries::read_queries(
            &input,
            found.molecule(),
            self.settings.force_molecule,
            watch,
        )?;
        let finder = Finder::open(found, rules, queries, input.files(), self.settings, watch)?;
        finder.check_chance(self.max_expected)?;
        let mut options = finder.rules.options();
        options.max_hsps = finder.settings.max_hsps;
        options.max_subjects = finder.settings.max_target_seqs.unwrap_or(usize::MAX);
        Ok(Sites { finder, options })
    }

    fn rules(&self, molecule: Molecule) -> Result<Rules> {
        let of_dna = given!(self: pam exact_3prime; self.settings: strand).0;
        let matching = match (molecule, self.equate_il, of_dna.first()) {
            (Molecule::Dna, false, _) => Matching::Bases,
            (Molecule::Protein, false, None) => Matching::AminoAcids,
            (Molecule::Protein, true, None) => Matching::EqualIl,
            (Molecule::Dna, true, _) => {
                return Err(Error::input(
                    "-equate_il is for peptides, and the target is DNA",
                ));
            }
            (.., Some(name)) => {
                return Err(Error::input(format!(
                    "-{name} is for DNA, and the target is protein"
                )));
            }
        };
        let pam = |text: &String| {
            let codes = queries::codes(text, molecule).filter(|codes| codes.len() <= LONGEST_PAM);
            let fault = || {
                Error::input(format!(
                    "-pam '{text}': give up to {LONGEST_PAM} bases or IUPAC codes, such as NGG"
                ))
            };
            let side = self.pam_side.unwrap_or_default();
            codes.map(|codes| Pam { codes, side }).ok_or_else(fault)
        };
        Ok(Rules {
            matching,
            mismatches: self.mismatches,
            gaps: self.gaps,
            exact_end: self.exact_3prime,
            pam: self.pam.as_ref().map(pam).transpose()?,
            strand: self.settings.strand.unwrap_or(Strand::Both),
        })
    }
}

impl Sites {
    /// The fields of the table that is written where no setting names a format.
    pub fn usual_fields(&self) -> String {
        let rules = &self.finder.rules;
        let strand = if rules.matching == Matching::Bases {
            " sstrand"
        } else {
            ""
        };
        let pam = if rules.pam.is_some() { " pam" } else { "" };
        format!("qaccver saccver sstart send{strand} mismatch gaps sseq{pam}")
    }

    /// Each query's sites, with its best subject first and each subject's best site first.
    pub fn hits(&self) -> Result<Vec<Hit>> {
        self.finder.refuse(OF_REPORTS, "hits")?;
        let mut reader =
            HitReader::new(self.finder.origin(&self.options)?, self.finder.sequences())?;
        let mut hits = Vec::new();
        self.run(|result| reader.hits(result).map(|found| hits.extend(found)))?;
        Ok(hits)
    }

    /// Hands `sink` the fields of `table` for the sites of each query in turn.
    pub fn rows(
        &self,
        table: &Table,
        mut sink: impl FnMut(Vec<Rows>) -> Result<()> + Send,
    ) -> Result<()> {
        self.finder.refuse(OF_REPORTS, "hits")?;
        let mut reader = RowReader::new(
            table,
            self.finder.origin(&self.options)?,
            self.finder.sequences(),
        )?;
        self.run(|result| sink(reader.read(vec![result])?))
    }

    /// Writes the sites as the settings ask. Some formats quote `command_line`.
    pub fn write_report(&self, command_line: String) -> Result<()> {
        let Finder {
            settings, watch, ..
        } = &self.finder;
        let mut settings = settings.clone();
        let usual = || match settings.html {
            true => Format::Page,
            false => Format::Table(Table::with_header(&self.usual_fields())),
        };
        settings.outfmt = Some(settings.outfmt.clone().unwrap_or_else(usual));
        settings
            .report_notes()
            .iter()
            .for_each(|note| watch.warn(note));
        let mut origin = self.finder.origin(&self.options)?;
        origin.command_line = command_line;
        let (format, layout, out) = (
            settings.format(),
            settings.layout(usize::MAX),
            settings.out(),
        );
        let mut report = LiveReport::create(
            format,
            layout,
            origin,
            self.finder.sequences(),
            out,
            self.finder.inputs(),
        )?;
        self.run(|result| watch.writing(out, || report.add(result)))?;
        self.finder
            .pool
            .install(|| watch.writing(out, || report.finish()))
    }

    /// For each query, a count for every number of gaps and of mismatches that is allowed.
    pub fn counts(&self) -> Result<Vec<Count>> {
        self.finder.refuse(
            "outfmt html flank line_length max_target_seqs max_hsps",
            "-summary",
        )?;
        let Finder { rules, queries, .. } = &self.finder;
        let origin = self.finder.origin(&self.options)?;
        let (chance, mut counts) = (Chance::new(rules, self.finder.sequences()), Vec::new());
        self.finder.run(false, |number, sites| {
            let (query, first) = (&queries[number], counts.len());
            let name = qaccver(&origin, number + 1, &query.title);
            let places = chance.places(query.residues.len());
            for (gaps, chances) in chance.at_one_place(&query.residues).into_iter().enumerate() {
                counts.extend(
                    chances
                        .into_iter()
                        .enumerate()
                        .map(|(mismatch, chance)| Count {
                            qaccver: name.clone(),
                            mismatch,
                            gaps,
                            sites: 0,
                            expected: chance.min(1.0) * places,
                        }),
                );
            }
            for site in sites {
                let row =
                    usize::from(site.gaps) * (rules.mismatches + 1) + usize::from(site.mismatches);
                counts[first + row].sites += 1;
            }
            Ok(())
        })?;
        Ok(counts)
    }

    /// Writes the counts as a table.
    pub fn write_summary(&self) -> Result<()> {
        let out = self.finder.settings.out();
        let output = create(out, &self.finder.inputs())?;
        let mut text = String::from("qaccver\tmismatch\tgaps\tsites\texpected\n");
        for Count {
            qaccver,
            mismatch,
            gaps,
            sites,
            expected,
        } in self.counts()?
        {
            text += &format!(
                "{qaccver}\t{mismatch}\t{gaps}\t{sites}\t{}\n",
                rounded(expected, 3)
            );
        }
        self.finder.watch.writing(out, || write_all(output, &text))
    }

    fn run(&self, mut sink: impl FnMut(QueryResult) -> Result<()> + Send) -> Result<()> {
        let chance = Chance::new(&self.finder.rules, self.finder.sequences());
        self.finder.run(false, |number, sites| {
            let query = self.finder.queries[number].clone();
            sink(chance.result(query, sites, &self.options))
        })
    }
}
