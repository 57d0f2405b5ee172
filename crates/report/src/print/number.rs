//! Numbers as BLAST+ prints them. Tables have millions, so the common kinds avoid `format!`.

use super::string::put;

pub fn integer(out: &mut String, value: u64) {
    out.push_str(itoa::Buffer::new().format(value));
}

/// C's `%.Nf`.
pub fn fixed(out: &mut String, value: f64, decimals: usize) {
    let unit = 10_u64.pow(decimals as u32);
    let scaled = value * unit as f64;
    // Near a tie, the product's own rounding could decide.
    if !(0.0..1e9).contains(&scaled) || (scaled.fract() - 0.5).abs() < 1e-6 {
        return put!(out, "{value:.decimals$}");
    }
    let rounded = (scaled + 0.5) as u64;
    integer(out, rounded / unit);
    if decimals > 0 {
        out.push('.');
    }
    for place in (0..decimals as u32).rev() {
        out.push(char::from(b'0' + (rounded / 10_u64.pow(place) % 10) as u8));
    }
}

/// C's `%.Ne`, whose exponent has a sign and at least two digits.
pub fn scientific(out: &mut String, value: f64, decimals: usize) {
    let start = out.len();
    put!(out, "{value:.decimals$e}");
    let Some(mark) = out[start..].find('e') else {
        return;
    };
    let sign = start + mark + 1;
    if out.as_bytes()[sign] != b'-' {
        out.insert(sign, '+');
    }
    if out.len() - sign == 2 {
        out.insert(sign + 1, '0');
    }
}

/// C's `%#.Ng`: that many significant digits, zeros included.
pub fn significant(value: f64, digits: usize) -> String {
    let mut text = String::new();
    scientific(&mut text, value, digits - 1);
    let exponent = text.rsplit('e').next().and_then(|power| power.parse().ok());
    match exponent.unwrap_or(i32::MAX) {
        power if power == digits as i32 - 1 => format!("{value:.0}."),
        power if (-4..digits as i32).contains(&power) => {
            format!("{value:.*}", (digits as i32 - 1 - power) as usize)
        }
        _ => text,
    }
}

/// C's `%.Ng`.
pub fn general(value: f64, digits: usize) -> String {
    let text = significant(value, digits);
    let (mantissa, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
    let mantissa = mantissa.trim_end_matches('0').trim_end_matches('.');
    format!("{mantissa}{exponent}")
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

/// A score below 10 is led by a space.
pub fn bits(out: &mut String, value: f64) {
    if value > 99999.0 {
        scientific(out, value, 3);
    } else if value > 99.9 {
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
