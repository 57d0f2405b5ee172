//! Settings that are given by name, with their values as text.

use super::entry::Setting;
use super::table::{Settings, TABLE};
use clap_lex::OsStrExt;
use karlin_core::{Error, Result};
use std::ffi::{OsStr, OsString};

fn find(name: &str) -> Result<&'static Setting<Settings>> {
    let found = TABLE.iter().find(|setting| setting.name == name);
    found.ok_or_else(|| unknown(name, TABLE.iter().map(|setting| setting.name)))
}

impl Settings {
    /// Gives the setting of this name a value. A switch takes `true` or `false`.
    ///
    /// ```
    /// let mut settings = karlin::Settings::default();
    /// settings.set("query_loc", "11-200")?;
    /// assert_eq!(settings.query_loc, Some(10..200));
    /// # Ok::<(), karlin::Error>(())
    /// ```
    pub fn set(&mut self, name: &str, value: impl AsRef<OsStr>) -> Result<()> {
        let (setting, value) = (find(name)?, value.as_ref());
        if (setting.is_given)(self) {
            return Err(Error::input(format!("-{name} is given twice")));
        }
        let fault = |cause| Error::input(format!("-{name} '{}': {cause}", value.display()));
        (setting.set)(self, value).map_err(fault)
    }

    /// Reads names and values such as `["-evalue", "1e-5", "-ungapped"]`.
    pub fn from_flags(words: &[OsString]) -> Result<Self> {
        let (mut settings, mut words) = (Self::default(), words.iter());
        while let Some(word) = words.next() {
            let text = word.to_string_lossy();
            let stray = || Error::input(format!("'{text}' follows no flag"));
            let name = flag_name(&text).ok_or_else(stray)?;
            let value = match find(name)?.value_name {
                "" => joined_value(word).or(Some("true".as_ref())),
                _ => joined_value(word).or_else(|| words.next().map(OsString::as_os_str)),
            };
            let missing = || Error::input(format!("-{name} needs a value"));
            settings.set(name, value.ok_or_else(missing)?)?;
        }
        Ok(settings)
    }
}

/// The name in `-name`, `--name` or `--name=value`.
pub fn flag_name(word: &str) -> Option<&str> {
    let name = word.strip_prefix("--").or(word.strip_prefix('-'))?;
    let name = name.split('=').next()?;
    name.starts_with(char::is_alphabetic).then_some(name)
}

/// The value in `-name=value`.
pub fn joined_value(word: &OsStr) -> Option<&OsStr> {
    word.split_once("=").map(|(_, value)| value)
}

/// The error for a name that is none of those `known`.
pub fn unknown<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    let advice = match nearest(name, known) {
        Some(known) => format!("did you mean -{known}?"),
        None => "-help lists the flags".into(),
    };
    Error::input(format!("unknown flag -{name}; {advice}"))
}

/// The known word that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let likeness = |name: &'a str| (strsim::jaro_winkler(&word, &name.to_lowercase()), name);
    let best = known
        .into_iter()
        .map(likeness)
        .reduce(|best, next| if next.0 > best.0 { next } else { best });
    best.filter(|best| best.0 > 0.8).map(|best| best.1)
}
