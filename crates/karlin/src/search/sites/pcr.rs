//! The products of pairs of primers: `karlin pcr`.
//!
//! ```
//! # std::env::set_current_dir("../..").unwrap();
//! use karlin::{Watch, pcr::Request};
//!
//! let mut request = Request::default();
//! request.forward = Some("CGCCCACGCARACAATATCA".into());
//! request.reverse = Some("TGGATGGTTTCCACCCCCTT".into());
//! request.settings.subject = Some("examples/dna_subjects.fa".into());
//! let products = request.prepare(&Watch::default())?.products()?;
//! assert_eq!((products.len(), products[0].length), (2, 270));
//! # Ok::<(), karlin::Error>(())
//! ```

use super::finder::{self, Finder};
use super::queries;
use crate::check::{given, positive, within};
use crate::input::Input;
use crate::output::{create, write_all, write_error};
use crate::search::request::Target;
use crate::settings::{Setting, Settings};
use crate::watch::Watch;
use karlin_core::{Error, Molecule, Record, Result};
use karlin_db::{Database, Defline, Taxonomy};
pub use karlin_report::{Product, ProductFormat};
use karlin_report::{ProductReader, qaccver, with_commas};
use karlin_search::sites::{Amplicon, Matching, Reaction, Rules};
use karlin_stats::melting::Buffer;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::ops::RangeInclusive;

const USUAL_MAX_LENGTH: usize = 4000;
/// Up to so many products, with up to so many bases, are formatted at a time.
const BATCH: usize = 1 << 13;
const BATCH_BASES: usize = 1 << 24;
/// A product without its bases, with room for sorting and joining their lists.
const BYTES_PER_PRODUCT: u64 = 256;

/// The fields are named as the flags of `karlin pcr`.
#[derive(Default)]
pub struct Request {
    pub forward: Option<String>,
    pub reverse: Option<String>,
    /// A table with a name and two primers in each row, in place of those two.
    pub pairs: Option<Input>,
    /// Without this, the target is the settings' `db` or `subject`.
    pub target: Option<Target>,
    /// Those that [`takes`] allows.
    pub settings: Settings,
    pub mismatches: usize,
    pub exact_3prime: usize,
    pub min_length: Option<usize>,
    pub max_length: Option<usize>,
    pub circular: bool,
    pub trim_primers: bool,
    pub monovalent: Option<f64>,
    pub divalent: Option<f64>,
    pub primer_conc: Option<f64>,
    pub max_expected: Option<f64>,
}

/// Whether a PCR takes this setting of the searches.
pub fn takes(setting: &Setting<Settings>) -> bool {
    finder::takes(setting)
}

/// A PCR that is ready to run.
pub struct Pcr {
    /// Its queries are the forward and the reverse primer of each pair in turn.
    finder: Finder,
    names: Vec<String>,
    lengths: RangeInclusive<usize>,
    buffer: Buffer,
    circular: bool,
    trim_primers: bool,
    /// The flags that were given, of those that the coverage has no use for.
    of_products: Vec<&'static str>,
}

/// How many of a taxon's sequences a pair amplifies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coverage {
    pub qaccver: String,
    /// None stands for the whole target.
    pub staxid: Option<u32>,
    pub ssciname: Option<String>,
    pub sequences: u64,
    pub amplified: u64,
    pub products: u64,
}

impl Request {
    /// Checks the request, reads the primers and opens the target.
    pub fn prepare(mut self, watch: &Watch) -> Result<Pcr> {
        finder::check_settings(&self.settings, takes, "pcr")?;
        positive("max_expected", self.max_expected, f64::INFINITY)?;
        let (buffer, lengths) = (self.buffer()?, self.lengths()?);
        let typed = self.typed_pair()?;
        let of_products = given!(self: trim_primers monovalent divalent primer_conc).0;
        let table = self.pairs.take().unwrap_or(Input::Text(Vec::new()));
        let (table, found) = finder::find(
            Some(table),
            self.target.take(),
            &self.settings,
            Molecule::Dna,
        )?;
        let (mut names, mut primers) = (Vec::new(), Vec::new());
        for (name, pair) in typed.into_iter().chain(queries::read_pairs(&table, watch)?) {
            let roles = ["forward", "reverse"].into_iter().zip(pair);
            primers.extend(roles.map(|(role, codes)| Record::new(format!("{name}:{role}"), codes)));
            names.push(name);
        }
        let rules = Rules {
            mismatches: self.mismatches,
            exact_end: self.exact_3prime,
            ..Rules::exact(Matching::Bases)
        };
        let finder = Finder::open(found, rules, primers, table.files(), self.settings, watch)?;
        finder.check_chance(self.max_expected)?;
        Ok(Pcr {
            finder,
            names,
            lengths,
            buffer,
            circular: self.circular,
            trim_primers: self.trim_primers,
            of_products,
        })
    }

    fn typed_pair(&self) -> Result<Option<(String, Vec<Vec<u8>>)>> {
        let mut given = given!(self: forward reverse);
        given.0.extend(self.pairs.is_some().then_some("pairs"));
        given.exclude("forward reverse", "pairs")?;
        given.require_all("forward reverse", "forward reverse")?;
        if given.0.is_empty() {
            return Err(Error::input(
                "give -forward and -reverse, or a table of -pairs",
            ));
        }
        let codes = |flag: &str, text: &String| {
            let fault = || {
                Error::input(format!(
                    "-{flag} '{text}': give the primer's bases, from 5' to 3'"
                ))
            };
            queries::codes(text, Molecule::Dna).ok_or_else(fault)
        };
        let pair = |(forward, reverse)| {
            Ok((
                "pair".into(),
                vec![codes("forward", forward)?, codes("reverse", reverse)?],
            ))
        };
        self.forward
            .as_ref()
            .zip(self.reverse.as_ref())
            .map(pair)
            .transpose()
    }

    fn lengths(&self) -> Result<RangeInclusive<usize>> {
        let (least, most) = (
            self.min_length.unwrap_or(0),
            self.max_length.unwrap_or(USUAL_MAX_LENGTH),
        );
        match least <= most {
            true => Ok(least..=most),
            false => Err(Error::input(format!(
                "-min_length {least} is more than -max_length, which is {most}"
            ))),
        }
    }

    fn buffer(&self) -> Result<Buffer> {
        positive("monovalent", self.monovalent, 1e4)?;
        within("divalent", self.divalent, 0.0..1e3)?;
        positive("primer_conc", self.primer_conc, 1e9)?;
        let usual = Buffer::default();
        Ok(Buffer {
            monovalent: self.monovalent.unwrap_or(usual.monovalent),
            divalent: self.divalent.unwrap_or(usual.divalent),
            primer: self.primer_conc.unwrap_or(usual.primer),
        })
    }
}

impl Pcr {
    /// Each pair's products, in the order of the subjects and of their places there.
    pub fn products(&self) -> Result<Vec<Product>> {
        self.finder.refuse("out", "products")?;
        let (reader, mut products) = (self.reader(None)?, Vec::new());
        let (memory, mut bytes) = (self.finder.memory(), 0);
        self.run(|name, amplicons| {
            let size = |amplicon: &Amplicon| 2 * BYTES_PER_PRODUCT + amplicon.range.len() as u64;
            bytes += amplicons.iter().map(size).sum::<u64>();
            if bytes > memory {
                let count = with_commas((products.len() + amplicons.len()) as u64);
                return Err(too_many(format!("{count} products with their bases")));
            }
            reader
                .products(name, &amplicons)
                .map(|found| products.extend(found))
        })?;
        Ok(products)
    }

    /// Writes the products to the settings' `out`, and returns how many there are.
    pub fn write_report(&self, format: &ProductFormat) -> Result<usize> {
        let (out, watch) = (self.finder.settings.out(), &self.finder.watch);
        let (reader, mut output) = (
            self.reader(Some(format))?,
            create(out, &self.finder.inputs())?,
        );
        let mut write = |text: &str| {
            watch
                .writing(out, || output.write_all(text.as_bytes()))
                .map_err(write_error)
        };
        write(&format.opening())?;
        let mut count = 0;
        self.run(|name, amplicons| {
            count += amplicons.len();
            let longest = amplicons.iter().map(|amplicon| amplicon.range.len()).max();
            let size = (BATCH_BASES / longest.unwrap_or(1)).clamp(1, BATCH);
            for batch in amplicons.chunks(size) {
                reader
                    .texts(format, name, batch)?
                    .iter()
                    .try_for_each(|text| write(text))?;
            }
            Ok(())
        })?;
        watch.writing(out, || output.finish()).map(|()| count)
    }

    /// For each pair, its coverage of the whole target, and then of each taxon that labels a sequence.
    pub fn coverage(&self) -> Result<Vec<Coverage>> {
        if let Some(flag) = self.of_products.first() {
            return Err(Error::input(format!(
                "-{flag} cannot be used with -summary"
            )));
        }
        let (database, taxonomy) = (self.finder.sequences(), Taxonomy::find()?);
        let (all, taxa) = (self.finder.sequence_count(), taxid_counts(database)?);
        let origin = self.finder.origin(&self.finder.rules.options())?;
        let (mut rows, mut number) = (Vec::new(), 0);
        self.run(|name, amplicons| {
            number += 1;
            let name = qaccver(&origin, number, name);
            // The sequences that are amplified and their products, by taxon.
            let mut found: BTreeMap<Option<u32>, (u64, u64)> = BTreeMap::new();
            for own in amplicons.chunk_by(|one, other| one.oid == other.oid) {
                let taxids = match taxa.is_empty() {
                    true => BTreeSet::new(),
                    false => taxids(database, own[0].oid)?,
                };
                for taxid in taxids.into_iter().map(Some).chain([None]) {
                    let (amplified, products) = found.entry(taxid).or_default();
                    (*amplified, *products) = (*amplified + 1, *products + own.len() as u64);
                }
            }
            let of_taxa = taxa.iter().map(|(&taxid, &count)| (Some(taxid), count));
            for (staxid, sequences) in [(None, all)].into_iter().chain(of_taxa) {
                let (amplified, products) = found.get(&staxid).copied().unwrap_or_default();
                let names = staxid
                    .map(|taxid| taxonomy.names(taxid))
                    .transpose()?
                    .flatten();
                rows.push(Coverage {
                    qaccver: name.clone(),
                    staxid,
                    ssciname: names.map(|names| names.scientific),
                    sequences,
                    amplified,
                    products,
                });
            }
            Ok(())
        })?;
        Ok(rows)
    }

    /// Writes the coverage as a table.
    pub fn write_summary(&self) -> Result<()> {
        let out = self.finder.settings.out();
        let output = create(out, &self.finder.inputs())?;
        let mut text =
            String::from("qaccver\tstaxid\tssciname\tsequences\tamplified\tpercent\tproducts\n");
        for row in self.coverage()? {
            let taxid = row.staxid.map_or("all".into(), |taxid| taxid.to_string());
            let (name, percent) = (row.ssciname.as_deref().unwrap_or("N/A"), row.percent());
            let Coverage {
                qaccver,
                sequences,
                amplified,
                products,
                ..
            } = &row;
            text += &format!(
                "{qaccver}\t{taxid}\t{name}\t{sequences}\t{amplified}\t{percent:.2}\t{products}\n"
            );
        }
        self.finder.watch.writing(out, || write_all(output, &text))
    }

    fn reader(&self, format: Option<&ProductFormat>) -> Result<ProductReader<'_>> {
        let origin = self.finder.origin(&self.finder.rules.options())?;
        ProductReader::new(origin, self.finder.sequences(), format, self.trim_primers)
    }

    /// Hands `sink` the name and the products of each pair in turn.
    fn run(&self, mut sink: impl FnMut(&str, Vec<Amplicon>) -> Result<()> + Send) -> Result<()> {
        let reaction = Reaction {
            database: self.finder.sequences(),
            lengths: self.lengths.clone(),
            buffer: self.buffer,
            all_circular: self.circular,
            most_products: (self.finder.memory() / BYTES_PER_PRODUCT) as usize,
        };
        let mut waiting = None;
        self.finder.run(true, |number, sites| {
            let Some(forward) = waiting.take() else {
                waiting = Some(sites);
                return Ok(());
            };
            let primers = [number - 1, number].map(|at| &self.finder.queries[at].residues[..]);
            let name = &self.names[number / 2];
            let Some(mut amplicons) = reaction.amplicons(primers, [forward, sites])? else {
                let most = with_commas(reaction.most_products as u64);
                return Err(too_many(format!(
                    "the products of '{name:.60}', of which there are over {most},"
                )));
            };
            if self.trim_primers {
                amplicons.retain(|amplicon| !amplicon.insert().is_empty());
            }
            sink(name, amplicons)
        })
    }
}

fn too_many(products: String) -> Error {
    Error::input(format!(
        "{products} do not fit in memory: lower -max_length or -mismatches, or raise -memory"
    ))
}

/// Those of the deflines that the filters show.
fn taxids(database: &Database, oid: u32) -> Result<BTreeSet<u32>> {
    Ok(database
        .deflines(oid)?
        .iter()
        .flat_map(Defline::taxids)
        .collect())
}

/// How many sequences have each taxid among their [`taxids`].
fn taxid_counts(database: &Database) -> Result<BTreeMap<u32, u64>> {
    let mut counts = database.taxid_counts()?;
    // The database's tables count hidden deflines too.
    if database.is_filtered() && counts.len() > 1 {
        counts.clear();
        for oid in database.oids() {
            for taxid in taxids(database, oid)? {
                *counts.entry(taxid).or_default() += 1;
            }
        }
    }
    counts.remove(&0);
    Ok(counts)
}

impl Coverage {
    /// The share of the sequences that are amplified.
    pub fn percent(&self) -> f64 {
        100.0 * self.amplified as f64 / self.sequences.max(1) as f64
    }
}
