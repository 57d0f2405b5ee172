//! The formats that give the subjects' letters in FASTA, for aligners and tree programs.

mod fasta;
mod msa;

pub use fasta::Fasta;
pub use msa::Msa;

/// As `blastdbcmd` has it.
const LINE_LENGTH: usize = 80;

pub fn write_record(title: &str, letters: &[u8], out: &mut String) {
    out.reserve(title.len() + letters.len() + letters.len() / LINE_LENGTH + 3);
    out.extend([">", title, "\n"]);
    for line in letters.chunks(LINE_LENGTH) {
        out.extend([
            str::from_utf8(line).expect("sequence letters are ASCII"),
            "\n",
        ]);
    }
}
