//! The reader of ASN.1's text form, in which BLAST+ writes masks, PSSMs, archives and search strategies.
//!
//! [`Tokens`] splits the text as it goes, so a file costs no more memory than its own size. A value
//! is a stretch of that text, whose fields are found by name without a schema.

use karlin_core::input::{Line, Lines};
use karlin_core::{Error, Result};
use std::borrow::Cow;
use std::fmt::Display;
use std::io::BufRead;
use std::path::Path;
use std::str::FromStr;

#[derive(PartialEq)]
pub enum Token<'a> {
    Word(&'a str),
    /// Text or hexadecimal digits, without the quotes.
    Quoted(String),
    Open,
    Close,
}

/// The text that is still to be read. The tokens end early at a quote that is never closed.
#[derive(Clone, Copy)]
pub struct Tokens<'a>(pub &'a str);

impl<'a> Tokens<'a> {
    /// The text from the next token on, past white space, commas and comments.
    pub fn rest(self) -> &'a str {
        let mut text = self.0;
        loop {
            text = text.trim_start_matches(|c: char| c == ',' || c.is_whitespace());
            match text.strip_prefix("--") {
                Some(comment) => {
                    text = comment
                        .split_once('\n')
                        .map_or(&text[text.len()..], |it| it.1)
                }
                None => return text,
            }
        }
    }

    /// Takes `token` if it comes next.
    pub fn takes(&mut self, token: Token) -> bool {
        let mut after = *self;
        let is_next = after.next() == Some(token);
        *self = if is_next { after } else { *self };
        is_next
    }

    /// Takes `name ::=`, which starts a value of that type.
    pub fn takes_heading(&mut self, name: &str) -> bool {
        self.takes(Token::Word(name)) && self.takes(Token::Word("::="))
    }

    /// Takes one token, or a pair of braces, and returns its text without the braces.
    fn value(&mut self) -> Option<&'a str> {
        let start = self.rest();
        let Some(inner) = start.strip_prefix('{') else {
            self.next()?;
            return Some(&start[..start.len() - self.0.len()]);
        };
        let end = find_outside(inner, b'}')?;
        self.0 = &inner[end + 1..];
        Some(&inner[..end])
    }
}

/// The place of the first `mark` that is in no braces, quotes or comment.
fn find_outside(text: &str, mark: u8) -> Option<usize> {
    let (bytes, mut at, mut depth) = (text.as_bytes(), 0, 0_usize);
    loop {
        at += (bytes[at..].iter())
            .position(|byte| matches!(byte, b'{' | b'}' | b',' | b'"' | b'\'' | b'-'))?;
        match bytes[at] {
            byte if byte == mark && depth == 0 => return Some(at),
            b'{' => depth += 1,
            b'}' => depth = depth.checked_sub(1)?,
            quote @ (b'"' | b'\'') => at += 1 + text[at + 1..].find(char::from(quote))?,
            b'-' if bytes.get(at + 1) == Some(&b'-') => at += text[at..].find('\n')?,
            _ => {}
        }
        at += 1;
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let text = self.rest();
        let (token, rest) = match text.chars().next()? {
            '{' => (Token::Open, &text[1..]),
            '}' => (Token::Close, &text[1..]),
            // Within quotes, a doubled quote stands for one, and line breaks mean nothing.
            quote @ ('"' | '\'') => {
                let (mut content, mut rest) = (String::new(), text);
                while let Some(inside) = rest.strip_prefix(quote) {
                    content.extend((rest.len() < text.len()).then_some(quote));
                    let piece;
                    (piece, rest) = inside.split_once(quote)?;
                    content.extend(piece.split(['\r', '\n']));
                }
                (Token::Quoted(content), rest)
            }
            _ if text.starts_with("::=") => (Token::Word("::="), &text[3..]),
            _ => {
                let ends_word = |c: char| c.is_whitespace() || ",{}\"':".contains(c);
                let end = text.char_indices().skip(1).find(|it| ends_word(it.1));
                let (word, rest) = text.split_at(end.map_or(text.len(), |it| it.0));
                (Token::Word(word), rest)
            }
        };
        self.0 = rest;
        Some(token)
    }
}

/// A file that defines one value.
pub struct Asn1Text {
    pub name: String,
    text: String,
    /// The lines of the file before the text.
    earlier_lines: u64,
}

/// A value in such a file, without its outer braces.
#[derive(Clone, Copy)]
pub struct Asn1Value<'a> {
    file: &'a Asn1Text,
    pub(crate) tokens: Tokens<'a>,
}

impl Asn1Text {
    /// Reads a file that starts with one of the types `kinds`. `writer` names what writes the first.
    pub fn read(path: &Path, kinds: &[&str], writer: &str) -> Result<Self> {
        let lines = Lines::open(path)?;
        let (name, mut whole, mut has_begun) = (lines.name().to_owned(), String::new(), false);
        for line in lines {
            let Line { number, text } = line?;
            if !has_begun && !Tokens(&text).rest().is_empty() {
                if !(kinds.iter()).any(|kind| Tokens(&text).takes(Token::Word(kind))) {
                    let kind = kinds[0];
                    let cause =
                        format!("this is not a {kind} in ASN.1 text, as {writer} writes it");
                    return Err(Error::at_line(&name, number, cause));
                }
                has_begun = true;
            }
            whole.extend([&*text, "\n"]);
        }
        Ok(Self {
            name,
            text: whole,
            earlier_lines: 0,
        })
    }

    /// Reads the next value of a file that holds several, and adds to the count of its `lines`.
    /// Each ends with a line that is one brace.
    pub fn read_next(name: &str, input: &mut dyn BufRead, lines: &mut u64) -> Result<Option<Self>> {
        let (mut bytes, earlier_lines) = (Vec::new(), *lines);
        loop {
            let start = bytes.len();
            let read = input.read_until(b'\n', &mut bytes);
            *lines += 1;
            let count = read.map_err(|cause| Error::at_line(name, *lines, cause))?;
            if count == 0 || bytes[start..].trim_ascii_end() == b"}" {
                break;
            }
        }
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let name = name.into();
        Ok((!Tokens(&text).rest().is_empty()).then_some(Self {
            name,
            text,
            earlier_lines,
        }))
    }

    pub fn value(&self) -> Result<Asn1Value<'_>> {
        let mut tokens = Tokens(&self.text);
        let heading = tokens.next().zip(tokens.next());
        let cause = match (heading, tokens.value()) {
            (_, Some(text)) if tokens.rest().is_empty() => {
                return Ok(Asn1Value {
                    file: self,
                    tokens: Tokens(text),
                });
            }
            (Some((Token::Word(kind), _)), Some(_)) => {
                format!("there is more after the {kind}: give one at a time")
            }
            _ => "the file is cut short".into(),
        };
        Err(Error::at_line(
            &self.name,
            self.earlier_lines + self.text.lines().count().max(1) as u64,
            cause,
        ))
    }
}

impl<'a> Asn1Value<'a> {
    /// What follows the first field of this name, at any depth.
    pub fn get(mut self, name: &str) -> Option<Self> {
        self.tokens.find(|token| *token == Token::Word(name))?;
        self.tokens = Tokens(self.tokens.value()?);
        Some(self)
    }

    pub fn need(self, name: &str) -> Result<Self> {
        self.get(name)
            .ok_or_else(|| self.fault(format!("the field {name} is missing")))
    }

    /// The value that this part of its text is.
    fn part(self, text: &'a str) -> Self {
        let text = Tokens(text).rest();
        let inner = text.strip_prefix('{').and_then(|it| it.rsplit_once('}'));
        let tokens = Tokens(inner.map_or(text, |(inner, _)| inner));
        Self { tokens, ..self }
    }

    /// The items of a list, or the fields of a sequence with their names.
    pub fn items(self) -> impl Iterator<Item = Self> {
        let mut rest = self.tokens;
        std::iter::from_fn(move || {
            let text = Some(rest.rest()).filter(|text| !text.is_empty())?;
            let item;
            (item, rest.0) = text.split_at(find_outside(text, b',').unwrap_or(text.len()));
            Some(self.part(item))
        })
    }

    /// The name of a choice's branch or of a field, and its value.
    pub fn choice(mut self) -> (&'a str, Self) {
        match self.tokens.next() {
            Some(Token::Word(name)) => (name, self.part(self.tokens.0)),
            _ => ("", self),
        }
    }

    /// Its own field of this name, and not one of a value within it.
    pub fn field(self, name: &str) -> Option<Self> {
        let mut fields = self.items().map(Self::choice);
        fields.find_map(|(own, value)| (own == name).then_some(value))
    }

    pub fn need_field(self, name: &str) -> Result<Self> {
        self.field(name)
            .ok_or_else(|| self.fault(format!("the field {name} is missing")))
    }

    /// The items of a field that is a list, and none if the field is missing.
    pub fn list(self, name: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.field(name).into_iter().flat_map(Self::items)
    }

    pub fn integer<T: FromStr>(self) -> Result<T> {
        let word = self.text();
        word.parse()
            .map_err(|_| self.fault(format!("'{word:.20}' is not a number that can stand here")))
    }

    /// A number, or a mantissa, a base and an exponent.
    pub fn real(self) -> Result<f64> {
        let parts = Vec::from_iter(self.items().map(Self::text));
        let number = match &parts[..] {
            [number] => number.parse().ok(),
            [mantissa, base, power] if base == "10" => format!("{mantissa}e{power}").parse().ok(),
            _ => None,
        };
        // BLAST+ rounds the largest number up, past the range.
        let number = number.filter(|number: &f64| !number.is_nan());
        let number = number.map(|number| number.clamp(f64::MIN, f64::MAX));
        number.ok_or_else(|| self.fault("this is not a number"))
    }

    /// Its first word or quoted text.
    pub fn text(mut self) -> Cow<'a, str> {
        match self.tokens.next() {
            Some(Token::Word(word)) => word.into(),
            Some(Token::Quoted(text)) => text.into(),
            _ => "".into(),
        }
    }

    /// An error at the line where it starts.
    pub fn fault(self, cause: impl Display) -> Error {
        let Asn1Text {
            name,
            text,
            earlier_lines,
        } = self.file;
        let start = self.tokens.rest().as_ptr().addr() - text.as_ptr().addr();
        Error::at_line(
            name,
            earlier_lines + 1 + text[..start].matches('\n').count() as u64,
            cause,
        )
    }

    /// All the numbers in it, which must be `count`.
    pub fn numbers(self, count: usize) -> Result<Vec<f64>> {
        let (mut numbers, mut rest) = (Vec::new(), self);
        loop {
            let here = rest;
            let word = match rest.tokens.next() {
                None if numbers.len() == count => return Ok(numbers),
                None => {
                    let found = numbers.len();
                    return Err(
                        self.fault(format!("this list has {found} numbers and needs {count}"))
                    );
                }
                Some(Token::Open | Token::Close) => continue,
                Some(_) => here.text(),
            };
            let number = word.parse().ok().filter(|number: &f64| number.is_finite());
            numbers
                .push(number.ok_or_else(|| here.fault(format!("'{word:.20}' is not a number")))?);
        }
    }
}
