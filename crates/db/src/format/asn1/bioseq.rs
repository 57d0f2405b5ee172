//! NCBI's `Bioseq`: a sequence with its ids, as archives, search strategies and PSSMs hold it in text.

use super::text::Asn1Value;
use super::write::Asn1Writer;
use crate::format::seqid::SeqId;
use karlin_core::alphabet::{dna, protein};
use karlin_core::mask::merged;
use karlin_core::{Molecule, Record, Result};

/// The notes that a sequence carries: BLAST+'s copy of the FASTA title, and karlin's lower case.
const DEFLINE: [&str; 2] = ["CFastaReader", "DefLine"];
const LOWER_CASE: [&str; 2] = ["karlin", "LowerCase"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bioseq {
    pub ids: Vec<SeqId>,
    /// The title without the ids, if it was parsed for them.
    pub description: String,
    /// Its title is the whole one of the FASTA file.
    pub record: Record,
}

impl Bioseq {
    pub fn read(value: Asn1Value, molecule: Molecule) -> Result<Self> {
        let mut sequence = Self {
            ids: SeqId::list_in(value.need_field("id")?),
            description: String::new(),
            record: Record::new("", Self::residues(value, molecule)?),
        };
        let (mut title, length) = (None, sequence.record.residues.len());
        for descriptor in value.list("descr") {
            let (kind, content) = descriptor.choice();
            if kind == "title" {
                sequence.description = content.text().into();
            } else if let Some(line) = note(content, DEFLINE) {
                let line = unescaped(&line.text());
                title = Some(line.strip_prefix('>').unwrap_or(&line).into());
            } else if let Some(list) = note(content, LOWER_CASE) {
                let ends = list.items().map(Asn1Value::integer);
                let ends: Vec<usize> = ends.collect::<Result<_>>()?;
                let ranges = ends.as_chunks().0.iter().map(|&[start, end]| start..end);
                let is_inside =
                    |range: &std::ops::Range<_>| !range.is_empty() && range.end <= length;
                sequence.record.lower_case = merged(ranges.filter(is_inside).collect());
            }
        }
        let Self {
            ids, description, ..
        } = &sequence;
        sequence.record.title = title.unwrap_or_else(|| match ids.iter().all(is_made_up) {
            true => description.clone(),
            false => format!("{} {description}", SeqId::join(ids)),
        });
        Ok(sequence)
    }

    /// The letters of a `Bioseq`, in any of the codings that BLAST+ writes.
    pub fn residues(value: Asn1Value, molecule: Molecule) -> Result<Vec<u8>> {
        let instance = value.need_field("inst")?;
        let length = instance.field("length").map(Asn1Value::integer);
        let length: Option<usize> = length.transpose()?;
        if length == Some(0) {
            return Ok(Vec::new());
        }
        let (coding, data) = instance.need_field("seq-data")?.choice();
        let text = data.text();
        let letters = || text.bytes().filter(|byte| !byte.is_ascii_whitespace());
        let digit = |letter| Some(char::from(letter).to_digit(16)? as u8);
        let digits = || letters().map(digit).collect::<Option<Vec<u8>>>();
        let codes = match (coding, molecule) {
            ("iupacna", Molecule::Dna) | ("iupacaa" | "ncbieaa", Molecule::Protein) => {
                letters().map(|letter| molecule.code(letter)).collect()
            }
            ("ncbi2na", Molecule::Dna) => {
                digits().map(|all| all.iter().flat_map(|two| [two >> 2, two & 3]).collect())
            }
            ("ncbi4na", Molecule::Dna) => digits().and_then(|all| {
                let code = |set| Some(dna::BASE_SET.iter().position(|own| own == set)? as u8);
                all.iter().map(code).collect()
            }),
            ("ncbistdaa", Molecule::Protein) => digits().and_then(|all| {
                let codes = all.as_chunks().0.iter().map(|[high, low]| high << 4 | low);
                let is_letter = |&code: &u8| usize::from(code) < protein::LETTERS.len();
                codes.map(|code| Some(code).filter(is_letter)).collect()
            }),
            _ => None,
        };
        let foreign = || data.fault(format!("this is not a {molecule} sequence"));
        let mut codes: Vec<u8> = codes.ok_or_else(foreign)?;
        let length = length.unwrap_or(codes.len());
        // Packed bases fill their last byte.
        let padding = if molecule == Molecule::Dna { 3 } else { 0 };
        if !(length..=length.saturating_add(padding)).contains(&codes.len()) {
            return Err(data.fault(format!("this sequence does not have {length} letters")));
        }
        codes.truncate(length);
        Ok(codes)
    }

    /// Whether its ids come from its title, and were not made up for it.
    pub fn is_parsed(&self) -> bool {
        let id = self.record.id();
        match &self.ids[..] {
            [SeqId::Local(name)] if name != id.trim_start_matches("lcl|") => false,
            ids => !ids.iter().all(is_made_up),
        }
    }

    pub fn write(&self, molecule: Molecule, out: &mut Asn1Writer) {
        let Record {
            title,
            residues,
            lower_case,
        } = &self.record;
        out.sequence(|out| {
            (out.named("id")).set(|out| self.ids.iter().for_each(|id| id.write(out)));
            out.named("descr").set(|out| {
                write_note(DEFLINE, out, |out| {
                    (out.named("data str")).string(&escaped(&format!(">{title}")));
                });
                if !self.description.is_empty() {
                    out.named("title").visible(&self.description);
                }
                if !lower_case.is_empty() {
                    write_note(LOWER_CASE, out, |out| {
                        let ends = lower_case.iter().flat_map(|range| [range.start, range.end]);
                        out.named("num").integer(2 * lower_case.len() as i64);
                        out.named("data ints").integers(ends.map(|end| end as i64));
                    });
                }
            });
            (out.named("inst")).sequence(|out| write_letters(residues, molecule, out));
        });
    }
}

fn is_made_up(id: &SeqId) -> bool {
    matches!(id, SeqId::Local(name) if name.starts_with("Query_") || name.starts_with("Subject_"))
}

fn write_letters(codes: &[u8], molecule: Molecule, out: &mut Asn1Writer) {
    match codes {
        [] => out.named("repr").enumerated(1, "virtual"),
        _ => out.named("repr").enumerated(2, "raw"),
    }
    match molecule {
        Molecule::Protein => out.named("mol").enumerated(3, "aa"),
        Molecule::Dna => out.named("mol").enumerated(4, "na"),
    }
    out.named("length").integer(codes.len() as i64);
    let packed = |bits: usize, value: fn(u8) -> u8| {
        codes.chunks(8 / bits).map(move |codes| {
            let place = |(&code, at): (&u8, usize)| value(code) << (8 - bits * at);
            codes.iter().zip(1..).map(place).sum()
        })
    };
    match molecule {
        _ if codes.is_empty() => {}
        Molecule::Protein => (out.named("seq-data ncbieaa")).letters(&molecule.decode(codes)),
        Molecule::Dna if codes.iter().all(|&code| code < 4) => {
            out.named("seq-data ncbi2na").octets(packed(2, |code| code));
        }
        Molecule::Dna => {
            let sets = packed(4, |code| dna::BASE_SET[usize::from(code & 15)]);
            out.named("seq-data ncbi4na").octets(sets);
        }
    }
}

/// The data of a `User-object` that has this type and this one label.
fn note<'a>(object: Asn1Value<'a>, [kind, label]: [&str; 2]) -> Option<Asn1Value<'a>> {
    let has = |value: Asn1Value, field, text: &str| {
        (value.field(field)).is_some_and(|found| found.choice().1.text() == text)
    };
    let entry = object.list("data").next()?;
    let is_meant = has(object, "type", kind) && has(entry, "label", label);
    Some(entry.field("data").filter(|_| is_meant)?.choice().1)
}

fn write_note([kind, label]: [&str; 2], out: &mut Asn1Writer, data: impl FnOnce(&mut Asn1Writer)) {
    out.named("user").sequence(|out| {
        out.named("type str").string(kind);
        out.named("data").list(|out| {
            out.sequence(|out| {
                out.named("label str").string(label);
                data(out);
            });
        });
    });
}

/// Text in printable ASCII, with the escapes of C.
pub fn escaped(text: &str) -> String {
    let mut ascii = String::new();
    for byte in text.bytes() {
        match byte {
            b'"' | b'\'' | b'\\' => ascii.extend(['\\', byte.into()]),
            b' '..=b'~' => ascii.push(byte.into()),
            _ => ascii += &format!("\\{byte:03o}"),
        }
    }
    ascii
}

/// The reverse of [`escaped`]. A title is one line, so an escaped line break becomes a space.
pub fn unescaped(text: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), text.bytes().peekable());
    while let Some(mut byte) = rest.next() {
        if byte == b'\\' {
            byte = match rest.next() {
                Some(first @ b'0'..=b'7') => (0..2)
                    .map_while(|_| rest.next_if(|digit| (b'0'..=b'7').contains(digit)))
                    .fold(first - b'0', |value, digit| value << 3 | (digit - b'0')),
                Some(b'a' | b'b' | b'f' | b'n' | b'r' | b't' | b'v') => b'\t',
                other => other.unwrap_or(b'\\'),
            };
        }
        bytes.push(if matches!(byte, b'\n' | b'\r') {
            b' '
        } else {
            byte
        });
    }
    String::from_utf8_lossy(&bytes).into()
}
