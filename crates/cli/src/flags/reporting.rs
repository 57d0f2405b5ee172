//! The flags that shape a report.

use super::values;
use crate::Call;
use karlin_core::Result;
use karlin_db::Taxonomy;
use karlin_report::{AlignmentOrder, Format, Layout, Origin, Report, SubjectOrder};
use std::path::PathBuf;

const TEXT_ALIGNMENTS: usize = 250;
const LINE_LENGTH: usize = 60;

#[derive(clap::Args, Clone, Debug)]
#[command(rename_all = "snake_case", next_help_heading = "Output")]
pub struct Reporting {
    /// Where to write. A file appears only once it is whole
    #[arg(long, value_name = "FILE", default_value = "-")]
    pub out: PathBuf,
    #[arg(long, value_name = "FORMAT", help = format_help())]
    pub outfmt: Option<Format>,
    /// Write one web page with a graphic, a table and the alignments. With -outfmt 0 to 4, or under
    /// a BLAST+ name, write that text report as HTML instead, as BLAST+ does
    #[arg(long)]
    html: bool,
    /// Report this many subjects for each query: the best, after every filter. Default: 500
    #[arg(long, value_name = "N", value_parser = values::positive)]
    #[arg(conflicts_with_all = ["num_descriptions", "num_alignments"])]
    max_target_seqs: Option<usize>,
    /// The subjects to list in formats 0 to 4. Default: 500
    #[arg(long, value_name = "N", value_parser = values::count)]
    num_descriptions: Option<usize>,
    /// The subjects to show alignments of. Default: 250 in formats 0 to 4
    #[arg(long, value_name = "N", value_parser = values::count)]
    num_alignments: Option<usize>,
    /// The columns in a line of an alignment, in formats 0 to 4. Default: 60
    #[arg(long, value_name = "N", value_parser = values::positive)]
    line_length: Option<usize>,
    /// Order subjects, in formats 0 to 4, by 0 E-value, 1 score, 2 total score, 3 identity or
    /// 4 query coverage
    #[arg(long, value_name = "ORDER", value_parser = clap::value_parser!(u8).range(0..=4))]
    sorthits: Option<u8>,
    /// Order a subject's alignments, in format 0, by 0 E-value, 1 score, 2 query start,
    /// 3 identity or 4 subject start
    #[arg(long, value_name = "ORDER", value_parser = clap::value_parser!(u8).range(0..=4))]
    sorthsps: Option<u8>,
    /// Show GI numbers in formats 0 to 4
    #[arg(long)]
    show_gis: bool,
    /// Parse the first word of the titles of queries and of -subject for ids
    #[arg(long)]
    pub parse_deflines: bool,
}

fn format_help() -> String {
    let fields: Vec<_> = karlin_report::field_names().collect();
    format!(
        "0 pairwise; 1 and 2 anchored on the query, with and without dots for identities; 3 and 4 \
         the same but flat; 5 XML; 6 table; 7 table with comments; 10 CSV; 20 CSV with a header; \
         11 archive; 15 JSON and 16 XML2, or 13 and 14 for a file a query; 17 SAM (blastn only, \
         with SQ for the letters and SR for subjects as references). Tables take a delimiter and \
         fields, as in '6 delim=; std qlen'. The fields: {}. Default: 0",
        fields.join(" ")
    )
}

impl Reporting {
    pub fn format(&self, call: &Call) -> Format {
        let format = self.outfmt.clone().unwrap_or_default();
        match self.html {
            true if self.outfmt.is_none() && !call.under_blast_name => Format::Page,
            true => format.with_html(),
            false => format,
        }
    }

    /// Starts the report of results that were stored in `inputs`.
    pub fn of_stored(
        &self,
        mut origin: Origin,
        inputs: Vec<PathBuf>,
        call: &Call,
    ) -> Result<Report> {
        origin.parse_deflines |= self.parse_deflines;
        let layout = self.layout(origin.options.max_subjects, call);
        Report::create(self.format(call), layout, origin, &self.out, inputs)
    }

    /// `subjects` is how many are reported where no flag says.
    pub fn layout(&self, subjects: usize, call: &Call) -> Layout {
        let format = self.format(call);
        let is_text = format.is_text();
        let sorts_subjects = is_text || format.is_overview();
        let sorts_alignments = format.is_pairwise() || format.is_overview();
        let idle_flags = [
            (
                "num_descriptions",
                self.num_descriptions.is_some() && !is_text,
            ),
            ("html", self.html && !is_text),
            ("line_length", self.line_length.is_some() && !is_text),
            ("sorthits", self.sorthits.is_some() && !sorts_subjects),
            ("sorthsps", self.sorthsps.is_some() && !sorts_alignments),
            ("show_gis", self.show_gis && !is_text),
        ];
        for (flag, _) in idle_flags.iter().filter(|(_, is_idle)| *is_idle) {
            call.note(format_args!("-{flag} has no effect on this format"));
        }
        if format.needs_taxon_names() && Taxonomy::find().is_ok_and(|found| !found.has_names()) {
            call.note(
                "the names of taxa will be N/A: put NCBI's taxdb.bti and taxdb.btd on BLASTDB",
            );
        }
        let usual_alignments = if is_text { TEXT_ALIGNMENTS } else { subjects };
        let alignments = self.max_target_seqs.or(self.num_alignments);
        let descriptions = self.max_target_seqs.or(self.num_descriptions);
        Layout {
            descriptions: if is_text {
                descriptions.unwrap_or(subjects)
            } else {
                0
            },
            alignments: alignments.unwrap_or(usual_alignments),
            line_length: self.line_length.unwrap_or(LINE_LENGTH),
            show_gis: self.show_gis,
            subject_order: self.sorthits.filter(|_| sorts_subjects).map(subject_order),
            alignment_order: alignment_order(
                self.sorthsps.filter(|_| sorts_alignments).unwrap_or(0),
            ),
        }
    }
}

fn subject_order(number: u8) -> SubjectOrder {
    use SubjectOrder::*;
    [Evalue, Score, TotalScore, Identity, QueryCoverage][usize::from(number)]
}

fn alignment_order(number: u8) -> AlignmentOrder {
    use AlignmentOrder::*;
    [Evalue, Score, QueryStart, Identity, SubjectStart][usize::from(number)]
}
