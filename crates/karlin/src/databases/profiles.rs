//! Builds a database of profiles from PSSMs, as `psiblast -out_pssm` and NCBI's CDD give them, and
//! from alignments and profile HMMs.

mod from_families;

use super::build::{Built, Taxids};
use super::families::{holds_families, starts_families};
use super::profile_types::ProfileType;
use crate::watch::Watch;
use karlin_core::input::{Lines, display_name};
use karlin_core::scoring::{GapCosts, Matrix};
use karlin_core::{Error, Molecule, Result};
use karlin_db::{BuildOptions, Builder, Defline, NewProfile, ProfileScheme, SeqId, TaxidMap};
use karlin_search::Scoremat;
use karlin_stats::pssm::PssmMaker;
use karlin_stats::{Scheme, default_gaps};
use rayon::prelude::*;
use std::path::{Path, PathBuf};

/// This many files are parsed side by side.
const READ_AT_ONCE: usize = 64;

/// A database for `rpsblast` to build. An older one of its name stays whole until it is complete.
///
/// The matrix, the gap costs, the scale and the threshold apply where a file does not state its own.
#[derive(Clone, Debug)]
pub struct BuildProfiles {
    /// Files of one PSSM each, in ASN.1 text, and files of alignments or profile HMMs.
    pub files: Vec<PathBuf>,
    /// The file that listed them, if any, which the database must not replace either.
    pub list: Option<PathBuf>,
    /// The database's name, with its folder.
    pub out: PathBuf,
    pub dbtype: ProfileType,
    /// By default, the name.
    pub title: Option<String>,
    /// The least score of a word hit, in the units of the matrix.
    pub threshold: f64,
    /// Take `threshold` even for files that state their own.
    pub force_threshold: bool,
    /// By default BLOSUM62, with that matrix's usual gap costs.
    pub matrix: Option<String>,
    pub gap_open: Option<i32>,
    pub gap_extend: Option<i32>,
    /// For files without scores: how many stored points make one of the matrix. By default 100.
    pub scale: Option<i32>,
    /// Keep the ids of the profiles, which must then differ. Otherwise their titles name them.
    pub index_ids: bool,
    pub taxids: Option<Taxids>,
    /// The version of the format: 4 or 5.
    pub version: u32,
    /// The most profiles in a volume.
    pub volume_size: usize,
}

/// The words of a list of files. A file of alignments or profile HMMs stands for itself.
pub fn listed_files(list: &Path) -> Result<Vec<PathBuf>> {
    if holds_families(list) {
        return Ok(vec![list.into()]);
    }
    let mut files = Vec::new();
    for line in Lines::open(list)? {
        let text = line?.text;
        if files.is_empty() && text.starts_with("PssmWithParameters") {
            let name = display_name(list);
            return Err(Error::input(format!(
                "{name} is a PSSM: give a file that lists the names of such files"
            )));
        }
        if files.is_empty() && starts_families(text.trim()) {
            let name = display_name(list);
            return Err(Error::input(format!(
                "{name} holds alignments or HMMs, and is a pipe: give them as a file"
            )));
        }
        // Spaces separate names, unless they are part of a path that exists.
        match Path::new(text.trim()).is_file() {
            true => files.push(text.trim().into()),
            false => files.extend(text.split_whitespace().map(PathBuf::from)),
        }
    }
    Ok(files)
}

/// Turns frequencies into scores.
struct Scorer {
    scheme: ProfileScheme,
    statistics: Scheme,
    maker: PssmMaker,
    /// Whether the database stores frequencies. As in BLAST+, it does if its first file has them.
    has_frequencies: bool,
}

impl Scorer {
    fn new(scheme: ProfileScheme) -> Result<Self, String> {
        let matrix = Matrix::builtin(&scheme.matrix).expect("the scheme was checked");
        let statistics = Scheme::tabulated(Molecule::Protein, &matrix, Some(scheme.gaps));
        let statistics = (statistics.map_err(|cause| cause.message)?)
            .ok_or_else(|| format!("BLAST+ has no statistics for {scheme}"))?;
        Ok(Self {
            maker: PssmMaker::new(&matrix, &statistics),
            scheme,
            statistics,
            has_frequencies: true,
        })
    }
}

impl BuildProfiles {
    /// A build with `makeprofiledb`'s defaults.
    pub fn new(files: Vec<PathBuf>, out: impl Into<PathBuf>) -> Self {
        Self {
            files,
            list: None,
            out: out.into(),
            dbtype: ProfileType::Rps,
            title: None,
            threshold: 9.82,
            force_threshold: false,
            matrix: None,
            gap_open: None,
            gap_extend: None,
            scale: None,
            index_ids: true,
            taxids: None,
            version: 5,
            volume_size: 2500,
        }
    }

    /// The files that it reads, which no output may replace.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let mut files = [&self.files[..], self.list.as_slice()].concat();
        if let Some(Taxids::Map(path)) = &self.taxids {
            files.push(path.clone());
        }
        files
    }

    fn check(&self) -> Result<()> {
        Err(Error::input(match &self.taxids {
            _ if self.files.is_empty() => match &self.list {
                Some(list) => format!("{} lists no files", display_name(list)),
                None => "there are no PSSMs to build from".into(),
            },
            _ if !matches!(self.version, 4 | 5) => "-blastdb_version must be 4 or 5".into(),
            _ if self.volume_size == 0 => "-max_smp_vol must be 1 or more".into(),
            _ if !(self.threshold > 0.0 && self.threshold.is_finite()) => {
                "-threshold must be above 0".into()
            }
            Some(Taxids::All(taxid)) if *taxid > i32::MAX as u32 => {
                format!("-taxid {taxid} is too large")
            }
            _ => return Ok(()),
        }))
    }

    /// The work runs on the current rayon pool.
    pub fn run(&self, watch: &Watch) -> Result<Built> {
        self.check()?;
        let (files, excluded) = self.dbtype.select(&self.files)?;
        if let ([], [first, ..]) = (&files[..], &excluded[..]) {
            return Err(Error::input(format!(
                "no PSSM is left to build from; {first}"
            )));
        }
        let selected = Self {
            files,
            ..self.clone()
        };
        let built = selected.build(&self.inputs(), watch)?;
        Ok(Built { excluded, ..built })
    }

    fn build(&self, inputs: &[PathBuf], watch: &Watch) -> Result<Built> {
        let taxid_map = match &self.taxids {
            Some(Taxids::Map(path)) => TaxidMap::read(path)?,
            _ => TaxidMap::default(),
        };
        let (families, files): (Vec<_>, _) =
            (self.files.par_iter().cloned()).partition(|path| holds_families(path));
        let pssms = Self {
            files,
            ..self.clone()
        };
        let scorer = pssms.scorer(watch)?;
        let title = self
            .title
            .clone()
            .unwrap_or_else(|| self.out.display().to_string());
        let options = BuildOptions {
            version: self.version,
            index_ids: self.index_ids,
            profiles: Some(scorer.scheme.clone()),
            ..BuildOptions::new(Molecule::Protein, &title)
        };
        let mut builder = Builder::new(&self.out, options)?;
        let replaced = builder.replaces();
        watch.begin("reading", || None);
        for volume in pssms.volumes() {
            builder.end_volume()?;
            for files in volume.chunks(READ_AT_ONCE) {
                watch.progress().check()?;
                let read = |path: &PathBuf| pssms.read(path, &scorer, &taxid_map);
                for (path, read) in files
                    .iter()
                    .zip(files.par_iter().map(read).collect::<Vec<_>>())
                {
                    let (profile, defline) = read?;
                    let named = |cause: Error| {
                        Error::new(cause.kind, format!("{}: {cause}", display_name(path)))
                    };
                    builder.add_profile(&profile, defline).map_err(named)?;
                }
            }
        }
        let added = self.add_families(&families, (&scorer, &taxid_map), &mut builder, watch)?;
        builder.finish(inputs)?;
        Ok(Built {
            title,
            sequences: pssms.files.len() as u64 + added,
            replaced,
            ..Built::default()
        })
    }

    /// The files of each volume. They are shared out evenly, and as BLAST+ does it.
    fn volumes(&self) -> impl Iterator<Item = &[PathBuf]> {
        let (mut left, count) = (&self.files[..], self.files.len() / self.volume_size + 1);
        let (size, spare) = (left.len() / count, left.len() % count);
        (0..count).filter_map(move |volume| {
            left.split_off(..size + usize::from((1..=spare).contains(&volume)))
        })
    }

    /// What a file states, with `usual` for the rest.
    fn scheme_of(file: &Scoremat, usual: &ProfileScheme) -> Result<ProfileScheme> {
        let matrix = file.parameters.and_then(|part| part.get("matrixName"));
        let cost =
            |name, usual| Scoremat::integer(file.parameters, name).map(|own| own.unwrap_or(usual));
        Ok(ProfileScheme {
            matrix: matrix.map_or_else(|| usual.matrix.clone(), |name| name.text().to_uppercase()),
            gaps: GapCosts {
                open: cost("gapOpen", usual.gaps.open)?,
                extend: cost("gapExtend", usual.gaps.extend)?,
            },
            scale: file.final_data.map_or(Ok(usual.scale), |_| file.scale())?,
        })
    }

    /// The first file sets the scheme of the database.
    fn scorer(&self, watch: &Watch) -> Result<Scorer> {
        let asked = |matrix: String| {
            let gaps = default_gaps(&matrix).unwrap_or(GapCosts {
                open: 11,
                extend: 1,
            });
            ProfileScheme {
                gaps: GapCosts {
                    open: self.gap_open.unwrap_or(gaps.open),
                    extend: self.gap_extend.unwrap_or(gaps.extend),
                },
                scale: self.scale.unwrap_or(100),
                matrix,
            }
        };
        let given = asked(self.matrix.as_deref().unwrap_or("BLOSUM62").to_uppercase());
        given.check().map_err(Error::input)?;
        let Some(path) = self.files.first() else {
            return Scorer::new(given).map_err(Error::input);
        };
        let text = Scoremat::open(path)?;
        let first = Scoremat::new(&text)?;
        // The usual gap costs are those of the matrix that the file names.
        let scheme = Self::scheme_of(&first, &asked(Self::scheme_of(&first, &given)?.matrix))?;
        let fault = |cause: String| Error::input(format!("{}: {cause}", text.name));
        scheme.check().map_err(fault)?;
        for (flag, is_overruled) in [
            (
                "matrix",
                self.matrix.is_some() && given.matrix != scheme.matrix,
            ),
            (
                "gapopen",
                self.gap_open.is_some_and(|cost| cost != scheme.gaps.open),
            ),
            (
                "gapextend",
                self.gap_extend
                    .is_some_and(|cost| cost != scheme.gaps.extend),
            ),
            (
                "scale",
                self.scale.is_some_and(|scale| scale != scheme.scale),
            ),
        ] {
            if is_overruled {
                watch.warn(format!(
                    "-{flag} is not used, since {} has {scheme}",
                    text.name
                ));
            }
        }
        Ok(Scorer {
            has_frequencies: self.dbtype != ProfileType::Rps || first.frequencies()?.is_some(),
            ..Scorer::new(scheme).map_err(fault)?
        })
    }

    fn read(
        &self,
        path: &Path,
        scorer: &Scorer,
        taxid_map: &TaxidMap,
    ) -> Result<(NewProfile, Defline)> {
        let text = Scoremat::open(path)?;
        let (file, usual) = (Scoremat::new(&text)?, &scorer.scheme);
        let fault = |cause: String| Error::input(format!("{}: {cause}", text.name));
        let own = Self::scheme_of(&file, usual)?;
        if own != *usual {
            let first = display_name(&self.files[0]);
            return Err(fault(format!("it has {own}, but {first} has {usual}")));
        }
        let frequencies = file.frequencies()?;
        let scores = file.scores()?;
        if frequencies.is_none() && (scorer.has_frequencies || scores.is_none()) {
            return Err(fault(match scores {
                Some(_) if self.dbtype == ProfileType::Rps => "the field freqRatios is missing; list this file first, for a database without frequencies".into(),
                _ => "the field freqRatios is missing".into(),
            }));
        }
        let mut frequencies = frequencies.unwrap_or_default();
        let (scores, k) = match scores {
            Some(scores) => (
                scores,
                Scoremat::real(file.final_data, "kappa")?.unwrap_or(0.0),
            ),
            None => {
                let made = scorer
                    .maker
                    .scaled(&file.letters, &frequencies, usual.scale);
                let (scores, ungapped) = made.map_err(|cause| fault(cause.to_string()))?;
                (scores, scorer.statistics.profile_gumbel(&ungapped).k)
            }
        };
        if !NewProfile::SOUND_K.contains(&k) {
            return Err(fault("its kappa is missing or out of range".into()));
        }
        let stated = Scoremat::real(file.final_data, "wordScoreThreshold")?;
        let threshold = stated
            .filter(|_| !self.force_threshold)
            .unwrap_or(self.threshold);
        let defline = self.defline(&file, taxid_map)?;
        frequencies.retain(|_| scorer.has_frequencies);
        let profile = NewProfile {
            extra: self.dbtype.extra(&file)?,
            letters: file.letters,
            scores,
            frequencies,
            k,
            threshold: ((threshold * f64::from(usual.scale)) as i32).max(1),
        };
        Ok((profile, defline))
    }

    fn defline(&self, file: &Scoremat, taxid_map: &TaxidMap) -> Result<Defline> {
        let ids = file.query.get("id").map(SeqId::list_in).unwrap_or_default();
        let title = file
            .query
            .get("title")
            .map(|title| title.text())
            .unwrap_or_default();
        let taxid = match &self.taxids {
            Some(Taxids::All(taxid)) => Some(*taxid),
            Some(Taxids::Map(_)) => taxid_map.taxid(&ids),
            None => {
                let taxon = file
                    .query
                    .get("org")
                    .and_then(|organism| organism.get("db"));
                Scoremat::integer(taxon, "id")?.and_then(|taxid| taxid.try_into().ok())
            }
        };
        let mut defline = Defline::unparsed(&title, 0);
        defline.taxid = taxid.unwrap_or(0);
        if self.index_ids && !ids.is_empty() {
            defline.ids = ids;
        }
        Ok(defline)
    }
}
