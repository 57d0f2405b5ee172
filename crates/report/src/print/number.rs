//! Numbers as BLAST+ prints them. Tables have millions, so the common kinds avoid `format!`.

use super::string::put;

pub fn integer(out: &mut String, value: u64) {
    out.push_str(itoa::Buffer::new().format(value));
}

/// The nearest whole number to a product that is not exact. None if it is large, or so near a tie
/// that its own error could decide.
fn surely_rounded(scaled: f64) -> Option<u64> {
    let rounded = (scaled + 0.5) as u32;
    let is_sure = (0.0..1e9).contains(&scaled) && (scaled - f64::from(rounded)).abs() < 0.5 - 1e-5;
    is_sure.then_some(rounded.into())
}

/// Writes `scaled` with a point before its last `decimals` digits.
fn with_point(out: &mut String, scaled: u64, decimals: usize) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(scaled);
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(decimals));
    *out += if whole.is_empty() { "0" } else { whole };
    if decimals > 0 {
        out.push('.');
        (fraction.len()..decimals).for_each(|_| out.push('0'));
        *out += fraction;
    }
}

/// C's `%.Nf`.
pub fn fixed(out: &mut String, value: f64, decimals: usize) {
    match surely_rounded(value * 10_u64.pow(decimals as u32) as f64) {
        Some(scaled) => with_point(out, scaled, decimals),
        None => put!(out, "{value:.decimals$}"),
    }
}

/// Writes the part of C's `%.Ne` before the `e`, and returns the exponent of a finite number.
fn mantissa(out: &mut String, value: f64, decimals: usize) -> Option<i32> {
    if (1e-280..1e280).contains(&value) {
        let (exponent, least) = (value.log10().floor() as i32, 10_u64.pow(decimals as u32));
        let scaled = surely_rounded(value * 10_f64.powi(decimals as i32 - exponent));
        // A number just below a power of ten rounds up to another exponent.
        if let Some(scaled) = scaled.filter(|scaled| (least..10 * least).contains(scaled)) {
            with_point(out, scaled, decimals);
            return Some(exponent);
        }
    }
    let start = out.len();
    put!(out, "{value:.decimals$e}");
    let mark = start + out[start..].find('e')?;
    let exponent = out[mark + 1..].parse().ok();
    out.truncate(mark);
    exponent
}

/// An exponent as C writes it, with a sign and at least two digits.
fn power_of_ten(out: &mut String, exponent: Option<i32>) {
    if let Some(exponent) = exponent {
        *out += if exponent < 0 { "e-" } else { "e+" };
        out.extend((exponent.abs() < 10).then_some('0'));
        integer(out, exponent.unsigned_abs().into());
    }
}

/// C's `%.Ne`.
pub fn scientific(out: &mut String, value: f64, decimals: usize) {
    let exponent = mantissa(out, value, decimals);
    power_of_ten(out, exponent);
}

/// Writes so many significant digits and a point, and returns the exponent if one must follow.
fn significant_digits(out: &mut String, value: f64, digits: usize) -> Option<i32> {
    let start = out.len();
    let exponent = mantissa(out, value, digits - 1)?;
    if !(-4..digits as i32).contains(&exponent) {
        return Some(exponent);
    }
    out.truncate(start);
    let decimals = (digits as i32 - 1 - exponent) as usize;
    fixed(out, value, decimals);
    out.extend((decimals == 0).then_some('.'));
    None
}

/// C's `%#.Ng`: that many significant digits, zeros included.
pub fn significant(value: f64, digits: usize) -> String {
    text(|out| {
        let exponent = significant_digits(out, value, digits);
        power_of_ten(out, exponent);
    })
}

/// C's `%.Ng`.
pub fn general(value: f64, digits: usize) -> String {
    text(|out| write_general(out, value, digits))
}

pub fn write_general(out: &mut String, value: f64, digits: usize) {
    let start = out.len();
    let exponent = significant_digits(out, value, digits);
    let kept = out[start..].trim_end_matches('0').trim_end_matches('.');
    out.truncate(start + kept.len());
    power_of_ten(out, exponent);
}

/// Reports for reading have no decimals in a small E-value, and tables two.
pub fn evalue(out: &mut String, value: f64, decimals_when_small: usize) {
    match value {
        0.0 => out.push_str("0.0"),
        ..0.0009 => scientific(out, value, decimals_when_small),
        ..0.1 => fixed(out, value, 3),
        ..1.0 => fixed(out, value, 2),
        ..10.0 => fixed(out, value, 1),
        _ => fixed(out, value, 0),
    }
}

/// An E-value in the form for reading.
pub fn short_evalue(value: f64) -> String {
    text(|out| evalue(out, value, 0))
}

/// A score below 10 is led by a space, and so is one that is cut to 99.
pub fn bits(out: &mut String, value: f64) {
    if value > 99999.0 {
        scientific(out, value, 3);
    } else if value > 99.9 {
        out.extend((value < 100.0).then_some(' '));
        integer(out, value as u64);
    } else {
        out.extend((0.0..9.95).contains(&value).then_some(' '));
        fixed(out, value, 1);
    }
}

/// To the nearest, but 100 only for all.
pub fn percent(part: usize, whole: usize) -> usize {
    match part == whole {
        true => 100,
        false => ((0.5 + 100.0 * part as f64 / whole as f64) as usize).min(99),
    }
}

pub fn with_commas(value: u64) -> String {
    let mut text = value.to_string();
    for place in (1..text.len().saturating_sub(2)).rev().step_by(3) {
        text.insert(place, ',');
    }
    text
}

/// What one of the writers above gives.
pub fn text(write: impl FnOnce(&mut String)) -> String {
    let mut text = String::new();
    write(&mut text);
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_fixed_form_is_the_exact_one() {
        for whole in 1..=400 {
            for part in 0..=whole {
                let value = f64::from(part) / f64::from(whole) * 100.0;
                for decimals in 0..=3 {
                    let quick = text(|out| fixed(out, value, decimals));
                    assert_eq!(quick, format!("{value:.decimals$}"));
                }
            }
        }
    }

    #[test]
    fn the_quick_scientific_form_is_the_exact_one() {
        let near_ties = ["1", "1.005", "2.5", "9.5", "9.995", "9.999995", "1.0000005"];
        let others = (1..20).map(|step| (1.0 + f64::from(step).sqrt()).to_string());
        for digits in near_ties.map(String::from).into_iter().chain(others) {
            for exponent in -320..300 {
                let value: f64 = format!("{digits}e{exponent}").parse().unwrap();
                for decimals in [0, 2, 5, 8] {
                    let mut quick = String::new();
                    let power = mantissa(&mut quick, value, decimals).unwrap();
                    assert_eq!(format!("{quick}e{power}"), format!("{value:.decimals$e}"));
                }
            }
        }
    }

    #[test]
    fn forms_are_those_of_printf() {
        let values = [
            0.0,
            10.0,
            0.041,
            100000.0,
            1234567.0,
            2.433656e-56,
            1e-5,
            -1.0,
        ];
        let shown = [
            "0",
            "10",
            "0.041",
            "100000",
            "1.23457e+06",
            "2.43366e-56",
            "1e-05",
            "-1",
        ];
        assert_eq!(values.map(|value| general(value, 6)), shown);
        assert_eq!(
            [0.041, 1.9, 126.2].map(|v| significant(v, 3)),
            ["0.0410", "1.90", "126."]
        );
        let values = [0.0, 2.5e-100, 0.0009, 0.0996, 9.96, 123.4];
        let shown = ["0.0", "2.50e-100", "0.001", "0.100", "10.0", "123"];
        assert_eq!(values.map(|value| text(|out| evalue(out, value, 2))), shown);
        let shown = ["12", "999", "1,000", "12,345,678"];
        assert_eq!([12, 999, 1000, 12345678].map(with_commas), shown);
    }
}
