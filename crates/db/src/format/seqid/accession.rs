//! Which archive a bare accession belongs to, judged by its shape.

use super::Archive;
use karlin_core::Molecule;
use std::sync::LazyLock;

#[derive(Clone, Copy)]
struct Rule {
    prefix: &'static [u8],
    /// Bit n is set if the prefix is issued with n digits.
    digit_counts: u32,
    archive: Option<Archive>,
    molecule: Option<Molecule>,
}

/// For each first byte of a prefix, the rules that it may meet, in the order of the table.
static RULES: LazyLock<[Vec<Rule>; 256]> = LazyLock::new(|| {
    let table = include_str!("../../../data/accession_prefixes.txt");
    let rules_of = |line: &'static str| {
        let mut words = line.split(' ');
        let counts = words.next().unwrap_or_default().split(',');
        let digit_counts = counts.flat_map(str::parse).map(|n: u32| 1 << n).sum();
        let archive = words.next().and_then(Archive::from_tag);
        let molecule = match words.next() {
            Some("protein") => Some(Molecule::Protein),
            Some("dna") => Some(Molecule::Dna),
            _ => None,
        };
        words.map(move |prefix| Rule {
            prefix: prefix.as_bytes(),
            digit_counts,
            archive,
            molecule,
        })
    };
    let lines = table.lines().filter(|line| !line.starts_with('#'));
    let mut by_first = [const { Vec::new() }; 256];
    for rule in lines.flat_map(rules_of) {
        match rule.prefix[0] {
            b'?' => by_first.iter_mut().for_each(|rules| rules.push(rule)),
            first => by_first[usize::from(first)].push(rule),
        }
    }
    by_first
});

/// Whether `text` fits `shape`, where `9` is a digit, `A` a letter and `*` either.
pub fn fits(text: &[u8], shape: &str) -> bool {
    let fit = |(&byte, class): (&u8, u8)| match class {
        b'9' => byte.is_ascii_digit(),
        b'A' => byte.is_ascii_alphabetic(),
        _ => byte.is_ascii_alphanumeric(),
    };
    text.len() == shape.len() && text.iter().zip(shape.bytes()).all(fit)
}

/// The archive of an accession without its version, and the molecule if it names only one.
pub fn archive_of(accession: &str) -> Option<(Archive, Option<Molecule>)> {
    let text = accession.as_bytes().to_ascii_uppercase();
    let (prefix, number) = text.split_at(text.iter().position(u8::is_ascii_digit)?);
    let digits = match number {
        _ if number.iter().all(u8::is_ascii_digit) => number.len(),
        // Whole-genome projects mark scaffolds and proteins after the assembly's two digits.
        [_, b'0'..=b'9', b'S' | b'P', rest @ ..]
            if prefix.get(3).is_some_and(|&byte| byte != b'_')
                && rest.len() >= 5
                && rest.iter().all(u8::is_ascii_digit) =>
        {
            number.len() - 1
        }
        _ => return is_uniprot(&text).then_some((Archive::SwissProt, Some(Molecule::Protein))),
    };
    let digit_count = 1u32.checked_shl(digits.try_into().ok()?)?;
    let agrees = |(&wanted, &byte): (&u8, &u8)| wanted == b'?' || wanted == byte;
    let rule = RULES[usize::from(*prefix.first()?)]
        .iter()
        .filter(|rule| rule.prefix.len() == prefix.len())
        .filter(|rule| rule.digit_counts & digit_count != 0)
        .find(|rule| rule.prefix.iter().zip(prefix).all(agrees))?;
    let marked = number.contains(&b'P').then_some(Molecule::Protein);
    Some((rule.archive?, marked.or(rule.molecule)))
}

fn is_uniprot(text: &[u8]) -> bool {
    if matches!(text[0], b'O' | b'P' | b'Q') {
        fits(text, "A9***9")
    } else {
        fits(text, "A9A**9") || fits(text, "A9A**9A**9")
    }
}
