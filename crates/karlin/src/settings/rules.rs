//! Which settings go together, and with which program, so that none is silently ignored.

use super::entry::{PSI, Scope, Setting, is_listed};
use super::table::{Settings, TABLE};
use crate::check::Given;
use karlin_core::{Error, Result};
use karlin_report::Format;
use karlin_search::{Program, Task};

const LISTS: &str = "gilist negative_gilist seqidlist negative_seqidlist taxids negative_taxids \
                     taxidlist negative_taxidlist";
const QUERIES: &str = "query in_hmm in_pssm in_msa";

/// No setting on the left may be given beside one on the right.
const CONFLICTS: &[(&str, &str)] = &[
    (QUERIES, QUERIES),
    (LISTS, LISTS),
    ("subject", LISTS),
    ("subject", "db no_taxid_expansion db_soft_mask db_hard_mask"),
    ("subject", "show_domain_hits"),
    ("db", "subject_loc"),
    ("db_soft_mask", "db_hard_mask"),
    ("matrix", "reward penalty"),
    ("miss_rate", "in_hmm word_size threshold frameshift"),
    ("max_target_seqs", "num_descriptions num_alignments"),
    ("range_culling", "long_query"),
    ("cut_ga", "evalue"),
    ("sensitive", "task in_hmm"),
    ("in_hmm", "import_search_strategy export_search_strategy"),
    ("phi_pattern", "in_hmm in_pssm in_msa miss_rate"),
    ("ignore_msa_master", "msa_master_idx"),
    ("shard", "outfmt html plot line_length sorthits sorthsps"),
    ("shard", "show_gis num_descriptions num_alignments"),
];

/// Each setting on the left needs one of those on the right.
const NEEDS: &[(&str, &str)] = &[
    ("template_type", "template_length"),
    ("template_length", "template_type"),
    ("msa_master_idx ignore_msa_master", "in_msa"),
    ("save_pssm_after_last_round", "out_pssm out_ascii_pssm"),
    ("save_each_pssm", "out_pssm out_ascii_pssm"),
];

/// The name of a program's command.
pub fn program_name(program: Program, in_rounds: bool) -> &'static str {
    match in_rounds {
        true => "psiblast",
        false => program.name(),
    }
}

impl Settings {
    pub(crate) fn given(&self) -> impl Iterator<Item = &'static Setting<Self>> {
        TABLE.iter().filter(|setting| (setting.is_given)(self))
    }

    /// Refuses settings that contradict each other, or lack their partner.
    pub fn check(&self) -> Result<()> {
        let given = Given(self.given().map(|setting| setting.name).collect());
        (CONFLICTS.iter()).try_for_each(|(these, others)| given.exclude(these, others))?;
        (NEEDS.iter()).try_for_each(|(these, others)| given.require(these, others))?;
        if self.flank.is_some() && !matches!(self.outfmt, Some(Format::Fasta(_))) {
            return Err(Error::input("-flank needs -outfmt fasta"));
        }
        if self.features_on.is_some() && !matches!(self.outfmt, Some(Format::Features(_))) {
            return Err(Error::input("-features_on needs -outfmt gff or bed"));
        }
        if self.html && self.outfmt.as_ref().is_some_and(Format::is_named) {
            return Err(Error::input(
                "-html cannot be used with this -outfmt: leave one of them out",
            ));
        }
        let mut of_lca = ["taxonomy", "lca_majority", "kraken_report"].into_iter();
        if let Some(name) = of_lca.find(|name| given.0.contains(name) && !self.is_lca()) {
            return Err(Error::input(format!("-{name} needs -outfmt lca")));
        }
        Ok(())
    }

    /// Whether a setting of this name applies to the program, and is neither given nor contradicted.
    pub(crate) fn has_room_for(&self, name: &str, program: Program, in_rounds: bool) -> bool {
        let clashes = |other: &str| {
            let mut pairs = CONFLICTS
                .iter()
                .flat_map(|&(these, others)| [(these, others), (others, these)]);
            other == name
                || pairs.any(|(these, others)| is_listed(these, name) && is_listed(others, other))
        };
        TABLE
            .iter()
            .any(|one| one.name == name && one.applies_to(program, in_rounds))
            && !self.given().any(|given| clashes(given.name))
    }

    /// Refuses the settings that a call of these scopes does not take.
    pub(crate) fn check_scope(&self, scopes: &[Scope]) -> Result<()> {
        let is_foreign =
            |one: &&Setting<_>| one.scope != Scope::Reading && !scopes.contains(&one.scope);
        let Some(setting) = self.given().find(is_foreign) else {
            return Ok(());
        };
        let place = match setting.scope {
            Scope::Opening => "is given when the database is opened",
            Scope::Hits => "is given to each search, not when the database is opened",
            _ => "is for the command line, or for a Request in Rust",
        };
        Err(Error::input(format!("-{} {place}", setting.name)))
    }

    /// Refuses the settings of other programs.
    pub(crate) fn check_program(&self, program: Program, in_rounds: bool) -> Result<()> {
        let from_domains = in_rounds && self.ask_for_domains();
        let is_foreign = |one: &&Setting<_>| {
            one.name != "task"
                && !(one.applies_to(program, in_rounds) && one.suits_start(from_domains))
        };
        self.given().find(is_foreign).map_or(Ok(()), |setting| {
            let (setting, program) = (setting.name, self.command_name(program, in_rounds));
            Err(Error::input(format!(
                "-{setting} does not apply to {program}, which is the program for this search"
            )))
        })
    }

    /// As [`program_name`], which knows nothing of `deltablast`.
    pub(crate) fn command_name(&self, program: Program, in_rounds: bool) -> &'static str {
        match in_rounds && self.ask_for_domains() {
            true => "deltablast",
            false => program_name(program, in_rounds),
        }
    }

    /// Whether these settings make the rounds those of `deltablast`.
    pub(crate) fn ask_for_domains(&self) -> bool {
        self.given().any(Setting::is_of_domains)
    }

    /// Whether these settings make a search of proteins with proteins into `psiblast`.
    pub(crate) fn ask_for_rounds(&self) -> bool {
        self.profile_file().is_some() || self.need_psiblast()
    }

    /// Whether a setting is given that no other program takes.
    pub(crate) fn need_psiblast(&self) -> bool {
        self.given().any(|setting| setting.programs == PSI)
    }

    /// The name of a setting that only a built database can serve, if one is given.
    pub(crate) fn needing_database(&self) -> Option<&'static str> {
        let is_mask = |name| matches!(name, "db_soft_mask" | "db_hard_mask");
        let needs = |one: &&Setting<_>| one.scope == Scope::Opening || is_mask(one.name);
        self.given().find(needs).map(|setting| setting.name)
    }

    /// The task that `task` names, among those of `program` if that is given.
    pub(crate) fn named_task(&self) -> Result<Option<Task>> {
        let is_allowed = |one: &Program| self.program.is_none_or(|program| program == *one);
        let programs = Program::ALL.into_iter().filter(is_allowed);
        let mut tasks = programs.flat_map(|program| program.tasks().iter().copied());
        let Some(name) = &self.task else {
            return Ok(None);
        };
        let names = Vec::from_iter(tasks.clone().map(Task::name)).join(", ");
        let unknown = Error::input(format!("-task '{name}' is not one of: {names}"));
        let found = tasks.find(|task| task.name() == name);
        found.map(Some).ok_or(unknown)
    }
}
