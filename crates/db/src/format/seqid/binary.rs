//! Ids in the binary form of NCBI's ASN.1 type `Seq-id`.

use super::{ARCHIVES, Archive, SeqId};
use crate::format::asn1::ber::{Decoder, Encoder, SEQUENCE, field};
use crate::format::asn1::convert;
use crate::format::asn1::schema::SEQ_ID;
use crate::format::asn1::text::Asn1Value;
use crate::format::asn1::write::Asn1Writer;

const LOCAL: u8 = 0;
const BACKBONE_SEQUENCE: u8 = 1;
const BACKBONE_MOLECULE: u8 = 2;
const IMPORT: u8 = 3;
const PATENT: u8 = 8;
const GENERAL: u8 = 10;
const GI: u8 = 11;
const PDB: u8 = 14;

impl SeqId {
    /// The ids in a list in ASN.1 text, up to the first that has a field which is not known here.
    pub fn list_in(value: Asn1Value) -> Vec<Self> {
        let mut tokens = value.tokens;
        let next = || {
            let mut bytes = Vec::new();
            convert::encode(SEQ_ID, &mut tokens, &mut Encoder(&mut bytes))?;
            Self::decode(&mut Decoder::new(&bytes))
        };
        std::iter::from_fn(next).collect()
    }

    pub fn write(&self, out: &mut Asn1Writer) {
        let mut bytes = Vec::with_capacity(128);
        self.encode(&mut Encoder(&mut bytes));
        convert::rewrite(SEQ_ID, &bytes, out);
    }

    pub(crate) fn decode(input: &mut Decoder) -> Option<Self> {
        let tag = input.peek()?;
        input.within(tag, |input| match tag.checked_sub(field(0))? {
            LOCAL => decode_name(input).map(Self::Local),
            BACKBONE_SEQUENCE => unsigned(input).map(Self::BackboneSequence),
            BACKBONE_MOLECULE => unsigned(input).map(Self::BackboneMolecule),
            GI => unsigned(input).map(Self::Gi),
            branch => input.within(SEQUENCE, |fields| decode_fields(branch, fields)),
        })
    }

    pub(crate) fn encode(&self, out: &mut Encoder) {
        match self {
            Self::Local(name) => out.within(field(LOCAL), |out| encode_name(name, out)),
            Self::Gi(number) => out.integer_field(GI, *number as i64),
            Self::BackboneSequence(number) => out.integer_field(BACKBONE_SEQUENCE, *number as i64),
            Self::BackboneMolecule(number) => out.integer_field(BACKBONE_MOLECULE, *number as i64),
            Self::Import(number) => {
                out.sequence_field(IMPORT, |out| out.integer_field(0, *number as i64))
            }
            Self::Archived {
                archive,
                accession,
                version,
                name,
            } => out.sequence_field(ARCHIVES[*archive as usize].2, |out| {
                let release = match archive {
                    Archive::SwissProt if !name.is_empty() => "reviewed",
                    Archive::Trembl => "unreviewed",
                    _ => "",
                };
                for (number, text) in (0..).zip([name, accession, release]) {
                    if !text.is_empty() {
                        out.string_field(number, text);
                    }
                }
                if let Some(version) = *version {
                    out.integer_field(3, version.into());
                }
            }),
            Self::General { database, tag } => out.sequence_field(GENERAL, |out| {
                out.string_field(0, database);
                out.within(field(1), |out| encode_name(tag, out));
            }),
            Self::Patent {
                country,
                number,
                sequence,
                application,
            } => out.sequence_field(PATENT, |out| {
                out.integer_field(0, *sequence as i64);
                out.sequence_field(1, |out| {
                    out.string_field(0, country);
                    out.within(field(1), |out| {
                        out.string_field(application.is_some().into(), number)
                    });
                    if let Some(document) = application.as_ref().filter(|it| !it.is_empty()) {
                        out.string_field(2, document);
                    }
                });
            }),
            Self::Pdb { entry, chain } => out.sequence_field(PDB, |out| {
                out.string_field(0, entry);
                if chain != " " {
                    if let &[letter] = chain.as_bytes() {
                        out.integer_field(1, letter.into());
                    }
                    out.string_field(3, chain);
                }
            }),
        }
    }
}

/// GIs from 2^31 up were once stored as negative 32-bit numbers.
fn unsigned(input: &mut Decoder) -> Option<u64> {
    let value = input.integer()?;
    Some(u64::try_from(value).unwrap_or(u64::from(value as u32)))
}

/// An `Object-id` is a number or a string.
fn decode_name(input: &mut Decoder) -> Option<String> {
    match input.optional(0, Decoder::integer)? {
        Some(number) => Some(number.to_string()),
        None => input.within(field(1), Decoder::string),
    }
}

fn encode_name(name: &str, out: &mut Encoder) {
    let canonical = name == "0" || name.starts_with(|first| matches!(first, '1'..='9'));
    match name.parse::<i32>() {
        Ok(number) if canonical => out.integer_field(0, number.into()),
        _ => out.string_field(1, name),
    }
}

fn decode_fields(branch: u8, input: &mut Decoder) -> Option<SeqId> {
    match branch {
        IMPORT => input.within(field(0), unsigned).map(SeqId::Import),
        GENERAL => Some(SeqId::General {
            database: input.within(field(0), Decoder::string)?,
            tag: input.within(field(1), decode_name)?,
        }),
        PATENT => {
            let sequence = input.within(field(0), unsigned)?;
            input.within(field(1), |input| {
                input.within(SEQUENCE, |input| decode_patent(sequence, input))
            })
        }
        PDB => {
            let entry = input.within(field(0), Decoder::string)?;
            let letter = input.optional(1, Decoder::integer)?.map(|code| code as u8);
            let letter = letter.filter(|&code| code > b' ').unwrap_or(b' ');
            input.optional(2, |_release_date| Some(()))?;
            let chain = input.optional(3, Decoder::string)?;
            let chain = chain.unwrap_or_else(|| char::from(letter).into());
            Some(SeqId::Pdb { entry, chain })
        }
        _ => {
            let archive = ARCHIVES.iter().find(|row| row.2 == branch)?.0;
            let name = input.optional(0, Decoder::string)?.unwrap_or_default();
            let accession = input.optional(1, Decoder::string)?.unwrap_or_default();
            let release = input.optional(2, Decoder::string)?;
            Some(SeqId::Archived {
                archive: match (archive, release.as_deref()) {
                    (Archive::SwissProt, Some("unreviewed")) => Archive::Trembl,
                    _ => archive,
                },
                accession,
                version: input.optional(3, unsigned)?.map(|version| version as u32),
                name,
            })
        }
    }
}

fn decode_patent(sequence: u64, input: &mut Decoder) -> Option<SeqId> {
    let country = input.within(field(0), Decoder::string)?;
    let (kind, number) = input.within(field(1), |choice| {
        let kind = choice.peek()?;
        Some((kind, choice.within(kind, Decoder::string)?))
    })?;
    let document = input.optional(2, Decoder::string)?.unwrap_or_default();
    Some(SeqId::Patent {
        country,
        number,
        sequence,
        application: (kind == field(1)).then_some(document),
    })
}
