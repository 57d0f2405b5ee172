//! Appends to strings, and fits users' text to a terminal or a picture.

use karlin_core::Molecule;
use unicode_width::UnicodeWidthChar;

/// `write!` into a `String`, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        let _ = std::fmt::Write::write_fmt($out, format_args!($($format)*));
    }};
}
pub(crate) use put;

pub fn pad(out: &mut String, mut spaces: usize) {
    const SPACES: &str = "                                ";
    // A copy of a fixed size needs no call.
    while spaces > 0 {
        let taken = spaces.min(SPACES.len());
        *out += SPACES;
        out.truncate(out.len() - SPACES.len() + taken);
        spaces -= taken;
    }
}

/// Whether any byte passes `test`. Without an early exit, the loop compiles to vector code.
pub fn has_byte(text: &[u8], test: impl Fn(u8) -> bool) -> bool {
    text.iter().fold(false, |found, &byte| found | test(byte))
}

/// Blanks the characters that would steer a terminal, reverse the text or be refused by XML.
pub fn printable(text: &str) -> String {
    let is_unsafe = |letter: char| {
        let is_format = matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        letter.is_control() || is_format || matches!(letter, '\u{fffe}' | '\u{ffff}')
    };
    text.replace(is_unsafe, " ")
}

/// What the length of a sequence is counted in.
pub fn unit(molecule: Molecule) -> &'static str {
    match molecule {
        Molecule::Protein => "aa",
        Molecule::Dna => "nt",
    }
}

pub fn width(text: &str) -> usize {
    text.chars().filter_map(UnicodeWidthChar::width).sum()
}

/// At most `room` columns of the text, with a mark where it is cut.
pub fn shortened(text: &str, room: usize) -> String {
    if width(text) <= room {
        return text.into();
    }
    let mut used = 1;
    let fits = |letter: &char| {
        used += letter.width().unwrap_or(0);
        used <= room
    };
    let mark = (room > 0).then_some('…');
    text.chars().take_while(fits).chain(mark).collect()
}
