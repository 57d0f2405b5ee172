//! Judges the text before the first header, which may be a heading or a sequence without a header.
//!
//! Nearly every word can be spelt with the letters of amino acids, so the two are told apart by
//! their shape.

use super::fasta::is_comment;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Preamble {
    /// Records start at once, the first perhaps without a header.
    None,
    /// This many lines of other text come before the first header.
    Heading { lines: u64 },
    /// This line is no sequence, and no header follows it.
    NotSequence { line: u64 },
}

/// Fewer letters than this are a word rather than a sequence, unless nothing else could be meant.
const SHORTEST_SEQUENCE: usize = 12;

pub(super) fn judge(head: &[u8]) -> Preamble {
    let text = String::from_utf8_lossy(head);
    let mut before = Vec::new();
    let mut header = None;
    for (line, number) in text.lines().map(trim).zip(1..) {
        if line.starts_with('>') || (line.starts_with('@') && before.is_empty()) {
            header = Some(number);
            break;
        }
        if line.bytes().next().is_some_and(|first| !is_comment(first)) {
            before.push((line, number));
        }
    }
    let Some(&(first, line)) = before.first() else {
        return Preamble::None;
    };
    let letters = before
        .iter()
        .flat_map(|(line, _)| line.bytes())
        .filter(u8::is_ascii_alphabetic);
    match header {
        None if is_sequence(first) => Preamble::None,
        None => Preamble::NotSequence { line },
        Some(_) if is_sequence(first) && letters.count() >= SHORTEST_SEQUENCE => Preamble::None,
        // This may be a header that lost its `>`, and skipping it would lose its sequence too.
        Some(_) if before.iter().any(|(line, _)| is_long_sequence(line)) => {
            Preamble::NotSequence { line }
        }
        Some(number) => Preamble::Heading { lines: number - 1 },
    }
}

fn trim(line: &str) -> &str {
    line.trim_start_matches('\u{feff}').trim()
}

fn is_long_sequence(line: &str) -> bool {
    is_sequence(line)
        && line.bytes().filter(u8::is_ascii_alphabetic).count() >= 2 * SHORTEST_SEQUENCE
}

/// Whether a line is letters in one piece or in equal blocks, perhaps numbered.
fn is_sequence(line: &str) -> bool {
    let is_number = |word: &&str| word.bytes().all(|byte| byte.is_ascii_digit());
    let data = line.split(';').next().unwrap_or("");
    let words: Vec<&str> = data
        .split_whitespace()
        .filter(|word| !is_number(word))
        .collect();
    let Some((last, blocks)) = words.split_last() else {
        return false;
    };
    let block = words[0].len();
    let even = blocks.iter().all(|word| word.len() == block) && last.len() <= block;
    let long = words.iter().any(|word| word.len() >= 2 * SHORTEST_SEQUENCE);
    let letters = |word: &&str| {
        word.bytes()
            .all(|byte| byte.is_ascii_alphabetic() || b"*-.~".contains(&byte))
    };
    let capitalised = matches!(words[0].as_bytes(), [b'A'..=b'Z', rest @ ..] if !rest.is_empty() && rest.iter().all(u8::is_ascii_lowercase));
    words.iter().all(letters) && (long || (even && !capitalised))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sequences_are_told_from_words() {
        let sequences = [
            "ACGT",
            "mktayiak",
            "ATG GCC AT",
            "1 acgtacgtac gtac 14",
            "MK--TA*",
            "acgtACGT",
        ];
        for line in sequences {
            assert_eq!(judge(line.as_bytes()), Preamble::None, "{line}");
        }
        let words = [
            "this is my file",
            "Sequences",
            "P12345",
            "NP_000001.1",
            "id,sequence",
            "42",
            "My data",
        ];
        for line in words {
            assert_eq!(
                judge(line.as_bytes()),
                Preamble::NotSequence { line: 1 },
                "{line}"
            );
            let above_a_record = format!("\n{line}\n>a\nACGT\n");
            assert_eq!(
                judge(above_a_record.as_bytes()),
                Preamble::Heading { lines: 2 },
                "{line}"
            );
        }
    }

    #[test]
    fn a_sequence_above_the_first_header_is_never_skipped() {
        let rest = "MKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQ\n>b\nMKT\n";
        assert_eq!(judge(rest.as_bytes()), Preamble::None);
        assert_eq!(
            judge(format!("seq1 kinase\n{rest}").as_bytes()),
            Preamble::NotSequence { line: 1 }
        );
    }
}
