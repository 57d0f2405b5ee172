//! Turns ASN.1's binary form into text and back, by the schema, so that each type needs only one
//! encoder and one decoder. No type of the schema holds itself, which bounds the nesting.

use super::ber::{Decoder, Encoder, SEQUENCE, field};
use super::schema::{BOOLEAN, Field, MASK_INFO, MASK_LIST, SEQ_LOC, Type};
use super::text::{Token, Tokens};
use super::write::{Asn1, Asn1Writer};

/// A mask file or `Seq-loc` that this crate encoded, in any form.
pub fn masks_as(form: Asn1, bytes: Vec<u8>) -> Vec<u8> {
    let (name, kind) = match bytes[0] {
        _ if form == Asn1::Binary => return bytes,
        SEQUENCE => MASK_INFO,
        _ => SEQ_LOC,
    };
    Asn1Writer::write(form, name, |out| rewrite(kind, &bytes, out))
}

/// Writes a value that this crate encoded.
pub fn rewrite(kind: &Type, bytes: &[u8], out: &mut Asn1Writer) {
    copy(kind, &mut Decoder::new(bytes), out).expect("the schema covers what we encode");
}

fn copy(kind: &Type, input: &mut Decoder, out: &mut Asn1Writer) -> Option<()> {
    let named = |fields: &[Field], input: &mut Decoder, out: &mut Asn1Writer| {
        let number = input.peek()?.checked_sub(field(0))?;
        let (name, inner) = fields.get(usize::from(number))?;
        let out = match kind {
            Type::Choice(_) => out.choice(number, name),
            _ => out.field(number, name),
        };
        input.within(field(number), |input| copy(inner, input, out))
    };
    let mut items = Some(Vec::new());
    match kind {
        Type::Integer(names) => {
            let value = input.integer()?;
            match names.iter().find(|named| named.1 == value) {
                Some((name, _)) => out.named_integer(value, name),
                None => out.integer(value),
            }
        }
        Type::Boolean => out.boolean(input.primitive(BOOLEAN)? != [0]),
        Type::String => out.string(&input.string()?),
        Type::Choice(fields) => named(fields, input, out)?,
        Type::Sequence(fields) => {
            out.sequence(|out| items = input.list(|input| named(fields, input, out)));
        }
        Type::List(item) => out.list(|out| items = input.list(|input| copy(item, input, out))),
        Type::Unused => return None,
    }
    items.map(drop)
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
