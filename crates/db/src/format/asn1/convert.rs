//! Turns ASN.1's binary form into text and back, by the schema, so that each type needs only one
//! encoder and one decoder. No type of the schema holds itself, which bounds the nesting.

use super::ber::{Decoder, Encoder, SEQUENCE, field};
use super::schema::{BOOLEAN, MASK_INFO, MASK_LIST, SEQ_LOC, Type};
use super::text::{Token, Tokens};

/// The text of a mask file or `Seq-loc` that this crate encoded.
pub fn to_text(bytes: &[u8]) -> String {
    let (name, kind) = match bytes[0] {
        SEQUENCE => MASK_INFO,
        _ => SEQ_LOC,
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
        Type::Boolean => match input.primitive(BOOLEAN)? {
            [0] => *text += "FALSE",
            _ => *text += "TRUE",
        },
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
    let (mut tokens, mut bytes, mut expected) = (Tokens(text), Vec::new(), MASK_INFO);
    while !tokens.rest().is_empty() {
        tokens.takes_heading(expected.0).then_some(())?;
        encode(expected.1, &mut tokens, &mut Encoder(&mut bytes))?;
        expected = MASK_LIST;
    }
    Some(bytes)
}

/// Takes one value of this type, and appends its binary form.
pub fn encode(kind: &Type, tokens: &mut Tokens, out: &mut Encoder) -> Option<()> {
    let mut items = |item: &Type, tokens: &mut Tokens| {
        out.within(SEQUENCE, |out| {
            while !tokens.takes(Token::Close) {
                encode(item, tokens, out)?;
            }
            Some(())
        })
    };
    match (kind, tokens.next()?) {
        (Type::Sequence(fields), Token::Open) => items(&Type::Choice(fields), tokens)?,
        (Type::List(item), Token::Open) => items(item, tokens)?,
        (Type::Choice(fields), Token::Word(name)) => {
            let number = fields.iter().position(|field| field.0 == name)?;
            out.within(field(number as u8), |out| {
                encode(fields[number].1, tokens, out)
            })?;
        }
        (Type::Integer(names), Token::Word(word)) => {
            let named = names.iter().find(|named| named.0 == word);
            out.integer(named.map(|named| named.1).or_else(|| word.parse().ok())?);
        }
        (Type::Boolean, Token::Word(word @ ("FALSE" | "TRUE"))) => {
            out.0.extend([BOOLEAN, 1, u8::from(word == "TRUE")]);
        }
        (Type::String, Token::Quoted(text)) => out.string(&text),
        _ => return None,
    }
    Some(())
}
