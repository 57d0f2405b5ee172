//! ASN.1's text form, turned into the binary form and back by the schema.
//!
//! No type of the schema holds itself, which bounds the nesting.

use super::schema::{BOOLEAN, Field, MASK_INFO, MASK_LIST, SEQ_LOC, Type};
use crate::ber::{Decoder, Encoder, SEQUENCE, field};

/// The text of a mask file or `Seq-loc` that this crate encoded.
pub fn to_text(bytes: &[u8]) -> String {
    let (name, kind) = if bytes[0] == SEQUENCE {
        MASK_INFO
    } else {
        SEQ_LOC
    };
    let mut text = format!("{name} ::= ");
    print(kind, &mut Decoder::new(bytes), 0, &mut text).expect("the schema covers what we encode");
    text + "\n"
}

fn print(kind: &Type, input: &mut Decoder, depth: usize, text: &mut String) -> Option<()> {
    match kind {
        Type::Integer(names) => {
            let value = input.integer()?;
            let name = names.iter().find(|named| named.1 == value);
            *text += &name.map_or_else(|| value.to_string(), |named| named.0.into());
        }
        Type::Boolean => {
            *text += if input.primitive(BOOLEAN)? == [0] {
                "FALSE"
            } else {
                "TRUE"
            }
        }
        Type::String => *text += &format!("\"{}\"", input.string()?.replace('"', "\"\"")),
        Type::Choice(fields) => {
            let tag = input.peek()?;
            let (name, kind) = fields.get(usize::from(tag.checked_sub(field(0))?))?;
            text.extend([name, " "]);
            input.within(tag, |input| print(kind, input, depth, text))?;
        }
        Type::Sequence(fields) => print_items(&Type::Choice(fields), input, depth, text)?,
        Type::List(item) => print_items(item, input, depth, text)?,
        Type::Unused => return None,
    }
    Some(())
}

fn print_items(item: &Type, input: &mut Decoder, depth: usize, text: &mut String) -> Option<()> {
    let indent = "  ".repeat(depth);
    let mut separator = "";
    text.push('{');
    input.list(|input| {
        text.extend([std::mem::replace(&mut separator, ","), "\n  ", &indent]);
        print(item, input, depth + 1, text)
    })?;
    text.extend(["\n", &indent, "}"]);
    Some(())
}

/// The binary form of a mask file's text.
pub fn to_binary(text: &str) -> Option<Vec<u8>> {
    let mut parser = Parser(text);
    let mut bytes = Vec::new();
    let mut expected = MASK_INFO;
    while !parser.0.trim_start().is_empty() {
        (parser.word() == expected.0 && parser.takes("::=")).then_some(())?;
        parser.value(expected.1, &mut Encoder(&mut bytes))?;
        expected = MASK_LIST;
    }
    Some(bytes)
}

struct Parser<'a>(&'a str);

impl<'a> Parser<'a> {
    fn takes(&mut self, mark: &str) -> bool {
        let rest = self.0.trim_start().strip_prefix(mark);
        self.0 = rest.unwrap_or(self.0);
        rest.is_some()
    }

    fn word(&mut self) -> &'a str {
        let text = self.0.trim_start();
        let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '-');
        let word;
        (word, self.0) = text.split_at(end.unwrap_or(text.len()));
        word
    }

    /// Within quotes, a doubled quote stands for one and line breaks for nothing.
    fn string(&mut self) -> Option<String> {
        self.takes("\"").then_some(())?;
        let mut string = String::new();
        loop {
            let (piece, rest) = self.0.split_once('"')?;
            string.extend(piece.split(['\r', '\n']));
            self.0 = rest.strip_prefix('"').unwrap_or(rest);
            if !rest.starts_with('"') {
                return Some(string);
            }
            string.push('"');
        }
    }

    fn value(&mut self, kind: &Type, out: &mut Encoder) -> Option<()> {
        match kind {
            Type::Integer(names) => {
                let word = self.word();
                let named = names.iter().find(|named| named.0 == word);
                out.integer(named.map(|named| named.1).or_else(|| word.parse().ok())?);
            }
            Type::Boolean => {
                let value = ["FALSE", "TRUE"]
                    .into_iter()
                    .position(|word| self.takes(word))?;
                out.0.extend([BOOLEAN, 1, value as u8]);
            }
            Type::String => out.string(&self.string()?),
            Type::Choice(fields) => self.named(fields, out)?,
            Type::Sequence(fields) => self.items(&Type::Choice(fields), out)?,
            Type::List(item) => self.items(item, out)?,
            Type::Unused => return None,
        }
        Some(())
    }

    fn named(&mut self, fields: &[Field], out: &mut Encoder) -> Option<()> {
        let name = self.word();
        let number = fields.iter().position(|field| field.0 == name)?;
        let mut parsed = None;
        out.within(field(number as u8), |out| {
            parsed = self.value(fields[number].1, out)
        });
        parsed
    }

    fn items(&mut self, item: &Type, out: &mut Encoder) -> Option<()> {
        let mut sound = self.takes("{");
        out.within(SEQUENCE, |out| {
            let mut first = true;
            while sound && !self.takes("}") {
                sound = (std::mem::take(&mut first) || self.takes(","))
                    && self.value(item, out).is_some();
            }
        });
        sound.then_some(())
    }
}
