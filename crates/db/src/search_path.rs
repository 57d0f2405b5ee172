//! The folders in which databases, lists and taxonomy files are looked for.

use karlin_core::os::{LIST_SEPARATOR, is_device};
use karlin_core::{Error, Result};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fmt, fs};

const USUAL_SETTINGS: &str = if cfg!(windows) { "ncbi.ini" } else { ".ncbirc" };

/// The current folder, then those in `BLASTDB`, then those in the `BLASTDB` line of `.ncbirc`.
#[derive(Clone, Debug, Default)]
pub struct SearchPath {
    pub from_variable: Vec<PathBuf>,
    pub from_settings: Vec<PathBuf>,
}

impl SearchPath {
    pub fn from_environment() -> Self {
        let folders = |list: &std::ffi::OsStr| {
            let filled = |folder: &PathBuf| !folder.as_os_str().is_empty();
            env::split_paths(list).filter(filled).collect()
        };
        Self {
            from_variable: folders(&env::var_os("BLASTDB").unwrap_or_default()),
            from_settings: folders(blast_setting("BLASTDB").unwrap_or_default().as_ref()),
        }
    }

    /// The places where `name` may be, in order.
    pub fn candidates(&self, name: &Path) -> impl Iterator<Item = PathBuf> {
        let folders = self.from_variable.iter().chain(&self.from_settings);
        let elsewhere = folders
            .filter(|_| name.is_relative())
            .map(move |folder| folder.join(name));
        [name.to_owned()].into_iter().chain(elsewhere)
    }

    pub fn find_file(&self, name: impl AsRef<Path>) -> Option<PathBuf> {
        self.candidates(name.as_ref())
            .find(|path| is_device(path) || path.exists())
    }
}

/// As BLAST+ writes it, with a separator after each folder.
impl fmt::Display for SearchPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let current = env::current_dir().unwrap_or_default();
        write!(out, "{}{LIST_SEPARATOR}", current.display())?;
        if self.from_variable.is_empty() {
            write!(out, "{LIST_SEPARATOR}")?;
        }
        let mut folders = self.from_variable.iter().chain(&self.from_settings);
        folders.try_for_each(|folder| write!(out, "{}{LIST_SEPARATOR}", folder.display()))
    }
}

static SETTINGS_FILE: OnceLock<String> = OnceLock::new();

/// Makes this file's settings go before those of `.ncbirc`, for the rest of the process.
pub fn use_settings_file(path: &Path) -> Result<()> {
    let unread = |cause| {
        Error::input(format!(
            "cannot read the settings in {}: {cause}",
            path.display()
        ))
    };
    let bytes = fs::read(path).map_err(unread)?;
    SETTINGS_FILE.get_or_init(|| String::from_utf8_lossy(&bytes).into());
    Ok(())
}

/// The same for the first file of settings that is named after a program, as `blastn.ini` is.
pub fn use_settings_of(program: &str) -> Result<()> {
    let name = format!("{program}.ini");
    let mut places = settings_folders()
        .into_iter()
        .map(|folder| folder.join(&name));
    places
        .find(|path| path.is_file())
        .map_or(Ok(()), |path| use_settings_file(&path))
}

/// A value of the `[BLAST]` section of NCBI's settings: from the variable
/// `NCBI_CONFIG__BLAST__KEY`, the file that `NCBI_CONFIG_OVERRIDES` names, or the first `.ncbirc`.
pub fn blast_setting(key: &str) -> Option<String> {
    let in_first = |name: &Path| {
        let bytes = settings_folders()
            .into_iter()
            .find_map(|folder| fs::read(folder.join(name)).ok())?;
        setting_in(&String::from_utf8_lossy(&bytes), key)
    };
    let reads_ncbirc = env::var_os("NCBI_DONT_USE_NCBIRC").is_none();
    env::var(format!("NCBI_CONFIG__BLAST__{key}"))
        .ok()
        .or_else(|| in_first(env::var_os("NCBI_CONFIG_OVERRIDES")?.as_ref()))
        .or_else(|| setting_in(SETTINGS_FILE.get()?, key))
        .or_else(|| reads_ncbirc.then(|| in_first(USUAL_SETTINGS.as_ref()))?)
}

/// The folders in `NCBI_CONFIG_PATH`, where an empty entry stands for the usual ones.
fn settings_folders() -> Vec<PathBuf> {
    let mut usual = Vec::new();
    if env::var_os("NCBI_DONT_USE_LOCAL_CONFIG").is_none() {
        usual.push(".".into());
        usual.extend(env::home_dir());
    }
    usual.extend(env::var_os("NCBI").map(PathBuf::from));
    usual.extend(match cfg!(windows) {
        true => env::var_os("SYSTEMROOT").map(PathBuf::from),
        false => Some("/etc".into()),
    });
    let listed = env::var("NCBI_CONFIG_PATH").unwrap_or_default();
    let folders = listed
        .split([LIST_SEPARATOR, ';'])
        .flat_map(|folder| match folder {
            "" => std::mem::take(&mut usual),
            _ => vec![folder.into()],
        });
    folders.collect()
}

fn setting_in(text: &str, wanted: &str) -> Option<String> {
    let (mut in_section, mut found) = (false, None);
    for line in text.trim_start_matches('\u{feff}').lines().map(str::trim) {
        if let Some(section) = line.strip_prefix('[') {
            in_section = section
                .trim_end_matches(']')
                .trim()
                .eq_ignore_ascii_case("BLAST");
        } else if let Some((key, value)) = line.split_once('=')
            && in_section
            && key.trim().eq_ignore_ascii_case(wanted)
        {
            found = Some(value.trim().trim_matches('"').to_owned());
        }
    }
    found
}
