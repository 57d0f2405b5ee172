//! Tells from a file's first lines whether it holds sequences or a profile of some kind.

use crate::heading::{first_line, head, starts_alignment};
use crate::settings::Settings;
use karlin_core::Molecule;
use karlin_core::input::{Source, read_alignments};
use std::path::{Path, PathBuf};

impl Settings {
    /// Gives a file to `in_hmm`, `in_pssm`, `in_msa` or `query`, whichever suits what it holds. A pipe
    /// can be read only once, so it goes to `query`, as does a file that cannot be read.
    pub fn set_query_file(&mut self, path: PathBuf) {
        let head = head(&path).unwrap_or_default();
        let setting = match first_line(&head) {
            line if line.starts_with("HMMER3") => &mut self.in_hmm,
            line if line.starts_with("PssmWithParameters") => &mut self.in_pssm,
            line if line.starts_with('>') && is_aligned_fasta(&head, &path) => &mut self.in_msa,
            line if line.starts_with(['>', '@']) => &mut self.query,
            line if starts_alignment(line) => &mut self.in_msa,
            _ => &mut self.query,
        };
        *setting = Some(path);
    }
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
