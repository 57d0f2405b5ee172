//! Reads a `Blast4-request`, which is a search strategy, and the first half of an archive.

use super::masks;
use super::parameters::{Flag, OWN_FLAGS, OWN_PREFIX, Parameters, text_of};
use karlin_core::mask::merged;
use karlin_core::{Frame, Result};
use karlin_db::{Asn1Text, Asn1Value, Bioseq, SeqId, unescaped};
use karlin_search::{Program, Task};
use std::collections::HashMap;
use std::path::Path;

/// A search that BLAST+ or karlin wrote down.
pub struct Strategy {
    pub task: Task,
    pub in_rounds: bool,
    /// Whether it is `deltablast`.
    pub from_domains: bool,
    pub queries: StrategyQueries,
    /// The sequences that are searched, unless the flags name a database.
    pub subjects: Vec<Bioseq>,
    /// The name of their file, if it is known.
    pub subject_file: Option<String>,
    /// The flags that give the search, beside the defaults of the task.
    pub flags: Vec<Flag>,
    /// NCBI's parameters that no flag stands for.
    pub unknown: Vec<String>,
    pub has_own_names: bool,
}

pub enum StrategyQueries {
    Sequences(Vec<Bioseq>),
    /// The query of a PSSM, whose scores are in the file too.
    Profile(Bioseq),
    /// BLAST+ keeps no letters of queries that have the ids of a public database.
    Ids(Vec<SeqId>),
}

impl StrategyQueries {
    pub fn sequences(&self) -> &[Bioseq] {
        match self {
            Self::Sequences(all) => all,
            Self::Profile(one) => std::slice::from_ref(one),
            Self::Ids(_) => &[],
        }
    }
}

impl Strategy {
    pub fn read(path: &Path) -> Result<Self> {
        let kinds = ["Blast4-request", "Blast4-get-search-strategy-reply"];
        let file = Asn1Text::read(path, &kinds, "-export_search_strategy")?;
        let body = file.value()?.need_field("body")?;
        match body.choice() {
            ("queue-search", search) => Self::of_search(search, false),
            _ => Err(body.fault("this request is not a search")),
        }
    }

    pub(super) fn of_search(search: Asn1Value, is_archived: bool) -> Result<Self> {
        let (name, service) = (
            search.need_field("program")?,
            search.need_field("service")?.text(),
        );
        let Some(program) = program_of(&name.text(), &service) else {
            let name = name.text();
            return Err(search.fault(format!(
                "karlin cannot read a search by the program '{name:.20}' and the service '{service:.20}'"
            )));
        };
        let mut queries = read_queries(search.need_field("queries")?, program)?;
        let (mut parameters, mut lower_case) = (Parameters::default(), Vec::new());
        for parameter in search
            .list("algorithm-options")
            .chain(search.list("program-options"))
        {
            let value = parameter.need_field("value")?;
            match &*parameter.need_field("name")?.text() {
                "LCaseMask" => lower_case.extend(masks::read(value.choice().1)?),
                name => parameters.add(name, text_of(value)?),
            }
        }
        if is_archived {
            // BLAST+ notes the first query's here, whether or not a flag fixed it.
            parameters.take("EffectiveSearchSpace");
        }
        let mut extras = HashMap::new();
        for parameter in search.list("format-options") {
            let name = parameter.need_field("name")?.text();
            if name == "Web_StepNumber" || name.starts_with(OWN_PREFIX) {
                let text = unescaped(&text_of(parameter.need_field("value")?)?);
                extras.insert(name.trim_start_matches(OWN_PREFIX).to_owned(), text);
            }
        }

        let own_task = |task: &&Task| extras.get("task").is_some_and(|name| name == task.name());
        let task = match program.tasks().iter().find(own_task) {
            Some(&task) => task,
            None if program != Program::Blastn => program.tasks()[0],
            None if parameters.is_set("MBTemplateLength") => Task::DcMegablast,
            None if service == "megablast" => Task::Megablast,
            None => Task::Blastn,
        };
        extras.remove("task");
        let mut flags = Vec::from_iter(
            (OWN_FLAGS.split_whitespace()).filter_map(|flag| Some((flag, extras.remove(flag)?))),
        );
        let mut subjects = Vec::new();
        let subject = search.need_field("subject")?;
        match subject.choice() {
            ("database", name) => flags.push(("db", name.text().into())),
            ("sequences", list) => {
                let read = |one| Bioseq::read(one, program.subject_molecule());
                subjects = list.items().map(read).collect::<Result<_>>()?;
            }
            _ => return Err(subject.fault("the subjects are neither a database nor sequences")),
        }
        if (queries.sequences().iter().chain(&subjects)).any(Bioseq::is_parsed)
            || matches!(queries, StrategyQueries::Ids(_))
        {
            flags.push(("parse_deflines", "true".into()));
        }
        if let (StrategyQueries::Sequences(queries), [_, ..]) = (&mut queries, &lower_case[..]) {
            add_lower_case(queries, &lower_case);
            flags.push(("lcase_masking", "true".into()));
        }
        let rounds = extras.remove("Web_StepNumber");
        let from_domains = service == "delta_blast";
        let in_rounds =
            program == Program::Blastp && (service == "psi" || from_domains || rounds.is_some());
        flags.extend(
            rounds
                .filter(|_| in_rounds)
                .map(|most| ("num_iterations", most)),
        );
        add_limits(&mut parameters, &mut flags);
        let (others, unknown) =
            parameters.into_flags(task, matches!(queries, StrategyQueries::Profile(_)));
        flags.extend(others);
        // Of a flag that is there twice, the first is karlin's own, and the more exact.
        flags.sort_by_key(|flag| flag.0);
        flags.dedup_by_key(|flag| flag.0);
        Ok(Self {
            task,
            in_rounds,
            from_domains,
            queries,
            subjects,
            subject_file: extras.remove("subject"),
            flags,
            unknown,
            has_own_names: extras.contains_key("own_names"),
        })
    }
}

fn program_of(name: &str, service: &str) -> Option<Program> {
    match (name, service) {
        (_, "plain" | "megablast" | "psi") => Program::named(name),
        ("blastp", "delta_blast") => Some(Program::Blastp),
        ("blastp", "rpsblast") => Some(Program::Rpsblast),
        ("tblastn" | "blastx", "rpsblast") => Some(Program::Rpstblastn),
        _ => None,
    }
}

fn read_queries(queries: Asn1Value, program: Program) -> Result<StrategyQueries> {
    let read = |entry: Asn1Value| match entry.choice() {
        ("seq", sequence) => Bioseq::read(sequence, program.query_molecule()),
        _ => Err(entry.fault("this query is not one sequence")),
    };
    let id = |location: Asn1Value| {
        let id = match location.choice() {
            ("whole", id) => id,
            (_, interval) => interval.need_field("id")?,
        };
        let first = SeqId::list_in(id).into_iter().next();
        first.ok_or_else(|| id.fault("this is not an id"))
    };
    Ok(match queries.choice() {
        ("bioseq-set", set) => {
            StrategyQueries::Sequences(set.list("seq-set").map(read).collect::<Result<_>>()?)
        }
        ("pssm", checkpoint) => {
            StrategyQueries::Profile(read(checkpoint.need_field("pssm")?.need_field("query")?)?)
        }
        ("seq-loc-list", list) => {
            StrategyQueries::Ids(list.items().map(id).collect::<Result<_>>()?)
        }
        _ => return Err(queries.fault("these are not queries")),
    })
}

/// karlin's own note of the lower case goes first, since two queries may have one id.
fn add_lower_case(queries: &mut [Bioseq], intervals: &[masks::Interval]) {
    if queries
        .iter()
        .any(|query| !query.record.lower_case.is_empty())
    {
        return;
    }
    let by_id = masks::by_id(intervals);
    for Bioseq { ids, record, .. } in queries {
        let own = ids.iter().filter_map(|id| by_id.get(id)).flatten();
        let spans = own.filter_map(|interval| interval.span(Frame::Plus, record.residues.len()));
        record.lower_case = merged(spans.map(|span| span.range()).collect());
    }
}

/// Adds the flags that say which parts of the queries and of the database are searched.
fn add_limits(parameters: &mut Parameters, flags: &mut Vec<Flag>) {
    let mut place = |name| Some(u64::from(parameters.take(name)?.parse::<u32>().ok()?) + 1);
    let (start, stop) = (place("RequiredStart").unwrap_or(1), place("RequiredEnd"));
    if start > 1 || stop > Some(1) {
        let stop = stop.unwrap_or(u32::MAX.into());
        flags.push(("query_loc", format!("{start}-{stop}")));
    }
    let is_hard = parameters
        .take("SubjectMaskingType")
        .is_some_and(|kind| kind == "2");
    let mask =
        ["DbFilteringAlgorithmKey", "DbFilteringAlgorithmId"].map(|name| parameters.take(name));
    if let Some(mask) = mask.into_iter().flatten().find(|mask| mask != "-1") {
        flags.push((
            if is_hard {
                "db_hard_mask"
            } else {
                "db_soft_mask"
            },
            mask,
        ));
    }
    let is_list = |flag: &Flag| flag.0.ends_with("list") || flag.0.ends_with("taxids");
    if flags.iter().any(is_list) {
        for name in ["GiList", "NegativeGiList", "TaxidList", "NegativeTaxidList"] {
            parameters.take(name);
        }
    } else if parameters.is_set("TaxidList") || parameters.is_set("NegativeTaxidList") {
        // BLAST+ has added the taxa below those that it was given.
        flags.push(("no_taxid_expansion", "true".into()));
    }
}
