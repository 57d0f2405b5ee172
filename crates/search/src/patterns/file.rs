//! Reads the value of `-phi_pattern`: an entry of PROSITE, a file with a bare pattern, or the
//! pattern itself.

use super::pattern::Pattern;
use karlin_core::input::Lines;
use karlin_core::{Error, Result};
use std::path::Path;

/// An entry of PROSITE with all its references to Swiss-Prot is far shorter.
const LONGEST_FILE: usize = 1 << 20;

impl Pattern {
    /// The pattern in a file, or if there is no such file, the one that the name spells out.
    pub fn find(name: &str) -> Result<Self> {
        let is_plain = |mark: char| mark.is_ascii_uppercase() || " x-<>".contains(mark);
        let is_spelled_out = !name.contains('/')
            && name.contains(char::is_alphabetic)
            && (name.contains(['[', '{', '('])
                || name.contains('-') && name.split('-').all(|part| part.len() == 1)
                || name.trim_end_matches('.').chars().all(is_plain));
        match is_spelled_out && !Path::new(name).exists() {
            true => name.parse(),
            false => Self::read(name.as_ref()),
        }
    }

    fn read(path: &Path) -> Result<Self> {
        let (mut marked, mut bare, mut bytes) = (Vec::new(), Vec::new(), 0);
        for line in Lines::open(path)? {
            let line = line?.text;
            bytes += line.len() + 1;
            if bytes > LONGEST_FILE {
                return Err(Error::input("the file is over 1 MB: give one pattern"));
            }
            let line = line.trim();
            match line.split_once(char::is_whitespace).unwrap_or((line, "")) {
                ("PA", rest) => marked.push(rest.trim_start().to_owned()),
                ("" | "ID" | "//", _) => {}
                _ if line.starts_with('#') => {}
                _ => bare.push(line.to_owned()),
            }
        }
        let lines = if marked.is_empty() { bare } else { marked };
        // PROSITE breaks a long pattern after a hyphen.
        let is_joined = |pair: &[String]| pair[0].ends_with('-') || pair[1].starts_with('-');
        if lines.is_empty() || !lines.windows(2).all(is_joined) {
            return Err(Error::input(
                "the file must hold one pattern, such as 'PA   [AG]-x(4)-G-K-[ST]', whose lines break at a hyphen",
            ));
        }
        let mut pattern: Self = lines.concat().parse()?;
        pattern.file = Some(path.into());
        Ok(pattern)
    }
}
