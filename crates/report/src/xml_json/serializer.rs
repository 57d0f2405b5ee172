//! Writes nested, named values as XML or JSON. Some parsers read these line by line, so the layout
//! is that of NCBI's serializers, which no library gives.

use crate::print::{has_byte, number, pad, put};
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// A member's tag is led by its owner's type: `<Hit_num>`.
    Xml,
    Xml2,
    Json,
}

pub struct Serializer<'a> {
    dialect: Dialect,
    out: &'a mut String,
    depth: usize,
    /// The type whose members are being written.
    owner: &'static str,
    /// In JSON, whether what comes next needs no comma before it.
    is_first: bool,
}

pub fn escape_xml(text: &str) -> Cow<'_, str> {
    // XML has no way to write these.
    let is_illegal = |letter: char| {
        letter < ' ' && !matches!(letter, '\t' | '\n') || matches!(letter, '\u{fffe}' | '\u{ffff}')
    };
    match text.contains(is_illegal) {
        true => quick_xml::escape::escape(text.replace(is_illegal, " ")),
        false => quick_xml::escape::escape(text),
    }
}

impl<'a> Serializer<'a> {
    pub fn new(dialect: Dialect, depth: usize, owner: &'static str, out: &'a mut String) -> Self {
        Self {
            dialect,
            out,
            depth,
            owner,
            is_first: true,
        }
    }

    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// Lets other threads write items of the open list. The function takes an item's index and the
    /// text to append it to.
    pub fn resumer(&self) -> impl for<'b> Fn(usize, &'b mut String) -> Serializer<'b> + use<> {
        let (dialect, depth, owner) = (self.dialect, self.depth, self.owner);
        move |index, out| Serializer {
            is_first: index == 0,
            ..Serializer::new(dialect, depth, owner, out)
        }
    }

    pub fn out(&mut self) -> &mut String {
        self.out
    }

    pub fn text(&mut self, name: &str, text: &str) {
        let may_need_escaping = has_byte(text.as_bytes(), |byte| {
            let is_markup = (byte == b'<') | (byte == b'>') | (byte == b'&');
            let quotes = (byte == b'"') | (byte == b'\'') | (byte == b'\\');
            is_markup | quotes | !(b' '..=b'~').contains(&byte)
        });
        let is_json = self.dialect == Dialect::Json;
        self.member(name, |out| match (is_json, may_need_escaping) {
            (true, true) => put!(out, "{}", serde_json::Value::from(text)),
            (true, false) => out.extend(["\"", text, "\""]),
            (false, true) => *out += &escape_xml(text),
            (false, false) => *out += text,
        });
    }

    pub fn real(&mut self, name: &str, value: f64, digits: usize) {
        self.member(name, |out| number::write_general(out, value, digits));
    }

    pub fn integer(&mut self, name: &str, value: impl itoa::Integer) {
        self.member(name, |out| *out += itoa::Buffer::new().format(value));
    }

    #[inline]
    fn member(&mut self, name: &str, write_value: impl FnOnce(&mut String)) {
        self.open(name);
        write_value(self.out);
        self.close(name);
    }

    /// A member that is a structure of type `kind`.
    pub fn object<T>(
        &mut self,
        name: &str,
        kind: &'static str,
        members: impl FnOnce(&mut Self) -> T,
    ) -> T {
        match self.dialect {
            Dialect::Json => self.nest(name, kind, ["{", "}"], members),
            _ => self.list(name, |inner| inner.item(kind, members)),
        }
    }

    pub fn list<T>(&mut self, name: &str, items: impl FnOnce(&mut Self) -> T) -> T {
        self.nest(name, "", ["[", "]"], items)
    }

    /// An item of a list that is a structure of type `kind`.
    pub fn item<T>(&mut self, kind: &'static str, members: impl FnOnce(&mut Self) -> T) -> T {
        let name = if self.dialect == Dialect::Json {
            ""
        } else {
            kind
        };
        self.nest(name, kind, ["{", "}"], members)
    }

    fn nest<T>(
        &mut self,
        name: &str,
        owner: &'static str,
        brackets: [&str; 2],
        content: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let is_json = self.dialect == Dialect::Json;
        self.open(name);
        self.out.extend(is_json.then_some(brackets[0]));
        let (outer, start) = (std::mem::replace(&mut self.owner, owner), self.out.len());
        (self.depth, self.is_first) = (self.depth + 1, true);
        let outcome = content(self);
        (self.depth, self.is_first, self.owner) = (self.depth - 1, false, outer);
        if is_json || self.out.len() > start {
            self.new_line();
        }
        self.out.extend(is_json.then_some(brackets[1]));
        self.close(name);
        outcome
    }

    fn new_line(&mut self) {
        self.out.push('\n');
        pad(self.out, 2 * self.depth);
    }

    fn open(&mut self, name: &str) {
        if self.dialect != Dialect::Json {
            self.new_line();
            return self.tag("<", name);
        }
        self.out
            .extend((!std::mem::take(&mut self.is_first)).then_some(','));
        self.new_line();
        if !name.is_empty() {
            self.out.push('"');
            let mut rest = name;
            while let Some(hyphen) = rest.bytes().position(|byte| byte == b'-') {
                *self.out += &rest[..hyphen];
                self.out.push('_');
                rest = &rest[hyphen + 1..];
            }
            *self.out += rest;
            *self.out += "\": ";
        }
    }

    fn close(&mut self, name: &str) {
        if self.dialect != Dialect::Json {
            self.tag("</", name);
        }
    }

    #[inline]
    fn tag(&mut self, start: &str, name: &str) {
        *self.out += start;
        if self.dialect == Dialect::Xml && !self.owner.is_empty() {
            *self.out += self.owner;
            self.out.push('_');
        }
        *self.out += name;
        self.out.push('>');
    }
}
