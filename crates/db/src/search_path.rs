//! The folders in which databases, lists and taxonomy files are looked for.

use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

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
        self.candidates(name.as_ref()).find(|path| path.exists())
    }
}

/// As BLAST+ writes it, with a colon after each folder.
impl fmt::Display for SearchPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let gap = if self.from_variable.is_empty() {
            ":"
        } else {
            ""
        };
        write!(
            out,
            "{}:{gap}",
            env::current_dir().unwrap_or_default().display()
        )?;
        let mut folders = self.from_variable.iter().chain(&self.from_settings);
        folders.try_for_each(|folder| write!(out, "{}:", folder.display()))
    }
}

/// A value from the `[BLAST]` section of the first `.ncbirc` in NCBI's usual places.
pub fn blast_setting(key: &str) -> Option<String> {
    if env::var_os("NCBI_DONT_USE_NCBIRC").is_some() {
        return None;
    }
    let from_variables = ["HOME", "NCBI"].into_iter().filter_map(env::var_os);
    let folders = [".".into()]
        .into_iter()
        .chain(from_variables)
        .chain(["/etc".into()]);
    let mut files = folders.map(|folder| Path::new(&folder).join(".ncbirc"));
    let bytes = files.find_map(|file| fs::read(file).ok())?;
    setting_in(&String::from_utf8_lossy(&bytes), key)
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
