//! The proteins of an entry: the translation of each CDS feature, with a name of its own.

use super::entry::{Cds, Entry};
use super::header::is_id;
use crate::translate::GeneticCode;
use crate::{Frame, Molecule, Record};
use gb_io::seq::{Feature, LocationError, Seq};
use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// `gb-io` reads a location by recursion. Real ones have operators three deep at most.
const DEEPEST_LOCATION: i32 = 16;

/// Hashes of the ids that a file's proteins have been given.
#[derive(Default)]
pub(super) struct Names(HashSet<u64>);

impl Names {
    /// RefSeq gives equal proteins one id, so a second copy goes by its locus tag.
    fn choose(&mut self, feature: &Feature) -> Option<String> {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let ids = ["protein_id", "locus_tag"].map(|key| value(feature, key));
        let mut ids = ids.into_iter().flatten().filter(|id| is_id(id));
        ids.find(|id| self.0.insert(hasher.hash_one(id)))
            .map(String::from)
    }
}

fn value<'a>(feature: &'a Feature, key: &'a str) -> Option<&'a str> {
    feature.qualifier_values(key).next().map(str::trim)
}

/// `id` is the entry's. An error gives the line of the CDS, and the cause.
pub(super) fn proteins(
    entry: Entry,
    id: &str,
    names: &mut Names,
    left_out: &mut Vec<(u64, &'static str)>,
) -> Result<Vec<Record>, (u64, String)> {
    let sequence = Seq {
        seq: entry.letters,
        ..Seq::empty()
    };
    let (mut proteins, mut code) = (Vec::new(), None);
    for (cds, number) in entry.features.iter().zip(1_usize..) {
        let fault = |cause: String| (cds.line, format!("the CDS is damaged: {cause}"));
        let feature = parse(cds).ok_or_else(|| fault("its lines cannot be read".into()))?;
        let is_pseudo = feature
            .qualifiers
            .iter()
            .any(|(key, _)| key.starts_with("pseudo"));
        let letters = match value(&feature, "translation").filter(|text| !text.is_empty()) {
            Some(text) if text.contains('"') => {
                return Err(fault(
                    "its translation does not end at a closing quote".into(),
                ));
            }
            Some(text) => given_letters(text).ok_or("has other characters than letters"),
            None if is_pseudo => continue,
            None => translate(&feature, &sequence, &mut code).map_err(fault)?,
        };
        // Public collections have such flaws, and their users cannot mend them.
        let Ok(mut letters) = letters.inspect_err(|cause| left_out.push((cds.line, cause))) else {
            continue;
        };
        letters.pop_if(|last| *last == b'*');
        let mut title = names
            .choose(&feature)
            .unwrap_or_else(|| format!("{id}_{number}"));
        title.extend([
            " ",
            value(&feature, "product")
                .or(value(&feature, "label"))
                .unwrap_or_default(),
        ]);
        for key in ["gene", "locus_tag"] {
            title.extend(value(&feature, key).map(|text| format!(" [{key}={text}]")));
        }
        title += &format!(" [location={id}:{}]", feature.location.to_gb_format());
        proteins.push(super::record(&title, letters, Molecule::Protein));
    }
    Ok(proteins)
}

/// Each CDS is parsed as an entry of its own, so that a fault has a line.
fn parse(cds: &Cds) -> Option<Feature> {
    let location = cds.text.split('/').next()?;
    let mut depths = location.bytes().scan(0, |depth, byte| {
        *depth += i32::from(byte == b'(') - i32::from(byte == b')');
        Some(*depth)
    });
    if depths.any(|depth| depth > DEEPEST_LOCATION) {
        return None;
    }
    // The parser waits for more text unless something that is no entry follows.
    let text = [
        "LOCUS       x\nFEATURES    Location/Qualifiers\n",
        &cds.text,
        "//\nEND\n",
    ]
    .concat();
    gb_io::reader::parse_slice(text.as_bytes())
        .ok()?
        .pop()?
        .features
        .pop()
}

/// SnapGene puts commas between the segments of a translation.
fn given_letters(text: &str) -> Option<Vec<u8>> {
    let letters = Vec::from_iter(text.bytes().filter(|byte| !b" ,".contains(byte)));
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || b"*-".contains(byte);
    letters.iter().all(is_letter).then_some(letters)
}

/// The inner error says why a sound CDS has no bases to translate. `code` is the genetic code that
/// was last used.
fn translate(
    feature: &Feature,
    sequence: &Seq,
    code: &mut Option<GeneticCode>,
) -> Result<Result<Vec<u8>, &'static str>, String> {
    let number = |key| match value(feature, key) {
        Some(text) => text
            .parse::<u8>()
            .or(Err(format!("its {key} is '{text:.20}'"))),
        None => Ok(1),
    };
    let (table, start) = (number("transl_table")?, number("codon_start")?);
    if !(1..=3).contains(&start) {
        return Err(format!("its codon_start is {start}"));
    }
    let bases = match sequence.extract_location(&feature.location) {
        Ok(bases) => bases,
        Err(LocationError::OutOfBounds(_) | LocationError::External(..)) => {
            return Ok(Err("has no translation, and lies outside the sequence"));
        }
        Err(_) => {
            return Ok(Err(
                "has no translation, and its location does not say which bases to join",
            ));
        }
    };
    let code = match code {
        Some(code) if code.id() == table => code,
        _ => code.insert(GeneticCode::new(table).map_err(|error| error.message)?),
    };
    let codes = code.translate(
        &Molecule::Dna.encode(&bases),
        Frame::Translated(start as i8),
    );
    let mut letters = Molecule::Protein.decode(&codes).into_bytes();
    // Other codons than ATG start genes, and then stand for methionine too.
    let location = feature.location.to_gb_format();
    let is_open = location.contains(if location.contains("complement") {
        '>'
    } else {
        '<'
    });
    let first = bases[..bases.len().min(3)].to_ascii_uppercase();
    if start == 1 && !is_open && matches!(first[..], [_, b'T', b'G'] | [b'A', b'T', _]) {
        letters[0] = b'M';
    }
    Ok(Ok(letters))
}
