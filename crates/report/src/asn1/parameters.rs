//! The settings of a search as NCBI's named parameters, and those parameters as flags.

use karlin_core::Result;
use karlin_core::scoring::Matrix;
use karlin_db::{Asn1Value, Asn1Writer};
use karlin_search::{Composition, Options, Program, Strand, Task, TemplateKind};
use std::collections::BTreeMap;

/// A flag's name and its value, as they would be typed.
pub type Flag = (&'static str, String);

/// The parameters whose value is that of a flag.
const FLAGS: &[(&str, &str)] = &[
    ("BestHitOverhang", "best_hit_overhang"),
    ("BestHitScoreEdge", "best_hit_score_edge"),
    ("CompositionBasedStats", "comp_based_stats"),
    ("Culling", "culling_limit"),
    ("CutoffScore", "min_raw_gapped_score"),
    ("DbGeneticCode", "db_gencode"),
    ("DbLength", "dbsize"),
    ("DomainInclusionThreshold", "domain_inclusion_ethresh"),
    ("EffectiveSearchSpace", "searchsp"),
    ("EvalueThreshold", "evalue"),
    ("GapExtensionCost", "gapextend"),
    ("GapOpeningCost", "gapopen"),
    ("GapTrigger", "gap_trigger"),
    ("GapXDropoff", "xdrop_gap"),
    ("GapXDropoffFinal", "xdrop_gap_final"),
    ("HitlistSize", "max_target_seqs"),
    ("InclusionThreshold", "inclusion_ethresh"),
    ("LongestIntronLength", "max_intron_length"),
    ("MaskAtHash", "soft_masking"),
    ("MatchReward", "reward"),
    ("MatrixName", "matrix"),
    ("MaxHspsPerSubject", "max_hsps"),
    ("MismatchPenalty", "penalty"),
    ("NegativeTaxidList", "negative_taxids"),
    ("PHIPattern", "phi_pattern"),
    ("PercentIdentity", "perc_identity"),
    ("PseudoCountWeight", "pseudocount"),
    ("QueryCovHspPerc", "qcov_hsp_perc"),
    ("QueryGeneticCode", "query_gencode"),
    ("SmithWatermanMode", "use_sw_tback"),
    ("SumStatistics", "sum_stats"),
    ("TaxidList", "taxids"),
    ("UngappedMode", "ungapped"),
    ("UseSubjectBestHit", "subject_besthit"),
    ("WindowSize", "window_size"),
    ("WordSize", "word_size"),
    ("WordThreshold", "threshold"),
];

/// The parameters that only repeat another, or steer how BLAST+ works inside.
const IDLE: [&str; 4] = [
    "GapTracebackAlgorithm",
    "IgnoreMsaMaster",
    "ForceMbIndex",
    "MbIndexName",
];

const SEG: [&str; 4] = [
    "SegFiltering",
    "SegFilteringWindow",
    "SegFilteringLocut",
    "SegFilteringHicut",
];
const DUST: [&str; 4] = [
    "DustFiltering",
    "DustFilteringLevel",
    "DustFilteringWindow",
    "DustFilteringLinker",
];

/// In NCBI's order.
const TEMPLATES: [(TemplateKind, &str); 3] = [
    (TemplateKind::Coding, "coding"),
    (TemplateKind::Optimal, "optimal"),
    (TemplateKind::CodingAndOptimal, "coding_and_optimal"),
];

/// The flags that NCBI has no parameter for, or none that holds every value. They are stored among
/// the options of the web page, which BLAST+ passes over. A file can set no other flag.
pub const OWN_FLAGS: &str = "task db rpsdb matrix strand threshold window_size xdrop_ungap \
    off_diagonal_range frameshift scov_hsp_perc top_percent long_query subject_loc searchsp \
    window_masker_db lcase_masking gilist negative_gilist seqidlist negative_seqidlist taxids negative_taxids \
    taxidlist negative_taxidlist no_taxid_expansion domain_overlap";
pub const OWN_PREFIX: &str = "karlin ";

pub enum Value {
    Integer(i64),
    Big(u64),
    Real(f64),
    Evalue(f64),
    Boolean(bool),
    Text(String),
    Integers(Vec<i64>),
    BigIntegers(Vec<i64>),
}

impl Value {
    /// NCBI's plain integers have 32 bits.
    pub fn count(count: usize) -> Self {
        Self::Integer(count.min(i32::MAX as usize) as i64)
    }

    pub fn write(&self, name: &str, out: &mut Asn1Writer) {
        out.sequence(|out| {
            out.named("name").string(name);
            match self {
                Self::Integer(number) => out.named("value integer").integer(*number),
                Self::Big(number) => {
                    (out.named("value big-integer")).integer((*number).min(i64::MAX as u64) as i64);
                }
                Self::Real(number) => out.named("value real").real(*number),
                Self::Evalue(number) => out.named("value cutoff e-value").real(*number),
                Self::Boolean(truth) => out.named("value boolean").boolean(*truth),
                Self::Text(text) => out.named("value string").visible(text),
                Self::Integers(all) => out.named("value integer-list").integers(all.clone()),
                Self::BigIntegers(all) => out.named("value big-integer-list").integers(all.clone()),
            }
        });
    }

    /// As [`text_of`] gives it once it is written.
    fn text(&self) -> String {
        match self {
            Self::Integer(number) => number.to_string(),
            Self::Big(number) => number.to_string(),
            Self::Real(number) | Self::Evalue(number) => number.to_string(),
            Self::Boolean(truth) => truth.to_string(),
            Self::Text(text) => text.clone(),
            Self::Integers(all) | Self::BigIntegers(all) => {
                Vec::from_iter(all.iter().map(i64::to_string)).join(",")
            }
        }
    }
}

/// The value of a parameter, as that of a flag is typed.
pub fn text_of(value: Asn1Value) -> Result<String> {
    Ok(match value.choice() {
        ("real", number) => number.real()?.to_string(),
        ("cutoff", cutoff) => cutoff.choice().1.real()?.to_string(),
        ("boolean", truth) => truth.text().to_lowercase(),
        (_, plain) => Vec::from_iter(plain.items().map(Asn1Value::text)).join(","),
    })
}

/// NCBI's `algorithm-options`.
pub fn of_options(options: &Options) -> Vec<(&'static str, Value)> {
    use Value::*;
    let (program, count) = (options.program(), Value::count);
    let mut all = vec![
        ("EvalueThreshold", Evalue(options.evalue)),
        ("UngappedMode", Boolean(!options.gapped)),
        ("MaskAtHash", Boolean(options.soft_masking)),
        ("WindowSize", count(options.blast_window())),
    ];
    if program == Program::Blastn {
        add_dna(options, &mut all);
    } else {
        add_protein(options, &mut all);
    }
    if program != Program::Tblastx {
        all.extend([
            ("GapOpeningCost", Integer(options.gap_open.into())),
            ("GapExtensionCost", Integer(options.gap_extend.into())),
            ("GapXDropoff", Real(options.xdrop_gapped)),
            ("GapXDropoffFinal", Real(options.xdrop_final)),
        ]);
    }
    let above_zero = |percent: f64| (percent > 0.0).then_some(Real(percent));
    let code = |code: u8, is_used: bool| is_used.then_some(Integer(code.into()));
    let is_limited = options.max_subjects < usize::MAX;
    let optional = [
        (
            "WordSize",
            (!options.task.is_rapid()).then(|| count(options.word_size)),
        ),
        (
            "HitlistSize",
            is_limited.then(|| count(options.max_subjects)),
        ),
        (
            "QueryGeneticCode",
            code(options.query_genetic_code, program.translates_query()),
        ),
        (
            "DbGeneticCode",
            code(options.subject_genetic_code, program.translates_subject()),
        ),
        (
            "PHIPattern",
            (options.pattern.as_ref()).map(|one| Text(one.to_string().to_uppercase())),
        ),
        ("DbLength", options.database_size.map(Big)),
        ("EffectiveSearchSpace", options.search_space.map(Big)),
        (
            "CutoffScore",
            options
                .min_raw_gapped_score
                .map(|score| Integer(score.into())),
        ),
        ("PercentIdentity", above_zero(options.min_identity)),
        ("QueryCovHspPerc", above_zero(options.min_query_coverage)),
        ("MaxHspsPerSubject", options.max_hsps.map(count)),
        ("Culling", options.culling_limit.map(count)),
        (
            "BestHitOverhang",
            options.best_hit.map(|rule| Real(rule.overhang)),
        ),
        (
            "BestHitScoreEdge",
            options.best_hit.map(|rule| Real(rule.score_edge)),
        ),
        (
            "UseSubjectBestHit",
            options.subject_best_hit.then_some(Boolean(true)),
        ),
    ];
    all.extend((optional.into_iter()).filter_map(|(name, value)| Some((name, value?))));
    // A database of profiles brings its word hits.
    all.retain(|one| !(program.searches_profiles() && one.0.starts_with("Word")));
    all
}

fn add_dna(options: &Options, all: &mut Vec<(&'static str, Value)>) {
    use Value::*;
    all.extend([
        ("MatchReward", Integer(options.reward.into())),
        ("MismatchPenalty", Integer(options.penalty.into())),
        ("GapExtnAlgorithm", Integer(options.greedy.into())),
        ("GapTracebackAlgorithm", Integer(options.greedy.into())),
        (DUST[0], Boolean(options.dust.is_some())),
    ]);
    if let Some(dust) = options.dust {
        let numbers = [dust.level, dust.window, dust.linker];
        all.extend(DUST[1..].iter().copied().zip(numbers.map(Value::count)));
    }
    if let Some(template) = options.template {
        let kind = TEMPLATES.iter().position(|one| one.0 == template.kind);
        all.extend([
            ("MBTemplateType", Value::count(kind.unwrap_or_default())),
            ("MBTemplateLength", Value::count(template.length)),
        ]);
    }
}

fn add_protein(options: &Options, all: &mut Vec<(&'static str, Value)>) {
    use Value::*;
    all.extend([
        ("MatrixName", Text(options.matrix.clone())),
        ("GapTrigger", Real(options.gap_trigger)),
        ("SumStatistics", Boolean(options.sum_statistics)),
        ("SmithWatermanMode", Boolean(options.exact_traceback)),
        (
            "LongestIntronLength",
            Value::count(options.max_intron_length),
        ),
        (SEG[0], Boolean(options.seg.is_some())),
    ]);
    if let Some(seg) = options.seg {
        let numbers = [
            Value::count(seg.window),
            Real(seg.trigger),
            Real(seg.extension),
        ];
        all.extend(SEG[1..].iter().copied().zip(numbers));
    }
    if !options.task.is_rapid() {
        all.push(("WordThreshold", Integer(options.threshold as i64)));
    }
    // BLAST+ refuses this parameter beside a pattern, though it is the default of later rounds.
    let is_implied = options.pattern.is_some() && options.composition == Composition::Conditional;
    if options.composition != Composition::Deduct && !is_implied {
        all.push(("CompositionBasedStats", Integer(options.composition as i64)));
    }
}

/// Those of [`OWN_FLAGS`] that these options need.
pub fn own_flags(options: &Options) -> Vec<Flag> {
    let (usual, is_dna) = (
        Options::for_task(options.task),
        options.program() == Program::Blastn,
    );
    fn unusual<T: PartialEq + ToString>(value: T, usual: T) -> Option<String> {
        (value != usual).then(|| value.to_string())
    }
    fn given(value: Option<impl ToString>) -> Option<String> {
        value.map(|value| value.to_string())
    }
    let strand = match options.strand {
        Strand::Both => None,
        Strand::Plus => Some("plus"),
        Strand::Minus => Some("minus"),
    };
    // NCBI's threshold is a whole number, and those of long words are not.
    let needs_threshold = options.threshold.fract() != 0.0 || !is_dna && options.word_size > 4;
    let has_file = options.matrix_file.is_some() && !is_dna;
    let window = options.subject_window.as_ref();
    let flags = [
        ("task", given(Some(options.task.name()))),
        ("matrix", given(has_file.then_some(&options.matrix))),
        ("strand", given(strand)),
        (
            "threshold",
            given(needs_threshold.then_some(options.threshold)),
        ),
        ("window_size", given(options.window_size)),
        (
            "xdrop_ungap",
            unusual(options.xdrop_ungapped, usual.xdrop_ungapped),
        ),
        ("off_diagonal_range", unusual(options.off_diagonal_range, 0)),
        ("window_masker_db", options.window_masker_db.clone()),
        ("frameshift", given(options.frameshift)),
        ("scov_hsp_perc", unusual(options.min_subject_coverage, 0.0)),
        ("top_percent", given(options.top_percent)),
        ("domain_overlap", given(options.domain_overlap)),
        ("long_query", given(options.long_query)),
        (
            "subject_loc",
            window.map(|range| format!("{}-{}", range.start + 1, range.end)),
        ),
        ("searchsp", given(options.search_space)),
        ("lcase_masking", unusual(options.lower_case_masking, false)),
    ];
    let flags = flags.into_iter();
    flags
        .filter_map(|(name, value)| Some((name, value?)))
        .collect()
}

/// The parameters of a request, with their values as text.
#[derive(Default)]
pub struct Parameters(BTreeMap<String, String>);

impl Parameters {
    /// A later parameter overrides an earlier one.
    pub fn add(&mut self, name: &str, text: String) {
        for [switch, numbers @ ..] in [SEG, DUST] {
            if numbers.contains(&name) {
                self.0.insert(switch.into(), "true".into());
            }
        }
        self.0.insert(name.into(), text);
    }

    pub fn take(&mut self, name: &str) -> Option<String> {
        self.0.remove(name)
    }

    pub fn is_set(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|text| !is_off(text))
    }

    /// The flags that turn a task's defaults into these parameters, and the names of the
    /// parameters that no flag stands for.
    ///
    /// BLAST+ lists its defaults too. They give no flag, so that the search is the one that karlin
    /// makes of the same command line.
    pub fn into_flags(mut self, task: Task, has_profile: bool) -> (Vec<Flag>, Vec<String>) {
        let (usual, mut flags) = self.defaults(task, has_profile);
        let usual = BTreeMap::from_iter(
            of_options(&usual)
                .into_iter()
                .map(|(name, value)| (name, value.text())),
        );
        let is_usual = |name: &str, text: &str| match usual.get(name) {
            Some(usual) => usual == text,
            None => is_off(text),
        };
        for (flag, names) in [("seg", SEG), ("dust", DUST)] {
            let values = names.map(|name| self.take(name));
            let mut given = names.iter().zip(&values);
            if given.any(|(name, text)| text.as_ref().is_some_and(|text| !is_usual(name, text))) {
                // These flags take 0 for a default.
                let [switch, numbers @ ..] = values.map(|text| text.unwrap_or("0".into()));
                flags.push((
                    flag,
                    if is_off(&switch) {
                        "no".into()
                    } else {
                        numbers.join(" ")
                    },
                ));
            }
        }
        let kind = self
            .take("MBTemplateType")
            .and_then(|text| text.parse().ok());
        if let Some(length) = self.take("MBTemplateLength").filter(|text| !is_off(text)) {
            let kind = TEMPLATES.get(kind.unwrap_or(0)).map_or("", |one| one.1);
            flags.extend([("template_type", kind.into()), ("template_length", length)]);
        }
        let mut unknown = Vec::new();
        for (name, text) in self.0 {
            match (&*name, &*text, FLAGS.iter().find(|known| known.0 == name)) {
                _ if is_usual(&name, &text) || IDLE.contains(&&*name) => {}
                (_, _, Some((_, flag))) => flags.push((flag, text)),
                ("GapExtnAlgorithm", "0", _) => flags.push(("no_greedy", "true".into())),
                ("StrandOption", "forward-strand", _) => flags.push(("strand", "plus".into())),
                ("StrandOption", "reverse-strand", _) => flags.push(("strand", "minus".into())),
                ("StrandOption", ..) => {}
                _ => unknown.push(name),
            }
        }
        (flags, unknown)
    }

    /// The defaults that follow from the matrix and the word size, and the flags for those two.
    fn defaults(&mut self, task: Task, has_profile: bool) -> (Options, Vec<Flag>) {
        let (mut usual, mut flags) = (Options::for_task(task), Vec::new());
        let matrix = self
            .take("MatrixName")
            .filter(|_| task.program() != Program::Blastn);
        if let Some(name) = matrix.filter(|name| *name != usual.matrix) {
            usual.set_matrix(&name);
            if Matrix::builtin(&name).is_none() {
                // A file's defaults are not known until it is read.
                (usual.gap_open, usual.gap_extend, usual.threshold) = (-1, -1, -1.0);
            }
            flags.push(("matrix", name));
        }
        let size = self.0.get("WordSize").and_then(|text| text.parse().ok());
        if let Some(size) = size.filter(|&size| size != usual.word_size) {
            usual.set_word_size(size);
            flags.push(("word_size", size.to_string()));
        }
        if has_profile && task.program() == Program::Tblastn {
            (usual.composition, usual.sum_statistics) = (Composition::Off, false);
        }
        (usual, flags)
    }
}

fn is_off(text: &str) -> bool {
    matches!(text, "" | "0" | "false")
}
