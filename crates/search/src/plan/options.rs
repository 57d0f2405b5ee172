//! The settings of a search, with BLAST+'s defaults for each task. They are one flat list, as
//! BLAST+'s flags are and as archives store them.

use super::matrix_file::MatrixFile;
use super::task::{Program, Task};
use crate::hsp::Span;
use crate::patterns::Pattern;
use karlin_core::Frame;
use karlin_core::mask::{Dust, Seg};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The longest word of a protein search.
pub(crate) const LONGEST_WORD: usize = 7;

/// The settings of a search, named after BLAST+'s flags. Start from [`Options::for_task`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Options {
    pub task: Task,
    pub finder: Finder,

    /// A built-in matrix's name, or the file's. `blastn` scores by `reward` and `penalty` instead.
    pub matrix: String,
    pub matrix_file: Option<MatrixFile>,
    pub reward: i32,
    pub penalty: i32,
    /// In `blastn`, 0 and 0 stand for the linear costs of greedy extension.
    pub gap_open: i32,
    pub gap_extend: i32,
    pub gapped: bool,
    /// What it costs an alignment of `blastx` or `tblastn` to change its frame, if it may.
    #[serde(default)]
    pub frameshift: Option<i32>,
    pub composition: Composition,
    pub sum_statistics: bool,
    pub max_intron_length: usize,

    pub word_size: usize,
    /// The least score of a neighbourhood word; 0 takes exact words only.
    pub threshold: f64,
    /// The reach of the two-hit rule. With 0 one hit is enough, and None leaves the choice to the
    /// task.
    pub window_size: Option<usize>,
    pub off_diagonal_range: usize,
    pub template: Option<Template>,
    /// In `blastp`, a pattern whose matches take the place of word hits until there is a PSSM.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pattern: Option<Pattern>,

    /// X-drops, in bits. In `blastn`, an ungapped one of 0 stands for the ungapped cutoff.
    pub xdrop_ungapped: f64,
    pub xdrop_gapped: f64,
    pub xdrop_final: f64,
    /// The bits of an ungapped protein alignment that start a gapped one.
    pub gap_trigger: f64,
    pub greedy: bool,
    pub min_raw_gapped_score: Option<i32>,
    /// Align each hit by Smith-Waterman (`-use_sw_tback`).
    pub exact_traceback: bool,

    pub seg: Option<Seg>,
    pub dust: Option<Dust>,
    pub lower_case_masking: bool,
    /// The path of a file of counts, by which WindowMasker masks the queries of `blastn`.
    #[serde(default)]
    pub window_masker_db: Option<String>,
    /// Whether masks only keep word hits out, so that alignments run through them.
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
    /// A query of this many letters or more gets the best subjects for each of its parts.
    #[serde(default)]
    pub long_query: Option<usize>,
    pub max_hsps: Option<usize>,
    /// Percentages; 0 keeps everything.
    pub min_identity: f64,
    pub min_query_coverage: f64,
    #[serde(default)]
    pub min_subject_coverage: f64,
    /// Keeps only the subjects whose bit score is within this percentage of the best. The list is
    /// then cut to `max_subjects` by bit score, and never among equal ones.
    #[serde(default)]
    pub top_percent: Option<f64>,
    pub culling_limit: Option<usize>,
    pub best_hit: Option<BestHit>,
    pub subject_best_hit: bool,
    /// Whether the gathering thresholds of each profile HMM take the place of `evalue`.
    #[serde(default)]
    pub gathering: bool,
    /// Lists the HSPs as the domains of the query, of which no two share more than this percentage.
    #[serde(default)]
    pub domain_overlap: Option<f64>,
}

/// How alignments are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Finder {
    /// From word hits, as in BLAST+.
    Seeds,
    /// By Smith-Waterman against every subject.
    Exact,
    /// By hybrid alignment, with its own statistics.
    Hybrid,
}

/// `-comp_based_stats` 0 to 3, and the default of the rapid tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Composition {
    Off,
    Rescale,
    Conditional,
    Adjust,
    /// Points are taken off an alignment whose two sides are rich in the same letters.
    Deduct,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Strand {
    Both,
    Plus,
    Minus,
}

/// A discontiguous word. Its weight is the word size.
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

impl Default for BestHit {
    fn default() -> Self {
        Self {
            overhang: 0.1,
            score_edge: 0.1,
        }
    }
}

/// BLAST+'s word threshold and two-hit window for a matrix.
fn seeding_for(matrix: &str) -> (f64, usize) {
    match matrix {
        "BLOSUM45" => (14.0, 60),
        "BLOSUM80" => (12.0, 25),
        "PAM30" => (16.0, 15),
        "PAM70" => (14.0, 20),
        "IDENTITY" => (27.0, 40),
        _ => (11.0, 40),
    }
}

impl Options {
    /// BLAST+'s defaults for a task.
    pub fn for_task(task: Task) -> Self {
        use Task::*;
        let protein = Self::protein(task);
        let translated = Self {
            threshold: protein.usual_threshold(),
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
            BlastpRapid | BlastxRapid => Self {
                composition: Composition::Deduct,
                word_size: 0,
                threshold: 0.0,
                xdrop_ungapped: 10.0,
                gap_trigger: 26.0,
                ..protein
            },
            BlastpShort => Self {
                matrix: "PAM30".into(),
                gap_open: 9,
                word_size: 2,
                threshold: 16.0,
                evalue: 20000.0,
                ..protein
            },
            BlastpFasta => Self {
                word_size: 2,
                ..protein
            },
            BlastnFasta => Self {
                word_size: 6,
                ..blastn
            },
            BlastpExact => Self {
                finder: Finder::Exact,
                exact_traceback: true,
                ..protein
            },
            BlastpHybrid | BlastpSensitive | BlastxSensitive | TblastnSensitive => Self {
                finder: Finder::Hybrid,
                ..protein
            },
            Blastx | Tblastn => translated,
            BlastxFast | TblastnFast => fast(translated),
            Tblastx => Self {
                gapped: false,
                composition: Composition::Off,
                ..translated
            },
            // The database lists the word hits, and brings the matrix and the gap costs.
            Rpsblast | Rpstblastn => Self {
                composition: Composition::Rescale,
                threshold: 0.0,
                ..protein
            },
            Blastn => blastn,
            BlastnShort => Self {
                reward: 1,
                word_size: 7,
                dust: None,
                evalue: 1000.0,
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
                xdrop_ungapped: 0.0,
                xdrop_gapped: 25.0,
                greedy: true,
                ..blastn
            },
        }
    }

    pub fn program(&self) -> Program {
        self.task.program()
    }

    /// Chooses a matrix, with the gap costs and the word threshold that suit it.
    pub fn set_matrix(&mut self, name: &str) {
        let follows_matrix = self.threshold == self.usual_threshold();
        (self.matrix, self.matrix_file) = (name.to_uppercase(), None);
        if let Some(gaps) = karlin_stats::default_gaps(&self.matrix) {
            (self.gap_open, self.gap_extend) = (gaps.open, gaps.extend);
        }
        if self.matrix == "IDENTITY" {
            self.composition = Composition::Off;
        }
        if follows_matrix {
            self.threshold = self.usual_threshold();
        }
    }

    /// The threshold of short words, which is higher where frames multiply the chance hits.
    fn usual_threshold(&self) -> f64 {
        let rise = match self.program() {
            Program::Tblastn | Program::Tblastx => 2.0,
            Program::Blastx => 1.0,
            _ => 0.0,
        };
        seeding_for(&self.matrix).0 + rise
    }

    /// How near on its diagonal a word hit needs a second one; 0 where one hit is enough.
    pub fn two_hit_window(&self) -> usize {
        let gapped_protein = self.takes_one_hit_hsps() && self.program() != Program::Blastn;
        match self.window_size {
            None if gapped_protein => 0,
            _ => self.blast_window(),
        }
    }

    /// Whether one word hit is enough where BLAST+ asks for two. Under culling and the best-hit
    /// filters it is not, since a row that only karlin finds would displace one of BLAST+'s.
    pub(crate) fn takes_one_hit_hsps(&self) -> bool {
        self.window_size.is_none() && self.gapped && !self.subjects_compete()
    }

    /// Whether each HSP is extended only once, with its path. The rapid tasks do so, unless a
    /// setting needs the two extensions of the other tasks.
    pub fn extends_once(&self) -> bool {
        self.task.is_rapid()
            && matches!(self.composition, Composition::Off | Composition::Deduct)
            && !self.exact_traceback
            && self.frameshift.is_none()
    }

    /// Whether a subject's fate depends on other subjects by more than its rank.
    pub(crate) fn subjects_compete(&self) -> bool {
        self.culling_limit.is_some() || self.best_hit.is_some()
    }

    /// Whether the length of the list applies to each part of a query, and not to the whole.
    pub fn culls_by_range(&self, query_length: usize) -> bool {
        self.long_query.is_some_and(|least| query_length >= least)
    }

    /// Only HSPs in one lane of a sequence compete. Each frame is a lane, or each strand where
    /// alignments pass between frames.
    pub(crate) fn lane(&self, frame: Frame) -> i8 {
        match self.frameshift {
            Some(_) => frame.number().signum(),
            None => frame.number(),
        }
    }

    /// How many subjects `-perc_identity` alone draws its list from, or none if from all. BLAST+'s
    /// `blastn` considers 50 more than it lists, lists 500 by default, and considers all without gaps.
    pub(crate) fn candidate_count(&self) -> Option<usize> {
        let is_alone = self.min_query_coverage == 0.0
            && self.min_subject_coverage == 0.0
            && self.top_percent.is_none();
        let applies =
            self.program() == Program::Blastn && self.gapped && self.min_identity > 0.0 && is_alone;
        applies.then(|| self.blast_candidates())
    }

    fn blast_candidates(&self) -> usize {
        self.max_subjects.max(500).saturating_add(50)
    }

    /// How many subjects range culling draws on at each letter, or none if on all. It needs all
    /// where a later filter may remove many, and in protein searches, whose traceback rescores.
    pub(crate) fn candidates_per_letter(&self) -> Option<usize> {
        let is_filtered = self.min_identity > 0.0
            || self.min_query_coverage > 0.0
            || self.min_subject_coverage > 0.0
            || self.top_percent.is_some()
            || self.max_hsps.is_some()
            || self.subjects_compete();
        let applies = self.program() == Program::Blastn && self.gapped && !is_filtered;
        applies.then(|| self.blast_candidates())
    }

    /// Whether range culling may drop hits before all are known. It may not if those that beat them
    /// can still fall to another filter.
    pub(crate) fn prunes_by_range(&self) -> bool {
        !self.subjects_compete() && self.candidates_per_letter().is_none()
    }

    /// Whether a list must stay whole until all subjects are known. If not, it may be cut to its
    /// best `max_subjects` at any time.
    pub(crate) fn needs_all_subjects(&self) -> bool {
        self.subjects_compete() || self.candidate_count().is_some() || self.domain_overlap.is_some()
    }

    /// The prior weight of linked sets falls by this factor with each further member.
    pub(crate) fn link_decay(&self) -> f64 {
        if self.gapped && self.program() != Program::Blastn {
            0.1
        } else {
            0.5
        }
    }

    /// The window that BLAST+ takes with these settings.
    pub fn blast_window(&self) -> usize {
        self.window_size.unwrap_or_else(|| match self.task {
            Task::DcMegablast | Task::Rpsblast | Task::Rpstblastn => 40,
            task if task.program() == Program::Blastn || task.is_rapid() => 0,
            _ => seeding_for(&self.matrix).1,
        })
    }

    /// The part of a query of `length` stored letters that is searched.
    pub fn query_range(&self, length: usize) -> Range<usize> {
        match &self.query_window {
            Some(window) => window.start.min(length)..window.end.min(length),
            None => 0..length,
        }
    }

    /// The letters of a span's frame that lie in the searched part of the query.
    pub fn searched_letters(&self, span: &Span, length: usize) -> usize {
        let window = self.query_range(length);
        let (start, end) = match span.frame.is_reverse() {
            true => (length - window.end, length - window.start),
            false => (window.start, window.end),
        };
        // A codon that the window's start cuts is lost.
        let cut = if self.program().translates_query() {
            2
        } else {
            0
        };
        let before = span.frame.length(start + cut);
        span.frame.length(end).saturating_sub(before)
    }

    fn protein(task: Task) -> Self {
        Self {
            task,
            finder: Finder::Seeds,
            matrix: "BLOSUM62".into(),
            matrix_file: None,
            gap_trigger: 22.0,
            reward: 0,
            penalty: 0,
            gap_open: 11,
            gap_extend: 1,
            gapped: true,
            frameshift: None,
            composition: Composition::Conditional,
            sum_statistics: false,
            max_intron_length: 0,
            word_size: 3,
            threshold: 11.0,
            window_size: None,
            off_diagonal_range: 0,
            template: None,
            pattern: None,
            xdrop_ungapped: 7.0,
            xdrop_gapped: 15.0,
            xdrop_final: 25.0,
            greedy: false,
            min_raw_gapped_score: None,
            exact_traceback: false,
            seg: None,
            dust: None,
            lower_case_masking: false,
            window_masker_db: None,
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
            long_query: None,
            max_hsps: None,
            min_identity: 0.0,
            min_query_coverage: 0.0,
            min_subject_coverage: 0.0,
            top_percent: None,
            culling_limit: None,
            best_hit: None,
            subject_best_hit: false,
            gathering: false,
            domain_overlap: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected values are from the foot of BLAST+'s reports.
    #[test]
    fn defaults_follow_the_matrix_and_the_word_size() {
        let settings = |task, matrix, word_size| {
            let mut options = Options::for_task(task);
            options.set_matrix(matrix);
            if let Some(size) = word_size {
                options.set_word_size(size);
            }
            let gaps = (options.gap_open, options.gap_extend);
            (gaps, options.threshold, options.blast_window())
        };
        assert_eq!(settings(Task::Blastp, "pam70", None), ((10, 1), 14.0, 20));
        assert_eq!(
            settings(Task::Blastx, "BLOSUM45", None),
            ((14, 2), 15.0, 60)
        );
        assert_eq!(
            settings(Task::Tblastn, "BLOSUM80", Some(2)),
            ((10, 1), 14.0, 25)
        );
        assert_eq!(
            settings(Task::BlastpShort, "BLOSUM62", None),
            ((11, 1), 11.0, 40)
        );
        assert_eq!(
            settings(Task::BlastpFast, "PAM30", None),
            ((9, 1), 20.0, 15)
        );
        assert_eq!(settings(Task::Blastp, "PAM30", Some(5)), ((9, 1), 19.3, 15));
    }

    #[test]
    fn only_gapped_protein_searches_drop_the_two_hit_rule() {
        let window = |task| Options::for_task(task).two_hit_window();
        let tasks = [
            Task::Blastp,
            Task::Tblastx,
            Task::Megablast,
            Task::DcMegablast,
        ];
        assert_eq!(tasks.map(window), [0, 40, 0, 40]);
        let mut options = Options::for_task(Task::Blastp);
        options.window_size = Some(15);
        assert_eq!(options.two_hit_window(), 15);
    }

    #[test]
    fn a_window_holds_whole_codons_only() {
        let mut options = Options::for_task(Task::Blastx);
        options.query_window = Some(1..10);
        let letters = |number| {
            let frame = Frame::Translated(number);
            options.searched_letters(
                &Span {
                    frame,
                    start: 0,
                    end: 0,
                },
                12,
            )
        };
        assert_eq!([1, 2, 3, -1, -2, -3].map(letters), [2, 3, 2, 2, 2, 3]);
    }
}
