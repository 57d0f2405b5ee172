//! The two ways in which BLAST+ breaks long titles.

/// The width of titles, and of the descriptions in the list of subjects.
pub const WIDTH: usize = 68;
const DEFLINE_WIDTH: usize = 60;

/// Lines of at most [`WIDTH`] bytes. They break at the last space, or failing that after the
/// last comma, or hyphen.
pub fn paragraph(mut text: &str, out: &mut String) {
    while !text.is_empty() {
        let reach = text.floor_char_boundary(WIDTH);
        let after = |mark| text[..reach].rfind(mark).map(|at| at + 1);
        let end = match text.len() <= WIDTH {
            true => text.len(),
            false => (text.as_bytes()[..=WIDTH].iter())
                .rposition(u8::is_ascii_whitespace)
                .filter(|&at| at > 0)
                .or_else(|| after(','))
                .or_else(|| after('-'))
                .unwrap_or(reach),
        };
        *out += &text[..end];
        out.push('\n');
        text = text[end..].trim_start_matches(' ');
    }
}

/// A break follows the first space after every 60 bytes.
pub fn defline(text: &str, out: &mut String) {
    let (mut written, mut due) = (0, DEFLINE_WIDTH);
    while let Some(later) = text.as_bytes().get(due..)
        && let Some(offset) = later.iter().position(u8::is_ascii_whitespace)
    {
        let end = due + offset + 1;
        out.extend([&text[written..end], "\n"]);
        (written, due) = (end, end.next_multiple_of(DEFLINE_WIDTH));
    }
    *out += &text[written..];
}
