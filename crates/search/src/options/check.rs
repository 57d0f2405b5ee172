//! Settings that cannot be searched with, alone or together.

use super::{Composition, Finder, Options};
use crate::{Program, Task};
use karlin_core::{Error, Result};

fn require(holds: bool, complaint: &str) -> Result<()> {
    holds.then_some(()).ok_or_else(|| Error::input(complaint))
}

impl Options {
    /// Refuses what makes no sense, naming the flag. Scoring schemes are judged by their
    /// statistics, later.
    pub fn check(&self) -> Result<()> {
        match self.program() {
            Program::Blastn => self.check_dna()?,
            _ => self.check_protein()?,
        }
        self.check_finder()?;
        self.check_masking()?;
        self.check_filters()?;
        require(
            self.gap_open >= 0 && self.gap_extend >= 0,
            "-gapopen and -gapextend are costs, and cannot be negative",
        )?;
        let xdrops = [self.xdrop_ungapped, self.xdrop_gapped, self.xdrop_final];
        require(
            xdrops.iter().all(|bits| (0.0..=1e6).contains(bits)),
            "-xdrop_ungap, -xdrop_gap and -xdrop_gap_final must be from 0 to 1000000 bits",
        )?;
        for window in [&self.query_window, &self.subject_window] {
            require(
                window.as_ref().is_none_or(|window| !window.is_empty()),
                "-query_loc and -subject_loc must start before they stop",
            )?;
        }
        Ok(())
    }

    fn check_finder(&self) -> Result<()> {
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
            "soft masks only keep seeds out, and an exact or hybrid search has none: use hard masks",
        )
    }

    fn check_dna(&self) -> Result<()> {
        require(
            (4..=100).contains(&self.word_size),
            "-word_size must be from 4 to 100 for blastn",
        )?;
        require(
            (1..=1000).contains(&self.reward),
            "-reward must be from 1 to 1000",
        )?;
        require(
            (-1000..0).contains(&self.penalty),
            "-penalty must be negative, and no less than -1000",
        )?;
        if self.gapped && self.gap_extend == 0 {
            require(
                self.gap_open == 0,
                "-gapextend must be above 0 when -gapopen is",
            )?;
            require(
                self.greedy,
                "gap costs of 0 need greedy extension: set -gapopen and -gapextend, \
                 or use -task megablast without -no_greedy",
            )?;
        }
        require(
            self.off_diagonal_range == 0 || self.two_hit_window() > 0,
            "-off_diagonal_range needs a -window_size above 0",
        )?;
        if let Some(template) = self.template {
            require(
                matches!(self.task, Task::DcMegablast | Task::Megablast),
                "-template_type needs -task dc-megablast",
            )?;
            require(
                matches!(template.length, 16 | 18 | 21),
                "-template_length must be 16, 18 or 21",
            )?;
            require(
                matches!(self.word_size, 11 | 12),
                "-word_size must be 11 or 12 with a discontiguous template",
            )?;
        }
        Ok(())
    }

    fn check_protein(&self) -> Result<()> {
        match self.program() {
            Program::Tblastx => {
                require(
                    (2..=4).contains(&self.word_size),
                    "-word_size must be from 2 to 4 for tblastx",
                )?;
                require(!self.gapped, "tblastx makes no gapped alignments")?;
                require(
                    self.max_intron_length == 0,
                    "-max_intron_length works in blastx and tblastn only",
                )?;
            }
            _ => require(
                (2..=7).contains(&self.word_size),
                "-word_size must be from 2 to 7 for a protein search",
            )?,
        }
        require(self.threshold > 0.0, "-threshold must be above 0")?;
        require(self.xdrop_ungapped > 0.0, "-xdrop_ungap must be above 0")?;
        require(
            self.gapped || self.composition == Composition::Off,
            "-ungapped needs -comp_based_stats 0: composition adjustment realigns with gaps",
        )?;
        require(
            !self.gapped || self.gap_extend != 0,
            "-gapextend must be above 0",
        )
    }

    fn check_masking(&self) -> Result<()> {
        if let Some(seg) = self.seg {
            require(
                seg.window > 0 && seg.trigger >= 0.0 && seg.extension >= 0.0,
                "-seg needs a window above 0 and two entropies that are not negative",
            )?;
        }
        require(
            self.subject_soft_mask.is_none() || self.subject_hard_mask.is_none(),
            "-db_soft_mask cannot be used with -db_hard_mask",
        )
    }

    fn check_filters(&self) -> Result<()> {
        require(self.evalue > 0.0, "-evalue must be above 0")?;
        require(self.max_hsps != Some(0), "-max_hsps must be 1 or more")?;
        require(
            self.max_subjects > 0,
            "-max_target_seqs, -num_descriptions or -num_alignments must leave a subject to show",
        )?;
        let percentages = [self.min_identity, self.min_query_coverage];
        require(
            percentages
                .iter()
                .all(|share| (0.0..=100.0).contains(share)),
            "-perc_identity and -qcov_hsp_perc must be from 0 to 100",
        )?;
        if let Some(best_hit) = self.best_hit {
            let shares = [best_hit.overhang, best_hit.score_edge];
            require(
                shares.iter().all(|&share| share > 0.0 && share < 0.5),
                "-best_hit_overhang and -best_hit_score_edge must be above 0 and below 0.5",
            )?;
            require(
                self.culling_limit.is_none(),
                "-culling_limit cannot be used with -best_hit_overhang or -best_hit_score_edge",
            )?;
        }
        Ok(())
    }
}
