//! A pattern in PROSITE's notation, such as `C-x(2,4)-C-x(3)-[LIVMFYWC]-{P}`.

use karlin_core::alphabet::protein::LETTERS;
use karlin_core::{Error, Molecule, Result};
use karlin_stats::Frequencies;
use serde::{Deserialize, Serialize};
use std::iter::Peekable;
use std::path::{Path, PathBuf};
use std::str::{Chars, FromStr};
use std::{fmt, mem};

/// The most letters that a match may have, and the most variable parts. The time to find the
/// matches that start at one letter grows with both.
const LONGEST_MATCH: usize = 1000;
const MOST_VARIABLE_PARTS: usize = 16;

/// A set of letters, with a bit for each code.
pub(super) type Letters = u32;
pub(super) const ANY: Letters = (1 << LETTERS.len()) - 1;

/// A pattern that PHI-BLAST starts its alignments from.
///
/// ```
/// let pattern: karlin_search::Pattern = "[AG]-x(4)-G-K-[ST].".parse()?;
/// assert_eq!(pattern.shortest_match(), 8);
/// assert!("[AG-x(4)".parse::<karlin_search::Pattern>().is_err());
/// # Ok::<(), karlin_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern {
    text: String,
    /// There is at least one, and none is empty.
    pub(super) words: Vec<Word>,
    probability: f64,
    pub(super) file: Option<PathBuf>,
}

/// A part of a pattern that has a fixed length.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Word {
    /// From none to this many letters of any kind lie between the word before and this one.
    pub slack: usize,
    pub positions: Vec<Letters>,
}

impl Pattern {
    /// The file that it was read from, if any.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    pub fn shortest_match(&self) -> usize {
        self.words.iter().map(|word| word.positions.len()).sum()
    }

    /// BLAST+'s estimate of the chance that a match starts at a letter of a random protein.
    pub fn probability(&self) -> f64 {
        self.probability
    }

    /// Whether it has `<` or `>`, by which PROSITE ties a pattern to an end of the protein.
    pub(crate) fn names_ends(&self) -> bool {
        self.text.contains(['<', '>'])
    }

    /// The most letters by which a match exceeds the shortest.
    pub(super) fn slack(&self) -> usize {
        self.words.iter().map(|word| word.slack).sum()
    }

    /// In how many ways the pattern is expected to match from a letter of a random protein.
    pub(super) fn matches_per_letter(&self) -> f64 {
        let ways = |word: &Word| (word.slack + 1) as f64 * chance_of(&word.positions);
        self.words.iter().map(ways).product()
    }
}

/// The chance that random letters are in these sets.
pub(super) fn chance_of(positions: &[Letters]) -> f64 {
    let Frequencies(background) = Frequencies::standard(Molecule::Protein);
    let chance = |&letters: &Letters| -> f64 {
        let codes = (0..LETTERS.len()).filter(|code| letters >> code & 1 == 1);
        codes.map(|code| background[code]).sum()
    };
    let specific = positions.iter().filter(|&&letters| letters != ANY);
    specific.map(chance).product()
}

impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // Papers and web pages set the hyphens as dashes, and put spaces of their own between them.
        let plain = |mark: char| match mark {
            '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
            _ if mark.is_whitespace() => ' ',
            _ => mark,
        };
        let text = String::from_iter(text.trim().chars().map(plain));
        let bare = text.replace(' ', "").to_ascii_uppercase();
        let bare = bare.strip_suffix('.').unwrap_or(&bare);
        let mut words = read_words(&mut bare.chars().peekable()).map_err(Error::input)?;
        // BLAST+ counts one length too few for each variable part, and also those at the ends.
        let chance = |word: &Word| word.slack.max(1) as f64 * chance_of(&word.positions);
        let probability = words.iter().map(chance).product::<f64>().min(1.0);
        fix_ends(&mut words);
        Ok(Self {
            text,
            words,
            probability,
            file: None,
        })
    }
}

type Marks<'a> = Peekable<Chars<'a>>;

fn read_words(marks: &mut Marks) -> Result<Vec<Word>, String> {
    let (mut words, mut word, mut longest) = (Vec::new(), Word::default(), 0_usize);
    while let Some(mark) = marks.next() {
        let letters = match mark {
            '-' | '<' | '>' => continue,
            'X' => ANY,
            '[' => read_set(marks, mark, ']')?,
            '{' => ANY & !read_set(marks, mark, '}')?,
            '.' => return Err("'.' may only end a pattern; x stands for any letter".into()),
            _ => letter(mark).ok_or(format!("{mark:?} has no place here in a PROSITE pattern"))?,
        };
        let (least, most) = read_counts(marks)?;
        if least < most && letters != ANY {
            return Err(format!("only x may have a range, as in x({least},{most})"));
        }
        longest = longest.saturating_add(most);
        if longest > LONGEST_MATCH {
            return Err(format!(
                "a match of the pattern may have at most {LONGEST_MATCH} letters"
            ));
        }
        word.positions.extend(vec![letters; least]);
        if least < most {
            if words.is_empty() || !word.positions.is_empty() {
                words.push(mem::take(&mut word));
            }
            word.slack += most - least;
        }
    }
    words.push(word);
    if words.len() > MOST_VARIABLE_PARTS + 1 {
        return Err(format!(
            "a pattern may have at most {MOST_VARIABLE_PARTS} parts of variable length"
        ));
    }
    match words.iter().all(Word::is_wild) {
        true => Err("the pattern names no letter".into()),
        false => Ok(words),
    }
}

fn letter(mark: char) -> Option<Letters> {
    let code = LETTERS.iter().position(|&one| char::from(one) == mark)?;
    mark.is_ascii_alphabetic().then_some(1 << code)
}

fn read_set(marks: &mut Marks, opening: char, closing: char) -> Result<Letters, String> {
    let mut letters = 0;
    for mark in marks {
        match letter(mark) {
            Some(one) => letters |= one,
            None if mark == closing && letters != 0 => return Ok(letters),
            None if matches!(mark, '<' | '>') => {}
            None => break,
        }
    }
    Err(format!(
        "'{opening}' must be followed by letters and then '{closing}'"
    ))
}

/// The least and the most repeats of a position.
fn read_counts(marks: &mut Marks) -> Result<(usize, usize), String> {
    if marks.next_if_eq(&'(').is_none() {
        return Ok((1, 1));
    }
    let inside = String::from_iter(std::iter::from_fn(|| marks.next_if(|&mark| mark != ')')));
    let (least, most) = inside.split_once(',').unwrap_or((&inside, &inside));
    match (least.parse(), most.parse(), marks.next()) {
        (Ok(least), Ok(most), Some(_)) if least <= most => Ok((least, most)),
        _ => Err("'(' must hold a count or a rising range, as in x(3) or x(2,4)".into()),
    }
}

/// A variable part at either end says nothing of a protein, so it keeps its least length.
fn fix_ends(words: &mut Vec<Word>) {
    words.pop_if(|last| last.positions.is_empty());
    while words[0].is_wild() {
        let second = words.remove(1);
        words[0].positions.extend(second.positions);
    }
}

impl Word {
    fn is_wild(&self) -> bool {
        self.positions.iter().all(|&letters| letters == ANY)
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl TryFrom<String> for Pattern {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.text
    }
}
