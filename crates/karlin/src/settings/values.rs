//! Reads the values of settings from text. An error says what to give instead.

use karlin_core::mask::{Dust, Seg};
use karlin_report::{AlignmentOrder, Side, SubjectOrder};
use karlin_search::{Composition, Program, Strand, TemplateKind};
use std::ops::Range;
use std::str::FromStr;

type Parsed<T> = Result<T, &'static str>;

/// No search keeps within less memory than this.
pub(crate) const LEAST_MEMORY: u64 = 64_000_000;

/// A masker's parameters, which are None where it is turned off.
fn masker<T: Default>(text: &str, read: impl Fn([&str; 3], T) -> Option<T>) -> Option<Option<T>> {
    match text.split_whitespace().collect::<Vec<_>>()[..] {
        ["no"] => Some(None),
        ["yes"] => Some(Some(T::default())),
        [first, second, third] => read([first, second, third], T::default()).map(Some),
        _ => None,
    }
}

/// As in BLAST+, a number that is not above 0 stands for the default.
fn or_default<T: FromStr + Default + PartialOrd>(text: &str, default: T) -> Option<T> {
    let number: T = text.strip_prefix('-').unwrap_or(text).parse().ok()?;
    Some(match text.starts_with('-') || number == T::default() {
        true => default,
        false => number,
    })
}

pub fn seg(text: &str) -> Parsed<Option<Seg>> {
    let read = |[window, trigger, extension]: [&str; 3], usual: Seg| {
        Some(Seg {
            window: or_default(window, usual.window)?,
            trigger: or_default(trigger, usual.trigger)?,
            extension: or_default(extension, usual.extension)?,
        })
    };
    masker(text, read).ok_or("give yes, no, or three numbers such as '12 2.2 2.5'")
}

pub fn dust(text: &str) -> Parsed<Option<Dust>> {
    let read = |[level, window, linker]: [&str; 3], usual: Dust| {
        Some(Dust {
            level: or_default(level, usual.level)?,
            window: or_default(window, usual.window)?,
            linker: or_default(linker, usual.linker)?,
        })
    };
    masker(text, read).ok_or("give yes, no, or three numbers such as '20 64 1'")
}

/// A size such as `500MB`, `8G` or `2GiB`.
pub fn bytes(text: &str) -> Option<u64> {
    let unit_start = text
        .find(|c: char| c.is_ascii_alphabetic())
        .unwrap_or(text.len());
    let (number, unit) = text.split_at(unit_start);
    let factor = match unit.to_ascii_uppercase().trim_end_matches('B') {
        "" => 1.0,
        "K" => 1e3,
        "M" => 1e6,
        "G" => 1e9,
        "T" => 1e12,
        "KI" => f64::from(1 << 10),
        "MI" => f64::from(1 << 20),
        "GI" => f64::from(1 << 30),
        "TI" => (1_u64 << 40) as f64,
        _ => f64::NAN,
    };
    let bytes = (number.trim().parse::<f64>().ok()? * factor).round();
    (1.0..1e19).contains(&bytes).then_some(bytes as u64)
}

pub fn memory(text: &str) -> Parsed<u64> {
    let bytes = bytes(text).filter(|&bytes| bytes >= LEAST_MEMORY);
    bytes.ok_or("give a size of at least 64M, such as 500M or 8G")
}

/// Bytes, with a unit of powers of 1000 (`KB`) or 1024 (`KiB`).
pub fn file_size(text: &str) -> Result<u32, String> {
    let bytes = bytes(text).and_then(|bytes| bytes.try_into().ok());
    bytes.ok_or_else(|| "give a size below 4GiB, such as 500MB".into())
}

pub fn word(text: &str) -> Parsed<String> {
    Ok(text.into())
}

pub fn program(text: &str) -> Parsed<Program> {
    Program::named(text)
        .ok_or("give blastp, blastn, blastx, tblastn, tblastx, rpsblast or rpstblastn")
}

pub fn taxids(text: &str) -> Result<Vec<u32>, String> {
    karlin_db::lists::parse_numbers(text, "taxid")
}

pub fn up_to<const MOST: usize>(text: &str) -> Result<usize, String> {
    let number = count(text).ok().filter(|&number| number <= MOST);
    number.ok_or_else(|| format!("give a whole number from 0 to {MOST}"))
}

pub fn subject_order(text: &str) -> Result<SubjectOrder, String> {
    use SubjectOrder::*;
    Ok([Evalue, Score, TotalScore, Identity, QueryCoverage][up_to::<4>(text)?])
}

pub fn alignment_order(text: &str) -> Result<AlignmentOrder, String> {
    use AlignmentOrder::*;
    Ok([Evalue, Score, QueryStart, Identity, SubjectStart][up_to::<4>(text)?])
}

pub fn boolean(text: &str) -> Parsed<bool> {
    match text.to_lowercase().as_str() {
        "true" | "t" | "yes" | "y" | "1" => Ok(true),
        "false" | "f" | "no" | "n" | "0" => Ok(false),
        _ => Err("give true or false"),
    }
}

pub fn real(text: &str) -> Parsed<f64> {
    // Scripts write 1e999 for no limit, but `inf` and `nan` are no numbers to BLAST+.
    let number = text
        .trim()
        .parse()
        .ok()
        .map(|n: f64| n.clamp(f64::MIN, f64::MAX));
    let number = number.filter(|_| text.contains(|c: char| c.is_ascii_digit()));
    number.ok_or("give a number, such as 10, 0.5 or 1e-5")
}

pub fn count(text: &str) -> Parsed<usize> {
    text.trim()
        .parse()
        .or(Err("give a whole number, 0 or more"))
}

/// A count that may be written as `1e9`, `3.1G` or `1,000,000`.
pub fn size(text: &str) -> Parsed<usize> {
    let in_threes = text.split(',').skip(1).all(|group| group.len() == 3);
    let text = text.replace(|letter| letter == ',' && in_threes, "");
    let scientific = text.trim().parse::<f64>().ok();
    let whole = scientific.filter(|number| number.fract() == 0.0 && (0.0..1e19).contains(number));
    let with_unit = || bytes(&text).filter(|_| scientific.is_none());
    let number = whole.map(|number| number as u64).or_else(with_unit);
    let number = count(&text).ok().or(number.map(|number| number as usize));
    number.ok_or("give a whole number, such as 2500, 1e9 or 3.1G")
}

pub fn gap_cost(text: &str) -> Parsed<i32> {
    match real(text) {
        Ok(cost) if cost.fract() != 0.0 => Err(
            "costs are whole numbers, and a gap of k letters costs gapopen + k * gapextend. \
             Nearest to EMBOSS's 10 and 0.5 is -gapopen 9 -gapextend 1. For the very same \
             alignments, double every score (for DNA -reward 10 -penalty -8, or else a -matrix \
             file) and give -gapopen 19 -gapextend 1",
        ),
        Ok(cost) if cost.abs() <= f64::from(i32::MAX) => Ok(cost as i32),
        _ => Err("give a whole number"),
    }
}

pub fn positive(text: &str) -> Parsed<usize> {
    let number = count(text).ok().filter(|&number| number > 0);
    number.ok_or("give a whole number, 1 or more")
}

/// `start-stop`, one-based and inclusive.
pub fn window(text: &str) -> Parsed<Range<usize>> {
    let ends = text.split_once('-');
    match ends.map(|(start, stop)| (positive(start), positive(stop))) {
        Some((Ok(start), Ok(stop))) if start < stop => Ok(start - 1..stop),
        Some((Ok(_), Ok(_))) => Err("the start must be less than the stop"),
        _ => Err("give start-stop, counted from 1, such as 101-300"),
    }
}

pub fn composition(text: &str) -> Parsed<Composition> {
    match text.to_lowercase().as_str() {
        "0" | "f" | "false" | "n" | "no" | "none" | "off" => Ok(Composition::Off),
        "1" => Ok(Composition::Rescale),
        "2" | "t" | "true" | "d" | "default" => Ok(Composition::Conditional),
        "3" => Ok(Composition::Adjust),
        _ => Err("give 0 (or F), 1, 2 (or T or D) or 3"),
    }
}

pub fn strand(text: &str) -> Parsed<Strand> {
    match text {
        "both" => Ok(Strand::Both),
        "plus" => Ok(Strand::Plus),
        "minus" => Ok(Strand::Minus),
        _ => Err("give both, plus or minus"),
    }
}

pub fn side(text: &str) -> Parsed<Side> {
    match text {
        "query" => Ok(Side::Query),
        "subject" => Ok(Side::Subject),
        _ => Err("give query or subject"),
    }
}

/// A number of letters, or `usize::MAX` for all.
pub fn flank(text: &str) -> Parsed<usize> {
    match text {
        "all" | "whole" => Ok(usize::MAX),
        _ => count(text).or(Err("give a number of letters, or all")),
    }
}

pub fn template_kind(text: &str) -> Parsed<TemplateKind> {
    match text {
        "coding" => Ok(TemplateKind::Coding),
        "optimal" => Ok(TemplateKind::Optimal),
        "coding_and_optimal" => Ok(TemplateKind::CodingAndOptimal),
        _ => Err("give coding, optimal or coding_and_optimal"),
    }
}

pub fn above_zero(text: &str) -> Parsed<f64> {
    let number = real(text).ok().filter(|&number| number > 0.0);
    number.ok_or("give a number above 0, such as 10, 0.5 or 1e-5")
}

pub fn majority(text: &str) -> Parsed<f64> {
    let percent = real(text).ok().filter(|&one| one > 50.0 && one <= 100.0);
    percent.ok_or("give a percentage above 50, up to 100")
}

pub fn chance(text: &str) -> Parsed<f64> {
    let number = above_zero(text).ok().filter(|&number| number < 1.0);
    number.ok_or("give a number between 0 and 1, such as 0.01")
}
