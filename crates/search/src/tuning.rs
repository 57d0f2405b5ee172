//! Every number of karlin's own that changes which rows a search finds, with what it trades.
//!
//! The rules and cutoffs that BLAST+ defines are not here: they are part of the contract, and lie
//! beside the code that follows them. `bench/tune.py` moves each number of this file in turn, and
//! shows the rows lost and the time taken. It builds with the feature `tunable`, under which an
//! environment variable such as `KARLIN_TUNE_WINDOW_SLACK_BITS` overrides a number.
//!
//! A *shortfall* is the distance from the cutoff of an ungapped HSP to the score of the E-value
//! limit. An *edge bonus* is added for each end of a tested stretch that a segment reaches, since
//! the segment may gain more beyond it.

use karlin_align::frameshift::Band;
use std::sync::LazyLock;

static OVERRIDES: LazyLock<Vec<(String, f64)>> = LazyLock::new(|| {
    let read = |(name, value): (String, String)| {
        Some((
            name.strip_prefix("KARLIN_TUNE_")?.into(),
            value.parse().ok()?,
        ))
    };
    std::env::vars().filter_map(read).collect()
});

/// A number that a build for tuning can override.
#[derive(Clone, Copy)]
pub(crate) struct Tuned(&'static str, f64);

impl Tuned {
    pub fn get(self) -> f64 {
        let Self(name, default) = self;
        let given = || {
            OVERRIDES
                .iter()
                .find(|given| given.0 == name)
                .map(|given| given.1)
        };
        cfg!(feature = "tunable")
            .then(given)
            .flatten()
            .unwrap_or(default)
    }
}

macro_rules! tuned {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)*) => {
        $($(#[$doc])* pub(crate) const $name: Tuned = Tuned(stringify!($name), $value);)*
    };
}

// The prefilters of protein word hits. Raising any of these finds more, and takes longer.
tuned! {
    /// Bits. The window's cutoff lies this far below that of an ungapped HSP, less the shortfall.
    WINDOW_SLACK_BITS = 1.75;
    /// Bits. The least that this slack comes to, however large the shortfall is.
    LEAST_WINDOW_SLACK_BITS = -0.2;
    /// Bits. The slack without gaps, less half the shortfall. The weakest HSPs are then rows themselves.
    UNGAPPED_WINDOW_SLACK_BITS = 5.85;
    /// Bits. The least that the slack without gaps comes to.
    LEAST_UNGAPPED_SLACK_BITS = -0.65;
    /// Bits of slack for each nat of a matrix's entropy above one half. Under a matrix for close
    /// relatives a few rare letters make an HSP, and those letters share classes.
    SLACK_PER_ENTROPY = 2.5;
    /// Bits. More slack and edge bonus for the window under a PSSM, or any matrix but BLOSUM62.
    OTHER_MATRIX_BITS = 0.5;
    /// Bits. The edge bonus of the window when the matrix is adjusted for composition.
    WINDOW_EDGE_BITS = 4.6;
    /// Bits. The same under `-comp_based_stats` 0 or 1, where the long, faint HSPs between biased
    /// sequences count.
    UNADJUSTED_WINDOW_EDGE_BITS = 7.0;
    /// Bits. The same without gaps.
    UNGAPPED_WINDOW_EDGE_BITS = 6.4;
    /// Bits. The edge bonus of the segment test.
    SEGMENT_EDGE_BITS = 9.0;
}

// Protein HSPs and their extension. Raising any of these finds less, and takes less time.
tuned! {
    /// Bits for each letter. The most that the indexed letters of a longer word must score, however high the threshold is.
    INDEXED_WORD_MOST_BITS = 2.0;
    /// Bits. A one-hit HSP needs half the shortfall more than a two-hit HSP, but at most this.
    ONE_HIT_EXTRA_BITS = 2.2;
    /// Bits. What it needs more where a two-hit HSP is itself significant, as for peptides.
    PEPTIDE_ONE_HIT_EXTRA_BITS = 4.0;
    /// Bits. The banded prefilter must add the shortfall to a weak HSP, but at most this.
    BANDED_GAIN_BITS = 4.0;
    /// Where HSPs are not linked, it must add this share of the shortfall if that is more.
    BANDED_GAIN_SHARE = 0.25;
    /// Bits. The most that this share comes to.
    MOST_BANDED_GAIN_BITS = 10.0;
}

// Raising any of these finds more, and takes longer.
tuned! {
    /// Bits. How much of the shortfall the banded prefilter leaves for X-drop extension to make up.
    BANDED_ALLOWANCE_BITS = 2.0;
    /// Bits. The edge bonus of the banded prefilter of proteins.
    BANDED_EDGE_BITS = 9.0;
    /// The E-value above which the limit brings no further one-hit HSPs. They would bury a
    /// peptide's answer under rows of three letters.
    ONE_HIT_EVALUE = 10.0;
    /// The margin of megablast's band, in the longest gaps that the X-drop allows.
    BAND_MARGIN_GAPS = 3.0;
    /// The margin as a share of the longer sequence, where that is more.
    BAND_MARGIN_SHARE = 1.0 / 24.0;
    /// Margins. A shared word within this distance of the band's wall widens the band.
    BAND_WIDENING_MARGINS = 2.0;
    /// Bits. How far below the cutoff of an ungapped HSP a chain of `-task fasta` may score.
    FASTA_ALLOWANCE_BITS = 2.5;
    /// The share of unrelated subjects that the gap-free filter of a hybrid search passes.
    HYBRID_PASSING_SHARE = 0.02;
    /// The same for a profile HMM, whose thresholds may let in domains with no strong segment.
    FORWARD_PASSING_SHARE = 0.08;
    /// It passes at least this many times as many as the E-value limit allows.
    HYBRID_PASSING_MARGIN = 40.0;
    /// Nats. What the letters that a subject suggests may add to its hybrid score.
    HYBRID_LARGEST_RISE = 1.5;
    /// That allowance takes the E-value limit no higher than this, since rows there are mostly chance.
    HYBRID_LOOSEST_ALLOWANCE = 10.0;
    /// A subject whose best domain has this chance is searched for more, whatever the E-value limit.
    FORWARD_PASSING_CHANCE = 0.0007;
}

// Raising any of these finds less.
tuned! {
    /// The banded prefilter of DNA asks for the E-value cutoff, but at most this many times the
    /// cutoff of an ungapped HSP. A higher number takes less time.
    DNA_BANDED_CUTOFF_RATIO = 1.6;
    /// Bits. What a chain of `-task fasta` pays for each joint. A higher number takes less time.
    FASTA_JOINT_BITS = 9.0;
}

tuned! {
    /// The chance that a biased stretch starts at a pair of a hybrid alignment, and its mean length.
    /// More leave fewer chance hits between biased proteins, and take more from true ones.
    BIAS_ENTRY_CHANCE = 0.01;
    BIAS_MEAN_LENGTH = 30.0;
    /// The power of the predicted odds in the sensitive tasks. Lower suits more distant relatives.
    SENSITIVE_SHARPNESS = 0.9;
    /// The chance that a gap goes on, in those tasks.
    SENSITIVE_GAP_EXTENSION = 0.68;
    /// Nats. What is cut from each end of an alignment that goes into the next round. More keeps
    /// a PSSM within its domain, and leaves it less to learn from.
    SENSITIVE_END_NATS = 5.0;
}

// The seeds of the rapid tasks. Raising any of these finds less, and takes less time.
tuned! {
    /// Nats. How rare the classes of a word must be together, in a protein and in a translated query.
    RAPID_PROTEIN_WORD_NATS = 16.5;
    RAPID_TRANSLATED_WORD_NATS = 17.5;
    /// The different classes that a word must have.
    RAPID_FEWEST_WORD_CLASSES = 3.0;
    /// The codons between two stops, below which a translated frame has no words there.
    RAPID_TRANSLATED_ORF_CODONS = 20.0;
    /// What the window round a word hit must count above chance: 2 for an equal pair, and 1 for another of one class.
    RAPID_WINDOW_LIKENESS = 20.0;
}

tuned! {
    /// Nats. The prior odds against a subject having a query's bias. More leave more chance hits between biased sequences.
    RAPID_BIAS_PRIOR_NATS = 4.0;
    /// Bits. How much of each end of an ungapped HSP the rapid tasks align again with gaps. More finds the best path more often, and takes longer.
    RAPID_LOOSE_END_BITS = 9.0;
}

/// The classes of the rapid tasks' words, each with its rarity: minus the logarithm of its share of
/// Swiss-Prot, in eighths of a nat. They and the shapes were found by hill climbing, to hit most
/// stretches of 50 columns that score 80 to 140, at a fixed rate of chance hits. The stretches came
/// from alignments of fly and Enterococcus proteins with Swiss-Prot.
pub(crate) const RAPID_CLASSES: [(&str, u8); 13] = [
    ("ILMV", 11),
    ("AST", 13),
    ("KR", 17),
    ("G", 21),
    ("E", 22),
    ("FY", 22),
    ("D", 23),
    ("P", 24),
    ("N", 26),
    ("Q", 26),
    ("H", 30),
    ("C", 34),
    ("W", 36),
];
pub(crate) const RAPID_SHAPES: [&str; 2] = ["1111110111011", "101001101111111"];

// The shapes of kernels, which are built round these sizes. A larger one finds more, and takes longer.

/// The columns on either side of a word in the window test, and in the segment test.
pub(crate) const WINDOW_FLANK: usize = 16;
pub(crate) const SEGMENT_FLANK: usize = 32;
/// The columns before a spaced word in its window of 64.
pub(crate) const RAPID_WINDOW_BEFORE: usize = 26;
/// The query letters on either side of an HSP in the banded prefilter of proteins, and its diagonals.
pub(crate) const PROTEIN_BAND_ROWS: usize = 64;
pub(crate) const PROTEIN_BAND_DIAGONALS: usize = 32;
/// The bands of extensions under `-frameshift`: for the score alone, and for the traceback.
pub(crate) const FRAMESHIFT_BAND: Band = Band::Narrow;
pub(crate) const FRAMESHIFT_TRACEBACK_BAND: Band = Band::Wide;
/// The bases of a shared word that widens megablast's band: three packed bytes. A shorter one widens more.
pub(crate) const BAND_WIDENING_WORD: usize = 12;
/// The diagonals beyond which a pair has no band, since it takes longer to bound than to align.
pub(crate) const WIDEST_BAND: isize = 1024;
/// The same for DNA, and the diagonals on either side of the HSP's own.
pub(crate) const DNA_BAND_ROWS: usize = 48;
pub(crate) const DNA_BAND_STRAY: usize = 14;
/// The longest run of ambiguous bases in which a translated search looks for words. Longer ones are
/// gaps in an assembly, and give only chance hits.
pub(crate) const LONGEST_SEEDED_AMBIGUITY: usize = 15;
/// The letters from which an ungapped extension of proteins counts as having two hits, without a look.
pub(crate) const SURELY_TWO_HITS: usize = 256;
/// The runs that `-task fasta` rescores, for each so many letters of either sequence.
pub(crate) const FASTA_BEST_RUNS: usize = 10;
pub(crate) const FASTA_STRETCH: usize = 1 << 12;
/// For the next round, an alignment is cut only where both sequences have this many letters beyond.
pub(crate) const SMALLEST_DOMAIN: usize = 25;
/// The letters of a long subject that a hybrid search scores at once.
pub(crate) const HYBRID_STRETCH: usize = 1 << 12;
/// The subjects that go into a PSSM, unless the list is longer. BLAST+ stops at 1,050, and the
/// time to purge them grows with the square.
pub(crate) const MOST_INCLUDED: usize = 10_000;
/// The most pairs of matches of a pattern between a query and one subject. Each is extended.
pub(crate) const MOST_PATTERN_SEEDS: usize = 250_000;
/// The most of them that may reach the cutoff. Each is traced, and held in memory.
pub(crate) const MOST_PATTERN_ROWS: usize = 20_000;
/// The most such pairs that a query may expect for each letter of the database.
pub(crate) const MOST_PATTERN_SEEDS_PER_LETTER: f64 = 1.0;
/// The bases of its own that make an HSP a locus, even if most of it lies under better ones: a small
/// gene. A protein query needs a third as many letters. Fewer give more rows for ragged ends.
pub(crate) const LOCUS_BASES: usize = 300;

/// A DNA query of this length may hold several genes. A 16S or 18S gene is shorter, and is searched
/// much faster for having one list.
pub const LONG_DNA: usize = 2000;
/// The cells that one pair may take to align the runs of x in its matches.
pub(crate) const MOST_SPACER_CELLS: usize = 1 << 25;
