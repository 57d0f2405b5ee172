//! Profile HMMs of proteins, in the text format of HMMER 3.

use super::lines::{Line, Lines};
use crate::alphabet::{CODES, protein::STANDARD};
use crate::{Error, Molecule, Result};
use std::path::Path;

/// HMMER's own limit.
const MOST_NODES: usize = 100_000;

/// The columns of a line of emissions.
const LETTERS: &str = "ACDEFGHIKLMNPQRSTVWY";

/// The probabilities of the transitions out of a node: m→m, m→i, m→d, i→m, i→i, d→m and d→d.
pub type Transitions = [f64; 7];

/// The least bit scores of a member of the family, as its curator set them on the line `GA`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gathering {
    /// For all the domains of a protein together.
    pub sequence: f64,
    pub domain: f64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hmm {
    /// The name, then any accession and description.
    pub title: String,
    pub accession: Option<String>,
    pub gathering: Option<Gathering>,
    /// The τ and λ of `STATS LOCAL FORWARD`: chance reaches x bits with a probability of exp(−λ(x − τ)).
    pub forward: Option<(f64, f64)>,
    /// The transitions before the first node.
    pub start: Transitions,
    /// Each node's match emissions, by code, and its transitions.
    pub nodes: Vec<([f64; CODES], Transitions)>,
}

impl Hmm {
    pub fn name(&self) -> &str {
        self.title.split_whitespace().next().unwrap_or_default()
    }

    /// The letter that each node emits most often.
    pub fn consensus(&self) -> Vec<u8> {
        let likeliest = |chances: &[f64; CODES]| {
            let chance = |code: &u8| chances[usize::from(*code)];
            let codes = STANDARD.into_iter().rev();
            codes.max_by(|one, other| chance(one).total_cmp(&chance(other)))
        };
        let letters = self.nodes.iter().filter_map(|node| likeliest(&node.0));
        letters.collect()
    }
}

/// The two numbers that a line of the header ends with.
fn two_numbers(text: &str) -> Option<(f64, f64)> {
    let words = text.trim_end_matches(';').split_whitespace();
    let mut numbers = words.map(|word| word.parse().ok().filter(|number: &f64| number.is_finite()));
    numbers.next()?.zip(numbers.next()?)
}

/// The models of a file, in order. The first error ends them.
pub struct HmmReader {
    lines: Lines,
    last_line: u64,
    has_failed: bool,
}

impl HmmReader {
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self {
            lines: Lines::open(path)?,
            last_line: 0,
            has_failed: false,
        })
    }

    fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::at_line(self.lines.name(), self.last_line.max(1), cause)
    }

    fn next_line(&mut self) -> Result<Option<String>> {
        for line in &mut self.lines {
            let Line { number, text } = line?;
            self.last_line = number;
            // HMMER takes a line that starts with `#` for a comment, wherever it stands.
            if !matches!(text.trim_start().as_bytes(), [] | [b'#', ..]) {
                return Ok(Some(text));
            }
        }
        Ok(None)
    }

    fn line(&mut self) -> Result<String> {
        self.next_line()?
            .ok_or_else(|| self.error("the file ends inside a model"))
    }

    fn read(&mut self) -> Result<Option<Hmm>> {
        let is_first = self.last_line == 0;
        match self.next_line()? {
            None if is_first => return Err(self.error("there is no model in the file")),
            None => return Ok(None),
            Some(line) if line.starts_with("HMMER3/") => {}
            Some(line) if line.starts_with("HMMER2") => {
                return Err(self.error("this is a HMMER2 model; convert it with hmmconvert"));
            }
            Some(_) => return Err(self.error("a profile HMM starts with 'HMMER3/'")),
        }
        let (header, length) = self.read_header()?;
        // The names of the transitions, and the mean composition if there is one.
        self.line()?;
        if self.line()?.trim_start().starts_with("COMPO") {
            self.line()?;
        }
        let start = self.read_transitions()?;
        let mut nodes = Vec::new();
        for number in 1..=length {
            let line = self.line()?;
            let mut words = line.split_whitespace();
            if words.next() != Some(&number.to_string()) {
                return Err(self.error(format_args!("node {number} of {length} should start here")));
            }
            let chances: [f64; LETTERS.len()] = self.chances(words)?;
            self.check_sum(&chances, "the emissions")?;
            let mut emissions = [0.0; CODES];
            for (code, chance) in Molecule::Protein.encode(LETTERS).into_iter().zip(chances) {
                emissions[usize::from(code)] = chance;
            }
            // Insertions are taken to emit the background.
            self.line()?;
            nodes.push((emissions, self.read_transitions()?));
        }
        if !self.line()?.trim_start().starts_with("//") {
            return Err(self.error(format_args!(
                "'//' should end the model after {length} nodes"
            )));
        }
        Ok(Some(Hmm {
            start,
            nodes,
            ..header
        }))
    }

    /// A model without nodes, and their number.
    fn read_header(&mut self) -> Result<(Hmm, usize)> {
        let mut header = Hmm::default();
        let (mut names, mut length) = ([const { String::new() }; 3], None);
        loop {
            let line = self.line()?;
            let (key, value) = line
                .trim()
                .split_once(char::is_whitespace)
                .unwrap_or((line.trim(), ""));
            let value = value.trim();
            match key {
                "NAME" => names[0] = value.into(),
                "ACC" => names[1] = value.into(),
                "DESC" => names[2] = value.into(),
                "GA" => {
                    header.gathering =
                        two_numbers(value).map(|(sequence, domain)| Gathering { sequence, domain })
                }
                "STATS" => {
                    if let Some((_, numbers)) = value.split_once("FORWARD") {
                        header.forward = two_numbers(numbers).filter(|&(_, lambda)| lambda > 0.0);
                    }
                }
                "LENG" => {
                    length = value
                        .parse()
                        .ok()
                        .filter(|length| (1..=MOST_NODES).contains(length))
                }
                "ALPH" if !value.eq_ignore_ascii_case("amino") => {
                    return Err(self.error(format_args!(
                        "the model's alphabet is {value:.20}, and only amino is searched"
                    )));
                }
                "HMM" if value.split_whitespace().collect::<String>() != LETTERS => {
                    return Err(
                        self.error("the columns should be the twenty amino acids, from A to Y")
                    );
                }
                "HMM" if names[0].is_empty() => return Err(self.error("the model has no NAME")),
                "HMM" => {
                    header.accession = names[1].split_whitespace().next().map(String::from);
                    let names: Vec<_> = names.into_iter().filter(|name| !name.is_empty()).collect();
                    let no_length = || {
                        self.error(format_args!(
                            "the model needs a LENG from 1 to {MOST_NODES}"
                        ))
                    };
                    header.title = names.join(" ");
                    return Ok((header, length.ok_or_else(no_length)?));
                }
                _ => {}
            }
        }
    }

    fn read_transitions(&mut self) -> Result<Transitions> {
        let line = self.line()?;
        let steps: Transitions = self.chances(line.split_whitespace())?;
        for from_one_state in [&steps[..3], &steps[3..5], &steps[5..]] {
            self.check_sum(from_one_state, "the transitions out of a state")?;
        }
        Ok(steps)
    }

    /// The file holds the negative natural log of each, with `*` for 0.
    fn chances<'a, const N: usize>(
        &self,
        mut words: impl Iterator<Item = &'a str>,
    ) -> Result<[f64; N]> {
        let mut chances = [0.0; N];
        for chance in &mut chances {
            *chance = match words.next() {
                None => return Err(self.error(format_args!("the line should have {N} values"))),
                Some("*") => 0.0,
                Some(word) => {
                    let cost = word.parse().ok().filter(|cost: &f64| *cost >= 0.0);
                    libm::exp(-cost.ok_or_else(|| {
                        self.error(format_args!(
                            "'{word:.20}' is not a number of 0 or more, or *"
                        ))
                    })?)
                }
            };
        }
        Ok(chances)
    }

    fn check_sum(&self, chances: &[f64], what: &str) -> Result<()> {
        match chances.iter().sum() {
            0.99..=1.01 => Ok(()),
            sum => Err(self.error(format_args!("the chances of {what} sum to {sum:.3}, not 1"))),
        }
    }
}

impl Iterator for HmmReader {
    type Item = Result<Hmm>;

    fn next(&mut self) -> Option<Result<Hmm>> {
        if self.has_failed {
            return None;
        }
        let model = self.read();
        self.has_failed = model.is_err();
        model.transpose()
    }
}
