//! The writer of ASN.1 values, in text, binary or JSON, laid out as NCBI's programs lay them out.

use super::ber::{self, Encoder};
use super::schema::BOOLEAN;
use std::fmt::Arguments;
use std::io::Write;

const REAL: u8 = 0x09;
const ENUMERATED: u8 = 0x0a;
const SET: u8 = 0x31;
/// The letters of a sequence are broken into lines of this width.
const WIDTH: usize = 78;

/// The forms of ASN.1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asn1 {
    Binary,
    Text,
    Json,
}

/// Writes one value. [`field`](Self::field) and [`choice`](Self::choice) name the value that follows.
///
/// ```
/// use karlin_db::{Asn1, Asn1Writer};
/// let text = Asn1Writer::write(Asn1::Text, "Score", |out| {
///     out.sequence(|out| out.field(1, "value").choice(0, "real").real(0.25))
/// });
/// assert_eq!(text, b"Score ::= {\n  value real { 25, 10, -2 }\n}\n");
/// ```
pub struct Asn1Writer {
    form: Asn1,
    bytes: Vec<u8>,
    depth: usize,
    place: Place,
}

/// Where the writer is within the innermost sequence or list.
#[derive(Clone, Copy, Default)]
struct Place {
    has_items: bool,
    /// The fields and choices that are open, and end with the next value.
    names: usize,
    choices: usize,
}

impl Asn1Writer {
    /// The value that `write` writes, as one of the type `kind`.
    pub fn write(form: Asn1, kind: &str, write: impl FnOnce(&mut Self)) -> Vec<u8> {
        let mut out = Self {
            form,
            bytes: Vec::new(),
            depth: 0,
            place: Place::default(),
        };
        match form {
            Asn1::Binary => write(&mut out),
            Asn1::Text => {
                out.put(format_args!("{kind} ::= "));
                write(&mut out);
            }
            Asn1::Json => out.sequence(|out| write(out.field(0, &kind.replace('-', "_")))),
        }
        out.bytes.extend((form != Asn1::Binary).then_some(b'\n'));
        out.bytes
    }

    /// Starts the field at position `number` of its sequence.
    pub fn field(&mut self, number: u8, name: &str) -> &mut Self {
        self.begin();
        self.name(number, name)
    }

    /// Starts the branch at position `number` of a choice.
    pub fn choice(&mut self, number: u8, name: &str) -> &mut Self {
        self.begin();
        if self.form == Asn1::Json {
            self.bytes.push(b'{');
            self.depth += 1;
            self.place.choices += 1;
            self.new_line();
        }
        self.name(number, name)
    }

    /// Starts a field, and any choices within it, of a type that is written only as text.
    pub fn named(&mut self, names: &str) -> &mut Self {
        assert_eq!(self.form, Asn1::Text, "the other forms need numbers");
        self.field(0, names)
    }

    pub fn sequence(&mut self, fields: impl FnOnce(&mut Self)) {
        self.compound(ber::SEQUENCE, *b"{}", fields);
    }

    /// A `SEQUENCE OF`.
    pub fn list(&mut self, items: impl FnOnce(&mut Self)) {
        self.compound(ber::SEQUENCE, *b"[]", items);
    }

    /// A `SET OF`.
    pub fn set(&mut self, items: impl FnOnce(&mut Self)) {
        self.compound(SET, *b"[]", items);
    }

    pub fn integer(&mut self, value: i64) {
        self.value(|out| match out.form {
            Asn1::Binary => Encoder(&mut out.bytes).integer(value),
            _ => out.put(format_args!("{value}")),
        });
    }

    pub fn integers(&mut self, values: impl IntoIterator<Item = i64>) {
        self.list(|out| values.into_iter().for_each(|value| out.integer(value)));
    }

    /// An integer that has a name.
    pub(super) fn named_integer(&mut self, value: i64, name: &str) {
        match self.form {
            Asn1::Binary => self.integer(value),
            _ => self.enumerated(0, name),
        }
    }

    pub fn enumerated(&mut self, number: u8, name: &str) {
        self.value(|out| match out.form {
            Asn1::Binary => out.bytes.extend([ENUMERATED, 1, number]),
            Asn1::Text => out.bytes.extend(name.as_bytes()),
            Asn1::Json => out.put(format_args!("\"{name}\"")),
        });
    }

    pub fn boolean(&mut self, value: bool) {
        self.value(|out| match out.form {
            Asn1::Binary => out.bytes.extend([BOOLEAN, 1, value.into()]),
            Asn1::Text => out
                .bytes
                .extend(if value { "TRUE" } else { "FALSE" }.bytes()),
            Asn1::Json => out.put(format_args!("{value}")),
        });
    }

    /// To 15 digits. Text has a mantissa, a base and an exponent, and the other forms C's `%g`.
    pub fn real(&mut self, value: f64) {
        // The largest numbers would be rounded up to infinity.
        let written = format!("{:.14e}", value.clamp(-1e308, 1e308));
        let (mantissa, power) = written.split_once('e').unwrap_or(("0.", "0"));
        let mantissa = mantissa.trim_end_matches('0');
        let (whole, fraction) = mantissa.split_once('.').unwrap_or_default();
        let power: i32 = power.parse().unwrap_or_default();
        let general = || match (power, fraction.len() as i32 - power) {
            (-4..15, decimals) => format!("{value:.*}", decimals.max(0) as usize),
            _ => format!("{}e{power:+03}", mantissa.trim_end_matches('.')),
        };
        self.value(|out| match out.form {
            Asn1::Text => {
                let power = power - fraction.len() as i32;
                out.put(format_args!("{{ {whole}{fraction}, 10, {power} }}"));
            }
            Asn1::Json => out.bytes.extend(general().bytes()),
            Asn1::Binary => {
                let text = general();
                out.bytes.extend([REAL, text.len() as u8 + 1, 0]);
                out.bytes.extend(text.bytes());
            }
        });
    }

    /// Text as it is, but for control characters. An id must stay as it is to be found again.
    pub fn string(&mut self, text: &str) {
        self.value(|out| {
            if out.form == Asn1::Binary {
                return Encoder(&mut out.bytes).string(text);
            }
            out.bytes.push(b'"');
            for byte in text.bytes() {
                match (byte, out.form) {
                    (b'"', Asn1::Text) => out.bytes.extend(b"\"\""),
                    (b'"' | b'\\', Asn1::Json) => out.bytes.extend([b'\\', byte]),
                    (..b' ', _) => out.bytes.push(b'#'),
                    _ => out.bytes.push(byte),
                }
            }
            out.bytes.push(b'"');
        });
    }

    /// Text with `#` for each byte that is not printable ASCII, of which NCBI's readers complain.
    pub fn visible(&mut self, text: &str) {
        let shown = |byte| match byte {
            b' '..=b'~' => char::from(byte),
            _ => '#',
        };
        self.string(&String::from_iter(text.bytes().map(shown)));
    }

    /// The letters of a sequence, in text.
    pub fn letters(&mut self, letters: &str) {
        self.wrapped("\"", letters.bytes(), "\"");
    }

    /// An `OCTET STRING`, in text.
    pub fn octets(&mut self, octets: impl Iterator<Item = u8>) {
        let digits = octets.flat_map(|octet| [octet >> 4, octet & 15]);
        let digits = digits.map(|digit| b"0123456789ABCDEF"[usize::from(digit)]);
        self.wrapped("'", digits, "'H");
    }

    fn wrapped(&mut self, opening: &str, letters: impl Iterator<Item = u8>, closing: &str) {
        self.value(|out| {
            out.bytes.extend(opening.bytes());
            let mut column = (out.bytes.iter().rev().take_while(|&&byte| byte != b'\n')).count();
            for letter in letters {
                if column >= WIDTH {
                    out.bytes.push(b'\n');
                    column = 0;
                }
                out.bytes.push(letter);
                column += 1;
            }
            out.bytes.extend(closing.bytes());
        });
    }

    fn put(&mut self, text: Arguments) {
        self.bytes.write_fmt(text).expect("a vector takes all");
    }

    fn new_line(&mut self) {
        self.bytes.push(b'\n');
        self.bytes.resize(self.bytes.len() + 2 * self.depth, b' ');
    }

    /// Starts the next item of a sequence or a list, unless a name has started it already.
    fn begin(&mut self) {
        if self.form != Asn1::Binary && self.place.names == 0 && self.depth > 0 {
            self.bytes.extend(self.place.has_items.then_some(b','));
            self.place.has_items = true;
            self.new_line();
        }
    }

    fn name(&mut self, number: u8, name: &str) -> &mut Self {
        self.place.names += 1;
        match self.form {
            Asn1::Binary => self.bytes.extend([ber::field(number), ber::INDEFINITE]),
            Asn1::Text => self.bytes.extend(name.bytes().chain([b' '])),
            Asn1::Json => self.put(format_args!("\"{}\": ", name.replace('-', "_"))),
        }
        self
    }

    fn value(&mut self, write: impl FnOnce(&mut Self)) {
        self.begin();
        write(self);
        if self.form == Asn1::Binary {
            self.bytes
                .resize(self.bytes.len() + 2 * self.place.names, 0);
        }
        for _ in 0..self.place.choices {
            self.close(b'}');
        }
        (self.place.names, self.place.choices) = (0, 0);
    }

    fn close(&mut self, bracket: u8) {
        self.depth -= 1;
        self.new_line();
        self.bytes.push(bracket);
    }

    fn compound(&mut self, tag: u8, json: [u8; 2], write: impl FnOnce(&mut Self)) {
        self.value(|out| {
            let outer = std::mem::take(&mut out.place);
            if out.form == Asn1::Binary {
                out.bytes.extend([tag, ber::INDEFINITE]);
                write(out);
                out.bytes.extend([0, 0]);
            } else {
                let [opening, closing] = if out.form == Asn1::Json { json } else { *b"{}" };
                out.bytes.push(opening);
                out.depth += 1;
                write(out);
                out.close(closing);
            }
            out.place = outer;
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reals_have_the_forms_of_ncbi() {
        for (value, text, general) in [
            (0.0, "{ 0, 10, 0 }", "0"),
            (100.0, "{ 1, 10, 2 }", "100"),
            (-1.0, "{ -1, 10, 0 }", "-1"),
            (0.00125, "{ 125, 10, -5 }", "0.00125"),
            (2e-5, "{ 2, 10, -5 }", "2e-05"),
            (
                2.0 / 3.0,
                "{ 666666666666667, 10, -15 }",
                "0.666666666666667",
            ),
            (f64::MAX, "{ 1, 10, 308 }", "1e+308"),
        ] {
            let written = |form| Asn1Writer::write(form, "R", |out| out.real(value));
            assert_eq!(written(Asn1::Text), format!("R ::= {text}\n").as_bytes());
            assert_eq!(&written(Asn1::Binary)[3..], general.as_bytes());
        }
    }
}
