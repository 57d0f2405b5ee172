//! The flags of searches with position-specific scores.

use super::values;
use crate::Call;
use karlin::output::write_all;
use karlin_core::input::{display_name, read_alignments};
use karlin_core::output::Output;
use karlin_core::{Error, Result};
use karlin_search::{Plan, ProfileQuery, Rounds};
use karlin_stats::pssm::Recipe;
use std::path::{Path, PathBuf};

#[derive(clap::Args, Clone, Debug)]
#[command(
    rename_all = "snake_case",
    next_help_heading = "Position-specific scores"
)]
#[command(group(clap::ArgGroup::new("saved").multiple(true)))]
pub struct Profiles {
    /// Start from this checkpoint, as -out_pssm writes it, in place of a query
    #[arg(long, value_name = "FILE", conflicts_with_all = ["query", "in_hmm", "in_msa"])]
    in_pssm: Option<PathBuf>,
    /// Start from this alignment: aligned FASTA, Clustal or Stockholm
    #[arg(long, value_name = "FILE", conflicts_with = "query")]
    in_msa: Option<PathBuf>,
    /// The row of the alignment that is the query. Default: 1
    #[arg(long, value_name = "N", value_parser = values::positive, requires = "in_msa")]
    msa_master_idx: Option<usize>,
    /// Make the scores without the query's row
    #[arg(long, requires = "in_msa", conflicts_with = "msa_master_idx")]
    ignore_msa_master: bool,
    /// The most rounds; 0 goes on until no new subject is included. Default: 1
    #[arg(long, value_name = "N", value_parser = values::count)]
    num_iterations: Option<usize>,
    /// Alignments with a lower E-value go into the next round's scores. Default: 0.002
    #[arg(long, value_name = "X", value_parser = values::above_zero)]
    inclusion_ethresh: Option<f64>,
    /// The weight of the pseudocounts. Default: 0, for a weight that suits each position
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..1_000_000))]
    pseudocount: Option<u32>,
    /// Write the scores that the last round searched with, as a checkpoint
    #[arg(long, value_name = "FILE", group = "saved")]
    out_pssm: Option<PathBuf>,
    /// Write them as a table
    #[arg(long, value_name = "FILE", group = "saved")]
    out_ascii_pssm: Option<PathBuf>,
    /// Write the scores that are made from the last round's hits instead
    #[arg(long, requires = "saved")]
    save_pssm_after_last_round: bool,
    /// Write the scores of every round, to FILE.1, FILE.2 and so on
    #[arg(long, requires = "saved")]
    save_each_pssm: bool,
}

impl Profiles {
    /// Whether this is a flag of `psiblast` alone.
    pub fn is_for_rounds(flag: &str) -> bool {
        let flags = <Self as clap::Args>::augment_args(clap::Command::new(""));
        flag != "in_pssm" && flags.get_arguments().any(|own| own.get_id() == flag)
    }

    /// The file that stands in for the query, if any.
    pub fn source(&self) -> Option<&PathBuf> {
        self.in_pssm.as_ref().or(self.in_msa.as_ref())
    }

    pub fn rounds(&self) -> Rounds {
        Rounds {
            most: self.num_iterations.unwrap_or(1),
            inclusion: self.inclusion_ethresh.unwrap_or(0.002),
            recipe: Recipe {
                pseudocount: self.pseudocount.filter(|&count| count > 0).map(f64::from),
                ignore_query: self.ignore_msa_master,
            },
            keep_scores: self.out_pssm.is_some() || self.out_ascii_pssm.is_some(),
            keep_last_scores: self.save_pssm_after_last_round,
        }
    }

    pub fn read(&self, path: &Path, plan: &Plan) -> Result<ProfileQuery> {
        if self.in_pssm.is_some() {
            return ProfileQuery::read_checkpoint(path, plan);
        }
        let fault = |cause: &str| Error::input(format!("-in_msa: {} {cause}", display_name(path)));
        let alignments = read_alignments(path)?;
        let [rows] = &alignments[..] else {
            return Err(fault("holds more than one alignment"));
        };
        if karlin_core::input::aligned_molecule(rows) == karlin_core::Molecule::Dna {
            return Err(fault("looks like DNA or RNA, and psiblast needs proteins"));
        }
        ProfileQuery::from_alignment(
            plan,
            rows,
            self.msa_master_idx.unwrap_or(1) - 1,
            self.rounds().recipe,
        )
    }

    /// Checks beforehand that the files can be written, and none of them is one of `others`.
    pub fn saver<'a>(&'a self, plan: &'a Plan, others: Vec<PathBuf>) -> Result<Saver<'a>> {
        let paths: Vec<_> = self.out_pssm.iter().chain(&self.out_ascii_pssm).collect();
        for (index, path) in paths.iter().enumerate() {
            let taken = others.iter().chain(paths[..index].iter().copied());
            Output::create(path, &taken.map(PathBuf::as_path).collect::<Vec<_>>())?;
        }
        Ok(Saver {
            flags: self,
            plan,
            others,
            count: 0,
            latest: None,
        })
    }
}

/// Writes `-out_pssm` and `-out_ascii_pssm`.
pub struct Saver<'a> {
    flags: &'a Profiles,
    plan: &'a Plan,
    others: Vec<PathBuf>,
    count: usize,
    latest: Option<ProfileQuery>,
}

impl Saver<'_> {
    fn create(&self, path: &Path) -> Result<Output> {
        Output::create(
            path,
            &self.others.iter().map(PathBuf::as_path).collect::<Vec<_>>(),
        )
    }

    fn write(&self, scores: &ProfileQuery, ending: &str) -> Result<()> {
        let create = |path: &PathBuf| {
            let mut name = path.clone().into_os_string();
            if path.is_file() || !path.exists() {
                name.push(ending);
            }
            self.create(name.as_ref())
        };
        if let Some(path) = &self.flags.out_pssm {
            write_all(create(path)?, &scores.checkpoint(self.plan))?;
        }
        if let Some(path) = &self.flags.out_ascii_pssm {
            let from_round = self.count > 1 || self.flags.source().is_none();
            write_all(create(path)?, &scores.table(self.plan, from_round))?;
        }
        Ok(())
    }

    pub fn add(&mut self, scores: ProfileQuery) -> Result<()> {
        self.count += 1;
        if self.flags.save_each_pssm {
            return self.write(&scores, &format!(".{}", self.count));
        }
        self.latest = Some(scores);
        Ok(())
    }

    pub fn finish(self, queries: usize, call: &Call) -> Result<()> {
        if self.count == 0 && self.flags.rounds().keep_scores {
            call.warn("no PSSM was made, so none was written: that takes hits, and a second round or -save_pssm_after_last_round");
        }
        let Some(scores) = &self.latest else {
            return Ok(());
        };
        if queries > 1 {
            call.warn(format_args!(
                "only the PSSM of '{:.40}' was written; -save_each_pssm keeps those of all queries",
                scores.title
            ));
        }
        self.write(scores, "")
    }
}
