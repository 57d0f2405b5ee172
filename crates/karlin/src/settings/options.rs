//! Applies the settings to a task's defaults, which gives the options of the search pipeline.

use super::entry::is_listed;
use super::table::Settings;
use crate::scoring::Scoring;
use karlin_core::{Error, Result};
use karlin_report::{Format, Lca};
use karlin_search::{BestHit, Composition, Finder, Options, Program, Rounds, Template};
use karlin_stats::pssm::Recipe;
use std::path::Path;

/// Overwrites a default where a setting was given.
fn set<T>(option: &mut T, given: Option<T>) {
    if let Some(value) = given {
        *option = value;
    }
}

impl Settings {
    pub fn scoring(&self) -> Scoring {
        Scoring {
            matrix: self.matrix.clone(),
            reward: self.reward,
            penalty: self.penalty,
            gapopen: self.gapopen,
            gapextend: self.gapextend,
        }
    }

    /// The checkpoint or the alignment that stands in for the query, if any.
    pub(crate) fn profile_file(&self) -> Option<&Path> {
        self.in_pssm.as_deref().or(self.in_msa.as_deref())
    }

    /// The file of the queries, of whichever kind, if a setting names one.
    pub fn query_file(&self) -> Option<&Path> {
        (self.in_hmm.as_deref().or(self.profile_file())).or(self.query.as_deref())
    }

    pub(crate) fn is_lca(&self) -> bool {
        matches!(self.outfmt, Some(Format::Lca(_)))
    }

    pub(crate) fn top_percent(&self) -> Option<f64> {
        self.top_percent
            .or(self.is_lca().then_some(Lca::TOP_PERCENT))
    }

    pub(crate) fn rounds(&self) -> Rounds {
        let pseudocount = self.pseudocount.filter(|&count| count > 0);
        Rounds {
            most: self.num_iterations.unwrap_or(1),
            inclusion: self.inclusion_ethresh.unwrap_or(0.002),
            recipe: Recipe {
                pseudocount: pseudocount.map(|count| count as f64),
                ignore_query: self.ignore_msa_master,
            },
            keep_scores: self.out_pssm.is_some() || self.out_ascii_pssm.is_some(),
            keep_last_scores: self.save_pssm_after_last_round,
        }
    }

    /// These defaults, changed by the settings. The masks of subjects are left to be chosen once
    /// the target is open.
    pub(crate) fn apply(&self, mut options: Options) -> Result<Options> {
        options.query_window = self.query_loc.clone();
        options.subject_window = self.subject_loc.clone();
        set(&mut options.strand, self.strand);
        set(&mut options.query_genetic_code, self.query_gencode);
        set(&mut options.subject_genetic_code, self.db_gencode);
        self.scoring().apply(&mut options)?;
        self.apply_statistics(&mut options);
        self.apply_seeding(&mut options);
        self.apply_extension(&mut options);
        self.apply_masking(&mut options);
        self.apply_filters(&mut options);
        self.apply_profiles(&mut options)?;
        self.check_seed_settings(&options)?;
        self.check_model_settings(&options)?;
        self.check_pattern_settings()?;
        Ok(options)
    }

    fn apply_profiles(&self, options: &mut Options) -> Result<()> {
        if self.in_hmm.is_some() {
            if self.task.is_some() {
                let message = "-in_hmm is always a hybrid search: leave out -task";
                return Err(Error::input(message));
            }
            options.finder = Finder::Hybrid;
            options.seg = self.seg.flatten();
            options.sum_statistics &= self.sum_stats.is_some();
        } else if self.ask_for_domains() {
            // A PSSM can only be rescaled, and deltablast's reports say so.
            if matches!(
                options.composition,
                Composition::Conditional | Composition::Adjust
            ) {
                options.composition = Composition::Rescale;
            }
        } else if options.program() == Program::Tblastn && self.profile_file().is_some() {
            // As in BLAST+, a PSSM gets neither adjustment nor sum statistics unless they are asked for.
            if !options.task.is_sensitive() {
                options.composition = self.comp_based_stats.unwrap_or(Composition::Off);
            }
            options.sum_statistics &= self.sum_stats.is_some();
        }
        Ok(())
    }

    /// Whether a setting is given that a rapid task would refuse.
    pub(crate) fn rule_out_rapid(&self) -> bool {
        const NAMES: &str =
            "word_size threshold window_size miss_rate xdrop_gap use_sw_tback max_intron_length";
        (self.given()).any(|setting| is_listed(NAMES, setting.name))
    }

    /// Refuses the settings that a search without seeds would have to ignore.
    fn check_seed_settings(&self, options: &Options) -> Result<()> {
        const OF_SEEDS: &str = "word_size threshold window_size gap_trigger max_intron_length \
                                xdrop_ungap xdrop_gap xdrop_gap_final";
        if options.task.is_fasta() && self.threshold.is_some() {
            let message = "-threshold has no meaning in -task fasta, whose words are exact";
            return Err(Error::input(message));
        }
        if options.extends_once() && self.xdrop_gap.is_some() {
            let message = "-xdrop_gap has no meaning in a rapid task, which extends once: use -xdrop_gap_final";
            return Err(Error::input(message));
        }
        let mut names = self.given().map(|setting| setting.name);
        match names.find(|&name| is_listed(OF_SEEDS, name)) {
            Some(name) if options.finder != Finder::Seeds => Err(Error::input(format!(
                "-{name} has no meaning in an exact or hybrid search"
            ))),
            _ => Ok(()),
        }
    }

    /// Refuses the settings of scores where a model brings its own.
    fn check_model_settings(&self, options: &Options) -> Result<()> {
        let (names, model) = match self.in_hmm {
            Some(_) => ("gapopen gapextend", "a profile HMM"),
            None if options.task.is_sensitive() => {
                ("matrix gapopen gapextend pseudocount", "a sensitive task")
            }
            None => return Ok(()),
        };
        match (self.given()).find(|setting| is_listed(names, setting.name)) {
            Some(setting) => Err(Error::input(format!(
                "-{} has no meaning for {model}, which has its own scores at each position",
                setting.name
            ))),
            None => Ok(()),
        }
    }

    /// Refuses the settings that a search by pattern would have to ignore, unless rounds follow it.
    fn check_pattern_settings(&self) -> Result<()> {
        const OF_LATER_ROUNDS: &str = "word_size threshold window_size xdrop_ungap gap_trigger \
                                       use_sw_tback db_soft_mask";
        let is_idle = |name: &&str| match *name {
            "comp_based_stats" => self.comp_based_stats != Some(Composition::Off),
            "sum_stats" => self.sum_stats == Some(true),
            "dbsize" => self.dbsize != Some(0),
            "searchsp" => self.searchsp != Some(0),
            name => is_listed(OF_LATER_ROUNDS, name),
        };
        match self.given().map(|setting| setting.name).find(is_idle) {
            Some(name) if self.phi_pattern.is_some() && self.rounds().most == 1 => {
                Err(Error::input(format!(
                    "-{name} has no meaning in the round of -phi_pattern: leave it out, or give -num_iterations"
                )))
            }
            _ => Ok(()),
        }
    }

    fn apply_statistics(&self, options: &mut Options) {
        set(&mut options.composition, self.comp_based_stats);
        options.sum_statistics &= self.frameshift.is_none();
        set(&mut options.sum_statistics, self.sum_stats);
        set(&mut options.max_intron_length, self.max_intron_length);
        // As in BLAST+, 0 asks for the real size.
        let size = |given: Option<usize>| given.filter(|&n| n > 0).map(|n| n as u64);
        options.database_size = size(self.dbsize);
        options.search_space = size(self.searchsp);
    }

    fn apply_seeding(&self, options: &mut Options) {
        if let Some(size) = self.word_size {
            options.set_word_size(size);
        }
        set(&mut options.threshold, self.threshold);
        options.window_size = self.window_size;
        options.pattern = self.phi_pattern.clone();
        set(&mut options.off_diagonal_range, self.off_diagonal_range);
        if let (Some(kind), Some(length)) = (self.template_type, self.template_length) {
            options.template = Some(Template { kind, length });
        }
    }

    fn apply_extension(&self, options: &mut Options) {
        options.gapped &= !self.ungapped;
        options.frameshift = self.frameshift;
        set(&mut options.xdrop_ungapped, self.xdrop_ungap);
        set(&mut options.xdrop_gapped, self.xdrop_gap);
        set(&mut options.xdrop_final, self.xdrop_gap_final);
        set(&mut options.gap_trigger, self.gap_trigger);
        options.greedy &= !self.no_greedy;
        options.min_raw_gapped_score = self.min_raw_gapped_score.filter(|&score| score > 0);
        options.exact_traceback |= self.use_sw_tback;
    }

    fn apply_masking(&self, options: &mut Options) {
        set(&mut options.seg, self.seg);
        // In BLAST+ the masks of WindowMasker take the place of DUST's.
        options.window_masker_db = self.window_masker_db.clone();
        options.dust = options.dust.filter(|_| self.window_masker_db.is_none());
        set(&mut options.dust, self.dust);
        options.lower_case_masking = self.lcase_masking;
        set(&mut options.soft_masking, self.soft_masking);
    }

    fn apply_filters(&self, options: &mut Options) {
        set(
            &mut options.evalue,
            self.evalue.or(self.is_lca().then_some(Lca::EVALUE)),
        );
        set(&mut options.min_identity, self.perc_identity);
        set(&mut options.min_query_coverage, self.qcov_hsp_perc);
        set(&mut options.min_subject_coverage, self.scov_hsp_perc);
        options.top_percent = self.top_percent();
        options.max_hsps = self.max_hsps.or(options.max_hsps);
        let long_query = self.long_query.or(self.range_culling.then_some(1));
        set(
            &mut options.long_query,
            long_query.map(|least| (least > 0).then_some(least)),
        );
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
        options.gathering = self.cut_ga;
        options.domain_overlap = self.domain_overlap.or(options.domain_overlap);
    }
}
