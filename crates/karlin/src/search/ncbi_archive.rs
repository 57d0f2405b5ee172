//! Writes a report of NCBI's archive. The search's flags and its database are set up again, and the
//! stored results then take the way of live ones.

use super::database::{Database, Found};
use crate::settings::Settings;
use crate::watch::Watch;
use karlin_core::input::display_name;
use karlin_core::{Error, Result};
use karlin_report::{ArchivedSearch, LiveReport, NcbiArchive, Origin, Strategy};
use karlin_search::{Options, Plan, QueryResult, QueryStatistics, Round};
use std::path::Path;

/// These differ between the archives of one search.
const VARYING: [&str; 5] = [
    "num_iterations",
    "comp_based_stats",
    "lcase_masking",
    "query_loc",
    "parse_deflines",
];

pub(super) fn reformat(path: &Path, mut archive: NcbiArchive, settings: &Settings) -> Result<()> {
    let named = |cause: Error| Error::input(format!("{}: {cause}", display_name(path)));
    let Some(mut current) = archive.next_search()? else {
        return Ok(());
    };
    let strategy = &current.strategy;
    let mut searched = Settings {
        parse_deflines: settings.parse_deflines,
        ..Settings::default()
    };
    // The files of lists and of repeats may be gone, and the archive has what came of them.
    let is_spent = |flag: &str| {
        ["list", "taxid", "window_masker"]
            .iter()
            .any(|part| flag.contains(part))
    };
    searched
        .adopt(strategy, |flag| !is_spent(flag))
        .map_err(named)?;
    if strategy.from_domains {
        searched.start_from_domains();
    }
    let molecule = strategy.task.program().subject_molecule();
    let database = match &searched.db {
        Some(names) => Found::Databases(names.clone(), molecule).open(
            molecule,
            &searched,
            &Watch::default(),
        )?,
        None => Database::of_strategy(strategy, path, searched.parse_deflines)?,
    };
    let mut options = searched
        .apply(Options::for_task(strategy.task))
        .map_err(named)?;
    options.max_subjects = searched.layout(options.max_subjects).subjects();
    database.choose_masks(&searched, &mut options)?;
    if options.program().searches_profiles() {
        options.set_profile_scheme(database.sequences.profiles()?.scheme());
    }
    let plan = Plan::new(options).map_err(named)?;

    let (sequences, inclusion) = (&*database.sequences, searched.rounds().inclusion);
    let mut origin = Origin::new(&plan, database.name.clone(), sequences)?;
    origin.parse_deflines = searched.parse_deflines;
    origin.has_own_names = strategy.has_own_names;
    origin.in_rounds = strategy.in_rounds;
    origin.inclusion = strategy.in_rounds.then_some(inclusion);
    // The first of several rounds has a number in its archive, and a single round has none.
    searched.num_iterations = searched.num_iterations.and(Some(0));
    origin.domains = searched.domain_origin();
    origin.is_narrowed = current.is_narrowed();
    origin.files = database.parts.clone();
    let (format, layout) = (
        settings.format(),
        settings.layout(plan.options().max_subjects),
    );
    let inputs = [&database.files[..], &[path.into()]].concat();
    let mut report = LiveReport::create(format, layout, origin, sequences, settings.out(), inputs)?;

    let mut rounds = Rounds {
        inclusion,
        ..Rounds::default()
    };
    loop {
        let mut results = current.results(plan.options(), sequences)?;
        add_statistics(&plan, sequences, &mut results)?;
        let next = archive.next_search()?;
        if current.strategy.in_rounds {
            (results.iter_mut()).for_each(|result| rounds.number(result, &current, next.as_ref()));
        }
        results
            .into_iter()
            .try_for_each(|result| report.add_archived(&current, result))?;
        match next {
            Some(next) if is_same_search(&current.strategy, &next.strategy) => current = next,
            Some(_) => {
                return Err(named(Error::input(
                    "it joins different searches; format them one by one",
                )));
            }
            None => return report.finish(),
        }
    }
}

fn is_same_search(one: &Strategy, other: &Strategy) -> bool {
    let [own, others] = [one, other].map(|strategy| {
        let flags = strategy
            .flags
            .iter()
            .filter(|flag| !VARYING.contains(&flag.0));
        (
            strategy.task,
            strategy.in_rounds,
            &strategy.subjects,
            Vec::from_iter(flags),
        )
    });
    own == others
}

/// An archive has the statistics of its first query alone. The others get their own, if working
/// out the first's gives those of the archive, and so the database and the scores are the same.
fn add_statistics(
    plan: &Plan,
    database: &karlin_db::Database,
    results: &mut [QueryResult],
) -> Result<()> {
    if results.len() < 2 {
        return Ok(());
    }
    let query = |result: &QueryResult| {
        let mut query = result.query.clone();
        if !plan.options().program().translates_query() {
            query.lower_case =
                karlin_core::mask::merged(result.masks.iter().map(|mask| mask.range()).collect());
        }
        query
    };
    let all =
        karlin_search::Search::new(plan, database)?.statistics(results.iter().map(query).collect());
    let size = |statistics: &QueryStatistics| statistics.search_space;
    if size(&all[0]) == size(&results[0].statistics) {
        for (result, statistics) in results.iter_mut().zip(all).skip(1) {
            result.statistics = statistics;
        }
    }
    Ok(())
}

/// Works out how each round of `psiblast` stands to the one before, which an archive does not say.
#[derive(Default)]
struct Rounds {
    inclusion: f64,
    queries: usize,
    included: Vec<u32>,
}

impl Rounds {
    fn number(
        &mut self,
        result: &mut QueryResult,
        own: &ArchivedSearch,
        next: Option<&ArchivedSearch>,
    ) {
        let number_of = |search: &ArchivedSearch| {
            let flag = search
                .strategy
                .flags
                .iter()
                .find(|flag| flag.0 == "num_iterations");
            flag.and_then(|flag| flag.1.parse().ok()).unwrap_or(1_usize)
        };
        let number = number_of(own);
        if number <= 1 || self.queries == 0 {
            self.queries += 1;
            self.included.clear();
        }
        let hits = result.hits.iter();
        let included = hits.filter(|hit| hit.hsps.iter().any(|hsp| hsp.evalue < self.inclusion));
        let mut included = Vec::from_iter(included.map(|hit| hit.oid));
        included.sort_unstable();
        let has_next = next.is_some_and(|next| number_of(next) > number);
        let is_old = |oid: &u32| self.included.binary_search(oid).is_ok();
        result.round = Some(Round {
            query: self.queries,
            number,
            converged: number > 1
                && !has_next
                && !result.hits.is_empty()
                && included.iter().all(is_old),
            included_before: std::mem::replace(&mut self.included, included),
            has_next,
        });
    }
}
