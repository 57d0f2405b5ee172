//! The files that maskers write for `makeblastdb -mask_data`: NCBI's `Blast-db-mask-info`.

use crate::format::asn1::ber::{Decoder, Encoder, SEQUENCE, field};
use crate::format::asn1::convert;
use crate::format::asn1::schema::BOOLEAN;
use crate::format::asn1::write::Asn1;
use crate::format::masks::{OTHER_PROGRAM, PROGRAMS};
use crate::format::seqid::SeqId;
use karlin_core::input::LONGEST_SEQUENCE;
use karlin_core::{Error, Result};
use std::ops::Range;
use std::path::Path;

// The branches of a `Seq-loc` that masks use.
const INTERVAL: u8 = 3;
const INTERVALS: u8 = 4;

/// The masked stretches of one sequence.
pub type MaskedSequence = (SeqId, Vec<Range<usize>>);

/// What one masker found in a set of sequences.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MaskInfo {
    /// NCBI's number for the masker, such as [`MaskInfo::DUST`].
    pub program: u32,
    /// The masker's parameters, as text.
    pub options: String,
    /// Only sequences that have masks. Those of unparsed FASTA are `lcl|1`, `lcl|2` and so on.
    pub masks: Vec<MaskedSequence>,
}

impl MaskInfo {
    pub const DUST: u32 = 10;
    pub const SEG: u32 = 20;
    pub const WINDOW_MASKER: u32 = 30;

    /// NCBI's number for the masker of this name. All that it does not know share one.
    pub fn program_named(name: &str) -> u32 {
        let known = PROGRAMS.iter().find(|one| one.1.eq_ignore_ascii_case(name));
        known.map_or(OTHER_PROGRAM, |one| one.0)
    }

    /// Reads what a masker wrote as `maskinfo_asn1_bin` or `maskinfo_asn1_text`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().display();
        let bytes = std::fs::read(&path);
        let bytes = bytes.map_err(|cause| Error::input(format!("cannot read {name}: {cause}")))?;
        Self::parse(&bytes).ok_or_else(|| {
            Error::input(format!(
                "{name} is damaged, or is not a masker's -outfmt maskinfo_asn1_bin or maskinfo_asn1_text"
            ))
        })
    }

    /// As [`MaskInfo::read`], from bytes in memory.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        match bytes.first()? {
            &SEQUENCE => Self::decode(bytes),
            _ => Self::decode(&convert::to_binary(std::str::from_utf8(bytes).ok()?)?),
        }
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let mut input = Decoder::new(bytes);
        let mut masks = Vec::new();
        let (program, options, mut more) = input.within(SEQUENCE, |info| {
            info.within(field(0), Decoder::integer)?;
            let program = info.within(field(1), Decoder::integer)?.try_into().ok()?;
            let options = info.within(field(2), Decoder::string)?;
            let more = info.within(field(3), |list| decode_list(list, &mut masks))?;
            Some((program, options, more))
        })?;
        while more {
            more = decode_list(&mut input, &mut masks)?;
        }
        input.peek().is_none().then_some(Self {
            program,
            options,
            masks,
        })
    }

    /// The whole file.
    pub fn encode(&self, form: Asn1) -> Vec<u8> {
        let mut bytes = Vec::new();
        Encoder(&mut bytes).within(SEQUENCE, |info| {
            // These are the numbers of BLAST+'s maskers; makeblastdb assigns numbers of its own.
            let number = match self.program {
                Self::SEG => 1,
                Self::DUST => 2,
                Self::WINDOW_MASKER => 3,
                _ => 0,
            };
            info.integer_field(0, number);
            info.integer_field(1, self.program.into());
            info.string_field(2, &self.options);
            info.sequence_field(3, |list| {
                list.sequence_field(0, |out| {
                    for masked in &self.masks {
                        encode_location(masked, out);
                    }
                });
                list.within(field(1), |more| more.0.extend([BOOLEAN, 1, 0]));
            });
        });
        convert::masks_as(form, bytes)
    }

    /// One sequence's masks as a `Seq-loc` of its own.
    pub fn encode_location(masked: &MaskedSequence, form: Asn1) -> Vec<u8> {
        let mut bytes = Vec::new();
        encode_location(masked, &mut Encoder(&mut bytes));
        convert::masks_as(form, bytes)
    }
}

fn encode_location((id, ranges): &MaskedSequence, out: &mut Encoder) {
    let interval = |range: &Range<usize>, out: &mut Encoder| {
        out.integer_field(0, range.start as i64);
        out.integer_field(1, range.end as i64 - 1);
        out.within(field(3), |out| id.encode(out));
    };
    match &ranges[..] {
        [only] => out.sequence_field(INTERVAL, |out| interval(only, out)),
        _ => out.sequence_field(INTERVALS, |out| {
            for range in ranges {
                out.within(SEQUENCE, |out| interval(range, out));
            }
        }),
    }
}

/// Reads a `Blast-mask-list`, and returns whether another follows.
fn decode_list(input: &mut Decoder, masks: &mut Vec<MaskedSequence>) -> Option<bool> {
    let mut interval = |input: &mut Decoder| {
        let (id, range) = input.within(SEQUENCE, decode_interval)?;
        match masks.last_mut() {
            Some((last, ranges)) if *last == id => ranges.push(range),
            _ => masks.push((id, Vec::from([range]))),
        }
        Some(())
    };
    let mut location = |input: &mut Decoder| match input.optional(INTERVAL, &mut interval)? {
        None => input
            .within(field(INTERVALS), |all| all.list(&mut interval))
            .map(drop),
        done => done,
    };
    input.within(SEQUENCE, |list| {
        list.within(field(0), |all| all.list(&mut location))?;
        list.within(field(1), |more| Some(more.primitive(BOOLEAN)? != [0]))
    })
}

fn decode_interval(input: &mut Decoder) -> Option<(SeqId, Range<usize>)> {
    let mut position =
        |number| usize::try_from(input.within(field(number), Decoder::integer)?).ok();
    let (first, last) = (position(0)?, position(1)?);
    input.optional(2, |_strand| Some(()))?;
    let id = input.within(field(3), SeqId::decode)?;
    (first <= last && last < LONGEST_SEQUENCE).then(|| (id, first..last + 1))
}
