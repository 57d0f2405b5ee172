//! `karlin sites` and `karlin pcr`: every site of a short query, and the products of two primers.

use crate::command::{Call, Command};
use crate::flags::table;
use clap::{ArgMatches, Args, FromArgMatches};
use karlin::pcr::{self, ProductFormat};
use karlin::settings::values;
use karlin::sites::{self, PamSide};
use karlin::{Error, Result};
use std::io::{IsTerminal, stdin};
use std::path::PathBuf;
use std::str::FromStr;

pub const SITES: Command = Command::with(
    "sites",
    "Find every site of a primer, a probe, a guide or a peptide",
    define_sites,
    run_sites,
)
.examples(&[
    "-query guides.fa -db genome -mismatches 3 -pam NGG",
    "-query GTGYCAGCMGCCGCGGTAA -db genome.fa -mismatches 2 -exact_3prime 3 -outfmt bed",
    "-query probes.tsv -db genome -mismatches 4 -gaps 1 -summary",
    "-query peptides.txt -db swissprot -equate_il",
]);

pub const PCR: Command = Command::with(
    "pcr",
    "List the products of pairs of primers",
    define_pcr,
    run_pcr,
)
.examples(&[
    "-forward GTGYCAGCMGCCGCGGTAA -reverse GGACTACNVGGGTWTCTAAT -db genome.fa",
    "-pairs primers.tsv -db genomes -mismatches 2 -exact_3prime 3 -outfmt fasta -trim_primers",
    "-pairs primers.tsv -db 16S_ribosomal_RNA -summary",
]);

#[derive(Args)]
#[command(rename_all = "snake_case")]
struct Matching {
    /// The most letters of a query or a primer that may differ from a site
    #[arg(long, value_name = "N", default_value = "0", value_parser = values::count, help_heading = "Sites")]
    mismatches: usize,
    /// This many bases at its 3' end must match
    #[arg(long, value_name = "N", default_value = "0", value_parser = values::count)]
    exact_3prime: usize,
    /// Refuse it if chance alone would give it more sites than this. Default: a million, or a
    /// thousand if it would match over 1% of all places
    #[arg(long, value_name = "N", value_parser = values::above_zero)]
    max_expected: Option<f64>,
}

#[derive(Args)]
#[command(rename_all = "snake_case")]
struct SiteFlags {
    #[command(flatten)]
    matching: Matching,
    /// The most letters that may be inserted or deleted, beside the mismatches
    #[arg(long, value_name = "N", default_value = "0", value_parser = values::count)]
    gaps: usize,
    /// These bases must lie next to each site, such as NGG. The queries are given without them
    #[arg(long, value_name = "BASES")]
    pam: Option<String>,
    /// 3 for a PAM after the query, as for Cas9, or 5 for one before it, as for Cas12a. Default: 3
    #[arg(long, value_name = "END", value_parser = sites::pam_side)]
    pam_side: Option<PamSide>,
    /// In peptides, let I and L match each other
    #[arg(long)]
    equate_il: bool,
    /// In place of the sites, count them by mismatches and gaps, beside what chance predicts
    #[arg(long, help_heading = "Output")]
    summary: bool,
}

#[derive(Args)]
#[command(rename_all = "snake_case")]
struct PcrFlags {
    /// The forward primer, from 5' to 3'
    #[arg(long, value_name = "BASES", help_heading = "Input")]
    forward: Option<String>,
    /// The reverse primer, from 5' to 3'
    #[arg(long, value_name = "BASES")]
    reverse: Option<String>,
    /// A table with a row for each pair: its name, the forward primer and the reverse primer
    #[arg(long, value_name = "FILE")]
    pairs: Option<PathBuf>,
    #[command(flatten)]
    matching: Matching,

    /// The shortest product, with its primers
    #[arg(long, value_name = "N", value_parser = values::count, help_heading = "Products")]
    min_length: Option<usize>,
    /// The longest. Default: 4000
    #[arg(long, value_name = "N", value_parser = values::positive)]
    max_length: Option<usize>,
    /// Take every subject as a circle, and not only those with topology=circular or circular=true
    /// in their titles
    #[arg(long)]
    circular: bool,

    /// Sodium and potassium, in mM. Default: 50
    #[arg(long, value_name = "MM", value_parser = values::real, help_heading = "Melting temperature")]
    monovalent: Option<f64>,
    /// Free magnesium, in mM. Default: 0
    #[arg(long, value_name = "MM", value_parser = values::real)]
    divalent: Option<f64>,
    /// A primer and its template together, in nM. Default: 50
    #[arg(long, value_name = "NM", value_parser = values::real)]
    primer_conc: Option<f64>,

    #[arg(long = "outfmt", value_name = "FORMAT", value_parser = ProductFormat::from_str, help_heading = "Output")]
    format: Option<ProductFormat>,
    /// Give the place, the length and the letters of each product without its primers
    #[arg(long)]
    trim_primers: bool,
    /// In place of the products, give the share of the sequences that each pair amplifies, in all
    /// and for each taxon
    #[arg(long, conflicts_with = "format")]
    summary: bool,
}

/// Rewords the help of the settings that mean something else for sites than for alignments.
fn reword(flag: clap::Arg) -> clap::Arg {
    let help = match flag.get_id().as_str() {
        "query" => {
            "The queries, of 8 to 200 letters: FASTA, a table of names and sequences, or the \
             sequences themselves, between commas; - is standard input"
        }
        "db_hard_mask" => {
            "Leave out the sites that touch what this algorithm masked in the database"
        }
        "lcase_masking" => "Leave out the sites that touch lower case in a FASTA target",
        "max_target_seqs" => {
            "Report the sites of only this many subjects for each query, the best first"
        }
        "max_hsps" => "Report only this many sites in each subject, the best first",
        "outfmt" => {
            "Any format of blastn, such as '6 std pam', 0, bed, gff or fasta. Default: a table \
             under a line that names its columns"
        }
        "format" => &format!(
            "6 table; 10 CSV; 20 CSV with a header; fasta; bed; gff. Tables take the ids, titles and \
             taxa of blastn's fields, and: {}. Default: a table under a line that names its columns",
            Vec::from_iter(ProductFormat::own_fields()).join(" ")
        ),
        _ => return flag,
    };
    flag.help(help.to_owned())
}

fn define_sites(bare: clap::Command) -> clap::Command {
    table::define(SiteFlags::augment_args(bare), sites::takes).mut_args(reword)
}

fn define_pcr(bare: clap::Command) -> clap::Command {
    table::define(PcrFlags::augment_args(bare), pcr::takes).mut_args(reword)
}

fn own_flags<Flags: FromArgMatches>(matches: &ArgMatches) -> Result<Flags> {
    Flags::from_arg_matches(matches).map_err(|error| Error::input(error.to_string()))
}

fn run_sites(matches: &ArgMatches, call: &Call) -> Result<()> {
    let (flags, settings) = (
        own_flags::<SiteFlags>(matches)?,
        table::read(matches, sites::takes)?,
    );
    let has_target = settings.db.is_some() || settings.subject.is_some();
    if has_target && settings.query.is_none() && stdin().is_terminal() {
        call.note("there is no -query: type or paste the queries, and end with Ctrl-D");
    }
    let request = sites::Request {
        settings,
        mismatches: flags.matching.mismatches,
        exact_3prime: flags.matching.exact_3prime,
        max_expected: flags.matching.max_expected,
        gaps: flags.gaps,
        pam: flags.pam,
        pam_side: flags.pam_side,
        equate_il: flags.equate_il,
        ..sites::Request::default()
    };
    let sites = request.prepare(&call.watch)?;
    match flags.summary {
        true => sites.write_summary(),
        false => sites.write_report(call.command_line()),
    }
}

fn run_pcr(matches: &ArgMatches, call: &Call) -> Result<()> {
    let flags: PcrFlags = own_flags(matches)?;
    let request = pcr::Request {
        settings: table::read(matches, pcr::takes)?,
        target: None,
        forward: flags.forward,
        reverse: flags.reverse,
        pairs: flags.pairs.map(Into::into),
        mismatches: flags.matching.mismatches,
        exact_3prime: flags.matching.exact_3prime,
        max_expected: flags.matching.max_expected,
        min_length: flags.min_length,
        max_length: flags.max_length,
        circular: flags.circular,
        trim_primers: flags.trim_primers,
        monovalent: flags.monovalent,
        divalent: flags.divalent,
        primer_conc: flags.primer_conc,
    };
    let pcr = request.prepare(&call.watch)?;
    if flags.summary {
        return pcr.write_summary();
    }
    if pcr.write_report(&flags.format.unwrap_or_default())? == 0 {
        call.note("there is no product: check that both primers read from 5' to 3', or raise -mismatches or -max_length");
    }
    Ok(())
}
