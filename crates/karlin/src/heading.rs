//! What the first lines of a file say that it holds.

use karlin_core::input::open_text;
use std::io::BufRead;
use std::path::Path;

/// The start of a file's text. A pipe can be read only once, so it has none.
pub fn head(path: &Path) -> Option<String> {
    let mut text = karlin_core::os::is_regular_file(path)
        .then(|| open_text(path))?
        .ok()?;
    Some(String::from_utf8_lossy(text.fill_buf().ok()?).into())
}

/// The first that is neither blank nor a comment.
pub fn first_line(head: &str) -> &str {
    let is_comment = |line: &str| line.starts_with('#') && !line.contains("STOCKHOLM");
    let mut lines = head.lines().map(str::trim);
    let first = lines.find(|line| !line.is_empty() && !is_comment(line));
    first.unwrap_or_default()
}

/// Whether a line starts an alignment in Stockholm or Clustal format.
pub fn starts_alignment(line: &str) -> bool {
    let headings = ["STOCKHOLM", "CLUSTAL", "multiple sequence alignment"];
    headings.iter().any(|words| line.contains(words))
}

/// HMMER 2 counts too, so that the reader of models can say how to convert it.
pub fn starts_hmm(line: &str) -> bool {
    line.starts_with("HMMER3") || line.starts_with("HMMER2.")
}

pub fn holds_hmms(path: &Path) -> bool {
    head(path).is_some_and(|head| starts_hmm(first_line(&head)))
}
