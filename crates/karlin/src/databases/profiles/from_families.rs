//! The part of a build that reads alignments and profile HMMs, of which one file may hold many.

use super::{BuildProfiles, READ_AT_ONCE, Scorer};
use crate::databases::Taxids;
use crate::databases::families::{Family, families_in};
use crate::watch::Watch;
use karlin_core::input::display_name;
use karlin_core::{Error, Result};
use karlin_db::{Builder, Defline, NewProfile, SeqId, TaxidMap};
use rayon::prelude::*;
use std::path::PathBuf;

impl BuildProfiles {
    /// Adds the families of `files`, in volumes of their own, and counts them.
    pub(super) fn add_families(
        &self,
        files: &[PathBuf],
        (scorer, taxid_map): (&Scorer, &TaxidMap),
        builder: &mut Builder,
        watch: &Watch,
    ) -> Result<u64> {
        let mut families = files.iter().flat_map(|path| {
            let own = families_in(path).unwrap_or_else(|fault| Box::new([Err(fault)].into_iter()));
            own.map(move |family| Ok((path, family?)))
        });
        let mut count = 0;
        loop {
            watch.progress().check()?;
            let some = families.by_ref().take(READ_AT_ONCE);
            let some: Vec<_> = some.collect::<Result<_>>()?;
            if some.is_empty() {
                return Ok(count as u64);
            }
            let profiles = some.par_iter().map(|(_, one)| self.profile_of(one, scorer));
            for ((path, family), profile) in some.iter().zip(profiles.collect::<Vec<_>>()) {
                if count % self.volume_size == 0 {
                    builder.end_volume()?;
                }
                let defline = self.defline_of(family, taxid_map);
                let added = profile.and_then(|profile| builder.add_profile(&profile, defline));
                added.map_err(|cause| {
                    let (file, name) = (display_name(path), &family.name);
                    Error::new(cause.kind, format!("{file}, family {name:.60}: {cause}"))
                })?;
                count += 1;
            }
        }
    }

    fn profile_of(&self, family: &Family, scorer: &Scorer) -> Result<NewProfile> {
        let (letters, frequencies) = family.frequencies(&scorer.maker)?;
        let scale = scorer.scheme.scale;
        let (scores, ungapped) = scorer.maker.scaled(&letters, &frequencies, scale)?;
        let k = scorer.statistics.profile_gumbel(&ungapped).k;
        if !NewProfile::SOUND_K.contains(&k) {
            return Err(Error::input("its scores have no sound statistics"));
        }
        Ok(NewProfile {
            letters,
            scores,
            frequencies,
            k,
            extra: Default::default(),
            threshold: ((self.threshold * f64::from(scale)) as i32).max(1),
        })
    }

    /// The name is the id, or else the first word of the title.
    fn defline_of(&self, Family { name, title, .. }: &Family, taxid_map: &TaxidMap) -> Defline {
        let (ids, title) = (
            vec![SeqId::Local(name.clone())],
            title.replace(char::is_control, " "),
        );
        let taxid = match &self.taxids {
            Some(Taxids::All(taxid)) => Some(*taxid),
            _ => taxid_map.taxid(&ids),
        };
        let mut defline = Defline::unparsed(format!("{name} {title}").trim_end(), 0);
        defline.taxid = taxid.unwrap_or(0);
        if self.index_ids {
            (defline.ids, defline.title) = (ids, title);
        }
        defline
    }
}
