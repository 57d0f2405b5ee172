//! Refuses settings that cannot be searched with, alone or together. Each message names the
//! setting.

use super::options::{Composition, LONGEST_WORD};
use super::options::{Finder, Options};
use super::task::Program;
use super::task::Task;
use karlin_align::frameshift;
use karlin_core::scoring::GapCosts;
use karlin_core::translate::GeneticCode;
use karlin_core::{Error, Result};
use karlin_db::PROFILE_WORD;
use karlin_stats::PatternStatistics;
use karlin_stats::composition::SCALE;
use std::fmt::Display;
use std::ops::RangeInclusive;

/// Larger scores would overflow the kernels' cells.
const MOST_SCORE: i32 = 1000;
const MOST_GAP_COST: i32 = 32767;
const MOST_XDROP_BITS: f64 = 1e6;

fn require(holds: bool, complaint: &str) -> Result<()> {
    holds.then_some(()).ok_or_else(|| Error::input(complaint))
}

fn within<T: PartialOrd + Display>(flag: &str, value: T, range: RangeInclusive<T>) -> Result<()> {
    let (least, most) = (range.start(), range.end());
    let complaint = format!("-{flag} {value}: it must be from {least} to {most}");
    require(range.contains(&value), &complaint)
}

fn positive(flag: &str, value: f64) -> Result<()> {
    require(value > 0.0, &format!("-{flag} {value}: it must be above 0"))
}

impl Options {
    /// Refuses what makes no sense, naming the flag. Scoring schemes are judged by their
    /// statistics, later.
    pub fn check(&self) -> Result<()> {
        within("gapopen", self.gap_open, 0..=MOST_GAP_COST)?;
        within("gapextend", self.gap_extend, 0..=MOST_GAP_COST)?;
        within("xdrop_ungap", self.xdrop_ungapped, 0.0..=MOST_XDROP_BITS)?;
        within("xdrop_gap", self.xdrop_gapped, 0.0..=MOST_XDROP_BITS)?;
        within("xdrop_gap_final", self.xdrop_final, 0.0..=MOST_XDROP_BITS)?;
        match self.program() {
            Program::Blastn => self.check_dna()?,
            Program::Rpsblast | Program::Rpstblastn => self.check_profiles()?,
            _ => self.check_protein()?,
        }
        require(
            self.window_masker_db.is_none() || self.program() == Program::Blastn,
            "-window_masker_db is for blastn",
        )?;
        self.check_finder()?;
        self.check_frameshift()?;
        self.check_pattern()?;
        self.check_input()?;
        self.check_filters()
    }

    fn check_finder(&self) -> Result<()> {
        require(
            self.composition != Composition::Deduct
                || self.task.is_rapid() && self.finder == Finder::Seeds,
            "only the rapid tasks take points off for composition: give -comp_based_stats 0 to 3",
        )?;
        if self.task.is_fasta() {
            let sizes = if self.program() == Program::Blastn {
                4..=10
            } else {
                2..=4
            };
            within("word_size", self.word_size, sizes)?;
            require(
                self.window_size.is_none(),
                "-window_size has no meaning in -task fasta",
            )?;
        }
        require(
            self.gapped || self.finder == Finder::Seeds && !self.exact_traceback,
            "-ungapped cannot be used with -use_sw_tback, or with an exact or hybrid search",
        )?;
        require(
            self.finder != Finder::Hybrid
                || !self.exact_traceback && !self.sum_statistics && self.search_space.is_none(),
            "a hybrid search cannot be used with -use_sw_tback, -sum_stats or -searchsp",
        )?;
        require(
            self.finder == Finder::Seeds || !self.soft_masking && self.subject_soft_mask.is_none(),
            "soft masks only keep word hits out, and an exact or hybrid search has none: use hard masks",
        )
    }

    fn check_frameshift(&self) -> Result<()> {
        /// The kernel's cells hold no more, on the scale of an adjusted matrix.
        const MOST_BITS: f64 = 90.0;
        let Some(cost) = self.frameshift else {
            return Ok(());
        };
        within("frameshift", cost, 1..=MOST_GAP_COST)?;
        require(
            matches!(self.program(), Program::Blastx | Program::Tblastn),
            "-frameshift works in blastx and tblastn only",
        )?;
        require(
            self.gapped && self.finder == Finder::Seeds && !self.exact_traceback,
            "-frameshift cannot be used with -ungapped, -use_sw_tback, -in_hmm or a sensitive task",
        )?;
        require(
            !self.sum_statistics && self.max_intron_length == 0,
            "-frameshift gives each alignment an E-value of its own: leave out -sum_stats and -max_intron_length",
        )?;
        require(
            self.xdrop_gapped.max(self.xdrop_final) <= MOST_BITS,
            &format!("-frameshift takes an -xdrop_gap and -xdrop_gap_final of at most {MOST_BITS}"),
        )?;
        let most = frameshift::MOST_SCORE / SCALE;
        let scores = self.scoring_matrix()?.rows;
        require(
            scores
                .iter()
                .flatten()
                .all(|&score| i32::from(score) <= most),
            &format!("-frameshift takes a matrix whose scores are at most {most}"),
        )
    }

    fn check_pattern(&self) -> Result<()> {
        if self.pattern.is_none() {
            return Ok(());
        }
        require(
            self.task == Task::Blastp && self.finder == Finder::Seeds && self.gapped,
            "-phi_pattern works with -task blastp only, and with gaps",
        )?;
        require(
            self.matrix_file.is_none(),
            "-phi_pattern has no statistics for a -matrix from a file",
        )?;
        let (open, extend) = (self.gap_open, self.gap_extend);
        PatternStatistics::of(&self.matrix, GapCosts { open, extend }).map(drop)
    }

    fn check_dna(&self) -> Result<()> {
        within("word_size", self.word_size, 4..=100)?;
        within("reward", self.reward, 1..=MOST_SCORE)?;
        within("penalty", self.penalty, -MOST_SCORE..=-1)?;
        if self.gapped && self.gap_extend == 0 {
            require(
                self.gap_open == 0,
                "-gapextend 0: it must be above 0 when -gapopen is",
            )?;
            require(
                self.greedy,
                "-gapopen 0 and -gapextend 0 need greedy extension: set both, \
                 or use -task megablast without -no_greedy",
            )?;
        }
        require(
            self.off_diagonal_range == 0 || self.two_hit_window() > 0,
            "-off_diagonal_range needs a -window_size above 0",
        )?;
        let Some(template) = self.template else {
            return Ok(());
        };
        require(
            matches!(self.task, Task::DcMegablast | Task::Megablast),
            "-template_type needs -task dc-megablast",
        )?;
        require(
            matches!(template.length, 16 | 18 | 21),
            &format!(
                "-template_length {}: it must be 16, 18 or 21",
                template.length
            ),
        )?;
        require(
            matches!(self.word_size, 11 | 12),
            &format!(
                "-word_size {}: a discontiguous template needs 11 or 12",
                self.word_size
            ),
        )
    }

    fn check_profiles(&self) -> Result<()> {
        positive("xdrop_ungap", self.xdrop_ungapped)?;
        require(
            !self.sum_statistics,
            "-sum_stats true: alignments with a profile are not linked",
        )?;
        let masks_subjects = self.subject_soft_mask.or(self.subject_hard_mask).is_some();
        require(
            self.gapped
                && self.finder == Finder::Seeds
                && (self.word_size, self.threshold) == (PROFILE_WORD, 0.0)
                && self.subject_window.is_none()
                && !masks_subjects,
            "profiles are searched whole, with gaps, and from the word hits that their database lists",
        )
    }

    fn check_protein(&self) -> Result<()> {
        let is_tblastx = self.program() == Program::Tblastx;
        if self.task.is_rapid() {
            require(
                self.word_size == 0 && self.threshold == 0.0 && self.window_size.is_none(),
                "-word_size, -threshold and -window_size have no meaning in a rapid task, whose words are spaced",
            )?;
            require(
                self.composition != Composition::Deduct || !self.exact_traceback,
                "-use_sw_tback in a rapid task needs -comp_based_stats 0 to 3",
            )?;
            require(
                self.sum_statistics || self.max_intron_length == 0,
                "-max_intron_length in a rapid task needs -sum_stats true",
            )?;
        } else {
            let longest = if is_tblastx { 4 } else { LONGEST_WORD };
            within("word_size", self.word_size, 2..=longest)?;
            positive("threshold", self.threshold)?;
        }
        positive("xdrop_ungap", self.xdrop_ungapped)?;
        if self.gapped {
            require(!is_tblastx, "tblastx makes no gapped alignments")?;
            positive("gapextend", self.gap_extend.into())?;
        }
        require(
            !is_tblastx || self.max_intron_length == 0,
            "-max_intron_length works in blastx and tblastn only",
        )?;
        require(
            self.gapped || self.composition == Composition::Off,
            "-ungapped needs -comp_based_stats 0: composition adjustment realigns with gaps",
        )
    }

    fn check_input(&self) -> Result<()> {
        let codes = [
            ("query_gencode", self.query_genetic_code),
            ("db_gencode", self.subject_genetic_code),
        ];
        for (flag, id) in codes {
            GeneticCode::new(id).map_err(|cause| Error::input(format!("-{flag} {id}: {cause}")))?;
        }
        for window in [&self.query_window, &self.subject_window]
            .into_iter()
            .flatten()
        {
            require(
                !window.is_empty(),
                "-query_loc and -subject_loc must start before they stop",
            )?;
        }
        if let Some(seg) = self.seg {
            seg.check()
                .map_err(|cause| Error::input(format!("-seg: {cause}")))?;
        }
        require(
            self.subject_soft_mask.is_none() || self.subject_hard_mask.is_none(),
            "-db_soft_mask cannot be used with -db_hard_mask",
        )
    }

    fn check_filters(&self) -> Result<()> {
        positive("evalue", self.evalue)?;
        positive("max_hsps", self.max_hsps.unwrap_or(1) as f64)?;
        within("perc_identity", self.min_identity, 0.0..=100.0)?;
        within("qcov_hsp_perc", self.min_query_coverage, 0.0..=100.0)?;
        within("scov_hsp_perc", self.min_subject_coverage, 0.0..=100.0)?;
        within("top_percent", self.top_percent.unwrap_or(0.0), 0.0..=100.0)?;
        if let Some(percent) = self.domain_overlap {
            within("domain_overlap", percent, 0.0..=100.0)?;
            require(
                self.long_query.is_none(),
                "a list of domains covers the whole query: leave out -range_culling and -long_query",
            )?;
        }
        require(
            self.max_subjects > 0,
            "-num_alignments 0 leaves no subject to show; ask for 1 or more",
        )?;
        let Some(rule) = self.best_hit else {
            return Ok(());
        };
        for (flag, share) in [("overhang", rule.overhang), ("score_edge", rule.score_edge)] {
            let complaint = format!("-best_hit_{flag} {share}: it must be above 0 and below 0.5");
            require(share > 0.0 && share < 0.5, &complaint)?;
        }
        require(
            self.culling_limit.is_none(),
            "-culling_limit cannot be used with -best_hit_overhang or -best_hit_score_edge",
        )
    }
}
