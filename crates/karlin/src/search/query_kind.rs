//! Tells from a file's first lines whether it holds sequences or a profile of some kind.

use crate::settings::Settings;
use karlin_core::Molecule;
use karlin_core::input::{Source, open_text, read_alignments};
use std::io::BufRead;
use std::path::{Path, PathBuf};

impl Settings {
    /// Gives a file to `in_hmm`, `in_pssm`, `in_msa` or `query`, whichever suits what it holds. A pipe
    /// can be read only once, so it goes to `query`, as does a file that cannot be read.
    pub fn set_query_file(&mut self, path: PathBuf) {
        let head = head(&path).unwrap_or_default();
        let is_comment = |line: &str| line.starts_with('#') && !line.contains("STOCKHOLM");
        let mut lines = head.lines().map(str::trim);
        let first = lines.find(|line| !line.is_empty() && !is_comment(line));
        let setting = match first.unwrap_or_default() {
            line if line.starts_with("HMMER3") => &mut self.in_hmm,
            line if line.starts_with("PssmWithParameters") => &mut self.in_pssm,
            line if line.starts_with('>') && is_aligned_fasta(&head, &path) => &mut self.in_msa,
            line if line.starts_with(['>', '@']) => &mut self.query,
            line if HEADINGS.iter().any(|words| line.contains(words)) => &mut self.in_msa,
            _ => &mut self.query,
        };
        *setting = Some(path);
    }
}

/// What the first line of an alignment in Stockholm or Clustal format says.
const HEADINGS: [&str; 3] = ["STOCKHOLM", "CLUSTAL", "multiple sequence alignment"];

fn head(path: &Path) -> Option<String> {
    let mut text = path.is_file().then(|| open_text(path))?.ok()?;
    Some(String::from_utf8_lossy(text.fill_buf().ok()?).into())
}

/// Whether a FASTA file holds several proteins, with gaps and all of one length. The whole file is
/// read only if its head looks so.
fn is_aligned_fasta(head: &str, path: &Path) -> bool {
    let rows: Vec<String> = head
        .split("\n>")
        .map(|record| record.lines().skip(1).map(str::trim).collect())
        .collect();
    // The head may end inside a row.
    let whole = &rows[..rows.len() - 1];
    whole.iter().all(|row| row.len() == rows[0].len())
        && rows.iter().any(|row| row.contains('-'))
        && Source::open(path).is_ok_and(|source| source.likely_molecule() == Molecule::Protein)
        && read_alignments(path).is_ok_and(|found| found[0].len() > 1)
}
