//! Writes the PSSMs that `out_pssm` and `out_ascii_pssm` ask for.

use crate::output::{create, write_all};
use crate::settings::Settings;
use crate::watch::Watch;
use karlin_core::Result;
use karlin_search::{Plan, ProfileQuery};
use std::path::PathBuf;

pub(super) struct PssmFiles<'a> {
    settings: &'a Settings,
    plan: &'a Plan,
    /// The inputs and the other outputs.
    taken: Vec<PathBuf>,
    count: usize,
    latest: Option<ProfileQuery>,
}

impl<'a> PssmFiles<'a> {
    /// Checks beforehand that the files can be written, and that none of them is `taken`.
    pub fn new(settings: &'a Settings, plan: &'a Plan, taken: Vec<PathBuf>) -> Result<Self> {
        let mut others = taken.clone();
        for path in settings.out_pssm.iter().chain(&settings.out_ascii_pssm) {
            create(path, &others)?;
            others.push(path.clone());
        }
        Ok(Self {
            settings,
            plan,
            taken,
            count: 0,
            latest: None,
        })
    }

    pub fn add(&mut self, pssm: ProfileQuery) -> Result<()> {
        self.count += 1;
        if self.settings.save_each_pssm {
            return self.write(&pssm, &format!(".{}", self.count));
        }
        self.latest = Some(pssm);
        Ok(())
    }

    pub fn finish(self, queries: usize, watch: &Watch) -> Result<()> {
        if self.count == 0 && self.settings.rounds().keep_scores {
            watch.warn(
                "no PSSM was made, so none was written: that takes hits, and a second round or \
                 -save_pssm_after_last_round",
            );
        }
        let Some(pssm) = &self.latest else {
            return Ok(());
        };
        if queries > 1 {
            watch.warn(format_args!(
                "only the PSSM of '{:.40}' was written; -save_each_pssm keeps those of all queries",
                pssm.title
            ));
        }
        self.write(pssm, "")
    }

    fn write(&self, pssm: &ProfileQuery, ending: &str) -> Result<()> {
        let open = |path: &PathBuf| {
            let mut name = path.clone().into_os_string();
            // A device such as `/dev/null` takes every round under its own name.
            if !karlin_core::os::is_device(path) && !path.is_dir() {
                name.push(ending);
            }
            create(name.as_ref(), &self.taken)
        };
        if let Some(path) = &self.settings.out_pssm {
            write_all(open(path)?, &pssm.checkpoint(self.plan))?;
        }
        if let Some(path) = &self.settings.out_ascii_pssm {
            let from_round = match self.settings.rpsdb {
                Some(_) => !pssm.bases.is_empty(),
                None => self.count > 1 || self.settings.profile_file().is_none(),
            };
            write_all(open(path)?, &pssm.table(self.plan, from_round))?;
        }
        Ok(())
    }
}
