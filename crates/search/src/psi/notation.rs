//! The words of a file in ASN.1's text notation, looked up by the names of their fields.

use karlin_core::input::{Line, Lines};
use karlin_core::{Error, Result};
use std::ops::Range;
use std::path::Path;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Word,
    /// Between quotes of either kind, which are left out.
    Quoted,
    Open,
    Close,
}

pub struct Notation {
    pub name: String,
    text: String,
    /// Each token's kind, place in `text` and line.
    tokens: Vec<(Kind, Range<usize>, u64)>,
}

/// The tokens of a value, without its outer braces.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    file: &'a Notation,
    start: usize,
    end: usize,
}

impl Notation {
    /// Reads a file that defines one value of the type `kind`.
    pub fn read(path: &Path, kind: &str) -> Result<Self> {
        let lines = Lines::open(path)?;
        let mut file = Self {
            name: lines.name().into(),
            text: String::new(),
            tokens: Vec::new(),
        };
        let (mut quote, mut last_line) = (None, 1);
        for line in lines {
            let Line { number, text } = line?;
            file.add_line(&text, number, &mut quote);
            if !file.tokens.is_empty() && file.word(0) != kind {
                let cause =
                    format!("this is not a {kind} in ASN.1 text, as psiblast -out_pssm writes it");
                return Err(Error::at_line(&file.name, number, cause));
            }
            last_line = number;
        }
        match (quote, file.tokens.len().checked_sub(1)) {
            (None, Some(last @ 3..)) if file.closing(2) == Some(last) => Ok(file),
            (_, Some(3..)) if file.closing(2).is_some() => Err(Error::at_line(
                &file.name,
                last_line,
                format!("there is more after the {kind}: give one at a time"),
            )),
            _ => Err(Error::at_line(
                &file.name,
                last_line,
                "the file is cut short",
            )),
        }
    }

    fn add_line(&mut self, line: &str, number: u64, quote: &mut Option<char>) {
        let (mut symbols, mut in_word) = (line.chars().peekable(), false);
        while let Some(symbol) = symbols.next() {
            let was_in_word = std::mem::take(&mut in_word);
            let mut start = |kind: Kind| {
                self.tokens
                    .push((kind, self.text.len()..self.text.len(), number))
            };
            match (*quote, symbol) {
                (Some(open), _) if symbol == open && symbols.next_if_eq(&open).is_none() => {
                    *quote = None
                }
                (Some(_), _) => self.lengthen(symbol),
                (None, '"' | '\'') => {
                    start(Kind::Quoted);
                    *quote = Some(symbol);
                }
                (None, '{') => start(Kind::Open),
                (None, '}') => start(Kind::Close),
                (None, '-') if symbols.peek() == Some(&'-') => return,
                (None, _) if symbol == ',' || symbol.is_whitespace() => {}
                (None, _) => {
                    if !was_in_word {
                        start(Kind::Word);
                    }
                    self.lengthen(symbol);
                    in_word = true;
                }
            }
        }
    }

    fn lengthen(&mut self, symbol: char) {
        self.text.push(symbol);
        if let Some((_, range, _)) = self.tokens.last_mut() {
            range.end = self.text.len();
        }
    }

    fn word(&self, index: usize) -> &str {
        &self.text[self.tokens[index].1.clone()]
    }

    /// The last token of the value that starts here.
    fn closing(&self, start: usize) -> Option<usize> {
        let mut depth = 0_i64;
        (start..self.tokens.len()).find(|&index| {
            depth += i64::from(self.tokens[index].0 == Kind::Open)
                - i64::from(self.tokens[index].0 == Kind::Close);
            depth <= 0
        })
    }

    pub fn whole(&self) -> Value<'_> {
        Value {
            file: self,
            start: 3,
            end: self.tokens.len() - 1,
        }
    }
}

impl<'a> Value<'a> {
    /// What follows the first field of this name, at any depth.
    pub fn get(self, name: &str) -> Option<Self> {
        let file = self.file;
        let is_name =
            |&index: &usize| file.tokens[index].0 == Kind::Word && file.word(index) == name;
        let start = (self.start..self.end).find(is_name)? + 1;
        let end = file.closing(start)?;
        Some(match file.tokens[start].0 {
            Kind::Open => Self {
                file,
                start: start + 1,
                end,
            },
            _ => Self {
                file,
                start,
                end: start + 1,
            },
        })
    }

    pub fn need(self, name: &str) -> Result<Self> {
        self.get(name)
            .ok_or_else(|| self.fault(format!("the field {name} is missing")))
    }

    pub fn text(self) -> &'a str {
        self.file.word(self.start)
    }

    pub fn fault(self, cause: impl std::fmt::Display) -> Error {
        Error::at_line(&self.file.name, self.file.tokens[self.start].2, cause)
    }

    /// All the numbers in it, which must be `count`.
    pub fn numbers(self, count: usize) -> Result<Vec<f64>> {
        let file = self.file;
        let words = (self.start..self.end)
            .filter(|&index| matches!(file.tokens[index].0, Kind::Word | Kind::Quoted));
        let number = |start: usize| {
            let word = Self { start, ..self };
            let number = word
                .text()
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite());
            number.ok_or_else(|| word.fault(format!("'{:.20}' is not a number", word.text())))
        };
        let numbers: Vec<f64> = words.map(number).collect::<Result<_>>()?;
        match numbers.len() {
            found if found == count => Ok(numbers),
            found => Err(self.fault(format!("this list has {found} numbers and needs {count}"))),
        }
    }
}
