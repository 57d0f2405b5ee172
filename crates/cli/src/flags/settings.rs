//! The flags that steer a search, for all five programs.

use super::Scoring;
use super::values::{self, Masker};
use karlin_core::mask::{Dust, Seg};
use karlin_core::{Error, Result};
use karlin_search::{
    BestHit, Composition, Finder, Options, Program, Strand, Task, Template, TemplateKind,
};
use std::ops::Range;

#[derive(clap::Args, Clone, Debug)]
#[command(rename_all = "snake_case")]
pub struct Settings {
    /// A set of defaults; the first is the usual one
    #[arg(long, value_name = "NAME", help_heading = "Search")]
    pub task: Option<String>,
    /// Search only this part of each query, counted from 1
    #[arg(long, value_name = "START-STOP", value_parser = values::window, help_heading = "Search")]
    query_loc: Option<Range<usize>>,
    /// Search only this part of each sequence of -subject
    #[arg(long, value_name = "START-STOP", value_parser = values::window, help_heading = "Search")]
    #[arg(conflicts_with = "db")]
    subject_loc: Option<Range<usize>>,
    /// The strands of the query to search: both (the default), plus or minus
    #[arg(long, value_parser = values::strand, help_heading = "Search")]
    strand: Option<Strand>,
    /// NCBI's number of the genetic code that translates the query. Default: 1
    #[arg(long, value_name = "N", help_heading = "Search")]
    query_gencode: Option<u8>,
    /// NCBI's number of the genetic code that translates the subjects. Default: 1
    #[arg(long, value_name = "N", help_heading = "Search")]
    db_gencode: Option<u8>,

    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    statistics: Statistics,
    #[command(flatten)]
    seeding: Seeding,
    #[command(flatten)]
    extension: Extension,
    #[command(flatten)]
    masking: Masking,
    #[command(flatten)]
    filters: Filters,
}

#[derive(clap::Args, Clone, Debug)]
#[command(rename_all = "snake_case", next_help_heading = "Statistics")]
struct Statistics {
    /// Fit the scores to each pair's composition: 0 not at all, 1 by rescaling, 2 by adjusting
    /// the matrix where the pair suits it (the default), 3 by adjusting it always
    #[arg(long, value_name = "MODE", value_parser = values::composition)]
    comp_based_stats: Option<Composition>,
    /// Give alignments that follow each other on a subject one E-value. Default: true
    #[arg(long, value_name = "BOOLEAN", value_parser = values::boolean)]
    sum_stats: Option<bool>,
    /// The longest intron, in bases, between alignments that are linked
    #[arg(long, value_name = "N", value_parser = values::count)]
    max_intron_length: Option<usize>,
    /// Compute E-values as if the database had this many letters
    #[arg(long, value_name = "N", value_parser = values::count)]
    dbsize: Option<usize>,
    /// Compute E-values for this effective search space
    #[arg(long, value_name = "N", value_parser = values::count)]
    searchsp: Option<usize>,
}

#[derive(clap::Args, Clone, Debug)]
#[command(rename_all = "snake_case", next_help_heading = "Seeds")]
struct Seeding {
    /// The length of the words that start an alignment
    #[arg(long, value_name = "N", value_parser = values::count)]
    word_size: Option<usize>,
    /// The least score of a word hit
    #[arg(long, value_name = "SCORE", value_parser = values::real)]
    threshold: Option<f64>,
    /// Ask for a second word hit within this distance on the diagonal; with 0, one is enough
    #[arg(long, value_name = "N", value_parser = values::count)]
    window_size: Option<usize>,
    /// Let the second hit lie this many diagonals away
    #[arg(long, value_name = "N", value_parser = values::count)]
    off_diagonal_range: Option<usize>,
    /// The discontiguous template: coding, optimal or coding_and_optimal
    #[arg(long, value_name = "KIND", value_parser = values::template_kind)]
    #[arg(requires = "template_length")]
    template_type: Option<TemplateKind>,
    /// The length of the template: 16, 18 or 21
    #[arg(long, value_name = "N", value_parser = values::count, requires = "template_type")]
    template_length: Option<usize>,
}

#[derive(clap::Args, Clone, Debug)]
#[command(rename_all = "snake_case", next_help_heading = "Extension")]
struct Extension {
    /// Make alignments without gaps
    #[arg(long)]
    ungapped: bool,
    /// How far the score may fall in an extension without gaps
    #[arg(long, value_name = "BITS", value_parser = values::real)]
    xdrop_ungap: Option<f64>,
    /// How far it may fall in the first extension with gaps
    #[arg(long, value_name = "BITS", value_parser = values::real)]
    xdrop_gap: Option<f64>,
    /// How far it may fall in the final one
    #[arg(long, value_name = "BITS", value_parser = values::real)]
    xdrop_gap_final: Option<f64>,
    /// The score without gaps that starts an extension with them. Default: 22
    #[arg(long, value_name = "BITS", value_parser = values::above_zero)]
    gap_trigger: Option<f64>,
    /// Extend by dynamic programming in megablast too
    #[arg(long)]
    no_greedy: bool,
    /// The least raw score of a gapped alignment
    #[arg(long, value_name = "N")]
    min_raw_gapped_score: Option<i32>,
    /// Align each hit by Smith-Waterman, and not by X-drop extension
    #[arg(long)]
    use_sw_tback: bool,
}

#[derive(clap::Args, Clone, Debug)]
#[command(rename_all = "snake_case", next_help_heading = "Masking")]
struct Masking {
    /// Mask low complexity in the query with SEG: yes, no, or 'window trigger extension'.
    /// Default: no in blastp, and '12 2.2 2.5' in translated searches
    #[arg(long, value_name = "SETTING", value_parser = values::seg)]
    seg: Option<Masker<Seg>>,
    /// Mask low complexity in the query with DUST: yes, no, or 'level window linker'.
    /// Default: '20 64 1', and no in blastn-short
    #[arg(long, value_name = "SETTING", value_parser = values::dust)]
    dust: Option<Masker<Dust>>,
    /// Mask what is in lower case, in the queries and in -subject
    #[arg(long)]
    lcase_masking: bool,
    /// Let alignments run through masks, where none starts. Default: true in blastn only
    #[arg(long, value_name = "BOOLEAN", value_parser = values::boolean)]
    soft_masking: Option<bool>,
}

#[derive(clap::Args, Clone, Debug)]
#[command(rename_all = "snake_case", next_help_heading = "Filters")]
struct Filters {
    /// The largest E-value to report. Default: 10, but 1000 in blastn-short and 20000 in
    /// blastp-short
    #[arg(long, value_name = "E", value_parser = values::real)]
    evalue: Option<f64>,
    /// The least identity of an alignment
    #[arg(long, value_name = "PERCENT", value_parser = values::real)]
    perc_identity: Option<f64>,
    /// The least share of the query that an alignment covers
    #[arg(long, value_name = "PERCENT", value_parser = values::real)]
    qcov_hsp_perc: Option<f64>,
    /// The most alignments to keep for a subject
    #[arg(long, value_name = "N", value_parser = values::positive)]
    max_hsps: Option<usize>,
    /// Drop an alignment when this many better ones cover its part of the query
    #[arg(long, value_name = "N", value_parser = values::count)]
    culling_limit: Option<usize>,
    /// Keep only the best hits along the query. One may stick out of a better one by this
    /// share of that one's length, and still go. Default, once either is given: 0.1
    #[arg(long, value_name = "SHARE", value_parser = values::real)]
    best_hit_overhang: Option<f64>,
    /// Keep only the best hits along the query. One goes if its score per letter is lower than
    /// a better one's by this share. Default, once either is given: 0.1
    #[arg(long, value_name = "SHARE", value_parser = values::real)]
    best_hit_score_edge: Option<f64>,
    /// In each subject, drop alignments whose part of the query a better one covers
    #[arg(long)]
    subject_besthit: bool,
}

/// Overwrites a default where a flag was given.
fn set<T>(setting: &mut T, given: Option<T>) {
    if let Some(value) = given {
        *setting = value;
    }
}

impl Settings {
    /// The task's defaults, changed by the flags.
    pub fn options(&self, program: Program) -> Result<Options> {
        self.options_from(Options::for_task(self.task(program)?))
    }

    /// These defaults, changed by every flag but `-task`.
    pub fn options_from(&self, mut options: Options) -> Result<Options> {
        options.query_window = self.query_loc.clone();
        options.subject_window = self.subject_loc.clone();
        set(&mut options.strand, self.strand);
        set(&mut options.query_genetic_code, self.query_gencode);
        set(&mut options.subject_genetic_code, self.db_gencode);
        self.scoring.settings().apply(&mut options)?;
        self.statistics.apply(&mut options);
        self.seeding.apply(&mut options);
        self.extension.apply(&mut options);
        self.masking.apply(&mut options);
        self.filters.apply(&mut options);
        self.check_seed_flags(&options)?;
        Ok(options)
    }

    /// As in BLAST+, `tblastn` neither fits nor links with position-specific scores, unless asked to.
    pub fn for_translated_pssm(&self, options: &mut Options) {
        options.composition = (self.statistics.comp_based_stats).unwrap_or(Composition::Off);
        options.sum_statistics &= self.statistics.sum_stats.is_some();
    }

    /// Turns the options into those of a search with profile HMMs.
    pub fn for_hmms(&self, options: &mut Options) -> Result<()> {
        if self.task.is_some() {
            return Err(Error::input(
                "-in_hmm is always a hybrid search: leave out -task",
            ));
        }
        options.finder = Finder::Hybrid;
        options.seg = options.seg.filter(|_| self.masking.seg.is_some());
        options.sum_statistics &= self.statistics.sum_stats.is_some();
        self.check_seed_flags(options)
    }

    /// Refuses the flags that a search without seeds would have to ignore.
    fn check_seed_flags(&self, options: &Options) -> Result<()> {
        let (seeding, extension) = (&self.seeding, &self.extension);
        if options.task.is_fasta() && seeding.threshold.is_some() {
            return Err(Error::input(
                "-threshold has no meaning in -task fasta, whose words are exact",
            ));
        }
        let flags = [
            ("word_size", seeding.word_size.is_some()),
            ("gap_trigger", extension.gap_trigger.is_some()),
            ("threshold", seeding.threshold.is_some()),
            ("window_size", seeding.window_size.is_some()),
            ("xdrop_ungap", extension.xdrop_ungap.is_some()),
            ("xdrop_gap", extension.xdrop_gap.is_some()),
            ("xdrop_gap_final", extension.xdrop_gap_final.is_some()),
            (
                "max_intron_length",
                self.statistics.max_intron_length.is_some(),
            ),
        ];
        match flags
            .iter()
            .find(|(_, is_given)| *is_given && options.finder != Finder::Seeds)
        {
            Some((flag, _)) => Err(Error::input(format!(
                "-{flag} has no meaning in an exact or hybrid search"
            ))),
            None => Ok(()),
        }
    }

    pub fn task(&self, program: Program) -> Result<Task> {
        let tasks = program.tasks();
        let Some(name) = &self.task else {
            return Ok(tasks[0]);
        };
        let task = tasks.iter().find(|task| task.name() == name);
        task.copied().ok_or_else(|| {
            let names: Vec<_> = tasks.iter().map(|task| task.name()).collect();
            Error::input(format!(
                "-task '{name}' is not one of: {}",
                names.join(", ")
            ))
        })
    }
}

impl Statistics {
    fn apply(&self, options: &mut Options) {
        set(&mut options.composition, self.comp_based_stats);
        set(&mut options.sum_statistics, self.sum_stats);
        set(&mut options.max_intron_length, self.max_intron_length);
        // As in BLAST+, 0 asks for the real size.
        let size = |given: Option<usize>| given.filter(|&n| n > 0).map(|n| n as u64);
        options.database_size = size(self.dbsize);
        options.search_space = size(self.searchsp);
    }
}

impl Seeding {
    fn apply(&self, options: &mut Options) {
        if let Some(size) = self.word_size {
            options.set_word_size(size);
        }
        set(&mut options.threshold, self.threshold);
        options.window_size = self.window_size;
        set(&mut options.off_diagonal_range, self.off_diagonal_range);
        if let (Some(kind), Some(length)) = (self.template_type, self.template_length) {
            options.template = Some(Template { kind, length });
        }
    }
}

impl Extension {
    fn apply(&self, options: &mut Options) {
        options.gapped &= !self.ungapped;
        set(&mut options.xdrop_ungapped, self.xdrop_ungap);
        set(&mut options.xdrop_gapped, self.xdrop_gap);
        set(&mut options.xdrop_final, self.xdrop_gap_final);
        set(&mut options.gap_trigger, self.gap_trigger);
        options.greedy &= !self.no_greedy;
        options.min_raw_gapped_score = self.min_raw_gapped_score.filter(|&score| score > 0);
        options.exact_traceback |= self.use_sw_tback;
    }
}

impl Masking {
    fn apply(&self, options: &mut Options) {
        set(&mut options.seg, self.seg.map(|masker| masker.0));
        set(&mut options.dust, self.dust.map(|masker| masker.0));
        options.lower_case_masking = self.lcase_masking;
        set(&mut options.soft_masking, self.soft_masking);
    }
}

impl Filters {
    fn apply(&self, options: &mut Options) {
        set(&mut options.evalue, self.evalue);
        set(&mut options.min_identity, self.perc_identity);
        set(&mut options.min_query_coverage, self.qcov_hsp_perc);
        options.max_hsps = self.max_hsps;
        options.culling_limit = self.culling_limit.filter(|&limit| limit > 0);
        if self
            .best_hit_overhang
            .or(self.best_hit_score_edge)
            .is_some()
        {
            let rule = options.best_hit.insert(BestHit::default());
            set(&mut rule.overhang, self.best_hit_overhang);
            set(&mut rule.score_edge, self.best_hit_score_edge);
        }
        options.subject_best_hit = self.subject_besthit;
    }
}
