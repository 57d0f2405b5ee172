//! The format and the layout of a report, as the settings give them.

use crate::settings::Settings;
use karlin_db::Taxonomy;
use karlin_report::{AlignmentOrder, Format, Layout};
use std::path::Path;

const TEXT_ALIGNMENTS: usize = 250;
/// At each locus, the page shows this many of the usual 500 subjects, since a genome has thousands of loci.
const PAGE_SUBJECTS_PER_LOCUS: usize = 25;
const USUAL_SUBJECTS: usize = 500;

fn sorts_subjects(format: &Format) -> bool {
    format.is_text() || format.is_overview()
}

fn sorts_alignments(format: &Format) -> bool {
    format.is_pairwise() || format.is_overview()
}

impl Settings {
    /// Where the report goes; `-` is standard output.
    pub fn out(&self) -> &Path {
        self.out.as_deref().unwrap_or(Path::new("-"))
    }

    /// Whether a setting says how long a query's list may be.
    pub fn sets_list_length(&self) -> bool {
        self.max_target_seqs.or(self.num_alignments).is_some() || self.top_percent.is_some()
    }

    pub(super) fn format(&self) -> Format {
        let mut format = self.outfmt.clone().unwrap_or_default();
        match &mut format {
            Format::Features(features) => features.side = self.features_on.or(features.side),
            Format::Fasta(fasta) => fasta.flank = self.flank.unwrap_or(fasta.flank),
            Format::Lca(lca) => {
                lca.taxonomy = self.taxonomy.clone().or(lca.taxonomy.take());
                lca.majority = self.lca_majority.unwrap_or(lca.majority);
                lca.kraken_report = self.kraken_report.clone().or(lca.kraken_report.take());
            }
            _ => {}
        }
        match self.shard {
            Some(_) => Format::Archive,
            None if self.html => format.with_html(),
            None => format,
        }
    }

    /// `subjects` is how many are reported where no setting says, and `usize::MAX` means all.
    pub(super) fn layout(&self, subjects: usize) -> Layout {
        let lists_all = self.cut_ga || self.top_percent().or(self.domain_overlap).is_some();
        let subjects = if lists_all { usize::MAX } else { subjects };
        let format = self.format();
        let is_text = format.is_text();
        let descriptions = self
            .max_target_seqs
            .or(self.num_descriptions)
            .unwrap_or(subjects);
        let usual_alignments = match format {
            // Every row of the page opens its alignments.
            Format::Page => descriptions,
            _ if is_text && subjects < usize::MAX => TEXT_ALIGNMENTS,
            _ => subjects,
        };
        let alignment_order = self.sorthsps.filter(|_| sorts_alignments(&format));
        Layout {
            descriptions: if is_text { descriptions } else { 0 },
            alignments: self
                .max_target_seqs
                .or(self.num_alignments)
                .unwrap_or(usual_alignments),
            subjects_per_locus: match self.sets_list_length() || self.num_descriptions.is_some() {
                true => usize::MAX,
                // Several targets have a longer list, with as much room for each.
                false => PAGE_SUBJECTS_PER_LOCUS * subjects.div_ceil(USUAL_SUBJECTS),
            },
            line_length: self.line_length.unwrap_or(format.usual_line_length()),
            show_gis: self.show_gis,
            subject_order: self.sorthits.filter(|_| sorts_subjects(&format)),
            alignment_order: alignment_order.unwrap_or(AlignmentOrder::Evalue),
        }
    }

    /// What a person might expect of the report in vain. These are no warnings, since BLAST+ is
    /// silent on most of them and some wrappers fail on any.
    pub fn report_notes(&self) -> Vec<String> {
        let format = self.format();
        let is_idle = |name: &&str| match *name {
            "num_descriptions" | "html" | "show_gis" => !format.is_text(),
            "line_length" => !format.is_text() && !format.is_fasta(),
            "sorthits" => !sorts_subjects(&format),
            "sorthsps" => !sorts_alignments(&format),
            _ => false,
        };
        let idle = self.given().map(|setting| setting.name).filter(is_idle);
        let mut notes =
            Vec::from_iter(idle.map(|name| format!("-{name} has no effect on this format")));
        if format.needs_taxon_names() && Taxonomy::find().is_ok_and(|found| !found.has_names()) {
            let note =
                "the names of taxa will be N/A: put NCBI's taxdb.bti and taxdb.btd on BLASTDB";
            notes.push(note.into());
        }
        notes
    }
}
