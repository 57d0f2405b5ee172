//! Checks that the settings of a request make sense together, so that none is silently ignored.

use karlin_core::{Error, Result};
use std::fmt::{Debug, Display};
use std::ops::RangeBounds;

/// A share of 1, such as an identity. As text it may also be a percentage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Share(pub f64);

impl std::str::FromStr for Share {
    type Err = &'static str;

    /// No identity is 1% or less, so such a number is a share already.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = text.trim_end_matches('%').trim().parse().ok();
        match number.filter(|&number| number > 0.0) {
            Some(share @ ..=1.0) if !text.ends_with('%') => Ok(Self(share)),
            Some(percent @ ..=100.0) => Ok(Self(percent / 100.0)),
            _ => Err("give a percentage above 0 and up to 100, such as 90"),
        }
    }
}

/// The names of the settings that differ from their defaults.
pub struct Given(pub Vec<&'static str>);

/// `given!(request: a b; request.scoring: c)` looks at those fields.
macro_rules! given {
    ($($($owner:ident).+ : $($field:ident)*);*) => {{
        let mut names = Vec::new();
        $(
            let owner = &$($owner).+;
            $(names.extend($crate::check::is_set(&owner.$field).then_some(stringify!($field)));)*
        )*
        $crate::check::Given(names)
    }};
}
pub(crate) use given;

pub fn is_set<T: Default + PartialEq>(value: &T) -> bool {
    *value != T::default()
}

/// Lists of settings are names with spaces between them. One in capitals is an input file.
impl Given {
    fn among(&self, names: &'static str) -> impl Iterator<Item = &'static str> {
        names.split(' ').filter(|name| self.0.contains(name))
    }

    /// None of `settings` may be given beside another of `others`.
    pub fn exclude(&self, settings: &'static str, others: &'static str) -> Result<()> {
        let clashes = |one| Some((one, self.among(others).find(|&other| other != one)?));
        match self.among(settings).find_map(clashes) {
            Some(pair) => {
                let [one, other] = <[_; 2]>::from(pair).map(spelled);
                Err(Error::input(format!("{one} cannot be used with {other}")))
            }
            None => Ok(()),
        }
    }

    /// Each of `settings` needs one of `others`.
    pub fn require(&self, settings: &'static str, others: &'static str) -> Result<()> {
        if self.among(settings).next().is_none() || self.among(others).next().is_some() {
            return Ok(());
        }
        let others: Vec<_> = others.split(' ').map(spelled).collect();
        Err(Error::input(others.join(" or ") + " must be given"))
    }

    /// Each of `settings` needs all of `others`.
    pub fn require_all(&self, settings: &'static str, others: &'static str) -> Result<()> {
        let missing = others.split(' ').filter(|name| !self.0.contains(name));
        let missing: Vec<_> = missing.map(spelled).collect();
        match self.among(settings).next().is_none() || missing.is_empty() {
            true => Ok(()),
            false => Err(Error::input(missing.join(" and ") + " must be given")),
        }
    }
}

fn spelled(name: &str) -> String {
    let is_file = name.starts_with(char::is_uppercase);
    format!("{}{name}", if is_file { "" } else { "-" })
}

pub fn within<T: PartialOrd + Display>(
    name: &str,
    value: Option<T>,
    range: impl RangeBounds<T> + Debug,
) -> Result<()> {
    let outside = value.filter(|value| !range.contains(value));
    let fault = |value| format!("-{name} '{value}': {value} is not in {range:?}");
    outside.map_or(Ok(()), |value| Err(Error::input(fault(value))))
}

/// The value must lie strictly between 0 and `limit`.
pub fn positive(name: &str, value: Option<f64>, limit: f64) -> Result<()> {
    let outside = value.filter(|&value| !(value > 0.0 && value < limit));
    let below = limit.is_finite().then(|| format!(" and below {limit}"));
    let below = below.unwrap_or_default();
    let fault = |value| format!("-{name} '{value}': give a number above 0{below}");
    outside.map_or(Ok(()), |value| Err(Error::input(fault(value))))
}
