//! The marks by which a title says that its sequence is a circle.

/// As NCBI's submission tools, Unicycler, and Canu write them, but in lower case.
const MARKS: [&str; 3] = ["topology=circular", "circular=true", "suggestcircular=yes"];

pub fn is_circular(title: &str) -> bool {
    let title = title.to_ascii_lowercase();
    MARKS.iter().any(|mark| title.contains(mark))
}

/// Adds NCBI's mark, unless the title has one.
pub fn mark_circular(title: &mut String) {
    if !is_circular(title) {
        title.extend([" [", MARKS[0], "]"]);
    }
}

/// The title for a part of the sequence, which is no circle.
pub fn unmarked(mut title: String) -> String {
    for mark in MARKS {
        while let Some(at) = title.to_ascii_lowercase().find(mark) {
            let (before, after) = (&title[..at], &title[at + mark.len()..]);
            let bracketed = before.strip_suffix('[').zip(after.strip_prefix(']'));
            let (before, after) = bracketed.unwrap_or((before, after));
            title = [before.trim_end(), after].concat().trim_start().into();
        }
    }
    title
}
