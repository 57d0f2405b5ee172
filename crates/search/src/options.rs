//! What a search is asked to do, before it is checked.

use crate::Task;
use karlin_core::mask::{Dust, Seg};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The settings of a search, named after BLAST+'s flags. Start from [`Options::for_task`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Options {
    pub task: Task,

    /// A built-in matrix's name. `blastn` scores by `reward` and `penalty` instead.
    pub matrix: String,
    pub reward: i32,
    pub penalty: i32,
    /// In `blastn`, 0 and 0 stand for the linear costs of greedy extension.
    pub gap_open: i32,
    pub gap_extend: i32,
    pub gapped: bool,
    pub composition: Composition,
    pub sum_statistics: bool,
    pub max_intron_length: usize,

    pub word_size: usize,
    /// The least score of a neighbourhood word; 0 takes exact words only.
    pub threshold: f64,
    /// The reach of the two-hit rule; 0 seeds from one hit, and None leaves it to the task.
    pub window_size: Option<usize>,
    pub off_diagonal_range: usize,
    pub template: Option<Template>,

    /// X-drops, in bits.
    pub xdrop_ungapped: f64,
    pub xdrop_gapped: f64,
    pub xdrop_final: f64,
    pub greedy: bool,
    pub min_raw_gapped_score: Option<i32>,
    /// Align each hit by Smith-Waterman (`-use_sw_tback`).
    pub exact_traceback: bool,

    pub seg: Option<Seg>,
    pub dust: Option<Dust>,
    pub lower_case_masking: bool,
    /// Masks keep seeds out, but alignments run through them.
    pub soft_masking: bool,
    /// The id of a masking algorithm stored in the database.
    pub subject_soft_mask: Option<u32>,
    pub subject_hard_mask: Option<u32>,

    pub strand: Strand,
    pub query_genetic_code: u8,
    pub subject_genetic_code: u8,
    /// Windows of the stored sequences; one that ends past a sequence is clipped.
    pub query_window: Option<Range<usize>>,
    pub subject_window: Option<Range<usize>>,

    pub evalue: f64,
    pub database_size: Option<u64>,
    pub search_space: Option<u64>,

    pub max_subjects: usize,
    pub max_hsps: Option<usize>,
    /// Percentages; 0 keeps everything.
    pub min_identity: f64,
    pub min_query_coverage: f64,
    pub culling_limit: Option<usize>,
    pub best_hit: Option<BestHit>,
    pub subject_best_hit: bool,
}

/// `-comp_based_stats` 0 to 3.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Composition {
    Off,
    Rescale,
    Conditional,
    Adjust,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Strand {
    Both,
    Plus,
    Minus,
}

/// A discontiguous seed; its weight is the word size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Template {
    pub kind: TemplateKind,
    pub length: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TemplateKind {
    Coding,
    Optimal,
    CodingAndOptimal,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BestHit {
    pub overhang: f64,
    pub score_edge: f64,
}

impl Options {
    /// BLAST+'s defaults for a task.
    pub fn for_task(task: Task) -> Self {
        use Task::*;
        let protein = Self::protein(task);
        let translated = Self {
            threshold: if task.program().translates_query() {
                12.0
            } else {
                13.0
            },
            seg: Some(Seg::default()),
            sum_statistics: true,
            ..protein.clone()
        };
        let blastn = Self {
            matrix: String::new(),
            reward: 2,
            penalty: -3,
            gap_open: 5,
            gap_extend: 2,
            composition: Composition::Off,
            word_size: 11,
            threshold: 0.0,
            xdrop_ungapped: 20.0,
            xdrop_gapped: 30.0,
            xdrop_final: 100.0,
            dust: Some(Dust::default()),
            soft_masking: true,
            ..protein.clone()
        };
        let fast = |options: Self| Self {
            word_size: 5,
            threshold: 20.0,
            ..options
        };
        match task {
            Blastp => protein,
            BlastpFast => fast(protein),
            BlastpShort => Self {
                matrix: "PAM30".into(),
                gap_open: 9,
                word_size: 2,
                threshold: 16.0,
                ..protein
            },
            Blastx | Tblastn => translated,
            BlastxFast | TblastnFast => fast(translated),
            Tblastx => Self {
                threshold: 13.0,
                gapped: false,
                composition: Composition::Off,
                ..translated
            },
            Blastn => blastn,
            BlastnShort => Self {
                reward: 1,
                word_size: 7,
                dust: None,
                ..blastn
            },
            DcMegablast => Self {
                template: Some(Template {
                    kind: TemplateKind::Coding,
                    length: 18,
                }),
                ..blastn
            },
            Megablast => Self {
                reward: 1,
                penalty: -2,
                gap_open: 0,
                gap_extend: 0,
                word_size: 28,
                xdrop_gapped: 25.0,
                greedy: true,
                ..blastn
            },
        }
    }

    fn protein(task: Task) -> Self {
        Self {
            task,
            matrix: "BLOSUM62".into(),
            reward: 0,
            penalty: 0,
            gap_open: 11,
            gap_extend: 1,
            gapped: true,
            composition: Composition::Conditional,
            sum_statistics: false,
            max_intron_length: 0,
            word_size: 3,
            threshold: 11.0,
            window_size: None,
            off_diagonal_range: 0,
            template: None,
            xdrop_ungapped: 7.0,
            xdrop_gapped: 15.0,
            xdrop_final: 25.0,
            greedy: false,
            min_raw_gapped_score: None,
            exact_traceback: false,
            seg: None,
            dust: None,
            lower_case_masking: false,
            soft_masking: false,
            subject_soft_mask: None,
            subject_hard_mask: None,
            strand: Strand::Both,
            query_genetic_code: 1,
            subject_genetic_code: 1,
            query_window: None,
            subject_window: None,
            evalue: 10.0,
            database_size: None,
            search_space: None,
            max_subjects: 500,
            max_hsps: None,
            min_identity: 0.0,
            min_query_coverage: 0.0,
            culling_limit: None,
            best_hit: None,
            subject_best_hit: false,
        }
    }
}
